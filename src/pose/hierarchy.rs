//! Runs a palette's program, with one instance in each lane.

use throng_formats::skeleton::Matrix3x4;

use super::program::{Local, Moving, ORIGIN, Program, Step};
use super::write::Writer;
use crate::simd::Lanes;

/// An affine transform for each lane, as three rows.
pub(super) type Matrix<V> = [[V; 4]; 3];

const IDENTITY: Matrix3x4 = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// `rotations` have a length of √2, and `scalars` are differences from rest.
#[inline(always)]
pub(super) fn run<V: Lanes>(
    program: &Program,
    rotations: &[[V; 4]],
    scalars: &[[V; 1]],
    registers: &mut [Matrix<V>],
    mut writer: Writer<'_, V>,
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
                multiply(registers, parent, &local, into);
            }
            Step::Write { from, inverse_bind } => {
                let (model, matrix) = (&registers[*from as usize], writer.next_matrix());
                for column in 0..4 {
                    let [a, b, c] = splat::<V, 3>(&[0, 4, 8].map(|row| inverse_bind[row + column]));
                    for row in 0..3 {
                        let [x, y, z, w] = model[row];
                        let first = if column == 3 { x.mul_add(a, w) } else { x * a };
                        matrix[row][column] = z.mul_add(c, y.mul_add(b, first));
                    }
                }
                writer.write_whole_line();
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

/// Sets one register to another times `local`. They may be the same, since it goes row by row.
#[inline(always)]
fn multiply<V: Lanes>(
    registers: &mut [Matrix<V>],
    parent: usize,
    [a, b, c]: &Matrix<V>,
    into: usize,
) {
    for row in 0..3 {
        let [x, y, z, w] = registers[parent][row];
        registers[into][row] = [
            z.mul_add(c[0], y.mul_add(b[0], x * a[0])),
            z.mul_add(c[1], y.mul_add(b[1], x * a[1])),
            z.mul_add(c[2], y.mul_add(b[2], x * a[2])),
            z.mul_add(c[3], y.mul_add(b[3], x.mul_add(a[3], w))),
        ];
    }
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

/// With a quaternion of length √2, the usual factors of two are already there.
#[inline(always)]
fn rigid<V: Lanes>([x, y, z, w]: [V; 4], [tx, ty, tz]: [V; 3]) -> Matrix<V> {
    let one = V::splat(1.0);
    let (xy, xz, yz) = (x * y, x * z, y * z);
    let (less_xx, less_yy) = (x.mul_sub_from(x, one), y.mul_sub_from(y, one));
    [
        [z.mul_sub_from(z, less_yy), w.mul_sub_from(z, xy), w.mul_add(y, xz), tx],
        [w.mul_add(z, xy), z.mul_sub_from(z, less_xx), w.mul_sub_from(x, yz), ty],
        [w.mul_sub_from(y, xz), w.mul_add(x, yz), y.mul_sub_from(y, less_xx), tz],
    ]
}
