//! Events, markers, loop mode and trim on imported clips.

use egui::Key;
use serde_json::json;
use throng::{LoopMode, Time};

use crate::folder::{Folder, MANIFEST};

#[test]
fn marks_and_a_loop_mode_are_saved_to_the_manifest() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window
        .click("Clips tab")
        .click("Clip take")
        .click("Pause clip")
        .click("Loop")
        .click("Ping pong");
    for (noun, seconds, name) in [
        ("event", "0.25", "step"),
        ("span", "0.5", "hitbox"),
        ("sound", "0.75", "thud"),
        ("marker", "1", "left"),
    ] {
        window
            .fill("Playhead", seconds)
            .click(&format!("Add {noun} at the playhead"))
            .fill("Name", name);
    }
    let second =
        2.0 * (window.rect("Sound thud").center().x - window.rect("Event step").center().x);
    window
        .drag_by("Event step", [0.1 * second, 0.0])
        .drag_by("End of Span hitbox", [0.1 * second, 0.0]);
    window.picture("clip-marks").click("Apply");

    let entry = json!({
        "name": "take", "loop": "ping_pong",
        "calls": [{"time": 0.35, "name": "step"}], "spans": [{"start": 0.5, "end": 0.8, "name": "hitbox"}],
        "sounds": [{"time": 0.75, "name": "thud"}], "markers": [{"time": 0.999, "name": "left"}],
    });
    assert_eq!(folder.json("hero.json")["edit"], json!([entry]));
    let archive = folder.bake("hero.json");
    assert_eq!(
        archive.clip_info(archive.clip("take").unwrap()).unwrap().loop_mode,
        LoopMode::PingPong
    );
}

#[test]
fn a_typed_trim_keeps_marks_and_keys_on_their_poses() {
    let folder = Folder::hero();
    let mut manifest = folder.json("hero.json");
    manifest["clips"][1]["trim"] = serde_json::json!({"start": 0.1});
    manifest["clips"][1]["tracks"] =
        serde_json::json!([{"path": "Lamp:power", "keys": [[0.4, 0], [0.6, 1]]}]);
    folder.write("hero.json", manifest.to_string());
    let window = &mut folder.open("hero.json");
    window.click("Clips tab").click("Clip Walk").fill("Trim Start", "0.2").click("Apply");
    let walk = &folder.json("hero.json")["clips"][1];
    assert_eq!([&walk["calls"][0]["time"], &walk["tracks"][0]["keys"][1][0]], [0.4, 0.5]);
}

#[test]
fn a_trim_keeps_marks_on_their_poses_and_stops_at_them() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window.click("Clips tab").click("Clip Walk");
    let (step, start) = (window.rect("Event step"), window.rect("Drag the trim's start"));
    let second = 2.0 * (step.center().x - start.center().x + 4.0);
    window
        .drag_by("Drag the trim's start", [0.2 * second, 0.0])
        .drag_by("Drag the trim's end", [-0.9 * second, 0.0]);
    assert!(window.rect("Event step").center().distance(step.center()) < 0.1);
    window.picture("clip-trim").click("Apply");

    let trimmed =
        r#""calls": [{ "time": 0.3, "name": "step" }], "trim": {"start": 0.2, "end": 0.501}"#;
    let walk = folder.json("hero.json")["clips"][1].take();
    assert_eq!(
        walk,
        serde_json::from_str::<serde_json::Value>(&format!(
            r#"{{"name": "Walk", "from": "take", "loop": "linear", {trimmed}}}"#
        ))
        .unwrap()
    );
    let archive = folder.bake("hero.json");
    assert_eq!(
        archive.clip_info(archive.clip("Walk").unwrap()).unwrap().length,
        Time::from_millis(301)
    );
}

#[test]
fn a_deleted_mark_leaves_nothing_behind() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window
        .click("Clips tab")
        .click("Clip take")
        .click("Add event at the playhead")
        .press(Key::Delete);
    assert!(!window.is_enabled("Apply"));
    window.click("Clip Walk").click("Event step").press(Key::Delete).click("Apply");
    assert_eq!(
        folder.text("hero.json"),
        MANIFEST.replace(r#", "calls": [{ "time": 0.50, "name": "step" }]"#, "")
    );
}

#[test]
fn a_clip_plays_on_the_runtime_and_fades_into_another() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window.click("Clips tab").click("Clip take").wait(1.2).expect("Play clip");
    assert_eq!(window.number("Playhead"), 1.0);
    window.fill("Playhead", "0.5").pick("Fade into…", "Walk").wait(2.0).expect("Pause clip");
    assert_eq!(
        window.press(Key::ArrowRight).expect("Play clip").number("Playhead"),
        (0.5_f64 * 60.0 + 1.0) / 60.0
    );
}

#[test]
fn a_still_mesh_is_made_a_joint_and_keyed() {
    let folder = Folder::empty();
    folder.write(
        "door.bin",
        bytemuck::cast_slice(&[0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 2.0, 0.0, 0.0, 2.0, 0.0]),
    );
    let model = json!({
        "asset": {"version": "2.0"}, "nodes": [{"name": "Door", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}], "buffers": [{"uri": "door.bin", "byteLength": 48}],
    });
    folder.write("door.gltf", model.to_string());
    let window = &mut folder.open("door.gltf");
    window
        .click("Clips tab")
        .click("Make a timeline")
        .click("Make Door a joint")
        .click("Key rotation");
    window
        .fill("Playhead", "1")
        .fill("Rotation y", "80")
        .click("Snapshot")
        .picture("clip-door")
        .click("Apply");

    let archive = folder.bake("door.json");
    assert_eq!(archive.joints().next().unwrap().name, "Door");
    assert_eq!(
        archive.clip_info(archive.clip("timeline").unwrap()).unwrap().length,
        Time::from_secs(1)
    );
}
