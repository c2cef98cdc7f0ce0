//! Runs a palette's program, with one instance in each lane.

use bytemuck::Pod;

use super::blend::Blender;
use super::program::{Local, Moving, ORIGIN, Step};
use super::write::Writer;
use crate::simd::Lanes;

/// An affine transform for each lane, as three rows.
pub(super) type Matrix<V> = [[V; 4]; 3];

/// A kind of transform that a hierarchy can be walked in. `Self` is one that is the same in every
/// lane: a still joint, or an inverse bind.
pub(super) trait Placement {
    /// What blended rotations are to be normalised to.
    const ROTATION_LENGTH_SQUARED: f32;

    /// A transform for each lane. It is no larger than a [`Matrix`].
    type Register<V: Lanes>: Pod;

    fn identity<V: Lanes>() -> Self::Register<V>;

    fn still<V: Lanes>(&self) -> Self::Register<V>;

    /// `scalars` are differences from rest.
    fn moving<V: Lanes>(joint: &Moving, rotation: [V; 4], scalars: &[[V; 1]]) -> Self::Register<V>;

    /// Sets one register to another, or the same one, times `local`.
    fn place<V: Lanes>(
        registers: &mut [Self::Register<V>],
        parent: usize,
        local: &Self::Register<V>,
        into: usize,
    );

    /// Sets `out` to `model` times this inverse bind.
    fn bind<V: Lanes>(&self, model: &Self::Register<V>, out: &mut Matrix<V>);
}

#[inline(always)]
pub(super) fn run<V: Lanes, P: Placement>(
    steps: &[Step<P>],
    rotations: &mut Blender<'_, V, 4>,
    scalars: &mut Blender<'_, V, 1>,
    memory: &mut [V],
    mut writer: Writer<'_, V>,
) {
    let rotations = rotations.transpose(P::ROTATION_LENGTH_SQUARED);
    let scalars = scalars.transpose(1.0);
    let vectors = size_of::<P::Register<V>>() / size_of::<V>();
    let whole = memory.len() / vectors * vectors;
    let registers: &mut [P::Register<V>] = bytemuck::cast_slice_mut(&mut memory[..whole]);
    registers[ORIGIN] = P::identity();
    for Step { parent, into, local, inverse_bind } in steps {
        let into = *into as usize;
        if let Some(local) = local {
            let local = match local {
                Local::Still(transform) => transform.still(),
                Local::Moving(joint) => {
                    let rotation = match joint.channels.rotation {
                        Some(channel) => rotations[channel as usize],
                        None => splat(
                            &joint.rotation.map(|part| part * P::ROTATION_LENGTH_SQUARED.sqrt()),
                        ),
                    };
                    P::moving(joint, rotation, scalars)
                }
            };
            P::place(registers, *parent as usize, &local, into);
        }
        if let Some(inverse_bind) = inverse_bind {
            inverse_bind.bind(&registers[into], writer.next_matrix());
            writer.write_whole_line();
        }
    }
    writer.finish();
}

#[inline(always)]
pub(super) fn splat<V: Lanes, const N: usize>(values: &[f32; N]) -> [V; N] {
    let mut vectors = [V::zeroed(); N];
    for index in 0..N {
        vectors[index] = V::splat(values[index]);
    }
    vectors
}

#[inline(always)]
pub(super) fn vector<V: Lanes>(
    rest: &[f32; 3],
    first_channel: Option<u32>,
    scalars: &[[V; 1]],
) -> [V; 3] {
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
pub(super) fn rotation_matrix<V: Lanes>([x, y, z, w]: [V; 4], [tx, ty, tz]: [V; 3]) -> Matrix<V> {
    let one = V::splat(1.0);
    let (xy, xz, yz) = (x * y, x * z, y * z);
    let (less_xx, less_yy) = (x.mul_sub_from(x, one), y.mul_sub_from(y, one));
    [
        [z.mul_sub_from(z, less_yy), w.mul_sub_from(z, xy), w.mul_add(y, xz), tx],
        [w.mul_add(z, xy), z.mul_sub_from(z, less_xx), w.mul_sub_from(x, yz), ty],
        [w.mul_sub_from(y, xz), w.mul_add(x, yz), y.mul_sub_from(y, less_xx), tz],
    ]
}
