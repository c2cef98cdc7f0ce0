//! The instruction sets that kernels run on.
//!
//! A [`Kernel`] is written once, in safe code, over the [`Lanes`] trait. Each backend keeps its
//! vector type private and hands it only to a kernel that it is running, so to hold such a vector
//! is proof that the processor supports it. Everything a kernel calls is `#[inline(always)]`: code
//! that is not inlined into the backend's entry point is compiled without its instructions.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod memory;
mod output;
mod places;
mod portable;

use std::fmt;
use std::ops::{Add, Div, Mul, Sub};

use bytemuck::Pod;
use throng_formats::keys::{KeyedRow, MAX_QUADS, QUAD, Row};

pub(crate) use self::memory::{FramePair, Line, Windows, prefetch, prefetch_beyond};
pub(crate) use self::output::{LaneOutputs, Output, StreamFill};
pub use self::places::WriteOnlyBytes;
pub(crate) use self::places::{Memory, Places, Staged};
pub(crate) use self::portable::to_half;

/// The lanes of the widest backend.
pub(crate) const MAX_LANES: usize = MAX_QUADS * QUAD;

/// One `T` for each quad of the widest vector. A narrower one looks at the first few.
pub(crate) type PerQuad<T> = [T; MAX_QUADS];

/// An instruction set for the pose pass. All give the same poses to within rounding, and each
/// gives the same bits on any processor that has it. Nothing but poses depends on the choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Four lanes, on anything: SSE2, NEON, WebAssembly or plain arithmetic.
    Portable,
    /// Eight lanes, on x86-64 with AVX2, FMA and F16C.
    Avx2,
    /// Sixteen lanes, on x86-64 with AVX-512 F, BW and DQ.
    Avx512,
}

impl Backend {
    /// The backends that this processor can run, narrowest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        [Self::Portable, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(|backend| backend.is_supported())
    }

    /// The one that a new crowd uses: the widest that this processor can run, unless a narrower one
    /// is known to be faster on it.
    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        if avx512::is_outrun_by_avx2() && avx2::is_supported() {
            return Self::Avx2;
        }
        Self::supported().last().unwrap_or(Self::Portable)
    }

    /// Whether this processor can run it.
    pub fn is_supported(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::is_supported(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => avx512::is_supported(),
            #[cfg(not(target_arch = "x86_64"))]
            _ => false,
        }
    }

    pub(crate) fn run(self, kernel: impl Kernel) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => avx2::run(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => avx512::run(kernel),
            _ => portable::run(kernel),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        })
    }
}

/// Does `work` with wider vectors than the build can count on, if the processor has them. It is for
/// plain loops, which the compiler vectorises. It fuses nothing, so the bits are the same either way.
///
/// On every processor the work has a stack frame of its own, and in an unoptimised build so has this
/// call. Inlined, the frames of all a function's uses would add up, and a deep graph would overflow the stack.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    return avx2::if_supported(work);
    #[cfg(not(target_arch = "x86_64"))]
    wide::f32x4::out_of_line(work)
}

/// Work that can be done at any vector width.
pub(crate) trait Kernel {
    fn run<V: Lanes>(self);
}

/// A vector of `f32`s, made of one or more quads. No operation is an estimate.
pub(crate) trait Lanes:
    Pod + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const LANES: usize = size_of::<Self>() / size_of::<f32>();
    const QUADS: usize = Self::LANES / QUAD;

    /// Does `work` in a function of its own, which has the backend's instructions. Without that,
    /// large pieces of a kernel would be compiled once for every use, and in an unoptimised build
    /// would share one huge stack frame.
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T;

    fn splat(value: f32) -> Self;

    /// `self * factor + addend`, fused or not as the backend pleases.
    fn mul_add(self, factor: Self, addend: Self) -> Self;

    /// `minuend - self * factor`, likewise.
    fn mul_sub_from(self, factor: Self, minuend: Self) -> Self;

    fn sqrt(self) -> Self;

    /// Negates the lanes in which `sign` has its sign bit set.
    fn flip_sign(self, sign: Self) -> Self;

    /// `then` in the lanes that are above zero, and `otherwise` in the rest, NaNs included.
    fn if_positive(self, then: Self, otherwise: Self) -> Self;

    /// Each lane's bits are two half floats, rounded to nearest: `self` and then `second`.
    fn pack_halves(self, second: Self) -> Self;

    fn from_quads(quads: PerQuad<&Row>) -> Self;

    /// Transposes the 4×4 matrix that each quad of the four vectors makes.
    fn transpose_quads(rows: [Self; QUAD]) -> [Self; QUAD];

    /// Decodes one row for each quad, from each of two frames. A vector of one quad takes it from
    /// this `half` of the first pair, and one of two quads does not look at the second pair.
    fn unpack(pairs: [&KeyedRow; 2], half: usize, windows: PerQuad<Windows<'_>>) -> [Self; 2];

    /// Stores the vector without bringing `to` into the cache, if the backend can.
    ///
    /// # Safety
    /// `to` must be writable and aligned for `Self`, and this thread must pass a store fence before
    /// anything else touches it.
    unsafe fn stream(self, to: *mut Self);

    /// Each row of some quads, as a vector.
    #[inline(always)]
    fn gather<const ROWS: usize>(quads: PerQuad<&[Row; ROWS]>) -> [Self; ROWS] {
        join_rows(quads)
    }

    /// The reverse of [`gather`](Self::gather), into as many neighbouring quads as a vector has.
    #[inline(always)]
    fn scatter<const ROWS: usize>(rows: [Self; ROWS], quads: &mut [[Row; ROWS]]) {
        split_rows(rows, quads);
    }

    /// Takes a square matrix whose row `n` is `row(n)`. What it returns takes a quad's index, and
    /// gives those four rows of the transpose.
    #[inline(always)]
    fn transposed<'a>(row: impl Fn(usize) -> &'a Self) -> impl Fn(usize) -> [Self; QUAD] {
        #[inline(always)]
        move |quad| {
            let mut gathered = [Self::zeroed(); QUAD];
            for (offset, vector) in gathered.iter_mut().enumerate() {
                *vector = Self::from_quads(per_quad::<Self, _>(
                    #[inline(always)]
                    |index| row(QUAD * index + offset).quad(quad),
                ));
            }
            Self::transpose_quads(gathered)
        }
    }

    #[inline(always)]
    fn quad(&self, index: usize) -> &Row {
        &bytemuck::cast_slice(std::slice::from_ref(self))[index]
    }
}

/// `item` of each quad's index.
#[inline(always)]
pub(crate) fn per_quad<V: Lanes, T>(item: impl Fn(usize) -> T) -> PerQuad<T> {
    let last = V::QUADS - 1;
    [item(0), item(last.min(1)), item(last.min(2)), item(last.min(3))]
}

#[inline(always)]
fn join_rows<V: Lanes, const ROWS: usize>(quads: PerQuad<&[Row; ROWS]>) -> [V; ROWS] {
    let mut rows = [V::zeroed(); ROWS];
    for row in 0..ROWS {
        rows[row] = V::from_quads(per_quad::<V, _>(
            #[inline(always)]
            |index| &quads[index][row],
        ));
    }
    rows
}

#[inline(always)]
fn split_rows<V: Lanes, const ROWS: usize>(rows: [V; ROWS], quads: &mut [[Row; ROWS]]) {
    for (index, quad) in quads.iter_mut().enumerate() {
        for row in 0..ROWS {
            quad[row] = *rows[row].quad(index);
        }
    }
}

/// Whether the processor has the instructions for finding and counting bits, as all with AVX2 do.
#[cfg(target_arch = "x86_64")]
fn counts_bits() -> bool {
    is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

/// Implements the arithmetic operators of a backend's vector with its intrinsics.
#[cfg(target_arch = "x86_64")]
macro_rules! operators {
    ($vector:ty: $($operator:ident $method:ident $intrinsic:ident),+) => {$(
        impl std::ops::$operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: the vector's existence proves that the processor has the instruction.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )+};
}

#[cfg(target_arch = "x86_64")]
use operators;

/// A byte shuffle that fills each lane of a quad with its own first byte.
#[cfg(target_arch = "x86_64")]
const FIRST_BYTES: [u32; QUAD] = [0, 0x0404_0404, 0x0808_0808, 0x0c0c_0c0c];

/// A byte shuffle that turns each field of a quad into its scale.
#[cfg(target_arch = "x86_64")]
const SCALE_BYTES: [u32; QUAD] = [0x0201_8080, 0x0605_8080, 0x0a09_8080, 0x0e0d_8080];
