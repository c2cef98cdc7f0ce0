//! Many files into one model.

use serde_json::{Value, json};
use throng_bake::import;
use throng_bake::model::{Model, Track};

use crate::figure::{
    ACTOR, DWARF, Figure, HAND, UPPER_ARM, assert_near, assert_same, at, direction, posed,
};
use crate::folder::{Folder, ROUNDING, assert_mentions};

fn names(model: &Model) -> Vec<&str> {
    model.clips.iter().map(|clip| clip.name.as_str()).collect()
}

#[test]
fn a_clip_from_another_file_follows_joint_names() {
    let (folder, mut swapped) = (Folder::new(), ACTOR.dancing());
    let [left, right] = [0, 1].map(|side| ACTOR.limb(side, HAND));
    (swapped.joints[left].name, swapped.joints[right].name) =
        ("RightHand".into(), "LeftHand".into());
    folder.export("takes/second take", &swapped);

    let sources =
        json!([{"file": "actor.gltf"}, {"file": "takes\\second take.gltf", "name": "other"}]);
    let model = folder.model(json!({"sources": sources}));
    let [dance, other] = [0, 1].map(|clip| model.sample(&model.clips[clip], at(0.7)).joints);
    assert_eq!(names(&model), ["dance", "other"]);
    assert_eq!((other[left].rotation, other[0]), (dance[right].rotation, dance[0]));
}

#[test]
fn clips_are_chosen_and_put_in_libraries() {
    let (folder, mut takes) = (Folder::new(), ACTOR.dancing());
    for name in ["hit_left", "hit_right"] {
        takes.clips.push(takes.clips[0].clone());
        takes.clips.last_mut().unwrap().name = name.into();
    }
    folder.export("takes", &takes);
    let model = folder.model(json!({"sources": [
        {"file": "actor.gltf", "only": []},
        {"file": "takes.gltf", "only": ["hit_*"], "library": "combat"},
        {"file": "takes.gltf", "only": ["dance"], "library": "social", "name": "jig"},
    ]}));
    assert_eq!(names(&model), ["combat/hit_left", "combat/hit_right", "social/jig"]);
    assert_same(&posed(&model, "social/jig", at(1.0)), &posed(&takes, "dance", at(1.0)), ROUNDING);
}

#[test]
fn a_source_is_retargeted_with_its_joint_map() {
    let retarget = json!({"joints": {"hand_l": null}});
    let sources = json!([{"file": "dwarf.gltf"}, {"file": "actor.gltf", "retarget": retarget}]);
    let model = Folder::new().model(json!({"sources": sources}));

    let forearm = |model: &Model, start: usize| {
        direction(&posed(model, "dance", at(1.0)), start + 1, start + 2)
    };
    let expected = forearm(&ACTOR.dancing(), ACTOR.limb(0, UPPER_ARM));
    assert_near(forearm(&model, DWARF.limb(0, UPPER_ARM)), expected, ROUNDING);
    let moves = |hand| {
        model.clips[0]
            .tracks
            .iter()
            .any(|track| matches!(track, Track::Rotation(joint, _) if *joint == hand))
    };
    assert_eq!([0, 1].map(|side| moves(DWARF.limb(side, HAND))), [false, true]);
}

#[test]
fn a_vrm_avatar_says_which_bone_is_which_whatever_they_are_called() {
    let (folder, mut avatar) = (Folder::new(), DWARF.model());
    avatar.joints.iter_mut().zip(0..).for_each(|(joint, index)| joint.name = format!("骨{index}"));
    folder.export("avatar", &avatar);
    let limbs = "%Shoulder %UpperArm %LowerArm %Hand %UpperLeg %LowerLeg %Foot %Toes";
    let bones =
        Figure { trunk: "hips spine chest neck head", limbs, sides: ["left", "right"], ..DWARF };
    let bones = bones
        .model()
        .joints
        .into_iter()
        .zip(0..)
        .map(|(bone, node)| (bone.name, json!({"node": node})));
    let mut file: Value =
        serde_json::from_slice(&std::fs::read(folder.path("avatar.gltf")).unwrap()).unwrap();
    file["extensions"] = json!({"VRMC_vrm": {"humanoid": {"humanBones": Value::from_iter(bones)}}});
    folder.write("avatar.gltf", file.to_string());

    let [declared, named] = ["avatar.gltf", "dwarf.gltf"].map(|rig| {
        folder.model(json!({"sources": [{"file": rig}, {"file": "actor.gltf", "retarget": {}}]}))
    });
    assert_eq!(declared.clips, named.clips);
}

#[test]
fn a_source_has_its_own_scale() {
    let folder = Folder::new();
    let hierarchy =
        "HIERARCHY ROOT Hips { OFFSET 0 0 0 CHANNELS 1 Yposition End Site { OFFSET 0 1 0 } }";
    folder.write("hop.bvh", format!("{hierarchy}\nMOTION\nFrames: 1\nFrame Time: 0.1\n200\n"));
    let model = folder.model(json!({"sources": [
        {"file": "hop.bvh", "name": "metres", "scale": 0.01},
        {"file": "hop.bvh", "name": "raw", "keep_space": true},
    ]}));
    assert_eq!(
        ["metres", "raw"].map(|name| posed(&model, name, at(0.0))[0].translation.y),
        [2.0, 200.0]
    );
}

#[test]
fn a_foreign_rig_that_is_not_retargeted_is_refused() {
    let folder = Folder::new();
    let imported =
        folder.try_import(json!({"sources": [{"file": "dwarf.gltf"}, {"file": "actor.gltf"}]}));
    let message = folder.messages(imported.unwrap_err().problems());
    assert_mentions(&message, &["actor.gltf: none of its joints", r#""retarget": {}"#]);
}

#[test]
fn morph_targets_are_matched_by_name() {
    let folder = Folder::new();
    let face = |names: [&str; 2]| {
        json!({
            "asset": {"version": "2.0"},
            "nodes": [{"name": "Face", "mesh": 0}],
            "meshes": [{"primitives": [{"targets": [{}, {}]}], "extras": {"targetNames": names}}],
            "animations": [{
                "name": names[0],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}],
                "samplers": [{"input": 0, "output": 1}],
            }],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": 1, "type": "SCALAR"},
                {"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
            ],
            "bufferViews": [{"buffer": 0, "byteLength": 8}],
            "buffers": [{"uri": "weights.bin", "byteLength": 8}],
        })
    };
    folder.write("weights.bin", [1.0_f32, 0.0].map(f32::to_le_bytes).concat());
    folder.write("a.gltf", face(["smile", "blink"]).to_string());
    folder.write("b.gltf", face(["blink", "smile"]).to_string());
    let model = folder.model(json!({"sources": [{"file": "a.gltf"}, {"file": "b.gltf"}]}));
    assert_eq!(model.sample(&model.clips[1], at(1.0)).morph_weights, [0.0, 1.0]);
}

#[test]
fn every_file_read_is_listed_once_and_graphs_are_baked() {
    let folder = Folder::new();
    folder.write("names.json", r#"{"rename": [{"from": "dance", "to": "jig"}]}"#);
    folder.write("graph.json", r#"{"id": "g", "states": [{"id": "s", "clip": "jig"}]}"#);
    let sources = json!([{"file": "actor.gltf"}, {"file": "names.json"}, {"file": "actor.gltf", "name": "again"}]);
    let imported =
        folder.try_import(json!({"sources": sources, "graphs": ["graph.json"]})).unwrap();
    let files = ["hero.json", "actor.gltf", "actor.bin", "names.json", "graph.json"];
    assert_eq!(imported.files, files.map(|name| folder.path(name)));
    assert_eq!(imported.graphs.len(), 1);
    assert_eq!(imported.baker().bake().unwrap().warnings, []);
}

#[test]
fn a_manifest_saved_on_windows_is_the_same() {
    let folder = Folder::new();
    let clean = folder.model(json!({"rename": [{"from": "dance", "to": "tänzchen"}]}));
    let text = std::fs::read_to_string(folder.path("hero.json")).unwrap();
    folder.write(
        "hero.json",
        format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n").replace("  ", "\t")),
    );
    assert_eq!(import(&[folder.path("hero.json")]).unwrap().model, clean);
}

#[test]
fn the_bytes_are_the_same_on_any_number_of_threads() {
    let folder = Folder::new();
    let parts = (0..6).map(|part| {
        json!({"name": format!("part{part}"), "from": "dance", "trim": {"start": f64::from(part) / 4.0}, "mirror": part % 2 == 0})
    });
    let manifest = json!({
        "sources": [{"file": "dwarf.gltf"}, {"file": "actor.gltf", "retarget": {}}],
        "clips": Vec::from_iter(parts),
        "root_motion": {"joint": "pelvis", "axes": ["x", "z", "yaw"]},
    });
    let [one, two, seven] = [1, 2, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| folder.try_import(manifest.clone()).unwrap().baker().bake().unwrap().bytes)
    });
    assert!(one == two && one == seven);
}

#[test]
fn a_rig_that_cannot_be_read_is_the_only_problem() {
    let folder = Folder::new();
    folder.write("rig.gltf", "");
    let sources = json!([
        {"file": "rig.gltf"},
        {"file": "actor.gltf", "retarget": {}},
        {"file": "actor.gltf"},
        {"file": "dwarf.gltf"},
    ]);
    let error = folder.try_import(json!({"sources": sources})).unwrap_err();
    assert_eq!(folder.messages(error.problems()), "rig.gltf: the file is empty");
}

#[test]
fn whole_numbers_may_have_a_decimal_point() {
    let folder = Folder::new();
    let bake = |[zero, one, two]: [Value; 3]| {
        let points = [[0, 0], [1, 0], [0, 1]].map(|at| json!({"at": at, "node": "flip"}));
        let space =
            json!({"type": "blend_space_2d", "points": points, "triangles": [[zero, one, two]]});
        let root = json!({
            "type": "machine",
            "states": [{"name": "A", "node": space}],
            "transitions": [{"from": "Start", "to": "A", "advance": "auto", "priority": two}],
        });
        let graph =
            json!({"throng_version": one, "library_asset_id": two, "id": "g", "root": root});
        folder.write("graph.json", graph.to_string());
        let manifest = json!({
            "throng_version": one,
            "clips": [{
                "name": "flip",
                "sprites": [{"path": ".:frame", "range": [zero, two], "interval": 0.5}],
                "calls": [{"time": 0, "name": "step", "track": two}],
            }],
            "timelines": [{"name": "show", "frames": [{"lane": one, "action": {"play": "flip"}}]}],
            "graphs": ["graph.json"],
        });
        folder.try_import(manifest).map(|imported| (imported.model, imported.graphs))
    };
    assert_eq!(
        bake([0., 1., 2.].map(Value::from)).unwrap(),
        bake([0, 1, 2].map(Value::from)).unwrap()
    );
    let refusal = |numbers: [f64; 3]| bake(numbers.map(Value::from)).unwrap_err().to_string();
    assert_mentions(&refusal([0., 1., 2.5]), &["clips[0]", "2.5"]);
    assert_mentions(&refusal([0., 9., 2.]), &["version 9"]);
}
