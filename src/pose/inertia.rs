//! Inertialization: after a cut, the pose carries on as it was moving and settles into the new one.
//!
//! What shows is the new pose plus an *offset*, which starts as the difference in position and in
//! velocity between the two, and follows a cubic to nothing. A second cut takes its offset from
//! what is showing, so it does not pop either. None of this is anything but visual.

use std::ops::Range;

use bytemuck::Zeroable;
use throng_formats::Time;
use throng_formats::keys::{MAX_QUADS, ROWS};
use throng_formats::skeleton::Skeleton;

use super::decode::{are_rotations, dot, resized};
use crate::jobs::Ranges;
use crate::reserve::{Reserved, reserve};
use crate::simd::{Lanes, Line};

/// A pose that was last shown longer ago than this says nothing of how the instance is moving.
const LONGEST_GAP: Time = Time::from_millis(500);

/// What has happened to an instance, as its steps tell it.
#[derive(Clone, Copy, Default)]
struct Journal {
    now: Time,
    /// How many inertialized transitions it has made, and how long the last is to take.
    catches: u32,
    duration: Time,
    settled_at: Time,
    /// How many jumps it has made that nothing hides, and that are therefore no movement.
    cuts: u32,
}

/// What one group of an instance's channels has seen of its journal.
#[derive(Clone, Copy, Default)]
struct Trail {
    seen: Option<Journal>,
    /// The time until the offset is gone.
    left: Time,
    /// Whether the new pose has shown only once, so that its velocity is not yet known.
    is_new: bool,
}

/// The remembered poses of a crowd. It is empty unless a graph has inertialized transitions.
#[derive(Default)]
pub(crate) struct Inertia {
    /// For each group, the lines that one instance's channels take.
    lines: Option<[usize; 3]>,
    journals: Vec<Journal>,
    trails: Vec<[Trail; 3]>,
    channels: Vec<[Line; 4]>,
}

impl Inertia {
    pub(crate) fn enable(&mut self, skeleton: &Skeleton, slots: usize) {
        let quads = skeleton.quads();
        self.lines = Some([0, 1, 2].map(|group| quads[group].div_ceil(MAX_QUADS) * ROWS[group]));
        self.resize(slots);
    }

    pub(crate) fn is_enabled(&self) -> bool {
        self.lines.is_some()
    }

    /// Has some slots start afresh.
    pub(crate) fn forget(&mut self, slots: Range<usize>) {
        self.trails.get_mut(slots).unwrap_or_default().fill(Default::default());
    }

    pub(crate) fn age(&mut self, elapsed: impl Fn(usize) -> Time) {
        self.journals
            .iter_mut()
            .enumerate()
            .for_each(|(slot, journal)| journal.now += elapsed(slot));
    }

    pub(crate) fn note_catch(&mut self, slot: usize, duration: Time) {
        if let Some(journal) = self.journals.get_mut(slot) {
            (journal.catches, journal.duration) = (journal.catches.wrapping_add(1), duration);
            journal.settled_at = journal.now + duration;
        }
    }

    pub(crate) fn note_cut(&mut self, slot: usize) {
        if let Some(journal) = self.journals.get_mut(slot) {
            journal.cuts = journal.cuts.wrapping_add(1);
        }
    }

    /// Each job's share.
    pub(crate) fn runs(
        &mut self,
        jobs: impl Ranges,
    ) -> impl ExactSizeIterator<Item = Memories<'_>> + Send {
        let lines = self.lines.unwrap_or_default();
        let (first, per_slot) =
            (jobs.clone().next().map_or(0, |slots| slots.start), lines.iter().sum::<usize>());
        let journals = &self.journals;
        let mut trails = self.trails.get_mut(first..).unwrap_or_default();
        let mut channels = &mut self.channels[first * per_slot..];
        jobs.map(move |slots| Memories {
            lines,
            first_slot: slots.start,
            journals: journals.get(slots.clone()).unwrap_or_default(),
            trails: trails.split_off_mut(..slots.len()).unwrap_or_default(),
            channels: channels.split_off_mut(..slots.len() * per_slot).unwrap_or_default(),
        })
    }

    pub(crate) fn bytes_per_slot(&self) -> usize {
        let fixed = size_of::<Journal>() + size_of::<[Trail; 3]>();
        self.lines.map_or(0, |lines| fixed + lines.iter().sum::<usize>() * size_of::<[Line; 4]>())
    }

    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        let Some(lines) = self.lines else { return Ok(()) };
        reserve(&mut self.journals, slots)?;
        reserve(&mut self.trails, slots)?;
        reserve(&mut self.channels, slots * lines.iter().sum::<usize>())
    }

    pub(crate) fn resize(&mut self, slots: usize) {
        if let Some(lines) = self.lines {
            self.journals.resize(slots, Journal::default());
            self.trails.resize(slots, Default::default());
            self.channels.resize(slots * lines.iter().sum::<usize>(), [Line::ZERO; 4]);
        }
    }
}

/// The remembered poses of one job's instances.
pub(crate) struct Memories<'a> {
    lines: [usize; 3],
    first_slot: usize,
    journals: &'a [Journal],
    trails: &'a mut [[Trail; 3]],
    channels: &'a mut [[Line; 4]],
}

/// What to do to each vector of channels, in seconds.
struct Update {
    /// The time since they were last shown.
    dt: f32,
    /// Turns the change since then into a velocity, and says how much of the old one stays.
    per_dt: f32,
    keeps_velocity: f32,
    catches: bool,
    measures: bool,
    /// The new offset and its rate, from the old offset and its rate.
    decay: [[f32; 2]; 2],
}

impl Trail {
    /// `None` if nothing useful is remembered.
    fn update(&mut self, journal: Journal) -> Option<Update> {
        let Some(seen) =
            self.seen.replace(journal).filter(|seen| journal.now - seen.now <= LONGEST_GAP)
        else {
            (self.left, self.is_new) = (Time::ZERO, false);
            return None;
        };
        let (elapsed, catches) = (journal.now - seen.now, journal.catches != seen.catches);
        let (dt, was_cut) = (elapsed.as_secs_f32(), journal.cuts != seen.cuts && !catches);
        let moved = dt > 0.0 && !was_cut;
        let measures = self.is_new && moved && !catches;
        self.is_new = catches || self.is_new && dt == 0.0;
        if catches {
            self.left = journal.duration;
        }

        let (left, mut decay) = (self.left.as_secs_f32(), [[0.0; 2]; 2]);
        if elapsed < self.left {
            let (u, v) = (dt / left, 1.0 - dt / left);
            decay =
                [[v * v * (1.0 + 2.0 * u), v * v * dt], [-6.0 * u * v / left, v * (1.0 - 3.0 * u)]];
        }
        self.left = (self.left - elapsed).max(Time::ZERO);
        let (per_dt, keeps_velocity) =
            (if moved { 1.0 / dt } else { 0.0 }, f32::from(dt == 0.0 && !was_cut));
        Some(Update { dt, per_dt, keeps_velocity, catches, measures, decay })
    }
}

impl Memories<'_> {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.journals.is_empty()
    }

    /// Whether a slot may show more than its samples say.
    #[inline]
    pub(crate) fn is_settling(&self, slot: usize) -> bool {
        self.journals
            .get(slot - self.first_slot)
            .is_some_and(|journal| journal.now < journal.settled_at)
    }

    /// Turns one `group` of the blended channels of a slot into what shows.
    #[inline(always)]
    pub(super) fn smooth<V: Lanes, const ROWS: usize>(
        &mut self,
        slot: usize,
        group: usize,
        pose: &mut [[V; ROWS]],
    ) {
        let index = slot - self.first_slot;
        let start =
            index * self.lines.iter().sum::<usize>() + self.lines[..group].iter().sum::<usize>();
        let remembered: &mut [[[V; ROWS]; 4]] =
            bytemuck::cast_slice_mut(&mut self.channels[start..][..self.lines[group]]);
        let update = self.trails[index][group].update(self.journals[index]);
        for (pose, remembered) in std::iter::zip(pose, remembered) {
            if are_rotations(ROWS) {
                *pose = resized(*pose, 1.0);
            }
            match &update {
                Some(update) => settle(pose, remembered, update),
                None => {
                    *remembered =
                        [*pose, Zeroable::zeroed(), Zeroable::zeroed(), Zeroable::zeroed()]
                }
            }
        }
    }
}

#[inline(always)]
fn settle<V: Lanes, const ROWS: usize>(
    pose: &mut [V; ROWS],
    [shown, velocity, offset, rate]: &mut [[V; ROWS]; 4],
    update: &Update,
) {
    let (dt, per_dt, [[a, b], [c, d]]) =
        (V::splat(update.dt), V::splat(update.per_dt), update.decay);
    // The pose that the new one is to be measured against.
    let mut before = *shown;
    for row in 0..ROWS {
        before[row] = if update.catches {
            velocity[row].mul_add(dt, shown[row])
        } else {
            shown[row] - offset[row]
        };
    }
    let hemisphere = if are_rotations(ROWS) { dot(&before, pose) } else { V::zeroed() };

    for row in 0..ROWS {
        let new = pose[row].flip_sign(hemisphere);
        if update.catches {
            (offset[row], rate[row]) = (before[row] - new, V::zeroed());
        } else if update.measures {
            rate[row] = (new - before[row]).mul_sub_from(per_dt, velocity[row]);
        }
        (offset[row], rate[row]) = (
            offset[row].mul_add(V::splat(a), rate[row] * V::splat(b)),
            offset[row].mul_add(V::splat(c), rate[row] * V::splat(d)),
        );
        pose[row] = new + offset[row];
        velocity[row] = (pose[row] - shown[row])
            .mul_add(per_dt, velocity[row] * V::splat(update.keeps_velocity));
        shown[row] = pose[row];
    }
}
