//! How events reach the game, and what a handler may do.

use throng::{Crowd, Event, EventKind, Handlers, SeekMode, Time};

use crate::calls::attack;
use crate::support::{Actor, secs, words};

#[test]
fn a_sword_is_seen_open_after_ticks_6_to_11_only_if_events_are_immediate() {
    for (immediate, expected) in [(true, vec![6, 7, 8, 9, 10, 11]), (false, vec![])] {
        let mut actor = Actor::playing(|clips| {
            clips.clip("a").length(0.4).span(0.1..0.2, "hitbox").call(0.3, "footstep");
        });
        let mut open = false;
        let seen = Vec::from_iter((1..=24).filter(|_| {
            if immediate {
                let handler =
                    |_: &mut Crowd, event: Event| open = event.kind == EventKind::SpanBegin;
                actor.crowd.advance_with(Time::TICK, handler).unwrap();
            } else {
                actor.crowd.advance(Time::TICK).unwrap();
            }
            open
        }));
        assert_eq!(seen, expected);
        let waiting = if immediate { "" } else { "+hitbox -hitbox footstep finished" };
        assert_eq!(actor.flush(), waiting);
    }
}

#[test]
fn the_slice_is_by_slot_then_time_and_is_handed_out_once() {
    let mut actor = attack();
    let other = actor.crowd.spawn();
    actor.crowd.play(other, actor.clip("a")).unwrap();
    let events = actor.events(0.25);
    assert_eq!(words(&actor.archive, &events), "open close open close");
    assert_eq!(Vec::from_iter(events.iter().map(|event| event.instance.slot())), [0, 0, 1, 1]);
    assert_eq!(actor.flush(), "");
}

#[test]
fn events_past_a_limit_go_on_waiting() {
    let mut actor = attack();
    actor.crowd.advance(0.25).unwrap();
    assert!(actor.crowd.take_events_up_to(0).is_empty());
    assert_eq!(words(&actor.archive, actor.crowd.take_events_up_to(1)), "open");
    assert_eq!(words(&actor.archive, actor.crowd.take_events_up_to(9)), "close");
}

#[test]
fn handlers_get_their_own_events_in_the_order_they_were_added() {
    let mut actor = attack();
    let mut handlers = Handlers::<Vec<u8>>::new(&actor.archive);
    for (name, mark) in [("finished", 3), ("open", 1), ("open", 2)] {
        handlers.on(name, move |log, _, _| log.push(mark)).unwrap();
    }
    let error = handlers.on("footstpe", |_, _, _| {}).unwrap_err();
    assert!(error.to_string().contains("footstep"), "{error}");

    let mut log = Vec::new();
    actor
        .crowd
        .advance_with(0.5, |crowd, event| handlers.dispatch(&mut log, crowd, event))
        .unwrap();
    assert_eq!(log, [1, 2, 3]);
}

#[test]
fn a_request_from_a_handler_applies_from_the_next_step() {
    let mut actor = attack();
    let rewind = |crowd: &mut Crowd, event: Event| {
        crowd.seek(event.instance, Time::ZERO, SeekMode::Silent).unwrap();
    };
    actor.crowd.advance_with(0.15, rewind).unwrap();
    assert_eq!(actor.crowd.player(actor.instance).unwrap().time, secs(0.15));
    assert_eq!(actor.step(0.1), "open");
}

#[test]
fn a_despawn_from_a_handler_drops_its_calls_and_requests_but_ends_its_span() {
    let mut actor = Actor::playing(|clips| _ = clips.clip("a").span(0.1..0.9, "x").call(0.2, "y"));
    let (clip, mut heard) = (actor.clip("a"), Vec::new());
    let handler = |crowd: &mut Crowd, event: Event| {
        heard.push(event);
        if event.kind == EventKind::SpanBegin {
            crowd.play(event.instance, clip).unwrap();
            crowd.despawn(event.instance).unwrap();
            crowd.spawn();
        }
    };
    actor.crowd.advance_with(0.5, handler).unwrap();
    assert_eq!(words(&actor.archive, &heard), "+x");
    assert_eq!(actor.steps(0.5), ["-x", ""]);
}

#[test]
fn reset_cancels_the_waiting_calls_of_that_instance_alone() {
    for by_playing in [false, true] {
        let mut actor = attack();
        let other = actor.crowd.spawn();
        actor.crowd.play(other, actor.clip("a")).unwrap();
        (0..9).for_each(|_| _ = actor.crowd.advance(Time::TICK).unwrap());
        if by_playing {
            actor.play("RESET");
        } else {
            actor.crowd.reset(actor.instance).unwrap();
        }
        let calls = actor.crowd.take_events().iter().filter(|e| e.kind == EventKind::Method);
        assert_eq!(Vec::from_iter(calls.map(|event| event.instance)), [other]);
    }
}

#[test]
fn a_full_queue_counts_what_it_drops_and_still_takes_ends() {
    let mut actor = Actor::playing(|clips| {
        clips.clip("a").span(0.1..0.6, "x").call(0.2, "y").span(0.3..0.4, "z").call(0.5, "w");
    });
    actor.settings().queue_limit = 2;
    let report = actor.crowd.advance(0.7).unwrap();
    assert_eq!((report.events, report.dropped_events), (3, 2));
    assert_eq!(actor.flush(), "+x y -x");
}
