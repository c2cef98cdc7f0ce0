//! The points and triangles of a blend space, or of an ordered state's blend.

use serde_json::{Value, json};

use super::NodeInfo;
use crate::json::{self, Pointer};

/// A blend space in a graph file. A line's points lie along x.
pub struct Space<'a> {
    node: &'a NodeInfo,
    value: &'a Value,
    pub is_plane: bool,
}

/// Where one coordinate of a space's position comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Coordinate {
    Constant(f32),
    /// A parameter, and which of its numbers.
    Parameter(String, usize),
}

impl Coordinate {
    /// The name of the parameter, unless it is a constant.
    pub fn parameter(&self) -> Option<&str> {
        if let Self::Parameter(name, _) = self { Some(name) } else { None }
    }
}

impl<'a> Space<'a> {
    pub fn new(node: &'a NodeInfo, document: &'a Value) -> Self {
        Self { node, value: node.pointer.get(document), is_plane: node.kind == "blend_space_2d" }
    }

    /// The list of points.
    pub fn list(&self) -> Pointer {
        self.node.pointer.to(if self.is_ordered() { "blend" } else { "points" })
    }

    /// Each point's position.
    pub fn positions(&self) -> Vec<[f32; 2]> {
        let position =
            |at: &Value| json::pair(at).unwrap_or([at.as_f64().unwrap_or(0.0) as f32, 0.0]);
        let bounded = |at: [f32; 2]| at.map(|it| it.clamp(-1e9, 1e9));
        self.points().iter().map(|point| bounded(position(&point["at"]))).collect()
    }

    /// Each point as it is written.
    pub fn points(&self) -> &'a [Value] {
        json::items(&self.value[self.list().last()])
    }

    /// The triangles that the file lists, or else those that the bake makes.
    pub fn triangles(&self) -> Vec<[usize; 3]> {
        let (positions, listed) = (self.positions(), json::items(&self.value["triangles"]));
        if listed.is_empty() && self.is_plane && positions.len() <= usize::from(u16::MAX) {
            return throng_bake::graph::delaunay(&positions)
                .iter()
                .map(|it| it.map(usize::from))
                .collect();
        }
        let triangles = listed.iter().filter_map(|it| serde::Deserialize::deserialize(it).ok());
        triangles
            .filter(|it: &[usize; 3]| it.iter().all(|&corner| corner < positions.len()))
            .collect()
    }

    /// Where each coordinate of the position comes from.
    pub fn coordinates(&self) -> [Coordinate; 2] {
        let position = &self.value[if self.is_ordered() { "blend_param" } else { "position" }];
        let own = match self.node.path.as_str() {
            "" => "parameters/blend_position".to_owned(),
            path => format!("parameters/{path}/blend_position"),
        };
        match (position, self.is_plane) {
            (Value::Array(_), _) => [0, 1].map(|axis| operand(&position[axis])),
            (_, true) => [0, 1]
                .map(|axis| Coordinate::Parameter(position.as_str().unwrap_or(&own).into(), axis)),
            (Value::Null, false) => [Coordinate::Parameter(own, 0), Coordinate::Constant(0.0)],
            (_, false) => [operand(position), Coordinate::Constant(0.0)],
        }
    }

    /// A position as a point has it.
    pub fn at(&self, [x, y]: [f64; 2]) -> Value {
        if self.is_plane { json!([json::number(x), json::number(y)]) } else { json::number(x) }
    }

    /// A new point that plays a clip.
    pub fn point(&self, position: [f64; 2], clip: &str) -> Value {
        let at = self.at(position);
        if self.is_ordered() {
            json!({"clip": clip, "at": at})
        } else {
            json!({"at": at, "node": clip})
        }
    }

    fn is_ordered(&self) -> bool {
        self.node.kind == "blend"
    }
}

fn operand(value: &Value) -> Coordinate {
    let Some(name) = value.as_str() else {
        return Coordinate::Constant(value.as_f64().unwrap_or(0.0) as f32);
    };
    match name.rsplit_once('.') {
        Some((vector, "x")) => Coordinate::Parameter(vector.into(), 0),
        Some((vector, "y")) => Coordinate::Parameter(vector.into(), 1),
        _ => Coordinate::Parameter(name.into(), 0),
    }
}
