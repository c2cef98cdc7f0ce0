//! AnimationTrees. How they play is tested against Godot's own traces, through the commands.

use glam::DVec3;
use serde_json::{Value, json};
use throng_bake::{Ease, Imported, LoopMode};

use crate::support::*;

/// A scene with the clip `walk`, and a tree whose root is the resource with the id `root`.
fn tree(resources: &str, settings: &str) -> String {
    let walk = "length = 2.0\nloop_mode = 1\n".to_owned()
        + &value_track(0, "A:b:x", "0, 2", "0.0, 8.0")
        + &track(1, "position_3d", "Rig", "[0, 1, 0, 0, 0, 2, 1, 0, 0, 4]")
        + &track(
            2,
            "method",
            "A",
            r#"{"times": [0.5], "values": [{"method": "step", "args": []}]}"#,
        );
    let node = format!(
        "[node name=\"My Tree\" type=\"AnimationTree\" parent=\".\"]\nroot_motion_track = \"Rig\"\n\
         tree_root = SubResource(\"root\")\nanim_player = NodePath(\"../Player\")\n{settings}"
    );
    scene(&[("walk", &walk)], resources, &node)
}

pub fn every_node() -> String {
    let resources = r#"[sub_resource type="AnimationNodeAnimation" id="clip"]
animation = &"walk"
[sub_resource type="AnimationNodeAnimation" id="quick"]
animation = &"walk"
use_custom_timeline = true
timeline_length = 0.5
start_offset = 0.1
loop_mode = 1
[sub_resource type="Curve" id="square"]
_data = [Vector2(0, 0), 0.0, 0.0, 0, 0, Vector2(1, 1), 2.0, 0.0, 0, 0]
[sub_resource type="AnimationNodeBlendSpace2D" id="space"]
blend_point_0/node = SubResource("clip")
blend_point_1/node = SubResource("quick")
blend_point_1/pos = Vector2(1, 0)
blend_point_2/node = SubResource("clip")
blend_point_2/pos = Vector2(0, 1)
triangles = PackedInt32Array(0, 1, 2)
sync_mode = 3
cyclic_length = 0.5
[sub_resource type="AnimationNodeStateMachineTransition" id="script"]
advance_mode = 2
advance_condition = &"awake"
advance_expression = "is_on_floor() and velocity.length() > 0.1"
[sub_resource type="AnimationNodeStateMachineTransition" id="text"]
advance_mode = 2
advance_expression = "state == \"run\""
xfade_time = 0.2
xfade_curve = SubResource("square")
[sub_resource type="AnimationNodeStateMachine" id="machine"]
states/A/node = SubResource("space")
states/B/node = SubResource("clip")
transitions = ["Start", "A", SubResource("script"), "A", "B", SubResource("text")]
[sub_resource type="AnimationNodeTransition" id="switch"]
xfade_curve = SubResource("square")
input_0/name = "one"
input_1/name = "two"
[sub_resource type="AnimationNodeOneShot" id="shot"]
filter_enabled = true
filters = ["A", "A:b", "Rig"]
autorestart = true
[sub_resource type="AnimationNodeBlend2" id="unused"]
[sub_resource type="AnimationNodeBlendTree" id="root"]
nodes/M/node = SubResource("machine")
nodes/S/node = SubResource("switch")
nodes/O/node = SubResource("shot")
nodes/U/node = SubResource("unused")
nodes/X/node = SubResource("clip")
nodes/Y/node = SubResource("clip")
node_connections = ["output", 0, "O", "O", 0, "S", "O", 1, "X", "S", 0, "Y", "S", 1, "M"]"#;
    let saved = "parameters/S/current_state = \"two\"\nparameters/M/conditions/awake = true\n\
                 parameters/M/A/blend_position = Vector2(0.5, 0.25)";
    tree(resources, saved)
}

fn as_json(imported: &Imported) -> Value {
    serde_json::from_str(&imported.graphs[0].to_json()).unwrap()
}

#[test]
fn saved_parameters_and_what_expressions_read_become_parameters() {
    let imported = import(&every_node());
    let graph = as_json(&imported);
    let expected = json!([
        {"name": "M_A_to_B", "kind": "Bool"},
        {"name": "is_on_floor", "kind": "Bool"},
        {"name": "parameters/M/conditions/awake", "kind": "Bool", "default": true},
        {"name": "velocity.length", "kind": "Float"},
    ]);
    assert_eq!((&graph["id"], &graph["parameters"]), (&json!("My_Tree"), &expected));
    let nodes = &graph["root"]["nodes"];
    assert_eq!(nodes["S"]["initial"], "two");
    let space = &nodes["M"]["states"][0]["node"];
    assert_eq!((&space["default"], &space["cycle_length"]), (&json!([0.5, 0.25]), &json!(0.5)));
    assert_warns(&imported, &["\"My_Tree\"", "\"A:b\"", "\"velocity.length\"", "\"M_A_to_B\""]);
}

#[test]
fn a_filter_takes_only_tracks_with_its_very_paths() {
    let filter = &as_json(&import(&every_node()))["root"]["nodes"]["O"]["filter"];
    assert_eq!((&filter["joints"], &filter["tracks"]), (&json!(["Rig"]), &json!(["A"])));
}

#[test]
fn a_transition_node_reads_its_curve_from_the_other_end() {
    let nodes = &as_json(&import(&every_node()))["root"]["nodes"];
    for (curve, expected) in
        [(&nodes["M"]["transitions"][1]["curve"], 0.09), (&nodes["S"]["curve"], 0.51)]
    {
        let ease: Ease = serde_json::from_value(curve.clone()).unwrap();
        assert!((ease.apply(0.3) - expected).abs() < 1e-4);
    }
}

#[test]
fn an_unconnected_input_is_refused() {
    assert_refused(
        &every_node().replace(r#""O", 1, "X", "#, ""),
        &["input 1 of \"O\" is not connected"],
    );
}

fn timeline(settings: &str) -> Imported {
    let node = "[sub_resource type=\"AnimationNodeAnimation\" id=\"root\"]\nanimation = \"walk\"";
    import(&tree(&format!("{node}\nuse_custom_timeline = true\n{settings}"), ""))
}

#[test]
fn a_looping_timeline_stretches_and_shifts_its_clip_and_travels_on() {
    let imported = timeline("start_offset = 0.5\nloop_mode = 1");
    let copy = clip(&imported, "walk@");
    assert_eq!((copy.length, copy.loop_mode), (seconds(1.0), LoopMode::Linear));
    assert_floats(copy, &[(0.0, 4.0), (0.25, 6.0), (0.75, 2.0)]);
    assert_eq!(Vec::from_iter(copy.events.iter().map(|event| event.time)), [seconds(0.75)]);
    let root = |time| imported.model.sample(copy, seconds(time)).joints[0].translation;
    assert_eq!([0.0, 0.75, 1.0].map(root), [2.0, 5.0, 6.0].map(|z| DVec3::Z * z));
}

#[test]
fn a_timeline_that_does_not_stretch_cuts_or_holds() {
    let cut = "stretch_time_scale = false\nstart_offset = 0.25\n";
    assert_floats(clip(&timeline(cut), "walk@"), &[(0.0, 1.0), (1.0, 5.0)]);
    let backward = timeline(&format!("{cut}play_mode = 1"));
    assert_floats(clip(&backward, "walk@"), &[(1.0, 7.0), (0.0, 3.0)]);
    let held = timeline(&format!("{cut}timeline_length = 3.0"));
    assert_floats(clip(&held, "walk@"), &[(1.0, 5.0), (2.5, 8.0)]);
}

#[test]
fn a_timeline_that_only_changes_the_loop_needs_no_copy() {
    let imported = timeline("timeline_length = 2.0");
    assert_eq!(
        (imported.model.clips.len(), &as_json(&imported)["root"]["loop"]),
        (1, &json!("none"))
    );
}
