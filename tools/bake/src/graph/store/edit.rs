//! Edits to JSON text that leave the rest of it as it was written.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode, CstStringLit};
use serde_json::{Map, Value};

use crate::Diagnostic;

/// The fields by which another document names the graphs that it uses.
const MENTIONS: [&str; 2] = ["graph", "graphs"];

/// Merges `patch` into the document, or into the object in its field `within`. Objects merge field
/// by field, null takes a field out, and anything else replaces what was there.
pub(super) fn merge(
    json: &str,
    within: Option<&str>,
    patch: &Map<String, Value>,
) -> Result<String, Diagnostic> {
    let root = parse(json)?;
    let document = root.object_value_or_set();
    merge_into(
        &within.map_or(document.clone(), |field| document.object_value_or_set(field)),
        patch,
    );
    Ok(root.to_string())
}

/// The document with `to` wherever it names the graph `from`.
pub(super) fn rename_mentions(json: &str, from: &str, to: &str) -> Result<String, Diagnostic> {
    let root = parse(json)?;
    for (_, literal) in mentions_in(&root).into_iter().filter(|(name, _)| name == from) {
        literal.set_raw_value(Value::from(to).to_string());
    }
    Ok(root.to_string())
}

/// The graphs that a document names.
pub(super) fn mentions(json: &str) -> Result<Vec<String>, Diagnostic> {
    Ok(mentions_in(&parse(json)?).into_iter().map(|(name, _)| name).collect())
}

fn parse(json: &str) -> Result<CstRootNode, Diagnostic> {
    CstRootNode::parse(json, &Default::default()).map_err(|cause| Diagnostic::new("", cause))
}

fn merge_into(object: &CstObject, patch: &Map<String, Value>) {
    for (name, value) in patch {
        match (object.get(name), value) {
            (Some(field), Value::Null) => field.remove(),
            (None, Value::Null) => {}
            (Some(field), Value::Object(patch)) => merge_into(&field.object_value_or_set(), patch),
            (None, Value::Object(patch)) => merge_into(&object.object_value_or_set(name), patch),
            (Some(field), _) => field.set_value(input(value)),
            (None, _) => drop(object.append(name, input(value))),
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, it)| (name.clone(), input(it))).collect(),
        ),
    }
}

fn mentions_in(root: &CstRootNode) -> Vec<(String, CstStringLit)> {
    let mut found = Vec::new();
    let mut pending: Vec<(CstNode, bool)> = Vec::from_iter(root.value().map(|it| (it, false)));
    while let Some((node, is_mention)) = pending.pop() {
        if let Some(object) = node.as_object() {
            pending.extend(object.properties().iter().filter_map(|field| {
                let name = field.name()?.decoded_value().ok()?;
                Some((field.value()?, MENTIONS.contains(&name.as_str())))
            }));
        } else if let Some(array) = node.as_array() {
            pending.extend(array.elements().into_iter().map(|item| (item, is_mention)));
        } else if let Some(literal) = node.as_string_lit().filter(|_| is_mention) {
            found.extend(literal.decoded_value().map(|name| (name, literal)));
        }
    }
    found
}
