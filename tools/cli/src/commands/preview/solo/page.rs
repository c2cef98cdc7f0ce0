//! Lays out one instance: a heading, a map and the poses, and lanes below them.

use anyhow::{Result, ensure};
use glam::{Vec2, vec2};
use serde_json::{Value, json};
use throng::Archive;
use throng_cli::body::Body;

use super::scene::Scene;
use super::{TitledRecording, tracks};
use crate::commands::preview::heading::{Heading, MARGIN};
use crate::commands::preview::lanes::{Lane, Lanes};
use crate::commands::preview::paint::colour::{FAINT, INK, LEFT, PAPER, RIGHT};
use crate::commands::preview::paint::{Align, Area, Canvas, Fonts, Style, number};
use crate::commands::preview::{Args, Picture};

/// The gap between poses, in pixels.
const GAP: f32 = 4.0;
const MAX_HEIGHT: f32 = 16_384.0;

pub struct Page {
    heading: Heading,
    scene: Scene,
    /// Where the poses go: one for an animation, and none if there is no figure.
    cells: Vec<Area>,
    map: Option<Area>,
    /// The lanes, unless there is no time to show.
    lanes: Option<Lanes>,
    lanes_top: f32,
    size: Vec2,
    animated: bool,
}

impl Page {
    /// Lays out a page. The recording's own lanes go below any that are given.
    pub(super) fn new(
        args: &Args,
        archive: &Archive,
        body: Body,
        titled: TitledRecording,
        mut lanes: Vec<Lane>,
    ) -> Result<Self> {
        let TitledRecording { title, mut facts, recording } = titled;
        lanes.extend(tracks::lanes(&recording, archive));
        let has_lanes = !lanes.is_empty() || (recording.axis.length > 0.0 && args.is_animated());
        // What takes no time is drawn as if it were held for a second.
        let mut axis = recording.axis;
        axis.length = if axis.length > 0.0 { axis.length } else { 1.0 };
        let lanes = has_lanes.then(|| Lanes::new(lanes, axis));

        let scene = Scene::new(args, body, recording);
        if scene.travels() {
            facts.push(format!("ends {} m away", number(scene.distance())));
        }
        if scene.body.is_empty() && lanes.is_none() {
            facts.push("no joints, and no value changes".into());
        }
        let sides = [("left".into(), LEFT), ("right".into(), RIGHT)];
        let legend = scene.body.facing(&scene.body.rest).map(|_| sides.into());

        let gutter = if scene.travels() { Lanes::gutter(args.width()) } else { 0.0 };
        let cells = lay_out(args, &scene, MARGIN + gutter);
        let map = cells.first().filter(|_| scene.travels());
        let map = map.map(|cell| Area::new(MARGIN, cell.min.y, gutter - GAP, cell.size().y));
        let lanes_top = cells.last().map_or(Heading::HEIGHT - 8.0, |cell| cell.max.y + 8.0);
        let height = lanes_top + lanes.as_ref().map_or(0.0, Lanes::height) + MARGIN - 6.0;
        ensure!(height <= MAX_HEIGHT, "that is {height} pixels tall: lower --height or --poses");
        Ok(Self {
            heading: Heading { title, facts, legend: legend.unwrap_or_default() },
            size: vec2(args.width(), height),
            animated: args.is_animated(),
            scene,
            cells,
            map,
            lanes,
            lanes_top,
        })
    }

    /// The shots that a frame shows, each with its cell.
    fn shots(&self, frame: usize) -> impl Iterator<Item = (usize, Area)> {
        (frame..).zip(self.cells.iter().copied())
    }

    fn time_of(&self, shot: usize) -> f32 {
        self.scene.recording.steps[self.scene.recording.shots[shot].step].time
    }

    fn draw_cell(&self, canvas: &mut Canvas, fonts: &Fonts, shot: usize, cell: Area) {
        canvas.paste(&self.scene.draw(shot, cell.size()), cell.min);
        let caption = Area::new(cell.min.x + 7.0, cell.min.y + 3.0, cell.size().x - 14.0, 18.0);
        let time = self.scene.recording.axis.name(self.time_of(shot));
        fonts.write(canvas, &time, caption, Style::SMALL.aligned(Align::Right));
        if !self.animated && self.map.is_some() {
            fonts.write(canvas, &(shot + 1).to_string(), caption, Style::SMALL.coloured(INK));
        }
    }

    fn draw_map(&self, canvas: &mut Canvas, fonts: &Fonts, frame: usize, area: Area) {
        let recording = &self.scene.recording;
        let now =
            if self.animated { recording.shots[frame].step } else { recording.steps.len() - 1 };
        let (mut map, camera) = self.scene.draw_map(now, area.size());
        let caption = Area::new(7.0, 3.0, area.size().x - 14.0, 18.0);
        fonts.write(&mut map, "from above", caption, Style::SMALL);
        let mut numbered: Vec<Vec2> = Vec::new();
        for (shot, _) in self.shots(frame).filter(|_| !self.animated) {
            let at = camera.project(self.scene.foot(recording.shots[shot].step));
            map.disc(at, 2.0, FAINT);
            if numbered.iter().all(|other| other.distance(at) > 12.0) {
                let label = Area::new(at.x - 12.0, at.y - 19.0, 24.0, 14.0);
                let style = Style::SMALL.coloured(INK).aligned(Align::Centre);
                fonts.write(&mut map, &(shot + 1).to_string(), label, style);
                numbered.push(at);
            }
        }
        canvas.paste(&map, area.min);
    }
}

impl Picture for Page {
    fn frames(&self) -> usize {
        if self.animated { self.scene.recording.shots.len() } else { 1 }
    }

    fn draw(&self, frame: usize, fonts: &Fonts) -> Canvas {
        let mut canvas = Canvas::new(self.size, PAPER);
        self.heading.draw(&mut canvas, fonts);
        for (shot, cell) in self.shots(frame) {
            self.draw_cell(&mut canvas, fonts, shot, cell);
        }
        if let Some(area) = self.map {
            self.draw_map(&mut canvas, fonts, frame, area);
        }
        if let Some(lanes) = &self.lanes {
            lanes.draw(&mut canvas, fonts, self.lanes_top);
            if self.animated {
                lanes.draw_playhead(&mut canvas, self.lanes_top, self.time_of(frame));
            }
        }
        canvas
    }

    fn describe(&self) -> Value {
        let shots = (0..self.frames()).flat_map(|frame| self.shots(frame));
        let poses = shots.map(|(shot, cell)| {
            let camera = self.scene.camera(shot, cell.size());
            json!({
                "time": self.time_of(shot),
                "origin": (cell.min + camera.project(glam::Vec3::ZERO)).to_array(),
                "scale": camera.scale,
            })
        });
        let lanes = self.lanes.as_ref().map(|lanes| lanes.describe(self.lanes_top, self.size.x));
        json!({
            "title": self.heading.title,
            "yaw": self.scene.yaw,
            "pitch": self.scene.pitch,
            "poses": Value::from_iter(poses),
            "lanes": lanes.unwrap_or(json!([])),
        })
    }
}

/// Even rows of cells from the column `left`, shaped to suit the figure.
fn lay_out(args: &Args, scene: &Scene, left: f32) -> Vec<Area> {
    if scene.body.is_empty() {
        return Vec::new();
    }
    let count = if args.is_animated() { 1 } else { scene.recording.shots.len() };
    let (width, aspect) = (args.width() - MARGIN - left + GAP, scene.aspect().clamp(0.45, 1.7));
    let usual = args.height.map_or(if count == 1 { 320.0 } else { 230.0 }, f32::from);
    // Cells may be somewhat narrower than the figure would like, if that saves a row.
    let most = (width / (0.68 * aspect * usual)).floor().max(1.0) as usize;
    let columns = count.div_ceil(count.div_ceil(most));
    let pitch = width / columns as f32;
    let height =
        if args.height.is_some() { usual } else { usual.min((1.25 * pitch / aspect).round()) };
    let cell = |index: usize| {
        let [start, end] = [0, 1].map(|side| (pitch * (index % columns + side) as f32).round());
        let top = Heading::HEIGHT + (index / columns) as f32 * (height + GAP);
        Area::new(left + start, top, end - start - GAP, height)
    };
    (0..count).map(cell).collect()
}
