//! Saving and loading each instance of a large crowd, while events and actions wait.

use throng::{
    Action, ActionChange, Archive, Crowd, Event, EventKind, Instance, LoopMode, Snapshot, Targets,
    Time,
};
use throng_bake::Builder;

const COUNT: usize = 3000;

fn archive() -> Archive {
    let mut clips = Builder::new();
    clips
        .clip("swing")
        .length(1.0)
        .loop_mode(LoopMode::Linear)
        .span(0.1..0.6, "hit")
        .call(0.2, "grunt");
    Archive::from_bytes(&clips.bake().unwrap().bytes).unwrap()
}

fn empty(archive: &Archive) -> Crowd {
    let mut crowd = Crowd::with_player(archive);
    crowd.bind(&Targets::new().value(".:glow", 0.0)).unwrap();
    crowd
}

/// Each instance has a span that the game knows of, a call that waits, a tween that is under way to
/// the number of its slot, and a timer that is new since the last step.
fn busy(archive: &Archive) -> (Crowd, Vec<Instance>) {
    let mut crowd = empty(archive);
    let (instances, glow) = (crowd.spawn_many(COUNT), crowd.property(".:glow").unwrap());
    for &instance in &instances {
        crowd.play(instance, archive.clip("swing").unwrap()).unwrap();
        let tween = Action::new(glow, instance.slot() as f32, Time::from_millis(500));
        crowd.start_action(instance, &tween).unwrap();
    }
    crowd.advance(0.15).unwrap();
    crowd.take_events();
    crowd.advance(0.1).unwrap();
    for &instance in instances.iter().rev() {
        crowd.start_action(instance, &Action::timer(Time::from_secs(9))).unwrap();
    }
    (crowd, instances)
}

fn saved(crowd: &Crowd, instance: Instance) -> Vec<u8> {
    let mut bytes = Vec::new();
    crowd.save_instance(instance, &mut bytes).unwrap();
    bytes
}

fn word(event: &Event) -> &'static str {
    match (event.kind, event.correction) {
        (EventKind::Method, false) => "call",
        (EventKind::SpanBegin, true) => "reopen",
        (EventKind::SpanEnd, true) => "cut",
        (EventKind::SpanEnd, false) => "end",
        (EventKind::Action { change: ActionChange::Started, .. }, _) => "start",
        (EventKind::Action { change: ActionChange::Completed, .. }, _) => "complete",
        _ => panic!("{event:?}"),
    }
}

/// Steps to past the end of the span and the tween, and returns each slot's events.
fn finish(crowd: &mut Crowd) -> Vec<String> {
    crowd.advance(0.5).unwrap();
    let mut words = vec![Vec::new(); COUNT];
    crowd.take_events().iter().for_each(|event| words[event.instance.slot()].push(word(event)));
    words.iter().map(|words| words.join(" ")).collect()
}

#[test]
fn thousands_of_instances_swap_their_events_and_actions() {
    let archive = archive();
    let (mut crowd, instances) = busy(&archive);
    let saves = Vec::from_iter(instances.iter().map(|&instance| saved(&crowd, instance)));
    // Loading three times leaves more replaced actions than live ones.
    for _ in 0..3 {
        for (&instance, bytes) in instances.iter().rev().zip(&saves) {
            crowd.load_instance(instance, bytes).unwrap();
        }
    }

    assert_eq!(finish(&mut crowd), ["cut reopen call end start complete"; COUNT]);
    let glow = crowd.values(crowd.property::<f32>(".:glow").unwrap()).unwrap();
    assert!(glow.iter().rev().enumerate().all(|(slot, &value)| value == slot as f32));
}

#[test]
fn loaded_actions_are_found_before_the_next_step_and_after_a_restore() {
    let archive = archive();
    let (mut crowd, instances) = busy(&archive);
    let timer = Action::timer(Time::from_secs(9));
    let ids = Vec::from_iter(instances.iter().map(|&it| crowd.start_action(it, &timer).unwrap()));
    for &instance in instances.iter().rev().step_by(2) {
        crowd.load_instance(instance, &saved(&crowd, instance)).unwrap();
    }
    let (mut copy, mut snapshot) = (empty(&archive), Snapshot::new());
    crowd.snapshot(&mut snapshot);
    copy.restore(&snapshot).unwrap();

    let whole_saves = [&mut crowd, &mut copy].map(|crowd| {
        for &id in &ids {
            crowd.pause_action(id).unwrap();
            assert!(crowd.action(id).unwrap().paused);
        }
        let mut bytes = Vec::new();
        crowd.save(&mut bytes);
        bytes
    });
    assert!(whole_saves[0] == whole_saves[1]);
}

#[test]
fn a_save_has_only_the_instances_own_undelivered_events() {
    let archive = archive();
    let (mut crowd, instances) = busy(&archive);
    saved(&crowd, instances[0]);
    crowd.take_events_up_to(COUNT / 2);
    crowd.despawn(instances[COUNT - 1]).unwrap();
    crowd.spawn();

    let mut other = empty(&archive);
    for (instance, target) in crowd.instances().zip(other.spawn_many(COUNT)) {
        other.load_instance(target, &saved(&crowd, instance)).unwrap();
    }
    let words = finish(&mut other);
    assert_eq!(words[..COUNT / 2], ["reopen end start complete"; COUNT / 2]);
    assert_eq!(words[COUNT / 2..COUNT - 1], ["reopen call end start complete"; COUNT / 2 - 1]);
    assert_eq!(words[COUNT - 1], "");
}

#[test]
fn an_instance_that_is_loaded_into_an_idle_one_saves_the_same_bytes() {
    let archive = archive();
    let ((crowd, instances), mut other) = (busy(&archive), empty(&archive));
    for (&instance, target) in instances.iter().zip(other.spawn_many(COUNT)) {
        let bytes = saved(&crowd, instance);
        other.load_instance(target, &bytes).unwrap();
        assert_eq!(saved(&other, target), bytes);
    }
}
