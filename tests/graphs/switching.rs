//! When a routed machine's transitions begin, and where their destinations start.

use serde_json::{Value, json};
use throng_bake::model::Event;

use crate::shorthand::{FIRE, clips, holding, looping, machine, playing, with};
use crate::support::{Actor, assert_near, clip, secs};

fn method(seconds: f64, name: &str) -> Event {
    Event::method(secs(seconds), name)
}

fn a_to_b(options: Value) -> Value {
    machine("A B", json!([with(json!({"from": "A", "to": "B"}), options)]))
}

fn at_end(options: Value) -> Value {
    a_to_b(with(json!({"advance": "auto", "switch": "at_end"}), options))
}

/// A is a loop of 0.5 s.
fn from_a_loop(root: Value) -> Actor {
    playing([looping("A", 0.5), clip("B", 1.0)], root)
}

#[test]
fn the_destination_gets_the_whole_step_from_its_start_or_from_the_sources_time() {
    for (options, time) in [(json!({}), 0.05), (json!({"switch": "sync"}), 0.25)] {
        let mut actor = playing([clip("A", 1.0), clip("B", 2.0)], a_to_b(options));
        actor.advance(0.2);
        actor.travel("B");
        actor.assert_course("B", 0.05, &[1.0]);
        assert_near(actor.time("B"), time);
    }
}

#[test]
fn without_reset_a_state_resumes() {
    let ways = json!([{"from": "A", "to": "B"}, {"from": "B", "to": "A", "reset": false}]);
    let mut actor = playing(clips("A B", 1.0), machine("A B", ways));
    for state in ["A", "B", "A"] {
        actor.travel(state);
        actor.advance(0.2);
    }
    assert_near(actor.time("A"), 0.4);
}

#[test]
fn a_fade_follows_its_curve_and_the_state_changes_as_it_begins() {
    let mut actor =
        playing(clips("A B", 1.0), a_to_b(json!({"xfade": 0.4, "curve": {"in": "quad"}})));
    actor.advance(0.1);
    actor.travel("B");
    actor.assert_course("B", 0.1, &[0.0625]);
    assert_eq!(actor.state(), "B");
    actor.assert_course("B", 0.1, &[0.25, 0.5625, 1.0]);
}

#[test]
fn a_cut_shows_on_the_tick_that_its_condition_is_set() {
    let mut actor =
        playing(clips("A B", 1.0), a_to_b(json!({"advance": "auto", "condition": "flag"})));
    actor.advance(0.1);
    actor.set("flag", true);
    actor.assert_course("B", 1.0 / 60.0, &[1.0]);
}

#[test]
fn an_at_end_fade_finishes_with_its_source() {
    let mut actor = playing(clips("A B", 0.5), at_end(json!({"xfade": 0.2})));
    actor.assert_course("B", 0.05, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.25, 0.5, 0.75, 1.0]);
}

#[test]
fn a_state_that_a_step_overshoots_is_left_on_the_next() {
    let mut actor = playing(clips("A B", 1.0), at_end(json!({})));
    assert_eq!([0.95, 0.1, 0.1].map(|dt| actor.hops(dt)), ["A", "", "B"]);
}

#[test]
fn a_loop_has_no_end_unless_it_is_broken_and_then_is_left_before_it_wraps() {
    assert_eq!(from_a_loop(at_end(json!({"xfade": 0.2}))).ticks_until("B"), None);
    let mut actor = from_a_loop(at_end(json!({"break_loop_at_end": true})));
    assert_eq!([0.3; 3].map(|dt| actor.hops(dt)), ["A", "B", ""]);
}

#[test]
fn a_broken_loop_fires_its_last_keys_and_never_its_first_again() {
    let keyed = || looping("A", 0.5).with_events(vec![method(0.0, "first"), method(0.49, "last")]);
    let shot = json!({"type": "one_shot", "base": "B", "shot": "A", "break_loop_at_end": true});
    let machine = |xfade: f64| at_end(json!({"break_loop_at_end": true, "xfade": xfade}));
    for root in [machine(0.0), machine(0.05), machine(0.25), shot.clone()] {
        let mut actor = playing([keyed(), clip("B", 1.0)], root.clone());
        if root == shot {
            actor.set("request", FIRE);
        }
        assert_eq!(actor.log(6, secs(0.15)), ["1:first", "4:last"], "{root}");
    }
}

#[test]
fn a_broken_loop_lasts_one_cycle_whichever_way_it_is_played() {
    for (mode, scale) in [("linear", 1), ("linear", -1), ("ping_pong", 1), ("ping_pong", -1)] {
        let mut root = at_end(json!({"break_loop_at_end": true}));
        let input = json!({"type": "clip", "clip": "A", "loop": mode});
        root["states"][0]["node"] = json!({"type": "time_scale", "scale": scale, "input": input});
        assert_eq!(
            from_a_loop(root).ticks_until("B"),
            Some(if mode == "linear" { 30 } else { 31 }),
            "{mode} at {scale}"
        );
    }
}

#[test]
fn no_transition_begins_during_a_fade() {
    let ways = json!([{"from": "A", "to": "B", "xfade": 0.2}, {"from": "B", "to": "C", "advance": "auto"}]);
    let mut actor = playing(clips("A B C", 1.0), machine("A B C", ways));
    actor.advance(0.1);
    actor.travel("B");
    assert_eq!([0.1; 3].map(|dt| actor.hops(dt)), ["B", "", "C"]);
}

#[test]
fn a_finished_jump_holds_until_the_ground_and_then_moves_on() {
    let quick = |from, to| json!({"from": from, "to": to, "xfade": 0.15});
    let land = json!({"from": "Jump", "to": "Idle", "advance": "auto", "switch": "at_end", "condition": "grounded"});
    let ways = json!([
        quick("Idle", "Move"),
        quick("Move", "Idle"),
        quick("Idle", "Jump"),
        quick("Move", "Jump"),
        land
    ]);
    let mut root = machine("Idle Move Jump", ways);
    let points = json!([{"at": 0, "node": "walk"}, {"at": 1, "node": "run"}]);
    root["states"][1]["node"] =
        json!({"type": "blend_space_1d", "position": 0.5, "points": points});
    let clips =
        [holding("Idle", 0.0), holding("walk", 1.0), holding("run", 3.0), clip("Jump", 0.5)];
    let mut actor = playing(clips, root).resting_at(0.0);
    actor.travel("Move");
    actor.advance(0.2);
    assert_near(actor.value("Box:x"), 2.0);

    actor.set("parameters/conditions/grounded", false);
    actor.travel("Jump");
    assert_eq!([1.0; 2].map(|dt| actor.hops(dt)), ["Jump", ""]);
    assert_near(actor.time("Jump"), 0.5);
    actor.set("parameters/conditions/grounded", true);
    assert_eq!(actor.hops(0.05), "Idle");
    actor.travel("Move");
    assert_eq!(actor.hops(0.15), "Move");
    assert_near(actor.value("Box:x"), 2.0);
}

#[test]
fn with_reset_ends_start_and_end_fade_with_the_rest_pose() {
    let ways = json!([
        {"from": "Start", "to": "A", "advance": "auto", "xfade": 0.2},
        {"from": "A", "to": "End", "xfade": 0.4},
    ]);
    let root =
        json!({"type": "machine", "reset_ends": true, "states": [{"name": "A", "node": "A"}]});
    let mut actor = playing([looping("A", 1.0)], with(root, json!({"transitions": ways})));
    actor.assert_course("A", 0.1, &[0.5, 1.0, 1.0]);
    actor.travel("End");
    actor.assert_course("A", 0.1, &[0.75, 0.5, 0.25, 0.0, 0.0]);
}

#[test]
fn a_transition_node_that_syncs_plays_its_other_inputs_on() {
    for (sync, time) in [(false, 0.1), (true, 0.4)] {
        let inputs =
            json!([{"name": "a", "node": "A"}, {"name": "b", "node": "B", "reset": false}]);
        let root = json!({"type": "transition", "inputs": inputs, "sync": sync});
        let mut actor = playing(clips("A B", 1.0), root);
        actor.assert_course("B", 0.3, &[0.0]);
        actor.set("transition_request", 2);
        actor.assert_course("B", 0.1, &[1.0]);
        assert_near(actor.time("B"), time);
    }
}
