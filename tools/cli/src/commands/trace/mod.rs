pub(super) mod decisions;
mod row;
pub(super) mod script;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, value_parser};
use throng::{Archive, Crowd, Threads, Time};

use self::decisions::{Change, Decisions};
use self::row::Row;
use self::script::Script;
use super::terminal::one_line;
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
    /// Print a line of JSON for each tick
    #[arg(long)]
    json: bool,
}

/// Measured from the start, so that a rate that does not divide the time unit never drifts.
pub(super) fn end_of(tick: u32, hz: u32) -> Time {
    Time::from_units(i64::from(tick) * Time::UNITS_PER_SECOND / i64::from(hz))
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let archive = Archive::open(&args.archive)?;
    let graph =
        in_file(&args.archive, args.graph.as_ref().map(|id| archive.graph(id)).transpose())?;
    let cues = graph.as_ref().map_or(Ok(Vec::new()), |graph| args.script.cues(graph, args.ticks));
    let cues = in_file(&args.archive, cues)?;

    let mut crowd = graph.as_ref().map_or_else(|| Crowd::with_player(&archive), Crowd::new);
    crowd.set_threads(Threads::Caller);
    let instance = crowd.spawn();
    if let Some(name) = &args.clip {
        crowd.play(instance, in_file(&args.archive, archive.clip(name))?)?;
    }
    let end_of = |tick| end_of(tick, args.hz);
    let mut faults = HashSet::new();
    for tick in 1..=args.ticks {
        for cue in cues.iter().filter(|cue| cue.tick == tick) {
            in_file(&args.archive, cue.apply(&mut crowd, instance))?;
        }
        let mut events = Vec::new();
        crowd.advance_with(end_of(tick) - end_of(tick - 1), |_, event| events.push(event))?;
        let decisions = graph.as_ref().map(|graph| Decisions::read(graph, &crowd, instance));
        let decisions = decisions.transpose()?.unwrap_or_default();
        for fault in decisions.changes.iter().filter_map(Change::fault) {
            if faults.insert(fault.clone()) {
                warn([format!("tick {tick}: {fault}")]);
            }
        }
        let row = Row { tick, decisions, events, crowd: &crowd, instance };
        if args.json {
            writeln!(out, "{}", row.as_json()?)?
        } else {
            writeln!(out, "{}", one_line(&row.describe()?))?
        }
    }
    Ok(())
}
