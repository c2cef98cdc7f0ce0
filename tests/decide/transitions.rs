//! Which transition of an ordered state machine fires, and when.

use serde_json::{Value, json};
use throng::{ParameterKind, Time};

use crate::support::{Actor, assert_near, clip, switchboard};

/// States `a`, `b` and `c`, each a loop of one second, and the triggers `go` and `other`.
fn machine(transitions: Value) -> Actor {
    let ids = ["a", "b", "c"];
    let graph = json!({
        "id": "graph",
        "parameters": [{"name": "go", "kind": "Trigger"}, {"name": "other", "kind": "Trigger"}],
        "states": ids.map(|id| json!({"id": id, "clip": id})),
        "transitions": transitions,
    });
    Actor::in_graph(ids.map(|id| clip(id, 1.0)), &graph)
}

fn on(parameter: &str) -> Value {
    json!([{"param": parameter, "op": "True"}])
}

#[test]
fn every_graph_has_the_parameters_of_a_character_controller() {
    let actor = machine(json!([]));
    let graph = actor.graph();
    let built_in = graph.parameters().skip(2).map(|info| (info.name, info.kind));
    assert!(built_in.eq([
        ("speed", ParameterKind::Float),
        ("grounded", ParameterKind::Bool),
        ("vertical_speed", ParameterKind::Float),
    ]));
    let values = (actor.get("speed"), actor.get("grounded"), actor.get("vertical_speed"));
    assert_eq!(values, (0.0_f32, true, 0.0_f32));
}

#[test]
fn each_comparison_holds_on_its_own_side_of_the_value() {
    let cases = [
        ("Greater", [false, false, false, true]),
        ("Less", [true, true, false, false]),
        ("GreaterOrEqual", [false, false, true, true]),
        ("LessOrEqual", [true, true, true, false]),
        ("Equal", [false, false, true, false]),
        ("NotEqual", [true, true, false, true]),
        ("True", [true, false, true, true]),
        ("False", [false, true, false, false]),
    ];
    for (op, expected) in cases {
        let fired = [-1.0, 0.0, 0.1, 0.2].map(|speed| {
            let condition = json!({"param": "speed", "op": op, "value": 0.1});
            let mut actor = machine(json!([{"to": "b", "conditions": [condition]}]));
            actor.set("speed", speed);
            actor.advance(Time::TICK).transitions == 1
        });
        assert_eq!(fired, expected, "{op}");
    }
}

#[test]
fn only_the_first_transition_that_qualifies_fires_in_a_step() {
    let mut actor = machine(json!([
        {"from": "a", "to": "c", "conditions": on("go"), "duration": 0},
        {"from": "a", "to": "b", "duration": 0},
        {"from": "*", "to": "c", "duration": 0},
    ]));
    for expected in ["b", "c"] {
        assert_eq!(actor.advance(Time::TICK).transitions, 1);
        assert_eq!(actor.state(), expected);
    }
}

#[test]
fn a_trigger_waits_until_all_the_conditions_beside_it_hold() {
    let conditions = json!([{"param": "go", "op": "True"}, {"param": "grounded", "op": "False"}]);
    let mut actor = machine(json!([{"to": "b", "conditions": conditions}]));
    actor.set("go", true);
    actor.set("other", true);
    assert_eq!(actor.ticks_until("b"), None);
    assert!(actor.get::<bool>("go"));

    actor.set("grounded", false);
    assert_eq!(actor.ticks_until("b"), Some(1));
    assert_eq!((actor.get("go"), actor.get("other")), (false, true));
}

#[test]
fn a_transition_from_anywhere_never_restarts_its_own_state() {
    let mut actor = machine(json!([{"to": "a", "conditions": on("go")}]));
    actor.set("go", true);
    assert_eq!(actor.advance(0.25).transitions, 0);
    assert!(actor.get::<bool>("go"));
}

#[test]
fn a_transition_that_names_one_state_twice_restarts_it() {
    let mut actor = machine(json!([{"from": "a", "to": "a", "conditions": on("go")}]));
    actor.advance(0.5);
    actor.set("go", true);
    actor.advance(0.1);
    assert_eq!(actor.phase(), 0.1);
    // Half-way through the default fade, from 0.6 to 0.1.
    assert_near(actor.time("a"), 0.35);
}

#[test]
fn a_cut_shows_on_the_step_that_takes_it_even_a_zero_step() {
    for dt in [0.0, 0.05] {
        let mut actor = machine(json!([{"to": "b", "conditions": on("go"), "duration": 0}]));
        actor.advance(0.2);
        actor.set("go", true);
        assert_eq!(actor.state(), "a");
        actor.advance(dt);
        actor.assert_weights(&[("a", 0.0), ("b", 1.0)]);
        assert_near(actor.time("b"), dt);
    }
}

#[test]
fn leaving_the_ground_and_landing_fade_over_their_own_durations() {
    let grounded = |op| json!([{"param": "grounded", "op": op}]);
    let mut actor = machine(json!([
        {"from": "a", "to": "b", "conditions": grounded("False"), "duration": 0.15},
        {"from": "b", "to": "a", "conditions": grounded("True"), "duration": 0.2},
    ]));
    for (grounded, state, ticks) in [(false, "b", 9), (true, "a", 12)] {
        actor.set("grounded", grounded);
        for tick in 1..=ticks {
            actor.advance(Time::TICK);
            assert_near(actor.weight(state), f64::from(tick) / f64::from(ticks));
        }
        assert_eq!(actor.get::<bool>("grounded"), grounded);
    }
}

#[test]
fn an_exit_time_holds_for_the_rest_of_its_cycle_only() {
    for (wait, ticks) in [(0.0, 31), (0.75, 1), (1.25, 16)] {
        let mut actor = machine(json!([{"to": "b", "conditions": on("go"), "exit_time": 0.5}]));
        (0..(wait * 4.0) as usize).for_each(|_| _ = actor.advance(0.25));
        actor.set("go", true);
        assert_eq!(actor.ticks_until("b"), Some(ticks), "after {wait}");
    }
}

#[test]
fn an_exit_time_counts_when_the_last_step_crossed_it_and_wrapped() {
    for (exit, dt) in [(0.9, 0.3), (1.0, 0.2), (0.9, 5.3)] {
        let mut actor = machine(json!([{"to": "b", "exit_time": exit}]));
        actor.advance(0.8);
        actor.advance(dt);
        assert_eq!(actor.state(), "a");
        assert_eq!(actor.ticks_until("b"), Some(1), "{exit} in a step of {dt}");
    }
}

#[test]
fn an_exit_time_on_a_tick_is_reached_on_that_tick_however_it_is_written() {
    for tick in 1..60_u8 {
        let mut actor = machine(json!([{"to": "b", "exit_time": f64::from(tick) / 60.0}]));
        assert_eq!(actor.ticks_until("b"), Some(usize::from(tick) + 1));
    }
    let mut actor = machine(json!([{"to": "b", "exit_time": f64::from(0.1_f32)}]));
    assert_eq!(actor.ticks_until("b"), Some(7));
}

#[test]
fn a_state_of_no_length_is_past_its_exit_time_after_one_step() {
    let states = json!([{"id": "pose", "clip": "pose"}, {"id": "a", "clip": "a"}]);
    let graph =
        json!({"id": "graph", "states": states, "transitions": [{"to": "a", "exit_time": 1}]});
    let mut actor = Actor::in_graph([clip("pose", 0.0), clip("a", 1.0)], &graph);
    assert_eq!(actor.ticks_until("a"), Some(2));
}

#[test]
fn a_state_plays_at_its_speed_times_its_speed_parameter() {
    let states = json!([{"id": "a", "clip": "a", "speed": 2, "speed_param": "speed"}]);
    let mut actor = Actor::in_graph([clip("a", 2.0)], &switchboard(states, 0.0));
    for (factor, time) in [(1.5, 0.3), (0.0, 0.3), (-0.5, 0.2), (-2.0, 1.8)] {
        actor.set("speed", factor);
        actor.advance(0.1);
        assert_near(actor.time("a"), time);
    }
}
