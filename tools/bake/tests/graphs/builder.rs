//! Graphs that are written in code.

use serde_json::{Value, json};
use throng_bake::graph::*;
use throng_bake::{Ease, EaseFamily};

use crate::support::{SOLDIER, bake, character};

fn body() -> Machine {
    let gait = BlendSpace2d::default().position("move").sync(SpaceSync::Markers);
    let gait = gait.point([0.0, 0.0], "Idle").point([0.0, 1.0], "Walk").point([1.0, 0.0], "Run");
    let combat = Machine::default()
        .kind(MachineKind::Grouped)
        .initial("Draw")
        .state(State::new("Draw", "Wave"))
        .state(State::new("Slash", "Jump"))
        .transition(Transition::auto("Draw", "Slash").switch(SwitchMode::AtEnd))
        .transition(Transition::auto("Slash", END).switch(SwitchMode::AtEnd));
    Machine::default()
        .initial("Move")
        .state(State::new("Move", gait))
        .state(State::new("Jump", "Jump"))
        .state(State::new("Combat", combat))
        .transition(Transition::auto("Move", "Jump").xfade(0.15).condition("jump").inertial())
        .transition(
            Transition::auto("Jump", "Move")
                .switch(SwitchMode::AtEnd)
                .expression("grounded and move.y >= 0"),
        )
        .transition(Transition::new("Move", "Combat").xfade(0.2))
        .transition(Transition::auto("Combat", "Move").xfade(0.2))
}

fn soldier() -> Graph {
    let stance = Switch::default()
        .xfade(0.1)
        .input(SwitchInput::new("high", "Wave").auto_advance())
        .input(SwitchInput::new("low", TimeSeek::new(Clip::new("Jump").backward())).reset(false));
    let attack = OneShot::new("Aim", "Stance")
        .fade_in(0.1)
        .fade_out(0.2)
        .fade_out_curve(Ease::InOut(EaseFamily::Sine))
        .auto_restart(1.0, 2.0)
        .filter(Filter::default().joint("arm", 1.0));
    let tree = Tree::new("Attack")
        .node("Body", body())
        .node("Pace", TimeScale::new("Body"))
        .node("Aim", Mix3::new("Idle", "Pace", "Wave").amount("aim").filter("upper").added())
        .node("Stance", stance)
        .node("Attack", attack);
    let upper = Filter::default().subtree("spine", 0.5).subtree("head", 1.0);
    Graph::new("soldier", tree)
        .vec2("move", [0.0, 0.0])
        .float("aim", 0.0)
        .trigger("jump")
        .filter("upper", upper.track("Sword:angle", 1.0).events())
        .montage(Montage::new("wave", "Wave").blend_in(0.1).filter("upper"))
}

#[test]
fn code_and_json_bake_alike() {
    let [built, parsed] = [soldier().into(), GraphSource::parse(SOLDIER).unwrap()];
    assert_eq!(GraphSource::parse(&built.to_json()).unwrap(), built);
    assert_eq!(bake(character(), built).unwrap(), bake(character(), parsed).unwrap());
}

#[test]
fn saved_json_says_only_what_is_not_the_default() {
    let machine = OrderedMachine::default()
        .state(
            OrderedState::blend("move", "speed", [(1.0, "Walk")])
                .event(StateEvent::new(0.0, "step")),
        )
        .state(OrderedState::clip("jump", "Jump").looping(false))
        .transition(OrderedTransition::new("*", "jump").when_flag("grounded", false).duration(0.0));
    let saved = GraphSource::from(Graph::new("hero", machine)).to_json();
    let expected = json!({
        "id": "hero",
        "states": [
            {"id": "move", "blend": [{"clip": "Walk", "at": 1.0}], "blend_param": "speed", "events": [{"name": "step", "time": 0.0}]},
            {"id": "jump", "clip": "Jump", "looping": false},
        ],
        "transitions": [{"from": "*", "to": "jump", "conditions": [{"param": "grounded", "op": "False"}], "duration": 0.0}],
    });
    assert_eq!(saved, format!("{expected:#}\n"));
}

#[test]
fn a_parsed_graph_is_saved_with_all_that_it_had() {
    let json = r#"{"value":{"root":"Walk","ik":{"feet":[1,2]},"library_asset_id":18446744073709551615,"id":"g"}}"#;
    let saved: Value = serde_json::from_str(&GraphSource::parse(json).unwrap().to_json()).unwrap();
    assert_eq!(saved.to_string(), json);
}

#[test]
fn a_named_point_names_its_parameters() {
    let space = BlendSpace1d::default()
        .position(0.0)
        .point(0.0, Node::named("Slow", TimeScale::new("Walk")));
    let (contents, _) = bake(character(), Graph::new("g", space).into()).unwrap();
    assert_eq!(contents.graphs[0].parameters[0].name, "parameters/Slow/scale");
}

#[test]
fn numbers_that_json_cannot_hold_are_refused() {
    let shot = OneShot::new("Walk", TimeScale::new("Wave").scale(f64::INFINITY)).fade_in(f64::NAN);
    let error = bake(character(), Graph::new("g", shot).into()).unwrap_err();
    assert_eq!(
        Vec::from_iter(error.problems().iter().map(|it| &it.place)),
        ["root.fade_in", "root.shot.scale"]
    );
}
