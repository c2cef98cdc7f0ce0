//! Memory for poses, for games that have none of their own to offer.

use std::ops::{Deref, DerefMut};

use crate::Backend;
use crate::simd::{Line, StreamFill};

/// Floats that start on a cache line. Made by [`Palette::buffer`](crate::Palette::buffer), and used as a slice.
#[derive(Clone, Debug)]
pub struct PoseBuffer {
    lines: Vec<Line>,
    len: usize,
}

impl PoseBuffer {
    pub(super) fn zeroed(bytes: usize) -> Self {
        let len = bytes.div_ceil(size_of::<f32>());
        Self { lines: vec![Line::ZERO; len.div_ceil(Line::FLOATS)], len }
    }

    /// Fills the buffer on the calling thread, bypassing the cache. That is the least time that a
    /// large crowd's pose can take, so benchmarks use it as their yardstick. They should not use
    /// zero, which some processors write twice as fast as real data.
    pub fn stream_fill(&mut self, value: f32) {
        Backend::fastest().run(StreamFill { lines: &mut self.lines, value });
    }
}

impl Deref for PoseBuffer {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..self.len]
    }
}

impl DerefMut for PoseBuffer {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.len]
    }
}
