//! A small character, and graphs compiled over it.

use glam::{DVec3, Vec3};
use serde_json::{Value, json};
use throng_bake::model::{Joint, Model, MorphSet, Transform};
use throng_bake::{Baker, Builder, Call, Diagnostic, Error, GraphSource, LoopMode};
use throng_formats::Contents;
use throng_formats::container::Container;
use throng_formats::graphs::{Graph, Op, State};

pub const SOLDIER: &str = include_str!("files/soldier.json");

/// Its joints are hips, spine, head, arm and leg. `Walk` starts on the left foot, and `Run` takes
/// four steps from the right.
pub fn character() -> Builder {
    let place = Transform { translation: DVec3::Y * 0.2, ..Transform::IDENTITY };
    let joints =
        [("hips", None), ("spine", Some(0)), ("head", Some(1)), ("arm", Some(1)), ("leg", Some(0))];
    let mesh = |name: &str| MorphSet::new(name, vec![0.0; 2]);
    let mut clips = Builder::from(
        Model::new(joints.map(|(name, parent)| Joint::new(name, parent, place)).into(), vec![])
            .with_morph_sets(vec![mesh("Face"), mesh("Cape")]),
    );
    clips.clip("Idle").length(2.0).loop_mode(LoopMode::Linear);
    clips.clip("Walk").loop_mode(LoopMode::Linear).marker(0.5, "right").marker(0.0, "left");
    let run = clips.clip("Run").length(0.8).loop_mode(LoopMode::Linear);
    run.marker(0.1, "right").marker(0.3, "left").marker(0.5, "right").marker(0.7, "left");
    clips.clip("Jump").length(0.5).set("Box:position", Vec3::Y);
    clips.clip("Wave").set("Sword:angle", 1.0).call(0.5, Call::new("swish").on("Sword"));
    clips.clip("Pose").length(0.0);
    clips
}

/// Reading the archive back holds it to all that the runtime relies on.
pub fn bake(clips: Builder, graph: GraphSource) -> Result<(Contents, Vec<Diagnostic>), Error> {
    let baked = Baker::new(&clips.build()?).graph(graph).bake()?;
    Ok((Contents::read(&Container::read(&baked.bytes).unwrap()).unwrap(), baked.warnings))
}

pub fn try_document(document: &Value) -> Result<(Contents, Vec<Diagnostic>), Error> {
    bake(character(), GraphSource::parse(&document.to_string())?)
}

pub fn rooted(root: Value) -> Value {
    let parameters = json!([
        {"name": "x", "kind": "Float"},
        {"name": "move", "kind": "Vec2"},
        {"name": "go", "kind": "Trigger"},
    ]);
    json!({"id": "graph", "parameters": parameters, "root": root})
}

pub fn compile(root: Value) -> Graph {
    try_document(&rooted(root)).unwrap().0.graphs.remove(0)
}

pub fn lines(diagnostics: &[Diagnostic]) -> Vec<String> {
    diagnostics.iter().map(Diagnostic::to_string).collect()
}

pub fn problems(root: Value) -> Vec<String> {
    try_document(&rooted(root)).err().map_or(Vec::new(), |error| lines(error.problems()))
}

pub fn warnings(root: Value) -> Vec<String> {
    lines(&try_document(&rooted(root)).unwrap().1)
}

pub fn state<'a>(graph: &'a Graph, path: &str) -> &'a State {
    graph.states.iter().find(|state| state.path == path).unwrap()
}

pub fn op<'a>(graph: &'a Graph, path: &str) -> &'a Op {
    &graph.nodes.iter().find(|node| node.path == path).unwrap().op
}

/// A routed machine that starts in the first of these states, which all play `Idle`.
pub fn machine(states: &str, transitions: Value) -> Value {
    let states =
        Vec::from_iter(states.split(' ').map(|name| json!({"name": name, "node": "Idle"})));
    json!({"type": "machine", "initial": states[0]["name"], "states": states, "transitions": transitions})
}

/// Asserts that each line starts as the one expected of it does.
#[track_caller]
pub fn assert_lines(found: &[String], expected: &[&str]) {
    let alike = found.iter().zip(expected).all(|(line, start)| line.starts_with(start));
    assert!(alike && found.len() == expected.len(), "{found:#?} is not {expected:#?}");
}
