//! From a document to a tree of nodes.

use serde_json::Value;

use super::blends::{Blend, TimeScale, TimeSeek};
use super::clip_sets::Versions;
use super::clips::Playhead;
use super::one_shot::OneShot;
use super::ordered::Ordered;
use super::random::Random;
use super::spaces::Space;
use super::switch::Switch;
use super::{Context, EVENTS, FIRST_VALUE, Interpreter, ROOT, Routed, SECOND, Tree, Weights};
use crate::repertoire::{LIMBS, VALUES};

/// The values that it makes sense to give a parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Knob {
    Unit,
    Signed,
    Rate,
    Point,
    Flag,
    Seek,
    /// With so many choices.
    Request(usize),
    Choice(usize),
}

#[derive(Default)]
pub struct Reader {
    context: Context,
    knobs: Vec<(String, Knob)>,
    filters: Value,
    pub clip_sets: Value,
}

#[derive(Clone)]
pub enum Operand {
    Constant(f64),
    Parameter(String),
}

impl Operand {
    pub fn get(&self, context: &Context) -> f64 {
        match self {
            Self::Constant(number) => *number,
            Self::Parameter(name) => context.parameters[name],
        }
    }
}

/// How much of each class an overlay gets, and how much of it the base gives up.
#[derive(Clone)]
pub struct Filter {
    pub overlay: Weights,
    pub taken: Weights,
}

impl Reader {
    /// Also gives the parameters, whose names in the document start with their kinds of knob.
    pub fn read(document: &Value) -> (Interpreter, Vec<(String, Knob)>) {
        let mut reader = Self {
            filters: document["filters"].clone(),
            clip_sets: document["clip_sets"].clone(),
            ..Self::default()
        };
        if let Some(sets) = document["clip_sets"].as_object() {
            reader.declare("clip_set", Knob::Choice(sets.len()), 0.0);
        }
        for parameter in list(&document["parameters"]) {
            let name = text(&parameter["name"]);
            let knob = match name.trim_end_matches(char::is_numeric) {
                "unit" => Knob::Unit,
                "signed" => Knob::Signed,
                "rate" => Knob::Rate,
                "point" => Knob::Point,
                _ => Knob::Flag,
            };
            if parameter["kind"] == "Trigger" {
                reader.context.triggers.insert(name.into());
            }
            reader.declare(name, knob, parameter["default"].as_f64().unwrap_or(0.0));
        }
        let root = match document.get("root") {
            Some(root) => reader.node(root, ""),
            None => Box::new(Ordered::read(&reader.clip_sets, document, "")),
        };
        (Interpreter { root, context: reader.context }, reader.knobs)
    }

    pub fn node(&mut self, node: &Value, path: &str) -> Tree {
        match node["type"].as_str().unwrap_or("clip") {
            "clip" => Versions::read(&self.clip_sets, node, |node| Box::new(Playhead::read(node))),
            "random" => Box::new(Random::read(self, node, path)),
            "tree" => {
                // Its nodes are known by their own names, however deep they are wired.
                let output = text(&node["output"]);
                self.node(&wired(&node["nodes"], output, path), &join(path, output))
            }
            "blend_space_1d" | "blend_space_2d" => Space::read(self, node, path),
            "one_shot" => Box::new(OneShot::read(self, node, path)),
            "time_scale" => Box::new(TimeScale::read(self, node, path)),
            "time_seek" => Box::new(TimeSeek::read(self, node, path)),
            "transition" => Box::new(Switch::read(self, node, path)),
            "ordered" => Box::new(Ordered::read(&self.clip_sets, node, path)),
            "machine" => Box::new(Routed::read(self, node, path)),
            _ => Box::new(Blend::read(self, node, path)),
        }
    }

    pub fn input(&mut self, node: &Value, field: &str, path: &str) -> Tree {
        let input = &node[field];
        self.node(input, &input["wired_at"].as_str().map_or(join(path, field), String::from))
    }

    /// Makes a node's own parameter, and returns its name.
    pub fn own(&mut self, path: &str, name: &str, knob: Knob, default: f64) -> String {
        let name = format!("parameters/{}", join(path, name));
        self.declare(&name, knob, default);
        name
    }

    pub fn operand(&mut self, given: &Value, own: impl FnOnce(&mut Self) -> String) -> Operand {
        match given {
            Value::Null => Operand::Parameter(own(self)),
            Value::String(name) => Operand::Parameter(name.clone()),
            number => Operand::Constant(number.as_f64().unwrap()),
        }
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.context.parameters.contains_key(name)
    }

    pub fn filter(&self, filter: &Value) -> Filter {
        let filter = filter.as_str().map_or(filter, |name| &self.filters[name]);
        if filter.is_null() {
            return Filter { overlay: [1.0; 7], taken: [1.0; 7] };
        }
        let listed = |field: &str, name: &str| match &filter[field] {
            Value::Array(names) => f64::from(names.iter().any(|each| each == name)),
            weights => weights[name].as_f64().unwrap_or(0.0),
        };
        let mut overlay = [0.0; 7];
        overlay[..FIRST_VALUE].copy_from_slice(&LIMBS.map(|limb| listed("subtrees", limb)));
        overlay[FIRST_VALUE..ROOT].copy_from_slice(&VALUES.map(|path| listed("tracks", path)));
        overlay[ROOT] = listed("joints", "root");
        overlay[EVENTS] = listed("tracks", ".");
        let mut taken = overlay;
        if filter["events"] != false && overlay[EVENTS] == 0.0 {
            (overlay[EVENTS], taken[EVENTS]) = (1.0, 0.0);
        }
        Filter { overlay, taken }
    }

    fn declare(&mut self, name: &str, knob: Knob, default: f64) {
        let parts: &[&str] = if knob == Knob::Point { &[".x", ".y"] } else { &[""] };
        self.context.parameters.extend(parts.iter().map(|part| (format!("{name}{part}"), default)));
        if matches!(knob, Knob::Request(_) | Knob::Seek) {
            self.context.requests.push((name.into(), default));
        }
        self.knobs.push((name.into(), knob));
    }
}

/// A tree's node, with the nodes that it names in place of their names.
fn wired(nodes: &Value, name: &str, tree: &str) -> Value {
    let mut node = nodes[name].clone();
    for field in ["negative", "base", "positive", "input", "shot"] {
        if let Some(name) = node[field].as_str().map(String::from) {
            node[field] = wired(nodes, &name, tree);
            node[field]["wired_at"] = join(tree, &name).into();
        }
    }
    node
}

pub fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}/{name}") }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

pub fn units(seconds: &Value, default: f64) -> i64 {
    (seconds.as_f64().unwrap_or(default) * SECOND).round() as i64
}

/// The share of a fade that is done, by the curves that the generator uses.
pub fn progress(curve: &Value, elapsed: i64, duration: i64) -> f64 {
    let u = if elapsed >= duration { 1.0 } else { elapsed.max(0) as f64 / duration as f64 };
    match (curve["in"].as_str(), curve["out"].as_str()) {
        (Some("quad"), _) => u * u,
        (_, Some("cubic")) => 1.0 - (1.0 - u).powi(3),
        _ if curve == "step" => u.floor(),
        _ => u,
    }
}
