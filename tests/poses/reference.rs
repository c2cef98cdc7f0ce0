//! What a pose should be, worked out the plain way in `f64`. It reads the source model's data, and
//! shares no arithmetic with the bake or the runtime.

use std::ops::{Add, Mul, Sub};

use glam::{DAffine3, DQuat, DVec4};
use throng::Time;
use throng_bake::model::{Clip, Curve, Interpolation, Model, Pose, Track, Transform};

pub fn rest(model: &Model) -> Pose {
    let mut pose = Pose::default();
    pose.joints = model.joints.iter().map(|joint| joint.rest).collect();
    pose.morph_weights = model.morph_sets.iter().flat_map(|set| set.rest.clone()).collect();
    pose
}

/// Every curve must have a key.
pub fn sample(model: &Model, clip: &Clip, time: Time) -> Pose {
    let mut pose = rest(model);
    for track in &clip.tracks {
        match track {
            Track::Translation(joint, curve) => {
                pose.joints[*joint].translation = value_at(curve, time, lerp);
            }
            Track::Rotation(joint, curve) => {
                pose.joints[*joint].rotation = value_at(curve, time, slerp).normalize();
            }
            Track::Scale(joint, curve) => pose.joints[*joint].scale = value_at(curve, time, lerp),
            Track::MorphWeight { set, target, curve } => {
                let first: usize = model.morph_sets[..*set].iter().map(|set| set.rest.len()).sum();
                pose.morph_weights[first + target] = value_at(curve, time, lerp);
            }
            _ => panic!("no test poses with these"),
        }
    }
    pose
}

pub struct Blend {
    pub pose: Pose,
    /// For each joint, how clear its closest choice of hemisphere was, as a cosine from 0 to 1.
    pub clarity: Vec<f64>,
}

/// Blends poses by their weights, which are not normalised.
pub fn blend(model: &Model, layers: &[(Pose, f64)]) -> Blend {
    let mut pose = rest(model);
    let mut clarity = Vec::new();
    for (index, joint) in pose.joints.iter_mut().enumerate() {
        let locals = || layers.iter().map(|(pose, weight)| (pose.joints[index], *weight));
        let (rotation, closest) =
            blend_rotations(joint.rotation, locals().map(|(local, w)| (local.rotation, w)));
        *joint = Transform {
            translation: blend_values(joint.translation, locals().map(|(l, w)| (l.translation, w))),
            rotation,
            scale: blend_values(joint.scale, locals().map(|(local, w)| (local.scale, w))),
        };
        clarity.push(closest);
    }
    for (index, morph) in pose.morph_weights.iter_mut().enumerate() {
        let samples = layers.iter().map(|(pose, weight)| (pose.morph_weights[index], *weight));
        *morph = blend_values(*morph, samples);
    }
    Blend { pose, clarity }
}

pub fn model_space(model: &Model, pose: &Pose) -> Vec<DAffine3> {
    let mut placed: Vec<DAffine3> = Vec::new();
    for (joint, local) in model.joints.iter().zip(&pose.joints) {
        placed.push(
            joint.parent.map_or(DAffine3::IDENTITY, |parent| placed[parent])
                * joint.offset
                * DAffine3::from_translation(local.translation)
                * DAffine3::from_quat(local.rotation)
                * DAffine3::from_scale(local.scale),
        );
    }
    placed
}

/// The matrices of a palette that lists joints with their inverse binds.
pub fn palette(model: &Model, pose: &Pose, entries: &[(usize, DAffine3)]) -> Vec<DAffine3> {
    let placed = model_space(model, pose);
    entries.iter().map(|&(joint, inverse_bind)| placed[joint] * inverse_bind).collect()
}

trait Value: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self> {}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>> Value for T {}

fn value_at<T: Value>(curve: &Curve<T>, time: Time, linear: fn(T, T, f64) -> T) -> T {
    let keys = &curve.keys;
    let Some(left) = keys.iter().rposition(|key| key.0 <= time) else { return keys[0].1 };
    let (start, from) = keys[left];
    let Some(&(end, to)) = keys.get(left + 1) else { return from };
    let gap = (end - start).as_secs_f64();
    let u = (time - start).as_secs_f64() / gap;
    match &curve.interpolation {
        Interpolation::Step => from,
        Interpolation::Linear => linear(from, to, u),
        Interpolation::Spline(tangents) => {
            let (u2, u3) = (u * u, u * u * u);
            from * (2.0 * u3 - 3.0 * u2 + 1.0)
                + tangents[left].outgoing * gap * (u3 - 2.0 * u2 + u)
                + to * (3.0 * u2 - 2.0 * u3)
                + tangents[left + 1].incoming * gap * (u3 - u2)
        }
        _ => panic!("no test poses with these"),
    }
}

fn lerp<T: Value>(from: T, to: T, u: f64) -> T {
    from + (to - from) * u
}

/// A share of the shorter turn between two rotations, about that turn's own axis.
fn slerp(from: DQuat, to: DQuat, u: f64) -> DQuat {
    let turn = from.conjugate() * if from.dot(to) < 0.0 { -to } else { to };
    let angle = 2.0 * turn.xyz().length().atan2(turn.w);
    from * DQuat::from_scaled_axis(turn.xyz().normalize_or_zero() * angle * u)
}

fn blend_values<T: Value>(rest: T, samples: impl Iterator<Item = (T, f64)>) -> T {
    samples.fold(rest, |sum, (sample, weight)| sum + (sample - rest) * weight)
}

/// The normalised sum, with any weight short of one going to rest; and its clarity.
fn blend_rotations(
    rest: DQuat,
    samples: impl Iterator<Item = (DQuat, f64)> + Clone,
) -> (DQuat, f64) {
    let left = 1.0 - samples.clone().map(|(_, weight)| weight).sum::<f64>();
    let (mut sum, mut clarity) = (DVec4::ZERO, 1.0_f64);
    for (rotation, weight) in samples.chain([(rest, left)]).filter(|&(_, weight)| weight > 0.0) {
        let rotation = DVec4::from(rotation);
        let cosine = sum.try_normalize().map_or(1.0, |so_far| so_far.dot(rotation));
        clarity = clarity.min(cosine.abs());
        sum += if cosine < 0.0 { -rotation } else { rotation } * weight;
    }
    (DQuat::from_vec4(sum.normalize()), clarity)
}

mod worked_by_hand {
    use std::f64::consts::FRAC_PI_2;

    use throng_bake::model::Tangents;

    use super::*;

    #[test]
    fn a_spline_scales_its_tangents_by_the_gap() {
        let tangents =
            [(9.0, 4.0), (0.0, 9.0)].map(|(incoming, outgoing)| Tangents { incoming, outgoing });
        let keys = vec![(Time::ZERO, 0.0), (Time::from_secs(2), 10.0)];
        let curve = Curve::new(keys, Interpolation::Spline(tangents.into()));
        assert_eq!(value_at(&curve, Time::from_secs(1), lerp), 6.0);
    }

    #[test]
    fn slerp_turns_steadily_along_the_shorter_arc() {
        let quarter = slerp(DQuat::from_rotation_y(0.4), -DQuat::from_rotation_y(2.8), 0.25);
        assert!(quarter.abs_diff_eq(DQuat::from_rotation_y(1.0), 1e-12));
    }

    #[test]
    fn rotations_blend_as_a_normalised_sum() {
        let turns = [DQuat::from_rotation_x(FRAC_PI_2), -DQuat::from_rotation_y(FRAC_PI_2)];
        let (sum, _) = blend_rotations(DQuat::IDENTITY, turns.into_iter().map(|turn| (turn, 0.5)));
        assert!(sum.abs_diff_eq(DQuat::from_xyzw(0.408248, 0.408248, 0.0, 0.816497), 1e-6));
    }

    #[test]
    fn weight_short_of_one_goes_to_rest() {
        assert_eq!(blend_values(2.0, [(10.0, 0.25)].into_iter()), 4.0);
        let half = [(DQuat::from_rotation_z(1.0), 0.5)];
        let (sum, _) = blend_rotations(DQuat::from_rotation_z(0.2), half.into_iter());
        assert!(sum.abs_diff_eq(DQuat::from_rotation_z(0.6), 1e-12));
    }
}
