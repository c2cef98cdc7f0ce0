use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use glam::DAffine3;
use serde_json::{Value, json};
use throng::Archive;
use throng_bake::model::{Model, Transform};
use throng_bake::{Accuracy, ImportOptions, Sampled, Worst};
use throng_cli::standard_crowd::to_mat4;

use super::machine::BackendChoice;
use super::poser::Poser;
use super::space::SpaceArgs;
use super::{in_file, warn};

#[derive(clap::Args)]
pub struct Args {
    /// The archive
    archive: PathBuf,
    /// The manifest that it was baked from, or the files in the same order
    #[arg(value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    space: SpaceArgs,
    /// The instruction set to measure
    #[arg(long, value_enum, default_value_t)]
    backend: BackendChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let archive = Archive::open(&args.archive)?;
    archive.verify()?;
    if args.sources.is_empty() {
        let report =
            if args.json { json!({ "ok": true }).to_string() } else { "checksums: ok".into() };
        return Ok(writeln!(out, "{report}")?);
    }

    let accuracy = measure_as_baked(&archive, &args)?;
    // A miss comes before a failure to print, since a closed pipe counts as success.
    let printed = match args.json {
        true => writeln!(out, "{}", as_json(&accuracy)),
        false => print(&accuracy, &archive, out),
    };
    if let Some(miss) = accuracy.misses().next() {
        bail!(
            "{}: it strays from its source, or was baked with another --scale: {}",
            args.archive.display(),
            describe(miss)
        );
    }
    Ok(printed?)
}

/// An archive does not record whether it was baked with `--keep-space`. So if it misses its sources
/// in metres with Y up, it is measured in their own space too, and the closer result counts.
fn measure_as_baked(archive: &Archive, args: &Args) -> Result<Accuracy> {
    let against = |model: &Model| {
        let poser = Poser::new(archive, args.backend.into())?;
        in_file(&args.archive, measure(archive, model, poser))
    };
    let options = ImportOptions::from(args.space);
    let imported = throng_bake::import_with(&args.sources, options)?;
    warn(&imported.warnings);
    let accuracy = against(&imported.model)?;
    if options.keep_space || accuracy.misses().next().is_none() {
        return Ok(accuracy);
    }
    let kept = options.keep_space();
    let in_own_space = against(&throng_bake::import_with(&args.sources, kept)?.model)?;
    Ok(if in_own_space.anywhere.error < accuracy.anywhere.error { in_own_space } else { accuracy })
}

fn measure(archive: &Archive, model: &Model, mut poser: Poser) -> Result<Accuracy> {
    let joints = model.joints.iter().map(|joint| joint.name.as_str());
    let morphs = model.morph_sets.iter().map(|set| (set.name.as_str(), set.rest.len()));
    ensure!(
        archive.joints().map(|joint| joint.name).eq(joints)
            && archive.morph_sets().map(|set| (set.name, set.targets.len())).eq(morphs),
        "its joints or morph targets are not those of the source"
    );
    for clip in archive.clips() {
        let source = model.clips.iter().find(|source| source.name == clip.name);
        ensure!(
            source.is_some_and(|source| source.length == clip.length),
            "no source has a clip {:?} of {:?}",
            clip.name,
            clip.length
        );
    }

    let settings = archive.bake_settings();
    Accuracy::measure(model, settings.tolerance, settings.root_motion, |clip, time| {
        let pose = poser.pose(Some(archive.clip(&clip.name)?), time)?;
        Ok(Sampled {
            joints: pose
                .joints
                .iter()
                .map(|joint| DAffine3::from_mat4(to_mat4(joint).as_dmat4()))
                .collect(),
            morph_weights: pose.morph_weights.into_iter().map(f64::from).collect(),
            root: Transform {
                translation: pose.root.translation.as_dvec3(),
                rotation: pose.root.rotation.as_dquat(),
                scale: pose.root.scale.as_dvec3(),
            },
        })
    })
}

fn print(accuracy: &Accuracy, archive: &Archive, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "checksums: ok")?;
    writeln!(out, "at source keys: {}", describe(&accuracy.at_keys))?;
    writeln!(out, "at any time: {}", describe(&accuracy.anywhere))?;
    if archive.morph_target_count() > 0 {
        writeln!(out, "morph weights at source keys: {}", describe(&accuracy.weights_at_keys))?;
        writeln!(out, "morph weights at any time: {}", describe(&accuracy.weights_anywhere))?;
    }
    Ok(())
}

fn describe(worst: &Worst) -> String {
    let Worst { error, allowed, clip, part, time, .. } = worst;
    let place = if clip.is_empty() {
        String::new()
    } else {
        format!(", on {part:?} in {clip:?} at {time:?}")
    };
    format!("off by {error:.2e} of {allowed:.2e} allowed{place}")
}

fn as_json(accuracy: &Accuracy) -> Value {
    let place = |worst: &Worst| json!({ "clip": worst.clip, "joint": worst.part, "time": worst.time.as_secs_f64(), "allowed": worst.allowed });
    json!({
        "ok": accuracy.misses().next().is_none(),
        "max_error_at_keys": accuracy.at_keys.error,
        "max_error": accuracy.anywhere.error,
        "worst_at_keys": place(&accuracy.at_keys),
        "worst": place(&accuracy.anywhere),
        "max_weight_error_at_keys": accuracy.weights_at_keys.error,
        "max_weight_error": accuracy.weights_anywhere.error,
    })
}
