//! Graphs in the DOT language.

use std::collections::HashMap;

use throng_bake::graph::{Graph, GraphSource, TimeSeek, Tree};

use crate::support::SOLDIER;

/// Each arrow, as the first lines of the labels of its ends and then all of its own.
fn arrows(dot: &str) -> Vec<String> {
    let statements = dot.lines().filter_map(|line| line.trim().split_once(" [label=\""));
    let labelled = Vec::from_iter(
        statements.map(|(subject, rest)| (subject, rest.split('"').next().unwrap())),
    );
    let labels: HashMap<_, _> = labelled.iter().copied().collect();
    let name = |id| labels[id].split("\\n").next().unwrap();
    let arrows =
        labelled.iter().filter_map(|(subject, label)| Some((subject.split_once(" -> ")?, label)));
    arrows.map(|((from, to), label)| format!("{} > {}: {label}", name(from), name(to))).collect()
}

#[test]
fn arrows_show_the_flow_of_poses_and_what_transitions_wait_for() {
    let arrows = arrows(&GraphSource::parse(SOLDIER).unwrap().to_dot());
    for expected in [
        "Attack > Output: ",
        "Pace > Aim: base",
        "Stance > Attack: shot",
        "Walk > 2D blend space: at 0, 1",
        "Start > Move: ",
        "Move > Jump: jump\\n0.15 s, inertial",
        "Slash > End: Slash ends",
    ] {
        assert!(arrows.iter().any(|arrow| arrow == expected), "{expected} is not in {arrows:#?}");
    }
}

#[test]
fn a_graph_that_the_bake_refuses_is_still_drawn() {
    let tree = Tree::new("Missing").node("A", TimeSeek::new("B")).node("B", TimeSeek::new("A"));
    let dot = GraphSource::from(Graph::new("g", tree)).to_dot();
    assert_eq!(arrows(&dot), ["B > A: ", "A > B: ", "Missing > Output: "]);
}

#[test]
fn names_stay_text() {
    let dot = GraphSource::from(Graph::new("g", "\"]; x -> y\n\\N &lt; <b>\\")).to_dot();
    assert!(dot.contains(r#"[label="\"]; x -> y \\N &amp;lt; <b>\\", "#), "{dot}");
}
