//! Bad input exits with 1 and names the file, the place and the cause. Wrong usage exits with 2.

use std::fs;

use serde_json::{Value, json};
use throng::Backend;

use crate::fixture::{BAKE, baked, graph, sources};
use crate::harness::{Scratch, assert_mentions};

/// Every command that opens an archive, lacking only its path.
const READERS: [&str; 6] =
    ["inspect", "verify", "sample", "trace --clip Walk --ticks 1", "run", "bench"];

#[test]
fn help_and_version_are_results() {
    let scratch = Scratch::new();
    let commands = ["bake", "graph", "inspect", "verify", "sample", "trace", "run", "bench"];
    assert_mentions(&scratch.throng("--help").text(), &commands);
    assert_mentions(&scratch.throng("--version").text(), &[env!("CARGO_PKG_VERSION")]);
}

#[test]
fn wrong_usage_names_the_argument() {
    let scratch = Scratch::new();
    for (line, culprit) in [
        ("", "Usage"),
        ("dance", "dance"),
        ("bake rig.gltf", "--output"),
        ("bake rig.gltf -o out --tolerance 0", "--tolerance"),
        ("bake rig.gltf -o out --root-axes x", "--root-motion"),
        ("inspect", "ARCHIVE"),
        ("sample in --time NaN", "--time"),
        ("sample in --backend mmx", "mmx"),
        ("trace in --ticks 1", "--clip"),
        ("trace in --ticks 1 --clip Walk --graph walker", "--graph"),
        ("trace in --ticks 1 --graph walker --set greet=true", "TICK:NAME=VALUE"),
        ("trace in --ticks 1 --graph walker --travel 0:walk", "from 1"),
        ("trace in --ticks 1 --clip Walk --travel 1:walk", "--travel"),
        ("texture in -o out --rate 0", "--rate"),
        ("texture in -o out --max-size 0", "--max-size"),
        ("graph upsert folder", "PATCH"),
        ("run --threads 0", "--threads"),
        ("run --instances 99999999", "--instances"),
        ("bench in --layers 0", "--layers"),
    ] {
        scratch.throng(line).shows_misuse(&[culprit]);
    }
}

#[test]
fn every_command_explains_an_unreadable_archive() {
    let scratch = baked();
    let whole = scratch.read("rig.throng");
    fs::create_dir(scratch.path("folder")).unwrap();
    scratch.write("empty", "");
    scratch.write("garbage", [0xA5; 1000]);
    scratch.write("stub", &whole[..12]);
    scratch.write("truncated", &whole[..whole.len() - 1]);

    for reader in READERS {
        for (file, message) in [
            ("missing", "cannot be read: "),
            ("folder", "cannot be read: "),
            ("empty", "header: not a Throng archive"),
            ("garbage", "header: not a Throng archive"),
            ("rig.gltf", "header: not a Throng archive"),
            ("stub", "header: the file is cut short"),
            ("truncated", &format!("header: the file has {} bytes", whole.len() - 1)),
        ] {
            scratch.throng_with(reader, &[file]).fails(&[&format!("error: {file}: {message}")]);
        }
    }
}

#[test]
fn bake_explains_an_unreadable_model() {
    let scratch = sources();
    let bake = |file| scratch.throng_with("bake -o out", &[file]);
    bake("missing.glb").fails(&["missing.glb: cannot be read: "]);

    fs::create_dir(scratch.path("folder.glb")).unwrap();
    bake("folder.glb").fails(&["folder.glb: cannot be read: "]);

    scratch.write("garbage.glb", [0xA5; 1000]);
    bake("garbage.glb").fails(&["garbage.glb: ", "glTF"]);

    scratch.write("truncated.gltf", &scratch.read("rig.gltf")[..100]);
    bake("truncated.gltf").fails(&["truncated.gltf: nodes", "EOF", "line 8"]);

    let mut document: Value = serde_json::from_slice(&scratch.read("rig.gltf")).unwrap();
    document["animations"][1]["channels"][0]["target"]["node"] = json!(99);
    scratch.write("dangling.gltf", document.to_string());
    bake("dangling.gltf").fails(&["dangling.gltf: animations[1].channels[0]", "node 99"]);

    fs::remove_file(scratch.path("rig.bin")).unwrap();
    bake("rig.gltf").fails(&["rig.gltf: buffers[0]", "rig.bin"]);
}

#[test]
fn bake_says_what_a_file_of_the_wrong_kind_is() {
    let scratch = baked();
    scratch.throng("bake rig.gltf graph.json -o out").fails(&["graph.json: ", "with --graph"]);
    scratch.throng("bake rig.throng -o out").fails(&["rig.throng: this is an archive"]);
}

#[test]
fn no_command_replaces_a_file_that_is_read_only() {
    let scratch = baked();
    scratch.write("locked", "old");
    let mut permissions = fs::metadata(scratch.path("locked")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(scratch.path("locked"), permissions).unwrap();
    for line in [
        "bake rig.gltf -o locked",
        "bake rig.gltf -o out --depfile locked",
        "texture rig.throng -o locked",
        "preview rig.throng --clip Wave -o locked",
    ] {
        scratch.throng(line).fails(&["locked: cannot be written: it is read-only"]);
    }
    assert_eq!(scratch.read("locked"), b"old");
}

#[test]
fn a_malformed_graph_is_located_by_line() {
    let scratch = sources();
    scratch.write("graph.json", "{\n\"id\": \"walker\",\n\"states\": [{ \"id\": 7 }]\n}");
    scratch.throng(BAKE).fails(&["graph.json:3:14: states[0].id: expected a string"]);
}

#[test]
fn all_the_wrong_names_in_a_graph_are_reported_at_once() {
    let (scratch, mut graph) = (sources(), graph());
    graph["states"][1]["clip"] = json!("Wove");
    graph["transitions"][0]["conditions"][0]["param"] = json!("great");
    graph["transitions"][1]["to"] = json!("wall");
    scratch.write("graph.json", graph.to_string());
    scratch.throng(BAKE).fails(&[
        "error: graph.json:1:",
        ": states[1].clip: there is no clip named \"Wove\"",
        ": transitions[0].conditions[0].param: there is no parameter named",
        ": transitions[1].to: there is no state named \"wall\"",
    ]);
}

#[test]
fn an_unknown_name_comes_with_the_closest() {
    let scratch = baked();
    for (line, file, unknown, closest) in [
        ("sample rig.throng --clip walk", "rig.throng", "clip named \"walk\"", "Walk"),
        ("trace rig.throng --ticks 1 --clip Wav", "rig.throng", "clip named \"Wav\"", "Wave"),
        ("trace rig.throng --ticks 1 --graph walk", "rig.throng", "graph named \"walk\"", "walker"),
        ("run rig.throng --graph walk", "rig.throng", "graph named \"walk\"", "walker"),
        ("bake rig.gltf --root-motion Root -o out", "rig.gltf", "joint named \"Root\"", "root"),
        (
            "trace rig.throng --ticks 9 --graph walker --set 5:gret=true",
            "rig.throng",
            "parameter named \"gret\"",
            "greet",
        ),
    ] {
        scratch.throng(line).fails(&[file, unknown, &format!("the closest is {closest:?}")]);
    }
}

#[test]
fn a_backend_runs_only_if_the_processor_has_it() {
    let scratch = baked();
    for backend in [Backend::Portable, Backend::Avx2, Backend::Avx512] {
        let finished =
            scratch.throng(&format!("bench rig.throng --frames 1 --backend {backend} --json"));
        if backend.is_supported() {
            assert_eq!(finished.json()["backend"], backend.to_string());
        } else {
            finished.fails(&[&format!("cannot run the {backend} backend")]);
        }
    }
}
