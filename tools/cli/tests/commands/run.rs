//! `run` drives a whole crowd, and decides the same however it is run.

use serde_json::json;
use throng::Backend;

use crate::fixture::{BAKE, baked, graph, sources};
use crate::harness::{Scratch, assert_close, assert_mentions, number};

#[test]
fn it_needs_no_files() {
    let report = Scratch::new().throng("run --instances 20 --frames 300").text();
    let backend = format!("backend {}", Backend::fastest());
    assert_mentions(
        &report,
        &["20 instances", &backend, "advance", "pose", "flush", "footstep", "distance travelled"],
    );
}

#[test]
fn the_report_counts_what_the_crowd_did() {
    let (scratch, mut graph) = (sources(), graph());
    graph["transitions"] = json!([]);
    scratch.write("graph.json", graph.to_string());
    scratch.throng(BAKE).succeeds();

    // Whatever its phase, each walks two whole laps, with a call and a sound in each.
    let report = scratch.throng("run rig.throng --instances 10 --frames 120 --json").json();
    assert_eq!(report["events"], 10 * 2 * 2);
    assert_eq!(report["transitions"], 0);
    assert_close(&[number(&report["distance"]) / 10.0], &[4.0], 1e-3);
    assert_eq!(report["backend"], Backend::fastest().to_string());
    assert_eq!(report["hash"].as_str().map(str::len), Some(16));
    assert!(report["advance_ns"].is_f64() && report["pose_ns"].is_f64(), "{report}");
    assert!(number(&report["state_bytes"]) > 0.0);
}

#[test]
fn the_report_has_every_stage_and_what_was_posed() {
    let (scratch, line) = (Scratch::new(), "run --instances 10 --frames 3");
    let posed = scratch.throng(&format!("{line} --json")).json();
    assert!(number(&posed["details"]["samples"]) >= 30.0);
    assert!(number(&posed["details"]["bytes_written"]) >= 30.0 * 48.0 * number(&posed["joints"]));
    assert!(
        (1.0..number(&posed["details"]["samples"]))
            .contains(&number(&posed["details"]["cache_hits"]))
    );
    assert!((1.0..4_194_304.0).contains(&number(&posed["details"]["cache_bytes"])));
    let unposed = scratch.throng(&format!("{line} --json --no-pose")).json();
    let work = ["/details/samples", "/details/bytes_written", "/pose_ns"];
    assert_eq!(work.map(|field| number(unposed.pointer(field).unwrap())), [0.0; 3]);

    let text = scratch.throng(line).text();
    assert!(text.contains(&format!("samples: {}\n", posed["details"]["samples"])), "{text}");
    for stage in throng::Stage::ALL.iter().map(|stage| stage.name()) {
        assert!(posed["details"][format!("{}_ns", stage.replace(' ', "_"))].is_f64(), "{stage}");
        assert!(text.lines().any(|line| line.trim_start().starts_with(stage)), "{text}");
    }
}

#[test]
fn only_the_seed_changes_the_hash() {
    let scratch = Scratch::new();
    let decisions = |flags: &str| {
        // Enough instances for several jobs, and enough frames for triggers to fire.
        let line = format!("run --instances 300 --frames 90 --json {flags}");
        let report = scratch.throng(&line).json();
        assert!(number(&report["events"]) > 0.0 && number(&report["transitions"]) > 0.0);
        ["hash", "events", "transitions", "distance"].map(|field| report[field].clone())
    };
    let expected = decisions("--threads 1");
    let backends = Backend::supported().map(|backend| format!("--backend {backend}"));
    for flags in backends.chain(["--threads 2", "--threads 5", "--no-pose"].map(String::from)) {
        assert_eq!(decisions(&flags), expected, "{flags}");
    }
    assert_ne!(decisions("--seed 1")[0], expected[0]);
}

#[test]
fn no_instances_or_no_frames_is_a_run_in_which_nothing_happens() {
    let scratch = baked();
    for flag in ["--instances 0", "--frames 0"] {
        let report = scratch.throng(&format!("run rig.throng {flag} --json")).json();
        assert_eq!([&report["events"], &report["transitions"]], [0, 0]);
        // JSON would show a division by zero as null.
        assert!(report["advance_ns"].is_f64() && report["pose_ns"].is_f64(), "{report}");
        let text = scratch.throng(&format!("run rig.throng {flag}")).text();
        assert_mentions(&text, &["0 m, or 0.00 m each"]);
    }
}

#[test]
fn it_asks_for_a_graph_unless_there_is_exactly_one() {
    let (scratch, mut other) = (sources(), graph());
    scratch.throng("bake rig.gltf -o none.throng").succeeds();
    scratch.throng("run none.throng").fails(&["none.throng: it has no graph", "--graph"]);

    other["id"] = "other".into();
    scratch.write("other.json", other.to_string());
    scratch.throng("bake rig.gltf --graph graph.json --graph other.json -o two.throng").succeeds();
    scratch.throng("run two.throng").fails(&["two.throng", "--graph: other, walker"]);
    scratch.throng("run two.throng --graph other --frames 1").succeeds();
}
