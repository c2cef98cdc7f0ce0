//! Ordered machines, and their states.

use serde_json::Value;
use throng::{ChangeCause, LoopMode};

use super::clip_sets::Versions;
use super::clips::Playhead;
use super::cycle::Cycle;
use super::mixer::{Crossing, Mixer, State, left_to_the_mixer};
use super::reading::{Operand, list, text, units};
use super::spaces::Layout;
use super::{Context, Heading, Node, Place, Played, Timing, Tree, heaviest};

/// The length of a playhead that stands for a state's phase.
const WHOLE_CYCLE: i64 = 1_000_000_000;

#[derive(Clone)]
pub struct Ordered {
    mixer: Mixer,
    transitions: Vec<Value>,
    initial: usize,
}

impl Ordered {
    pub fn read(clip_sets: &Value, node: &Value, path: &str) -> Self {
        let state = |state: &Value| State {
            name: text(&state["id"]).into(),
            node: Some(Versions::read(clip_sets, state, |state| Box::new(Motion::read(state)))),
            is_resumed: false,
        };
        let mut mixer = Mixer::new(path, list(&node["states"]).iter().map(state).collect(), 0);
        mixer.current = mixer.find(text(&node["initial"])).unwrap_or(0);
        Self { initial: mixer.current, mixer, transitions: list(&node["transitions"]).into() }
    }

    fn qualifies(&self, transition: &Value, context: &Context) -> bool {
        let current = &self.mixer.states[self.mixer.current];
        let leaves = match transition["from"].as_str().unwrap_or("*") {
            "*" => transition["to"] != current.name,
            from => from == current.name,
        };
        let is_time = |phase| current.node.as_ref().unwrap().has_reached(context, phase);
        leaves
            && list(&transition["conditions"]).iter().all(|condition| holds(condition, context))
            && transition["exit_time"].as_f64().is_none_or(is_time)
    }
}

fn holds(condition: &Value, context: &Context) -> bool {
    let found = context.parameters[text(&condition["param"])];
    let value = condition["value"].as_f64().unwrap_or(0.0);
    match text(&condition["op"]) {
        "Greater" => found > value,
        "Less" => found < value,
        "GreaterOrEqual" => found >= value,
        "LessOrEqual" => found <= value,
        "Equal" => found == value,
        "NotEqual" => found != value,
        "True" => found != 0.0,
        _ => found == 0.0,
    }
}

impl Node for Ordered {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        let taken = self.transitions.iter().find(|each| self.qualifies(each, context));
        if let Some(taken) = taken.filter(|_| !context.is_held) {
            context.reach("an exit time is reached", taken.get("exit_time").is_some());
            context.spend_triggers(list(&taken["conditions"]).iter().map(|c| text(&c["param"])));
            let to = self.mixer.find(text(&taken["to"])).unwrap();
            self.mixer.log(context, to, ChangeCause::Auto);
            self.mixer.cross(context, to, &Crossing::read(taken, units(&taken["duration"], 0.2)));
        }
        self.mixer.step(context, dt)
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        self.mixer.timing(context, heading)
    }

    fn restart(&mut self) {
        self.mixer.restart_in(self.initial);
    }

    fn state(&self) -> Option<(&str, &str)> {
        self.mixer.state()
    }

    fn put(&mut self, context: &Context, place: Place) {
        self.mixer.put(context, place);
    }

    left_to_the_mixer!();
}

/// An ordered machine's state. Its cycle's first playhead carries the state's own events.
#[derive(Clone)]
struct Motion {
    layout: Layout,
    cycle: Cycle,
    speed: f64,
    speed_parameter: Operand,
}

impl Motion {
    fn read(state: &Value) -> Self {
        let only = [serde_json::json!({"clip": state["clip"], "at": 0})];
        let mut points = state["blend"].as_array().cloned().unwrap_or(only.into());
        points.sort_by(|a, b| a["at"].as_f64().partial_cmp(&b["at"].as_f64()).unwrap());
        let mode = if state["looping"] == false { LoopMode::None } else { LoopMode::Linear };
        let call =
            |event: &Value| (tick_of(event["time"].as_f64().unwrap()), text(&event["name"]).into());
        let own =
            Playhead::new(WHOLE_CYCLE, mode, list(&state["events"]).iter().map(call).collect());
        let mut playheads = vec![own];
        playheads.extend(points.iter().map(Playhead::read));
        playheads.iter_mut().for_each(|playhead| playhead.mode = mode);
        let named = |field: &str| state[field].as_str().map(|name| Operand::Parameter(name.into()));
        Self {
            layout: Layout::line(&points, named("blend_param").unwrap_or(Operand::Constant(0.0))),
            cycle: Cycle::new(playheads),
            speed: state["speed"].as_f64().unwrap_or(1.0),
            speed_parameter: named("speed_param").unwrap_or(Operand::Constant(1.0)),
        }
    }

    fn weights(&self, context: &Context) -> Vec<f64> {
        [vec![0.0], self.layout.weights(context)].concat()
    }

    fn period(&self, context: &Context) -> f64 {
        let rate = self.speed * self.speed_parameter.get(context);
        self.cycle.mean_length(&self.weights(context)) / rate
    }
}

fn tick_of(phase: f64) -> i64 {
    (phase * WHOLE_CYCLE as f64).round() as i64
}

impl Node for Motion {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        let weights = [vec![1.0], self.layout.latched(context)].concat();
        let period = self.period(context);
        self.cycle.advance(context, dt, period, &weights)
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        self.cycle.timing(heaviest(&self.weights(context)), self.period(context), context, heading)
    }

    fn calls(&mut self) -> Vec<String> {
        self.cycle.calls()
    }

    fn has_reached(&self, _: &Context, phase: f64) -> bool {
        let own = &self.cycle.playheads[0];
        own.time() >= tick_of(phase) || own.crossed(tick_of(phase))
    }

    fn inputs(&mut self) -> Vec<&mut Tree> {
        Vec::new()
    }

    fn restart(&mut self) {
        self.layout.last_weights = None;
        self.cycle.restart();
    }

    fn put(&mut self, context: &Context, place: Place) {
        self.cycle.put(heaviest(&self.weights(context)), place);
    }
}
