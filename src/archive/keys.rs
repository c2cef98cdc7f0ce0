//! Finds the parts of a clip's keys, and the frames on either side of a time.
//!
//! The layout was checked when the archive was opened. The bytes were not, so nothing read from
//! them is used as an index until it has been clamped.

use std::ops::Range;

use bytemuck::Pod;
use throng_formats::clips::Clip;
use throng_formats::keys::{KeyedRow, Layout, Row, WINDOW};

use crate::Time;
use crate::simd::FramePair;

/// What is worked out once about a clip's keys.
pub(super) struct KeyIndex {
    /// In the archive, with a window of whatever follows.
    bytes: Range<usize>,
    layout: Layout,
    last_frame: usize,
    frame_bytes: usize,
    /// Time units between evenly spaced frames.
    interval: u64,
}

impl KeyIndex {
    pub(super) fn new(clip: &Clip, section_start: usize, quads: [usize; 3]) -> Self {
        let layout = clip.shape.layout(quads);
        let start = section_start + clip.offset as usize;
        let last_frame = clip.shape.frames as usize - 1;
        Self {
            bytes: start..start + layout.len + WINDOW,
            layout,
            last_frame,
            frame_bytes: clip.shape.frame_bytes as usize,
            interval: (clip.length.units() as u64 / last_frame.max(1) as u64).max(1),
        }
    }

    #[inline]
    pub(super) fn view<'a>(&'a self, archive: &'a [u8]) -> Keys<'a> {
        Keys { index: self, bytes: &archive[self.bytes.clone()] }
    }
}

/// One clip's keys, where they lie.
#[derive(Clone, Copy)]
pub(crate) struct Keys<'a> {
    index: &'a KeyIndex,
    bytes: &'a [u8],
}

/// A place between two neighbouring frames, or on the last.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub(crate) frames: [usize; 2],
    pub(crate) fraction: f32,
}

/// One group of a clip's channels, in quads of `ROWS` rows.
pub(crate) struct Group<'a, const ROWS: usize> {
    pub(crate) sources: &'a [u16],
    pub(crate) fixed: &'a [[Row; ROWS]],
    pub(crate) keyed: &'a [[KeyedRow; ROWS]],
}

/// A clip's root motion at each frame. A part that stays at rest is empty.
pub(crate) struct RootKeys<'a> {
    pub(crate) translations: &'a [[f32; 3]],
    pub(crate) rotations: &'a [[f32; 4]],
    pub(crate) scales: &'a [[f32; 3]],
}

impl<'a> Keys<'a> {
    /// `time` is within the clip.
    #[inline(always)]
    pub(crate) fn seek(&self, time: Time) -> Cursor {
        let KeyIndex { last_frame, interval, .. } = *self.index;
        let time = time.units();
        let (frame, fraction) = if self.index.layout.times.is_empty() {
            let (frame, into) = (time as u64 / interval, time as u64 % interval);
            (frame as usize, into as i64 as f32 / interval as i64 as f32)
        } else {
            seek_timed(self.part(&self.index.layout.times), time)
        };
        let frame = frame.min(last_frame);
        Cursor { frames: [frame, (frame + 1).min(last_frame)], fraction }
    }

    #[inline(always)]
    pub(crate) fn frames(&self, cursor: Cursor) -> FramePair<'a> {
        let KeyIndex { ref layout, frame_bytes, .. } = *self.index;
        let frame = |index: usize| &self.bytes[layout.frames.start + index * frame_bytes..];
        FramePair::new([frame(cursor.frames[0]), frame(cursor.frames[1])], frame_bytes)
    }

    #[inline(always)]
    pub(crate) fn group<const ROWS: usize>(&self, group: usize) -> Group<'a, ROWS> {
        let layout = &self.index.layout.groups[group];
        Group {
            sources: self.part(&layout.sources),
            fixed: self.part(&layout.fixed),
            keyed: self.part(&layout.keyed),
        }
    }

    pub(crate) fn root(&self) -> RootKeys<'a> {
        let [translations, rotations, scales] = &self.index.layout.root;
        RootKeys {
            translations: self.part(translations),
            rotations: self.part(rotations),
            scales: self.part(scales),
        }
    }

    #[inline(always)]
    fn part<T: Pod>(&self, place: &Range<usize>) -> &'a [T] {
        bytemuck::cast_slice(&self.bytes[place.clone()])
    }
}

/// The last frame at or before `time`, and the fraction of the way to the next.
fn seek_timed(times: &[i64], time: i64) -> (usize, f32) {
    let frame = times.partition_point(|&start| start <= time).saturating_sub(1);
    match times.get(frame..frame + 2) {
        Some(&[start, end]) => {
            (frame, time.wrapping_sub(start) as f32 / end.wrapping_sub(start) as f32)
        }
        _ => (frame, 0.0),
    }
}
