//! Clips that share a phase.

use super::clips::Playhead;
use super::{Context, Heading, Node, Place, Played, Timing};

/// Playheads that cover the same share of their lengths.
#[derive(Clone)]
pub struct Cycle {
    pub playheads: Vec<Playhead>,
    period: Option<f64>,
    /// Whether its pace has changed since it started, which the crowd has to round.
    is_rounded: bool,
}

impl Cycle {
    pub fn new(playheads: Vec<Playhead>) -> Self {
        Self { playheads, period: None, is_rounded: false }
    }

    pub fn mean_length(&self, weights: &[f64]) -> f64 {
        let each = self.playheads.iter().zip(weights);
        each.map(|(playhead, weight)| playhead.length as f64 * weight).sum()
    }

    pub fn advance(
        &mut self,
        context: &mut Context,
        dt: i64,
        period: f64,
        weights: &[f64],
    ) -> Vec<Played> {
        self.is_rounded |= self.period.replace(period).is_some_and(|last| last != period);
        let was_rounded = context.is_rounded;
        context.is_rounded |= self.is_rounded;
        let each = self.playheads.iter_mut().zip(weights).map(|(playhead, &weight)| Played {
            weights: [weight; 7],
            ..playhead.advance(context, dt as f64 * playhead.length as f64 / period)
        });
        let played = each.collect();
        context.is_rounded = was_rounded;
        played
    }

    /// That of its `leader`, in a cycle that takes `period`, which is negative if it is reversed.
    pub fn timing(
        &self,
        leader: usize,
        period: f64,
        context: &Context,
        heading: Heading,
    ) -> Timing {
        let reversed = heading.reversed != (period < 0.0);
        let timing = self.playheads[leader].timing(context, Heading { reversed, ..heading });
        let phase = self.playheads[leader].exact_phase();
        Timing { rate: timing.length as f64 / period, phase, ..timing }
    }

    pub fn restart(&mut self) {
        (self.period, self.is_rounded) = (None, false);
        self.put(0, Place::Phase(0.0));
    }

    /// A time is its `leader`'s.
    pub fn put(&mut self, leader: usize, place: Place) {
        let place = match place {
            Place::Time(time) => Place::Phase(time as f64 / self.playheads[leader].length as f64),
            place => place,
        };
        self.playheads.iter_mut().for_each(|playhead| playhead.jump(place));
    }
}
