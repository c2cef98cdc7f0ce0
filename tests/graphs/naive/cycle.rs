//! Clips that share a phase.

use std::collections::BTreeMap;

use super::clips::Playhead;
use super::{Context, EVENTS, Heading, Node, Place, Played, Timing};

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
        share_calls(&self.playheads, played, context)
    }

    pub fn calls(&mut self) -> Vec<String> {
        self.playheads.iter_mut().flat_map(Node::calls).collect()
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

/// Has a clip that is in a cycle more than once make its calls once, with all of its weight.
pub fn share_calls(
    playheads: &[Playhead],
    mut played: Vec<Played>,
    context: &mut Context,
) -> Vec<Played> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (index, playhead) in playheads.iter().enumerate() {
        groups.entry((playhead.clip, playhead.mode as u8)).or_default().push(index);
    }
    let mut shared = Vec::new();
    for members in groups.into_values().filter(|members| members.len() > 1) {
        let weights = members.iter().map(|&member| played[member].weights[EVENTS]);
        context.reach("clips share a call", weights.clone().filter(|&it| it > 0.0).count() > 1);
        shared.push(Played {
            clip: None,
            weights: [weights.sum(); 7],
            ..played[members[0]].clone()
        });
        members.iter().for_each(|&member| played[member].calls.clear());
    }
    let after_own = usize::from(playheads[0].clip.is_none());
    played.splice(after_own..after_own, shared);
    played
}
