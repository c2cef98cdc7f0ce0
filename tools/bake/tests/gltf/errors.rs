//! Malformed documents, and the place and cause given for each.

use serde_json::{Value, json};
use throng_formats::limits::{MAX_JOINTS, MAX_MORPH_TARGETS};

use crate::fixture::{Gltf, I16, error_of};

#[track_caller]
fn assert_refused(pointer: &str, value: Value, message: &str) {
    let error = Gltf::slide().with(pointer, value).error();
    assert!(error.starts_with(message), "{error}");
}

#[test]
fn bad_json_gives_the_path_and_the_line() {
    let error = error_of(b"{\"asset\": {\"version\": \"2.0\"},\n\"nodes\": [{\"scale\": [1, 2]}]}");
    assert!(error.starts_with("nodes[0].scale: invalid length 2"), "{error}");
    assert!(error.contains("at line 2"), "{error}");
    assert!(error_of(b"{\n\n\"nodes\": [").contains("EOF while parsing a list at line 3"));
    for count in [json!(-1), json!(1.5)] {
        assert_refused("/accessors/0/count", count, "accessors[0].count: expected a whole number");
    }
}

#[test]
fn an_index_out_of_range_gives_its_own_place() {
    for (pointer, place, kind) in [
        ("/nodes/0/mesh", "nodes[0].mesh", "mesh"),
        ("/animations/0/channels/0/target/node", "animations[0].channels[0].target.node", "node"),
        ("/animations/0/channels/0/sampler", "animations[0].channels[0].sampler", "sampler"),
        ("/animations/0/samplers/0/input", "animations[0].samplers[0].input", "accessor"),
        ("/accessors/1/bufferView", "accessors[1].bufferView", "buffer view"),
        ("/bufferViews/1/buffer", "bufferViews[1].buffer", "buffer"),
    ] {
        assert_refused(pointer, json!(9), &format!("{place}: there is no {kind} 9 among "));
    }
    assert_refused("/nodes/0/children", json!([9]), "nodes[0].children[0]: there is no node 9");
    assert_refused("/skins", json!([{"joints": [0, 9]}]), "skins[0].joints[1]: there is no node 9");
}

#[test]
fn nodes_must_form_trees() {
    assert_refused("/nodes/0/children", json!([0]), "nodes[0]: is its own ancestor");
    let hanging_from_a_cycle = json!([{}, {"children": [0, 2]}, {"children": [1]}]);
    assert_refused("/nodes", hanging_from_a_cycle, "nodes[1]: is its own ancestor");
    let two_parents = json!([{}, {"children": [0]}, {"children": [0]}]);
    assert_refused(
        "/nodes",
        two_parents,
        "nodes[2].children[0]: node 0 is already a child of node 1",
    );
}

#[test]
fn rest_values_must_be_usable() {
    assert_refused("/nodes/0/rotation", json!([0, 0, 0, 0]), "nodes[0].rotation: is a quaternion");
    assert_refused("/nodes/0/matrix", json!(vec![1; 16]), "nodes[0].matrix: is not affine");
    assert_refused("/nodes/0/scale", json!([1, 1e300, 1]), "nodes[0]: its transform, or that");
    assert_eq!(
        Gltf::new(json!([{"weights": [1e300]}])).morph(0, 1).error(),
        "nodes[0]: a morph weight overflows a 32-bit float"
    );
}

#[test]
fn data_must_lie_inside_what_holds_it() {
    for (pointer, value, message) in [
        ("/accessors/1/count", 3, "accessors[1]: ends at byte 36 of a buffer view of 24"),
        ("/accessors/1/count", u64::MAX, "accessors[1]: ends at byte "),
        ("/accessors/1/byteOffset", 4, "accessors[1]: ends at byte 28 of a buffer view of 24"),
        (
            "/bufferViews/1/byteStride",
            8,
            "accessors[1]: its elements take 12 bytes, but byteStride",
        ),
        ("/bufferViews/1/byteOffset", 12, "bufferViews[1]: ends at byte 36 of a buffer of 32"),
        ("/buffers/0/byteLength", 40, "buffers[0].byteLength: is 40, but the data has only 32"),
    ] {
        assert_refused(pointer, value.into(), message);
    }
}

#[test]
fn a_sampler_must_suit_its_channel() {
    let method = "/animations/0/samplers/0/interpolation";
    for (pointer, value, message) in [
        ("/accessors/1/type", json!("VEC4"), "output: accessors[1] has type VEC4, but VEC3 is"),
        ("/accessors/1/componentType", json!(I16), "output: accessors[1] must hold floats, or"),
        ("/accessors/1/count", json!(1), "output: has 1 elements, but 2 keys need 1 each"),
        (method, json!("CUBICSPLINE"), "output: has 2 elements, but 2 keys need 3 each"),
        (method, json!("SMOOTH"), r#"interpolation: "SMOOTH" is not STEP, LINEAR or CUBICSPLINE"#),
    ] {
        assert_refused(pointer, value, &format!("animations[0].samplers[0].{message}"));
    }
    assert_refused(
        "/accessors/1/componentType",
        json!(5124),
        "accessors[1].componentType: 5124 is",
    );
}

#[test]
fn keys_must_be_finite_ordered_rotations() {
    for (time, w, message) in [
        (0.5, 1., "input: key 1 is at 0.5 s, before the previous key at 1 s"),
        (1e30, 1., "input: key 1 is at 1e30 s, which is out of range"),
        (f32::NAN, 1., "input: accessors[0] has a number that is not finite in element 1"),
        (2., f32::INFINITY, "output: accessors[1] has a number that is not finite in element 1"),
        (2., 0., "output: key 1 is a quaternion that cannot be normalised"),
    ] {
        let mut file = Gltf::new(json!([{}]));
        file.clip("turn").channel(0, "rotation", &[1., time], &[0., 0., 0., 1., 0., 0., 0., w]);
        assert_eq!(file.error(), format!("animations[0].samplers[0].{message}"));
    }
}

#[test]
fn a_skin_needs_an_affine_inverse_bind_for_each_joint() {
    let error = |joints: Value| {
        let mut file = Gltf::new(json!([{}, {}]));
        let binds = file.floats("MAT4", &[1.; 16]);
        file.with("/skins", json!([{"joints": joints, "inverseBindMatrices": binds}])).error()
    };
    assert_eq!(error(json!([0, 1])), "skins[0].inverseBindMatrices: has 1 matrices for 2 joints");
    assert!(error(json!([0])).starts_with("skins[0].inverseBindMatrices: matrix 0 is not affine"));
}

#[test]
fn a_rig_must_fit_an_archive() {
    let rig = |joints: usize| {
        let skin = json!({"joints": Vec::from_iter(0..joints)});
        Gltf::new(json!(vec![json!({}); joints])).with("/skins", json!([skin]))
    };
    assert_eq!(rig(MAX_JOINTS).model().joints.len(), MAX_JOINTS);
    assert_eq!(rig(MAX_JOINTS + 1).error(), "nodes: 16385 of them are joints; the limit is 16384");
    assert_eq!(
        rig(2).morph(0, MAX_MORPH_TARGETS).morph(1, 1).error(),
        "nodes[1]: brings the morph targets to 16385; the limit is 16384"
    );
}
