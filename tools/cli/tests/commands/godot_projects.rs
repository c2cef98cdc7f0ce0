//! Godot projects, baked from their files alone and with Godot's help.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, thread};

use crate::godot_case::Case;
use crate::harness::{Finished, Scratch, assert_mentions};

const PROJECTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/godot-projects");

/// The Godot that `THRONG_GODOT` names, or else Debian's.
static GODOT: LazyLock<String> = LazyLock::new(|| {
    std::env::var("THRONG_GODOT").unwrap_or_else(|_| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.ci/get-godot");
        String::from_utf8(Command::new(script).output().unwrap().stdout).unwrap().trim().into()
    })
});

fn cases() -> Vec<Case> {
    serde_json::from_slice(&fs::read(format!("{PROJECTS}/cases.json")).unwrap()).unwrap()
}

fn bake(scratch: &Scratch, input: &str, more: &[&str]) -> Finished {
    scratch.throng_with("bake -o case.throng", &[&[&*format!("{PROJECTS}/{input}")], more].concat())
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let of = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => BTreeMap::from([(path, bytes)]),
        Err(_) => contents(&path),
    };
    paths.flat_map(of).collect()
}

#[test]
fn from_its_files_alone_a_scene_is_right_or_says_what_needs_godot() {
    let disagreements = Vec::from_iter(cases().iter().filter_map(|case| {
        let scratch = Scratch::new();
        let baked = bake(&scratch, &case.input, &[]);
        let Some(cause) = &case.needs_godot_for else {
            baked.succeeds();
            return case.first_disagreement(&scratch);
        };
        assert!(!baked.stderr.contains("alongside"), "{}", baked.stderr);
        baked.fails(&[cause, "--godot EXE"]);
        None
    }));
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n\n"));
}

#[test]
fn a_value_track_on_a_blend_shape_is_a_morph_weight() {
    let scratch = Scratch::new();
    bake(&scratch, "project/shape_value.tscn", &[]).succeeds();
    let sample = scratch.throng("sample case.throng --json --clip smile --time 0.5").json();
    assert_eq!(sample["morphs"]["Body"][0], 0.5);
}

#[test]
fn the_cycles_of_later_versions_play() {
    for (scene, x) in [("cyclic_backward", 30.0), ("sync_constant_default", 0.0)] {
        let scratch = Scratch::new();
        bake(&scratch, &format!("project/{scene}.tscn"), &[]).succeeds();
        let ticks = scratch.throng("trace case.throng --json --graph Tree --ticks 15").json_lines();
        assert_eq!(ticks[14]["values"]["Box:position:x"], x, "{scene}");
    }
}

#[test]
fn a_godot_that_is_absent_or_is_something_else_is_named() {
    let scratch = Scratch::new();
    bake(&scratch, "project/kept.tscn", &["--godot", "nowhere"]).fails(&["cannot run nowhere"]);
    let other = env!("CARGO_BIN_EXE_throng");
    bake(&scratch, "project/kept.tscn", &["--godot", other]).fails(&["the Godot 4 editor"]);
}

#[test]
#[ignore = "runs Godot"]
fn with_godot_every_scene_is_right_and_no_project_changes() {
    let (before, cases) = (contents(Path::new(PROJECTS)), cases());
    let check = |case: &Case| {
        let scratch = Scratch::new();
        bake(&scratch, &case.input, &["--godot", &GODOT]).succeeds();
        case.first_disagreement(&scratch)
    };
    let disagreements = thread::scope(|scope| {
        let half = |first: usize| {
            let own = cases.iter().skip(first).step_by(2);
            scope.spawn(move || Vec::from_iter(own.filter_map(check)))
        };
        [0, 1].map(half).map(|half| half.join().unwrap()).concat()
    });
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n\n"));
    assert!(before == contents(Path::new(PROJECTS)));
}

#[test]
#[ignore = "runs Godot"]
fn a_resolved_bake_lists_its_sources_and_can_be_verified() {
    let (scratch, model) = (Scratch::new(), format!("{PROJECTS}/project/mapped.gltf"));
    bake(&scratch, "project/mapped.tscn", &[&model, "--godot", &GODOT, "--depfile", "d"])
        .succeeds();
    let depfile = String::from_utf8(scratch.read("d")).unwrap();
    assert_mentions(&depfile, &["mapped.tscn", "mapped.gltf.import", "map.tres"]);
    let scene = format!("{PROJECTS}/project/mapped.tscn");
    scratch.throng_with("verify case.throng", &[&scene, "--godot", &GODOT]).succeeds();
}

#[test]
#[ignore = "runs Godot"]
fn godot_reads_a_binary_library_by_itself() {
    let scratch = Scratch::new();
    bake(&scratch, "binary-library/extra.res", &["--godot", &GODOT]).succeeds();
    assert_eq!(scratch.throng("inspect case.throng --json").json()["clips"][0]["name"], "slide");
}

#[test]
#[ignore = "runs Godot"]
fn outside_a_project_a_library_is_found_beside_its_scene() {
    let scratch = Scratch::new();
    scratch.write("moves.tres", "[gd_resource type=\"AnimationLibrary\" format=3]\n[sub_resource type=\"Animation\" id=\"a\"]\n[resource]\n_data = {\"wave\": SubResource(\"a\")}\n");
    scratch.write(
        "hero.tscn",
        r#"[gd_scene format=3]
[ext_resource type="AnimationLibrary" path="res://far/moves.tres" id="1"]
[node name="Hero" type="Node3D"]
[node name="Player" type="AnimationPlayer" parent="."]
libraries = {"": ExtResource("1")}
"#,
    );
    scratch.throng_with("bake hero.tscn -o case.throng --godot", &[&GODOT]).succeeds();
    assert_eq!(scratch.throng("inspect case.throng --json").json()["clips"][0]["name"], "wave");
}

#[test]
#[ignore = "runs Godot"]
fn a_clip_that_is_missing_is_reported_with_the_file_that_was_not_found() {
    let scratch = Scratch::new();
    scratch.write(
        "hero.tscn",
        r#"[gd_scene format=3]
[ext_resource type="AnimationLibrary" path="res://moves.tres" id="1"]
[sub_resource type="AnimationNodeAnimation" id="a"]
animation = &"wave"
[node name="Hero" type="Node3D"]
[node name="Tree" type="AnimationTree" parent="."]
libraries = {"": ExtResource("1")}
tree_root = SubResource("a")
"#,
    );
    scratch
        .throng_with("bake hero.tscn -o case.throng --godot", &[&GODOT])
        .fails(&["the clips \"wave\"", "res://moves.tres was not found"]);
}

#[test]
#[ignore = "runs Godot"]
fn a_props_tree_does_not_take_the_place_of_the_characters_player() {
    let scratch = Scratch::new();
    scratch.write(
        "bow.tscn",
        r#"[gd_scene format=3]
[sub_resource type="AnimationNodeStateMachine" id="m"]
[node name="Bow" type="Node3D"]
[node name="Tree" type="AnimationTree" parent="."]
tree_root = SubResource("m")
"#,
    );
    scratch.write(
        "hero.tscn",
        r#"[gd_scene format=3]
[ext_resource type="PackedScene" path="res://bow.tscn" id="1"]
[node name="Hero" type="Node3D"]
[node name="Skeleton3D" type="Skeleton3D" parent="."]
bones/0/name = "Hips"
[node name="Player" type="AnimationPlayer" parent="."]
[node name="Bow" parent="." instance=ExtResource("1")]
"#,
    );
    scratch.throng_with("bake hero.tscn -o case.throng --godot", &[&GODOT]).succeeds();
    assert_eq!(
        scratch.throng("inspect case.throng --json").json()["graphs"],
        serde_json::json!([])
    );
}
