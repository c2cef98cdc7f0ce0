//! Public files from many exporters, against what three.js and other animation libraries give.

use std::collections::BTreeMap;
use std::fs;

use glam::{DAffine3, DMat4, DVec3};
use serde::Deserialize;
use serde_json::Value;
use throng::Backend;

use crate::harness::{Scratch, assert_close, items, number, total_translation};

const SHARED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared");
const UAL: &str = "gltf/AnimationLibrary_Godot_Standard.gltf";
const KNIGHT: &str = "gltf/Knight.glb";
/// FBX joints that are not bones, and so have no expected values.
const NOT_BONES: [&str; 3] = ["Bip01 Footsteps", "joint2 (unscaled)", "joint3 (unscaled)"];

// The promise, restated so that the baker is not its own judge.
const AT_KEYS: f64 = 1e-4;
const AT_ANY_TIME: f64 = 1e-3;
const SKIN_DISTANCE: f64 = 0.03;
const LARGEST_ORDINARY_RIG: f64 = 3.0;
/// The most by which six significant digits miss a number, as a share of it.
const ROUNDING: f64 = 5e-6;

#[derive(Deserialize)]
struct Expected {
    source: String,
    samples: Vec<Sample>,
}

#[derive(Deserialize)]
struct Sample {
    clip: Option<String>,
    time: f64,
    #[serde(flatten)]
    pose: Pose,
}

#[derive(Deserialize)]
struct Pose {
    joints: BTreeMap<String, [f64; 12]>,
    morphs: Numbers,
    #[serde(default)]
    properties: Numbers,
}

type Numbers = BTreeMap<String, Vec<f64>>;

fn source_path(source: &str) -> String {
    format!("{SHARED}/corpus/{source}")
}

/// A folder with `source` baked as `baked.throng`.
fn bake(source: &str, flags: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .throng_with("bake -o baked.throng", &[&[&*source_path(source)], flags].concat())
        .succeeds();
    scratch
}

fn sample(scratch: &Scratch, flags: &[&str]) -> Pose {
    serde_json::from_value(scratch.throng_with("sample baked.throng --json", flags).json()).unwrap()
}

fn affine(rows: &[f64; 12]) -> DAffine3 {
    let rows = [&rows[..], &[0.0, 0.0, 0.0, 1.0]].concat();
    DAffine3::from_mat4(DMat4::from_cols_slice(&rows).transpose())
}

/// How many times the promise's lengths grow for a rig of this size.
fn growth(rest: &Pose) -> f64 {
    let positions = || rest.joints.values().map(|joint| affine(joint).translation);
    let bounds = positions().reduce(DVec3::max).zip(positions().reduce(DVec3::min));
    let across = bounds.map_or(0.0, |(high, low)| (high - low).max_element());
    (across / LARGEST_ORDINARY_RIG).max(1.0)
}

/// The largest displacement of the points that lie `reach` from a joint along its own axes.
fn skin_error(found: DAffine3, expected: DAffine3, reach: f64) -> f64 {
    let axes = DVec3::AXES.map(|axis| axis * reach / expected.transform_vector3(axis).length());
    // An axis that is scaled to nothing has no such point.
    let points =
        axes.into_iter().filter(|point| point.is_finite()).flat_map(|point| [point, -point]);
    let error = |point| found.transform_point3(point).distance(expected.transform_point3(point));
    points.map(error).fold(error(DVec3::ZERO), f64::max)
}

fn assert_matches(found: &Pose, expected: &Pose, growth: f64, context: &str) {
    let listed = found.joints.keys().filter(|name| !NOT_BONES.contains(&name.as_str()));
    assert!(listed.eq(expected.joints.keys()), "{context}: the joints differ");
    for (name, joint) in &expected.joints {
        let (joint, reach) = (affine(joint), SKIN_DISTANCE * growth);
        let error = skin_error(affine(&found.joints[name]), joint, reach);
        let allowed = AT_ANY_TIME * growth + ROUNDING * (joint.translation.length() + reach);
        assert!(error <= allowed, "{context}: {name} is off by {error}, of {allowed} allowed");
    }

    assert_numbers_match(&found.morphs, &expected.morphs, context);
    assert_numbers_match(&found.properties, &expected.properties, context);
}

fn assert_numbers_match(found: &Numbers, expected: &Numbers, context: &str) {
    assert!(found.keys().eq(expected.keys()), "{context}: {found:?} is not {expected:?}");
    for (found, expected) in found.values().zip(expected.values()) {
        let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= AT_ANY_TIME);
        assert!(close && found.len() == expected.len(), "{context}: {found:?} is not {expected:?}");
    }
}

fn check_file(Expected { source, samples }: &Expected) {
    let scratch = bake(source, &["--keep-space"]);
    let growth = growth(&sample(&scratch, &[]));

    let verified = scratch.throng_with("verify baked.throng --json", &[&source_path(source)]);
    let report: Value = serde_json::from_str(&verified.succeeds().stdout).unwrap();
    assert!(number(&report["max_error_at_keys"]) <= AT_KEYS * growth, "{source}: {report}");
    assert!(number(&report["max_error"]) <= AT_ANY_TIME * growth, "{source}: {report}");

    // The expected values call a node by its index if another shares its name.
    let joints = throng_bake::import(&[source_path(source)]).unwrap().model.joints;
    let by_index = |mut pose: Pose| {
        for (joint, alias) in joints.iter().filter_map(|it| Some((it, it.alias.clone()?))) {
            let matrix = pose.joints.remove(&joint.name).unwrap();
            pose.joints.insert(alias, matrix);
        }
        pose
    };
    for backend in Backend::supported().map(|backend| backend.to_string()) {
        for Sample { clip, time, pose } in samples {
            let time = time.to_string();
            let mut flags = vec!["--backend", &backend, "--time", &time];
            flags.extend(clip.iter().flat_map(|clip| ["--clip", clip]));
            assert_matches(
                &by_index(sample(&scratch, &flags)),
                pose,
                growth,
                &format!("{source} {flags:?}"),
            );
        }
    }
}

#[test]
#[ignore = "reads the corpus"]
fn every_file_keeps_the_promise_on_every_backend() {
    let mut checked = 0;
    for entry in fs::read_dir(source_path("expected")).unwrap() {
        let expected: Expected =
            serde_json::from_slice(&fs::read(entry.unwrap().path()).unwrap()).unwrap();
        check_file(&expected);
        checked += 1;
    }
    assert!(checked >= 63, "only {checked} files were found");
}

#[test]
#[ignore = "reads the corpus"]
fn clips_are_no_larger_than_acl_makes_them() {
    for (source, limit) in [(UAL, 230_716.0), (KNIGHT, 378_141.0)] {
        let contents = bake(source, &[]).throng("inspect baked.throng --json").json();
        let bytes: f64 = items(&contents["clips"]).iter().map(|clip| number(&clip["bytes"])).sum();
        assert!(bytes <= limit, "{source} takes {bytes} bytes");
    }
}

#[test]
#[ignore = "reads the corpus"]
fn the_standard_crowd_gives_the_check_value_that_ozz_does() {
    let scratch = bake(UAL, &[]);
    for (layers, check) in [(2, 6.3348), (4, 6.4093)] {
        let line =
            format!("bench baked.throng --layers {layers} --instances 1000 --frames 3 --json");
        assert_close(&[number(&scratch.throng(&line).json()["check"])], &[check], 0.005);
    }
}

#[test]
#[ignore = "reads the corpus"]
fn a_roll_travels_as_far_as_it_was_animated() {
    let scratch = bake(UAL, &["--root-motion", "root"]);
    let ticks = scratch.throng("trace baked.throng --clip Roll_RM --ticks 120 --json").json_lines();
    assert_close(&total_translation(&ticks), &[0.0, 0.0, 4.99143], AT_KEYS);
}

#[test]
#[ignore = "reads the corpus"]
fn the_hero_graph_bakes_and_runs() {
    let graph = format!("{SHARED}/graphs/hero.json");
    let scratch = bake(UAL, &["--graph", &graph, "--root-motion", "root"]);
    let report = scratch.throng("run baked.throng --graph hero --instances 200 --json").json();
    assert_eq!(report["joints"], 53);
    for field in ["events", "transitions", "distance"] {
        assert!(number(&report[field]) > 200.0, "{field} in {report}");
    }
}
