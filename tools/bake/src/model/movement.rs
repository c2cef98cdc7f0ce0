//! Telling a track that moves its joint from one that an exporter only wrote out.

use super::{Curve, Interpolation, Keyable, Model, Track};

/// Keys that differ by less than this share of their size are an exporter's rounding.
const ROUNDING: f64 = 1e-5;

impl Track {
    /// Whether a joint's track ever differs from its rest.
    pub(crate) fn leaves_rest(&self, model: &Model) -> bool {
        match self {
            Track::Translation(joint, curve) => {
                leaves(curve, model.joints[*joint].rest.translation)
            }
            Track::Rotation(joint, curve) => leaves(curve, model.joints[*joint].rest.rotation),
            Track::Scale(joint, curve) => leaves(curve, model.joints[*joint].rest.scale),
            Track::MorphWeight { .. } => false,
        }
    }

    /// Whether a joint's track changes over time.
    pub(crate) fn moves(&self, model: &Model) -> bool {
        fn changes<T: Keyable>(curve: &Curve<T>) -> bool {
            curve.keys.first().is_some_and(|first| leaves(curve, first.1))
        }

        match self {
            // A spliced curve shows the rest pose until its first key.
            _ if !self.cuts().is_empty() => self.leaves_rest(model),
            Track::Translation(_, curve) | Track::Scale(_, curve) => changes(curve),
            Track::Rotation(_, curve) => changes(curve),
            Track::MorphWeight { .. } => false,
        }
    }
}

fn leaves<T: Keyable>(curve: &Curve<T>, value: T) -> bool {
    let value = value.normalized();
    let is_large = |change: T| change.magnitude() > ROUNDING * value.magnitude().max(1.0);
    curve.sources().iter().any(|curve| {
        let bends = match &curve.interpolation {
            Interpolation::Spline(all) => {
                all.iter().any(|at| is_large(at.incoming) || is_large(at.outgoing))
            }
            Interpolation::Bezier(all) => {
                all.iter().any(|at| is_large(at.incoming.1) || is_large(at.outgoing.1))
            }
            _ => false,
        };
        bends || curve.keys.iter().any(|key| is_large(key.1.normalized().aligned(value) - value))
    })
}
