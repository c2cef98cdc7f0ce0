//! Lays out a graph's memory: where each node keeps what it remembers for an instance.
//!
//! A node's block is its own words and then its inputs' blocks. All zeros is its initial state.
//!
//! A machine's states mostly share their memory. Each stay in a state is a *visit* with a block of
//! its own, and there are only as many blocks as visits can overlap, so 200 states take no more
//! than four. A state that must outlast its visit, or has logic beneath it, has a *home* instead.

use std::collections::HashMap;
use std::sync::OnceLock;

use throng_formats::Contents;
use throng_formats::graphs::{self, Cycle, Entry, Layout, Machine, Op, Operand, Wait};
use throng_formats::limits::MAX_DEPTH;

use super::alerts::Watchlist;
use super::glides::Glide;
use super::{fades, leaves, one_shots, routes};

/// What the runtime works out about a graph when its archive is opened.
pub(crate) struct Program {
    /// One for each node.
    pub(super) places: Vec<Place>,
    /// For each state, the node of its machine.
    pub(super) machines: Vec<u16>,
    /// The routed machines that are beneath a state of another machine.
    pub(super) inner_routed: Vec<u16>,
    pub(super) watchlist: Watchlist,
    pub(crate) first_machine: Option<u16>,
    /// For each parameter, its number in the archive. Graphs that have a parameter of the same
    /// name and type share it.
    pub(super) parameters: Vec<u32>,
    /// Whether it draws random numbers. The first word of memory is then their seed.
    pub(super) random: bool,
    /// The most clips that it plays at once.
    pub(super) max_clips: usize,
    /// The most masks that it makes for an instance in an ordinary step.
    pub(super) max_masks: usize,
    /// Whether any clip can be masked or additive.
    pub(super) layered: bool,
    /// Whether any state has events.
    pub(crate) eventful: bool,
    /// Whether any transition is inertialized.
    pub(crate) inertial: bool,
    /// Worked out for its first save.
    pub(super) outline: OnceLock<u32>,
}

/// What kind of work a node is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    Machine,
    OneShot,
    Mix,
    Space,
    Time,
    /// A leaf whose pace never changes. Those that slide the root are kept apart from the others,
    /// which spares the processor a branch that it could not predict.
    Steady,
    Sliding,
    /// Any other leaf.
    #[default]
    Cycle,
}

impl Kind {
    pub(super) const COUNT: usize = Self::Cycle as usize + 1;
    pub(super) const FIRST_LEAF: usize = Self::Steady as usize;
}

/// Where a node is, and what its neighbours need to know of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) kind: Kind,
    /// Its block's first word, counted from its parent's. `None` for a state that has visits.
    pub(super) offset: Option<u32>,
    /// The same, counted from the start of memory, if no node above it has visits.
    pub(super) address: u32,
    pub(super) own_words: u32,
    pub(super) words: u32,
    /// The nearest state that it is, or is beneath.
    pub(super) state: Option<u16>,
    /// For a machine, the size of a visit's block. These follow its own words, the current first.
    pub(super) visit_words: u32,
    /// For a cycle, whether its clips differ in their loop modes.
    pub(super) mixed: bool,
    /// For a cycle, whether a transition waits for it to pass a phase.
    pub(super) watched: bool,
    /// For a cycle, whether it is a state that has events.
    pub(super) eventful: bool,
    /// For a cycle, whether any of its clips has root motion.
    pub(super) moves_root: bool,
    pub(super) glide: Glide,
}

impl Program {
    pub(crate) fn all_of(contents: &Contents) -> Vec<Self> {
        let mut numbers = HashMap::new();
        let programs = contents.graphs.iter().map(|graph| {
            let parameters = graph.parameters.iter().map(|parameter| {
                let next = numbers.len() as u32;
                let likeness = (&parameter.name, parameter.kind, &parameter.choices);
                *numbers.entry(likeness).or_insert(next)
            });
            Self::new(graph, contents, parameters.collect())
        });
        programs.collect()
    }

    fn new(graph: &graphs::Graph, contents: &Contents, parameters: Vec<u32>) -> Self {
        let ops = || graph.nodes.iter().map(|node| &node.op);
        let random = ops().any(|op| {
            matches!(op, Op::OneShot(shot) if shot.auto_restart.is_some_and(|wait| wait.extra.units() > 0))
        });
        let filtered = ops().filter(|op| match op {
            Op::Mix(mix) => mix.filter.is_some(),
            Op::OneShot(shot) => shot.filter.is_some(),
            _ => false,
        });
        let adds = |op: &Op| match op {
            Op::Mix(mix) => mix.kind != graphs::MixKind::Blend,
            Op::OneShot(shot) => shot.additive,
            _ => false,
        };
        let (max_clips, filtered) = (graph.max_clips()[0], filtered.count());
        let mut program = Self {
            places: vec![Place::default(); graph.nodes.len()],
            machines: vec![0; graph.states.len()],
            inner_routed: Vec::new(),
            watchlist: Watchlist::default(),
            first_machine: ops().position(|op| matches!(op, Op::Machine(_))).map(|at| at as u16),
            parameters,
            random,
            max_clips,
            max_masks: if filtered > 0 { 2 * max_clips + filtered.min(MAX_DEPTH) } else { 0 },
            layered: filtered > 0 || ops().any(adds),
            eventful: graph.states.iter().any(|state| !state.events.is_empty()),
            inertial: graph.transitions.iter().any(|transition| transition.inertial),
            outline: OnceLock::new(),
        };
        let has_home = program.describe_states(graph);
        (0..graph.nodes.len())
            .rev()
            .for_each(|node| program.lay_out(graph, contents, node, &has_home));
        program.find_addresses(graph);
        for ((op, place), node) in ops().zip(&program.places).zip(0..=u16::MAX) {
            if matches!(op, Op::Machine(Machine { routing: Some(_), .. })) && place.state.is_some()
            {
                program.inner_routed.push(node);
            }
        }
        program.watchlist = Watchlist::new(graph, contents, &program.places, &program.machines);
        program
    }

    /// How many words an instance needs.
    pub(super) fn words(&self) -> usize {
        (self.places[0].address + self.places[0].words) as usize
    }

    /// How many of the first words most steps use: for a machine at the root, its own, its current
    /// visit's and those of one that fades out.
    pub(super) fn busy_words(&self) -> usize {
        const MOST: usize = 16;
        let Place { address, own_words, visit_words, words, .. } = self.places[0];
        let busy = if visit_words > 0 { words.min(own_words + 2 * visit_words) } else { words };
        MOST.min((address + busy) as usize)
    }

    /// The state and the machine that a node is beneath, and so on outwards.
    pub(super) fn states_above(&self, node: u16) -> impl Iterator<Item = (u16, u16)> + Clone {
        let above = |node: u16| {
            let state = self.places[usize::from(node)].state?;
            Some((state, self.machines[usize::from(state)]))
        };
        std::iter::successors(above(node), move |&(_, machine)| above(machine))
    }

    /// Returns, for each node, whether it would need a home as a state.
    fn describe_states(&mut self, graph: &graphs::Graph) -> Vec<bool> {
        let mut has_home = graph.have_logic();
        for transition in graph.transitions.iter().filter(|found| found.entry == Entry::Resume) {
            let state = graph.states.get(usize::from(transition.to));
            if let Some(node) = state.and_then(|state| state.node) {
                has_home[usize::from(node)] = true;
            }
        }
        let watch = |exits: &[u16]| {
            let mut waits = exits.iter().map(|&exit| graph.transitions[usize::from(exit)].wait);
            waits.any(|wait| matches!(wait, Wait::Phase(_)))
        };
        for (owner, index) in graph.nodes.iter().zip(0..=u16::MAX) {
            let Op::Machine(machine) = &owner.op else { continue };
            let all_watched = watch(&machine.any_exits);
            for number in machine.states() {
                let state = &graph.states[number];
                self.machines[number] = index;
                if let Some(node) = state.node {
                    self.places[usize::from(node)] = Place {
                        state: Some(number as u16),
                        watched: all_watched || watch(&state.exits),
                        eventful: !state.events.is_empty(),
                        ..Place::default()
                    };
                }
            }
        }
        has_home
    }

    /// Its inputs have been laid out already.
    fn lay_out(
        &mut self,
        graph: &graphs::Graph,
        contents: &Contents,
        node: usize,
        has_home: &[bool],
    ) {
        let (op, mut place) = (&graph.nodes[node].op, self.places[node]);
        let remembers = |layout: &Layout| u32::from(*layout != Layout::Single);
        place.glide = Glide::new(op, contents);
        let leaf = match place.glide {
            Glide { slide: Some(_), .. } => Kind::Sliding,
            Glide { pace: Some(_), .. } => Kind::Steady,
            _ => Kind::Cycle,
        };
        (place.kind, place.own_words) = match op {
            Op::Clip(_) => (leaf, leaves::HEAD_WORDS),
            Op::Cycle(Cycle { clips, layout, .. }) => {
                place.moves_root =
                    clips.iter().any(|clip| contents.clips[clip.0 as usize].has_root_motion());
                place.mixed = clips.iter().any(|clip| clip.1 != clips[0].1);
                (leaf, place.heads_words() + remembers(layout) + u32::from(place.watched))
            }
            Op::Space(_) => (Kind::Space, 2),
            Op::Mix(mix) => (Kind::Mix, u32::from(matches!(mix.amount, Operand::Parameter(..)))),
            Op::OneShot(_) => (Kind::OneShot, one_shots::WORDS),
            Op::TimeScale { .. } => (Kind::Time, 1),
            Op::TimeSeek { .. } => (Kind::Time, 0),
            Op::Machine(machine) => (Kind::Machine, machine_words(graph, machine)),
        };
        place.words = place.own_words;

        let inputs = graph.inputs(node).map(usize::from);
        let (homed, visited): (Vec<_>, Vec<_>) =
            inputs.partition(|&input| place.kind != Kind::Machine || has_home[input]);
        if let Op::Machine(machine) = op {
            let largest = visited.iter().map(|&input| self.places[input].words).max();
            place.visit_words = largest.unwrap_or(0);
            place.words += place.visit_words * (1 + graph.max_fading(machine) as u32);
        }
        for input in homed {
            self.places[input].offset = Some(place.words);
            place.words += self.places[input].words;
        }
        self.places[node] = place;
    }

    fn find_addresses(&mut self, graph: &graphs::Graph) {
        self.places[0].address = self.random.into();
        for node in 0..graph.nodes.len() {
            let Place { address, state, .. } = self.places[node];
            for input in graph.inputs(node) {
                let input = &mut self.places[usize::from(input)];
                input.address = address + input.offset.unwrap_or(0);
                input.state = input.state.or(state);
            }
        }
    }
}

impl Place {
    /// How many words a cycle's playheads take. Clips of one loop mode share one.
    #[inline]
    pub(super) fn heads_words(&self) -> u32 {
        leaves::HEAD_WORDS * if self.mixed { 3 } else { 1 }
    }
}

/// Its header, then its route and its orders, then what is fading out.
fn machine_words(graph: &graphs::Graph, machine: &Machine) -> u32 {
    let steering = if machine.routing.is_some() { routes::WORDS } else { 0 };
    1 + steering + if graph.max_fading(machine) > 0 { fades::OUTGOING_WORDS } else { 0 }
}
