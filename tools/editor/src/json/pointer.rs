//! Addresses of the parts of a document.

use serde_json::{Map, Value};

/// The fields and indices that lead to a part of a document. The document's own is empty.
///
/// A pointer can outlive its part, as after an undo. Reading it then gives null.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pointer(Vec<String>);

impl Pointer {
    /// The part that a diagnostic's `place` names, or the nearest one around it that exists.
    pub fn of_place(place: &str, document: &Value) -> Self {
        Self(throng_bake::editing::pointer_to(place, document))
    }

    /// A field or an item of this part.
    pub fn to(&self, step: impl ToString) -> Self {
        Self(self.0.iter().cloned().chain([step.to_string()]).collect())
    }

    /// The part that holds this one. The document holds itself.
    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// This part and then those around it, from the inside out.
    pub fn outwards(&self) -> impl Iterator<Item = Self> {
        (0..=self.0.len()).rev().map(|length| Self(self.0[..length].to_vec()))
    }

    /// The name of the field, or the index as text.
    pub fn last(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// The index of this item in its list.
    pub fn index(&self) -> Option<usize> {
        self.last().parse().ok()
    }

    /// The steps that lead from `outer` to this part, if that holds it or is it.
    pub fn within(&self, outer: &Self) -> Option<&[String]> {
        self.0.strip_prefix(&*outer.0)
    }

    /// The part's value, or null.
    pub fn get<'a>(&self, document: &'a Value) -> &'a Value {
        self.0.iter().fold(document, |value, step| match (value, step.parse::<usize>()) {
            (Value::Array(_), Ok(index)) => &value[index],
            _ => &value[step],
        })
    }

    /// The part's value, to change.
    pub fn get_mut<'a>(&self, document: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(document, |value, step| match value {
            Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
            _ => value.get_mut(step),
        })
    }

    /// Replaces the part, or adds it as a field. Objects on the way are made as needed.
    pub fn set(&self, document: &mut Value, new: Value) {
        let slot = self.0.iter().try_fold(document, |value, step| {
            if !value.is_object() && !value.is_array() {
                *value = Map::new().into();
            }
            match value {
                Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
                _ => Some(&mut value[step]),
            }
        });
        if let Some(slot) = slot {
            *slot = new;
        }
    }

    /// Takes the part out. Later items of a list move up.
    pub fn remove(&self, document: &mut Value) -> Option<Value> {
        match self.parent().get_mut(document)? {
            Value::Array(items) => {
                self.index().filter(|&index| index < items.len()).map(|index| items.remove(index))
            }
            Value::Object(fields) => fields.shift_remove(self.last()),
            _ => None,
        }
    }

    /// Adds an item to this list, which is made if need be, and returns the item's pointer.
    pub fn push(&self, document: &mut Value, item: Value) -> Self {
        let mut items = match self.get_mut(document).map(Value::take) {
            Some(Value::Array(items)) => items,
            _ => Vec::new(),
        };
        let pointer = self.to(items.len());
        items.push(item);
        self.set(document, items.into());
        pointer
    }

    /// Keeps only the items of this list that `keep` accepts.
    pub fn retain(&self, document: &mut Value, keep: impl FnMut(&Value) -> bool) {
        if let Some(Value::Array(items)) = self.get_mut(document) {
            items.retain(keep);
        }
    }

    /// Sorts pointers so that taking out each in turn does not move the ones after it.
    pub fn sort_for_removal(pointers: &mut [Self]) {
        let key = |it: &Self| Vec::from_iter(it.0.iter().map(|step| (step.len(), step.clone())));
        pointers.sort_by_cached_key(|pointer| std::cmp::Reverse(key(pointer)));
    }
}
