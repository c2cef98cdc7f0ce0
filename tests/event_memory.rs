//! The memory that events take is bounded, and is given back after a long step.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use throng::{Archive, Crowd, LoopMode, Threads, Time};
use throng_bake::Builder;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const MEGABYTE: usize = 1 << 20;

fn archive() -> Archive {
    let mut clips = Builder::new();
    clips.clip("walk").loop_mode(LoopMode::Linear).call(0.25, "left").call(0.75, "right");
    let busy = clips.clip("busy").length(1.0);
    (0..16).fold(busy, |clip, key| clip.call(f64::from(key) / 16.0, "spark"));
    clips.clip("lead").length(1.0).loop_mode(LoopMode::Linear).play_on(0.0, "Prop", "busy");
    clips.clip("again").length(0.01).next("again");
    Archive::from_bytes(&clips.bake().unwrap().bytes).unwrap()
}

/// 10,000 instances that play a clip, each with a child if that is `lead`.
fn playing(archive: &Archive, clip: &str) -> Crowd {
    let mut crowd = Crowd::with_player(archive);
    crowd.set_threads(Threads::Caller);
    for instance in crowd.spawn_many(10_000) {
        crowd.play(instance, archive.clip(clip).unwrap()).unwrap();
        if clip == "lead" {
            let child = crowd.spawn();
            crowd.attach(instance, archive.name("Prop").unwrap(), child).unwrap();
        }
    }
    crowd.advance(Time::TICK).unwrap();
    crowd.take_events();
    crowd
}

/// In megabytes: all that has been asked for, and what is still held.
fn used(region: &Region<'_, System>) -> (usize, usize) {
    let change = region.change();
    let held = change.bytes_allocated.saturating_sub(change.bytes_deallocated);
    (change.bytes_allocated / MEGABYTE, held / MEGABYTE)
}

/// One test, because the counter would see any other that ran beside it.
#[test]
fn events_take_bounded_memory() {
    let archive = archive();
    // Unbounded, each would gather six million keys or more.
    for (clip, most) in [("walk", 300), ("lead", 700)] {
        let (mut crowd, region) = (playing(&archive, clip), Region::new(ALLOCATOR));
        let report = crowd.advance(300.0).unwrap();
        let asked = used(&region).0;
        assert!(report.events > 500_000 && asked < most, "{clip}: {asked} MB, {report:?}");
        assert_eq!(crowd.take_events().len(), report.events);
        crowd.advance(Time::TICK).unwrap();
        let held = used(&region).1;
        assert!(held < 4, "{clip}: {held} MB are kept");
    }

    // A backlog that stays within the room for four events each needs no more.
    let (mut crowd, mut waiting) = (playing(&archive, "walk"), 0);
    let region = Region::new(ALLOCATOR);
    for _ in 0..40 {
        waiting += crowd.advance(0.5).unwrap().events;
        waiting -= crowd.take_events_up_to(waiting.saturating_sub(29_000)).len();
    }
    assert_eq!(
        (waiting, region.change().allocations, region.change().reallocations),
        (29_000, 0, 0)
    );

    // Ends may pass the limit, but not for ever in a game that takes no events.
    let mut crowd = playing(&archive, "again");
    crowd.event_settings_mut().queue_limit = 1000;
    let queued = Vec::from_iter((0..110).map(|_| crowd.advance(Time::TICK).unwrap().events));
    assert_eq!((queued[0], queued[100], queued[109]), (10_000, 10_000, 0));
}
