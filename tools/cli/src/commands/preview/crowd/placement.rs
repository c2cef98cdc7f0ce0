//! Where each instance goes on the ground. Only its start and its heading are chosen here: the
//! rest of its path is its own root motion.

use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use fastrand::Rng;
use glam::{Affine3A, Quat, Vec2, Vec3, vec2};
use throng::Time;

use super::recorder::{Moment, Recorder};
use super::view::View;

/// The length of a still picture's trails, in steps.
const TRAIL_STEPS: i64 = 12;
/// The longest that an instance may take to cross a looping picture.
const MAX_CROSSING: Time = Time::from_secs(120);

/// An instance as a frame shows it.
pub struct Figure {
    pub moment: Moment,
    /// The instance's positions up to now.
    pub trail: Vec<Vec3>,
}

pub type Frame = Vec<Figure>;

/// One frame, at the end of `length`, with a trail behind everyone.
pub fn still(
    recorder: &mut Recorder,
    view: &View,
    length: Time,
    rng: &mut Rng,
) -> Result<Vec<Frame>> {
    for step in 0..=TRAIL_STEPS {
        let time = Time::from_units(length.units() * step / TRAIL_STEPS);
        recorder.record(time, step == TRAIL_STEPS, |_| true)?;
    }
    let figures =
        scatter(recorder, view, TRAIL_STEPS as usize, rng).into_iter().filter_map(|mut path| {
            let trail = path.iter().map(|moment| moment.position).collect();
            Some(Figure { moment: path.pop()?, trail })
        });
    Ok(vec![figures.collect()])
}

/// A frame for each time. Everyone is in view half-way through.
pub fn animation(
    recorder: &mut Recorder,
    view: &View,
    times: &[Time],
    rng: &mut Rng,
) -> Result<Vec<Frame>> {
    recorder.ensure_room(times.len() * recorder.paths.len())?;
    for &time in times {
        recorder.record(time, true, |_| true)?;
    }
    Ok(into_frames(scatter(recorder, view, times.len() / 2, rng), times.len()))
}

/// Everyone walks in at one side and out at the other, which takes several laps of the animation.
/// All those laps are drawn at once, so the last frame leads into the first with no jump.
pub fn seamless_loop(
    recorder: &mut Recorder,
    view: &View,
    frames: usize,
    fps: u16,
    rng: &mut Rng,
) -> Result<Vec<Frame>> {
    let count = recorder.paths.len();
    let rows = (0..count).map(|row| 2.0 * (row as f32 + 0.5) / count as f32 - 1.0);
    let crossings: Vec<_> = rows.map(|row| view.crossing(row)).collect();
    let mut on_way = vec![true; count];
    for frame in 0.. {
        let time = Time::from_units(frame * Time::UNITS_PER_SECOND / i64::from(fps));
        ensure!(
            time <= MAX_CROSSING,
            "--loop needs root motion that takes every instance across the picture: use --animate"
        );
        recorder.record(time, true, |index| on_way[index])?;
        for ((on_way, path), [from, to]) in on_way.iter_mut().zip(&recorder.paths).zip(&crossings) {
            *on_way = progress(path).length() < from.distance(*to);
        }
        if !on_way.contains(&true) {
            break;
        }
    }

    let paths = std::mem::take(&mut recorder.paths).into_iter().zip(crossings).enumerate();
    let paths = paths.map(|(row, (path, [left, right]))| {
        let (from, to) = if row % 2 == 0 { (left, right) } else { (right, left) };
        let heading = |way: Vec3| way.x.atan2(way.z);
        let turn = heading(to - from) - heading(progress(&path));
        let start = path[0].position;
        moved(path, start, from, turn)
    });
    let mut all: Vec<Frame> = (0..frames).map(|_| Frame::new()).collect();
    for path in paths {
        add(&mut all, path, rng.usize(..frames));
    }
    Ok(all)
}

/// The displacement over the ground, from a path's first moment to its last.
fn progress(path: &[Moment]) -> Vec3 {
    let ends = path.first().zip(path.last());
    ends.map_or(Vec3::ZERO, |(first, last)| (last.position - first.position).with_y(0.0))
}

/// Gives every path a random heading, and spreads them evenly at the moment `when`.
fn scatter(recorder: &mut Recorder, view: &View, when: usize, rng: &mut Rng) -> Vec<Vec<Moment>> {
    let paths = std::mem::take(&mut recorder.paths);
    let mut spots = spots(paths.len(), view.shape(), rng);
    rng.shuffle(&mut spots);
    let place = |(path, spot): (Vec<Moment>, Vec2)| {
        let at = view.body_position(&path[when]);
        moved(path, at, view.spot(spot), TAU * rng.f32())
    };
    paths.into_iter().zip(spots).map(place).collect()
}

/// A loose grid from -1 to 1 each way, for ground that is `shape` times as wide as it is deep.
fn spots(count: usize, shape: f32, rng: &mut Rng) -> Vec<Vec2> {
    let rows = ((count as f32 / shape).sqrt().round() as usize).clamp(1, count);
    let mut spots = Vec::new();
    for row in 0..rows {
        let columns = count * (row + 1) / rows - count * row / rows;
        for column in 0..columns {
            // Rows are staggered, so that nobody hides the one behind.
            let within = vec2(0.45 * (row % 2) as f32 + 0.55 * rng.f32(), 0.15 + 0.7 * rng.f32());
            let cell = vec2(column as f32, row as f32) + within;
            spots.push(2.0 * cell / vec2(columns as f32, rows as f32) - 1.0);
        }
    }
    spots
}

/// Turns a path about the vertical through `from`, and slides that to `to`.
fn moved(path: Vec<Moment>, from: Vec3, to: Vec3, turn: f32) -> Vec<Moment> {
    let by = Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), to.with_y(0.0))
        * Affine3A::from_translation(-from.with_y(0.0));
    path.into_iter().map(|moment| moment.moved(by)).collect()
}

fn into_frames(paths: Vec<Vec<Moment>>, frames: usize) -> Vec<Frame> {
    let mut all: Vec<Frame> = (0..frames).map(|_| Frame::new()).collect();
    paths.into_iter().for_each(|path| add(&mut all, path, 0));
    all
}

/// Puts a path's moments in one frame after another from `first`, going round as often as it takes.
fn add(frames: &mut [Frame], path: Vec<Moment>, first: usize) {
    for (index, moment) in (first..).zip(path) {
        frames[index % frames.len()].push(Figure { moment, trail: Vec::new() });
    }
}
