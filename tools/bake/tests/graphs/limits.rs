//! Each limit is allowed, and what is past it is refused without a crash.

use serde_json::{Value, json};
use throng_bake::Call;
use throng_bake::graph::{
    self, Graph, GraphSource, Machine, MachineKind, Node, State, Transition, Tree,
};

use crate::support::*;

/// A tree of so many nodes in a row, each made from the name of the next.
fn chain(length: usize, link: fn(String) -> Value) -> Value {
    let nodes = (1..length).map(|at| (format!("n{at}"), link(format!("n{}", at + 1))));
    let nodes = Value::from_iter(nodes.chain([(format!("n{length}"), json!("Walk"))]));
    json!({"type": "tree", "nodes": nodes, "output": "n1"})
}

fn causes(root: impl Into<Node>) -> Vec<String> {
    let error = GraphSource::from(Graph::new("g", root)).check(None).err();
    error.iter().flat_map(|error| error.problems()).map(|it| it.cause.clone()).collect()
}

#[test]
fn nodes_nest_64_deep() {
    let seek = |next| json!({"type": "time_seek", "input": next});
    let cycle = |next| json!({"type": "blend_space_1d", "sync": "cyclic_mutable", "points": [{"at": 0, "node": next}]});
    assert_eq!(problems(chain(64, seek)), [""; 0]);
    for chain in [chain(65, seek), chain(3000, seek), chain(3000, cycle)] {
        assert_eq!(problems(chain), ["root.nodes.n65: nodes are nested more than 64 deep here"]);
    }
}

#[test]
fn trees_and_groups_nest_64_deep() {
    let in_trees = |depth| {
        (0..depth).fold(Node::from("Walk"), |node, _| Tree::new("a").node("a", node).into())
    };
    assert_eq!(causes(in_trees(64)), [""; 0]);
    assert_eq!(causes(in_trees(65)), ["trees are nested more than 64 deep here"]);

    let around = |node| Machine::default().state(State::new("a", node)).initial("a");
    let in_groups =
        |depth| {
            around((0..depth).fold("Walk".into(), |node: Node, _| {
                around(node).kind(MachineKind::Grouped).into()
            }))
        };
    assert_eq!(causes(in_groups(64)), [""; 0]);
    assert_eq!(causes(in_groups(65)), ["groups are nested more than 64 deep here"]);
}

#[test]
fn json_that_nests_without_end_is_refused() {
    let json =
        format!(r#"{{"id": "g", "root": {}"#, r#"{"type": "time_seek", "input": "#.repeat(100_000));
    assert!(GraphSource::parse(&json).unwrap_err().to_string().contains("recursion limit"));
}

#[test]
fn a_routed_machine_has_1022_states() {
    let with = |count| {
        (0..count)
            .fold(Machine::default(), |it, at: usize| it.state(State::new(&at.to_string(), "Walk")))
    };
    assert_eq!(causes(with(1022)), [""; 0]);
    assert_eq!(causes(with(1023)), ["there are 1023, and the limit is 1022"]);
}

#[test]
fn groups_cannot_multiply_transitions_without_end() {
    let twice = |machine: Machine, to| {
        machine.transition(Transition::new("Start", to)).transition(Transition::new("Start", to))
    };
    let around = |node| twice(Machine::default().state(State::new("a", node)), "a");
    let groups =
        (0..40).fold("Walk".into(), |node: Node, _| around(node).kind(MachineKind::Grouped).into());
    assert_eq!(causes(around(groups)), ["with those of its groups, there are more than 65535"]);
}

#[test]
fn a_graph_plays_1024_clips_at_once_and_has_65535_nodes() {
    let doubled = |times| {
        (0..times).fold(Node::from("Walk"), |it, _| {
            graph::Mix2::new(it.clone(), it).amount(0.5).blended()
        })
    };
    assert_eq!(causes(doubled(10)), [""; 0]);
    assert_eq!(causes(doubled(11)), ["it could play 2048 clips at once, and the limit is 1024"]);
    assert_eq!(causes(doubled(16)), ["there are 131071, and the limit is 65535"]);
}

#[test]
fn a_space_has_64_points_and_a_graph_64_montages() {
    let with = |count| {
        let points = Value::from_iter((0..count).map(|at| json!({"at": at, "node": "Walk"})));
        let montages =
            Value::from_iter((0..count).map(|at| json!({"id": format!("m{at}"), "clip": "Wave"})));
        try_document(
            &json!({"id": "g", "montages": montages, "root": {"type": "blend_space_1d", "points": points}}),
        )
    };
    assert!(with(64).is_ok());
    let expected = ["root.points", "montages"]
        .map(|place| format!("{place}: there are 65, and the limit is 64"));
    assert_eq!(lines(with(65).unwrap_err().problems()), expected);
}

/// The problems of a machine whose states all play `c0`, which each of 63 sets replaces. Each clip
/// plays once, and has two markers `gap` seconds apart.
fn with_clip_sets(states: usize, gap: f64) -> Vec<String> {
    let mut clips = character();
    for clip in 0..64 {
        clips.clip(format!("c{clip}")).marker(0.0, "left").marker(gap, "right");
    }
    let states =
        Value::from_iter((0..states).map(|at| json!({"name": format!("s{at}"), "node": "c0"})));
    let sets =
        Value::from_iter((1..64).map(|at| (format!("k{at}"), json!({"c0": format!("c{at}")}))));
    let root = json!({"type": "machine", "initial": "s0", "states": states});
    let graph = json!({"id": "g", "root": root, "clip_sets": sets}).to_string();
    lines(bake(clips, GraphSource::parse(&graph).unwrap()).unwrap_err().problems())
}

#[test]
fn clip_sets_cannot_multiply_nodes_or_sync_markers_without_end() {
    let nodes = "clip_sets: with the versions for its sets, the graph has over 65535 nodes";
    assert_lines(&with_clip_sets(1020, 0.5), &[nodes]);
    let markers = "counted for each node and clip set, the graphs' clips have over 33554432 sync";
    assert_lines(&with_clip_sets(200, 0.00025), &[markers]);
}

#[test]
fn nodes_play_eight_million_event_keys() {
    let baked = |keys: u32| {
        let mut clips = character();
        (0..keys).fold(clips.clip("Busy"), |clip, key| {
            clip.call(f64::from(key) / 2e4, Call::new("tick"))
        });
        let states = (0..512).map(|number| State::new(&format!("s{number}"), "Busy"));
        let machine = states.fold(Machine::default(), Machine::state).initial("s0");
        bake(clips, Graph::new("g", machine).into())
    };
    baked(16_384).unwrap();
    assert_lines(
        &lines(baked(16_385).unwrap_err().problems()),
        &[
            "graphs: counted for each node and clip set, their clips have 8389120 event keys, and the limit is 8388608. A graph with \"events_from_each_clip\": true is not counted",
        ],
    );
}
