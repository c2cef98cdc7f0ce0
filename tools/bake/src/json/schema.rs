//! Reading the published JSON schemas, which both the checks of a graph and the editor's forms follow.

use std::sync::LazyLock;

use serde_json::{Map, Value};
use throng_formats::source::{as_whole, graph, manifest};
use throng_formats::unknown_name;

use super::Place;

/// The field that says what kind of node an object is.
pub const TAG: &str = "type";

static GRAPH: LazyLock<Value> = LazyLock::new(|| published(graph::SCHEMA));
static MANIFEST: LazyLock<Value> = LazyLock::new(|| published(manifest::SCHEMA));

fn published(text: &str) -> Value {
    serde_json::from_str(text).expect("a test keeps the schemas current")
}

/// A part of a published schema: what one value may be.
#[derive(Clone, Copy)]
pub struct Schema {
    /// The whole schema, which references lead into.
    file: &'static Value,
    part: &'static Value,
}

/// One of the forms that a value may take: schemas that all apply to it, the outermost first.
#[derive(Clone)]
pub struct Form(Vec<Schema>);

impl Schema {
    /// One of the definitions in the schema of graphs, such as `Graph` or `Node`.
    pub fn of_graphs(definition: &str) -> Self {
        Self { file: &GRAPH, part: &GRAPH["$defs"][definition] }
    }

    /// The schema of a manifest, whose fields include all those of a clip document.
    pub fn of_manifests() -> Self {
        Self { file: &MANIFEST, part: &MANIFEST }
    }

    /// The value of one of this part's own keywords, which is null if it has none.
    pub fn keyword(self, keyword: &str) -> &'static Value {
        &self.part[keyword]
    }

    /// The name of the definition that this part refers to.
    pub fn definition(self) -> Option<&'static str> {
        self.part["$ref"].as_str()?.strip_prefix("#/$defs/")
    }

    /// Whether no value is allowed.
    pub fn is_forbidden(self) -> bool {
        *self.part == Value::Bool(false)
    }

    /// Follows the references and alternatives.
    pub fn forms(self) -> Vec<Form> {
        let target = self.definition().map(|name| &self.file["$defs"][name]);
        let choices = ["anyOf", "oneOf"].iter().filter_map(|key| self.part[key].as_array());
        let parts = target.into_iter().chain(choices.flatten());
        let inner = Vec::from_iter(parts.flat_map(|part| Self { part, ..self }.forms()));
        if inner.is_empty() {
            return vec![Form(vec![self])];
        }
        inner.into_iter().map(|form| Form([&[self], &*form.0].concat())).collect()
    }

    /// The form that `value` is meant to have, unless it fits none.
    pub fn form_of(self, value: &Value) -> Option<Form> {
        self.choose(value, &Place::default()).ok()
    }

    /// The form that the `value` at `place` is meant to have, or else where and why it fits none.
    pub(crate) fn choose(self, value: &Value, place: &Place) -> Result<Form, (Place, String)> {
        let (mut forms, others): (Vec<_>, Vec<_>) =
            self.forms().into_iter().partition(|form| form.admits(value));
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

impl Form {
    fn each(&self, keyword: &str) -> impl Iterator<Item = Schema> {
        self.0.iter().filter_map(move |&it| Some(Schema { part: it.part.get(keyword)?, ..it }))
    }

    /// Every value of a keyword, the outermost first.
    pub fn keywords(&self, keyword: &str) -> impl Iterator<Item = &'static Value> {
        self.each(keyword).map(|schema| schema.part)
    }

    /// The outermost value of a keyword.
    pub fn keyword(&self, keyword: &str) -> Option<&'static Value> {
        self.keywords(keyword).next()
    }

    /// The definitions that lead to this form, the outermost first.
    pub fn definitions(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(|schema| schema.definition())
    }

    /// The JSON types that the form allows.
    pub fn types(&self) -> impl Iterator<Item = &'static str> + use<> {
        let types = self.keyword("type").into_iter().flat_map(|types| match types {
            Value::Array(several) => several,
            one => std::slice::from_ref(one),
        });
        types.filter_map(Value::as_str)
    }

    /// The string that the form requires, if it is a constant.
    pub fn word(&self) -> Option<&'static str> {
        self.keyword("const")?.as_str()
    }

    /// The kind of node that the form is, if it is one.
    pub fn tag(&self) -> Option<&'static str> {
        self.field(TAG)?.keyword("const").as_str()
    }

    /// The length that the form requires of a list, if any.
    pub fn count(&self) -> Option<u64> {
        self.keyword("maxItems")?.as_u64()
    }

    /// The schema of an item of a list.
    pub fn item(&self, index: usize) -> Option<Schema> {
        let mut by_place = self.each("prefixItems");
        let own = by_place.find_map(|it| Some(Schema { part: it.part.get(index)?, ..it }));
        own.or_else(|| self.each("items").next())
    }

    /// The schema of a field of an object.
    pub fn field(&self, name: &str) -> Option<Schema> {
        let mut fields = self.each("properties");
        let named = fields.find_map(|it| Some(Schema { part: it.part.get(name)?, ..it }));
        named.or_else(|| self.each("additionalProperties").next())
    }

    /// The fields that an object can have. A map, whose keys are free, has none.
    pub fn field_names(&self) -> impl Iterator<Item = &'static str> {
        let fields = self.keywords("properties").filter_map(Value::as_object);
        fields.flat_map(Map::keys).map(String::as_str)
    }

    /// The fields that an object must have.
    pub fn required(&self) -> impl Iterator<Item = &'static str> {
        self.keywords("required").filter_map(Value::as_array).flatten().filter_map(Value::as_str)
    }

    /// Whether `value` has the form's JSON type. Its contents are not checked.
    pub fn admits(&self, value: &Value) -> bool {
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

/// Forms are equal if they end in the same part of a schema, by the same alternatives.
impl PartialEq for Form {
    fn eq(&self, other: &Self) -> bool {
        let parts = |form: &Self| Vec::from_iter(form.0.iter().map(|it| it.part as *const Value));
        parts(self) == parts(other)
    }
}
