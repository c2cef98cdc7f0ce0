//! Groups, time scales and inactive instances.

use throng::{Archive, Crowd, Time};

use crate::support::*;

fn clips() -> Archive {
    bake(|clips| {
        clips.clip("ramp").track(X, ramp(1.0));
        clips.clip("zero").set(X, 0.0);
        clips.clip("ten").set(X, 10.0);
    })
}

#[test]
fn each_group_follows_its_own_time_and_an_unlisted_one_stands_still() {
    let archive = clips();
    let mut crowd = Crowd::with_player(&archive);
    for (group, instance) in (0..).zip(crowd.spawn_many(3)) {
        crowd.set_time_group(instance, group).unwrap();
        crowd.play(instance, archive.clip("ramp").unwrap()).unwrap();
    }
    crowd.advance([0.5, 0.25]).unwrap();
    crowd.advance(0.125).unwrap();
    let values = crowd.values(crowd.property::<f32>(X).unwrap()).unwrap();
    assert_all_near(<[f32; 3]>::try_from(values).unwrap(), [0.625, 0.375, 0.125]);
}

#[test]
fn the_rate_is_the_time_scale_times_the_speed() {
    for (scale, speed, time) in
        [(0.5, 3.0, 0.3), (-0.5, 3.0, 0.7), (-0.5, -3.0, 0.3), (0.0, 1.0, 0.0)]
    {
        let mut actor = Actor::idle(&clips());
        actor.set_time_scale(scale);
        actor.play_as("ramp", |play| play.with_speed(speed));
        actor.step(0.2);
        actor.assert_at("ramp", time);
    }
}

#[test]
fn a_fractional_scale_carries_its_remainder() {
    for (scale, start, moved) in [(0.3, 0.0, 2100), (-0.3, 1.0, -2100)] {
        let mut actor = Actor::idle(&clips());
        actor.set_time_scale(scale);
        actor.play("ramp");
        (0..1000).for_each(|_| _ = actor.step(Time::from_units(7)));
        assert_eq!(actor.state().time, secs(start) + Time::from_units(moved));
    }
}

#[test]
fn a_fade_runs_forwards_at_the_size_of_the_scale() {
    for scale in [0.5, -0.5] {
        let mut actor = Actor::idle(&clips());
        actor.set_time_scale(scale);
        actor.play("zero");
        actor.fade_to("ten", 0.2);
        assert_all_near(actor.trace(0.1), [2.5, 5.0, 7.5, 10.0]);
    }
}

#[test]
fn under_a_negative_scale_a_queued_clip_starts_at_its_end() {
    let mut actor = Actor::idle(&clips());
    actor.set_time_scale(-1.0);
    actor.play("zero");
    actor.queue("ramp");
    assert_eq!(actor.step(1.0), "finished");
    assert_all_near(actor.trace(0.25), [0.75]);
}

#[test]
fn under_a_negative_scale_a_seek_stops_at_the_start_and_not_at_the_end() {
    let mut actor = Actor::idle(&clips());
    actor.set_time_scale(-1.0);
    actor.play("ramp");
    actor.seek(1.0);
    assert_all_near(actor.trace(0.25), [0.75]);
    actor.seek(0.0);
    assert_eq!(actor.step(0.25), "");
}

#[test]
fn an_inactive_instance_keeps_its_time_and_values() {
    let mut actor = Actor::playing(&clips(), "ramp");
    actor.step(0.25);
    actor.crowd.set_active(actor.instance, false).unwrap();
    assert_all_near(actor.trace(5.0), [0.25]);
    assert!(!actor.written::<f32>(X));
    actor.crowd.set_active(actor.instance, true).unwrap();
    assert_all_near(actor.trace(0.25), [0.5]);
}

#[test]
fn a_new_instance_inherits_nothing_from_its_slot() {
    let mut actor = Actor::playing(&clips(), "ten");
    actor.step(0.25);
    actor.set_time_scale(3.0);
    actor.crowd.set_active(actor.instance, false).unwrap();
    actor.ask(Crowd::despawn);
    let mut heir = Actor::new(actor.crowd);
    assert_eq!((heir.instance.slot(), heir.state().clip, heir.get::<f32>(X)), (0, None, 0.0));
    heir.play("ramp");
    assert_all_near(heir.trace(0.25), [0.25]);
}

#[test]
fn an_instance_tells_the_pace_that_it_was_given() {
    let mut crowd = Crowd::with_player(&clips());
    let (plain, odd) = (crowd.spawn(), crowd.spawn());
    crowd.set_time_group(odd, 3).unwrap();
    crowd.set_time_scale(odd, -0.25).unwrap();
    crowd.set_active(odd, false).unwrap();
    let pace = |it| {
        Some((crowd.time_group(it).ok()?, crowd.time_scale(it).ok()?, crowd.is_active(it).ok()?))
    };
    assert_eq!([plain, odd].map(pace), [Some((0, 1.0, true)), Some((3, -0.25, false))]);
}

#[test]
fn a_time_that_is_not_finite_is_refused_wherever_seconds_are_taken() {
    let archive = clips();
    let (mut crowd, ramp) = (Crowd::with_player(&archive), archive.clip("ramp").unwrap());
    let instance = crowd.spawn();
    assert_eq!(
        archive.sample::<f32>(ramp, X, 0.25).unwrap(),
        archive.sample(ramp, X, Time::from_millis(250)).unwrap()
    );
    for outcome in [
        crowd.seek(instance, f32::NAN, throng::SeekMode::Silent),
        crowd.set_default_fade(f64::INFINITY),
        archive.sample::<f32>(ramp, X, f32::NAN).map(drop),
        throng::Sharing::new(f32::NAN, 0.1).map(drop),
    ] {
        assert!(matches!(outcome, Err(throng::Error::BadValue(_))), "{outcome:?}");
    }
}
