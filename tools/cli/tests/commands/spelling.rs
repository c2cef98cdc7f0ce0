//! Text files as people type them and as Windows saves them.

use crate::fixture::sources;
use crate::harness::{Scratch, assert_mentions};

const CLIPS: &str = "{\"clips\": [\n{\"name\": \"café\"}]}";
const MANIFEST: &str =
    "{\"sources\": [{\"file\": \"rig.gltf\"}],\n\"clips\": [{\"name\": \"café\"}]}";
const GRAPH: &str = "{\"id\": \"g\", \"states\":\n[{\"id\": \"café\", \"clip\": \"Walk\"}]}";
const ANIMATION: &str =
    "[gd_resource type=\"Animation\" format=3]\n[resource] resource_name = \"café\"";

/// A command that reads `input`, a text for it, and a command that shows the name in that text.
const READERS: [(&str, &str, &str); 5] = [
    ("bake input -o out", CLIPS, "inspect out"),
    ("bake input -o out", MANIFEST, "inspect out"),
    ("bake input -o out", ANIMATION, "inspect out"),
    ("bake rig.gltf --graph input -o out", GRAPH, "inspect out"),
    ("graph upsert new.json input", GRAPH, "graph get new.json"),
];

fn with_input(input: impl AsRef<[u8]>) -> Scratch {
    let scratch = sources();
    scratch.write("input", input);
    scratch
}

#[test]
fn a_byte_order_mark_gives_the_encoding() {
    for (line, text, show) in READERS {
        let text = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n\t"));
        let wide = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        for bytes in [text.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            let scratch = with_input(bytes);
            scratch.throng(line).text();
            assert_mentions(&scratch.throng(show).text(), &["café"]);
        }
    }
}

#[test]
fn a_code_page_is_refused_rather_than_garbled() {
    let scenario = ("run --scenario input", "{\n\"sockets\": \"café\"}", "");
    for (line, text, _) in READERS.into_iter().chain([scenario]) {
        let latin_1 = Vec::from_iter(text.chars().map(|character| character as u8));
        let place = if line.starts_with("bake") { "input: line 2: " } else { "input: " };
        with_input(latin_1).throng(line).fails(&[&format!("{place}this is not UTF-8")]);
    }
}

#[test]
fn a_key_that_is_given_twice_is_refused() {
    let clips = r#""clips": [{"name": "a", "fades_from": {"a": 1, "a": 2}}]"#;
    let graph = r#"{"id": "g", "states": [{"id": "a", "clip": "Walk", "clip": "Wave"}]}"#;
    for (line, text) in [
        ("bake input -o out", format!("{{{clips}}}")),
        ("bake input -o out", format!(r#"{{"sources": [{{"file": "rig.gltf"}}], {clips}}}"#)),
        ("bake rig.gltf --graph input -o out", graph.into()),
        ("graph upsert new.json input", graph.into()),
    ] {
        with_input(text).throng(line).fails(&["input: ", "\" is given twice at line 1"]);
    }
}

#[test]
fn what_json_does_not_allow_is_named() {
    for (text, cause) in [
        (" \r\n", "the file is empty"),
        ("// The hero\n{}", "line 1 column 1: JSON has no comments"),
        ("{\"é\": 1, /* one */ \"b\": 2}", "JSON has no comments"),
        ("{}\n# The end", "line 2 column 1: JSON has no comments"),
        ("{\"a\": [1,]}", "line 1 column 10"),
        ("{\"a\": 1,\n}", "trailing comma at line 2"),
        ("{\"a\": 0,5}", "a decimal point"),
        ("{\"a\": NaN}", "only finite numbers"),
        ("{'a': 1}", "straight double quotes"),
        ("{\"a\": “b”}", "straight double quotes"),
        (r#"{"file": "models\hero.glb"}"#, r"write a backslash as \\"),
        ("{\0}\0", "save the file as UTF-8"),
    ] {
        let scratch = with_input(text);
        for line in ["bake input -o out", "bake rig.gltf --graph input -o out"] {
            scratch.throng(line).fails(&["error: input: ", cause]);
        }
    }
}
