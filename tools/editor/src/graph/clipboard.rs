//! Copying states, nodes and points as JSON text, which pastes into any graph in any window.

use std::collections::HashMap;

use egui::{Pos2, Vec2, vec2};
use serde_json::{Value, json};

use super::{Machine, Outline, Shape, layout, nodes, wiring};
use crate::json::{self, Pointer};
use crate::project::Refusal;

/// How far a copy is put from its original.
const OFFSET: Vec2 = vec2(36.0, 36.0);

/// The selected parts of the node at `container`, as a fragment of such a node. States bring the
/// transitions between them. `position` gives each state's or node's place on the canvas.
pub fn copy(
    document: &Value,
    container: &Pointer,
    selected: &[Pointer],
    position: impl Fn(&str) -> Option<Pos2>,
) -> Option<Value> {
    let (machine, outline) = (Machine::new(container, document), Outline::new(document));
    let (mut fragment, top, mut names) = (json!({}), Pointer::default(), Vec::new());
    // Wires from the nodes that stay behind are cut, as a node feeds only one other.
    let mut unwired = document.clone();
    for input in outline.nodes.iter().filter(|it| it.tree == outline.at(container)) {
        if input.target.is_some_and(|it| !selected.contains(&outline.nodes[it].pointer)) {
            input.pointer.set(&mut unwired, "".into());
        }
    }
    for pointer in selected {
        let value = pointer.get(&unwired).clone();
        match pointer.within(container) {
            _ if value.is_null() => {}
            Some([list, _]) if list == "states" => {
                names.push(json::text(&value[machine.name_field()]).to_owned());
                top.to(list).push(&mut fragment, value);
            }
            Some([list, _]) if list == "points" || list == "blend" => {
                _ = top.to(list).push(&mut fragment, value)
            }
            _ => {
                let Some(node) = outline.at(pointer).map(|it| &outline.nodes[it]) else { continue };
                names.push(node.name.clone());
                top.to("nodes").to(&node.name).set(&mut fragment, value);
            }
        }
    }
    let is_inside =
        |it: &&Value| machine.ends(it).iter().all(|end| names.iter().any(|it| it == end));
    for transition in machine.transitions(document).iter().filter(is_inside) {
        top.to("transitions").push(&mut fragment, transition.clone());
    }
    for (name, at) in names.iter().filter_map(|name| Some((name, position(name)?))) {
        layout::store(&mut fragment, &top, name, at);
    }
    (fragment != json!({})).then_some(fragment)
}

/// Adds a fragment to the node at `container`, with names that are free there. Returns the new parts.
pub fn paste(
    document: &mut Value,
    container: &Pointer,
    fragment: &Value,
) -> Result<Vec<Pointer>, Refusal> {
    let outline = Outline::new(document);
    let node = outline
        .at(container)
        .map(|node| &outline.nodes[node])
        .ok_or("There is nowhere to paste")?;
    let points = if node.kind == "blend" { "blend" } else { "points" };
    let pasted = match node.shape {
        Shape::Machine => paste_states(document, &Machine::new(container, document), fragment),
        Shape::Space => {
            let is_plane = node.kind == "blend_space_2d";
            let fitting =
                json::items(&fragment[points]).iter().filter(|it| it["at"].is_array() == is_plane);
            fitting.map(|point| container.to(points).push(document, point.clone())).collect()
        }
        Shape::Tree | Shape::Operator => paste_nodes(document, container, fragment),
    };
    if pasted.is_empty() {
        Err("The clipboard has nothing that belongs here".into())
    } else {
        Ok(pasted)
    }
}

fn place_of(fragment: &Value, name: &str) -> Pos2 {
    layout::stored(fragment, name).unwrap_or_default() + OFFSET
}

fn paste_states(document: &mut Value, machine: &Machine, fragment: &Value) -> Vec<Pointer> {
    let (field, mut renamed, mut pasted) = (machine.name_field(), HashMap::new(), Vec::new());
    for state in json::items(&fragment["states"]) {
        let Some(old) = state[field].as_str() else { continue };
        let (name, mut state) = (machine.free_name(document, old), state.clone());
        state[field] = name.as_str().into();
        pasted.push(machine.pointer.to("states").push(document, state));
        layout::store(document, &machine.pointer, &name, place_of(fragment, old));
        renamed.insert(old, name);
    }
    for transition in json::items(&fragment["transitions"]) {
        if let [Some(from), Some(to)] = machine.ends(transition).map(|end| renamed.get(end)) {
            let mut transition = transition.clone();
            (transition["from"], transition["to"]) = (from.as_str().into(), to.as_str().into());
            machine.pointer.to("transitions").push(document, transition);
        }
    }
    pasted
}

/// Wires between the pasted nodes are kept, and any other name goes on meaning a clip.
fn paste_nodes(document: &mut Value, tree: &Pointer, fragment: &Value) -> Vec<Pointer> {
    let copied = fragment["nodes"].as_object().into_iter().flatten();
    let pasted = HashMap::<_, _>::from_iter(copied.map(|(name, node)| {
        (
            name.as_str(),
            wiring::add_node(document, tree, name, node.clone(), place_of(fragment, name)),
        )
    }));
    let outline = Outline::new(document);
    let is_pasted =
        |pointer: &Pointer| pasted.values().any(|it| it != pointer && pointer.within(it).is_some());
    for input in
        outline.nodes.iter().filter(|it| it.tree == outline.at(tree) && is_pasted(&it.pointer))
    {
        match input.pointer.get(document).as_str().and_then(|name| pasted.get(name)) {
            Some(copy) => input.pointer.set(document, copy.last().into()),
            None if input.target.is_some() => {
                input.pointer.set(document, nodes::clip(json::text(input.pointer.get(document))));
            }
            None => {}
        }
    }
    pasted.into_values().collect()
}
