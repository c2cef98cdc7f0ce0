use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use throng::{Archive, Time};
use throng_cli::poser::Poser;

use super::machine::BackendChoice;
use super::terminal::one_line;
use super::{in_file, joints, numbers};

#[derive(clap::Args)]
pub struct Args {
    /// The archive
    archive: PathBuf,
    /// The clip [default: the rest pose]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// The time, which is clamped to the clip
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = time, allow_negative_numbers = true)]
    time: Time,
    /// The instruction set
    #[arg(long, value_enum, default_value_t)]
    backend: BackendChoice,
    /// Print JSON, with each joint's whole model-space matrix
    #[arg(long)]
    json: bool,
}

fn time(text: &str) -> Result<Time, &'static str> {
    let seconds = text.parse().ok().map(|seconds: f64| seconds.clamp(-1e9, 1e9));
    seconds.and_then(Time::from_secs_f64).ok_or("it must be a number of seconds")
}

/// A property's name for printing. One that came from a glTF animation pointer goes by that
/// pointer.
fn shown_as(path: &str) -> &str {
    path.strip_prefix(".:").filter(|property| property.starts_with('/')).unwrap_or(path)
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let archive = Archive::open(&args.archive)?;
    let clip = in_file(&args.archive, args.clip.map(|name| archive.clip(&name)).transpose())?;
    let pose = Poser::new(&archive, args.backend.into())?.pose(clip, args.time)?;
    let morphs = archive.morph_sets().map(|set| (set.name, &pose.morph_weights[set.targets]));
    let values = pose.values.iter().map(|(path, value)| (shown_as(path), value.clone()));

    if args.json {
        let pose = json!({
            "joints": joints::as_json(&archive, &pose.joints),
            "morphs": Value::from_iter(morphs.map(|(name, weights)| (name, numbers(weights)))),
            "properties": Value::from_iter(values),
        });
        return Ok(writeln!(out, "{pose}")?);
    }
    joints::print(&archive, &pose.joints, "", out)?;
    for (name, weights) in morphs {
        writeln!(out, "morphs of {}: {weights:.4?}", one_line(name))?;
    }
    for (path, value) in values {
        writeln!(out, "{} = {value}", one_line(path))?;
    }
    Ok(())
}
