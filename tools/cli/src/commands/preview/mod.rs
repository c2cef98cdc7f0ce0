//! Pictures of what the runtime computes.
//!
//! [`solo`] records one instance and [`crowd`] many. Both give a [`Picture`], in which a [`body`]
//! is seen through a [`camera`], and which is drawn with [`paint`].

mod body_painter;
mod camera;
mod crowd;
mod flags;
mod follow;
mod ground;
mod heading;
mod lanes;
mod paint;
mod solo;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use throng::Archive;
use throng_bake::{FileKind, Imported};
use throng_cli::demo;

pub use self::flags::Args;
use self::paint::{Canvas, Fonts, Playback};
use super::{files, in_file, warn};

const PNG: FileKind<'_> = FileKind::Binary { name: "a PNG", signature: b"\x89PNG" };

/// One frame, or all the frames of an animation.
trait Picture: Sync {
    fn frames(&self) -> usize;

    fn draw(&self, frame: usize, fonts: &Fonts) -> Canvas;

    /// What the picture shows and where, as JSON.
    fn describe(&self) -> Value;
}

pub fn execute(args: &Args, out: &mut impl Write) -> Result<()> {
    let (archive, sources) = open(args)?;
    let output = args.output.display();
    let imported = sources.iter().flat_map(|sources| &sources.files);
    files::check_output(args.archive.iter().chain(&args.font).chain(imported), PNG, &args.output)?;
    let fonts = Fonts::new(args.font.as_deref())?;
    let name = args.archive.as_ref().or(args.timeline.last());
    let name = name.map_or(Path::new("the built-in character"), PathBuf::as_path);
    let picture = in_file(name, compose(args, &archive, sources.as_ref()))?;

    let (first, frames) = (picture.draw(0, &fonts), picture.frames());
    let file = if args.is_animated() {
        let playback = Playback { fps: args.fps, colours: args.colours };
        paint::animation(frames, playback, |frame| picture.draw(frame, &fonts))?
    } else {
        paint::still(&first)?
    };
    files::write(PNG, &args.output, &file)?;

    let (size, bytes) = (first.size(), file.len());
    if args.json {
        let report = json!({
            "width": size.x as usize,
            "height": size.y as usize,
            "frames": frames,
            "bytes": bytes,
            "details": picture.describe(),
        });
        return Ok(writeln!(out, "{report}")?);
    }
    let frames = if frames == 1 { String::new() } else { format!(", {frames} frames") };
    Ok(writeln!(out, "{output}: {} × {}{frames}, {} KB", size.x, size.y, bytes.div_ceil(1000))?)
}

/// The archive; and what it was made from, if it had to be baked.
fn open(args: &Args) -> Result<(Archive, Option<Imported>)> {
    if let Some(document) = args.timeline.last() {
        let sources = throng_bake::import(&args.timeline)?;
        warn(&sources.warnings);
        let baked = sources.baker().bake().map_err(|error| error.in_file(document))?;
        warn(&baked.warnings);
        return Ok((Archive::from_bytes(&baked.bytes)?, Some(sources)));
    }
    let archive = match &args.archive {
        Some(path) => Archive::open(path)?,
        None if args.graph.as_deref() == Some("soldier") => demo::soldier()?,
        None => demo::archive()?,
    };
    Ok((archive, None))
}

fn compose(args: &Args, archive: &Archive, sources: Option<&Imported>) -> Result<Box<dyn Picture>> {
    let body = throng_cli::body::Body::new(archive)?;
    if let Some(sources) = sources {
        return Ok(Box::new(solo::timeline(args, archive, body, &sources.model)?));
    }
    let of_graph = args.clip.is_none() && archive.graphs().len() > 0;
    let by_default = of_graph && args.ticks.is_none() && !body.is_empty();
    Ok(if args.instances.is_some() || args.looped || !args.holds.is_empty() || by_default {
        Box::new(crowd::picture(args, archive, body)?)
    } else {
        Box::new(solo::picture(args, archive, body)?)
    })
}
