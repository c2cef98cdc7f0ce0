//! Blend spaces whose inputs are any nodes, each with its own time. A space of clips that share a
//! phase is a [cycle](super::cycle).

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use throng_formats::graphs::{Choice, Space};
use throng_formats::limits::MAX_POINTS;

use super::latch::Latch;
use super::{Branch, Node};
use crate::batch::{BATCH, each, filter, map};
use crate::drive::graph::blend_space::BlendSpace;
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Var, Words};
use crate::drive::graph::seek::SeekTarget;
use crate::drive::graph::tasks::Tasks;
use crate::drive::graph::walk::{Stepper, Walk};
use crate::drive::graph::weights::Weights;
use crate::error::Result;
use crate::ids::OptionalIndex;
use crate::save::{Reader, Writer};

pub(crate) struct SpaceNode {
    space: Space,
    blend: BlendSpace,
    position: Latch,
    /// The input that was nearest in the last step, whose time a discrete space can carry over.
    nearest: Var<Nearest>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Nearest {
    node: OptionalIndex,
    padding: [u16; 3],
}

impl SpaceNode {
    pub(super) fn new(space: &Space, builder: &mut NodeBuilder<'_>) -> Self {
        let blend = BlendSpace::new(&space.layout, space.choice != Choice::Interpolated);
        Self {
            space: space.clone(),
            blend,
            position: Latch::new(true, builder),
            nearest: builder.var(),
        }
    }

    fn nearest(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> Option<u16> {
        instance.get(at, self.nearest).node.get()
    }

    fn set_nearest(&self, instance: &mut InstanceMut<'_>, at: Address, node: Option<u16>) {
        instance.set(at, self.nearest, Nearest { node: OptionalIndex::new(node), padding: [0; 3] });
    }

    /// Starts a newly nearest input at the time that the last one had reached.
    fn carry_time(&self, instance: &mut InstanceMut<'_>, at: Address, nearest: u16) {
        if let Some(before) = self.nearest(instance, at).filter(|&before| before != nearest) {
            let time = instance.timing(instance.input(at, before)).time;
            instance.seek(instance.input(at, nearest), SeekTarget::Time(time));
        }
        self.set_nearest(instance, at, Some(nearest));
    }
}

impl Branch for SpaceNode {
    #[inline(always)]
    fn step(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
        let (instance, at) = (&mut stepper.instance, tasks.at);
        let positions = self.blend.positions(instance, tasks.lanes);
        self.position.set_all(instance, at, tasks.lanes, |lane| positions[lane]);
        if self.space.choice == Choice::DiscreteCarry {
            self.blend.for_each(&positions, tasks.lanes, |lane, weights| {
                instance.select(lane);
                self.carry_time(instance, at, self.space.inputs[weights.heaviest()]);
            });
        }
        self.share(stepper, tasks);
    }

    #[inline(always)]
    fn share<'a, W: Walk<'a>>(&self, walk: &mut W, tasks: &Tasks<'_>) {
        let positions = self
            .position
            .get_all(walk.instance(), tasks.at, tasks.lanes, |it| self.blend.position(it));
        let (mut inputs, mut shares, mut used) = ([[0; BATCH]; 3], [[0.0; BATCH]; 3], 0);
        self.blend.for_each(&positions, tasks.lanes, |lane, Weights(parts)| {
            for rank in 0..parts.len() {
                (inputs[rank][lane], shares[rank][lane]) = parts[rank];
                const { assert!(MAX_POINTS <= u64::BITS as usize) };
                used |= 1_u64.wrapping_shl(parts[rank].0.into());
            }
        });

        let keeps_time = self.space.sync && W::STEPS;
        for index in each(if keeps_time { u64::MAX } else { used }) {
            let Some(&node) = self.space.inputs.get(index) else { break };
            let own = map(tasks.lanes, |lane| {
                Weights([0, 1, 2].map(|rank| (inputs[rank][lane], shares[rank][lane]))).of(index)
            });
            let lanes = if keeps_time {
                tasks.lanes
            } else if self.space.syncs_neighbours && W::STEPS {
                filter(tasks.lanes, |it| inputs.iter().any(|rank| usize::from(rank[it]) == index))
            } else {
                filter(tasks.lanes, |it| own[it] > 0.0)
            };
            let input = tasks.to(walk.instance().input(tasks.at, node)).among(lanes);
            walk.enter(&Tasks { weights: &input.weights_times(|lane| own[lane]), ..input });
        }
    }
}

impl Node for SpaceNode {
    fn leading_input(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> Option<Address> {
        let heaviest = self.blend.weights(self.blend.position(instance)).heaviest();
        Some(instance.input(at, self.space.inputs[heaviest]))
    }

    fn velocity(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> Vec2 {
        let weights = self.blend.weights(self.blend.position(instance)).iter();
        weights
            .map(|(index, weight)| {
                instance.velocity(instance.input(at, self.space.inputs[index])) * weight
            })
            .sum()
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        self.position.write(instance, at, self.blend.position(instance), out);
        instance.write_input(self.nearest(instance, at), out);
    }

    fn read_variables(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        self.position.read(instance, at, self.blend.position(instance), input)?;
        let nearest = instance.read_input(at, input)?;
        self.set_nearest(instance, at, nearest);
        Ok(())
    }
}
