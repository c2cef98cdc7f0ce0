//! Job systems, and calls from several threads.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use throng_capi::*;

use crate::support::*;

const INSTANCES: usize = 1000;

/// A host whose `user` is a closure, which is given the count and a way to run a job.
type Scheduler<'a> = &'a dyn Fn(u32, &(dyn Fn(u32) + Sync));

unsafe extern "C" fn forward(user: *mut c_void, job: ThrongJob, batch: *mut c_void, count: u32) {
    let batch = batch.expose_provenance();
    let job = |index| unsafe { job(std::ptr::with_exposed_provenance_mut(batch), index) };
    unsafe { (*user.cast::<Scheduler<'_>>())(count, &job) };
}

fn host(crowd: Driven, scheduler: &Scheduler<'_>) {
    let user = std::ptr::from_ref(scheduler).cast_mut().cast();
    ok(unsafe { throng_crowd_set_job_system(crowd.0, Some(forward), user, 2) });
}

/// The save and the poses of a crowd after a step.
fn frame(opened: Opened, prepare: impl FnOnce(Driven)) -> (Vec<u8>, Vec<u8>) {
    let (crowd, speed) =
        (opened.crowd(Some("hero")), opened.in_hero(ThrongKind::Parameter, "speed"));
    let palette = opened.joints(ThrongSpace::Model, ThrongFormat::Rows, THRONG_STRIDE_PACKED);
    let speeds = Vec::from_iter(crowd.spawn(INSTANCES).iter().map(|it| it.slot as f32 / 999.0));
    ok(crowd.set(speed, EVERYONE, ThrongType::Float, &speeds));
    prepare(crowd);
    crowd.advance(0.5);
    let mut poses = vec![0; INSTANCES * 3 * 48];
    ok(crowd.pose(palette, EVERYONE, None, &mut poses));
    let save = crowd.save();
    ok(throng_crowd_destroy(crowd.0));
    ok(throng_palette_destroy(palette));
    (save, poses)
}

#[test]
fn results_are_the_same_wherever_the_work_is_done() {
    let (opened, jobs) = (Opened::new(), AtomicU32::new(0));
    let scheduler: Scheduler<'_> = &|count, job| {
        jobs.fetch_add(count, Ordering::Relaxed);
        thread::scope(|scope| (0..count).for_each(|index| _ = scope.spawn(move || job(index))));
    };
    let alone = frame(opened, |_| {});
    assert!(frame(opened, |crowd| host(crowd, &scheduler)) == alone);
    assert_eq!(jobs.load(Ordering::Relaxed), 16);

    for threads in [ThrongThreads::Pool, ThrongThreads::Caller] {
        let instead = |crowd: Driven| {
            host(crowd, &scheduler);
            ok(unsafe { throng_crowd_set_threads(crowd.0, known(threads)) });
        };
        assert!(frame(opened, instead) == alone);
    }
    assert_eq!(jobs.load(Ordering::Relaxed), 16);
}

#[test]
fn threads_share_an_archive_while_handles_come_and_go() {
    let opened = Opened::new();
    let alone = frame(opened, |_| {});
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..20).for_each(|_| assert!(frame(opened, |_| {}) == alone)));
        }
    });
}

#[test]
fn a_crowd_in_a_call_refuses_another_and_survives_being_destroyed() {
    let crowd = Opened::new().crowd(Some("hero"));
    let advance = move || unsafe { throng_crowd_advance(crowd.0, 0.1, null_mut(), 0) };
    let statuses = std::cell::Cell::new(None);
    let meddler: Scheduler<'_> = &|count, job| {
        let elsewhere = thread::spawn(advance).join().unwrap();
        statuses.set(Some([advance(), elsewhere, throng_crowd_destroy(crowd.0)]));
        (0..count).for_each(job);
    };
    crowd.spawn(INSTANCES);
    host(crowd, &meddler);
    ok(advance());
    assert_eq!(statuses.get(), Some([ThrongStatus::Busy, ThrongStatus::Busy, ThrongStatus::Ok]));
    assert_eq!(advance(), ThrongStatus::BadHandle);
}

#[test]
fn each_thread_has_its_own_message() {
    let fail = |bits| throng_archive_verify(ThrongArchive { bits });
    assert_refused(fail(0), ThrongStatus::BadHandle, "the handle 0 ");
    let elsewhere = thread::spawn(move || (message(), fail(u64::MAX))).join().unwrap();
    assert_eq!(elsewhere, (String::new(), ThrongStatus::BadHandle));
    assert!(message().contains("the handle 0 "));
}
