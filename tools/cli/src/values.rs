//! An instance's values, as JSON.

use glam::{Quat, Vec2, Vec3, Vec4};
use serde_json::{Map, Value, json};
use throng::{Crowd, Instance, Result, SpriteFrame, ValueKind};
use throng_formats::path::PropertyPath;

/// The number that an `f32` prints as, so that JSON shows 0.1 and not 0.10000000149011612.
pub fn shortest(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

/// Each value, at its [`shortest`].
pub fn numbers(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(shortest).collect()
}

/// The value of every track of the archive, by its path as written.
pub fn by_track(crowd: &Crowd, instance: Instance) -> Result<Map<String, Value>> {
    let mut values = Map::new();
    for written in crowd.archive().track_paths() {
        let Some(PropertyPath { node, property, component }) = PropertyPath::parse(written) else {
            continue;
        };
        let path = format!("{node}:{property}");
        let Some(info) = crowd.properties().find(|info| info.path == path) else { continue };
        let whole = Reader { crowd, instance, path: &path }.as_json(info.kind)?;
        let value = component.map(|index| whole[usize::from(index)].clone()).unwrap_or(whole);
        values.insert(written.into(), value);
    }
    Ok(values)
}

struct Reader<'a> {
    crowd: &'a Crowd,
    instance: Instance,
    path: &'a str,
}

impl Reader<'_> {
    #[deny(clippy::wildcard_enum_match_arm)]
    fn as_json(&self, kind: ValueKind) -> Result<Value> {
        Ok(match kind {
            ValueKind::Float => json!(shortest(self.read()?)),
            ValueKind::Vec2 => json!(numbers(self.read::<Vec2>()?.as_ref())),
            ValueKind::Vec3 => json!(numbers(self.read::<Vec3>()?.as_ref())),
            ValueKind::Vec4 => json!(numbers(self.read::<Vec4>()?.as_ref())),
            ValueKind::Rotation => json!(numbers(self.read::<Quat>()?.as_ref())),
            ValueKind::Bool => json!(self.read::<bool>()?),
            ValueKind::Int => json!(self.read::<i32>()?),
            ValueKind::SpriteFrame => match self.read()? {
                SpriteFrame::Index(index) => json!(index),
                SpriteFrame::Named(name) => json!(self.crowd.archive().name_text(name)),
            },
            _ => throng_formats::unlisted_variant(),
        })
    }

    fn read<T: throng::Value>(&self) -> Result<T> {
        Ok(self.crowd.values(self.crowd.property(self.path)?)?[self.instance.slot()])
    }
}
