//! How Throng holds up away from the standard crowd: in size, on threads, under churn, shrunk, with a
//! large library, in the bake, and with ten times as much of anything. Prints Markdown tables.
//!
//! It runs the built-in character, unless `THRONG_MODEL` names a model's file. Arguments choose
//! among the sections: `cargo bench --bench scaling -- threads open`. The sections `far`, `features`,
//! `serial` and `variety` run the built-in soldier, unless `THRONG_ARCHIVE` names an archive that has a graph.

mod archives;
mod far;
mod features;
mod frames;
mod living;
mod locomotion;
mod serial;
mod tenfold;
mod turns;
mod variety;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use throng::{Archive, Backend, Graph};
use throng_bake::Baker;
use throng_bake::model::Model;
use throng_cli::demo;

type Section = fn(&Subject);

const SECTIONS: [(&str, Section); 14] = [
    ("sizes", frames::sizes),
    ("threads", frames::threads),
    ("cache", frames::cache),
    ("churn", frames::churn),
    ("survivors", living::survivors),
    ("inertia", living::inertia),
    ("features", |_| features::table(&graph())),
    ("far", |_| far::table(&graph())),
    ("serial", |_| serial::table(&graph())),
    ("variety", |_| variety::table(&graph())),
    ("locomotion", locomotion::table),
    ("open", archives::open),
    ("bake", archives::bake),
    ("tenfold", tenfold::tenfold),
];

/// The character that is measured.
struct Subject {
    file: Option<PathBuf>,
    model: Model,
    baked: Vec<u8>,
    archive: Archive,
}

fn main() {
    if archives::open_for_parent() || tenfold::measure_for_parent() {
        return;
    }
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let file = std::env::var_os("THRONG_MODEL").map(PathBuf::from);
    let model = file.as_ref().map_or_else(demo::model, |path| {
        throng_bake::import(&[path]).unwrap_or_else(|error| panic!("{error}")).model
    });
    let baked = Baker::new(&model).bake().unwrap().bytes;
    let archive = Archive::from_bytes(&baked).unwrap();
    let (joints, clips) = (archive.joints().len(), archive.clips().len());
    println!("{joints} joints, {clips} clips, backend {}", Backend::fastest());

    let subject = Subject { file, model, baked, archive };
    for (name, section) in SECTIONS {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            println!("\n## {name}\n");
            section(&subject);
        }
    }
}

/// The first graph of `THRONG_ARCHIVE`, or else the built-in soldier.
fn graph() -> Graph {
    let opened = std::env::var_os("THRONG_ARCHIVE").map(|path| Archive::open(path).unwrap());
    let archive = opened.unwrap_or_else(|| demo::soldier().unwrap());
    archive.graphs().next().expect("the archive has no graph")
}

fn print_header(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), "-|".repeat(columns.len()));
}

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// One, two, and as many as there are cores.
fn thread_counts() -> Vec<usize> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    [1, 2].into_iter().chain((cores > 2).then_some(cores)).collect()
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
