//! Value tracks for the properties that `KHR_animation_pointer` animates.

use glam::{DVec2, DVec3, DVec4};
use throng_formats::path::ROOT;

use super::accessors::Accessors;
use super::sampler::Timeline;
use crate::Diagnostic;
use crate::model::{Curve, ValueCurve, ValueTrack};

/// The switches of `KHR_node_visibility` and its like. A file stores them as bytes, and so does
/// not tell them from numbers.
const SWITCHES: [&str; 3] = ["/visible", "/selectable", "/hoverable"];

/// A track on the instance's root, with the pointer as the property's name. There is none for a
/// matrix, which no property can hold.
pub(super) fn read(
    pointer: &str,
    timeline: &Timeline,
    accessors: &mut Accessors,
) -> Result<Option<ValueTrack>, Diagnostic> {
    let curve = match timeline.output_type(accessors)? {
        "SCALAR" => {
            let curve = timeline.curve_of(accessors, |[number]| number)?;
            if SWITCHES.iter().any(|switch| pointer.ends_with(switch)) {
                let keys = curve.keys.iter().map(|&(time, key)| (time, f64::from(key != 0.0)));
                ValueCurve::Bool(Curve { wraps: false, ..Curve::step(keys) })
            } else {
                ValueCurve::Float(curve)
            }
        }
        "VEC2" => ValueCurve::Vec2(timeline.curve_of(accessors, DVec2::from_array)?),
        "VEC3" => ValueCurve::Vec3(timeline.curve_of(accessors, DVec3::from_array)?),
        "VEC4" => ValueCurve::Vec4(timeline.curve_of(accessors, DVec4::from_array)?),
        _ => return Ok(None),
    };
    Ok(Some(ValueTrack::new(format!("{ROOT}:{pointer}"), curve)))
}
