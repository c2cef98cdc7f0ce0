//! Each mistake is reported with its file, its place and its cause.

use serde_json::{Value, json};
use throng_bake::import;

use crate::folder::{Folder, assert_mentions};

#[track_caller]
fn assert_refused(manifest: Value, parts: &[&str]) {
    let folder = Folder::new();
    folder.write("notes.json", r#"{"remove": ["dance"]}"#);
    let messages = folder.messages(folder.try_import(manifest).unwrap_err().problems());
    assert!(messages.lines().all(|line| line.starts_with("hero.json:")), "{messages}");
    assert_mentions(&messages, parts);
}

#[test]
fn misspelt_words_get_suggestions() {
    assert_refused(json!({"tolerence": 1}), &["the closest is \"tolerance\"", "line 2"]);
    assert_refused(
        json!({"sources": [{"file": "actr.gltf"}]}),
        &["sources[0].file", "closest is \"actor.gltf\""],
    );
    assert_refused(json!({"graphs": ["note.json"]}), &["graphs[0]", "closest is \"notes.json\""]);
    assert_refused(
        json!({"sources": [{"file": "actor.gltf", "only": ["dans"]}]}),
        &["sources[0].only[0]", "\"dance\""],
    );
    assert_refused(
        json!({"clips": [{"name": "a", "from": "Dance"}]}),
        &["clips[0].from", "\"dance\""],
    );
    assert_refused(json!({"remove": ["dence"]}), &["remove[0]", "\"dance\""]);
    assert_refused(json!({"joints": {"keep": ["Haed"]}}), &["joints.keep[0]", "\"Head\""]);
    assert_refused(json!({"root_motion": {"joint": "hips"}}), &["root_motion.joint", "\"Hips\""]);
    assert_refused(
        json!({"root_motion": {"joint": "Hips", "axes": ["jaw"]}}),
        &["root_motion.axes[0]", "\"yaw\""],
    );
    assert_refused(
        json!({"tolerances": [{"joints": ["Nek"], "tolerance": 1}]}),
        &["tolerances[0].joints[0]", "\"Neck\""],
    );
    let retarget = json!({"joints": {"pelvs": "Hps"}});
    assert_refused(
        json!({"sources": [{"file": "dwarf.gltf"}, {"file": "actor.gltf", "retarget": retarget}]}),
        &["sources[1].retarget: in the rig", "\"pelvis\"", "in the source", "\"Hips\""],
    );
}

#[test]
fn numbers_out_of_range_are_refused() {
    let trim = |trim: Value| json!({"edit": [{"name": "dance", "trim": trim}]});
    assert_refused(trim(json!({"end": 2.5})), &["edit[0].trim", "not within the clip's 2s"]);
    assert_refused(trim(json!({"start": -1})), &["edit[0].trim", "not within"]);
    assert_refused(trim(json!({"start": 1, "end": 0.5})), &["before it starts"]);
    assert_refused(trim(json!({"start": 1e300})), &["out of range"]);
    assert_refused(trim(json!({"start": 1, "fps": 0})), &["edit[0].trim.fps", "not a frame rate"]);
    assert_refused(json!({"tolerance": 0}), &["tolerance: 0 is not a positive length"]);
    assert_refused(json!({"tolerances": [{"tolerance": -1}]}), &["tolerances[0].tolerance"]);
    assert_refused(json!({"sources": [{"file": "actor.gltf", "scale": 0}]}), &["sources[0].scale"]);
    let late = json!({"file": "actor.gltf", "retarget": {"neutral_time": 3}});
    assert_refused(
        json!({"sources": [{"file": "dwarf.gltf"}, late]}),
        &["sources[1].retarget", "3s is outside"],
    );
}

#[test]
fn settings_that_cannot_apply_are_refused() {
    let source = |source: Value| json!({"sources": [source]});
    assert_refused(source(json!({"file": "hero.json"})), &["a manifest cannot be a source"]);
    assert_refused(source(json!({"file": "notes.json", "name": "a"})), &["takes no settings"]);
    assert_refused(
        source(json!({"file": "actor.gltf", "retarget": {}})),
        &["no rig to retarget to"],
    );
    assert_refused(
        source(json!({"file": "dwarf.gltf", "name": "a"})),
        &["sources[0].name", "gives []"],
    );
    assert_refused(source(json!("actor.gltf")), &["sources[0]", r#"{"file": "hero.glb"}"#]);
    for (file, cause) in
        [("notes.json", "not a model"), ("dwarf.gltf", "none of the source's joints")]
    {
        let posed = json!({"file": "actor.gltf", "retarget": {"neutral_file": file}});
        assert_refused(
            json!({"sources": [{"file": "dwarf.gltf"}, posed]}),
            &["sources[1].retarget", cause],
        );
    }
    assert_refused(json!({"sources": []}), &["sources", "nothing to bake"]);
    assert_refused(
        json!({"edit": [{"name": "dance", "from": "dance"}]}),
        &["edit[0].from", "move this to `clips`"],
    );
    assert_refused(
        json!({"joints": {"remove": ["Hips"]}}),
        &["joints.remove", "no parent to stand in"],
    );
}

#[test]
fn a_mistake_keeps_its_place_after_a_clip_is_removed() {
    let manifest =
        json!({"clips": [{"name": "a"}, {"name": "b", "next": "dance"}], "remove": ["dance"]});
    assert_refused(manifest, &["clips[1].next", "no clip named \"dance\""]);
}

#[test]
fn every_broken_source_is_reported_in_its_own_file_and_listed() {
    let folder = Folder::new();
    folder.write("empty.glb", "");
    let error = folder
        .try_import(json!({"sources": [{"file": "empty.glb"}, {"file": "absent.glb"}]}))
        .unwrap_err();
    assert_mentions(
        &folder.messages(error.problems()),
        &["empty.glb: the file is empty", "sources[1].file"],
    );
    assert_eq!(
        error.files(),
        ["hero.json", "empty.glb", "absent.glb"].map(|name| folder.path(name))
    );
}

#[test]
fn a_mistake_has_its_line_and_column() {
    let folder = Folder::new();
    let refusal = |text: &str| {
        folder.write("hero.json", text);
        folder.messages(import(&[folder.path("hero.json")]).unwrap_err().problems())
    };
    let misspelt =
        "{\"sources\": [{\"file\": \"actor.gltf\"}],\r\n  \"remove\": [\"dance\", \"jig\"]}";
    assert_mentions(&refusal(misspelt), &["hero.json:2:23: remove[1]: there is no clip"]);
    let repeated = r#"{"sources": [{"file": "a", "retarget": {"joints": {"x": "y", "x": "z"}}}]}"#;
    assert_eq!(
        refusal(repeated),
        r#"hero.json: sources[0].retarget.joints: "x" is given twice at line 1 column 64"#
    );
}

#[test]
fn a_manifest_is_the_only_input() {
    let folder = Folder::new();
    folder.model(json!({}));
    let error = import(&[folder.path("actor.gltf"), folder.path("hero.json")]).unwrap_err();
    assert_mentions(
        &folder.messages(error.problems()),
        &["hero.json: a manifest must be the only input"],
    );
}
