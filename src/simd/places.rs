//! The memory that a pass writes to, cut into places and shared among jobs.

use super::{Line, Output};

/// Memory that can be written but gives out no `&mut [u8]`, such as a buffer that wgpu has mapped. See
/// [`Crowd::pose_write_only`](crate::Crowd::pose_write_only). The default is empty.
///
/// ```
/// # mod wgpu { pub type WriteOnly<'a, T> = &'a mut T; }
/// #[derive(Default)]
/// struct Mapped<'a>(wgpu::WriteOnly<'a, [u8]>);
///
/// impl throng::WriteOnlyBytes for Mapped<'_> {
///     fn size(&self) -> usize {
///         self.0.len()
///     }
///
///     fn split_off_front(&mut self, bytes: usize) -> Self {
///         # return Self(self.0.split_off_mut(..bytes).unwrap()); /*
///         Self(self.0.split_off(..bytes).unwrap())
///         # */
///     }
///
///     fn write_at(&mut self, start: usize, bytes: &[u8]) {
///         # self.0[start..start + bytes.len()].copy_from_slice(bytes); /*
///         self.0.slice(start..start + bytes.len()).copy_from_slice(bytes);
///         # */
///     }
/// }
/// ```
#[doc(alias = "mapped")]
pub trait WriteOnlyBytes: Default + Send {
    /// How many bytes it has.
    fn size(&self) -> usize;

    /// Takes off its first `bytes`, which are no more than it has.
    #[must_use]
    fn split_off_front(&mut self, bytes: usize) -> Self;

    /// Overwrites some of its bytes.
    fn write_at(&mut self, start: usize, bytes: &[u8]);
}

/// Where a pass writes: a slice, or memory that is [`Staged`].
pub(crate) trait Memory: Default + Send {
    /// Whether kernels write to a job's own lines first.
    const IS_STAGED: bool;

    fn size(&self) -> usize;

    /// Takes off the first `bytes`, or all that there are.
    fn take_front(&mut self, bytes: usize) -> Self;

    /// Has a kernel write to some places. If it [is staged](Self::IS_STAGED), `staging` has room for a vector of them.
    fn write(
        places: Places<'_, Self>,
        streaming: bool,
        staging: &mut [Line],
        kernel: impl FnOnce(Output<'_, '_>),
    );
}

impl Memory for &mut [u8] {
    const IS_STAGED: bool = false;

    fn size(&self) -> usize {
        self.len()
    }

    fn take_front(&mut self, bytes: usize) -> Self {
        self.split_off_mut(..bytes.min(self.len())).unwrap_or_default()
    }

    fn write(
        places: Places<'_, Self>,
        streaming: bool,
        _: &mut [Line],
        kernel: impl FnOnce(Output<'_, '_>),
    ) {
        kernel(Output::new(places, streaming));
    }
}

/// Write-only memory, which each palette is copied to while it is still in the processor's cache.
#[derive(Default)]
pub(crate) struct Staged<W>(pub(crate) W);

impl<W: WriteOnlyBytes> Memory for Staged<W> {
    const IS_STAGED: bool = true;

    fn size(&self) -> usize {
        self.0.size()
    }

    fn take_front(&mut self, bytes: usize) -> Self {
        Self(self.0.split_off_front(bytes.min(self.size())))
    }

    fn write(
        mut places: Places<'_, Self>,
        _: bool,
        staging: &mut [Line],
        kernel: impl FnOnce(Output<'_, '_>),
    ) {
        let mut copy = |place: usize, bytes: &[u8]| {
            let (Self(memory), start) = places.find(place);
            memory.write_at(start, bytes);
        };
        kernel(Output::staged(staging, &mut copy));
    }
}

/// Numbered places to write to.
pub(crate) enum Places<'a, M> {
    /// Equally far apart, from the place `first` on.
    Strided { bytes: M, stride: usize, first: usize },
    /// Anywhere.
    Listed { places: &'a mut [M], first: usize },
}

impl<M: Memory> Places<'_, M> {
    /// Takes off the places before `end`.
    pub(crate) fn split_off(&mut self, end: usize) -> Self {
        match self {
            Self::Strided { bytes, stride, first } => {
                let first = std::mem::replace(first, end);
                Self::Strided {
                    bytes: bytes.take_front((end - first).saturating_mul(*stride)),
                    stride: *stride,
                    first,
                }
            }
            Self::Listed { places, first } => {
                let first = std::mem::replace(first, end);
                Self::Listed {
                    places: places.split_off_mut(..end - first).unwrap_or_default(),
                    first,
                }
            }
        }
    }

    /// The memory that has a place, and the byte that it starts at.
    #[inline(always)]
    fn find(&mut self, place: usize) -> (&mut M, usize) {
        match self {
            Self::Strided { bytes, stride, first } => (bytes, (place - *first) * *stride),
            Self::Listed { places, first } => (&mut places[place - *first], 0),
        }
    }
}

impl Places<'_, &mut [u8]> {
    /// The first `len` bytes of a place.
    #[inline(always)]
    pub(crate) fn place(&mut self, place: usize, len: usize) -> &mut [u8] {
        let (bytes, start) = self.find(place);
        &mut bytes[start..][..len]
    }
}
