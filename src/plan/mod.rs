//! What a step decided. Drivers write the plan; poses, events and root motion read it, and know
//! nothing of how it came about.

mod deciding;
mod layering;
mod samples;
mod transitions;

use std::ops::{Range, RangeInclusive};

use throng_formats::Time;
use throng_formats::clips::Clip;
use throng_formats::events::EventKey;

pub(crate) use self::deciding::{BatchPlan, Decider, Driver, Outcome, Step};
pub(crate) use self::layering::{Layering, Mask, Masks};
pub(crate) use self::samples::{Sample, SampleList, SampleSource, SampleView, Samples};
pub(crate) use self::transitions::TransitionRecord;
pub use self::transitions::{ChangeCause, StateChange};
use crate::archive::{Archive, Track};
use crate::ids::StateId;
use crate::save::tags;
use crate::time::Travel;

/// Far beyond any use, and small enough that the square of a sum of weights is finite.
pub(crate) const MAX_WEIGHT: f32 = 1e6;

/// The ground that one instance covered in a step, on a track with events or root motion.
/// An instance's spans are listed together, in the order of its inputs.
#[derive(Clone, Copy)]
pub(crate) struct Interval {
    pub(crate) slot: usize,
    pub(crate) track: Track,
    pub(crate) travel: Travel,
    pub(crate) weight: f32,
    /// The size of `weight`, but never quite zero at either end of a fade.
    pub(crate) event_weight: f32,
    pub(crate) layering: Layering,
    pub(crate) motion: Motion,
    /// How long the instance's step was, in time units.
    pub(crate) duration: f64,
    /// Which of the instance's samples are its own.
    samples: [u16; 2],
}

/// The usual kind of root motion: from one time of a clip to another, with no seam between and no
/// turn. It needs no span, and can be added up in any order.
#[derive(Clone, Copy)]
pub(crate) struct Slide {
    pub(crate) slot: u32,
    pub(crate) clip: u32,
    pub(crate) times: [i64; 2],
    pub(crate) weight: f32,
    pub(crate) mask: Mask,
}

impl Travel {
    /// Whether its root motion is left to a [`Slide`].
    #[inline]
    pub(crate) fn is_slide_of(&self, clip: &Clip) -> bool {
        self.wraps == 0 && clip.only_slides()
    }
}

/// How a playhead came to cover a span.
#[derive(Clone, Copy)]
pub(crate) enum Motion {
    /// By playing. A clip's `first` step also fires the keys that it starts on.
    Played { first: bool },
    /// By a jump, which moves no root.
    Sought(SeekMode),
}

impl Interval {
    #[inline]
    pub(crate) fn samples(&self) -> Range<usize> {
        self.samples[0].into()..self.samples[1].into()
    }

    /// Whether it carries on a stay between two keys. If it plays out of them, they end the stay.
    pub(crate) fn stays_within(&self, keys: RangeInclusive<i64>) -> bool {
        match self.motion {
            Motion::Played { first } => !first && keys.contains(&self.travel.from),
            Motion::Sought(SeekMode::Replay) => keys.contains(&self.travel.from),
            // It begins again whatever covers its target.
            Motion::Sought(SeekMode::LastKey) => false,
            Motion::Sought(_) => (*keys.start()..*keys.end()).contains(&self.travel.to),
        }
    }
}

/// One instance's step, being written.
pub(crate) struct Plan<'a> {
    pub(crate) archive: &'a Archive,
    pub(crate) slot: usize,
    /// In the instance's own time, which may run backwards.
    pub(crate) dt: Time,
    /// Whether that time runs backwards, even if this step takes none.
    pub(crate) reversed: bool,
    /// Whether it has a span open or a voice playing.
    pub(crate) holding: bool,
    pub(crate) samples: SampleList<'a>,
    pub(crate) slides: &'a mut Vec<Slide>,
    pub(crate) spans: &'a mut Vec<Interval>,
    pub(crate) notes: &'a mut Notes,
}

/// What drivers leave for later stages to act on.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) hops: Vec<TransitionRecord>,
    /// The slot and the column of each trigger or request that has been used.
    pub(crate) spent: Vec<(u32, u32)>,
    /// The spans that sub-animations follow.
    pub(crate) leading: Vec<Interval>,
    /// For each instance of the batch that finished, the clip and the end of it.
    pub(crate) finishes: Vec<(u32, Time)>,
}

impl Plan<'_> {
    /// Adds a clip's sample, and its span if that can cause anything but a new pose.
    #[inline(always)]
    pub(crate) fn add_clip(
        &mut self,
        clip: u32,
        travel: Travel,
        motion: Motion,
        weight: f32,
        event_weight: f32,
    ) {
        let first_sample = self.samples.len();
        self.samples.push(clip, travel.to, weight);
        let stored = self.archive.stored_clip(clip);
        let moves_root = stored.has_root_motion() && matches!(motion, Motion::Played { .. });
        let slides = moves_root && travel.is_slide_of(stored);
        if slides {
            let (slot, mask) = (self.slot as u32, self.samples.layering.mask);
            self.slides.push(Slide { slot, clip, times: [travel.from, travel.to], weight, mask });
        }
        if moves_root != slides
            || stored.has_children()
            || self.may_cue(&stored.events, &travel, motion)
        {
            let samples = [first_sample, self.samples.len()];
            self.add_span(Track::Clip(clip), travel, motion, [weight, event_weight], samples);
        }
    }

    /// Adds the span of a state's own events, if that can cause any, ahead of its so many `clips`.
    #[inline(always)]
    pub(crate) fn add_state(
        &mut self,
        state: StateId,
        travel: Travel,
        motion: Motion,
        weights: [f32; 2],
        clips: impl FnOnce() -> usize,
    ) {
        if self.may_cue(self.archive.events(Track::State(state)), &travel, motion) {
            let (first, clips) = (self.samples.len(), if weights[0] == 0.0 { 0 } else { clips() });
            self.add_span(
                Track::State(state),
                travel,
                motion,
                weights,
                [first, first + clips as u16],
            );
        }
    }

    /// Nearly every step stays between two keys, and so has nothing to say to the event stage.
    #[inline(always)]
    fn may_cue(&self, keys: &[EventKey], travel: &Travel, motion: Motion) -> bool {
        let is_plain =
            !self.holding && travel.wraps == 0 && matches!(motion, Motion::Played { .. });
        let (low, high) = (travel.from.min(travel.to), travel.from.max(travel.to));
        let is_passed = |key: &EventKey| key.at <= high;
        !keys.is_empty()
            && (!is_plain
                || keys.get(keys.partition_point(|key| key.at < low)).is_some_and(is_passed))
    }

    pub(crate) fn finish(&mut self, clip: u32, at: Time) -> Outcome {
        self.notes.finishes.push((clip, at));
        Outcome::Finished
    }

    /// Has the sub-animations of `clip`, which was the last added, follow it.
    #[inline]
    pub(crate) fn lead_with(&mut self, clip: u32) {
        if self.archive.stored_clip(clip).has_children() {
            self.notes.leading.extend(self.spans.last());
        }
    }

    #[inline(always)]
    fn add_span(
        &mut self,
        track: Track,
        travel: Travel,
        motion: Motion,
        [weight, event_weight]: [f32; 2],
        samples: [u16; 2],
    ) {
        let (slot, duration) = (self.slot, self.dt.units().abs() as f64);
        self.spans.push(Interval {
            slot,
            track,
            travel,
            weight,
            event_weight,
            layering: self.samples.layering,
            motion,
            duration,
            samples,
        });
    }
}

/// Which keys a [`seek`](crate::Crowd::seek) fires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SeekMode {
    /// On each track, the last key at or before the target. Sounds that cover the target start
    /// part-way, and spans that cover it begin.
    #[default]
    LastKey,
    /// None.
    Silent,
    /// Every call and span between here and the target. Sounds are as for `LastKey`.
    Replay,
}

tags! {
    SeekMode: Self::LastKey, Self::Silent, Self::Replay;
}
