//! Playheads: exact sums of steps, the ends of clips, and steps that are refused.

use std::time::Duration;

use serde_json::json;
use throng::{Error, LoopMode, Time};

use crate::support::{Actor, assert_near, calling, clip, flush, secs};

fn walker() -> Actor {
    let state = json!({"id": "walk", "clip": "walk", "speed_param": "speed"});
    let graph = json!({"id": "graph", "states": [state]});
    let mut actor = Actor::in_graph([calling("walk", 0.7, &[(0.0, "start")])], &graph);
    actor.set("speed", 1.0);
    actor
}

#[test]
fn a_clip_clamps_wraps_or_reflects_at_either_end() {
    let modes =
        [(LoopMode::None, 1.0, 0.0), (LoopMode::Linear, 0.2, 0.8), (LoopMode::PingPong, 0.8, 0.2)];
    for (mode, forwards, backwards) in modes {
        for (from, speed, expected) in [(0.0, 1.0, forwards), (1.0, -1.0, backwards)] {
            let mut actor = Actor::playing(clip("a", 1.0), mode, from, speed);
            actor.advance(1.2);
            assert_eq!(actor.layer().time, secs(expected), "{mode:?} at {speed}");
            assert_near(actor.time("a"), expected);
        }
    }
}

#[test]
fn many_short_steps_of_a_layer_end_where_one_long_one_does() {
    for mode in [LoopMode::Linear, LoopMode::PingPong] {
        for speed in [1.0, 0.333_333, -1.7, 0.000_001] {
            let [mut short, mut long] =
                [(); 2].map(|()| Actor::playing(clip("a", 0.7), mode, 0.0, speed));
            let dt = Time::from_units(123_457);
            (0..1000).for_each(|_| _ = short.advance(dt));
            long.advance(dt * 1000);
            assert_ne!(long.layer().time, Time::ZERO);
            assert_eq!(short.layer(), long.layer());
        }
    }
}

#[test]
fn many_short_steps_of_a_state_end_where_one_long_one_does() {
    for speed in [1.0, 0.333_333, -1.7] {
        let [mut short, mut long] = [walker(), walker()];
        short.set("speed", speed);
        long.set("speed", speed);
        (0..1000).for_each(|_| _ = short.advance(Time::TICK));
        long.advance(Time::TICK * 1000);
        assert_eq!(short.phase(), long.phase());
        assert_near(long.phase(), (f64::from(speed) * 1000.0 / 60.0 / 0.7).rem_euclid(1.0));
    }
}

#[test]
fn a_step_may_be_given_in_any_unit() {
    let mut actor = Actor::playing(clip("a", 1.0), LoopMode::None, 0.0, 1.0);
    actor.advance(0.1_f32);
    actor.advance(0.1_f64);
    actor.advance(Duration::from_millis(100));
    actor.advance(Time::from_micros(100_000));
    assert_eq!(actor.layer().time, secs(0.4));
}

#[test]
fn a_step_of_an_hour_lands_exactly() {
    let mut layered = Actor::playing(clip("a", 0.7), LoopMode::PingPong, 0.0, 1.0);
    layered.advance(3600.0);
    assert_eq!(layered.layer().time, secs(0.6));

    let mut actor = walker();
    let report = actor.advance(3600.0);
    assert_near(actor.time("walk"), 0.6);
    assert_eq!(report.events as u64 + report.dropped_events, 5143);
}

#[test]
fn an_impossible_step_is_refused_and_changes_nothing() {
    let mut actor = walker();
    for dt in [-0.001, -1e-9, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300] {
        assert!(matches!(actor.crowd.advance(dt), Err(Error::BadValue(_))), "{dt}");
        assert!(matches!(actor.crowd.advance(dt as f32), Err(Error::BadValue(_))), "{dt}");
    }
    assert!(matches!(actor.crowd.advance(Time::from_units(-1)), Err(Error::BadValue(_))));
    assert_eq!(actor.phase(), 0.0);
    assert_eq!(flush(&mut actor.crowd), []);
    assert_eq!(actor.step(0.0), "start");
}

#[test]
fn a_loop_of_no_length_stays_at_zero_and_fires_once() {
    let still = || calling("a", 0.0, &[(0.0, "once")]);
    let graph = json!({"id": "graph", "states": [{"id": "a", "clip": "a"}]});
    for mut actor in [
        Actor::playing(still(), LoopMode::Linear, 0.0, 1.0),
        Actor::playing(still(), LoopMode::PingPong, 0.0, -1.0),
        Actor::in_graph([still()], &graph),
    ] {
        assert_eq!(actor.log(3, Time::TICK), ["1:once"]);
        assert_near(actor.weight("a"), 1.0);
        assert_near(actor.time("a"), 0.0);
    }
}

#[test]
fn a_state_played_once_stays_on_its_end() {
    let graph = json!({"id": "graph", "states": [{"id": "a", "clip": "a", "looping": false}]});
    let mut actor = Actor::in_graph([clip("a", 1.0)], &graph);
    for expected in [0.3, 0.6, 0.9, 1.0, 1.0] {
        actor.advance(0.3);
        assert_eq!(actor.phase(), expected);
        assert_near(actor.time("a"), expected);
    }
}
