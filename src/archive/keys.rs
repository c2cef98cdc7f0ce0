//! Finds the parts of a clip's keys, and the frames on either side of a time.
//!
//! The layout was checked when the archive was opened. The bytes were not, so nothing read from
//! them is used as an index until it has been clamped.

use bytemuck::Pod;
use glam::Vec3A;
use throng_formats::Time;
use throng_formats::clips::Clip;
use throng_formats::keys::{COMMON_ROWS, KeyedPair, KeyedRow, PADDING, Row};
use wide::u32x4;

use crate::simd::{FramePair, prefetch, prefetch_beyond};
use crate::time::nearest;

/// The unit that parts are aligned to, and measured in.
type Word = u32;

/// Where the parts of a clip's keys are, worked out once and kept in a form that is quick to check.
pub(super) struct KeyIndex {
    /// Where the keys lie, in words of the archive, with the padding that follows.
    start: usize,
    len: usize,
    times: Part,
    groups: [GroupIndex; 3],
    root: [Part; 3],
    /// Where the first frame is, in bytes of the clip's keys.
    first_frame: usize,
    last_frame: u32,
    /// How many frames the earlier clips have. It wraps.
    frames_before: u32,
    frame_bytes: u32,
    /// Time units between evenly spaced frames.
    interval: i64,
    per_interval: f64,
}

/// An array among a clip's keys: the word it starts at, and how many items it has.
#[derive(Clone, Copy)]
struct Part {
    start: u32,
    count: u32,
}

/// A group's parts, which lie end to end in two runs.
struct GroupIndex {
    /// Where the common rows start, and then the last rows.
    rows: u32,
    /// Where the fixed quads start, then the keyed pairs and the sources.
    fixed_start: u32,
    source_words: u16,
    fixed: u16,
    pairs: u16,
    full_pairs: u16,
}

impl KeyIndex {
    /// One for each clip, whose keys are in the section that starts at this byte of the archive.
    pub(super) fn of_all(clips: &[Clip], section_start: usize, quads: [usize; 3]) -> Vec<Self> {
        let mut frames = 0_u32;
        let index = |clip: &Clip| {
            let index = Self::new(clip, section_start, quads, frames);
            frames = frames.wrapping_add(clip.shape.frames);
            index
        };
        clips.iter().map(index).collect()
    }

    fn new(clip: &Clip, section_start: usize, quads: [usize; 3], frames_before: u32) -> Self {
        let (shape, layout) = (&clip.shape, clip.shape.layout(quads));
        let words = |bytes: usize| bytes.div_ceil(size_of::<Word>());
        let per_frame = |bytes: &std::ops::Range<usize>| Part {
            start: words(bytes.start) as u32,
            count: if bytes.is_empty() { 0 } else { shape.frames },
        };
        let last_frame = shape.frames - 1;
        let interval = (clip.length.units() / i64::from(last_frame.max(1))).max(1);
        Self {
            start: words(section_start + clip.offset as usize),
            len: words(layout.len + PADDING),
            times: per_frame(&layout.times),
            groups: std::array::from_fn(|group| GroupIndex {
                rows: words(layout.groups[group].rows.start) as u32,
                fixed_start: words(layout.groups[group].fixed.start) as u32,
                source_words: words(layout.groups[group].sources.len()) as u16,
                fixed: shape.groups[group].fixed,
                pairs: shape.groups[group].pairs()[0] as u16,
                full_pairs: shape.groups[group].pairs()[1] as u16,
            }),
            root: layout.root.each_ref().map(per_frame),
            first_frame: layout.frames.start,
            last_frame,
            frames_before,
            frame_bytes: shape.frame_bytes,
            interval,
            per_interval: 1.0 / interval as f64,
        }
    }

    /// The last frame at or before a time, if the frames are evenly spaced.
    #[inline(always)]
    fn even_frame(&self, time: i64) -> usize {
        // Half a unit keeps rounding from putting a frame's own time in the frame before.
        nearest((time as f64 + 0.5) * self.per_interval + 0.5).wrapping_sub(1) as u32 as usize
    }
}

/// The keys of every clip.
#[derive(Clone, Copy)]
pub(crate) struct KeyStore<'a> {
    pub(super) indices: &'a [KeyIndex],
    pub(super) archive: &'a [Word],
}

impl<'a> KeyStore<'a> {
    /// Keys that take more than this are unlikely to be in the processor's cache.
    const CACHED_BYTES: usize = 4 << 20;

    #[inline(always)]
    pub(crate) fn outgrows_processor_cache(self) -> bool {
        size_of_val(self.archive) > Self::CACHED_BYTES
    }

    /// Starts to fetch where a clip's keys are.
    #[inline(always)]
    pub(crate) fn prefetch_index(self, clip: u32) {
        prefetch(&self.indices[clip as usize..][..1]);
    }

    #[inline(always)]
    pub(crate) fn of(self, clip: u32) -> Keys<'a> {
        Keys { index: &self.indices[clip as usize], archive: self.archive }
    }
}

/// One clip's keys, where they lie.
#[derive(Clone, Copy)]
pub(crate) struct Keys<'a> {
    index: &'a KeyIndex,
    archive: &'a [Word],
}

/// A position between two neighbouring frames, or on the last.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub(crate) frames: [usize; 2],
    pub(crate) fraction: f32,
}

/// One group of a clip's channels, in quads of `ROWS` rows.
pub(crate) struct Group<'a, const ROWS: usize> {
    pub(crate) sources: &'a [u16],
    pub(crate) fixed: &'a [[Row; ROWS]],
    pub(crate) keyed: &'a [KeyedPair],
    /// The common rows of each pair in turn.
    pub(crate) rows: &'a [KeyedRow],
    /// The last rows of the first few pairs. That of each other pair is all ones.
    pub(crate) last_rows: &'a [KeyedRow],
}

/// A clip's root motion at each frame. A part that stays at rest is empty.
pub(crate) struct RootKeys<'a> {
    pub(crate) translations: &'a [[f32; 3]],
    pub(crate) rotations: &'a [[f32; 4]],
    pub(crate) scales: &'a [[f32; 3]],
}

impl<'a> Keys<'a> {
    /// The most that is fetched ahead of any one part. The processor follows on by itself.
    const PREFETCHED_WORDS: usize = 512;

    /// Starts to fetch a line of the clip's tables and one of its frames, near a time.
    #[inline(always)]
    pub(crate) fn prefetch_pages(&self, time: Time) {
        let KeyIndex { start, times, .. } = *self.index;
        // For frames that are unevenly spaced, this is only a guess.
        let frame = self.index.even_frame(time.units()).min(self.index.last_frame as usize);
        let own_time = times.start as usize + frame.min(times.count as usize) * words_in::<i64>();
        for word in [0, own_time, self.frame_word(frame)] {
            prefetch_beyond(self.archive.as_ptr(), start + word);
        }
    }

    /// Starts to fetch what decoding from a frame will read.
    #[inline(always)]
    pub(crate) fn prefetch(&self, frame: usize) {
        let KeyIndex { times, ref groups, root, frame_bytes, .. } = *self.index;
        let fetch = |start: usize, end: usize| {
            let end = end.min(start + Self::PREFETCHED_WORDS);
            prefetch(self.words().get(start..end).unwrap_or_default());
        };
        fetch(0, times.start as usize);
        fetch(groups[0].fixed_start as usize, root[0].start as usize);
        let start = self.frame_word(frame);
        fetch(start, start + (2 * frame_bytes as usize).div_ceil(size_of::<Word>()));
    }

    /// The word of the clip's keys that a frame starts in.
    #[inline(always)]
    fn frame_word(&self, frame: usize) -> usize {
        (self.index.first_frame + frame * self.index.frame_bytes as usize) / size_of::<Word>()
    }

    /// Finds the frames on either side of a time within the clip.
    #[inline(always)]
    pub(crate) fn seek(&self, time: Time) -> Cursor {
        let KeyIndex { times, interval, per_interval, .. } = *self.index;
        let time = time.units();
        let even = self.index.even_frame(time);
        let (frame, fraction) = if times.count == 0 {
            let into = time.wrapping_sub((even as i64).wrapping_mul(interval));
            (even, (into as f64 * per_interval) as f32)
        } else {
            seek_timed(self.part(times), time, even)
        };
        Cursor { fraction, ..self.cursor_at(frame) }
    }

    /// The position of a frame, or of the last.
    #[inline(always)]
    pub(crate) fn cursor_at(&self, frame: usize) -> Cursor {
        let last = self.index.last_frame as usize;
        let frame = frame.min(last);
        Cursor { frames: [frame, (frame + 1).min(last)], fraction: 0.0 }
    }

    pub(crate) fn frame_count(&self) -> usize {
        self.index.last_frame as usize + 1
    }

    /// How many frames the archive's earlier clips have, short of wrapping.
    #[inline(always)]
    pub(crate) fn frames_before(&self) -> usize {
        self.index.frames_before as usize
    }

    #[inline(always)]
    pub(crate) fn frames(&self, Cursor { frames: [first, second], .. }: Cursor) -> FramePair<'a> {
        let KeyIndex { first_frame, frame_bytes, .. } = *self.index;
        let bytes: &[u8] = bytemuck::cast_slice(self.words());
        FramePair::new(
            &bytes[first_frame + first * frame_bytes as usize..],
            frame_bytes,
            first == second,
        )
    }

    #[inline(always)]
    pub(crate) fn group<const ROWS: usize>(&self, group: usize) -> Group<'a, ROWS> {
        let GroupIndex { rows, fixed_start, source_words, fixed, pairs, full_pairs } =
            self.index.groups[group];
        let [fixed, pairs, full_pairs] = [fixed, pairs, full_pairs].map(usize::from);
        let common = pairs * COMMON_ROWS[group];
        let rows: &[KeyedRow] =
            self.part(Part { start: rows, count: (common + full_pairs) as u32 });
        let len = fixed * words_in::<[Row; ROWS]>()
            + pairs * words_in::<KeyedPair>()
            + usize::from(source_words);
        let mut words = &self.words()[fixed_start as usize..fixed_start as usize + len];
        Group {
            fixed: take(&mut words, fixed),
            keyed: take(&mut words, pairs),
            sources: take::<[u16; 2]>(&mut words, source_words.into()).as_flattened(),
            rows: &rows[..common],
            last_rows: &rows[common..],
        }
    }

    /// The root's translation at a frame, in a clip that has one.
    #[inline(always)]
    pub(crate) fn root_translation(&self, frame: usize) -> Vec3A {
        // One load takes the word that follows too, which at worst is padding.
        let start = self.index.start + self.index.root[0].start as usize + 3 * frame;
        let words: [Word; 4] = std::array::from_fn(|index| self.archive[start..start + 4][index]);
        Vec3A::from_vec4(bytemuck::cast(
            (u32x4::from(words) & u32x4::from([!0, !0, !0, 0])).to_array(),
        ))
    }

    pub(crate) fn root(&self) -> RootKeys<'a> {
        let [translations, rotations, scales] = self.index.root;
        RootKeys {
            translations: self.part(translations),
            rotations: self.part(rotations),
            scales: self.part(scales),
        }
    }

    #[inline(always)]
    fn part<T: Pod>(&self, Part { start, count }: Part) -> &'a [T] {
        let (start, count) = (self.index.start + start as usize, count as usize);
        take(&mut &self.archive[start..start + count * words_in::<T>()], count)
    }

    /// The clip's keys, with the padding that follows.
    #[inline(always)]
    fn words(&self) -> &'a [Word] {
        &self.archive[self.index.start..][..self.index.len]
    }
}

const fn words_in<T>() -> usize {
    size_of::<T>() / size_of::<Word>()
}

/// Splits `count` items off the front of `words`.
#[inline(always)]
fn take<'a, T: Pod>(words: &mut &'a [Word], count: usize) -> &'a [T] {
    let (items, rest) = words.split_at(count * words_in::<T>());
    *words = rest;
    &bytemuck::cast_slice(items)[..count]
}

/// The last frame at or before `time`, and the fraction of the way to the next.
///
/// Most tables are a grid with a few frames added, so it is seldom more than one away from where it
/// would be if they were `even`.
#[inline(always)]
fn seek_timed(times: &[i64], time: i64, even: usize) -> (usize, f32) {
    let around = |frame: usize| times.get(frame..)?.first_chunk::<2>().copied();
    let near = around(even).map_or(even, |[start, end]| {
        (even + usize::from(end <= time)).wrapping_sub(usize::from(time < start))
    });
    let frame = match around(near) {
        Some([start, end]) if (start..end).contains(&time) => near,
        _ => times.partition_point(|&start| start <= time).saturating_sub(1),
    };
    let fraction =
        |[start, end]: [i64; 2]| time.wrapping_sub(start) as f32 / end.wrapping_sub(start) as f32;
    (frame, around(frame).map_or(0.0, fraction))
}
