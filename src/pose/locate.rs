//! Finds the key frames of a batch's samples, in the cache or else in the archive.
//!
//! Doing that for the whole batch first lets the look-ups overlap, and says what to prefetch.

use std::ops::AddAssign;

use super::cache::{KeyCache, MOST_ADMITTED};
use super::cached_group::Block;
use crate::archive::{Archive, Cursor, Keys};
use crate::batch::{BATCH, each};
use crate::plan::{Listing, Sample};
use crate::simd::vectorised;

/// Where a sample's frames are.
#[derive(Clone, Copy, Default)]
pub(super) struct Location {
    pub(super) clip: u32,
    pub(super) is_cached: bool,
    /// The earlier frame: among the cache's if it is there, and otherwise among the clip's.
    pub(super) frame: u32,
    pub(super) fraction: f32,
}

impl Location {
    /// The clip's keys and the place in them, for a sample that is not cached.
    #[inline(always)]
    pub(super) fn in_archive(self, archive: &Archive) -> (Keys<'_>, Cursor) {
        let keys = archive.keys().of(self.clip);
        (keys, Cursor { fraction: self.fraction, ..keys.cursor_at(self.frame as usize) })
    }
}

/// How many samples were located, and how many of those were in the cache.
#[derive(Clone, Copy, Default)]
pub(crate) struct CacheUse {
    pub(crate) samples: usize,
    pub(crate) hits: usize,
}

impl AddAssign for CacheUse {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        (self.samples, self.hits) = (self.samples + other.samples, self.hits + other.hits);
    }
}

/// The locations of a listing's samples.
pub(super) struct Locations {
    all: Vec<Location>,
    /// Where each lane's locations start.
    starts: [u32; BATCH],
    /// The lanes whose samples are all [plain](Sample::is_plain).
    pub(super) plain: u64,
    /// The lanes whose samples are all in the cache.
    pub(super) cached: u64,
    /// The first blocks that were missed.
    pub(super) misses: Vec<Block>,
}

impl Locations {
    pub(super) fn new() -> Self {
        let misses = Vec::with_capacity(MOST_ADMITTED);
        Self { all: Vec::new(), starts: [0; BATCH], plain: 0, cached: 0, misses }
    }

    /// Makes room for a batch whose instances have up to so many samples each.
    pub(super) fn reserve(&mut self, samples: usize) {
        self.all.resize(self.all.len().max(BATCH * samples), Location::default());
    }

    /// Locates the samples of some `lanes`.
    #[inline(always)]
    pub(super) fn locate(
        &mut self,
        archive: &Archive,
        cache: &KeyCache,
        listing: &Listing,
        lanes: u64,
    ) -> CacheUse {
        vectorised(
            #[inline(always)]
            || {
                let (store, all) = (archive.keys(), &mut self.all[..]);
                let (mut count, mut misses, mut plain, mut cached) = (0, 0, lanes, lanes);
                for lane in each(lanes) {
                    self.starts[lane] = count as u32;
                    for sample @ &Sample { clip, time, layering, .. } in listing.of(lane) {
                        plain &= !(u64::from(!sample.is_plain()) << lane);
                        let keys = store.of(clip);
                        let Cursor { frames: [frame, _], fraction } = keys.seek(time);
                        let block = Block::holding(clip, frame, layering.adds());
                        let found = cache.find(&keys, block, frame);
                        if found.is_none() {
                            (misses, cached) = (misses + 1, cached & !(1 << lane));
                            if cache.is_on()
                                && self.misses.len() < MOST_ADMITTED
                                && !self.misses.contains(&block)
                            {
                                self.misses.push(block);
                            }
                        }
                        let (is_cached, frame) = (found.is_some(), found.unwrap_or(frame) as u32);
                        all[count] = Location { clip, is_cached, frame, fraction };
                        count += 1;
                    }
                }
                (self.plain, self.cached) = (plain, cached);
                CacheUse { samples: count, hits: count - misses }
            },
        )
    }

    /// The locations of a lane's samples, followed by those of the later lanes and then by stale ones.
    #[inline(always)]
    pub(super) fn starting_at(&self, lane: usize) -> &[Location] {
        &self.all[self.starts[lane] as usize..]
    }
}
