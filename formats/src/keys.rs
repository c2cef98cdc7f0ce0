//! The compressed keys of a clip, laid out to be sampled in place.
//!
//! A clip animates three *groups* of channels: joint rotations, joint scalars (translations and
//! scales) and morph weights. Channels go in *quads* of four, the width of a 128-bit register, so
//! one layout serves every vector width. A scalar quad is one *row* of four numbers, each a
//! difference from rest. A rotation quad is four rows: x, y, z and w.
//!
//! In a given clip each quad is *at rest* (nothing is stored), *fixed* (its rows are stored once)
//! or *keyed*. Every number of a keyed quad has its own range and its own width, from 0 to 24
//! bits, and a *frame* is all those bits end to end. Rotations are normalised as they are decoded,
//! so the bake is free to scale each key until one component is constant and takes no bits. That
//! is nearly always w, and a w of one is not stored at all.
//!
//! Keyed quads are described in *pairs*, so that eight lanes get what they need with plain loads.
//!
//! Nothing here is checked when an archive is opened. A reader must stay in bounds whatever these
//! bytes hold.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::DQuat;

/// Channels in a quad.
pub const QUAD: usize = 4;
/// Quads in a pair.
pub const PAIR: usize = 2;
/// Quads in the widest vector.
pub const MAX_QUADS: usize = 4;
/// The index of the group of joint rotations.
pub const ROTATIONS: usize = 0;
/// The index of the group of joint translations and scales.
pub const SCALARS: usize = 1;
/// The index of the group of morph weights.
pub const MORPHS: usize = 2;
/// Rows in a quad of each group: rotations, scalars and morph weights.
pub const ROWS: [usize; 3] = [4, 1, 1];
/// For each group, how many of its [`ROWS`] every keyed pair stores.
pub const COMMON_ROWS: [usize; 3] = [3, 1, 1];
/// The most bits that one number may take in a frame.
pub const MAX_WIDTH: u32 = 24;
/// The bits of a row lie within this many bytes.
pub const WINDOW: usize = 16;
/// The key section ends with this much padding, so that a window can be loaded wherever a
/// [`KeyedPair`] says it is.
pub const PADDING: usize = 256 + WINDOW;
/// A clip's keys start on a multiple of this many bytes, so that no load of a pair is split
/// between cache lines.
pub const ALIGNMENT: usize = 32;

/// One number for each channel of a quad.
pub type Row = [f32; QUAD];

/// How to decode one row of a pair of keyed quads from their windows.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct KeyedRow {
    /// The values when all bits are zero.
    pub base: [Row; PAIR],
    /// Where each number's bits are, and what they are worth.
    pub fields: [[Field; QUAD]; PAIR],
}

impl KeyedRow {
    /// The w row of a pair of rotations that does not store its w.
    pub const ONES: Self =
        Self { base: [[1.0; QUAD]; PAIR], fields: [[Field::CONSTANT; QUAD]; PAIR] };
}

/// Where the bits of a pair of keyed quads are in a frame.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct KeyedPair {
    /// The byte of the frame that holds the pair's first bit.
    pub start: u32,
    /// For each row of each quad, the offset of its window from `start`.
    pub windows: [[u8; 4]; PAIR],
}

/// One number's place in its row's window, and its scale.
///
/// | Bits | Name | Meaning |
/// |-|-|-|
/// | 0-3 | byte | Read a little-endian `u32` at this byte of the window, |
/// | 4-6 | low | and keep its bits from this one up, without shifting them: |
/// | 27-31 | unused | 32 less this many. |
/// | 8-23 | scale | Multiply by this, the upper half of an `f32`, and add the base. |
///
/// A number that takes no bits has a scale of zero.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Field(pub u32);

impl Field {
    /// The bits that hold `byte`.
    pub const BYTE_MASK: u32 = 0xf;
    /// Where `low` starts.
    pub const LOW_SHIFT: u32 = 4;
    /// The bits that hold `low`, once shifted down.
    pub const LOW_MASK: u32 = 0x7;
    /// Where `unused` starts.
    pub const UNUSED_SHIFT: u32 = 27;
    /// How far `scale` is shifted down from its place in an `f32`.
    pub const SCALE_SHIFT: u32 = 8;
    /// The bits of an `f32` that `scale` keeps.
    pub const SCALE_MASK: u32 = 0xffff_0000;
    /// A number that is always its base.
    pub const CONSTANT: Self = Self(31 << Self::UNUSED_SHIFT);

    /// A number of `width` bits (one or more) that starts `bit` bits into its window and grows by
    /// `step`, which must come from [`storable_step`](Self::storable_step).
    pub fn new(bit: u32, width: u32, step: f32) -> Self {
        let (byte, low) = (bit / 8, bit % 8);
        let scale = (step / (1 << low) as f32).to_bits() & Self::SCALE_MASK;
        Self(
            byte | low << Self::LOW_SHIFT
                | scale >> Self::SCALE_SHIFT
                | (32 - width) << Self::UNUSED_SHIFT,
        )
    }

    /// The smallest step of at least `step` that a field holds exactly.
    pub fn storable_step(step: f32) -> f32 {
        // Dividing by 2^low must not reach the subnormals, which are inexact and slow.
        let bits = step.max(f32::MIN_POSITIVE * 256.0).to_bits();
        f32::from_bits((bits + !Self::SCALE_MASK) & Self::SCALE_MASK)
    }
}

/// Rotations in neighbouring frames have a dot product of at least this (they are within 60°),
/// which keeps [`slerp_series`] within 0.002° of the true arc.
pub const MIN_FRAME_DOT: f64 = 0.866;

/// The weight that spherical interpolation gives a key, `sin(tθ) / sin θ`, as the first terms of
/// its series in `x = cos θ − 1`: the weight is `c[0] + x·(c[1] + x·c[2])`. The later key has
/// `t` = the fraction between the frames, and the earlier key one minus that.
#[inline]
pub fn slerp_series(t: f32) -> [f32; 3] {
    let linear = t * (t * t - 1.0) * (1.0 / 3.0);
    [t, linear, linear * (t * t - 4.0) * 0.1]
}

/// The rotation between two frames' unit quaternions, as the runtime works it out.
#[inline]
pub fn slerp(from: DQuat, to: DQuat, fraction: f32) -> DQuat {
    let x = from.dot(to) - 1.0;
    let weight = |t: f32| {
        let [c0, c1, c2] = slerp_series(t).map(f64::from);
        c0 + x * (c1 + x * c2)
    };
    (from * weight(1.0 - fraction) + to * weight(fraction)).normalize()
}

/// Spherical interpolation along the shorter arc, which extrapolates if `fraction` is outside 0 to
/// 1. glam's version calls the platform's sine, whose last bit differs between machines.
pub fn exact_slerp(from: DQuat, to: DQuat, fraction: f64) -> DQuat {
    let [from, to] = [from, to].map(unit_rotation);
    let to = if to.dot(from) < 0.0 { -to } else { to };
    let angle = 2.0 * libm::atan2((to - from).length(), (to + from).length());
    if angle == 0.0 {
        return from;
    }
    unit_rotation(from * libm::sin((1.0 - fraction) * angle) + to * libm::sin(fraction * angle))
}

/// Normalises a quaternion. Zero, which a spline from q to −q passes through, becomes the identity.
pub fn unit_rotation(rotation: DQuat) -> DQuat {
    glam::DVec4::from(rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

stored! {
    /// How many quads of one group a clip stores.
    #[derive(Copy, Default)]
    pub struct GroupShape {
        /// The number of quads that hold still, away from rest.
        pub fixed: u16,
        /// The number of quads that move.
        pub keyed: u16,
        /// The number of keyed rotation quads that store their w row. These come first, and the w
        /// of the rest is one.
        pub full: u16,
    }
}

impl GroupShape {
    /// Fixed and keyed quads together.
    pub fn stored(&self) -> usize {
        usize::from(self.fixed) + usize::from(self.keyed)
    }

    /// How many pairs the keyed quads make, and how many of those have their last row stored.
    pub fn pairs(&self) -> [usize; 2] {
        [self.keyed, self.full].map(|quads| usize::from(quads).div_ceil(PAIR))
    }
}

stored! {
    /// The sizes of the parts of a clip's keys.
    #[derive(Copy)]
    pub struct Shape {
        /// The number of frames, at least one. The first is at time zero, and if there are several
        /// the last is at the clip's end.
        pub frames: u32,
        /// The size of one frame.
        pub frame_bytes: u32,
        /// Whether frame times are listed. If not, frames are the same whole number of units apart.
        pub timed_frames: bool,
        /// Whether the root motion has a translation, a rotation and a scale.
        pub root: [bool; 3],
        /// Rotations, scalars and morph weights.
        pub groups: [GroupShape; 3],
    }
}

/// Where the parts of one group lie, in bytes from the start of a clip's keys.
#[derive(Clone, Debug)]
pub struct GroupLayout {
    /// For each pair of keyed quads, its [`COMMON_ROWS`] as [`KeyedRow`]s.
    pub rows: Range<usize>,
    /// The last row of each pair that has a full quad.
    pub last_rows: Range<usize>,
    /// The [`Row`]s of the fixed quads. Rotations are unit quaternions.
    pub fixed: Range<usize>,
    /// The [`KeyedPair`]s.
    pub keyed: Range<usize>,
    /// A `u16` for each of the skeleton's n quads, saying where to find it. Below n, it is that
    /// quad at rest; from n on, it counts through the fixed quads and then the keyed ones. Zeros
    /// pad the list to a multiple of [`MAX_QUADS`].
    pub sources: Range<usize>,
}

/// Where the parts of a clip's keys lie, in bytes from their start.
#[derive(Clone, Debug)]
pub struct Layout {
    /// If the frames are timed, an `i64` of time units for each. Two frames at the same time make
    /// a jump, and the later one shows at that time.
    pub times: Range<usize>,
    /// Rotations, scalars and morph weights.
    pub groups: [GroupLayout; 3],
    /// The root motion's translation, rotation and scale, each as plain `f32`s for every frame:
    /// three, four and three. They are relative to rest, in the character's frame.
    pub root: [Range<usize>; 3],
    /// The frames.
    pub frames: Range<usize>,
    /// The total size, with padding.
    pub len: usize,
}

impl Shape {
    /// Places the parts one after another, for a skeleton with so many quads in each group.
    pub fn layout(&self, quads: [usize; 3]) -> Layout {
        let frames = self.frames as usize;
        let mut end = 0;
        let mut take = |bytes: usize| {
            let start = end;
            end = (start + bytes).next_multiple_of(align_of::<f32>());
            start..start + bytes
        };

        // The widest parts come first, which keeps them aligned without padding.
        let rows: [_; 3] = std::array::from_fn(|group| {
            let [pairs, full] = self.groups[group].pairs();
            [pairs * COMMON_ROWS[group], full].map(|rows| take(rows * size_of::<KeyedRow>()))
        });
        let times = take(usize::from(self.timed_frames) * frames * size_of::<i64>());
        let groups = std::array::from_fn(|group| {
            let (shape, [rows, last_rows]) = (self.groups[group], rows[group].clone());
            GroupLayout {
                rows,
                last_rows,
                fixed: take(usize::from(shape.fixed) * ROWS[group] * size_of::<Row>()),
                keyed: take(shape.pairs()[0] * size_of::<KeyedPair>()),
                sources: take(quads[group].next_multiple_of(MAX_QUADS) * size_of::<u16>()),
            }
        });
        let root = [(0, 3), (1, 4), (2, 3)].map(|(part, numbers)| {
            take(usize::from(self.root[part]) * frames * numbers * size_of::<f32>())
        });
        let frames = take(frames * self.frame_bytes as usize);
        Layout { times, groups, root, len: frames.end.next_multiple_of(ALIGNMENT), frames }
    }
}
