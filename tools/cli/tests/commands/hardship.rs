//! Bakes that run out of disk or are killed, and sources and crowds that ask for too much.

#![cfg(target_os = "linux")]

use std::fs;

use serde_json::{Value, json};

use crate::fixture::{BAKE, baked};
use crate::harness::Scratch;

/// Past this the system refuses to write, and unless the signal is ignored it kills the writer.
const SMALL_DISK: &str = "ulimit -c 0; ulimit -f 1";
/// In KiB of address space.
const SMALL_MEMORY: &str = "export RAYON_NUM_THREADS=1; ulimit -v 500000";

fn files_in(scratch: &Scratch) -> Vec<(String, Vec<u8>)> {
    let names = fs::read_dir(scratch.path(".")).unwrap();
    let names = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut files = Vec::from_iter(names.map(|name| (name.clone(), scratch.read(&name))));
    files.sort();
    files
}

#[test]
fn a_bake_onto_a_full_disk_says_so_and_leaves_the_old_archive() {
    let scratch = baked();
    let before = files_in(&scratch);
    let finished = scratch.throng_after(&format!("trap '' XFSZ; {SMALL_DISK}"), BAKE);
    finished.fails(&["rig.throng", "cannot be written"]);
    assert!(files_in(&scratch) == before);
}

#[test]
fn a_bake_that_is_killed_as_it_writes_leaves_the_old_archive_and_no_litter() {
    let scratch = baked();
    let before = files_in(&scratch);
    assert_eq!(scratch.throng_after(SMALL_DISK, BAKE).status, None);
    assert!(files_in(&scratch) == before);
}

#[test]
fn a_source_past_a_limit_is_refused_in_little_memory() {
    let chain = |joints: usize| {
        let node = |index| match index + 1 < joints {
            true => json!({"name": format!("j{index}"), "children": [index + 1]}),
            false => json!({"name": "end"}),
        };
        let nodes = Vec::from_iter((0..joints).map(node));
        let skin = json!({"joints": Vec::from_iter(0..joints)});
        json!({"asset": {"version": "2.0"}, "nodes": nodes, "skins": [skin]})
    };
    let clip = |clip: Value| json!({"clips": [clip]});
    let doubling = (0..60).map(|level| {
        let play = json!({"action": {"play": format!("t{}", level + 1)}});
        json!({"name": format!("t{level}"), "frames": [play, play]})
    });
    let last = json!({"name": "t60", "frames": [{"action": {"particles": "start"}}]});
    let sprites = json!({"path": ".:frame", "range": [0, 2_000_000_000], "interval": 1e-6});
    let bvh = |frames: &str, time: &str| {
        let hierarchy = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xrotation\n}\n";
        format!("{hierarchy}MOTION\nFrames: {frames}\nFrame Time: {time}\n0\n90\n")
    };
    let cases = [
        (chain(200_000).to_string(), "the limit is 16384"),
        (clip(json!({"name": "long", "length": 1e6})).to_string(), "not 0 to 14400s"),
        (clip(json!({"name": "busy", "sprites": [sprites]})).to_string(), "1 to 4096 frames"),
        (
            json!({"timelines": Vec::from_iter(doubling.chain([last]))}).to_string(),
            "over 500000 pieces",
        ),
        (format!(r#"{{"clips": {}"#, "[".repeat(1_000_000)), "line 1"),
        (bvh("4000000000", "0.01"), "up to 4194304"),
        (bvh("2", "100000"), "over 14400s"),
    ];
    let scratch = Scratch::new();
    for (source, mention) in cases {
        scratch.write("source", source);
        scratch.throng_after(SMALL_MEMORY, "bake source -o out.throng").fails(&["source", mention]);
    }
}

#[test]
fn a_crowd_that_does_not_fit_in_memory_is_an_error() {
    let scratch = baked();
    let commands = [
        "run",
        "run --no-pose",
        "run --graph soldier",
        "run --scenario tiers",
        "run --scenario sockets",
        "bench rig.throng",
        "bench rig.throng --layers 255",
    ];
    for command in commands {
        let command = format!("{command} --threads 1 --frames 1 --instances 10000000");
        scratch.throng_after(SMALL_MEMORY, &command).fails(&["out of memory", "--instances"]);
    }
    let fitting = scratch.throng_after(SMALL_MEMORY, "run --threads 1 --frames 1 --instances 9000");
    assert_eq!(fitting.status, Some(0));
}
