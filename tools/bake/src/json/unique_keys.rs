//! Refusing an object that has a key twice, where serde would silently keep the last.

use std::collections::HashSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// A JSON value in which no object has a key twice.
#[derive(Default)]
pub(super) struct StrictValue(pub(super) Value);

/// Makes the same check as [`StrictValue`] but keeps nothing, so a large document takes no memory.
pub(super) struct UniqueKeys;

impl<'de> Deserialize<'de> for StrictValue {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self::default())
    }
}

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self)
    }
}

/// A visitor's methods for everything but lists and objects. `$make` turns the scalar into `Self`.
macro_rules! visit_scalars {
    ($make:expr) => {
        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("JSON")
        }

        fn visit_unit<E>(self) -> Result<Self, E> {
            Ok($make(()))
        }

        visit_scalars!($make; visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64, visit_str &str);
    };
    ($make:expr; $($method:ident $type:ty),+) => {
        $(fn $method<E>(self, scalar: $type) -> Result<Self, E> { Ok($make(scalar)) })+
    };
}

impl<'de> Visitor<'de> for StrictValue {
    type Value = Self;

    visit_scalars!(|scalar| Self(Value::from(scalar)));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let mut list = Vec::new();
        while let Some(Self(item)) = items.next_element()? {
            list.push(item);
        }
        Ok(Self(list.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut object = Map::new();
        while let Some(key) = fields.next_key::<String>()? {
            if object.contains_key(&key) {
                return Err(given_twice(&key));
            }
            object.insert(key, fields.next_value::<Self>()?.0);
        }
        Ok(Self(object.into()))
    }
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    visit_scalars!(|_| Self);

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some(key) = fields.next_key::<String>()? {
            if let Some(key) = seen.replace(key) {
                return Err(given_twice(&key));
            }
            fields.next_value::<Self>()?;
        }
        Ok(self)
    }
}

fn given_twice<E: Error>(key: &str) -> E {
    E::custom(format_args!("{key:?} is given twice"))
}
