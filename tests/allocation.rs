//! A steady frame allocates nothing, on any thread.

#[path = "decide/cast.rs"]
mod cast;

use std::alloc::System;
use std::hint::black_box;
use std::sync::Barrier;

use rayon::ThreadPoolBuilder;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, Stats, StatsAlloc};
use throng::{Archive, Crowd, Instance, Layer, Palette, RootMotion, Threads, Time};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const INSTANCES: usize = 1001;
const FRAMES: usize = 150;

/// What every thread of the process asked of the allocator while `work` ran.
fn counted(work: impl FnOnce()) -> Stats {
    let region = Region::new(ALLOCATOR);
    work();
    region.change()
}

/// Runs one frame to warm up, and then counts. Returns how many transitions fired.
fn assert_steady(
    mut crowd: Crowd,
    threads: Threads,
    steer: impl Fn(&mut Crowd, Instance, usize),
) -> usize {
    crowd.set_threads(threads);
    let instances = crowd.spawn_many(INSTANCES);
    let palette = Palette::model_space(crowd.archive());
    let mut matrices = palette.buffer(INSTANCES);
    let mut weights = vec![0.0; INSTANCES * crowd.archive().morph_targets()];
    let (mut events, mut transitions) = (0, 0);
    let mut frame = |number: usize| {
        for &instance in &instances {
            steer(&mut crowd, instance, number + instance.slot());
        }
        transitions += crowd.advance(Time::TICK).unwrap().transitions;
        crowd.pose(&palette, &mut matrices).unwrap();
        crowd.morph_weights(&mut weights).unwrap();
        crowd.flush_events(|_, _| events += 1);
    };

    frame(0);
    assert_eq!(counted(|| (1..FRAMES).for_each(frame)), Stats::default(), "on {threads:?}");
    assert!(events > 4 * INSTANCES);
    assert!(crowd.root_motion().iter().all(|motion| *motion != RootMotion::NONE));
    assert!(weights.iter().any(|&weight| weight != 0.0));
    transitions
}

fn assert_a_graph_is_steady(archive: &Archive, threads: Threads) {
    let graph = archive.graph("busy").unwrap();
    let speed = graph.parameter("speed").unwrap();
    let [jump, roll] = ["jump", "roll"].map(|name| graph.parameter(name).unwrap());
    let transitions = assert_steady(Crowd::new(&graph), threads, |crowd, instance, beat| {
        crowd.column_mut(speed).unwrap()[instance.slot()] = (beat % 50) as f32 / 10.0;
        // A flurry of interrupted fades, and then calm.
        crowd.set(instance, jump, matches!(beat % 120, 0 | 4 | 8)).unwrap();
        crowd.set(instance, roll, matches!(beat % 120, 2 | 6 | 10)).unwrap();
    });
    assert!(transitions > 6 * INSTANCES);
}

fn assert_layers_are_steady(archive: &Archive, threads: Threads) {
    let clips = ["walk", "run"].map(|name| Layer::new(archive.clip(name).unwrap()));
    assert_steady(Crowd::with_layers(archive, 2), threads, |crowd, instance, beat| {
        let mut layers = clips;
        for (layer, playing) in layers.iter_mut().zip(crowd.layers(instance).unwrap()) {
            *layer = playing.with_weight((1 + beat % 10) as f32 / 20.0);
        }
        crowd.set_layers(instance, &layers).unwrap();
    });
}

/// One test, because the counter would see any other that ran beside it.
#[test]
fn steady_frames_allocate_nothing() {
    let pool = ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let archive = pool.install(cast::archive);

    // The barrier makes the other worker steal, which allocates the first time that it does so.
    let barrier = Barrier::new(2);
    let on_both_workers = |work: &(dyn Fn() + Sync)| _ = rayon::join(work, work);
    pool.install(|| {
        on_both_workers(&|| _ = barrier.wait());
        let allocate = || drop(black_box(Box::new(barrier.wait())));
        assert_eq!(counted(|| on_both_workers(&allocate)).allocations, 2, "the counter is blind");
    });

    for assert_steady in [assert_a_graph_is_steady, assert_layers_are_steady] {
        assert_steady(&archive, Threads::Caller);
        pool.install(|| assert_steady(&archive, Threads::Pool));
    }
}
