//! An event that several clips of a blend have fires once.

use fastrand::Rng;
use serde_json::{Value, json};
use throng::{LoopMode, Time};
use throng_bake::model::{Clip, Marker};
use throng_formats::limits::MAX_KEYS_IN_NODES;

use crate::shorthand::{machine, playing};
use crate::support::{Actor, calling, secs};

/// Each gait's name and length, and the phases at which its left and right feet land.
const GAITS: [(&str, f64, [f64; 2]); 3] =
    [("walk", 1.1, [0.11, 0.61]), ("jog", 0.9, [0.02, 0.55]), ("run", 0.7, [0.19, 0.69])];

fn gait((name, length, [left, right]): (&str, f64, [f64; 2])) -> Clip {
    let feet = [(left * length, "left"), (right * length, "right")];
    let markers = feet.map(|(time, foot)| Marker::new(secs(time), foot));
    calling(name, length, &feet).with_loop_mode(LoopMode::Linear).with_markers(markers.into())
}

fn walker(sync: &str, more: &Value) -> Actor {
    let points =
        Vec::from_iter(GAITS.iter().zip(0..).map(|(gait, at)| json!({"at": at, "node": gait.0})));
    let mut graph = json!({"id": "g", "root": {"type": "blend_space_1d", "position": "speed", "sync": sync, "points": points}});
    graph.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    Actor::in_graph(GAITS.map(gait), &graph)
}

#[test]
fn each_foot_lands_once_a_cycle_while_the_weights_move_at_random() {
    for (sync, seed) in ["markers", "cyclic_mutable"]
        .into_iter()
        .flat_map(|sync| (0..6).map(move |seed| (sync, seed)))
    {
        let (mut actor, mut rng) = (walker(sync, &json!({})), Rng::with_seed(seed));
        let (mut feet, mut cycles, mut phase) = (Vec::new(), 0.0, actor.phase());
        for _ in 0..3000 {
            if rng.u64(..=seed * 4) == 0 {
                actor.set("speed", rng.f32() * 2.4 - 0.2);
            }
            feet.extend(
                actor.step(Time::TICK * rng.i64(1..4)).split_whitespace().map(String::from),
            );
            cycles +=
                (actor.phase() - std::mem::replace(&mut phase, actor.phase())).rem_euclid(1.0);
        }
        assert!(feet.windows(2).all(|pair| pair[0] != pair[1]), "{sync} {seed}: {feet:?}");
        assert!(
            (feet.len() as f64 - 2.0 * cycles).abs() <= 1.0,
            "{sync} {seed}: {} in {cycles}",
            feet.len()
        );
    }
}

#[test]
fn a_shared_event_has_the_weight_of_all_its_clips() {
    let mut actor = walker("markers", &json!({}));
    actor.set("speed", 0.5);
    actor.advance(0.9);
    assert_eq!(Vec::from_iter(actor.crowd.take_events().iter().map(|it| it.weight)), [1.0, 1.0]);
}

#[test]
fn a_seek_fires_only_the_last_of_the_shared_calls() {
    let points = json!([{"at": 0, "node": "walk"}, {"at": 1, "node": "run"}]);
    let space = json!({"type": "blend_space_1d", "position": 0.25, "sync": "cyclic_mutable", "points": points});
    let mut actor = playing(GAITS.map(gait), json!({"type": "time_seek", "input": space}));
    actor.set("parameters/seek_request", 0.9);
    assert_eq!(actor.step(Time::TICK), "right");
}

#[test]
fn a_graph_can_ask_for_each_clips_own() {
    let mut actor = walker("cyclic_mutable", &json!({"events_from_each_clip": true}));
    actor.set("speed", 0.5);
    assert_eq!(actor.step(0.9), "left left right right");
}

/// The first release had no limit on these, so its archives must open.
#[test]
fn a_graph_that_shares_no_events_plays_with_too_many_keys_for_tables() {
    let heard = |unvisited: usize| {
        let ticks = Vec::from_iter((0..16_384).map(|key| (f64::from(key) / 2e4, "tick")));
        let points = json!([{"at": 0, "node": "walk"}, {"at": 1, "node": "run"}]);
        let blend = json!({"type": "blend_space_1d", "position": "speed", "sync": "markers", "points": points});
        let busy = (0..unvisited).map(|it| json!({"name": format!("s{it}"), "node": "busy"}));
        let states = Vec::from_iter(busy.chain([json!({"name": "go", "node": blend})]));
        let root = json!({"type": "machine", "initial": "go", "states": states});
        let mut actor = Actor::in_graph(
            GAITS.map(gait).into_iter().chain([calling("busy", 1.0, &ticks)]),
            &json!({"id": "g", "root": root, "events_from_each_clip": true}),
        );
        actor.set("speed", 0.5);
        actor.log(100, Time::TICK)
    };
    // The blended cycle lasts 54 ticks.
    let footsteps = ["1:left left", "27:right right", "54:left left", "81:right right"];
    assert_eq!(heard(1), footsteps);
    assert_eq!(heard(MAX_KEYS_IN_NODES / 16_384), footsteps);
}

#[test]
fn a_fade_by_markers_lands_each_foot_once_even_for_the_dominant_clip_alone() {
    for (ticks, dominant) in (0..70).flat_map(|ticks| [(ticks, false), (ticks, true)]) {
        let way = json!([{"from": "walk", "to": "run", "sync": "markers", "xfade": 1.5}]);
        let mut actor = playing(GAITS.map(gait), machine("walk run", way));
        actor.crowd.event_settings_mut().dominant = dominant;
        let mut heard = actor.log(ticks, Time::TICK);
        actor.travel("run");
        heard.extend(actor.log(120, Time::TICK));
        let feet = Vec::from_iter(heard.iter().map(|it| it.split_once(':').unwrap().1));
        assert!(
            feet.len() >= 4 && feet.chunks(2).all(|it| ["left", "right"].starts_with(it)),
            "{heard:?}"
        );
    }
}
