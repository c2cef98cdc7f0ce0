//! The weights of a blend space's inputs.

use glam::{DVec2, Vec2};
use throng_formats::graphs::Layout;

use super::memory::{InstanceView, Words};

/// Up to three inputs in rising order, with weights that sum to one. Some may have none.
#[derive(Clone, Copy)]
pub(crate) struct Weights([(u16, f32); 3]);

impl Weights {
    #[inline(always)]
    pub(super) fn only(input: u16) -> Self {
        Self([(input, 1.0), (input, 0.0), (input, 0.0)])
    }

    #[inline(always)]
    fn between([from, to]: [u16; 2], share: f32) -> Self {
        let (from, to) = ((from, 1.0 - share), (to, share));
        let (low, high) = if from.0 <= to.0 { (from, to) } else { (to, from) };
        Self([low, high, (high.0, 0.0)])
    }

    /// Those that have weight.
    #[inline(always)]
    pub(super) fn iter(self) -> impl Iterator<Item = (usize, f32)> + Clone {
        // An array's own iterator goes through memory, and stalls on reading what was just written.
        let [mut next, mut second, third] = self.0;
        (0..self.0.len()).filter_map(move |_| {
            let (input, weight) = next;
            (next, second) = (second, third);
            (weight > 0.0).then_some((input.into(), weight))
        })
    }

    pub(super) fn of(self, input: usize) -> f32 {
        self.iter().find(|part| part.0 == input).map_or(0.0, |part| part.1)
    }

    /// The first of the heaviest.
    #[inline]
    pub(super) fn heaviest(self) -> usize {
        let heavier =
            |best: (u16, f32), next: (u16, f32)| if next.1 > best.1 { next } else { best };
        self.0.into_iter().fold(self.0[0], heavier).0.into()
    }

    /// The weighted mean of the inputs' lengths. It is exact where they agree, or one has it all.
    #[inline(always)]
    pub(super) fn mean(self, length: impl Fn(usize) -> i64) -> i64 {
        let [(first, _), second, third] = self.0;
        let base = length(first.into());
        let part =
            |(input, weight): (u16, f32)| (length(input.into()) - base) as f64 * f64::from(weight);
        let others = part(second) + if third.1 > 0.0 { part(third) } else { 0.0 };
        (base + others as i64).max(1)
    }
}

impl<W: Words> InstanceView<'_, W> {
    /// Where the parameters put a blend.
    #[inline(always)]
    pub(super) fn position(&self, layout: &Layout) -> [f32; 2] {
        match layout {
            Layout::Single => [0.0; 2],
            Layout::Line { position, .. } => [self.number(*position), 0.0],
            Layout::Plane { position: [x, y], .. } => [self.number(*x), self.number(*y)],
        }
    }
}

#[inline(always)]
pub(super) fn weights(layout: &Layout, position: [f32; 2], discrete: bool) -> Weights {
    match layout {
        Layout::Single => Weights::only(0),
        _ if discrete => Weights::only(nearest(layout, position)),
        Layout::Line { points, .. } => on_line(points, position[0]),
        Layout::Plane { points, triangles, outline, .. } => {
            let position = Vec2::from(position).as_dvec2();
            let inside =
                triangles.iter().find_map(|&corners| in_triangle(points, corners, position));
            inside.unwrap_or_else(|| on_outline(points, outline, position))
        }
    }
}

#[inline(always)]
fn on_line(points: &[(f32, u16)], position: f32) -> Weights {
    let after = points.iter().filter(|point| point.0 <= position).count();
    let (low, high) = (points[after.saturating_sub(1)], points[after.min(points.len() - 1)]);
    let share = if low.0 < high.0 { (position - low.0) / (high.0 - low.0) } else { 0.0 };
    Weights::between([low.1, high.1], share)
}

#[inline(always)]
fn corner(points: &[[f32; 2]], input: u16) -> DVec2 {
    Vec2::from(points[usize::from(input)]).as_dvec2()
}

#[inline(always)]
fn in_triangle(points: &[[f32; 2]], corners: [u16; 3], position: DVec2) -> Option<Weights> {
    /// In a triangle's own size. Without it, rounding could leave a crack along a shared edge.
    const SLACK: f64 = 1e-9;

    let from_here = |index: usize| corner(points, corners[index]) - position;
    let (a, b, c) = (from_here(0), from_here(1), from_here(2));
    let areas = [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)];
    let whole = areas[0] + areas[1] + areas[2];
    // One test rather than three, since the processor cannot guess any of them.
    let lesser = |a: f64, b: f64| if a < b { a } else { b };
    let least = lesser(lesser(areas[0] * whole, areas[1] * whole), areas[2] * whole);
    let inside = least > -SLACK * whole * whole;
    inside.then(|| {
        let share = |index: usize| Some(areas[index] / whole).filter(|&share| share > SLACK);
        let mut parts = [0, 1, 2].map(|index| (corners[index], share(index).unwrap_or(0.0) as f32));
        for first in [0, 1, 0] {
            let (a, b) = (parts[first], parts[first + 1]);
            (parts[first], parts[first + 1]) = if a.0 <= b.0 { (a, b) } else { (b, a) };
        }
        Weights(parts)
    })
}

/// At the nearest point of any edge, the first on a tie.
fn on_outline(points: &[[f32; 2]], outline: &[[u16; 2]], position: DVec2) -> Weights {
    let mut best = (f64::INFINITY, Weights::only(0));
    for &edge in outline {
        let [from, to] = edge.map(|input| corner(points, input));
        let share = ((position - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        let distance = remoteness(from + (to - from) * share, position);
        if distance < best.0 {
            best = (distance, Weights::between(edge, share as f32));
        }
    }
    best.1
}

/// The first of the nearest.
fn nearest(layout: &Layout, position: [f32; 2]) -> u16 {
    let position = Vec2::from(position).as_dvec2();
    let mut best = (f64::INFINITY, 0);
    let mut consider = |point: DVec2, input: u16| {
        let candidate = (remoteness(point, position), input);
        if candidate < best {
            best = candidate;
        }
    };
    match layout {
        Layout::Single => {}
        Layout::Line { points, .. } => {
            points.iter().for_each(|&(at, input)| consider(DVec2::new(at.into(), 0.0), input));
        }
        Layout::Plane { points, .. } => {
            (0..points.len() as u16).for_each(|input| consider(corner(points, input), input));
        }
    }
    best.1
}

/// Orders points as their distance from `position` does. It is the square of that less the square
/// of `position`, in which the differences would be lost if the position were far away.
fn remoteness(point: DVec2, position: DVec2) -> f64 {
    point.dot(point - 2.0 * position)
}
