//! The values that a scene's nodes were saved with, which are their properties' rest values.

use std::collections::BTreeMap;

use glam::{DVec3, DVec4, EulerRot};
use throng_formats::path::PropertyPath;

use super::Import;
use super::clips::numeric;
use super::rig::decompose;
use super::text::{Object, Variant};
use crate::model::{Keyable, ValueKind};

/// Godot does not save a default. These are the commonly animated properties whose default is 1 in
/// every component.
const ONE_BY_DEFAULT: [&str; 14] = [
    "albedo_color",
    "color",
    "energy",
    "light_color",
    "light_energy",
    "modulate",
    "monitorable",
    "monitoring",
    "pitch_scale",
    "self_modulate",
    "speed_scale",
    "visible",
    "visible_ratio",
    "zoom",
];
/// Godot's rotation orders, each with the axes of its three angles.
const EULER_ORDERS: [(EulerRot, [usize; 3]); 6] = [
    (EulerRot::XYZ, [0, 1, 2]),
    (EulerRot::XZY, [0, 2, 1]),
    (EulerRot::YXZ, [1, 0, 2]),
    (EulerRot::YZX, [1, 2, 0]),
    (EulerRot::ZXY, [2, 0, 1]),
    (EulerRot::ZYX, [2, 1, 0]),
];

impl Import<'_> {
    pub(super) fn add_saved_values(&mut self) {
        // A property that is driven only by components may have any four.
        let mut driven = BTreeMap::new();
        for track in self.model.clips.iter().flat_map(|clip| &clip.values) {
            if let Some(PropertyPath { node, property, component }) =
                PropertyPath::parse(&track.path)
            {
                let kind: &mut Option<_> = driven.entry((node, property)).or_default();
                *kind = kind.or(component.is_none().then(|| track.curve.kind()));
            }
        }
        for ((node, property), kind) in driven {
            let kind = kind.unwrap_or(ValueKind::Vec4);
            let owner = self.scene.node(&self.scene.resolve(self.root, &node));
            let Some(value) = owner.and_then(|owner| saved(&owner.object, property)) else {
                continue;
            };
            let value = value.as_vec4();
            if kind != ValueKind::SpriteFrame && value.is_finite() {
                let lanes =
                    std::array::from_fn(
                        |lane| if lane < kind.components() { value[lane] } else { 0.0 },
                    );
                self.imported.setup.values.entry(format!("{node}:{property}")).or_insert(lanes);
            }
        }
    }
}

/// The value that a property was saved with. It may be a resource's, as in `material:albedo_color`.
fn saved(object: &Object, property: &str) -> Option<DVec4> {
    if let Some((holder, inner)) = property.split_once(':') {
        let Variant::Resource(resource) = object.get(holder)?.variant else { return None };
        return saved(resource, inner);
    }
    if let Some(value) = object.get(property) {
        return numeric(value).ok()?.map(|(_, numbers)| numbers);
    }
    if ONE_BY_DEFAULT.contains(&property) {
        return Some(DVec4::ONE);
    }
    if property == "rotation_degrees" {
        return Some(saved(object, "rotation")?.map(f64::to_degrees));
    }
    part_of_transform(object, property)
}

/// The position, rotation or scale of a Node3D, which saves only its matrix.
fn part_of_transform(object: &Object, property: &str) -> Option<DVec4> {
    let parts = decompose(object.get("transform")?.transform().ok()?);
    match property {
        "position" => Some(parts.translation.widen()),
        "scale" => Some(parts.scale.widen()),
        "quaternion" => Some(parts.rotation.widen()),
        "rotation" => {
            let (order, [first, second, third]) =
                object.choice_or("rotation_order", &EULER_ORDERS, EULER_ORDERS[2]).ok()?;
            let mut angles = DVec3::ZERO;
            (angles[first], angles[second], angles[third]) = parts.rotation.to_euler(order);
            Some(angles.widen())
        }
        _ => None,
    }
}
