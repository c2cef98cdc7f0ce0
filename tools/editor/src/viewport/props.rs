//! Stand-ins for the game's own nodes, whose properties a clip drives.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use throng::glam::{Affine3A, Quat, Vec3, Vec4};
use throng_formats::path::{PropertyPath, ROOT};

use crate::json;

/// A node with a position, a rotation, a scale, a colour or a sprite frame.
pub struct Prop {
    pub node: String,
    /// The node's transform, relative to the instance.
    pub transform: Affine3A,
    /// The transform of the node above it.
    pub parent: Affine3A,
    pub colour: Vec4,
    /// The sprite frame that it shows.
    pub frame: Option<String>,
}

struct Local {
    position: Vec4,
    rotation: Quat,
    scale: Vec4,
    colour: Vec4,
    frame: Option<String>,
}

impl Default for Local {
    fn default() -> Self {
        Self {
            position: Vec4::ZERO,
            rotation: Quat::IDENTITY,
            scale: Vec4::ONE,
            colour: Vec4::ONE,
            frame: None,
        }
    }
}

/// The props that some properties describe, and one for the node `also` in any case. An angle is
/// taken to be in degrees about Z.
pub fn of_values(values: &Map<String, Value>, also: Option<&str>) -> Vec<Prop> {
    let mut locals = BTreeMap::from_iter(also.map(|node| (node.to_owned(), Local::default())));
    for (path, value) in
        values.iter().filter_map(|(path, it)| Some((PropertyPath::parse(path)?, it)))
    {
        if !["position", "rotation", "scale", "color", "modulate", "frame"].contains(&path.property)
        {
            continue;
        }
        let local = locals.entry(path.node.to_string()).or_default();
        let write = |vector: &mut Vec4| match (value.as_f64(), path.component) {
            (Some(number), Some(lane)) => vector[usize::from(lane).min(3)] = number as f32,
            (Some(number), None) => *vector = Vec4::splat(number as f32),
            _ => (0..4)
                .zip(json::items(value))
                .for_each(|(lane, it)| vector[lane] = it.as_f64().unwrap_or(0.0) as f32),
        };
        match (path.property, value.as_f64()) {
            ("position", _) => write(&mut local.position),
            ("scale", _) => write(&mut local.scale),
            ("frame", _) => {
                local.frame = Some(value.as_str().map_or_else(|| value.to_string(), String::from))
            }
            ("rotation", Some(angle)) => {
                local.rotation = Quat::from_rotation_z((angle as f32).to_radians())
            }
            ("rotation", None) => {
                let mut numbers = Vec4::W;
                write(&mut numbers);
                local.rotation = Quat::from_vec4(numbers.normalize_or(Vec4::W));
            }
            _ => write(&mut local.colour),
        }
    }

    let mut locals = Vec::from_iter(locals);
    locals.sort_by_key(|(node, _)| node != ROOT);
    let mut props: Vec<Prop> = Vec::new();
    for (node, Local { position, rotation, scale, colour, frame }) in locals {
        let is_above = |it: &&Prop| {
            it.node == ROOT || node.strip_prefix(&it.node).is_some_and(|it| it.starts_with('/'))
        };
        let parent = props.iter().rfind(is_above).map_or(Affine3A::IDENTITY, |it| it.transform);
        let [position, scale] = [position, scale].map(Vec4::truncate) as [Vec3; 2];
        let transform =
            parent * Affine3A::from_scale_rotation_translation(scale, rotation, position);
        props.push(Prop { node, transform, parent, colour, frame });
    }
    props
}
