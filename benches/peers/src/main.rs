//! Times the standard crowd on ozz-animation-rs and on Throng, beside the write floor.

mod ozz;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use throng::{Archive, Threads};
use throng_cli::standard_crowd::{self, StandardCrowd};

use crate::ozz::{OzzCrowd, Rig};

const CHECKED_FRAMES: usize = 3;
const CHECK_TOLERANCE: f64 = 0.005;
/// Odd, so that the median is a time that was measured.
const ROUNDS: usize = 61;

/// Times one crowd on ozz-animation-rs and on Throng, on one thread.
#[derive(Parser)]
struct Args {
    /// A folder with skeleton.ozz and clips/NAME.ozz
    peer_dir: PathBuf,
    /// The same character, baked by Throng without root motion
    archive: PathBuf,
    /// Clips that each instance blends
    #[arg(default_value_t = 2, value_parser = value_parser!(u8).range(1..))]
    layers: u8,
    /// The size of the crowd
    #[arg(default_value_t = 10_000, value_parser = value_parser!(u32).range(1..))]
    instances: u32,
}

fn main() -> Result<()> {
    let Args { peer_dir, archive, layers, instances } = Args::parse();
    let (rig, archive) = (Rig::load(&peer_dir)?, Archive::open(archive)?);
    let clips: Vec<_> =
        standard_crowd::usable_clips(&archive).iter().map(|clip| clip.name).collect();
    ensure!(
        clips == rig.clip_names(),
        "the clips differ: Throng has {clips:?}, and ozz has {:?}",
        rig.clip_names()
    );

    let draws = standard_crowd::draw(clips.len(), instances as usize, layers.into());
    let mut ozz = OzzCrowd::new(rig, &draws);
    let mut throng = StandardCrowd::new(&archive, instances as usize, layers)?;
    throng.crowd.set_threads(Threads::Caller);
    println!(
        "{instances} instances, {} joints, {} clips, {layers} layers; one thread, backend {}",
        archive.joints().len(),
        clips.len(),
        throng.crowd.backend()
    );

    compare_poses(&mut ozz, &mut throng)?;
    compare_times(&mut ozz, &mut throng)
}

fn compare_poses(ozz: &mut OzzCrowd, throng: &mut StandardCrowd) -> Result<()> {
    for _ in 0..CHECKED_FRAMES {
        ozz.frame();
        throng.frame()?;
    }
    let (theirs, ours) = (ozz.check(), throng.check());
    println!("check: ozz-animation-rs {theirs:.4}, Throng {ours:.4}");
    ensure!(
        (theirs - ours).abs() <= CHECK_TOLERANCE,
        "the checks differ by over {CHECK_TOLERANCE}, so the two are not doing the same work"
    );
    Ok(())
}

fn compare_times(ozz: &mut OzzCrowd, throng: &mut StandardCrowd) -> Result<()> {
    // They take turns, so that whatever else the machine is doing slows all three alike.
    let [mut theirs, mut ours, mut floor] = [const { Vec::new() }; 3];
    for _ in 0..ROUNDS {
        timed(&mut theirs, || ozz.frame());
        timed(&mut ours, || throng.frame())?;
        timed(&mut floor, || throng.output.stream_fill(1.0));
    }
    let instances = throng.crowd.len() as f64;
    let [theirs, ours, floor] = [theirs, ours, floor].map(|mut times| {
        times.sort_by(f64::total_cmp);
        [times[0], times[ROUNDS / 2]].map(|nanoseconds| nanoseconds / instances)
    });

    let row = |label: &str, [min, median]: [f64; 2]| {
        println!("{label:<26} {min:>9.2} {median:>9.2}");
    };
    let ratio = |a: [f64; 2], b: [f64; 2]| [a[0] / b[0], a[1] / b[1]];
    println!("\n{:<26} {:>9} {:>9}", "ns per instance", "min", "median");
    row("ozz-animation-rs", theirs);
    row("Throng", ours);
    row("write floor", floor);
    println!();
    row("ozz-animation-rs / Throng", ratio(theirs, ours));
    row("Throng / write floor", ratio(ours, floor));
    println!("\nozz-animation-rs takes about twice as long as the C++ original.");
    Ok(())
}

fn timed<T>(nanoseconds: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = work();
    nanoseconds.push(start.elapsed().as_nanos() as f64);
    outcome
}
