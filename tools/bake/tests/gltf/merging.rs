//! Clips from later files, on the rig of the first.

use serde_json::json;
use throng_bake::Imported;

use crate::fixture::{Gltf, assert_near, import_files, messages, pose_at};

fn rig() -> Gltf {
    let mut rig = Gltf::new(json!([{"name": "hips"}, {"name": "hand"}, {"name": "face"}]));
    rig.morph(1, 1).morph(2, 1);
    rig.with("/skins", json!([{"joints": [0, 1]}]))
}

fn merge(first: &Gltf, second: &Gltf) -> Imported {
    import_files(2, &[("first", &first.to_glb()), ("second", &second.to_glb())]).unwrap()
}

#[test]
fn tracks_follow_names_not_indices() {
    let mut clips = Gltf::new(json!([{"name": "face"}, {"name": "hand"}]));
    clips.morph(0, 1).clip("wave").channel(0, "weights", &[0.], &[0.5]);
    clips.channel(1, "translation", &[0.], &[1., 2., 3.]);

    let Imported { model, warnings, .. } = merge(&rig(), &clips);
    assert_eq!(warnings, []);
    assert_eq!(model.joints, rig().model().joints);
    let pose = pose_at(&model, 0.);
    assert_near(pose.joints[1].translation, [1., 2., 3.]);
    assert_eq!(pose.morph_weights, [0., 0.5]);
}

#[test]
fn what_the_rig_lacks_is_skipped_with_one_warning_each() {
    let mut clips = Gltf::new(json!([{"name": "tail"}, {"name": "face"}]));
    clips.morph(1, 3).clip("wag").channel(1, "weights", &[0.], &[0.25, 0.5, 1.]);
    clips.channel(0, "translation", &[0.], &[1.; 3]);
    clips.channel(0, "scale", &[0.], &[2.; 3]);

    let Imported { model, warnings, .. } = merge(&rig(), &clips);
    assert_eq!(model.clips[0].tracks.len(), 1);
    assert_eq!(pose_at(&model, 0.).morph_weights, [0., 0.25]);
    let warnings = messages(&warnings, "second");
    assert_eq!(warnings.len(), 2);
    assert!(warnings[0].starts_with(r#"joint "tail": the first file has no such joint"#));
    assert!(warnings[1].starts_with(r#"morph set "face": the first file lacks some"#));
}

/// A file in which one node moves.
fn moving(node: &str) -> Gltf {
    Gltf::slide().with("/nodes/0/name", json!(node))
}

#[test]
fn namespaces_are_ignored_where_that_leaves_no_doubt() {
    let rig = |names: [&str; 2]| {
        Gltf::new(json!(names.map(|name| json!({"name": name}))))
            .with("/skins", json!([{"joints": [0, 1]}]))
    };
    for (names, node) in [
        (["Armature", "mixamorig1:Hips"], "mixamorig:Hips"),
        (["Armature", "Hips"], "take:actor:Hips"),
        (["Armature", "hero:Hips"], "Hips"),
        (["horse:Hips", "rider:Hips"], "rider:Hips"),
    ] {
        let Imported { model, warnings, .. } = merge(&rig(names), &moving(node));
        assert_eq!(warnings, []);
        assert_near(pose_at(&model, 1.).joints[1].translation, [2., 4., 6.]);
    }
    let pair = rig(["horse:Hips", "rider:Hips"]).to_glb();
    assert!(import_files(2, &[("first", &pair), ("second", &moving("Hips").to_glb())]).is_err());
}

#[test]
fn a_file_that_moves_nothing_of_the_rig_is_refused() {
    let mut blink = Gltf::new(json!([{"name": "eyes"}]));
    blink.morph(0, 1).clip("blink").channel(0, "weights", &[0.], &[1.]);
    for (file, start) in [(moving("tail"), "none of its joints"), (blink, r#"morph set "eyes""#)] {
        let files = [("first", &rig().to_glb()[..]), ("second", &file.to_glb())];
        let found = messages(import_files(2, &files).unwrap_err().problems(), "second");
        assert!(found[0].starts_with(start), "{found:?}");
    }
}

#[test]
fn a_later_file_without_clips_gets_a_warning() {
    assert_eq!(
        messages(&merge(&Gltf::slide(), &rig()).warnings, "second"),
        ["has no clips, so it adds nothing to the first file"]
    );
}

#[test]
fn an_error_names_the_file_it_is_in() {
    let error = import_files(2, &[("first", &rig().to_glb()), ("second", b"")]).unwrap_err();
    assert_eq!(messages(error.problems(), "second"), ["the file is empty"]);
}
