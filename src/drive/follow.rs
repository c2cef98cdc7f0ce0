//! Sub-animation: a child's clip is at its parent's time, less the time of the key that set it
//! going. Nothing is remembered between steps, so that holds after any seek, loop or reversal.

use throng_formats::Time;
use throng_formats::clips::{ChildTrack, LoopMode};

use super::playback::Playback;
use crate::plan::{Contribution, Ending, Motion, PlanWriter, SeekMode};
use crate::time::{Leg, Playhead, Rate};

/// A part of the parent's step in which one key of a sub-animation track rules.
#[derive(Clone, Copy)]
pub(crate) struct KeyRun {
    /// `None` if the key stops the child.
    pub(crate) clip: Option<u32>,
    /// In time since the key.
    from: Time,
    to: Time,
    backward: bool,
    /// Whether the parent came into it by passing the key, or by a jump.
    pub(crate) entered: bool,
}

/// The stretches of one leg, in the order that the parent went through them.
pub(crate) fn key_runs(track: &ChildTrack, leg: Leg) -> impl Iterator<Item = KeyRun> {
    let (low, high) =
        (Time::from_units(leg.from.min(leg.to)), Time::from_units(leg.from.max(leg.to)));
    let keys = &track.keys;
    let ruling = keys.partition_point(|key| key.0 <= low).saturating_sub(1)
        ..keys.partition_point(|key| key.0 <= high);
    let count = ruling.len();
    (0..count).map(move |nth| {
        let index = ruling.start + if leg.backward { count - 1 - nth } else { nth };
        let (at, clip) = keys[index];
        let start = low.max(at) - at;
        let end = keys.get(index + 1).map_or(high, |next| high.min(next.0)) - at;
        let (from, to) = if leg.backward { (end, start) } else { (start, end) };
        let entered = leg.lands || nth > 0 || !leg.backward && at > low;
        KeyRun { clip, from, to, backward: leg.backward, entered }
    })
}

/// A step in which a child goes through a stretch of `clip`.
pub(crate) struct Follow {
    pub(crate) clip: u32,
    pub(crate) run: KeyRun,
    /// Of the parent.
    pub(crate) motion: Motion,
}

/// Where such a step leaves a child.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChildPlayback {
    pub(super) playback: Playback,
    /// Whether it is at the end of a clip that does not loop.
    pub(super) has_ended: bool,
}

impl Follow {
    /// `ending` gives what is to be reported if the clip plays to its end.
    pub(super) fn step(
        &self,
        plan: &mut PlanWriter<'_>,
        ending: impl FnOnce(u32, Time) -> Option<Ending>,
    ) -> ChildPlayback {
        let (clip, archive) = (self.clip, plan.archive);
        let KeyRun { mut from, mut to, backward, entered, .. } = self.run;
        let (length, mode) =
            (archive.stored_clip(clip).length, archive.stored_clip(clip).loop_mode);
        let ends = mode == LoopMode::None && to >= length;
        let finishes = ends && (from < length || entered && from == Time::ZERO);
        let mut starting = entered;
        if mode == LoopMode::None {
            // Coming back from beyond its end, the clip starts when the parent gets there.
            starting = if from > length { to <= length } else { entered };
            (from, to) = (from.min(length), to.min(length));
        }
        // On a loop, exactly one length in is the start of the second lap.
        let lap = |time| if mode == LoopMode::Linear && time == length { Time::ZERO } else { time };
        let mut playback = Playback::new(archive, clip, None, lap(to), Rate(Rate::ONE));
        playback.starting = false;

        (plan.dt, plan.reversed) = (to - from, false);
        let (course, distance) = (playback.course(archive), plan.dt.units().into());
        let mut sweep = Playhead::at(lap(from).units(), course).advance(distance, 1, course);
        sweep.backward |= backward && from == to;
        let motion = match self.motion {
            Motion::Played { .. } => Motion::Played { first: starting },
            Motion::Sought(SeekMode::Replay) if starting => {
                // From just before, so as to cross the keys that it starts on.
                sweep.from += if sweep.backward { 1 } else { -1 };
                self.motion
            }
            Motion::Sought(_) => self.motion,
        };
        plan.add_clip(clip, sweep, motion, Contribution::FULL, 1.0);
        if finishes
            && matches!(self.motion, Motion::Played { .. })
            && let Some(ending) = ending(clip, length)
        {
            plan.end(ending);
        }
        ChildPlayback { playback, has_ended: ends }
    }
}
