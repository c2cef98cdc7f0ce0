//! When events reach the game, and what a handler may do.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::DVec3;
use serde_json::json;
use throng::Time;
use throng_bake::model::{Curve, Track};

use crate::support::{
    Actor, ROOT, advance_with, assert_at, assert_near, calling, clip, flush, flush_with, joint,
    names, secs, switchboard,
};

/// Lunges at one unit a second, until the trigger `hurt` cuts it short.
fn attacker() -> Actor {
    let mut attack = calling("attack", 0.4, &[(0.1, "open"), (0.2, "close"), (0.3, "footstep")]);
    let lunge = Curve::linear([(Time::ZERO, DVec3::ZERO), (secs(0.4), DVec3::Z * 0.4)]);
    attack.tracks.push(Track::Translation(ROOT, lunge));
    let states = json!([
        {"id": "attack", "clip": "attack", "looping": false},
        {"id": "hurt", "clip": "hurt"},
    ]);
    Actor::in_graph([attack, clip("hurt", 1.0)], &switchboard(states, 0.0))
}

#[test]
fn deferred_events_wait_in_order_for_one_flush() {
    let mut actor = attacker();
    (0..24).for_each(|_| _ = actor.advance(Time::TICK));
    assert_eq!(names(&flush(&mut actor.crowd)), "open close footstep");
    assert_eq!(flush(&mut actor.crowd), []);
}

#[test]
fn immediate_events_hold_a_hitbox_open_from_tick_6_to_11() {
    let (mut actor, mut open) = (attacker(), false);
    let open_after = (1..=24).filter(|_| {
        advance_with(&mut actor.crowd, 1.0 / 60.0, |_, event| open = event.name == "open");
        open
    });
    assert_eq!(Vec::from_iter(open_after), [6, 7, 8, 9, 10, 11]);
}

#[test]
fn an_immediate_handler_sees_its_own_step_from_the_calling_thread() {
    let mut actor = attacker();
    actor.crowd.spawn_many(299);
    let (caller, mut calls) = (std::thread::current().id(), 0);
    advance_with(&mut actor.crowd, 0.15, |crowd, event| {
        assert_eq!(std::thread::current().id(), caller);
        assert_at(crowd.root_motion()[event.instance.slot()].translation, [0.0, 0.0, 0.15]);
        assert_near(joint(crowd, event.instance, "attack").translation.y, 0.15);
        calls += 1;
    });
    assert_eq!(calls, 300);
}

#[test]
fn events_come_by_step_then_instance_then_time() {
    let mut actor = attacker();
    actor.crowd.spawn();
    actor.advance(0.25);
    actor.advance(0.25);
    let heard = flush(&mut actor.crowd);
    assert_eq!(names(&heard), "open close open close footstep footstep");
    assert!(heard.iter().map(|event| event.instance.slot()).eq([0, 0, 1, 1, 0, 1]));
}

#[test]
fn a_parameter_set_by_a_handler_applies_from_the_next_step() {
    let mut actor = attacker();
    let hurt = actor.graph().parameter("hurt").unwrap();
    advance_with(&mut actor.crowd, 0.15, |crowd, event| {
        crowd.set(event.instance, hurt, true).unwrap();
    });
    actor.assert_weights(&[("attack", 1.0), ("hurt", 0.0)]);
    assert_eq!(actor.step(0.15), "");
    assert_eq!(actor.state(), "hurt");
}

#[test]
fn an_instance_despawned_by_a_handler_gets_no_more_events_nor_does_its_heir() {
    let mut actor = attacker();
    let (victim, bystander) = (actor.crowd.spawn(), actor.crowd.spawn());
    let mut heard = Vec::new();
    advance_with(&mut actor.crowd, 0.25, |crowd, event| {
        if event.instance == actor.instance {
            crowd.despawn(event.instance).unwrap();
            crowd.despawn(victim).unwrap();
            assert_eq!(crowd.spawn().slot(), victim.slot());
        }
        heard.push(event.instance);
    });
    assert_eq!(heard, [actor.instance, bystander, bystander]);
}

#[test]
fn after_a_handler_panics_the_other_events_still_wait() {
    let mut actor = attacker();
    let step = || advance_with(&mut actor.crowd, 0.25, |_, _| panic!("a bug in the game"));
    assert!(catch_unwind(AssertUnwindSafe(step)).is_err());
    assert_eq!(actor.step(0.25), "close footstep");
}

#[test]
fn events_from_a_step_taken_by_a_handler_wait_for_the_next_flush() {
    let mut actor = attacker();
    actor.advance(0.1);
    let mut calls = 0;
    flush_with(&mut actor.crowd, |crowd, _| {
        crowd.advance(0.1).unwrap();
        calls += 1;
    });
    assert_eq!(calls, 1);
    assert_eq!(names(&flush(&mut actor.crowd)), "close");
}
