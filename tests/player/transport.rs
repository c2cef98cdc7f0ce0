//! Playing, pausing, stopping and seeking one clip.

use throng::{Archive, Crowd, Error, LoopMode, Play, Time};

use crate::support::*;

fn clips() -> Archive {
    bake(|clips| {
        clips.clip("ramp").track(X, ramp(1.0));
        clips.clip("short").length(0.4).track(X, ramp(0.4));
        clips.clip("calls").call(0.0, "start").call(0.5, "half").call(1.0, "end");
        clips.clip("still").length(0.0).loop_mode(LoopMode::Linear).set(X, 7.0);
        clips.clip("frames").length(5.0 / 24.0).call(5.0 / 24.0, "end");
    })
}

#[test]
fn loop_modes_clamp_wrap_and_reflect() {
    for (mode, time) in [(LoopMode::None, 1.0), (LoopMode::Linear, 0.2), (LoopMode::PingPong, 0.8)]
    {
        for (speed, time) in [(1.0, time), (-1.0, 1.0 - time)] {
            let mut actor = Actor::idle(&clips());
            actor.play_as("ramp", |play| play.with_loop_mode(mode).with_speed(speed));
            assert_all_near(actor.trace(1.2), [time as f32]);
            actor.assert_at("ramp", time);
        }
    }
}

#[test]
fn a_loop_of_no_length_stays_on_its_key() {
    let mut actor = Actor::playing(&clips(), "still");
    assert_eq!(actor.trace(1.0 / 60.0), [7.0; 3]);
    actor.assert_at("still", 0.0);
}

#[test]
fn a_clip_played_once_ends_exactly_on_its_last_key_and_stays() {
    let values: [f32; 6] = Actor::playing(&clips(), "ramp").trace(0.3);
    assert_eq!(values[3..], [1.0; 3]);
}

#[test]
fn finished_comes_once_on_the_step_that_reaches_the_end() {
    let mut actor = Actor::playing(&clips(), "short");
    assert_eq!(actor.log(60, Time::TICK), ["24:finished"]);
    assert!(!actor.state().playing);
    actor.play("short");
    assert_eq!([actor.step(0.5), actor.step(0.5)], ["finished", ""]);
    assert_eq!(actor.get::<f32>(X), 0.4);
}

#[test]
fn a_key_on_the_end_fires_once_however_the_length_rounds() {
    let mut actor = Actor::playing(&clips(), "calls");
    assert_eq!([actor.step(9.0), actor.step(9.0)], ["start half end finished", ""]);
    actor.play("frames");
    let heard = [(); 6].map(|()| actor.step(1.0_f32 / 24.0));
    assert_eq!(heard, ["", "", "", "", "end finished", ""]);
}

#[test]
fn backwards_starts_at_the_end_and_finishes_at_the_start() {
    let mut actor = Actor::idle(&clips());
    actor.crowd.play(actor.instance, Play::backwards(actor.clip("calls"))).unwrap();
    actor.assert_at("calls", 1.0);
    assert_eq!(actor.log(90, Time::TICK), ["1:end", "30:half", "60:start finished"]);
}

#[test]
fn playing_the_same_clip_changes_only_its_speed() {
    let mut actor = Actor::playing(&clips(), "ramp");
    actor.queue("short");
    actor.step(0.25);
    actor.play_as("ramp", |play| play.with_speed(2.0));
    assert_all_near(actor.trace(0.25), [0.75]);
    assert_eq!(actor.state().queued, 1);
}

#[test]
fn a_pause_on_an_event_keeps_the_position_and_does_not_repeat_it() {
    let mut actor = Actor::playing(&clips(), "calls");
    assert_eq!(actor.log(30, Time::TICK), ["1:start", "30:half"]);
    actor.ask(Crowd::pause);
    assert!(actor.log(10, Time::TICK).is_empty() && !actor.state().playing);
    actor.assert_at("calls", 0.5);
    actor.ask(Crowd::resume);
    assert_eq!(actor.log(40, Time::TICK), ["30:end finished"]);
}

#[test]
fn stop_rewinds_and_clears_the_queue_but_keeps_the_values() {
    let mut actor = Actor::playing(&clips(), "ramp");
    actor.queue("short");
    actor.step(0.5);
    actor.ask(Crowd::stop);
    actor.ask(Crowd::resume);
    assert_all_near(actor.trace(0.25), [0.5, 0.5]);
    actor.assert_at("ramp", 0.0);
    assert_eq!((actor.state().playing, actor.state().queued), (false, 0));
    actor.play("ramp");
    assert_all_near(actor.trace(0.25), [0.25]);
}

#[test]
fn a_clip_stopped_before_its_first_step_fires_nothing_as_it_fades_out() {
    let mut actor = Actor::playing(&clips(), "calls");
    actor.ask(Crowd::stop);
    actor.fade_to("ramp", 0.5);
    assert_eq!(actor.step(0.1), "");
}

#[test]
fn seek_clamps_applies_at_once_and_plays_on() {
    let mut actor = Actor::playing(&clips(), "ramp");
    actor.seek(0.5);
    assert_near(actor.get(X), 0.5);
    assert_all_near(actor.trace(0.25), [0.75]);
    actor.seek(-3.0);
    assert_eq!((actor.get::<f32>(X), actor.state().playing), (0.0, true));
}

#[test]
fn seeking_to_the_end_stops_without_finished() {
    let mut actor = Actor::playing(&clips(), "ramp");
    actor.seek(3.0);
    assert_eq!((actor.get::<f32>(X), actor.state().playing), (1.0, false));
    assert_eq!(actor.step(0.25), "");
}

#[test]
fn a_seek_does_not_set_a_halted_player_going() {
    for halt in [Crowd::pause, Crowd::stop] {
        let mut actor = Actor::playing(&clips(), "ramp");
        actor.ask(halt);
        actor.seek(0.5);
        assert_all_near(actor.trace(0.25), [0.5]);
        actor.ask(Crowd::resume);
        assert_all_near(actor.trace(0.25), [0.75]);
    }
}

#[test]
fn a_bad_request_is_refused_and_changes_nothing() {
    let mut actor = Actor::playing(&clips(), "ramp");
    let (before, short) = (actor.state(), Play::new(actor.clip("short")));
    let Actor { crowd, instance } = &mut actor;
    for result in [
        crowd.play(*instance, short.with_speed(f32::NAN)),
        crowd.play(*instance, short.with_fade(secs(-1.0))),
        crowd.set_default_fade(secs(-1.0)),
        crowd.set_time_scale(*instance, f32::INFINITY),
        crowd.advance([Time::TICK, secs(-1.0)]).map(drop),
    ] {
        assert!(matches!(result, Err(Error::BadValue(_))));
    }
    assert!(matches!(crowd.reset(*instance), Err(Error::NotFound(_))));
    assert_eq!(actor.state(), before);

    actor.ask(Crowd::despawn);
    assert!(matches!(actor.crowd.play(actor.instance, short), Err(Error::StaleInstance(_))));
    let mut layered = Actor::layered(&clips(), &[]);
    assert!(matches!(layered.crowd.pause(layered.instance), Err(Error::Mismatch(_))));
}
