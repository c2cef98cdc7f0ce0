//! A folder of sources, and importing a manifest over them.

use std::fs;
use std::path::PathBuf;

use glam::DMat4;
use serde_json::{Value, json};
use tempfile::TempDir;
use throng_bake::model::{Curve, Keyable, Model, Track};
use throng_bake::{Diagnostic, Error, Imported, import};

use crate::figure::{ACTOR, DWARF};

/// What passing through a file's 32-bit floats may change.
pub const ROUNDING: f64 = 1e-5;

pub struct Folder(TempDir);

impl Folder {
    /// With `actor.gltf`, who dances, and `dwarf.gltf`, who has no clips.
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.export("actor", &ACTOR.dancing());
        folder.export("dwarf", &DWARF.model());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// A manifest with no `sources` gets the actor.
    pub fn try_import(&self, mut manifest: Value) -> Result<Imported, Error> {
        manifest
            .as_object_mut()
            .unwrap()
            .entry("sources")
            .or_insert(json!([{"file": "actor.gltf"}]));
        self.write("hero.json", format!("{manifest:#}"));
        import(&[self.path("hero.json")])
    }

    /// The model of a manifest that gives no cause for a warning.
    #[track_caller]
    pub fn model(&self, manifest: Value) -> Model {
        let imported = self.try_import(manifest).unwrap();
        assert_eq!(imported.warnings, []);
        imported.model
    }

    /// A line for each, without this folder's path.
    pub fn messages(&self, diagnostics: &[Diagnostic]) -> String {
        let lines: Vec<String> = diagnostics.iter().map(Diagnostic::to_string).collect();
        lines.join("\n").replace(self.path("").to_str().unwrap(), "")
    }

    /// Writes `STEM.gltf` and `STEM.bin`, with the joints, the first skin and the linear joint tracks.
    pub fn export(&self, stem: &str, model: &Model) {
        let nodes = model.joints.iter().enumerate().map(|(index, joint)| {
            let children =
                (0..model.joints.len()).filter(|&child| model.joints[child].parent == Some(index));
            json!({
                "name": joint.name,
                "children": Vec::from_iter(children),
                "translation": joint.rest.translation.to_array(),
                "rotation": joint.rest.rotation.to_array(),
            })
        });
        let mut data = Data::default();
        let skin = &model.skins[0];
        let matrices =
            skin.inverse_binds.iter().flat_map(|&matrix| DMat4::from(matrix).to_cols_array());
        let binds = data.add("MAT4", skin.joints.len(), matrices);
        let animations = Vec::from_iter(model.clips.iter().map(|clip| {
            let (channels, samplers): (Vec<_>, Vec<_>) = (clip.tracks.iter().enumerate())
                .map(|(index, track)| {
                    let (node, path, sampler) = match track {
                        Track::Translation(joint, curve) => {
                            (joint, "translation", data.sampler(curve, 3))
                        }
                        Track::Rotation(joint, curve) => {
                            (joint, "rotation", data.sampler(curve, 4))
                        }
                        Track::Scale(joint, curve) => (joint, "scale", data.sampler(curve, 3)),
                        _ => panic!("there is no mesh to morph"),
                    };
                    (json!({"sampler": index, "target": {"node": node, "path": path}}), sampler)
                })
                .unzip();
            json!({"name": clip.name, "channels": channels, "samplers": samplers})
        }));
        let file = stem.rsplit('/').next().unwrap();
        let document = json!({
            "asset": {"version": "2.0"},
            "nodes": Vec::from_iter(nodes),
            "skins": [{"joints": skin.joints, "inverseBindMatrices": binds}],
            "animations": animations,
            "accessors": data.accessors,
            "bufferViews": [{"buffer": 0, "byteLength": data.bytes.len()}],
            "buffers": [{"uri": format!("{file}.bin"), "byteLength": data.bytes.len()}],
        });
        self.write(&format!("{stem}.bin"), data.bytes);
        self.write(&format!("{stem}.gltf"), document.to_string());
    }
}

#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    accessors: Vec<Value>,
}

impl Data {
    fn add(&mut self, kind: &str, count: usize, numbers: impl Iterator<Item = f64>) -> usize {
        let offset = self.bytes.len();
        self.accessors.push(json!({
            "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind,
        }));
        self.bytes.extend(numbers.flat_map(|number| (number as f32).to_le_bytes()));
        self.accessors.len() - 1
    }

    fn sampler<T: Keyable>(&mut self, Curve { keys, .. }: &Curve<T>, width: usize) -> Value {
        let input = self.add("SCALAR", keys.len(), keys.iter().map(|key| key.0.as_secs_f64()));
        let values = keys.iter().flat_map(|key| key.1.widen().to_array().into_iter().take(width));
        json!({"input": input, "output": self.add(&format!("VEC{width}"), keys.len(), values)})
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
