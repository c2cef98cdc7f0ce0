//! Requests that are made while events are being delivered.

use throng::{Crowd, Error, Instance, SeekMode};

use crate::support::*;

/// Plays up to a call at 0.25 s, whose handler makes some requests.
fn handled(mut actor: Actor, mut handler: impl FnMut(&mut Crowd, Instance)) -> Actor {
    actor.crowd.advance_with(0.25, |crowd, event| handler(crowd, event.instance)).unwrap();
    actor
}

fn caller() -> Actor {
    let archive = bake(|clips| {
        clips.reset_clip().set(X, -1.0);
        clips.clip("ramp").track(X, ramp(1.0)).call(0.25, "call");
        clips.clip("ten").set(X, 10.0);
    });
    Actor::playing(&archive, "ramp")
}

#[test]
fn requests_apply_from_the_next_step_in_order() {
    let ten = caller().clip("ten");
    let mut actor = handled(caller(), |crowd, instance| {
        crowd.reset(instance).unwrap();
        crowd.play(instance, ten).unwrap();
        crowd.seek(instance, secs(0.5), SeekMode::Silent).unwrap();
    });
    actor.assert_at("ramp", 0.25);
    assert_near(actor.get(X), 0.25);
    assert_eq!(actor.trace(0.1), [10.0]);
    actor.assert_at("ten", 0.6);
}

#[test]
fn a_request_of_another_instance_does_not_bring_them_forward() {
    let mut actor = handled(caller(), |crowd, instance| crowd.reset(instance).unwrap());
    let other = actor.crowd.spawn();
    actor.crowd.play(other, actor.clip("ten")).unwrap();
    assert!(actor.crowd.player(other).unwrap().playing);
    assert_near(actor.get(X), 0.25);
    assert_eq!(actor.trace(0.1), [-1.0]);
}

#[test]
fn a_later_request_of_the_same_instance_has_the_last_word() {
    let mut actor = handled(caller(), |crowd, instance| crowd.stop(instance).unwrap());
    actor.play("ten");
    assert_eq!(actor.trace(0.1), [10.0]);
}

#[test]
fn the_request_of_a_despawned_instance_does_not_reach_its_heir() {
    let ten = caller().clip("ten");
    let actor = handled(caller(), |crowd, instance| {
        crowd.play(instance, ten).unwrap();
        crowd.despawn(instance).unwrap();
    });
    let mut heir = Actor::new(actor.crowd);
    heir.step(0.1);
    assert_eq!((heir.instance.slot(), heir.state().clip), (0, None));
}

#[test]
fn the_queue_limit_counts_requests_that_are_still_waiting() {
    let ten = caller().clip("ten");
    let mut actor = handled(caller(), |crowd, instance| {
        (0..8).for_each(|_| crowd.queue(instance, ten).unwrap());
        assert!(matches!(crowd.queue(instance, ten), Err(Error::BadValue(_))));
        crowd.stop(instance).unwrap();
        crowd.queue(instance, ten).unwrap();
    });
    actor.step(0.1);
    actor.assert_at("ten", 0.1);
    assert_eq!(actor.state().queued, 0);
}
