//! `graph` lists, edits and draws source files.

use std::fs::File;

use serde_json::json;

use crate::fixture::{BAKE, baked, graph, sources};
use crate::harness::assert_mentions;

#[test]
fn a_graph_is_listed_printed_and_drawn() {
    let scratch = sources();
    scratch.write("town.json", r#"{"graph": "walker"}"#);
    let listed = json!({"id": "walker", "name": null, "file": "graph.json", "users": []});
    assert_eq!(scratch.throng("graph list graph.json --json").json(), json!({"graphs": [listed]}));
    assert_mentions(
        &scratch.throng("graph list .").text(),
        &["walker", "graph.json, used by", "town.json"],
    );
    assert_eq!(scratch.throng("graph get . walker").json(), graph());
    assert_mentions(
        &scratch.throng("graph dot graph.json").text(),
        &["digraph \"walker\"", "greet"],
    );
    scratch.throng("graph get . waler").fails(&["the closest is \"walker\""]);
    scratch.throng("graph list absent.json").fails(&["absent.json: cannot be read"]);
    scratch.throng("graph dot town.json").fails(&["town.json: this is not a graph"]);
}

#[test]
fn clips_are_the_same_from_a_model_and_from_its_archive() {
    let scratch = baked();
    let expected =
        json!({"clips": [{"name": "Walk", "length": 1.0}, {"name": "Wave", "length": 0.5}]});
    for input in ["rig.gltf", "rig.throng"] {
        assert_eq!(scratch.throng(&format!("graph clips {input} --json")).json(), expected);
    }
}

#[test]
fn an_edit_from_standard_input_reaches_the_next_bake() {
    let scratch = sources();
    scratch.write("patch", r#"{"id": "strider", "rename_from": "walker"}"#);
    let mut upsert = scratch.command("graph upsert . -");
    assert!(
        upsert.stdin(File::open(scratch.path("patch")).unwrap()).output().unwrap().status.success()
    );
    scratch.throng(BAKE).succeeds();
    assert_eq!(scratch.throng("inspect rig.throng --json").json()["graphs"], json!(["strider"]));
}

#[test]
fn a_refused_edit_names_its_cause_and_leaves_the_file() {
    let scratch = sources();
    let before = scratch.read("graph.json");
    scratch.write("patch", r#"{"id": "walker", "montages": [{"id": "hi", "clip": "Wove"}]}"#);
    scratch
        .throng("graph upsert . patch --source rig.gltf")
        .fails(&["graph.json: montages[0].clip", "\"Wave\""]);
    scratch.write("patch", "{\n\"id\" 1}");
    scratch.throng("graph upsert . patch").fails(&["patch: ", "line 2"]);
    scratch.write("town.json", r#"{"graph": "walker"}"#);
    scratch.throng("graph remove . walker").fails(&["town.json: it uses the graph"]);
    assert_eq!(scratch.read("graph.json"), before);

    scratch.write("town.json", "{}");
    scratch.throng("graph remove . walker").succeeds();
    assert!(!scratch.path("graph.json").exists());
}
