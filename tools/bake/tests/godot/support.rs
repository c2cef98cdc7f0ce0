//! Writing scenes, and looking at what they give.

use std::fs;

use throng_bake::model::{Clip, Value};
use throng_bake::{Error, Imported, Time};

/// Writes the files into a folder, and imports the first `given` of them.
pub fn import_files(files: &[(&str, &str)], given: usize) -> Result<Imported, Error> {
    let folder = tempfile::tempdir().unwrap();
    let paths = Vec::from_iter(files.iter().map(|(name, _)| folder.path().join(name)));
    for (path, (_, text)) in paths.iter().zip(files) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    throng_bake::import(&paths[..given])
}

/// What a file gives, which must bake.
#[track_caller]
pub fn import(text: &str) -> Imported {
    let imported = import_files(&[("main.tscn", text)], 1).unwrap();
    imported.baker().bake().unwrap();
    imported
}

#[track_caller]
pub fn assert_refused(text: &str, parts: &[&str]) {
    assert_mentions(&import_files(&[("main.tscn", text)], 1).unwrap_err().to_string(), parts);
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// There is one warning for each of `parts`.
#[track_caller]
pub fn assert_warns(imported: &Imported, parts: &[&str]) {
    assert_eq!(imported.warnings.len(), parts.len(), "{:#?}", imported.warnings);
    for (warning, part) in imported.warnings.iter().zip(parts) {
        assert_mentions(&warning.to_string(), &[part]);
    }
}

pub fn track(index: usize, kind: &str, path: &str, keys: &str) -> String {
    let name = format!("tracks/{index}");
    format!("{name}/type = \"{kind}\"\n{name}/path = NodePath(\"{path}\")\n{name}/keys = {keys}\n")
}

pub fn value_track(index: usize, path: &str, times: &str, values: &str) -> String {
    let keys = format!(r#"{{"times": PackedFloat32Array({times}), "values": [{values}]}}"#);
    track(index, "value", path, &keys)
}

/// An Animation resource called `a`.
pub fn animation(body: &str) -> String {
    format!("[gd_resource type=\"Animation\" format=3]\n[resource]\nresource_name = \"a\"\n{body}")
}

/// A scene whose player has the `animations`. `rest` follows that player's libraries.
pub fn scene(animations: &[(&str, &str)], resources: &str, rest: &str) -> String {
    let (mut text, mut library) = ("[gd_scene format=3]\n".to_owned(), String::new());
    for (name, body) in animations {
        text += &format!("[sub_resource type=\"Animation\" id=\"{name}\"]\n{body}\n");
        library += &format!("&\"{name}\": SubResource(\"{name}\"),\n");
    }
    format!(
        r#"{text}[sub_resource type="AnimationLibrary" id="library"]
_data = {{{library}}}
{resources}
[node name="Root" type="Node3D"]
[node name="Player" type="AnimationPlayer" parent="."]
libraries = {{"": SubResource("library")}}
{rest}"#
    )
}

pub fn seconds(seconds: f64) -> Time {
    Time::from_secs_f64(seconds).unwrap()
}

#[track_caller]
pub fn clip<'a>(imported: &'a Imported, name: &str) -> &'a Clip {
    imported.model.clips.iter().find(|clip| clip.name == name).unwrap()
}

/// The first track of a clip has these values at these times.
#[track_caller]
pub fn assert_floats(clip: &Clip, expected: &[(f64, f64)]) {
    for &(time, expected) in expected {
        let found = clip.values[0].sample(clip, seconds(time));
        let is_close = matches!(found, Some(Value::Float(it)) if (it - expected).abs() < 1e-5);
        assert!(is_close, "at {time}, {found:?} is not {expected}");
    }
}
