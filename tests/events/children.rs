//! Sub-animation: instances that follow a parent's clip.

use throng::{Error, EventKind, Instance, LoopMode, SeekMode, Targets, Time};
use throng_bake::Builder;

use crate::support::{Actor, secs};

/// A parent that plays `a`, and the child at its `Prop`.
fn family(author: impl FnOnce(&mut Builder)) -> (Actor, Instance) {
    let mut actor = Actor::playing(author);
    let child = add_child(&mut actor, None);
    (actor, child)
}

fn add_child(actor: &mut Actor, parent: Option<Instance>) -> Instance {
    let (child, prop) = (actor.crowd.spawn(), actor.archive.name("Prop").unwrap());
    actor.crowd.attach(parent.unwrap_or(actor.instance), prop, child).unwrap();
    child
}

/// From 0.5 s of its 3, the parent plays a child of 1 s with keys at both ends and between.
fn keyed(parent: LoopMode, child: LoopMode) -> (Actor, Instance) {
    family(|clips| {
        clips.clip("a").length(3.0).loop_mode(parent).play_on(0.5, "Prop", "b");
        clips.clip("b").loop_mode(child).call(0.0, "s").call(0.25, "q").call(1.0, "e");
    })
}

/// `None` if it is not playing.
fn time(actor: &Actor, child: Instance) -> Option<Time> {
    let state = actor.crowd.player(child).unwrap();
    state.playing.then_some(state.time)
}

#[test]
fn a_child_is_at_its_parents_time_less_the_keys_after_steps_seeks_and_reversal() {
    let (mut actor, child) = keyed(LoopMode::None, LoopMode::Linear);
    actor.step(0.4);
    assert_eq!(time(&actor, child), None);
    actor.step(0.3);
    assert_eq!(time(&actor, child), Some(secs(0.2)));
    assert_eq!(actor.seek(1.75, SeekMode::LastKey), "q");
    assert_eq!(time(&actor, child), Some(secs(0.25)));
    actor.reverse();
    assert_eq!(actor.step(0.5), "s e");
    assert_eq!(time(&actor, child), Some(secs(0.75)));
}

#[test]
fn a_childs_events_fire_once_a_loop_of_its_parent_at_any_step() {
    for steps in [1, 2, 7, 12, 360] {
        let (mut actor, _) = keyed(LoopMode::Linear, LoopMode::None);
        let heard = Vec::from_iter((0..steps).map(|_| actor.step(6.0 / f64::from(steps))));
        let heard = Vec::from_iter(heard.iter().flat_map(|words| words.split_whitespace()));
        assert_eq!(heard.join(" "), "s q e finished s q e finished", "in {steps} steps");
    }
}

#[test]
fn backwards_a_child_fires_every_key_and_stops_before_its_start() {
    for dt in [0.25, 0.4, 2.9] {
        let (mut actor, child) = keyed(LoopMode::Linear, LoopMode::None);
        actor.play_backwards("a");
        let heard = Vec::from_iter((0..(2.95 / dt) as usize).map(|_| actor.step(dt)));
        let heard = Vec::from_iter(heard.iter().flat_map(|words| words.split_whitespace()));
        assert_eq!(heard, ["e", "q", "s"], "by {dt}");
        assert_eq!(time(&actor, child), None);
    }
}

#[test]
fn a_seek_to_before_the_first_key_stops_the_child() {
    let (mut actor, child) = keyed(LoopMode::None, LoopMode::Linear);
    actor.step(0.6);
    actor.seek(0.1, SeekMode::Silent);
    assert_eq!(time(&actor, child), None);
}

#[test]
fn a_replaying_seek_fires_just_the_childs_keys_that_it_crosses() {
    let (mut actor, _) = keyed(LoopMode::None, LoopMode::Linear);
    assert_eq!(actor.seek(0.8, SeekMode::Replay), "s q");
    assert_eq!(actor.seek(0.9, SeekMode::Replay), "");
    assert_eq!(actor.seek(1.6, SeekMode::Replay), "e s");
}

#[test]
fn a_key_that_restarts_a_child_first_ends_its_span() {
    let (mut actor, _) = family(|clips| {
        clips.clip("a").length(0.5).loop_mode(LoopMode::Linear).play_on(0.0, "Prop", "b");
        clips.clip("b").span(0.1..0.9, "x");
    });
    assert_eq!(actor.steps(0.7), ["+x -x +x", "-x +x"]);
}

#[test]
fn a_child_holds_while_its_parent_pauses_and_stops_with_it() {
    let (mut actor, child) = keyed(LoopMode::None, LoopMode::Linear);
    actor.step(0.6);
    actor.crowd.pause(actor.instance).unwrap();
    actor.step(0.3);
    assert_eq!(time(&actor, child), Some(secs(0.1)));
    actor.stop();
    assert_eq!(time(&actor, child), None);
}

#[test]
fn a_stop_key_and_the_end_of_the_parent_both_stop_the_child() {
    let (mut actor, child) = family(|clips| {
        clips.clip("a").play_on(0.0, "Prop", "b").stop_on(0.4, "Prop").play_on(0.6, "Prop", "b");
        clips.clip("b").span(0.1..0.9, "x");
    });
    assert_eq!(actor.steps(0.25), ["+x", "-x", "+x", "finished -x"]);
    assert_eq!(time(&actor, child), None);
}

#[test]
fn a_child_plays_on_when_its_parent_is_despawned() {
    let (mut actor, child) = keyed(LoopMode::None, LoopMode::Linear);
    actor.step(0.6);
    actor.crowd.despawn(actor.instance).unwrap();
    assert_eq!(actor.step(0.2), "q");
    assert_eq!(time(&actor, child), Some(secs(0.3)));
}

#[test]
fn a_chain_follows_within_one_step_and_cannot_be_closed() {
    let (mut actor, child) = family(|clips| {
        clips.clip("a").play_on(0.1, "Prop", "b");
        clips.clip("b").play_on(0.2, "Prop", "c");
        clips.clip("c").call(0.0, "s").span(0.1..0.9, "x");
    });
    let grandchild = add_child(&mut actor, Some(child));
    assert_eq!(actor.steps(0.4), ["s +x", ""]);
    assert_eq!(time(&actor, grandchild), Some(secs(0.5)));
    assert_eq!(actor.stop(), "-x");

    let prop = actor.archive.name("Prop").unwrap();
    for parent in [actor.instance, child, grandchild] {
        assert!(matches!(
            actor.crowd.attach(parent, prop, actor.instance),
            Err(Error::BadValue(_))
        ));
    }
}

#[test]
fn a_child_that_a_seek_takes_to_its_end_holds_nothing() {
    let (mut actor, child) = family(|clips| {
        clips.clip("a").length(3.0).play_on(0.0, "Prop", "b");
        clips.clip("b").length(0.5).sound(0.1, "hum");
    });
    actor.crowd.bind(&Targets::new().node("Prop").sound("hum", secs(2.0))).unwrap();
    actor.crowd.seek(actor.instance, secs(1.0), SeekMode::Replay).unwrap();
    let kinds = Vec::from_iter(actor.crowd.take_events().iter().map(|event| event.kind));
    assert!(matches!(kinds[..], [EventKind::AudioStart { .. }, EventKind::AudioStop { .. }]));
    assert_eq!(time(&actor, child), None);
}
