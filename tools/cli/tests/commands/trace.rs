//! `trace` reports each tick of one instance.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::fixture::{baked, graph, sources};
use crate::harness::{
    Scratch, assert_close, assert_mentions, items, number, numbers, total_translation,
};

#[test]
fn each_tick_is_a_line_with_its_share_of_the_travel() {
    let ticks = baked().throng("trace rig.throng --clip Walk --ticks 4 --hz 4 --json").json_lines();
    assert_eq!(ticks.len(), 4);
    for (number, tick) in (1..).zip(&ticks) {
        assert_eq!(tick["tick"], number);
        assert_eq!(tick.get("state"), Some(&json!(null)));
        assert_eq!(tick["values"], json!({}));
        let finished =
            json!({ "kind": "finished", "name": "finished", "target": ".", "weight": 1.0 });
        assert_eq!(tick["events"], if number == 4 { json!([finished]) } else { json!([]) });
        assert_close(&numbers(&tick["root_motion"]["translation"]), &[0.0, 0.0, 0.5], 1e-3);
        assert_eq!(numbers(&tick["root_motion"]["rotation"]), [0.0, 0.0, 0.0, 1.0]);
    }
}

#[test]
fn a_looping_state_travels_and_fires_its_events_on_every_lap() {
    let line = "trace rig.throng --graph walker --ticks 20 --hz 10 --json";
    let ticks = baked().throng(line).json_lines();
    assert_close(&total_translation(&ticks), &[0.0, 0.0, 4.0], 1e-3);

    let fired = ticks.iter().flat_map(|tick| {
        let events = items(&tick["events"]).iter();
        events.map(|event| json!([tick["tick"], event["kind"], event["name"], event["gain"]]))
    });
    let lap =
        |tick| [json!([tick, "method", "footstep", null]), json!([tick, "audio", "gravel", 0.5])];
    assert_eq!(fired.collect::<Vec<_>>(), [lap(3), lap(13)].concat());
}

#[test]
fn a_trigger_fires_once_on_the_tick_it_is_set() {
    let line = "trace rig.throng --graph walker --ticks 60 --set 3:greet=true --json";
    let mut ticks = baked().throng(line).json_lines();
    ticks.dedup_by_key(|tick| tick["state"].clone());
    let states: Vec<_> = ticks.iter().map(|tick| &tick["state"]).collect();
    assert_eq!(states, ["walk", "wave", "walk"]);
    assert_eq!(ticks[1]["tick"], 3);
}

#[test]
fn a_value_of_the_wrong_type_is_refused_before_any_tick() {
    let finished = baked().throng("trace rig.throng --graph walker --ticks 9 --set 5:greet=2.5");
    finished.fails(&["rig.throng: --set 5:greet", "true or false"]);
}

#[test]
fn a_flag_for_a_tick_that_never_comes_gets_a_warning() {
    let line = "trace rig.throng --graph walker --ticks 3 --set 3:greet=true --set 4:greet=true";
    let warnings = baked().throng(line).succeeds().stderr;
    assert_eq!(warnings, "warning: --set 4:greet has no effect: the last tick is 3\n");
}

#[test]
fn a_reader_may_stop_early() {
    let scratch = baked();
    let mut command = scratch.command("trace rig.throng --graph walker --ticks 100000 --json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_mentions(&first, &["\"tick\":1"]);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

/// A clip that a tick is expected to show.
struct Shown {
    name: &'static str,
    node: Option<&'static str>,
    time: f64,
    weight: f64,
    additive: bool,
}

fn shown(
    name: &'static str,
    node: impl Into<Option<&'static str>>,
    time: f64,
    weight: f64,
) -> Shown {
    Shown { name, node: node.into(), time, weight, additive: false }
}

#[track_caller]
fn assert_shows(tick: &Value, expected: &[Shown]) {
    let clips = items(&tick["clips"]);
    assert_eq!(clips.len(), expected.len(), "{tick}");
    for Shown { name, node, time, weight, additive } in expected {
        let is_it = |clip: &&Value| clip["name"] == *name && clip.get("node") == Some(&json!(node));
        let clip = clips.iter().find(is_it).unwrap_or_else(|| panic!("{name} at {node:?}: {tick}"));
        assert_close(&[number(&clip["time"]), number(&clip["weight"])], &[*time, *weight], 1e-6);
        assert_eq!(clip["additive"], *additive);
    }
}

/// A folder in which `rig.throng` has this graph.
fn baked_with(graph: Value) -> Scratch {
    let scratch = sources();
    scratch.write("graph.json", graph.to_string());
    scratch.throng("bake rig.gltf --graph graph.json -o rig.throng").succeeds();
    scratch
}

#[test]
fn a_players_clip_has_no_node() {
    let ticks = baked().throng("trace rig.throng --clip Walk --ticks 1 --hz 4 --json").json_lines();
    assert_shows(&ticks[0], &[shown("Walk", None, 0.25, 1.0)]);
    assert_eq!(ticks[0].get("joints"), None);
}

#[test]
fn a_fade_between_ordered_states_shows_both_by_their_ids() {
    let mut graph = graph();
    graph["transitions"][0]["duration"] = json!(0.4);
    let scratch = baked_with(graph);
    let line = "trace rig.throng --graph walker --ticks 6 --hz 10 --set 3:greet=true";
    let ticks = scratch.throng(&format!("{line} --json")).json_lines();
    assert_shows(&ticks[1], &[shown("Walk", "walk", 0.2, 1.0)]);
    assert_shows(&ticks[2], &[shown("Walk", "walk", 0.3, 0.75), shown("Wave", "wave", 0.1, 0.25)]);
    assert_shows(&ticks[4], &[shown("Walk", "walk", 0.5, 0.25), shown("Wave", "wave", 0.3, 0.75)]);
    assert_shows(&ticks[5], &[shown("Wave", "wave", 0.4, 1.0)]);

    let text = scratch.throng(line).text();
    let lines = Vec::from_iter(text.lines());
    assert!(!lines[1].contains("Walk"), "{text}");
    assert_mentions(lines[2], &["Walk 0.75", "Wave 0.25"]);
}

#[test]
fn a_blend_space_shows_each_point_or_one_node_for_a_shared_cycle() {
    let first_tick = |sync: &str| {
        let points = json!([{"at": 0, "node": "Walk"}, {"at": 4, "name": "fast", "node": "Wave"}]);
        let space =
            json!({"type": "blend_space_1d", "position": 1, "sync": sync, "points": points});
        let root = json!({"type": "machine", "initial": "Move", "states": [{"name": "Move", "node": space}]});
        let scratch = baked_with(json!({"id": "space", "root": root}));
        scratch.throng("trace rig.throng --graph space --ticks 1 --hz 8 --json").json()
    };
    assert_shows(
        &first_tick("independent"),
        &[shown("Walk", "Move/0", 0.125, 0.75), shown("Wave", "Move/fast", 0.125, 0.25)],
    );
    // The cycle takes 0.75 × 1 s + 0.25 × 0.5 s, of which 0.125 s is a seventh.
    assert_shows(
        &first_tick("cyclic_mutable"),
        &[shown("Walk", "Move", 1.0 / 7.0, 0.75), shown("Wave", "Move", 0.5 / 7.0, 0.25)],
    );
}

#[test]
fn a_masked_one_shot_shows_each_clips_greatest_weight() {
    let filter = json!({"joints": {"arm": 0.5}});
    let shot = json!({"type": "one_shot", "base": "Walk", "shot": "Wave", "fade_in": 0.2, "filter": filter});
    let scratch = baked_with(json!({"id": "shot", "root": shot}));
    let line =
        "trace rig.throng --graph shot --ticks 3 --hz 10 --set 2:parameters/request=fire --json";
    let ticks = scratch.throng(line).json_lines();
    assert_shows(&ticks[0], &[shown("Walk", "base", 0.1, 1.0)]);
    assert_shows(&ticks[1], &[shown("Walk", "base", 0.2, 1.0), shown("Wave", "shot", 0.1, 0.25)]);
    assert_shows(&ticks[2], &[shown("Walk", "base", 0.3, 1.0), shown("Wave", "shot", 0.2, 0.5)]);
}

#[test]
fn a_montage_has_no_node_and_takes_weight_unless_it_adds() {
    let mut graph = graph();
    graph["montages"] = json!([
        {"id": "over", "clip": "Wave", "blend_in": 0.25, "blend_out": 0},
        {"id": "added", "clip": "Wave", "blend_in": 0.25, "blend_out": 0, "additive": true},
    ]);
    let scratch = baked_with(graph);
    let line = |id| format!("trace rig.throng --graph walker --ticks 2 --hz 10 --montage 2:{id}");
    let ticks = |id| scratch.throng(&format!("{} --json", line(id))).json_lines();
    let wave = || shown("Wave", None, 0.1, 0.4);
    assert_shows(&ticks("over")[1], &[shown("Walk", "walk", 0.2, 0.6), wave()]);
    let added = Shown { additive: true, ..wave() };
    assert_shows(&ticks("added")[1], &[shown("Walk", "walk", 0.2, 1.0), added]);
    assert_mentions(&scratch.throng(&line("added")).text(), &["Walk 1.00", "Wave +0.40"]);
}

#[test]
fn the_joints_are_those_that_sample_gives_at_the_same_time() {
    let (scratch, line) = (baked(), "trace rig.throng --clip Wave --ticks 2 --hz 8 --joints");
    let sample = |time: f64, flags| {
        scratch.throng(&format!("sample rig.throng --clip Wave --time {time} {flags}"))
    };
    let ticks = scratch.throng(&format!("{line} --json")).json_lines();
    for (tick, time) in ticks.iter().zip([0.125, 0.25]) {
        assert_eq!(tick["joints"], sample(time, "--json").json()["joints"]);
    }
    // Half of a quarter turn about Z, 1 m up.
    let half = std::f64::consts::FRAC_1_SQRT_2;
    let arm = [half, -half, 0.0, 0.0, half, half, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0];
    assert_close(&numbers(&ticks[1]["joints"]["arm"]), &arm, 1e-2);

    let (text, table) = (scratch.throng(line).text(), sample(0.25, "").text());
    let beneath = Vec::from_iter(text.lines().skip(5).map(str::trim));
    assert_eq!(beneath, Vec::from_iter(table.lines().take(3).map(str::trim)));
}
