use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use throng::{Archive, LoopMode};

#[derive(clap::Args)]
pub struct Args {
    /// The archive
    archive: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let archive = Archive::open(&args.archive)?;
    if args.json { Ok(writeln!(out, "{}", as_json(&archive))?) } else { describe(&archive, out) }
}

fn loop_name(mode: LoopMode) -> &'static str {
    match mode {
        LoopMode::None => "none",
        LoopMode::Linear => "linear",
        LoopMode::PingPong => "ping-pong",
    }
}

fn as_json(archive: &Archive) -> Value {
    let clips = archive.clips().map(|clip| {
        json!({
            "name": clip.name,
            "length": clip.length.as_secs_f64(),
            "loop": loop_name(clip.loop_mode),
            "frames": clip.frames,
            "bytes": clip.bytes,
        })
    });
    let skins = archive.skins().map(|skin| json!({ "name": skin.name, "joints": skin.joints }));
    let morphs =
        archive.morph_sets().map(|set| json!({ "name": set.name, "targets": set.targets.len() }));
    let settings = archive.bake_settings();
    json!({
        "joints": Value::from_iter(archive.joints().map(|joint| joint.name)),
        "parents": Value::from_iter(archive.joints().map(|joint| joint.parent)),
        "skins": Value::from_iter(skins),
        "morphs": Value::from_iter(morphs),
        "clips": Value::from_iter(clips),
        "graphs": Value::from_iter(archive.graphs().map(|graph| graph.id().to_owned())),
        "tolerance": settings.tolerance,
        "root_motion": settings.root_motion.map(|(joint, _)| joint),
    })
}

fn describe(archive: &Archive, out: &mut impl Write) -> Result<()> {
    let settings = archive.bake_settings();
    writeln!(out, "tolerance: {} mm", settings.tolerance * 1e3)?;
    if let Some((joint, _)) = settings.root_motion {
        writeln!(out, "root motion: from {joint}")?;
    }

    writeln!(out, "\n{} joints", archive.joints().len())?;
    let mut depths: Vec<usize> = Vec::new();
    for joint in archive.joints() {
        let depth = joint.parent.map_or(1, |parent| depths[parent] + 1);
        writeln!(out, "{}{}", "  ".repeat(depth.min(32)), joint.name)?;
        depths.push(depth);
    }
    for skin in archive.skins() {
        writeln!(out, "skin {}: {} joints", skin.name, skin.joints.len())?;
    }
    for set in archive.morph_sets() {
        writeln!(out, "morphs of {}: {} targets", set.name, set.targets.len())?;
    }

    let bytes: usize = archive.clips().map(|clip| clip.bytes).sum();
    writeln!(out, "\n{} clips, {bytes} bytes", archive.clips().len())?;
    writeln!(out, "  {:>8} {:>7} {:>8}  {:<9}  name", "seconds", "frames", "bytes", "loop")?;
    for clip in archive.clips() {
        let (seconds, mode) = (clip.length.as_secs_f64(), loop_name(clip.loop_mode));
        writeln!(
            out,
            "  {seconds:>8.3} {:>7} {:>8}  {mode:<9}  {}",
            clip.frames, clip.bytes, clip.name
        )?;
    }

    for graph in archive.graphs() {
        let parameters = graph
            .parameters()
            .map(|parameter| format!("{} ({:?})", parameter.name, parameter.kind));
        writeln!(out, "\ngraph {}", graph.id())?;
        writeln!(out, "  states: {}", Vec::from_iter(graph.states()).join(", "))?;
        writeln!(out, "  parameters: {}", Vec::from_iter(parameters).join(", "))?;
    }
    Ok(())
}
