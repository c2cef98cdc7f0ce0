//! A graph document: a tree of nodes, or an ordered state machine. Times are in seconds.
//!
//! These comments are also the descriptions in `schemas/graph.schema.json`.

/// Declares parts of a graph document.
macro_rules! document {
    ($($type:item)+) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        $type
    )+};
}

mod construct;
mod machines;
mod nodes;
mod ordered;
mod setters;
mod spaces;

use std::collections::BTreeMap;

pub use self::machines::*;
pub use self::nodes::*;
pub use self::ordered::*;
pub use self::spaces::*;

/// The JSON schema of a graph file.
pub const SCHEMA: &str = include_str!("../../../schemas/graph.schema.json");

document! {
    /// A whole graph. It has either a `root`, or the `states` of an ordered machine.
    #[non_exhaustive]
    pub struct Graph {
        /// Where an editor finds the schema. The bake ignores it.
        #[serde(rename = "$schema")]
        pub schema: Option<String>,
        /// The version of the format, which defaults to 1. A release refuses one that is newer than it.
        #[serde(default, deserialize_with = "crate::source::whole")]
        pub throng_version: Option<u64>,
        /// The id that the game asks for the graph by: 1 to 64 letters, digits, `-` or `_`.
        pub id: String,
        /// A display name.
        pub name: Option<String>,
        /// An editor's own reference to the clips; the bake uses those it is given.
        #[serde(default, deserialize_with = "crate::source::whole")]
        pub library_asset_id: Option<u64>,
        /// The graph's inputs. `speed`, `grounded` and `vertical_speed` can be used without being
        /// listed.
        #[serde(default)]
        pub parameters: Vec<Parameter>,
        /// Filters that nodes, montages and the game can name.
        #[serde(default)]
        #[cfg_attr(test, schemars(extend("x-declares" = "filter")))]
        pub filters: BTreeMap<String, Filter>,
        /// Clips that the game can play over the graph by name.
        #[serde(default)]
        pub montages: Vec<Montage>,
        /// For each set, the clips that take the place of the graph's own. An instance chooses one
        /// with the parameter `clip_set`.
        #[serde(default)]
        pub clip_sets: BTreeMap<String, ClipSet>,
        /// Whether each clip of a synced blend fires its own events, as in Godot. By default, an
        /// event that several of them have fires once.
        #[serde(default)]
        pub events_from_each_clip: bool,
        /// Whether a request to a node that is not playing waits until it is, as in Godot. By
        /// default, a request lasts for one step.
        #[serde(default)]
        pub requests_wait: bool,
        /// Whether a fade's weight follows its curve below 0 and above 1, as in Godot. By default,
        /// it stops there.
        #[serde(default)]
        pub fades_overshoot: bool,
        /// What the graph plays.
        #[serde(flatten)]
        pub body: Body,
    }

    /// For each of the graph's clips that a set replaces, the clip that plays instead.
    #[derive(Default)]
    #[serde(transparent)]
    pub struct ClipSet(
        #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))] pub BTreeMap<String, String>,
    );

    /// What a graph plays.
    #[serde(untagged)]
    pub enum Body {
        /// Any node.
        Root {
            /// The node whose pose is the graph's.
            root: Node,
        },
        /// An ordered machine, with its fields among the graph's own.
        Ordered(OrderedMachine),
    }

    /// An input of the graph, with one value for each instance.
    #[non_exhaustive]
    pub struct Parameter {
        /// The parameter's name, unique in the graph.
        #[cfg_attr(test, schemars(extend("x-declares" = "parameter")))]
        pub name: String,
        /// The parameter's type.
        pub kind: ParameterKind,
        /// A new instance's value. Defaults to zero.
        pub default: Option<Value>,
    }

    /// The type of a parameter.
    #[derive(Copy, Eq)]
    #[non_exhaustive]
    pub enum ParameterKind {
        /// A number.
        Float,
        /// Two numbers, which can also be read as `name.x` and `name.y`.
        Vec2,
        /// 0 or 1.
        Bool,
        /// Stays set until a transition that tests it fires.
        Trigger,
    }

    /// The value of a parameter.
    #[derive(Copy)]
    #[serde(untagged)]
    pub enum Value {
        /// A number.
        Number(f64),
        /// True or false, which count as 1 and 0.
        Bool(bool),
        /// The two numbers of a `Vec2`.
        Pair([f64; 2]),
    }

    /// The tracks that an overlay may affect, and how much. The rest belong to its base.
    #[non_exhaustive]
    pub struct Filter {
        /// Joints, each with all those beneath it. The deepest that covers a joint counts.
        #[serde(default)]
        #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
        pub subtrees: Weights,
        /// Single joints. These win over subtrees.
        #[serde(default)]
        #[cfg_attr(test, schemars(extend("x-refers-to" = "joint")))]
        pub joints: Weights,
        /// Properties or their components, meshes with morph targets, and the targets of events.
        #[serde(default)]
        #[cfg_attr(test, schemars(extend("x-refers-to" = "track")))]
        pub tracks: Weights,
        /// Whether both the overlay and the base fire their events for the targets that `tracks`
        /// leaves out. If false, only the base does.
        #[serde(default = "yes")]
        pub events: bool,
    }

    /// Names, with weights from 0 to 1.
    #[serde(untagged)]
    pub enum Weights {
        /// A list of names, each with the weight 1.
        Full(Vec<String>),
        /// A weight for each name.
        Each(BTreeMap<String, f64>),
    }

    /// A filter, where one is used.
    #[serde(untagged)]
    pub enum FilterRef {
        /// One of the graph's `filters`.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "filter")))]
        Name(String),
        /// A filter that is written in place.
        Inline(Filter),
    }

    /// A clip to play over the whole graph, and how.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct Montage {
        /// The id that the game asks for the montage by.
        pub id: String,
        /// The clip's name.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
        pub clip: String,
        /// How long the montage takes to fade in. Defaults to 0.2.
        pub blend_in: Option<f64>,
        /// How long the montage takes to fade out. Defaults to 0.2.
        pub blend_out: Option<f64>,
        /// The rate of play, from 0 to 10. Defaults to 1.
        pub speed: Option<f64>,
        /// Whether the montage repeats until it is stopped.
        #[serde(default)]
        pub looping: bool,
        /// Whether the montage adds to the graph's pose, rather than replacing it.
        #[serde(default)]
        pub additive: bool,
        /// The filter that the montage is confined to.
        pub filter: Option<FilterRef>,
    }
}

impl Default for Weights {
    fn default() -> Self {
        Self::Full(Vec::new())
    }
}

impl Default for Filter {
    fn default() -> Self {
        let (subtrees, joints, tracks) = Default::default();
        Self { subtrees, joints, tracks, events: yes() }
    }
}

fn yes() -> bool {
    true
}
