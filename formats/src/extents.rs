//! What bounds are worked out from: where the skin lies round each joint, and how far each clip
//! takes each channel.
//!
//! A clip has a *row* of ranges: three for each of the [`turning`](Extents::turning) joints, then
//! one for each scalar channel and each morph channel. Each range holds zero, which is rest. A
//! clip with a reference pose has a second row, of its differences from that.
//!
//! A rotation's three numbers are x/w, y/w and z/w of the quaternion that takes rest to it. A sum
//! of quaternions with positive weights lies, in these numbers, between its parts.
//!
//! The rows of all clips lie together after the last keys, so that opening reads none of them and
//! reading them touches no keys.

use crate::skeleton::Skeleton;

/// How far a range goes below zero and above it, as [levels](level).
pub type Range = [u8; 2];

/// The level of a range that has no end.
const ENDLESS: u8 = u8::MAX;
const TOP_LEVEL: f64 = (ENDLESS - 1) as f64;

stored! {
    /// The part that all clips share.
    #[derive(Default)]
    pub struct Extents {
        /// At most one for a joint.
        pub flesh: Vec<Flesh>,
        /// Whether `flesh` holds every vertex of every mesh.
        pub covers_skin: bool,
        /// The joints whose rotations have ranges. Any other is too short to be worth the bytes,
        /// and is taken to turn every way if it has a channel.
        pub turning: Vec<u32>,
        /// For each range of a row, the distance that its top level stands for.
        pub units: Vec<f32>,
    }

    /// The vertices that one joint has a say in.
    pub struct Flesh {
        /// `None` for those that only morph.
        pub joint: Option<u32>,
        /// Where they are in the joint's space, in the source's axes.
        pub extent: Extent,
        /// Morph channels, each with how it moves them at a weight of one.
        pub morphs: Vec<(u32, Extent)>,
    }

    /// A box, and a ball about the origin, that both hold some points.
    #[derive(Copy)]
    pub struct Extent {
        /// The box's lowest corner.
        pub low: [f32; 3],
        /// Its highest.
        pub high: [f32; 3],
        /// Of the ball.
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

/// What a [`level`] stands for.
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
