//! The kinds of node. Each has a file that holds its variables, step, samples, timing and save.
//!
//! To add one, implement [`Node`] and [`Branch`] or [`Leaf`] in a new file, list it in `nodes!`
//! below, and build it in [`AnyNode::new`].

mod clip;
mod cycle;
mod fast_path;
mod latch;
mod leaf;
mod machine;
mod mix;
mod one_shot;
mod random;
mod space;
mod time_scale;
mod time_seek;
mod variants;

use glam::Vec2;
use throng_formats::graphs::{Op, Transition};

use self::clip::ClipNode;
use self::cycle::CycleNode;
use self::leaf::LeafState;
pub(crate) use self::machine::{Command, ConditionCache, ConditionTable, StateUse, VisitBlocks};
use self::machine::{MAX_VISITS, MachineNode};
use self::mix::MixNode;
use self::one_shot::OneShotNode;
use self::random::RandomNode;
use self::space::SpaceNode;
use self::time_scale::{Scale, TimeScaleNode};
use self::time_seek::TimeSeekNode;
use self::variants::VariantsNode;
use super::compile::NodeBuilder;
use super::instance_view::{InstanceMut, InstanceRef, InstanceView};
use super::memory::{Address, Words};
use super::saving::Loader;
use super::seek::SeekTarget;
use super::tasks::{Task, Tasks};
use super::timing::Timing;
use super::walk::{Lister, Stepper, Walk};
use crate::batch::{BATCH, PerLane, each};
use crate::error::Result;
use crate::plan::PlanWriter;
use crate::save::{Reader, Writer};
use crate::simd::vectorised;

/// What every kind of node does. `at` is always the node's own address.
pub(crate) trait Node {
    /// The input that says where a branch is in time, which is its heaviest.
    fn leading_input(
        &self,
        _instance: &InstanceView<'_, impl Words>,
        _at: Address,
    ) -> Option<Address> {
        None
    }

    /// Where the node is in time.
    fn timing<'a>(&'a self, instance: &InstanceView<'a, impl Words>, at: Address) -> Timing<'a> {
        self.leading_input(instance, at).map_or(Timing::NOWHERE, |input| instance.timing(input))
    }

    /// The `phase` of its [timing](Self::timing), without the rest.
    fn phase(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> f64 {
        self.leading_input(instance, at).map_or(0.0, |input| instance.phase_of(input))
    }

    /// How fast the node covers the ground along X and Z, with the parameters as they are now.
    fn velocity(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> Vec2 {
        self.leading_input(instance, at).map_or(Vec2::ZERO, |input| instance.velocity(input))
    }

    /// Whether a machine or a one-shot has more to play.
    fn is_running(&self, _instance: &InstanceView<'_, impl Words>, _at: Address) -> bool {
        false
    }

    /// Puts the node and all beneath it in their initial state.
    fn restart(&self, instance: &mut InstanceMut<'_>, at: Address) {
        instance.zero_words(at.word, instance.layout(at.node).own_words);
        instance.inputs(at).for_each(|input| instance.restart(input));
    }

    /// Moves every clip that the node is playing or has frozen, with no events or root motion.
    fn seek(&self, instance: &mut InstanceMut<'_>, at: Address, target: SeekTarget) {
        instance.inputs(at).for_each(|input| instance.seek(input, target));
    }

    /// The inputs whose memory means something. The rest is left over, and is written before it is next
    /// read.
    fn live_inputs(&self, _instance: &InstanceView<'_, impl Words>, _at: Address) -> LiveInputs {
        LiveInputs::All
    }

    /// Saves the node's own variables.
    fn write(&self, _instance: &InstanceRef<'_>, _at: Address, _out: &mut Writer<'_>) {}

    /// Loads the node's own variables into zeroed memory, and checks all that a step will trust. They
    /// may have been saved from another version of the graph.
    fn read_variables(
        &self,
        _instance: &mut InstanceMut<'_>,
        _at: Address,
        _input: &mut Reader<'_>,
    ) -> Result<()> {
        Ok(())
    }

    /// Loads the node from its record, and then all beneath it, if it can from the saved `visit`.
    fn read(
        &self,
        loader: &mut Loader<'_>,
        at: Address,
        input: &mut Reader<'_>,
        visit: u8,
    ) -> Result<()> {
        self.read_variables(&mut loader.instance, at, input)?;
        loader.load_inputs(at, input, visit)
    }
}

/// Which of a node's inputs have memory that means something.
pub(crate) enum LiveInputs {
    All,
    Only(Address),
    /// All that have blocks of their own, and these of a machine, by visit.
    Visited([Option<Address>; MAX_VISITS]),
}

/// A node that shares out weight and time among its inputs.
///
/// Its methods, like a leaf's `list` and `take_fast_path`, are to be `#[inline(always)]`: that is how
/// their loops get the processor's widest vectors.
pub(crate) trait Branch: Node {
    /// Takes the node's decisions, and then [shares](Self::share) out its tasks.
    fn step(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>);

    /// Enters each input that has a part in the pose, as the node's variables say.
    fn share<'a, W: Walk<'a>>(&self, walk: &mut W, tasks: &Tasks<'_>);
}

/// A node that plays clips.
pub(crate) trait Leaf: Node {
    /// Adds its samples to the listing, with the weights that the last step gave them.
    fn list(&self, lister: &mut Lister<'_, '_>, tasks: &Tasks<'_>);

    /// Begins a step, and takes it by the [fast path](fast_path) in those of the `usual` lanes that
    /// can. Returns which did.
    fn take_fast_path(
        &self,
        stepper: &mut Stepper<'_, '_, '_>,
        tasks: &Tasks<'_>,
        usual: u64,
    ) -> u64;

    /// Takes any step of one instance, and writes its plan.
    fn play(&self, instance: &mut InstanceMut<'_>, task: &Task, plan: &mut PlanWriter<'_>);

    /// How far the fast path can go from a position: short of the next key or seam.
    fn next_event(&self, instance: &InstanceView<'_, impl Words>, position: i64) -> i64;

    /// The lowest position at which a transition's wait may be over, while playing forwards.
    fn earliest_exit_position(&self, transition: &Transition) -> i64;

    /// Whether the leaf is at or past a phase, or passed it in its last step.
    fn has_reached(
        &self,
        _instance: &InstanceView<'_, impl Words>,
        _at: Address,
        _phase: i64,
    ) -> bool {
        false
    }
}

/// Defines [`AnyNode`], and all that chooses by its kind.
macro_rules! nodes {
    (branches: $($branch:ident($branch_type:ty)),+; leaves: $($leaf:ident($leaf_type:ty)),+;) => {
        /// A node of any kind.
        #[repr(u8)]
        #[expect(clippy::large_enum_variant, reason = "boxing would add a load to every step")]
        pub(crate) enum AnyNode {
            $($branch($branch_type),)+
            $($leaf($leaf_type),)+
        }

        impl AnyNode {
            #[inline(never)]
            pub(super) fn step(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
                match self {
                    $(Self::$branch(node) => vectorised(#[inline(always)] || node.step(stepper, tasks)),)+
                    $(Self::$leaf(node) => vectorised(#[inline(always)] || stepper.step_leaf(node, node.leaf.opens_events, tasks)),)+
                }
            }

            #[inline(never)]
            pub(super) fn list(&self, lister: &mut Lister<'_, '_>, tasks: &Tasks<'_>) {
                match self {
                    $(Self::$branch(node) => vectorised(#[inline(always)] || node.share(lister, tasks)),)+
                    $(Self::$leaf(node) => vectorised(#[inline(always)] || node.list(lister, tasks)),)+
                }
            }

            #[inline(always)]
            pub(super) fn as_leaf(&self) -> Option<&LeafState> {
                match self {
                    $(Self::$leaf(node) => Some(&node.leaf),)+
                    _ => None,
                }
            }
        }

        /// Evaluates `$body` with `$node` as the node's own type.
        macro_rules! with_node {
            ($any:expr, |$node:ident| $body:expr) => {
                match $any {
                    $(AnyNode::$branch($node) => $body,)+
                    $(AnyNode::$leaf($node) => $body,)+
                }
            };
        }

        /// Evaluates `$body` with `$node` as the leaf's own type, or for a branch `$otherwise`.
        macro_rules! with_leaf {
            ($any:expr, |$node:ident| $body:expr, $otherwise:expr) => {
                match $any {
                    $(AnyNode::$leaf($node) => $body,)+
                    _ => $otherwise,
                }
            };
        }
    };
}

nodes! {
    branches:
        Machine(MachineNode),
        OneShot(OneShotNode),
        Mix(MixNode),
        Space(SpaceNode),
        TimeScale(TimeScaleNode),
        TimeSeek(TimeSeekNode),
        Random(RandomNode),
        Variants(VariantsNode);
    leaves:
        Clip(ClipNode),
        Cycle(CycleNode);
}

impl AnyNode {
    pub(super) fn new(op: &Op, builder: &mut NodeBuilder<'_>) -> Self {
        match *op {
            Op::Machine(ref machine) => Self::Machine(MachineNode::new(machine, builder)),
            Op::OneShot(ref shot) => Self::OneShot(OneShotNode::new(shot, builder)),
            Op::Mix(ref mix) => Self::Mix(MixNode::new(mix, builder)),
            Op::Space(ref space) => Self::Space(SpaceNode::new(space, builder)),
            Op::TimeScale { input, scale } => {
                Self::TimeScale(TimeScaleNode::new(input, Scale::Factor(scale), builder))
            }
            Op::MatchSpeed { input, speed, rates } => {
                Self::TimeScale(TimeScaleNode::new(input, Scale::Speed(speed, rates), builder))
            }
            Op::TimeSeek { input, request } => Self::TimeSeek(TimeSeekNode { input, request }),
            Op::Random(ref random) => Self::Random(RandomNode::new(random, builder)),
            Op::Variants(ref variants) => Self::Variants(VariantsNode::new(variants, builder)),
            Op::Clip(ref clip) => Self::Clip(ClipNode::new(clip, builder)),
            Op::Cycle(ref cycle) => Self::Cycle(CycleNode::new(cycle, builder)),
        }
    }

    #[inline(always)]
    pub(super) fn as_machine(&self) -> Option<&MachineNode> {
        if let Self::Machine(machine) = self { Some(machine) } else { None }
    }

    fn earliest_exit_position(&self, transition: &Transition) -> i64 {
        with_leaf!(self, |leaf| leaf.earliest_exit_position(transition), i64::MIN)
    }
}

/// The methods of [`Node`] and [`Leaf`] that only read, for a node of any kind.
impl<'a, W: Words> InstanceView<'a, W> {
    pub(super) fn phase_of(&self, at: Address) -> f64 {
        with_node!(self.node(at), |node| node.phase(self, at))
    }

    pub(super) fn timing(&self, at: Address) -> Timing<'a> {
        with_node!(self.node(at), |node| node.timing(self, at))
    }

    fn velocity(&self, at: Address) -> Vec2 {
        with_node!(self.node(at), |node| node.velocity(self, at))
    }

    /// The length of a node's [velocity](Node::velocity) in each of some `lanes`.
    #[inline(always)]
    fn speeds(&mut self, at: Address, lanes: u64) -> PerLane<f32> {
        match self.node(at) {
            AnyNode::Clip(node) => [node.velocity(self, at).length(); BATCH],
            AnyNode::Cycle(node) => node.speeds(self, lanes),
            _ => {
                let mut speeds = [0.0; BATCH];
                for lane in each(lanes) {
                    self.select(lane);
                    speeds[lane] = self.velocity(at).length();
                }
                speeds
            }
        }
    }

    pub(crate) fn is_running(&self, node: u16) -> bool {
        let at = self.address(node);
        with_node!(self.node(at), |node| node.is_running(self, at))
    }

    #[inline(always)]
    fn has_reached(&self, at: Address, phase: i64) -> bool {
        let at =
            if let AnyNode::Variants(node) = self.node(at) { node.playing(self, at) } else { at };
        with_leaf!(self.node(at), |leaf| leaf.has_reached(self, at, phase), false)
    }

    /// The [live inputs](Node::live_inputs) of a node, each with its visit if it is one.
    pub(super) fn live_inputs(
        &self,
        at: Address,
    ) -> impl Iterator<Item = (Address, Option<u8>)> + use<'a, W> {
        let (visited, only) = match with_node!(self.node(at), |node| node.live_inputs(self, at)) {
            LiveInputs::All => ([None; MAX_VISITS], None),
            LiveInputs::Only(input) => ([None; MAX_VISITS], Some(input.node)),
            LiveInputs::Visited(visited) => (visited, None),
        };
        let visited =
            visited.into_iter().zip(0..).filter_map(|(at, visit)| Some((at?, Some(visit))));
        let own =
            self.inputs(at).filter(move |input| only.is_none_or(|only| only == { input.node }));
        visited.chain(own.map(|input| (input, None)))
    }
}

impl InstanceRef<'_> {
    pub(super) fn write_variables(&self, at: Address, out: &mut Writer<'_>) {
        with_node!(self.node(at), |node| node.write(self, at, out));
    }
}

/// The methods of [`Node`] and [`Leaf`] that change an instance, for a node of any kind.
impl InstanceMut<'_> {
    pub(super) fn restart(&mut self, at: Address) {
        with_node!(self.node(at), |node| node.restart(self, at));
    }

    pub(super) fn seek(&mut self, at: Address, target: SeekTarget) {
        with_node!(self.node(at), |node| node.seek(self, at, target));
    }
}

impl Loader<'_> {
    pub(super) fn read_node(
        &mut self,
        at: Address,
        input: &mut Reader<'_>,
        visit: u8,
    ) -> Result<()> {
        with_node!(self.instance.node(at), |node| node.read(self, at, input, visit))
    }
}
