//! Mixes: a base input with one or two overlays that blend, add or subtract by an amount.

use glam::Vec2;
use throng_formats::graphs::{Mix, MixKind, Operand};

use super::latch::Latch;
use super::{Branch, Node};
use crate::batch::{filter, map};
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Words};
use crate::drive::graph::overlay::Overlay;
use crate::drive::graph::tasks::Tasks;
use crate::drive::graph::walk::{Stepper, Walk};
use crate::error::Result;
use crate::plan::MAX_WEIGHT;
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

    /// The amount that the parameters give now, as it is latched.
    #[inline(always)]
    fn current(&self, instance: &InstanceView<'_, impl Words>) -> [f32; 2] {
        [instance.number(self.mix.amount), 0.0]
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
}

impl Branch for MixNode {
    #[inline(always)]
    fn step(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
        let amounts = stepper.instance.numbers(self.mix.amount, tasks.lanes);
        self.amount
            .set_all(&mut stepper.instance, tasks.at, tasks.lanes, |lane| [amounts[lane], 0.0]);
        self.share(stepper, tasks);
    }

    #[inline(always)]
    fn share<'a, W: Walk<'a>>(&self, walk: &mut W, tasks: &Tasks<'_>) {
        let Mix { kind, sync, ref inputs, .. } = self.mix;
        let amounts =
            self.amount.get_all(walk.instance(), tasks.at, tasks.lanes, |it| self.current(it));
        let (overlay, (_, base)) = (Overlay { filter: self.mix.filter, sync }, self.overlays(0.0));
        for (index, &node) in inputs.iter().enumerate() {
            let input = tasks.to(walk.instance().input(tasks.at, node));
            if index == base && kind != MixKind::Blend {
                walk.enter(&input);
                continue;
            }
            // The base is covered by all the overlays together.
            let counts = [0, 1, 2].map(|other| f32::from(other == index || index == base));
            let weights = map(tasks.lanes, |lane| {
                let ([a, b, c], _) = self.overlays(amounts[lane][0]);
                a * counts[0] + b * counts[1] + c * counts[2]
            });
            let weighty = filter(tasks.lanes, |lane| weights[lane] != 0.0);
            if index == base {
                overlay.enter_base(walk, &input, &weights, weighty);
            } else {
                let input = if sync && W::STEPS { input } else { input.among(weighty) };
                let sign = if kind == MixKind::Subtract { -1.0 } else { 1.0 };
                let input =
                    Tasks { weights: &input.weights_times(|lane| sign * weights[lane]), ..input };
                overlay.enter_overlay(walk, &input, (kind != MixKind::Blend).then_some(node));
            }
        }
    }
}

impl Node for MixNode {
    fn leading_input(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> Option<Address> {
        let (mut weights, mut heaviest) = self.overlays(instance.number(self.mix.amount));
        if self.mix.kind == MixKind::Blend {
            weights[heaviest] = 1.0 - weights.iter().sum::<f32>();
            let heavier =
                |best: usize, next: usize| if weights[next] > weights[best] { next } else { best };
            heaviest = (0..self.mix.inputs.len()).fold(0, heavier);
        }
        Some(instance.input(at, self.mix.inputs[heaviest]))
    }

    /// An overlay that adds, or that has a filter, is taken to leave the legs to the base.
    fn velocity(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> Vec2 {
        let (weights, base) = self.overlays(instance.number(self.mix.amount));
        let of = |index: usize| instance.velocity(instance.input(at, self.mix.inputs[index]));
        if self.mix.kind != MixKind::Blend || self.mix.filter.is_some() {
            return of(base);
        }
        let overlays = (0..self.mix.inputs.len()).filter(|&index| weights[index] != 0.0);
        overlays.fold(of(base) * (1.0 - weights.iter().sum::<f32>()), |sum, index| {
            sum + of(index) * weights[index]
        })
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        self.amount.write(instance, at, self.current(instance), out);
    }

    fn read_variables(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        self.amount.read(instance, at, self.current(instance), input)
    }
}
