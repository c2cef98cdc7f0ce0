//! How much of a very large crowd's frame is left to the calling thread.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use throng::{
    Budget, Crowd, Graph, JobSystem, Palette, Posing, Record, Selection, Threads, Tier, Tiers, Time,
};
use throng_cli::random_input::RandomInput;

use crate::print_header;

const INSTANCES: usize = 1_000_000;
const NEAR: usize = INSTANCES / 200;
const MIDDLE: usize = 3 * NEAR;
const WORKERS: usize = 8;
const FRAMES: usize = 15;
const PARTS: [&str; 4] = ["Advance", "Choosing tiers", "Poses", "Records"];

/// Does every job on the calling thread, and adds up the time that they take.
#[derive(Default)]
struct Stopwatch(Mutex<Duration>);

impl JobSystem for Stopwatch {
    fn parallel_for(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        let start = Instant::now();
        (0..count).for_each(job);
        *self.0.lock().unwrap() += start.elapsed();
    }
}

impl Stopwatch {
    /// The time that some work takes in all, and outside of jobs.
    fn time(&self, work: impl FnOnce()) -> [Duration; 2] {
        let start = Instant::now();
        work();
        let whole = start.elapsed();
        [whole, whole - std::mem::take(&mut *self.0.lock().unwrap())]
    }
}

/// Frames in tiers, as in the scenario `million`. It shows the one with the median serial share.
pub fn table(graph: &Graph) {
    let (mut crowd, watch) = (Crowd::new(graph), Arc::new(Stopwatch::default()));
    crowd.set_threads(Threads::Host { system: watch.clone(), workers: WORKERS });
    crowd.spawn_many(INSTANCES);
    let mut input = RandomInput::new(graph, &mut crowd, 0).unwrap();
    let (palette, mut rng) = (Palette::model_space(graph.archive()), fastrand::Rng::with_seed(0));
    let (mut out, mut records) = (palette.buffer(MIDDLE), vec![Record::default(); INSTANCES]);
    let significance = Vec::from_iter((0..INSTANCES).map(|_| 1.0 / (0.01 + rng.f32().sqrt())));
    let mut tiers = Tiers::new(Budget::Counts { near: NEAR, middle: MIDDLE });

    let mut frames = Vec::from_iter((0..FRAMES).map(|_| {
        input.drive(&mut crowd).unwrap();
        let advancing = watch.time(|| _ = crowd.advance(Time::TICK).unwrap());
        let choosing = watch.time(|| tiers.choose(&crowd, &significance).unwrap());
        let listed = |tier| Selection::Compacted(tiers.instances(tier));
        let posing = watch.time(|| {
            for tier in [Tier::Near, Tier::Middle] {
                crowd.pose(Posing::new(&palette).of(listed(tier)), &mut out).unwrap();
            }
        });
        let recording = watch.time(|| crowd.records(listed(Tier::Far), &mut records).unwrap());
        crowd.flush_events(|_, _| {});
        [advancing, choosing, posing, recording]
    }));
    let total =
        |frame: &[[Duration; 2]; 4]| [0, 1].map(|it| frame.iter().map(|part| part[it]).sum());
    let share = |[whole, serial]: [Duration; 2]| serial.div_duration_f64(whole);
    frames.sort_by(|a, b| share(total(a)).total_cmp(&share(total(b))));

    let frame = frames[FRAMES / 2];
    print_header(&["1,000,000 instances", "ms", "Of that, outside of jobs", "As a share"]);
    for (name, times) in PARTS.into_iter().zip(frame).chain([("A whole frame", total(&frame))]) {
        let [whole, serial] = times.map(|time| time.as_secs_f64() * 1e3);
        println!("| {name} | {whole:.1} | {serial:.2} | {:.1}% |", 100.0 * share(times));
    }
}
