//! `trace` reports each tick of one instance.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::fixture::baked;
use crate::harness::{assert_close, assert_mentions, items, numbers, total_translation};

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
