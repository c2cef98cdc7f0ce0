//! Time per instance on one thread, beside the time it takes just to write the poses.
//!
//! It runs the built-in character, unless `THRONG_ARCHIVE` names a baked archive.

mod props;

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use throng::{Archive, Backend, Crowd, Graph, Threads, Time};
use throng_cli::demo;
use throng_cli::standard_crowd::StandardCrowd;
use throng_cli::wander::Wander;

const INSTANCES: usize = 10_000;
/// Long enough for a graph's instances to spread over its states.
const SETTLING_FRAMES: usize = 600;

type Group<'a> = BenchmarkGroup<'a, WallTime>;

fn main() {
    let archive = match std::env::var_os("THRONG_ARCHIVE") {
        Some(path) => Archive::open(path).unwrap_or_else(|error| panic!("{error}")),
        None => demo::archive().unwrap(),
    };

    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("crowd");
    group.throughput(Throughput::Elements(INSTANCES as u64)).sampling_mode(SamplingMode::Flat);

    let mut two_layers = standard_crowd(&archive, 2);
    group.bench_function("write floor", |bencher| {
        bencher.iter(|| black_box(&mut two_layers.output).stream_fill(1.0));
    });
    for backend in Backend::supported() {
        frames(&mut group, &mut two_layers, 2, backend);
    }
    frames(&mut group, &mut standard_crowd(&archive, 4), 4, Backend::fastest());
    for graph in archive.graphs() {
        advance(&mut group, &graph);
    }

    let mut props = props::crowd();
    group.throughput(Throughput::Elements(props::INSTANCES as u64));
    group.bench_function("100,000 props", |bencher| bencher.iter(|| props::frame(&mut props)));

    group.finish();
    criterion.final_summary();
}

fn standard_crowd(archive: &Archive, layers: u8) -> StandardCrowd {
    let mut standard = StandardCrowd::new(archive, INSTANCES, layers).unwrap();
    standard.crowd.set_threads(Threads::Caller);
    standard
}

fn frames(group: &mut Group<'_>, standard: &mut StandardCrowd, layers: u8, backend: Backend) {
    standard.crowd.set_backend(backend).unwrap();
    group.bench_function(format!("{layers} layers/{backend}"), |bencher| {
        bencher.iter(|| standard.frame().unwrap());
    });
}

/// Times the step alone: setting parameters and handling events are the game's costs.
fn advance(group: &mut Group<'_>, graph: &Graph) {
    let mut crowd = Crowd::new(graph);
    crowd.set_threads(Threads::Caller);
    crowd.spawn_many(INSTANCES);
    let mut wander = Wander::new(graph, &mut crowd, 0).unwrap();

    let mut step = || {
        wander.drive(&mut crowd).unwrap();
        let start = Instant::now();
        crowd.advance(Time::TICK).unwrap();
        let elapsed = start.elapsed();
        crowd.flush_events(|_, _| {});
        elapsed
    };
    for _ in 0..SETTLING_FRAMES {
        step();
    }
    group.bench_function(format!("advance/{}", graph.id()), |bencher| {
        bencher.iter_custom(|steps| (0..steps).map(|_| step()).sum::<Duration>());
    });
}
