//! Lines of clips that share one cycle.

use serde_json::json;
use throng::Time;

use crate::support::{Actor, assert_near, clip};

/// Each point is a clip's name, its length and its position.
fn space(points: &[(&str, f64, f64)], speed: f32) -> Actor {
    let blend = Vec::from_iter(points.iter().map(|(clip, _, at)| json!({"clip": clip, "at": at})));
    let state = json!({"id": "move", "blend_param": "speed", "blend": blend});
    let clips = points.iter().map(|&(name, length, _)| clip(name, length));
    let mut actor = Actor::in_graph(clips, &json!({"id": "graph", "states": [state]}));
    actor.set("speed", speed);
    actor
}

#[test]
fn neighbours_blend_linearly_and_the_ends_clamp() {
    let cases = [(0.0, 1.0), (0.5, 2.0), (1.0, 3.0), (2.0, 3.0), (f32::MAX, 3.0), (f32::MIN, 1.0)];
    for (speed, y) in cases {
        let mut actor = space(&[("walk", 1.0, 0.0), ("run", 1.0, 1.0)], speed);
        actor.advance(0.0);
        assert_near(actor.weight("walk") + 3.0 * actor.weight("run"), y);
    }
}

#[test]
fn only_the_two_nearest_points_play_whatever_order_they_are_listed_in() {
    let mut actor = space(&[("run", 1.0, 5.2), ("idle", 1.0, 0.0), ("walk", 1.0, 2.4)], 3.8);
    actor.advance(Time::TICK);
    actor.assert_weights(&[("idle", 0.0), ("walk", 0.5), ("run", 0.5)]);
}

#[test]
fn the_cycle_is_the_weighted_mean_of_the_lengths() {
    let mut actor = space(&[("short", 1.0, 0.0), ("long", 2.0, 1.0)], 0.5);
    actor.advance(0.3);
    assert_near(actor.time("short"), 0.2);
    assert_near(actor.time("long"), 0.4);
}

#[test]
fn a_clip_of_no_weight_keeps_in_phase_and_a_new_weight_moves_nothing() {
    let mut actor = space(&[("short", 1.0, 0.0), ("long", 2.0, 1.0)], 0.0);
    actor.advance(0.3);
    assert_near(actor.time("short"), 0.3);

    actor.set("speed", 1.0);
    actor.advance(0.0);
    assert_eq!(actor.phase(), 0.3);
    assert_near(actor.time("long"), 0.6);
}

#[test]
fn a_walk_and_a_run_stay_in_phase_for_a_hundred_cycles() {
    let mut actor = space(&[("walk", 1.0, 0.0), ("run", 0.5, 1.0)], 0.5);
    // A cycle of 0.75 s is 45 ticks.
    for tick in 1..=100 * 45 {
        actor.advance(Time::TICK);
        let phase = f64::from(tick % 45) / 45.0;
        assert_near(actor.time("walk"), phase);
        assert_near(actor.time("run"), phase * 0.5);
    }
    assert_eq!(actor.phase(), 0.0);
}
