//! An ordered state machine: each step, the first transition in the list that qualifies fires.

use serde::{Deserialize, Deserializer};

/// The fields of an object that Throng has no use for. They are kept, and the bake names them.
pub type Unknown = serde_json::Map<String, serde_json::Value>;

/// A whole graph.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(expecting = "a graph object")]
pub struct Graph {
    /// What the game asks for it by.
    pub id: String,
    /// For people.
    pub name: Option<String>,
    /// An editor's own reference to the clips; the bake uses those it is given.
    pub library_asset_id: Option<u64>,
    /// `speed`, `grounded` and `vertical_speed` exist without being listed.
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    /// At least one.
    pub states: Vec<State>,
    /// In the order they are tried.
    #[serde(default)]
    pub transitions: Vec<Transition>,
    /// The id of the state to start in. Empty means the first.
    #[serde(default)]
    pub initial: String,
    /// Anything else.
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// An input of the graph.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(expecting = "a parameter object")]
pub struct Parameter {
    /// Unique in the graph.
    pub name: String,
    /// Its type.
    pub kind: ParameterKind,
    /// A new instance's value.
    #[serde(default, deserialize_with = "number_or_bool")]
    pub default: f64,
    /// Anything else.
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// The type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum ParameterKind {
    /// A number.
    Float,
    /// 0 or 1.
    Bool,
    /// Stays set until a transition that tests it fires.
    Trigger,
}

/// One clip, or a line of clips blended in cyclic sync.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(expecting = "a state object")]
pub struct State {
    /// Unique in the graph.
    pub id: String,
    /// The clip, unless it is a blend.
    pub clip: Option<String>,
    /// The points of the blend, in any order.
    #[serde(default)]
    pub blend: Vec<Point>,
    /// The parameter that gives the position among the points.
    pub blend_param: Option<String>,
    /// Whether it starts again at its end. Defaults to true.
    pub looping: Option<bool>,
    /// The rate of play, from 0 to 10. Defaults to 1.
    pub speed: Option<f64>,
    /// A parameter that multiplies the rate.
    pub speed_param: Option<String>,
    /// Fired once for the state, however many clips it blends.
    #[serde(default)]
    pub events: Vec<Event>,
    /// Anything else.
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A clip's place in a blend.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(expecting = "a blend point object")]
pub struct Point {
    /// The clip's name.
    pub clip: String,
    /// The position at which it plays alone.
    pub at: f64,
    /// Anything else.
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A method call at a phase of a state, with a sound if it names one.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(expecting = "an event object")]
pub struct Event {
    /// The method.
    pub name: String,
    /// The phase, from 0 to 1.
    pub time: f64,
    /// The sound.
    pub sound: Option<String>,
    /// Of the sound. Defaults to 1.
    pub volume: Option<f64>,
    /// Anything else.
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A cross-fade between states.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(expecting = "a transition object")]
pub struct Transition {
    /// A state's id, or `*` (the default) for every state but `to`.
    pub from: Option<String>,
    /// A state's id.
    pub to: String,
    /// All must hold.
    #[serde(default)]
    pub conditions: Vec<Condition>,
    /// In seconds, from 0 to 10. Defaults to 0.2.
    pub duration: Option<f64>,
    /// The phase, from 0 to 1, that the source must have reached.
    pub exit_time: Option<f64>,
    /// Anything else.
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A test of one parameter.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(expecting = "a condition object")]
pub struct Condition {
    /// The parameter's name.
    pub param: String,
    /// The test.
    pub op: Op,
    /// What the parameter is compared with.
    #[serde(default, deserialize_with = "number_or_bool")]
    pub value: f64,
    /// Anything else.
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// How a condition tests its parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Op {
    /// It is above the value.
    Greater,
    /// It is below the value.
    Less,
    /// It is at least the value.
    GreaterOrEqual,
    /// It is at most the value.
    LessOrEqual,
    /// It is the value.
    Equal,
    /// It is not the value.
    NotEqual,
    /// It is not zero.
    True,
    /// It is zero.
    False,
}

fn number_or_bool<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a number, true or false")]
    enum Value {
        Number(f64),
        Bool(bool),
    }

    Ok(match Value::deserialize(deserializer)? {
        Value::Number(number) => number,
        Value::Bool(flag) => flag.into(),
    })
}
