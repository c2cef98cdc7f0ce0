//! A scenario file stands for `run`'s flags.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::fixture::baked;
use crate::harness::Scratch;

const SCENARIO: &str =
    r#"{"instances": 7, "frames": 20, "threads": 3, "seed": 5, "no_pose": true}"#;

/// The settings that a run used, as far as its report shows them. The hash stands for the seed.
fn settings(scratch: &Scratch, flags: &str) -> Value {
    let report = scratch.throng(&format!("run rig.throng --json {flags}")).json();
    json!({
        "instances": report["instances"],
        "frames": report["frames"],
        "threads": report["threads"],
        "hash": report["hash"],
        "posed": report["posed"],
    })
}

#[test]
fn each_field_does_what_its_flag_does() {
    let scratch = baked();
    scratch.write("scenario.json", SCENARIO);
    let from_flags = settings(&scratch, "--instances 7 --frames 20 --threads 3 --seed 5 --no-pose");
    assert_eq!(settings(&scratch, "--scenario scenario.json"), from_flags);
    assert_eq!(
        [&from_flags["instances"], &from_flags["frames"], &from_flags["threads"]],
        [7, 20, 3]
    );
    assert_eq!(from_flags["posed"], false);
}

#[test]
fn flags_win_on_either_side_of_it() {
    let scratch = baked();
    scratch.write("scenario.json", SCENARIO);
    let flags = "--instances 9 --frames 10 --threads 1 --seed 0 --pose";
    let expected = settings(&scratch, flags);
    assert_eq!(expected["posed"], true);
    assert_eq!(settings(&scratch, &format!("{flags} --scenario scenario.json")), expected);
    assert_eq!(settings(&scratch, &format!("--scenario scenario.json {flags}")), expected);
}

#[test]
fn missing_fields_keep_their_defaults() {
    let scratch = baked();
    // As Notepad saves it.
    scratch.write("scenario.json", "\u{FEFF}{\r\n\"frames\": 2\r\n}\r\n");
    assert_eq!(settings(&scratch, "--scenario scenario.json"), settings(&scratch, "--frames 2"));
}

#[test]
fn a_bad_field_is_located_by_file_and_line() {
    let scratch = Scratch::new();
    for (field, cause) in [
        ("\"instanses\": 5", "unknown field `instanses`"),
        ("\"instances\": 99999999", "instances must be from 0 to 10000000"),
        ("\"threads\": 0", "threads must be from 1 to 1024"),
        ("\"no_pose\": \"yes\"", "expected a boolean"),
        ("\"tiers\": {\"near\": 5}", "a share must be from 0 to 1"),
        ("\"tiers\": {\"budget\": 0}", "a budget must be above 0"),
        ("\"tiers\": {\"interval\": 0}", "interval must be from 1 to 255"),
        ("\"seed\": 2", "duplicate field `seed`"),
    ] {
        scratch.write("bad.json", format!("{{\n\"seed\": 1,\n{field},\n\"frames\": 1\n}}"));
        scratch.throng("run --scenario bad.json").fails(&["bad.json: ", cause, "line 3"]);
    }
    scratch.write("list.json", "[]");
    scratch.throng("run --scenario list.json").fails(&["list.json: expected a scenario object"]);
    scratch.throng("run --scenario missing.json").fails(&["missing.json: cannot be read"]);
}

#[test]
fn every_profile_runs_by_name_as_by_path_and_is_documented() {
    let scratch = Scratch::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../profiles");
    let guide = fs::read_to_string(folder.join("README.md")).unwrap();
    let mut scenarios = 0;
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if let Some(name) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".json") {
            let [by_name, by_path] = [name, path.to_str().unwrap()].map(|scenario| {
                let line = "run --json --instances 3 --frames 2 --scenario";
                let report = scratch.throng_with(line, &[scenario]).json();
                ["hash", "threads", "posed"].map(|field| report[field].clone())
            });
            assert_eq!(by_name, by_path);
            assert!(guide.contains(&format!("| `{name}` |")), "the guide leaves out {name}");
            scenarios += 1;
        }
    }
    assert!(scenarios > 0);
}

#[test]
fn an_unknown_name_is_answered_with_the_known_ones() {
    let refusal = Scratch::new().throng("run --scenario shiping");
    refusal.fails(&["shiping: ", "all-cores, budget, million, one-core, server, shipping"]);
}

#[test]
fn tiers_and_sockets_change_what_is_posed_and_nothing_else() {
    let scratch = Scratch::new();
    scratch.write("staggered.json", r#"{"tiers": {"near": 0.1, "middle": 0.4, "interval": 3}}"#);
    let run = |flags: &str| {
        scratch.throng(&format!("run --json --instances 200 --frames 25 {flags}")).json()
    };
    let [full, tiers, staggered, budget, sockets] = [
        "",
        "--scenario tiers",
        "--scenario staggered.json",
        "--scenario budget",
        "--scenario sockets",
    ]
    .map(run);
    for report in [&tiers, &staggered, &budget, &sockets] {
        assert_eq!(report["hash"], full["hash"]);
    }
    let [full, tiers, staggered, budget, sockets] =
        [&full, &tiers, &staggered, &budget, &sockets].map(|report| &report["details"]);
    assert_eq!(tiers["tiers"], json!({"near": 10, "middle": 30, "far": 160}));
    assert_eq!(staggered["tiers"], json!({"near": 20, "middle": 80, "far": 100}));
    assert_eq!(
        tiers["bytes_written"].as_u64().map(|bytes| 5 * bytes),
        full["bytes_written"].as_u64()
    );
    assert!(budget["budget_used"]["median"].is_f64() && tiers["budget_used"].is_null());
    assert_eq!(sockets["sockets"].as_object().map(|hands| hands.len()), Some(2));

    for nothing in ["--frames 0", "--instances 0"] {
        assert!(run(&format!("--scenario budget {nothing}"))["details"]["full_frames"].is_null());
    }

    scratch.write("tail.json", r#"{"sockets": "tail"}"#);
    scratch.throng("run --scenario tail.json").fails(&["no joint has \"tail\" in its name"]);
}

#[test]
fn those_of_the_first_release_still_run() {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released/1");
    let scratch = Scratch::new();
    scratch.write("rig.throng", fs::read(released.join("archive.throng")).unwrap());
    let [tiers, sockets, budget] = ["tiers", "sockets", "budget"].map(|name| {
        scratch
            .write("run.json", fs::read(released.join(format!("scenarios/{name}.json"))).unwrap());
        scratch.throng("run rig.throng --scenario run.json --json").json()
    });
    assert_eq!([&tiers["instances"], &tiers["frames"], &tiers["threads"]], [40, 90, 2]);
    assert_eq!(tiers["details"]["tiers"], json!({"near": 10, "middle": 20, "far": 10}));
    assert_eq!(sockets["hash"], budget["hash"]);
    assert_ne!(sockets["hash"], tiers["hash"]);
}
