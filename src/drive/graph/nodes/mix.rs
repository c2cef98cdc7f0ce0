//! Mixes: a base input with one or two overlays that blend, add or subtract by an amount.

use throng_formats::graphs::{Mix, MixKind, Operand};

use super::latch::Latch;
use super::{AnyNode, Branch, Node};
use crate::archive::Archive;
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::memory::{Address, InstanceMut, InstanceRef, InstanceView, Words};
use crate::drive::graph::saving::Migration;
use crate::drive::graph::scheduler::Work;
use crate::drive::graph::tasks::Task;
use crate::drive::graph::timing::Timing;
use crate::error::Result;
use crate::plan::{Contribution, MAX_WEIGHT, Masks, SampleList};
use crate::save::{Reader, Writer};

pub(crate) struct MixNode {
    mix: Mix,
    amount: Latch,
}

impl MixNode {
    pub(super) fn new(mix: &Mix, builder: &mut NodeBuilder<'_>) -> Self {
        builder.needs.filters += usize::from(mix.filter.is_some());
        let amount = Latch::new(matches!(mix.amount, Operand::Parameter(..)), builder);
        Self { mix: mix.clone(), amount }
    }

    /// Each input's weight as an overlay, and the index of the one that is the base instead.
    #[inline(always)]
    fn overlays(&self, amount: f32) -> ([f32; 3], usize) {
        let amount = amount.clamp(-MAX_WEIGHT, MAX_WEIGHT);
        match self.mix.inputs.len() {
            2 => ([0.0, amount, 0.0], 0),
            _ => ([(-amount).max(0.0), 0.0, amount.max(0.0)], 1),
        }
    }

    /// What the `index`th input gets of the node's `part`, if it gets anything.
    #[inline(always)]
    fn share(
        &self,
        archive: &Archive,
        index: usize,
        amount: f32,
        part: Contribution,
        masks: &mut Masks,
    ) -> Option<Contribution> {
        let Mix { kind, filter, ref inputs, .. } = self.mix;
        let (overlays, base) = self.overlays(amount);
        if index == base {
            let taken = if kind == MixKind::Blend { overlays.iter().sum() } else { 0.0 };
            return part.beneath(taken, archive.stored_filter(filter), masks);
        }
        let weight = if kind == MixKind::Subtract { -overlays[index] } else { overlays[index] };
        let additive = (kind != MixKind::Blend).then_some(inputs[index]);
        (weight != 0.0).then(|| part.times(weight).overlaid(filter, additive, masks))
    }
}

impl Branch for MixNode {
    #[inline]
    fn step(&self, instance: &mut InstanceMut<'_>, task: Task, work: &mut Work<'_>) {
        let amount = instance.number(self.mix.amount);
        self.amount.set(instance, task.at, [amount, 0.0]);
        for (index, &input) in self.mix.inputs.iter().enumerate() {
            let share = self.share(instance.archive, index, amount, task.part, work.masks);
            if let Some(part) = share.or(self.mix.sync.then(|| task.part.times(0.0))) {
                work.tasks.push(instance, task.to(instance.input(task.at, input), part));
            }
        }
    }
}

impl Node for MixNode {
    #[inline]
    fn list(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
        part: Contribution,
        samples: &mut SampleList<'_>,
    ) {
        let latched = self.amount.get(instance, at).map(|[amount, _]| amount);
        let amount = latched.unwrap_or_else(|| instance.number(self.mix.amount));
        for (index, &input) in self.mix.inputs.iter().enumerate() {
            if let Some(part) = self.share(instance.archive, index, amount, part, samples.masks) {
                instance.list(instance.input(at, input), part, samples);
            }
        }
    }

    fn timing<'a>(&'a self, instance: &InstanceView<'a, impl Words>, at: Address) -> Timing<'a> {
        let (mut weights, mut heaviest) = self.overlays(instance.number(self.mix.amount));
        if self.mix.kind == MixKind::Blend {
            weights[heaviest] = 1.0 - weights.iter().sum::<f32>();
            let heavier =
                |best: usize, next: usize| if weights[next] > weights[best] { next } else { best };
            heaviest = (0..self.mix.inputs.len()).fold(0, heavier);
        }
        instance.timing(instance.input(at, self.mix.inputs[heaviest]))
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        out.put(self.amount.get(instance, at));
    }

    fn read(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        self.amount.read(instance, at, input)
    }

    fn migrate_variables(&self, migration: &mut Migration<'_>, at: Address, old: Address) {
        if let AnyNode::Mix(before) = migration.old.node(old) {
            self.amount.migrate(migration, at, before.amount, old);
        }
    }
}
