//! Clips authored as JSON, with no skeleton, through the commands.

use serde_json::json;

use crate::harness::Scratch;

fn props() -> Scratch {
    let scratch = Scratch::new();
    let clips = json!({ "clips": [
        { "name": "RESET", "tracks": [{ "path": "Lamp:lit", "keys": [[0, true]] }] },
        {
            "name": "combat/attack",
            "length": 0.4,
            "tracks": [{ "path": "./Sword:position:y", "keys": [[0, 0], [0.4, 8]] }],
            "spans": [{ "start": 0.1, "end": 0.2, "name": "hitbox" }],
            "sounds": [{ "time": 0.1, "name": "swish" }],
            "calls": [{ "time": 0.3, "name": "footstep", "args": ["left", 2] }],
        },
    ] });
    scratch.write("clips.json", clips.to_string());
    scratch.throng("bake clips.json -o props.throng").succeeds();
    scratch
}

#[test]
fn a_trace_shows_values_by_their_written_paths_and_each_kind_of_event() {
    let line = "trace props.throng --clip combat/attack --ticks 4 --hz 10 --json";
    let ticks = props().throng(line).json_lines();

    let heights = Vec::from_iter(ticks.iter().map(|tick| &tick["values"]["./Sword:position:y"]));
    assert_eq!(heights, [2.0, 4.0, 6.0, 8.0]);
    let kinds = ticks.iter().map(|tick| {
        let events = tick["events"].as_array().unwrap();
        let mut kinds = Vec::from_iter(events.iter().map(|event| event["kind"].as_str().unwrap()));
        kinds.sort_unstable();
        kinds.join(" ")
    });
    assert_eq!(Vec::from_iter(kinds), ["audio span_begin", "span_end", "method", "finished"]);
    assert_eq!(ticks[2]["events"][0]["args"], json!(["left", 2]));
}

#[test]
fn a_sample_shows_values_with_the_unkeyed_ones_at_rest() {
    let pose = props().throng("sample props.throng --clip combat/attack --time 0.1 --json").json();
    assert_eq!(pose["properties"], json!({ "Lamp:lit": true, "./Sword:position:y": 2.0 }));
    assert_eq!(pose["joints"], json!({}));
}

#[test]
fn an_archive_of_values_verifies_against_its_document() {
    assert_eq!(props().throng("verify props.throng clips.json --json").json()["ok"], true);
}
