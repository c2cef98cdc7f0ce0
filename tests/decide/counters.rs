//! What a crowd counts of its own work.

use std::time::Duration;

use throng::{
    Counter, Counters, Crowd, Layer, Palette, Record, Selection, Sharing, Stage, Threads, Time,
};

use crate::cast;

const INSTANCES: usize = 300;

/// Returns how many events the step reported.
fn frame(crowd: &mut Crowd) -> usize {
    let palette = Palette::model_space(crowd.archive());
    let events = crowd.advance(Time::from_millis(400)).unwrap().events;
    crowd.pose(&palette, &mut palette.buffer(crowd.slot_count())).unwrap();
    crowd.morph_weights(Selection::All, &mut vec![0.0; 2 * crowd.slot_count()]).unwrap();
    crowd.records(Selection::All, &mut vec![Record::default(); crowd.slot_count()]).unwrap();
    let everyone: Vec<_> = crowd.instances().collect();
    crowd.share(&everyone, &mut Sharing::new(Time::TICK, 0.1).unwrap()).unwrap();
    crowd.flush_events(|_, _| {});
    events
}

/// Every other instance blends two clips, and the rest play one.
fn layered() -> Crowd {
    let archive = cast::archive();
    let layers = ["walk", "run"].map(|name| Layer::new(archive.clip(name).unwrap()));
    let mut crowd = Crowd::with_layers(&archive, 2);
    for instance in crowd.spawn_many(INSTANCES) {
        crowd.set_layers(instance, &layers[..=instance.slot() % 2]).unwrap();
    }
    crowd
}

#[test]
fn counts_leave_out_vacant_slots_on_any_threads() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for threads in [Threads::Caller, Threads::Pool] {
        let mut crowd = layered();
        crowd.set_threads(threads.clone());
        crowd.set_counting(true);
        let blending = crowd.instances().nth(1).unwrap();
        crowd.despawn(blending).unwrap();
        let events = pool.install(|| frame(&mut crowd) + frame(&mut crowd));

        let counters = crowd.take_counters();
        let count = |count| counters.count(count) as usize;
        let bytes = Palette::model_space(crowd.archive()).stride();
        assert_eq!(count(Counter::Instances), 2 * (INSTANCES - 1));
        assert_eq!(count(Counter::Samples), 2 * (INSTANCES * 3 / 2 - 2));
        assert_eq!(count(Counter::BytesWritten), 2 * (INSTANCES - 1) * bytes);
        assert_eq!(count(Counter::Events), events);
        assert!(events > INSTANCES);
    }
}

#[test]
fn a_graph_counts_its_transitions_and_both_sides_of_a_fade() {
    let graph = cast::archive().graph("busy").unwrap();
    let mut crowd = Crowd::new(&graph);
    let instances = crowd.spawn_many(INSTANCES);
    for &instance in &instances[..70] {
        crowd.set(instance, graph.parameter("jump").unwrap(), true).unwrap();
    }
    crowd.set_counting(true);
    crowd.advance(Time::TICK).unwrap();
    crowd.advance(Time::TICK).unwrap();
    let palette = Palette::model_space(crowd.archive());
    crowd.pose(&palette, &mut palette.buffer(INSTANCES)).unwrap();

    let counters = crowd.take_counters();
    assert_eq!(counters.count(Counter::Transitions), 70);
    assert_eq!(counters.count(Counter::Samples), INSTANCES as u64 + 70);
}

#[test]
fn the_parts_of_a_step_on_one_thread_lie_within_it() {
    let mut crowd = layered();
    crowd.set_threads(Threads::Caller);
    crowd.set_counting(true);
    // Several frames, so that a part that was carried over from one to the next would show.
    for _ in 0..20 {
        frame(&mut crowd);
    }
    let counters = crowd.take_counters();
    for &stage in Stage::ALL {
        assert_ne!(counters.time(stage), Duration::ZERO, "{stage:?}");
    }
    let parts = [Stage::Decide, Stage::Values, Stage::RootMotion, Stage::Cues, Stage::Gather];
    let sum: Duration = parts.map(|stage| counters.time(stage)).iter().sum();
    assert!(sum <= counters.time(Stage::Advance));
}

#[test]
fn counters_are_kept_only_while_on_and_until_taken() {
    let mut crowd = layered();
    frame(&mut crowd);
    assert_eq!(crowd.take_counters(), Counters::default());

    crowd.set_counting(true);
    frame(&mut crowd);
    crowd.set_counting(true);
    assert_eq!(crowd.take_counters().count(Counter::Instances), INSTANCES as u64);
    assert_eq!(crowd.take_counters(), Counters::default());

    crowd.set_counting(false);
    frame(&mut crowd);
    assert_eq!(crowd.take_counters(), Counters::default());
}
