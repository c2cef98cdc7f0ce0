//! Time scales: an input played faster, slower or backwards.

use throng_formats::graphs::Operand;

use super::{AnyNode, Branch, Node};
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::memory::{Address, InstanceMut, InstanceRef, InstanceView, Var, Words};
use crate::drive::graph::saving::Migration;
use crate::drive::graph::scheduler::Work;
use crate::drive::graph::tasks::{Flags, Task};
use crate::drive::graph::timing::Timing;
use crate::error::Result;
use crate::plan::{Contribution, SampleList};
use crate::save::{Reader, Writer};
use crate::time::Rate;

pub(crate) struct TimeScaleNode {
    input: u16,
    scale: Operand,
    /// What scaling the steps has left over, in millionths of a time unit.
    remainder: Var<i64>,
}

impl TimeScaleNode {
    pub(super) fn new(input: u16, scale: Operand, builder: &mut NodeBuilder<'_>) -> Self {
        Self { input, scale, remainder: builder.var() }
    }

    #[inline]
    fn rate(&self, instance: &InstanceView<'_, impl Words>) -> Rate {
        Rate::new(instance.number(self.scale).into())
    }
}

impl Branch for TimeScaleNode {
    #[inline]
    fn step(&self, instance: &mut InstanceMut<'_>, task: Task, work: &mut Work<'_>) {
        let (rate, mut remainder) = (self.rate(instance), instance.get(task.at, self.remainder));
        let mut scaled = task.to(instance.input(task.at, self.input), task.part);
        scaled.dt = rate.scale(task.dt, &mut remainder);
        instance.set(task.at, self.remainder, remainder);
        let is_reversed = task.is(Flags::REVERSED) != (rate.0 < 0);
        work.tasks.push(instance, scaled.flagged(Flags::REVERSED, is_reversed));
    }
}

impl Node for TimeScaleNode {
    fn list(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
        part: Contribution,
        samples: &mut SampleList<'_>,
    ) {
        instance.list(instance.input(at, self.input), part, samples);
    }

    fn timing<'a>(&'a self, instance: &InstanceView<'a, impl Words>, at: Address) -> Timing<'a> {
        instance.timing(instance.input(at, self.input)).scaled(self.rate(instance).factor())
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        out.put(instance.get(at, self.remainder));
    }

    fn read(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        instance.set(at, self.remainder, input.within(0..Rate::ONE, "a remainder")?);
        Ok(())
    }

    fn migrate_variables(&self, migration: &mut Migration<'_>, at: Address, old: Address) {
        if let AnyNode::TimeScale(before) = migration.old.node(old) {
            migration.new.set(at, self.remainder, migration.old.get(old, before.remainder));
        }
    }
}
