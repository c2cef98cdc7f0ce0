//! What a trace does to its instance, and on which ticks.

use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use throng::{Crowd, Graph, Instance, Montage, StateId};
use throng_cli::setting::Assignment;

use crate::commands::warn;

#[derive(clap::Args)]
#[group(conflicts_with = "clip")]
pub struct Script {
    /// Set a parameter just before a tick: to a number, true or false, [x,y], or the name of a choice
    #[arg(long = "set", value_name = "TICK:NAME=VALUE")]
    settings: Vec<Timed<Assignment>>,
    /// Jump to a state of a routed machine just before a tick
    #[arg(long = "start", value_name = "TICK:STATE")]
    starts: Vec<Timed<String>>,
    /// Travel to a state of a routed machine just before a tick
    #[arg(long = "travel", value_name = "TICK:STATE")]
    travels: Vec<Timed<String>>,
    /// Play one of the graph's montages, or any clip, just before a tick
    #[arg(long = "montage", value_name = "TICK:NAME")]
    montages: Vec<Timed<String>>,
}

/// A flag's value of the form `TICK:WHAT`.
#[derive(Clone)]
struct Timed<T> {
    tick: u32,
    what: T,
}

type Action = Box<dyn Fn(&mut Crowd, Instance) -> throng::Result<()>>;

/// One flag of the script, with its names looked up, to apply just before its tick.
pub struct Command {
    pub tick: u32,
    flag: String,
    action: Action,
}

impl<T: FromStr<Err: ToString>> FromStr for Timed<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (tick, rest) = text.split_once(':').ok_or("it must start with a tick, as in 1:")?;
        let tick = tick.parse().ok().filter(|&tick| tick > 0);
        Ok(Self {
            tick: tick.ok_or("ticks are whole numbers from 1")?,
            what: rest.parse().map_err(|cause: T::Err| cause.to_string())?,
        })
    }
}

impl Script {
    /// Resolves the flags against `graph`, so that a mistake is reported before the first tick.
    /// Commands that share a tick apply in the order of the result.
    pub fn commands(&self, graph: &Graph, ticks: u32) -> Result<Vec<Command>> {
        let settings = self.settings.iter().map(|Timed { tick, what }| {
            Command::new("set", *tick, &what.name, setting(graph, what))
        });
        let requests = [
            ("start", &self.starts, Crowd::start_state as StateRequest),
            ("travel", &self.travels, Crowd::travel),
        ];
        let requests = requests.into_iter().flat_map(|(flag, states, request)| {
            states.iter().map(move |it| {
                Command::new(flag, it.tick, &it.what, state_request(graph, &it.what, request))
            })
        });
        let montages = self
            .montages
            .iter()
            .map(|it| Command::new("montage", it.tick, &it.what, montage(graph, &it.what)));
        let commands: Vec<Command> =
            settings.chain(requests).chain(montages).collect::<Result<_>>()?;
        let late = commands.iter().filter(|command| command.tick > ticks);
        warn(
            late.map(|command| format!("{} has no effect: the last tick is {ticks}", command.flag)),
        );
        Ok(commands)
    }
}

impl Command {
    fn new(flag: &str, tick: u32, name: &str, action: Result<Action>) -> Result<Self> {
        let flag = format!("--{flag} {tick}:{name}");
        Ok(Self { tick, action: action.context(flag.clone())?, flag })
    }

    pub fn apply(&self, crowd: &mut Crowd, instance: Instance) -> Result<()> {
        (self.action)(crowd, instance).with_context(|| self.flag.clone())
    }
}

fn setting(graph: &Graph, assignment: &Assignment) -> Result<Action> {
    let (value, graph, name) = (assignment.setting(graph)?, graph.clone(), assignment.name.clone());
    Ok(Box::new(move |crowd, _| value.fill(crowd, &graph, &name)))
}

type StateRequest = fn(&mut Crowd, Instance, StateId) -> throng::Result<()>;

fn state_request(graph: &Graph, path: &str, request: StateRequest) -> Result<Action> {
    let state = graph.state(path)?;
    ensure!(
        graph.state_info(state)?.routed,
        "its machine follows parameters, not orders: use --set"
    );
    Ok(Box::new(move |crowd, instance| request(crowd, instance, state)))
}

fn montage(graph: &Graph, name: &str) -> Result<Action> {
    let montage = match (graph.montage(name), graph.archive().clip(name)) {
        (Ok(montage), _) => montage,
        (_, Ok(clip)) => Montage::new(clip),
        (Err(no_montage), Err(no_clip)) => bail!("{no_montage}; and {no_clip}"),
    };
    Ok(Box::new(move |crowd, instance| crowd.play_montage(instance, montage)))
}
