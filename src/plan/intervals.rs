//! The ground that playheads covered in a step.

use std::ops::{Range, RangeInclusive};

use throng_formats::clips::Clip;

use super::contribution::{Contribution, Layering, Origin};
use super::masks::Mask;
use super::muted::Muted;
use crate::archive::Track;
use crate::save::tags;
use crate::time::Sweep;

/// The ground that one playhead covered, on a track that has events, root motion, sub-animations or a
/// capture.
#[derive(Clone, Copy)]
pub(crate) struct Interval {
    pub(crate) slot: usize,
    /// Its position among the intervals of its batch, as they were written.
    pub(crate) number: u32,
    pub(crate) track: Track,
    pub(crate) sweep: Sweep,
    pub(crate) weight: f32,
    /// The size of `weight`, but never quite zero at either end of a fade.
    pub(crate) event_weight: f32,
    pub(crate) layering: Layering,
    pub(super) origin: Origin,
    pub(crate) motion: Motion,
    /// How long the instance's step was, in time units.
    pub(crate) duration: f64,
    /// Which of the instance's samples are its own.
    pub(super) samples: [u16; 2],
    pub(crate) muted: Muted,
    /// Whether it only fires keys. The track's root motion is then in another interval, or has no weight.
    pub(crate) is_for_events: bool,
}

/// The usual kind of root motion: from one time of a clip to another, with no seam between and no
/// turn. It needs no interval, and can be added up in any order.
#[derive(Clone, Copy)]
pub(crate) struct Slide {
    pub(crate) slot: u32,
    pub(crate) clip: u32,
    pub(crate) times: [i64; 2],
    pub(crate) weight: f32,
    pub(crate) mask: Mask,
}

impl Slide {
    #[inline(always)]
    pub(crate) fn new(slot: usize, clip: u32, times: [i64; 2], part: Contribution) -> Self {
        Self { slot: slot as u32, clip, times, weight: part.weight, mask: part.layering.mask }
    }
}

/// How a playhead came to cover an interval.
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

    /// Whether the playhead was already between two keys, rather than jumping in. If it plays out
    /// of them, it passes one.
    pub(crate) fn stays_within(&self, keys: RangeInclusive<i64>) -> bool {
        match self.motion {
            Motion::Played { first } => !first && keys.contains(&self.sweep.from),
            Motion::Sought(SeekMode::Replay) => keys.contains(&self.sweep.from),
            // It begins again whatever covers its target.
            Motion::Sought(SeekMode::LastKey) => false,
            Motion::Sought(_) => (*keys.start()..*keys.end()).contains(&self.sweep.to),
        }
    }
}

impl Sweep {
    /// Whether its root motion is left to a [`Slide`].
    #[inline]
    pub(crate) fn is_slide_of(&self, clip: &Clip) -> bool {
        self.wraps == 0 && clip.only_slides()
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
