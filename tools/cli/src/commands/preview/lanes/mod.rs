//! Rows that share one axis of time.

mod draw;

use std::ops::Range;

use glam::Vec2;
use serde_json::{Value, json};

use super::paint::{Colour, number};

/// The most lanes. More would make a picture too tall to read.
const MAX_LANES: usize = 64;

pub struct Lanes {
    lanes: Vec<Lane>,
    left_out: usize,
    axis: Axis,
}

/// The time axis. Times in lanes are in its unit.
#[derive(Clone, Copy)]
pub struct Axis {
    pub length: f32,
    pub unit: Unit,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Seconds,
    Ticks,
}

pub struct Lane {
    pub label: String,
    pub content: Content,
}

pub enum Content {
    /// What lasts: states, spans and a timeline's frames. In order of time.
    Blocks(Vec<Block>),
    /// What happens at an instant.
    Marks(Vec<f32>, Colour),
    /// Times and weights, on a scale from zero to one or more.
    Weight(Vec<Vec2>, Colour),
    /// Times and values for each component, on a scale that fits them.
    Curves(Vec<Vec<Vec2>>),
    /// Times, and the colour at each.
    Colours(Vec<(f32, Colour)>),
}

pub struct Block {
    pub span: Range<f32>,
    pub label: String,
    pub colour: Colour,
    pub keys: Vec<f32>,
    /// The times at which one lap of the block gives way to the next.
    pub seams: Vec<f32>,
}

impl Axis {
    pub fn name(&self, time: f32) -> String {
        match self.unit {
            Unit::Seconds => format!("{} s", number(time)),
            Unit::Ticks => format!("tick {time}"),
        }
    }
}

impl Block {
    pub fn new(span: Range<f32>, label: impl Into<String>, colour: Colour) -> Self {
        Self { span, label: label.into(), colour, keys: Vec::new(), seams: Vec::new() }
    }
}

impl Lanes {
    pub fn new(mut lanes: Vec<Lane>, axis: Axis) -> Self {
        let left_out = lanes.len().saturating_sub(MAX_LANES);
        lanes.truncate(MAX_LANES);
        Self { lanes, left_out, axis }
    }

    /// Each lane's label, kind and pixels, when drawn `width` wide from the row `top`.
    pub fn describe(&self, top: f32, width: f32) -> Value {
        let describe = |(lane, area): (&Lane, super::paint::Area)| {
            let kind = match lane.content {
                Content::Blocks(_) => "blocks",
                Content::Marks(..) => "marks",
                Content::Weight(..) => "weight",
                Content::Curves(_) => "curves",
                Content::Colours(_) => "colors",
            };
            let area = [area.min.x, area.min.y, area.max.x, area.max.y];
            json!({ "label": lane.label, "kind": kind, "area": area })
        };
        self.rows(top, width).map(describe).collect()
    }
}
