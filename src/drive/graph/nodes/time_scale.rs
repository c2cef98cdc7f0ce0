//! Time scales: an input played faster, slower or backwards.

use throng_formats::graphs::Operand;

use super::{Branch, Node};
use crate::batch::{each, filter};
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::memory::{Address, InstanceMut, InstanceRef, InstanceView, Var, Words};
use crate::drive::graph::tasks::Tasks;
use crate::drive::graph::timing::Timing;
use crate::drive::graph::walk::{Stepper, Walk};
use crate::error::Result;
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
    #[inline(always)]
    fn step(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
        let (instance, mut dt, mut reversed) = (&mut stepper.instance, *tasks.dt, tasks.reversed);
        let scales = instance.numbers(self.scale, tasks.lanes);
        // A scale of one leaves both the step and the remainder as they are.
        for lane in each(filter(tasks.lanes, |lane| scales[lane] != 1.0)) {
            instance.select(lane);
            let (rate, mut remainder) =
                (Rate::new(scales[lane].into()), instance.get(tasks.at, self.remainder));
            dt[lane] = rate.scale(dt[lane], &mut remainder);
            instance.set(tasks.at, self.remainder, remainder);
            reversed ^= u64::from(rate.0 < 0) << lane;
        }
        self.share(stepper, &Tasks { dt: &dt, reversed, ..*tasks });
    }

    #[inline(always)]
    fn share<'a, W: Walk<'a>>(&self, walk: &mut W, tasks: &Tasks<'_>) {
        let input = walk.instance().input(tasks.at, self.input);
        walk.enter(&tasks.to(input));
    }
}

impl Node for TimeScaleNode {
    fn leading_input(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> Option<Address> {
        Some(instance.input(at, self.input))
    }

    fn timing<'a>(&'a self, instance: &InstanceView<'a, impl Words>, at: Address) -> Timing<'a> {
        instance.timing(instance.input(at, self.input)).scaled(self.rate(instance).factor())
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        out.put(instance.get(at, self.remainder));
    }

    fn read_variables(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        instance.set(at, self.remainder, input.within(0..Rate::ONE, "a remainder")?);
        Ok(())
    }
}
