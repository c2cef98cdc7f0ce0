//! Reads back what `throng preview` wrote.

use std::io::Cursor;

use glam::{Vec2, vec2};
use png::{Decoder, Transformations};
use serde_json::Value;

use crate::harness::{Scratch, items, numbers};

pub type Rgb = [u8; 3];

pub struct Picture {
    /// What the command printed.
    pub details: Value,
    /// As a viewer would show them.
    pub frames: Vec<Frame>,
    /// Each frame's, in seconds, as a fraction. None for a still.
    pub delays: Vec<(u16, u16)>,
    /// How often an animation plays, where zero is for ever.
    pub plays: Option<u32>,
}

#[derive(Clone, PartialEq)]
pub struct Frame {
    width: usize,
    pixels: Vec<Rgb>,
}

/// The part of a picture in which a lane's time runs.
#[derive(Clone, Copy)]
pub struct Lane {
    min: Vec2,
    max: Vec2,
}

impl Picture {
    #[track_caller]
    pub fn new(scratch: &Scratch, flags: &str) -> Self {
        let report = scratch.throng(&format!("preview -o out.png --json {flags}")).json();
        let mut decoder = Decoder::new(Cursor::new(scratch.read("out.png")));
        decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
        let mut reader = decoder.read_info().unwrap();
        let (width, height) = reader.info().size();
        assert_eq!([&report["width"], &report["height"]], [width, height]);
        let animation = reader.info().animation_control;

        let mut shown =
            Frame { width: width as usize, pixels: vec![[0; 3]; (width * height) as usize] };
        let mut buffer = vec![0; reader.output_buffer_size().unwrap()];
        let (mut frames, mut delays) = (Vec::new(), Vec::new());
        for _ in 0..animation.map_or(1, |it| it.num_frames) {
            let part = reader.next_frame(&mut buffer).unwrap();
            let control = reader.info().frame_control;
            delays.extend(control.map(|it| (it.delay_num, it.delay_den)));
            let (left, top) = control.map_or((0, 0), |it| (it.x_offset, it.y_offset));
            let keeps = control.is_some_and(|it| it.blend_op == png::BlendOp::Over);
            for (index, &[r, g, b, a]) in (0..).zip(buffer[..part.buffer_size()].as_chunks().0) {
                let at = (top + index / part.width) * width + left + index % part.width;
                if a > 0 || !keeps {
                    shown.pixels[at as usize] = [r, g, b];
                }
            }
            frames.push(shown.clone());
        }
        assert_eq!(report["frames"], frames.len());
        Self {
            details: report["details"].clone(),
            frames,
            delays,
            plays: animation.map(|it| it.num_plays),
        }
    }

    pub fn labels(&self) -> Vec<&str> {
        items(&self.details["lanes"]).iter().map(|lane| lane["label"].as_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn lane(&self, label: &str) -> Lane {
        let found = items(&self.details["lanes"]).iter().find(|lane| lane["label"] == label);
        let area =
            numbers(&found.unwrap_or_else(|| panic!("{label}: {:?}", self.labels()))["area"]);
        let [min, max] = [0, 2].map(|at| vec2(area[at] as f32, area[at + 1] as f32));
        Lane { min, max }
    }

    /// The stretches of a lane that are coloured at some share of its height, as shares of its time.
    pub fn stretches(&self, label: &str, height: f32) -> Vec<[f32; 2]> {
        let (lane, frame) = (self.lane(label), &self.frames[0]);
        let y = lane.at(0.0, height).y;
        let columns = (lane.min.x as u16..lane.max.x as u16).map(f32::from);
        let coloured: Vec<_> = columns.filter(|&x| is_coloured(frame.at(vec2(x, y)))).collect();
        let share = |x: f32| (x - lane.min.x) / (lane.max.x - lane.min.x);
        let runs = coloured.chunk_by(|a, b| b - a == 1.0);
        runs.map(|run| [share(run[0]), share(run[run.len() - 1] + 1.0)]).collect()
    }
}

impl Lane {
    /// The point at shares of its time and of its height.
    pub fn at(self, time: f32, height: f32) -> Vec2 {
        self.min + (self.max - self.min) * vec2(time, 1.0 - height)
    }
}

impl Frame {
    pub fn at(&self, point: Vec2) -> Rgb {
        self.pixels[point.y as usize * self.width + point.x as usize]
    }

    /// Each pixel's middle and its colour.
    pub fn pixels(&self) -> impl Iterator<Item = (Vec2, Rgb)> {
        let middle = |index| vec2((index % self.width) as f32, (index / self.width) as f32) + 0.5;
        self.pixels.iter().enumerate().map(move |(index, &pixel)| (middle(index), pixel))
    }
}

/// Rather than grey, as the floor, the rules and the text are.
pub fn is_coloured(pixel: Rgb) -> bool {
    pixel.iter().max().unwrap() - pixel.iter().min().unwrap() > 24
}

pub fn point(value: &Value) -> Vec2 {
    let numbers = numbers(value);
    vec2(numbers[0] as f32, numbers[1] as f32)
}
