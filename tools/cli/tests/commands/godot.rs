//! Godot's scenes, baked and then traced.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::godot_case::Case;
use crate::harness::{Finished, Scratch, assert_mentions};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/godot-cases");
const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/corpus");

#[test]
fn traces_match_those_recorded_from_godot() {
    let files = fs::read_dir(CASES).unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|path| path.extension().is_some_and(|it| it == "json"));
    let read = |path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let cases: Vec<Case> = files.map(read).collect();
    assert_eq!(cases.len(), 22);
    let disagreements = Vec::from_iter(cases.iter().filter_map(|case| {
        let scratch = Scratch::new();
        scratch
            .throng_with("bake -o case.throng", &[&format!("{CASES}/{}", case.input)])
            .succeeds();
        case.first_disagreement(&scratch)
    }));
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n\n"));
}

/// `Box:a` is 10 in the clip `on`, and `off` does not key it. The node saves it as 2.
fn baked_scene(player: &str, tree: &str) -> Scratch {
    let scratch = Scratch::new();
    let scene = format!(
        r#"[gd_scene format=3]
[sub_resource type="Animation" id="on"]
tracks/0/type = "value"
tracks/0/path = NodePath("Box:a")
tracks/0/keys = {{"times": PackedFloat32Array(0), "update": 0, "values": [10.0]}}
[sub_resource type="Animation" id="off"]
[sub_resource type="AnimationLibrary" id="all"]
_data = {{"on": SubResource("on"), "off": SubResource("off")}}
[sub_resource type="AnimationNodeAnimation" id="0"]
animation = &"off"
[sub_resource type="AnimationNodeAnimation" id="1"]
animation = &"on"
[sub_resource type="AnimationNodeBlendSpace1D" id="space"]
blend_point_0/node = SubResource("0")
blend_point_1/node = SubResource("1")
blend_point_1/pos = 1.0
[node name="Root" type="Node"]
[node name="Box" type="Node" parent="."]
a = 2.0
[node name="Player" type="AnimationPlayer" parent="."]
libraries/ = SubResource("all")
{player}
[node name="Tree" type="AnimationTree" parent="."]
tree_root = SubResource("space")
anim_player = NodePath("../Player")
parameters/blend_position = 0.25
{tree}"#
    );
    scratch.write("scene.tscn", scene);
    scratch.throng("bake scene.tscn -o scene.throng").text();
    scratch
}

#[test]
fn a_tree_blends_as_it_was_saved() {
    for (setting, expected) in [("", 2.5), ("deterministic = false", 10.0)] {
        let tick =
            baked_scene("", setting).throng("trace scene.throng --graph Tree --ticks 1 --json");
        assert_eq!(tick.json()["values"]["Box:a"], expected);
    }
}

#[test]
fn a_player_has_its_saved_speed_and_fade() {
    let scratch = baked_scene(
        "speed_scale = 2.0\nplayback_default_blend_time = 0.4\ndeterministic = true",
        "",
    );
    let archive = throng::Archive::open(scratch.path("scene.throng")).unwrap();
    let mut crowd = throng::Crowd::with_player(&archive);
    let instance = crowd.spawn();
    for clip in ["off", "on"] {
        crowd.play(instance, archive.clip(clip).unwrap()).unwrap();
        crowd.advance(throng::Time::from_millis(100)).unwrap();
    }
    assert_eq!(crowd.values::<f32>(crowd.property("Box:a").unwrap()).unwrap(), [5.0]);
}

#[test]
fn a_new_player_starts_with_the_scenes_autoplay() {
    let scratch = baked_scene("autoplay = &\"on\"", "");
    let archive = throng::Archive::open(scratch.path("scene.throng")).unwrap();
    let mut crowd = throng::Crowd::with_player(&archive);
    let instance = crowd.spawn();
    assert_eq!(crowd.player(instance).unwrap().clip, archive.clip("on").ok());
}

fn bake_corpus(scratch: &Scratch, files: &[&str]) -> Finished {
    let paths = Vec::from_iter(files.iter().map(|file| format!("{CORPUS}/{file}")));
    scratch.throng_with("bake -o out.throng", &Vec::from_iter(paths.iter().map(String::as_str)))
}

#[test]
#[ignore = "reads the corpus"]
fn each_public_scene_bakes_or_names_what_it_needs() {
    let needs: [(&str, &[&str]); 7] = [
        ("character_blend_tree.tres", &["Godot Custom Animations/simple_blink", "ground_impact"]),
        ("coin.tscn", &[]),
        ("gobot_skin.tscn", &["model/gobot.glb", "custom_animations/custom_lib.res"]),
        ("large_world_coordinates.tscn", &[]),
        ("platformer_player.tscn", &["res://player/player.glb"]),
        ("simple_blink.tres", &[]),
        ("tps_player.tscn", &["res://player/model/player.glb"]),
    ];
    assert_eq!(fs::read_dir(Path::new(CORPUS).join("tres")).unwrap().count(), needs.len());
    for (file, needs) in needs {
        let baked = bake_corpus(&Scratch::new(), &[&format!("tres/{file}")]);
        match needs {
            [] => drop(baked.succeeds()),
            _ => baked.fails(needs),
        }
    }
}

#[test]
#[ignore = "reads the corpus"]
fn the_platformer_scene_runs_over_its_model() {
    let (scene, model) = ("tres/platformer_player.tscn", "gltf/platformer_player.glb");
    let scratch = Scratch::new();
    bake_corpus(&scratch, &[model, scene]).succeeds();
    let model_first = scratch.read("out.throng");
    let baked = bake_corpus(&scratch, &[scene, model]).succeeds();
    assert_mentions(&baked.stderr, &["player.glb.import"]);
    assert!(scratch.read("out.throng") == model_first);
    assert_eq!(
        scratch.throng("inspect out.throng --json").json()["graphs"],
        json!(["AnimationTree"])
    );
    scratch.throng("run out.throng --instances 50 --frames 60 --json").succeeds();

    let archive = throng::Archive::open(scratch.path("out.throng")).unwrap();
    let graph = archive.graph("AnimationTree").unwrap();
    let mut crowd = throng::Crowd::new(&graph);
    let [runner, shooter] = [crowd.spawn(), crowd.spawn()];
    for (instance, node) in [(runner, "run"), (shooter, "run"), (shooter, "gun")] {
        let amount = graph.parameter(&format!("parameters/{node}/blend_amount")).unwrap();
        crowd.set(instance, amount, 1.0).unwrap();
    }
    crowd.advance(throng::Time::from_millis(200)).unwrap();
    let palette = throng::Palette::model_space(&archive);
    let mut matrices = palette.buffer(2);
    crowd.pose(&palette, &mut matrices).unwrap();
    let change_in_distance = |joints: [&str; 2]| {
        let [running, shooting] = [0, 1].map(|slot| {
            let [from, to] = joints.map(|joint| {
                let matrix =
                    palette.matrices(&matrices, slot).unwrap()[archive.joint(joint).unwrap()];
                glam::Vec3::new(matrix[3], matrix[7], matrix[11])
            });
            from.distance(to)
        });
        (running - shooting).abs()
    };
    assert!(change_in_distance(["r-forearm", "l-forearm"]) > 0.01);
    assert!(
        change_in_distance(["r-foot", "l-foot"]) < 0.001,
        "the gun's filter leaves out the legs"
    );
}
