//! Which method keys a player fires, and when.

use throng::{Argument, EventOrigin, LoopMode, SeekMode, Targets, Time};
use throng_bake::Call;

use crate::support::{Actor, assert_near, secs};

pub fn attack() -> Actor {
    Actor::playing(|clips| {
        clips.reset_clip();
        clips.clip("a").length(0.4).call(0.1, "open").call(0.2, "close").call(0.3, "footstep");
    })
}

fn three_keys(mode: LoopMode) -> Actor {
    Actor::playing(|clips| {
        clips.clip("a").loop_mode(mode).call(0.0, "s").call(0.25, "q").call(1.0, "e");
    })
}

#[test]
fn calls_land_on_their_ticks_from_either_float_and_in_reverse() {
    let expected = ["6:open", "12:close", "18:footstep", "24:finished"];
    assert_eq!(attack().log(40, 1.0_f32 / 60.0), expected);
    assert_eq!(attack().log(40, 1.0_f64 / 60.0), expected);
    assert_eq!(attack().step(0.15), "open");

    let mut actor = attack();
    actor.play_backwards("a");
    assert_eq!(actor.log(40, Time::TICK), ["6:footstep", "12:close", "18:open", "24:finished"]);
}

#[test]
fn a_first_step_of_zero_fires_the_starting_key_once() {
    assert_eq!(three_keys(LoopMode::None).steps(0.0), ["s", ""]);
}

#[test]
fn loops_fire_every_crossing_and_a_turning_key_once() {
    assert_eq!(three_keys(LoopMode::Linear).steps(0.5), ["s q", "e s", "q"]);
    assert_eq!(three_keys(LoopMode::PingPong).steps(0.5), ["s q", "e", "", "q s"]);
    assert_eq!(three_keys(LoopMode::Linear).step(2.5), "s q e s q e s q");
}

#[test]
fn a_key_at_the_end_fires_once_before_finished() {
    assert_eq!(three_keys(LoopMode::None).steps(5.0), ["s q e finished", ""]);

    let end = 5.0 / 24.0;
    let mut actor = Actor::playing(|clips| _ = clips.clip("a").length(end).call(end, "e"));
    assert_eq!(actor.log(30, 1.0_f32 / 24.0), ["5:e finished"]);
}

#[test]
fn a_pause_on_a_key_neither_repeats_it_nor_loses_the_rest() {
    let mut actor = attack();
    assert_eq!(actor.log(6, Time::TICK), ["6:open"]);
    actor.crowd.pause(actor.instance).unwrap();
    assert!(actor.log(10, Time::TICK).is_empty());
    actor.crowd.resume(actor.instance).unwrap();
    assert_eq!(actor.log(6, Time::TICK), ["6:close"]);
}

/// Has `a` and `b` pass a key each, in a step that leaves `b` with this weight.
fn blend(weight: f64) -> Actor {
    let mut actor = Actor::playing(|clips| {
        clips.clip("a").call(0.1, "a");
        clips.clip("b").call(0.1, "b");
    });
    actor.step(0.0);
    actor.fade("b", 0.1 / weight);
    actor
}

#[test]
fn both_sides_of_a_fade_fire_unless_under_the_threshold() {
    let events = blend(0.001).events(0.1);
    assert_eq!(events.len(), 2);
    assert_near(events[0].weight, 0.999);
    assert_near(events[1].weight, 0.001);

    let mut actor = blend(0.001);
    actor.settings().threshold = 0.5;
    assert_eq!(actor.step(0.1), "a");
    actor.settings().threshold = 0.0;
    assert_eq!(actor.step(0.1), "", "a key passed under the threshold is lost");
}

#[test]
fn the_dominant_policy_fires_the_heaviest_clip_and_the_first_on_a_tie() {
    for (weight, expected) in [(0.25, "a"), (0.5, "a"), (0.8, "b")] {
        let mut actor = blend(weight);
        actor.settings().dominant = true;
        assert_eq!(actor.step(0.1), expected, "at {weight}");
    }
}

#[test]
fn a_muted_crowd_fires_no_keys_by_step_or_seek() {
    let mut actor = attack();
    actor.settings().muted = true;
    assert_eq!(actor.step(0.15), "");
    assert_eq!(actor.seek(0.25, SeekMode::LastKey), "");
    actor.settings().muted = false;
    assert_eq!(actor.step(0.1), "footstep");
}

#[test]
fn a_seek_fires_the_last_key_or_none_or_all() {
    assert_eq!(attack().seek(0.25, SeekMode::LastKey), "close");
    assert_eq!(attack().seek(0.25, SeekMode::Silent), "");
    let mut actor = attack();
    assert_eq!(actor.seek(0.25, SeekMode::Replay), "open close");
    assert_eq!(actor.seek(0.05, SeekMode::Replay), "close open");
}

#[test]
fn a_replay_straight_after_playing_includes_the_keys_at_the_start() {
    let mut actor = Actor::playing(|clips| {
        clips.clip("a").call(0.0, "x").call(0.1, "y").call(0.5, "z");
    });
    assert_eq!(actor.seek(0.2, SeekMode::Replay), "x y");
    assert_eq!(actor.step(0.4), "z");
}

#[test]
fn a_seek_fires_the_last_key_of_each_track_and_the_next_step_does_not() {
    let mut actor = Actor::playing(|clips| {
        clips.clip("a").call(0.1, "x").call(0.3, "y").call(0.2, Call::new("z").track(1));
    });
    assert_eq!(actor.seek(0.3, SeekMode::LastKey), "y z");
    assert_eq!(actor.step(0.1), "");
}

#[test]
fn a_call_carries_its_target_origin_and_typed_arguments() {
    let call = Call::new("hit").on("Arm/Sword").arg("left").arg(3_i64).arg(0.5).arg(true);
    let mut actor = Actor::playing(|clips| _ = clips.clip("a").call(0.3, call));
    let [event] = actor.events(0.5)[..] else { panic!("expected one event") };
    assert_eq!(event.instance, actor.instance);
    assert_eq!(event.target, actor.archive.name("Arm/Sword").unwrap());
    assert_eq!(event.origin, EventOrigin::Clip(actor.clip("a"), secs(0.3)));
    let expected = ["left".into(), Argument::Int(3), Argument::Float(0.5), Argument::Bool(true)];
    assert_eq!(event.arguments(&actor.archive), expected);
}

#[test]
fn calls_keep_their_own_arguments_however_alike() {
    let given: [Argument; 5] = [0.0.into(), (-0.0).into(), 0.into(), "0".into(), 0.0.into()];
    let mut actor = Actor::playing(|clips| {
        let call = |argument: &Argument| Call::new("hit").arg(argument.clone());
        let keys = [0.1, 0.2, 0.3, 0.4, 0.5].into_iter().zip(&given);
        keys.fold(clips.clip("a"), |clip, (at, argument)| clip.call(at, call(argument)));
    });
    let events = actor.events(0.6);
    let delivered = Vec::from_iter(events.iter().flat_map(|event| event.arguments(&actor.archive)));
    // As text, in which the two zeros differ.
    assert_eq!(format!("{delivered:?}"), format!("{given:?}"));
}

#[test]
fn lenient_binding_skips_the_calls_of_an_undeclared_node() {
    let actor = Actor::playing(|clips| {
        clips.clip("a").call(0.1, Call::new("x").on("Sward")).call(0.2, Call::new("y").on("Sword"));
    });
    assert_eq!(actor.bound(Targets::new().node("Sword").lenient()).step(0.5), "y");
}
