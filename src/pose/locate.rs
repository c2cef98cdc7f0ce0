//! Finds the key frames of a batch's samples, in the cache or else in the archive.
//!
//! Doing that for the whole batch first lets the look-ups overlap, and says what to prefetch.

use super::cache::{Block, KeyCache, MOST_ADMITTED};
use crate::archive::{Archive, Cursor};
use crate::batch::{BATCH, each};
use crate::plan::{Listing, Sample};

/// Where a sample's frames are.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub(super) clip: u32,
    pub(super) is_cached: bool,
    /// Its frames count through the cache if they are there, and otherwise through the clip.
    pub(super) cursor: Cursor,
}

/// The locations of a listing's samples, and what one job has found of the cache.
pub(super) struct Locations {
    all: Vec<Location>,
    /// Where each lane's locations start.
    starts: [u32; BATCH],
    /// The first blocks that were missed.
    pub(super) misses: Vec<Block>,
    pub(super) samples: usize,
    pub(super) hits: usize,
}

impl Locations {
    pub(super) fn new() -> Self {
        let misses = Vec::with_capacity(MOST_ADMITTED);
        Self { all: Vec::new(), starts: [0; BATCH], misses, samples: 0, hits: 0 }
    }

    /// Makes room for a batch whose instances have up to so many samples each.
    pub(super) fn reserve(&mut self, samples: usize) {
        self.all.clear();
        self.all.reserve(BATCH * samples);
    }

    /// Locates the samples of some `lanes`. Without a `cache`, all are in the archive.
    #[inline(never)]
    pub(super) fn locate(
        &mut self,
        archive: &Archive,
        cache: Option<&KeyCache>,
        listing: &Listing,
        lanes: u64,
    ) {
        let (store, mut hits) = (archive.keys(), 0);
        if store.outgrows_processor_cache() {
            each(lanes)
                .flat_map(|lane| listing.of(lane))
                .for_each(|it| store.prefetch_index(it.clip));
        }
        self.all.clear();
        for lane in each(lanes) {
            self.starts[lane] = self.all.len() as u32;
            self.all.extend(listing.layered(lane).map(|(Sample { clip, time, .. }, layering)| {
                let keys = store.of(clip);
                let cursor = keys.seek(time);
                let block = Block::holding(clip, cursor.frames[0], layering.adds());
                if let Some(frames) = cache.and_then(|cache| cache.find(&keys, block, cursor)) {
                    hits += 1;
                    return Location { clip, is_cached: true, cursor: Cursor { frames, ..cursor } };
                }
                if cache.is_some() && self.misses.len() < MOST_ADMITTED {
                    self.misses.push(block);
                }
                Location { clip, is_cached: false, cursor }
            }));
        }
        self.samples += if cache.is_some() { self.all.len() } else { 0 };
        self.hits += hits;
    }

    /// The locations of a lane's samples, followed by those of the later lanes.
    #[inline(always)]
    pub(super) fn from_lane(&self, lane: usize) -> &[Location] {
        &self.all[self.starts[lane] as usize..]
    }
}
