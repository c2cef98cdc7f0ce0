//! Frames of the standard crowd, with one thing changed at a time.

use std::hint::black_box;

use rayon::ThreadPool;
use rayon::prelude::*;
use throng::{Archive, Instance, Palette, PoseBuffer, Threads};
use throng_cli::library;
use throng_cli::standard_crowd::StandardCrowd;
use throng_cli::timing::Timings;

use crate::{Subject, pool, print_header, thread_counts};

const INSTANCES: usize = 10_000;
const LAYERS: u8 = 2;
/// Rows take turns, so that whatever else the machine is doing slows them all alike.
const TURNS: usize = 10;
/// Enough that most frames find the cache as their own crowd left it.
const FRAMES_A_TURN: usize = 10;
const LIBRARY_CLIPS: usize = 50_000;
const CHURN_FRAMES: usize = 3000;
const REPLACED_A_FRAME: usize = INSTANCES / 100;

pub fn sizes(subject: &Subject) {
    let row =
        |instances| Row::new(format!("{instances} instances"), &subject.archive, instances, 1);
    compare([INSTANCES, 100, 100_000].map(row));
}

/// A frame that gains no more from threads than its write floor does is held back by memory.
pub fn threads(subject: &Subject) {
    let row =
        |threads| Row::new(format!("{threads} at work"), &subject.archive, INSTANCES, threads);
    compare(thread_counts().into_iter().map(row));
}

/// A crowd reads only the clips that it plays, so it takes the larger one to read most of them.
pub fn cache(subject: &Subject) {
    let bytes = library::repeated(&subject.baked, LIBRARY_CLIPS, 0).unwrap();
    let large = (Archive::from_bytes(&bytes).unwrap(), bytes.len());
    let small = (subject.archive.clone(), subject.baked.len());
    for instances in [INSTANCES, 100_000] {
        compare([&small, &large].map(|(archive, bytes)| {
            let (clips, megabytes) = (archive.clips().len(), *bytes as f64 / 1e6);
            let label = format!("{instances} instances of {clips} clips, {megabytes:.1} MB");
            Row::new(label, archive, instances, 1)
        }));
        println!();
    }
}

pub fn churn(subject: &Subject) {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut crowds = [0, REPLACED_A_FRAME].map(|replaced| {
        let mut standard = StandardCrowd::new(&subject.archive, INSTANCES, LAYERS).unwrap();
        standard.crowd.set_threads(Threads::Caller);
        standard.output = buffer(&subject.archive, INSTANCES + replaced);
        let instances: Vec<_> = standard.crowd.instances().collect();
        (replaced, standard, instances, Timings::default())
    });
    for _ in 0..CHURN_FRAMES {
        for (replaced, standard, instances, frames) in &mut crowds {
            frames.time(|| {
                replace(standard, instances, *replaced, &mut rng);
                standard.frame().unwrap();
            });
        }
    }

    print_header(&["Spawned and despawned a frame", "Median, ms", "99th percentile", "Slowest"]);
    for (replaced, .., frames) in crowds {
        let [median, p99, slowest] = [0.5, 0.99, 1.0].map(|share| frames.quantile(share) / 1e6);
        println!("| {replaced} of {INSTANCES} | {median:.2} | {p99:.2} | {slowest:.2} |");
    }
}

/// Spawns copies of some instances and then despawns others, so the frame has vacant slots to skip.
fn replace(
    standard: &mut StandardCrowd,
    instances: &mut Vec<Instance>,
    count: usize,
    rng: &mut fastrand::Rng,
) {
    let (crowd, mut layers) = (&mut standard.crowd, Vec::new());
    for _ in 0..count {
        layers.clear();
        layers.extend(crowd.layers(instances[rng.usize(..instances.len())]).unwrap());
        let newcomer = crowd.spawn();
        crowd.set_layers(newcomer, &layers).unwrap();
        instances.push(newcomer);
    }
    for _ in 0..count {
        crowd.despawn(instances.swap_remove(rng.usize(..instances.len()))).unwrap();
    }
}

fn buffer(archive: &Archive, slots: usize) -> PoseBuffer {
    Palette::model_space(archive).buffer(slots)
}

/// A crowd on some threads, and its write floor on the same ones.
struct Row {
    label: String,
    pool: ThreadPool,
    standard: StandardCrowd,
    /// As much as the crowd's output, in a part for each thread.
    parts: Vec<PoseBuffer>,
    frames: Timings,
    floor: Timings,
}

impl Row {
    fn new(label: String, archive: &Archive, instances: usize, threads: usize) -> Self {
        Self {
            label,
            pool: pool(threads),
            standard: StandardCrowd::new(archive, instances, LAYERS).unwrap(),
            parts: vec![buffer(archive, instances.div_ceil(threads)); threads],
            frames: Timings::default(),
            floor: Timings::default(),
        }
    }

    fn take_turn(&mut self) {
        self.pool.install(|| {
            for _ in 0..FRAMES_A_TURN {
                self.frames.time(|| self.standard.frame().unwrap());
            }
            let fill = |part: &mut PoseBuffer| black_box(part).stream_fill(1.0);
            for _ in 0..FRAMES_A_TURN {
                self.floor.time(|| self.parts.par_iter_mut().for_each(fill));
            }
        });
    }

    /// The least and the median time of a frame, then of the floor, for an instance.
    fn nanoseconds(&self) -> [[f64; 2]; 2] {
        let instances = self.standard.crowd.len() as f64;
        [&self.frames, &self.floor]
            .map(|times| [0.0, 0.5].map(|share| times.quantile(share) / instances))
    }
}

/// Times the rows, and prints how each compares with the first.
fn compare(rows: impl IntoIterator<Item = Row>) {
    let mut rows = Vec::from_iter(rows);
    for _ in 0..TURNS {
        rows.iter_mut().for_each(Row::take_turn);
    }

    let against = "Against the first";
    print_header(&["Least (median)", "ns an instance", against, "Write floor", against]);
    let first = rows[0].nanoseconds();
    for row in rows {
        print!("| {} |", row.label);
        for ([least, median], first) in row.nanoseconds().into_iter().zip(first) {
            let (of_least, of_median) = (least / first[0], median / first[1]);
            print!(" {least:.0} ({median:.0}) | {of_least:.2} ({of_median:.2}) |");
        }
        println!();
    }
}
