//! The README's frame allocates nothing, on the default pool and from the program's own thread.

#[path = "common/cast.rs"]
mod cast;

use std::alloc::System;
use std::process::Command;
use std::time::Duration;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use throng::{Crowd, Palette, Threads, Time};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// One test, because the global pool and the allocator's counts are the whole process's.
#[test]
fn a_steady_frame_allocates_nothing() {
    assert_eq!(Threads::join_pool(), rayon::current_num_threads() > 1);
    let archive = cast::archive();
    let (graph, palette) = (archive.graph("busy").unwrap(), Palette::model_space(&archive));
    let (mut crowd, mut out) = (Crowd::new(&graph), palette.buffer(2000));
    crowd.spawn_many(2000);
    let mut frame = || {
        crowd.advance(Time::TICK).unwrap();
        crowd.pose(&palette, &mut out).unwrap();
        crowd.flush_events(|_, _| {});
    };
    // A worker allocates once, when it first looks for work.
    rayon::broadcast(|_| rayon::yield_now());
    frame();

    let region = Region::new(ALLOCATOR);
    (0..300).for_each(|_| frame());
    let change = region.change();
    assert_eq!((change.allocations, change.reallocations), (0, 0));

    let is_in_pool = std::thread::spawn(Threads::join_pool).join().unwrap();
    assert!(!is_in_pool, "the pool has started, so another thread cannot join it");

    // This thread's waiting must not hold up another's work in the pool.
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(rayon::join(|| 1, || 2)));
    assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok((1, 2)));

    if rayon::current_num_threads() > 1 {
        let mut again = Command::new(std::env::current_exe().unwrap());
        let with_one = again.env("RAYON_NUM_THREADS", "1").output().unwrap();
        assert!(with_one.status.success(), "{}", String::from_utf8_lossy(&with_one.stdout));
    }
}
