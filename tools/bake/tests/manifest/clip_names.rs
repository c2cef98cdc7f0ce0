//! What imported clips are called, and which of them loop.

use serde_json::{Value, json};
use throng_bake::model::Model;
use throng_bake::{Baker, GraphSource, LoopMode};

use crate::figure::ACTOR;
use crate::folder::{Folder, assert_mentions};

/// A folder with these files, each with clips of these names, and the sources that list them.
fn files(files: &[(&str, &[&str])]) -> (Folder, Value) {
    let (folder, dancing) = (Folder::new(), ACTOR.dancing());
    for (stem, names) in files {
        let clips = names.iter().map(|&name| dancing.clips[0].clone().with_name(name));
        folder.export(stem, &ACTOR.model().with_clips(clips.collect()));
    }
    (folder, files.iter().map(|(stem, _)| json!({"file": format!("{stem}.gltf")})).collect())
}

fn names(model: &Model) -> Vec<&str> {
    model.clips.iter().map(|clip| clip.name.as_str()).collect()
}

fn loops(model: &Model) -> Vec<&str> {
    let looping = model.clips.iter().filter(|clip| clip.loop_mode == LoopMode::Linear);
    looping.map(|clip| clip.name.as_str()).collect()
}

#[test]
fn clips_that_share_a_name_are_named_after_their_files() {
    let (folder, sources) = files(&[
        ("Walk", &["mixamo.com"]),
        ("Fast Run", &["mixamo.com"]),
        ("02_01", &[""]),
        ("tall/idle", &[""]),
        ("short/idle", &[""]),
        ("hero", &["mixamo.com", "wave"]),
        ("extra", &["jump"]),
    ]);
    let expected =
        ["Walk", "Fast Run", "02_01", "tall/idle", "short/idle", "hero/mixamo.com", "wave", "jump"];
    assert_eq!(names(&folder.model(json!({"sources": sources}))), expected);
}

#[test]
fn a_name_that_clashes_with_no_other_is_kept() {
    let (folder, sources) = files(&[("a", &[""]), ("b", &["mixamo.com"])]);
    assert_eq!(names(&folder.model(json!({"sources": sources}))), ["#0", "mixamo.com"]);

    let (folder, sources) = files(&[("walk", &[""]), ("run", &[""]), ("hero", &["walk"])]);
    let imported = folder.try_import(json!({"sources": sources})).unwrap();
    assert_eq!(names(&imported.model), ["walk_2", "run", "walk"]);
    assert_mentions(&folder.messages(&imported.warnings), &["walk.gltf: ", "walk_2"]);
}

#[test]
fn a_manifests_names_and_libraries_come_first() {
    let (folder, _) = files(&[("a", &[""]), ("b", &[""]), ("c", &[""]), ("d", &[""])]);
    let model = folder.model(json!({"sources": [
        {"file": "a.gltf", "name": "idle"},
        {"file": "b.gltf"},
        {"file": "c.gltf", "library": "combat"},
        {"file": "d.gltf", "library": "combat"},
    ]}));
    assert_eq!(names(&model), ["idle", "#0", "combat/c", "combat/d"]);
}

#[test]
fn a_document_that_uses_a_numbered_name_is_told_the_new_one() {
    let (folder, sources) = files(&[("walk", &[""]), ("run", &[""])]);
    let graph = |root: Value| json!({"id": "g", "root": root}).to_string();
    folder.write("plain.json", graph(json!("#0_2")));
    let nodes = json!({"Out": {"type": "time_scale", "input": "#0_2"}});
    folder.write("tree.json", graph(json!({"type": "tree", "output": "Out", "nodes": nodes})));
    for (field, value) in [
        ("rename", json!([{"from": "#0_2", "to": "jog"}])),
        ("remove", json!(["#0_?"])),
        ("edit", json!([{"name": "walk", "next": "#0_2"}])),
        ("timelines", json!([{"name": "show", "frames": [{"action": {"play": "#0_2"}}]}])),
        ("tolerances", json!([{"clips": ["#0_2"], "tolerance": 0.01}])),
        ("graphs", json!(["plain.json"])),
        ("graphs", json!(["tree.json"])),
    ] {
        let imported = folder.try_import(json!({"sources": sources, field: value}));
        let error = imported.and_then(|imported| imported.baker().bake()).unwrap_err();
        assert_mentions(&error.to_string(), &[r#"so write "run""#]);
    }
}

#[test]
fn only_the_pattern_that_used_a_numbered_name_is_told_the_new_one() {
    let (folder, sources) = files(&[("walk", &[""]), ("run", &[""])]);
    let tolerances = json!([{"clips": ["#0_2", "swim"], "tolerance": 0.01}]);
    let error =
        folder.try_import(json!({"sources": sources, "tolerances": tolerances})).unwrap_err();
    let advised = error.problems().iter().map(|problem| problem.cause.contains("so write"));
    assert_eq!(Vec::from_iter(advised), [true, false]);
}

#[test]
fn a_clip_loops_if_its_name_says_so() {
    let looping = [
        "Idle_Loop",
        "WalkCycle",
        "run-loop.001",
        "loop_swim",
        "Armature|JOG LOOP 2",
        "trotcycle",
        "Crawl_Loop_RM",
        "Rig|Walk_Loop|BaseLayer",
        "Walk_Loop_In_Place",
    ];
    let others = [
        "Bicycle_Kick",
        "Recycle",
        "Swim_Loop_Start",
        "Fall_NoLoop",
        "LoopRig|Die",
        "Roll",
        "Idle_To_Loop",
        "Walk_Loop_In",
        "Sloop",
    ];
    let (folder, sources) = files(&[("hero", &[&looping[..], &others].concat())]);
    assert_eq!(loops(&folder.model(json!({"sources": sources}))), looping);
}

#[test]
fn any_name_that_it_is_given_counts_but_a_stated_mode_wins() {
    let (folder, mut sources) = files(&[
        ("walk_loop", &[""]),
        ("hit", &[""]),
        ("named", &[""]),
        ("hero", &["take", "old", "Spin_Loop", "Idle_Loop"]),
    ]);
    sources[2]["name"] = json!("run_cycle");
    let model = folder.model(json!({
        "sources": sources,
        "rename": [{"from": "old", "to": "new_loop"}, {"from": "Idle_Loop", "to": "idle"}],
        "edit": [{"name": "Spin_Loop", "loop": "none"}],
        "clips": [
            {"name": "part_loop", "from": "take", "trim": {"end": 1}},
            {"name": "first_step", "from": "walk_loop", "trim": {"end": 1}},
        ],
    }));
    assert_eq!(loops(&model), ["walk_loop", "run_cycle", "new_loop", "idle", "part_loop"]);
}

#[test]
fn a_clip_that_would_freeze_a_blend_space_is_pointed_out() {
    let (folder, sources) = files(&[("hero", &["Walk_Loop", "Run", "Lean"])]);
    let model =
        folder.model(json!({"sources": sources, "edit": [{"name": "Lean", "loop": "none"}]}));
    let warnings = |root: Value| {
        let graph = GraphSource::parse(&json!({"id": "g", "root": root}).to_string()).unwrap();
        folder.messages(&Baker::new(&model).graph(graph).bake().unwrap().warnings)
    };
    let space = |sync: &str, second: Value| {
        let points = json!([{"at": 0, "node": "Walk_Loop"}, {"at": 1, "node": second}]);
        json!({"type": "blend_space_1d", "sync": sync, "points": points})
    };
    for sync in ["none", "cyclic_mutable"] {
        let said = warnings(space(sync, json!("Run")));
        assert!(said.starts_with(r#"root.points[1].node: "Run" does not loop"#), "{said}");
        assert_eq!(said.lines().count(), 1);
    }

    let attacks = space("none", json!("Run"));
    let states = json!([{"name": "A", "node": attacks}, {"name": "B", "node": "Run"}]);
    let leave = json!([{"from": "A", "to": "B", "advance": "auto", "switch": "at_end"}]);
    for meant in [
        space("none", json!("Lean")),
        space("none", json!({"type": "clip", "clip": "Run", "loop": "none"})),
        json!({"type": "one_shot", "base": "Run", "shot": attacks}),
        json!({"type": "machine", "initial": "A", "states": states, "transitions": leave}),
    ] {
        assert_eq!(warnings(meant), "");
    }
}

#[test]
fn a_clip_that_loops_by_its_name_is_warned_of_only_for_a_large_seam() {
    let folder = Folder::new();
    let warnings = |travel: f64, edit: Value| {
        let hierarchy = "HIERARCHY ROOT Hips { OFFSET 0 0 0 CHANNELS 1 Xposition }";
        folder.write("a.bvh", format!("{hierarchy} MOTION Frames: 2 Frame Time: 1\n0\n{travel}"));
        let manifest = json!({"sources": [{"file": "a.bvh", "name": "walk_loop"}], "edit": edit});
        folder.try_import(manifest).unwrap().baker().bake().unwrap().warnings.len()
    };
    assert_eq!([warnings(0.03, json!([])), warnings(1.0, json!([]))], [0, 1]);
    assert_eq!(warnings(0.03, json!([{"name": "walk_loop", "loop": "linear"}])), 1);
}

#[test]
fn a_godot_scene_finds_the_clips_of_models_that_are_its_libraries() {
    let (folder, _) = files(&[("walk", &["mixamo.com"]), ("run", &["mixamo.com"])]);
    let scene = r#"[gd_scene format=3]
[ext_resource type="AnimationLibrary" path="res://walk.gltf" id="1"]
[ext_resource type="AnimationLibrary" path="res://run.gltf" id="2"]
[sub_resource type="AnimationNodeAnimation" id="root"]
animation = &"fast/mixamo_com"
[node name="Hero" type="Node3D"]
[node name="Tree" type="AnimationTree" parent="."]
libraries/slow = ExtResource("1")
libraries/fast = ExtResource("2")
tree_root = SubResource("root")
"#;
    folder.write("hero.tscn", scene);
    let sources = ["walk.gltf", "run.gltf", "hero.tscn"].map(|file| json!({"file": file}));
    let imported = folder.try_import(json!({"sources": sources})).unwrap();
    assert_eq!(json!(imported.graphs[0].graph())["root"]["clip"], "run");
}
