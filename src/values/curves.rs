//! Evaluates value tracks where they lie in the archive.

use throng_formats::keys::Row;
use throng_formats::values::{Cubic, Segment, ValueKind};
use wide::f32x4;

use super::{Value, column::Stored};
use crate::{Archive, ClipId, Error, Result, Time};

/// Where a time is among a bundle's segments.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Of the segment's polynomials, in the key section.
    offset: usize,
    /// Their variable.
    pub(super) u: f32,
}

impl Place {
    /// `offset` and `segments` are the bundle's, which has so many `tracks`.
    #[inline(always)]
    pub(super) fn find(
        keys: &[u8],
        offset: usize,
        segments: usize,
        tracks: usize,
        time: Time,
    ) -> Self {
        let list = &keys[offset..].as_chunks::<{ size_of::<Segment>() }>().0[..segments];
        let read = |bytes: &[u8; size_of::<Segment>()]| -> Segment { bytemuck::cast(*bytes) };
        // The first starts at zero, so it need not be looked at.
        let index = list[1..].partition_point(|segment| read(segment).start <= time.units());
        let Segment { start, per_unit } = read(&list[index]);
        Self {
            offset: offset + size_of_val(list) + index * tracks * size_of::<Cubic>(),
            u: (time.units().wrapping_sub(start) as f64 * per_unit) as f32,
        }
    }

    /// The polynomial of each of the bundle's tracks, and then whatever follows them.
    #[inline(always)]
    pub(super) fn cubics(self, keys: &[u8]) -> &[CubicBytes] {
        keys[self.offset..].as_chunks().0
    }
}

type CubicBytes = [u8; size_of::<Cubic>()];

#[inline(always)]
pub(super) fn evaluate(cubic: &CubicBytes, u: f32x4) -> f32x4 {
    let [c0, c1, c2, c3]: [f32x4; 4] = bytemuck::cast(*cubic);
    ((c3 * u + c2) * u + c1) * u + c0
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
        let (keys, tracks) = (self.key_section(), bundle.tracks.len());
        let place =
            Place::find(keys, bundle.offset as usize, bundle.segments as usize, tracks, time);
        Ok(track.discrete_from.is_none_or(|from| from <= time).then(|| {
            let value = evaluate(&place.cubics(keys)[index], f32x4::splat(place.u));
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
