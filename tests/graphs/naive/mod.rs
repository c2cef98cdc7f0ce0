//! A slow and plain interpreter of graph documents: one instance, a tree of structs, recursion.
//! It shares nothing with the compiler or the runtime, so that they can be checked against it.

mod blends;
mod clip_sets;
mod clips;
mod cycle;
mod expression;
mod mixer;
mod one_shot;
mod ordered;
mod random;
mod reading;
mod routed;
mod routes;
mod spaces;
mod strides;
mod switch;

use std::collections::{BTreeMap, BTreeSet};

use throng::ChangeCause;

pub use self::reading::{Knob, Reader};
pub use self::routed::Routed;

/// What filters tell apart: the three limbs, the two values, the root and the events.
pub type Weights = [f64; 7];
pub const FIRST_VALUE: usize = 3;
pub const ROOT: usize = 5;
pub const EVENTS: usize = 6;

pub const SECOND: f64 = 9_000_000.0;

/// A clip's part in one step, or with no clip a state's own events.
#[derive(Clone, Debug)]
pub struct Played {
    pub clip: Option<usize>,
    pub time: i64,
    pub weights: Weights,
    /// How far along the clip it went, as if there were no seam.
    pub travelled: f64,
    /// Each with how far through the step it came, from 0 to 1. A seek's come after the rest.
    pub calls: Vec<(f64, String)>,
    /// Whether a fade that keeps in step has taken calls from it.
    pub is_hushed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hop {
    pub machine: String,
    pub from: String,
    pub to: String,
    pub cause: ChangeCause,
}

/// An instance's parameters, and what its nodes have to say about a step.
#[derive(Clone, Default)]
pub struct Context {
    pub parameters: BTreeMap<String, f64>,
    pub triggers: BTreeSet<String>,
    /// What each trigger that has been read goes back to after the step.
    pub spent: Vec<(String, f64)>,
    /// What each request goes back to, whether or not it has been read.
    pub requests: Vec<(String, f64)>,
    pub seed: u64,
    /// How far into its cycle each loop starts.
    pub phase_offset: f64,
    pub hops: Vec<Hop>,
    /// Whether the node in hand is only to show itself as it was.
    is_held: bool,
    /// Whether it has just been moved by a seek.
    is_sought: bool,
    /// Whether its time runs backwards, even if this step takes none.
    is_reversed: bool,
    /// Whether a phase has been handed on, which the crowd has to round.
    pub is_rounded: bool,
    /// Whether rounding could have decided something either way.
    pub is_too_close: bool,
    /// The behaviours that came up.
    pub reached: BTreeSet<&'static str>,
}

impl Context {
    pub fn reach(&mut self, behaviour: &'static str, if_so: bool) {
        if if_so {
            self.reached.insert(behaviour);
        }
    }

    /// Notes that something hangs on which of two times comes first.
    pub fn compare(&mut self, first: f64, second: f64) {
        self.is_too_close |= self.is_rounded && (first - second).abs() < 30.0;
    }

    fn heading(&self, break_loop: bool) -> Heading {
        Heading { reversed: self.is_reversed, break_loop }
    }

    /// Does some work beneath a seek, or out of its reach.
    fn sought<T>(&mut self, is_sought: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outside = std::mem::replace(&mut self.is_sought, is_sought);
        let result = work(self);
        self.is_sought = outside;
        result
    }

    /// What a node was last steered by, which a held one stays at.
    fn latch<T: Clone>(&self, last: &mut Option<T>, now: T) -> T {
        if !self.is_held {
            *last = Some(now.clone());
        }
        last.clone().unwrap_or(now)
    }

    fn take(&self, request: &str, idle: f64) -> f64 {
        if self.is_held { idle } else { self.parameters[request] }
    }

    /// Returns whether any of them is a trigger.
    fn spend_triggers<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> bool {
        let before = self.spent.len();
        let triggers = names.filter(|name| self.triggers.contains(*name));
        self.spent.extend(triggers.map(|name| (name.into(), 0.0)));
        self.reach("a trigger is spent", self.spent.len() > before);
        self.spent.len() > before
    }
}

/// Where a node is in its play.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub time: i64,
    pub length: i64,
    pub phase: f64,
    /// How fast `time` runs.
    pub rate: f64,
    /// `None` if it never ends.
    pub remaining: Option<i64>,
    /// Whether that end is where a loop jumps back to its start.
    pub has_seam: bool,
}

impl Timing {
    /// As much of a step as stops a hair short of the seam. The timing must be of a broken loop.
    pub fn short_of_seam(&self, dt: i64) -> i64 {
        match self.remaining {
            Some(left) if self.has_seam && self.rate != 0.0 => {
                let room = ((left - 64).max(0) as f64 / self.rate.abs()) as i64;
                dt.clamp(-room, room)
            }
            _ => dt,
        }
    }

    /// Whether a transition that waits for its end, and fades for so long, begins with this step.
    pub fn is_ending(&self, overlap: i64, dt: i64) -> bool {
        self.remaining.is_some_and(|remaining| remaining <= overlap)
            || self.time != 0 && self.short_of_seam(dt) != dt
    }
}

/// How a node's timing is asked for.
#[derive(Clone, Copy)]
pub struct Heading {
    pub reversed: bool,
    pub break_loop: bool,
}

#[derive(Clone, Copy)]
pub enum Place {
    /// Where it is, but with no last step.
    AsItWas,
    Time(i64),
    Phase(f64),
}

pub type Tree = Box<dyn Node>;

pub trait Node: CloneNode {
    /// Weights are relative to the node's own.
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played>;

    fn timing(&self, context: &Context, heading: Heading) -> Timing;

    fn inputs(&mut self) -> Vec<&mut Tree>;

    fn restart(&mut self) {
        self.inputs().into_iter().for_each(|input| input.restart());
    }

    fn put(&mut self, context: &Context, place: Place) {
        self.inputs().into_iter().for_each(|input| input.put(context, place));
    }

    /// Whether it remembers more than where its clips are.
    fn has_logic(&mut self) -> bool {
        self.inputs().into_iter().any(|input| input.has_logic())
    }

    /// The names of the calls that it is sure to make.
    fn calls(&mut self) -> Vec<String> {
        self.inputs().into_iter().flat_map(|input| input.calls()).collect()
    }

    /// Whether an ordered machine's state is past an exit time.
    fn has_reached(&self, _: &Context, _phase: f64) -> bool {
        false
    }

    /// A machine's path and current state.
    fn state(&self) -> Option<(&str, &str)> {
        None
    }

    /// A one-shot's or a routed machine's path, and whether it is active.
    fn activity(&self, _: &Context) -> Option<(&str, bool)> {
        None
    }

    fn as_routed(&mut self) -> Option<&mut Routed> {
        None
    }
}

pub trait CloneNode {
    fn boxed(&self) -> Tree;
}

impl<T: Node + Clone + 'static> CloneNode for T {
    fn boxed(&self) -> Tree {
        Box::new(self.clone())
    }
}

impl Clone for Tree {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}

#[derive(Clone)]
pub struct Interpreter {
    pub root: Tree,
    pub context: Context,
}

impl Interpreter {
    pub fn step(&mut self, dt: i64, scale: f64) -> Vec<Played> {
        self.context.is_reversed = scale < 0.0;
        let dt = (dt as f64 * scale) as i64;
        let played = self.root.step(&mut self.context, dt);
        self.context.parameters.extend(self.context.spent.drain(..));
        self.context.parameters.extend(self.context.requests.clone());
        played
    }

    /// Visits outer nodes before inner ones.
    pub fn each_node(&mut self, visit: &mut dyn FnMut(&mut Tree)) {
        fn walk(node: &mut Tree, visit: &mut dyn FnMut(&mut Tree)) {
            visit(node);
            node.inputs().into_iter().for_each(|input| walk(input, visit));
        }
        walk(&mut self.root, visit);
    }
}

fn weighted(mut played: Vec<Played>, by: Weights) -> Vec<Played> {
    for each in &mut played {
        each.weights = std::array::from_fn(|class| each.weights[class] * by[class]);
    }
    played
}

/// Steps an input, unless it has no weight and is not kept in sync.
fn step_input(
    input: &mut Tree,
    weights: Weights,
    sync: bool,
    context: &mut Context,
    dt: i64,
) -> Vec<Played> {
    let is_idle = weights == [0.0; 7];
    context.reach(if sync { "an idle input is kept in sync" } else { "an input freezes" }, is_idle);
    if is_idle && !sync { Vec::new() } else { weighted(input.step(context, dt), weights) }
}

/// The calls that all of some alternatives make.
fn common_calls(inputs: Vec<&mut Tree>) -> Vec<String> {
    let each = inputs.into_iter().map(|input| input.calls());
    each.reduce(|all, own| all.into_iter().filter(|it| own.contains(it)).collect()).unwrap()
}

/// The first, on a tie.
fn heaviest(weights: &[f64]) -> usize {
    (0..weights.len()).fold(0, |best, at| if weights[at] > weights[best] { at } else { best })
}
