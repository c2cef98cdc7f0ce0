//! The nodes of a blend tree.

use std::collections::BTreeMap;

use super::{BlendSpace1d, BlendSpace2d, FilterRef, Machine, OrderedMachine, Switch};
use crate::clips::LoopMode;
use crate::ease::Ease;

document! {
    /// Something that gives a pose.
    #[serde(untagged)]
    pub enum Node {
        /// The name of a node of the enclosing tree or, if that has none, of a clip.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "node")))]
        Name(String),
        /// A node that is written in place.
        Inline(Box<InlineNode>),
    }

    /// A node that is written in place.
    #[non_exhaustive]
    pub struct InlineNode {
        /// The node's part of the path, as an input of another node. Defaults to the input's field.
        pub name: Option<String>,
        /// What the node does.
        #[serde(flatten)]
        pub kind: NodeKind,
    }

    /// What a node does.
    #[serde(tag = "type", rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum NodeKind {
        /// Plays a clip.
        Clip(Clip),
        /// Names nodes, so that they can refer to one another.
        Tree(Tree),
        /// Blends nodes by their places along a line.
        #[serde(rename = "blend_space_1d")]
        BlendSpace1d(BlendSpace1d),
        /// Blends nodes by their places on a plane.
        #[serde(rename = "blend_space_2d")]
        BlendSpace2d(BlendSpace2d),
        /// Blends from its base at 0 to its input at 1.
        Blend2(Mix2),
        /// Adds its input to its base.
        Add2(Mix2),
        /// Takes its input from its base.
        Sub2(Mix2),
        /// Blends from one input at −1, through its base, to another at 1.
        Blend3(Mix3),
        /// Adds one input to its base below 0, and another above.
        Add3(Mix3),
        /// Plays one input over another on request.
        OneShot(OneShot),
        /// Fades to whichever input is requested.
        #[serde(rename = "transition")]
        Switch(Switch),
        /// Changes the rate of its input's time.
        TimeScale(TimeScale),
/// Plays its input at the rate that covers the ground at a speed.
MatchSpeed(MatchSpeed),
        /// Makes its input jump to a time on request.
        TimeSeek(TimeSeek),
        /// A state machine that a game can travel in.
        Machine(Machine),
        /// A state machine that tries its transitions in order.
        Ordered(OrderedMachine),
        /// Plays one input, which it picks at random whenever it starts.
        Random(Random),
    }

    /// Inputs to pick from, by the instance's seed. The pick holds until the node starts again.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct Random {
        /// The inputs, from 1 to 64 of them.
        pub inputs: Vec<RandomInput>,
        /// Whether the input that last played is left out of the next pick.
        #[serde(default)]
        pub avoid_repeats: bool,
    }

    /// An input of a random node.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct RandomInput {
        /// The node that the input plays.
        pub node: Node,
        /// How likely the input is, against the others. Defaults to 1.
        pub weight: Option<f64>,
        /// The input's part of the path. Defaults to its index.
        pub name: Option<String>,
    }

    /// A number that a node reads at every step.
    #[serde(untagged)]
    pub enum Operand {
        /// A constant.
        Constant(f64),
        /// A parameter's name, with `.x` or `.y` after it for a part of a `Vec2`.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "parameter")))]
        Parameter(String),
    }

    /// One clip, with its own playhead.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct Clip {
        /// The clip's name.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
        pub clip: String,
        /// What the playhead does at the clip's ends. Defaults to the clip's own loop mode.
        #[serde(rename = "loop")]
        pub loop_mode: Option<LoopMode>,
        /// Whether the clip plays from its end to its start.
        #[serde(default)]
        pub backward: bool,
    }

    /// Named nodes, of which each feeds at most one other.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct Tree {
        /// The nodes, by name. A node that is written here as a plain name is always a clip.
        #[cfg_attr(test, schemars(extend("x-declares" = "node")))]
        pub nodes: BTreeMap<String, Node>,
        /// The node whose pose is the tree's.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "node")))]
        pub output: String,
    }

    /// Two inputs, weighted by an amount.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct Mix2 {
        /// What plays alone at 0.
        pub base: Node,
        /// The overlay.
        pub input: Node,
        /// The overlay's weight. Without one, the node makes a parameter: `blend_amount`,
        /// `add_amount` or `sub_amount`.
        pub amount: Option<Operand>,
        /// The initial value of the node's own parameter. Defaults to 0.
        pub default: Option<f64>,
        /// The filter that the overlay is confined to.
        pub filter: Option<FilterRef>,
        /// Whether inputs with no weight play on.
        #[serde(default)]
        pub sync: bool,
    }

    /// Three inputs, weighted by an amount from −1 to 1.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct Mix3 {
        /// The overlay below 0.
        pub negative: Node,
        /// What plays alone at 0.
        pub base: Node,
        /// The overlay above 0.
        pub positive: Node,
        /// The amount, from −1 to 1. Without one, the node makes a parameter: `blend_amount` or
        /// `add_amount`.
        pub amount: Option<Operand>,
        /// The initial value of the node's own parameter. Defaults to 0.
        pub default: Option<f64>,
        /// The filter that the overlays are confined to.
        pub filter: Option<FilterRef>,
        /// Whether inputs with no weight play on.
        #[serde(default)]
        pub sync: bool,
    }

    /// An input that plays over another when its `request` is `fire`, until it ends or the request
    /// is `abort` or `fade_out`.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct OneShot {
        /// The node that plays under the shot, and between shots.
        pub base: Node,
        /// The node that plays when the one-shot is fired.
        pub shot: Node,
        /// How long the shot takes to fade in.
        #[serde(default)]
        pub fade_in: f64,
        /// How long the shot takes to fade out.
        #[serde(default)]
        pub fade_out: f64,
        /// The ease of the fade in.
        #[serde(default)]
        pub fade_in_curve: Ease,
        /// The ease of the fade out.
        #[serde(default)]
        pub fade_out_curve: Ease,
        /// Whether the shot adds to the base, rather than replacing it.
        #[serde(default)]
        pub additive: bool,
        /// Whether a shot that loops ends with its first cycle.
        #[serde(default)]
        pub break_loop_at_end: bool,
        /// When the shot fires again by itself, if it does.
        pub auto_restart: Option<AutoRestart>,
        /// The filter that the shot is confined to.
        pub filter: Option<FilterRef>,
        /// Whether the base plays on while it has no weight.
        #[serde(default)]
        pub sync: bool,
    }

    /// How long a one-shot waits, after it ends, to fire again.
    #[derive(Copy, Default)]
    #[non_exhaustive]
    pub struct AutoRestart {
        /// The shortest wait. Defaults to 1.
        pub delay: Option<f64>,
        /// The most that is added to the wait at random.
        #[serde(default)]
        pub random_delay: f64,
    }

    /// An input whose time passes at another rate.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct TimeScale {
        /// The node whose time is scaled.
        pub input: Node,
        /// The rate of time: 0 freezes, and below that reverses. Without one, the node makes the
        /// parameter `scale`.
        pub scale: Option<Operand>,
        /// The initial value of the node's own parameter. Defaults to 1.
        pub default: Option<f64>,
    }

    /// An input that plays at the rate which covers the ground at a speed.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct MatchSpeed {
        /// The node whose rate is changed, such as a walk or a blend of gaits.
        pub input: Node,
        /// The speed in metres a second, whose sign does not count. Without one, the node makes the
        /// parameter `speed`.
        pub speed: Option<Operand>,
        /// The initial value of the node's own parameter. Defaults to 1.
        pub default: Option<f64>,
        /// The lowest rate. Defaults to 0.
        pub min_rate: Option<f64>,
        /// The highest rate. Defaults to 10.
        pub max_rate: Option<f64>,
    }

    /// An input that jumps to the time in its `seek_request`, whenever that is 0 or more.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct TimeSeek {
        /// The node that jumps.
        pub input: Node,
    }
}

/// An input that is not connected, which the bake refuses.
impl Default for Node {
    fn default() -> Self {
        Self::Name(String::new())
    }
}

impl Node {
    /// What the node does, unless it is only a name.
    pub fn kind(&self) -> Option<&NodeKind> {
        match self {
            Self::Name(_) => None,
            Self::Inline(node) => Some(&node.kind),
        }
    }
}
