//! The error metric: what an archive must reproduce, how closely, and how its error is measured.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DVec3};

use crate::axes::Axes;
use crate::locomotion::Feet;
use crate::model::{Clip, Model, ORDINARY_SIZE, Pose, Side, Transform};
use crate::root_motion::{RootExtractor, RootRig};
use crate::{Diagnostic, Time};

/// The error allowed at source keys unless the bake is told otherwise: 0.1 mm.
pub const DEFAULT_TOLERANCE: f64 = 1e-4;
/// Between source keys, this many times the tolerance is allowed.
pub(crate) const BETWEEN_KEYS: f64 = 10.0;
/// Error is measured at points this far from each joint, where its skin would be.
const SKIN_DISTANCE: f64 = 0.03;
/// Below this share of its usual size, a joint's skin is taken to shrink with it.
pub(crate) const COLLAPSED: f64 = 1e-3;

pub(crate) fn check_tolerance(tolerance: f64) -> Result<(), Diagnostic> {
    let valid = tolerance.is_finite() && tolerance > 0.0;
    if valid {
        Ok(())
    } else {
        Err(Diagnostic::new("tolerance", format!("{tolerance} is not a positive length")))
    }
}

/// A source model, and how closely its bake must follow it.
#[derive(Clone)]
pub(crate) struct ErrorMetric<'a> {
    pub(crate) model: &'a Model,
    /// How many times larger than an ordinary rig this one is; at least one.
    pub(crate) growth: f64,
    /// The error allowed in a morph weight at source keys. Rig size has no bearing on it.
    pub(crate) weight_tolerance: f64,
    /// The joints that have a tolerance of their own, before any growth.
    joint_tolerances: BTreeMap<usize, f64>,
    /// The rest pose, in the source's axes, that channels are differences from.
    pub(crate) stored_rest: Pose,
    /// The stored axes of each joint.
    pub(crate) axes: Vec<Axes>,
    pub(crate) root: Option<RootRig<'a>>,
    /// The rig's feet, if it is a humanoid.
    pub(crate) feet: Option<Feet>,
    /// The root motion extractor of the clip given to [`Self::for_clip`].
    extractor: Option<RootExtractor<'a>>,
    rest_scales: Vec<f64>,
}

/// What an archive should give for a clip at one moment.
#[derive(Clone, PartialEq)]
pub(crate) struct Moment {
    pub(crate) pose: Pose,
    pub(crate) root: Transform,
}

/// The source at one moment, as a game that applies root motion should show it.
pub(crate) struct World {
    /// A gauge on each joint.
    pub(crate) gauges: Vec<Gauge>,
    /// Where the exact root motion and pose put each joint.
    pub(crate) rebuilt: Vec<DAffine3>,
    /// How many times root motion enlarges the character, and so its errors; at least one.
    pub(crate) growth: f64,
}

impl Moment {
    /// The transform by which the pose would seem to move, if `root` were applied in place of the
    /// moment's own.
    pub(crate) fn slip(&self, root: Transform) -> DAffine3 {
        let scale = DVec3::splat(growth_of(self.root));
        let to_pose = Transform { scale, ..self.root }.to_affine().inverse().matrix3;
        let (own, other) = (self.root.to_affine(), root.to_affine());
        DAffine3::from_mat3_translation(
            DMat3::IDENTITY + to_pose * (other.matrix3 - own.matrix3),
            to_pose * (other.translation - own.translation),
        )
    }
}

fn growth_of(root: Transform) -> f64 {
    root.scale.abs().max_element().max(1.0)
}

impl<'a> ErrorMetric<'a> {
    pub(crate) fn new(model: &'a Model, tolerance: f64, root: Option<RootRig<'a>>) -> Self {
        let rest = model.model_space(&model.rest_pose().joints);
        let stored_rest = without_scale_noise(model.rest_pose());
        Self {
            model,
            growth: (model.rest_size() / ORDINARY_SIZE).max(1.0),
            weight_tolerance: tolerance,
            joint_tolerances: BTreeMap::new(),
            axes: Axes::of_model(model, &stored_rest),
            stored_rest,
            root,
            feet: Feet::of(model),
            extractor: None,
            rest_scales: rest.iter().map(|joint| largest_scale(joint.matrix3)).collect(),
        }
    }

    /// The metric for one clip: with the tolerances that it asks for, and its root motion.
    pub(crate) fn for_clip(&self, clip: &Clip) -> Self {
        Self {
            weight_tolerance: clip.tolerances.clip.unwrap_or(self.weight_tolerance),
            joint_tolerances: clip.tolerances.joints.clone(),
            extractor: self
                .root
                .as_ref()
                .and_then(|root| RootExtractor::new(root, self.feet.as_ref(), clip)),
            ..self.clone()
        }
    }

    /// The displacement allowed at source keys, in model units.
    pub(crate) fn tolerance(&self) -> f64 {
        self.weight_tolerance * self.growth
    }

    /// The displacement allowed to one joint, which may have a tolerance of its own.
    pub(crate) fn joint_tolerance(&self, joint: usize) -> f64 {
        self.joint_tolerances.get(&joint).unwrap_or(&self.weight_tolerance) * self.growth
    }

    /// The least tolerance of any joint or weight, before any growth.
    pub(crate) fn tightest(&self) -> f64 {
        self.joint_tolerances.values().copied().fold(self.weight_tolerance, f64::min)
    }

    pub(crate) fn skin_distance(&self) -> f64 {
        SKIN_DISTANCE * self.growth
    }

    /// The source at one time, as root motion and the pose that is left. The metric must be [for
    /// that clip](Self::for_clip).
    pub(crate) fn moment(&self, clip: &Clip, time: Time, side: Side) -> Moment {
        let mut pose = self.model.sample_side(clip, time, side);
        let extracted = self.extractor.as_ref().map(|it| it.extract(&mut pose, time, side));
        Moment { pose, root: extracted.map_or(Transform::IDENTITY, |it| it.root) }
    }

    /// Where a game that applies the root motion should have each joint. `None` without any.
    pub(crate) fn in_world(&self, clip: &Clip, time: Time, side: Side) -> Option<World> {
        let extractor = self.extractor.as_ref()?;
        let mut pose = self.model.sample_side(clip, time, side);
        let source = self.model.model_space(&pose.joints);
        let extracted = extractor.extract(&mut pose, time, side);
        let root = extracted.root.to_affine();
        let rebuilt =
            Vec::from_iter(self.model.model_space(&pose.joints).iter().map(|it| root * *it));

        let growth = growth_of(extracted.root);
        let gauge = |joint: usize| {
            let placed = extracted.source_to_world * source[joint];
            let follows = extractor.follows_source(joint) && extracted.source_to_world.is_finite();
            let placed = if follows { placed } else { rebuilt[joint] };
            Gauge::new(placed, self.rest_scales[joint], self.skin_distance())
        };
        Some(World { gauges: (0..source.len()).map(gauge).collect(), rebuilt, growth })
    }

    /// A gauge on each joint of a pose.
    pub(crate) fn gauges(&self, pose: &Pose) -> Vec<Gauge> {
        let placed = self.model.model_space(&pose.joints).into_iter().zip(&self.rest_scales);
        placed.map(|(joint, &scale)| Gauge::new(joint, scale, self.skin_distance())).collect()
    }

    /// A gauge on root motion, as if it were one more joint.
    pub(crate) fn root_gauge(&self, root: Transform) -> Gauge {
        Gauge::new(root.to_affine(), 1.0, self.skin_distance())
    }
}

/// Snaps scales that are nearly one. Exporters round, and the runtime skips only a scale of exactly
/// one.
fn without_scale_noise(mut pose: Pose) -> Pose {
    for joint in pose.joints.iter_mut().filter(|joint| joint.scale.abs_diff_eq(DVec3::ONE, 2e-6)) {
        joint.scale = DVec3::ONE;
    }
    pose
}

fn largest_scale(matrix: DMat3) -> f64 {
    (0..3).map(|axis| matrix.col(axis).length_squared()).fold(0.0, f64::max).sqrt()
}

/// Measures how far a copy of one joint moves the skin around it.
pub(crate) struct Gauge {
    /// Where the joint should be, in model space.
    pub(crate) placed: DAffine3,
    /// Takes a model-space direction to the point of the skin that lies that way, in joint space.
    pub(crate) to_skin: DMat3,
}

impl Gauge {
    fn new(placed: DAffine3, rest_scale: f64, skin_distance: f64) -> Self {
        // A damped inverse: the true one for any ordinary joint, and bounded as a scale nears zero.
        let matrix = placed.matrix3;
        let damping = COLLAPSED * rest_scale.max(largest_scale(matrix));
        let damped = matrix.transpose() * matrix + DMat3::IDENTITY * (damping * damping);
        let inverse = damped.try_inverse().unwrap_or(DMat3::ZERO) * matrix.transpose();
        Self { placed, to_skin: inverse * skin_distance }
    }

    /// Whether the joint's matrix is too large for `f32`, so that no archive can reproduce it.
    pub(crate) fn overflows(&self) -> bool {
        !self.placed.as_affine3a().is_finite()
    }

    /// The larger [`error`](Self::error) of `copy` as it is, and as moved by a [`slip`](Moment::slip) of the root.
    pub(crate) fn error_with_slip(&self, copy: &DAffine3, slip: Option<DAffine3>) -> f64 {
        self.error(copy).max(slip.map_or(0.0, |slip| self.error(&(slip * *copy))))
    }

    /// A tight upper bound on the displacement of any point of the skin, in any direction.
    /// Infinite if the copy is not finite.
    pub(crate) fn error(&self, copy: &DAffine3) -> f64 {
        // The point in direction u moves by d + Eu, and |d + Eu|² ≤ |d|² + 2|Eᵀd| + ‖E‖².
        let d = copy.translation - self.placed.translation;
        let e = (copy.matrix3 - self.placed.matrix3) * self.to_skin;
        let turn =
            DVec3::new(e.y_axis.z - e.z_axis.y, e.z_axis.x - e.x_axis.z, e.x_axis.y - e.y_axis.x);
        let stretch = e + e.transpose();
        let widest = (0..3).map(|axis| stretch.col(axis).abs().element_sum()).fold(0.0, f64::max);
        let norm = (turn.length() + widest) / 2.0;
        let error = (d.length_squared() + 2.0 * (e.transpose() * d).length() + norm * norm).sqrt();
        if error.is_nan() { f64::INFINITY } else { error }
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;

    use super::*;

    #[test]
    fn the_gauge_bounds_every_point_of_the_skin_closely() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut vector = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0;
        for _ in 0..200 {
            let joint = Transform {
                translation: vector(),
                rotation: DQuat::from_scaled_axis(vector() * 2.0),
                scale: (vector() + 1.5) * 40.0,
            };
            let copy = Transform {
                translation: joint.translation + vector() * 1e-4,
                rotation: joint.rotation * DQuat::from_scaled_axis(vector() * 1e-3),
                scale: joint.scale * (1.0 + vector() * 1e-3),
            };
            let (joint, copy) = (joint.to_affine(), copy.to_affine());
            let worst = (0..2000)
                .map(|_| joint.translation + vector().normalize() * SKIN_DISTANCE)
                .map(|point| (copy * joint.inverse()).transform_point3(point).distance(point))
                .fold(0.0, f64::max);
            let bound = Gauge::new(joint, 1.0, SKIN_DISTANCE).error(&copy);
            assert!(worst <= bound * 1.001 && bound <= worst * 1.5, "{worst} against {bound}");
        }
    }

    #[test]
    fn a_joint_scaled_to_nothing_is_measured_by_its_position() {
        let at = |x| Transform { scale: DVec3::ZERO, ..Transform::from_translation(DVec3::X * x) };
        let gauge = Gauge::new(at(1.0).to_affine(), 1.0, SKIN_DISTANCE);
        assert_eq!(gauge.error(&at(1.5).to_affine()), 0.5);
    }
}
