//! One job's share of a crowd that graphs drive.

use super::Graph;
use super::instance_view::InstanceView;
use super::instances::{GraphChoice, lanes_choosing};
use super::memory::{Word, batch_words};
use super::nodes::ConditionCache;
use super::parameters::ParameterValues;
use super::walk::Stepper;
use crate::batch::BATCH;
use crate::drive::playback::Playback;
use crate::jobs::Share;
use crate::plan::{BatchWriter, Contribution};
use crate::pool::PoolShare;

pub(crate) struct GraphJob<'a> {
    pub(super) graphs: &'a [Graph],
    pub(super) parameters: ParameterValues<'a>,
    pub(super) choices: &'a [GraphChoice],
    pub(super) words_per_slot: usize,
    pub(super) words: Share<'a, Word>,
    pub(super) clips: PoolShare<'a, Playback>,
    /// The first is this job's. The others are for those that have yet to be split off.
    pub(super) conditions: &'a mut [ConditionCache],
}

impl GraphJob<'_> {
    pub(crate) fn split_before(&mut self, slot: usize) -> Self {
        Self {
            words: self.words.split_before(slot.div_ceil(BATCH) * self.words_per_slot),
            clips: self.clips.split_before(slot),
            conditions: self.conditions.split_off_mut(..1).unwrap_or_default(),
            ..*self
        }
    }

    pub(crate) fn step(&mut self, lanes: u64, batch: &mut BatchWriter<'_>) {
        let first_slot = batch.first_slot;
        for (choice, graph) in self.graphs.iter().enumerate() {
            let lanes = lanes & lanes_choosing(self.choices, first_slot, choice);
            if lanes != 0 {
                let words = self.words.range_mut(batch_words(first_slot, self.words_per_slot));
                let instance = InstanceView::new(graph, self.parameters, words, first_slot);
                let conditions = &mut self.conditions[0];
                Stepper { instance, batch, conditions, exits: None }.step(lanes);
            }
        }
        for (lane, playback) in self.clips.batch_mut(first_slot, lanes) {
            playback.step_and_note_end(Contribution::FULL, &mut batch.plan(lane));
        }
    }
}
