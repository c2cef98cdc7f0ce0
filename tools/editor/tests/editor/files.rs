//! Saving, and never losing work.

use std::fs;

use egui::{Key, ViewportCommand, ViewportEvent, ViewportId};
use serde_json::json;

use crate::folder::{Folder, GRAPH, MANIFEST};
use crate::window::Window;

const FILE: &str = "hero.graph.json";

fn edit(window: &mut Window) -> &mut Window {
    window.click("Transition Stand to Move").fill("Xfade", "0.5")
}

fn edited() -> String {
    GRAPH.replace("0.250", "0.5")
}

/// Asks to close the window, and returns whether the editor stopped that.
fn try_to_close(window: &mut Window) -> bool {
    window
        .harness
        .input_mut()
        .viewports
        .entry(ViewportId::ROOT)
        .or_default()
        .events
        .push(ViewportEvent::Close);
    window.harness.step();
    let is_stopped = window.harness.output().viewport_output[&ViewportId::ROOT]
        .commands
        .contains(&ViewportCommand::CancelClose);
    window.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.clear();
    window.settle();
    is_stopped
}

#[test]
fn apply_changes_only_what_was_edited_and_revert_can_be_undone() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    edit(window).click("Revert");
    assert!(!window.is_enabled("Apply"));
    window.command(Key::Z).click("Apply");
    assert_eq!((folder.text(FILE), folder.text("hero.json")), (edited(), MANIFEST.into()));
}

#[test]
fn a_file_keeps_its_line_ends_and_tabs_however_it_is_encoded() {
    let spell = |text: &str| text.replace('\n', "\r\n").replace("  ", "\t");
    let utf16 = |text: &str| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    for bytes in [format!("\u{feff}{}", spell(GRAPH)).into_bytes(), utf16(&spell(GRAPH))] {
        let folder = Folder::hero();
        folder.write(FILE, bytes);
        edit(&mut folder.open(FILE)).click("Apply");
        assert_eq!(folder.text(FILE), spell(&edited()));
    }
}

#[test]
fn closing_or_opening_another_file_asks_first() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    assert!(!try_to_close(window));
    assert!(try_to_close(edit(window)));
    window.expect("Apply your edits first?").picture("dialog-unsaved").click("Cancel");

    let other = Folder::with_root(json!("Walk"));
    window
        .command(Key::O)
        .command(Key::A)
        .type_text(other.path("hero.json").to_str().unwrap())
        .picture("dialog-open");
    window.press(Key::Enter).click("Apply edits");
    assert_eq!(
        (folder.text(FILE), window.session().project.manifest_path()),
        (edited(), &*other.path("hero.json"))
    );
}

#[test]
fn applying_with_errors_asks_first() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window
        .click("State Move")
        .pick("Clip", "Swim")
        .click("Apply")
        .expect("Apply with errors?")
        .click("Cancel");
    assert_eq!(folder.text(FILE), GRAPH);
    window.click("Apply").click("Apply anyway");
    assert_eq!(folder.text(FILE), GRAPH.replace("Walk", "Swim"));
}

#[test]
fn a_change_on_disk_is_loaded_unless_it_would_lose_edits() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    folder.write(FILE, GRAPH.replace("Stand", "Wait"));
    window.wait(0.5).expect("State Wait");
    folder.write(FILE, &GRAPH[..90]);
    assert!(window.wait(0.5).errors()[0].contains("line 4"), "{:?}", window.errors());
    folder.write(FILE, GRAPH);
    edit(window.wait(0.5));

    folder.write(FILE, GRAPH.replace("Stand", "Linger"));
    window
        .wait(0.5)
        .expect("hero.graph.json has changed on disk")
        .click("Load from disk")
        .expect("State Linger");
    window.command(Key::Z).expect("State Stand");
    folder.write(FILE, GRAPH.replace("Stand", "Be"));
    window.wait(0.5).click("Keep my edits").click("Apply");
    assert_eq!(folder.text(FILE), edited());
}

#[test]
fn undo_never_takes_back_a_change_that_was_made_on_disk() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    edit(window);
    let theirs = MANIFEST.replace("0.50", "0.25");
    for text in ["{ <<<<", &theirs] {
        folder.write("hero.json", text);
        window.wait(0.5);
    }
    window.command(Key::Z).command(Key::Z);
    assert!(!window.is_enabled("Apply"));
    assert_eq!(window.edited(folder.path("hero.json")), folder.json("hero.json"));
}

#[test]
fn a_file_that_cannot_be_read_is_not_edited() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    folder.write("hero.json", "{ <<<<");
    let project = &mut window.wait(0.5).session_mut().project;
    let refusal = project.edit_file(&folder.path("hero.json"), "Edit", |_| Ok(())).unwrap_err();
    assert!(refusal.starts_with("hero.json must be mended first"), "{refusal}");
    assert!(!project.needs_saving());
}

#[test]
fn a_lone_graph_joins_the_manifest_of_its_model_with_its_clips() {
    let folder = Folder::hero();
    folder.write("lone.json", json!({"id": "lone", "root": "#0"}).to_string());
    folder.write("lone.clips.json", r#"{"clips": []}"#);
    let window = &mut folder.open("lone.json");
    window.click("Choose a model…").type_text("take.bvh").press(Key::Enter);
    window.session_mut().project.apply().unwrap();
    let manifest = folder.json("hero.json");
    assert_eq!(manifest["graphs"], json!([FILE, "lone.json"]));
    assert_eq!(manifest["sources"][1], json!({"file": "lone.clips.json"}));
}

#[test]
fn a_project_is_the_same_by_any_path() {
    let folder = Folder::hero();
    fs::create_dir(folder.path("inner")).unwrap();
    let [plain, roundabout] = ["hero.json", "inner/../hero.json"].map(|path| folder.open(path));
    assert_eq!(
        plain.session().project.manifest_path(),
        roundabout.session().project.manifest_path()
    );
}

#[test]
fn apply_never_replaces_a_change_that_it_has_not_shown() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    edit(window);
    // The same length and date, so that only reading it again can tell.
    let (theirs, date) = (
        GRAPH.replace("Stand", "Still"),
        folder.path(FILE).metadata().unwrap().modified().unwrap(),
    );
    folder.write(FILE, &theirs);
    fs::File::options().write(true).open(folder.path(FILE)).unwrap().set_modified(date).unwrap();
    window.click("Apply").expect("has changed on disk");
    assert_eq!(folder.text(FILE), theirs);
}

#[test]
fn a_model_that_is_exported_again_is_read_again() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    folder.write("take.bvh", folder.text("take.bvh").replace("head", "skull"));
    window.wait(0.5).click("Clips tab").expect("Joint skull");
}

#[test]
fn edits_outlive_a_kill_and_are_offered_once_it_is_dead() {
    let folder = Folder::hero();
    let mut killed = folder.open("hero.json");
    edit(&mut killed).click("New graph").press(Key::Enter).wait(0.5);
    assert!(!folder.open("hero.json").says("Recover"));
    drop(killed);

    let window = &mut folder.open("hero.json");
    window
        .expect("Recover unsaved edits?")
        .picture("dialog-recover")
        .click("Recover")
        .click("Apply");
    assert_eq!((folder.text(FILE), folder.bake("hero.json").graphs().len()), (edited(), 2));
    assert_eq!(folder.path("recovery").read_dir().unwrap().count(), 0);
}

#[test]
fn recovered_edits_do_not_silently_replace_a_newer_file() {
    let folder = Folder::hero();
    edit(&mut folder.open("hero.json")).wait(0.5);
    folder.write(FILE, GRAPH.replace("Stand", "Wait"));
    folder.open("hero.json").click("Recover").expect("has changed on disk");
}

#[test]
fn a_read_only_file_is_left_and_the_project_can_be_saved_elsewhere() {
    let folder = Folder::hero();
    let mut permissions = folder.path(FILE).metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path(FILE), permissions).unwrap();
    let window = &mut folder.open("hero.json");
    edit(window).click("Apply").expect("it is read-only").click("Save in another folder");
    window.type_text("copy").press(Key::Enter);

    assert_eq!((folder.text(FILE), folder.text("copy/hero.graph.json")), (GRAPH.into(), edited()));
    assert_eq!(folder.text("copy/hero.json"), MANIFEST.replace("take.bvh", "../take.bvh"));
    assert!(!window.is_enabled("Apply") && window.errors().is_empty());
}

#[test]
fn the_built_in_character_is_saved_to_a_folder_and_opens_again() {
    let folder = Folder::empty();
    let window = &mut Window::open(None, None);
    window
        .click("Transition move to jump")
        .fill("Duration", "0.3")
        .click("Clips tab")
        .click("Clip Walk")
        .click("Add marker at the playhead");
    window
        .click("Apply")
        .command(Key::A)
        .type_text(folder.path("").to_str().unwrap())
        .press(Key::Enter);
    assert_eq!(folder.json("demo.json")["transitions"][0]["duration"], 0.3);
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
    folder.open("demo.json").click("Clips tab").click("Clip Walk").expect("Marker marker");
}

#[test]
fn a_graph_that_no_manifest_lists_is_checked_alone_until_it_is_given_a_model() {
    let folder = Folder::with_root(json!("#0"));
    fs::remove_file(folder.path("hero.json")).unwrap();
    let window = &mut folder.open(FILE);
    assert_eq!(window.errors(), [""; 0]);
    window
        .picture("lone-graph")
        .click("Choose a model…")
        .type_text("take.bvh")
        .press(Key::Enter)
        .click("Apply");
    assert_eq!(
        folder.json("take.json"),
        json!({"sources": [{"file": "take.bvh"}], "graphs": [FILE]})
    );
    window.click("Debugger tab").expect("Showing #0");
}

#[test]
fn a_manifest_that_does_not_bake_is_mended_in_its_form() {
    let folder = Folder::hero();
    folder.write("hero.json", MANIFEST.replace("take.bvh", "tkae.bvh"));
    let window = &mut folder.open("hero.json");
    window
        .picture("broken-manifest")
        .click("Go to the problem")
        .fill("Sources 1 File", "take.bvh")
        .click("Apply");
    assert_eq!((folder.text("hero.json"), window.errors().len()), (MANIFEST.into(), 0));
}
