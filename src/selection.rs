//! Which instances a pass is for, and where each one's output goes.

use std::ops::Range;

use crate::batch::{BATCH, each};
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::jobs::{self, Jobs, MIN_JOB, Ranges, Threads, recycle};
use crate::simd::{Memory, Places, vectorised};
use crate::slots::Slots;

/// Some of a crowd's instances, and where in a buffer each one goes. A list may be in any order,
/// though that of the slots is a little faster, and must not have an instance twice.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Selection<'a> {
    /// Everyone, each at its slot. Vacant slots are left as they are.
    #[default]
    All,
    /// These, each at its slot. Other slots are left as they are.
    AtSlots(&'a [Instance]),
    /// These, each at its place in the list.
    Compacted(&'a [Instance]),
}

/// A selection in the order of its slots, which is the order that batches are worked through in.
#[derive(Default)]
pub(crate) struct SortedSelection {
    /// The batches that have any selected instance.
    batches: Vec<SelectedBatch>,
    len: usize,
    /// How many slots the crowd has.
    slots: usize,
    at_slots: bool,
    /// Each instance's slot and its place in the buffer. It is empty if those places are in order.
    scattered: Vec<(u32, u32)>,
    /// For each job that reads a list, the first slot and the lanes of each batch that it found.
    parts: Vec<Vec<(usize, u64)>>,
}

/// The selected instances of one batch.
#[derive(Clone, Copy)]
pub(crate) struct SelectedBatch {
    pub(crate) first_slot: usize,
    pub(crate) lanes: u64,
    /// How many selected instances are in earlier batches.
    before: usize,
    at_slots: bool,
}

impl SelectedBatch {
    /// Where a lane's output goes, among the [`Places`] of the selection.
    #[inline(always)]
    pub(crate) fn place(&self, lane: usize) -> usize {
        if self.at_slots {
            self.first_slot + lane
        } else {
            self.before + (self.lanes & !(u64::MAX << lane)).count_ones() as usize
        }
    }
}

/// Lists for cutting up a buffer. They are empty between passes, and kept for their capacity.
#[derive(Default)]
pub(crate) struct OutputScratch([Vec<&'static mut [u8]>; 2]);

impl SortedSelection {
    pub(crate) fn select(
        &mut self,
        selection: Selection<'_>,
        slots: &Slots,
        threads: &Threads,
    ) -> Result<()> {
        let (occupancy, find) = (slots.occupancy(), |instance| slots.find(instance));
        self.begin(slots.slot_count(), !matches!(selection, Selection::Compacted(_)));
        let (Selection::AtSlots(list) | Selection::Compacted(list)) = selection else {
            occupancy.batches().for_each(|first| self.add(first, occupancy.lanes(first)));
            return Ok(());
        };
        if self.add_in_order(list, slots, threads) {
            return Ok(());
        }
        self.begin(slots.slot_count(), self.at_slots);
        let places = list.iter().zip(0..).map(|(&instance, place)| Ok((find(instance)?, place)));
        self.scatter(places)
    }

    /// Selects some slots of the same crowd as `other`, each with its own place in the buffer.
    pub(crate) fn select_at(
        &mut self,
        other: &Self,
        places: impl Iterator<Item = (usize, u32)>,
    ) -> Result<()> {
        self.begin(other.slots, false);
        self.scatter(places.map(Ok))
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn batches(&self) -> &[SelectedBatch] {
        &self.batches
    }

    /// The selected slots, in rising order.
    pub(crate) fn slots(&self) -> impl Iterator<Item = usize> {
        self.batches.iter().flat_map(|batch| each(batch.lanes).map(|lane| batch.first_slot + lane))
    }

    /// One more than the highest slot.
    pub(crate) fn end(&self) -> usize {
        self.batches
            .last()
            .map_or(0, |last| last.first_slot + BATCH - last.lanes.leading_zeros() as usize)
    }

    /// How many places a buffer needs.
    pub(crate) fn places(&self) -> usize {
        if self.at_slots { self.end() } else { self.len }
    }

    /// Checks that a buffer has `len` bytes for each place, `stride` apart.
    pub(crate) fn check_room(&self, given: usize, stride: usize, len: usize) -> Result<()> {
        match self
            .places()
            .checked_sub(1)
            .map(|last| last.saturating_mul(stride).saturating_add(len))
        {
            Some(needed) if len > 0 && given < needed => Err(Error::ShortBuffer { needed, given }),
            _ => Ok(()),
        }
    }

    /// Hands `write` the places in `bytes`, which are `stride` apart.
    pub(crate) fn with_output<M: Memory, T>(
        &self,
        mut bytes: M,
        stride: usize,
        OutputScratch(lists): &mut OutputScratch,
        write: impl FnOnce(Places<'_, M>) -> T,
    ) -> T {
        if self.scattered.is_empty() || self.at_slots {
            return write(Places::Strided { bytes, stride, first: 0 });
        }
        // Cut up and put in the order of the slots, the buffer can be shared among jobs safely.
        let [mut pieces, mut places] = std::mem::take(lists).map(recycle);
        let count =
            self.scattered.iter().fold(0, |count, &(_, place)| count.max(place as usize + 1));
        // A `PoseMemory` grows to two places for each instance.
        pieces.reserve(2 * self.len);
        pieces.extend((0..count).map(|_| bytes.take_front(stride)));
        places.extend(
            self.scattered.iter().map(|&(_, place)| std::mem::take(&mut pieces[place as usize])),
        );
        let outcome = write(Places::Listed { places: &mut places, first: 0 });
        *lists = [pieces, places].map(recycle);
        outcome
    }

    /// Divides the selection into jobs of about equal size.
    pub(crate) fn shares(&self, threads: &Threads) -> Shares<'_> {
        Shares { selected: self, count: self.most_jobs(threads).min(self.len.div_ceil(MIN_JOB)) }
    }

    /// The most jobs that any selection of this crowd can have.
    pub(crate) fn most_jobs(&self, threads: &Threads) -> usize {
        Jobs::count_for(threads, self.slots)
    }

    fn begin(&mut self, slots: usize, at_slots: bool) {
        self.batches.clear();
        self.batches.reserve(slots.div_ceil(BATCH));
        self.scattered.clear();
        (self.len, self.slots, self.at_slots) = (0, slots, at_slots);
    }

    /// Adds a list, if its instances are all here and in the order of their slots.
    fn add_in_order(&mut self, list: &[Instance], slots: &Slots, threads: &Threads) -> bool {
        let pieces = list.chunks(Jobs::light_len(threads, slots.slot_count()));
        let mut parts = std::mem::take(&mut self.parts);
        let most = slots.slot_count().div_ceil(Jobs::light_len(threads, slots.slot_count()));
        parts.resize_with(parts.len().max(most), Vec::new);
        for part in &mut parts {
            part.clear();
            part.reserve(slots.slot_count().div_ceil(BATCH));
        }
        // A part stops short at the first instance that is stale or out of order.
        jobs::run(threads, pieces.zip(&mut parts), &|(mut piece, part)| {
            vectorised(
                #[inline(always)]
                || {
                    while let Some(batch) = slots.take_batch(&mut piece)
                        && part.last().is_none_or(|last| last.0 < batch.0)
                    {
                        part.push(batch);
                    }
                },
            );
        });
        for &(first_slot, lanes) in parts.iter().flatten() {
            if first_slot + (lanes.trailing_zeros() as usize) < self.end() {
                break;
            }
            self.add(first_slot, lanes);
        }
        self.parts = parts;
        self.len == list.len()
    }

    fn scatter(&mut self, places: impl Iterator<Item = Result<(usize, u32)>>) -> Result<()> {
        for entry in places {
            let (slot, place) = entry?;
            self.scattered.push((slot as u32, place));
        }
        self.scattered.sort_unstable_by_key(|&(slot, _)| slot);
        if let Some([(slot, _), _]) = self.scattered.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(Error::BadValue(format!("the instance in slot {slot} is listed twice")));
        }
        for index in 0..self.scattered.len() {
            let slot = self.scattered[index].0 as usize;
            self.add(slot / BATCH * BATCH, 1 << (slot % BATCH));
        }
        Ok(())
    }

    /// Adds some `lanes` of a batch, which come after all that are selected.
    #[inline(always)]
    fn add(&mut self, first_slot: usize, lanes: u64) {
        let Self { len: before, at_slots, .. } = *self;
        match self.batches.last_mut() {
            Some(last) if last.first_slot == first_slot => last.lanes |= lanes,
            _ if lanes == 0 => {}
            _ => self.batches.push(SelectedBatch { first_slot, lanes, before, at_slots }),
        }
        self.len += lanes.count_ones() as usize;
    }
}

/// A selection, divided into jobs.
#[derive(Clone, Copy)]
pub(crate) struct Shares<'a> {
    selected: &'a SortedSelection,
    count: usize,
}

impl<'a> Shares<'a> {
    /// The slots that each job covers, selected or not.
    pub(crate) fn ranges(self) -> impl Ranges {
        let start = move |batch: usize| {
            self.selected.batches.get(batch).map_or(self.selected.end(), |it| it.first_slot)
        };
        self.batch_ranges().map(move |batches| start(batches.start)..start(batches.end))
    }

    /// How many instances each job has.
    pub(crate) fn lens(self) -> impl ExactSizeIterator<Item = usize> {
        let before = move |batch: usize| {
            self.selected.batches.get(batch).map_or(self.selected.len, |it| it.before)
        };
        self.batch_ranges().map(move |batches| before(batches.end) - before(batches.start))
    }

    /// Each job's batches, and its part of an output.
    pub(crate) fn split<'out, M: Memory>(
        self,
        mut output: Places<'out, M>,
    ) -> impl ExactSizeIterator<Item = (&'a [SelectedBatch], Places<'out, M>)> + Send {
        let (batches, last) = (&self.selected.batches, self.selected.places());
        self.batch_ranges().map(move |own| {
            let end = batches.get(own.end).map_or(last, |next| next.place(0));
            (&batches[own], output.split_off(end))
        })
    }

    /// The indices of each job's batches.
    fn batch_ranges(self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + Send {
        let Self { selected, count } = self;
        let cut = move |job: usize| {
            let before = (selected.len as u64 * job as u64 / count as u64) as usize;
            selected.batches.partition_point(|batch| batch.before < before)
        };
        (0..count).map(move |job| cut(job)..cut(job + 1))
    }
}
