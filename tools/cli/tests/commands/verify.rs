//! `verify` passes what was baked, and nothing else.

use serde_json::Value;

use crate::fixture::{RIG, Rig, baked};
use crate::harness::{assert_close, assert_mentions, number};

#[test]
fn a_fresh_archive_keeps_the_promise() {
    let scratch = baked();
    assert_eq!(scratch.throng("verify rig.throng --json").json()["ok"], true);
    let report = scratch.throng("verify rig.throng rig.gltf --graph graph.json --json").json();
    assert_eq!(report["ok"], true);
    assert!(number(&report["max_error_at_keys"]) <= 1e-4, "{report}");
    assert!(number(&report["max_error"]) <= 1e-3, "{report}");
}

#[test]
fn other_motion_fails_with_the_worst_clip_joint_and_time() {
    let scratch = baked();
    Rig { stride: RIG.stride + 0.25, ..RIG }.write(&scratch, "longer");
    let finished = scratch.throng("verify rig.throng longer.gltf --json");
    assert_eq!(finished.status, Some(1));
    assert_mentions(&finished.stderr, &["rig.throng: it strays", "\"root\" in \"Walk\""]);

    let report: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!(report["ok"], false);
    for (error, place) in [("max_error_at_keys", "worst_at_keys"), ("max_error", "worst")] {
        let place = &report[place];
        assert_close(&[number(&report[error]), number(&place["time"])], &[0.25, 1.0], 1e-3);
        assert_eq!([&place["clip"], &place["joint"]], ["Walk", "root"]);
    }
}

#[test]
fn a_closed_pipe_does_not_hide_a_failure() {
    let scratch = baked();
    Rig { stride: RIG.stride + 0.25, ..RIG }.write(&scratch, "longer");
    let statuses = ["rig.gltf", "longer.gltf"].map(|source| {
        let (_, unread) = std::io::pipe().unwrap();
        let mut command = scratch.command(&format!("verify rig.throng {source}"));
        command.stdout(unread).output().unwrap().status.code()
    });
    assert_eq!(statuses, [Some(0), Some(1)]);
}

#[test]
fn a_source_with_other_joints_or_clips_is_refused() {
    let scratch = baked();
    Rig { arm: "leg", ..RIG }.write(&scratch, "leg");
    scratch.throng("verify rig.throng leg.gltf").fails(&["rig.throng", "joints", "source"]);
    Rig { wave: "Salute", ..RIG }.write(&scratch, "salute");
    scratch.throng("verify rig.throng salute.gltf").fails(&["rig.throng", "clip \"Wave\""]);
}

#[test]
fn a_flipped_bit_is_found_wherever_it_is() {
    let scratch = baked();
    let whole = scratch.read("rig.throng");
    // From the end, where the keys are: no other command checks those.
    for index in (0..whole.len()).rev().step_by(whole.len() / 24) {
        let mut damaged = whole.clone();
        damaged[index] ^= 1 << (index % 8);
        scratch.write("damaged.throng", damaged);
        // The count of sections is vouched for by the table's checksum.
        let place = if matches!(index, ..12 | 16..24) { "header" } else { "section" };
        scratch.throng("verify damaged.throng").fails(&[&format!("damaged.throng: {place}")]);
    }
}
