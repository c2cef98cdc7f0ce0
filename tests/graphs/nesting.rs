//! Start, End, and machines within machines.

use serde_json::{Value, json};
use throng::{ChangeCause, Time};

use crate::shorthand::{clips, document, holding, machine, playing, with};
use crate::support::{Actor, assert_near, calling, source};

/// Idle, and a machine of this kind called Combat, of Draw and Slash.
fn combat(kind: &str, inner: Value, outer: Value) -> Value {
    let mut root = machine("Idle Combat", outer);
    root["states"][1]["node"] = with(machine("Draw Slash", inner), json!({"kind": kind}));
    root
}

fn in_combat(kind: &str, inner: Value, leave: Value) -> Actor {
    let outer = json!([{"from": "Idle", "to": "Combat"}, with(json!({"from": "Combat", "to": "Idle"}), leave)]);
    let mut actor = playing(clips("Idle Draw Slash", 0.5), combat(kind, inner, outer));
    actor.advance(0.1);
    actor
}

fn draw_to_slash() -> Value {
    json!({"from": "Draw", "to": "Slash"})
}

#[test]
fn a_machine_begins_at_start_and_has_no_pose_until_it_leaves() {
    let way_in =
        json!([{"from": "Start", "to": "A", "advance": "auto", "condition": "flag", "xfade": 1}]);
    let root =
        json!({"type": "machine", "states": [{"name": "A", "node": "A"}], "transitions": way_in});
    let mut actor = playing(clips("A", 1.0), root);
    actor.assert_course("A", 0.1, &[0.0]);
    assert_eq!(actor.state(), "Start");
    actor.set("flag", true);
    actor.assert_course("A", 0.1, &[1.0]);
}

#[test]
fn end_holds_the_last_pose_and_fires_nothing() {
    let root =
        machine("A", json!([{"from": "A", "to": "End", "advance": "auto", "condition": "go"}]));
    let mut actor = playing([calling("A", 1.0, &[(0.5, "late")])], root);
    actor.advance(0.3);
    actor.set("go", true);
    assert_eq!(actor.log(3, 0.3), [""; 0]);
    assert_eq!((actor.state().as_str(), actor.is_active("")), ("End", false));
    assert_near(actor.weight("A"), 1.0);
    assert_near(actor.time("A"), 0.3);
}

#[test]
fn any_machine_completes_at_end_and_a_nested_one_also_in_a_dead_end() {
    let finish = json!({"from": "Slash", "to": "End", "advance": "auto", "switch": "at_end"});
    for (kind, inner, ticks) in [
        ("root", json!([draw_to_slash(), finish]), Some(32)),
        ("root", json!([draw_to_slash()]), None),
        ("nested", json!([draw_to_slash()]), Some(31)),
    ] {
        let mut actor = in_combat(kind, inner, json!({"advance": "auto", "switch": "at_end"}));
        actor.travel("Combat/Slash");
        assert_eq!(actor.ticks_until("Idle"), ticks, "{kind}");
    }
}

#[test]
fn on_reentry_a_root_machine_starts_over_and_a_nested_one_restarts_its_state() {
    for (kind, clip) in [("root", "Draw"), ("nested", "Slash")] {
        let mut actor = in_combat(kind, json!([draw_to_slash()]), json!({}));
        for state in ["Combat/Slash", "Idle", "Combat"] {
            actor.travel(state);
            actor.advance(0.2);
        }
        assert_near(actor.weight(clip), 1.0);
        assert_near(actor.time(clip), 0.2);
    }
}

#[test]
fn a_travel_into_a_group_and_out_goes_through_its_start_and_end() {
    let mut actor =
        in_combat("grouped", json!([draw_to_slash(), {"from": "Slash", "to": "End"}]), json!({}));
    actor.travel("Combat/Slash");
    assert_eq!(actor.hops(0.1), "Combat/Draw Combat/Slash");
    actor.start("Combat/Draw");
    actor.travel("Idle");
    assert_eq!(actor.hops(0.1), "Combat/Draw Combat/Slash Idle");
}

#[test]
fn fades_into_and_out_of_an_inner_machine_never_dip_towards_rest() {
    let finish = json!({"from": "Slash", "to": "End", "advance": "auto", "xfade": 0.1});
    for kind in ["root", "nested", "grouped"] {
        let inner = json!([{"from": "Draw", "to": "Slash", "xfade": 0.1}, finish]);
        let outer = json!([{"from": "Idle", "to": "Combat", "xfade": 0.2}, {"from": "Combat", "to": "Idle", "xfade": 0.2}]);
        let names = ["Idle", "Draw", "Slash"];
        let mut actor = playing(names.map(|name| holding(name, 1.0)), combat(kind, inner, outer))
            .resting_at(0.0);
        for state in ["Idle", "Combat", "Combat/Slash", "Idle", "Combat", "Idle"] {
            actor.travel(state);
            for _ in 0..30 {
                actor.advance(Time::TICK);
                assert_near(names.map(|name| actor.weight(name)).iter().sum::<f64>(), 1.0);
                assert_near(actor.value("Box:x"), 1.0);
            }
        }
        assert_near(actor.weight("Idle"), 1.0);
    }
}

#[test]
fn a_travel_that_has_no_route_by_the_time_it_is_read_changes_nothing() {
    let outer =
        json!([{"from": "Idle", "to": "Combat", "reset": false}, {"from": "Combat", "to": "Idle"}]);
    let mut actor = playing(clips("Idle Draw Slash", 0.5), combat("root", json!([]), outer));
    actor.start("Combat/Slash");
    actor.advance(0.1);
    actor.crowd.halt_machine(actor.instance, actor.graph().node("Combat").unwrap()).unwrap();
    actor.advance(0.1);
    actor.travel("Idle");
    actor.advance(0.1);

    // There is a route from Start, but the machine is resumed in Slash.
    actor.travel("Combat/Draw");
    assert_eq!(actor.advance(0.1).stalled, 1);
    assert_eq!(actor.crowd.transitions().last().unwrap().cause, ChangeCause::Stalled);
    assert!(!actor.is_active("Combat"));
    assert_near(actor.time("Slash"), 0.1);
}

#[test]
fn an_order_for_an_inner_machine_goes_when_the_outer_is_sent_elsewhere() {
    let changes_of_mind: [fn(&mut Actor); 4] = [
        |actor| actor.travel("Idle"),
        |actor| actor.start("Idle"),
        |actor| actor.crowd.halt_machine(actor.instance, actor.graph().node("").unwrap()).unwrap(),
        |actor| {
            actor.crowd.place(actor.instance, actor.graph().state("Idle").unwrap(), 0.0).unwrap()
        },
    ];
    for change_of_mind in changes_of_mind {
        let outer = json!([{"from": "Idle", "to": "Combat", "switch": "at_end"}]);
        let root = combat("root", json!([draw_to_slash()]), outer);
        let mut actor = playing(clips("Idle Draw Slash", 0.5), root);
        actor.travel("Combat/Slash");
        actor.advance(0.1);
        change_of_mind(&mut actor);
        actor.advance(0.1);
        actor.start("Combat");
        assert_eq!(actor.hops(0.1), "Combat Combat/Draw");
    }
}

#[test]
fn an_order_for_an_inner_machine_stays_while_the_outer_is_in_its_state() {
    let mut actor = in_combat("nested", json!([draw_to_slash()]), json!({"switch": "at_end"}));
    actor.travel("Combat");
    actor.advance(0.1);
    actor.travel("Combat/Slash");
    actor.travel("Idle");
    assert_eq!(actor.hops(0.1), "Combat/Slash");
    assert!(actor.ticks_until("Idle").is_some());
}

/// A machine called Body, with the group Combat, which has the group Melee between two states.
fn groups_within_groups() -> Actor {
    let grouped =
        |states, transitions| with(machine(states, transitions), json!({"kind": "grouped"}));
    let melee = json!([
        {"from": "Slash", "to": "Stab", "advance": "auto", "condition": "more"},
        {"from": "Stab", "to": "End", "advance": "auto", "switch": "at_end", "xfade": 9},
    ]);
    let mut combat = grouped(
        "Draw Melee Sheathe",
        json!([
            {"from": "Draw", "to": "Melee"},
            {"from": "Melee", "to": "Sheathe", "advance": "auto", "xfade": 0.2},
            {"from": "Sheathe", "to": "End"},
        ]),
    );
    combat["states"][1]["node"] = grouped("Slash Stab", melee);
    let mut body = machine(
        "Idle Combat",
        json!([{"from": "Idle", "to": "Combat"}, {"from": "Combat", "to": "Idle"}]),
    );
    body["states"][1]["node"] = combat;
    let root = json!({"type": "tree", "output": "Body", "nodes": {"Body": body}});
    let mut actor = playing(clips("Idle Draw Slash Stab Sheathe", 0.5), root);
    actor.advance(0.1);
    actor
}

#[test]
fn groups_within_groups_are_entered_and_left_through_each_start_and_end() {
    let mut actor = groups_within_groups();
    actor.travel("Combat/Melee");
    assert_eq!(actor.hops(0.1), "Body/Combat/Draw Body/Combat/Melee/Slash");
    actor.set("Body/Combat/Melee/conditions/more", true);
    assert_eq!(actor.hops(0.1), "Body/Combat/Melee/Stab");
    // The wait is the inner transition's, and the fade the outer's.
    actor.assert_course("Sheathe", 0.1, &[0.0, 0.0, 0.5, 1.0]);
    actor.travel("Idle");
    assert_eq!(actor.hops(0.1), "Body/Idle");
}

#[test]
fn groups_are_listed_and_told_from_their_entrances() {
    let actor = groups_within_groups();
    let (graph, groups) = (actor.graph(), ["Combat", "Combat/Melee", "Combat/Draw"]);
    let found = groups.map(|name| graph.groups().nth(graph.state(name).unwrap().group()?));
    assert_eq!(found, [Some("Body/Combat"), Some("Body/Combat/Melee"), None]);
    assert_eq!(graph.groups().len(), 2);
}

#[test]
fn a_travel_to_a_group_from_within_it_does_nothing() {
    let mut actor = groups_within_groups();
    actor.start("Combat/Melee/Stab");
    for group in ["Combat", "Combat/Melee", "Body/Combat"] {
        actor.travel(group);
        actor.advance(0.05);
    }
    assert_near(actor.time("Stab"), 0.15);
    assert_eq!(actor.ticks_until("Body/Combat/Sheathe"), Some(10));
    for _ in 0..5 {
        actor.travel("Combat");
        assert_eq!(actor.hops(0.1), "");
    }

    let [group, entrance] =
        ["Combat", "Combat/Draw"].map(|path| actor.graph().state(path).unwrap());
    assert_eq!(group, entrance);
    actor.travel("Combat/Draw");
    assert_eq!(actor.hops(0.1), "Body/Idle Body/Combat/Draw");
}

#[test]
fn a_transition_out_of_a_group_that_never_ends_draws_a_warning() {
    let warnings = |inner| {
        let outer = json!([{"from": "Idle", "to": "Combat"}, {"from": "Combat", "to": "Idle"}]);
        source(&document(combat("grouped", inner, outer))).check(None).unwrap()
    };
    let [warning] = &warnings(json!([draw_to_slash()]))[..] else { panic!() };
    assert!(warning.to_string().contains("root.transitions[1]: it is never taken"), "{warning}");
    assert!(warnings(json!([draw_to_slash(), {"from": "Slash", "to": "End"}])).is_empty());
}
