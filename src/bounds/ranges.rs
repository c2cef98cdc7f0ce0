//! The local transforms that some part of a blend can give.
//!
//! **Scalars** are differences from rest, and the pose pass takes their weighted sum. Interval
//! arithmetic follows that exactly.
//!
//! **Blended rotations** are `rest · (g, 1)`, normalised, for a `g` in a box. If every two such
//! quaternions have a positive dot product, `1 + g · g′ > 0`, the pose pass never flips one to join
//! another's hemisphere. A sum with positive weights then has a `g` that is a mean of theirs, and
//! is in the box. Otherwise, or with a weight outside 0 to 1, the joint is taken to turn any way.
//!
//! **Added rotations** follow. A weight `t` up to 1 of the difference `(g, 1)` is `(s · g, 1)` for an
//! `s ≤ t`, which turns by `2 atan(s |g|) ≤ 2 t |g|`. The angles of a product at most add up.

use glam::DVec3;
use throng_formats::extents;
use throng_formats::filters::Filters;
use throng_formats::skeleton::Skeleton;

use crate::archive::Archive;

/// The numbers from one to another.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ValueRange {
    pub(super) low: f64,
    pub(super) high: f64,
}

impl ValueRange {
    const UNBOUNDED: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub(super) fn new(low: impl Into<f64>, high: impl Into<f64>) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    pub(super) fn at(number: impl Into<f64> + Copy) -> Self {
        Self::new(number, number)
    }

    pub(super) fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high)
    }

    pub(super) fn times(self, factor: f64) -> Self {
        if factor == 0.0 {
            return Self::default();
        }
        Self::at(self.low * factor).hull(Self::at(self.high * factor))
    }

    /// The largest magnitude in it.
    pub(super) fn size(self) -> f64 {
        self.high.max(-self.low)
    }
}

/// How one joint can turn from rest.
#[derive(Clone, Copy, Default)]
pub(super) struct RotationRange {
    /// The box of the blended rotation's `g`.
    pub(super) blended: [ValueRange; 3],
    /// The most, in radians, that additives turn it further.
    pub(super) added: f64,
}

impl RotationRange {
    pub(super) const FREE: Self = Self { blended: [ValueRange::UNBOUNDED; 3], added: 0.0 };

    fn hull(self, other: Self, added: f64) -> Self {
        Self { blended: [0, 1, 2].map(|axis| self.blended[axis].hull(other.blended[axis])), added }
    }

    fn blends(self) -> bool {
        self.blended != [ValueRange::default(); 3]
    }

    fn times(self, weight: f64) -> Self {
        if weight == 0.0 {
            Self::default()
        } else if self.blends() && !(0.0..=1.0).contains(&weight)
            || self.added > 0.0 && weight.abs() > 1.0
        {
            Self::FREE
        } else {
            Self { added: self.added * weight.abs(), ..self }
        }
    }
}

/// A convex set of local transforms for each joint, which always includes rest.
#[derive(Clone)]
pub(super) struct Ranges {
    /// The rotations of the joints that [have ranges](extents::Extents::turning).
    pub(super) turns: Vec<RotationRange>,
    /// The scalar channels, and then the morph channels.
    pub(super) numbers: Vec<ValueRange>,
}

impl Ranges {
    pub(super) fn at_rest(skeleton: &Skeleton) -> Self {
        let turns = skeleton.extents.turning.len();
        Self {
            turns: vec![RotationRange::default(); turns],
            numbers: vec![ValueRange::default(); skeleton.extents.units.len() - 3 * turns],
        }
    }

    /// The ranges of clips whose weights sum to at most 1, and which all blend or are all `additive`.
    pub(super) fn of_clips(
        archive: &Archive,
        clips: impl IntoIterator<Item = u32>,
        additive: bool,
    ) -> Self {
        let mut ranges = Self::at_rest(archive.skeleton());
        clips.into_iter().for_each(|clip| ranges.include(&Self::of_clip(archive, clip, additive)));
        ranges
    }

    fn of_clip(archive: &Archive, clip: u32, additive: bool) -> Self {
        let (clip, extents) = (archive.stored_clip(clip), &archive.skeleton().extents);
        let row = usize::from(additive && clip.reference().is_some());
        let bytes = &archive.key_section()[clip.ranges as usize + row * extents.row_bytes()..];
        let decode = |(&[below, above], &unit): (&extents::Range, &f32)| {
            ValueRange::new(-extents::distance(below, unit), extents::distance(above, unit))
        };
        let mut turns: Vec<_> =
            bytes.as_chunks().0.iter().zip(&extents.units).map(decode).collect();
        let numbers = turns.split_off(3 * extents.turning.len());
        let turn = |&blended: &[ValueRange; 3]| {
            if additive {
                let added = 2.0 * DVec3::from(blended.map(ValueRange::size)).length();
                RotationRange { added, ..RotationRange::default() }
            } else {
                RotationRange { blended, added: 0.0 }
            }
        };
        Self { turns: turns.as_chunks().0.iter().map(turn).collect(), numbers }
    }

    /// Widens the ranges to allow for `other` instead, in whole or in part.
    pub(super) fn include(&mut self, other: &Self) {
        self.combine(other, f64::max, ValueRange::hull);
    }

    /// Widens the ranges to allow for `other` on top. Blend weights must still sum to at most 1.
    pub(super) fn add(&mut self, other: &Self) {
        self.combine(other, |ours, theirs| ours + theirs, ValueRange::plus);
    }

    /// The ranges scaled by a weight for each of the filters' classes.
    pub(super) fn weighted(&self, classes: &Classes, weight: impl Fn(usize) -> f64) -> Self {
        let turns = self.turns.iter().zip(&classes.turns);
        let numbers = self.numbers.iter().zip(&classes.numbers);
        Self {
            turns: turns.map(|(turn, &class)| turn.times(weight(class))).collect(),
            numbers: numbers.map(|(number, &class)| number.times(weight(class))).collect(),
        }
    }

    /// Lets every joint that turns at all turn any way.
    pub(super) fn free_rotations(&mut self) {
        let moving = self.turns.iter_mut().filter(|turn| turn.blends() || turn.added > 0.0);
        moving.for_each(|turn| *turn = RotationRange::FREE);
    }

    fn combine(
        &mut self,
        other: &Self,
        angles: impl Fn(f64, f64) -> f64,
        numbers: impl Fn(ValueRange, ValueRange) -> ValueRange,
    ) {
        for (ours, &theirs) in self.turns.iter_mut().zip(&other.turns) {
            *ours = ours.hull(theirs, angles(ours.added, theirs.added));
        }
        for (ours, &theirs) in self.numbers.iter_mut().zip(&other.numbers) {
            *ours = numbers(*ours, theirs);
        }
    }
}

/// The filters' class for each part of some [`Ranges`].
pub(super) struct Classes {
    turns: Vec<usize>,
    numbers: Vec<usize>,
}

impl Classes {
    pub(super) fn new(skeleton: &Skeleton, filters: &Filters) -> Self {
        let class = |of: &[u16], index: usize| of.get(index).map_or(0, |&class| class.into());
        let mut numbers = vec![0; skeleton.scalar_channels as usize];
        for (index, joint) in skeleton.joints.iter().enumerate() {
            for first in [joint.channels.translation, joint.channels.scale].into_iter().flatten() {
                numbers[first as usize..][..3].fill(class(&filters.joints, index));
            }
        }
        numbers.extend((0..skeleton.morph_channels()).map(|index| class(&filters.morphs, index)));
        let turning = skeleton.extents.turning.iter();
        Self {
            turns: turning.map(|&joint| class(&filters.joints, joint as usize)).collect(),
            numbers,
        }
    }
}
