//! What an author is told, and where.

use serde_json::{Value, json};
use throng_bake::GraphSource;

use crate::support::*;

fn unreadable(root: Value) -> Vec<String> {
    lines(GraphSource::parse(&rooted(root).to_string()).unwrap_err().problems())
}

fn tree(nodes: Value) -> Value {
    json!({"type": "tree", "nodes": nodes, "output": "Out"})
}

#[test]
fn every_misshapen_field_is_reported_however_deep() {
    let points =
        json!([{"at": [1], "node": {"type": "oneshot"}}, {"at": [0, 0], "node": {"clip": "Walk"}}]);
    let found = unreadable(tree(json!({
        "Out": {"type": "add2", "bsae": "Upper body", "input": 7, "amount": true},
        "Upper body": {"type": "blend_space_2d", "sync": "cyclic", "points": points, "triangles": [[0, 1, -1]]},
        "Shot": {"type": "one_shot", "base": "Idle", "shot": "Wave", "fade_in_curve": {"in": "qaud"}},
    })));
    let expected = [
        "root.nodes.Out.input: expected a string or an object, found 7",
        "root.nodes.Out.amount: expected a number or a string, found true",
        r#"root.nodes.Out: missing field `base`: that input is not connected; is "bsae" meant to be it?"#,
        r#"root.nodes["Upper body"].sync: there is no option named "cyclic"; the closest is "cyclic_mutable""#,
        r#"root.nodes["Upper body"].points[0].at: expected a list of 2, found a list of 1"#,
        r#"root.nodes["Upper body"].points[0].node.type: there is no node type named "oneshot"; the closest is "one_shot""#,
        r#"root.nodes["Upper body"].points[1].node: a node needs a `type`: `clip`, `tree`"#,
        r#"root.nodes["Upper body"].triangles[0][2]: expected a whole number from 0, found -1"#,
        r#"root.nodes.Shot.fade_in_curve.in: there is no option named "qaud"; the closest is "quad""#,
    ];
    assert_lines(&found, &expected);
}

#[test]
fn a_tree_refuses_cycles_sharing_and_unknown_inputs() {
    let found = problems(tree(json!({
        "Out": {"type": "blend3", "negative": "Loop", "base": "Gait", "positive": "Twice"},
        "Loop": {"type": "time_scale", "input": "Out"},
        "Gait": "Wlak",
        "Twice": {"type": "blend3", "negative": "Gait", "base": "Gaet", "positive": ""},
    })));
    let expected = [
        "root.nodes.Loop.input: this makes a cycle, Out <- Loop <- Out",
        r#"root.nodes.Gait: there is no clip named "Wlak"; the closest is "Walk""#,
        r#"root.nodes.Twice.negative: "Gait" is already used at root.nodes.Out.base"#,
        r#"root.nodes.Twice.base: there is no node or clip named "Gaet"; the closest is "Gait""#,
        "root.nodes.Twice.positive: this input is not connected",
    ];
    assert_lines(&found, &expected);
    assert_lines(
        &problems(tree(json!({"Output": "Walk"}))),
        &["root.output: there is no node named \"Out\""],
    );
}

#[test]
fn two_inputs_cannot_share_a_path() {
    let input = json!({"type": "time_scale", "name": "Pace", "input": "Walk"});
    let found = problems(json!({"type": "blend2", "base": input, "input": input}));
    assert_eq!(found, ["root.input.name: another input is called \"Pace\" too"]);
}

#[test]
fn what_has_no_effect_draws_a_warning() {
    let found = warnings(tree(json!({
        "Out": {"type": "time_scale", "input": "Body", "scale": 2, "default": 1},
        "Body": {"type": "machine", "states": [{"name": "A", "node": "Idle"}]},
        "Spare": "Run",
    })));
    let expected = [
        r#"root.nodes.Out.default: it has no effect beside "scale""#,
        r#"root.nodes.Body: nothing leaves Start, so it plays nothing until it is started: give it an "initial""#,
        "root.nodes.Spare: it does not lead to the tree's output, so it is left out",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_problem_has_the_line_and_column_of_its_field_or_else_of_its_object() {
    let json = "{\"value\": {\r\n\"name\": \"é\", \"id\": \"é é\",\r\n\"root\":\n\t{\"type\": \"blend_space_1d\", \
        \"sync\": \"cyclic_constant\", \"points\": [\n  {\"at\": 0, \"node\": \"Wlak\"}]}}}";
    let source = GraphSource::parse(json).unwrap().in_file("g.json");
    let expected = [
        "g.json:2:14: value.id: ",
        "g.json:3:1: value.root.cycle_length: ",
        "g.json:5:13: value.root.points[0].node: ",
    ];
    assert_lines(&lines(bake(character(), source).unwrap_err().problems()), &expected);
}

#[test]
fn a_field_that_is_given_twice_is_refused() {
    let json = r#"{"id": "g", "root": {"type": "tree", "output": "A", "nodes": {"A": "Walk", "A": "Run"}}}"#;
    assert_eq!(
        GraphSource::parse(json).unwrap_err().to_string(),
        r#"root.nodes: "A" is given twice at line 1 column 78"#
    );
}

#[test]
fn without_a_model_only_the_graph_itself_is_checked() {
    let source = GraphSource::parse(&SOLDIER.replace("\"Walk\"", "\"Stroll\"")).unwrap();
    assert_eq!(source.check(None), Ok(Vec::new()));
    let error = source.check(Some(&character().build().unwrap())).unwrap_err();
    assert!(error.to_string().contains("Stroll"), "{error}");
    assert!(GraphSource::parse(&SOLDIER.replace("move.y", "move.z")).unwrap().check(None).is_err());
}

#[test]
fn an_unknown_field_is_refused_unless_it_is_marked_as_someone_elses() {
    let found = unreadable(machine("A B", json!([{"from": "A", "to": "B", "when": "go"}])));
    let advice =
        r#"root.transitions[0]: the field "when" has no effect: take it out, or write "x-when""#;
    assert_lines(&found, &[advice]);
    assert_eq!(warnings(json!({"type": "clip", "clip": "Idle", "x-colour": 1})), [""; 0]);
}

#[test]
fn a_misspelt_field_is_refused_with_the_right_spelling() {
    for (written, meant) in [
        ("conditon", "condition"),
        ("Condition", "condition"),
        ("conditions", "condition"),
        ("cond", "condition"),
        ("advance_condition", "condition"),
        ("xfade_time", "xfade"),
        ("duration", "xfade"),
        ("breakLoopAtEnd", "break_loop_at_end"),
    ] {
        let found = unreadable(machine("A B", json!([{"from": "A", "to": "B", written: "go"}])));
        let expected = format!(
            r#"root.transitions[0]: the field "{written}" has no effect: write "{meant}", or "x-"#
        );
        assert_lines(&found, &[&expected]);
    }
}

#[test]
fn an_ordered_graph_refuses_slips_and_only_warns_of_foreign_fields() {
    let with = |state: &str, transition: &str| {
        let machine = json!({
            "type": "ordered",
            "states": [{"id": "a", "clip": "Idle", state: 1}, {"id": "b", "clip": "Walk"}],
            "transitions": [{"to": "b", transition: 1}],
        });
        let mut whole = machine.clone();
        whole.as_object_mut().unwrap().remove("type");
        whole["id"] = json!("g");
        [whole, rooted(machine)].map(|graph| try_document(&graph).map(|baked| baked.1.len()))
    };
    for (state, transition) in
        [("ik", "interruptible"), ("blend_mode", "exit_sound"), ("position", "name")]
    {
        assert_eq!(with(state, transition), [Ok(2), Ok(2)], "{state} {transition}");
    }
    for (state, transition) in
        [("loop", "condition"), ("sped", "exitTime"), ("blendparam", "xfade")]
    {
        assert_eq!(with(state, transition).map(|it| it.unwrap_err().problems().len()), [2, 2]);
    }
}
