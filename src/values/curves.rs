//! Evaluates value tracks where they lie in the archive.

use throng_formats::keys::Row;
use throng_formats::values::{Bundle, Cubic, Segment, ValueKind};
use wide::f32x4;

use super::{Value, column::Stored};
use crate::{Archive, ClipId, Error, Result, Time};

/// Finds a bundle's segment for a time without a search, whose waits would be most of the cost.
pub(super) struct SegmentIndex {
    segments: Vec<Segment>,
    /// For each equal stretch of the clip, the segment that it starts in.
    buckets: Vec<u32>,
    /// A bucket is two to this power of time units long.
    shift: u32,
    /// Where the polynomials are in the key section, and how many a segment has.
    offset: usize,
    tracks: usize,
}

impl SegmentIndex {
    /// With at least this many buckets for each segment, few have a second start in them.
    const BUCKETS_PER_SEGMENT: u64 = 4;
    /// Ends the list, so that every segment has a next.
    const END: Segment = Segment { start: i64::MAX, per_unit: 0.0 };

    pub(super) fn new(keys: &[u8], bundle: &Bundle, length: Time) -> Self {
        let (start, count) = (bundle.offset as usize, bundle.segments as usize);
        let stored: &[Segment] =
            bytemuck::cast_slice(&keys[start..][..count * size_of::<Segment>()]);
        let length = length.units() as u64;
        let shift = (length / (count as u64 * Self::BUCKETS_PER_SEGMENT)).max(1).ilog2();
        let bucket = |bucket: u64| {
            stored[1..].partition_point(|next| next.start <= (bucket << shift) as i64) as u32
        };
        Self {
            segments: stored.iter().copied().chain([Self::END]).collect(),
            buckets: (0..=length >> shift).map(bucket).collect(),
            shift,
            offset: start + size_of_val(stored),
            tracks: bundle.tracks.len(),
        }
    }

    /// At a time within the clip: the polynomial of each track (and whatever follows them), and
    /// the value of their variable.
    #[inline(always)]
    pub(super) fn find<'a>(&self, keys: &'a [u8], time: Time) -> (&'a [CubicBytes], f32x4) {
        let time = time.units();
        let mut index = self.buckets[(time >> self.shift) as usize] as usize;
        // One step is common, so it is taken without a branch.
        index += usize::from(self.segments[index + 1].start <= time);
        while self.segments[index + 1].start <= time {
            index += 1;
        }
        let Segment { start, per_unit } = self.segments[index];
        let cubics = keys[self.offset + index * self.tracks * size_of::<Cubic>()..].as_chunks().0;
        (cubics, f32x4::splat((time.wrapping_sub(start) as f64 * per_unit) as f32))
    }
}

type CubicBytes = [u8; size_of::<Cubic>()];

#[inline(always)]
pub(super) fn evaluate(cubic: &CubicBytes, u: f32x4) -> f32x4 {
    let [c0, c1, c2, c3]: [f32x4; 4] = bytemuck::cast(*cubic);
    // In two halves, which is a shorter wait than Horner's rule.
    (c3 * u + c2) * (u * u) + (c1 * u + c0)
}

/// Summed in a fixed order, so that every processor gives the same bits.
#[inline]
pub(super) fn dot(a: f32x4, b: f32x4) -> f32 {
    let [x, y, z, w] = (a * b).to_array();
    (x + y) + (z + w)
}

#[inline]
pub(super) fn normalized(rotation: f32x4) -> f32x4 {
    rotation / f32x4::splat(dot(rotation, rotation).sqrt())
}

impl Archive {
    /// The value of one of a clip's tracks at a time, which is clamped, without playing it. The
    /// path is as the track has it, and a track of one component is an `f32`. `None` means that the
    /// track is discrete and its first key is later.
    ///
    /// # Errors
    /// [`Error::NotFound`] with the closest path or the right type, or [`Error::Mismatch`].
    pub fn sample<T: Value>(&self, clip: ClipId, path: &str, time: Time) -> Result<Option<T>> {
        let clip = self.stored_clip(self.clip_index(clip)?);
        let tracks = || {
            clip.values.iter().flat_map(|bundle| {
                bundle.tracks.iter().enumerate().map(move |track| (bundle, track))
            })
        };
        let index =
            crate::error::find("track", path, tracks().map(|(_, (_, track))| track.path.as_str()))?;
        let Some((bundle, (index, track))) = tracks().nth(index) else { return Ok(None) };

        let whole = self.contents().properties[track.property as usize]
            .kind
            .filter(|_| track.component.is_none());
        check_kind::<T>(path, whole.unwrap_or(ValueKind::Float))?;
        let time = time.clamp(Time::ZERO, clip.length);
        let keys = self.key_section();
        let (cubics, u) = SegmentIndex::new(keys, bundle, clip.length).find(keys, time);
        Ok(track.discrete_from.is_none_or(|from| from <= time).then(|| {
            let value = evaluate(&cubics[index], u);
            let mut row: Row =
                if T::KIND == ValueKind::Rotation { normalized(value) } else { value }.into();
            row.rotate_left(track.component.unwrap_or(0).into());
            T::from_row(row)
        }))
    }
}

pub(super) fn check_kind<T: Stored>(path: &str, kind: ValueKind) -> Result<()> {
    if T::KIND == kind {
        Ok(())
    } else {
        Err(Error::NotFound(format!("{path:?} is a {kind:?}, not a {:?}", T::KIND)))
    }
}
