//! `throng run`: simulates a crowd with random input, and reports what it did and what it cost.

mod posing;
mod report;
mod scenario;
mod stages;
mod tiered;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use clap::value_parser;
use throng::{Archive, Crowd, Graph, Time};
use throng_cli::demo;
use throng_cli::random_input::RandomInput;
use throng_cli::setting::Assignment;

use self::posing::{Comparison, FullPose};
use self::report::Report;
use self::scenario::Scenario;
use super::in_file;
use super::machine::{MAX_INSTANCES, Machine};
use super::memory::ensure_room;
use super::profiler::mark_frame;

#[derive(clap::Args)]
pub struct Args {
    /// The archive [default: the built-in character]
    archive: Option<PathBuf>,
    /// The graph [default: the archive's only one]. The built-in character has demo and soldier
    #[arg(long, value_name = "ID")]
    graph: Option<String>,
    /// one-core, all-cores, server, shipping, tiers, million, budget, sockets, or a JSON file of
    /// settings. Flags win over it
    #[arg(long, value_name = "NAME|FILE")]
    scenario: Option<PathBuf>,
    /// The size of the crowd [default: 10000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=MAX_INSTANCES))]
    instances: Option<u32>,
    /// Frames to run, as fast as they go [default: 600]
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    #[command(flatten)]
    machine: Machine,
    /// Seeds the phases and the parameters [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Keep a parameter at one value, out of the random driving
    #[arg(long = "hold", value_name = "NAME=VALUE")]
    holds: Vec<Assignment>,
    /// Decide, but do not pose, as a server would
    #[arg(long)]
    no_pose: bool,
    /// Pose, even if the scenario does not
    #[arg(long, overrides_with = "no_pose")]
    pose: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    /// Each setting comes from its flag, else from the scenario, else from the defaults.
    fn resolve(&self) -> Result<Scenario> {
        let base = match &self.scenario {
            Some(path) => in_file(path, Scenario::find(path))?,
            None => Scenario::default(),
        };
        Ok(Scenario {
            graph: self.graph.clone().or(base.graph),
            instances: self.instances.unwrap_or(base.instances),
            frames: self.frames.unwrap_or(base.frames),
            threads: self.machine.threads.or(base.threads),
            seed: self.seed.unwrap_or(base.seed),
            no_pose: self.no_pose || (base.no_pose && !self.pose),
            holds: self.holds.clone(),
            ..base
        })
    }
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let scenario = args.resolve()?;
    let archive = match &args.archive {
        Some(path) => Archive::open(path)?,
        None if scenario.graph.as_deref() == Some("soldier") => demo::soldier()?,
        None => demo::archive()?,
    };
    let name = args.archive.as_deref().unwrap_or(Path::new("the built-in character"));
    let graph = in_file(name, choose_graph(&archive, scenario.graph.as_deref()))?;
    let mut crowd = Crowd::new(&graph);
    // The built-in walk and run each have footsteps, and a blend of them should not have both.
    crowd.event_settings_mut().dominant = args.archive.is_none();
    crowd.set_backend(args.machine.backend.into())?;
    crowd.set_counting(true);

    let machine = Machine { threads: scenario.threads, ..args.machine };
    let report = machine.install(|| simulate(&scenario, &graph, &mut crowd))?;
    if args.json {
        Ok(writeln!(out, "{}", report::as_json(&report, &crowd))?)
    } else {
        report::describe(&report, &crowd, out)
    }
}

pub(super) fn choose_graph(archive: &Archive, id: Option<&str>) -> Result<Graph> {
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

fn simulate(scenario: &Scenario, graph: &Graph, crowd: &mut Crowd) -> Result<Report> {
    let (archive, instances) = (graph.archive(), scenario.instances as usize);
    let each =
        RandomInput::bytes_per_instance(graph) + posing::bytes_per_instance(scenario, archive);
    let all = crowd.bytes_to_spawn(instances) + Comparison::bytes(scenario, crowd);
    ensure_room(instances, all.saturating_add(each.saturating_mul(instances)))?;
    crowd.try_spawn_many(instances)?;

    let mut input = RandomInput::new(graph, crowd, scenario.seed)?.holding(&scenario.holds)?;
    let comparison = Comparison::new(scenario, graph, crowd)?;
    let is_full = comparison.is_none() && !scenario.no_pose;
    let mut full = is_full.then(|| FullPose::new(crowd)).transpose()?;

    let mut report = Report {
        events: vec![0; archive.names().len()],
        frames: scenario.frames,
        threads: rayon::current_num_threads(),
        posed: !scenario.no_pose,
        comparison,
        ..Report::default()
    };
    let machines: Vec<_> = graph.machines().map(|(_, machine)| machine).collect();
    let mut delivered = Vec::new();
    for frame in 0..scenario.frames {
        input.drive(crowd)?;
        let start = Instant::now();
        crowd.advance(Time::TICK)?;
        if let Some(comparison) = &mut report.comparison {
            comparison.pose(crowd, frame, start.elapsed())?;
        } else if let Some(full) = &mut full {
            full.pose(crowd)?;
        }
        crowd.flush_events(|_, event| delivered.push(event));
        report.stages.add(crowd.take_counters());
        report.record(crowd, &machines, delivered.drain(..))?;
        mark_frame();
    }
    Ok(report)
}
