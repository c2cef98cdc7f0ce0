//! Builds small glTF files, and imports them from a temporary folder.

use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::DVec3;
use serde_json::{Value, json};
use throng_bake::model::{Model, Pose};
use throng_bake::{Diagnostic, Error, Imported, Time, import};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

/// A document with one buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn new(nodes: Value) -> Self {
        Self { json: json!({"asset": {"version": "2.0"}, "nodes": nodes}), buffer: Vec::new() }
    }

    /// One node, "box", that moves from the origin to (2, 4, 6) in a second. Its times are in
    /// accessor and view 0, and its values in accessor and view 1.
    pub fn slide() -> Self {
        let mut file = Self::new(json!([{"name": "box"}]));
        file.clip("slide").channel(0, "translation", &[0., 1.], &[0., 0., 0., 2., 4., 6.]);
        file
    }

    /// Sets the value at a JSON pointer, whose last step may be new.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match self.json.pointer_mut(parent).unwrap() {
            Value::Array(items) => items[key.parse::<usize>().unwrap()] = value,
            object => object[key] = value,
        }
        self
    }

    /// Appends to a top-level array, and returns the index.
    pub fn push(&mut self, array: &str, item: Value) -> usize {
        append(&mut self.json[array], item)
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        self.push("bufferViews", view)
    }

    pub fn floats(&mut self, element_type: &str, numbers: &[f32]) -> usize {
        let view = self.view(bytemuck::cast_slice(numbers));
        let width = [("SCALAR", 1), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let count = numbers.len() / width.iter().find(|pair| pair.0 == element_type).unwrap().1;
        let accessor =
            json!({"bufferView": view, "componentType": F32, "type": element_type, "count": count});
        self.push("accessors", accessor)
    }

    pub fn clip(&mut self, name: &str) -> &mut Self {
        self.push("animations", json!({"name": name}));
        self
    }

    /// Adds a channel to the last clip, and returns its sampler.
    pub fn channel(
        &mut self,
        node: usize,
        path: &str,
        times: &[f32],
        values: &[f32],
    ) -> &mut Value {
        let element_type = match path {
            "translation" | "scale" => "VEC3",
            "rotation" => "VEC4",
            _ => "SCALAR",
        };
        let (input, output) = (self.floats("SCALAR", times), self.floats(element_type, values));
        let clip = self.json["animations"].as_array_mut().unwrap().last_mut().unwrap();
        let sampler = append(&mut clip["samplers"], json!({"input": input, "output": output}));
        let channel = json!({"sampler": sampler, "target": {"node": node, "path": path}});
        append(&mut clip["channels"], channel);
        &mut clip["samplers"][sampler]
    }

    /// Gives a node a mesh of its own with so many morph targets.
    pub fn morph(&mut self, node: usize, targets: usize) -> &mut Self {
        let mesh = json!({"primitives": [{"targets": vec![json!({}); targets]}]});
        self.json["nodes"][node]["mesh"] = self.push("meshes", mesh).into();
        self
    }

    /// The document, with its buffer in a data URI.
    pub fn embedded(&self) -> Value {
        let data = BASE64_STANDARD.encode(&self.buffer);
        let uri = format!("data:application/octet-stream;base64,{data}");
        self.clone().with("/buffers/0/uri", uri.into()).json
    }

    pub fn to_glb(&self) -> Vec<u8> {
        glb(&[(b"JSON", self.json.to_string().as_bytes()), (b"BIN\0", &self.buffer)])
    }

    pub fn import(&self) -> Imported {
        import_bytes(&self.to_glb()).unwrap()
    }

    /// The model, which must import without a warning.
    #[track_caller]
    pub fn model(&self) -> Model {
        let imported = self.import();
        assert_eq!(imported.warnings, []);
        imported.model
    }

    #[track_caller]
    pub fn error(&self) -> String {
        error_of(&self.to_glb())
    }
}

fn append(array: &mut Value, item: Value) -> usize {
    if array.is_null() {
        *array = json!([]);
    }
    let items = array.as_array_mut().unwrap();
    items.push(item);
    items.len() - 1
}

pub fn glb(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let word = |number: usize| u32::try_from(number).unwrap().to_le_bytes();
    let mut body = Vec::new();
    for &(kind, data) in chunks {
        let length = data.len().next_multiple_of(4);
        body.extend([&word(length), kind, data].concat());
        body.resize(body.len().next_multiple_of(4), if kind == b"JSON" { b' ' } else { 0 });
    }
    [b"glTF".as_slice(), &word(2), &word(12 + body.len()), &body].concat()
}

/// Writes all the files, and imports the first `count`.
pub fn import_files(count: usize, files: &[(&str, &[u8])]) -> Result<Imported, Error> {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.path().join(name)).collect();
    for (path, (_, bytes)) in paths.iter().zip(files) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let mut imported = import(&paths[..count])?;
    assert!(paths[..count].iter().all(|path| imported.files.contains(path)));
    // The folder is a new one each time, so its paths would make equal imports differ.
    imported.files.clear();
    Ok(imported)
}

pub fn import_bytes(bytes: &[u8]) -> Result<Imported, Error> {
    import_files(1, &[("model", bytes)])
}

/// The place and the cause of the error that these bytes give.
#[track_caller]
pub fn error_of(bytes: &[u8]) -> String {
    messages(import_bytes(bytes).unwrap_err().problems(), "model").join("\n")
}

/// Each one's place and cause, having checked that it names `file`.
#[track_caller]
pub fn messages(diagnostics: &[Diagnostic], file: &str) -> Vec<String> {
    let message = |diagnostic: &Diagnostic| {
        let mut diagnostic = diagnostic.clone();
        assert_eq!(diagnostic.file.take().as_deref().and_then(Path::file_name).unwrap(), file);
        diagnostic.to_string()
    };
    diagnostics.iter().map(message).collect()
}

/// The pose of the first clip.
pub fn pose_at(model: &Model, seconds: f64) -> Pose {
    model.sample(&model.clips[0], Time::from_secs_f64(seconds).unwrap())
}

#[track_caller]
pub fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-6), "{found} is not {expected:?}");
}
