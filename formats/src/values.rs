//! Value tracks: everything that a clip animates besides joints and morph weights.
//!
//! Whatever its keys, interpolation and easing, a track is stored as cubic polynomials end to end,
//! four numbers wide. Tracks with similar key times form a *bundle* that shares its segments, so
//! one search serves them all. Like other [`keys`](crate::keys), segments are not checked when an
//! archive is opened.
//!
//! A value takes the first of the four numbers, and the others are zero. A sprite frame is its
//! index, or −1 − n for the archive's name n.

use bytemuck::{Pod, Zeroable};

use crate::Time;
use crate::keys::Row;

/// A bundle starts on a multiple of this many bytes.
pub const ALIGNMENT: usize = align_of::<Segment>();

stored! {
    /// The type of a property.
    #[derive(Copy, Eq)]
    #[cfg_attr(
        feature = "source",
        derive(serde::Deserialize, serde::Serialize),
        serde(rename_all = "snake_case")
    )]
    #[cfg_attr(all(test, feature = "source"), derive(schemars::JsonSchema))]
    #[non_exhaustive]
    pub enum ValueKind {
        /// One number.
        Float,
        /// Two numbers.
        Vec2,
        /// Three numbers.
        Vec3,
        /// Four numbers, such as a colour.
        Vec4,
        /// A unit quaternion: x, y, z and w.
        Rotation,
        /// True or false. It blends as 1 or 0, and is true from 0.5.
        Bool,
        /// A whole number of at most 2²⁴. A blend is rounded half away from zero.
        Int,
        /// A frame's index or its name, which is never blended.
        SpriteFrame,
    }
}

impl ValueKind {
    /// How many numbers a value of this type has.
    pub fn components(self) -> usize {
        match self {
            Self::Float | Self::Bool | Self::Int | Self::SpriteFrame => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 | Self::Rotation => 4,
        }
    }

    /// Whether a track may drive this one component of a value of this type.
    #[doc(hidden)]
    pub fn has_component(self, component: u8) -> bool {
        matches!(self, Self::Vec2 | Self::Vec3 | Self::Vec4)
            && usize::from(component) < self.components()
    }
}

stored! {
    /// A property that some clip has a track for. Properties are sorted by node, and then by name.
    pub struct Property {
        /// The node's path, normalised by [`path::node`](crate::path::node).
        pub node: String,
        /// The property's name, without a component.
        pub name: String,
        /// The property's type. `None` if tracks drive only single components, so that the type is
        /// not known until the game binds it.
        pub kind: Option<ValueKind>,
        /// The rest value of each component, from its first key in the global clip `RESET`.
        pub reset: [Option<f32>; 4],
        /// Whether only clips named `RESET`, in any library, drive the property.
        pub only_reset: bool,
    }

    /// What one track of a bundle drives.
    pub struct ValueTrack {
        /// The track's path, as its author wrote it.
        pub path: String,
        /// An index into the archive's properties.
        pub property: u32,
        /// The one component that the track drives, or `None` for all. A lone component's numbers
        /// are stored in its own lane, and the other lanes are zero.
        pub component: Option<u8>,
        /// The time before which the track gives no value: the first key of a discrete track or of
        /// a timeline's action, and otherwise zero.
        pub from: Time,
        /// Whether the track holds its latest key instead of interpolating. The crowd's
        /// `DiscretePolicy` says how such a track blends.
        pub discrete: bool,
        /// Whether the values are angles in radians. All tracks of that number then blend the
        /// short way round from its rest value, to a result from 0 to 2π.
        pub is_angle: bool,
        /// Whether a player starts from the value that the property has, and reaches the track's
        /// own at its clip's [`capture`](crate::clips::Links::capture) time.
        pub captures: bool,
    }

    /// Value tracks that share their segments.
    ///
    /// At `offset` in the key section lie the [`Segment`]s, and then for each segment a [`Cubic`]
    /// for each track.
    pub struct Bundle {
        /// The tracks, at least one. A component that has a track of its own is driven by no other
        /// track of the clip.
        pub tracks: Vec<ValueTrack>,
        /// The number of segments, at least one.
        pub segments: u32,
        /// Where the segments start in the key section, a multiple of [`ALIGNMENT`].
        pub offset: u64,
    }
}

/// An interval of a clip, up to but excluding the start of the next. The first starts at zero, and
/// the last includes the clip's end.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Segment {
    /// The start, in time units.
    pub start: i64,
    /// The scale of the polynomials' variable: u = (time − start) × `per_unit`.
    pub per_unit: f64,
}

/// The coefficients of 1, u, u² and u³. A rotation is normalised after it is evaluated.
pub type Cubic = [Row; 4];

impl Bundle {
    /// The size of the segments and polynomials in the key section.
    pub fn key_bytes(&self) -> u64 {
        let per_segment =
            size_of::<Segment>() as u64 + self.tracks.len() as u64 * size_of::<Cubic>() as u64;
        per_segment.saturating_mul(self.segments.into())
    }

    pub(crate) fn stored_bytes(&self) -> usize {
        let track = |track: &ValueTrack| {
            size_of::<ArchivedValueTrack>() + track.path.len().next_multiple_of(ALIGNMENT)
        };
        size_of::<ArchivedBundle>()
            + self.tracks.iter().map(track).sum::<usize>()
            + self.key_bytes() as usize
    }
}
