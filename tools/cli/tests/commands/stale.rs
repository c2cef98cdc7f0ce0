//! `verify` notices any change in the sources, and needs no setting again.

use serde_json::{Value, json};

use crate::fixture::{BAKE, baked, graph, sources};
use crate::harness::{Scratch, assert_mentions};

/// A manifest with something of every kind, and the graph that it names.
fn documents() -> Value {
    let props = json!({
        "name": "Props",
        "length": 1,
        "loop": "none",
        "tracks": [{"path": "Lamp:energy", "keys": [[0, 1], [1, 2]]}],
        "sprites": [{"path": "Eyes:frame", "frames": ["open", "shut"], "interval": 0.5}],
        "calls": [{"time": 0.3, "name": "step", "args": [1]}],
        "sounds": [{"time": 0.1, "name": "swish", "volume": 1}],
        "fade": 0.1,
    });
    let reset = json!({"name": "RESET", "tracks": [{"path": "Lamp:energy", "keys": [[0, 1]]}]});
    json!({
        "manifest": {
            "sources": [{"file": "rig.gltf"}],
            "clips": [props, reset],
            "subsets": {"far": {"keep": ["root"]}},
            "filters": {"arms": {"joints": ["arm"]}, "lamp": {"tracks": {"Lamp:energy": 0.5}}},
            "root_motion": {"joint": "root", "axes": ["z"]},
            "tolerance": 0.001,
            "tolerances": [{"clips": ["Wave"], "tolerance": 0.001}],
            "graphs": ["tree.json"],
        },
        "tree": {
            "id": "tree",
            "root": {"type": "blend2", "base": "Walk", "input": "Wave", "amount": 0.5, "filter": {"joints": ["arm"]}},
        },
    })
}

fn write(scratch: &Scratch, documents: &Value) {
    scratch.write("hero.json", documents["manifest"].to_string());
    scratch.write("tree.json", documents["tree"].to_string());
}

/// The report of a `verify` that must fail.
#[track_caller]
fn stale(scratch: &Scratch, line: &str, cause: &str) -> Value {
    let finished = scratch.throng(&format!("verify {line} --json"));
    assert_eq!(finished.status, Some(1), "{cause}: {finished:?}");
    assert_mentions(&finished.stderr, &["it is out of date", cause]);
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(report["ok"], false);
    report
}

#[test]
fn any_change_in_the_sources_is_named() {
    let scratch = sources();
    write(&scratch, &documents());
    scratch.throng("bake hero.json -o hero.throng").text();
    assert_eq!(scratch.throng("verify hero.throng hero.json --json").json()["ok"], true);

    for (pointer, value, cause) in [
        ("/manifest/clips/0/tracks/0/keys/1/1", json!(2.001), "\"Props\" has other value tracks"),
        ("/manifest/clips/0/sprites/0/frames", json!(["shut", "open"]), "other value tracks"),
        ("/manifest/clips/0/calls/0/time", json!(0.31), "\"Props\" has other events"),
        ("/manifest/clips/0/calls/0/args/0", json!(2), "other events"),
        ("/manifest/clips/0/calls/0/name", json!("stomp"), "\"stomp\""),
        ("/manifest/clips/0/calls", json!([]), "other events"),
        ("/manifest/clips/0/sounds/0/volume", json!(0.5), "other events"),
        ("/manifest/clips/0/loop", json!("ping_pong"), "another loop mode"),
        ("/manifest/clips/0/fade", json!(0.2), "other fades"),
        ("/manifest/clips/1/tracks/0/keys/0/1", json!(3), "rest values"),
        ("/manifest/subsets/far/keep/0", json!("arm"), "subset \"far\" has changed"),
        ("/manifest/subsets", json!({}), "no source has the subset \"far\""),
        ("/manifest/filters/arms/joints/0", json!("root"), "filter \"arms\" has changed"),
        ("/manifest/filters/lamp/tracks/Lamp:energy", json!(1), "filter \"lamp\" has changed"),
        ("/manifest/filters", json!({}), "no source has the filter \"lamp\""),
        ("/manifest/filters", json!({"legs": {}}), "it lacks the filter \"legs\""),
        ("/manifest/root_motion/axes", json!(["x", "z"]), "root motion"),
        ("/manifest/root_motion", json!(null), "root motion"),
        ("/manifest/tolerance", json!(0.01), "another tolerance"),
        ("/manifest/tolerances/0/tolerance", json!(0.01), "other tolerances"),
        ("/manifest/graphs", json!([]), "no source has the graph \"tree\""),
        ("/tree/root/amount", json!(0.6), "graph \"tree\" has changed"),
        ("/tree/root/filter/joints/0", json!("root"), "other filters"),
    ] {
        let mut changed = documents();
        *changed.pointer_mut(pointer).unwrap() = value;
        write(&scratch, &changed);
        let report = stale(&scratch, "hero.throng hero.json", cause);
        assert_mentions(&report["differences"].to_string().replace("\\\"", "\""), &[cause]);
    }
}

#[test]
fn a_new_clip_or_another_skin_is_noticed() {
    let scratch = baked();
    scratch.write("more.json", r#"{"clips": [{"name": "Sit"}]}"#);
    scratch.throng("verify rig.throng rig.gltf more.json").fails(&["lacks the clip \"Sit\""]);

    let mut model: Value = serde_json::from_slice(&scratch.read("rig.gltf")).unwrap();
    model["skins"][0]["joints"] = json!([1, 0]);
    scratch.write("rig.gltf", model.to_string());
    stale(&scratch, "rig.throng rig.gltf", "other skins");
}

#[test]
fn flags_that_replaced_a_manifests_settings_are_remembered() {
    let scratch = sources();
    write(&scratch, &documents());
    let flags = "--tolerance 0.01 --root-motion arm --subset far=arm --subset near=root \
                 --filter arms=root --filter all=root,arm";
    scratch.throng(&format!("bake hero.json -o hero.throng --graph graph.json {flags}")).succeeds();
    let report = scratch.throng("verify hero.throng hero.json --graph graph.json --json").json();
    assert_eq!([&report["ok"], &report["unchecked_graphs"]], [&json!(true), &json!([])]);
    scratch.throng("verify hero.throng hero.json").succeeds();
}

#[test]
fn graphs_that_the_bake_was_given_are_checked_in_any_order() {
    let (scratch, mut graph) = (sources(), graph());
    for (id, joint) in [("a", "arm"), ("b", "root")] {
        let root = json!({"type": "blend2", "base": "Walk", "input": "Wave", "amount": 1, "filter": {"joints": [joint]}});
        scratch.write(id, json!({"id": id, "root": root}).to_string());
    }
    scratch.throng(&format!("{BAKE} --graph b --graph a")).text();
    let all = "rig.throng rig.gltf --graph a --graph graph.json --graph b";
    scratch.throng(&format!("verify {all}")).text();
    stale(&scratch, "rig.throng rig.gltf --graph graph.json", "no source has the graph \"a\"");

    let without = scratch.throng("verify rig.throng rig.gltf --json").succeeds();
    assert_mentions(&without.stderr, &["warning", "\"walker\"", "--graph"]);
    assert_mentions(&without.stdout, &[r#""unchecked_graphs":["a","b","walker"]"#]);

    graph["states"][0]["events"][0]["time"] = json!(0.3);
    scratch.write("graph.json", graph.to_string());
    stale(&scratch, all, "graph \"walker\" has changed");
}

#[test]
fn an_unchecked_graphs_filters_do_not_hide_or_fake_a_change_in_the_archives_own() {
    let (scratch, mut documents) = (sources(), documents());
    write(&scratch, &documents);
    let root = json!({"type": "blend2", "base": "Walk", "input": "Wave", "amount": 1, "filter": {"joints": ["root"]}});
    scratch.write("given.json", json!({"id": "given", "root": root}).to_string());
    scratch.throng("bake hero.json --graph given.json -o hero.throng").text();
    scratch.throng("verify hero.throng hero.json").succeeds();

    documents["manifest"]["filters"]["lamp"] = json!({"joints": ["root"]});
    write(&scratch, &documents);
    let report = stale(&scratch, "hero.throng hero.json", "filter");
    assert_eq!(report["differences"], json!(["filter \"lamp\" has changed"]));
}

#[test]
fn an_archive_of_the_first_release_differs_from_its_sources_only_by_corrected_defaults() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/released/1");
    let files = ["archive.throng", "sources/manifest.json"].map(|name| format!("{folder}/{name}"));
    let finished = Scratch::new().throng_with("verify --json", &[&files[0], &files[1]]);
    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(
        report["differences"],
        json!([
            "graph \"ordered\" has changed",
            "graph \"tree\" has changed",
            "the sources have graphs with other filters"
        ])
    );
    assert_eq!(report["unchecked_graphs"], json!([]));
}
