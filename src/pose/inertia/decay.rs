//! The offset of an instance that is settling, and the cubic that takes it to nothing.
//!
//! The offset of a rotation is the quaternion that turns the new pose into the one that shows, less
//! the identity. It is therefore zero when settled, and the same for either sign of the pose.

use std::ops::Range;

use throng_formats::Time;
use throng_formats::keys::{MAX_QUADS, ROWS};
use throng_formats::skeleton::Skeleton;

use super::history::{Age, Cut, History};
use crate::pose::blend::Blender;
use crate::pose::rows::{are_rotations, dot, inverse, product};
use crate::simd::{Lanes, Line};

/// One instance's offset, as a function of its time.
#[derive(Clone, Default)]
pub(crate) struct Decay {
    /// The offset at `start` for every channel of the skeleton, group by group, and then its rate.
    buffer: Box<[Line]>,
    pub(super) start: Time,
    /// When the offset is gone.
    pub(super) end: Time,
    /// Whether the new pose has shown at only one time, so that its velocity is unknown. Until it is
    /// known, the buffer has the velocity of what shows in place of the offset's rate.
    pub(super) rate_is_velocity: bool,
    /// For the pass in hand.
    pub(super) basis: Option<HermiteBasis>,
}

/// How much of the starting offset, and of its rate, make up the offset at some time.
#[derive(Clone, Copy)]
pub(super) struct HermiteBasis {
    pub(super) offset: f32,
    pub(super) rate: f32,
}

impl HermiteBasis {
    /// The cubic Hermite curve that comes to rest at zero after `duration`. `None` once it has.
    pub(super) fn hermite(elapsed: Time, duration: Time) -> Option<Self> {
        if elapsed >= duration {
            return None;
        }
        let done = elapsed.as_secs_f32() / duration.as_secs_f32();
        let left_squared = (1.0 - done) * (1.0 - done);
        Some(Self {
            offset: left_squared * (1.0 + 2.0 * done),
            rate: left_squared * elapsed.as_secs_f32(),
        })
    }

    #[inline(always)]
    pub(super) fn mix<V: Lanes, const ROWS: usize>(
        self,
        mut offset: [V; ROWS],
        rate: [V; ROWS],
    ) -> [V; ROWS] {
        for row in 0..ROWS {
            offset[row] =
                offset[row].mul_add(V::splat(self.offset), rate[row] * V::splat(self.rate));
        }
        offset
    }
}

impl Decay {
    /// One with no offset yet.
    pub(super) fn new(buffer: Box<[Line]>) -> Self {
        Self { buffer, ..Self::default() }
    }

    pub(super) fn buffer_len(skeleton: &Skeleton) -> usize {
        2 * lines_of(skeleton, ROWS.len() - 1).end
    }

    pub(super) fn take_buffer(&mut self) -> Box<[Line]> {
        std::mem::take(&mut self.buffer)
    }

    /// Whether neither the last frame nor any to come has a use for it.
    pub(super) fn is_spent(&self, history: &History) -> bool {
        let Some(last) = history.time_of(Age::Last) else { return true };
        let is_awaited = match history.pending_cut() {
            Some(Cut::Inertialized(duration)) => history.now() < last + duration,
            _ => false,
        };
        last >= self.end && !is_awaited
    }

    /// Ends it at once.
    pub(super) fn stop(&mut self) {
        (self.start, self.end, self.rate_is_velocity) = (Time::ZERO, Time::ZERO, false);
    }

    /// `None` if there is no offset at that time.
    pub(super) fn basis_at(&self, time: Time) -> Option<HermiteBasis> {
        HermiteBasis::hermite((time - self.start).max(Time::ZERO), self.end - self.start)
    }

    pub(super) fn present_offset(&self) -> Option<Offset<'_>> {
        Some(Offset { buffer: &self.buffer, basis: self.basis? })
    }

    /// The starting offsets and their rates, for each vector of a group.
    #[inline(always)]
    pub(super) fn group_mut<V: Lanes, const ROWS: usize>(
        &mut self,
        skeleton: &Skeleton,
        group: usize,
    ) -> [&mut [[V; ROWS]]; 2] {
        let (offsets, rates) = self.buffer.split_at_mut(self.buffer.len() / 2);
        [offsets, rates].map(|half| bytemuck::cast_slice_mut(&mut half[lines_of(skeleton, group)]))
    }

    /// Makes the offset's rate zero.
    pub(super) fn clear_rates(&mut self) {
        let half = self.buffer.len() / 2;
        self.buffer[half..].fill(Line::ZERO);
    }
}

/// Where a group lies in each half of a buffer. It is padded to whole vectors of the widest backend.
#[inline]
fn lines_of(skeleton: &Skeleton, group: usize) -> Range<usize> {
    let lines = |group: usize| skeleton.quads()[group].div_ceil(MAX_QUADS) * ROWS[group];
    let start = (0..group).map(lines).sum();
    start..start + lines(group)
}

/// What an instance shows on top of its samples in the pass in hand.
#[derive(Clone, Copy)]
pub(crate) struct Offset<'a> {
    buffer: &'a [Line],
    basis: HermiteBasis,
}

impl Offset<'_> {
    /// Adds the offset to the instance in a `lane` of the blender of a `group`.
    #[inline(always)]
    pub(in crate::pose) fn add_to<V: Lanes, const ROWS: usize>(
        self,
        blender: &mut Blender<'_, V, ROWS>,
        lane: usize,
        skeleton: &Skeleton,
        group: usize,
    ) {
        let (offsets, rates) = self.buffer.split_at(self.buffer.len() / 2);
        let [offsets, rates]: [&[[V; ROWS]]; 2] =
            [offsets, rates].map(|half| bytemuck::cast_slice(&half[lines_of(skeleton, group)]));
        let (wanted, pose) = (blender.wanted, blender.sums(lane));
        wanted.for_each(
            #[inline(always)]
            |it| pose[it] = displaced(pose[it], self.basis.mix(offsets[it], rates[it])),
        );
    }
}

/// A pose with an offset on top. A rotation does not keep its length.
#[inline(always)]
pub(super) fn displaced<V: Lanes, const ROWS: usize>(
    mut pose: [V; ROWS],
    mut offset: [V; ROWS],
) -> [V; ROWS] {
    if let ([x, y, z, w], &[px, py, pz, pw]) = (&mut offset[..], &pose[..]) {
        [*x, *y, *z, *w] = product([*x, *y, *z, *w], [px, py, pz, pw]);
    }
    for row in 0..ROWS {
        pose[row] = pose[row] + offset[row];
    }
    pose
}

/// The offset that takes `from` to `to`, the short way round. Rotations must be of unit length.
#[inline(always)]
pub(super) fn difference<V: Lanes, const ROWS: usize>(
    mut to: [V; ROWS],
    from: [V; ROWS],
) -> [V; ROWS] {
    let hemisphere = if are_rotations(ROWS) { dot(&to, &from) } else { V::zeroed() };
    for row in 0..ROWS {
        to[row] = to[row].flip_sign(hemisphere) - from[row];
    }
    // Subtracting first keeps the precision of a small difference, and makes none exactly zero.
    if let ([x, y, z, w], &[fx, fy, fz, fw]) = (&mut to[..], &from[..]) {
        [*x, *y, *z, *w] = product([*x, *y, *z, *w], inverse([fx, fy, fz, fw]));
    }
    to
}

/// The one offset that does what `first` and then `second` do.
#[inline(always)]
pub(super) fn composed<V: Lanes, const ROWS: usize>(
    first: [V; ROWS],
    second: [V; ROWS],
) -> [V; ROWS] {
    let mut both = displaced(first, second);
    if are_rotations(ROWS) {
        for row in 0..ROWS {
            both[row] = both[row] + second[row];
        }
    }
    both
}
