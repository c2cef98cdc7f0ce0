//! The values that a scene's nodes were saved with, which are their properties' rest values.

use std::collections::BTreeMap;

use glam::{DVec3, DVec4, EulerRot};
use throng_formats::path::PropertyPath;

use super::Import;
use super::clips::numeric;
use super::rig::decompose;
use super::text::{Object, Variant};
use crate::Diagnostic;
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
    /// Stores the saved value of each property that a clip drives. A deterministic mixer blends about
    /// zero instead, which is followed unless that would collapse a scale.
    pub(super) fn add_saved_values(&mut self) {
        let mut driven = BTreeMap::new();
        for track in self.model.clips.iter().flat_map(|clip| &clip.values) {
            let Some(PropertyPath { node, property, component }) = PropertyPath::parse(&track.path)
            else {
                continue;
            };
            let (kind, zeros): &mut (Option<_>, [_; 4]) =
                driven.entry((node, property)).or_default();
            *kind = kind.or(component.is_none().then(|| track.curve.kind()));
            let blends_from_zero = property != "scale" && track.curve.kind() != ValueKind::Rotation;
            if let Some(zero) = self.zeros.get(&track.path).filter(|_| blends_from_zero) {
                let lanes =
                    (0..4).filter(|&lane| component.is_none_or(|it| usize::from(it) == lane));
                lanes.for_each(|lane| zeros[lane] = Some(zero[lane] as f32));
            }
        }
        for ((node, property), (kind, zeros)) in driven {
            // A property that is driven only by components may have any four.
            let kind = kind.unwrap_or(ValueKind::Vec4);
            let owner = self.scene.node(&self.scene.resolve(self.root, &node));
            let value =
                owner.and_then(|owner| saved(&owner.object, property)).map(|it| it.as_vec4());
            let value = value.filter(|value| value.is_finite());
            if kind != ValueKind::SpriteFrame && (value.is_some() || zeros.contains(&Some(1.0))) {
                let lane = |lane: usize| zeros[lane].unwrap_or(value.unwrap_or_default()[lane]);
                let lanes =
                    std::array::from_fn(|at| if at < kind.components() { lane(at) } else { 0.0 });
                self.imported.setup.values.entry(format!("{node}:{property}")).or_insert(lanes);
            }
        }
    }
}

/// The value that a property was saved with. It may be a resource's, as in `material:albedo_color`.
fn saved(object: &Object, property: &str) -> Option<DVec4> {
    if let Some(value) = object.get(property) {
        return numeric(value).ok()?.map(|(_, numbers)| numbers);
    }
    if let Some((holder, inner)) = property.split_once(':') {
        let Variant::Resource(resource) = object.get(holder)?.variant else { return None };
        return saved(resource, inner);
    }
    if ONE_BY_DEFAULT.contains(&property) {
        return Some(DVec4::ONE);
    }
    if property == "rotation_degrees" {
        return Some(saved(object, "rotation")?.map(f64::to_degrees));
    }
    part_of_transform(object, property)
}

/// A Node3D's rotation order, and the axes of its three angles.
pub(super) fn euler_order(node: &Object) -> Result<(EulerRot, [usize; 3]), Diagnostic> {
    node.choice_or("rotation_order", &EULER_ORDERS, EULER_ORDERS[2])
}

/// The position, rotation or scale of a Node3D, which saves only its matrix.
fn part_of_transform(object: &Object, property: &str) -> Option<DVec4> {
    let parts = decompose(object.get("transform")?.transform().ok()?);
    match property {
        "position" => Some(parts.translation.widen()),
        "scale" => Some(parts.scale.widen()),
        "quaternion" => Some(parts.rotation.widen()),
        "rotation" => {
            let (order, [first, second, third]) = euler_order(object).ok()?;
            let mut angles = DVec3::ZERO;
            (angles[first], angles[second], angles[third]) = parts.rotation.to_euler(order);
            Some(angles.widen())
        }
        _ => None,
    }
}
