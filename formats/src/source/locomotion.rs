//! The settings of a clip for its loop, its feet and its root motion.
//!
//! These comments are also descriptions in the schemas.

use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::manifest::Axis;

/// Something that is on or off, or on with settings.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(untagged)]
pub enum Switch<T> {
    /// On with the default settings, or off.
    Plain(bool),
    /// On.
    With(T),
}

impl<T: Clone + Default> Switch<T> {
    /// The settings, if it is on.
    pub fn settings(&self) -> Option<T> {
        match self {
            Self::Plain(is_on) => is_on.then(T::default),
            Self::With(settings) => Some(settings.clone()),
        }
    }
}

// Written out, since an untagged enum would not name the field that is wrong.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Switch<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = Switch<T>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("true, false or an object of settings")
            }

            fn visit_bool<E>(self, is_on: bool) -> Result<Self::Value, E> {
                Ok(Switch::Plain(is_on))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(Switch::With)
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// The lengths that a loop may have, in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LoopSearch {
    /// The shortest. Defaults to 0.4.
    pub min: Option<f64>,
    /// The longest. Defaults to 4.
    pub max: Option<f64>,
}

/// What is added wherever a foot lands.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Footfalls {
    /// Whether to add a sync marker, `left` or `right`. Defaults to true.
    pub markers: Option<bool>,
    /// Whether to add a call, with the side for its argument. Defaults to true.
    pub calls: Option<bool>,
    /// The method to call. Defaults to `footstep`.
    pub call: Option<String>,
    /// A sound to start.
    pub sound: Option<String>,
}

/// One clip's settings for root motion.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ClipRootMotion"))]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"from": "hips"}"#)]
pub struct RootMotion {
    /// Where the motion comes from. Defaults to `joint`, or to `hips` for a capture or a retargeted clip
    /// that leaves a root bone at rest.
    pub from: Option<RootSource>,
    /// The parts to take, in place of the bake's.
    pub axes: Option<Vec<Axis>>,
    /// How many seconds before and after each moment the hips' path is smoothed over. Defaults to 0.75.
    pub smoothing: Option<f64>,
}

/// Where a clip's root motion comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RootSource {
    /// The joint that the bake names, exactly as it moves.
    Joint,
    /// A smooth path beneath the hips.
    Hips,
    /// The ground that passes beneath the feet of a clip that runs in place.
    Feet,
    /// Nowhere: any travel stays in the pose.
    None,
}
