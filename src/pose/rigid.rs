//! The hierarchy of a rig in which nothing is scaled, with one instance in each lane.
//!
//! Such a joint is a rotation and a position: seven numbers where a matrix has twelve, and only
//! what is written has to become a matrix.

use glam::{DAffine3, DMat3, DQuat};
use throng_formats::skeleton::Matrix3x4;

use super::hierarchy::{JointTransform, Matrix, rotation_matrix, shifted, splat, vector};
use super::program::{AnimatedJoint, affine_of};
use super::rows::product;
use crate::simd::Lanes;

/// A matrix is taken for a rotation if it is this close to one, which exporters' rounding is.
const ROUNDING: f64 = 4e-6;

/// A rotation and then a translation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rigid {
    rotation: [f32; 4],
    translation: [f32; 3],
}

/// The rotation of a matrix, if it has no scale, shear or mirror.
fn rotation_of(matrix: &Matrix3x4) -> Option<(DQuat, DAffine3)> {
    let affine = affine_of(matrix);
    let rotation = DQuat::from_mat3(&affine.matrix3).normalize();
    DMat3::from_quat(rotation).abs_diff_eq(affine.matrix3, ROUNDING).then_some((rotation, affine))
}

impl Rigid {
    /// Down a longer chain, quaternions would round more than the bake allows for.
    pub(super) const MAX_DEPTH: usize = 32;

    pub(super) fn of_local(matrix: &Matrix3x4) -> Option<Self> {
        let (rotation, affine) = rotation_of(matrix)?;
        Some(Self {
            rotation: rotation.as_quat().into(),
            translation: affine.translation.as_vec3().into(),
        })
    }

    /// In the form that [`JointTransform::bind`] wants: the rotation has a length of √2, and the
    /// translation comes first, which keeps the joint's own position exact.
    pub(super) fn of_inverse_bind(matrix: &Matrix3x4) -> Option<Self> {
        let (rotation, affine) = rotation_of(matrix)?;
        let translation = affine.matrix3.inverse() * affine.translation;
        Some(Self {
            rotation: (rotation * std::f64::consts::SQRT_2).as_quat().into(),
            translation: translation.as_vec3().into(),
        })
    }
}

/// A unit quaternion, then a position.
type RigidLanes<V> = [V; 7];

impl JointTransform for Rigid {
    const ROTATION_LENGTH_SQUARED: f32 = 1.0;

    type Register<V: Lanes> = RigidLanes<V>;

    #[inline(always)]
    fn identity<V: Lanes>() -> RigidLanes<V> {
        splat(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0])
    }

    #[inline(always)]
    fn fixed<V: Lanes>(&self) -> RigidLanes<V> {
        let ([x, y, z, w], [tx, ty, tz]) = (self.rotation, self.translation);
        splat(&[x, y, z, w, tx, ty, tz])
    }

    #[inline(always)]
    fn animated<V: Lanes>(
        joint: &AnimatedJoint,
        [x, y, z, w]: [V; 4],
        scalars: &[[V; 1]],
    ) -> RigidLanes<V> {
        let [tx, ty, tz] = vector(&joint.translation, joint.channels.translation, scalars);
        [x, y, z, w, tx, ty, tz]
    }

    #[inline(always)]
    fn concatenate<V: Lanes>(parent: &RigidLanes<V>, local: &RigidLanes<V>) -> RigidLanes<V> {
        let ([px, py, pz, pw, ox, oy, oz], [lx, ly, lz, lw, tx, ty, tz]) = (*parent, *local);
        let [x, y, z, w] = product([px, py, pz, pw], [lx, ly, lz, lw]);

        // A vector t turned by the quaternion (p, w) is t + 2p × (p × t + wt).
        let (ux, uy, uz) = (
            pz.mul_sub_from(ty, py.mul_add(tz, pw * tx)),
            px.mul_sub_from(tz, pz.mul_add(tx, pw * ty)),
            py.mul_sub_from(tx, px.mul_add(ty, pw * tz)),
        );
        let (ux, uy, uz) = (ux + ux, uy + uy, uz + uz);
        let position = [
            ox + pz.mul_sub_from(uy, py.mul_add(uz, tx)),
            oy + px.mul_sub_from(uz, pz.mul_add(ux, ty)),
            oz + py.mul_sub_from(ux, px.mul_add(uy, tz)),
        ];
        [x, y, z, w, position[0], position[1], position[2]]
    }

    #[inline(always)]
    fn bind<V: Lanes>(&self, &[x, y, z, w, px, py, pz]: &RigidLanes<V>) -> Matrix<V> {
        let rotation @ [x, y, z, _] = product([x, y, z, w], splat(&self.rotation));
        shifted(rotation_matrix(rotation, [x, y, z], [px, py, pz]), &self.translation)
    }

    #[inline(always)]
    fn matrix<V: Lanes>(&[x, y, z, w, px, py, pz]: &RigidLanes<V>) -> Matrix<V> {
        rotation_matrix([x, y, z, w], [x + x, y + y, z + z], [px, py, pz])
    }
}
