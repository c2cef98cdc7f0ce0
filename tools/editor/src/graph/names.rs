//! Names that a graph declares, and all that refers to them.

use serde_json::Value;
use throng_bake::graph::{ANY, END, START};

use super::{Machine, Outline, Shape, layout, top_of};
use crate::json::schema::{self, NameKind, Part, Schema};
use crate::json::{self, Pointer};
use crate::project::Refusal;

/// A place where a name is declared or used.
struct Mention {
    pointer: Pointer,
    kind: NameKind,
    declares: bool,
    /// The node that it is in.
    node: Option<usize>,
}

/// Renames a state, a parameter, a filter or a tree's node, and all that refers to it. `pointer` is
/// the field that holds the name, or the field of a map whose key it is.
pub fn rename(document: &mut Value, pointer: &Pointer, new: &str) -> Result<(), Refusal> {
    let outline = Outline::new(document);
    let mentions = mentions(document, &outline);
    let declared = |at: &Pointer| mentions.iter().find(|it| it.declares && it.pointer == *at);
    let (own, in_map) = (declared(pointer), declared(&pointer.parent()));
    let Some(declaration) = in_map.or(own) else { return Err("That name is gone".into()) };
    let old = if in_map.is_some() { pointer.last() } else { json::text(pointer.get(document)) }
        .to_owned();

    check_name(declaration.kind, new)?;
    let scope = scope_of(&outline, declaration);
    let related = mentions.iter().filter(|mention| {
        let kind =
            if mention.kind == NameKind::Expression { NameKind::Parameter } else { mention.kind };
        kind == declaration.kind && scope_of(&outline, mention) == scope
    });
    let holds_new = |it: &Mention| {
        it.pointer.get(document) == new || it.pointer.get(document).get(new).is_some()
    };
    // A tree's node would also capture the inputs that play a clip of its name.
    let claims =
        |it: &Mention| it.declares || it.kind == NameKind::Node && !is_clip_of_tree(&outline, it);
    if new != old && related.clone().any(|mention| claims(mention) && holds_new(mention)) {
        return Err(format!("The name {new:?} is taken"));
    }

    for mention in
        related.filter(|mention| !mention.declares && !is_clip_of_tree(&outline, mention))
    {
        let Some(Value::String(text)) = mention.pointer.get_mut(document) else { continue };
        *text = match mention.kind {
            NameKind::Expression => replace_name(text, &old, new),
            NameKind::Parameter => with_part(text, &old, new).unwrap_or_else(|| text.clone()),
            _ if *text == old && !old.is_empty() => new.to_owned(),
            _ => continue,
        };
    }
    match (in_map, pointer.parent().get_mut(document)) {
        (Some(_), Some(map)) => json::rename_field(map, &old, new),
        _ => pointer.set(document, new.into()),
    }
    let stored =
        scope.and_then(|node| outline.nodes[node].pointer.to(layout::FIELD).get_mut(document));
    if let Some(positions) = stored {
        json::rename_field(positions, &old, new);
    }
    Ok(())
}

/// Refuses a name whose uses could not be found again, to follow it to the next.
fn check_name(kind: NameKind, name: &str) -> Result<(), Refusal> {
    let is_word = !name.starts_with(|it: char| it.is_ascii_digit())
        && name.chars().all(|it| it.is_alphanumeric() || "_/".contains(it));
    match kind {
        _ if name.is_empty() => Err("A name cannot be empty".into()),
        NameKind::State if [START, END, ANY].contains(&name) => {
            Err(format!("The name {name:?} is taken"))
        }
        NameKind::Parameter
            if !is_word || ["and", "or", "not", "true", "false"].contains(&name) =>
        {
            Err(format!("An expression could not use {name:?}: write one word, such as move_speed"))
        }
        _ => Ok(()),
    }
}

/// The bools and triggers that lead into a state with no way out, such as a death. A crowd that is
/// driven at random would soon all be there.
pub fn parameters_into_dead_ends(document: &Value, outline: &Outline) -> Vec<String> {
    let machines = outline.nodes.iter().filter(|node| node.shape == Shape::Machine);
    let mut names = Vec::new();
    for machine in machines.map(|node| Machine::new(&node.pointer, document)) {
        let transitions = machine.transitions(document);
        let can_leave = |state: &str| {
            let mut ends = transitions.iter().map(|it| machine.ends(it));
            ends.any(|[from, to]| {
                to != state && (from == state || from == ANY && machine.is_ordered)
            })
        };
        for transition in transitions.iter().filter(|it| !can_leave(machine.ends(it)[1])) {
            let tested = json::items(&transition["conditions"]).iter().map(|it| &it["param"]);
            names.extend(
                tested
                    .chain([&transition["condition"]])
                    .filter_map(Value::as_str)
                    .map(String::from),
            );
        }
    }
    names
}

fn mentions(document: &Value, outline: &Outline) -> Vec<Mention> {
    let (mut mentions, top) = (Vec::new(), top_of(document));
    let mut visit = |Part { pointer, form, .. }: Part<'_>, (): &()| {
        let declared = schema::declares(form);
        mentions.extend(declared.or(schema::refers_to(form)).map(|kind| Mention {
            pointer: pointer.clone(),
            kind,
            declares: declared.is_some(),
            node: outline.around(pointer),
        }));
        Some(())
    };
    schema::walk(Schema::of_graphs("Graph"), top.get(document), &top, &(), &mut visit);
    mentions
}

/// The machine or the tree that a name belongs to. The graph's own names have none.
fn scope_of(outline: &Outline, mention: &Mention) -> Option<usize> {
    let index = mention.node?;
    let node = &outline.nodes[index];
    match mention.kind {
        // An ordered machine's state is a node itself.
        NameKind::State if mention.pointer.last() == "id" => node.parent,
        NameKind::State => Some(index),
        NameKind::Node if node.pointer == mention.pointer => node.tree,
        NameKind::Node => Some(index),
        _ => None,
    }
}

/// Whether a mention is a plain name among a tree's nodes, which always means a clip.
fn is_clip_of_tree(outline: &Outline, mention: &Mention) -> bool {
    outline.at(&mention.pointer).is_some_and(|node| outline.is_named(node))
}

/// `text` with a new name, if it is the old one or a part of it, such as `move.x`.
fn with_part(text: &str, old: &str, new: &str) -> Option<String> {
    let part =
        text.strip_prefix(old).filter(|part| !old.is_empty() && ["", ".x", ".y"].contains(part))?;
    Some(format!("{new}{part}"))
}

fn replace_name(expression: &str, old: &str, new: &str) -> String {
    let ends_word = |it: char| !it.is_alphanumeric() && !"_.".contains(it);
    let pieces = expression.split_inclusive(ends_word).map(|piece| {
        let word = piece.trim_end_matches(ends_word);
        // A word before a bracket is a function.
        let is_call = piece.ends_with('(');
        with_part(word, old, new)
            .filter(|_| !is_call)
            .map_or(piece.to_owned(), |word_now| word_now + &piece[word.len()..])
    });
    pieces.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn renamed(mut graph: Value, place: &str, new: &str) -> Result<Value, Refusal> {
        let pointer = Pointer::of_place(place, &graph);
        rename(&mut graph, &pointer, new).map(|()| graph)
    }

    fn graph(parameter: &str, state: &str, node: &str) -> Value {
        let inner = json!({"type": "machine", "initial": "Run", "states": [{"name": "Run", "node": "Run"}]});
        let expression = format!("{parameter}.x>0 and moved+{parameter}.y < 1");
        let machine = json!({
            "type": "machine", "initial": state, "x-throng-layout": {state: [1, 2]},
            "states": [{"name": state, "node": node}, {"name": "Inner", "node": inner}],
            "transitions": [{"from": state, "to": "Inner", "expression": expression}],
        });
        let nodes = json!({node: {"type": "time_scale", "input": "Run", "scale": format!("{parameter}.x")}, "Clip": "Gait", "Body": machine});
        json!({
            "id": "g", "parameters": [{"name": parameter, "kind": "Vec2"}, {"name": "moved", "kind": "Float"}],
            "root": {"type": "tree", "output": "Body", "nodes": nodes},
        })
    }

    #[test]
    fn a_rename_reaches_its_uses_and_nothing_else_of_that_name() {
        let before = || graph("move", "Run", "Gait");
        assert_eq!(renamed(before(), "parameters[0].name", "go"), Ok(graph("go", "Run", "Gait")));
        let state = "root.nodes.Body.states[0].name";
        assert_eq!(renamed(before(), state, "Jog"), Ok(graph("move", "Jog", "Gait")));
        assert_eq!(renamed(before(), "root.nodes.Gait", "Legs"), Ok(graph("move", "Run", "Legs")));
    }

    #[test]
    fn a_name_that_is_taken_is_refused() {
        for (place, name) in [("parameters[0].name", "moved"), ("root.nodes.Gait", "Body")] {
            assert!(
                renamed(graph("move", "Run", "Gait"), place, name).unwrap_err().contains("taken")
            );
        }
    }
}
