//! Curve resources, as the eases of fades.

use super::Converter;
use crate::import::godot::text::Value;
use crate::model::{Curve, Interpolation, Tangents};
use crate::{Diagnostic, Ease, Time};

/// The number of straight pieces in an ease, which keeps a smooth step within 5e-5.
const PIECES: i64 = 128;

/// Which way Godot reads a curve through a fade.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    /// From 0 to 1, as the weight of what comes in.
    Forward,
    /// From 1 to 0, as the weight of what goes out.
    Backward,
}

impl Converter<'_, '_> {
    pub(super) fn curve(
        &mut self,
        held: Option<Value<'_>>,
        direction: Direction,
    ) -> Result<Ease, Diagnostic> {
        let resource = held.map(|held| self.import.needed_resource(held)).transpose()?.flatten();
        let Some(points) = resource.as_ref().and_then(|curve| curve.get("_data")) else {
            return Ok(Ease::Linear);
        };
        // With a second for the whole fade, its tangents are those of a spline in time.
        let (mut keys, mut tangents) = (Vec::new(), Vec::new());
        for [at, left, right, _, _] in points.rows()? {
            let [x, y] = at.numbers()?;
            let time = Time::from_secs_f64(x).ok_or_else(|| at.fault("a point is out of range"))?;
            keys.push((time, y));
            tangents.push(Tangents { incoming: left.number()?, outgoing: right.number()? });
        }
        if !keys.is_sorted_by_key(|key| key.0) {
            return Err(points.fault("its points are out of order"));
        }
        let spline = Curve::new(keys, Interpolation::Spline(tangents));
        let at = |piece| spline.sample(Time::from_units(Time::UNITS_PER_SECOND * piece / PIECES));
        let point = |piece| {
            let weight = match direction {
                Direction::Forward => at(piece)?,
                Direction::Backward => 1.0 - at(PIECES - piece)?,
            };
            Some([piece as f64 / PIECES as f64, weight])
        };
        Ok(Ease::Custom((0..=PIECES).filter_map(point).collect()))
    }
}
