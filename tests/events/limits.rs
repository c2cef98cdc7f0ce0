//! What a crowd delivers when it fires more than its limits allow.

use std::collections::HashSet;

use rayon::ThreadPoolBuilder;
use throng::{Action, ActionChange, Archive, Crowd, EventKind, Instance, LoopMode, Snapshot, Time};

use crate::support::{Actor, bake, secs};

fn playing(archive: &Archive, instances: usize) -> (Crowd, Vec<Instance>) {
    let mut crowd = Crowd::with_player(archive);
    let everyone = crowd.spawn_many(instances);
    everyone.iter().for_each(|&it| crowd.play(it, archive.clip("a").unwrap()).unwrap());
    (crowd, everyone)
}

/// Takes the events, and counts those of a kind for each slot.
fn heard(crowd: &mut Crowd, wanted: impl Fn(EventKind) -> bool) -> Vec<usize> {
    let mut counts = vec![0; crowd.slot_count()];
    crowd.flush_events(|_, event| counts[event.instance.slot()] += usize::from(wanted(event.kind)));
    counts
}

fn ticking() -> Archive {
    bake(|clips| _ = clips.clip("a").length(0.1).loop_mode(LoopMode::Linear).call(0.05, "tick"))
}

#[test]
fn the_default_limit_grows_with_the_crowd() {
    let (mut crowd, _) = playing(&ticking(), 270_000);
    assert_eq!(crowd.advance(0.4).unwrap().dropped_events, 0);
    assert!(heard(&mut crowd, |_| true).iter().all(|&count| count == 4));
}

#[test]
fn a_full_queue_takes_the_ends_of_clips_and_actions() {
    let (mut crowd, everyone) = playing(&bake(|clips| _ = clips.clip("a").call(0.5, "x")), 10);
    crowd.event_settings_mut().queue_limit = 0;
    for &instance in &everyone {
        let [_, cut] = [(); 2].map(|()| crowd.start_action(instance, &Action::timer(secs(1.0))));
        crowd.stop_action(cut.unwrap()).unwrap();
        let endless = Action::timer(secs(0.1)).with_loop_mode(LoopMode::Linear);
        crowd.start_action(instance, &endless).unwrap();
    }
    crowd.advance(1.0).unwrap();
    let mut ends = vec![Vec::new(); 10];
    for event in crowd.take_events() {
        ends[event.instance.slot()].push(match event.kind {
            EventKind::Action { change, .. } => format!("{change:?}"),
            kind => format!("{kind:?}"),
        });
    }
    assert_eq!(ends, vec![["Stopped", "Finished", "Completed"]; 10]);
}

#[test]
fn a_step_that_overflows_leaves_a_share_for_every_slot_on_any_number_of_threads() {
    let archive = ticking();
    let [one, seven] = [1, 7].map(|threads| {
        let (mut crowd, everyone) = playing(&archive, 1000);
        crowd.event_settings_mut().queue_limit = 20_000;
        let timer = Action::timer(secs(0.1)).with_loop_mode(LoopMode::Linear);
        everyone.iter().for_each(|&it| _ = crowd.start_action(it, &timer).unwrap());
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let report = pool.install(|| crowd.advance(30.0)).unwrap();
        assert_eq!((report.events, report.dropped_events), (20_000, 601_000 - 20_000));

        let mut snapshot = Snapshot::new();
        crowd.snapshot(&mut snapshot);
        let calls = heard(&mut crowd, |kind| kind == EventKind::Method);
        crowd.restore(&snapshot).unwrap();
        let is_lap =
            |kind| matches!(kind, EventKind::Action { change: ActionChange::Completed, .. });
        [calls, heard(&mut crowd, is_lap)]
    });
    assert!(one.iter().flatten().all(|&count| count > 0));
    assert!(one == seven);
}

#[test]
fn one_busy_instance_may_use_the_room_that_others_leave() {
    let (mut crowd, everyone) = playing(&ticking(), 10_000);
    crowd.set_time_scale(everyone[5], 1000.0).unwrap();
    assert_eq!(crowd.advance(0.1).unwrap().dropped_events, 0);
    assert_eq!(heard(&mut crowd, |_| true)[4..7], [1, 1000, 1]);
}

#[test]
fn a_span_ends_in_the_step_that_leaves_it_though_keys_are_dropped() {
    // The last key that is kept begins a span.
    let mut actor = Actor::playing(|clips| {
        let clip = clips.clip("a").length(0.1).loop_mode(LoopMode::Linear);
        clip.span(0.02..0.04, "x").call(0.06, "y");
    });
    let words = actor.step(300.0);
    assert_eq!([words.matches("+x").count(), words.matches("-x").count()], [342; 2]);
}

#[test]
fn the_budget_holds_for_sounds_of_unknown_length() {
    let archive = bake(|clips| {
        _ = clips.clip("a").length(0.5).loop_mode(LoopMode::Linear).sound(0.0, "step")
    });
    // A lone instance has more voices than its polyphony, before it has more than the budget.
    for (instances, budget) in [(200, 8), (1, 100)] {
        let (mut crowd, everyone) = playing(&archive, instances);
        everyone
            .iter()
            .for_each(|&it| crowd.set_time_scale(it, 1.0 + it.slot() as f32 / 99.0).unwrap());
        crowd.event_settings_mut().voice_budget = Some(budget);
        let (mut voices, mut bytes) = (HashSet::new(), Vec::new());
        let mut listen = |crowd: &mut Crowd| {
            let mut started = 0;
            crowd.flush_events(|_, event| match event.kind {
                EventKind::AudioStart { voice, duration: None, .. } => {
                    started += usize::from(voices.insert(voice));
                }
                EventKind::AudioStop { voice, .. } => assert!(voices.remove(&voice)),
                kind => panic!("{kind:?}"),
            });
            (started, voices.len())
        };
        for _ in 0..20 {
            let mut started = 0;
            for _ in 0..12 {
                crowd.advance(Time::from_millis(100)).unwrap();
                let (new, playing) = listen(&mut crowd);
                assert!(playing <= budget, "{playing} voices");
                started += new;
            }
            // Old voices give way, but not before they have been heard.
            assert!((1..=2 * budget).contains(&started), "{started} starts");
            crowd.save(&mut bytes);
            crowd.load(&bytes).unwrap();
        }
        everyone.into_iter().for_each(|it| crowd.despawn(it).unwrap());
        assert_eq!(listen(&mut crowd), (0, 0));
    }
}

#[test]
fn a_restore_shares_a_full_queue_as_the_crowd_did() {
    let (mut crowd, everyone) = playing(&ticking(), 2);
    for _ in 0..20 {
        crowd.start_action(everyone[0], &Action::timer(secs(0.01))).unwrap();
    }
    crowd.advance(0.02).unwrap();
    crowd.take_events();
    crowd.event_settings_mut().queue_limit = 8;
    let mut snapshot = Snapshot::new();
    crowd.snapshot(&mut snapshot);
    for _ in 0..2 {
        assert_eq!(crowd.advance(0.4).unwrap().dropped_events, 0);
        assert_eq!(heard(&mut crowd, |_| true), [4, 4]);
        crowd.restore(&snapshot).unwrap();
    }
}
