use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::DAffine3;
use serde_json::{Value, json};
use throng::Archive;
use throng_bake::model::Transform;
use throng_bake::{
    Accuracy, Baker, Comparison, GraphSource, ImportOptions, Sampled, StoredBake, Worst,
};
use throng_cli::poser::Poser;
use throng_cli::standard_crowd::to_mat4;

use super::importing::ImportArgs;
use super::machine::BackendChoice;
use super::{in_file, warn};

/// The most differences that are printed as errors. JSON has them all.
const MAX_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The archive
    archive: PathBuf,
    /// The manifest that it was baked from, or the files in the same order
    #[arg(value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// A graph file that the bake was given; may be repeated
    #[arg(long = "graph", value_name = "FILE", requires = "sources")]
    graphs: Vec<PathBuf>,
    #[command(flatten)]
    importing: ImportArgs,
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

    let findings = check_as_baked(&archive, &args)?;
    let name = args.archive.display();
    warn(findings.comparison.unchecked_graphs.iter().map(|id| {
        format!("{name}: graph {id:?} is in none of the sources: give it with --graph to check it")
    }));
    // A fault comes before a failure to print, since a closed pipe counts as success.
    let printed = match args.json {
        true => writeln!(out, "{}", as_json(&findings)),
        false => print(&findings.accuracy, &archive, out),
    };
    let miss = findings.accuracy.misses().next();
    let miss = miss.map(|miss| format!("{name}: it strays from its source: {}", describe(miss)));
    let stale = findings.comparison.differences.iter().take(MAX_SHOWN);
    let stale = stale.map(|difference| format!("{name}: it is out of date: {difference}"));
    let faults = Vec::from_iter(miss.into_iter().chain(stale));
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(printed?)
}

/// How an archive differs from its sources.
struct Findings {
    accuracy: Accuracy,
    comparison: Comparison,
}

impl Findings {
    fn is_ok(&self) -> bool {
        self.accuracy.misses().next().is_none() && self.comparison.differences.is_empty()
    }
}

/// Imports the sources as the archive says that they were, except as the flags say otherwise.
///
/// An archive that does not say may have been baked with `--keep-space`. So if that one misses its
/// sources, it is checked in their own space too, and the closer result counts.
fn check_as_baked(archive: &Archive, args: &Args) -> Result<Findings> {
    let stored = in_file(&args.archive, StoredBake::read(archive.bytes()))?;
    let graphs: Vec<_> = args.graphs.iter().map(GraphSource::read).collect::<Result<_, _>>()?;
    let check = |options: ImportOptions, warns: bool| -> Result<Findings> {
        let imported = args.importing.import(&args.sources, options)?;
        warn(imported.warnings.iter().filter(|_| warns));
        let bake = in_file(&args.archive, stored.repeat(&imported, graphs.clone()))?;
        let comparison = stored.compare(&bake).map_err(|error| error.in_file(&args.sources[0]))?;
        let poser = Poser::new(archive, args.backend.into())?;
        Ok(Findings {
            accuracy: in_file(&args.archive, measure(archive, &bake, poser))?,
            comparison,
        })
    };

    let recorded = stored.import_options();
    let options = args.importing.over(recorded.unwrap_or_default());
    let findings = check(options, true)?;
    if recorded.is_some() || options.keep_space || findings.is_ok() {
        return Ok(findings);
    }
    let kept = check(options.keep_space(), false)?;
    let is_closer = kept.accuracy.anywhere.error < findings.accuracy.anywhere.error;
    Ok(if is_closer || kept.is_ok() { kept } else { findings })
}

fn measure(archive: &Archive, bake: &Baker<'_>, mut poser: Poser) -> Result<Accuracy> {
    Accuracy::measure(bake, |clip, time| {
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
        format!(", on {part:?} in {clip:?} at {:.4} s", time.as_secs_f64())
    };
    format!("off by {error:.2e} of {allowed:.2e} allowed{place}")
}

fn as_json(findings: &Findings) -> Value {
    let Findings { accuracy, comparison } = findings;
    let place = |worst: &Worst| json!({ "clip": worst.clip, "joint": worst.part, "time": worst.time.as_secs_f64(), "allowed": worst.allowed });
    json!({
        "ok": findings.is_ok(),
        "differences": comparison.differences,
        "unchecked_graphs": comparison.unchecked_graphs,
        "max_error_at_keys": accuracy.at_keys.error,
        "max_error": accuracy.anywhere.error,
        "worst_at_keys": place(&accuracy.at_keys),
        "worst": place(&accuracy.anywhere),
        "max_weight_error_at_keys": accuracy.weights_at_keys.error,
        "max_weight_error": accuracy.weights_anywhere.error,
    })
}
