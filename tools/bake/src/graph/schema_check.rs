//! Checks a graph against the published JSON schema. Serde alone would stop at the first mistake,
//! and inside a node could not say where it is.

use serde_json::{Map, Value};
use throng_formats::close_name;

use super::report::Report;
use super::spelling::{Dialect, meant_field};
use crate::json::{Form, Place, Schema};

/// The prefix of a user's own fields, which no release will give a meaning.
const EXTENSION: &str = "x-";

/// Reports everything that keeps `graph` from being read, and fields that have no effect.
pub(super) fn check(graph: &Value, place: &Place, report: &mut Report) {
    let dialect = if graph.get("root").is_some() { Dialect::Own } else { Dialect::Ordered };
    check_value(Schema::of_graphs("Graph"), graph, place, dialect, report);
}

/// Reports everything that keeps `filter` from being read, and fields that have no effect.
pub(super) fn check_filter(filter: &Value, place: &Place, report: &mut Report) {
    check_value(Schema::of_graphs("Filter"), filter, place, Dialect::Own, report);
}

/// Removes every field that has its default value from a valid graph.
pub(super) fn drop_defaults(graph: &mut Value) {
    drop_defaults_in(Schema::of_graphs("Graph"), graph);
}

fn check_value(
    schema: Schema,
    value: &Value,
    place: &Place,
    dialect: Dialect,
    report: &mut Report,
) {
    let form = match schema.choose(value, place) {
        Ok(form) => form,
        Err((place, cause)) => return report.problem(&place, cause),
    };
    let dialect = if form.tag() == Some("ordered") { Dialect::Ordered } else { dialect };
    match (value, form.item(0)) {
        (Value::Object(object), _) => check_object(&form, object, place, dialect, report),
        (Value::Array(items), Some(schema)) => {
            for (index, item) in items.iter().enumerate() {
                check_value(schema, item, &place.index(index), dialect, report);
            }
        }
        _ => {}
    }
}

fn check_object(
    form: &Form,
    object: &Map<String, Value>,
    place: &Place,
    dialect: Dialect,
    report: &mut Report,
) {
    let is_unknown = |name: &&str| form.field(name).is_none() && !name.starts_with(EXTENSION);
    let unknown = object.keys().map(String::as_str).filter(is_unknown);
    // A misspelt required field is reported below, as that field's absence.
    let is_optional = |name: &&str| form.required().all(|required| required != *name);
    let has_use = |name: &&str| !form.field(name).is_some_and(Schema::is_forbidden);
    let optional = Vec::from_iter(form.field_names().filter(is_optional).filter(has_use));
    // Other editors keep their data at the top of any graph, and throughout an ordered machine.
    let is_shared = dialect == Dialect::Ordered || form.field("$schema").is_some();
    let absent = || form.required().filter(|required| !object.contains_key(*required));
    for name in unknown.clone().filter(|name| close_name(name, absent()).is_none()) {
        report.unknown_field(place, name, meant_field(name, &optional, dialect), is_shared);
    }
    for (name, value) in object {
        match form.field(name) {
            Some(schema) if schema.is_forbidden() => {
                report.problem(&place.field(name), "it does not belong")
            }
            Some(schema) => check_value(schema, value, &place.field(name), dialect, report),
            None => {}
        }
    }
    for name in form.required().filter(|name| !object.contains_key(*name)) {
        let is_input = form.field(name).and_then(Schema::definition) == Some("Node");
        let meaning = if is_input { ": that input is not connected" } else { "" };
        let misspelling = close_name(name, unknown.clone())
            .map(|misspelling| format!("; is {misspelling:?} meant to be it?"));
        report.problem(
            place,
            format!("missing field `{name}`{meaning}{}", misspelling.unwrap_or_default()),
        );
    }
}

fn drop_defaults_in(schema: Schema, value: &mut Value) {
    let Some(form) = schema.form_of(value) else { return };
    match (value, form.item(0)) {
        (Value::Object(object), _) => object.retain(|name, value| {
            let Some(field) = form.field(name) else { return true };
            let says_something = value != field.keyword("default");
            drop_defaults_in(field, value);
            says_something
        }),
        (Value::Array(items), Some(schema)) => {
            items.iter_mut().for_each(|item| drop_defaults_in(schema, item));
        }
        _ => {}
    }
}
