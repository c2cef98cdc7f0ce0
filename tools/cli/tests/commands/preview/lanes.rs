//! Lanes: each thing is drawn at its time.

use serde_json::json;

use super::picture::Picture;
use crate::fixture;
use crate::harness::{Scratch, items, number};

const EXAMPLE: &str = include_str!("../../../../../examples/timeline.json");

/// To within three pixels or so.
#[track_caller]
fn assert_stretches(found: &[[f32; 2]], expected: &[[f32; 2]]) {
    let mut ends = found.as_flattened().iter().zip(expected.as_flattened());
    let close = ends.all(|(a, b)| (a - b).abs() < 0.004);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_marks(picture: &Picture, label: &str, height: f32, expected: &[f32]) {
    let found = picture.stretches(label, height).into_iter().map(|[a, b]| [a.midpoint(b); 2]);
    assert_stretches(&Vec::from_iter(found), &Vec::from_iter(expected.iter().map(|&it| [it; 2])));
}

#[test]
fn a_clip_marks_its_events() {
    let picture = Picture::new(&Scratch::new(), "--clip Walk");
    assert_eq!(picture.labels(), ["footstep()", "sound step"]);
    assert_marks(&picture, "footstep()", 0.5, &[0.25, 0.75]);
}

#[test]
fn a_cross_fade_passes_the_weight_from_one_clip_to_the_other() {
    let picture =
        Picture::new(&Scratch::new(), "--clip Idle --to Jump --at 0.2 --fade 0.4 --seconds 1");
    assert_eq!(picture.labels(), ["Idle", "Jump"]);
    // The edge is a shallow slope, so a pixel's height is worth many of width.
    let [[_, falls]] = picture.stretches("Idle", 0.75)[..] else { panic!() };
    let [[rises, _]] = picture.stretches("Jump", 0.75)[..] else { panic!() };
    assert!((falls - 0.3).abs() < 0.03 && (rises - 0.5).abs() < 0.03, "{falls} {rises}");
}

#[test]
fn a_trace_is_drawn_as_the_trace_command_reports_it() {
    let scratch = fixture::baked();
    let flags = "rig.throng --graph walker --ticks 100 --set 30:greet=true";
    let ticks = scratch.throng(&format!("trace {flags} --json")).json_lines();
    let share = |tick: &serde_json::Value| number(&tick["tick"]) as f32 / 100.0;
    let changes = ticks.iter().filter(|tick| !items(&tick["transitions"]).is_empty()).map(share);
    let [waves, walks] = changes.collect::<Vec<_>>()[..] else { panic!("{ticks:?}") };
    let steps = ticks.iter().filter(|tick| !items(&tick["events"]).is_empty()).map(share);

    let picture = Picture::new(&scratch, flags);
    assert_stretches(
        &picture.stretches("state", 0.1),
        &[[0.0, waves], [waves, walks], [walks, 1.0]],
    );
    assert_marks(&picture, "footstep()", 0.5, &steps.collect::<Vec<_>>());
    assert_stretches(&picture.stretches("greet", 0.1), &[[0.3, 0.31]]);
    let [[from, to]] = picture.stretches("Wave", 0.5)[..] else { panic!() };
    assert!((from - waves).abs() < 0.011 && (to - walks).abs() < 0.011, "{from} {to}");
}

#[test]
fn a_timeline_has_its_frames_keys_and_events() {
    let scratch = Scratch::new();
    let track = json!({ "path": ".:size", "keys": [[0.25, 0], [0.5, 2], [1.5, 1]] });
    let frames = json!([
        { "start": 0.5, "duration": 2, "action": { "track": track } },
        { "start": 3, "action": { "alpha": { "from": 0, "to": 1, "duration": 1 } } },
        { "start": 1, "lane": 1, "action": { "timer": { "name": "ring", "duration": 2 } } },
    ]);
    scratch
        .write("it.json", json!({ "timelines": [{ "name": "it", "frames": frames }] }).to_string());
    let picture = Picture::new(&scratch, "--timeline it.json");
    assert_stretches(&picture.stretches("lane 0", 0.93), &[[0.125, 0.625], [0.75, 1.0]]);
    assert_stretches(&picture.stretches("lane 1", 0.93), &[[0.25, 0.75]]);
    assert_marks(&picture, "ring()", 0.5, &[0.75]);
    let is_key =
        |time: f32| picture.frames[0].at(picture.lane("lane 0").at(time / 4.0, 0.23))[0] < 120;
    assert_eq!([0.75, 1.0, 1.5, 2.0, 2.25].map(is_key), [true, true, false, true, false]);
}

#[test]
fn the_example_timeline_is_drawn() {
    let scratch = Scratch::new();
    scratch.write("it.json", EXAMPLE);
    let [longest, named] =
        ["", "--clip prize"].map(|it| Picture::new(&scratch, &format!("{it} --timeline it.json")));
    assert_eq!([&longest.details["title"], &named.details["title"]], ["chest", "prize"]);
    assert_eq!(longest.labels()[..2], ["lane 0", "lane 1"]);
}

#[test]
fn values_alone_are_drawn_whatever_their_names() {
    let scratch = Scratch::new();
    let titled = |name: &str| {
        let clip = json!({
            "name": name,
            "length": 1,
            "tracks": [{ "path": format!("{}:angle", "Épée".repeat(300)), "keys": [[0, 0], [1, 9]] }],
            "spans": [{ "start": 0.2, "end": 0.6, "name": "удар" }],
        });
        scratch.write("it.json", json!({ "clips": [clip] }).to_string());
        scratch.throng("bake it.json -o it.throng").succeeds();
        Picture::new(&scratch, "it.throng")
    };
    let picture = titled("歩く");
    assert_eq!((picture.labels().len(), items(&picture.details["poses"]).len()), (2, 0));
    assert_stretches(&picture.stretches("удар", 0.1), &[[0.2, 0.6]]);
    // The font has neither, and they must not both be drawn as empty boxes.
    assert!(picture.frames != titled("走る").frames);
}
