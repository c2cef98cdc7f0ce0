//! Cues: what one instance's step means for its events. Jobs find them in parallel.

use throng_formats::Time;
use throng_formats::events::EventKey;

use super::keys::Passed;
use super::limits::MAX_PER_STEP;
use super::open::EntryId;
use super::plain::Run;
use crate::archive::{Archive, Track};
use crate::plan::{Ending, Interval, Masks, Motion};

/// Something for the stage to act on.
#[derive(Clone, Copy)]
pub(crate) struct Cue {
    pub(crate) slot: u32,
    pub(super) weight: f32,
    pub(super) kind: CueKind,
}

#[derive(Clone, Copy)]
pub(super) enum CueKind {
    /// A key fires. A sound starts `late` into itself.
    Fire { track: Track, key: u32, late: Time },
    /// The playhead has left a span, which is named by the key at its earlier end.
    Leave { track: Track, key: u32 },
    /// Keys were dropped, so any of a track's spans that the playhead is not within have been left.
    LeaveOutside { track: Track, position: i64, backward: bool },
    /// The open voice with this id has a new weight.
    Reweigh { entry: EntryId, id: u64 },
    /// The open span or voice with this id is over.
    Release { entry: EntryId, id: u64 },
    /// All the spans and voices of the base driver are over.
    ReleaseAll,
    /// A clip, a one-shot or a montage has ended.
    End(Ending),
}

impl Cue {
    pub(crate) fn release_all(slot: usize) -> Self {
        Self { slot: slot as u32, weight: 0.0, kind: CueKind::ReleaseAll }
    }
}

/// One job's cues, and its room to sort them.
#[derive(Default)]
pub(crate) struct CueFinder {
    pub(crate) cues: Vec<Cue>,
    /// The runs of those that are not [plain](super::plain), in order.
    pub(super) runs: Vec<Run>,
    pub(crate) dropped: u64,
    pub(super) passed: Vec<Passed>,
    /// The most keys that the current instance may fire.
    pub(super) allowance: usize,
}

impl CueFinder {
    /// Makes room for so many cues in a step, and for any ordinary step of one instance.
    pub(crate) fn reserve(&mut self, cues: usize) {
        self.cues.reserve(cues);
        self.runs.reserve(cues.div_ceil(2) + 1);
        self.passed.reserve(MAX_PER_STEP / 4);
    }

    pub(crate) fn clear(&mut self) {
        self.cues.clear();
        self.runs.clear();
    }

    /// Gives back the memory that an unusual step took.
    pub(crate) fn shrink_to(&mut self, cues: usize) {
        self.cues.shrink_to(cues);
        self.runs.shrink_to(cues.div_ceil(2) + 1);
    }

    pub(crate) fn end(&mut self, slot: usize, ending: Ending) {
        self.cues.push(Cue { slot: slot as u32, weight: 1.0, kind: CueKind::End(ending) });
    }
}

/// Whether this is the step that ends a source's fade. A fade's first step has no weight either,
/// but takes no time.
#[inline]
pub(super) fn fades_out(interval: &Interval) -> bool {
    interval.weight == 0.0
        && interval.event_weight > 0.0
        && interval.duration > 0.0
        && matches!(interval.motion, Motion::Played { .. })
}

/// The share of an interval's weight that its mask leaves for a key's target. Filters know nothing
/// of mirroring.
#[inline]
pub(super) fn mask_factor(
    archive: &Archive,
    masks: &Masks,
    interval: &Interval,
    key: &EventKey,
) -> f32 {
    let target = if matches!(interval.track, Track::Mirrored(_)) {
        archive.unmirrored(interval.track, key).target
    } else {
        key.target
    };
    masks.factor(interval.layering.mask, &archive.contents().filters.targets, target as usize).abs()
}
