//! Compressed tracks, which Godot's importer can make.
//!
//! An animation's pages each have, for every track, a list of runs of keys. A run has its first key in
//! 16-bit numbers, and the others as differences in as few bits as they need.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3, DVec4, Vec2Swizzles};

use super::{Kind, Track};
use crate::import::godot::text::Value;
use crate::model::Keyable;
use crate::{Diagnostic, Time};

/// A blend shape's weight is within this of zero.
const SHAPE_RANGE: f64 = 8.0;

/// A key's frame in its page, and its numbers.
type Quantised = (u16, [u16; 3]);

/// The keys of the track that has this `index` among its animation's compressed ones.
pub(super) fn keys(track: &Track<'_>, index: Value<'_>) -> Result<Vec<(Time, DVec4)>, Diagnostic> {
    let all = track.animation.require("_compression")?;
    let version = all.require("format_version")?;
    if version.integer()? != 1 {
        return Err(version.fault("this version of compression is too new"));
    }
    let boxes = all.require("bounds")?.items()?;
    let number = usize::try_from(index.integer()?).ok().filter(|&it| it < boxes.len());
    let number = number.ok_or_else(|| index.fault("there is no such compressed track"))?;
    let (bounds, rate) = (boxes[number].numbers::<6>()?, all.require("fps")?.number()?);

    let mut keys = Vec::new();
    for page in all.require("pages")?.items()? {
        let (bytes, start) =
            (page.require("data")?.bytes()?, page.require("time_offset")?.number()?);
        let damaged = || page.fault("a page of compressed keys is damaged");
        let width = if track.kind == Kind::BlendShape { 1 } else { 3 };
        for (frame, numbers) in of_page(&bytes, number, width).ok_or_else(damaged)? {
            let time = Time::from_secs_f64(start + f64::from(frame) / rate).ok_or_else(damaged)?;
            keys.push((time, value(track.kind, numbers, bounds)));
        }
    }
    Ok(keys)
}

/// Reads numbers of any size from a place in some bytes, lowest bit first.
struct Bits<'a> {
    bytes: &'a [u8],
    next: usize,
}

impl<'a> Bits<'a> {
    fn at(bytes: &'a [u8], byte: usize) -> Option<Self> {
        Some(Self { bytes: bytes.get(byte..)?, next: 0 })
    }

    fn take(&mut self, count: usize) -> Option<usize> {
        let bits = self.next..self.next + count;
        self.next = bits.end;
        bits.rev().try_fold(0, |all, bit| {
            Some(all << 1 | usize::from(self.bytes.get(bit / 8)? >> (bit % 8) & 1))
        })
    }
}

/// One track's keys in a page, each of which has `width` numbers.
fn of_page(page: &[u8], track: usize, width: usize) -> Option<Vec<Quantised>> {
    let mut header = Bits::at(page, 12 * track)?;
    let [runs_at, run_count, data_at] = [header.take(32)?, header.take(32)?, header.take(32)?];
    let (mut runs, mut keys) = (Bits::at(page, runs_at)?, Vec::new());
    for _ in 0..run_count {
        let (mut frame, words, more) = (runs.take(16)? as u16, runs.take(12)?, runs.take(4)?);
        let (mut data, mut numbers) = (Bits::at(page, data_at + 4 * words)?, [0; 3]);
        for number in &mut numbers[..width] {
            *number = data.take(16)? as u16;
        }
        keys.push((frame, numbers));
        let sizes = if more > 0 { data.take(16)? } else { 0 };
        let size = |field: usize| sizes >> (4 * field) & 0xf;
        for _ in 0..more {
            frame = frame.wrapping_add(data.take(size(3) + 1)? as u16);
            for field in (0..width).filter(|&field| size(field) > 0) {
                let (step, is_down) = (data.take(size(field))? as u16, data.take(1)? != 0);
                numbers[field] = numbers[field].wrapping_add(if is_down { !step } else { step });
            }
            keys.push((frame, numbers));
        }
    }
    Some(keys)
}

fn value(kind: Kind, numbers: [u16; 3], bounds: [f64; 6]) -> DVec4 {
    let unit = DVec3::from(numbers.map(f64::from)) / f64::from(u16::MAX);
    match kind {
        Kind::BlendShape => ((2.0 * unit.x - 1.0) * SHAPE_RANGE).widen(),
        Kind::Rotation => DQuat::from_axis_angle(axis(unit.truncate()), unit.z * TAU).widen(),
        _ => (DVec3::from_slice(&bounds) + unit * DVec3::from_slice(&bounds[3..])).widen(),
    }
}

/// The direction at a point of an unfolded octahedron.
fn axis(unit: DVec2) -> DVec3 {
    let flat = 2.0 * unit - 1.0;
    let height = 1.0 - flat.abs().element_sum();
    let across = if height < 0.0 { (1.0 - flat.yx().abs()).copysign(flat) } else { flat };
    across.extend(height).normalize()
}
