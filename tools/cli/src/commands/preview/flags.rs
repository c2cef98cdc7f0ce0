use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::value_parser;
use throng::Time;
use throng_cli::setting::Assignment;

use crate::commands::trace::script::Script;

/// The most frames in an animation: a minute at the default rate.
const MAX_FRAMES: i64 = 1500;

#[derive(clap::Args)]
#[command(mut_group("Script", |group| group.requires("ticks")))]
pub struct Args {
    /// The archive [default: the built-in character]
    pub archive: Option<PathBuf>,
    /// The PNG file, which is replaced only on success
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Play this clip [default: a crowd of the archive's only graph, or else its longest clip]
    #[arg(long, value_name = "NAME", conflicts_with = "graph")]
    pub clip: Option<String>,
    /// Run this graph: as a crowd, or with --ticks as one instance
    #[arg(long, value_name = "ID")]
    pub graph: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,

    /// Fade from --clip to this one
    #[arg(long, value_name = "NAME", requires = "clip", help_heading = "A cross-fade")]
    #[arg(conflicts_with_all = ["instances", "looped", "graph"])]
    pub to: Option<String>,
    /// How long the fade lasts
    #[arg(long, value_name = "SECONDS", default_value = "0.4", value_parser = seconds)]
    #[arg(requires = "to", help_heading = "A cross-fade")]
    pub fade: Time,
    /// When it starts [default: so that it is in the middle]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    #[arg(requires = "to", help_heading = "A cross-fade")]
    pub at: Option<Time>,

    /// The size of the crowd [default: 60, or with --loop 6]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000))]
    #[arg(help_heading = "A crowd")]
    pub instances: Option<u32>,
    /// The room between neighbours, in the character's heights
    #[arg(long, value_name = "HEIGHTS", default_value_t = 1.3, value_parser = within(0.5..=10.0))]
    #[arg(help_heading = "A crowd")]
    pub spacing: f32,
    /// Seeds the places, the phases and the parameters
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "A crowd")]
    pub seed: u64,
    /// Keep a parameter at one value, out of the random driving
    #[arg(long = "hold", value_name = "NAME=VALUE", help_heading = "A crowd")]
    #[arg(conflicts_with_all = ["clip", "ticks", "timeline"])]
    pub holds: Vec<Assignment>,
    /// Animate with no seam: each instance crosses the picture, and is shown again every --seconds
    #[arg(long = "loop", help_heading = "A crowd")]
    pub looped: bool,

    /// Step one instance of the graph for so many ticks
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=20_000))]
    #[arg(conflicts_with_all = ["clip", "instances", "looped", "seconds"], help_heading = "A trace")]
    pub ticks: Option<u32>,
    /// Ticks in a second
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = value_parser!(u32).range(1..=1_000_000))]
    #[arg(requires = "ticks", help_heading = "A trace")]
    pub hz: u32,
    #[command(flatten, next_help_heading = "A trace")]
    pub script: Script,

    /// Bake these files in place of an archive, and draw the frames of the timeline --clip
    /// [default: the longest]
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "A timeline")]
    #[arg(conflicts_with_all = ["archive", "graph", "to", "instances", "looped", "ticks"])]
    pub timeline: Vec<PathBuf>,

    /// Write an animated PNG
    #[arg(long, help_heading = "The picture")]
    pub animate: bool,
    /// How much time to show [default: the whole clip, or what suits the picture]
    #[arg(long, value_parser = seconds, help_heading = "The picture")]
    pub seconds: Option<Time>,
    /// Frames in a second of an animation
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = value_parser!(u16).range(1..=100))]
    #[arg(help_heading = "The picture")]
    pub fps: u16,
    /// The size of an animation's palette. Fewer make a smaller file
    #[arg(long = "colors", value_name = "N", default_value_t = 255, help_heading = "The picture")]
    #[arg(value_parser = value_parser!(u16).range(2..=255))]
    pub colours: u16,
    /// Poses on a contact sheet
    #[arg(long, value_name = "N", default_value_t = 8, help_heading = "The picture")]
    #[arg(value_parser = value_parser!(u16).range(1..=64))]
    #[arg(conflicts_with_all = ["animate", "instances", "looped"])]
    pub poses: u16,
    /// Of the whole picture [default: 1200, or for an animation 720]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u16).range(400..=4096))]
    #[arg(help_heading = "The picture")]
    width: Option<u16>,
    /// Of the crowd, or of each pose. Headings and lanes add to it
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u16).range(100..=2048))]
    #[arg(help_heading = "The picture")]
    pub height: Option<u16>,
    /// Where the camera is, from +Z toward +X [default: ahead of the character's right side]
    #[arg(long, value_name = "DEGREES", value_parser = within(-360.0..=360.0))]
    #[arg(allow_negative_numbers = true, help_heading = "The picture")]
    pub yaw: Option<f32>,
    /// How far above the ground the camera is [default: 14, or for a crowd 24]
    #[arg(long, value_name = "DEGREES", value_parser = within(0.0..=90.0))]
    #[arg(allow_negative_numbers = true, help_heading = "The picture")]
    pub pitch: Option<f32>,
    /// Put a dot on every joint, helpers included
    #[arg(long, help_heading = "The picture")]
    pub joints: bool,
    /// A font for names that are not in Latin, Greek or Cyrillic
    #[arg(long, value_name = "FILE", help_heading = "The picture")]
    pub font: Option<PathBuf>,
}

impl Args {
    pub fn is_animated(&self) -> bool {
        self.animate || self.looped
    }

    pub fn width(&self) -> f32 {
        self.width.unwrap_or(if self.is_animated() { 720 } else { 1200 }).into()
    }

    /// The times of an animation's frames, of which the first is zero and none is `length`.
    pub fn frame_times(&self, length: Time) -> Result<Vec<Time>> {
        let fps = i64::from(self.fps);
        let frames = (length.as_secs_f64() * fps as f64).round().max(1.0) as i64;
        ensure!(
            frames <= MAX_FRAMES,
            "that is {frames} frames, and the most is {MAX_FRAMES}: lower --fps, or show less time"
        );
        Ok((0..frames).map(|it| Time::from_units(it * Time::UNITS_PER_SECOND / fps)).collect())
    }
}

fn seconds(text: &str) -> Result<Time, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=3600.0).contains(seconds));
    seconds.and_then(Time::from_secs_f64).ok_or("it must be from 0 to 3600 seconds")
}

fn within(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("it must be from {} to {}", range.start(), range.end()))
    }
}
