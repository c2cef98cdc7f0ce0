//! Paths to the parts of a JSON document.

use std::fmt;

use serde_json::Value;

/// A JSON path, such as `root.nodes["Upper body"].points[2]`. The document's own is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Place(String);

impl Place {
    pub(crate) fn field(&self, name: &str) -> Self {
        let is_word = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        Self(match (is_word, self.is_root()) {
            (true, true) => name.into(),
            (true, false) => format!("{self}.{name}"),
            (false, _) => format!("{self}[{name:?}]"),
        })
    }

    pub(crate) fn index(&self, index: usize) -> Self {
        Self(format!("{self}[{index}]"))
    }

    /// An item of the list in a field.
    pub(crate) fn item(&self, field: &str, index: usize) -> Self {
        self.field(field).index(index)
    }

    /// Appends the relative path `inner`.
    pub(crate) fn join(&self, inner: &Self) -> Self {
        let joins_words = !self.is_root() && !inner.is_root() && !inner.0.starts_with('[');
        Self(format!("{self}{}{inner}", if joins_words { "." } else { "" }))
    }

    /// This place, and then the places around it, from the inside out.
    pub(crate) fn outwards(&self) -> impl Iterator<Item = Self> {
        let ends = self.0.rmatch_indices(['.', '[']).map(|(end, _)| end);
        [self.0.len()].into_iter().chain(ends).chain([0]).map(|end| Self(self.0[..end].into()))
    }

    pub(crate) fn is_root(&self) -> bool {
        self.0.is_empty()
    }
}

/// The fields and indices that lead to a [diagnostic's place](crate::Diagnostic::place), as far as
/// the document has them.
pub fn pointer_to(place: &str, document: &Value) -> Vec<String> {
    let around = Vec::from_iter(Place(place.into()).outwards());
    let (mut steps, mut here, mut value) = (Vec::new(), Place::default(), document);
    loop {
        let fields = value.as_object().into_iter().flatten();
        let fields = fields.map(|(name, it)| (name.clone(), here.field(name), it));
        let items = value.as_array().into_iter().flatten().enumerate();
        let items = items.map(|(index, it)| (index.to_string(), here.index(index), it));
        let next = fields.chain(items).find(|(_, place, _)| around.contains(place));
        let Some((step, place, inner)) = next else { return steps };
        steps.push(step);
        (here, value) = (place, inner);
    }
}

impl From<String> for Place {
    fn from(written: String) -> Self {
        Self(written)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
