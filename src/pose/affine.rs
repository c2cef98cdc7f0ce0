//! The hierarchy of any rig, as matrices, with one instance in each lane.

use throng_formats::skeleton::Matrix3x4;

use super::hierarchy::{JointTransform, Matrix, rotation_matrix, splat, vector};
use super::program::AnimatedJoint;
use crate::simd::Lanes;

const IDENTITY: Matrix3x4 = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];

impl JointTransform for Matrix3x4 {
    const ROTATION_LENGTH_SQUARED: f32 = 2.0;

    type Register<V: Lanes> = Matrix<V>;

    #[inline(always)]
    fn identity<V: Lanes>() -> Matrix<V> {
        IDENTITY.fixed()
    }

    #[inline(always)]
    fn fixed<V: Lanes>(&self) -> Matrix<V> {
        bytemuck::cast(splat::<V, 12>(self))
    }

    #[inline(always)]
    fn animated<V: Lanes>(
        joint: &AnimatedJoint,
        rotation: [V; 4],
        scalars: &[[V; 1]],
    ) -> Matrix<V> {
        let mut matrix = rotation_matrix(
            rotation,
            [rotation[0], rotation[1], rotation[2]],
            vector(&joint.translation, joint.channels.translation, scalars),
        );
        if let Some(rest) = &joint.scale {
            let scale = vector(rest, joint.channels.scale, scalars);
            for row in &mut matrix {
                for axis in 0..3 {
                    row[axis] = row[axis] * scale[axis];
                }
            }
        }
        matrix
    }

    #[inline(always)]
    fn concatenate<V: Lanes>(parent: &Matrix<V>, [a, b, c]: &Matrix<V>) -> Matrix<V> {
        let mut model = *parent;
        for row in &mut model {
            let [x, y, z, w] = *row;
            *row = [
                z.mul_add(c[0], y.mul_add(b[0], x * a[0])),
                z.mul_add(c[1], y.mul_add(b[1], x * a[1])),
                z.mul_add(c[2], y.mul_add(b[2], x * a[2])),
                z.mul_add(c[3], y.mul_add(b[3], x.mul_add(a[3], w))),
            ];
        }
        model
    }

    #[inline(always)]
    fn matrix<V: Lanes>(model: &Matrix<V>) -> Matrix<V> {
        *model
    }

    #[inline(always)]
    fn bind<V: Lanes>(&self, model: &Matrix<V>) -> Matrix<V> {
        let mut out = *model;
        for column in 0..4 {
            let [a, b, c] = splat::<V, 3>(&[self[column], self[4 + column], self[8 + column]]);
            for row in 0..3 {
                let [x, y, z, w] = model[row];
                let first = if column == 3 { x.mul_add(a, w) } else { x * a };
                out[row][column] = z.mul_add(c, y.mul_add(b, first));
            }
        }
        out
    }
}
