//! `throng trace`: steps one instance and prints a row for each tick.

mod clips;
mod exits;
pub(super) mod graph_state;
mod row;
pub(super) mod script;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use throng_cli::poser::pose_one;

use anyhow::{Context, Result};
use clap::{ArgGroup, value_parser};
use throng::{Archive, Crowd, Graph, Instance, Palette, Threads, Time, Variation};

use self::graph_state::{Change, GraphState};
use self::row::Row;
use self::script::Script;
use super::{in_file, warn};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("driver").args(["clip", "graph"]).required(true))]
pub struct Args {
    /// The archive
    archive: PathBuf,
    /// Play this clip
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Run this graph
    #[arg(long, value_name = "ID")]
    graph: Option<String>,
    /// Ticks to run. They count from 1, and the first already advances
    #[arg(long, value_name = "N")]
    ticks: u32,
    /// Ticks in a second
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = value_parser!(u32).range(1..=1_000_000))]
    hz: u32,
    #[command(flatten)]
    script: Script,
    /// Seeds the instance's random nodes and delays
    #[arg(long, value_name = "N", conflicts_with = "clip")]
    seed: Option<u64>,
    /// Play this one of the graph's clip sets
    #[arg(long, value_name = "NAME", conflicts_with = "clip")]
    clip_set: Option<String>,
    /// Swap left and right
    #[arg(long)]
    mirror: bool,
    /// Add each joint's place in model space to every tick, as `sample` prints it
    #[arg(long)]
    joints: bool,
    /// Add every way out of the current states to every tick, with what holds it back
    #[arg(long, conflicts_with = "clip")]
    why: bool,
    /// Print a line of JSON for each tick
    #[arg(long)]
    json: bool,
}

/// The time at which a tick ends. Measuring from the start keeps any rate from drifting.
pub(super) fn tick_end(tick: u32, hz: u32) -> Time {
    Time::from_units(i64::from(tick) * Time::UNITS_PER_SECOND / i64::from(hz))
}

/// Gives the instance the seed, the clip set and the handedness that the flags ask for.
fn vary(args: &Args, crowd: &mut Crowd, graph: Option<&Graph>, instance: Instance) -> Result<()> {
    if let Some(seed) = args.seed {
        crowd.set_seed(instance, seed)?;
    }
    if let Some((name, graph)) = args.clip_set.as_ref().zip(graph) {
        let parameter =
            graph.parameter(Graph::CLIP_SET).ok().context("the graph has no clip sets")?;
        crowd.set(instance, parameter, graph.choice(Graph::CLIP_SET, name)?)?;
    }
    if args.mirror {
        crowd.set_variation(instance, Variation::MIRRORED, true)?;
    }
    Ok(())
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let archive = Archive::open(&args.archive)?;
    let graph =
        in_file(&args.archive, args.graph.as_ref().map(|id| archive.graph(id)).transpose())?;
    let commands =
        graph.as_ref().map_or(Ok(Vec::new()), |graph| args.script.commands(graph, args.ticks));
    let commands = in_file(&args.archive, commands)?;

    let mut crowd = graph.as_ref().map_or_else(|| Crowd::with_player(&archive), Crowd::new);
    crowd.set_threads(Threads::Caller);
    let instance = crowd.spawn();
    in_file(&args.archive, vary(&args, &mut crowd, graph.as_ref(), instance))?;
    if let Some(name) = &args.clip {
        crowd.play(instance, in_file(&args.archive, archive.clip(name))?)?;
    }
    let tick_end = |tick| tick_end(tick, args.hz);
    let palette = args.joints.then(|| Palette::model_space(&archive));
    let mut warned = HashSet::new();
    for tick in 1..=args.ticks {
        for command in commands.iter().filter(|command| command.tick == tick) {
            in_file(&args.archive, command.apply(&mut crowd, instance))?;
        }
        let (dt, explained) =
            (tick_end(tick) - tick_end(tick - 1), graph.as_ref().filter(|_| args.why));
        let exits =
            explained.map(|graph| exits::explain(&crowd, graph, instance, dt)).transpose()?;
        let mut events = Vec::new();
        crowd.advance_with(dt, |_, event| events.push(event))?;
        let graph_state = graph.as_ref().map(|graph| GraphState::read(graph, &crowd, instance));
        let graph_state = graph_state.transpose()?.unwrap_or_default();
        for warning in graph_state.changes.iter().filter_map(Change::warning) {
            if warned.insert(warning.clone()) {
                warn([format!("tick {tick}: {warning}")]);
            }
        }
        let joints = palette.as_ref().map(|it| pose_one(&mut crowd, it)).transpose()?;
        let clips = clips::shown(&crowd, graph.as_ref(), instance)?;
        let row = Row { tick, graph_state, clips, exits, joints, events, crowd: &crowd, instance };
        if args.json { writeln!(out, "{}", row.as_json()?)? } else { row.print(out)? }
    }
    Ok(())
}
