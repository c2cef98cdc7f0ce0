//! Nodes, their paths and their parameters.

use serde_json::json;
use throng_bake::{GraphSource, Time};
use throng_formats::graphs::{Entry, Graph, Op, Operand, Wait};

use crate::support::*;

#[test]
fn nodes_are_stored_from_the_root_down_under_their_paths() {
    let (contents, warnings) = bake(character(), GraphSource::parse(SOLDIER).unwrap()).unwrap();
    let paths = Vec::from_iter(contents.graphs[0].nodes.iter().map(|node| node.path.as_str()));
    let expected = "Attack Aim Aim/negative Pace Body Body/Move Body/Jump Body/Combat/Draw \
        Body/Combat/Slash Aim/positive Stance Stance/high Stance/low Stance/low/input";
    assert_eq!(paths.join(" "), expected);
    assert_eq!(warnings, []);
}

fn soldier() -> Graph {
    bake(character(), GraphSource::parse(SOLDIER).unwrap()).unwrap().0.graphs.remove(0)
}

#[test]
fn parameters_are_those_declared_used_or_made_with_the_ranges_that_matter() {
    let rows = soldier().parameters.into_iter().map(|it| {
        format!(
            "{} {:?} {} {:?} {}",
            it.name,
            it.kind,
            it.default[0],
            it.range[0],
            it.choices.join("|")
        )
    });
    let expected = [
        "move Vec2 0 [0.0, 1.0] ",
        "aim Float 0 [-1.0, 1.0] ",
        "jump Trigger 0 [0.0, 1.0] ",
        "parameters/Attack/request Request 0 [0.0, 3.0] fire|abort|fade_out",
        "parameters/Pace/scale Float 1 [0.5, 1.5] ",
        "grounded Bool 1 [0.0, 1.0] ",
        "parameters/Stance/transition_request Request 0 [0.0, 2.0] high|low",
        "parameters/Stance/low/seek_request Seek -1 [-1.0, 1.0] ",
    ];
    assert_eq!(Vec::from_iter(rows), expected);
}

#[test]
fn an_operand_is_a_number_a_part_of_a_vector_or_the_nodes_own() {
    let mix = |name, base, amount| json!({"type": "sub2", "name": name, "base": base, "input": "Wave", "amount": amount});
    let mut own = mix("Own", json!("Idle"), json!(null));
    own["default"] = json!(0.25);
    let graph = compile(mix("", mix("Part", own, json!("move.y")), json!(2)));
    let amounts = ["", "Part", "Part/Own"].map(|path| match op(&graph, path) {
        Op::Mix(mix) => mix.amount,
        other => panic!("{other:?}"),
    });
    assert_eq!(
        amounts,
        [Operand::Constant(2.0), Operand::Parameter(1, 1), Operand::Parameter(3, 0)]
    );
    let own = &graph.parameters[3];
    assert_eq!((own.name.as_str(), own.default[0]), ("parameters/Part/Own/sub_amount", 0.25));
}

#[test]
fn a_transition_node_tries_requests_before_it_advances() {
    let graph = soldier();
    let Op::Machine(machine) = op(&graph, "Stance") else { panic!() };
    let requested = machine.any_exits.iter().map(|&exit| &graph.transitions[usize::from(exit)]);
    let requested = Vec::from_iter(requested.map(|it| (it.conditions[0].value, it.entry)));
    assert_eq!(requested, [(1.0, Entry::Restart), (2.0, Entry::Resume)]);

    let [advance] = state(&graph, "Stance/high").exits[..] else { panic!() };
    assert!(machine.any_exits.iter().all(|&exit| exit < advance));
    let advance = &graph.transitions[usize::from(advance)];
    assert_eq!(
        (advance.wait, advance.duration),
        (Wait::End { break_loop: false }, Time::from_millis(100))
    );
    assert_eq!(advance.description, "root.nodes.Stance.inputs[0]: high -> low, when high ends");
}

#[test]
fn an_ordered_machine_can_be_an_input_and_keeps_its_events() {
    let states = json!([{"id": "a", "clip": "Walk", "events": [{"name": "step", "time": 0.5}]}]);
    let root = json!({"type": "time_seek", "input": {"type": "ordered", "states": states}});
    let (contents, _) = try_document(&rooted(root)).unwrap();
    let event = &state(&contents.graphs[0], "input/a").events[0];
    assert_eq!(contents.names[event.name as usize], "step");
    assert!(contents.graphs[0].parameters.iter().any(|it| it.name == "vertical_speed"));
}
