//! Events under a graph: at the phases of states, and through fades.

use serde_json::json;
use throng::{EventOrigin, Time};

use crate::support::{Actor, assert_near, calling, clip, flush, names, switchboard};

/// State `a` plays one clip, and `b` blends two equally. Each clip has keys at 0 and 0.2.
fn clip_and_blend(fade: f64) -> Actor {
    let clips = ["a", "b1", "b2", "c"].map(|name| calling(name, 1.0, &[(0.0, name), (0.2, name)]));
    let blend = json!([{"clip": "b1", "at": -1}, {"clip": "b2", "at": 1}]);
    let states = json!([
        {"id": "a", "clip": "a"},
        {"id": "b", "blend_param": "speed", "blend": blend},
        {"id": "c", "clip": "c"},
    ]);
    Actor::in_graph(clips, &switchboard(states, fade))
}

#[test]
fn an_event_keeps_to_its_phase_at_any_length_and_rate() {
    let states =
        json!([{"id": "a", "clip": "a", "speed": 2, "events": [{"name": "step", "time": 0.25}]}]);
    let mut actor = Actor::in_graph([clip("a", 2.0)], &switchboard(states, 0.0));
    assert_eq!(actor.log(140, Time::TICK), ["15:step", "75:step", "135:step"]);
}

#[test]
fn a_phase_on_a_tick_fires_on_that_tick_in_either_direction() {
    let fractions = (1..60).map(|tick| (tick, f64::from(tick) / 60.0));
    let printed_long = (1..10_u8).map(|tenth| (6 * i32::from(tenth), f32::from(tenth) / 10.0));
    for (tick, phase) in fractions.chain(printed_long.map(|(tick, phase)| (tick, phase.into()))) {
        let events = json!([{"name": "x", "time": phase}]);
        let states = json!([{"id": "a", "clip": "a", "speed_param": "speed", "events": events}]);
        let mut actor = Actor::in_graph([clip("a", 1.0)], &switchboard(states, 0.0));
        for (speed, tick) in [(1.0, tick), (-1.0, 60 - tick)] {
            actor.set("speed", speed);
            assert_eq!(actor.log(60, Time::TICK), [format!("{tick}:x")], "{phase} at {speed}");
        }
    }
}

#[test]
fn a_blend_fires_its_event_once_and_then_the_sound() {
    let states = json!([{
        "id": "move", "blend_param": "speed",
        "blend": [{"clip": "a", "at": -1}, {"clip": "b", "at": 1}],
        "events": [{"name": "footstep", "time": 0.25, "sound": "step", "volume": 0.6}],
    }]);
    let mut actor = Actor::in_graph([clip("a", 1.0), clip("b", 2.0)], &switchboard(states, 0.0));
    actor.advance(1.5);
    let heard = flush(&mut actor.crowd);
    assert_eq!(names(&heard), "footstep step");
    assert_eq!([heard[0].gain, heard[1].gain], [None, Some(0.6)]);
    assert_eq!(heard[0].origin, EventOrigin::State(actor.graph().state("move").unwrap(), 0.25));
}

#[test]
fn a_looping_state_fires_both_ends_of_every_cycle() {
    let events = [("s", 0.0), ("q", 0.25), ("e", 1.0)];
    let events = events.map(|(name, time)| json!({"name": name, "time": time}));
    let actor = |looping| {
        let states = json!([{"id": "a", "clip": "a", "looping": looping, "events": events}]);
        Actor::in_graph([clip("a", 1.0)], &switchboard(states, 0.0))
    };
    assert_eq!(actor(true).log(3, 0.5), ["1:s q", "2:e s", "3:q"]);
    assert_eq!(actor(true).step(2.5), "s q e s q e s q");
    assert_eq!(actor(false).log(3, 2.5), ["1:s q e"]);
}

#[test]
fn both_sides_of_a_fade_fire_at_their_weights() {
    let mut actor = clip_and_blend(1.0);
    actor.set("b", true);
    actor.advance(0.25);
    let heard = flush(&mut actor.crowd);
    assert_eq!(names(&heard), "a b1 b2 a b1 b2");
    for (event, weight) in heard.iter().zip([0.75, 0.125, 0.125]) {
        assert_near(event.weight, weight);
    }
}

#[test]
fn a_fade_that_starts_on_a_zero_step_fires_the_starting_keys() {
    for (state, expected) in [("c", "c"), ("b", "b1 b2")] {
        let mut actor = clip_and_blend(1.0);
        actor.step(0.1);
        actor.set(state, true);
        assert_eq!([actor.step(0.0), actor.step(0.05)], [expected, ""]);
    }
}

#[test]
fn a_source_fires_on_the_step_that_ends_its_fade_and_never_after() {
    for (state, expected) in [("a", "a"), ("b", "b1 b2")] {
        let mut actor = clip_and_blend(0.1);
        actor.crowd.place(actor.instance, actor.graph().state(state).unwrap(), 0.1).unwrap();
        actor.set("c", true);
        assert_eq!([0.05, 0.05, 1.0].map(|dt| actor.step(dt)), ["c", expected, "c c"]);
    }
}

#[test]
fn a_source_left_before_it_gained_weight_is_silent() {
    // The second step gives it a millionth of the weight.
    for dt in [0.0, 0.000_001] {
        let mut actor = clip_and_blend(1.0);
        actor.set("c", true);
        actor.step(dt);
        actor.set("b", true);
        assert_eq!(actor.step(0.25), "b1 b2 a b1 b2", "after {dt}");
    }
}

#[test]
fn keys_of_a_state_and_its_clip_at_one_moment_keep_their_order() {
    for dt in [1.0 / 60.0, 0.013, 0.1, 0.3, 7.0] {
        let states = json!([{"id": "a", "clip": "a", "events": [{"name": "state", "time": 0.5}]}]);
        let clips = [calling("a", 0.7, &[(0.35, "clip")])];
        let mut actor = Actor::in_graph(clips, &switchboard(states, 0.0));
        (0..100).for_each(|_| _ = actor.advance(dt));
        let heard = flush(&mut actor.crowd);
        assert!(!heard.is_empty() && heard.chunks(2).all(|pair| names(pair) == "state clip"));
    }
}
