//! The playhead: scrubbing, playing, and previewing a cross-fade. None of it is an edit.

use super::{Editor, LivePose, refusal};
use crate::builder::time;
use crate::model::Clip;
use crate::{Diagnostic, Error, LoopMode, Time, pattern};

/// How far the playhead can be scrubbed, however short the timeline.
const REACH: Time = Time::from_secs(3600);

#[derive(Clone, Debug, Default)]
pub(super) struct Playback {
    playhead: Time,
    /// Where the playhead would be if the timeline had no end, which tells a ping-pong's direction.
    unfolded: Time,
    is_playing: bool,
    fade: Option<Fade>,
}

#[derive(Clone, Copy, Debug)]
struct Fade {
    /// An index into the model's clips.
    clip: usize,
    duration: Time,
    elapsed: Time,
}

impl Playback {
    pub(super) fn cancel_fade(&mut self) {
        self.fade = None;
    }
}

impl Editor {
    /// The time that is shown, and at which keys are set.
    pub fn playhead(&self) -> Time {
        self.playback.playhead
    }

    /// Whether [`advance`](Self::advance) moves the playhead, and edits are refused.
    pub fn is_playing(&self) -> bool {
        self.playback.is_playing
    }

    /// The pose at the playhead, with any cross-fade, and whatever has been [set](Self::set).
    pub fn pose(&self) -> LivePose {
        let model = &self.model;
        let mut pose = LivePose::of(model, self.clip(), self.playhead().min(self.length()));
        if let Some(Fade { clip, duration, elapsed }) = self.playback.fade {
            let next = LivePose::of(model, &model.clips[clip], fold(&model.clips[clip], elapsed));
            let share = if elapsed < duration {
                elapsed.as_secs_f64() / duration.as_secs_f64()
            } else {
                1.0
            };
            pose = pose.faded(next, share);
        }
        for (channel, value) in &self.posed {
            // Keying a component can settle a type that a posed value lacks. The value is then not
            // shown.
            _ = pose.put(model, channel, value);
        }
        pose
    }

    /// A warning if the playhead is past the end, where the end pose holds.
    pub fn warning(&self) -> Option<Diagnostic> {
        let (playhead, end) = (self.playhead(), self.length());
        let cause = || format!("the playhead is at {playhead:?}, past the end at {end:?}");
        (playhead > end).then(|| Diagnostic::in_clip(self.clip(), cause()))
    }

    /// Puts the playhead anywhere from 0 to an hour, or to the end of a longer timeline, and cancels
    /// any cross-fade. Playback goes on from there.
    ///
    /// # Errors
    /// If `seconds` is not a valid time.
    pub fn scrub(&mut self, seconds: f64) -> Result<(), Error> {
        let playhead = time(seconds).map_err(refusal)?.clamp(Time::ZERO, REACH.max(self.length()));
        self.playback = Playback { playhead, unfolded: playhead, fade: None, ..self.playback };
        self.posed.clear();
        Ok(())
    }

    /// Ends any drag, and plays from the playhead, or from the start if that is at the end.
    pub fn play(&mut self) {
        let is_over = self.playhead() > self.length() || has_ended(self.clip(), self.playhead());
        if is_over && !self.is_playing() && self.playback.fade.is_none() {
            self.playback.playhead = Time::ZERO;
        }
        self.start();
    }

    /// Holds the playhead, and any cross-fade.
    pub fn pause(&mut self) {
        self.playback.is_playing = false;
    }

    /// Plays on from the playhead while fading into another clip or timeline, as a player would.
    /// Without `seconds`, the fade takes as long as that clip says. The preview lasts until the
    /// next scrub or edit.
    ///
    /// # Errors
    /// If there is no such clip, or `seconds` is negative or not a time.
    pub fn preview_fade(&mut self, into: &str, seconds: Option<f64>) -> Result<(), Error> {
        let names = self.model.clips.iter().map(|clip| clip.name.as_str());
        let clip = pattern::find("clip", into, names).map_err(refusal)?;
        let links = &self.model.clips[clip].links;
        let pair = links.fades_from.iter().rfind(|(from, _)| *from == self.timeline().name);
        let usual = pair.map(|pair| pair.1).or(links.fade).unwrap_or_default();
        let duration = seconds.map_or(Ok(usual), duration)?;
        self.playback.playhead = self.playhead().min(self.length());
        self.playback.fade = Some(Fade { clip, duration, elapsed: Time::ZERO });
        self.start();
        Ok(())
    }

    /// Moves playback on, if it is under way. It loops as the timeline does, or else pauses at the
    /// end. In a cross-fade, it is the incoming clip's end that counts.
    ///
    /// # Errors
    /// If `seconds` is negative or not a time.
    pub fn advance(&mut self, seconds: f64) -> Result<(), Error> {
        let dt = duration(seconds)?;
        if !self.is_playing() {
            return Ok(());
        }
        let unfolded = self.playback.unfolded + dt;
        let fade = self.playback.fade.map(|fade| Fade { elapsed: fade.elapsed + dt, ..fade });
        let is_over = match fade {
            Some(it) => {
                it.elapsed >= it.duration && has_ended(&self.model.clips[it.clip], it.elapsed)
            }
            None => has_ended(self.clip(), unfolded),
        };
        let playhead = fold(self.clip(), unfolded);
        self.playback = Playback { playhead, unfolded, is_playing: !is_over, fade };
        Ok(())
    }

    pub(super) fn require_paused(&self) -> Result<(), Error> {
        if self.is_playing() {
            Err(refusal("nothing can be edited during playback"))
        } else {
            Ok(())
        }
    }

    fn start(&mut self) {
        self.end_drag();
        self.posed.clear();
        if fold(self.clip(), self.playback.unfolded) != self.playhead() {
            self.playback.unfolded = self.playhead();
        }
        self.playback.is_playing = true;
    }
}

fn has_ended(clip: &Clip, played: Time) -> bool {
    clip.loop_mode == LoopMode::None && played >= clip.length
}

/// Where a clip's playhead is after playing for so long.
fn fold(clip: &Clip, played: Time) -> Time {
    let (played, length) = (played.units(), clip.length.units());
    Time::from_units(match clip.loop_mode {
        LoopMode::Linear if length > 0 => played % length,
        LoopMode::PingPong if length > 0 => length - (played % (2 * length) - length).abs(),
        _ => played.min(length),
    })
}

fn duration(seconds: f64) -> Result<Time, Error> {
    match time(seconds).map_err(refusal)? {
        time if time < Time::ZERO => Err(refusal(format_args!("{time:?} is negative"))),
        time => Ok(time),
    }
}
