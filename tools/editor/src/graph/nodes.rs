//! Making nodes of any kind that the schema has, and turning one kind into another.

use serde_json::{Value, json};

use super::Outline;
use crate::json;
use crate::json::schema::{self, Form, Schema, TAG};

/// The form of each kind of node.
pub fn kinds() -> Vec<Form> {
    let mut forms = Schema::of_graphs("Node").forms();
    forms.retain(|form| form.tag().is_some());
    forms
}

/// A node of another kind that loses as little as it can of `old`. It takes the fields that both
/// kinds have. If those hold none of the old node's inputs, the old node becomes its first.
pub fn convert(old: &Value, kind: &Form) -> Value {
    if kind.tag() == Some("clip") {
        return first_clip(old).into();
    }
    let mut node = json!({TAG: kind.tag()});
    json::carry(&json!({}), &schema::blank(kind), &mut node);
    let old_kind = Schema::of_graphs("Node").form_of(old);
    let is_input = |name: &&str| kind.field(name).is_some_and(schema::is_node);
    let old_inputs =
        Vec::from_iter(old_kind.iter().flat_map(|it| it.required()).filter(|it| *it != TAG));

    if old["points"].is_array() && kind.field("points").is_some() {
        copy_fields(old, kind, &mut node, &["position", "default", "triangles"]);
        let on_plane = kind.field("triangles").is_some();
        for point in node["points"].as_array_mut().into_iter().flatten().filter(|it| it.is_object())
        {
            let x = point["at"].get(0).unwrap_or(&point["at"]).clone();
            point["at"] = if on_plane { json!([x, 0]) } else { x };
        }
    } else if !old_inputs.is_empty() && old_inputs.iter().all(is_input) {
        copy_fields(old, kind, &mut node, &[]);
    } else {
        adopt(&mut node, kind, old);
    }
    node
}

/// A new node with nothing connected.
pub fn blank(kind: &Form) -> Value {
    convert(&"".into(), kind)
}

/// A clip, written so that it is never taken for a tree's node of the same name.
pub fn clip(name: &str) -> Value {
    json!({TAG: "clip", "clip": name})
}

/// A copy of the first input of a node.
pub(super) fn first_input(outline: &Outline, node: usize, document: &Value) -> Option<Value> {
    let children = &outline.nodes[node].children;
    let input =
        children.iter().map(|&it| &outline.nodes[it].pointer).find(|it| it.last() == "base");
    let input = input.or(children.first().map(|&it| &outline.nodes[it].pointer))?;
    let is_field = input.parent() == outline.nodes[node].pointer;
    is_field.then(|| input.get(document).clone())
}

/// Makes an ordered machine's state a blend of its clip, or a blend its first clip alone.
pub fn toggle_blend(state: &mut Value) {
    let clip = first_clip(state).to_owned();
    let Some(fields) = state.as_object_mut() else { return };
    if fields.shift_remove("blend").is_some_and(|blend| !json::items(&blend).is_empty()) {
        fields.shift_remove("blend_param");
        fields.insert("clip".into(), clip.into());
    } else {
        fields.shift_remove("clip");
        fields.insert("blend_param".into(), "speed".into());
        fields.insert("blend".into(), json!([{"clip": clip, "at": 0}]));
    }
}

/// Copies the fields that `kind` takes, but not the `skipped` ones.
fn copy_fields(old: &Value, kind: &Form, node: &mut Value, skipped: &[&str]) {
    for (name, value) in old.as_object().into_iter().flatten() {
        let fits = kind.field(name).is_some_and(|field| field.form_of(value).is_some());
        if name != TAG && !skipped.contains(&name.as_str()) && (fits || name.starts_with("x-")) {
            node[name] = value.clone();
        }
    }
}

/// Makes `input` the first input of a blank node.
fn adopt(node: &mut Value, kind: &Form, input: &Value) {
    let clip = first_clip(input);
    let name = clip.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let name = if name.is_empty() { "First" } else { &name };
    let fields =
        Vec::from_iter(kind.required().filter(|it| kind.field(it).is_some_and(schema::is_node)));
    if let Some(field) = fields.iter().find(|it| **it == "base").or(fields.first()) {
        node[field] = input.clone();
    } else if kind.tag() == Some("tree") {
        // A node that was named after a clip in it would hide that clip.
        let is_used = |name: &str| input.to_string().contains(&format!("{name:?}"));
        let name = input[TAG]
            .as_str()
            .map_or(name.into(), |tag| json::unique_name(&schema::label(tag), is_used));
        (node["nodes"], node["output"]) = (json!({&name: input}), name.into());
    } else if let Some((list, item)) =
        kind.required().find_map(|it| Some((it, kind.field(it)?.forms()[0].item(0)?)))
    {
        let mut first = schema::blank_of(item);
        for (field, value) in first.as_object_mut().into_iter().flatten() {
            match field.as_str() {
                "node" => *value = input.clone(),
                "name" | "id" => *value = name.into(),
                _ => {}
            }
        }
        match kind.tag() {
            Some("ordered") => first["clip"] = clip.into(),
            Some("machine") => node["initial"] = name.into(),
            _ => {}
        }
        node[list] = json!([first]);
    }
}

/// The first clip that a node names, or nothing.
fn first_clip(node: &Value) -> &str {
    const HOLDERS: [&str; 9] =
        ["clip", "base", "input", "node", "blend", "points", "states", "inputs", "nodes"];
    let inner: Vec<&Value> = match node {
        Value::String(name) => return name,
        Value::Array(items) => items.iter().collect(),
        _ => match node["nodes"].as_object() {
            Some(named) => named.values().collect(),
            None => {
                HOLDERS.map(|field| &node[field]).into_iter().filter(|it| !it.is_null()).collect()
            }
        },
    };
    inner.into_iter().map(first_clip).find(|clip| !clip.is_empty()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use throng_bake::GraphSource;

    use super::*;

    fn converted(old: Value, tag: &str) -> Value {
        convert(&old, kinds().iter().find(|kind| kind.tag() == Some(tag)).unwrap())
    }

    #[test]
    fn any_kind_becomes_any_other_and_keeps_its_clip() {
        for (first, second) in
            kinds().iter().flat_map(|a| kinds().into_iter().map(move |b| (a.clone(), b)))
        {
            let node = convert(&convert(&json!("Walk"), &first), &second);
            let graph = GraphSource::parse(&json!({"id": "g", "root": node}).to_string()).unwrap();
            let problems = graph.check(None).err().map_or(String::new(), |it| it.to_string());
            assert!(!problems.contains("cycle"), "{node}: {problems}");
            assert_eq!(first_clip(&node), "Walk", "{node}");
        }
    }

    #[test]
    fn like_kinds_share_their_fields_and_others_wrap() {
        let mix = json!({"type": "blend2", "base": "A", "input": "B", "amount": "aim"});
        assert_eq!(
            converted(mix.clone(), "add2"),
            json!({"type": "add2", "base": "A", "input": "B", "amount": "aim"})
        );
        assert_eq!(
            converted(mix.clone(), "time_scale"),
            json!({"type": "time_scale", "input": mix})
        );
        let line = json!({"type": "blend_space_1d", "position": "speed", "points": [{"at": 2, "node": "A"}]});
        let plane = json!({"type": "blend_space_2d", "points": [{"at": [2, 0], "node": "A"}]});
        assert_eq!(converted(line, "blend_space_2d"), plane);
    }
}
