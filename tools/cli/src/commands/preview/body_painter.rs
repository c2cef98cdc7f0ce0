//! Painting a posed body, from back to front.

use glam::{Vec2, Vec3, vec2, vec3};
use throng_bake::Half;
use throng_cli::body::{Ball, Body, Cube, Part, Pose, position};

use crate::commands::preview::camera::Camera;
use crate::commands::preview::paint::colour::{FAINT, INK, LEFT, RIGHT, TRUNK};
use crate::commands::preview::paint::{Canvas, Colour, Disc};

/// Where a ball is brightest, in radii from its centre.
const HIGHLIGHT: Vec2 = vec2(-0.36, -0.42);
/// Each face of a cube: its corners in turn, and the axis that it is across.
const FACES: [([usize; 4], usize); 6] = [
    ([0, 4, 6, 2], 0),
    ([1, 3, 7, 5], 0),
    ([0, 1, 5, 4], 1),
    ([2, 6, 7, 3], 1),
    ([0, 2, 3, 1], 2),
    ([4, 5, 7, 6], 2),
];

/// A figure's colours.
#[derive(Clone, Copy)]
pub struct Skin {
    trunk: Colour,
    left: Colour,
    right: Colour,
}

impl Skin {
    pub const SIDED: Self = Self { trunk: TRUNK, left: LEFT, right: RIGHT };

    /// A skin of one colour, lighter on the left and darker on the right.
    pub fn plain(trunk: Colour) -> Self {
        Self { trunk, left: trunk.lighter(0.18), right: trunk.darker(0.14) }
    }
}

pub fn draw(body: &Body, canvas: &mut Canvas, camera: &Camera, pose: &Pose, skin: Skin) {
    let mut parts: Vec<_> = body.parts.iter().map(|it| (depth(it, camera, pose), it)).collect();
    parts.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, part) in parts {
        let colour = match part.side {
            Some(Half::Left) => skin.left,
            Some(Half::Right) => skin.right,
            None => skin.trunk,
        };
        draw_part(part, canvas, camera, pose, colour);
    }

    let mut cubes = body.cubes.clone();
    let depth = |cube: &Cube| camera.depth(position(pose, cube.joint));
    cubes.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
    for cube in cubes {
        draw_cube(canvas, camera, body.corners(cube, pose), skin);
    }
}

/// Draws a dot on every joint, paler for those that are no part of the figure.
pub fn draw_joints(body: &Body, canvas: &mut Canvas, camera: &Camera, pose: &Pose) {
    for joint in 0..pose.len() {
        let colour = if body.helpers.contains(&joint) { FAINT.lighter(0.3) } else { INK };
        canvas.disc(camera.project(position(pose, joint)), 2.0, colour);
    }
}

/// Draws the shadow on level ground at the height `ground`. A few widening layers make its edge
/// soft.
pub fn draw_shadow(body: &Body, canvas: &mut Canvas, camera: &Camera, pose: &Pose, ground: f32) {
    let cast = |point: Vec3| point + camera.light() * (point.y - ground);
    let squash = camera.turn(Vec3::Y).z.max(0.05).sqrt();
    let capsules = body.parts.iter().flat_map(|part| &part.capsules);
    let disc = |ball: Ball| camera.disc(cast(ball.centre(pose)), ball.radius(pose));
    let capsules: Vec<_> = capsules.map(|balls| balls.map(disc)).collect();
    let blur = capsules.iter().map(|discs| discs[0].radius).fold(0.0, f32::max) * 0.6;
    let layers = (blur.ceil() as usize).clamp(1, 5);
    for layer in 0..layers {
        let spread = blur * layer as f32 / layers as f32;
        let wider = |disc: Disc| Disc { radius: disc.radius + spread, ..disc };
        let shade = INK.with_opacity(0.17 / layers as f32);
        canvas.squashed_capsules(capsules.iter().map(|discs| discs.map(wider)), squash, shade);
    }
    for &cube in &body.cubes {
        let corners = body.corners(cube, pose).map(|corner| camera.project(cast(corner)));
        let faces = FACES.map(|(face, _)| face.map(|corner| corners[corner]));
        // The faces that wind one way cover the shadow exactly once.
        for face in faces.into_iter().filter(|[a, b, _, d]| (b - a).perp_dot(d - a) > 0.0) {
            canvas.polygon(face, INK.with_opacity(0.13));
        }
    }
}

/// The depth of the part's middle, weighted by bulk so that fingers count for little.
fn depth(part: &Part, camera: &Camera, pose: &Pose) -> f32 {
    let balls = part.capsules.as_flattened().iter();
    let weighted =
        balls.map(|it| it.radius(pose).powi(2) * vec2(camera.depth(it.centre(pose)), 1.0));
    let sums: Vec2 = weighted.sum();
    // A head sits on its neck, and so hides it from any side.
    sums.x / sums.y + part.face.map_or(0.0, |_| 1.5 * part.capsules[0][0].radius(pose))
}

/// Draws an outline, and then ever thinner and lighter copies that close on the highlight.
fn draw_part(part: &Part, canvas: &mut Canvas, camera: &Camera, pose: &Pose, colour: Colour) {
    let disc = |ball: Ball| camera.disc(ball.centre(pose), ball.radius(pose));
    let capsules = part.capsules.iter().map(|balls| balls.map(disc));
    let widest = capsules.clone().flatten().map(|disc| disc.radius).fold(0.0, f32::max);
    // In a small figure, fingers would only blur the hand.
    let capsules: Vec<_> = capsules.filter(|[a, _]| a.radius >= widest.min(1.0) * 0.6).collect();
    let mut layer = |colour, change: &dyn Fn(Disc) -> Disc| {
        canvas.capsules(capsules.iter().map(|discs| discs.map(change)), colour);
    };

    let edge = (0.12 * widest).clamp(0.4, 0.9);
    layer(colour.darker(0.55), &|disc| Disc { radius: disc.radius + edge, ..disc });
    let layers = ((0.8 * widest).round() as usize).clamp(1, 12);
    for step in 0..layers {
        let inward = step as f32 / layers as f32;
        let light = (step as f32 + 0.5) / layers as f32;
        let tone =
            colour.darker((0.3 - 0.8 * light).max(0.0)).lighter((0.5 * light - 0.2).max(0.0));
        layer(tone, &|Disc { centre, radius }| Disc {
            centre: centre + HIGHLIGHT * radius * inward,
            radius: radius * (1.0 - 0.85 * inward),
        });
    }

    if let Some(ends) = part.face {
        let skull = camera.depth(part.capsules[0][0].centre(pose));
        let shows = |end: &Ball| camera.depth(end.centre(pose)) > skull - end.radius(pose);
        let mut seen = ends.into_iter().filter(shows).map(disc);
        let visor = seen.next().map(|first| [first, seen.next().unwrap_or(first)]);
        canvas.capsules(visor, colour.darker(0.75));
    }
}

/// Draws a cube with a colour for each axis, so that its turning shows.
fn draw_cube(canvas: &mut Canvas, camera: &Camera, corners: [Vec3; 8], skin: Skin) {
    let middle = corners[0].midpoint(corners[7]);
    for (face, axis) in FACES {
        let face = face.map(|corner| corners[corner]);
        let normal = (face[1] - face[0]).cross(face[3] - face[0]).normalize_or_zero();
        let normal = camera.turn(normal * normal.dot(face[0] - middle).signum());
        if normal.z >= 0.0 {
            let light = normal.dot(vec3(-0.4, 0.65, 0.65));
            let colour = [skin.right, skin.trunk, skin.left][axis].darker(0.15 - 0.2 * light);
            let [a, b, c, d] = face.map(|corner| camera.project(corner));
            canvas.polygon([a, b, c, d], colour);
            canvas.line([a, b, c, d, a], 1.0, colour.darker(0.5));
        }
    }
}
