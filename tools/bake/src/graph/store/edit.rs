//! The edits that a store makes to its documents.

use serde_json::{Map, Value};

/// The fields by which another document names the graphs that it uses.
const MENTIONS: [&str; 2] = ["graph", "graphs"];

/// Merges `patch` into a value. Objects merge field by field, null takes a field out, and anything
/// else replaces what was there.
pub(super) fn merge(value: &mut Value, patch: &Map<String, Value>) {
    if !value.is_object() {
        *value = Map::new().into();
    }
    let Value::Object(fields) = value else { return };
    for (name, new) in patch {
        match new {
            Value::Null => drop(fields.shift_remove(name)),
            Value::Object(patch) => merge(fields.entry(name).or_insert(Value::Null), patch),
            _ => drop(fields.insert(name.clone(), new.clone())),
        }
    }
}

/// Writes `to` wherever a document names the graph `from`.
pub fn rename_mentions(document: &mut Value, from: &str, to: &str) {
    mentions(document).into_iter().filter(|name| *name == from).for_each(|name| *name = to.into());
}

/// The names of the graphs that a document uses.
pub(super) fn mentions(document: &mut Value) -> Vec<&mut String> {
    let (mut found, mut pending) = (Vec::new(), vec![(document, false)]);
    while let Some((value, is_mention)) = pending.pop() {
        match value {
            Value::Object(fields) => pending.extend(
                fields.iter_mut().map(|(name, it)| (it, MENTIONS.contains(&name.as_str()))),
            ),
            Value::Array(items) => pending.extend(items.iter_mut().map(|it| (it, is_mention))),
            Value::String(name) if is_mention => found.push(name),
            _ => {}
        }
    }
    found
}
