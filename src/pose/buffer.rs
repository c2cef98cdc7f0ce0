//! Memory for poses: the game's own, or ours if it has none to offer.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use glam::Mat4;

use crate::simd::{Backend, Line, StreamFill};

/// An element type for a slice that poses are written to. The slice is taken as bytes, whatever the
/// palette's format: this only keeps a buffer of the wrong kind of number from compiling.
pub trait PoseElement: Pod {}

impl PoseElement for u8 {}
impl PoseElement for u16 {}
impl PoseElement for u32 {}
impl PoseElement for f32 {}
impl PoseElement for Mat4 {}
impl<T: PoseElement, const N: usize> PoseElement for [T; N] {}

/// Floats that start on a cache line. Made by [`Palette::buffer`](crate::Palette::buffer), and used
/// as a slice.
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

    /// `None` if there is not the memory.
    pub(super) fn try_zeroed(bytes: usize) -> Option<Self> {
        let (len, mut lines) = (bytes.div_ceil(size_of::<f32>()), Vec::new());
        lines.try_reserve_exact(len.div_ceil(Line::FLOATS)).ok()?;
        lines.resize(len.div_ceil(Line::FLOATS), Line::ZERO);
        Some(Self { lines, len })
    }

    /// Fills the buffer on the calling thread, bypassing the cache. That is the least time that a
    /// large crowd's pose can take, so benchmarks use it as their yardstick. They should not use
    /// zero, which some processors write twice as fast as real data.
    #[doc(hidden)]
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
