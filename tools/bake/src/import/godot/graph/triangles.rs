//! The triangles that Godot gives a 2D blend space.
//!
//! Four points on a circle can be joined in two ways. Which of them Godot takes depends on the order of
//! the points and on `f32` rounding, so this follows both.

use glam::Vec2;

/// The Bowyer–Watson triangulation, which adds the points one by one inside a large triangle.
pub(super) fn automatic(points: &[[f64; 2]]) -> Vec<[usize; 3]> {
    let count = points.len();
    let mut all = Vec::from_iter(points.iter().map(|point| Vec2::from(point.map(|it| it as f32))));
    let low = all.iter().copied().fold(Vec2::INFINITY, Vec2::min);
    let size = all.iter().copied().fold(Vec2::NEG_INFINITY, Vec2::max) - low;
    let corners = [Vec2::new(-16.0, -1.0), Vec2::new(0.0, 16.0), Vec2::new(16.0, -1.0)];
    all.extend(corners.map(|corner| low + size / 2.0 + corner * size.max_element()));

    let mut triangles = vec![[count, count + 1, count + 2]];
    for new in 0..count {
        let broken =
            triangles.extract_if(.., |it| encircles(it.map(|corner| all[corner]), all[new]));
        let edges = broken.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let edges = Vec::from_iter(edges.map(|[a, b]| [a.min(b), a.max(b)]));
        let is_outer = |edge: &&[usize; 2]| edges.iter().filter(|other| other == edge).count() == 1;
        triangles.extend(edges.iter().filter(is_outer).map(|&[a, b]| [a, b, new]));
    }
    triangles.retain(|corners| corners.iter().all(|&corner| corner < count));
    triangles
}

/// Whether a point is strictly inside the circle through three others.
fn encircles([origin, b, c]: [Vec2; 3], point: Vec2) -> bool {
    let (b, c) = (b - origin, c - origin);
    let radius = -(c * b.length_squared() - b * c.length_squared()).perp() / (2.0 * b.perp_dot(c));
    point.distance_squared(origin + radius) < radius.length_squared()
}
