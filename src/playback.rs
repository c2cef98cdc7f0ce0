//! One clip being played, as a layer or by a player.

use crate::plan::{Motion, Plan};
use crate::playhead::{Course, Playhead, Rate, Travel};
use crate::{Archive, LoopMode, Time};

#[derive(Clone, Copy, Default)]
pub(crate) struct Playback {
    playhead: Playhead,
    pub(crate) rate: Rate,
    pub(crate) clip: u32,
    pub(crate) mode: LoopMode,
    /// Whether it has yet to take its first step from the start of its clip.
    pub(crate) starting: bool,
}

impl Playback {
    /// A clip at a time, which is clamped or wrapped. It starts there if that is the end of the
    /// clip that `rate` leads away from.
    pub(crate) fn new(
        archive: &Archive,
        clip: u32,
        mode: Option<LoopMode>,
        time: Time,
        rate: Rate,
    ) -> Self {
        let stored = archive.stored_clip(clip);
        let mode = mode.unwrap_or(stored.loop_mode);
        let playhead = Playhead::at(time.units(), Course { length: stored.length.units(), mode });
        let starting = time == if rate.0 < 0 { stored.length } else { Time::ZERO };
        Self { playhead, rate, clip, mode, starting }
    }

    #[inline]
    pub(crate) fn course(&self, archive: &Archive) -> Course {
        Course { length: archive.stored_clip(self.clip).length.units(), mode: self.mode }
    }

    pub(crate) fn time(&self, archive: &Archive) -> Time {
        Time::from_units(self.playhead.position(self.course(archive)))
    }

    /// Moves on by the plan's step, and adds itself to it.
    #[inline(always)]
    pub(crate) fn step(&mut self, weight: f32, event_weight: f32, plan: &mut Plan<'_>) -> Travel {
        let amount = i128::from(plan.dt.units()) * i128::from(self.rate.0);
        let mut travel = self.playhead.advance(amount, Rate::ONE, self.course(plan.archive));
        // Even a step too short to move has a direction, which says whether it enters a span.
        travel.backward |= travel.distance == 0.0 && self.rate.0 < 0;
        let motion = Motion::Played { first: std::mem::take(&mut self.starting) };
        plan.add_clip(self.clip, travel, motion, weight, event_weight);
        travel
    }
}
