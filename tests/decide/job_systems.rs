//! A game's own job system gets the work, and however it behaves the results are the same.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use throng::{
    Archive, Budget, Crowd, Error, Instance, JobSystem, Palette, PoseMemory, Posing, Record,
    Selection, Snapshot, Threads, Tier, Tiers,
};

use crate::cast;

const FRAMES: usize = 4;
/// Advancing, posing, posing into a memory, and writing that out. A frame that has many events makes
/// one more, to write them.
const PASSES: usize = 4;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Runs jobs in some way, and notes how many it was given each time.
struct Host {
    way: fn(usize, Job<'_>),
    counts: Mutex<Vec<usize>>,
}

impl JobSystem for Host {
    fn parallel_for(&self, count: usize, job: Job<'_>) {
        self.counts.lock().unwrap().push(count);
        (self.way)(count, job);
    }
}

fn a_thread_each(count: usize, job: Job<'_>) {
    thread::scope(|scope| (0..count).for_each(|index| _ = scope.spawn(move || job(index))));
}

fn backwards(count: usize, job: Job<'_>) {
    (0..count).rev().for_each(job);
}

fn all_on_every_thread(count: usize, job: Job<'_>) {
    a_thread_each(3, &|_| (0..count).for_each(job));
}

fn every_other(count: usize, job: Job<'_>) {
    (0..count).step_by(2).for_each(job);
}

fn only_out_of_range(count: usize, job: Job<'_>) {
    [count, count + 1, 60, usize::MAX].into_iter().for_each(job);
}

/// Every result of a few frames, which between them make each kind of job.
fn play(archive: &Archive, instances: usize, threads: Threads) -> Vec<(Vec<u8>, String)> {
    let graph = archive.graph("busy").unwrap();
    let (mut crowd, speed) = (Crowd::new(&graph), graph.parameter::<f32>("speed").unwrap());
    crowd.set_threads(threads);
    let reversed = Vec::from_iter(crowd.spawn_many(instances).into_iter().rev());
    let speeds = crowd.column_mut(speed).unwrap().iter_mut();
    speeds.zip(0..).for_each(|(speed, slot)| *speed = (slot % 41) as f32 / 10.0);

    let (palette, mut memory) = (Palette::model_space(archive), PoseMemory::new(1));

    let frame = |_| {
        crowd.advance(0.3).unwrap();
        let mut poses = vec![0_u8; 2 * instances * palette.stride()];
        let (at_slots, in_list) = poses.split_at_mut(instances * palette.stride());
        crowd.pose(&palette, at_slots).unwrap();
        let listed = Posing::new(&palette).of(Selection::Compacted(&reversed));
        crowd.pose(listed.staggered(&mut memory), in_list).unwrap();
        let mut events = Vec::new();
        crowd.flush_events(|_, event| events.push(event));
        (poses, format!("{events:?} {:?} {:?}", crowd.root_motion(), crowd.transitions()))
    };
    (0..FRAMES).map(frame).collect()
}

/// How many jobs the host was given each time.
#[track_caller]
fn assert_hosted(instances: usize, workers: usize, way: fn(usize, Job<'_>)) -> Vec<usize> {
    let (archive, host) = (cast::archive(), Arc::new(Host { way, counts: Mutex::default() }));
    let hosted = play(&archive, instances, Threads::Host { system: host.clone(), workers });
    assert!(hosted == play(&archive, instances, Threads::Caller));
    host.counts.lock().unwrap().clone()
}

#[test]
fn the_host_is_given_every_pass() {
    for way in [a_thread_each, backwards] {
        assert_eq!(assert_hosted(1001, 2, way), [8; FRAMES * PASSES + 1]);
    }
}

#[test]
fn a_host_that_repeats_skips_or_invents_jobs_changes_nothing() {
    for way in [all_on_every_thread, every_other, only_out_of_range] {
        assert_eq!(assert_hosted(1001, 2, way), [8; FRAMES * PASSES + 1]);
    }
}

#[test]
fn after_a_host_panics_the_crowd_goes_on_or_goes_back() {
    let graph = cast::archive().graph("busy").unwrap();
    let way = |count, job: Job<'_>| {
        (1..count).for_each(job);
        panic!("the scheduler gave up");
    };
    let [mut whole, mut going_on, mut going_back] = [(); 3].map(|()| {
        let mut crowd = Crowd::new(&graph);
        crowd.spawn_many(600);
        crowd.column_mut(graph.parameter::<f32>("speed").unwrap()).unwrap().fill(3.0);
        crowd
    });
    let mut start = Snapshot::new();
    whole.snapshot(&mut start);
    let expected = whole.advance(1.0).unwrap();
    for crowd in [&mut going_on, &mut going_back] {
        let system = Arc::new(Host { way, counts: Mutex::default() });
        crowd.set_threads(Threads::Host { system, workers: 2 });
        assert!(catch_unwind(AssertUnwindSafe(|| crowd.advance(1.0))).is_err());
        let system = Arc::new(Host { way: backwards, counts: Mutex::default() });
        crowd.set_threads(Threads::Host { system, workers: 2 });
    }

    going_back.restore(&start).unwrap();
    assert_eq!(going_back.advance(1.0).unwrap(), expected);
    assert_eq!(going_back.take_events(), whole.take_events());
    going_on.advance(1.0).unwrap();
    let last = going_on.instances().last().unwrap();
    whole.advance(1.0).unwrap();
    let of_last = |crowd: &mut Crowd| {
        let events = crowd.take_events().iter().filter(|event| event.instance == last);
        Vec::from_iter(events.map(|event| event.name))
    };
    assert_eq!(of_last(&mut going_on), of_last(&mut whole));
}

#[test]
fn a_host_that_panics_while_events_are_written_loses_none() {
    let graph = cast::archive().graph("busy").unwrap();
    /// The first pass of a step finds the events, and the second writes them.
    struct Fickle(AtomicUsize);
    impl JobSystem for Fickle {
        fn parallel_for(&self, count: usize, job: Job<'_>) {
            assert_ne!(self.0.fetch_add(1, Ordering::Relaxed), 1, "the scheduler gave up");
            (0..count).for_each(job);
        }
    }
    let [mut whole, mut troubled] = [(); 2].map(|()| {
        let mut crowd = Crowd::new(&graph);
        crowd.spawn_many(5000);
        crowd
    });
    whole.advance(1.0).unwrap();
    troubled.set_threads(Threads::Host { system: Arc::new(Fickle(0.into())), workers: 2 });
    assert!(catch_unwind(AssertUnwindSafe(|| troubled.advance(1.0))).is_err());
    assert_eq!(troubled.take_events(), whole.take_events());
}

#[test]
fn a_very_large_crowd_has_the_same_tiers_and_lists_on_any_threads() {
    let graph = cast::archive().graph("busy").unwrap();
    let host = Arc::new(Host { way: backwards, counts: Mutex::default() });
    let outcomes =
        [Threads::Caller, Threads::Host { system: host.clone(), workers: 2 }].map(|threads| {
            let (mut crowd, mut rng) = (Crowd::new(&graph), fastrand::Rng::with_seed(0));
            crowd.set_threads(threads);
            let (gone, living): (Vec<_>, Vec<_>) = crowd
                .spawn_many(70_000)
                .into_iter()
                .partition(|it| it.slot() % 7 == 0 || (20_000..30_000).contains(&it.slot()));
            gone.iter().for_each(|&it| crowd.despawn(it).unwrap());
            living.iter().for_each(|&it| crowd.set_phase(it, rng.f64()).unwrap());
            let mut tiers = Tiers::new(Budget::Counts { near: 500, middle: 2000 });
            let mut records = vec![Record::default(); 70_000];
            for _ in 0..3 {
                tiers
                    .choose(&crowd, &Vec::from_iter((0..70_000).map(|_| rng.f32() - 0.1)))
                    .unwrap();
            }
            let lists = [Tier::Far, Tier::Middle, Tier::Near].map(|tier| {
                let is_in_tier = |it: &&Instance| tiers.by_slot()[it.slot()] == tier;
                assert!(tiers.instances(tier).iter().eq(living.iter().filter(is_in_tier)));
                tiers.instances(tier).to_vec()
            });

            // Each fault is where one job's part of the list meets the next's.
            for (faulty, cause) in [(gone[3000], "is gone"), (living[16_383], "listed twice")] {
                let mut list = living.clone();
                list[16_384] = faulty;
                let error = crowd.records(Selection::Compacted(&list), &mut records).unwrap_err();
                assert_eq!(matches!(error, Error::StaleInstance(_)), cause == "is gone", "{error}");
            }
            crowd.column_mut(graph.parameter("speed").unwrap()).unwrap()[69_999] = f32::NAN;
            assert!(crowd.advance(0.1).unwrap_err().to_string().contains("69999"));

            crowd.records(Selection::Compacted(&lists[0]), &mut records).unwrap();
            (lists, records)
        });
    assert!(outcomes[0] == outcomes[1]);
    assert!(host.counts.lock().unwrap().len() > 3 * 3);
}

#[test]
fn a_host_is_given_sixty_jobs_at_most() {
    assert_eq!(assert_hosted(60 * 192, usize::MAX, backwards), [60; FRAMES * (PASSES + 1)]);
}

#[test]
fn a_host_is_not_troubled_with_one_job() {
    for (instances, workers) in [(0, 8), (128, 8), (1001, 0), (1001, 1)] {
        assert!(assert_hosted(instances, workers, backwards).is_empty());
    }
    assert_eq!(assert_hosted(129, 8, backwards), [2; FRAMES * PASSES]);
}
