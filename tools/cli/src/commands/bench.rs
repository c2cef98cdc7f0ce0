use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use serde_json::json;
use throng::Archive;
use throng_cli::standard_crowd::StandardCrowd;
use throng_cli::timing::Timings;

use super::in_file;
use super::machine::{MAX_INSTANCES, Machine};
use super::memory::ensure_room;
use super::profiler::mark_frame;

#[derive(clap::Args)]
pub struct Args {
    /// The archive
    archive: PathBuf,
    /// Clips that each instance blends
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(1..))]
    layers: u8,
    /// The size of the crowd
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u32).range(1..=MAX_INSTANCES))]
    instances: u32,
    /// Frames to run
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    #[command(flatten)]
    machine: Machine,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let archive = Archive::open(&args.archive)?;
    let instances = args.instances as usize;

    let (mut frames, mut floor) = (Timings::default(), Timings::default());
    let (check, threads, backend) = args.machine.install(|| {
        ensure_room(instances, StandardCrowd::bytes(&archive, instances, args.layers))?;
        let mut standard =
            in_file(&args.archive, StandardCrowd::new(&archive, instances, args.layers))?;
        standard.crowd.set_backend(args.machine.backend.into())?;
        for _ in 0..args.frames {
            floor.time(|| standard.output.stream_fill(1.0));
            frames.time(|| standard.frame())?;
            mark_frame();
        }
        Ok((standard.check(), rayon::current_num_threads(), standard.crowd.backend()))
    })?;

    let per_instance = |timings: &Timings| {
        [0.0, 0.5].map(|share| timings.quantile(share) / f64::from(args.instances))
    };
    let ([min, median], [floor_min, floor_median]) = (per_instance(&frames), per_instance(&floor));
    let joints = archive.joints().len();
    if args.json {
        let report = json!({
            "backend": backend.to_string(),
            "threads": threads,
            "instances": args.instances,
            "frames": args.frames,
            "layers": args.layers,
            "joints": joints,
            "ns_per_instance": { "min": min, "median": median },
            "write_floor_ns": { "min": floor_min, "median": floor_median },
            "check": check,
        });
        return Ok(writeln!(out, "{report}")?);
    }
    let layers = args.layers;
    writeln!(
        out,
        "{instances} instances, {joints} joints, {layers} layers; backend {backend}, threads {threads}"
    )?;
    writeln!(out, "ns per instance: min {min:.1}, median {median:.1}")?;
    writeln!(
        out,
        "writing the output alone, on one thread: min {floor_min:.1}, median {floor_median:.1}"
    )?;
    writeln!(out, "median against that floor: {:.2} times", median / floor_median)?;
    writeln!(out, "check: {check:.4}")?;
    Ok(())
}
