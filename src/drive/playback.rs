//! One clip being played, as a layer or by a player.

use throng_formats::Time;
use throng_formats::clips::LoopMode;

use crate::archive::Archive;
use crate::error::Result;
use crate::plan::{Motion, Plan, SampleList};
use crate::save::{Form, Reader, Writer};
use crate::time::{Course, Playhead, Rate, Travel};

#[derive(Clone, Copy, Default)]
pub(crate) struct Playback {
    playhead: Playhead,
    /// Playing forwards changes nothing but the pose and values until this position. Zero if that
    /// is not known, or never so.
    horizon: i64,
    pub(crate) rate: Rate,
    pub(crate) clip: u32,
    pub(crate) mode: LoopMode,
    /// Whether `mode` is the clip's and not the game's choice. A reload then takes the new clip's.
    pub(crate) follows_clip: bool,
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
        let (follows_clip, mode) = (mode.is_none(), mode.unwrap_or(stored.loop_mode));
        let playhead = Playhead::at(time.units(), Course { length: stored.length.units(), mode });
        let starting = time == if rate.0 < 0 { stored.length } else { Time::ZERO };
        Self { playhead, horizon: 0, rate, clip, mode, follows_clip, starting }
    }

    /// A clip at the end that it starts from. `reversed` says that the instance's own time runs
    /// backwards.
    pub(crate) fn starting(
        archive: &Archive,
        clip: u32,
        mode: Option<LoopMode>,
        rate: Rate,
        reversed: bool,
    ) -> Self {
        let time =
            if (rate.0 < 0) != reversed { archive.stored_clip(clip).length } else { Time::ZERO };
        Self { starting: true, ..Self::new(archive, clip, mode, time, rate) }
    }

    #[inline]
    pub(crate) fn write(&self, out: &mut Writer<'_>, archive: &Archive) {
        let Self { playhead, horizon: _, rate, clip, mode, follows_clip, starting } = *self;
        out.clip(archive, clip).put(mode).put(rate).put(playhead).put([starting, follows_clip]);
    }

    /// `None` if its clip is gone.
    #[inline]
    pub(crate) fn read(input: &mut Reader<'_>, archive: &Archive) -> Result<Option<Self>> {
        let (clip, mode, rate) = (input.clip(archive)?, input.get()?, input.get()?);
        let (playhead, [starting, follows_clip]): (Playhead, _) = (input.get()?, input.get()?);
        let clips_mode = clip.index.map(|clip| archive.stored_clip(clip).loop_mode);
        let new_mode = clips_mode.filter(|_| follows_clip && input.form == Form::Reload);
        let was = Course { length: clip.lengths[0], mode };
        let is = Course { length: clip.lengths[1], mode: new_mode.unwrap_or(mode) };
        input.possible(playhead.is_on(was, Rate::ONE), "a playhead")?;
        Ok(clip.index.map(|clip| Self {
            playhead: playhead.moved(was, is),
            horizon: 0,
            rate,
            clip,
            mode: is.mode,
            follows_clip,
            starting,
        }))
    }

    /// Adds its sample without moving it.
    pub(crate) fn show(&self, archive: &Archive, weight: f32, samples: &mut SampleList<'_>) {
        samples.push(self.clip, self.time(archive).units(), weight);
    }

    #[inline]
    pub(crate) fn course(&self, archive: &Archive) -> Course {
        Course { length: archive.stored_clip(self.clip).length.units(), mode: self.mode }
    }

    pub(crate) fn time(&self, archive: &Archive) -> Time {
        Time::from_units(self.playhead.position(self.course(archive)))
    }

    /// Holds it where it is, with no keys left to fire.
    pub(crate) fn freeze(&mut self) {
        (self.rate, self.starting) = (Rate(0), false);
    }

    /// Moves on by the plan's step, and adds itself to it. Returns the ground that it covered,
    /// unless there was nothing on it: no key, no end and no root motion.
    #[inline(always)]
    pub(crate) fn step(
        &mut self,
        weight: f32,
        event_weight: f32,
        plan: &mut Plan<'_>,
    ) -> Option<Travel> {
        // What an instance holds open is checked against its spans.
        if !plan.holding
            && let Some(time) = self.playhead.glide(plan.dt, self.rate, self.horizon)
        {
            plan.samples.push(self.clip, time, weight);
            return None;
        }
        Some(self.travel(weight, event_weight, plan))
    }

    #[inline(never)]
    fn travel(&mut self, weight: f32, event_weight: f32, plan: &mut Plan<'_>) -> Travel {
        let amount = i128::from(plan.dt.units()) * i128::from(self.rate.0);
        let mut travel = self.playhead.advance(amount, Rate::ONE, self.course(plan.archive));
        // Even a step too short to move has a direction, which says whether it enters a span.
        travel.backward |= travel.distance == 0.0 && (self.rate.0 < 0) != plan.reversed;
        let motion = Motion::Played { first: std::mem::take(&mut self.starting) };
        plan.add_clip(self.clip, travel, motion, weight, event_weight);

        let clip = plan.archive.stored_clip(self.clip);
        let next_key = clip.events.get(clip.events.partition_point(|key| key.at <= travel.to));
        let always_matters = clip.has_root_motion() || clip.has_children();
        self.horizon =
            if always_matters { 0 } else { next_key.map_or(clip.length.units(), |key| key.at) };
        travel
    }
}
