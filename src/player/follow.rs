//! Sub-animation: a child's player is at its parent's time, less the time of the key that set it
//! going. Nothing is remembered between steps, so that holds after any seek, loop or reversal.

use throng_formats::clips::ChildTrack;

use super::{Player, Status};
use crate::fade::CrossFade;
use crate::plan::{Driver, Motion, Outcome, Plan};
use crate::playback::Playback;
use crate::playhead::{Leg, Rate, Travel};
use crate::{LoopMode, Time};

/// A part of the parent's step in which one key of a sub-animation track rules.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    /// `None` if the key stops the child.
    pub(crate) clip: Option<u32>,
    /// In time since the key.
    from: Time,
    to: Time,
    /// Whether the parent came into it by passing the key, or by a jump.
    pub(crate) entered: bool,
}

/// The stretches of one leg, in the order that the parent went through them.
pub(crate) fn stretches(track: &ChildTrack, leg: Leg) -> impl Iterator<Item = Stretch> {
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
        Stretch { clip, from, to, entered: leg.lands || nth > 0 || !leg.backward && at > low }
    })
}

/// A step in which a child goes through a stretch of `clip`.
pub(crate) struct Follow {
    pub(crate) clip: u32,
    pub(crate) stretch: Stretch,
    /// Of the parent.
    pub(crate) motion: Motion,
}

impl Driver for Follow {
    type State = Player;

    fn step(&self, states: &mut [Player], plan: &mut Plan<'_>) -> Outcome {
        let (clip, archive) = (self.clip, plan.archive);
        let Stretch { mut from, mut to, entered, .. } = self.stretch;
        let (length, mode) =
            (archive.stored_clip(clip).length, archive.stored_clip(clip).loop_mode);
        let ends = mode == LoopMode::None && to >= length;
        let finishes = ends && (from < length || entered && from == Time::ZERO);
        if mode == LoopMode::None {
            (from, to) = (from.min(length), to.min(length));
        }
        // On a loop, exactly one length in is the start of the second lap.
        let lapped = mode == LoopMode::Linear && from == length;
        let mut playback = Playback::new(
            archive,
            clip,
            None,
            if lapped { Time::ZERO } else { from },
            Rate(Rate::ONE),
        );
        playback.starting = entered && from == Time::ZERO;

        if let Motion::Sought(_) = self.motion {
            let travel = Travel::jump(playback.course(archive), 0, playback.time(archive).units());
            playback.starting = false;
            plan.add_clip(clip, travel, self.motion, 1.0, 1.0);
        } else {
            plan.dt = to - from;
            playback.step(1.0, 1.0, plan);
        }
        plan.lead_with(clip);

        let status = if ends { Status::Finished } else { Status::Playing };
        states[0] = Player { status, clips: CrossFade::new(playback), ..Player::new() };
        let played = matches!(self.motion, Motion::Played { .. });
        if finishes && played { Outcome::Finished { clip, at: length } } else { Outcome::Stepped }
    }
}
