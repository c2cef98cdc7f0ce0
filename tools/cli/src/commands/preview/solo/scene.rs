//! One instance on its floor, and the path that its root takes.

use glam::{Vec2, Vec3, vec2};
use throng_cli::body::Body;

use super::recording::{Recording, Shot, Step};
use super::tracks::mark;
use crate::commands::preview::Args;
use crate::commands::preview::body_painter::{self, Skin};
use crate::commands::preview::camera::Camera;
use crate::commands::preview::ground::Ground;
use crate::commands::preview::paint::colour::{FAINT, INK, PANEL, PAPER};
use crate::commands::preview::paint::{Area, Canvas};

const PITCH: f32 = 14.0;
/// Degrees from straight ahead of the character, which then faces the right of the picture.
const YAW_FROM_FACING: f32 = -58.0;
/// The camera's yaw for a figure that has no front.
const YAW: f32 = -28.0;

pub struct Scene {
    pub body: Body,
    pub recording: Recording,
    pub yaw: f32,
    pub pitch: f32,
    ground: Ground,
    /// Whether the camera keeps up with the root.
    follows: bool,
    /// What every shot lies within, for a camera that is not fitted.
    content: Area,
    dots: bool,
}

impl Scene {
    pub fn new(args: &Args, body: Body, recording: Recording) -> Self {
        let facing: Vec3 = recording.shots.iter().filter_map(|shot| body.facing(&shot.pose)).sum();
        // The heading is rounded to an eighth of a turn, so that a rig's clips are seen from one
        // place.
        let heading = (facing.x.atan2(facing.z).to_degrees() / 45.0).round() * 45.0;
        let yaw = if facing == Vec3::ZERO { YAW } else { heading + YAW_FROM_FACING };
        let heights = recording.shots.iter().flat_map(|shot| body.extremes(&shot.pose));
        let lowest = heights.map(|(centre, radius)| centre.y - radius).reduce(f32::min);
        let mut scene = Self {
            yaw: args.yaw.unwrap_or(yaw),
            pitch: args.pitch.unwrap_or(PITCH),
            ground: Ground::under(lowest.unwrap_or(0.0), body.size),
            follows: false,
            content: Area::around([]),
            dots: args.joints,
            body,
            recording,
        };
        scene.follows = scene.body.pelvis.is_some() && scene.range() > 0.2 * scene.body.size;
        scene.content = Area::around(scene.recording.shots.iter().flat_map(|it| scene.outline(it)));
        scene
    }

    /// Whether the root goes far enough for its path to be worth a map.
    pub fn travels(&self) -> bool {
        self.follows
    }

    /// The straight-line distance over the ground from the root's start to its end.
    pub fn distance(&self) -> f32 {
        let mut path = self.path(&self.recording.steps);
        path.next().zip(path.last()).map_or(0.0, |(start, end)| start.distance(end))
    }

    /// The width over the height of a frame that would fit every shot.
    pub fn aspect(&self) -> f32 {
        Some(self.content.size().x / self.content.size().y)
            .filter(|it| it.is_normal())
            .unwrap_or(1.0)
    }

    /// The camera for a shot, in a frame of some size. All shots have one scale.
    pub fn camera(&self, shot: usize, size: Vec2) -> Camera {
        let frame =
            Area { min: vec2(6.0, 0.08 * size.y + 6.0), max: size - vec2(6.0, 0.09 * size.y) };
        self.unfitted(self.recording.shots[shot].step).fitted(self.content, frame)
    }

    pub fn draw(&self, shot: usize, size: Vec2) -> Canvas {
        let (mut canvas, camera) = (Canvas::new(size, PANEL), self.camera(shot, size));
        let Shot { step, pose } = &self.recording.shots[shot];
        let slant = self.pitch.to_radians().sin();
        let depth = 2.5 * self.body.size * camera.scale * slant;
        let reach = size.length() / camera.scale / slant.max(0.2);
        let fade = [1.0, 0.1].map(|share| camera.origin.y - share * depth - 1.0);
        self.ground.draw(&mut canvas, &camera, reach, fade);
        body_painter::draw_shadow(&self.body, &mut canvas, &camera, pose, self.ground.height);
        self.draw_path(&mut canvas, &camera, *step);
        body_painter::draw(&self.body, &mut canvas, &camera, pose, Skin::SIDED);
        if self.dots {
            body_painter::draw_joints(&self.body, &mut canvas, &camera, pose);
        }
        canvas
    }

    /// The whole path from above, travelled as far as a step, and the camera that shows it.
    pub fn draw_map(&self, step: usize, size: Vec2) -> (Canvas, Camera) {
        let mut canvas = Canvas::new(size, PANEL);
        let mut camera = Camera::new(self.yaw, 90.0);
        let path = self.path(&self.recording.steps);
        camera.target = path.clone().sum::<Vec3>() / self.recording.steps.len() as f32;
        let content = Area::around(path.map(|point| camera.project(point)));
        let camera = camera.fitted(content, canvas.area().inset(vec2(20.0, 34.0)));
        self.draw_path(&mut canvas, &camera, step);
        (canvas, camera)
    }

    /// The point on the ground below the root at a step.
    pub fn foot(&self, step: usize) -> Vec3 {
        self.ground.below(self.recording.steps[step].root)
    }

    fn path(&self, steps: &[Step]) -> impl Iterator<Item = Vec3> + Clone {
        steps.iter().map(|step| self.ground.below(step.root))
    }

    fn range(&self) -> f32 {
        self.path(&self.recording.steps)
            .map(|point| point.distance(self.foot(0)))
            .fold(0.0, f32::max)
    }

    fn unfitted(&self, step: usize) -> Camera {
        let mut camera = Camera::new(self.yaw, self.pitch);
        camera.target = self.foot(if self.follows { step } else { 0 });
        camera
    }

    /// Points that a shot lies among, the floor below it included.
    fn outline(&self, Shot { step, pose }: &Shot) -> impl Iterator<Item = Vec2> {
        let camera = self.unfitted(*step);
        let balls = self.body.extremes(pose).chain([(self.foot(*step), 0.0)]);
        let discs = balls.map(move |(centre, radius)| camera.disc(centre, radius));
        discs.flat_map(|disc| [disc.centre - disc.radius, disc.centre + disc.radius])
    }

    /// Draws the root's path: dark as far as the step `now` and pale from there, with a mark at
    /// each event.
    fn draw_path(&self, canvas: &mut Canvas, camera: &Camera, now: usize) {
        if !self.travels() {
            return;
        }
        let steps = &self.recording.steps;
        let line = |steps| self.path(steps).map(|point| camera.project(point));
        canvas.line(line(&steps[now..]), 1.5, FAINT.lighter(0.55));
        canvas.line(line(&steps[..=now]), 1.5, FAINT);
        for (step, at) in steps.iter().zip(line(steps)) {
            if let Some(colour) = step.events.iter().find_map(mark) {
                canvas.mark(at, 4.5, colour);
            }
        }
        canvas.disc(camera.project(self.foot(now)), 3.5, PAPER);
        canvas.disc(camera.project(self.foot(now)), 2.5, INK.lighter(0.2));
    }
}
