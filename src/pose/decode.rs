//! The decoder: from a clip's compressed keys to a pose of one group of channels.
//!
//! Unpacking and interpolating are separate loops. Together they would be one chain, too long for
//! the processor to overlap one vector's square roots and division with the next one's work.

use std::ops::Range;

use throng_formats::keys::{KeyedRow, MAX_QUADS, PAIR, QUAD, ROTATIONS, Row};
use throng_formats::skeleton::Skeleton;

use super::interpolate::{Interpolation, distance};
use super::rows::{are_rotations, dot, scaled};
use super::vector_set::VectorSet;
use crate::archive::{Cursor, Group, Keys};
use crate::simd::{FramePair, Lanes, Line, per_quad};

/// One group's channels, to be read a vector at a time in the skeleton's order.
pub(super) trait Pose<V, const ROWS: usize> {
    fn vector(&self, index: usize) -> [V; ROWS];
}

/// Decodes one group of channels, with any backend.
pub(super) struct Decoder<const ROWS: usize> {
    pub(super) group: usize,
    pub(super) quads: usize,
    /// The group's quads at rest, then room for all that a clip can store. A clip's *sources*
    /// index this, so reading needs no branch on whether a quad is at rest, fixed or keyed. Its
    /// length is a power of two, so that a mask keeps a damaged source in bounds.
    table: Vec<Line>,
    /// The sources of the rest pose.
    rest_sources: Vec<u16>,
    /// The earlier and the later key of each vector of keyed quads.
    keys: Vec<[[Line; ROWS]; 2]>,
    /// For rotations, the length of each of those keys.
    lengths: Vec<[Line; 2]>,
}

impl Decoder<4> {
    pub(super) fn rotations(skeleton: &Skeleton) -> Self {
        let identity = [[0.0; QUAD], [0.0; QUAD], [0.0; QUAD], [1.0; QUAD]];
        let mut rest = vec![identity; skeleton.quads()[ROTATIONS]];
        for joint in &skeleton.joints {
            let Some(channel) = joint.channels.rotation.map(|channel| channel as usize) else {
                continue;
            };
            for (row, component) in rest[channel / QUAD].iter_mut().zip(joint.rotation) {
                row[channel % QUAD] = component;
            }
        }
        Self::new(ROTATIONS, rest)
    }
}

impl Decoder<1> {
    /// For a group whose channels are differences from rest.
    pub(super) fn numbers(skeleton: &Skeleton, group: usize) -> Self {
        Self::new(group, vec![[[0.0; QUAD]]; skeleton.quads()[group]])
    }
}

impl<const ROWS: usize> Decoder<ROWS> {
    fn new(group: usize, mut rest: Vec<[Row; ROWS]>) -> Self {
        let quads = rest.len();
        rest.resize((2 * quads + MAX_QUADS).next_power_of_two(), [[0.0; QUAD]; ROWS]);
        let mut table = vec![Line::ZERO; rest.len() * ROWS * QUAD / Line::FLOATS];
        bytemuck::cast_slice_mut(&mut table).copy_from_slice(&rest);
        let mut rest_sources = Vec::from_iter(0..quads as u16);
        rest_sources.resize(quads.next_multiple_of(MAX_QUADS), 0);
        let keys = vec![[[Line::ZERO; ROWS]; 2]; quads.div_ceil(MAX_QUADS)];
        let lengths = vec![[Line::ZERO; 2]; keys.len()];
        Self { group, quads, table, rest_sources, keys, lengths }
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> Decoded<'_, ROWS> {
        self.pose(&self.rest_sources)
    }

    /// A clip's pose at a cursor. Only the `wanted` vectors mean anything.
    #[inline(always)]
    pub(super) fn sample<'a, V: Lanes>(
        &'a mut self,
        keys: Keys<'a>,
        cursor: Cursor,
        wanted: VectorSet,
    ) -> Decoded<'a, ROWS> {
        V::out_of_line(
            #[inline(always)]
            move || self.sample_inline::<V>(keys, cursor, wanted),
        )
    }

    /// The same, for the one loop that is worth a copy of the decoder.
    #[inline(always)]
    pub(super) fn sample_inline<'a, V: Lanes>(
        &'a mut self,
        keys: Keys<'a>,
        cursor: Cursor,
        wanted: VectorSet,
    ) -> Decoded<'a, ROWS> {
        let group = keys.group(self.group);
        let keyed = self.keyed_vectors::<V>(&group, wanted);
        self.unpack::<V>(&group, keys.frames(cursor), keyed.clone());
        let interpolation = Interpolation::<V>::new(cursor.fraction);
        self.fill_table(
            &group,
            keyed,
            #[inline(always)]
            |[from, to]| interpolation.between(from, to, distance(from, to)),
        );
        self.pose(group.sources)
    }

    /// Writes out both of a cursor's frames, whole.
    #[inline(always)]
    pub(super) fn frames<V: Lanes>(
        &mut self,
        keys: Keys<'_>,
        cursor: Cursor,
        out: [&mut [[V; ROWS]]; 2],
    ) {
        V::out_of_line(
            #[inline(always)]
            move || {
                let group = keys.group(self.group);
                let keyed = self.keyed_vectors::<V>(&group, VectorSet::all::<V>(self.quads));
                self.unpack::<V>(&group, keys.frames(cursor), keyed.clone());
                for (frame, out) in out.into_iter().enumerate() {
                    self.fill_table::<V>(
                        &group,
                        keyed.clone(),
                        #[inline(always)]
                        |keys| keys[frame],
                    );
                    self.pose(group.sources).copy_to(out);
                }
            },
        )
    }

    #[inline(always)]
    fn pose<'a>(&'a self, sources: &'a [u16]) -> Decoded<'a, ROWS> {
        Decoded { table: bytemuck::cast_slice(&self.table), sources }
    }

    /// The run of a clip's keyed vectors that the skeleton's `wanted` vectors take from.
    #[inline(always)]
    fn keyed_vectors<V: Lanes>(&self, group: &Group<'_, ROWS>, wanted: VectorSet) -> Range<usize> {
        let count = (group.keyed.len() * PAIR).div_ceil(V::QUADS);
        if wanted.bits == VectorSet::all::<V>(self.quads).bits {
            return 0..count;
        }
        let (first_keyed, mut start, mut end) = (self.quads + group.fixed.len(), count, 0);
        wanted.for_each(|vector| {
            let sources = group.sources[vector * V::QUADS..][..V::QUADS].iter();
            for quad in sources.filter_map(|&source| usize::from(source).checked_sub(first_keyed)) {
                (start, end) = (start.min(quad / V::QUADS), end.max(quad / V::QUADS + 1));
            }
        });
        start..end.min(count)
    }

    #[inline(always)]
    fn unpack<V: Lanes>(
        &mut self,
        group: &Group<'_, ROWS>,
        frames: FramePair<'_>,
        keyed: Range<usize>,
    ) {
        // Knowing that every w is one spares some arithmetic, and it usually is.
        if are_rotations(ROWS) && !group.last_rows.is_empty() {
            self.unpack_rows::<V, true>(group, frames, keyed);
        } else {
            self.unpack_rows::<V, false>(group, frames, keyed);
        }
    }

    #[inline(always)]
    fn unpack_rows<V: Lanes, const ANY_FULL: bool>(
        &mut self,
        group: &Group<'_, ROWS>,
        frames: FramePair<'_>,
        keyed: Range<usize>,
    ) {
        let Some(last) = group.keyed.len().checked_sub(1) else { return };
        let common = if are_rotations(ROWS) { ROWS - 1 } else { ROWS };
        let rows = &group.rows[..(last + 1) * common];
        let keys: &mut [[[V; ROWS]; 2]] =
            &mut bytemuck::cast_slice_mut(&mut self.keys)[..keyed.end];
        let lengths: &mut [[V; 2]] = &mut bytemuck::cast_slice_mut(&mut self.lengths)[..keyed.end];
        for vector in keyed {
            let (first, half) = (vector * V::QUADS / PAIR, vector * V::QUADS % PAIR);
            // The last vector is filled out by decoding its last pair again.
            let pairs = [first, if V::QUADS > PAIR { last.min(first + 1) } else { first }];
            let bits = [frames.pair(&group.keyed[pairs[0]]), frames.pair(&group.keyed[pairs[1]])];
            let table = |pair: usize| &rows[pair * common..pair * common + common];
            let tables = [table(pairs[0]), table(pairs[1])];
            let (mut from, mut to) = ([V::splat(1.0); ROWS], [V::splat(1.0); ROWS]);
            for row in 0..ROWS {
                let described = match group.last_rows.get(first).filter(|_| ANY_FULL) {
                    _ if row < common => [&tables[0][row], &tables[1][row]],
                    Some(low) => [low, group.last_rows.get(pairs[1]).unwrap_or(&KeyedRow::ONES)],
                    None => break,
                };
                let windows = per_quad::<V, _>(
                    #[inline(always)]
                    |quad| bits[quad / PAIR].row((half + quad) % PAIR, row),
                );
                [from[row], to[row]] = V::unpack(described, half, windows);
            }
            keys[vector] = [from, to];
            if are_rotations(ROWS) {
                lengths[vector] = [dot(&from, &from).sqrt(), dot(&to, &to).sqrt()];
            }
        }
    }

    /// Puts a clip's fixed quads into the table, and what `pick` makes of its unpacked keys.
    #[inline(always)]
    fn fill_table<V: Lanes>(
        &mut self,
        group: &Group<'_, ROWS>,
        keyed: Range<usize>,
        pick: impl Fn(&[[V; ROWS]; 2]) -> [V; ROWS],
    ) {
        let table: &mut [[Row; ROWS]] = bytemuck::cast_slice_mut(&mut self.table);
        let (fixed, out) = table[self.quads..].split_at_mut(group.fixed.len());
        if !fixed.is_empty() {
            fixed.copy_from_slice(group.fixed);
        }
        let keys: &[[[V; ROWS]; 2]] = &bytemuck::cast_slice(&self.keys)[..keyed.end];
        let lengths: &[[V; 2]] = &bytemuck::cast_slice(&self.lengths)[..keyed.end];
        for vector in keyed {
            let (mut pair, out) =
                (keys[vector], &mut out[vector * V::QUADS..(vector + 1) * V::QUADS]);
            if are_rotations(ROWS) {
                let one = V::splat(1.0);
                pair = [
                    scaled(pair[0], one / lengths[vector][0]),
                    scaled(pair[1], one / lengths[vector][1]),
                ];
            }
            V::scatter(pick(&pair), out);
        }
    }
}

/// A pose in a decoder's table.
#[derive(Clone, Copy)]
pub(super) struct Decoded<'a, const ROWS: usize> {
    table: &'a [[Row; ROWS]],
    sources: &'a [u16],
}

impl<const ROWS: usize> Decoded<'_, ROWS> {
    #[inline(always)]
    pub(super) fn copy_to<V: Lanes>(&self, out: &mut [[V; ROWS]]) {
        for (index, out) in out.iter_mut().enumerate() {
            *out = self.vector(index);
        }
    }
}

impl<V: Lanes, const ROWS: usize> Pose<V, ROWS> for Decoded<'_, ROWS> {
    #[inline(always)]
    fn vector(&self, index: usize) -> [V; ROWS] {
        let Some(mask) = self.table.len().checked_sub(1) else { return [V::zeroed(); ROWS] };
        let sources = &self.sources[index * V::QUADS..(index + 1) * V::QUADS];
        V::gather(per_quad::<V, _>(
            #[inline(always)]
            |quad| &self.table[usize::from(sources[quad]) & mask],
        ))
    }
}
