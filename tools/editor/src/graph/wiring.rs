//! The nodes and wires of a tree.

use egui::Pos2;
use serde_json::Value;

use super::{Outline, Shape, layout, nodes};
use crate::json::schema::TAG;
use crate::json::{self, Pointer};
use crate::project::Refusal;

/// Adds a named node to the tree at `container`, and returns it. Any other node there first becomes
/// a tree of itself.
pub fn add_node(
    document: &mut Value,
    container: &Pointer,
    name: &str,
    node: Value,
    at: Pos2,
) -> Pointer {
    if container.get(document)[TAG] != "tree" {
        let tree = nodes::kinds().into_iter().find(|kind| kind.tag() == Some("tree"));
        let mut old = container.get(document).clone();
        Pointer::default().to(layout::FIELD).remove(&mut old);
        container.set(document, nodes::convert(&old, &tree.expect("the schema has trees")));
    }
    let name = free_name(document, container, name);
    layout::store(document, container, &name, at);
    let pointer = container.to("nodes").to(name);
    pointer.set(document, node);
    pointer
}

/// A name for a new node of a tree. It is none that the tree uses for a clip, which it would hide.
pub fn free_name(document: &Value, tree: &Pointer, wanted: &str) -> String {
    let outline = Outline::new(document);
    let scope = outline.at(tree);
    let inputs = (0..outline.nodes.len())
        .filter(|&it| outline.nodes[it].tree == scope && !outline.is_named(it));
    let used =
        Vec::from_iter(inputs.filter_map(|it| outline.nodes[it].pointer.get(document).as_str()));
    let wanted = if wanted.is_empty() { "Node".into() } else { wanted.replace('/', "_") };
    json::unique_name(&wanted, |name| {
        used.contains(&name) || tree.get(document)["nodes"].get(name).is_some()
    })
}

/// Wires a tree's named node to an input, or to the tree's `output` field. The node leaves what it
/// fed before. A node that was written in that input becomes a named one, so nothing is lost.
pub fn connect(
    document: &mut Value,
    source: &Pointer,
    input: &Pointer,
    spare_place: Pos2,
) -> Result<(), Refusal> {
    let outline = Outline::new(document);
    let node = outline.at(source).filter(|&node| outline.is_named(node));
    let node = node.ok_or("Only a tree's named nodes can be wired: unplug this one first")?;
    let upstream = std::iter::successors(outline.at(input), |&it| outline.nodes[it].feeds);
    if upstream.take(outline.nodes.len()).any(|it| it == node) {
        return Err("That would feed a node with its own pose".into());
    }
    let tree = source.parent().parent();
    match outline.nodes[node].feeds.map(|it| &outline.nodes[it]) {
        Some(fed) if fed.shape == Shape::Tree => tree.to("output").set(document, "".into()),
        Some(fed) => fed.pointer.set(document, "".into()),
        None => {}
    }
    unplug(document, &tree, input, spare_place);
    input.set(document, source.last().into());
    Ok(())
}

/// Leaves an input of a tree unconnected. A node that was written there becomes a named one.
pub fn unplug(document: &mut Value, tree: &Pointer, input: &Pointer, spare_place: Pos2) {
    let old = input.get(document).clone();
    input.set(document, "".into());
    if old.is_object() {
        let name = json::schema::label(old["name"].as_str().unwrap_or(json::text(&old[TAG])));
        add_node(document, tree, &name, old, spare_place);
    }
}
