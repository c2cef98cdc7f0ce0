//! The data that bounds are computed from: the extent of the skin around each joint, and the range
//! of each channel in each clip.
//!
//! A clip has a *row* of ranges: three for each of the [`turning`](Extents::turning) joints, then
//! one for each scalar channel and each morph channel. Each range includes zero, which is rest.
//! A clip with a reference pose has a second row, of its differences from that.
//!
//! A rotation's three numbers are x/w, y/w and z/w of the quaternion that takes rest to it. In
//! these numbers, a blend of quaternions with positive weights stays within the range of its
//! inputs.
//!
//! The rows of all clips lie together after the last keys, so that opening reads none of them and
//! reading them touches no keys.

use crate::skeleton::Skeleton;

/// How far a range goes below zero and above it, as [levels](level).
pub type Range = [u8; 2];

/// The level of an unbounded range.
const ENDLESS: u8 = u8::MAX;
const TOP_LEVEL: f64 = (ENDLESS - 1) as f64;

stored! {
    /// The data for bounds that all clips share.
    #[derive(Default)]
    pub struct Extents {
        /// The extent of each joint's vertices, sorted by joint, with at most one entry for each.
        pub bone_bounds: Vec<BoneBounds>,
        /// Whether `bone_bounds` holds every vertex of every mesh.
        pub covers_skin: bool,
        /// The joints whose rotations have ranges, in rising order. The other joints move too
        /// little skin to be worth the bytes, so one that is animated is assumed to turn every way.
        pub turning: Vec<u32>,
        /// For each range of a row, the distance that its top level stands for.
        pub units: Vec<f32>,
    }

    /// The extent of the vertices that one joint has any weight in.
    pub struct BoneBounds {
        /// The joint, or `None` for vertices that only morph targets move.
        pub joint: Option<u32>,
        /// Where the vertices lie in the joint's space, in the source's axes.
        pub extent: Extent,
        /// Morph channels in rising order, each with the extent of its offsets at a weight of one.
        pub morphs: Vec<(u32, Extent)>,
    }

    /// A box, and a sphere about the origin, that each contain a set of points.
    #[derive(Copy)]
    pub struct Extent {
        /// The box's lowest corner.
        pub low: [f32; 3],
        /// The box's highest corner.
        pub high: [f32; 3],
        /// The sphere's radius.
        pub radius: f32,
    }
}

/// The lowest level that stands for `distance` or more. Levels are closest near zero, where most
/// ranges end.
pub fn level(distance: f64, unit: f32) -> u8 {
    match distance {
        0.0 => 0,
        _ if distance <= unit.into() => {
            ((distance / f64::from(unit)).sqrt() * TOP_LEVEL).ceil() as u8
        }
        _ => ENDLESS,
    }
}

/// The distance that a [`level`] stands for.
pub fn distance(level: u8, unit: f32) -> f64 {
    let share = f64::from(level) / TOP_LEVEL;
    if level == ENDLESS { f64::INFINITY } else { f64::from(unit) * share * share }
}

impl Extents {
    /// How many ranges a row has.
    pub fn ranges(&self, skeleton: &Skeleton) -> usize {
        3 * self.turning.len() + skeleton.scalar_channels as usize + skeleton.morph_channels()
    }

    /// The size of one row.
    pub fn row_bytes(&self) -> usize {
        self.units.len() * size_of::<Range>()
    }
}
