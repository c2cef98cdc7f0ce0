mod row;

use std::io::Write;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use clap::{ArgGroup, value_parser};
use throng::{Archive, Crowd, Graph, Instance, Threads, Time};

use self::row::Row;
use super::in_file;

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
    #[arg(long, default_value_t = 60, value_parser = value_parser!(u32).range(1..=1_000_000))]
    hz: u32,
    /// Set a parameter just before a tick, to a number, true or false; true fires a trigger
    #[arg(long = "set", value_name = "TICK:NAME=VALUE", conflicts_with = "clip")]
    settings: Vec<Setting>,
    /// Print a line of JSON for each tick
    #[arg(long)]
    json: bool,
}

#[derive(Clone)]
struct Setting {
    tick: u32,
    name: String,
    value: f32,
}

impl FromStr for Setting {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts =
            text.split_once(':').and_then(|(tick, rest)| Some((tick, rest.rsplit_once('=')?)));
        let (tick, (name, value)) = parts.ok_or("it must be TICK:NAME=VALUE, as in 1:speed=2.5")?;
        let value = value.parse().or_else(|_| value.parse::<bool>().map(f32::from));
        Ok(Self {
            tick: tick
                .parse()
                .ok()
                .filter(|&tick| tick > 0)
                .ok_or("ticks are whole numbers from 1")?,
            name: name.to_owned(),
            value: value.map_err(|_| "the value must be a number, true or false")?,
        })
    }
}

impl Setting {
    fn apply(&self, graph: &Graph, crowd: &mut Crowd, instance: Instance) -> Result<()> {
        match (graph.parameter::<bool>(&self.name), self.value) {
            (Ok(flag), 0.0 | 1.0) => crowd.set(instance, flag, self.value == 1.0)?,
            (Ok(_), other) => bail!("it is true or false, and cannot be {other}"),
            (Err(_), number) => crowd.set(instance, graph.parameter(&self.name)?, number)?,
        }
        Ok(())
    }
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let archive = Archive::open(&args.archive)?;
    let graph =
        in_file(&args.archive, args.graph.as_ref().map(|id| archive.graph(id)).transpose())?;
    let mut crowd = graph.as_ref().map_or_else(|| Crowd::with_player(&archive), Crowd::new);
    crowd.set_threads(Threads::Caller);
    let apply = |setting: &Setting, crowd: &mut Crowd, instance| {
        let applied = graph.iter().try_for_each(|graph| setting.apply(graph, crowd, instance));
        in_file(
            &args.archive,
            applied.with_context(|| format!("--set {}:{}", setting.tick, setting.name)),
        )
    };

    // A rehearsal, so that a bad setting is refused before any tick is printed.
    let understudy = crowd.spawn();
    args.settings.iter().try_for_each(|setting| apply(setting, &mut crowd, understudy))?;
    crowd.despawn(understudy)?;

    let instance = crowd.spawn();
    if let Some(name) = &args.clip {
        crowd.play(instance, in_file(&args.archive, archive.clip(name))?)?;
    }
    // Measured from the start, so that a rate that does not divide the time unit never drifts.
    let end_of =
        |tick: u32| Time::from_units(i64::from(tick) * Time::UNITS_PER_SECOND / i64::from(args.hz));
    for tick in 1..=args.ticks {
        for setting in args.settings.iter().filter(|setting| setting.tick == tick) {
            apply(setting, &mut crowd, instance)?;
        }
        let mut events = Vec::new();
        crowd.advance_with(end_of(tick) - end_of(tick - 1), |_, event| events.push(event))?;
        let state = match &graph {
            Some(graph) => graph.states().nth(crowd.state(instance)?.index()),
            None => None,
        };
        let row = Row { tick, state, events, crowd: &crowd, instance };
        if args.json {
            writeln!(out, "{}", row.as_json()?)?
        } else {
            writeln!(out, "{}", row.describe()?)?
        }
    }
    Ok(())
}
