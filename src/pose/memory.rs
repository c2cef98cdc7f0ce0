//! The last two palettes of the instances that are on show.
//!
//! An instance is posed once in each *period* of frames, during which it is interpolated from its
//! previous palette to the new one. With periods of one frame, that is the previous frame's palette.

use std::fmt;
use std::sync::Arc;

use glam::Affine3A;

use super::compiled::CompiledPalette;
use super::palette::{Layout, MatrixFormat, Palette};
use crate::ids::Instance;
use crate::simd::Line;

/// Poses that are kept from one frame to the next, for [staggered](crate::Posing::staggered) updates
/// and [motion vectors](crate::Posing::with_previous). Use each once a frame, with one crowd and
/// one palette.
///
/// It has room for two palettes for each instance of its largest pass. One that misses a pass, or is
/// restored, starts afresh. Nothing but poses depends on it.
#[derive(Clone)]
pub struct PoseMemory {
    interval: u8,
    compiled: Option<Arc<CompiledPalette>>,
    frame: u64,
    /// For each slot, the index of its entry. It is stale unless that entry has the same owner.
    entry_of: Vec<u32>,
    entries: Vec<Entry>,
    free: Vec<u32>,
    /// Two palettes for each entry.
    parts: Vec<Part>,
    parts_each: usize,
}

/// So many matrices fill a whole number of lines.
pub(super) const PER_PART: usize = 4;

type Part = [Line; 3];

/// Whose palettes an entry holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Owner {
    pub(crate) instance: Instance,
    /// How many times its slot has started afresh.
    pub(crate) restarts: u32,
}

#[derive(Clone)]
struct Entry {
    owner: Owner,
    /// The last frame that the owner was selected in.
    last_frame: u64,
    /// Which of the two palettes to interpolate from, and to. They are the same at first.
    ends: [u8; 2],
    /// The length of the present period, in frames.
    period: u8,
    /// How many of those frames have begun.
    age: u8,
    /// The world transform at each [`Moment`].
    world: [Affine3A; 2],
}

/// Which frame to show.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    Previous,
    Present,
}

/// The two palettes that one instance shows a blend of.
#[derive(Clone, Copy)]
pub(super) struct PalettePair<'a> {
    pub(super) from: &'a [Part],
    pub(super) to: &'a [Part],
    pub(super) fraction: f32,
    pub(super) world: &'a Affine3A,
}

impl PoseMemory {
    /// Each instance is posed on one frame in `interval`, and shown `interval` − 1 frames late.
    /// Zero counts as one.
    pub fn new(interval: u8) -> Self {
        Self {
            interval: interval.max(1),
            compiled: None,
            frame: 0,
            entry_of: Vec::new(),
            entries: Vec::new(),
            free: Vec::new(),
            parts: Vec::new(),
            parts_each: 0,
        }
    }

    /// Starts a frame with these `owners`, out of so many `slots`.
    pub(crate) fn begin(
        &mut self,
        palette: &Palette,
        slots: usize,
        owners: impl Iterator<Item = Owner>,
    ) {
        if !self.compiled.as_ref().is_some_and(|compiled| Arc::ptr_eq(compiled, &palette.compiled))
        {
            self.compiled = Some(palette.compiled.clone());
            self.parts_each = palette.len().div_ceil(PER_PART);
            self.entries.clear();
        }
        self.entry_of.resize(slots.max(self.entry_of.len()), u32::MAX);
        self.frame += 1;
        for owner in owners {
            let index = &mut self.entry_of[owner.instance.slot()];
            match self.entries.get_mut(*index as usize) {
                Some(entry) if entry.owner == owner && entry.last_frame + 1 == self.frame => {
                    entry.last_frame += 1
                }
                _ => *index = u32::MAX,
            }
        }
        self.free.clear();
        let unused = |&index: &u32| self.entries[index as usize].last_frame != self.frame;
        self.free.extend((0..self.entries.len() as u32).rev().filter(unused));
    }

    /// Moves one of the frame's owners on. If it is due to be posed, returns the palette to write.
    pub(crate) fn step(&mut self, owner: Owner, world: Affine3A) -> Option<u32> {
        let (slot, interval) = (owner.instance.slot(), u64::from(self.interval));
        let Some(entry) = self.entries.get_mut(self.entry_of[slot] as usize) else {
            return Some(2 * self.admit(owner, world));
        };
        entry.world = [entry.world[1], world];
        if entry.age < entry.period {
            entry.age += 1;
            return None;
        }
        // Going by the entry spreads the work evenly over frames, whichever slots are shown.
        let index = self.entry_of[slot];
        entry.period = (interval - (self.frame + u64::from(index)) % interval) as u8;
        (entry.age, entry.ends) = (1, [entry.ends[1], 1 - entry.ends[1]]);
        Some(2 * index + u32::from(entry.ends[1]))
    }

    fn admit(&mut self, owner: Owner, world: Affine3A) -> u32 {
        let entry = Entry {
            owner,
            last_frame: self.frame,
            ends: [0; 2],
            period: 1,
            age: 1,
            world: [world; 2],
        };
        let index = self.free.pop().unwrap_or(self.entries.len() as u32);
        match self.entries.get_mut(index as usize) {
            Some(unused) => *unused = entry,
            None => self.entries.push(entry),
        }
        self.entry_of[owner.instance.slot()] = index;
        index
    }

    /// The bytes of all the palettes, for a pose pass to write.
    pub(crate) fn palettes_mut(&mut self) -> (&mut [u8], Layout) {
        // Any number of them may leave in the next frame.
        self.free.reserve(self.entries.len() - self.free.len());
        self.parts.resize(2 * self.entries.len() * self.parts_each, [Line::ZERO; 3]);
        let matrices = self.compiled.as_ref().map_or(0, |compiled| compiled.entries.len());
        let layout = Layout {
            stride: self.parts_each * size_of::<Part>(),
            ..Layout::padded(MatrixFormat::Rows3x4, matrices)
        };
        (bytemuck::cast_slice_mut(&mut self.parts), layout)
    }

    /// What a slot shows at a moment. The slot must have been selected in this frame.
    #[inline(always)]
    pub(super) fn palettes_at(&self, slot: usize, moment: Moment) -> PalettePair<'_> {
        let index = self.entry_of[slot] as usize;
        let Entry { ends, period, age, world, .. } = &self.entries[index];
        let palette = |end: u8| {
            &self.parts[(2 * index + usize::from(end)) * self.parts_each..][..self.parts_each]
        };
        let (age, [from, to]) = (age - 1 + moment as u8, *ends);
        // At either end of a period the other palette is not read at all.
        PalettePair {
            from: palette(if age == *period { to } else { from }),
            to: palette(if age == 0 { from } else { to }),
            fraction: f32::from(age) / f32::from(*period),
            world: &world[moment as usize],
        }
    }
}

impl fmt::Debug for PoseMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PoseMemory").field("interval", &self.interval).finish_non_exhaustive()
    }
}
