//! The `MOTION` section: a count, an interval, and the frames.

use glam::{DQuat, DVec3};
use throng_formats::limits::{MAX_CLIP_LENGTH, MAX_FRAMES};

use super::hierarchy::{Channel, Hierarchy, Quantity};
use super::words::{Words, at_line};
use crate::model::{Clip, Curve, Track, Transform};
use crate::{Diagnostic, Time};

/// Reads the section into a clip. `None` if the file has no frames.
pub(super) fn read(
    words: &mut Words,
    hierarchy: &Hierarchy,
    name: String,
    scale: f64,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<Clip>, Diagnostic> {
    let columns = hierarchy.channels.len();
    let mut header = Header::read(words)?;
    let numbers = header.read_frames(words, columns)?;
    header.check_interval()?;
    if words.bytes_left() > 0 {
        warnings.push(at_line(words.next_line(), "the text after the last frame is skipped"));
    }
    if header.frames == 0 {
        return Ok(None);
    }

    let mut clip = Clip::new(name, header.time(header.frames - 1));
    clip.captured = true;
    let mut column = 0;
    for channels in hierarchy.channels.chunk_by(|a, b| a.joint == b.joint) {
        let joint = channels[0].joint;
        let rest = hierarchy.joints[joint].rest;
        let keys: Vec<(Time, Transform)> = (numbers.chunks(columns).enumerate())
            .map(|(frame, row)| (header.time(frame), local(rest, channels, &row[column..], scale)))
            .collect();
        let has = |quantity| channels.iter().any(|channel| channel.quantity == quantity);
        if has(Quantity::Position) {
            clip.tracks.push(Track::Translation(joint, curve(&keys, |local| local.translation)));
        }
        if has(Quantity::Rotation) {
            clip.tracks.push(Track::Rotation(joint, curve(&keys, |local| local.rotation)));
        }
        if has(Quantity::Scale) {
            clip.tracks.push(Track::Scale(joint, curve(&keys, |local| local.scale)));
        }
        column += channels.len();
    }
    Ok(Some(clip))
}

struct Header {
    /// The number of frames: as stated, until they have been read and counted.
    frames: usize,
    /// The line that gives the count.
    line: usize,
    /// The time between frames, in seconds.
    interval: f64,
    interval_line: usize,
}

impl Header {
    fn read(words: &mut Words) -> Result<Self, Diagnostic> {
        words.expect("Frames")?;
        words.accept(":");
        let frames = words.parse(&format!("a number of frames up to {MAX_FRAMES}"), |word| {
            word.parse().ok().filter(|&frames: &usize| frames <= MAX_FRAMES)
        })?;
        let line = words.line();

        words.expect("Frame")?;
        words.expect("Time")?;
        words.accept(":");
        let interval = words.number()?;
        let header = Self { frames, line, interval, interval_line: words.line() };
        header.check_interval().map(|()| header)
    }

    fn check_interval(&self) -> Result<(), Diagnostic> {
        let Self { frames, interval, interval_line: line, .. } = *self;
        if frames > 1 && Time::from_secs_f64(interval).is_some_and(|time| time <= Time::ZERO) {
            return Err(at_line(
                line,
                format!("the frame time is {interval}, but must be above 0"),
            ));
        }
        if interval.abs() * frames.saturating_sub(1) as f64 > MAX_CLIP_LENGTH.as_secs_f64() {
            let cause = format!("{frames} frames of {interval} s last over {MAX_CLIP_LENGTH:?}");
            return Err(at_line(line, cause + ", the limit for a clip"));
        }
        Ok(())
    }

    fn time(&self, frame: usize) -> Time {
        Time::from_secs_f64(frame as f64 * self.interval).expect("the length has been checked")
    }

    /// Reads all frames into one list. The stated count is not trusted to reserve memory.
    ///
    /// Exporters and people who join takes leave the count too low, so frames past it are read too.
    fn read_frames(&mut self, words: &mut Words, columns: usize) -> Result<Vec<f64>, Diagnostic> {
        let mut numbers = Vec::new();
        for frame in 0..self.frames {
            if columns > 0 && words.bytes_left() == 0 {
                let cause = format!("says {} frames, but the file ends after {frame}", self.frames);
                return Err(at_line(self.line, cause));
            }
            read_frame(words, columns, &mut numbers)?;
        }
        while columns > 0 && words.has_line_of_numbers() {
            if self.frames == MAX_FRAMES {
                let cause = format!("too many frames: the limit is {MAX_FRAMES}");
                return Err(at_line(words.next_line(), cause));
            }
            read_frame(words, columns, &mut numbers)?;
            self.frames += 1;
        }
        Ok(numbers)
    }
}

/// Reads one frame. It may be wrapped over several lines but must end with one, or a missing number
/// would shift all that follow into the wrong channels.
fn read_frame(words: &mut Words, columns: usize, numbers: &mut Vec<f64>) -> Result<(), Diagnostic> {
    let end = numbers.len() + columns;
    let mut first_line = None;
    while numbers.len() < end && words.bytes_left() > 0 {
        let start = numbers.len();
        numbers.push(words.number()?);
        while !words.at_line_end() {
            numbers.push(words.number()?);
        }
        first_line.get_or_insert((words.line(), numbers.len() - start));
    }
    match first_line {
        Some((line, found)) if numbers.len() != end => {
            Err(at_line(line, format!("has {found} numbers, but there are {columns} channels")))
        }
        _ => Ok(()),
    }
}

/// A joint's local transform in one frame. A position replaces the offset on its axis. Rotations
/// compose in the order listed, each about the axes that the earlier ones leave.
fn local(rest: Transform, channels: &[Channel], numbers: &[f64], scale: f64) -> Transform {
    let mut local = rest;
    for (&Channel { quantity, axis, .. }, &number) in channels.iter().zip(numbers) {
        match quantity {
            Quantity::Position => local.translation[axis] = number * scale,
            Quantity::Scale => local.scale[axis] = number,
            Quantity::Rotation => {
                // The platform's sine, which glam would call, differs between machines.
                let (sine, cosine) = libm::sincos(number.to_radians() / 2.0);
                local.rotation *= DQuat::from_vec4((DVec3::AXES[axis] * sine).extend(cosine));
            }
        }
    }
    local
}

fn curve<T>(keys: &[(Time, Transform)], part: fn(&Transform) -> T) -> Curve<T> {
    Curve::linear(keys.iter().map(|(time, local)| (*time, part(local))))
}
