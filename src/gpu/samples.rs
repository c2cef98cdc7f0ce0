//! A frame's samples, packed for the posing shader.
//!
//! The buffer starts with an *entry* for each place, which has the word that the instance starts at. After
//! those, each job has a room for its instances. An instance is the factors of its proportions, if it has
//! any, and then three words for each sample. `posing.wgsl` reads the same layout.

use std::fmt;

use throng_formats::Time;

use crate::archive::{Archive, Cursor, KeyStore, Keys};
use crate::error::{Error, Result};
use crate::plan::{Listing, Mask, Sample};
use crate::variety::Variety;

// The upper bits of an entry.
const IS_MIRRORED: u32 = 1 << 31;
const HAS_PROPORTIONS: u32 = 1 << 30;

// A sample's first word has its clip in the lower half, then these, and then which mask it has.
const HAS_MORE: u32 = 1 << 16;
const ADDS: u32 = 1 << 17;
const MASK_SHIFT: u32 = 18;
/// The mask's factors follow the sample.
const OWN_MASK: u32 = 1;
/// It is the last mask that did.
const SAME_MASK: u32 = 2;
const FIRST_FILTER: u32 = 3;

const SAMPLE_WORDS: usize = 3;
/// A job's room is what it last needed, with this share and these words to spare.
const SPARE_SHARE: f32 = 1.0 / 16.0;
const SPARE_WORDS: usize = 256;

/// What some instances are playing, for [`POSING_WGSL`](crate::POSING_WGSL) to pose them from. It is
/// filled by [`Crowd::samples`](crate::Crowd::samples). Keep it, and it allocates only to grow.
///
/// An instance takes 4 bytes, and 12 for each clip that it shows. A mask that is no plain filter, and a
/// body with proportions, add 4 for each of their numbers.
#[derive(Clone, Default)]
pub struct Samples {
    words: Vec<u32>,
    /// How many are in use.
    len: usize,
    places: usize,
    /// The archive's fingerprint.
    archive: Option<u32>,
    rooms: Vec<Room>,
}

/// A job's part of the buffer.
#[derive(Clone, Copy, Default)]
struct Room {
    instances: usize,
    start: usize,
    len: usize,
    /// How many words the job wrote.
    used: usize,
    /// How many more did not fit.
    missed: usize,
    /// The most that any one instance could take.
    largest: usize,
}

impl Room {
    fn words_each(&self) -> f32 {
        (self.used + self.missed) as f32 / self.instances.max(1) as f32
    }
}

impl Samples {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// With room for so many bytes, so that even a crowd that gets busier allocates nothing more.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { words: vec![0; bytes / size_of::<u32>()], ..Self::default() }
    }

    /// What to upload.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words[..self.len])
    }

    /// How many palettes the output needs room for: the length of a compacted list, or else one more than
    /// the highest slot.
    pub fn places(&self) -> usize {
        self.places
    }

    pub(super) fn are_for(&self, archive: &Archive) -> bool {
        self.archive.is_none_or(|own| own == archive.fingerprint())
    }

    /// Lays out so many `places`, and rooms for `jobs` that have so many instances each.
    pub(crate) fn begin(
        &mut self,
        archive: &Archive,
        places: usize,
        jobs: impl ExactSizeIterator<Item = usize>,
    ) -> Result<()> {
        (self.len, self.places, self.archive) = (0, 0, Some(archive.fingerprint()));
        let (mut end, mut instances) = (places, 0);
        self.rooms.resize(jobs.len(), self.rooms.last().copied().unwrap_or_default());
        for (room, count) in self.rooms.iter_mut().zip(jobs) {
            let expected = (room.words_each() * (1.0 + SPARE_SHARE) * count as f32) as usize;
            *room = Room {
                instances: count,
                start: end,
                len: expected + room.largest + SPARE_WORDS,
                ..Room::default()
            };
            (end, instances) = (end + room.len, instances + count);
        }
        if end >= HAS_PROPORTIONS as usize {
            self.rooms.clear();
            return Err(Error::BadValue(format!(
                "the samples of {instances} instances take over 4 GiB"
            )));
        }
        if self.words.len() < end {
            self.words.resize(end + end / 4, 0);
        }
        // The last room is only uploaded as far as it is used, so it may as well have all that is left.
        let most = self.words.len().min(HAS_PROPORTIONS as usize);
        self.rooms.last_mut().into_iter().for_each(|room| room.len = most - room.start);
        if instances < places {
            self.words[..places].fill(0);
        }
        self.places = places;
        Ok(())
    }

    /// The entries, and a writer for each job.
    pub(crate) fn writers<'a>(
        &'a mut self,
        archive: &'a Archive,
    ) -> (&'a mut [u32], impl ExactSizeIterator<Item = SampleWriter<'a>> + Send) {
        let (entries, mut rest) = self.words.split_at_mut(self.places);
        let (keys, classes, proportions) = (
            archive.keys(),
            archive.contents().filters.joint_classes(),
            archive.proportions().len(),
        );
        let writer = move |room: &'a mut Room| {
            let words = rest.split_off_mut(..room.len).unwrap_or_default();
            SampleWriter { keys, classes, proportions, words, room: *room, report: room }
        };
        (entries, self.rooms.iter_mut().map(writer))
    }

    /// Returns whether all the instances fitted. If not, they will when they are written again.
    pub(crate) fn finish(&mut self) -> bool {
        self.len = self.rooms.last().map_or(0, |room| room.start + room.used);
        self.rooms.iter().all(|room| room.missed == 0)
    }
}

impl fmt::Debug for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Samples").field("places", &self.places).finish_non_exhaustive()
    }
}

/// A time in a clip as a frame, with its fraction in the bits that the clip's frames leave spare.
#[inline(always)]
pub(super) fn position(keys: &Keys<'_>, time: Time) -> u32 {
    let Cursor { frames: [frame, _], fraction } = keys.seek(time);
    let bits = (keys.frame_count() as u32 - 1).leading_zeros().min(24);
    (frame as u32) << bits | ((fraction * (1 << bits) as f32) as u32).min((1 << bits) - 1)
}

/// Fills one job's room.
pub(crate) struct SampleWriter<'a> {
    keys: KeyStore<'a>,
    classes: usize,
    proportions: usize,
    words: &'a mut [u32],
    /// A copy, so that jobs do not keep writing to one cache line.
    room: Room,
    report: &'a mut Room,
}

impl SampleWriter<'_> {
    /// Writes the instance in a lane and a slot, and returns its entry. `variety` is `None` if its body is the usual one.
    #[inline(always)]
    pub(crate) fn write(
        &mut self,
        listing: &Listing,
        lane: usize,
        slot: usize,
        variety: Option<&Variety>,
    ) -> u32 {
        let samples = listing.of(lane);
        let most = self.proportions + (samples.len() + 1) * (SAMPLE_WORDS + self.classes);
        self.room.largest = self.room.largest.max(most);
        if self.room.used + most > self.words.len() {
            // The job will go again. Until then it writes over its room, to learn how much it needs.
            self.room.missed += std::mem::take(&mut self.room.used);
            if most > self.words.len() {
                self.room.missed += most;
                return 0;
            }
        }
        let start = self.room.used;
        let entry = (self.room.start + start) as u32
            | variety.map_or(0, |variety| self.write_body(variety, slot));
        match samples {
            [only] if only.layering == Sample::NONE.layering => self.push(only, 0),
            [first, second] if listing.is_plain(lane) => {
                self.push(first, HAS_MORE);
                self.push(second, 0);
            }
            _ => self.write_any(listing, samples),
        }
        entry
    }

    /// Returns the bits that the body adds to its entry.
    fn write_body(&mut self, variety: &Variety, slot: usize) -> u32 {
        let mirrored = if variety.is_mirrored(slot) { IS_MIRRORED } else { 0 };
        let factors = (0..self.proportions).map(|index| variety.proportion(index, slot));
        if factors.clone().all(|factor| factor == 1.0) {
            return mirrored;
        }
        self.extend(factors);
        mirrored | HAS_PROPORTIONS
    }

    #[inline(always)]
    fn write_any(&mut self, listing: &Listing, samples: &[Sample]) {
        let (mut last, mut written_mask, mut first_additive) =
            (self.room.used, Mask::NONE, samples.len());
        for (index, sample) in samples.iter().enumerate() {
            if sample.layering.adds() {
                first_additive = first_additive.min(index);
            } else {
                last = self.push_masked(listing, sample, HAS_MORE, &mut written_mask);
            }
        }
        for sample in samples[first_additive..].iter().filter(|it| it.layering.adds()) {
            last = self.push_masked(listing, sample, HAS_MORE | ADDS, &mut written_mask);
        }
        if samples.is_empty() {
            // One with no weight leaves the rest pose.
            self.extend([0.0; SAMPLE_WORDS].into_iter());
        }
        self.words[last] &= !HAS_MORE;
    }

    /// Returns the word that the sample starts at.
    #[inline(always)]
    fn push_masked(
        &mut self,
        listing: &Listing,
        sample: &Sample,
        flags: u32,
        written: &mut Mask,
    ) -> usize {
        let (start, mask) = (self.room.used, sample.layering.mask);
        let filter = || listing.masks.filter_of(mask).map(|it| FIRST_FILTER + it as u32);
        let which = match mask {
            Mask::NONE => 0,
            _ if mask == *written => SAME_MASK,
            _ => filter().filter(|&it| it <= u32::MAX >> MASK_SHIFT).unwrap_or(OWN_MASK),
        };
        self.push(sample, flags | which << MASK_SHIFT);
        if which == OWN_MASK {
            *written = mask;
            self.extend(listing.masks.of(mask).unwrap_or_default()[..self.classes].iter().copied());
        }
        start
    }

    #[inline(always)]
    fn push(&mut self, sample: &Sample, flags: u32) {
        let words = [
            sample.clip | flags,
            position(&self.keys.of(sample.clip), sample.time),
            sample.weight.to_bits(),
        ];
        self.words[self.room.used..][..SAMPLE_WORDS].copy_from_slice(&words);
        self.room.used += SAMPLE_WORDS;
    }

    #[inline(always)]
    fn extend(&mut self, numbers: impl Iterator<Item = f32>) {
        for number in numbers {
            self.words[self.room.used] = number.to_bits();
            self.room.used += 1;
        }
    }

    pub(crate) fn finish(self) {
        *self.report = self.room;
    }
}
