//! Inertialization takes memory only for the instances that are posed, and reuses it.

#[path = "common/cast.rs"]
mod cast;

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use throng::{Archive, Crowd, Instance, Palette, PoseBuffer, Posing, Selection, Threads, Time};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const INSTANCES: usize = 20_000;
const POSED: usize = INSTANCES / 5;
/// In each frame, one instance in so many makes a cut that takes six frames to settle.
const CUT_EVERY: usize = 100;

struct Scene {
    crowd: Crowd,
    instances: Vec<Instance>,
    is_inertialized: bool,
    palette: Palette,
    out: PoseBuffer,
    frame: usize,
}

/// In bytes for each instance.
#[derive(Debug)]
struct Memory {
    reported: usize,
    held: usize,
}

impl Scene {
    fn new(archive: &Archive, is_inertialized: bool) -> Self {
        let (mut crowd, palette) = (Crowd::with_player(archive), Palette::model_space(archive));
        crowd.set_threads(Threads::Caller);
        if is_inertialized {
            crowd.enable_inertialization();
        }
        let instances = crowd.spawn_many(INSTANCES);
        Self { crowd, instances, is_inertialized, out: palette.buffer(POSED), palette, frame: 0 }
    }

    /// Runs a second in which `count` instances are posed, starting with the `first`.
    fn run(&mut self, first: usize, count: usize) {
        let clips = ["walk", "run"].map(|name| self.crowd.archive().clip(name).unwrap());
        for _ in 0..60 {
            for &instance in self.instances[self.frame % CUT_EVERY..].iter().step_by(CUT_EVERY) {
                self.crowd.play(instance, clips[self.frame / CUT_EVERY % 2]).unwrap();
                if self.is_inertialized && self.crowd.is_active(instance).unwrap() {
                    self.crowd.inertialize(instance, 0.1).unwrap();
                }
            }
            self.crowd.advance(Time::TICK).unwrap();
            self.crowd.flush_events(|_, _| {});
            let posed = Selection::Compacted(&self.instances[first..][..count]);
            self.crowd.pose(Posing::new(&self.palette).of(posed), &mut self.out).unwrap();
            self.frame += 1;
        }
    }
}

/// How much more memory a crowd takes with inertialization than without, once it has done `work`.
fn cost(archive: &Archive, work: impl Fn(&mut Scene)) -> Memory {
    let [plain, inertialized] = [false, true].map(|is_inertialized| {
        let region = Region::new(ALLOCATOR);
        let mut scene = Scene::new(archive, is_inertialized);
        work(&mut scene);
        let change = region.change();
        let held = (change.bytes_allocated - change.bytes_deallocated) / INSTANCES;
        Memory { reported: scene.crowd.bytes_per_instance(), held }
    });
    Memory {
        reported: inertialized.reported - plain.reported,
        held: inertialized.held - plain.held,
    }
}

/// One test, because the counter would see any other that ran beside it.
#[test]
fn only_posed_instances_pay() {
    // Baking on one thread leaves no worker to free memory while it is being counted.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let archive = pool.install(cast::archive);

    let unposed = cost(&archive, |scene| scene.run(0, 0));
    assert_eq!((unposed.reported, unposed.held), (0, 0));

    let posed = cost(&archive, |scene| scene.run(0, POSED));
    assert!(posed.held * INSTANCES / POSED < 500, "{posed:?}");
    assert!(posed.reported.abs_diff(posed.held) <= posed.held / 10, "{posed:?}");

    // Instances that come into view reuse what others have left, so three lots take less than two.
    let in_turn = cost(&archive, |scene| {
        for first in [0, POSED, 2 * POSED] {
            scene.run(first, POSED);
            scene.run(0, 0);
        }
    });
    assert!(in_turn.held < posed.held * 3 / 2, "{in_turn:?}, {posed:?}");

    // That holds too if a game deactivates those who leave, which stops their time.
    let deactivated = cost(&archive, |scene| {
        for first in [0, POSED, 2 * POSED] {
            scene.run(first, POSED);
            for &instance in &scene.instances[first..][..POSED] {
                scene.crowd.set_active(instance, false).unwrap();
            }
            scene.run(0, 0);
            scene.run(0, 0);
        }
    });
    assert!(deactivated.held < posed.held * 3 / 2, "{deactivated:?}, {posed:?}");
}
