//! Compiled graphs. Every dialect becomes the same flat list of nodes, in which every name is an
//! index and every time is in units.

mod machines;
mod nodes;

pub use self::machines::{
    Comparison, Condition, Entry, Function, Machine, Precedence, Routing, State, Token, Transition,
    Wait,
};
pub use self::nodes::{
    AutoRestart, Choice, ClipNode, Cycle, Fade, Layout, Mix, MixKind, Node, OneShot, Op, Operand,
    Random, Space, SyncTrack, Variants,
};
use crate::Time;
use crate::clips::Clip;

/// The phase of one whole cycle, or of the interval between two sync markers. A power of ten makes
/// the phases that people type exact, and one this large tells apart every time unit of the longest
/// clip.
pub const PHASE_UNITS: i64 = 1_000_000_000_000;

stored! {
    /// A tree of nodes, and the parameters that a game controls it with. Graphs are sorted by id.
    #[derive(Default)]
    pub struct Graph {
        /// The graph's name, unique in the archive.
        pub id: String,
        /// The inputs that the game sets.
        pub parameters: Vec<Parameter>,
        /// The nodes, root first. Every other node is an input of exactly one earlier node.
        pub nodes: Vec<Node>,
        /// The states of all the machines, with each machine's together and in the order of the
        /// nodes.
        pub states: Vec<State>,
        /// The transitions of all the machines. Each leaves one state, or several of one machine.
        pub transitions: Vec<Transition>,
        /// The path of each grouped machine, and the state that the group is entered at. A group's
        /// states belong to the machine around it.
        pub groups: Vec<(String, u16)>,
        /// The named filters, as indices into the archive's filters.
        pub filters: Vec<(String, u16)>,
        /// The clips that a game can play over the graph by name.
        pub montages: Vec<Montage>,
        /// The graph's clip sets, if it has any.
        pub clip_sets: Option<ClipSets>,
        /// Whether each clip of a cycle, or of a fade that keeps in step, fires its own events.
        /// Otherwise an event that several of them have fires once.
        pub events_from_each_clip: bool,
        /// Whether a request to a node that is not playing waits until it is. Otherwise a request
        /// lasts for one step.
        pub requests_wait: bool,
        /// Whether a fade's weight follows its curve below 0 and above 1.
        pub fades_overshoot: bool,
    }

    /// Clips that take the place of a graph's own, by each instance's choice.
    pub struct ClipSets {
        /// A parameter of the kind `Choice`, whose choices are the names of the sets.
        pub parameter: u16,
        /// For each set, the clips that it replaces, in rising order, and their replacements.
        pub replacements: Vec<Vec<(u32, u32)>>,
    }

    /// An input of a graph, with one value for each instance.
    pub struct Parameter {
        /// The parameter's name, unique in the graph. A parameter that a node made for itself has a
        /// path, `parameters/...`.
        pub name: String,
        /// The parameter's type.
        pub kind: ParameterKind,
        /// A new instance's value. Only a `Vec2` uses the second number, and for a bool or a
        /// trigger anything but zero is true.
        pub default: [f32; 2],
        /// For each number, the lowest and highest values that make a difference to the graph.
        /// Tools use this to generate input, and nothing is clamped to it.
        pub range: [[f32; 2]; 2],
        /// For a request or a choice, the names of the values 1, 2, 3 and so on.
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
        /// One of some choices, counted from 1. The value goes back to 0 after a step.
        Request,
        /// A time in seconds to jump to, unless negative. The value goes back to −1 after a step.
        Seek,
        /// One of some choices, counted from 1, or 0 for none. The value stays until it is changed.
        Choice,
    }

    /// A clip to play over a whole graph, and how.
    pub struct Montage {
        /// The montage's name, unique in the graph.
        pub id: String,
        /// An index into the archive's clips.
        pub clip: u32,
        /// The length of the fade in.
        pub blend_in: Time,
        /// The length of the fade out, which ends when the clip does.
        pub blend_out: Time,
        /// The playback rate.
        pub speed: f32,
        /// Whether the clip repeats until it is stopped.
        pub looping: bool,
        /// Whether the clip adds to the graph's pose, rather than replacing it.
        pub additive: bool,
        /// An index into the archive's filters.
        pub filter: Option<u16>,
    }
}

impl Graph {
    /// The indices of a node's inputs, in order.
    pub fn inputs(&self, node: usize) -> impl Iterator<Item = u16> + Clone {
        let (listed, named, states): (&[u16], _, &[_]) = match &self.nodes[node].op {
            Op::Clip(_) | Op::Cycle(_) => (&[], [None; 2], &[]),
            Op::Space(Space { inputs, .. })
            | Op::Mix(Mix { inputs, .. })
            | Op::Random(Random { inputs, .. })
            | Op::Variants(Variants { inputs, .. }) => (inputs, [None; 2], &[]),
            Op::OneShot(shot) => (&[], [Some(shot.base), Some(shot.shot)], &[]),
            Op::TimeScale { input, .. }
            | Op::MatchSpeed { input, .. }
            | Op::TimeSeek { input, .. } => (&[], [Some(*input), None], &[]),
            Op::Machine(machine) => {
                (&[], [None; 2], self.states.get(machine.states()).unwrap_or_default())
            }
        };
        let optional = named.into_iter().chain(states.iter().map(|state| state.node));
        listed.iter().copied().chain(optional.flatten())
    }

    /// A machine's transitions, some of them more than once.
    pub fn transitions_of<'a>(
        &'a self,
        machine: &'a Machine,
    ) -> impl Iterator<Item = &'a Transition> {
        let states = self.states[machine.states()].iter();
        let of_states = states.flat_map(|state| state.exits.iter().chain(&state.edges));
        of_states.chain(&machine.any_exits).map(|&it| &self.transitions[usize::from(it)])
    }

    /// The most sources that can be fading out of a machine at once.
    pub fn max_fading(&self, machine: &Machine) -> usize {
        let fading = |transition: &Transition| match transition.keeps_source() {
            false => 0,
            true if machine.routing.is_some() && !transition.interrupts => 1,
            true => crate::limits::MAX_FADING,
        };
        self.transitions_of(machine).map(fading).max().unwrap_or(0)
    }

    /// For each node, whether it is or contains a machine, a one-shot or a random node that avoids
    /// repeats. Such a node keeps state that outlasts a restart or that a game can ask about, so an
    /// instance never plays two copies of it at once.
    pub fn stateful_nodes(&self) -> Vec<bool> {
        let mut logic = vec![false; self.nodes.len()];
        for node in (0..self.nodes.len()).rev() {
            logic[node] = matches!(
                self.nodes[node].op,
                Op::Machine(_) | Op::OneShot(_) | Op::Random(Random { avoids_repeats: true, .. })
            ) || self.inputs(node).any(|input| logic[usize::from(input)]);
        }
        logic
    }

    /// For each node, the most clips that can be playing in it at once.
    pub fn max_clips(&self) -> Vec<usize> {
        let logic = self.stateful_nodes();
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
                Op::Machine(machine) if machine.sync => (inputs.clone().count(), false),
                Op::Machine(machine) => (1 + self.max_fading(machine), true),
                Op::Random(_) | Op::Variants(_) => (1, false),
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

impl ClipSets {
    /// The name of the parameter that chooses a set.
    pub const PARAMETER: &str = "clip_set";

    /// What plays in place of a clip, when the parameter has the value `set`.
    pub fn replaced(&self, set: usize, clip: u32) -> u32 {
        let pairs = self.replacements.get(set.wrapping_sub(1)).map_or(&[][..], Vec::as_slice);
        pairs.binary_search_by_key(&clip, |pair| pair.0).map_or(clip, |found| pairs[found].1)
    }
}

/// The event keys of `clips`, counted for each node that plays them. Every node's clips must exist.
pub fn keys_in_nodes<'a>(graphs: impl IntoIterator<Item = &'a Graph>, clips: &[Clip]) -> usize {
    let add = |sum: usize, clip: u32| sum.saturating_add(clips[clip as usize].events.len());
    graphs.into_iter().flat_map(|graph| &graph.nodes).fold(0, |sum, node| match &node.op {
        Op::Clip(node) => add(sum, node.clip),
        Op::Cycle(cycle) => cycle.clips.iter().map(|&(clip, _)| clip).fold(sum, add),
        _ => sum,
    })
}

/// The same count, over only the graphs that fire a shared event once.
pub fn keys_to_share(graphs: &[Graph], clips: &[Clip]) -> usize {
    keys_in_nodes(graphs.iter().filter(|graph| !graph.events_from_each_clip), clips)
}
