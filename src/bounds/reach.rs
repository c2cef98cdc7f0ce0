//! How far a rig can reach in one direction.
//!
//! A point `p` of a joint with the model transform `(M, t)` reaches `d · t + (Mᵀd) · p` along `d`.
//! So going down the hierarchy, it is enough to keep the most that `d · t` can be, and a [`Cone`]
//! that holds every `Mᵀd`. Each part of a local transform raises the one or widens the other.
//! Turning about the cone's own axis widens nothing, so a knee's swing costs no width.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};
use throng_formats::extents::{BoneBounds, Extent};
use throng_formats::skeleton::{Joint, Matrix3x4, Skeleton};

use super::bodies::{Bodies, LocalRanges};
use super::ranges::{Ranges, RotationRange, ValueRange};

/// Quaternions with a dot product under this might be rounded into opposite hemispheres.
const LEAST_DOT: f64 = 1e-3;

/// A rig with a set of local transforms for each joint.
pub(super) struct Rig {
    bones: Vec<Bone>,
    /// The bounds of the skin, each with the joint that carries it.
    solids: Vec<(Option<usize>, Solid)>,
}

struct Bone {
    parent: Option<usize>,
    offset: Option<Matrix3x4>,
    translation: Solid,
    /// `None` if it turns any way.
    swing: Option<Swing>,
    scale: [ValueRange; 3],
}

/// Points that are all within some corners, and within a distance of the origin.
struct Solid {
    corners: [DVec3; 8],
    radius: f64,
}

/// The rotations `middle · (g, 1)` for a `g` within some corners, and then by up to `added` more.
struct Swing {
    middle: DQuat,
    corners: [DVec3; 8],
    added: f64,
}

/// The vectors within an angle of a unit axis, with some range of lengths.
#[derive(Clone, Copy)]
struct Cone {
    axis: DVec3,
    angle: f64,
    length: ValueRange,
}

impl Rig {
    pub(super) fn new(skeleton: &Skeleton, ranges: &Ranges, bodies: &Bodies<'_>) -> Self {
        let extents = &skeleton.extents;
        let unranged = |joint: &Joint| {
            joint.channels.rotation.map_or_else(RotationRange::default, |_| RotationRange::FREE)
        };
        let mut turns = Vec::from_iter(skeleton.joints.iter().map(unranged));
        for (&joint, &turn) in extents.turning.iter().zip(&ranges.turns) {
            turns[joint as usize] = turn;
        }
        let locals = skeleton
            .joints
            .iter()
            .zip(turns)
            .map(|(joint, turn)| local_ranges(joint, turn, ranges));
        let (mut locals, mut morphs) =
            (Vec::from_iter(locals), ranges.numbers[skeleton.scalar_channels as usize..].to_vec());
        bodies.widen(&mut locals, &mut morphs);

        let rests = skeleton.morph_sets.iter().flat_map(|set| &set.rest);
        let morphs = rests.zip(morphs);
        let weights = Vec::from_iter(morphs.map(|(&rest, range)| range.plus(ValueRange::at(rest))));
        let mut solids = Vec::from_iter(extents.bone_bounds.iter().map(|bone_bounds| {
            let joint = bone_bounds.joint.map(|joint| joint as usize);
            let turn =
                joint.map_or(DQuat::IDENTITY, |it| DQuat::from_array(skeleton.joints[it].turn));
            (joint, Solid::of_bone(bone_bounds, &weights, turn.conjugate()))
        }));
        if !extents.covers_skin {
            let origin = |joint| (Some(joint), Solid::of_box([ValueRange::default(); 3]));
            solids.extend((0..skeleton.joints.len()).map(origin));
        }
        Self {
            bones: skeleton
                .joints
                .iter()
                .zip(locals)
                .map(|(joint, local)| Bone::new(joint, local))
                .collect(),
            solids,
        }
    }

    /// An upper bound on how far any point gets along a unit vector. Zero if there are no points.
    pub(super) fn reach(&self, direction: DVec3) -> f64 {
        let model = (0.0, Cone { axis: direction, angle: 0.0, length: ValueRange::at(1.0) });
        let mut reached: Vec<(f64, Cone)> = Vec::with_capacity(self.bones.len());
        for bone in &self.bones {
            let (mut reach, mut cone) = bone.parent.map_or(model, |parent| reached[parent]);
            if let Some(rows) = &bone.offset {
                let number = |row: usize, column: usize| f64::from(rows[4 * row + column]);
                let row = |row| DVec3::from([0, 1, 2].map(|column| number(row, column)));
                reach +=
                    cone.reach(&Solid::of_box([0, 1, 2].map(|row| ValueRange::at(number(row, 3)))));
                cone = cone.mapped(DMat3::from_cols(row(0), row(1), row(2)));
            }
            reach += cone.reach(&bone.translation);
            reached.push((reach, cone.swung(bone.swing.as_ref()).scaled(bone.scale)));
        }
        let reaches = self.solids.iter().map(|(joint, solid)| {
            let (reach, cone) = joint.map_or(model, |joint| reached[joint]);
            reach + cone.reach(solid)
        });
        let or_unbounded = |reach: f64| if reach.is_nan() { f64::INFINITY } else { reach };
        reaches.map(or_unbounded).reduce(f64::max).unwrap_or(0.0)
    }
}

fn local_ranges(joint: &Joint, turn: RotationRange, ranges: &Ranges) -> LocalRanges {
    let vector = |rest: [f32; 3], first: Option<u32>| {
        [0, 1, 2].map(|axis| {
            let moves = first.map(|first| ranges.numbers[first as usize + axis]);
            ValueRange::at(rest[axis]).plus(moves.unwrap_or_default())
        })
    };
    LocalRanges {
        translation: vector(joint.translation, joint.channels.translation),
        turn,
        scale: vector(joint.scale, joint.channels.scale),
    }
}

impl Bone {
    fn new(joint: &Joint, LocalRanges { translation, turn, scale }: LocalRanges) -> Self {
        Self {
            parent: joint.parent.map(|parent| parent as usize),
            offset: joint.offset,
            translation: Solid::of_box(translation),
            swing: Swing::new(DQuat::from_array(joint.rotation.map(f64::from)), turn),
            scale,
        }
    }
}

fn corners(sides: [ValueRange; 3]) -> [DVec3; 8] {
    let end = |corner: usize, axis: usize| [sides[axis].low, sides[axis].high][corner >> axis & 1];
    std::array::from_fn(|corner| DVec3::from([0, 1, 2].map(|axis| end(corner, axis))))
}

impl Solid {
    fn of_box(sides: [ValueRange; 3]) -> Self {
        Self { corners: corners(sides), radius: DVec3::from(sides.map(ValueRange::size)).length() }
    }

    /// A bone's bounds with its morphs at any of these weights, in the joint's stored axes.
    fn of_bone(bone_bounds: &BoneBounds, weights: &[ValueRange], turn: DQuat) -> Self {
        let side =
            |extent: &Extent, axis: usize| ValueRange::new(extent.low[axis], extent.high[axis]);
        let mut sides = [0, 1, 2].map(|axis| side(&bone_bounds.extent, axis));
        let mut radius = f64::from(bone_bounds.extent.radius);
        for (channel, offsets) in &bone_bounds.morphs {
            let weight = weights[*channel as usize];
            for axis in 0..3 {
                let offset = side(offsets, axis);
                sides[axis] =
                    sides[axis].plus(offset.times(weight.low).hull(offset.times(weight.high)));
            }
            radius += weight.size() * f64::from(offsets.radius);
        }
        Self { corners: corners(sides).map(|corner| turn * corner), radius }
    }
}

impl Swing {
    fn new(rest: DQuat, RotationRange { blended, added }: RotationRange) -> Option<Self> {
        // Every side holds zero, so the least product of two of its numbers is that of its ends.
        let least_dot = 1.0 + blended.iter().map(|side| side.low * side.high).sum::<f64>();
        (least_dot > LEAST_DOT).then(|| {
            let rotation = |g: DVec3| DQuat::from_vec4(g.extend(1.0));
            let halfway = |side: ValueRange| libm::atan(side.low).midpoint(libm::atan(side.high));
            let middle = rotation(blended.map(halfway).map(libm::tan).into());
            // Straight lines stay straight in the numbers about another rotation, since no w is zero.
            let about_middle = corners(blended).map(|g| middle.conjugate() * rotation(g));
            let corners = about_middle.map(|corner| corner.xyz() / corner.w);
            Self { middle: (rest * middle).normalize(), corners, added }
        })
    }
}

impl Cone {
    /// An upper bound on the dot product of any of the cone's vectors with any of a solid's points.
    fn reach(&self, solid: &Solid) -> f64 {
        let (sin, cos) = libm::sincos(self.angle.min(PI));
        let of_corner = |&corner: &DVec3| {
            let (along, length) = (self.axis.dot(corner), corner.length());
            // The nearest vector points straight at it, or else lies on the cone's edge.
            let is_inside = along >= cos * length;
            if is_inside { length } else { along * cos + self.axis.cross(corner).length() * sin }
        };
        let furthest = solid.corners.iter().map(of_corner).fold(f64::NEG_INFINITY, f64::max);
        let is_finite = solid.corners.iter().all(|corner| corner.is_finite());
        self.length.times(if is_finite { furthest.min(solid.radius) } else { f64::INFINITY }).high
    }

    /// The cone after any rotation of a swing.
    ///
    /// `(g, 1)` moves a unit vector by an angle whose half has a tangent of at most `|g × vector|`,
    /// which is convex in `g` and so is largest at a corner.
    fn swung(self, swing: Option<&Swing>) -> Self {
        let Some(swing) = swing else { return Self { angle: PI, ..self } };
        let axis = swing.middle.conjugate() * self.axis;
        let tangent = swing.corners.iter().map(|g| g.cross(axis).length()).fold(0.0, f64::max);
        Self { axis, angle: self.angle + 2.0 * libm::atan(tangent) + swing.added, ..self }
    }

    /// The cone after any scale in a range.
    ///
    /// Any of the scales is the middle one, times another that is within some share of 1 on each
    /// axis. That second one turns a vector by an angle whose sine is at most the share.
    fn scaled(self, scale: [ValueRange; 3]) -> Self {
        let middle = DVec3::from(scale.map(|side| side.low.midpoint(side.high)));
        let spread = DVec3::from(scale.map(|side| (side.high - side.low) / 2.0));
        let (least, most) =
            ((middle.abs() - spread).min_element(), (middle.abs() + spread).max_element());
        let length = ValueRange::new(self.length.low * least.max(0.0), self.length.high * most);
        if least <= 0.0 {
            return Self { angle: PI, length, ..self };
        }
        let cone = self.mapped(DMat3::from_diagonal(middle));
        Self {
            angle: cone.angle + libm::asin((spread / middle.abs()).max_element()),
            length,
            ..cone
        }
    }

    /// The cone after a linear map.
    ///
    /// A matrix stretches by the roots of the eigenvalues of `MᵀM`, which lie in its Gershgorin
    /// discs. By Wielandt's inequality, it multiplies the tangent of a half angle by at most the
    /// ratio of the most stretch to the least.
    fn mapped(self, matrix: DMat3) -> Self {
        let square = matrix.transpose() * matrix;
        let sums = DVec3::from([0, 1, 2].map(|axis| square.col(axis).abs().element_sum()));
        let least = (2.0 * square.diagonal() - sums).min_element().max(0.0).sqrt();
        let most = sums.max_element().sqrt();
        let length = ValueRange::new(self.length.low * least, self.length.high * most);
        match (matrix * self.axis).try_normalize().filter(|_| least > 0.0 && self.angle < PI) {
            Some(axis) => {
                let angle = 2.0 * libm::atan(most / least * libm::tan(self.angle / 2.0));
                Self { axis, angle, length }
            }
            None => Self { angle: PI, length, ..self },
        }
    }
}
