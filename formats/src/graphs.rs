//! Compiled state machines: every name is an index, and every time is in units.

use crate::Time;
use crate::clips::Clip;
use crate::error::{Check, require};
use crate::events::{self, EventKey};
use crate::limits::MAX_STATES;

/// One whole cycle of a state. A power of ten makes the phases that people type exact, and one
/// this large tells every time unit of the longest clip from the next.
pub const PHASE_UNITS: i64 = 1_000_000_000_000;

/// A state machine whose transitions are tried in order. Graphs are sorted by id.
#[derive(Clone, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Graph {
    /// Unique in the archive.
    pub id: String,
    /// What the game feeds it.
    pub parameters: Vec<Parameter>,
    /// At least one.
    pub states: Vec<State>,
    /// In the order of the source.
    pub transitions: Vec<Transition>,
    /// The state that a new instance is in.
    pub initial: u16,
}

/// An input of a graph, with one value for each instance.
#[derive(Clone, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Parameter {
    /// Unique in the graph.
    pub name: String,
    /// Its type.
    pub kind: ParameterKind,
    /// A new instance's value. For a bool or a trigger, anything but zero is true.
    pub default: f32,
    /// The lowest and highest of the values that the graph tells apart, for tools that exercise
    /// it. Nothing is clamped to it.
    pub range: [f32; 2],
}

/// The type of a graph's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub enum ParameterKind {
    /// A finite number.
    Float,
    /// True or false; 1 or 0 where the graph needs a number.
    Bool,
    /// A bool that turns false when a transition that tests it fires.
    Trigger,
}

/// A clip, or a line of clips blended in cyclic sync.
#[derive(Clone, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct State {
    /// Unique in the graph.
    pub id: String,
    /// At least one, in rising order of position. Given several, no clip has zero length.
    pub points: Vec<Point>,
    /// The parameter that gives the position among the points.
    pub blend_parameter: Option<u16>,
    /// Whether the phase wraps, or stops at the end.
    pub looping: bool,
    /// The rate of play.
    pub speed: f32,
    /// A parameter that multiplies the rate.
    pub speed_parameter: Option<u16>,
    /// Sorted by phase.
    pub events: Vec<EventKey>,
    /// The transitions that can leave this state, in the order they are tried.
    pub exits: Vec<u16>,
}

/// A clip's place in a one-dimensional blend space.
#[derive(Clone, Copy, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Point {
    /// An index into the archive's clips.
    pub clip: u32,
    /// The position at which it plays alone.
    pub at: f32,
}

/// A cross-fade to a state, and when to take it.
#[derive(Clone, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Transition {
    /// The state that it starts.
    pub to: u16,
    /// The length of the cross-fade; zero cuts.
    pub duration: Time,
    /// The phase that the source must have reached, in [`PHASE_UNITS`].
    pub exit_phase: Option<i64>,
    /// All must hold.
    pub conditions: Vec<Condition>,
}

/// A test of one parameter.
#[derive(Clone, Copy, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Condition {
    /// The left-hand side.
    pub parameter: u16,
    /// The test.
    pub comparison: Comparison,
    /// The right-hand side.
    pub value: f32,
}

/// How a condition compares its parameter with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub enum Comparison {
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `>=`
    GreaterOrEqual,
    /// `>`
    Greater,
}

impl Graph {
    pub(crate) fn check(&self, clips: &[Clip], names: usize) -> Check {
        let counts = [self.states.len(), self.parameters.len(), self.transitions.len()];
        require(counts.iter().all(|&count| count <= MAX_STATES), "too large")?;
        require(usize::from(self.initial) < self.states.len(), "no initial state")?;
        require(
            self.parameters.iter().all(|parameter| parameter.default.is_finite()),
            "a parameter's default is not finite",
        )?;
        self.states.iter().try_for_each(|state| self.check_state(state, clips, names))?;
        self.transitions.iter().try_for_each(|transition| self.check_transition(transition))
    }

    fn has_parameter(&self, parameter: u16) -> bool {
        usize::from(parameter) < self.parameters.len()
    }

    fn check_state(&self, state: &State, clips: &[Clip], names: usize) -> Check {
        let points = &state.points;
        require(
            !points.is_empty() && points.iter().all(|point| (point.clip as usize) < clips.len()),
            "a state's clip does not exist",
        )?;
        require(
            points.iter().all(|point| point.at.is_finite())
                && points.is_sorted_by(|a, b| a.at < b.at),
            "a state's points are out of order",
        )?;
        require(state.speed.is_finite(), "a state's speed is not finite")?;
        require(
            [state.blend_parameter, state.speed_parameter]
                .iter()
                .flatten()
                .all(|&parameter| self.has_parameter(parameter)),
            "a state's parameter does not exist",
        )?;
        require(
            state.exits.iter().all(|&exit| usize::from(exit) < self.transitions.len()),
            "a state's transition does not exist",
        )?;
        events::check(&state.events, PHASE_UNITS, names)
    }

    fn check_transition(&self, transition: &Transition) -> Check {
        require(usize::from(transition.to) < self.states.len(), "a transition leads nowhere")?;
        require(transition.duration >= Time::ZERO, "a transition's duration is negative")?;
        require(
            transition.conditions.iter().all(|test| self.has_parameter(test.parameter)),
            "a condition's parameter does not exist",
        )
    }
}
