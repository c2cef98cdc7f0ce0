//! A chequered floor, which gives scale and shows travel.

use glam::{Vec3, vec3};

use super::camera::Camera;
use super::paint::colour::{PANEL, RULE};
use super::paint::{Area, Canvas, round_step};

/// The most tiles from the middle of the floor to its edge.
const MAX_TILES: f32 = 64.0;

#[derive(Clone, Copy)]
pub struct Ground {
    pub height: f32,
    /// The side of a tile.
    pub tile: f32,
}

impl Ground {
    /// The ground for a figure of some `size` that comes down to `lowest`. It is at zero unless the
    /// figure would be sunk in it, or far above it.
    pub fn under(lowest: f32, size: f32) -> Self {
        let stands = (-0.1 * size..0.35 * size).contains(&lowest);
        Self { height: if stands { 0.0 } else { lowest }, tile: round_step(0.2 * size) }
    }

    pub fn below(&self, point: Vec3) -> Vec3 {
        point.with_y(self.height)
    }

    /// The floor within `radius` of the camera's target. It fades out above the row `horizon`, and
    /// is clear from the row `clear` down.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        camera: &Camera,
        radius: f32,
        [horizon, clear]: [f32; 2],
    ) {
        let tiles = (radius / self.tile).ceil().min(MAX_TILES) as i64;
        let middle = (camera.target / self.tile).floor().as_i64vec3();
        for (across, along) in (-tiles..=tiles).flat_map(|x| (-tiles..=tiles).map(move |z| (x, z)))
        {
            let (x, z) = (middle.x.saturating_add(across), middle.z.saturating_add(along));
            let square = Area::new(x as f32, z as f32, 1.0, 1.0).corners();
            let square = square.map(|at| self.below(vec3(at.x, 0.0, at.y) * self.tile));
            let corners = square.map(|corner| camera.project(corner));
            let shows = Area::around(corners).overlaps(canvas.area());
            if (x ^ z) & 1 == 0 && shows && square.iter().all(|&corner| camera.faces(corner)) {
                canvas.polygon(corners, PANEL.mix(RULE, 0.5));
            }
        }
        canvas.haze(horizon, clear, PANEL);
    }
}
