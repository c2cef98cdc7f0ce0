//! The drivers' part of a step: the base writes the plan, and the overlays then cover it.

use throng_formats::Time;

use super::base::BaseJob;
use super::follow::Follow;
use super::montage::MontageStack;
use super::{Drivers, Follower};
use crate::jobs::{BATCH, Jobs};
use crate::plan::{BatchPlan, Contribution, SeekMode, Uncovered};
use crate::pool::{Pool, PoolShare};

/// One job's share of what writes plans.
pub(crate) trait BatchDriver: Send {
    /// A bit for each slot of a batch whose base has nothing to do.
    fn idle(&self, _first_slot: usize) -> u64 {
        0
    }

    /// A bit for each slot of a batch that has montages, which play on whatever its base does.
    fn overlaid(&self, _first_slot: usize) -> u64 {
        0
    }

    /// Moves some `lanes` on, and writes their plans. The base of the `paused` ones stands still.
    fn step(&mut self, lanes: u64, paused: u64, batch: &mut BatchPlan<'_>);
}

/// Some slots that their clocks move.
struct ClockJob<'a> {
    base: BaseJob<'a>,
    followers: &'a Pool<Follower>,
    montages: PoolShare<'a, MontageStack>,
}

/// A step that one instance takes by itself, which takes no time from its clock.
pub(crate) enum SoloStep {
    /// A player shows the clip that it has just been given.
    Apply,
    /// A player jumps to a time of its clip.
    Seek(Time, SeekMode),
    /// A child goes with its parent.
    Follow(Follow),
}

struct SoloJob<'a> {
    drivers: &'a mut Drivers,
    step: &'a SoloStep,
}

impl Drivers {
    /// Each job's share of the slots.
    pub(crate) fn jobs(
        &mut self,
        jobs: Jobs,
    ) -> impl ExactSizeIterator<Item = impl BatchDriver> + Send {
        let (mut base, mut montages, followers) =
            (self.base.job(jobs.count()), self.montages.share(), &self.followers);
        jobs.ranges().map(move |slots| ClockJob {
            base: base.split_before(slots.end),
            followers,
            montages: montages.split_before(slots.end),
        })
    }

    /// The job of one instance, which is the first lane of its batch.
    pub(crate) fn solo_job<'a>(&'a mut self, step: &'a SoloStep) -> impl BatchDriver {
        SoloJob { drivers: self, step }
    }
}

impl BatchDriver for ClockJob<'_> {
    #[inline]
    fn idle(&self, first_slot: usize) -> u64 {
        self.base.idle(first_slot)
    }

    #[inline]
    fn overlaid(&self, first_slot: usize) -> u64 {
        self.montages.lanes(first_slot)
    }

    #[inline]
    fn step(&mut self, lanes: u64, paused: u64, batch: &mut BatchPlan<'_>) {
        let overlaid = lanes & self.overlaid(batch.first_slot);
        batch.wanted |= overlaid;
        self.base.step(lanes & !paused, paused, batch);
        if overlaid != 0 {
            self.step_overlays(overlaid, paused, batch);
        }
    }
}

impl ClockJob<'_> {
    #[inline(never)]
    fn step_overlays(&mut self, lanes: u64, paused: u64, batch: &mut BatchPlan<'_>) {
        let (archive, first_slot) = (batch.archive, batch.first_slot);
        for (lane, Follower { followed, .. }) in self.followers.batch(first_slot, paused) {
            let mut plan = batch.plan(lane);
            followed.playback.list(archive, Contribution::FULL, &mut plan.samples);
            plan.hold_listed(0);
        }
        let mut left = [Uncovered::ALL; BATCH];
        for (lane, stack) in self.montages.batch_mut(first_slot, lanes) {
            stack.weigh(&mut batch.append(lane));
            left[lane] = stack.uncovered(archive, &mut batch.listing.masks);
        }
        batch.cover(lanes, &left);
        for (lane, stack) in self.montages.batch_mut(first_slot, lanes) {
            stack.step(&mut batch.append(lane));
        }
    }
}

impl BatchDriver for SoloJob<'_> {
    fn step(&mut self, _lanes: u64, _paused: u64, batch: &mut BatchPlan<'_>) {
        let (Drivers { base, followers, montages, slots, .. }, slot) =
            (&mut *self.drivers, batch.first_slot);
        if let Ok(players) = base.players_mut() {
            players.step_alone(self.step, batch);
        } else if let SoloStep::Follow(follow) = self.step {
            let followed = follow.step(&mut batch.plan(0));
            *followers.entry(slot, *slots) = Follower { followed, is_due: false };
        }
        // Montages go by the clock, so they stand still in this step.
        if let Some(stack) = montages.get(slot) {
            let left = stack.uncovered(batch.archive, &mut batch.listing.masks);
            batch.cover(1, &[left; BATCH]);
            let mut plan = batch.append(0);
            let first = plan.samples.len();
            stack.list(plan.archive, &mut plan.samples);
            plan.hold_listed(first);
        }
    }
}
