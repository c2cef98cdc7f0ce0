//! Public files from many exporters, against poses that three.js computed for them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use glam::DMat4;
use serde::Deserialize;
use throng_bake::model::Model;
use throng_bake::{Time, import};

const MESHOPT: &str = "gltf/Knight_meshopt.glb";
/// The expected values have six digits, and come from 32-bit arithmetic.
const TOLERANCE: f64 = 2e-5;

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
fn assert_matches(found: &[f64], expected: &[f64], context: &str) {
    let size = expected.iter().fold(1.0, |size, number| number.abs().max(size));
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= TOLERANCE * size);
    assert!(close && found.len() == expected.len(), "{context}: {found:?} is not {expected:?}");
}

fn check_sample(model: &Model, sample: &Sample, source: &str) {
    let context = format!("{source}, {:?} at {} s", sample.clip, sample.time);
    let pose = sample.clip.as_ref().map_or(model.rest_pose(), |name| {
        let clip = model.clips.iter().find(|clip| &clip.name == name).expect(&context);
        model.sample(clip, Time::from_secs_f64(sample.time).unwrap())
    });

    let names: BTreeSet<_> = model.joints.iter().map(|joint| &joint.name).collect();
    assert_eq!(names, sample.joints.keys().collect(), "{context}");
    for (joint, placed) in model.joints.iter().zip(model.model_space(&pose.joints)) {
        let rows = DMat4::from(placed).transpose().to_cols_array();
        let context = format!("{context}, {}", joint.name);
        assert_matches(&rows[..12], &sample.joints[&joint.name], &context);
    }

    assert_eq!(model.morph_sets.len(), sample.morphs.len(), "{context}");
    let expected = model.morph_sets.iter().flat_map(|set| sample.morphs[&set.name].clone());
    assert_matches(&pose.morph_weights, &expected.collect::<Vec<_>>(), &context);
}

#[test]
#[ignore = "reads the corpus"]
fn every_plain_file_gives_the_expected_poses() {
    let mut checked = 0;
    for entry in fs::read_dir(corpus().join("expected")).unwrap() {
        let Expected { source, samples } =
            serde_json::from_slice(&fs::read(entry.unwrap().path()).unwrap()).unwrap();
        if source.starts_with("gltf/") && source != MESHOPT {
            let model = import(&[corpus().join(&source)]).unwrap().model;
            samples.iter().for_each(|sample| check_sample(&model, sample, &source));
            checked += 1;
        }
    }
    assert!(checked >= 50, "only {checked} files were found");
}

#[test]
#[ignore = "reads the corpus"]
fn the_meshopt_file_is_refused_by_name() {
    let error = import(&[corpus().join(MESHOPT)]).unwrap_err().to_string();
    assert!(error.contains("is encoded with EXT_meshopt_compression"), "{error}");
}
