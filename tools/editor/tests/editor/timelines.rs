//! Authoring timelines.

use egui::{Key, Pos2, pos2};
use serde_json::{Value, json};
use throng::glam::Vec3;
use throng::{Crowd, Time};

use crate::folder::Folder;
use crate::window::Window;

/// A clip document with one timeline, `open`.
fn door(frames: Value) -> Folder {
    let folder = Folder::empty();
    folder
        .write("door.json", json!({"timelines": [{"name": "open", "frames": frames}]}).to_string());
    folder
}

fn frames(window: &Window, folder: &Folder) -> Value {
    window.edited(folder.path("door.json"))["timelines"][0]["frames"].take()
}

fn slide() -> Value {
    json!({"start": 1, "target": "Door", "action": {"track": {"path": ".:position", "keys": [[0, [0, 0, 0]], [1, [4, 0, 0]]]}}})
}

/// Where a time is in a lane, going by the two keys of [`slide`].
fn place(window: &Window, seconds: f32, lane: f32) -> Pos2 {
    let [one, two] = [1, 2].map(|key| window.rect(&format!("Key {key} of Door position")).center());
    pos2(one.x + (two.x - one.x) * (seconds - 1.0), one.y - 10.0 + 44.0 * lane)
}

#[test]
fn a_door_is_keyed_at_three_times_and_a_dragged_key_is_undone_before_it_plays() {
    let folder = door(json!([]));
    let window = &mut folder.open("door.json");
    window.picture("timeline-empty").pick("Add a node of the game's", "Door");
    for (seconds, x, angle) in [("0", "0", "0"), ("1", "2", "45"), ("2", "3", "90")] {
        window
            .fill("Playhead", seconds)
            .fill("Position x", x)
            .fill("Rotation y", angle)
            .click("Key pose");
    }
    let keyed = frames(window, &folder);
    let keys = json!([[0.0, [0.0, 0.0, 0.0]], [1.0, [2.0, 0.0, 0.0]], [2.0, [3.0, 0.0, 0.0]]]);
    assert_eq!((&keyed[0]["action"]["track"]["keys"], keyed.as_array().unwrap().len()), (&keys, 3));

    let second = window.rect("Key 3 of Door position").center()
        - window.rect("Key 2 of Door position").center();
    window.drag_by("Key 2 of Door position", 0.51 * second).picture("timeline-door");
    assert_eq!(frames(window, &folder)[0]["action"]["track"]["keys"][1][0], 1.5);
    window.command(Key::Z);
    assert_eq!(frames(window, &folder), keyed);

    window.click("To the start").click("Play clip").wait(0.4).click("Pause clip");
    let playhead = window.number("Playhead");
    assert!(playhead > 0.3 && playhead < 1.0, "{playhead}");
    assert!((window.number("Position x") - 2.0 * playhead).abs() < 1e-6);
    window.press(Key::Space).wait(2.0).expect("Play clip").click("Apply");
    assert!((window.number("Rotation y") - 90.0).abs() < 1e-6);

    let archive = folder.bake("door.json");
    let mut crowd = Crowd::with_player(&archive);
    let door = crowd.spawn();
    crowd.play(door, archive.clip("open").unwrap()).unwrap();
    _ = crowd.advance(Time::from_millis(1500)).unwrap();
    let position: Vec3 = crowd.values(crowd.property("Door:position").unwrap()).unwrap()[0];
    assert!(position.distance(Vec3::X * 2.5) < 1e-3, "{position}");
}

#[test]
fn an_action_is_dragged_in_with_a_ghost_and_a_refused_one_says_why() {
    let folder = door(json!([slide()]));
    let window = &mut folder.open("door.json");
    let to = place(window, 0.52, 1.0);
    window
        .pull(window.rect("Sprites action").center(), to)
        .expect("frame at 0.5 s")
        .picture("timeline-ghost")
        .release(to);
    let sprites = json!({"sprites": {"path": ".:frame", "range": [0, 7], "interval": 0.1}});
    assert_eq!(frames(window, &folder)[1], json!({"start": 0.5, "lane": 1, "action": sprites}));

    let (before, to) = (frames(window, &folder), place(window, 2.2, 2.0));
    window
        .pull(window.rect("Clip open").center(), to)
        .expect("cannot contain itself")
        .picture("timeline-refused")
        .release(to);
    assert_eq!(frames(window, &folder), before);

    window
        .fill("Playhead", "2")
        .click("Add action")
        .click("Add timer")
        .fill("Action Timer Name", "slam");
    assert_eq!(
        frames(window, &folder)[2]["action"],
        json!({"timer": {"name": "slam", "duration": 1.0}})
    );
}

#[test]
fn a_block_is_moved_resized_and_made_automatic_again() {
    let folder = door(json!([slide()]));
    let window = &mut folder.open("door.json");
    let second = place(window, 2.0, 0.0).x - place(window, 1.0, 0.0).x;
    window
        .drag_by("Block Door position", [-0.5 * second, 44.0])
        .drag_by("End of Door position", [0.74 * second, 0.0]);
    let mut expected = slide();
    (expected["start"], expected["lane"], expected["duration"]) =
        (json!(0.5), json!(1), json!(1.75));
    assert_eq!(frames(window, &folder), json!([expected]));

    window.picture("timeline-block").click("Automatic duration");
    expected.as_object_mut().unwrap().remove("duration");
    assert_eq!(frames(window, &folder), json!([expected]));
    window.command(Key::D).press(Key::Delete).command(Key::Z);
    assert_eq!(
        frames(window, &folder)[1]["action"]["track"]["keys"][1],
        json!([1.0, [4.0, 0.0, 0.0]])
    );
}

#[test]
fn keying_that_is_not_possible_is_disabled_with_the_reason() {
    let folder = door(json!([slide()]));
    let window = &mut folder.open("door.json");
    assert!(!window.is_enabled("Snapshot"));
    window.hover("Snapshot").expect("No transform track can take a key");
    window
        .right_click("Block Door position")
        .hover("Key at the playhead")
        .expect("is outside frame 0")
        .press(Key::Escape);

    window.fill("Playhead", "2.5").expect("Past the end").click("Snapshot");
    assert!(!window.says("Past the end"));
    window.fill("Playhead", "1.25").right_click("Block Door position").click("Key at the playhead");
    window
        .click("Node Door")
        .fill("Playhead", "1.5")
        .right_click("Position channel")
        .click("Key position only");
    let keys = frames(window, &folder)[0]["action"]["track"]["keys"].take();
    assert_eq!(
        keys,
        json!([
            [0, [0, 0, 0]],
            [0.25, [1.0, 0.0, 0.0]],
            [0.5, [2.0, 0.0, 0.0]],
            [1, [4, 0, 0]],
            [1.5, [4.0, 0.0, 0.0]]
        ])
    );

    window
        .click("Play clip")
        .right_click("Position channel")
        .hover("Key all three")
        .expect("during playback");
}

#[test]
fn a_segment_takes_an_ease_and_a_key_is_deleted() {
    let folder = door(json!([slide()]));
    let window = &mut folder.open("door.json");
    window
        .click("Node Door")
        .fill("Playhead", "1.5")
        .right_click("Key 1 of Door position")
        .click("Ease in");
    assert_eq!(window.number("Position x"), 0.5);
    window.click("Ease to next In").click("Quad").picture("timeline-ease");
    assert_eq!(window.number("Position x"), 1.0);
    assert_eq!(frames(window, &folder)[0]["action"]["track"]["eases"], json!([{"in": "quad"}]));

    window.click("Key 2 of Door position").fill("Value 1", "8").fill("Time", "3");
    assert_eq!(window.number("Position x"), 0.5);
    window.press(Key::Delete);
    assert_eq!(
        frames(window, &folder)[0]["action"]["track"],
        json!({"path": ".:position", "keys": [[0, [0, 0, 0]]]})
    );
}

#[test]
fn a_cross_fade_is_previewed_until_the_next_scrub() {
    let folder = Folder::empty();
    let hold = |name, x: f64| json!({"name": name, "length": 9, "frames": [{"action": {"track": {"path": "Door:position", "keys": [[0, [x, 0, 0]]]}}}]});
    folder.write(
        "door.json",
        json!({"timelines": [hold("open", 0.0), hold("shut", 4.0)]}).to_string(),
    );
    let window = &mut folder.open("door.json");
    window
        .click("Node Door")
        .fill("Fade time", "4")
        .pick("Fade into…", "shut")
        .wait(0.5)
        .click("Pause clip");
    assert!(
        window.number("Playhead") > 0.5
            && (window.number("Position x") - window.number("Playhead")).abs() < 1e-6
    );
    assert_eq!(window.click("To the start").number("Position x"), 0.0);
    assert!(!window.is_enabled("Apply"));
}

#[test]
fn a_joint_is_picked_in_the_viewport_and_posed_with_the_gizmo() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window
        .click("Clips tab")
        .right_click("Clip Idle")
        .click("New timeline over this")
        .click("Joint head");
    let [x, y] = ["Gizmo X", "Gizmo Y"].map(|name| window.rect(name).center());
    // The Y arrow stands 74 points over the joint, but for the camera's tilt.
    let head = y + egui::vec2(0.0, 73.0);
    window.click("Joint hips").click_at(head, egui::PointerButton::Primary, 1);
    assert_eq!(window.rect("Gizmo X").center(), x);

    window.drag_by("Gizmo Y", [0.0, -30.0]);
    assert!(window.number("Position y") > 0.45 && window.number("Position x").abs() < 1e-3);
    window.press(Key::E).picture("timeline-gizmo");
    let (grip, centre) = (window.rect("Gizmo Z").center(), head - egui::vec2(0.0, 30.0));
    let turned = centre + egui::emath::Rot2::from_angle(-0.5) * (grip - centre);
    window.pull(grip, turned).release(turned);
    assert!(
        (window.number("Rotation z") - 0.5_f64.to_degrees()).abs() < 2.0,
        "{}",
        window.number("Rotation z")
    );
    window.press(Key::R).drag_by("Gizmo Y", [0.0, -30.0]).press(Key::K).click("Apply");

    let frames = folder.json("hero.json")["timelines"][0]["frames"].take();
    assert!(frames[3]["action"]["track"]["keys"][0][1][1].as_f64() > Some(1.2), "{frames}");
    assert!(folder.bake("hero.json").clip("Idle_posed").is_ok());
}

#[test]
fn the_example_opens_with_every_kind_of_block() {
    let example =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/timeline.json");
    let window = &mut Window::open(Some(&example), None);
    window.fill("Playhead", "2.45").click("Block Lid frame").picture("timeline-example");
    window.expect("Block rattle").expect("Block Coin prize").expect("Block count_coin");
    assert!(!window.is_enabled("Apply"));
}
