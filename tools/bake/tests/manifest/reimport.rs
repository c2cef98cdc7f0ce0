//! Importing and baking again after an edit, as the editor does.

use serde_json::{Value, json};
use throng_bake::editing::{ClipCache, Sources, parse_strictly};

use crate::folder::Folder;

/// Manifests that each differ from the one before in what a clip's compression depends on.
fn edits() -> Vec<Value> {
    let turn = json!([[0, [0, 0, 0, 1]], [1, [0.6, 0, 0, 0.8]]]);
    let track = |track: Value| json!([{"name": "new", "tracks": [track]}]);
    let root = json!({"joint": "Hips"});
    vec![
        json!({}),
        json!({"edit": [{"name": "dance", "calls": [{"time": 0.5, "name": "clap"}]}]}),
        json!({"edit": [{"name": "dance", "trim": {"start": 0.25}}]}),
        json!({"edit": [{"name": "dance", "trim": {"start": 0.25}, "loop": "linear"}]}),
        json!({"tolerance": 0.01}),
        json!({"tolerance": 0.01, "tolerances": [{"joints": ["Head"], "tolerance": 0.0001}]}),
        json!({"clips": track(json!({"rotation": "Head", "keys": turn}))}),
        json!({"clips": track(json!({"scale": "Head", "keys": [[0, [1, 2, 1]]]}))}),
        json!({"root_motion": root}),
        json!({"root_motion": {"joint": "Hips", "axes": ["x"]}}),
        json!({"root_motion": root, "joints": {"remove": ["Head"]}}),
    ]
}

#[test]
fn a_bake_from_kept_sources_and_clips_is_the_same_as_one_afresh() {
    let (folder, cache, mut kept) = (Folder::new(), ClipCache::default(), None);
    for edit in edits() {
        let afresh = folder.try_import(edit.clone()).unwrap();
        let path = folder.path("hero.json");
        let manifest = parse_strictly(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let sources = kept.get_or_insert_with(|| Sources::read(&manifest, &path).unwrap());
        let again = sources.import(Vec::new(), &manifest, &path).unwrap();

        let baked = again.baker().cache(&cache).bake().unwrap();
        let expected = afresh.baker().bake().unwrap();
        assert!(baked.bytes == expected.bytes && baked.warnings == expected.warnings, "{edit}");
    }
}

#[test]
fn a_manifest_with_timelines_of_its_own_needs_no_sources() {
    let blink = json!({"name": "blink", "frames": [{"action": {"alpha": {"from": 1, "to": 0, "duration": 1}}}]});
    let model = Folder::new().model(json!({"sources": [], "timelines": [blink]}));
    assert_eq!((model.joints.len(), model.clips[0].name.as_str()), (0, "blink"));
}
