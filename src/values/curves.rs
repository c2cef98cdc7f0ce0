//! Evaluates value tracks where they lie in the archive.

use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64, Ordering};

use throng_formats::Time;
use throng_formats::values::{Bundle, Cubic, Segment};
use wide::f32x4;

/// Finds a bundle's segment for a time without a search, whose waits would be most of the cost.
///
/// The index is filled on first use, so the keys of a clip that nobody plays are never read.
/// Threads that race to fill it all write the same numbers.
pub(super) struct SegmentIndex {
    /// Each segment's start, and the bits of its `per_unit`. One more, which never starts, ends the
    /// list so that every segment has a next.
    segments: Vec<(AtomicI64, AtomicU64)>,
    /// For each equal stretch of the clip, the segment that it starts in. Written after `segments`.
    buckets: Vec<AtomicU32>,
    /// A bucket is two to this power of time units long.
    shift: u32,
    /// Where the polynomials are in the key section, and how many a segment has.
    offset: usize,
    tracks: usize,
}

impl SegmentIndex {
    /// With at least this many buckets for each segment, few have a second start in them.
    const BUCKETS_PER_SEGMENT: u64 = 4;
    const UNFILLED: u32 = u32::MAX;

    pub(super) fn new(bundle: &Bundle, length: Time) -> Self {
        let (length, count) = (length.units() as u64, bundle.segments);
        let shift = (length / (u64::from(count) * Self::BUCKETS_PER_SEGMENT)).max(1).ilog2();
        Self {
            segments: (0..=count).map(|_| (i64::MAX.into(), 0.into())).collect(),
            buckets: (0..=length >> shift).map(|_| Self::UNFILLED.into()).collect(),
            shift,
            offset: bundle.offset as usize + count as usize * size_of::<Segment>(),
            tracks: bundle.tracks.len(),
        }
    }

    /// Returns, for a time within the clip, the polynomial of each track (and whatever follows them), and
    /// the value of their variable.
    #[inline(always)]
    pub(super) fn find<'a>(&self, keys: &'a [u8], time: Time) -> (&'a [CubicBytes], f32x4) {
        let time = time.units();
        let bucket = &self.buckets[(time >> self.shift) as usize];
        let mut index = match bucket.load(Ordering::Acquire) {
            Self::UNFILLED => self.fill(keys, time),
            index => index as usize,
        };
        let segments = self.segments.as_slice();
        let start = |index: usize| segments[index].0.load(Ordering::Relaxed);
        // One step is common, so it is taken without a branch.
        index += usize::from(start(index + 1) <= time);
        while start(index + 1) <= time {
            index += 1;
        }
        let per_unit = f64::from_bits(segments[index].1.load(Ordering::Relaxed));
        within(
            &keys[self.offset + index * self.tracks * size_of::<Cubic>()..],
            Segment { start: start(index), per_unit },
            time,
        )
    }

    /// Fills the index from the keys, and returns the segment that the bucket for `time` starts in.
    #[cold]
    fn fill(&self, keys: &[u8], time: i64) -> usize {
        let bytes = (self.segments.len() - 1) * size_of::<Segment>();
        let stored: &[Segment] = bytemuck::cast_slice(&keys[self.offset - bytes..self.offset]);
        for ((start, per_unit), segment) in self.segments.iter().zip(stored) {
            start.store(segment.start, Ordering::Relaxed);
            per_unit.store(segment.per_unit.to_bits(), Ordering::Relaxed);
        }
        for (bucket, number) in self.buckets.iter().zip(0..) {
            bucket.store(search(stored, number << self.shift) as u32, Ordering::Release);
        }
        search(stored, time >> self.shift << self.shift)
    }
}

fn search(segments: &[Segment], time: i64) -> usize {
    segments[1..].partition_point(|next| next.start <= time)
}

fn segments_of<'a>(keys: &'a [u8], bundle: &Bundle) -> &'a [Segment] {
    bytemuck::cast_slice(
        &keys[bundle.offset as usize..][..bundle.segments as usize * size_of::<Segment>()],
    )
}

#[inline(always)]
fn within(
    cubics: &[u8],
    Segment { start, per_unit }: Segment,
    time: i64,
) -> (&[CubicBytes], f32x4) {
    (cubics.as_chunks().0, f32x4::splat((time.wrapping_sub(start) as f64 * per_unit) as f32))
}

/// Finds a bundle's polynomials and their variable at a time, by a search that needs no index.
pub(super) fn find_once<'a>(
    keys: &'a [u8],
    bundle: &Bundle,
    time: Time,
) -> (&'a [CubicBytes], f32x4) {
    let segments = segments_of(keys, bundle);
    let index = search(segments, time.units());
    let cubics = size_of_val(segments) + index * bundle.tracks.len() * size_of::<Cubic>();
    within(&keys[bundle.offset as usize + cubics..], segments[index], time.units())
}

type CubicBytes = [u8; size_of::<Cubic>()];

#[inline(always)]
pub(super) fn evaluate(cubic: &CubicBytes, u: f32x4) -> f32x4 {
    let [c0, c1, c2, c3]: [f32x4; 4] = bytemuck::cast(*cubic);
    // In two halves, which is a shorter wait than Horner's rule.
    (c3 * u + c2) * (u * u) + (c1 * u + c0)
}
