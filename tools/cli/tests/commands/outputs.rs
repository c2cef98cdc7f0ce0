//! No command loses a file, or lets a name act on the terminal.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::fixture::{BAKE, RIG, Rig, baked, graph, sources};
use crate::harness::{Scratch, assert_mentions, items};

/// Each command that writes a file, up to that file's name, and what it calls the file.
const WRITERS: [(&str, &str); 4] = [
    ("bake rig.gltf -o", "an archive"),
    ("bake rig.gltf -o other.throng --depfile", "a depfile"),
    ("preview rig.throng --clip Wave -o", "a PNG"),
    ("texture rig.throng -o", "a KTX2 texture"),
];

#[test]
fn a_file_of_another_kind_is_never_replaced() {
    let scratch = baked();
    let mut others = vec![
        b"HIERARCHY\nROOT hips\n{\n}\n".to_vec(),
        br#"{"sources": [{"file": "rig.gltf"}]}"#.to_vec(),
        b"other.throng: rig.gltf\n\tthrong bake rig.gltf -o other.throng\n".to_vec(),
        b"all: \\\n  hero.throng \\\n  orc.throng\n".to_vec(),
        b"notes: remember the cape\n".to_vec(),
        b"Kaydara FBX Binary  \0\x1a\0\xff".to_vec(),
    ];
    let texts = others.len();
    for (line, _) in WRITERS {
        scratch.throng(&format!("{line} made")).succeeds();
        others.push(scratch.read("made"));
        fs::remove_file(scratch.path("made")).unwrap();
    }
    fs::remove_file(scratch.path("other.throng")).unwrap();

    for (writer, (line, kind)) in WRITERS.into_iter().enumerate() {
        for (_, other) in others.iter().enumerate().filter(|it| it.0 != texts + writer) {
            scratch.write("precious", other);
            let refusal = format!("precious: cannot be written: it is not {kind}");
            scratch.throng(&format!("{line} precious")).fails(&[&refusal]);
            assert_eq!(&scratch.read("precious"), other);
        }
    }
    assert!(!scratch.path("other.throng").exists());
}

#[test]
fn a_file_of_the_same_kind_or_an_empty_one_is_replaced() {
    let scratch = baked();
    for (line, _) in WRITERS {
        scratch.write("made", "");
        scratch.throng(&format!("{line} made")).succeeds();
        let whole = scratch.read("made");
        scratch.write("made", &whole[..20]);
        scratch.throng(&format!("{line} made")).succeeds();
        assert_eq!(scratch.read("made"), whole, "{line}");
    }
}

#[test]
fn concurrent_edits_of_a_store_all_survive() {
    const EDITS: usize = 20;
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("store")).unwrap();
    scratch.write("store/shared.json", r#"{"id": "shared", "root": "Walk"}"#);
    let running = Vec::from_iter((0..EDITS).map(|index| {
        let name = format!("patch{index}");
        // Every other one reaches the same graph through its own file.
        let store = ["store", "store/shared.json"][index % 2];
        scratch.write(
            &name,
            json!({"id": "shared", "filters": {&name: {"joints": ["arm"]}}}).to_string(),
        );
        let mut command = scratch.command(&format!("graph upsert {store} {name}"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }));
    for child in running {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    let graph = scratch.throng("graph get store shared").json();
    assert_eq!(graph["filters"].as_object().unwrap().len(), EDITS);
}

#[test]
fn strict_makes_any_warning_fail_the_bake() {
    let (scratch, mut graph) = (sources(), graph());
    scratch.throng_with(BAKE, &["--strict"]).text();
    let before = scratch.read("rig.throng");
    graph["states"][0]["tint"] = json!("red");
    graph["states"][0]["speed"] = json!(2);
    scratch.write("graph.json", graph.to_string());
    let finished = scratch.throng_with(BAKE, &["--strict", "--depfile", "rig.d"]);
    finished.fails(&["warning: graph.json", "error: rig.throng", "--strict"]);
    assert_eq!((scratch.read("rig.throng"), scratch.path("rig.d").exists()), (before, false));
}

#[test]
fn control_characters_in_names_are_spelt_out() {
    const NAME: &str = "a\u{1b}[2J\u{9b}\u{7}\r\nforged";
    let scratch = Scratch::new();
    Rig { arm: NAME, wave: NAME, ..RIG }.write(&scratch, "rig");
    let clip = json!({
        "name": "props",
        "tracks": [{"path": format!("{NAME}:glow"), "keys": [[0, 1]]}],
        "calls": [{"time": 0, "name": NAME}],
    });
    scratch.write("clips.json", json!({"clips": [clip]}).to_string());
    scratch.throng("bake rig.gltf clips.json -o rig.throng").text();

    for line in [
        "inspect rig.throng",
        "sample rig.throng --clip props",
        "trace rig.throng --clip props --ticks 1",
        "graph clips rig.throng",
        "sample rig.throng --clip a2Jforged",
        "inspect rig.throng --json",
    ] {
        let finished = scratch.throng(line);
        let printed = finished.stdout + &finished.stderr;
        assert_mentions(&printed, &["forged"]);
        assert!(printed.chars().all(|it| it == '\n' || !it.is_control()), "{line}: {printed:?}");
        assert!(!printed.contains("\nforged"), "{line}: {printed:?}");
    }
    let contents = scratch.throng("inspect rig.throng --json").json();
    assert_eq!(items(&contents["joints"])[1], NAME);
    scratch.throng_with("inspect", &["\u{1b}[2J"]).fails(&["\\u001b[2J"]);
}
