//! Many instances on one floor, each coloured by its state.

mod placement;
mod recorder;
mod view;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use fastrand::Rng;
use glam::vec2;
use serde_json::{Value, json};
use throng::{Archive, Time};
use throng_cli::body::Body;

use self::placement::{Figure, Frame};
use self::recorder::Recorder;
use self::view::View;
use super::body_painter::{self, Skin};
use super::heading::Heading;
use super::paint::colour::{self, PANEL, PAPER};
use super::paint::{Canvas, Colour, Fonts};
use super::{Args, Picture};

/// About how many times a looping picture shows each instance at once.
const LAPS: usize = 8;

pub struct CrowdPicture {
    heading: Heading,
    body: Body,
    view: View,
    /// The figures of each frame, from back to front.
    frames: Vec<Frame>,
    /// The states that some figure is in, in the order of the legend.
    states: Vec<usize>,
    floor: Canvas,
    dots: bool,
}

pub fn picture(args: &Args, archive: &Archive, body: Body) -> Result<CrowdPicture> {
    ensure!(!body.is_empty(), "it has no joints to make a crowd of: leave out --instances");
    let count = args.instances.unwrap_or(if args.looped { 6 } else { 60 }) as usize;
    let view = View::new(args, &body, if args.looped { LAPS * count } else { count });
    let mut recorder = Recorder::new(args, archive, count)?;
    let rng = &mut Rng::with_seed(args.seed);
    let mut frames = if args.is_animated() {
        let times = args.frame_times(args.seconds.unwrap_or(Time::from_secs(3)))?;
        if args.looped {
            placement::seamless_loop(&mut recorder, &view, times.len(), args.fps, rng)?
        } else {
            placement::animation(&mut recorder, &view, &times, rng)?
        }
    } else {
        placement::still(&mut recorder, &view, args.seconds.unwrap_or(Time::from_secs(1)), rng)?
    };
    let depth = |figure: &Figure| view.body_position(&figure.moment).dot(view.camera.near());
    for frame in &mut frames {
        frame.retain(|figure| view.shows(&figure.moment));
        frame.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
    }

    let states: BTreeSet<_> = frames.iter().flatten().map(|figure| figure.moment.state).collect();
    let names = states.iter().filter_map(|&state| recorder.states.get(state).cloned());
    let legend = names.enumerate().map(|(index, name)| (name, colour::series(index))).collect();
    let facts =
        (!args.looped).then(|| format!("{count} instance{}", if count == 1 { "" } else { "s" }));
    let mut floor = Canvas::new(view.size, PANEL);
    view.draw_ground(&mut floor);
    Ok(CrowdPicture {
        heading: Heading { title: recorder.title, facts: facts.into_iter().collect(), legend },
        states: states.into_iter().collect(),
        dots: args.joints,
        body,
        view,
        frames,
        floor,
    })
}

impl CrowdPicture {
    /// The index of a figure's state in the legend.
    fn entry(&self, figure: &Figure) -> usize {
        self.states.partition_point(|&state| state < figure.moment.state)
    }

    fn colour(&self, figure: &Figure) -> Colour {
        colour::series(self.entry(figure))
    }

    /// Draws a figure's trail, which fades toward where it started.
    fn draw_trail(&self, canvas: &mut Canvas, figure: &Figure) {
        let View { camera, ground, .. } = &self.view;
        let width =
            camera.disc(figure.moment.position, 0.02 * self.body.size).radius.clamp(0.5, 3.0);
        for (index, ends) in figure.trail.windows(2).enumerate().filter(|(_, it)| it[0] != it[1]) {
            let age = 1.0 - index as f32 / figure.trail.len() as f32;
            let ends = ends.iter().filter(|&&end| camera.faces(end));
            let colour = self.colour(figure).mix(PANEL, 0.15 + 0.7 * age);
            canvas.line(ends.map(|&end| camera.project(ground.below(end))), width, colour);
        }
    }
}

impl Picture for CrowdPicture {
    fn frames(&self) -> usize {
        self.frames.len()
    }

    fn draw(&self, frame: usize, fonts: &Fonts) -> Canvas {
        let (mut scene, camera) = (self.floor.clone(), &self.view.camera);
        for figure in &self.frames[frame] {
            self.draw_trail(&mut scene, figure);
            body_painter::draw_shadow(
                &self.body,
                &mut scene,
                camera,
                &figure.moment.pose,
                self.view.ground.height,
            );
        }
        for figure in &self.frames[frame] {
            let pose = &figure.moment.pose;
            body_painter::draw(
                &self.body,
                &mut scene,
                camera,
                pose,
                Skin::plain(self.colour(figure)),
            );
            if self.dots {
                body_painter::draw_joints(&self.body, &mut scene, camera, pose);
            }
        }
        let top = vec2(0.0, Heading::HEIGHT);
        let mut canvas = Canvas::new(self.view.size + top, PAPER);
        self.heading.draw(&mut canvas, fonts);
        canvas.paste(&scene, top);
        canvas
    }

    fn describe(&self) -> Value {
        let figure = |figure: &Figure| {
            let at = self.view.body_position(&figure.moment);
            json!({
                "state": self.heading.legend.get(self.entry(figure)).map(|(name, _)| name),
                "position": at.to_array(),
                "pixel": (self.view.camera.project(at) + vec2(0.0, Heading::HEIGHT)).to_array(),
            })
        };
        let frames = self.frames.iter().map(|frame| Value::from_iter(frame.iter().map(figure)));
        let legend = self
            .heading
            .legend
            .iter()
            .map(|(name, colour)| json!({ "state": name, "color": colour.bytes()[..3] }));
        json!({
            "title": self.heading.title,
            "legend": Value::from_iter(legend),
            "figures": Value::from_iter(frames),
        })
    }
}
