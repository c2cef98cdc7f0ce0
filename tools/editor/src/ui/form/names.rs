//! The names that a form offers for clips, joints, parameters and the like.

use std::collections::BTreeSet;

use throng_bake::graph::{ANY, START};

use crate::bake::Baked;
use crate::graph::{self, Machine, Shape};
use crate::json::schema::NameKind;
use crate::json::{self, Pointer};
use crate::session::OpenGraph;

/// The parameters that a graph can read without declaring them.
const BUILT_IN: [&str; 3] = ["speed", "vertical_speed", "grounded"];

/// Where names come from: the model, and the graph if the form is of one.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub baked: &'a Baked,
    pub graph: Option<&'a OpenGraph>,
}

impl Names<'_> {
    /// The names of a kind that suit the field at a pointer.
    pub fn of(&self, kind: NameKind, pointer: &Pointer) -> Vec<String> {
        let model = self.baked.imported.iter().map(|imported| &imported.model);
        let clips = || self.baked.clip_names().into_iter().map(String::from);
        match kind {
            NameKind::Clip => clips().collect(),
            NameKind::Joint => {
                model.flat_map(|it| &it.joints).map(|joint| joint.name.clone()).collect()
            }
            NameKind::Track => {
                let paths = model
                    .clone()
                    .flat_map(|it| &it.clips)
                    .flat_map(|clip| &clip.values)
                    .map(|it| &it.path);
                let meshes = model.flat_map(|it| &it.morph_sets).map(|set| &set.name);
                BTreeSet::from_iter(paths.chain(meshes).cloned()).into_iter().collect()
            }
            _ => {
                let own =
                    self.graph.map(|graph| in_graph(graph, kind, pointer)).unwrap_or_default();
                own.into_iter()
                    .chain(clips().filter(|_| kind == NameKind::Node && pointer.last() != "output"))
                    .collect()
            }
        }
    }
}

fn in_graph(graph: &OpenGraph, kind: NameKind, pointer: &Pointer) -> Vec<String> {
    let (document, outline) = (&*graph.document, &graph.outline);
    let top = graph::top_of(document).get(document);
    let keys = |map: &serde_json::Value| {
        map.as_object().into_iter().flatten().map(|it| it.0.clone()).collect()
    };
    let node = outline.around(pointer).map(|index| (index, &outline.nodes[index]));
    match (kind, node) {
        (NameKind::Filter, _) => keys(&top["filters"]),
        // A routed transition's condition can only be one that is declared. Any other name makes a new one.
        (NameKind::Parameter, _) if pointer.last() == "condition" => {
            let flags = json::items(&top["parameters"])
                .iter()
                .filter(|it| it["kind"] == "Bool" || it["kind"] == "Trigger");
            flags.map(|flag| json::text(&flag["name"]).to_owned()).collect()
        }
        (NameKind::Parameter, _) => {
            let mut names = Vec::new();
            for parameter in json::items(&top["parameters"]) {
                let parts: &[&str] =
                    if parameter["kind"] == "Vec2" { &["", ".x", ".y"] } else { &[""] };
                names.extend(
                    parts.iter().map(|part| format!("{}{part}", json::text(&parameter["name"]))),
                );
            }
            let undeclared = BUILT_IN
                .into_iter()
                .filter(|name| names.iter().all(|it| it != name))
                .map(String::from);
            [names.clone(), undeclared.collect()].concat()
        }
        (NameKind::State, Some((_, node))) if node.shape == Shape::Machine => {
            let machine = Machine::new(&node.pointer, document);
            let fits = |name: &&str| match pointer.last() {
                "from" => *name == ANY || *name == START && !machine.is_ordered,
                "to" => ![ANY, START].contains(name),
                _ => false,
            };
            machine
                .state_names(document)
                .chain(machine.built_in_states().iter().copied().filter(fits))
                .map(String::from)
                .collect()
        }
        (NameKind::State, Some((_, node))) => {
            node.children.iter().map(|&it| outline.nodes[it].name.clone()).collect()
        }
        (NameKind::Node, Some((_, node))) if node.shape == Shape::Tree => {
            keys(&node.pointer.get(document)["nodes"])
        }
        (NameKind::Node, Some((index, node))) if !outline.is_named(index) => node
            .tree
            .map_or(Vec::new(), |tree| keys(&outline.nodes[tree].pointer.get(document)["nodes"])),
        _ => Vec::new(),
    }
}
