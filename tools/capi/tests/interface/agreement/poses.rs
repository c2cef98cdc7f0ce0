//! Matrices and morph weights are the same bytes on both sides.

use throng::glam::{Affine3A, Mat4, Quat, Vec3};
use throng::{Backend, Crowd, MatrixFormat, Palette, Posing, Selection};
use throng_capi::*;

use super::twins::{INSTANCES, Twins};
use crate::support::*;

fn rows(transform: Mat4) -> ThrongMatrix {
    ThrongMatrix { rows: *transform.transpose().to_cols_array().first_chunk().unwrap() }
}

fn some_transform(seed: usize) -> Mat4 {
    let turn = Quat::from_scaled_axis(Vec3::new(0.3, seed as f32, 1.0));
    Mat4::from_rotation_translation(turn, Vec3::new(seed as f32, 2.0, 3.0))
}

/// Each kind of palette as each side has it, and whether it can be put in the world.
fn palettes(
    twins: &Twins,
    format: ThrongFormat,
    stride: usize,
) -> [(ThrongPalette, Palette, bool); 4] {
    let Twins { opened, archive, .. } = twins;
    let glove = opened.find(ThrongKind::Skin, "glove");
    let skin = made(|out| unsafe {
        throng_palette_create_with_skin(opened.0, glove, known(format), stride, out)
    });
    let joints = ["hand", "root"].map(|name| opened.find(ThrongKind::Joint, name));
    let offsets = [1, 2].map(some_transform);
    let sockets = made(|out| unsafe {
        let offsets = offsets.map(rows);
        throng_palette_create_with_sockets(
            opened.0,
            joints.as_ptr(),
            offsets.as_ptr(),
            2,
            known(format),
            stride,
            out,
        )
    });
    [
        (skin, Palette::skin(archive, 1).unwrap(), true),
        (sockets, Palette::new(archive, [(2, offsets[0]), (0, offsets[1])]).unwrap(), true),
        (opened.joints(ThrongSpace::Model, format, stride), Palette::model_space(archive), true),
        (opened.joints(ThrongSpace::Local, format, stride), Palette::local_space(archive), false),
    ]
}

fn assert_poses(twins: &mut Twins, c_palette: ThrongPalette, palette: &Palette, in_world: bool) {
    let bodies = Vec::from_iter((0..INSTANCES).map(some_transform));
    let c_world = Vec::from_iter(bodies.iter().copied().map(rows));
    let world = Vec::from_iter(bodies.into_iter().map(Affine3A::from_mat4));
    let mut rust = std::mem::replace(&mut twins.rust, Crowd::with_player(&twins.archive));
    for (who, selection) in twins.selections() {
        // One byte in, since any alignment must work.
        let [mut out, mut expected] =
            [(); 2].map(|()| vec![0xAB_u8; 1 + INSTANCES * palette.stride()]);
        let posing = Posing::new(palette).of(selection);
        rust.pose(if in_world { posing.in_world(&world) } else { posing }, &mut expected[1..])
            .unwrap();
        ok(twins.c.pose(c_palette, who, in_world.then_some(&c_world), &mut out[1..]));
        assert!(out == expected, "{palette:?} {selection:?} {in_world}");
    }
    twins.rust = rust;
}

#[test]
fn poses_agree() {
    let mut twins = Twins::walking();
    let formats = [
        (ThrongFormat::Rows, MatrixFormat::Rows3x4),
        (ThrongFormat::Columns, MatrixFormat::Columns4x4),
        (ThrongFormat::HalfRows, MatrixFormat::HalfRows3x4),
    ];
    for (c_format, format) in formats {
        for stride in [THRONG_STRIDE_PACKED, THRONG_STRIDE_PADDED, 203] {
            for (c_palette, palette, worldly) in palettes(&twins, c_format, stride) {
                let (packed, palette) =
                    (palette.len() * format.bytes(), palette.with_format(format));
                let palette = match stride {
                    THRONG_STRIDE_PADDED => palette,
                    _ => palette.with_stride(stride.max(packed)).unwrap(),
                };
                let mut matrices = 0;
                let c_stride = made(|out| unsafe {
                    throng_palette_get_layout(c_palette, &raw mut matrices, out)
                });
                assert_eq!((matrices, c_stride), (palette.len(), palette.stride()));
                assert_poses(&mut twins, c_palette, &palette, false);
                assert_poses(&mut twins, c_palette, &palette, worldly);
            }
        }
    }
}

#[test]
fn each_backend_agrees_or_is_refused() {
    let mut twins = Twins::walking();
    let c_palette =
        twins.opened.joints(ThrongSpace::Model, ThrongFormat::Rows, THRONG_STRIDE_PADDED);
    let palette = Palette::model_space(&twins.archive);
    for (c_backend, backend) in [
        (ThrongBackend::Avx512, Backend::Avx512),
        (ThrongBackend::Avx2, Backend::Avx2),
        (ThrongBackend::Portable, Backend::Portable),
        (ThrongBackend::Fastest, Backend::fastest()),
    ] {
        let status = unsafe { throng_crowd_set_backend(twins.c.0, known(c_backend)) };
        match twins.rust.set_backend(backend) {
            Ok(()) => ok(status),
            Err(error) => assert_refused(status, ThrongStatus::Unsupported, &error.to_string()),
        }
        assert_poses(&mut twins, c_palette, &palette, true);
    }
}

#[test]
fn morph_weights_agree() {
    let mut twins = Twins::walking();
    let (mut expected, who) = (vec![0.0; INSTANCES * 3], twins.selections()[2].0);
    twins.rust.morph_weights(Selection::Compacted(&twins.list[2..]), &mut expected).unwrap();
    let weights = filled(expected.len(), |out, len| unsafe {
        throng_crowd_get_morph_weights(twins.c.0, who, out, len)
    });
    assert_eq!(weights, expected);
    assert_ne!(weights[1], weights[4]);
}
