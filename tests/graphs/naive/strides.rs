//! Blend spaces that keep their clips in step by markers.

use super::clips::Playhead;
use super::cycle::share_calls;
use super::spaces::Layout;
use super::{Context, Heading, Node, Played, Timing, Tree};
use crate::repertoire;

#[derive(Clone)]
pub struct Strides {
    layout: Layout,
    playheads: Vec<Playhead>,
    /// In footfalls, from the first left one.
    position: f64,
}

/// A clip's time at a position, counting every loop that it has made.
fn time_at(playhead: &Playhead, position: f64) -> f64 {
    let markers = repertoire::markers(playhead.clip.unwrap());
    let first = markers.iter().position(|(_, foot)| *foot == "left").unwrap() as i64;
    let footfall = |number: i64| {
        let (index, count) = (first + number, markers.len() as i64);
        let lap = index.div_euclid(count) * playhead.length;
        (lap + markers[index.rem_euclid(count) as usize].0) as f64
    };
    let [from, to] = [0, 1].map(|next| footfall(position.floor() as i64 + next));
    from + (to - from) * (position - position.floor())
}

impl Strides {
    pub fn new(layout: Layout, mut playheads: Vec<Playhead>) -> Self {
        playheads.iter_mut().for_each(|playhead| playhead.start_at(time_at(playhead, 0.0) as i64));
        Self { layout, playheads, position: 0.0 }
    }

    /// Takes each stride in the weighted mean of the times that the clips give it.
    fn walk(&mut self, dt: i64, weights: &[f64]) {
        let mut left = dt as f64;
        while left != 0.0 {
            let stride = if dt < 0 { self.position.ceil() - 1.0 } else { self.position.floor() };
            let own = |playhead| time_at(playhead, stride + 1.0) - time_at(playhead, stride);
            let duration: f64 = self.playheads.iter().zip(weights).map(|(p, w)| own(p) * w).sum();
            let edge = if dt < 0 { stride } else { stride + 1.0 };
            let to_edge = (edge - self.position) * duration;
            (self.position, left) = match left.abs() < to_edge.abs() {
                true => (self.position + left / duration, 0.0),
                false => (edge, left - to_edge),
            };
        }
    }
}

impl Node for Strides {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        context.reach("markers keep a blend in step", true);
        context.is_rounded = true;
        let (weights, before) = (self.layout.latched(context), self.position);
        self.walk(dt, &weights);
        let each = self.playheads.iter_mut().zip(weights).map(|(playhead, weight)| {
            let distance = time_at(playhead, self.position) - time_at(playhead, before);
            Played { weights: [weight; 7], ..playhead.advance(context, distance) }
        });
        let played = each.collect();
        share_calls(&self.playheads, played, context)
    }

    fn timing(&self, _: &Context, _: Heading) -> Timing {
        unreachable!("the generator puts markers beneath nothing that waits or seeks")
    }

    fn inputs(&mut self) -> Vec<&mut Tree> {
        Vec::new()
    }
}
