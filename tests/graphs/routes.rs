//! Which way a routed machine goes: by itself, and on the game's orders.

use serde_json::{Value, json};
use throng::{ChangeCause, Error};

use crate::shorthand::{clips, document, machine, playing, with};
use crate::support::{Actor, assert_near, baker, rig, source};

/// Has taken a step of 0.1 s in the first of the states.
fn running(root: Value) -> Actor {
    let mut actor = playing(clips("A B C D", 1.0), root);
    actor.advance(0.1);
    actor
}

/// Transitions from the first letter of each word to its second, with any digit as the priority.
fn ways(words: &str, options: Value) -> Value {
    let way = |word: &str| {
        let priority = word[2..].parse().unwrap_or(1);
        with(json!({"from": word[..1], "to": word[1..2], "priority": priority}), options.clone())
    };
    machine("A B C D", words.split(' ').map(way).collect())
}

fn route_to_d(root: Value) -> String {
    let mut actor = running(root);
    actor.travel("D");
    actor.hops(0.1)
}

#[test]
fn only_auto_transitions_go_unprompted_and_disabled_ones_never_go() {
    for (advance, state, can_travel) in
        [("auto", "B", true), ("enabled", "A", true), ("disabled", "A", false)]
    {
        let mut actor = running(ways("AB", json!({"advance": advance})));
        assert_eq!((actor.state().as_str(), actor.try_travel("B").is_ok()), (state, can_travel));
    }
}

#[test]
fn an_auto_transition_needs_both_its_condition_and_its_expression() {
    let mut actor =
        running(ways("AB", json!({"advance": "auto", "condition": "flag", "expression": "a > 1"})));
    for (flag, a, hops) in [(true, 0.0, ""), (false, 2.0, ""), (true, 2.0, "B")] {
        actor.set("flag", flag);
        actor.set("a", a);
        assert_eq!(actor.hops(0.1), hops);
    }
}

#[test]
fn the_lowest_priority_wins_and_the_last_declared_on_a_tie() {
    for (words, state) in [("AB1 AC2 AD3", "B"), ("AB2 AC1 AD2", "C"), ("AB1 AC1 AD2", "C")] {
        assert_eq!(running(ways(words, json!({"advance": "auto"}))).state(), state);
    }
}

#[test]
fn a_route_overrides_auto_transitions_and_ignores_conditions() {
    let transitions = json!([
        {"from": "A", "to": "B", "advance": "auto", "condition": "flag"},
        {"from": "A", "to": "C", "advance": "auto", "expression": "a > 1"},
    ]);
    let mut actor = running(machine("A B C", transitions));
    actor.set("flag", true);
    actor.travel("C");
    assert_eq!(actor.hops(0.1), "C");
}

#[test]
fn a_travel_goes_direct_if_it_can_and_else_the_cheapest_way() {
    assert_eq!(route_to_d(ways("AB3 BD AC CD", json!({}))), "C D");
    assert_eq!(route_to_d(ways("AB BD AD9", json!({}))), "D");
}

#[test]
fn routes_that_cost_the_same_go_by_fewer_hops_and_then_by_declaration() {
    assert_eq!(route_to_d(ways("AB BC CD AC2", json!({}))), "C D");
    assert_eq!(route_to_d(ways("AC CD AB BD", json!({}))), "C D");
    assert_eq!(route_to_d(ways("AB BD AC CD", json!({}))), "B D");
}

#[test]
fn the_distances_between_states_count_towards_a_routes_cost() {
    let mut root = ways("AB BD AC2 CD2", json!({}));
    for (index, position) in [[0, 0], [5, 30], [5, 0], [10, 0]].into_iter().enumerate() {
        root["states"][index]["position"] = json!(position);
    }
    assert_eq!(route_to_d(root), "C D");
}

#[test]
fn a_travel_to_the_current_state_does_nothing_unless_that_is_allowed() {
    for (allowed, time) in [(false, 0.2), (true, 0.1)] {
        let mut actor =
            running(with(ways("AB", json!({})), json!({"allow_self_transitions": allowed})));
        actor.travel("A");
        actor.advance(0.1);
        assert_near(actor.time("A"), time);
    }
}

#[test]
fn a_start_cuts_and_like_any_order_waits_for_a_step() {
    let mut actor = running(ways("AB", json!({"xfade": 1})));
    actor.start("B");
    assert_eq!(actor.state(), "A");
    actor.assert_course("B", 0.1, &[1.0]);
    assert_eq!(actor.crowd.transitions()[0].cause, ChangeCause::Start);
}

#[test]
fn next_forces_one_hop_of_a_route_that_waits() {
    let mut actor = running(ways("AB BC", json!({"switch": "at_end"})));
    actor.travel("C");
    assert_eq!(actor.hops(0.1), "");
    actor.crowd.skip_wait(actor.instance, actor.graph().node("").unwrap()).unwrap();
    assert_eq!([actor.hops(0.1), actor.hops(0.1)], ["B", ""]);
}

#[test]
fn a_halted_machine_holds_its_pose_until_it_is_sent_on() {
    let mut actor = running(ways("AB", json!({})));
    actor.crowd.halt_machine(actor.instance, actor.graph().node("").unwrap()).unwrap();
    actor.advance(0.5);
    assert_near(actor.time("A"), 0.1);
    assert!(!actor.is_active(""));
    actor.travel("B");
    assert_eq!(actor.hops(0.1), "B");
    assert!(actor.is_active(""));
}

#[test]
fn with_no_route_a_travel_fails_and_the_old_one_goes_on() {
    let mut actor = running(ways("AB", json!({})));
    actor.travel("B");
    assert!(matches!(actor.try_travel("C"), Err(Error::NoRoute { .. })));
    assert_eq!(actor.hops(0.1), "B");
}

#[test]
fn a_teleport_must_be_asked_for_and_is_reported() {
    let mut actor = running(ways("AB", json!({})));
    actor.crowd.travel_or_teleport(actor.instance, actor.graph().state("C").unwrap()).unwrap();
    actor.assert_course("C", 0.25, &[1.0]);
    assert_near(actor.time("C"), 0.25);
    assert_eq!(actor.crowd.transitions()[0].cause, ChangeCause::Teleport);
}

#[test]
fn a_loop_of_cuts_stops_short_of_a_revisit_and_says_so() {
    let mut actor = running(ways("AB BC CA", json!({"advance": "auto", "condition": "flag"})));
    actor.set("flag", true);
    let report = actor.advance(0.1);
    assert_eq!((actor.state().as_str(), report.stalled), ("C", 1));
    let (last, graph) = (*actor.crowd.transitions().last().unwrap(), actor.graph());
    assert_eq!((last.cause, last.to), (ChangeCause::Stalled, graph.state("A").unwrap()));
    assert_near(actor.time("C"), 0.1);
}

#[test]
fn expressions_have_the_usual_precedence() {
    for (expression, holds) in [
        ("a + b * 2 == 8", true),
        ("(a + b) * 2 == 8", false),
        ("a - b - 1 == -2 && 12 / a / b == 2", true),
        ("a < b or flag and a > b", true),
        ("(a < b || flag) && a > b", false),
        ("not flag and a >= 2", true),
        ("!flag && b <= 2", false),
        ("a != b and true", true),
    ] {
        let mut actor = playing(
            clips("A B C D", 1.0),
            ways("AB", json!({"advance": "auto", "expression": expression})),
        );
        actor.set("a", 2.0);
        actor.set("b", 3.0);
        assert_eq!(actor.hops(0.1), if holds { "A B" } else { "A" }, "{expression}");
    }
}

#[test]
fn a_faulty_expression_is_refused_by_the_bake() {
    let model = rig(clips("A B C D", 1.0));
    for expression in ["a >", "(a > 1", "health > 0", "a > 1 b", "a $ b"] {
        let graph = document(ways("AB", json!({"advance": "auto", "expression": expression})));
        let error = baker(&model).graph(source(&graph)).bake().expect_err(expression);
        assert!(error.to_string().contains("expression"), "{error}");
    }
}
