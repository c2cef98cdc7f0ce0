//! The flags that vary an instance, and that hold a crowd's parameters.

use std::collections::BTreeSet;

use serde_json::json;

use crate::harness::{Scratch, number};

/// The clips `A`, `B` and `C` hold `.:x` at 1, 2 and 4, and `Fall` calls `thud`.
fn baked() -> Scratch {
    let scratch = Scratch::new();
    let mut clips = [("A", 1.0), ("B", 2.0), ("C", 4.0), ("Fall", 0.0)]
        .map(|(name, x)| json!({"name": name, "length": 1, "tracks": [{"path": ".:x", "keys": [[0, x]]}]}));
    clips[3]["calls"] = json!([{"time": 0.1, "name": "thud"}]);
    let alive = json!({"type": "random", "inputs": [{"node": "A"}, {"node": "B"}]});
    let root = json!({
        "type": "machine", "initial": "Alive",
        "states": [{"name": "Alive", "node": alive}, {"name": "Dead", "node": "Fall"}],
        "transitions": [{"from": "*", "to": "Dead", "advance": "auto", "condition": "dead"}],
    });
    let (parameters, sets) =
        (json!([{"name": "dead", "kind": "Bool"}]), json!({"spear": {"A": "C", "B": "C"}}));
    scratch.write("clips.json", json!({"clips": clips}).to_string());
    scratch.write(
        "graph.json",
        json!({"id": "g", "parameters": parameters, "clip_sets": sets, "root": root}).to_string(),
    );
    scratch.throng("bake clips.json --graph graph.json -o g.throng").succeeds();
    scratch
}

#[test]
fn a_trace_takes_a_seed_a_clip_set_and_a_handedness() {
    let scratch = baked();
    let trace =
        |flags: &str| scratch.throng(&format!("trace g.throng --graph g --ticks 1 --json {flags}"));
    let shown = |flags: &str| number(&trace(flags).json()["values"][".:x"]) as i32;
    assert_eq!(
        BTreeSet::from_iter((0..8).map(|seed| shown(&format!("--seed {seed}")))),
        [1, 2].into()
    );
    assert_eq!([shown("--clip-set spear"), shown("--set 1:clip_set=spear")], [4, 4]);
    trace("--clip-set spaer").fails(&["spaer", "spear"]);
    trace("--mirror").fails(&["cannot mirror"]);
}

#[test]
fn a_held_parameter_keeps_an_army_alive() {
    let scratch = baked();
    let run = |flags: &str| {
        scratch.throng(&format!("run g.throng --instances 50 --frames 600 --json {flags}"))
    };
    let deaths = |flags: &str| run(flags).json()["events"].to_string();
    assert_eq!([deaths(""), deaths("--hold dead=false")], ["50", "0"]);
    run("--hold daed=false").fails(&["--hold daed", "dead"]);
    run("--hold dead=3").fails(&["true or false"]);
    run("--hold dead").shows_misuse(&["speed=2.5"]);
}

#[test]
fn a_drawing_has_any_state_clip_sets_and_weights() {
    let drawing = baked().throng("graph dot graph.json").text();
    crate::harness::assert_mentions(&drawing, &["Any state", "spear", "weight 1"]);
}
