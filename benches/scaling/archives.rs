//! Making an archive, and opening a large one.

use std::io::Write;
use std::process::Command;
use std::time::Duration;

use throng::Archive;
use throng_bake::{Baker, Builder, Call};
use throng_cli::library;
use throng_cli::timing::Timings;

use crate::{Subject, pool, print_header, thread_counts};

const CLIPS: usize = 5000;
const KEY_BYTES: usize = 500_000_000;
const OPENINGS: usize = 31;
const BAKES: usize = 5;
/// Names the archive that a child process is to open.
const TO_OPEN: &str = "THRONG_BENCH_OPEN";

/// The file is in the system's cache. Each opening is a new process's first, as a game's is: later
/// ones would reuse memory that the first had to fault in.
pub fn open(subject: &Subject) {
    let bytes = library::repeated(&with_events(subject), CLIPS, KEY_BYTES).unwrap();
    let mut file = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    file.write_all(&bytes).unwrap();
    file.as_file().sync_all().unwrap();

    let mut child = Command::new(std::env::current_exe().unwrap());
    child.env(TO_OPEN, file.path());
    let mut openings = Timings::default();
    for _ in 0..OPENINGS {
        let printed = String::from_utf8(child.output().unwrap().stdout).unwrap();
        openings.push(Duration::from_nanos(printed.parse().unwrap()));
    }
    print_header(&["Opening", "Least, ms", "Median"]);
    print_row(&format!("{CLIPS} clips, {} MB", bytes.len() / 1_000_000), &openings);
}

/// Does the part of a process that [`open`] started, if this is one.
pub fn open_for_parent() -> bool {
    let Some(path) = std::env::var_os(TO_OPEN) else { return false };
    let mut opening = Timings::default();
    assert_eq!(opening.time(|| Archive::open(path)).unwrap().clips().len(), CLIPS);
    print!("{}", opening.median());
    true
}

/// Baked with four more events in each clip: two calls with an argument, and their sounds.
fn with_events(subject: &Subject) -> Vec<u8> {
    let mut builder = Builder::from(subject.model.clone());
    for clip in &subject.model.clips {
        for (phase, foot) in [(0.25, "left"), (0.75, "right")] {
            let at = phase * clip.length.as_secs_f64();
            builder.edit(&clip.name).call(at, Call::new("footstep").arg(foot)).sound(at, "step");
        }
    }
    builder.bake().unwrap().bytes
}

/// From the model's file, if it has one, to the archive's bytes.
pub fn bake(subject: &Subject) {
    let bake = || {
        let imported =
            subject.file.as_ref().map(|path| throng_bake::import(&[path]).unwrap().model);
        Baker::new(imported.as_ref().unwrap_or(&subject.model)).bake().unwrap()
    };
    print_header(&["Threads that bake", "Least, ms", "Median"]);
    for threads in thread_counts() {
        let (pool, mut bakes) = (pool(threads), Timings::default());
        for _ in 0..BAKES {
            bakes.time(|| pool.install(bake));
        }
        print_row(&threads.to_string(), &bakes);
    }
}

fn print_row(label: &str, times: &Timings) {
    println!("| {label} | {:.2} | {:.2} |", times.quantile(0.0) / 1e6, times.median() / 1e6);
}
