//! Commands for voices, and the limits on them.

use throng::{Event, EventKind, LoopMode, SeekMode, Targets, Time};
use throng_bake::Sound;

use crate::support::{Actor, assert_near, secs, words};

/// Plays `hum`, which is half a second long, at a time of a clip of 0.4 s.
fn humming(at: f64, hum: Sound) -> Actor {
    let actor = Actor::playing(|clips| {
        clips.clip("a").length(0.4).sound(at, hum);
        clips.clip("b").loop_mode(LoopMode::Linear);
    });
    actor.bound(Targets::new().sound("hum", secs(0.5)))
}

fn gain(events: &[Event]) -> f32 {
    match *events {
        [
            Event {
                kind: EventKind::AudioStart { gain, .. } | EventKind::AudioGain { gain, .. },
                ..
            },
        ] => gain,
        _ => panic!("{events:?} is not one gain"),
    }
}

#[test]
fn a_voice_starts_on_its_tick_and_stops_when_the_player_finishes_or_stops() {
    assert_eq!(humming(0.1, "hum".into()).log(60, Time::TICK), ["6:+hum", "24:-hum finished"]);

    let mut actor = humming(0.1, "hum".into());
    assert_eq!([actor.step(0.2), actor.stop()], ["+hum", "-hum"]);
}

#[test]
fn a_voice_lasts_its_sound_less_both_offsets() {
    let mut actor = humming(0.1, Sound::new("hum").offsets(0.1, 0.2));
    assert_eq!(actor.log(23, Time::TICK), ["6:+hum", "18:-hum"]);
}

#[test]
fn a_seek_restarts_a_covering_sound_part_way() {
    let mut actor = humming(0.1, Sound::new("hum").offsets(0.05, 0.1));
    actor.step(0.1);
    actor.crowd.seek(actor.instance, secs(0.2), SeekMode::LastKey).unwrap();
    let events = actor.crowd.take_events().to_vec();
    assert_eq!(words(&actor.archive, &events), "-hum +hum");
    let EventKind::AudioStart { offset, duration, .. } = events[1].kind else { unreachable!() };
    assert_eq!((offset, duration), (secs(0.15), Some(secs(0.25))));

    let mut actor = humming(0.1, Sound::new("hum").offsets(0.2, 0.2));
    assert_eq!(actor.seek(0.3, SeekMode::LastKey), "", "it would be over by then");
}

#[test]
fn gain_follows_a_fade_out_and_the_voice_stops_with_it() {
    let mut actor = humming(0.0, Sound::new("hum").volume(0.8));
    assert_near(gain(&actor.events(0.05)), 0.8);
    actor.fade("b", 0.2);
    for expected in [0.6, 0.4, 0.2] {
        assert_near(gain(&actor.events(0.05)), expected);
    }
    assert_eq!(actor.step(0.05), "-hum");
}

#[test]
fn a_voice_that_starts_a_fade_in_outlives_steps_of_zero() {
    let mut actor = humming(0.0, "hum".into());
    actor.play("b");
    actor.fade("a", 0.2);
    assert_eq!(actor.steps(0.0), ["+hum", ""]);
    assert_near(gain(&actor.events(0.05)), 0.25);
}

#[test]
fn an_unblended_voice_keeps_its_gain_and_plays_out() {
    let mut actor = humming(0.1, Sound::new("hum").volume(0.8).unblended());
    actor.step(0.0);
    actor.fade("b", 0.2);
    assert_near(gain(&actor.events(0.1)), 0.8);
    assert_eq!(actor.log(9, 0.1), ["5:-hum"]);
}

#[test]
fn each_target_has_32_voices_and_further_starts_are_counted() {
    let actor = Actor::playing(|clips| {
        let clip = clips.clip("a").length(0.01).loop_mode(LoopMode::Linear);
        clip.sound(0.005, "hum").sound(0.005, Sound::new("hum").on("Feet"));
    });
    let mut actor = actor.bound(Targets::new().node("Feet").sound("hum", secs(9.0)));
    let report = actor.crowd.advance(0.4).unwrap();
    assert_eq!((report.events, report.refused_voices), (64, 16));
}

#[test]
fn stopping_a_player_leaves_the_voices_of_others() {
    let mut actor = humming(0.1, "hum".into());
    let other = actor.crowd.spawn();
    actor.crowd.play(other, actor.clip("a")).unwrap();
    let EventKind::AudioStart { voice, .. } = actor.events(0.1)[1].kind else { unreachable!() };
    actor.crowd.stop(other).unwrap();
    let kinds = Vec::from_iter(actor.crowd.take_events().iter().map(|event| event.kind));
    assert!(matches!(kinds[..], [EventKind::AudioStop { voice: it, .. }] if it == voice));
}

#[test]
fn the_budget_keeps_the_most_audible_voices_and_the_older_on_a_tie() {
    let mut actor = humming(0.1, "hum".into());
    let (clip, others) = (actor.clip("a"), actor.crowd.spawn_many(4));
    actor.settings().voice_budget = Some(2);
    actor.crowd.audibility_mut().copy_from_slice(&[0.1, 0.9, 0.5, 0.5, 0.7]);
    let slots = |events: &[Event]| Vec::from_iter(events.iter().map(|event| event.instance.slot()));

    others[..3].iter().for_each(|&other| actor.crowd.play(other, clip).unwrap());
    let report = actor.crowd.advance(0.1).unwrap();
    assert_eq!((report.events, report.refused_voices), (2, 2));
    assert_eq!(slots(actor.crowd.take_events()), [1, 2]);

    actor.crowd.play(others[3], clip).unwrap();
    let events = actor.events(0.1);
    assert_eq!((words(&actor.archive, &events), slots(&events)), ("+hum -hum".into(), vec![4, 2]));
}

#[test]
fn silence_of_any_kind_ranks_alike_so_the_older_voice_stays() {
    for silences in [[-0.0, 0.0], [0.0, -0.0], [f32::NAN, 0.0], [-1.0, 0.0]] {
        let mut actor = humming(0.1, "hum".into());
        let (clip, younger) = (actor.clip("a"), actor.crowd.spawn());
        actor.crowd.play(younger, clip).unwrap();
        actor.settings().voice_budget = Some(1);
        actor.crowd.audibility_mut().copy_from_slice(&silences);
        let heard = Vec::from_iter(actor.events(0.1).iter().map(|event| event.instance.slot()));
        assert_eq!(heard, [0], "{silences:?}");
    }
}
