//! A player's cross-fades.

use throng::{Archive, BlendMode, Crowd};

use crate::support::*;

fn clips() -> Archive {
    bake(|clips| {
        clips.clip("zero").set(X, 0.0);
        clips.clip("other").set(X, 0.0);
        clips.clip("ten").set(X, 10.0);
        clips.clip("brief").length(0.05).set(X, 10.0);
        clips.clip("ramp").length(0.4).track(X, ramp(0.4));
        clips.clip("timed").set(X, 10.0).fade(0.4).fade_from("zero", 0.2);
    })
}

#[test]
fn the_incoming_weight_counts_the_current_step() {
    let mut actor = Actor::playing(&clips(), "zero");
    actor.fade_to("ten", 0.2);
    assert_all_near(actor.trace(0.05), [2.5, 5.0, 7.5, 10.0, 10.0]);
}

#[test]
fn the_fade_is_the_requests_or_the_pairs_or_the_clips_or_the_crowds() {
    for (from, to, explicit, expected) in [
        ("zero", "timed", Some(0.125), 8.0),
        ("zero", "timed", Some(0.0), 10.0),
        ("zero", "timed", None, 5.0),
        ("other", "timed", None, 2.5),
        ("zero", "ten", None, 2.0),
    ] {
        let mut actor = Actor::playing(&clips(), from);
        actor.crowd.set_default_fade(secs(0.5)).unwrap();
        actor.play_as(to, |play| explicit.map_or(play, |fade| play.with_fade(secs(fade))));
        assert_all_near(actor.trace(0.1), [expected]);
    }
}

#[test]
fn a_player_cuts_by_default_and_its_first_clip_never_fades() {
    let mut actor = Actor::idle(&clips());
    actor.crowd.blending_mut().mode = BlendMode::Deterministic;
    actor.fade_to("ten", 1.0);
    assert_eq!(actor.trace(0.1), [10.0]);
    actor.play("zero");
    assert_eq!(actor.trace(0.0), [0.0]);
}

#[test]
fn an_outgoing_clip_advances_and_then_holds_its_end_without_finished() {
    let mut actor = Actor::playing(&clips(), "ramp");
    actor.fade_to("zero", 0.8);
    assert_all_near(actor.trace(0.2), [0.15]);
    assert_eq!(actor.step(0.4), "");
    assert_near(actor.get(X), 0.1);
}

#[test]
fn an_interrupted_fade_keeps_its_proportions() {
    let mut actor = Actor::playing(&clips(), "zero");
    actor.fade_to("ten", 0.2);
    actor.step(0.05);
    actor.fade_to("other", 0.2);
    assert_all_near(actor.trace(0.05), [1.875, 1.25, 0.625, 0.0]);
}

#[test]
fn a_fifth_outgoing_clip_drops_the_lightest() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let archive = bake(|clips| {
        for name in names {
            clips.clip(name).length(9.0).set(&format!(".:{name}"), 1.0);
        }
    });
    let mut actor = Actor::playing(&archive, "a");
    actor.crowd.blending_mut().mode = BlendMode::Deterministic;
    for (name, share) in names[1..].iter().zip([0.5, 0.2, 0.5, 0.5, 0.05]) {
        actor.fade_to(name, 1.0);
        actor.step(share);
    }
    // Before the last fade they had 0.1, 0.1, 0.05, 0.25 and 0.5.
    let weights = names.map(|name| actor.get::<f32>(&format!(".:{name}")));
    assert_all_near(weights, [0.1, 0.1, 0.0, 0.25, 0.5, 0.05]);
}

#[test]
fn a_fade_outlasts_its_clip_and_can_still_be_paused() {
    let mut actor = Actor::playing(&clips(), "zero");
    actor.fade_to("brief", 0.2);
    assert_all_near(actor.trace(0.05), [2.5, 5.0]);
    actor.ask(Crowd::pause);
    assert_all_near(actor.trace(0.05), [5.0]);
    actor.ask(Crowd::resume);
    assert_all_near(actor.trace(0.05), [7.5, 10.0]);
}

#[test]
fn stop_ends_a_fade() {
    let mut actor = Actor::playing(&clips(), "zero");
    actor.fade_to("ten", 0.2);
    actor.step(0.05);
    actor.ask(Crowd::stop);
    assert_all_near(actor.trace(0.05), [2.5]);
    actor.seek(0.0);
    assert_near(actor.get(X), 10.0);
}
