//! Time per instance on one thread, beside the time it takes just to write the poses.
//!
//! It runs the built-in character, unless `THRONG_MODEL` names a model's file.

mod graphs;
mod props;
mod timelines;

use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use throng::{Archive, Backend, Graph, Snapshot, Threads};
use throng_bake::Baker;
use throng_cli::demo;
use throng_cli::standard_crowd::StandardCrowd;

const INSTANCES: usize = 10_000;

type Group<'a> = BenchmarkGroup<'a, WallTime>;

fn main() {
    let model = match std::env::var_os("THRONG_MODEL") {
        Some(path) => throng_bake::import(&[path]).unwrap_or_else(|error| panic!("{error}")).model,
        None => demo::model(),
    };
    let archive = Archive::from_bytes(&Baker::new(&model).bake().unwrap().bytes).unwrap();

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
    for graph in graphs::heroes(&model).graphs().chain(demo::soldier().unwrap().graphs()) {
        advance(&mut group, &graph);
    }

    for (name, mut crowd) in ["nested", "flat"].into_iter().zip(timelines::crowds(INSTANCES)) {
        group.bench_function(format!("timeline/{name}"), |it| it.iter(|| props::frame(&mut crowd)));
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

fn advance(group: &mut Group<'_>, graph: &Graph) {
    let mut stepper = graphs::Stepper::new(graph, INSTANCES);
    println!("{} keeps {} bytes an instance", graph.id(), stepper.crowd.bytes_per_instance());
    group.bench_function(format!("advance/{}", graph.id()), |bencher| {
        bencher.iter_custom(|steps| (0..steps).map(|_| stepper.step()).sum::<Duration>());
    });

    let (mut crowd, mut snapshot) = (stepper.crowd, Snapshot::new());
    crowd.snapshot(&mut snapshot);
    group.bench_function(format!("snapshot/{}", graph.id()), |bencher| {
        bencher.iter(|| crowd.snapshot(&mut snapshot));
    });
    group.bench_function(format!("restore/{}", graph.id()), |bencher| {
        bencher.iter(|| crowd.restore(&snapshot).unwrap());
    });
}
