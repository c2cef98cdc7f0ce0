//! Where states and nodes are drawn on a canvas.
//!
//! A machine or a tree keeps its layout in one `x-` field, which the bake ignores. A routed state's
//! `position` is never written, since that changes the cost of routes.

use std::collections::{HashMap, VecDeque};

use egui::{Pos2, Vec2, pos2, vec2};
use serde_json::{Value, json};

use crate::json::{self, Pointer};

/// The field that holds a position for each name.
pub const FIELD: &str = "x-throng-layout";

/// The space that a state is given by an automatic layout.
pub const STATE_CELL: Vec2 = vec2(290.0, 108.0);

/// The stored position of a state or a node.
pub fn stored(container: &Value, name: &str) -> Option<Pos2> {
    json::pair(&container[FIELD][name]).map(Pos2::from).filter(|at| at.to_vec2().length() < 1e6)
}

/// Stores a position, in whole units.
pub fn store(document: &mut Value, container: &Pointer, name: &str, at: Pos2) {
    let pair = json!([at.x.round() as i32, at.y.round() as i32]);
    container.to(FIELD).to(name).set(document, pair);
}

/// Takes out a stored position.
pub fn forget(document: &mut Value, container: &Pointer, name: &str) {
    container.to(FIELD).to(name).remove(document);
}

/// Places `count` states in columns, by how many arrows they are from the `built_in` ones, which come
/// first. If that would make a long strip, they go in a grid in the same order.
pub fn arrange_states(count: usize, built_in: usize, arrows: &[[usize; 2]]) -> Vec<Pos2> {
    let mut next = HashMap::<usize, Vec<usize>>::new();
    arrows.iter().for_each(|&[from, to]| next.entry(from).or_default().push(to));
    let (mut depths, mut order) = (vec![None; count], Vec::new());
    for start in 0..count {
        let is_source = start < built_in && arrows.iter().all(|it| it[1] != start);
        let mut waiting = VecDeque::from([(start, usize::from(!is_source))]);
        while let Some((state, depth)) = waiting.pop_front() {
            if depths[state].is_none() {
                depths[state] = Some(depth);
                order.push((state, depth));
                waiting.extend(next.get(&state).into_iter().flatten().map(|&it| (it, depth + 1)));
            }
        }
    }

    let mut heights = vec![0_usize; count + 1];
    order.iter().for_each(|&(_, depth)| heights[depth] += 1);
    let is_strip = order.iter().any(|&(_, depth)| depth > 7 || heights[depth] > 9);
    let (columns, mut filled) = ((count as f32).sqrt().ceil() as usize, vec![0; count + 1]);
    let mut positions = vec![Pos2::ZERO; count];
    for (place, (state, depth)) in order.into_iter().enumerate() {
        let cell = match is_strip {
            true => pos2((place % columns) as f32, (place / columns) as f32),
            false => pos2(depth as f32, filled[depth] as f32 - (heights[depth] - 1) as f32 / 2.0),
        };
        filled[depth] += 1;
        positions[state] = (cell.to_vec2() * STATE_CELL).to_pos2();
    }
    positions
}
