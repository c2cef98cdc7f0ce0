//! `trace` steers a graph, and says what it decided.

use serde_json::{Value, json};

use crate::harness::{Scratch, assert_mentions, number};

/// Bakes `root` over the clips `A`, `B` and `C`, which hold `.:x` at 1, 2 and 4.
fn baked(root: Value) -> Scratch {
    let scratch = Scratch::new();
    let clips = [("A", 1.0), ("B", 2.0), ("C", 4.0)]
        .map(|(name, x)| json!({"name": name, "tracks": [{"path": ".:x", "keys": [[0, x]]}]}));
    let montages = json!([{"id": "cut", "clip": "C", "blend_in": 0}]);
    scratch.write("clips.json", json!({"clips": clips}).to_string());
    scratch.write("graph.json", json!({"id": "g", "root": root, "montages": montages}).to_string());
    scratch.throng("bake clips.json --graph graph.json -o g.throng").succeeds();
    scratch
}

const TRACE: &str = "trace g.throng --graph g --hz 10";

fn xs(scratch: &Scratch, flags: &str) -> Vec<f64> {
    let ticks = scratch.throng(&format!("{TRACE} --json {flags}")).json_lines();
    ticks.iter().map(|tick| number(&tick["values"][".:x"])).collect()
}

fn blend_tree() -> Scratch {
    let points = json!([{"at": [0, 0], "node": "A"}, {"at": [0, 1], "node": "B"}]);
    baked(json!({"type": "tree", "output": "Shot", "nodes": {
        "Move": {"type": "blend_space_2d", "points": points},
        "Stance": {"type": "transition", "inputs": [{"name": "stand", "node": "Move"}, {"name": "kneel", "node": "C"}]},
        "Shot": {"type": "one_shot", "base": "Stance", "shot": "A"},
    }}))
}

fn machine(transitions: Value) -> Scratch {
    let group = json!({"type": "machine", "kind": "grouped", "initial": "Slash", "states": [{"name": "Slash", "node": "C"}]});
    let states = json!([{"name": "Idle", "node": "A"}, {"name": "Run", "node": "B"}, {"name": "Combat", "node": group}]);
    baked(
        json!({"type": "machine", "initial": "Idle", "states": states, "transitions": transitions}),
    )
}

#[test]
fn vectors_and_choices_are_set_by_their_paths() {
    let flags = "--ticks 5 --set 2:parameters/Move/blend_position=[0,0.5] \
        --set 3:Stance/transition_request=kneel --set 4:Shot/request=1 --set 5:Shot/request=abort";
    assert_eq!(xs(&blend_tree(), flags), [1.0, 1.5, 4.0, 1.0, 4.0]);
}

#[test]
fn a_montage_is_a_declared_one_or_any_clip() {
    let scratch = blend_tree();
    assert_eq!(xs(&scratch, "--ticks 2 --montage 2:cut"), [1.0, 4.0]);
    assert_eq!(xs(&scratch, "--ticks 2 --montage 1:B"), [1.5, 2.0]);
    assert_eq!(
        scratch.throng(&format!("{TRACE} --ticks 1 --montage 1:cut --json")).json()["montage"],
        "C"
    );
}

#[test]
fn a_flag_that_cannot_work_is_refused_before_any_tick() {
    let scratch = blend_tree();
    for (flag, cause) in [
        ("--set 5:Move/blend_position=1", "it is [x,y]"),
        ("--set 5:Stance/transition_request=kneal", "the closest is \"kneel\""),
        ("--set 5:Shot/request=4", "no choice named"),
        ("--travel 5:kneel", "follows parameters"),
        ("--montage 5:cat", "the closest is \"cut\""),
    ] {
        scratch.throng(&format!("{TRACE} --ticks 9 {flag}")).fails(&["g.throng: --", cause]);
    }
}

#[test]
fn each_hop_of_a_travel_is_reported_with_its_place_in_the_source() {
    let scratch = machine(json!([{"from": "Idle", "to": "Run"}, {"from": "Run", "to": "Combat"}]));
    let line = format!("{TRACE} --ticks 3 --travel 2:Combat --start 3:Idle");
    let ticks = scratch.throng(&format!("{line} --json")).json_lines();
    assert_eq!(
        (&ticks[1]["state"], &ticks[1]["states"]),
        (&json!("Combat"), &json!({"": "Combat/Slash"}))
    );
    let hops = json!([
        {"from": "Idle", "to": "Run", "cause": "travel", "transition": "root.transitions[0]: Idle -> Run"},
        {"from": "Run", "to": "Combat/Slash", "cause": "travel", "transition": "root.transitions[1]: Run -> Combat/Slash"},
    ]);
    assert_eq!(ticks[1]["transitions"], hops);
    let said = ["[auto root.initial: Start -> Idle]", "[start Combat/Slash -> Idle]"];
    assert_mentions(&scratch.throng(&line).text(), &said);
}

#[test]
fn a_travel_with_no_route_fails_on_its_tick() {
    let finished = machine(json!([])).throng(&format!("{TRACE} --ticks 5 --travel 3:Run"));
    assert_eq!((finished.status, finished.stdout.lines().count()), (Some(1), 2));
    assert_mentions(&finished.stderr, &["--travel 3:Run", "no route from \"Idle\""]);
}

#[test]
fn a_loop_with_no_fades_is_explained_but_not_on_every_tick() {
    let auto = |from, to| json!({"from": from, "to": to, "advance": "auto"});
    let scratch = machine(json!([auto("Idle", "Run"), auto("Run", "Idle")]));
    let finished = scratch.throng(&format!("{TRACE} --ticks 50")).succeeds();
    assert_mentions(
        &finished.stderr,
        &["warning: tick 1: transitions with no fade form a loop", "root.transitions[1]"],
    );
    assert!(finished.stderr.lines().count() <= 2, "{}", finished.stderr);
}

#[test]
fn inspect_lists_what_can_be_steered() {
    let scratch = blend_tree();
    let graph = &scratch.throng("inspect g.throng --json").json()["graph_contents"]["g"];
    assert_eq!((&graph["machines"], &graph["montages"]), (&json!(["Stance"]), &json!(["cut"])));
    let position = json!({"name": "parameters/Move/blend_position", "kind": "Vec2", "default": [0.0, 0.0], "choices": []});
    assert_eq!(graph["parameters"][2], position);
    assert_mentions(
        &scratch.throng("inspect g.throng").text(),
        &["transition_request (Request): stand, kneel"],
    );
}

#[test]
fn why_gives_each_way_out_and_what_holds_it_back() {
    let scratch = machine(json!([
        {"from": "Idle", "to": "Run", "advance": "auto", "condition": "fast\u{1b}"},
        {"from": "Idle", "to": "Combat"},
    ]));
    let flags = "--ticks 3 --why --travel 3:Combat";
    let ticks = scratch.throng(&format!("{TRACE} --json {flags}")).json_lines();
    let held_by = |tick: usize, exit: usize| &ticks[tick]["exits"][exit]["held_by"];
    let name = "parameters/conditions/fast\u{1b}";
    assert_eq!(held_by(1, 0), &json!([format!("needs {name}, but {name} is false")]));
    assert_eq!((held_by(1, 1), held_by(2, 1)), (&json!(["only a travel takes it"]), &json!([])));

    let text = scratch.throng(&format!("{TRACE} {flags}")).text();
    assert!(
        text.contains("\n       Idle -> Combat/Slash: fires\n") && !text.contains('\u{1b}'),
        "{text}"
    );
    assert!(
        scratch.throng(&format!("{TRACE} --ticks 1 --json")).json_lines()[0]["exits"].is_null()
    );
}
