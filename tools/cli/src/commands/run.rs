use std::hash::Hasher;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::value_parser;
use serde_json::{Value, json};
use throng::{Archive, Crowd, Event, EventKind, Graph, Palette, Time};
use throng_cli::demo;
use throng_cli::wander::Wander;

use super::in_file;
use super::machine::{MAX_INSTANCES, Machine};
use super::timing::{Timings, mark_frame};

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// The archive [default: the built-in character]
    archive: Option<PathBuf>,
    /// The graph [default: the archive's only one]
    #[arg(long, value_name = "ID")]
    graph: Option<String>,
    /// The size of the crowd
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u32).range(..=MAX_INSTANCES))]
    instances: u32,
    /// Frames to run, as fast as they go
    #[arg(long, value_name = "N", default_value_t = 600)]
    frames: u32,
    #[command(flatten)]
    machine: Machine,
    /// Seeds the phases and the parameters
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Decide, but do not pose, as a server would
    #[arg(long)]
    no_pose: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What a run did, and how long it took.
#[derive(Default)]
struct Outcome {
    advance: Timings,
    pose: Timings,
    flush: Timings,
    /// By name.
    events: Vec<u64>,
    transitions: usize,
    /// By all instances together.
    distance: f64,
    /// Of all states, events and root motion.
    hash: fnv::FnvHasher,
    threads: usize,
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let archive = match &args.archive {
        Some(path) => Archive::open(path)?,
        None => demo::archive()?,
    };
    let name = args.archive.as_deref().unwrap_or(Path::new("the built-in character"));
    let graph = in_file(name, choose_graph(&archive, args.graph.as_deref()))?;
    let mut crowd = Crowd::new(&graph);
    crowd.set_backend(args.machine.backend.into())?;
    crowd.spawn_many(args.instances as usize);

    let outcome = args.machine.install(|| simulate(&args, &graph, &mut crowd))?;
    if args.json {
        Ok(writeln!(out, "{}", as_json(&outcome, &crowd))?)
    } else {
        describe(&outcome, &crowd, &args, out)
    }
}

fn choose_graph(archive: &Archive, id: Option<&str>) -> Result<Graph> {
    if let Some(id) = id {
        return Ok(archive.graph(id)?);
    }
    if archive.graphs().len() > 1 {
        let ids: Vec<_> = archive.graphs().map(|graph| graph.id().to_owned()).collect();
        bail!("choose one of its graphs with --graph: {}", ids.join(", "));
    }
    archive
        .graphs()
        .next()
        .ok_or_else(|| anyhow!("it has no graph: bake it with --graph, or use `throng bench`"))
}

fn simulate(args: &Args, graph: &Graph, crowd: &mut Crowd) -> Result<Outcome> {
    let archive = graph.archive();
    let mut wander = Wander::new(graph, crowd, args.seed)?;
    let palette = Palette::skin(archive, 0).unwrap_or_else(|_| Palette::model_space(archive));
    let posed = if args.no_pose { 0 } else { crowd.slots() };
    let (mut matrices, mut weights) =
        (palette.buffer(posed), vec![0.0; posed * archive.morph_targets()]);

    let events = vec![0; archive.names().len()];
    let mut outcome =
        Outcome { events, threads: rayon::current_num_threads(), ..Outcome::default() };
    let mut delivered = Vec::new();
    for _ in 0..args.frames {
        wander.drive(crowd)?;
        outcome.transitions += outcome.advance.time(|| crowd.advance(Time::TICK))?.transitions;
        if !args.no_pose {
            outcome.pose.time(|| {
                crowd.pose(&palette, &mut matrices).and_then(|()| crowd.morph_weights(&mut weights))
            })?;
        }
        outcome.flush.time(|| crowd.flush_events(|_, event| delivered.push(event)));
        outcome.record(crowd, delivered.drain(..))?;
        mark_frame();
    }
    Ok(outcome)
}

impl Outcome {
    fn record(&mut self, crowd: &Crowd, events: impl Iterator<Item = Event>) -> Result<()> {
        for (instance, motion) in crowd.instances().zip(crowd.root_motion()) {
            self.hash.write_u32(crowd.state(instance)?.index() as u32);
            self.hash.write_u64(crowd.phase(instance)?.to_bits());
            if *motion != throng::RootMotion::NONE {
                let parts = [
                    motion.translation.extend(0.0),
                    motion.rotation.into(),
                    motion.scale.extend(0.0),
                ];
                parts
                    .iter()
                    .flat_map(glam::Vec4::to_array)
                    .for_each(|part| self.hash.write_u32(part.to_bits()));
                self.distance += motion.translation.as_dvec3().length();
            }
        }
        for event in events {
            self.events[event.name.index()] += 1;
            let gain = if let EventKind::Audio { gain } = event.kind { gain } else { -1.0 };
            for word in [
                event.instance.slot() as u32,
                event.name.index() as u32,
                event.weight.to_bits(),
                gain.to_bits(),
            ] {
                self.hash.write_u32(word);
            }
        }
        Ok(())
    }
}

fn as_json(outcome: &Outcome, crowd: &Crowd) -> Value {
    let per_instance = |timings: &Timings| timings.median() / crowd.len().max(1) as f64;
    json!({
        "backend": crowd.backend().to_string(),
        "threads": outcome.threads,
        "instances": crowd.len(),
        "joints": crowd.archive().joints().len(),
        "events": outcome.events.iter().sum::<u64>(),
        "transitions": outcome.transitions,
        "distance": outcome.distance,
        "hash": format!("{:016x}", outcome.hash.finish()),
        "advance_ns": per_instance(&outcome.advance),
        "pose_ns": per_instance(&outcome.pose),
        "flush_ns": per_instance(&outcome.flush),
        "state_bytes": crowd.bytes_per_instance(),
    })
}

fn describe(outcome: &Outcome, crowd: &Crowd, args: &Args, out: &mut impl Write) -> Result<()> {
    let (archive, instances) = (crowd.archive(), crowd.len().max(1) as f64);
    let (joints, seconds) = (archive.joints().len(), f64::from(args.frames) / 60.0);
    writeln!(
        out,
        "{} instances of {joints} joints, for {} frames ({seconds:.1} s of game time)",
        crowd.len(),
        args.frames
    )?;
    writeln!(
        out,
        "backend {}, threads {}, {} bytes of state each\n",
        crowd.backend(),
        outcome.threads,
        crowd.bytes_per_instance()
    )?;

    writeln!(out, "{:<8} {:>10} {:>16}", "median", "ms a frame", "ns an instance")?;
    let stages =
        [("advance", &outcome.advance), ("pose", &outcome.pose), ("flush", &outcome.flush)];
    let stages = stages.map(|(stage, timings)| (stage, timings.median()));
    let total = ("total", stages.iter().map(|(_, nanoseconds)| nanoseconds).sum());
    for (stage, nanoseconds) in stages.into_iter().chain([total]) {
        writeln!(out, "{stage:<8} {:>10.3} {:>16.1}", nanoseconds / 1e6, nanoseconds / instances)?;
    }

    writeln!(out, "\ntransitions: {}", outcome.transitions)?;
    writeln!(out, "events: {}", outcome.events.iter().sum::<u64>())?;
    for (name, count) in archive.names().iter().zip(&outcome.events) {
        writeln!(out, "  {name}: {count}")?;
    }
    writeln!(
        out,
        "distance travelled: {:.0} m, or {:.2} m each",
        outcome.distance,
        outcome.distance / instances
    )?;
    writeln!(out, "hash: {:016x}", outcome.hash.finish())?;
    Ok(())
}
