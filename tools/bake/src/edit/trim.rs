//! Cutting a clip down to a part of its time.

use std::ops::Range;

use crate::Time;
use crate::model::{Clip, Curve, EventKind, Keyable, Track, ValueCurve, with_curve};

/// An end this far past the clip's is its length, rounded by a person or by an exporter.
const ROUNDING: Time = Time::from_millis(1);

/// The part of `clip` from `start` to `end`, moved to begin at zero.
///
/// Keys are moved and not cut, so every curve keeps its exact shape.
pub(crate) fn trim(clip: &Clip, Range { start, end }: Range<Time>) -> Result<Clip, String> {
    if start < Time::ZERO || start > clip.length || end > clip.length + ROUNDING {
        return Err(format!("{start:?} to {end:?} is not within the clip's {:?}", clip.length));
    }
    if end < start {
        return Err(format!("it ends at {end:?}, before it starts at {start:?}"));
    }
    let end = end.min(clip.length);
    let mut part = Clip { length: end - start, trimmed: true, timeline: None, ..clip.clone() };

    for track in &mut part.tracks {
        match track {
            Track::Translation(_, curve) | Track::Scale(_, curve) => shift(curve, clip, start),
            Track::Rotation(_, curve) => shift(curve, clip, start),
            Track::MorphWeight { curve, .. } => shift(curve, clip, start),
        }
    }
    for track in &mut part.values {
        with_curve!(&mut track.curve, curve => {
            curve.wraps &= !track.discrete;
            shift(curve, clip, start);
        });
    }

    // What happens on a cut belongs to the later part, so that a split never fires it twice.
    let keep = |time: &mut Time| {
        let inside = (start..end).contains(time) || (*time == end && end == clip.length);
        *time -= start;
        inside
    };
    part.events.retain_mut(|event| match &mut event.kind {
        EventKind::Span { end: close } => {
            (event.time, *close) = (event.time.max(start) - start, end.min(*close) - start);
            event.time < *close
        }
        EventKind::Method | EventKind::Audio(_) => keep(&mut event.time),
    });
    part.markers.retain_mut(|marker| keep(&mut marker.time));
    part.links.sub_animations.retain_mut(|key| keep(&mut key.time));
    Ok(part)
}

fn shift<T: Keyable>(curve: &mut Curve<T>, clip: &Clip, start: Time) {
    *curve = curve.unwrapped(clip);
    curve.keys.iter_mut().for_each(|key| key.0 -= start);
}

/// Takes out the keys that lie too far outside a clip to shape it.
pub(crate) fn crop(clip: &mut Clip) {
    let length = clip.length;
    for track in &mut clip.tracks {
        match track {
            Track::Translation(_, curve) | Track::Scale(_, curve) => curve.crop(length),
            Track::Rotation(_, curve) => curve.crop(length),
            Track::MorphWeight { curve, .. } => curve.crop(length),
        }
    }
    for track in &mut clip.values {
        with_curve!(&mut track.curve, curve => curve.crop(length));
    }
}
