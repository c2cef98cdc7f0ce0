//! Checks a graph against the published JSON schema. Serde alone would stop at the first mistake,
//! and inside a node could not say where it is.

use std::sync::LazyLock;

use serde_json::{Map, Value};
use throng_formats::source::as_whole;
use throng_formats::source::graph::SCHEMA;
use throng_formats::{close_name, unknown_name};

use super::report::Report;
use super::spelling::{Dialect, meant_field};
use crate::json::Place;

type Schema = &'static Value;

/// The prefix of a user's own fields, which no release will give a meaning.
const EXTENSION: &str = "x-";
/// The field that says what kind of node an object is.
const TAG: &str = "type";

static PUBLISHED: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(SCHEMA).expect("a test keeps the schema current"));

/// Reports everything that keeps `graph` from being read, and fields that have no effect.
pub(super) fn check(graph: &Value, place: &Place, report: &mut Report) {
    let dialect = if graph.get("root").is_some() { Dialect::Own } else { Dialect::Ordered };
    check_value(&PUBLISHED["$defs"]["Graph"], graph, place, dialect, report);
}

/// Reports everything that keeps `filter` from being read, and fields that have no effect.
pub(super) fn check_filter(filter: &Value, place: &Place, report: &mut Report) {
    check_value(&PUBLISHED["$defs"]["Filter"], filter, place, Dialect::Own, report);
}

/// Removes every field that has its default value from a valid graph.
pub(super) fn drop_defaults(graph: &mut Value) {
    drop_defaults_in(&PUBLISHED["$defs"]["Graph"], graph);
}

fn check_value(
    schema: Schema,
    value: &Value,
    place: &Place,
    dialect: Dialect,
    report: &mut Report,
) {
    let form = match choose(schema, value, place) {
        Ok(form) => form,
        Err((place, cause)) => return report.problem(&place, cause),
    };
    let dialect = if form.tag() == Some("ordered") { Dialect::Ordered } else { dialect };
    match (value, form.get("items")) {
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
    let has_use = |name: &&str| form.field(name) != Some(&Value::Bool(false));
    let optional = Vec::from_iter(form.field_names().filter(is_optional).filter(has_use));
    // Other editors keep their data at the top of any graph, and throughout an ordered machine.
    let is_shared = dialect == Dialect::Ordered || form.field("$schema").is_some();
    let absent = || form.required().filter(|required| !object.contains_key(*required));
    for name in unknown.clone().filter(|name| close_name(name, absent()).is_none()) {
        report.unknown_field(place, name, meant_field(name, &optional, dialect), is_shared);
    }
    for (name, value) in object {
        match form.field(name) {
            Some(Value::Bool(false)) => report.problem(&place.field(name), "it does not belong"),
            Some(schema) => check_value(schema, value, &place.field(name), dialect, report),
            None => {}
        }
    }
    for name in form.required().filter(|name| !object.contains_key(*name)) {
        let is_input = form.field(name).is_some_and(|field| field["$ref"] == "#/$defs/Node");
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
    let Ok(form) = choose(schema, value, &Place::default()) else { return };
    match (value, form.get("items")) {
        (Value::Object(object), _) => object.retain(|name, value| {
            let Some(field) = form.field(name) else { return true };
            let says_something = *value != field["default"];
            drop_defaults_in(field, value);
            says_something
        }),
        (Value::Array(items), Some(schema)) => {
            items.iter_mut().for_each(|item| drop_defaults_in(schema, item));
        }
        _ => {}
    }
}

/// The one of a schema's forms that `value` is meant to have.
fn choose(schema: Schema, value: &Value, place: &Place) -> Result<Form, (Place, String)> {
    let (mut forms, others): (Vec<_>, Vec<_>) =
        Form::all(schema).into_iter().partition(|form| form.admits(value));
    if forms.is_empty() {
        return Err((place.clone(), expectation(&others, value)));
    }
    if forms[0].tag().is_some() {
        let Some(Value::String(tag)) = value.get(TAG) else {
            let types = listed(forms.iter().filter_map(Form::tag));
            return Err((place.clone(), format!("a node needs a `{TAG}`: {types}")));
        };
        let found = forms.iter().position(|form| form.tag() == Some(tag));
        let unknown = || unknown_name("node type", tag, forms.iter().filter_map(Form::tag));
        let found = found.ok_or_else(|| (place.field(TAG), unknown()))?;
        return Ok(forms.swap_remove(found));
    }
    let given = |form: &Form| form.required().filter(|name| value.get(name).is_some()).count();
    let most = forms.iter().map(given).max();
    forms.retain(|form| Some(given(form)) == most);
    let complete = forms.iter().position(|form| given(form) == form.required().count());
    Ok(forms.swap_remove(complete.unwrap_or(forms.len() - 1)))
}

fn expectation(forms: &[Form], found: &Value) -> String {
    let words = || forms.iter().filter_map(Form::word);
    if let Value::String(word) = found
        && words().next().is_some()
    {
        return format!("{} (expected {})", unknown_name("option", word, words()), listed(words()));
    }
    let mut expected: Vec<String> = forms.iter().filter_map(Form::describe).collect();
    expected.dedup();
    let found = match found {
        Value::Array(items) => format!("a list of {}", items.len()),
        Value::Object(_) => "an object".into(),
        plain => plain.to_string(),
    };
    format!("expected {}, found {found}", expected.join(" or "))
}

fn listed<'a>(words: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(words.map(|word| format!("`{word}`"))).join(", ")
}

/// One of the forms that a value may take: schemas that all apply to it.
#[derive(Clone)]
struct Form(Vec<Schema>);

impl Form {
    /// Follows a schema's references and alternatives.
    fn all(schema: Schema) -> Vec<Self> {
        let target = schema["$ref"].as_str().and_then(|to| PUBLISHED.pointer(&to[1..]));
        let choices = ["anyOf", "oneOf"].iter().filter_map(|key| schema[key].as_array()).flatten();
        let inner: Vec<Self> = target.into_iter().chain(choices).flat_map(Self::all).collect();
        if inner.is_empty() {
            return vec![Self(vec![schema])];
        }
        inner.into_iter().map(|form| Self([&[schema], &*form.0].concat())).collect()
    }

    fn each(&self, keyword: &str) -> impl Iterator<Item = Schema> {
        self.0.iter().filter_map(move |schema| schema.get(keyword))
    }

    fn get(&self, keyword: &str) -> Option<Schema> {
        self.each(keyword).next()
    }

    fn types(&self) -> impl Iterator<Item = &'static str> {
        let types = self.get("type").into_iter().flat_map(|types| match types {
            Value::Array(several) => several,
            one => std::slice::from_ref(one),
        });
        types.filter_map(Value::as_str)
    }

    /// The string that the form requires, if it is a constant.
    fn word(&self) -> Option<&'static str> {
        self.get("const")?.as_str()
    }

    fn tag(&self) -> Option<&'static str> {
        self.field(TAG)?["const"].as_str()
    }

    /// The length that the form requires of a list, if any.
    fn count(&self) -> Option<u64> {
        self.get("maxItems")?.as_u64()
    }

    fn field(&self, name: &str) -> Option<Schema> {
        let named = self.each("properties").find_map(|fields| fields.get(name));
        named.or(self.get("additionalProperties"))
    }

    fn field_names(&self) -> impl Iterator<Item = &'static str> {
        self.each("properties").filter_map(Value::as_object).flat_map(Map::keys).map(String::as_str)
    }

    fn required(&self) -> impl Iterator<Item = &'static str> {
        self.each("required").filter_map(Value::as_array).flatten().filter_map(Value::as_str)
    }

    /// Whether `value` has the form's JSON type. Its contents are not checked.
    fn admits(&self, value: &Value) -> bool {
        self.types().any(|expected| match (expected, value) {
            ("string", Value::String(text)) => self.word().is_none_or(|word| word == text),
            ("array", Value::Array(items)) => self.count().is_none_or(|n| n == items.len() as u64),
            ("integer", number) => as_whole(number).is_some(),
            ("number", Value::Number(_))
            | ("boolean", Value::Bool(_))
            | ("object", Value::Object(_))
            | ("null", Value::Null) => true,
            _ => false,
        })
    }

    fn describe(&self) -> Option<String> {
        Some(match (self.types().next()?, self.word(), self.count()) {
            ("null", ..) => return None,
            (_, Some(word), _) => format!("`{word}`"),
            ("array", _, Some(count)) => format!("a list of {count}"),
            ("array", ..) => "a list".into(),
            ("boolean", ..) => "true or false".into(),
            ("integer", ..) => "a whole number from 0".into(),
            ("object", ..) => "an object".into(),
            (other, ..) => format!("a {other}"),
        })
    }
}
