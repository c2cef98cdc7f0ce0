//! Meshes that are made up: bones for a rig that has no mesh, and a box for a node.

use std::f32::consts::{PI, TAU};

use throng::glam::{Quat, Vec3};
use throng_bake::Half;
use throng_cli::body::{Ball, Body};

use super::figure::{Part, Vertex};

/// Colours, in linear RGBA.
const TRUNK: [f32; 4] = [0.43, 0.46, 0.52, 1.0];
const LEFT: [f32; 4] = [0.08, 0.29, 0.64, 1.0];
const RIGHT: [f32; 4] = [0.83, 0.25, 0.08, 1.0];
const VISOR: [f32; 4] = [0.01, 0.012, 0.02, 1.0];

/// The sides of a tube, and the rings of a ball.
const SIDES: u32 = 12;
const RINGS: u32 = 7;

/// A body's capsules and cubes. Joint 0 has the entry `first_binding` of the palette.
pub fn bones(body: &Body, first_binding: u32) -> Part {
    let mut part = Part { name: "Bones".into(), ..Part::default() };
    let style = |joint: usize, colour| Vertex {
        colour,
        bindings: [first_binding + joint as u32, 0, 0, 0],
        weights: [1.0, 0.0, 0.0, 0.0],
        ..Vertex::default()
    };
    for shape in &body.parts {
        let colour = shape.side.map_or(TRUNK, |side| if side == Half::Left { LEFT } else { RIGHT });
        let capsules = shape
            .capsules
            .iter()
            .map(|it| (it, colour))
            .chain(shape.face.iter().map(|it| (it, VISOR)));
        let mut drawn = Vec::new();
        for (ends, colour) in capsules {
            let measured = |ball: Ball| (ball.centre(&body.rest), ball.radius(&body.rest));
            // The tube turns with the joint that is nearer the root.
            tube(&mut part, ends.map(measured), style(ends[0].joint.min(ends[1].joint), colour));
            for &end in ends {
                if !drawn.contains(&measured(end)) {
                    drawn.push(measured(end));
                    ball(&mut part, measured(end), style(end.joint, colour));
                }
            }
        }
    }
    for &cube in &body.cubes {
        cuboid(&mut part, body.corners(cube, &body.rest), style(cube.joint, TRUNK));
    }
    part
}

/// A white box of size one, which stands on the origin.
pub fn unit_box() -> Part {
    let corner = |index: usize| {
        Vec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -0.5 } else { 0.5 })) + Vec3::Y / 2.0
    };
    let mut part = Part::default();
    cuboid(
        &mut part,
        std::array::from_fn(corner),
        Vertex { colour: [1.0; 4], ..Vertex::default() },
    );
    part
}

fn ball(part: &mut Part, (centre, radius): (Vec3, f32), style: Vertex) {
    let rings = (0..=RINGS).map(|ring| (PI * ring as f32 / RINGS as f32).sin_cos());
    lathe(
        part,
        Quat::IDENTITY,
        rings.map(|(sin, cos)| (centre + Vec3::Y * cos * radius, sin * radius, cos)),
        style,
    );
}

fn tube(part: &mut Part, ends: [(Vec3, f32); 2], style: Vertex) {
    let Some(axis) = (ends[1].0 - ends[0].0).try_normalize() else { return };
    let rings = ends.into_iter().map(|(centre, radius)| (centre, radius, 0.0));
    lathe(part, Quat::from_rotation_arc(Vec3::Y, axis), rings, style);
}

/// Joins rings about the turned Y axis. Each has a centre, a radius, and how much of its normals is
/// along that axis.
fn lathe(
    part: &mut Part,
    turn: Quat,
    rings: impl Iterator<Item = (Vec3, f32, f32)>,
    style: Vertex,
) {
    for (ring, (centre, radius, rise)) in rings.enumerate() {
        let first = part.vertices.len() as u32;
        for side in 0..SIDES {
            let outward = turn * Quat::from_rotation_y(TAU * side as f32 / SIDES as f32) * Vec3::X;
            let normal = outward * (1.0 - rise * rise).max(0.0).sqrt() + turn * Vec3::Y * rise;
            part.vertices.push(Vertex {
                position: (centre + outward * radius).into(),
                normal: normal.into(),
                ..style
            });
            if ring > 0 {
                let (a, b) = (first + side, first + (side + 1) % SIDES);
                part.indices.extend([a, b, a - SIDES, b, b - SIDES, a - SIDES]);
            }
        }
    }
}

/// Joins eight corners, whose indices have a bit for each axis. With no normals, the faces are flat.
fn cuboid(part: &mut Part, corners: [Vec3; 8], style: Vertex) {
    let first = part.vertices.len() as u32;
    part.vertices.extend(corners.map(|corner| Vertex { position: corner.into(), ..style }));
    for [axis, u, v] in [[1, 2, 4], [2, 4, 1], [4, 1, 2]] {
        for side in [0, axis] {
            part.indices.extend([0, u, u + v, 0, u + v, v].map(|corner| first + side + corner));
        }
    }
}
