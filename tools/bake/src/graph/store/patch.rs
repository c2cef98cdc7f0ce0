//! What an upsert asks for.

use serde_json::{Map, Value};

use crate::graph::source::{WRAPPER, is_wrapped};
use crate::{Diagnostic, json};

const RENAME_FROM: &str = "rename_from";

pub(super) struct Patch {
    pub(super) id: String,
    pub(super) rename_from: Option<String>,
    /// The graph's fields, with the id among them.
    pub(super) fields: Map<String, Value>,
    pub(super) is_wrapped: bool,
}

impl Patch {
    pub(super) fn parse(text: &str) -> Result<Self, Diagnostic> {
        let mut document = json::parse_value(text)?;
        let is_wrapped = is_wrapped(&document);
        let beside_wrapper = document.get(RENAME_FROM).cloned();
        let graph = if is_wrapped { document[WRAPPER].take() } else { document };
        let Value::Object(mut fields) = graph else {
            return Err(Diagnostic::new("", "expected a graph object, or a part of one"));
        };
        let Some(Value::String(id)) = fields.get("id").cloned() else {
            return Err(Diagnostic::new("id", "expected the id of the graph to add or change"));
        };
        let rename_from = match fields.shift_remove(RENAME_FROM).or(beside_wrapper) {
            Some(Value::String(old)) => Some(old).filter(|old| !old.is_empty()),
            None | Some(Value::Null) => None,
            Some(_) => return Err(Diagnostic::new(RENAME_FROM, "expected the id of a graph")),
        };
        Ok(Self { id, rename_from, fields, is_wrapped })
    }
}
