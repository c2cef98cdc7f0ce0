//! Containers, encodings and the files that a document refers to.

use serde_json::{Value, json};
use throng_bake::import;

use crate::fixture::{Gltf, error_of, glb, import_bytes, import_files, messages};

#[track_caller]
fn assert_is_the_slide(files: &[(&str, &[u8])]) {
    assert_eq!(import_files(1, files).unwrap(), Gltf::slide().import());
}

fn slide_at(uri: &str) -> Vec<u8> {
    Gltf::slide().with("/buffers/0/uri", uri.into()).json.to_string().into()
}

#[test]
fn content_decides_the_format() {
    let (binary, text) = (Gltf::slide().to_glb(), Gltf::slide().embedded().to_string());
    for name in ["a.GLB", "a.gltf", "a.vrm", "my models/héros 1"] {
        assert_is_the_slide(&[(name, &binary)]);
        assert_is_the_slide(&[(name, text.as_bytes())]);
    }
}

#[test]
fn text_may_be_saved_in_any_usual_way() {
    let text = format!("{:#}", Gltf::slide().embedded());
    let windows = format!("\u{feff}\r\n{}\r\n", text.replace('\n', "\r\n").replace("  ", "\t"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_is_the_slide(&[("a.gltf", windows.as_bytes())]);
    assert_is_the_slide(&[("a.gltf", &utf16)]);
}

#[test]
fn integers_may_be_written_as_floats() {
    fn to_floats(value: &mut Value) {
        match value {
            Value::Number(number) => *value = number.as_f64().into(),
            Value::Array(items) => items.iter_mut().for_each(to_floats),
            Value::Object(fields) => fields.values_mut().for_each(to_floats),
            _ => {}
        }
    }
    let mut file = Gltf::slide();
    to_floats(&mut file.json);
    assert!(file.json.to_string().contains("5126.0"));
    assert_eq!(file.model(), Gltf::slide().model());
}

#[test]
fn buffers_are_found_relative_to_the_document() {
    for (uri, path) in [
        ("my%20data/cl%C3%A9s.bin", "rig/my data/clés.bin"),
        ("my data/clés.bin", "rig/my data/clés.bin"),
        ("data\\100% run.bin", "rig/data/100% run.bin"),
        ("../keys.bin", "keys.bin"),
    ] {
        assert_is_the_slide(&[("rig/a.gltf", &slide_at(uri)), (path, &Gltf::slide().buffer)]);
    }
}

#[test]
fn base64_padding_is_optional() {
    let text = Gltf::slide().embedded().to_string();
    assert!(text.contains('='));
    for padding in ["", "%3D"] {
        assert_is_the_slide(&[("a.gltf", text.replace('=', padding).as_bytes())]);
    }
}

#[test]
fn a_glb_may_have_zero_padding_unknown_chunks_and_trailing_bytes() {
    let Gltf { json, buffer } = Gltf::slide();
    let mut json = json.to_string().into_bytes();
    json.resize((json.len() + 1).next_multiple_of(4), 0);
    let mut file = glb(&[(b"JSON", &json), (b"BIN\0", &buffer), (b"MORE", b"data")]);
    file.extend(b"\r\n");
    assert_is_the_slide(&[("a.glb", &file)]);
}

#[test]
fn what_animation_does_not_need_never_matters() {
    let required = ["KHR_draco_mesh_compression", "KHR_texture_basisu", "EXT_meshopt_compression"];
    let mut file = Gltf::slide()
        .with("/extensionsRequired", json!(required))
        .with("/images", json!([{"uri": "absent.ktx2"}]))
        .with("/materials", json!("nonsense"))
        .with("/meshes", json!([{"primitives": [{"attributes": {"POSITION": 99}}]}]))
        .with("/nodes/0/mesh", json!(0));
    let buffer = file.push("buffers", json!({"uri": "absent.bin", "byteLength": 1000}));
    let extensions = json!({"EXT_meshopt_compression": {
        "buffer": buffer, "byteLength": 4, "byteStride": 4, "count": 2, "mode": "ATTRIBUTES",
    }});
    file.push("bufferViews", json!({"buffer": buffer, "byteLength": 8, "extensions": extensions}));
    file.push("nodes", json!({"name": "prop", "rotation": [0, 0, 0, 0]}));
    let (found, expected) = (file.model(), Gltf::slide().model());
    assert_eq!((found.joints, found.clips), (expected.joints, expected.clips));
}

#[test]
fn a_view_in_an_unknown_encoding_is_refused_unless_there_is_a_plain_copy() {
    let file = Gltf::slide().with("/bufferViews/1/extensions", json!({"ACME_zip": {}}));
    assert_eq!(file.model(), Gltf::slide().model());
    assert_eq!(
        file.with("/extensionsRequired", json!(["ACME_zip"])).error(),
        "bufferViews[1]: is encoded with ACME_zip, which is not supported; \
         export the file without it"
    );
}

#[test]
fn other_formats_are_named() {
    for (content, cause) in [
        ("", "the file is empty"),
        ("version https://git-lfs.github.com/spec/v1\n", "this is a Git LFS pointer"),
        ("PK\x03\x04", "this is not glTF, GLB, FBX"),
        (r#"{"nodes": []}"#, "asset.version: is missing"),
        (r#"{"name": "package"}"#, "name: there is no field named"),
        ("{}", "this is not glTF, and as a clip document it is empty"),
        (r#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#, "asset.version: this is glTF 1.0"),
        (
            r#"{"asset": {"version": "2.1", "minVersion": "2.1"}}"#,
            "asset.minVersion: this is glTF 2.1",
        ),
    ] {
        let error = error_of(content.as_bytes());
        assert!(error.starts_with(cause), "{error}");
    }
    assert!(import_bytes(br#"{"asset": {"version": "2.1"}}"#).is_ok());
}

#[test]
fn a_broken_glb_gives_the_byte() {
    let good = glb(&[(b"JSON", b"{}  "), (b"BIN\0", b"data")]);
    let patched = |at: usize, byte: u8| {
        let mut file = good.clone();
        file[at] = byte;
        error_of(&file)
    };
    assert_eq!(error_of(&good[..10]), "byte 8: the file ends inside a header");
    assert_eq!(error_of(&good[..30]), "byte 8: the file is cut short: it has 30 of 36 bytes");
    assert_eq!(patched(4, 1), "byte 4: this is GLB version 1; only 2 can be imported");
    assert_eq!(patched(16, b'X'), "byte 12: the first chunk is not JSON");
    assert_eq!(patched(24, 200), "byte 24: the chunk claims 200 bytes, but only 4 follow");
}

#[test]
fn a_buffer_that_cannot_be_loaded_gives_the_reason() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\n";
    for (uri, cause) in [
        ("absent.bin", "absent.bin cannot be read: "),
        ("data", "data cannot be read: it is not a regular file"),
        ("data/large.bin", "large.bin cannot be read: this is a Git LFS pointer"),
        ("asset://keys.bin", "is neither a relative path nor a data URI"),
        ("data:,abc", "the data URI is not base64"),
        ("data:;base64,!!!!", "the data URI has bad base64"),
    ] {
        let error = import_files(1, &[("a.gltf", &slide_at(uri)), ("data/large.bin", pointer)]);
        let error = &messages(error.unwrap_err().problems(), "a.gltf")[0];
        assert!(error.starts_with("buffers[0].uri: ") && error.contains(cause), "{error}");
    }
    assert_eq!(
        error_of(Gltf::slide().json.to_string().as_bytes()),
        "buffers[0].uri: is missing, and no GLB chunk holds this buffer"
    );
}

#[test]
fn an_absent_file_or_none_at_all_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let error = import(&[folder.path().join("absent.glb")]).unwrap_err();
    assert!(messages(error.problems(), "absent.glb")[0].starts_with("cannot be read: "));
    assert_eq!(import(&[""; 0]).unwrap_err().to_string(), "there are no files to import");
}

#[test]
fn the_files_read_include_buffers_but_not_absent_ones_that_are_not_needed() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a.gltf", "keys.bin"].map(|name| folder.path().join(name));
    let mut file = Gltf::slide().with("/buffers/0/uri", "keys.bin".into());
    file.push("buffers", json!({"uri": "meshes.bin", "byteLength": 4}));
    std::fs::write(&paths[0], file.json.to_string()).unwrap();
    std::fs::write(&paths[1], file.buffer).unwrap();
    assert_eq!(throng_bake::import(&paths[..1]).unwrap().files, paths);
}
