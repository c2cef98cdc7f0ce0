//! Playing a clip from its end to its start.

use crate::Time;
use crate::model::{
    Clip, Curve, EventKind, Interpolation, Keyable, Lap, Track, ValueCurve, with_curve,
};

/// The clip backwards. Each curve is followed the other way, so it keeps its exact shape.
pub(crate) fn reverse(clip: &Clip) -> Result<Clip, String> {
    if !clip.links.sub_animations.is_empty() {
        return Err("it has sub-animations, which play only forwards".into());
    }
    let ground_speed = clip.ground_speed.map(|speed| -speed);
    let (mut reversed, length) =
        (Clip { timeline: None, ground_speed, ..clip.clone() }, clip.length);
    for track in &mut reversed.tracks {
        match track {
            Track::Translation(_, curve) | Track::Scale(_, curve) => turn_round(curve, clip),
            Track::Rotation(_, curve) => turn_round(curve, clip),
            Track::MorphWeight { curve, .. } => turn_round(curve, clip),
        }
    }
    for track in &mut reversed.values {
        with_curve!(&mut track.curve, curve => {
            if track.discrete {
                (curve.interpolation, curve.wraps) = (Interpolation::Step, false);
            }
            turn_round(curve, clip);
        });
    }
    reversed.events.reverse();
    for event in &mut reversed.events {
        match &mut event.kind {
            EventKind::Span { end } => (event.time, *end) = (length - *end, length - event.time),
            EventKind::Method | EventKind::Audio(_) => event.time = length - event.time,
        }
    }
    // A marker lies before its clip's end, which in a loop is its start.
    reversed
        .markers
        .iter_mut()
        .filter(|it| it.time > Time::ZERO)
        .for_each(|it| it.time = length - it.time);
    Ok(reversed)
}

fn turn_round<T: Keyable>(curve: &mut Curve<T>, clip: &Clip) {
    let forwards = curve.unwrapped(clip).into_spliced(Time::ZERO);
    *curve = Curve::unspliced();
    curve.splice(&forwards, &[Lap { at: Time::ZERO, from: clip.length, to: Time::ZERO }]);
}
