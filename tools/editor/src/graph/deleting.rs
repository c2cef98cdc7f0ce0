//! Taking parts out of a graph, with whatever would be left dangling.

use serde_json::Value;

use super::{Machine, Outline, Shape, layout, nodes};
use crate::json::{self, Pointer};

/// Takes out states, transitions, nodes, points or any other parts.
///
/// A state takes its transitions with it, and a point its triangles. An input of a tree's node is
/// left unconnected. Any other node gives way to its first input, if it has one.
pub fn delete(document: &mut Value, pointers: &[Pointer]) {
    let (outline, mut pointers) = (Outline::new(document), pointers.to_vec());
    Pointer::sort_for_removal(&mut pointers);
    let is_slot =
        |node: &usize| !outline.is_named(*node) && outline.nodes[*node].pointer.index().is_none();

    // Names go first, while every pointer still holds.
    for node in outline.nodes.iter() {
        if node.target.is_some_and(|target| pointers.contains(&outline.nodes[target].pointer)) {
            node.pointer.set(document, "".into());
        }
    }
    let mut lost_states = Vec::new();
    for pointer in &pointers {
        if let Some(node) = outline.at(pointer).filter(is_slot) {
            let heir = nodes::first_input(&outline, node, document).unwrap_or_else(|| "".into());
            pointer.set(document, heir);
            continue;
        }
        let (list, owner) = (pointer.parent(), pointer.parent().parent());
        let shape = outline.at(&owner).map(|node| outline.nodes[node].shape);
        let Some(removed) = pointer.remove(document) else { continue };
        match (shape, list.last()) {
            (Some(Shape::Machine), "states") => {
                let machine = Machine::new(&owner, document);
                let name = json::text(&removed[machine.name_field()]).to_owned();
                lost_states.push((machine, name));
            }
            (Some(Shape::Tree), "nodes") => {
                layout::forget(document, &owner, pointer.last());
                if owner.get(document)["output"] == pointer.last() {
                    owner.to("output").set(document, "".into());
                }
            }
            (Some(Shape::Space), "points") => forget_point(document, &owner, pointer.index()),
            _ => {}
        }
    }
    for (machine, name) in lost_states {
        machine.forget_state(document, &name);
    }
}

/// Drops a point's triangles, and numbers the corners of the rest again.
fn forget_point(document: &mut Value, space: &Pointer, point: Option<usize>) {
    let (triangles, Some(point)) = (space.to("triangles"), point.map(|it| it as u64)) else {
        return;
    };
    triangles.retain(document, |it| json::items(it).iter().all(|corner| *corner != point));
    let left = triangles.get_mut(document).and_then(Value::as_array_mut).into_iter().flatten();
    for corner in left.filter_map(Value::as_array_mut).flatten() {
        if let Some(later) = corner.as_u64().filter(|&corner| corner > point) {
            *corner = (later - 1).into();
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn without(root: Value, places: &[&str]) -> Value {
        let mut graph = json!({"id": "g", "root": root});
        let pointers = Vec::from_iter(places.iter().map(|it| Pointer::of_place(it, &graph)));
        delete(&mut graph, &pointers);
        graph["root"].take()
    }

    #[test]
    fn a_state_takes_its_transitions_and_hands_on_the_start() {
        let state = |name| json!({"name": name, "node": name});
        let way = |from, to| json!({"from": from, "to": to});
        let machine = json!({
            "type": "machine", "initial": "A", "states": [state("A"), state("B"), state("C")],
            "transitions": [way("A", "B"), way("B", "C"), way("C", "B"), way("C", "A")],
        });
        let left = json!({
            "type": "machine", "initial": "B", "states": [state("B"), state("C")], "transitions": [way("C", "B")],
        });
        assert_eq!(without(machine, &["root.states[0]", "root.transitions[1]"]), left);
    }

    #[test]
    fn a_point_takes_its_triangles_and_the_rest_keep_their_corners() {
        let points = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|at| json!({"at": at, "node": "A"}));
        let space = json!({"type": "blend_space_2d", "points": points, "triangles": [[0, 1, 2], [1, 3, 2]]});
        assert_eq!(without(space, &["root.points[0]"])["triangles"], json!([[0, 2, 1]]));
    }

    #[test]
    fn a_node_leaves_an_open_input_or_gives_way_to_its_own() {
        let scaled = json!({"type": "time_scale", "input": "Aim"});
        let nodes =
            json!({"Legs": "Walk", "Mix": {"type": "add2", "base": "Legs", "input": scaled}});
        let tree = json!({"type": "tree", "output": "Mix", "nodes": nodes});
        let left = without(tree, &["root.nodes.Legs", "root.nodes.Mix.input"]);
        assert_eq!(left["nodes"], json!({"Mix": {"type": "add2", "base": "", "input": "Aim"}}));
    }
}
