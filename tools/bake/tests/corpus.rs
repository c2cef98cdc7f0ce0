//! Public files from many exporters, against poses that three.js computed for them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use glam::DMat4;
use serde::Deserialize;
use throng_bake::model::{Joint, Model};
use throng_bake::{ImportOptions, Time, import_with};

/// FBX joints that are not bones, and so have no expected values.
const NOT_BONES: [&str; 3] = ["Bip01 Footsteps", "joint2 (unscaled)", "joint3 (unscaled)"];
/// The expected values have six digits, and come from 32-bit arithmetic.
const TOLERANCE: f64 = 2e-5;
/// Decoders may round a meshopt quaternion's 16-bit components either way, and three.js's differs
/// from ours in a few. One step in a component moves a matrix by twice as much.
const MESHOPT_ROUNDING: f64 = 2.0 / 32767.0;

#[derive(Deserialize)]
struct Expected {
    source: String,
    samples: Vec<Sample>,
}

#[derive(Deserialize)]
struct Sample {
    clip: Option<String>,
    time: f64,
    joints: BTreeMap<String, [f64; 12]>,
    morphs: BTreeMap<String, Vec<f64>>,
}

fn corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus")
}

#[track_caller]
fn assert_matches(found: &[f64], expected: &[f64], tolerance: f64, context: &str) {
    let size = expected.iter().fold(1.0, |size, number| number.abs().max(size));
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance * size);
    assert!(close && found.len() == expected.len(), "{context}: {found:?} is not {expected:?}");
}

fn check_sample(model: &Model, sample: &Sample, source: &str) {
    let context = format!("{source}, {:?} at {} s", sample.clip, sample.time);
    let tolerance = TOLERANCE + if source.contains("meshopt") { MESHOPT_ROUNDING } else { 0.0 };
    let pose = sample.clip.as_ref().map_or(model.rest_pose(), |name| {
        let clip = model.clips.iter().find(|clip| &clip.name == name).expect(&context);
        model.sample(clip, Time::from_secs_f64(sample.time).unwrap())
    });

    let is_listed = |joint: &Joint| !NOT_BONES.contains(&&*joint.name);
    // The expected values call a node by its index if another shares its name.
    let key = |joint: &Joint| joint.alias.as_ref().unwrap_or(&joint.name).clone();
    let names: BTreeSet<_> =
        model.joints.iter().filter(|joint| is_listed(joint)).map(key).collect();
    assert_eq!(names, sample.joints.keys().cloned().collect(), "{context}");
    let placed = model.joints.iter().zip(model.model_space(&pose.joints));
    for (joint, placed) in placed.filter(|(joint, _)| is_listed(joint)) {
        let rows = DMat4::from(placed).transpose().to_cols_array();
        let context = format!("{context}, {}", joint.name);
        assert_matches(&rows[..12], &sample.joints[&key(joint)], tolerance, &context);
    }

    assert_eq!(model.morph_sets.len(), sample.morphs.len(), "{context}");
    let expected = model.morph_sets.iter().flat_map(|set| sample.morphs[&set.name].clone());
    assert_matches(&pose.morph_weights, &expected.collect::<Vec<_>>(), TOLERANCE, &context);
}

#[test]
#[ignore = "reads the corpus"]
fn every_file_gives_the_expected_poses() {
    let mut checked = 0;
    for entry in fs::read_dir(corpus().join("expected")).unwrap() {
        let Expected { source, samples } =
            serde_json::from_slice(&fs::read(entry.unwrap().path()).unwrap()).unwrap();
        let options = ImportOptions::new().keep_space();
        let model = import_with(&[corpus().join(&source)], options).unwrap().model;
        samples.iter().for_each(|sample| check_sample(&model, sample, &source));
        checked += 1;
    }
    assert!(checked >= 63, "only {checked} files were found");
}
