//! Where a seek puts the clips beneath a node.

use throng_formats::clips::LoopMode;
use throng_formats::graphs::{Entry, PHASE_UNITS, SyncTrack};

use super::instance_view::InstanceMut;
use super::memory::Address;
use super::timing::{MarkerTiming, Timing};
use crate::time::Course;

#[derive(Clone, Copy)]
pub(crate) enum SeekTarget {
    Time(i64),
    /// From 0 to 1.
    Phase(f64),
    /// A position along a pattern of markers, or for a clip without that pattern a phase.
    Marker {
        pattern: u16,
        position: i64,
        phase: f64,
    },
    /// Where they are, but with their last step forgotten.
    Unchanged,
}

impl SeekTarget {
    /// Where a transition puts its destination, if that depends on the timing of its source.
    pub(super) fn on_entry<'a>(entry: Entry, source: impl FnOnce() -> Timing<'a>) -> Option<Self> {
        if matches!(entry, Entry::Restart | Entry::Resume) {
            return None;
        }
        let Timing { time, phase, markers, .. } = source();
        Some(match (entry, markers) {
            (Entry::Time, _) => Self::Time(time),
            (Entry::Marker, Some(MarkerTiming { group, position, .. })) => Self::Marker {
                pattern: group.track.pattern,
                position: position % (PHASE_UNITS * i64::from(group.track.marker_count)),
                phase,
            },
            _ => Self::Phase(phase),
        })
    }

    /// The position along these markers, if the target has the same pattern.
    pub(super) fn among_markers(self, track: Option<&SyncTrack>) -> Option<i64> {
        let Self::Marker { pattern, position, .. } = self else { return None };
        (track?.pattern == pattern).then_some(position)
    }

    pub(super) fn along(self, course: Course) -> Option<i64> {
        match self {
            Self::Time(time) => Some(time),
            Self::Phase(phase) | Self::Marker { phase, .. } => {
                Some((phase * course.length as f64).round() as i64)
            }
            Self::Unchanged => None,
        }
    }
}

impl InstanceMut<'_> {
    /// Moves a leaf that is about to begin by the instance's phase `offset`, if it takes one.
    #[inline(never)]
    pub(super) fn offset_new_loop(&mut self, at: Address, offset: f64) {
        let is_new = self.node(at).as_leaf().is_some_and(|leaf| leaf.is_new(self, at));
        if is_new && offset > 0.0 && self.takes_offset(at) {
            self.seek(at, SeekTarget::Phase(offset));
        }
    }

    /// Whether a node loops, with nothing waiting for it to get somewhere.
    pub(super) fn takes_offset(&self, at: Address) -> bool {
        !self.layout(at.node).is_awaited && self.timing(at).mode != LoopMode::None
    }

    /// Puts every clip that is playing at a phase, or if there is a `state` cuts to that first and
    /// moves only the clips of its machine.
    pub(crate) fn seek_phase(&mut self, state: Option<u16>, phase: f64) {
        let mut node = 0;
        if let Some(state) = state {
            self.enter_state(state);
            node = self.compiled.machine_of[usize::from(state)];
        }
        self.seek(self.address(node), SeekTarget::Phase(phase));
    }
}
