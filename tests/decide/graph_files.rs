//! Graphs as editors write them.

use serde_json::{Value, json};
use throng::{Crowd, Time};
use throng_bake::model::Clip;
use throng_bake::{Diagnostic, GraphSource};

use crate::support::{Actor, assert_near, baker, clip, open, rig, shared, source};

fn hero() -> Value {
    json!({
        "id": "hero", "name": "Hero", "library_asset_id": 8_890_572_774_061_676_u64,
        "parameters": [{"name": "jump", "kind": "Trigger", "default": 0}],
        "states": [
            {"id": "move", "blend_param": "speed", "blend": [
                {"clip": "Idle", "at": 0}, {"clip": "Walk", "at": 2}, {"clip": "Run", "at": 6},
            ]},
            {"id": "jump", "clip": "Jump", "looping": false},
        ],
        "transitions": [
            {"from": "move", "to": "jump", "duration": 0.1,
             "conditions": [{"param": "jump", "op": "True", "value": 0}]},
            {"from": "jump", "to": "move", "exit_time": 0.9, "duration": 0.2},
        ],
        "initial": "move",
    })
}

fn clips() -> [Clip; 4] {
    ["Idle", "Walk", "Run", "Jump"].map(|name| clip(name, 1.0))
}

fn warnings(graph: &Value) -> Vec<String> {
    let baked = baker(&rig(clips())).graph(source(graph)).bake().unwrap();
    baked.warnings.iter().map(Diagnostic::to_string).collect()
}

#[test]
fn a_graph_is_the_same_with_or_without_its_wrapper() {
    assert_eq!(source(&json!({"value": hero()})), source(&hero()));
    assert_eq!(warnings(&hero()), [""; 0]);
}

#[test]
fn a_jump_fades_in_by_tick_6_and_out_from_tick_55_to_66() {
    let mut actor = Actor::in_graph(clips(), &json!({"value": hero()}));
    actor.set("jump", true);
    for tick in 1..=70 {
        actor.advance(Time::TICK);
        assert_eq!(actor.state(), if tick < 55 { "jump" } else { "move" }, "tick {tick}");
        let (rising, falling) = (f64::from(tick) / 6.0, f64::from(66 - tick) / 12.0);
        assert_near(actor.weight("Jump"), rising.min(falling).clamp(0.0, 1.0));
    }
}

#[test]
fn an_empty_initial_state_means_the_first() {
    for (initial, expected) in [("", "move"), ("jump", "jump")] {
        let mut graph = hero();
        graph["initial"] = json!(initial);
        assert_eq!(Actor::in_graph(clips(), &graph).state(), expected);
    }
}

#[test]
fn declared_defaults_are_a_new_instances_values() {
    let mut graph = hero();
    graph["parameters"] = json!([
        {"name": "jump", "kind": "Bool", "default": true},
        {"name": "speed", "kind": "Float", "default": 4},
    ]);
    let mut actor = Actor::in_graph(clips(), &graph);
    assert!(actor.get::<bool>("jump"));
    actor.assert_weights(&[("Walk", 0.5), ("Run", 0.5)]);
}

#[test]
fn unknown_fields_draw_warnings() {
    let mut graph = hero();
    graph["foot_ik"] = json!({"enabled": true});
    graph["states"][1]["colour"] = json!("red");
    let expected =
        ["the field \"foot_ik\" has no effect", "states[1]: the field \"colour\" has no effect"];
    assert_eq!(warnings(&graph), expected);
}

#[test]
fn an_editors_stock_clips_fall_back_to_plain_names() {
    let mut graph = hero();
    for (index, name) in ["Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop"].into_iter().enumerate() {
        graph["states"][0]["blend"][index]["clip"] = json!(name);
    }
    assert_eq!(warnings(&graph).len(), 3);
    let mut actor = Actor::in_graph(clips(), &graph);
    for (speed, clip) in [(0.0, "Idle"), (2.0, "Walk"), (6.0, "Run")] {
        actor.set("speed", speed);
        actor.advance(0.0);
        assert_near(actor.weight(clip), 1.0);
    }
}

#[test]
#[ignore = "reads the corpus"]
fn a_roll_interrupts_an_attack_in_a_graph_read_from_a_file() {
    let loops = ["Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop"];
    let names = loops.into_iter().chain(["Jump_Start", "Roll_RM", "Sword_Attack_RM"]);
    let model = rig(names.map(|name| clip(name, 1.0)));
    let archive = open(baker(&model).graph(GraphSource::read(shared("graphs/hero.json")).unwrap()));
    let mut actor = Actor::new(Crowd::new(&archive.graph("hero").unwrap()));

    actor.set("attack", true);
    assert_eq!(actor.log(20, Time::TICK), ["15:open_hitbox swoosh"]);
    actor.set("roll", true);
    assert_eq!(actor.log(70, Time::TICK), ["69:footstep step"]);
}
