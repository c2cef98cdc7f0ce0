//! What the author of a faulty graph is told.

use serde_json::{Value, json};
use throng_bake::{Diagnostic, GraphSource};

use crate::support::{baker, clip, rig, source};

fn problems(graphs: &[Value]) -> Vec<String> {
    let model = rig([clip("Walk", 1.0), clip("Jump", 1.0), clip("Pose", 0.0)]);
    let result = graphs.iter().map(source).fold(baker(&model), |baker, graph| baker.graph(graph));
    let error = result.bake().err();
    error.iter().flat_map(|error| error.problems()).map(Diagnostic::to_string).collect()
}

fn of_states(states: Value) -> Vec<String> {
    problems(&[json!({"id": "graph", "states": states})])
}

fn points(count: usize) -> Vec<Value> {
    (0..count).map(|at| json!({"clip": "Walk", "at": at})).collect()
}

#[test]
fn every_misspelt_name_is_reported_with_its_place_and_the_closest() {
    let graph = json!({
        "id": "graph",
        "states": [
            {"id": "move", "blend_param": "sped", "blend": [{"clip": "walk", "at": 0}]},
            {"id": "jump", "clip": "Jmup", "speed_param": "vertical"},
        ],
        "transitions": [
            {"from": "moev", "to": "jumb", "conditions": [{"param": "ground", "op": "True"}]},
        ],
        "initial": "Move",
    });
    let expected = [
        ("states[0].blend_param", "parameter", "sped", "speed"),
        ("states[0].blend[0].clip", "clip", "walk", "Walk"),
        ("states[1].speed_param", "parameter", "vertical", "vertical_speed"),
        ("states[1].clip", "clip", "Jmup", "Jump"),
        ("transitions[0].from", "state", "moev", "move"),
        ("transitions[0].to", "state", "jumb", "jump"),
        ("transitions[0].conditions[0].param", "parameter", "ground", "grounded"),
        ("initial", "state", "Move", "move"),
    ];
    let expected = expected.map(|(place, kind, name, closest)| {
        format!("{place}: there is no {kind} named {name:?}; the closest is {closest:?}")
    });
    assert_eq!(problems(&[graph]), expected);
}

#[test]
fn every_number_out_of_range_is_reported() {
    let graph = json!({
        "id": "graph",
        "parameters": [{"name": "x", "kind": "Float", "default": 1e39}],
        "states": [{
            "id": "a", "clip": "Walk", "speed": 10.5,
            "events": [{"name": "step", "time": 1.5, "volume": -1}],
        }],
        "transitions": [{"to": "a", "duration": -0.1, "exit_time": 2}],
    });
    let expected = [
        "parameters[0].default: 1e39 is outside -1e30 to 1e30",
        "states[0].speed: 10.5 is outside 0.0 to 10.0",
        "states[0].events[0].volume: -1.0 is outside 0.0 to 1000000.0",
        "states[0].events[0].time: 1.5 is outside 0.0 to 1.0",
        "transitions[0].duration: -0.1 is outside 0.0 to 10.0",
        "transitions[0].exit_time: 2.0 is outside 0.0 to 1.0",
    ];
    assert_eq!(problems(&[graph]), expected);
}

#[test]
fn bad_and_repeated_names_are_reported_across_graphs() {
    let state = json!({"id": "a", "clip": "Walk"});
    let parameters = ["x", "x", ""].map(|name| json!({"name": name, "kind": "Bool"}));
    let graphs = [
        json!({"id": "my graph", "parameters": parameters, "states": [state, state]}),
        json!({"id": "twin", "states": []}),
        json!({"id": "twin", "states": [state]}),
    ];
    let expected = [
        "parameters[1].name: \"x\" is declared twice",
        "parameters[2].name: it is empty",
        "id: \"my graph\" is not 1 to 64 letters, digits, - or _",
        "states[1].id: another state is called \"a\" too",
        "states: a graph needs at least one",
        "id: another graph is called \"twin\" too",
    ];
    assert_eq!(problems(&graphs), expected);
}

#[test]
fn a_state_is_one_clip_or_a_sound_blend() {
    let blend = json!([{"clip": "Walk", "at": 1}, {"clip": "Pose", "at": 1}]);
    let states = json!([
        {"id": "neither"},
        {"id": "both", "clip": "Walk", "blend": points(1)},
        {"id": "unsteered", "blend": points(2)},
        {"id": "crowded", "blend_param": "speed", "blend": blend},
    ]);
    let expected = [
        "states[0]: it needs a \"clip\" or a \"blend\"",
        "states[1]: it has both a \"clip\" and a \"blend\"",
        "states[2]: its blend needs a \"blend_param\"",
        "states[3].blend[1].at: another point is at 1 too",
        "states[3].blend[1].clip: \"Pose\" has no length, so it cannot share a cycle",
    ];
    assert_eq!(of_states(states), expected);
}

#[test]
fn one_fault_in_a_blend_does_not_hide_another() {
    let mut blend = points(17);
    blend[0] = json!({"clip": "Wlak", "at": 1});
    let problems = of_states(json!([{"id": "a", "clip": "Jmup", "blend": blend}]));
    let places = problems.iter().map(|problem| problem.split(':').next().unwrap());
    let expected = ["", "", ".blend", ".clip", ".blend[0].clip", ".blend[1].at"];
    assert_eq!(Vec::from_iter(places), expected.map(|field| format!("states[0]{field}")));
}

#[test]
fn the_limits_are_allowed_and_one_more_is_not() {
    let with_extra = |extra: usize| {
        let name = "n".repeat(64 + extra);
        let mut events = vec![json!({"name": "step", "time": 0}); 32 + extra];
        events[0]["name"] = json!(name);
        let blend = points(16 + extra);
        let state = json!({"id": name, "blend_param": "speed", "blend": blend, "events": events});
        let plain = |id| json!({"id": format!("g{id}"), "states": [{"id": "a", "clip": "Walk"}]});
        let mut graphs = Vec::from_iter((0..128 + extra).map(plain));
        graphs[0]["states"][0] = state;
        problems(&graphs)
    };
    assert_eq!(with_extra(0), [""; 0]);
    let expected = [
        &format!("states[0].id: {:?} is not 1 to 64 letters, digits, - or _", "n".repeat(65)),
        "states[0].blend: there are 17, and the limit is 16",
        "states[0].events: there are 33, and the limit is 32",
        "states[0].events[0].name: it must have 1 to 64 characters",
        "an archive holds at most 128 graphs",
    ];
    assert_eq!(with_extra(1), expected);
}

#[test]
fn text_that_is_no_graph_is_refused_with_its_place() {
    let cases = [
        ("", "", "the file is empty"),
        ("{", "", "line 1"),
        ("7", "", "a graph object"),
        (r#"{"id": "g"}"#, "", "missing field `states`"),
        (r#"{"value": {"id": "g", "states": [{"id": 1}]}}"#, "value.states[0].id", "a string"),
        (r#"{"parameters": [{"name": "x", "kind": "Int"}]}"#, "parameters[0].kind", "`Float`"),
    ];
    for (json, place, cause) in cases {
        let error = GraphSource::parse(json).unwrap_err();
        let problem = &error.problems()[0];
        assert!(problem.place == place && problem.cause.contains(cause), "{json}: {error}");
    }
}

#[test]
fn a_problem_in_a_file_names_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.json");
    let file = |error: throng_bake::Error| error.problems()[0].file.clone();
    assert_eq!(file(GraphSource::read(&path).unwrap_err()).as_ref(), Some(&path));

    std::fs::write(&path, r#"{"id": "g", "states": [{"id": "a", "clip": "Wlak"}]}"#).unwrap();
    let graph = GraphSource::read(&path).unwrap();
    assert_eq!(file(baker(&rig([clip("Walk", 1.0)])).graph(graph).bake().unwrap_err()), Some(path));
}
