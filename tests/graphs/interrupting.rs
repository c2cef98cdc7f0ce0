//! Transitions from any state, and what they do to fades, events and montages.

use serde_json::{Value, json};
use throng::{Error, EventKind, LoopMode, Montage, Time};
use throng_bake::model::{self, Clip, Event};

use crate::shorthand::{machine, playing};
use crate::support::{Actor, calling, clip, secs};

fn clips() -> [Clip; 4] {
    let hitbox = Event::new(secs(0.2), "hitbox", model::EventKind::Span { end: secs(0.4) });
    [
        calling("idle", 1.0, &[(0.5, "sigh")]).with_loop_mode(LoopMode::Linear),
        clip("swing", 1.0).with_events(vec![hitbox]),
        calling("cheer", 1.0, &[(0.2, "hurrah")]),
        calling("death", 1.0, &[(0.5, "thud")]),
    ]
}

/// `dying` has more fields for the transition to `Dead`.
fn soldier(dying: &Value) -> Actor {
    let mut transition =
        json!({"from": "*", "to": "Dead", "advance": "auto", "condition": "dead", "xfade": 0.5});
    transition.as_object_mut().unwrap().extend(dying.as_object().unwrap().clone());
    let states = [("Idle", "idle"), ("Swing", "swing"), ("Dead", "death")]
        .map(|(name, node)| json!({"name": name, "node": node}));
    let transitions = json!([
        {"from": "Idle", "to": "Swing", "advance": "auto", "condition": "swing", "xfade": 0.15},
        {"from": "Swing", "to": "Idle", "advance": "auto", "switch": "at_end", "xfade": 0.4},
        transition,
    ]);
    let parameters =
        json!([{"name": "dead", "kind": "Bool"}, {"name": "swing", "kind": "Trigger"}]);
    let root =
        json!({"type": "machine", "initial": "Idle", "states": states, "transitions": transitions});
    let mut actor =
        Actor::in_graph(clips(), &json!({"id": "soldier", "parameters": parameters, "root": root}));
    actor.advance(Time::TICK);
    actor.set("swing", true);
    actor
}

fn kinds(actor: &mut Actor, ticks: usize) -> Vec<(String, EventKind)> {
    (0..ticks).for_each(|_| _ = actor.advance(Time::TICK));
    let archive = actor.crowd.archive().clone();
    actor
        .crowd
        .take_events()
        .iter()
        .map(|it| (archive.name_text(it.name).into(), it.kind))
        .collect()
}

#[test]
fn death_comes_on_its_tick_from_any_state_or_fade_and_ends_all_events() {
    let mut closed = 0;
    for ticks in 0..80 {
        let mut actor = soldier(&json!({}));
        let is_open = kinds(&mut actor, ticks).iter().filter(|it| it.0 == "hitbox").count() == 1;
        actor.set("dead", true);
        let at_once = kinds(&mut actor, 1);
        assert_eq!(actor.state(), "Dead", "after {ticks} ticks");
        assert_eq!(at_once, Vec::from_iter(is_open.then(|| ("hitbox".into(), EventKind::SpanEnd))));
        assert_eq!(kinds(&mut actor, 90), [("thud".into(), EventKind::Method)]);
        closed += usize::from(is_open);
    }
    assert!(closed > 5);
}

#[test]
fn an_interrupted_fade_keeps_its_blend() {
    let mut actor = soldier(&json!({}));
    actor.advance(0.05);
    actor.set("dead", true);
    actor.advance(0.25);
    actor.assert_weights(&[("idle", 1.0 / 3.0), ("swing", 1.0 / 6.0), ("death", 0.5)]);
}

#[test]
fn each_effect_can_be_turned_off() {
    let mut patient = soldier(&json!({"interrupt": false}));
    patient.advance(Time::TICK);
    patient.set("dead", true);
    assert_eq!(patient.ticks_until("Dead"), Some(9));

    let mut loud = soldier(&json!({"silence": false}));
    loud.advance(0.16);
    loud.set("dead", true);
    assert_eq!(loud.step(0.1), "hitbox");
}

#[test]
fn the_dead_do_not_cheer_unless_montages_are_left_alone() {
    for (stop_montages, heard) in [(true, ""), (false, "hurrah")] {
        let mut actor = soldier(&json!({"stop_montages": stop_montages}));
        actor.crowd.play_montage(actor.instance, Montage::new(actor.clip("cheer"))).unwrap();
        actor.advance(0.1);
        actor.set("dead", true);
        assert_eq!(actor.step(0.2), heard);
        actor.advance(0.35);
        assert_eq!(actor.weight("cheer") == 0.0, stop_montages);
    }
}

#[test]
fn a_request_to_a_node_that_is_not_playing_is_dropped_unless_requests_wait() {
    for requests_wait in [false, true] {
        let shot = json!({"type": "one_shot", "base": "idle", "shot": "swing"});
        let root = json!({"type": "blend2", "base": "death", "input": shot, "amount": "speed"});
        let mut actor = Actor::in_graph(
            clips(),
            &json!({"id": "g", "requests_wait": requests_wait, "root": root}),
        );
        actor.set("parameters/input/request", 1);
        actor.advance(Time::TICK);
        actor.set("speed", 1.0);
        actor.advance(Time::TICK);
        actor.assert_weights(&[("swing", requests_wait.into())]);
    }
}

#[test]
fn a_route_does_not_lead_by_way_of_a_death() {
    let ways = json!([{"from": "*", "to": "death", "advance": "auto", "condition": "dead"}, {"from": "death", "to": "cheer"}]);
    let mut actor = playing(clips(), machine("idle death cheer", ways));
    actor.advance(Time::TICK);
    let [cheer, death] = ["cheer", "death"].map(|name| actor.graph().state(name).unwrap());
    assert!(matches!(actor.crowd.travel(actor.instance, cheer), Err(Error::NoRoute { .. })));
    actor.crowd.travel(actor.instance, death).unwrap();
}
