//! Turns each joint's axes, so that at rest they are the model's.
//!
//! A stored rotation is then a difference from rest, whose w stays near one and need not be kept.
//! An inverse bind taken from the rest pose is then a translation, which saves a product for every
//! joint of every pose. Blending gives the same result in any axes.

use glam::{DAffine3, DQuat, DVec3};

use crate::model::{Curve, Interpolation, Model, Pose, Track, Transform, orientation_of};

/// A scale is even if its parts differ by less than this share, which exporters' rounding does.
const ROUNDING: f64 = 2e-6;

/// How one joint is stored.
#[derive(Clone)]
pub(crate) struct Axes {
    /// The rotation from the source's axes to the stored ones, for the joint's parent space.
    pub(crate) outer: DQuat,
    /// The joint's stored model transform is the source's times this rotation.
    pub(crate) turn: DQuat,
    pub(crate) offset: DAffine3,
    pub(crate) rest: Transform,
}

impl Axes {
    /// Chooses the stored axes of every joint. `rest` is the model's rest pose.
    pub(crate) fn of_model(model: &Model, rest: &Pose) -> Vec<Self> {
        // A joint keeps its axes if it is ever stretched along them.
        let mut stretched: Vec<bool> =
            rest.joints.iter().map(|rest| !is_even(rest.scale)).collect();
        for track in model.clips.iter().flat_map(|clip| &clip.tracks) {
            if let Track::Scale(joint, curve) = track {
                stretched[*joint] |= !stays_even(curve);
            }
        }

        let mut all: Vec<Self> = Vec::with_capacity(model.joints.len());
        for ((joint, &rest), stretched) in model.joints.iter().zip(&rest.joints).zip(stretched) {
            let mut outer =
                joint.parent.map_or(DQuat::IDENTITY, |parent| all[parent].turn.conjugate());
            let mut offset = joint.offset;
            if offset != DAffine3::IDENTITY {
                offset = DAffine3::from_quat(outer) * offset;
                outer = orientation_of(offset.matrix3);
                offset *= DAffine3::from_quat(outer.conjugate());
            }
            let turn = if stretched {
                DQuat::IDENTITY
            } else {
                (outer * rest.rotation).normalize().conjugate()
            };
            let mut axes = Self { outer, turn, offset, rest };
            axes.rest = axes.store(rest);
            axes.rest.rotation =
                if stretched { axes.rest.rotation.normalize() } else { DQuat::IDENTITY };
            all.push(axes);
        }
        all
    }

    /// Converts a local transform from the source's axes to the stored ones.
    pub(crate) fn store(&self, Transform { translation, rotation, scale }: Transform) -> Transform {
        Transform {
            translation: self.outer * translation,
            rotation: self.outer * rotation * self.turn,
            scale,
        }
    }

    /// Converts a model transform from the stored axes to the source's.
    pub(crate) fn restore(&self, placed: DAffine3) -> DAffine3 {
        placed * DAffine3::from_quat(self.turn.conjugate())
    }
}

fn is_even(scale: DVec3) -> bool {
    scale.max_element() - scale.min_element() <= ROUNDING * scale.abs().max_element()
}

fn stays_even(curve: &Curve<DVec3>) -> bool {
    let between = match &curve.interpolation {
        Interpolation::Spline(tangents) => {
            tangents.iter().all(|at| is_even(at.incoming) && is_even(at.outgoing))
        }
        Interpolation::Bezier(handles) => {
            handles.iter().all(|at| is_even(at.incoming.1) && is_even(at.outgoing.1))
        }
        Interpolation::Spliced(_) => curve.sources().iter().all(stays_even),
        Interpolation::Step | Interpolation::Linear | Interpolation::Cubic => true,
    };
    between && curve.keys.iter().all(|key| is_even(key.1))
}
