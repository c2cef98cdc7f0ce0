//! Which keys of a clip a step fires, and in what order.

use throng::{EventOrigin, LoopMode, Time};
use throng_bake::model::{Clip, Event};

use crate::support::{Actor, calling, clip, flush, names, secs};

const CAP: usize = 1024;

fn attack() -> Clip {
    calling("attack", 0.4, &[(0.1, "open"), (0.2, "close"), (0.3, "footstep")])
}

/// Keys at the start, a quarter and the end.
fn marked() -> Clip {
    calling("marked", 1.0, &[(0.0, "s"), (0.25, "q"), (1.0, "e")])
}

#[test]
fn keys_fire_on_their_very_ticks_from_either_float() {
    let forwards = || Actor::playing(attack(), LoopMode::None, 0.0, 1.0);
    let expected = ["6:open", "12:close", "18:footstep"];
    assert_eq!(forwards().log(30, 1.0_f32 / 60.0), expected);
    assert_eq!(forwards().log(30, 1.0_f64 / 60.0), expected);
    assert_eq!(forwards().step(0.15), "open");
}

#[test]
fn backwards_the_keys_fire_in_reverse() {
    let backwards = || Actor::playing(attack(), LoopMode::None, 0.4, -1.0);
    assert_eq!(backwards().log(30, Time::TICK), ["6:footstep", "12:close", "18:open"]);
    assert_eq!(backwards().step(1.0), "footstep close open");
}

#[test]
fn the_first_step_fires_the_starting_key_once_even_if_it_is_zero() {
    for mode in [LoopMode::None, LoopMode::Linear, LoopMode::PingPong] {
        for (from, speed, key) in [(0.0, 1.0, "s"), (1.0, -1.0, "e")] {
            let mut actor = Actor::playing(marked(), mode, from, speed);
            assert_eq!([0.0, 0.0, 0.1].map(|dt| actor.step(dt)), [key, "", ""], "{mode:?}");
        }
    }
}

#[test]
fn a_wrap_fires_the_end_and_then_the_start() {
    let mut actor = Actor::playing(marked(), LoopMode::Linear, 0.0, 1.0);
    assert_eq!([0.5; 3].map(|dt| actor.step(dt)), ["s q", "e s", "q"]);
}

#[test]
fn ping_pong_fires_a_turning_key_once() {
    let mut actor = Actor::playing(marked(), LoopMode::PingPong, 0.0, 1.0);
    assert_eq!([0.5; 5].map(|dt| actor.step(dt)), ["s q", "e", "", "q s", "q"]);
}

#[test]
fn a_long_step_fires_every_crossing() {
    let cases = [
        (LoopMode::Linear, 0.0, 1.0, "s q e s q e s q"),
        (LoopMode::Linear, 1.0, -1.0, "e q s e q s e"),
        (LoopMode::PingPong, 0.0, 1.0, "s q e q s q"),
        (LoopMode::PingPong, 1.0, -1.0, "e q s q e"),
        (LoopMode::None, 0.0, 1.0, "s q e"),
    ];
    for (mode, from, speed, expected) in cases {
        assert_eq!(Actor::playing(marked(), mode, from, speed).step(2.5), expected);
    }
}

#[test]
fn a_key_on_the_last_frame_fires_once_however_its_time_rounds() {
    let end = 5.0 / 24.0;
    let actor = || Actor::playing(calling("a", end, &[(end, "end")]), LoopMode::None, 0.0, 1.0);
    assert_eq!(actor().log(50, 1.0_f32 / 24.0), ["5:end"]);
    assert_eq!(actor().log(50, 1.0_f32 / 60.0), ["13:end"]);
    assert_eq!(actor().log(3, 10.0), ["1:end"]);
}

#[test]
fn pausing_on_a_key_does_not_repeat_it() {
    let mut actor = Actor::playing(attack(), LoopMode::None, 0.0, 1.0);
    assert_eq!(actor.log(6, Time::TICK), ["6:open"]);
    actor.play(&[actor.layer().with_speed(0.0)]);
    assert_eq!(actor.log(10, Time::TICK), [""; 0]);
    actor.play(&[actor.layer().with_speed(1.0)]);
    assert_eq!(actor.log(6, Time::TICK), ["6:close"]);
}

#[test]
fn a_layer_that_jumps_skips_the_keys_between() {
    let mut actor = Actor::playing(attack(), LoopMode::None, 0.0, 1.0);
    actor.play(&[actor.layer().at(secs(0.25))]);
    assert_eq!(actor.step(1.0), "footstep");
}

#[test]
fn any_weight_from_the_threshold_up_fires() {
    let clips = || ["a", "b"].map(|name| calling(name, 1.0, &[(0.5, name)]));
    for (light, expected) in [(0.001, "a b"), (0.000_01, "a b"), (0.000_009, "a"), (0.0, "a")] {
        let mut actor =
            Actor::layered(clips(), |[a, b]| [a.with_weight(0.999), b.with_weight(light)]);
        assert_eq!(actor.step(0.6), expected, "at {light}");
    }
}

#[test]
fn keys_passed_without_weight_are_lost() {
    let mut actor = Actor::layered([attack()], |[layer]| [layer.with_weight(0.0)]);
    assert_eq!(actor.step(0.15), "");
    actor.play(&[actor.layer().with_weight(1.0)]);
    assert_eq!(actor.step(1.0), "close footstep");
}

#[test]
fn the_order_is_by_time_within_the_step_then_layer_then_key() {
    let slow = calling("slow", 1.0, &[(0.3, "late"), (0.2, "z"), (0.2, "y")]);
    let fast = calling("fast", 1.0, &[(0.4, "x"), (0.3, "early")]);
    let mut actor = Actor::layered([slow, fast], |[slow, fast]| [slow, fast.with_speed(2.0)]);
    assert_eq!(actor.step(0.9), "early z y x late");
}

#[test]
fn an_event_says_who_passed_which_key_at_what_weight() {
    let events = vec![Event::method(secs(0.1), "call"), Event::audio(secs(0.1), "sound", 0.5)];
    let mut actor =
        Actor::layered([clip("a", 1.0).with_events(events)], |[layer]| [layer.with_weight(0.25)]);
    assert_eq!(actor.advance(0.5).events, 2);
    let heard = flush(&mut actor.crowd);
    assert_eq!(names(&heard), "call sound");
    assert_eq!([heard[0].gain, heard[1].gain], [None, Some(0.125)]);
    for event in heard {
        assert_eq!((event.instance, event.weight), (actor.instance, 0.25));
        assert_eq!(event.origin, EventOrigin::Clip(actor.clip("a"), secs(0.1)));
    }
}

#[test]
fn the_cap_keeps_the_earliest_events_and_counts_the_rest_exactly() {
    let clips = || [marked(), calling("other", 0.7, &[(0.3, "x")])];
    for mode in [LoopMode::Linear, LoopMode::PingPong] {
        // Either side of the cap, and odd and even numbers of laps beyond it.
        for halves in [460, 463, 683, 684, 685, 1025, 1027, 7200, 7203] {
            let [mut short, mut long] = [(); 2].map(|()| {
                Actor::layered(clips(), |layers| layers.map(|layer| layer.with_loop_mode(mode)))
            });
            (0..halves).for_each(|_| _ = short.advance(0.5));
            let all = flush(&mut short.crowd);
            let kept = all.len().min(CAP);

            let report = long.advance(secs(0.5) * halves);
            assert_eq!((report.events, report.dropped_events), (kept, (all.len() - kept) as u64));
            assert_eq!(flush(&mut long.crowd), all[..kept], "{mode:?} for {halves}");
            assert_eq!(long.advance(0.5).dropped_events, 0);
        }
    }
}

#[test]
fn each_instance_has_a_cap_of_its_own() {
    let mut actor = Actor::playing(marked(), LoopMode::Linear, 0.0, 1.0);
    let second = actor.crowd.spawn();
    actor.crowd.set_layers(second, &[actor.layer()]).unwrap();
    let report = actor.advance(3600.0);
    assert_eq!((report.events, report.dropped_events), (2 * CAP, 2 * (10_801 - CAP as u64)));
}

#[test]
fn the_count_of_dropped_events_saturates() {
    let flicker = |name| calling(name, 1.0 / 9e6, &[(0.0, "x"); 30]);
    let clips = [flicker("a"), flicker("b")];
    let mut actor = Actor::layered(clips, |layers| {
        layers.map(|layer| layer.with_speed(1e6).with_loop_mode(LoopMode::Linear))
    });
    assert_eq!(actor.advance(86_400.0).dropped_events, u64::MAX);
}
