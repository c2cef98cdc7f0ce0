//! The ways that numbers can be laid out in a buffer.

use bytemuck::cast_slice;
use glam::DQuat;
use serde_json::json;

use crate::fixture::{F32, Gltf, I8, I16, U8, U16, U32, assert_near, pose_at};

/// A single key of four numbers, stored as normalised integers.
fn normalised(path: &str, component: u32, bytes: &[u8]) -> Gltf {
    let mut file = Gltf::new(json!([{}]));
    file.morph(0, 4).clip("clip").channel(0, path, &[0.], &[0.; 4]);
    let view = file.view(bytes);
    file.with("/accessors/1/bufferView", view.into())
        .with("/accessors/1/componentType", component.into())
        .with("/accessors/1/normalized", true.into())
}

/// The slide, with the element at `index` of its values replaced by (7, 8, 9).
fn sparse(component: u32, index: &[u8]) -> Gltf {
    let mut file = Gltf::slide();
    let indices = file.view(&[&[0xff; 4], index].concat());
    let values = file.view(cast_slice(&[-1_f32, 7., 8., 9.]));
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": indices, "byteOffset": 4, "componentType": component},
        "values": {"bufferView": values, "byteOffset": 4},
    });
    file.with("/accessors/1/sparse", sparse)
}

#[test]
fn normalised_integers_serve_as_weights_and_rotations() {
    for (component, bytes, expected) in [
        (I8, cast_slice(&[-128_i8, -127, 1, 127]), [-1., -1., 1. / 127., 1.]),
        (U8, &[0, 1, 51, 255][..], [0., 1. / 255., 0.2, 1.]),
        (I16, cast_slice(&[-32768_i16, -32767, 1, 32767]), [-1., -1., 1. / 32767., 1.]),
        (U16, cast_slice(&[0_u16, 1, 13107, 65535]), [0., 1. / 65535., 0.2, 1.]),
    ] {
        let pose = |path| pose_at(&normalised(path, component, bytes).model(), 0.);
        assert_eq!(pose("weights").morph_weights, expected);
        let rotation = pose("rotation").joints[0].rotation;
        assert!(rotation.abs_diff_eq(DQuat::from_array(expected).normalize(), 1e-12));
    }
}

#[test]
fn times_and_values_may_be_interleaved() {
    let mut file = Gltf::slide();
    let view = file.view(cast_slice(&[0_f32, 0., 0., 0., 1., 2., 4., 6.]));
    let file = file
        .with("/bufferViews/2/byteStride", json!(16))
        .with("/accessors/0/bufferView", view.into())
        .with("/accessors/1/bufferView", view.into())
        .with("/accessors/1/byteOffset", json!(4));
    assert_eq!(file.model(), Gltf::slide().model());
}

#[test]
fn a_stride_of_zero_means_packed() {
    let file = Gltf::slide().with("/bufferViews/1/byteStride", json!(0));
    assert_eq!(file.model(), Gltf::slide().model());
}

#[test]
fn sparse_elements_replace_dense_ones() {
    for (component, index) in [(U8, &[0][..]), (U16, &[0, 0]), (U32, &[0, 0, 0, 0])] {
        let model = sparse(component, index).model();
        assert_near(pose_at(&model, 0.).joints[0].translation, [7., 8., 9.]);
        assert_near(pose_at(&model, 1.).joints[0].translation, [2., 4., 6.]);
    }
}

#[test]
fn an_accessor_without_a_view_starts_as_zeros() {
    let end = |file: Gltf| {
        let model = file.with("/accessors/1/bufferView", json!(null)).model();
        pose_at(&model, 1.).joints[0].translation
    };
    assert_near(end(Gltf::slide()), [0., 0., 0.]);
    assert_near(end(sparse(U32, &[1, 0, 0, 0])), [7., 8., 9.]);
}

#[test]
fn bad_sparse_indices_are_errors() {
    let place = "accessors[1].sparse.indices";
    assert_eq!(sparse(U8, &[2]).error(), format!("{place}: there is no element 2 among 2"));
    assert_eq!(sparse(F32, &[0; 4]).error(), format!("{place}: must be unsigned integers"));
    assert_eq!(sparse(U16, &[0]).error(), format!("{place}: ends at byte 6 of a buffer view of 5"));
}

#[test]
fn a_huge_count_without_a_view_is_refused() {
    let accessor = json!({"componentType": F32, "type": "SCALAR", "count": 1e15});
    assert_eq!(
        Gltf::slide().with("/accessors/0", accessor).error(),
        "animations[0].samplers[0].input: the file decodes to too many numbers: \
         the limit is 33554432 plus 4 for each byte of its buffers"
    );
}

#[test]
fn endless_reuse_of_one_accessor_is_refused() {
    let mut file = Gltf::new(json!([{}]));
    let binds = file.floats("MAT4", &glam::Mat4::IDENTITY.to_cols_array().repeat(1000));
    let skins = |count| json!(vec![json!({"joints": [0], "inverseBindMatrices": binds}); count]);
    assert_eq!(file.clone().with("/skins", skins(100)).model().skins.len(), 100);
    assert!(file.with("/skins", skins(10_000)).error().contains("too many numbers"));
}

#[test]
fn a_flood_of_one_key_morph_tracks_is_refused() {
    let mut file = Gltf::new(json!([{}]));
    file.morph(0, 10_000).clip("flood").channel(0, "weights", &[0.], &[0.; 10_000]);
    let channels = json!(vec![&file.json["animations"][0]["channels"][0]; 250]);
    let error = file.with("/animations/0/channels", channels).error();
    assert!(error.starts_with("animations[0].samplers[0].output: the file decodes to"), "{error}");
}
