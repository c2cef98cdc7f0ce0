//! Compiled graphs. Every dialect becomes the same flat list of nodes, in which every name is an
//! index and every time is in units.

mod machines;
mod nodes;

pub use self::machines::{
    Comparison, Condition, Entry, Machine, Routing, State, Token, Transition, Wait,
};
pub use self::nodes::{
    AutoRestart, Choice, ClipNode, Cycle, Envelope, Layout, Mix, MixKind, Node, OneShot, Op,
    Operand, Space, Strides,
};
use crate::Time;

/// One whole cycle, or the way from one sync marker to the next. A power of ten makes the phases
/// that people type exact, and one this large tells every time unit of the longest clip from the
/// next.
pub const PHASE_UNITS: i64 = 1_000_000_000_000;

stored! {
    /// A tree of nodes, and what a game steers it by. Graphs are sorted by id.
    #[derive(Default)]
    pub struct Graph {
        /// Unique in the archive.
        pub id: String,
        /// What the game feeds it.
        pub parameters: Vec<Parameter>,
        /// The first is the root. Every other is an input of exactly one, which comes before it.
        pub nodes: Vec<Node>,
        /// Those of all its machines, each machine's together.
        pub states: Vec<State>,
        /// Those of all its machines.
        pub transitions: Vec<Transition>,
        /// The path of each grouped machine, and the state that it is entered at. A group's states
        /// belong to the machine around it.
        pub groups: Vec<(String, u16)>,
        /// Its named filters, as indices into the archive's.
        pub filters: Vec<(String, u16)>,
        /// Clips that a game can play over it by name.
        pub montages: Vec<Montage>,
    }

    /// An input of a graph, with one value for each instance.
    pub struct Parameter {
        /// Unique in the graph. One that a node made for itself is a path, `parameters/...`.
        pub name: String,
        /// Its type.
        pub kind: ParameterKind,
        /// A new instance's value. Only a `Vec2` uses the second number, and for a bool or a
        /// trigger anything but zero is true.
        pub default: [f32; 2],
        /// For each number, the lowest and highest of the values that the graph tells apart, for
        /// tools that exercise it. Nothing is clamped to it.
        pub range: [[f32; 2]; 2],
        /// For a request, what 1, 2, 3 and so on ask for.
        pub choices: Vec<String>,
    }

    /// The type of a graph's parameter.
    #[derive(Copy, Eq, Hash)]
    #[non_exhaustive]
    pub enum ParameterKind {
        /// A finite number.
        Float,
        /// Two finite numbers.
        Vec2,
        /// True or false; 1 or 0 where the graph needs a number.
        Bool,
        /// A bool that turns false when a transition that tests it fires.
        Trigger,
        /// One of some choices, counted from 1. It goes back to 0 once a node has read it.
        Request,
        /// A time in seconds to jump to, unless negative. It goes back to −1 once a node has read it.
        Seek,
    }

    /// A clip to play over a whole graph, and how.
    pub struct Montage {
        /// Unique in the graph.
        pub id: String,
        /// An index into the archive's clips.
        pub clip: u32,
        /// The time that it takes to come in.
        pub blend_in: Time,
        /// The time that it takes to go, which is over when the clip is.
        pub blend_out: Time,
        /// Its rate of play.
        pub speed: f32,
        /// Whether it repeats until it is stopped.
        pub looping: bool,
        /// Whether it adds to the graph's pose, rather than replacing it.
        pub additive: bool,
        /// An index into the archive's filters.
        pub filter: Option<u16>,
    }
}

impl Graph {
    /// The nodes that feed one, in order.
    pub fn inputs(&self, node: usize) -> impl Iterator<Item = u16> + Clone {
        let (listed, named, states): (&[u16], _, &[_]) = match &self.nodes[node].op {
            Op::Clip(_) | Op::Cycle(_) => (&[], [None; 2], &[]),
            Op::Space(Space { inputs, .. }) | Op::Mix(Mix { inputs, .. }) => {
                (inputs, [None; 2], &[])
            }
            Op::OneShot(shot) => (&[], [Some(shot.base), Some(shot.shot)], &[]),
            Op::TimeScale { input, .. } | Op::TimeSeek { input, .. } => {
                (&[], [Some(*input), None], &[])
            }
            Op::Machine(machine) => {
                (&[], [None; 2], self.states.get(machine.states()).unwrap_or_default())
            }
        };
        let optional = named.into_iter().chain(states.iter().map(|state| state.node));
        listed.iter().copied().chain(optional.flatten())
    }

    /// The most sources that can be fading out of a machine at once.
    pub fn max_fading(&self, machine: &Machine) -> usize {
        let states = self.states[machine.states()].iter();
        let of_states = states.flat_map(|state| state.exits.iter().chain(&state.ways));
        let fades = |&index: &u16| self.transitions[usize::from(index)].fade() > Time::ZERO;
        match (of_states.chain(&machine.any_exits).any(fades), &machine.routing) {
            (false, _) => 0,
            (true, Some(_)) => 1,
            (true, None) => crate::limits::MAX_FADING,
        }
    }

    /// For each node, whether it or a node beneath it remembers more than where its clips are.
    /// An instance is never in such a node twice at once.
    pub fn have_logic(&self) -> Vec<bool> {
        let mut logic = vec![false; self.nodes.len()];
        for node in (0..self.nodes.len()).rev() {
            logic[node] = matches!(self.nodes[node].op, Op::Machine(_) | Op::OneShot(_))
                || self.inputs(node).any(|input| logic[usize::from(input)]);
        }
        logic
    }

    /// For each node, the most clips that can be playing in it at once.
    pub fn max_clips(&self) -> Vec<usize> {
        let logic = self.have_logic();
        let mut clips = vec![0; self.nodes.len()];
        for node in (0..self.nodes.len()).rev() {
            let inputs = self.inputs(node).map(usize::from);
            let (at_once, repeats) = match &self.nodes[node].op {
                Op::Clip(_) => {
                    clips[node] = 1;
                    continue;
                }
                Op::Cycle(cycle) => {
                    clips[node] = cycle.clips.len().min(cycle.layout.max_weighted());
                    continue;
                }
                Op::Space(space) if !space.sync => (space.layout.max_weighted(), false),
                Op::Machine(machine) => (1 + self.max_fading(machine), true),
                _ => (inputs.clone().count(), false),
            };
            let visits = |input: usize| if repeats && !logic[input] { at_once } else { 1 };
            let mut each: Vec<usize> =
                inputs.flat_map(|input| std::iter::repeat_n(clips[input], visits(input))).collect();
            each.sort_unstable();
            clips[node] = each.iter().rev().take(at_once).sum();
        }
        clips
    }
}
