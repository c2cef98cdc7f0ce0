//! What the published schemas tell an editor: labels, hints, defaults, and the kinds of name.

use heck::ToSnakeCase;
use serde_json::{Value, json};
pub use throng_bake::editing::{Form, Schema, TAG};

use super::Pointer;

/// A kind of name that a document uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameKind {
    Clip,
    Joint,
    Track,
    Parameter,
    /// Text in which parameters are named.
    Expression,
    Filter,
    State,
    /// A node of the enclosing tree, or else a clip.
    Node,
}

/// The kind of name that a value of this form refers to. For a list or a map, that is its items or
/// its keys.
pub fn refers_to(form: &Form) -> Option<NameKind> {
    serde::Deserialize::deserialize(form.keyword("x-refers-to")?).ok()
}

/// The kind of name that a value of this form declares. For a map, that is its keys.
pub fn declares(form: &Form) -> Option<NameKind> {
    serde::Deserialize::deserialize(form.keyword("x-declares")?).ok()
}

/// Whether a value is a node of a graph.
pub fn is_node(schema: Schema) -> bool {
    schema.definition() == Some("Node")
}

/// The forms that a value can have, other than null.
pub fn alternatives(schema: Schema) -> Vec<Form> {
    let mut forms = schema.forms();
    forms.retain(|form| form.types().any(|it| it != "null"));
    forms
}

/// The JSON type of a form.
pub fn type_of(form: &Form) -> &'static str {
    form.types().find(|it| *it != "null").unwrap_or("null")
}

/// The one field of a form that stands for a variant, as `in` does in `{"in": "quad"}`.
pub fn variant_field(form: &Form) -> Option<&'static str> {
    let only = form.required().next().filter(|_| form.field_names().count() == 1)?;
    form.keyword("additionalProperties").map(|_| only)
}

/// A name from a schema as words: `fade_in` and `FadeIn` both give "Fade in".
pub fn label(name: &str) -> String {
    let words = name.to_snake_case().replace('_', " ").replace("1d", "1D").replace("2d", "2D");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The label of one of a value's alternatives.
pub fn label_of(form: &Form) -> String {
    if let Some(name) = form.word().or(form.tag()).or(variant_field(form)) {
        return label(name);
    }
    match (type_of(form), form.count()) {
        ("string", _) => refers_to(form).map_or("Text".into(), |kind| format!("{kind:?}")),
        ("boolean", _) => "On or off".into(),
        ("array", Some(count)) => format!("{count} numbers"),
        ("array", None) => "List".into(),
        ("object", _) if form.field_names().next().is_none() => "Weighted".into(),
        ("object", _) => "Written here".into(),
        _ => "Number".into(),
    }
}

/// A description as one paragraph.
pub fn hint(description: &Value) -> String {
    super::text(description).replace('\n', " ").replace('`', "")
}

/// What a field means when it is left out, if its schema or its description says.
pub fn default_of(schema: Schema) -> Option<Value> {
    if !schema.keyword("default").is_null() {
        return Some(schema.keyword("default").clone());
    }
    let description = super::text(schema.keyword("description"));
    let word = description.split("Defaults to").nth(1)?.split_whitespace().next()?;
    let word = word.strip_suffix('.')?;
    let named = word.strip_prefix('`').and_then(|it| it.strip_suffix('`')).map(Value::from);
    let value = named.or_else(|| serde_json::from_str(word).ok())?;
    schema.form_of(&value).map(|_| value)
}

/// The least value that a schema accepts: its default, or else the [`blank`] of its first form.
pub fn blank_of(schema: Schema) -> Value {
    default_of(schema).or_else(|| alternatives(schema).first().map(blank)).unwrap_or_default()
}

/// The least value of a form, with only its required fields.
pub fn blank(form: &Form) -> Value {
    match type_of(form) {
        "string" => form.word().unwrap_or_default().into(),
        "boolean" => false.into(),
        "array" => {
            let places = 0..form.count().unwrap_or(0) as usize;
            places.filter_map(|index| form.item(index)).map(blank_of).collect()
        }
        "object" => {
            let required = form.field_names().filter(|name| form.required().any(|it| it == *name));
            required.filter_map(|name| Some((name, blank_of(form.field(name)?)))).collect()
        }
        _ => json!(0),
    }
}

/// A part of a document, with what the schema says of it.
pub struct Part<'a> {
    pub pointer: &'a Pointer,
    pub value: &'a Value,
    pub schema: Schema,
    pub form: &'a Form,
}

/// Visits each text, list and object that fits the schema, outer ones first. `visit` is given what
/// it returned for the part around, and returning `None` skips all that is inside.
pub fn walk<T>(
    schema: Schema,
    value: &Value,
    pointer: &Pointer,
    outer: &T,
    visit: &mut impl FnMut(Part<'_>, &T) -> Option<T>,
) {
    let Some(form) = schema.form_of(value) else { return };
    let Some(own) = visit(Part { pointer, value, schema, form: &form }, outer) else { return };
    let is_visited = |value: &Value| value.is_string() || value.is_array() || value.is_object();
    for (name, field) in value.as_object().into_iter().flatten().filter(|it| is_visited(it.1)) {
        if let Some(schema) = form.field(name) {
            walk(schema, field, &pointer.to(name), &own, visit);
        }
    }
    for (index, item) in super::items(value).iter().enumerate().filter(|it| is_visited(it.1)) {
        if let Some(schema) = form.item(index) {
            walk(schema, item, &pointer.to(index), &own, visit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defaults_are_read_from_the_schema_or_its_descriptions() {
        let default =
            |definition, field| default_of(Schema::of_graphs(definition).forms()[0].field(field)?);
        assert_eq!(default("Transition", "advance"), Some(json!("enabled")));
        assert_eq!(default("OrderedTransition", "duration"), Some(json!(0.2)));
        assert_eq!(default("OrderedState", "looping"), Some(json!(true)));
        assert_eq!(default("OrderedState", "sync"), Some(json!("phase")));
        assert_eq!(default("Switch", "initial"), None);
    }

    #[test]
    fn a_blank_of_every_kind_of_node_is_of_that_kind() {
        let node = Schema::of_graphs("Node");
        for form in alternatives(node) {
            assert!(node.form_of(&blank(&form)) == Some(form.clone()), "{}", label_of(&form));
            serde_json::from_value::<throng_bake::graph::Node>(blank(&form)).unwrap();
        }
    }
}
