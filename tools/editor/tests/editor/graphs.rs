//! Editing graphs on the canvas and in forms.

use egui::{Key, PointerButton, vec2};
use serde_json::{Value, json};

use crate::folder::{Folder, GRAPH, Trace};
use crate::window::Window;

const FILE: &str = "hero.graph.json";

fn root(window: &Window, folder: &Folder) -> Value {
    window.edited(folder.path(FILE))["root"].take()
}

#[test]
fn a_slider_drives_the_character_and_an_edit_plays_before_it_is_applied() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window.fill("Control pace", "0.45").wait(0.5).click("Debugger tab").expect("In Stand");
    window.click("Graphs tab").click("Transition Stand to Move").fill("Expression", "pace > 0.42");
    window.wait(0.5).click("Debugger tab").expect("In Move");
    assert_eq!(folder.text(FILE), GRAPH);
}

#[test]
fn a_problem_shows_as_it_is_typed_and_leads_to_its_place() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window
        .click("Transition Move to Stand")
        .click("Expression")
        .command(Key::A)
        .type_text("pcae < 1");
    window.expect("the closest is \"pace\"").picture("problem").press(Key::Enter);
    // The graph plays on as it last was without errors.
    window.fill("Control pace", "1").wait(0.5).click("Debugger tab").expect("In Move");

    let problem = format!("Problem: {}", window.errors()[0]);
    window.click("State Fall").click(&problem).fill("Expression", "pace < 0.1");
    assert_eq!(window.errors(), [""; 0]);
    assert_eq!(root(window, &folder)["transitions"][1]["expression"], "pace < 0.1");
}

#[test]
fn a_reconnected_transition_keeps_its_settings() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    let mut expected = root(window, &folder)["transitions"][0].take();
    window.click("Transition Stand to Move").drag("Transition destination", "State Fall");
    window.drag("Transition source", "State Move");
    (expected["from"], expected["to"]) = (json!("Move"), json!("Fall"));
    assert_eq!(root(window, &folder)["transitions"][0], expected);

    window.drag("Transition destination", "State Start").expect("No transition can lead to Start");
    assert_eq!(root(window, &folder)["transitions"][0], expected);
}

#[test]
fn a_renamed_state_or_parameter_is_followed_everywhere() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window.click("State Stand").fill("Name", "Move").expect("is taken").fill("Name", "Rest");
    window.click("Inspect Graph").fill("Parameters 1 Name", "gait").click("Apply");
    assert_eq!(folder.text(FILE), GRAPH.replace("Stand", "Rest").replace("pace", "gait"));
}

#[test]
fn a_name_that_is_being_typed_is_kept_by_a_click_elsewhere_and_by_apply() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window.click("State Stand").click("Name").command(Key::A).type_text("Rest").click("State Move");
    window.click("Name").command(Key::A).type_text("Roam").command(Key::S);
    assert_eq!(folder.text(FILE), GRAPH.replace("Stand", "Rest").replace("Move", "Roam"));
}

#[test]
fn moving_a_state_is_one_step_and_changes_nothing_that_is_baked() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    let (before, archive) =
        (window.rect("State Move"), window.session().baked.archive.clone().unwrap());
    window.drag_by("State Move", [0.0, 96.0]);
    assert!(
        (window.rect("State Move").center() - before.center() - vec2(0.0, 96.0)).length() < 8.0
    );
    assert!(window.session().baked.archive.as_ref().unwrap().bytes() == archive.bytes());

    window.command(Key::Z);
    assert!(window.rect("State Move").center().distance(before.center()) < 0.01);
    assert!(!window.is_enabled("Undo"));
    window.command(Key::Y).click("Apply");
    let gap = |window: &Window| {
        window.rect("State Move").center().y - window.rect("State Stand").center().y
    };
    assert!((gap(&folder.open("hero.json")) - gap(window)).abs() < 1.0);
}

#[test]
fn copied_states_bring_the_transitions_between_them() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    let area = window.rect("State Stand").union(window.rect("State Move")).expand(12.0);
    window
        .pull(area.left_top(), area.right_bottom())
        .release(area.right_bottom())
        .expect("2 selected");
    window.click("Edit").click("Copy").click("Edit").click("Paste");

    let machine = root(window, &folder);
    assert_eq!(machine["states"][4], json!({"name": "Move2", "node": "Walk"}));
    let copy = json!({"from": "Stand2", "to": "Move2", "advance": "auto", "expression": "pace > 0.5", "xfade": 0.25});
    assert_eq!(
        (&machine["transitions"][4], machine["transitions"].as_array().unwrap().len()),
        (&copy, 6)
    );

    window.press(Key::Delete);
    assert_eq!(root(window, &folder)["transitions"], folder.json(FILE)["root"]["transitions"]);
}

#[test]
fn a_tree_is_wired_by_dragging() {
    let folder =
        Folder::with_root(json!({"type": "tree", "output": "Legs", "nodes": {"Legs": "Walk"}}));
    let window = &mut folder.open("hero.json");
    window.click("Add node").click("Blend2").fill("Name", "Mix");
    window.drag("Pose of Legs", "Input Base of Mix").drag("Pose of Mix", "Node Output");
    assert!(window.errors()[0].contains("not connected"));
    window.click("Node Mix").pick("Input", "Fall").pick("Amount", "0.25").picture("tree");

    let tree = root(window, &folder);
    let mix = json!({"type": "blend2", "base": "Legs", "input": "Fall", "amount": 0.25});
    assert_eq!(
        (&tree["output"], &tree["nodes"]),
        (&json!("Mix"), &json!({"Legs": "Walk", "Mix": mix}))
    );
    window.click("Debugger tab").expect("Showing Fall").click("Graphs tab");

    window.drag("Pose of Mix", "Input Input of Mix").expect("with its own pose");
    window.drag_by("Input Base of Mix", [-30.0, 150.0]);
    assert_eq!(root(window, &folder)["nodes"]["Mix"]["base"], "");
}

#[test]
fn a_plane_has_points_to_move_and_a_position_to_drag() {
    let points = [([0, 0], "Idle"), ([2, 0], "Walk"), ([0, 2], "Fall")]
        .map(|(at, node)| json!({"at": at, "node": node}));
    let folder =
        Folder::with_root(json!({"type": "blend_space_2d", "position": "move", "points": points}));
    let window = &mut folder.open("hero.json");
    let [idle, walk, fall] =
        ["Point Idle", "Point Walk", "Point Fall"].map(|name| window.rect(name).center());
    let halfway = walk.lerp(fall, 0.5);
    window
        .pull(idle.lerp(halfway, 0.5), halfway)
        .release(halfway)
        .click("Debugger tab")
        .expect("move is 1.000, 1.000");

    window.click("Graphs tab").pull(walk, idle.lerp(walk, 0.5)).release(idle.lerp(walk, 0.5));
    assert_eq!(root(window, &folder)["points"][1], json!({"at": [1, 0], "node": "Walk"}));
    window.click_at(
        window.rect("Point Idle").center().lerp(window.rect("Point Fall").center(), 0.5),
        PointerButton::Secondary,
        1,
    );
    window.pick("Add a point that plays", "take");
    assert_eq!(root(window, &folder)["points"][3], json!({"at": [0, 1], "node": "take"}));
}

#[test]
fn filters_and_montages_have_forms_with_lists_of_names() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window
        .click("Inspect Graph")
        .click("Parameters 1: fold")
        .click("Parameters 2: fold")
        .click("Filters: add");
    window.pick("Filters filter Subtrees: add", "spi").click("Montages: add");
    window
        .fill("Montages 1 Id", "wave")
        .pick("Montages 1 Clip", "wal")
        .pick("Montages 1 Filter", "filter");
    window.fill("Filters filter name", "upper").picture("graph-form").click("Apply");

    let graph = folder.json(FILE);
    assert_eq!(graph["filters"], json!({"upper": {"subtrees": ["spine"]}}));
    assert_eq!(graph["montages"], json!([{"id": "wave", "clip": "Walk", "filter": "upper"}]));
    window.click("Play montage wave").wait(0.3).click("Debugger tab").expect("Showing Walk");
}

#[test]
fn every_kind_of_node_can_be_chosen_and_shows_its_form() {
    let folder = Folder::with_root(json!("Walk"));
    let window = &mut folder.open("hero.json");
    let schema: Value = serde_json::from_str(throng_bake::graph::SCHEMA).unwrap();
    for kind in schema["$defs"]["InlineNode"]["oneOf"].as_array().unwrap().iter().skip(1) {
        let tag = kind["properties"]["type"]["const"].as_str().unwrap();
        let label = tag[..1].to_uppercase()
            + &tag[1..].replace('_', " ").replace("1d", "1D").replace("2d", "2D");
        window.click("Plays").click(&label);
        assert_eq!(root(window, &folder)["type"], tag);

        let fields = schema.pointer(&kind["$ref"].as_str().unwrap()[1..]).unwrap()["properties"]
            .as_object()
            .unwrap();
        for field in
            fields.keys().filter(|it| !["states", "transitions", "nodes"].contains(&it.as_str()))
        {
            window.expect(&(field[..1].to_uppercase() + &field[1..].replace('_', " ")));
        }
        window.command(Key::Z);
    }
}

#[test]
fn graphs_are_added_renamed_and_deleted_unless_they_are_in_use() {
    let folder = Folder::hero();
    folder.write("level.json", r#"{ "guards": [{ "graph": "hero" }] }"#);
    let window = &mut folder.open("hero.json");
    window.right_click("Graph hero").click("Delete graph").expect("in use by level.json");
    window
        .right_click("Graph hero")
        .click("Rename graph…")
        .command(Key::A)
        .type_text("no good")
        .expect("letters");
    assert!(!window.is_enabled("Rename"));
    window.command(Key::A).type_text("guard").press(Key::Enter);
    window.click("New graph").press(Key::Enter).click("Apply");
    assert_eq!(folder.text("level.json"), r#"{ "guards": [{ "graph": "guard" }] }"#);
    assert_eq!(Trace::new(&folder.bake("hero.json"), "graph").later(), "Idle: Idle 1.00");

    window.right_click("Graph graph").click("Delete graph").click("Apply");
    assert!(!folder.path("graph.json").exists());
    assert_eq!(folder.bake("hero.json").graphs().len(), 1);
    window.command(Key::Z).click("Apply");
    assert_eq!(folder.bake("hero.json").graphs().len(), 2);
}

#[test]
fn a_graph_with_every_kind_of_mistake_opens_and_stops_no_other() {
    let cycle = json!({"type": "tree", "output": "A", "nodes": {"A": {"type": "time_seek", "input": "B"}, "B": {"type": "time_seek", "input": "A"}}});
    let states = json!([7, {"name": 3, "node": {"type": "nonsense"}}, {"name": "Loop", "node": cycle}, {"name": "Bare", "colour": 1}]);
    let folder = Folder::with_root(
        json!({"type": "machine", "states": states, "transitions": [{"from": "Nowhere"}, null], "x-throng-layout": 4}),
    );
    let window = &mut folder.open("hero.json");
    window.click("Problems");
    for problem in window.errors().iter().take(5) {
        window.click(&format!("Problem: {problem}"));
    }
    window
        .picture("mistakes")
        .double_click("State Loop")
        .click("Node A")
        .drag_by("Node B", [0.0, 60.0]);
    window.click("New graph").press(Key::Enter).click("Debugger tab").expect("In Idle");
}

#[test]
fn a_name_that_would_lose_its_uses_is_refused() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    for name in ["End", "*"] {
        window.click("State Move").fill("Name", name).expect("is taken");
    }
    assert!(!window.is_enabled("Apply"));
    window.click("Transition Stand to Move").command(Key::D).expect("That cannot be copied");
}

#[test]
fn a_routed_machine_takes_a_transition_from_any_state() {
    let folder = Folder::hero();
    let window = &mut folder.open("hero.json");
    window.drag("Connect from Any", "State Fall").fill("Expression", "abs(pace) > 0.9");
    assert_eq!(window.errors(), [""; 0]);
    assert_eq!(
        root(window, &folder)["transitions"].as_array().unwrap().last().unwrap()["from"],
        "*"
    );
    window.fill("Control pace", "1").wait(0.1).click("Debugger tab").expect("In Fall");
}
