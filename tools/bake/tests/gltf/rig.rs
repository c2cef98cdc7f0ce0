//! Joints, skins, morph sets and their names.

use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Vec3};
use serde_json::json;
use throng_bake::model::{Model, MorphSet, Transform};
use throng_bake::{Baker, GraphSource};
use throng_formats::Contents;
use throng_formats::container::Container;

use crate::fixture::{Gltf, assert_near, messages, pose_at};

fn joint_names(model: &Model) -> Vec<&str> {
    model.joints.iter().map(|joint| joint.name.as_str()).collect()
}

fn positions(model: &Model) -> Vec<DVec3> {
    model.model_space(&pose_at(model, 0.0).joints).iter().map(|at| at.translation).collect()
}

fn columns(matrix: DAffine3) -> [f64; 16] {
    DMat4::from(matrix).to_cols_array()
}

#[test]
fn joints_are_the_skinned_and_the_animated_nodes() {
    let nodes = ["lamp", "door", "bone", "face"].map(|name| json!({"name": name}));
    let mut file = Gltf::new(json!(nodes)).with("/skins", json!([{"joints": [2]}]));
    file.morph(3, 1).clip("all").channel(3, "weights", &[0.], &[1.]);
    file.channel(1, "scale", &[0.], &[2., 2., 2.]);
    assert_eq!(joint_names(&file.model()), ["bone", "door"]);
}

#[test]
fn the_first_skin_orders_the_joints_as_far_as_parents_allow() {
    let file = Gltf::new(json!([
        {"name": "hips", "children": [1, 2, 3]}, {"name": "a"}, {"name": "b"}, {"name": "c"},
    ]));
    let model = file.with("/skins", json!([{"joints": [3, 1, 0]}, {"joints": [2, 3]}])).model();
    assert_eq!(joint_names(&model), ["hips", "c", "a", "b"]);
    let parents: Vec<_> = model.joints.iter().map(|joint| joint.parent).collect();
    assert_eq!(parents, [None, Some(0), Some(0), Some(0)]);
    assert_eq!(model.skins[0].joints, [1, 2, 0]);
    assert_eq!(model.skins[1].joints, [3, 1]);
}

#[test]
fn each_skin_has_its_own_inverse_binds() {
    let mut file = Gltf::new(json!([{}, {}]));
    let with_a_spare = [Vec3::X, Vec3::Y, Vec3::Z].map(Mat4::from_translation);
    let binds = file.floats("MAT4", bytemuck::cast_slice(&with_a_spare));
    let skins = json!([{"joints": [1, 0], "inverseBindMatrices": binds}, {"joints": [0]}]);
    let skins = file.with("/skins", skins).model().skins;
    assert_eq!(skins[0].inverse_binds, [DVec3::X, DVec3::Y].map(DAffine3::from_translation));
    assert_eq!(skins[1].inverse_binds, [DAffine3::IDENTITY]);
}

#[test]
fn a_still_matrix_parent_moves_its_animated_child() {
    let matrix = columns(DAffine3::from_translation(DVec3::new(0., 2., 0.)));
    let mut file = Gltf::new(json!([{"matrix": matrix, "children": [1]}, {}]));
    file.clip("move").channel(1, "translation", &[0.], &[1., 0., 0.]);
    assert_eq!(positions(&file.model()), [DVec3::new(1., 2., 0.)]);
}

#[test]
fn still_nodes_between_joints_fold_into_the_offset_in_order() {
    let mut file = Gltf::new(json!([
        {"translation": [0, 0, 5], "children": [1]},
        {"scale": [2, 2, 2], "children": [2]},
        {"translation": [0, 1, 0], "children": [3]},
        {},
    ]));
    file.clip("move").channel(3, "translation", &[0.], &[1., 0., 0.]);
    let model = file.with("/skins", json!([{"joints": [0]}])).model();
    assert_eq!(model.joints[1].parent, Some(0));
    assert_eq!(positions(&model), [DVec3::new(0., 0., 5.), DVec3::new(2., 2., 5.)]);
}

#[test]
fn absent_channels_take_the_rest_value() {
    let bone = |children: &[usize]| json!({"translation": [0, 1, 0], "children": children});
    let mut file = Gltf::new(json!([bone(&[1]), bone(&[2]), bone(&[])]));
    file.clip("turn").channel(2, "rotation", &[0.], &[1., 0., 0., 0.]);
    let model = file.with("/skins", json!([{"joints": [0, 1, 2]}])).model();
    assert_eq!(positions(&model), [1., 2., 3.].map(|y| DVec3::Y * y));
}

#[test]
fn a_matrix_joint_is_decomposed_even_if_mirrored() {
    for scale in [[1., 2., 3.], [1., -2., 3.], [-1., -1., -1.], [1e-4, 1e-4, 1e-4]] {
        let rotation = DQuat::from_axis_angle(DVec3::ONE.normalize(), 2.0);
        let matrix = DAffine3::from_scale_rotation_translation(scale.into(), rotation, DVec3::X);
        let joint =
            &Gltf::slide().with("/nodes/0/matrix", json!(columns(matrix))).model().joints[0];
        assert_eq!(joint.offset, DAffine3::IDENTITY);
        assert!(joint.rest.to_affine().abs_diff_eq(matrix, 1e-12), "{scale:?}");
    }
}

#[test]
fn a_sheared_or_flat_matrix_is_an_offset_unless_animated() {
    for y_axis in [DVec3::new(0.5, 1., 0.), DVec3::ZERO] {
        let matrix = DAffine3::from_cols(DVec3::X, y_axis, DVec3::Z, DVec3::ONE);
        let animated = Gltf::slide().with("/nodes/0/matrix", json!(columns(matrix)));
        assert_eq!(
            animated.error(),
            "nodes[0]: is animated, but its matrix is no translation, rotation and scale"
        );
        let still =
            animated.with("/animations", json!([])).with("/skins", json!([{"joints": [0]}]));
        let joint = &still.model().joints[0];
        assert_eq!((joint.offset, joint.rest), (matrix, Transform::IDENTITY));
    }
}

#[test]
fn an_identity_matrix_does_not_hide_the_parts_beside_it() {
    let node = json!({"matrix": columns(DAffine3::IDENTITY), "scale": [1, 2, 3]});
    assert_near(Gltf::slide().with("/nodes/0", node).model().joints[0].rest.scale, [1., 2., 3.]);
}

#[test]
fn a_very_deep_hierarchy_needs_no_stack() {
    const DEPTH: usize = 100_000;
    let links = (1..=DEPTH).map(|child| json!({"translation": [1, 0, 0], "children": [child]}));
    let file = Gltf::new(links.chain([json!({})]).collect());
    let model = file.with("/skins", json!([{"joints": [DEPTH]}])).model();
    assert_eq!(model.joints[0].offset.translation.x, DEPTH as f64);
}

#[test]
fn unnamed_and_namesake_joints_go_by_index() {
    let file = Gltf::new(json!([
        {}, {"name": ""}, {"name": "Head"}, {"name": "骨 1"}, {"name": "Head"},
    ]));
    let model = file.with("/skins", json!([{"joints": [0, 1, 2, 3, 4]}])).model();
    assert_eq!(joint_names(&model), ["#0", "#1", "#2", "骨 1", "#4"]);
}

#[test]
fn a_bone_keeps_a_name_that_it_shares_with_a_mesh() {
    let mut file = Gltf::new(json!([{"name": "Head"}, {"name": "Head", "children": [0]}]));
    file.morph(0, 1).clip("nod").channel(1, "translation", &[0.], &[1.; 3]);
    assert_eq!(joint_names(&file.model()), ["Head"]);
    file.channel(0, "translation", &[0.], &[1.; 3]);
    assert_eq!(joint_names(&file.model()), ["Head", "#0"]);
    let model = file.with("/skins", json!([{"joints": [1]}])).model();
    assert_eq!(joint_names(&model), ["Head", "#0"]);

    let filters = |joint: &str, mesh: &str| {
        let filter = json!({"joints": [joint], "tracks": [mesh]});
        let graph = json!({"id": "g", "filters": {"head": filter}, "root": "nod"});
        let graph = GraphSource::parse(&graph.to_string()).unwrap();
        let baked = Baker::new(&model).graph(graph).bake().unwrap();
        Contents::read(&Container::read(&baked.bytes).unwrap()).unwrap().filters
    };
    assert_eq!(filters("Head", "Head"), filters("#1", "#0"));
    assert_ne!(filters("Head", "Head"), filters("#0", "#0"));
}

#[test]
fn names_stay_unique_when_a_file_uses_the_made_up_ones() {
    let skin = |name: Option<&str>| json!({"name": name, "joints": [0, 1, 2]});
    let imported = Gltf::new(json!([{}, {"name": "#0"}, {"name": "#0_2"}]))
        .with("/skins", json!([skin(Some("#1")), skin(None)]))
        .import();
    assert_eq!(joint_names(&imported.model), ["#0", "#0_3", "#0_2"]);
    let skins: Vec<_> = imported.model.skins.iter().map(|skin| &skin.name).collect();
    assert_eq!(skins, ["#1", "#1_2"]);
    assert_eq!(
        messages(&imported.warnings, "model"),
        [
            r##"nodes[1]: an earlier node is named "#0", so this one is "#0_3""##,
            r##"skins[1]: an earlier skin is named "#1", so this one is "#1_2""##,
        ]
    );
}

#[test]
fn rest_weights_come_from_the_node_then_the_mesh_then_zero() {
    let primitives = json!([{}, {"targets": [{}, {}]}]);
    let meshes = json!([
        {"primitives": primitives, "weights": [0.25, 0.5]},
        {"primitives": primitives},
        {"primitives": [{}]},
    ]);
    let file = Gltf::new(json!([
        {"name": "own", "mesh": 0, "weights": [1, 0.75]},
        {"name": "rigid", "mesh": 2},
        {"name": "inherited", "mesh": 0},
        {"mesh": 1},
    ]));
    let expected = [("own", [1., 0.75]), ("inherited", [0.25, 0.5]), ("#3", [0., 0.])]
        .map(|(name, rest)| MorphSet::new(name, rest.into()));
    assert_eq!(file.with("/meshes", meshes).model().morph_sets, expected);
}

#[test]
fn missing_rest_weights_are_zero_with_a_warning() {
    let mut file = Gltf::new(json!([{"weights": [0.5]}]));
    let imported = file.morph(0, 2).import();
    assert_eq!(imported.model.morph_sets[0].rest, [0.5, 0.]);
    let warnings = messages(&imported.warnings, "model");
    assert_eq!(warnings, ["nodes[0]: has 1 weights for 2 morph targets"]);
}
