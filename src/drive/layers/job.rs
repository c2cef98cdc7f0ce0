//! Stepping one job's share of a crowd of direct layers.

use super::LayerState;
use super::stacking::Stacking;
use crate::batch::{each, has};
use crate::jobs::Share;
use crate::plan::{BatchWriter, Contribution};

/// One job's share of a crowd of direct layers.
pub(crate) struct LayerJob<'a> {
    pub(super) capacity: usize,
    pub(super) has_masks_or_additives: bool,
    pub(super) states: Share<'a, Option<LayerState>>,
}

impl LayerJob<'_> {
    pub(crate) fn split_before(&mut self, slot: usize) -> Self {
        Self { states: self.states.split_before(slot * self.capacity), ..*self }
    }

    #[inline(never)]
    pub(crate) fn step(&mut self, lanes: u64, batch: &mut BatchWriter<'_>) {
        let all = self.states.tail_mut(batch.first_slot * self.capacity);
        for lane in each(lanes) {
            let states = &mut all[lane * self.capacity..][..self.capacity];
            if self.has_masks_or_additives && states.iter().flatten().any(LayerState::is_stacked) {
                step_stacked(states, batch, lane);
                continue;
            }
            // If nothing will read the samples, a step on the fast path need not write them.
            let is_quiet = !has(batch.steps.has_open_events | batch.wanted, lane);
            let dt = batch.steps.dt[lane];
            let mut layers = states.iter_mut().map_while(Option::as_mut);
            if let Some(first) =
                layers.position(|it| !is_quiet || it.playback.try_fast_path(dt).is_none())
            {
                step_from(states, first, batch, lane);
            } else if !is_quiet {
                batch.listing.rewrite(lane);
            }
        }
    }
}

/// Writes the plan of an instance whose layers before `first` have taken their step.
#[inline(never)]
fn step_from(
    states: &mut [Option<LayerState>],
    first: usize,
    batch: &mut BatchWriter<'_>,
    lane: usize,
) {
    let mut plan = batch.plan(lane);
    for (index, layer) in states.iter_mut().map_while(Option::as_mut).enumerate() {
        let part = Contribution::plain(layer.weight);
        match index < first {
            true => layer.playback.list(plan.archive, part, &mut plan.samples),
            false => layer.playback.step_and_note_end(part, &mut plan),
        }
    }
}

/// Steps an instance's layers, of which some may be masked or additive.
#[inline(never)]
fn step_stacked(states: &mut [Option<LayerState>], batch: &mut BatchWriter<'_>, lane: usize) {
    let (mut stacking, mut plan) = (Stacking::default(), batch.plan(lane));
    for index in 0..states.len() {
        let part = stacking.next(plan.archive, states, index, plan.samples.masks);
        let Some(layer) = &mut states[index] else { break };
        layer.playback.step_and_note_end(part, &mut plan);
    }
}
