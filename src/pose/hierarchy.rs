//! Runs a palette's program, with one instance in each lane.

use throng_formats::skeleton::Matrix3x4;

use super::decode::dot;
use super::program::{Local, Moving, ORIGIN, Program, Step};
use super::write::Writer;
use crate::simd::Lanes;

/// An affine transform for each lane, as three rows.
pub(super) type Matrix<V> = [[V; 4]; 3];

const IDENTITY: Matrix3x4 = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// `rotations` are not yet normalised, and `scalars` are differences from rest.
#[inline(always)]
pub(super) fn run<V: Lanes>(
    program: &Program,
    rotations: &[[V; 4]],
    scalars: &[[V; 1]],
    registers: &mut [Matrix<V>],
    mut writer: Writer<'_, '_, V>,
) {
    registers[ORIGIN] = splat_matrix(&IDENTITY);
    for step in &program.steps {
        match step {
            Step::Place { parent, into, local } => {
                let local = match local {
                    Local::Still(matrix) => splat_matrix(matrix),
                    Local::Moving(joint) => local_matrix(joint, rotations, scalars),
                };
                let (parent, into) = (*parent as usize, *into as usize);
                // Row by row, which suits the registers of a processor and allows `into == parent`.
                for row in 0..3 {
                    registers[into][row] = row_times(&registers[parent][row], &local);
                }
            }
            Step::Write { from, inverse_bind } => {
                let (model, inverse_bind) =
                    (&registers[*from as usize], splat_matrix(inverse_bind));
                let matrix = writer.next_matrix();
                for row in 0..3 {
                    matrix[row] = row_times(&model[row], &inverse_bind);
                }
                writer.write_if_full();
            }
        }
    }
    writer.finish();
}

#[inline(always)]
fn splat<V: Lanes, const N: usize>(values: &[f32; N]) -> [V; N] {
    let mut vectors = [V::zeroed(); N];
    for index in 0..N {
        vectors[index] = V::splat(values[index]);
    }
    vectors
}

#[inline(always)]
fn splat_matrix<V: Lanes>(matrix: &Matrix3x4) -> Matrix<V> {
    bytemuck::cast(splat::<V, 12>(matrix))
}

/// One row of the product of two affine transforms.
#[inline(always)]
fn row_times<V: Lanes>(&[x, y, z, w]: &[V; 4], [a, b, c]: &Matrix<V>) -> [V; 4] {
    [
        z.mul_add(c[0], y.mul_add(b[0], x * a[0])),
        z.mul_add(c[1], y.mul_add(b[1], x * a[1])),
        z.mul_add(c[2], y.mul_add(b[2], x * a[2])),
        z.mul_add(c[3], y.mul_add(b[3], x.mul_add(a[3], w))),
    ]
}

#[inline(always)]
fn local_matrix<V: Lanes>(joint: &Moving, rotations: &[[V; 4]], scalars: &[[V; 1]]) -> Matrix<V> {
    let rotation = match joint.channels.rotation {
        Some(channel) => rotations[channel as usize],
        None => splat(&joint.rotation),
    };
    let mut matrix =
        rigid(rotation, vector(&joint.translation, joint.channels.translation, scalars));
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
fn vector<V: Lanes>(rest: &[f32; 3], first_channel: Option<u32>, scalars: &[[V; 1]]) -> [V; 3] {
    let mut vector = splat::<V, 3>(rest);
    if let Some(first) = first_channel {
        for (axis, [difference]) in vector.iter_mut().zip(&scalars[first as usize..][..3]) {
            *axis = *axis + *difference;
        }
    }
    vector
}

/// The quaternion may have any length: dividing by its square here normalises it for free.
#[inline(always)]
fn rigid<V: Lanes>(rotation: [V; 4], [tx, ty, tz]: [V; 3]) -> Matrix<V> {
    let [x, y, z, w] = rotation;
    let (one, twice) = (V::splat(1.0), V::splat(2.0) / dot(&rotation, &rotation));
    let (x2, y2, z2) = (x * twice, y * twice, z * twice);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (less_xx, less_yy) = (x.mul_sub_from(x2, one), y.mul_sub_from(y2, one));
    [
        [z.mul_sub_from(z2, less_yy), w.mul_sub_from(z2, xy), w.mul_add(y2, xz), tx],
        [w.mul_add(z2, xy), z.mul_sub_from(z2, less_xx), w.mul_sub_from(x2, yz), ty],
        [w.mul_sub_from(y2, xz), w.mul_add(x2, yz), y.mul_sub_from(y2, less_xx), tz],
    ]
}
