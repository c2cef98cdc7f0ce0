//! Time scales: an input played faster, slower or backwards, by a factor or so as to match a speed.

use glam::Vec2;
use throng_formats::graphs::Operand;

use super::latch::Latch;
use super::{Branch, Node};
use crate::batch::{PerLane, each, filter, map};
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Var, Words};
use crate::drive::graph::tasks::Tasks;
use crate::drive::graph::timing::Timing;
use crate::drive::graph::walk::{Stepper, Walk};
use crate::error::Result;
use crate::save::{Reader, Writer};
use crate::time::Rate;

pub(crate) struct TimeScaleNode {
    input: u16,
    scale: Scale,
    /// What scaling the steps has left over, in millionths of a time unit.
    remainder: Var<i64>,
    /// What the instance's pace and legs multiplied its input's speed by, in the last step.
    stride: Latch,
}

/// Where the rate comes from.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    Factor(Operand),
    /// Whatever covers the ground at this speed, between two rates.
    Speed(Operand, [f32; 2]),
}

/// An input that is slower than this stands still, and no rate would bring it up to speed.
const STANDING: f32 = 1e-4;
const USUAL_STRIDE: [f32; 2] = [1.0, 0.0];

/// The rate that takes an input from its `own` speed to the one that is `wanted`.
#[inline(always)]
fn matching(wanted: f32, own: f32, [lowest, highest]: [f32; 2]) -> f32 {
    let rate = if own > STANDING { wanted.abs() / own } else { 1.0 };
    rate.max(lowest).min(highest)
}

impl TimeScaleNode {
    pub(super) fn new(input: u16, scale: Scale, builder: &mut NodeBuilder<'_>) -> Self {
        Self {
            input,
            scale,
            remainder: builder.var(),
            stride: Latch::new(matches!(scale, Scale::Speed(..)), builder),
        }
    }

    /// The rate, given the input's `velocity`.
    #[inline]
    fn rate(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
        velocity: impl FnOnce() -> Vec2,
    ) -> Rate {
        let factor = match self.scale {
            Scale::Factor(factor) => instance.number(factor),
            Scale::Speed(speed, rates) => {
                let [stride, _] = self.stride.get(instance, at).unwrap_or(USUAL_STRIDE);
                matching(instance.number(speed), velocity().length() * stride, rates)
            }
        };
        Rate::new(factor.into())
    }

    /// Each lane's factor in a step.
    #[inline(always)]
    fn factors(
        &self,
        Stepper { instance, batch, .. }: &mut Stepper<'_, '_, '_>,
        tasks: &Tasks<'_>,
    ) -> PerLane<f32> {
        match self.scale {
            Scale::Factor(factor) => instance.numbers(factor, tasks.lanes),
            Scale::Speed(speed, rates) => {
                let (wanted, input) =
                    (instance.numbers(speed, tasks.lanes), instance.input(tasks.at, self.input));
                let (own, strides) = (
                    instance.speeds(input, tasks.lanes),
                    batch.variety.strides(batch.first_slot, tasks.lanes),
                );
                self.stride.set_all(instance, tasks.at, tasks.lanes, |lane| [strides[lane], 0.0]);
                map(tasks.lanes, |lane| matching(wanted[lane], own[lane] * strides[lane], rates))
            }
        }
    }
}

impl Branch for TimeScaleNode {
    #[inline(always)]
    fn step(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
        let scales = self.factors(stepper, tasks);
        let (instance, mut dt, mut reversed) = (&mut stepper.instance, *tasks.dt, tasks.reversed);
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
        let input = instance.input(at, self.input);
        instance.timing(input).scaled(self.rate(instance, at, || instance.velocity(input)).factor())
    }

    fn velocity(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> Vec2 {
        let velocity = instance.velocity(instance.input(at, self.input));
        velocity * self.rate(instance, at, || velocity).factor() as f32
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        out.put(instance.get(at, self.remainder));
        if let Scale::Speed(..) = self.scale {
            self.stride.write(instance, at, USUAL_STRIDE, out);
        }
    }

    fn read_variables(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        instance.set(at, self.remainder, input.within(0..Rate::ONE, "a remainder")?);
        match self.scale {
            Scale::Speed(..) => self.stride.read(instance, at, USUAL_STRIDE, input),
            Scale::Factor(_) => Ok(()),
        }
    }
}
