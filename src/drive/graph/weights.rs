//! The weights of a blend space's inputs.

use crate::time::{floor, nearest};

/// Up to three inputs in rising order, with weights that sum to one. Some may have none.
#[derive(Clone, Copy)]
pub(crate) struct Weights(pub(super) [(u16, f32); 3]);

impl Weights {
    #[inline(always)]
    pub(super) fn only(input: u16) -> Self {
        Self([(input, 1.0), (input, 0.0), (input, 0.0)])
    }

    #[inline(always)]
    pub(super) fn between([from, to]: [u16; 2], share: f32) -> Self {
        let (from, to) = ((from, 1.0 - share), (to, share));
        let (low, high) = if from.0 <= to.0 { (from, to) } else { (to, from) };
        Self([low, high, (high.0, 0.0)])
    }

    /// Those that have weight.
    #[inline(always)]
    pub(super) fn iter(self) -> impl Iterator<Item = (usize, f32)> + Clone {
        // An array's own iterator goes through memory, and stalls on reading what was just written.
        let [mut next, mut second, third] = self.0;
        (0..self.0.len()).filter_map(move |_| {
            let (input, weight) = next;
            (next, second) = (second, third);
            (weight > 0.0).then_some((input.into(), weight))
        })
    }

    #[inline(always)]
    pub(super) fn of(self, input: usize) -> f32 {
        let part = |(own, weight): (u16, f32)| if usize::from(own) == input { weight } else { 0.0 };
        part(self.0[0]) + part(self.0[1]) + part(self.0[2])
    }

    /// The first of the heaviest.
    #[inline]
    pub(super) fn heaviest(self) -> usize {
        let heavier =
            |best: (u16, f32), next: (u16, f32)| if next.1 > best.1 { next } else { best };
        self.0.into_iter().fold(self.0[0], heavier).0.into()
    }

    /// The weighted mean of the inputs' lengths. It is exact where they agree, or one has it all.
    #[inline(always)]
    pub(super) fn mean(self, length: impl Fn(usize) -> i64) -> i64 {
        // An array's `map` is not inlined here.
        let length = |rank: usize| length(self.0[rank].0.into()) as f64;
        nearest(mean([length(0), length(1), length(2)], [self.0[1].1, self.0[2].1]))
    }
}

/// The weighted mean of three whole numbers, given the weights of the last two. It is one at least.
#[inline(always)]
pub(super) fn mean([base, second, third]: [f64; 3], weights: [f32; 2]) -> f64 {
    let others = (second - base) * f64::from(weights[0]) + (third - base) * f64::from(weights[1]);
    let mean = base + floor(others.abs()).copysign(others);
    if mean > 1.0 { mean } else { 1.0 }
}
