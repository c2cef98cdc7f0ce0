//! Random damage to a valid file must give an error or a sound model, never a panic.

use fastrand::Rng;
use glam::Mat4;
use serde_json::{Value, json};

use crate::extensions::compressed_slide;
use crate::fixture::{Gltf, U8, import_bytes};

const ROUNDS: usize = 1500;

/// A small file that uses every kind of object the importer reads.
fn specimen() -> Gltf {
    let identity = Mat4::IDENTITY.to_cols_array();
    let mut file = Gltf::new(json!([
        {"name": "root", "matrix": Mat4::from_rotation_x(1.).to_cols_array(), "children": [1, 3]},
        {"name": "hips", "translation": [0, 1, 0], "rotation": [0, 0, 0, 1], "children": [2]},
        {"name": "head", "scale": [1, 2, 1]},
        {"name": "face", "weights": [0, 1]},
    ]));
    file.morph(3, 2).clip("all").channel(1, "translation", &[0., 1.], &[1.; 6]);
    file.channel(2, "rotation", &[0., 1.], &[0.5; 24])["interpolation"] = "CUBICSPLINE".into();
    file.channel(3, "weights", &[0., 1.], &[0.5; 4])["interpolation"] = "STEP".into();
    let binds = file.floats("MAT4", &identity.repeat(2));
    let indices = json!({"bufferView": file.view(&[1]), "componentType": U8});
    let sparse = json!({"count": 1, "indices": indices, "values": {"bufferView": 3}});
    file.with("/skins", json!([{"joints": [2, 1], "inverseBindMatrices": binds}]))
        .with("/accessors/1/sparse", sparse)
        .with("/bufferViews/1/byteStride", json!(12))
}

/// The JSON pointer of every value inside `value`.
fn pointers(value: &Value, here: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => (0..).map(|index| format!("{here}/{index}")).zip(items).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, v)| (format!("{here}/{key}"), v)).collect()
        }
        _ => Vec::new(),
    };
    let with_descendants =
        |(pointer, child): (String, _)| pointers(child, &pointer).into_iter().chain([pointer]);
    children.into_iter().flat_map(with_descendants).collect()
}

fn survives(mut damaged: impl FnMut(&mut Rng) -> Vec<u8>) {
    let mut accepted = 0;
    for seed in 0..ROUNDS {
        let Ok(imported) = import_bytes(&damaged(&mut Rng::with_seed(seed as u64))) else {
            continue;
        };
        accepted += 1;
        let model = imported.model;
        for (index, joint) in model.joints.iter().enumerate() {
            assert!(joint.parent < Some(index), "seed {seed}");
        }
        for clip in &model.clips {
            let pose = model.sample(clip, throng_bake::Time::from_millis(500));
            assert!(model.model_space(&pose.joints).iter().all(|m| m.is_finite()), "seed {seed}");
            assert!(pose.morph_weights.iter().all(|weight| weight.is_finite()), "seed {seed}");
        }
    }
    assert!((ROUNDS / 20..ROUNDS).contains(&accepted), "{accepted} of {ROUNDS} were accepted");
}

#[test]
fn changed_json_values() {
    let file = specimen();
    let places = pointers(&file.json, "");
    let oddities = json!([null, -1, 0.5, 4_294_967_296_u64, u64::MAX, 1e300, "", [], {}, true]);
    survives(|rng| {
        let mut damaged = file.clone();
        for _ in 0..rng.usize(1..=3) {
            let replacement = match rng.u8(..3) {
                0 => rng.choice(oddities.as_array().unwrap()).unwrap().clone(),
                1 => file.json.pointer(rng.choice(&places).unwrap()).unwrap().clone(),
                _ => rng.u8(..6).into(),
            };
            if let Some(value) = damaged.json.pointer_mut(rng.choice(&places).unwrap()) {
                *value = replacement;
            }
        }
        damaged.to_glb()
    });
}

#[test]
fn changed_bytes() {
    let originals = [
        specimen().to_glb(),
        specimen().embedded().to_string().into(),
        compressed_slide("KHR_meshopt_compression").to_glb(),
    ];
    survives(|rng| {
        let mut bytes = rng.choice(&originals).unwrap().clone();
        for _ in 0..rng.usize(1..=2) {
            let at = rng.usize(..bytes.len());
            match rng.u8(..10) {
                0 => bytes.truncate(at + 1),
                1 => bytes.insert(at, rng.u8(..)),
                2..6 => bytes[at] = rng.u8(..),
                _ => bytes[at] ^= 1 << rng.u8(..8),
            }
        }
        bytes
    });
}
