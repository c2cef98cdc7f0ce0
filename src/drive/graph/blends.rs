//! The nodes that only share out weight and time: mixes, blend spaces, time scales and seeks.

use throng_formats::Time;
use throng_formats::graphs::{Choice, Mix, MixKind, Operand, Space};

use super::memory::{ActorMut, Maybe};
use super::placing::Target;
use super::spaces::weights;
use super::tasks::{Flags, Task};
use super::waves::Work;
use crate::plan::MAX_WEIGHT;
use crate::time::Rate;

/// For each input of a mix its weight as an overlay, and which of them is the base instead.
pub(super) fn overlays(mix: &Mix, amount: f32) -> ([f32; 3], usize) {
    let amount = amount.clamp(-MAX_WEIGHT, MAX_WEIGHT);
    match mix.inputs.len() {
        2 => ([0.0, amount, 0.0], 0),
        _ => ([(-amount).max(0.0), 0.0, amount.max(0.0)], 1),
    }
}

impl ActorMut<'_> {
    #[inline]
    pub(super) fn run_mix(&mut self, mix: &Mix, task: Task, work: &mut Work<'_>) {
        let mut amount = self.number(mix.amount);
        if let Operand::Parameter(..) = mix.amount {
            [amount, _] = self.latch(task.site.at, [amount, 0.0], task.is(Flags::HELD));
        }
        let (overlays, base) = overlays(mix, amount);
        let taken = if mix.kind == MixKind::Blend { overlays.iter().sum() } else { 0.0 };
        let sign = if mix.kind == MixKind::Subtract { -1.0 } else { 1.0 };

        for (index, (&input, overlay)) in mix.inputs.iter().zip(overlays).enumerate() {
            let input = task.at(self.input(task.site, input));
            let weighted = if index == base {
                input.beneath(taken, self.archive.filter(mix.filter), work.masks)
            } else {
                let additive = mix.kind != MixKind::Blend;
                (overlay != 0.0)
                    .then(|| input.times(sign * overlay).overlaid(mix.filter, additive, work.masks))
            };
            if let Some(input) = weighted.or(mix.sync.then(|| input.times(0.0))) {
                work.tasks.push(self, input);
            }
        }
    }

    #[inline]
    pub(super) fn run_space(&mut self, space: &Space, task: Task, work: &mut Work<'_>) {
        let (site, held) = (task.site, task.is(Flags::HELD));
        let position = self.latch(site.at, self.position(&space.layout), held);
        let weights = weights(&space.layout, position, space.choice != Choice::Interpolated);
        if space.choice == Choice::DiscreteCarry && !held {
            let nearest = space.inputs[weights.heaviest()];
            let [before, ..]: [Maybe; 4] = self.load(site.at + 1);
            self.store(site.at + 1, [Maybe::new(Some(nearest)); 4]);
            if let Some(before) = before.get().filter(|&before| before != nearest) {
                let time = self.timing(self.input(site, before)).time;
                self.put(self.input(site, nearest), Target::Time(time));
            }
        }

        let mut push = |index: usize, weight| {
            work.tasks.push(self, task.at(self.input(site, space.inputs[index])).times(weight));
        };
        if space.sync && !held {
            (0..space.inputs.len()).for_each(|index| push(index, weights.of(index)));
        } else {
            weights.iter().for_each(|(index, weight)| push(index, weight));
        }
    }

    #[inline]
    pub(super) fn run_time_scale(
        &mut self,
        input: u16,
        scale: Operand,
        task: Task,
        work: &mut Work<'_>,
    ) {
        let mut scaled = task.at(self.input(task.site, input));
        if !task.is(Flags::HELD) {
            let (rate, mut carry) = (Rate::new(self.number(scale).into()), self.load(task.site.at));
            scaled.dt = rate.scale(task.dt, &mut carry);
            scaled = scaled.flagged(Flags::REVERSED, task.is(Flags::REVERSED) != (rate.0 < 0));
            self.store(task.site.at, carry);
        }
        work.tasks.push(self, scaled);
    }

    #[inline]
    pub(super) fn run_time_seek(
        &mut self,
        input: u16,
        request: u16,
        task: Task,
        work: &mut Work<'_>,
    ) {
        /// Far beyond any clip, and still a time.
        const LATEST: f32 = 1e9;

        let mut input = task.at(self.input(task.site, input));
        let seconds = self.number(Operand::Parameter(request, 0));
        if seconds >= 0.0 && !task.is(Flags::HELD) {
            let time = Time::from_secs_f32(seconds.min(LATEST)).unwrap_or_default();
            self.spend(request, work);
            self.put(input.site, Target::Time(time.units()));
            input = input.flagged(Flags::SOUGHT, true);
            input.dt = Time::ZERO;
        }
        work.tasks.push(self, input);
    }
}
