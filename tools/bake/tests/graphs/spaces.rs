//! Blend spaces, and the triangles of those on a plane.

use serde_json::{Value, json};
use throng_formats::graphs::{Layout, Op};

use crate::support::*;

fn plane(points: &[[f64; 2]]) -> Value {
    let points = Value::from_iter(points.iter().map(|at| json!({"at": at, "node": "Idle"})));
    json!({"type": "blend_space_2d", "points": points})
}

/// The triangles and the outline.
fn mesh(space: Value) -> (Vec<[u16; 3]>, Vec<[u16; 2]>) {
    match compile(space).nodes.remove(0).op {
        Op::Space(space) => match space.layout {
            Layout::Plane { triangles, outline, .. } => (triangles, outline),
            other => panic!("{other:?}"),
        },
        other => panic!("{other:?}"),
    }
}

fn areas(triangles: &[[u16; 3]], points: &[[f64; 2]]) -> Vec<f64> {
    let corners =
        triangles.iter().map(|it| it.map(|at| glam::DVec2::from(points[usize::from(at)])));
    corners.map(|[a, b, c]| (b - a).perp_dot(c - a) / 2.0).collect()
}

#[test]
fn a_grid_is_cut_into_half_cells_in_whatever_order_it_is_given() {
    let mut points =
        Vec::from_iter((0..64).map(|at| [at % 8, at / 8].map(|it| f64::from(it) * 0.1)));
    for seed in 0..8 {
        let (triangles, outline) = mesh(plane(&points));
        assert_eq!((triangles.len(), outline.len()), (98, 28));
        assert!(areas(&triangles, &points).iter().all(|area| (area - 0.005).abs() < 1e-9));
        assert_eq!(mesh(plane(&points)), (triangles, outline));
        fastrand::Rng::with_seed(seed).shuffle(&mut points);
    }
}

#[test]
fn points_on_a_circle_fill_it_once() {
    let angles = (0..8).map(|step| f64::from(step) * std::f64::consts::FRAC_PI_4);
    let points = Vec::from_iter(angles.map(|angle| [angle.cos(), angle.sin()]));
    let (triangles, outline) = mesh(plane(&points));
    assert!((areas(&triangles, &points).iter().sum::<f64>() - 8_f64.sqrt()).abs() < 1e-9);
    assert_eq!(outline, [0, 1, 2, 3, 4, 5, 6, 7].map(|at| [at, (at + 1) % 8]));
}

#[test]
fn a_kite_is_cut_along_its_short_diagonal() {
    let kite = plane(&[[-3.0, 0.0], [3.0, 0.0], [0.0, 1.0], [0.0, -1.0]]);
    assert_eq!(mesh(kite).0, [[0, 3, 2], [1, 2, 3]]);
}

#[test]
fn points_on_a_line_give_its_stretches_even_when_rounding_bends_it() {
    for points in [[[0.7, 2.1], [0.1, 0.3], [0.3, 0.9]], [[1.0, 9.0], [1.0, -2.0], [1.0, 0.0]]] {
        assert_eq!(mesh(plane(&points)), (vec![], vec![[1, 2], [2, 0]]));
    }
    assert_eq!(mesh(plane(&[[1.0, 1.0]])), (vec![], vec![]));
}

#[test]
fn a_bent_side_keeps_its_middle_point_and_a_thin_space_its_triangle() {
    let (triangles, outline) = mesh(plane(&[[0.1, 0.3], [0.3, 0.9], [0.7, 2.1], [-1.0, 1.0]]));
    assert_eq!((triangles.len(), outline.len()), (2, 4));
    assert_eq!(mesh(plane(&[[0.0, 0.0], [1000.0, 0.0], [0.0, 0.0001]])).0, [[0, 1, 2]]);
}

#[test]
fn given_triangles_are_kept_if_they_are_sound() {
    let mut space = plane(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [2.0, 0.0]]);
    space["triangles"] = json!([[2, 1, 0]]);
    assert_eq!(mesh(space.clone()).0, [[0, 1, 2]]);
    assert_eq!(warnings(space.clone()), ["root.points[3]: it is in no triangle"]);

    space["triangles"] = json!([[0, 1, 2], [0, 1, 3], [0, 3, 2], [0, 1, 4]]);
    let expected = [
        "root.triangles[1]: its corners lie on a line",
        "root.triangles[2]: it overlaps triangle 0",
        "root.triangles[3]: there is no point 4: there are 4, from 0",
    ];
    assert_eq!(problems(space), expected);
}

#[test]
fn no_two_points_share_a_place() {
    let found = problems(plane(&[[0.0, 1.0], [1.0, 1.0], [-0.0, 1.000_000_000_1]]));
    assert_lines(&found, &["root.points[2].at: another point is at"]);
}

#[test]
fn only_plain_clips_with_a_length_share_a_cycle() {
    let nodes = [
        json!("Walk"),
        json!("Pose"),
        json!({"type": "clip", "clip": "Run", "backward": true}),
        json!({"type": "time_seek", "input": "Run"}),
    ];
    let points =
        Value::from_iter(nodes.iter().zip(0..).map(|(node, at)| json!({"at": at, "node": node})));
    let space = json!({"type": "blend_space_1d", "points": points, "sync": "cyclic_constant", "mode": "discrete_carry"});
    let expected = [
        "root.cycle_length: \"cyclic_constant\" needs",
        "root.mode: points that share a cycle have no time to carry",
        "root.points[1].node: \"Pose\" has no length",
        "root.points[3].node: only a plain clip",
    ];
    assert_lines(&problems(space), &expected);
}
