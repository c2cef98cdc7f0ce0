//! What plays when a clip is over.

use throng::{Archive, Crowd, Error, Time};

use crate::support::*;

fn clips() -> Archive {
    bake(|clips| {
        clips.clip("a").length(0.4);
        clips.clip("b");
        clips.clip("c");
        clips.clip("linked").length(0.4).next("c");
    })
}

#[test]
fn a_queued_clip_starts_on_the_step_after_finished_and_leftover_time_is_dropped() {
    let mut actor = Actor::playing(&clips(), "a");
    actor.queue("b");
    actor.queue("c");
    for (clip, time) in [("a", 0.25), ("a", 0.4), ("b", 0.25)] {
        actor.step(0.25);
        actor.assert_at(clip, time);
        assert!(actor.state().playing);
    }
    assert_eq!(actor.log(200, Time::TICK), ["45:finished", "105:finished"]);
    actor.assert_at("c", 1.0);
}

#[test]
fn queueing_while_idle_plays_at_once() {
    let mut actor = Actor::idle(&clips());
    for clip in ["a", "b"] {
        actor.queue(clip);
        actor.assert_at(clip, 0.0);
        assert_eq!(actor.step(2.0), "finished");
    }
}

#[test]
fn playing_another_clip_clears_the_queue() {
    let mut actor = Actor::playing(&clips(), "a");
    actor.queue("b");
    actor.play("c");
    assert_eq!(actor.log(200, Time::TICK), ["60:finished"]);
}

#[test]
fn a_ninth_clip_is_refused() {
    let mut actor = Actor::playing(&clips(), "a");
    (0..8).for_each(|_| actor.queue("b"));
    assert!(matches!(actor.crowd.queue(actor.instance, actor.clip("c")), Err(Error::BadValue(_))));
    assert_eq!(actor.state().queued, 8);
}

#[test]
fn a_clip_goes_on_to_the_one_it_names() {
    let mut actor = Actor::playing(&clips(), "linked");
    actor.step(0.5);
    assert_eq!((actor.state().playing, actor.state().queued), (true, 0));
    actor.step(0.25);
    actor.assert_at("c", 0.25);
}

#[test]
fn a_queued_clip_replaces_the_named_one_even_if_it_comes_after_finished() {
    for played in [0.1, 0.4] {
        let mut actor = Actor::playing(&clips(), "linked");
        actor.step(played);
        actor.queue("b");
        actor.log(200, Time::TICK);
        actor.assert_at("b", 1.0);
    }
}

#[test]
fn a_pause_between_two_clips_holds_back_the_second() {
    let (mut queued, linked) = (Actor::playing(&clips(), "a"), Actor::playing(&clips(), "linked"));
    queued.queue("c");
    for (mut actor, first) in [(queued, "a"), (linked, "linked")] {
        assert_eq!(actor.step(0.5), "finished");
        actor.ask(Crowd::pause);
        actor.step(0.25);
        actor.assert_at(first, 0.4);
        actor.ask(Crowd::resume);
        actor.step(0.25);
        actor.assert_at("c", 0.25);
    }
}

#[test]
fn scrubbing_a_paused_clip_to_its_end_does_not_start_the_queue() {
    let mut actor = Actor::playing(&clips(), "a");
    actor.queue("b");
    actor.ask(Crowd::pause);
    actor.seek(0.4);
    actor.step(0.25);
    actor.assert_at("a", 0.4);
}

#[test]
fn a_seek_between_two_clips_plays_on_in_the_first() {
    let mut actor = Actor::playing(&clips(), "a");
    actor.queue("b");
    actor.step(0.5);
    actor.seek(0.1);
    actor.step(0.1);
    actor.assert_at("a", 0.2);
}
