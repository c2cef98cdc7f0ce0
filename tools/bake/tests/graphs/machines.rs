//! Routed machines: the order of their exits, their routes and their groups.

use serde_json::{Value, json};
use throng_bake::Time;
use throng_formats::graphs::{Entry, Graph, Op, Transition, Wait};

use crate::support::*;

fn transitions<'a>(graph: &'a Graph, indices: &[u16]) -> Vec<&'a Transition> {
    indices.iter().map(|&index| &graph.transitions[usize::from(index)]).collect()
}

fn destinations(graph: &Graph, indices: &[u16]) -> String {
    let names =
        transitions(graph, indices).into_iter().map(|it| &*graph.states[usize::from(it.to)].name);
    Vec::from_iter(names).join(" ")
}

/// The transitions of the stored route.
fn route(graph: &Graph, mut from: usize, to: usize) -> Vec<u16> {
    let mut hops = Vec::new();
    while let Some(hop) = graph.states[from].routes[to] {
        hops.push(hop);
        from = graph.transitions[usize::from(hop)].to.into();
    }
    hops
}

#[test]
fn exits_prefer_the_last_declared_and_ways_the_first() {
    let list = [
        ("B", "auto", 1),
        ("C", "auto", 1),
        ("D", "auto", 0),
        ("E", "enabled", 1),
        ("F", "disabled", 0),
    ];
    let list = list.map(|(to, advance, priority)| json!({"from": "A", "to": to, "advance": advance, "priority": priority}));
    let source = machine("A B C D E F", json!(list));
    let graph = compile(source.clone());
    assert_eq!(destinations(&graph, &graph.states[0].exits), "D C B");
    assert_eq!(destinations(&graph, &graph.states[0].edges), "D B C E");
    assert_eq!(warnings(source), ["root.states[5]: no transitions lead here from \"Start\""]);
}

#[test]
fn a_route_costs_priority_times_distance() {
    let list = [("A", "B", 3), ("B", "D", 1), ("A", "C", 1), ("C", "D", 1)];
    let mut source = machine(
        "A B C D",
        json!(
            list.map(|(from, to, priority)| json!({"from": from, "to": to, "priority": priority}))
        ),
    );
    let graph = compile(source.clone());
    assert_eq!(destinations(&graph, &route(&graph, 0, 3)), "C D");

    for (state, at) in [[0, 0], [1, 0], [1, 9], [2, 0]].into_iter().enumerate() {
        source["states"][state]["position"] = json!(at);
    }
    let graph = compile(source);
    assert_eq!(destinations(&graph, &route(&graph, 0, 3)), "B D");
}

/// By trying every path: the least cost, then the fewest hops, then the earliest declared.
fn best_route(
    roads: &[[usize; 3]],
    path: Vec<usize>,
    from: usize,
    to: usize,
) -> Option<Vec<usize>> {
    if from == to {
        return Some(path);
    }
    let is_new = |state| state != from && path.iter().all(|&road| roads[road][0] != state);
    let onward = (0..roads.len()).filter(|&road| roads[road][0] == from && is_new(roads[road][1]));
    let routes = onward
        .filter_map(|road| best_route(roads, [&path[..], &[road]].concat(), roads[road][1], to));
    routes.min_by_key(|it| {
        (it.iter().map(|&road| roads[road][2]).sum::<usize>(), it.len(), it.clone())
    })
}

#[test]
fn routes_are_the_best_of_all_paths_in_random_machines() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let roads = Vec::from_iter((0..14).map(|_| [6, 6, 3].map(|limit| random.usize(..limit))));
        let list = roads.iter().map(|[from, to, cost]| json!({"from": from.to_string(), "to": to.to_string(), "priority": cost}));
        let graph = compile(machine("0 1 2 3 4 5", list.collect()));
        for (from, to) in (0..36).map(|pair| (pair / 6, pair % 6)) {
            // The first stored transition is the one from Start.
            let found =
                Vec::from_iter(route(&graph, from, to).into_iter().map(|hop| usize::from(hop) - 1));
            assert_eq!(
                found,
                best_route(&roads, Vec::new(), from, to).unwrap_or_default(),
                "seed {seed}"
            );
        }
    }
}

fn with_group(outer: Value, inner: Value) -> Value {
    let (mut source, mut group) = (machine("A G B", outer), machine("s t", inner));
    group["kind"] = json!("grouped");
    source["states"][1]["node"] = group;
    source
}

#[test]
fn a_way_through_a_groups_edge_is_one_transition() {
    let outer = json!([
        {"from": "A", "to": "G", "xfade": 0.25},
        {"from": "G", "to": "B", "advance": "auto", "xfade": 0.5, "reset": false, "expression": "x > 1"},
    ]);
    let inner = json!([
        {"from": "s", "to": "t"},
        {"from": "t", "to": "End", "advance": "auto", "switch": "at_end", "xfade": 9, "condition": "done", "expression": "go"},
    ]);
    let graph = compile(with_group(outer, inner));
    assert_eq!(destinations(&graph, &route(&graph, 0, 3)), "G/s G/t B");
    assert_eq!(
        (&graph.groups[..], &graph.states[0].exits[..]),
        (&[("G".to_owned(), 1)][..], &[][..])
    );

    let [out] = transitions(&graph, &state(&graph, "G/t").exits)[..] else { panic!() };
    assert_eq!((out.duration, out.entry), (Time::from_millis(500), Entry::Resume));
    assert_eq!((out.wait, out.expression.len()), (Wait::End { break_loop: false }, 5));
    assert_eq!(
        graph.parameters[usize::from(out.conditions[0].parameter)].name,
        "parameters/G/conditions/done"
    );
    assert_eq!(
        out.description,
        "root.transitions[1]: G/t -> B, when done and (go) and t ends and (x > 1)"
    );
}

#[test]
fn a_loop_of_nothing_but_a_groups_edges_is_not_followed() {
    let outer =
        json!([{"from": "A", "to": "G"}, {"from": "G", "to": "G"}, {"from": "G", "to": "B"}]);
    let graph = compile(with_group(outer, json!([{"from": "Start", "to": "End"}])));
    assert_eq!(destinations(&graph, &graph.states[0].edges), "G/s B");
}

#[test]
fn the_entrance_is_known_only_if_no_parameter_can_change_it() {
    let entrance = |transitions| match op(&compile(machine("A B", transitions)), "") {
        Op::Machine(machine) => machine.routing.unwrap().entrance,
        other => panic!("{other:?}"),
    };
    let to_b = |condition, priority| json!([{"from": "Start", "to": "B", "advance": "auto", "condition": condition, "priority": priority}]);
    assert_eq!([to_b("", 1), to_b("go", 1), to_b("go", 2)].map(entrance), [Some(1), None, Some(0)]);
}

#[test]
fn every_wrong_state_and_transition_is_reported() {
    let list = json!([{"from": "End", "to": "Start"}, {"from": "Idel", "to": "A", "xfade": 1}, {"from": "A", "to": "A", "condition": "x", "xfade": 301}]);
    let expected = [
        r#"root.states[2].name: another state is called "End" too"#,
        r#"root.states[3].name: "a/b" has a /"#,
        "root.transitions[0].to: nothing can lead to Start",
        r#"root.transitions[1].from: there is no state named "Idel"; the closest is "Idle""#,
        r#"root.transitions[2].condition: "x" is a Float"#,
        "root.transitions[2].xfade: 301.0 is outside 0.0 to 300.0",
    ];
    assert_lines(&problems(machine("A Idle End a/b", list)), &expected);
    let mut stray = machine("A", json!([{"from": "End", "to": "A"}]));
    stray["kind"] = json!("grouped");
    assert_lines(
        &problems(stray),
        &[
            "root.kind: a grouped machine must be",
            "root.transitions[0].from: nothing can leave End",
        ],
    );
}

#[test]
fn a_condition_that_nearly_spells_a_parameter_is_refused_unless_it_is_declared_too() {
    let tested = |name| machine("A B", json!([{"from": "A", "to": "B", "condition": name}]));
    for (written, meant) in [("goo", "go"), ("Go", "go"), ("mvoe", "move")] {
        let expected =
            format!("root.transitions[0].condition: {written:?} is not declared: write {meant:?}");
        assert_lines(&problems(tested(written)), &[&expected]);
    }
    let mut graph = rooted(tested("goo"));
    graph["parameters"][0] = json!({"name": "parameters/conditions/goo", "kind": "Bool"});
    assert_eq!(try_document(&graph).unwrap().1, []);
}

#[test]
fn a_condition_that_only_looks_like_another_parameter_draws_a_warning() {
    let tested = |condition, expression| {
        warnings(machine(
            "A B",
            json!([{"from": "A", "to": "B", "condition": condition, "expression": expression}]),
        ))
    };
    let slip =
        r#"root.transitions[0].condition: this makes "parameters/conditions/gone"; is "go" meant?"#;
    assert_eq!(tested("gone", ""), [slip]);
    assert_lines(
        &tested("grounded", "grounded"),
        &[r#"parameters: "parameters/conditions/grounded" is not the built-in"#],
    );
    assert_eq!(tested("grounded", "go"), [""; 0]);
}
