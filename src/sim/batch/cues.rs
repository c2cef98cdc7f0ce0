//! The last stage of a batch's step, which finds the cues for its events.

use super::{Batch, JobScratch, Stages};
use crate::batch::{BATCH, each};
use crate::events::Quota;

impl Stages<'_> {
    #[inline(never)]
    pub(super) fn find_cues(&self, scratch: &mut JobScratch, batch: &Batch) {
        let JobScratch { listing, intervals, notes, finder, .. } = scratch;
        if self.variety.mirror().is_some() {
            let mirrored = intervals.iter_mut().filter(|it| self.variety.is_mirrored(it.slot));
            mirrored.for_each(|interval| interval.track = self.archive.mirrored(interval.track));
        }
        let lane_bit = |slot: usize| 1_u64 << (slot - batch.first_slot);
        let moved = intervals.iter().fold(0, |lanes, interval| lanes | lane_bit(interval.slot));
        let ended = notes.endings.iter().fold(0, |lanes, &(slot, _)| lanes | lane_bit(slot));
        let open = if self.events.open.is_empty() {
            0
        } else {
            self.events.open.lanes_with_any(batch.first_slot)
        };

        let mut quota = Quota::new(self.keys_per_batch, moved.count_ones() as usize);
        let mut rest = intervals.as_slice();
        for lane in each((moved | ended | open) & u64::MAX >> (BATCH - batch.in_job.len())) {
            let (slot, has) = (batch.first_slot + lane, |lanes: u64| lanes >> lane & 1 != 0);
            let count = rest.iter().take_while(|interval| interval.slot == slot).count();
            let own = rest.split_off(..count).unwrap_or_default();
            let first_cue = finder.cues.len();
            if has(open) {
                finder.review(
                    self.archive,
                    &self.events.open,
                    slot,
                    has(batch.lanes).then_some(own),
                    &listing.masks,
                );
            }
            if has(moved) {
                finder.find_keys(
                    self.archive,
                    &self.events.settings,
                    own,
                    listing,
                    lane,
                    &mut quota,
                );
            }
            if has(ended) {
                notes
                    .endings
                    .iter()
                    .filter(|it| it.0 == slot)
                    .for_each(|it| finder.end(slot, it.1));
            }
            finder.classify(self.events, first_cue, has(open));
        }
    }
}
