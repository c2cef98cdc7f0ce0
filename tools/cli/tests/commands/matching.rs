//! Joints matched by name: between files, between sides, and with what a manifest calls them.

use serde_json::{Value, json};

use crate::harness::{Scratch, assert_close, assert_mentions, numbers};

/// Its feet, nodes 1 and 2, share their names with meshes, and rest a little out of line.
fn robot() -> Value {
    json!({
        "asset": {"version": "2.0"},
        "nodes": [
            {"name": "Hips", "children": [1, 2]},
            {"name": "Foot.L", "translation": [0.5, 0, 0.02], "children": [3]},
            {"name": "Foot.R", "translation": [-0.5, 0, 0], "children": [4]},
            {"name": "Foot.L"},
            {"name": "Foot.R"},
        ],
        "skins": [{"joints": [0, 1, 2]}],
    })
}

/// The left foot rises by 1.
const STEP: &str = "HIERARCHY ROOT Hips { OFFSET 0 0 0
JOINT Foot.R { OFFSET -0.5 0 0 }
JOINT Foot.L { OFFSET 0.5 0 0.02 CHANNELS 1 Yposition } }
MOTION Frames: 2 Frame Time: 1\n0\n1";

fn bake_robot(manifest: Value) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("robot.gltf", robot().to_string());
    scratch.write("step.bvh", STEP);
    scratch.write("all.json", manifest.to_string());
    scratch.throng("bake all.json -o a.throng").succeeds();
    scratch
}

fn foot_heights(scratch: &Scratch, clip: &str) -> [f64; 2] {
    let pose = scratch.throng(&format!("sample a.throng --clip {clip} --time 1 --json")).json();
    ["Foot.L", "Foot.R"].map(|foot| numbers(&pose["joints"][foot])[7])
}

#[test]
fn a_joint_that_shares_its_name_with_a_mesh_is_still_matched_mirrored_and_retargeted() {
    let scratch = bake_robot(json!({
        "sources": [
            {"file": "robot.gltf"},
            {"file": "step.bvh", "name": "left"},
            {"file": "step.bvh", "name": "retargeted", "retarget": {}},
        ],
        "clips": [{"name": "right", "from": "left", "mirror": true}],
    }));
    assert_close(&foot_heights(&scratch, "left"), &[1.0, 0.0], 1e-4);
    assert_close(&foot_heights(&scratch, "retargeted"), &[1.0, 0.0], 1e-4);
    assert_close(&foot_heights(&scratch, "right"), &[0.0, 1.0], 1e-4);
}

#[test]
fn a_manifest_may_call_such_a_joint_by_its_name_or_its_index() {
    for (left, right) in [("Foot.L", "*.R"), ("#1", "#2")] {
        let scratch = bake_robot(json!({
            "sources": [{"file": "robot.gltf"}],
            "joints": {"remove": [right]},
            "root_motion": {"joint": left},
        }));
        let contents = scratch.throng("inspect a.throng --json").json();
        assert_eq!(contents["joints"], json!(["Hips", "Foot.L"]));
        assert_eq!(contents["root_motion"]["joint"], "Foot.L");
    }
}

/// Four joints in a chain, each `bone` from the last. The first has these two channels.
fn chain(bone: &str, channels: &str) -> String {
    let joints = ["b", "c", "d"].map(|name| format!("JOINT {name} {{ OFFSET {bone}\n")).concat();
    format!(
        "HIERARCHY ROOT a {{ OFFSET 0 0 0 CHANNELS 2 {channels}\n{joints} }} }} }} }}
        MOTION Frames: 1 Frame Time: 1\n0 0"
    )
}

#[test]
fn a_later_file_in_other_units_or_axes_gets_a_warning() {
    let (moving, turning) = ("Yposition Xrotation", "Yrotation Xrotation");
    let scratch = Scratch::new();
    let warnings = |above: [f64; 4], bone: &str, channels: &str| {
        let link = |name: &str, children: &[usize]| json!({"name": name, "translation": [0, 0.1, 0], "children": children});
        let armature = json!({"rotation": above, "children": [0]});
        let nodes = [link("a", &[1]), link("b", &[2]), link("c", &[3]), link("d", &[]), armature];
        let skins = json!([{"joints": [0, 1, 2, 3]}]);
        let rig = json!({"asset": {"version": "2.0"}, "nodes": nodes, "skins": skins});
        scratch.write("rig.gltf", rig.to_string());
        scratch.write("clip.bvh", chain(bone, channels));
        scratch.throng("bake rig.gltf clip.bvh -o a.throng").succeeds().stderr
    };
    let (upright, tipped) = ([0.0, 0.0, 0.0, 1.0], [0.6, 0.0, 0.0, 0.8]);
    assert_eq!(warnings(upright, "0 0.11 0", moving), "");
    assert_eq!(warnings(upright, "0 0.5 0", turning), "");
    assert_mentions(&warnings(upright, "0 0.001 0", moving), &["clip.bvh", "0.010 times"]);
    assert_mentions(&warnings(upright, "0.1 0 0", turning), &["have other axes", "`retarget`"]);
    assert_mentions(&warnings(tipped, "0 0.1 0", turning), &[r#""a" hangs from other axes"#]);
}
