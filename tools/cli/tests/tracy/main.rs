//! What `throng` sends a Tracy viewer. Run with `cargo test --features tracy --test tracy`.

mod program;
mod receiver;

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::program::Program;
use crate::receiver::{Capture, Zone};

const FRAMES: usize = 90;
/// Of 64 instances each.
const BATCHES: usize = 5;
const CLIPS: &str = r#"{"clips": [{"name": "blink", "length": 1}, {"name": "wave", "length": 2}]}"#;

/// The zones whose paths end in this way.
fn zones<'a>(capture: &'a Capture, ending: &'a str) -> impl Iterator<Item = &'a Zone> {
    let ending = format!("/{ending}");
    capture.zones.iter().filter(move |zone| format!("/{}", zone.path).ends_with(&ending))
}

#[test]
fn a_run_sends_its_frames_zones_threads_and_plots() {
    let (folder, instances) = (TempDir::new().unwrap(), 64 * BATCHES);
    let line = format!("run --json --threads 2 --instances {instances} --frames {FRAMES}");
    let (capture, report) = Program::start(folder.path(), &line).capture();
    assert_eq!(capture.frames, FRAMES);

    // The last of three jobs has one batch.
    for (ending, in_a_frame) in [
        ("advance", 1),
        ("advance job", 3),
        ("advance job/decide", BATCHES),
        ("advance job/values", BATCHES),
        ("advance job/root motion", BATCHES),
        ("advance job/cues", BATCHES),
        ("advance/gather", 1),
        ("pose", 1),
        ("pose job", 3),
        ("pose job/list samples", BATCHES),
        ("pose job/pose batch", BATCHES),
        ("morph weights", 1),
        ("flush", 1),
    ] {
        assert_eq!(zones(&capture, ending).count(), in_a_frame * FRAMES, "{ending}");
        for Zone { thread, .. } in zones(&capture, ending) {
            assert!(["throng worker 0", "throng worker 1"].contains(&thread.as_str()), "{thread}");
        }
    }

    let sources =
        capture.zones.iter().map(|zone| (zone.path.rsplit('/').next().unwrap(), &zone.source));
    for (name, (file, line)) in BTreeSet::from_iter(sources) {
        let code =
            std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file));
        let code = code.unwrap().lines().nth(line - 1).unwrap().to_lowercase().replace(' ', "");
        let name = name.replace(' ', "");
        let starts = [format!("stage!({name})"), format!("zone!(\"{name}\"")];
        assert!(starts.iter().any(|start| code.contains(start)), "{name} is at {file}:{line}");
    }

    assert_eq!(capture.plots["instances"], [instances as f64; FRAMES]);
    let report: Value = serde_json::from_str(&report).unwrap();
    for (name, total) in [
        ("transitions", &report["transitions"]),
        ("events", &report["events"]),
        ("samples", &report["details"]["samples"]),
        ("cache hits", &report["details"]["cache_hits"]),
        ("bytes written", &report["details"]["bytes_written"]),
    ] {
        let points = &capture.plots[name];
        assert_eq!(points.len(), FRAMES, "{name}");
        assert_eq!(Some(points.iter().sum()), total.as_f64(), "{name}");
        assert_ne!(total, 0, "{name}");
    }
    let cached = capture.plots["cache bytes"].last().copied();
    assert_eq!(cached, report["details"]["cache_bytes"].as_f64());
}

#[test]
fn a_bake_sends_its_zones_with_the_names_of_clips() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("props.json"), CLIPS).unwrap();
    let (capture, _) = Program::start(folder.path(), "bake props.json -o props.throng").capture();

    for ending in ["import", "bake", "bake/bake values", "bake/compile graphs", "write archive"] {
        assert_eq!(zones(&capture, ending).count(), 1, "{ending} in {:?}", capture.zones);
    }
    for ending in ["compress clip", "bake/pack clip"] {
        let mut clips: Vec<_> = zones(&capture, ending).map(|zone| zone.text.as_deref()).collect();
        clips.sort();
        assert_eq!(clips, [Some("blink"), Some("wave")], "{ending}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_only_address_that_it_uses_is_loopback() {
    use std::fs;

    let folder = TempDir::new().unwrap();
    let mut program = Program::start(folder.path(), "run --instances 1 --frames 4000000000");
    // A client that broadcasts has opened its socket for that by the time it shakes hands.
    let _viewer = receiver::Receiver::greet(program.connect(), program.child.id());

    let process = format!("/proc/{}", program.child.id());
    let tcp = fs::read_to_string(format!("{process}/net/tcp")).unwrap();
    let local_address = |inode: &str| {
        let mut sockets = tcp.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        sockets.find(|fields| fields[9] == inode).map(|fields| fields[1].to_owned())
    };
    // Past the standard streams, which are the test runner's.
    let files = fs::read_dir(format!("{process}/fd")).unwrap().skip(3);
    let addresses: Vec<_> = files
        .filter_map(|file| {
            let target = fs::read_link(file.ok()?.path()).ok()?;
            Some(local_address(target.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?))
        })
        .collect();
    // The listener, and the viewer's connection.
    let loopback = format!("0100007F:{:04X}", program.port);
    assert_eq!(addresses, [Some(loopback.clone()), Some(loopback)]);
}
