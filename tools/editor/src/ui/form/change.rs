//! What a form asks for.

use serde_json::Value;

use crate::json::{self, Pointer, schema};
use crate::project::Refusal;

/// One change to a document.
#[derive(Clone, Debug)]
pub enum Change {
    Set(Pointer, Value),
    Remove(Pointer),
    /// Adds an item to a list.
    Push(Pointer, Value),
    /// Swaps an item of a list with the next.
    MoveDown(Pointer),
    /// Gives a field of a map another key.
    SetKey(Pointer, String),
    /// Changes a name that the document declares, so that all its uses should follow.
    Rename(Pointer, String),
    /// Changes nothing, but shows a node.
    Open(Pointer),
}

impl Change {
    /// What the step is called in the history.
    pub fn label(&self) -> String {
        let (verb, pointer) = match self {
            Self::Set(pointer, _) | Self::Open(pointer) => ("Change", pointer),
            Self::Remove(pointer) => ("Remove", pointer),
            Self::Push(pointer, _) => ("Add to", pointer),
            Self::MoveDown(pointer) => ("Reorder", pointer),
            Self::SetKey(..) | Self::Rename(..) => return "Rename".into(),
        };
        let field = pointer.outwards().find(|it| it.index().is_none()).unwrap_or_default();
        format!("{verb} {}", schema::label(field.last()).to_lowercase())
    }

    /// Makes the change, and nothing more.
    pub fn apply(self, document: &mut Value) -> Result<(), Refusal> {
        match self {
            Self::Set(pointer, value) => pointer.set(document, value),
            Self::Rename(pointer, name) => pointer.set(document, name.into()),
            Self::Remove(pointer) => _ = pointer.remove(document),
            Self::Push(list, item) => _ = list.push(document, item),
            Self::MoveDown(item) => {
                let list = item.parent().get_mut(document).and_then(Value::as_array_mut);
                if let Some((list, index)) =
                    list.zip(item.index()).filter(|(list, index)| index + 1 < list.len())
                {
                    list.swap(index, index + 1);
                }
            }
            Self::SetKey(field, key) => match field.parent().get_mut(document) {
                Some(map) if map.get(&key).is_none() => json::rename_field(map, field.last(), &key),
                _ if field.last() == key => {}
                _ => return Err(format!("{key:?} is there already")),
            },
            Self::Open(_) => {}
        }
        Ok(())
    }
}
