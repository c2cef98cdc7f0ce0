//! What value tracks must satisfy, each alone and all together.

use std::collections::HashMap;

use throng_formats::path::PropertyPath;

use super::curve::{check_curve, check_rotations};
use super::{Check, Part, require};
use crate::model::value::with_curve;
use crate::model::{Clip, Curve, Interpolation, ValueCurve, ValueKind, ValueTrack};

/// An `f32` holds every whole number up to this one.
pub(crate) const MAX_WHOLE: f64 = (1 << 24) as f64;

/// Checks every value track. Returns each problem's clip, part and cause.
pub(super) fn problems(clips: &[Clip]) -> Vec<(usize, Part, String)> {
    // The first track on the whole of a property settles its type.
    let mut types = HashMap::new();
    for clip in clips {
        for track in clip.active_values() {
            if let Ok(PropertyPath { node, property, component: None }) = parse(&track.path) {
                types.entry((node, property)).or_insert((track.curve.kind(), clip));
            }
        }
    }
    let check_type = |track: &ValueTrack| {
        let (path, kind) = (parse(&track.path)?, track.curve.kind());
        match (path.component, types.get(&(path.node, path.property))) {
            (Some(_), _) if kind != ValueKind::Float => {
                Err(format!("has {kind:?} keys, but a component takes Float keys"))
            }
            (Some(component), Some((whole, clip))) if !whole.has_component(component) => {
                Err(format!(
                    "drives a component its property lacks: it has {whole:?} keys in clip {:?}",
                    clip.name
                ))
            }
            (None, Some((other, clip))) if *other != kind => Err(format!(
                "has {kind:?} keys, but the property has {other:?} keys in clip {:?}",
                clip.name
            )),
            _ => Ok(()),
        }
    };

    let mut problems = Vec::new();
    for (clip_index, clip) in clips.iter().enumerate() {
        for (index, track) in clip.values.iter().enumerate().filter(|(_, track)| track.is_active())
        {
            for cause in [check_type(track), check_keys(track)].into_iter().filter_map(Result::err)
            {
                let cause = format!("track {:?} {cause}", track.path);
                problems.push((clip_index, Part::Value(index), cause));
            }
        }
    }
    problems
}

fn parse(path: &str) -> Result<PropertyPath<'_>, String> {
    const MALFORMED: &str = "has a malformed path: write node:property or node:property:x, with . \
                             for the instance itself";
    let has_no_gap = |path: &PropertyPath<'_>| !path.property.split(':').any(str::is_empty);
    PropertyPath::parse(path).filter(has_no_gap).ok_or_else(|| MALFORMED.to_owned())
}

fn check_keys(track: &ValueTrack) -> Check {
    with_curve!(&track.curve, curve => check_curve(curve))?;
    match &track.curve {
        ValueCurve::Rotation(curve) => check_rotations(curve),
        ValueCurve::Bool(curve) => check_whole(curve, 0.0, 1.0),
        ValueCurve::Int(curve) => check_whole(curve, -MAX_WHOLE, MAX_WHOLE),
        ValueCurve::SpriteFrame { curve, names } => {
            let steps = |curve: &Curve<f64>| curve.interpolation == Interpolation::Step;
            let holds = track.discrete || curve.sources().iter().all(steps);
            require(holds || names.is_empty(), "cannot interpolate between named frames")?;
            require(names.iter().all(|name| !name.is_empty()), "has a frame with an empty name")?;
            check_whole(curve, 0.0 - names.len() as f64, MAX_WHOLE)
        }
        _ => Ok(()),
    }
}

fn check_whole(curve: &Curve<f64>, least: f64, most: f64) -> Check {
    let fits = |value: f64| value.fract() == 0.0 && (least..=most).contains(&value);
    match curve.sources().iter().flat_map(|source| &source.keys).find(|key| !fits(key.1)) {
        Some((_, value)) => {
            Err(format!("has the key {value}, not a whole number from {least} to {most}"))
        }
        None => Ok(()),
    }
}
