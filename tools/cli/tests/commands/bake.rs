//! What `bake` writes, and what it leaves alone.

use std::fs;

use serde_json::json;

use crate::fixture::{BAKE, baked, graph, sources};
use crate::harness::{Scratch, assert_mentions};

#[test]
fn an_ordinary_file_needs_no_flags() {
    let scratch = sources();
    let summary = scratch.throng("bake rig.gltf -o rig.throng").text();
    let size = format!("{} bytes", scratch.read("rig.throng").len());
    assert_mentions(&summary, &["rig.throng", "2 joints", "2 clips", &size]);
}

#[test]
fn keeping_the_space_of_gltf_changes_no_byte() {
    let scratch = baked();
    let plain = scratch.read("rig.throng");
    scratch.throng_with(BAKE, &["--keep-space"]).succeeds();
    assert_eq!(scratch.read("rig.throng"), plain);
}

#[test]
fn a_second_bake_replaces_the_archive_and_its_settings() {
    let scratch = baked();
    scratch.throng("bake rig.gltf --tolerance 0.002 -o rig.throng").succeeds();
    let contents = scratch.throng("inspect rig.throng --json").json();
    assert_eq!(contents["tolerance"], 0.002);
    assert_eq!(contents["graphs"], json!([]));
}

#[test]
fn warnings_go_to_standard_error() {
    let (scratch, mut graph) = (sources(), graph());
    graph["states"][0]["colour"] = json!("red");
    scratch.write("graph.json", graph.to_string());
    let finished = scratch.throng(BAKE).succeeds();
    assert_mentions(&finished.stderr, &["warning: graph.json:1:", ": states[0]", "\"colour\""]);
    assert!(!finished.stdout.contains("colour"), "{}", finished.stdout);
}

#[test]
fn a_failed_bake_leaves_the_old_archive_and_no_litter() {
    let scratch = baked();
    scratch.write("broken.json", "{");
    let files = || fs::read_dir(scratch.path(".")).unwrap().count();
    let before = (scratch.read("rig.throng"), files());
    for (inputs, culprit) in [
        ("missing.gltf", "missing.gltf"),
        ("rig.gltf --graph broken.json", "broken.json"),
        ("rig.gltf --root-motion tail", "tail"),
    ] {
        scratch.throng(&format!("bake {inputs} -o rig.throng")).fails(&[culprit]);
        assert_eq!((scratch.read("rig.throng"), files()), before, "{inputs}");
    }
}

#[test]
fn a_source_is_never_overwritten() {
    let scratch = sources();
    for source in ["rig.gltf", "graph.json"] {
        let before = scratch.read(source);
        let line = format!("bake rig.gltf --graph graph.json -o ./{source}");
        scratch.throng(&line).fails(&[source, "also an input"]);
        assert_eq!(scratch.read(source), before);
    }
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let finished = sources().throng("bake rig.gltf -o nowhere/rig.throng");
    finished.fails(&["nowhere/rig.throng: cannot be written"]);
}

#[test]
fn a_buffer_of_an_input_is_not_overwritten() {
    let scratch = Scratch::new();
    let buffers = r#"[{"uri": "mesh%20data.bin", "byteLength": 4}]"#;
    scratch
        .write("model.gltf", format!(r#"{{"asset": {{"version": "2.0"}}, "buffers": {buffers}}}"#));
    scratch.write("mesh data.bin", "mesh");
    scratch.throng_with("bake model.gltf -o", &["mesh data.bin"]).fails(&["also an input"]);
    assert_eq!(scratch.read("mesh data.bin"), b"mesh");
}

#[cfg(unix)]
#[test]
fn an_output_that_is_a_link_stays_one_and_a_folder_is_refused() {
    let scratch = Scratch::new();
    scratch.write("clips.json", r#"{"clips": [{"name": "idle"}]}"#);
    scratch.write("real.throng", "");
    std::os::unix::fs::symlink("real.throng", scratch.path("link.throng")).unwrap();
    scratch.throng("bake clips.json -o link.throng").succeeds();
    assert!(scratch.path("link.throng").is_symlink());
    scratch.throng("verify real.throng").succeeds();

    fs::create_dir(scratch.path("folder")).unwrap();
    scratch.throng("bake clips.json -o folder").fails(&["folder", "other than a file"]);
    assert_eq!(fs::read_dir(scratch.path(".")).unwrap().count(), 4);
}
