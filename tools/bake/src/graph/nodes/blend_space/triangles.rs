//! The triangles of a two-dimensional blend space, and their outline.

use std::collections::BTreeSet;

use spade::{DelaunayTriangulation, Point2, Triangulation, mitigate_underflow};

pub(super) type Point = [f32; 2];

/// The least doubled area that an `f32` can safely divide by.
const LEAST_AREA: f64 = 1e-20;

/// The Delaunay triangles of distinct points, anticlockwise and without flat ones.
pub fn delaunay(points: &[Point]) -> Vec<[u16; 3]> {
    let mut mesh = DelaunayTriangulation::<Point2<f64>>::new();
    // Points go in one by one, so where several lie on one circle their order decides.
    let mut indices = Vec::new();
    for (&[x, y], index) in points.iter().zip(0..) {
        let inserted = mesh.insert(mitigate_underflow(Point2::new(x.into(), y.into())));
        if inserted.is_ok_and(|vertex| vertex.index() == indices.len()) {
            indices.push(index);
        }
    }
    let faces = mesh.inner_faces().map(|face| face.vertices().map(|it| indices[it.index()]));
    let mut triangles: Vec<_> = faces.filter_map(|face| anticlockwise(face, points)).collect();
    triangles.sort_unstable();
    triangles
}

/// Orders a triangle's corners anticlockwise, from the lowest index. `None` if it is flat to within
/// rounding.
pub(super) fn anticlockwise(mut corners: [u16; 3], points: &[Point]) -> Option<[u16; 3]> {
    corners.sort_unstable();
    let [x, y] = [0, 1].map(|axis| corners.map(|at| f64::from(points[usize::from(at)][axis])));
    let twice_area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
    let size = |[a, b, c]: [f64; 3]| a.abs().max(b.abs()).max(c.abs());
    let rounding = 4.0 * f64::from(f32::EPSILON) * (size(x) * extent(y) + size(y) * extent(x));
    if twice_area < 0.0 {
        corners.swap(1, 2);
    }
    (twice_area.abs() > rounding.max(LEAST_AREA)).then_some(corners)
}

pub(super) fn edges([a, b, c]: [u16; 3]) -> [[u16; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// The boundary edges of anticlockwise triangles. With no triangles, the segments of the line that
/// the points lie on.
pub(super) fn outline(triangles: &[[u16; 3]], points: &[Point]) -> Vec<[u16; 2]> {
    if triangles.is_empty() {
        return stretches(points);
    }
    let edges: BTreeSet<[u16; 2]> = triangles.iter().copied().flat_map(edges).collect();
    edges.iter().copied().filter(|&[from, to]| !edges.contains(&[to, from])).collect()
}

fn stretches(points: &[Point]) -> Vec<[u16; 2]> {
    let [width, height] = [0, 1].map(|axis| extent(points.iter().map(|it| it[axis].into())));
    let along = |index: &u16| points[usize::from(*index)][usize::from(height > width)];
    let mut order: Vec<u16> = (0..points.len() as u16).collect();
    order.sort_by(|a, b| along(a).total_cmp(&along(b)));
    order.windows(2).map(|pair| [pair[0], pair[1]]).collect()
}

fn extent(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let widen = |(low, high): (f64, f64), number: f64| (low.min(number), high.max(number));
    let (low, high) = numbers.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
    high - low
}
