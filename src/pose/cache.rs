//! The key cache: decoded [key frames](super::frames) that the instances of a crowd share.
//!
//! Jobs only read it, so it needs no lock. A job that misses a frame decodes it in place, to the same
//! bits, and notes the miss. The calling thread admits those frames before the next pass.

use throng_formats::keys::{ROTATIONS, SCALARS};

use super::blend::GroupScratch;
use super::cached_group::{Block, CachedGroup, FRAMES, INTERVALS};
use crate::archive::{Archive, Keys};
use crate::simd::{Lanes, prefetch_beyond};

/// The most blocks that are admitted before one pass, which bounds the calling thread's work.
pub(super) const MOST_ADMITTED: usize = 64;
/// A block takes another's place only once in so many samples. A library that is far larger than the
/// cache then spends under a hundredth of its time on it.
const SAMPLES_PER_REPLACEMENT: usize = 1024;
/// The directory has up to so many entries for each block that fits, so that few collide.
const ENTRIES_PER_BLOCK: usize = 32;

pub(crate) struct KeyCache {
    /// The most bytes that it may take.
    limit: usize,
    /// How many blocks that allows.
    capacity: usize,
    is_prepared: bool,
    /// Where to look for a block. The place may since have been given to another.
    directory: Vec<u32>,
    /// The block in each place.
    blocks: Vec<Block>,
    /// The frames of the rotations, and of the scalars.
    pub(super) groups: [CachedGroup; 2],
    /// The place to be given away next, once all are taken.
    oldest: usize,
    /// The samples that have been taken, and not yet spent on a replacement.
    credit: usize,
    /// Whether more than a few of the last pass's samples were missed.
    pub(super) is_cold: bool,
}

/// For work that decodes in place.
pub(super) static NO_CACHE: KeyCache = KeyCache::new(0);

impl KeyCache {
    pub(crate) const DEFAULT_LIMIT: usize = 4 << 20;

    /// A cache takes no memory until it is [prepared](Self::prepare).
    pub(crate) const fn new(limit: usize) -> Self {
        Self {
            limit,
            capacity: 0,
            is_prepared: false,
            directory: Vec::new(),
            blocks: Vec::new(),
            groups: [const { CachedGroup::EMPTY }; 2],
            oldest: 0,
            credit: 0,
            is_cold: true,
        }
    }

    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    /// The memory that is in use.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.directory)
            + size_of_val(&*self.blocks)
            + self.groups.iter().map(CachedGroup::bytes).sum::<usize>()
    }

    /// Reserves its memory, the first time. The system commits that only as it is filled.
    #[inline(always)]
    pub(super) fn prepare<V: Lanes>(&mut self, archive: &Archive) {
        if !std::mem::replace(&mut self.is_prepared, true) {
            self.groups = [ROTATIONS, SCALARS].map(|group| CachedGroup::new::<V>(archive, group));
            self.reserve(archive);
        }
    }

    #[cold]
    fn reserve(&mut self, archive: &Archive) {
        let block_bytes = self.groups.iter().map(CachedGroup::block_bytes).sum::<usize>()
            + size_of::<Block>()
            + 2 * ENTRIES_PER_BLOCK * size_of::<u32>();
        let clips = archive.contents().clips.iter();
        let all = clips.fold(0_usize, |all, clip| all.saturating_add(entries(clip.shape.frames)));
        let capacity = (self.limit / block_bytes).min(all).min(u32::MAX as usize / 2 / FRAMES);
        // Without the memory, poses are only slower.
        if capacity > 0 && self.groups.iter_mut().all(|group| group.reserve(capacity).is_ok()) {
            self.capacity = capacity;
            self.directory = vec![0; all.min(capacity * ENTRIES_PER_BLOCK).next_power_of_two()];
            self.blocks.reserve_exact(capacity);
        }
    }

    pub(super) fn is_on(&self) -> bool {
        self.capacity > 0
    }

    /// Where the cache has a `frame` of a clip, which is in this `block`. The next frame follows it.
    #[inline(always)]
    pub(super) fn find(&self, keys: &Keys<'_>, block: Block, frame: usize) -> Option<usize> {
        let place = *self.directory.get(self.entry(keys, block))? as usize;
        (*self.blocks.get(place)? == block).then_some(place * FRAMES + frame % INTERVALS)
    }

    /// Starts to fetch the directory entry of a clip's first block, and those near it.
    #[inline(always)]
    pub(super) fn prefetch_entry(&self, keys: &Keys<'_>, clip: u32) {
        prefetch_beyond(self.directory.as_ptr(), self.entry(keys, Block::holding(clip, 0, false)));
    }

    /// Notes that a job has taken so many samples.
    pub(super) fn earn(&mut self, samples: usize) {
        self.credit = (self.credit + samples).min(MOST_ADMITTED * SAMPLES_PER_REPLACEMENT);
    }

    /// Decodes a block, unless it is there already or may not replace another yet. Returns whether it did.
    #[inline(always)]
    pub(super) fn admit<V: Lanes>(
        &mut self,
        archive: &Archive,
        block: Block,
        rotations: &mut GroupScratch<4>,
        scalars: &mut GroupScratch<1>,
    ) -> bool {
        let Some(place) = self.make_room(archive, block) else { return false };
        self.groups[ROTATIONS].fill::<V, 4>(place, archive, block, rotations);
        self.groups[SCALARS].fill::<V, 1>(place, archive, block, scalars);
        true
    }

    /// A clip's blocks have neighbouring entries, so none collide in an archive that fits.
    #[inline(always)]
    fn entry(&self, keys: &Keys<'_>, block: Block) -> usize {
        let earlier = keys.frames_before() / INTERVALS + block.clip as usize;
        earlier.wrapping_mul(2).wrapping_add(block.number as usize)
            & self.directory.len().wrapping_sub(1)
    }

    fn make_room(&mut self, archive: &Archive, block: Block) -> Option<usize> {
        let entry_of = |block: Block| self.entry(&archive.keys().of(block.clip), block);
        let entry = entry_of(block);
        let mut place = *self.directory.get(entry)? as usize;
        let rival = self.blocks.get(place).filter(|&&other| entry_of(other) == entry).copied();
        if rival == Some(block) {
            return None;
        }
        if rival.is_none() && self.blocks.len() < self.capacity {
            place = self.blocks.len();
            self.blocks.push(block);
        } else {
            self.credit = self.credit.checked_sub(SAMPLES_PER_REPLACEMENT)?;
            if rival.is_none() {
                place = self.oldest;
                self.oldest = (place + 1) % self.capacity;
            }
            self.blocks[place] = block;
        }
        self.directory[entry] = place as u32;
        Some(place)
    }
}

/// The most directory entries that a clip of so many frames takes.
fn entries(frames: u32) -> usize {
    2 * (frames as usize / INTERVALS + 2)
}
