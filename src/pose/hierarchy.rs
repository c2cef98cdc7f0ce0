//! Runs a palette's program, with one instance in each lane.

use bytemuck::Pod;

use super::program::{AnimatedJoint, Instruction, InverseBind, LocalTransform, ORIGIN};
use super::write::Writer;
use crate::simd::Lanes;

/// An affine transform for each lane, as three rows.
pub(super) type Matrix<V> = [[V; 4]; 3];

/// Blended rotations and scalars, with an instance in each lane.
#[derive(Clone, Copy)]
pub(super) struct Channels<'a, V> {
    pub(super) rotations: &'a [[V; 4]],
    pub(super) scalars: &'a [[V; 1]],
}

/// A kind of transform that a hierarchy can be walked in. `Self` is one that is the same in every
/// lane: a fixed joint, or an inverse bind.
pub(super) trait JointTransform {
    /// What blended rotations are to be normalised to.
    const ROTATION_LENGTH_SQUARED: f32;

    /// A transform for each lane. It is no larger than a [`Matrix`].
    type Register<V: Lanes>: Pod;

    fn identity<V: Lanes>() -> Self::Register<V>;

    /// This transform in every lane.
    fn fixed<V: Lanes>(&self) -> Self::Register<V>;

    /// An animated joint's local transform. `scalars` are differences from rest.
    fn animated<V: Lanes>(
        joint: &AnimatedJoint,
        rotation: [V; 4],
        scalars: &[[V; 1]],
    ) -> Self::Register<V>;

    /// `parent` times `local`.
    fn concatenate<V: Lanes>(
        parent: &Self::Register<V>,
        local: &Self::Register<V>,
    ) -> Self::Register<V>;

    fn matrix<V: Lanes>(model: &Self::Register<V>) -> Matrix<V>;

    /// `model` times this inverse bind.
    fn bind<V: Lanes>(&self, model: &Self::Register<V>) -> Matrix<V>;
}

/// Walks the hierarchy and writes the palette. `rotations` must have the length that `P` wants.
#[inline(always)]
pub(super) fn run<V: Lanes, P: JointTransform>(
    instructions: &[Instruction<P>],
    channels: Channels<'_, V>,
    memory: &mut [V],
    writer: Writer<'_, V>,
) {
    // In a function of its own, the loop has all the processor's registers to itself.
    V::out_of_line(
        #[inline(always)]
        move || walk(instructions, channels, memory, writer),
    );
}

#[inline(always)]
fn walk<V: Lanes, P: JointTransform>(
    instructions: &[Instruction<P>],
    Channels { rotations, scalars }: Channels<'_, V>,
    memory: &mut [V],
    mut writer: Writer<'_, V>,
) {
    let vectors = size_of::<P::Register<V>>() / size_of::<V>();
    let whole = memory.len() / vectors * vectors;
    let registers: &mut [P::Register<V>] = bytemuck::cast_slice_mut(&mut memory[..whole]);
    registers[ORIGIN] = P::identity();
    for Instruction { parent, into, local, inverse_bind } in instructions {
        let mut model = registers[*parent as usize];
        if let Some(local) = local {
            let local = match local {
                LocalTransform::Fixed(transform) => transform.fixed(),
                LocalTransform::Animated(joint) => {
                    let rotation = match joint.channels.rotation {
                        Some(channel) => rotations[channel as usize],
                        None => splat(
                            &joint.rotation.map(|part| part * P::ROTATION_LENGTH_SQUARED.sqrt()),
                        ),
                    };
                    P::animated(joint, rotation, scalars)
                }
            };
            model = P::concatenate(&model, &local);
            registers[*into as usize] = model;
        }
        if let Some(inverse_bind) = inverse_bind {
            *writer.next_matrix() = match inverse_bind {
                InverseBind::Translation(by) => shifted(P::matrix(&model), by),
                InverseBind::Any(inverse_bind) => inverse_bind.bind(&model),
            };
            writer.push();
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

/// A translation or a scale: its rest value, plus its three channels if it has any.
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

/// A matrix times a translation.
#[inline(always)]
pub(super) fn shifted<V: Lanes>(mut matrix: Matrix<V>, by: &[f32; 3]) -> Matrix<V> {
    let [x, y, z] = splat::<V, 3>(by);
    for row in &mut matrix {
        row[3] = row[2].mul_add(z, row[1].mul_add(y, row[0].mul_add(x, row[3])));
    }
    matrix
}

/// The matrix of a rotation and a translation. For a unit quaternion, `doubled` is twice its x, y and
/// z. One of length √2 has the factors of two already, so `doubled` is its x, y and z unchanged.
#[inline(always)]
pub(super) fn rotation_matrix<V: Lanes>(
    [x, y, z, w]: [V; 4],
    doubled: [V; 3],
    [tx, ty, tz]: [V; 3],
) -> Matrix<V> {
    let (one, [x2, y2, z2]) = (V::splat(1.0), doubled);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (less_xx, less_yy) = (x.mul_sub_from(x2, one), y.mul_sub_from(y2, one));
    [
        [z.mul_sub_from(z2, less_yy), w.mul_sub_from(z2, xy), w.mul_add(y2, xz), tx],
        [w.mul_add(z2, xy), z.mul_sub_from(z2, less_xx), w.mul_sub_from(x2, yz), ty],
        [w.mul_sub_from(y2, xz), w.mul_add(x2, yz), y.mul_sub_from(y2, less_xx), tz],
    ]
}
