//! The last two palettes of the instances that are on show.
//!
//! An instance is posed once in a *span* of frames, over which what shows moves from the palette
//! before to that one. With spans of one frame, the palette before is the previous frame's.

use std::fmt;
use std::sync::Arc;

use glam::Affine3A;

use super::palette::{Layout, MatrixFormat, Palette};
use super::recipe::CompiledPalette;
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
    recipe: Option<Arc<CompiledPalette>>,
    frame: u64,
    /// For each slot, an entry that may be its own.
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

/// An instance, and how many times its slot has started afresh.
pub(crate) type Owner = (Instance, u32);

#[derive(Clone)]
struct Entry {
    owner: Owner,
    seen: u64,
    /// Which of its palettes it is moving from, and to. They are the same at first.
    ends: [u8; 2],
    /// It is `age` frames into a span of so many.
    span: u8,
    age: u8,
    /// For each [`Moment`].
    world: [Affine3A; 2],
}

/// Which frame to show.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    Previous,
    Present,
}

/// What one instance shows.
#[derive(Clone, Copy)]
pub(super) struct Recalled<'a> {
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
            recipe: None,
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
        if !self.recipe.as_ref().is_some_and(|recipe| Arc::ptr_eq(recipe, &palette.recipe)) {
            self.recipe = Some(palette.recipe.clone());
            self.parts_each = palette.len().div_ceil(PER_PART);
            self.entries.clear();
        }
        self.entry_of.resize(slots.max(self.entry_of.len()), u32::MAX);
        self.frame += 1;
        for owner in owners {
            let index = &mut self.entry_of[owner.0.slot()];
            match self.entries.get_mut(*index as usize) {
                Some(entry) if entry.owner == owner && entry.seen + 1 == self.frame => {
                    entry.seen += 1
                }
                _ => *index = u32::MAX,
            }
        }
        self.free.clear();
        let unused = |&index: &u32| self.entries[index as usize].seen != self.frame;
        self.free.extend((0..self.entries.len() as u32).rev().filter(unused));
    }

    /// Moves one of the frame's owners on. If it is due to be posed, says which palette gets that.
    pub(crate) fn step(&mut self, owner: Owner, world: Affine3A) -> Option<u32> {
        let (slot, interval) = (owner.0.slot(), u64::from(self.interval));
        let Some(entry) = self.entries.get_mut(self.entry_of[slot] as usize) else {
            return Some(2 * self.admit(owner, world));
        };
        entry.world = [entry.world[1], world];
        if entry.age < entry.span {
            entry.age += 1;
            return None;
        }
        // Going by the entry spreads the work evenly over frames, whichever slots are shown.
        let index = self.entry_of[slot];
        entry.span = (interval - (self.frame + u64::from(index)) % interval) as u8;
        (entry.age, entry.ends) = (1, [entry.ends[1], 1 - entry.ends[1]]);
        Some(2 * index + u32::from(entry.ends[1]))
    }

    fn admit(&mut self, owner: Owner, world: Affine3A) -> u32 {
        let entry =
            Entry { owner, seen: self.frame, ends: [0; 2], span: 1, age: 1, world: [world; 2] };
        let index = self.free.pop().unwrap_or(self.entries.len() as u32);
        match self.entries.get_mut(index as usize) {
            Some(unused) => *unused = entry,
            None => self.entries.push(entry),
        }
        self.entry_of[owner.0.slot()] = index;
        index
    }

    /// All the palettes.
    pub(crate) fn palettes_mut(&mut self) -> (&mut [u8], Layout) {
        // Any number of them may leave in the next frame.
        self.free.reserve(self.entries.len() - self.free.len());
        self.parts.resize(2 * self.entries.len() * self.parts_each, [Line::ZERO; 3]);
        let matrices = self.recipe.as_ref().map_or(0, |recipe| recipe.entries.len());
        let layout = Layout {
            stride: self.parts_each * size_of::<Part>(),
            ..Layout::padded(MatrixFormat::Rows3x4, matrices)
        };
        (bytemuck::cast_slice_mut(&mut self.parts), layout)
    }

    /// The slot is one of this frame's.
    #[inline(always)]
    pub(super) fn recall(&self, slot: usize, moment: Moment) -> Recalled<'_> {
        let index = self.entry_of[slot] as usize;
        let Entry { ends, span, age, world, .. } = &self.entries[index];
        let palette = |end: u8| {
            &self.parts[(2 * index + usize::from(end)) * self.parts_each..][..self.parts_each]
        };
        let (age, [from, to]) = (age - 1 + moment as u8, *ends);
        // At either end of a span the other palette is not read at all.
        Recalled {
            from: palette(if age == *span { to } else { from }),
            to: palette(if age == 0 { from } else { to }),
            fraction: f32::from(age) / f32::from(*span),
            world: &world[moment as usize],
        }
    }
}

impl fmt::Debug for PoseMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PoseMemory").field("interval", &self.interval).finish_non_exhaustive()
    }
}
