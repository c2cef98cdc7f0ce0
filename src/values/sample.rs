//! The value of a clip's tracks at one time, without playing it.

use throng_formats::Time;
use throng_formats::keys::Row;
use throng_formats::values::{ValueKind, ValueTrack};
use wide::f32x4;

use super::curves::{evaluate, find_once};
use super::quaternions::normalized;
use crate::archive::Archive;
use crate::column::{Stored, Value};
use crate::error::{Error, Result};
use crate::ids::ClipId;
use crate::time::{IntoTime, checked_time};

/// What each of a clip's tracks gives at a time, unless it gives nothing yet.
pub(super) fn values_at(archive: &Archive, clip: u32, time: Time) -> Vec<(&ValueTrack, f32x4)> {
    let (clip, keys) = (archive.stored_clip(clip), archive.key_section());
    let all = clip.values.iter().flat_map(|bundle| {
        let (cubics, u) = find_once(keys, bundle, time);
        bundle.tracks.iter().zip(cubics).map(move |(track, cubic)| (track, evaluate(cubic, u)))
    });
    all.filter(|(track, _)| track.from <= time).collect()
}

impl Archive {
    /// The value of one of a clip's tracks at a time, which is clamped, without playing it. The
    /// path is as the track has it, and a track of one component is an `f32`. `None` means that the
    /// track has yet to start, like a discrete one before its first key.
    ///
    /// # Errors
    /// [`Error::NotFound`] with the closest path or the right type, [`Error::Mismatch`], or
    /// [`Error::BadValue`] for a time that is not finite.
    pub fn sample<T: Value>(
        &self,
        clip: ClipId,
        path: &str,
        time: impl IntoTime,
    ) -> Result<Option<T>> {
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
        let time = checked_time(time)?.clamp(Time::ZERO, clip.length);
        let keys = self.key_section();
        let (cubics, u) = find_once(keys, bundle, time);
        Ok((track.from <= time).then(|| {
            let value = evaluate(&cubics[index], u);
            let mut row: Row =
                if T::KIND == ValueKind::Rotation { normalized(value) } else { value }.into();
            row.rotate_left(track.component.unwrap_or(0).into());
            T::from_track(row, self)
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
