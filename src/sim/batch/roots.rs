//! The stage of a batch's step that turns its plan into root motion.

use super::{Batch, Job, JobScratch, Stages};
use crate::batch::{BATCH, each};
use crate::drive::DriverJob;
use crate::plan::Listing;
use crate::root_motion::{RootMotion, add_intervals, add_slides, vary};
use crate::simd::{prefetch, vectorised};
use crate::warp;

impl Stages<'_> {
    #[inline(never)]
    pub(super) fn move_roots(
        &self,
        job: &mut Job<'_, '_, impl DriverJob>,
        batch: &Batch,
        warped: u64,
    ) {
        let JobScratch { listing: Listing { masks, .. }, intervals, slides, .. } = &*job.scratch;
        let moved = &mut job.moved.tail_mut(batch.first_slot / BATCH)[0];
        if self.times.is_some() {
            let (own, later) =
                job.root_motion[batch.in_job.start..].split_at_mut(batch.in_job.len());
            // The next batch is likely to move as much as this one did.
            if moved.count_ones() > BATCH as u32 / 4 {
                prefetch(&later[..later.len().min(BATCH)]);
                own.fill(RootMotion::NONE);
            } else {
                // A restore may have taken some of the slots away.
                let len = own.len();
                each(*moved)
                    .take_while(|&lane| lane < len)
                    .for_each(|lane| own[lane] = RootMotion::NONE);
            }
            *moved = 0;
        }
        let slots =
            intervals.iter().map(|it| it.slot).chain(slides.iter().map(|it| it.slot as usize));
        *moved = slots.fold(*moved, |lanes, slot| lanes | 1 << (slot % BATCH));
        *moved |= warped << (batch.first_slot % BATCH);
        // An instance that is stepped by itself adds to motion that has been varied and warped already.
        let earlier = self
            .times
            .is_none()
            .then(|| std::mem::replace(&mut job.root_motion[0], RootMotion::NONE));
        for own in intervals.chunk_by(|a, b| a.slot == b.slot) {
            let motion = &mut job.root_motion[own[0].slot - job.slots.start];
            add_intervals(motion, self.archive, own, masks, self.root_space);
        }
        vectorised(
            #[inline(always)]
            || add_slides(job.root_motion, job.slots.start, self.archive, slides, masks),
        );
        if self.variety.changes_bodies() {
            let lanes = if earlier.is_some() {
                1
            } else {
                *moved & self.variety.changed_bodies(batch.first_slot)
            };
            for lane in each(lanes) {
                let RootMotion { rotation, translation, .. } =
                    &mut job.root_motion[batch.in_job.start + lane];
                vary(rotation, translation, self.variety, batch.first_slot + lane);
            }
        }
        let mut rest = intervals.as_slice();
        for lane in each(warped) {
            let slot = batch.first_slot + lane;
            rest = &rest[rest.partition_point(|it| it.slot < slot)..];
            let intervals = &rest[..rest.partition_point(|it| it.slot == slot)];
            if let Some(warp) = job.warps.get_mut(slot) {
                let step =
                    warp::Step { archive: self.archive, variety: self.variety, slot, intervals };
                warp.bend(&step, &mut job.root_motion[batch.in_job.start + lane]);
            }
        }
        if let Some(earlier) = earlier.filter(|&earlier| earlier != RootMotion::NONE) {
            job.root_motion[0] = earlier.then(job.root_motion[0], self.root_space);
        }
    }
}
