//! Lays out one instance: a heading, a map and the poses, and lanes below them.

use anyhow::{Result, ensure};
use glam::{Vec2, vec2};
use serde_json::{Value, json};
use throng::Archive;

use super::stage::Stage;
use super::{Performance, tracks};
use crate::commands::preview::body::Body;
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
    stage: Stage,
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
        performance: Performance,
        mut lanes: Vec<Lane>,
    ) -> Result<Self> {
        let Performance { title, mut facts, take } = performance;
        lanes.extend(tracks::lanes(&take, archive));
        let has_lanes = !lanes.is_empty() || (take.axis.length > 0.0 && args.is_animated());
        // What takes no time is drawn as if it were held for a second.
        let mut axis = take.axis;
        axis.length = if axis.length > 0.0 { axis.length } else { 1.0 };
        let lanes = has_lanes.then(|| Lanes::new(lanes, axis));

        let stage = Stage::new(args, body, take);
        if stage.travels() {
            facts.push(format!("ends {} m away", number(stage.distance())));
        }
        if stage.body.is_empty() && lanes.is_none() {
            facts.push("no joints, and no value changes".into());
        }
        let sides = [("left".into(), LEFT), ("right".into(), RIGHT)];
        let legend = stage.body.facing(&stage.body.rest).map(|_| sides.into());

        let gutter = if stage.travels() { Lanes::gutter(args.width()) } else { 0.0 };
        let cells = lay_out(args, &stage, MARGIN + gutter);
        let map = cells.first().filter(|_| stage.travels());
        let map = map.map(|cell| Area::new(MARGIN, cell.min.y, gutter - GAP, cell.size().y));
        let lanes_top = cells.last().map_or(Heading::HEIGHT - 8.0, |cell| cell.max.y + 8.0);
        let height = lanes_top + lanes.as_ref().map_or(0.0, Lanes::height) + MARGIN - 6.0;
        ensure!(height <= MAX_HEIGHT, "that is {height} pixels tall: lower --height or --poses");
        Ok(Self {
            heading: Heading { title, facts, legend: legend.unwrap_or_default() },
            size: vec2(args.width(), height),
            animated: args.is_animated(),
            stage,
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
        self.stage.take.steps[self.stage.take.shots[shot].0].time
    }

    fn draw_cell(&self, canvas: &mut Canvas, fonts: &Fonts, shot: usize, cell: Area) {
        canvas.paste(&self.stage.draw(shot, cell.size()), cell.min);
        let caption = Area::new(cell.min.x + 7.0, cell.min.y + 3.0, cell.size().x - 14.0, 18.0);
        let time = self.stage.take.axis.name(self.time_of(shot));
        fonts.write(canvas, &time, caption, Style::SMALL.aligned(Align::Right));
        if !self.animated && self.map.is_some() {
            fonts.write(canvas, &(shot + 1).to_string(), caption, Style::SMALL.coloured(INK));
        }
    }

    fn draw_map(&self, canvas: &mut Canvas, fonts: &Fonts, frame: usize, area: Area) {
        let take = &self.stage.take;
        let now = if self.animated { take.shots[frame].0 } else { take.steps.len() - 1 };
        let (mut map, camera) = self.stage.draw_map(now, area.size());
        let caption = Area::new(7.0, 3.0, area.size().x - 14.0, 18.0);
        fonts.write(&mut map, "from above", caption, Style::SMALL);
        let mut numbered: Vec<Vec2> = Vec::new();
        for (shot, _) in self.shots(frame).filter(|_| !self.animated) {
            let at = camera.project(self.stage.foot(take.shots[shot].0));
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
        if self.animated { self.stage.take.shots.len() } else { 1 }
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
            let camera = self.stage.camera(shot, cell.size());
            json!({
                "time": self.time_of(shot),
                "origin": (cell.min + camera.project(glam::Vec3::ZERO)).to_array(),
                "scale": camera.scale,
            })
        });
        let lanes = self.lanes.as_ref().map(|lanes| lanes.describe(self.lanes_top, self.size.x));
        json!({
            "title": self.heading.title,
            "yaw": self.stage.yaw,
            "pitch": self.stage.pitch,
            "poses": Value::from_iter(poses),
            "lanes": lanes.unwrap_or(json!([])),
        })
    }
}

/// Even rows of cells from the column `left`, shaped to suit the figure.
fn lay_out(args: &Args, stage: &Stage, left: f32) -> Vec<Area> {
    if stage.body.is_empty() {
        return Vec::new();
    }
    let count = if args.is_animated() { 1 } else { stage.take.shots.len() };
    let (width, aspect) = (args.width() - MARGIN - left + GAP, stage.aspect().clamp(0.45, 1.7));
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
