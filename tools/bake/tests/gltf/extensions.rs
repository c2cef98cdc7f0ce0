//! Meshopt compression, animation pointers and VRM.

use bytemuck::cast_slice;
use glam::{DQuat, DVec2, DVec4, Quat};
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, ExpMode, IndexEncoding, VertexEncoding};
use serde_json::{Value, json};
use throng_bake::Time;
use throng_bake::model::Value as Sampled;

use crate::fixture::{Gltf, I16, U8, U32, assert_near, import_files, messages, pose_at};

const EXT: &str = "EXT_meshopt_compression";
const KHR: &str = "KHR_meshopt_compression";

/// Replaces a view with compressed bytes, laid out as `layout` says, and an absent fallback.
fn compressed(mut file: Gltf, view: usize, name: &str, bytes: &[u8], mut layout: Value) -> Gltf {
    let stored = file.view(bytes);
    for field in ["buffer", "byteOffset", "byteLength"] {
        layout[field] = file.json["bufferViews"][stored][field].clone();
    }
    let fallback = file.push("buffers", json!({"byteLength": 1000}));
    file.with(&format!("/bufferViews/{view}/buffer"), fallback.into())
        .with(&format!("/bufferViews/{view}/extensions"), json!({name: layout}))
        .with("/extensionsRequired", json!([name, "KHR_mesh_quantization"]))
}

/// Compresses the two keys in view 1.
fn with_keys(file: Gltf, name: &str, filter: &str, keys: &[u8]) -> Gltf {
    let (stride, encoding) =
        (keys.len() / 2, VertexEncoding::new((name == KHR).into(), 2).unwrap());
    let bytes = codec::encode_vertex_buffer(keys, 2, stride, encoding, &mut Workspace::default());
    let layout = json!({"mode": "ATTRIBUTES", "filter": filter, "count": 2, "byteStride": stride});
    compressed(file, 1, name, &bytes.unwrap(), layout)
}

pub fn compressed_slide(name: &str) -> Gltf {
    with_keys(Gltf::slide(), name, "NONE", cast_slice(&[0_f32, 0., 0., 2., 4., 6.]))
}

/// Points the first channel at something, in place of its node and path.
fn pointing(file: Gltf, pointer: &str) -> Gltf {
    let extensions = json!({"KHR_animation_pointer": {"pointer": pointer}});
    let target = json!({"path": "pointer", "extensions": extensions});
    file.with("/animations/0/channels/0/target", target)
        .with("/extensionsUsed", json!(["KHR_animation_pointer"]))
}

/// A node with two morph targets, and one channel with keys at 0 and 1 s.
fn keyed(path: &str, values: &[f32]) -> Gltf {
    let mut file = Gltf::new(json!([{"name": "box"}]));
    file.morph(0, 2).clip("clip").channel(0, path, &[0., 1.], values);
    file
}

fn value_at(file: &Gltf, millis: i64) -> Sampled {
    let clip = &file.model().clips[0];
    clip.values[0].sample(clip, Time::from_millis(millis)).unwrap()
}

#[test]
fn both_meshopt_extensions_and_their_filters_are_decoded() {
    let workspace = &mut Workspace::default();
    let moves = [0., 0., 0., 2., 4., 6.];
    let moves = codec::encode_filter_exp(2, 12, 16, &moves, ExpMode::Separate, workspace).unwrap();
    let turns = [0., 1.].map(|angle| Quat::from_rotation_y(angle).to_array()).concat();
    let turns = codec::encode_filter_quat(2, 8, 16, &turns, workspace).unwrap();
    for name in [EXT, KHR] {
        assert_eq!(compressed_slide(name).model(), Gltf::slide().model());
        let slide = with_keys(Gltf::slide(), name, "EXPONENTIAL", &moves);
        assert_eq!(slide.model(), Gltf::slide().model());

        let turn = with_keys(keyed("rotation", &[0.; 8]), name, "QUATERNION", &turns)
            .with("/accessors/1/componentType", I16.into())
            .with("/accessors/1/normalized", true.into());
        let found = pose_at(&turn.model(), 1.).joints[0].rotation;
        assert!(found.abs_diff_eq(DQuat::from_rotation_y(1.), 1e-4), "{found}");
    }
}

#[test]
fn sparse_indices_may_be_compressed() {
    let mut file = Gltf::slide();
    let (indices, values) = (file.view(&[0; 4]), file.view(cast_slice(&[7_f32, 8., 9.])));
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": indices, "componentType": U32},
        "values": {"bufferView": values},
    });
    let bytes =
        codec::encode_index_sequence(&[1], IndexEncoding::DEFAULT, &mut Workspace::default());
    let layout = json!({"mode": "INDICES", "count": 1, "byteStride": 4});
    let file =
        compressed(file.with("/accessors/1/sparse", sparse), indices, EXT, &bytes.unwrap(), layout);
    assert_near(pose_at(&file.model(), 1.).joints[0].translation, [7., 8., 9.]);
}

#[test]
fn bad_meshopt_data_is_refused_at_its_view() {
    for (field, value, cause) in [
        ("count", json!(1e12), "the file expands to too many bytes"),
        ("byteLength", json!(9), "its meshopt data cannot be decoded"),
        ("byteStride", json!(3), "its meshopt data cannot be decoded"),
        ("filter", json!("QUATERNION"), "its meshopt data cannot be decoded"),
        ("byteOffset", json!(999), "ends at byte"),
    ] {
        let field = format!("/bufferViews/1/extensions/{EXT}/{field}");
        let error = compressed_slide(EXT).with(&field, value).error();
        assert!(error.starts_with(&format!("bufferViews[1]: {cause}")), "{error}");
    }
}

#[test]
fn a_pointer_to_a_node_is_an_ordinary_channel() {
    for (path, numbers) in [("translation", 6), ("rotation", 8), ("scale", 6), ("weights", 4)] {
        let file = keyed(path, &[0.5, 1., 2., 3., 4., 5., 6., 7.][..numbers]);
        assert_eq!(pointing(file.clone(), &format!("/nodes/0/{path}")).model(), file.model());
    }
    let one_weight = pointing(keyed("weights", &[0., 1.]), "/nodes/0/weights/1");
    assert_eq!(pose_at(&one_weight.model(), 0.5).morph_weights, [0., 0.5]);
    assert!(pointing(Gltf::slide(), "/nodes/9/scale").error().ends_with("no node 9 among 1"));
}

#[test]
fn other_pointers_are_value_tracks_of_their_accessors_type() {
    let colour = "/materials/0/pbrMetallicRoughness/baseColorFactor";
    let file = pointing(keyed("rotation", &[0., 0., 0., 0., 2., 4., 6., 8.]), colour);
    assert_eq!(file.model().clips[0].values[0].path, format!(".:{colour}"));
    assert_eq!(file.model().joints, []);
    assert_eq!(value_at(&file, 500), DVec4::new(1., 2., 3., 4.).into());
    let pair =
        file.with("/accessors/1/type", "VEC2".into()).with("/accessors/1/byteOffset", 16.into());
    assert_eq!(value_at(&pair, 500), DVec2::new(4., 6.).into());

    let bytes = |pointer| {
        let mut file = pointing(keyed("", &[0., 0.]), pointer);
        let view = file.view(&[0, 200]);
        file.with("/accessors/1/bufferView", view.into())
            .with("/accessors/1/componentType", U8.into())
    };
    assert_eq!(value_at(&bytes("/cameras/0/perspective/zfar"), 500), 100.0.into());
    let visible = bytes("/nodes/0/extensions/KHR_node_visibility/visible");
    assert_eq!([999, 1000].map(|millis| value_at(&visible, millis)), [false.into(), true.into()]);
}

#[test]
fn pointers_that_cannot_be_followed_get_warnings() {
    let file = || keyed("", &[0., 1.]);
    for (file, reason) in [
        (pointing(file(), "/nodes/0/weights/2"), "node 0 has no morph target 2"),
        (pointing(file(), "extras"), r#""extras" must start with `/` and have no `:`"#),
        (
            pointing(file(), "/extras/m").with("/accessors/1/type", "MAT4".into()),
            "its values are not numbers or vectors",
        ),
    ] {
        let warning = format!("animations[0].channels[0]: is skipped: {reason}");
        assert_eq!(messages(&file.import().warnings, "model"), [warning]);
    }
}

#[test]
fn vrm_files_say_which_joint_is_which_bone() {
    let old = json!([{"bone": "leftThumbProximal", "node": 0}, {"bone": "jaw", "node": 7}]);
    let current = json!({"leftThumbMetacarpal": {"node": 0}, "jaw": "nonsense"});
    for (name, extension, bones) in [
        ("old.vrm", "VRM", &old),
        ("new.VRM", "VRMC_vrm", &current),
        ("wave.vrma", "VRMC_vrm_animation", &current),
    ] {
        let extensions = json!({extension: {"humanoid": {"humanBones": bones}}});
        let file = Gltf::slide().with("/extensions", extensions).to_glb();
        let humanoid = import_files(1, &[(name, &file)]).unwrap().humanoid;
        assert_eq!(humanoid, [("leftThumbMetacarpal".into(), "box".into())].into(), "{name}");
    }
}
