//! Evaluates value tracks where they lie in the archive.

use throng_formats::keys::Row;
use throng_formats::values::{Bundle, Cubic, Segment, ValueKind, ValueTrack};
use wide::f32x4;

use super::{Value, column::Stored};
use crate::{Archive, ClipId, Error, Result, Time};

/// The value of each track of a bundle at a time, unless it is discrete and has yet to begin.
#[inline(always)]
pub(super) fn evaluate<'a>(
    keys: &'a [u8],
    bundle: &'a Bundle,
    time: Time,
) -> impl Iterator<Item = (&'a ValueTrack, f32x4)> {
    let (tracks, count) = (bundle.tracks.len(), bundle.segments as usize);
    let (segments, cubics) = keys[bundle.offset as usize..].split_at(count * size_of::<Segment>());
    let segments: &[Segment] = bytemuck::cast_slice(segments);
    let index = segments.partition_point(|segment| segment.start <= time.units()).saturating_sub(1);
    let Segment { start, per_unit } = segments[index];
    let u = f32x4::splat((time.units().wrapping_sub(start) as f64 * per_unit) as f32);

    let bytes = tracks * size_of::<Cubic>();
    let cubics = cubics[index * bytes..][..bytes].as_chunks::<{ size_of::<Cubic>() }>().0;
    let begun = bundle
        .tracks
        .iter()
        .zip(cubics)
        .filter(move |(track, _)| track.discrete_from.is_none_or(|from| from <= time));
    begun.map(move |(track, cubic)| {
        let [c0, c1, c2, c3]: [f32x4; 4] = bytemuck::cast(*cubic);
        (track, ((c3 * u + c2) * u + c1) * u + c0)
    })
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
            clip.values
                .iter()
                .flat_map(|bundle| bundle.tracks.iter().map(move |track| (bundle, track)))
        };
        let index =
            crate::error::find("track", path, tracks().map(|(_, track)| track.path.as_str()))?;
        let Some((bundle, track)) = tracks().nth(index) else { return Ok(None) };

        let whole = self.contents().properties[track.property as usize]
            .kind
            .filter(|_| track.component.is_none());
        check_kind::<T>(path, whole.unwrap_or(ValueKind::Float))?;
        let time = time.clamp(Time::ZERO, clip.length);
        let value = evaluate(self.key_section(), bundle, time)
            .find(|(other, _)| std::ptr::eq(*other, track));
        Ok(value.map(|(_, value)| {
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
