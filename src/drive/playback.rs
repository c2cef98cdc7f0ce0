//! One clip being played, by a layer, a player or a montage.

use throng_formats::Time;
use throng_formats::clips::LoopMode;

use crate::archive::Archive;
use crate::error::Result;
use crate::plan::{Contribution, Motion, PlanWriter, SampleList};
use crate::save::{Reader, Writer};
use crate::time::{Course, Playhead, Progress, Rate, Sweep, next_key};

#[derive(Clone, Copy, Default)]
pub(crate) struct Playback {
    playhead: Playhead,
    /// Playing forwards changes nothing but the pose and values until this position. Zero if that
    /// is not known, or never so.
    next_event: i64,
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
        Self { playhead, next_event: 0, rate, clip, mode, follows_clip, starting }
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
        let Self { playhead, next_event: _, rate, clip, mode, follows_clip, starting } = *self;
        out.clip(archive, clip).put(mode).put(rate).put(playhead).put([starting, follows_clip]);
    }

    /// `None` if its clip is gone.
    #[inline]
    pub(crate) fn read(input: &mut Reader<'_>, archive: &Archive) -> Result<Option<Self>> {
        let (clip, mode, rate) = (input.clip(archive)?, input.get()?, input.get()?);
        let (playhead, [starting, follows_clip]): (Playhead, _) = (input.get()?, input.get()?);
        let clips_mode = clip.index.map(|clip| archive.stored_clip(clip).loop_mode);
        let new_mode = clips_mode.filter(|_| follows_clip && input.form.is_by_name());
        let was = Course { length: clip.lengths[0], mode };
        let is = Course { length: clip.lengths[1], mode: new_mode.unwrap_or(mode) };
        input.require(playhead.is_on(was, Rate::ONE), "a playhead")?;
        Ok(clip.index.map(|clip| Self {
            playhead: playhead.moved(was, is),
            next_event: 0,
            rate,
            clip,
            mode: is.mode,
            follows_clip,
            starting,
        }))
    }

    /// Lists its sample where it stands.
    #[inline]
    pub(crate) fn list(&self, archive: &Archive, part: Contribution, samples: &mut SampleList<'_>) {
        samples.push(self.clip, self.time(archive).units(), part);
    }

    #[inline]
    pub(crate) fn course(&self, archive: &Archive) -> Course {
        Course { length: archive.stored_clip(self.clip).length.units(), mode: self.mode }
    }

    #[inline]
    pub(crate) fn time(&self, archive: &Archive) -> Time {
        Time::from_units(match self.mode {
            LoopMode::PingPong => self.playhead.position(self.course(archive)),
            _ => self.playhead.unfolded,
        })
    }

    pub(crate) fn progress(&self, archive: &Archive) -> Progress {
        let length = self.course(archive).length.max(1) as f64;
        let phase = self.time(archive).units() as f64 / length;
        Progress { phase, rate: self.rate.factor() / length, loops: self.mode == LoopMode::Linear }
    }

    /// Holds it where it is, with no keys left to fire.
    pub(crate) fn freeze(&mut self) {
        (self.rate, self.starting) = (Rate(0), false);
    }

    /// Moves on, and returns its new time, if that passes no key and no end.
    #[inline(always)]
    pub(crate) fn try_fast_path(&mut self, dt: Time) -> Option<i64> {
        self.playhead.advance_until(dt, self.rate, self.next_event)
    }

    /// Moves on by the plan's step, and adds itself to the plan. Returns the ground that it covered,
    /// unless there was nothing on it: no key, no end and no root motion.
    #[inline(always)]
    pub(crate) fn step(
        &mut self,
        part: Contribution,
        event_weight: f32,
        plan: &mut PlanWriter<'_>,
    ) -> Option<Sweep> {
        if !plan.has_open_events
            && let Some(time) = self.try_fast_path(plan.dt)
        {
            plan.samples.push(self.clip, time, part);
            return None;
        }
        Some(self.full_step(part, event_weight, plan))
    }

    /// The step of a clip whose end matters only to a game that has asked to hear of it.
    #[inline(always)]
    pub(crate) fn step_and_note_end(&mut self, part: Contribution, plan: &mut PlanWriter<'_>) {
        let motion = Motion::Played { first: self.starting };
        if let Some(sweep) = self.step(part, part.weight, plan).filter(|_| plan.reports_ends) {
            plan.note_clip_end(self.clip, &sweep, motion);
        }
    }

    #[inline(never)]
    fn full_step(
        &mut self,
        part: Contribution,
        event_weight: f32,
        plan: &mut PlanWriter<'_>,
    ) -> Sweep {
        let amount = i128::from(plan.dt.units()) * i128::from(self.rate.0);
        let mut sweep = self.playhead.advance(amount, Rate::ONE, self.course(plan.archive));
        // Even a step too short to move has a direction, which says whether it enters a span.
        sweep.backward |= sweep.distance == 0.0 && (self.rate.0 < 0) != plan.reversed;
        let motion = Motion::Played { first: std::mem::take(&mut self.starting) };
        plan.add_clip(self.clip, sweep, motion, part, event_weight);

        let clip = plan.archive.stored_clip(self.clip);
        let is_capturing = sweep.to < clip.capture().units();
        self.next_event = match clip.has_root_motion() || clip.has_children() || is_capturing {
            true => 0,
            false => next_key(&clip.events, sweep.to).unwrap_or(clip.length.units()),
        };
        sweep
    }
}
