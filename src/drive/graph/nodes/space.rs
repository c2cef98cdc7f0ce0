//! Blend spaces whose inputs are any nodes, each with its own time. A space of clips that share a
//! phase is a [cycle](super::cycle).

use bytemuck::{Pod, Zeroable};
use throng_formats::graphs::{Choice, Space};

use super::latch::Latch;
use super::{AnyNode, Branch, Node};
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::memory::{Address, InstanceMut, InstanceRef, InstanceView, Var, Words};
use crate::drive::graph::saving::Migration;
use crate::drive::graph::scheduler::Work;
use crate::drive::graph::seek::SeekTarget;
use crate::drive::graph::tasks::Task;
use crate::drive::graph::timing::Timing;
use crate::drive::graph::weights::{Weights, weights};
use crate::error::Result;
use crate::ids::OptionalIndex;
use crate::plan::{Contribution, SampleList};
use crate::save::{Reader, Writer};

pub(crate) struct SpaceNode {
    space: Space,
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
        Self { space: space.clone(), position: Latch::new(true, builder), nearest: builder.var() }
    }

    #[inline(always)]
    fn weights(&self, position: [f32; 2]) -> Weights {
        weights(&self.space.layout, position, self.space.choice != Choice::Interpolated)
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
    #[inline]
    fn step(&self, instance: &mut InstanceMut<'_>, task: Task, work: &mut Work<'_>) {
        let (space, position) = (&self.space, instance.position(&self.space.layout));
        self.position.set(instance, task.at, position);
        let weights = self.weights(position);
        if space.choice == Choice::DiscreteCarry {
            self.carry_time(instance, task.at, space.inputs[weights.heaviest()]);
        }
        let mut push = |index: usize, weight| {
            let input = instance.input(task.at, space.inputs[index]);
            work.tasks.push(instance, task.to(input, task.part.times(weight)));
        };
        if space.sync {
            (0..space.inputs.len()).for_each(|index| push(index, weights.of(index)));
        } else {
            weights.iter().for_each(|(index, weight)| push(index, weight));
        }
    }
}

impl Node for SpaceNode {
    #[inline]
    fn list(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
        part: Contribution,
        samples: &mut SampleList<'_>,
    ) {
        let position = self.position.get(instance, at);
        let position = position.unwrap_or_else(|| instance.position(&self.space.layout));
        for (index, weight) in self.weights(position).iter() {
            instance.list(
                instance.input(at, self.space.inputs[index]),
                part.times(weight),
                samples,
            );
        }
    }

    fn timing<'a>(&'a self, instance: &InstanceView<'a, impl Words>, at: Address) -> Timing<'a> {
        let heaviest = self.weights(instance.position(&self.space.layout)).heaviest();
        instance.timing(instance.input(at, self.space.inputs[heaviest]))
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        out.put(self.position.get(instance, at)).put(self.nearest(instance, at));
    }

    fn read(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        self.position.read(instance, at, input)?;
        let nearest: Option<u16> = input.get()?;
        input.require(nearest.is_none_or(|it| self.space.inputs.contains(&it)), "an input")?;
        self.set_nearest(instance, at, nearest);
        Ok(())
    }

    fn migrate_variables(&self, migration: &mut Migration<'_>, at: Address, old: Address) {
        let AnyNode::Space(before) = migration.old.node(old) else { return };
        self.position.migrate(migration, at, before.position, old);
        let nearest = before.nearest(&migration.old, old).and_then(|nearest| {
            self.space
                .inputs
                .iter()
                .copied()
                .find(|&input| migration.old_node(input) == Some(nearest))
        });
        self.set_nearest(&mut migration.new, at, nearest);
    }
}
