//! A real model, and a real army's files.

use egui::Key;

use crate::folder::{Folder, Trace, corpus};
use crate::window::Window;

const MODEL: &str = "corpus/gltf/Knight.glb";
const ARMY: [&str; 4] = [MODEL, "army/knight.json", "army/soldier.json", "army/fighter.json"];

fn new_graph(window: &mut Window, template: &str) {
    window.picture("knight-empty").click("Make a graph").command(Key::A).type_text("knight");
    window.click(template).picture("knight-new-graph").click("Create");
}

fn assert_walks_runs_and_falls(folder: &Folder) {
    let mut trace = Trace::new(&folder.bake("corpus/gltf/Knight.json"), "knight");
    assert_eq!(trace.later(), "Move: Idle 1.00");
    assert_eq!(trace.set("speed", 0.75).later(), "Move: Idle 0.50, Walking_A 0.50");
    assert_eq!(trace.set("speed", 3.5).later(), "Move: Running_A 0.80, Walking_A 0.20");
    assert_eq!(trace.set("grounded", false).later(), "Fall: Jump_Idle 1.00");
    assert_eq!(trace.set("grounded", true).later(), "Move: Running_A 0.80, Walking_A 0.20");
}

#[test]
#[ignore = "reads the corpus"]
fn an_ordered_machine_is_made_from_the_model_alone() {
    let folder = Folder::of_corpus(&[MODEL]);
    let window = &mut folder.open(MODEL);
    new_graph(window, "Ordered machine");

    window.click("State Idle").fill("Id", "Move").click("Turn into a blend");
    for (point, clip, speed) in [(2, "walking_a", "1.5"), (3, "running_a", "4")] {
        window.click("Blend: add").pick(&format!("Blend {point} Clip"), clip);
        window.fill(&format!("Blend {point} At"), speed);
    }
    window.picture("knight-ordered-blend").pick("Add state", "jump idle").fill("Id", "Fall");
    for (from, to, test) in [("Move", "Fall", "False"), ("Fall", "Move", "True")] {
        window
            .drag(&format!("Connect from {from}"), &format!("State {to}"))
            .click("Conditions: add");
        window.pick("Conditions 1 Param", "grounded").click("Conditions 1 Op").click(test);
    }
    window.picture("knight-ordered").click("Apply");

    assert_eq!(window.errors(), [""; 0]);
    assert_walks_runs_and_falls(&folder);
}

#[test]
#[ignore = "reads the corpus"]
fn a_routed_machine_is_made_from_the_model_alone() {
    let folder = Folder::of_corpus(&[MODEL]);
    let window = &mut folder.open(MODEL);
    new_graph(window, "State machine");

    window.click("State Idle").fill("Name", "Move").click("Plays").click("Blend space 1D");
    window.pick("Position", "speed").double_click("State Move");
    for (clip, speed) in [("walking_a", "1.5"), ("running_a", "4")] {
        window.pick("Add point", clip).fill("At", speed);
    }
    window.fill("Control speed", "2.5").wait(0.2).picture("knight-line").click("Go to knight");
    window.pick("Add state", "jump idle").fill("Name", "Fall");
    window.drag("Connect from Move", "State Fall").fill("Expression", "not grounded");
    window.drag("Connect from Fall", "State Move").fill("Expression", "grounded");
    window.click("Problems").picture("knight-routed").command(Key::S);

    assert_eq!(window.errors(), [""; 0]);
    assert_walks_runs_and_falls(&folder);
    // The model now opens with the manifest that was written for it.
    folder.open(MODEL).expect("State Fall");
}

#[test]
#[ignore = "reads the corpus"]
fn the_army_is_looked_through_and_saved_without_changing_a_byte() {
    let folder = Folder::of_corpus(&ARMY);
    let window = &mut folder.open("army/knight.json");
    assert_eq!(window.errors(), [""; 0]);
    window
        .fill("Control move.y", "2")
        .fill("Control move.x", "1")
        .double_click("State Alive")
        .wait(1.0);
    window
        .click("Control parameters/Alive/Attack/request")
        .click("Node Attack")
        .picture("army-tree");
    window.double_click("Node Loco").click("Transition Stand to Begin").picture("army-machine");
    window.double_click("State Move").double_click("Node input").picture("army-plane");
    window.click("Inspect Graph").picture("army-graph-form");
    window.click("Debugger tab").click("Go to Loco").wait(1.0).picture("army-debugger");
    window
        .click("Clips tab")
        .picture("army-no-clip")
        .click("Clip 1H_Melee_Attack_Chop")
        .click("Bones");
    window.picture("army-clip").click("Span hitbox").click("Project tab").picture("army-project");
    window
        .press(Key::F1)
        .picture("help")
        .press(Key::Escape)
        .click("Graphs tab")
        .click("Graph fighter");

    assert!(!window.is_enabled("Apply"));
    window.command(Key::S).expect("Applied");
    for file in ARMY {
        assert!(
            std::fs::read(folder.path(file)).unwrap() == std::fs::read(corpus(file)).unwrap(),
            "{file}"
        );
    }
    // The editor's archive differs from the command's only in the record of how it was made.
    let (live, saved) =
        (window.session().baked.archive.clone().unwrap(), folder.bake("army/knight.json"));
    let contents = |archive: &throng::Archive| {
        let container = throng_formats::container::Container::read(archive.bytes()).unwrap();
        let keys = container.checked(throng_formats::container::SectionKind::KEYS).unwrap();
        throng_formats::Contents::read(&container).unwrap().write(None, keys).unwrap()
    };
    assert!(contents(&live) == contents(&saved));
}

#[test]
#[ignore = "reads the corpus"]
fn one_edit_of_the_army_changes_one_line() {
    let folder = Folder::of_corpus(&ARMY);
    let before = folder.text("army/soldier.json");
    folder
        .open("army/soldier.json")
        .click("Transition Kill to Alive")
        .fill("Xfade", "0.35")
        .click("Apply");
    assert_eq!(
        folder.text("army/soldier.json"),
        before.replace(r#""xfade": 0.4}"#, r#""xfade": 0.35}"#)
    );
}

#[test]
#[ignore = "reads the corpus"]
fn random_gestures_on_the_army_undo_exactly() {
    let folder = Folder::of_corpus(&ARMY);
    crate::gestures::run(&mut folder.open("army/knight.json"), 7, 250);
}

#[test]
#[ignore = "reads the corpus"]
fn every_kind_of_model_opens_and_plays() {
    let models = [
        "fbx/maya_kenney_character_7700_binary.fbx",
        "gltf/Fox.glb",
        "gltf/RobotExpressive.glb",
        "gltf/Knight_meshopt.glb",
        "bvh/02_01.bvh",
        "tres/coin.tscn",
    ];
    for model in models {
        let window = &mut Window::open(Some(&corpus(&format!("corpus/{model}"))), None);
        let archive = window
            .session()
            .baked
            .archive
            .clone()
            .unwrap_or_else(|| panic!("{model}: {:?}", window.errors()));
        window.click("Clips tab");
        if let Some(clip) = archive.clips().next() {
            window.click(&format!("Clip {}", clip.name)).wait(0.1).expect("Playhead");
        }
        window.picture(&model.replace(['/', '.'], "-"));
    }
}

#[test]
#[ignore = "reads the corpus"]
fn a_clips_contacts_show_its_sliding_until_its_feet_are_locked() {
    let folder = Folder::of_corpus(&[MODEL]);
    let window = &mut folder.open(MODEL);
    window
        .click("Clips tab")
        .fill("Search clips", "walking_c")
        .click("Clip Walking_C")
        .click("Pause clip");
    let worst = |window: &Window| {
        let slides = window.controls().into_iter().filter_map(|(name, _)| {
            name.split_once(" foot slides ")?.1.strip_suffix(" cm")?.parse().ok()
        });
        slides.reduce(f32::max).expect("the lane has contacts")
    };
    assert!(worst(window.picture("knight-sliding")) > 0.7);
    window.click("Lock feet").settle().expect("0.48 m/s");
    assert!(worst(window.picture("knight-locked")) < 0.2);
    assert_eq!(window.errors(), [""; 0]);
}
