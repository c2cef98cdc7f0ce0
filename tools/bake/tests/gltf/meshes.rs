//! Measuring vertices against their joints.

use bytemuck::cast_slice;
use glam::{DVec3, Mat4, Vec3};
use serde_json::{Value, json};
use throng_bake::editing::{Sources, parse_strictly};
use throng_bake::model::Body;

use crate::fixture::{Gltf, I16, U8, assert_near, import_files, pose_at};

/// Two quantised vertices on `hip` and `knee`, a sparse morph, a hat on the knee, and a floor.
fn dressed() -> Gltf {
    let mut file = Gltf::new(json!([
        {"name": "hip", "children": [1]},
        {"name": "knee", "translation": [0, 2, 0], "children": [3]},
        {"name": "body", "mesh": 0, "skin": 0, "translation": [9, 9, 9]},
        {"name": "hat", "mesh": 1, "scale": [2, 2, 2]},
        {"name": "floor", "mesh": 1},
    ]));
    let mut accessor = |bytes: &[u8], component: u32, kind: &str| {
        let view = file.view(bytes);
        file.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": 2}),
        )
    };
    let positions = accessor(cast_slice(&[1_i16, 0, 0, 0, 3, 1]), I16, "VEC3");
    let joints = accessor(&[1, 0, 0, 0, 0, 1, 0, 0], U8, "VEC4");
    let weights = file.floats("VEC4", &[1., 0., 0., 0., 0.5, 0.5, 0., 0.]);
    let knee = Mat4::from_translation(Vec3::Y * -2.0);
    let binds = file.floats("MAT4", cast_slice(&[knee, Mat4::IDENTITY]));
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": file.view(&[0]), "componentType": U8},
        "values": {"bufferView": file.view(cast_slice(&[0_i16, 0, 5]))},
    });
    let bulge = json!({"componentType": I16, "type": "VEC3", "count": 2, "sparse": sparse});
    let targets = json!([{}, {"POSITION": file.push("accessors", bulge)}]);
    let skinned = json!({"POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights});
    let rigid = json!({"POSITION": file.floats("VEC3", &[0., 1., 0.])});
    file.push("meshes", json!({"primitives": [{"attributes": skinned, "targets": targets}]}));
    file.push("meshes", json!({"primitives": [{"attributes": rigid}]}));
    file.with("/skins", json!([{"joints": [1, 0], "inverseBindMatrices": binds}]))
}

fn body(vertices: &[(usize, [f64; 3])]) -> Body {
    let mut body = Body::default();
    vertices.iter().for_each(|&(joint, at)| body.add_vertex(Some(joint), at.into()));
    body.add_morph(Some(0), (0, 1), DVec3::Z * 5.0);
    body
}

#[test]
fn vertices_count_for_each_joint_that_moves_them() {
    let expected = [(0, [1., 0., 0.]), (0, [0., 3., 1.]), (1, [0., 1., 1.]), (1, [0., 2., 0.])];
    assert_eq!(dressed().model().body, body(&expected));
}

#[test]
fn a_removed_joints_vertices_go_to_its_parent() {
    let manifest = json!({"sources": [{"file": "a.glb"}], "joints": {"remove": ["knee"]}});
    let files =
        [("all.json", &manifest.to_string().into_bytes()[..]), ("a.glb", &dressed().to_glb())];
    let expected = [(0, [1., 0., 0.]), (0, [0., 4., 1.])];
    assert_eq!(import_files(1, &files).unwrap().model.body, body(&expected));
}

#[test]
fn a_mesh_that_cannot_be_read_stops_nothing_but_is_not_taken_for_measured() {
    let draco =
        json!({"attributes": {"POSITION": 4}, "extensions": {"KHR_draco_mesh_compression": {}}});
    let faults: [(&str, Value); 6] = [
        ("/meshes/1/primitives/0", draco),
        ("/meshes/0/primitives/0/attributes/POSITION", json!("far")),
        ("/accessors/1/count", json!(1)),
        ("/nodes/2/skin", json!(7)),
        ("/nodes/3/scale", json!([1e300, 1e300, 1])),
        ("/skins/0/joints", json!([1])),
    ];
    assert!(dressed().model().body.is_measured());
    for (pointer, value) in faults {
        assert!(!dressed().with(pointer, value).model().body.is_measured(), "{pointer}");
    }
}

#[test]
fn a_scale_moves_the_joints_the_skin_and_the_body_alike() {
    let mut file = dressed();
    file.push("nodes", json!({"translation": [0, 0, 4], "children": [0]}));
    // Tangent, value and tangent for each key.
    let keys = [[0.; 3], [0., 2., 0.], [3., 0., 0.], [0.; 3], [1., 2., 0.], [0.; 3]];
    let sampler = file.clip("kick").channel(1, "translation", &[0., 1.], keys.as_flattened());
    sampler["interpolation"] = json!("CUBICSPLINE");
    let manifest = json!({"sources": [{"file": "a.glb", "scale": 0.5}]}).to_string();
    let files = [("all.json", manifest.as_bytes()), ("a.glb", &file.to_glb())];
    let half = import_files(1, &files).unwrap().model;

    let knee = half.model_space(&pose_at(&half, 0.5).joints)[1];
    assert_near(knee.translation, [0.4375, 1., 2.]);
    let vertex = (knee * half.skins[0].inverse_binds[0]).transform_point3(DVec3::new(0., 3., 1.));
    assert_near(vertex, [0.4375, 1.5, 2.5]);
    let mut expected = Body::default();
    for (joint, at) in [(0, [1., 0., 0.]), (0, [0., 3., 1.]), (1, [0., 1., 1.]), (1, [0., 2., 0.])]
    {
        expected.add_vertex(Some(joint), DVec3::from(at) * 0.5);
    }
    expected.add_morph(Some(0), (0, 1), DVec3::Z * 2.5);
    assert_eq!(half.body, expected);
}

#[test]
fn meshes_that_are_kept_for_drawing_rest_where_the_file_has_them_through_any_edit_of_the_rig() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.glb"), dressed().to_glb()).unwrap();
    let path = folder.path().join("all.json");
    for (scale, removed) in [(1.0, json!([])), (0.5, json!(["knee"]))] {
        let manifest =
            json!({"sources": [{"file": "a.glb", "scale": scale}], "joints": {"remove": removed}});
        let manifest = parse_strictly(&manifest.to_string()).unwrap();
        let sources = Sources::read(&manifest, &path).unwrap();
        let model = sources.import(Vec::new(), &manifest, &path).unwrap().model;
        let rest = model.model_space(&model.rest_pose().joints);

        let expected = [("body", [0., 3., 1.]), ("hat", [0., 4., 0.]), ("floor", [0., 1., 0.])];
        assert_eq!(model.body.meshes.len(), expected.len());
        for (mesh, (name, position)) in model.body.meshes.iter().zip(expected) {
            let vertex = mesh.surface.vertices.last().unwrap();
            let skinned = vertex.influences.iter().map(|&(slot, weight)| {
                let (joint, bind) = mesh.bindings[slot as usize];
                let placed = joint.map_or(bind, |joint| rest[joint] * bind);
                placed.transform_point3(vertex.position.as_dvec3()) * f64::from(weight)
            });
            assert_eq!(mesh.name, name);
            assert_near(skinned.sum::<DVec3>() / scale, position);
        }
        assert_eq!(model.body.meshes[0].surface.morphs[0].offsets, [(0, Vec3::Z * 5.0)]);
    }
    assert_eq!(dressed().model().body.meshes, []);
}
