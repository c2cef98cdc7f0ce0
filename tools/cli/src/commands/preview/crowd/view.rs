//! The patch of ground that a crowd is on, and the camera that frames it.

use glam::{Vec2, Vec3, vec2};
use throng_cli::body::{Body, position};

use super::recorder::Moment;
use crate::commands::preview::Args;
use crate::commands::preview::camera::Camera;
use crate::commands::preview::ground::Ground;
use crate::commands::preview::paint::{Area, Canvas};

const PITCH: f32 = 24.0;

/// From the eye to the middle of the patch, in half-diagonals of the patch.
const DISTANCE: f32 = 2.6;

pub struct View {
    pub camera: Camera,
    pub ground: Ground,
    pub size: Vec2,
    /// Half the patch's size at its middle: across the picture, and into it.
    half: Vec2,
    distance: f32,
    body_size: f32,
    /// How tall a figure may be.
    headroom: f32,
    pelvis: usize,
}

impl View {
    /// A view with room for this many `figures`.
    pub fn new(args: &Args, body: &Body, figures: usize) -> Self {
        let usual_height = (0.45 * args.width()).round();
        let size = vec2(args.width(), args.height.map_or(usual_height, f32::from));
        let pitch = args.pitch.unwrap_or(PITCH);
        let heights =
            body.extremes(&body.rest).flat_map(|(at, radius)| [at.y - radius, at.y + radius]);
        let heights = Area::around(heights.map(Vec2::splat));
        let headroom = 1.15 * heights.size().y;

        // The patch and the figures on its far edge fill the frame: w / aspect = slant × d + tall.
        let area = figures as f32 * (args.spacing * body.size).powi(2);
        let (slant, tall) =
            (pitch.to_radians().sin().max(0.1), headroom * pitch.to_radians().cos());
        let aspect = size.x / size.y;
        let width = aspect * (tall + (tall * tall + 4.0 * slant * area / aspect).sqrt()) / 2.0;
        let half = vec2(width, area / width) / 2.0;
        let distance = DISTANCE * half.length().max(2.0 * body.size);

        let mut ground = Ground::under(heights.min.y, body.size);
        ground.tile =
            crate::commands::preview::paint::round_step((0.5 * body.size).max(width / 40.0));
        let mut view = Self {
            camera: Camera::new(args.yaw.unwrap_or(-30.0), pitch).with_perspective(distance),
            pelvis: body.pelvis.unwrap_or(0),
            body_size: body.size,
            ground,
            size,
            half,
            distance,
            headroom,
        };
        view.camera.target = ground.below(Vec3::ZERO);
        let corners = Area::new(-1.0, -1.0, 2.0, 2.0).corners().map(|corner| view.spot(corner));
        let content =
            Area::around(corners.into_iter().flat_map(|at| view.standing_at(at).corners()));
        view.camera =
            view.camera.fitted(content, Area { min: Vec2::ZERO, max: size }.inset(vec2(2.0, 6.0)));
        view
    }

    /// The patch's width over its depth.
    pub fn shape(&self) -> f32 {
        self.half.x / self.half.y
    }

    /// A point of the patch. From -1 to 1 is from left to right, and from far to near. The patch
    /// widens with distance as the view does.
    pub fn spot(&self, at: Vec2) -> Vec3 {
        let row = self.camera.target + at.y * self.half.y * self.camera.near();
        let widening = 1.0 - self.camera.depth(row) / self.distance;
        row + at.x * self.half.x * widening * self.camera.right()
    }

    /// The nearest points of a row, to the left and the right, at which a figure is out of sight.
    pub fn crossing(&self, row: f32) -> [Vec3; 2] {
        let middle = self.spot(vec2(0.0, row));
        let per_unit = self.camera.disc(middle, 1.0).radius;
        let reach = 0.5 * self.size.x / per_unit + 1.2 * self.body_size;
        [-reach, reach].map(|way| middle + way * self.camera.right())
    }

    /// Where a posed figure is, even if its travel was not baked as root motion.
    pub fn body_position(&self, moment: &Moment) -> Vec3 {
        position(&moment.pose, self.pelvis)
    }

    /// Whether a figure or its shadow could be in the frame.
    pub fn shows(&self, moment: &Moment) -> bool {
        let at = self.body_position(moment);
        let around = self.camera.disc(at, 2.0 * self.body_size);
        let area = Area::around([around.centre - around.radius, around.centre + around.radius]);
        self.camera.faces(at) && area.overlaps(Area { min: Vec2::ZERO, max: self.size })
    }

    pub fn draw_ground(&self, canvas: &mut Canvas) {
        let fade = [-0.1, 0.55].map(|share| share * self.size.y);
        self.ground.draw(
            canvas,
            &self.camera,
            3.0 * self.half.length() + 6.0 * self.body_size,
            fade,
        );
    }

    fn standing_at(&self, foot: Vec3) -> Area {
        let (sole, top) =
            (self.camera.disc(foot, 0.1 * self.body_size), foot + Vec3::Y * self.headroom);
        Area::around([
            sole.centre - sole.radius,
            sole.centre + sole.radius,
            self.camera.project(top),
        ])
    }
}
