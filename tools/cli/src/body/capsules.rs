//! How thick each bone is, and which bones make one shape. Lengths are shares of the body's size.

use std::collections::BTreeMap;

use glam::Vec3;

use super::anatomy::Anatomy;
use super::{Ball, Part, Pose, facing, position, scale};

const TRUNK_RADIUS: f32 = 0.058;
const HEAD_RADIUS: f32 = 0.056;
/// The radius of a joint with a whole body's length beyond it. It falls with the square root.
const LIMB_RADIUS: f32 = 0.055;
const LEAST_RADIUS: f32 = 0.005;
/// A limb's first bones are the trunk's while they are less than this share of it, as a collar
/// bone is.
const GIRDLE: f32 = 0.24;

pub fn parts(anatomy: &Anatomy, rest: &Pose) -> Vec<Part> {
    let builder = CapsuleBuilder::new(anatomy, rest);
    // The parts, by the joint that each starts at.
    let mut parts = BTreeMap::new();
    for joint in anatomy.joints().filter(|&joint| !builder.is_in_head(joint)) {
        let Some(parent) = anatomy.parents[joint] else { continue };
        let limb = builder.limb_of[parent];
        let start = limb.or(anatomy.ancestors(joint).last());
        let side = limb.and_then(|limb| anatomy.sides[limb]);
        let part = parts.entry(start).or_insert(Part { side, capsules: Vec::new(), face: None });
        part.capsules.push([builder.ball(parent), builder.ball(joint)]);
        part.capsules.extend(builder.flank(joint));
        part.capsules.extend(builder.web(joint, parent));
        part.capsules.extend(builder.tip(joint, parent));
    }
    parts.into_values().chain(builder.head()).collect()
}

struct CapsuleBuilder<'a> {
    anatomy: &'a Anatomy,
    rest: &'a Pose,
    sided: bool,
    radii: Vec<f32>,
    /// For each joint of a limb, the shoulder or hip that the limb starts at.
    limb_of: Vec<Option<usize>>,
}

impl<'a> CapsuleBuilder<'a> {
    fn new(anatomy: &'a Anatomy, rest: &'a Pose) -> Self {
        let sided = anatomy.is_sided();
        let mut builder = Self { anatomy, rest, sided, radii: Vec::new(), limb_of: Vec::new() };
        let mut in_trunk = vec![false; rest.len()];
        for (limb, _) in
            anatomy.limbs(rest).filter(|&(it, _)| anatomy.reach[it] > 0.1 * anatomy.size)
        {
            anatomy
                .ancestors(limb)
                .for_each(|joint| in_trunk[joint] = anatomy.sides[joint].is_none());
        }
        for joint in anatomy.joints() {
            let inherited = anatomy.parents[joint].and_then(|parent| builder.limb_of[parent]);
            builder.limb_of.push(inherited.or(builder.starts_limb(joint).then_some(joint)));
            let radius =
                if in_trunk[joint] { TRUNK_RADIUS * anatomy.size } else { builder.taper(joint) };
            builder.radii.push(radius);
        }
        builder
    }

    fn distance(&self, a: usize, b: usize) -> f32 {
        position(self.rest, a).distance(position(self.rest, b))
    }

    fn starts_limb(&self, joint: usize) -> bool {
        let is_long = |child| self.distance(joint, child) > GIRDLE * self.anatomy.reach[joint];
        let top = self.anatomy.ancestors(joint).last().unwrap_or(joint);
        let from_middle = position(self.rest, joint) - position(self.rest, top);
        let is_far_out = from_middle.with_y(0.0).length() > 0.15 * self.anatomy.size;
        self.anatomy.is_outboard(joint, self.rest)
            && (is_far_out || self.anatomy.children(joint).any(is_long))
    }

    fn taper(&self, joint: usize) -> f32 {
        let Anatomy { reach, size, .. } = self.anatomy;
        // A chain that is all there is has no trunk to be thinner than.
        let boldness = if self.sided { 1.0 } else { 2.0 };
        let mut radius = boldness * LIMB_RADIUS * (reach[joint] * size).sqrt();
        if let Some(parent) = self.anatomy.parents[joint] {
            let above = self.radii[parent];
            radius = radius.max(0.7 * above.min(0.7 * boldness * LIMB_RADIUS * size)).min(above);
            if self.limb_of[parent].is_some() {
                // Fingers share the width of their hand.
                radius = radius.min(above / (self.anatomy.children(parent).count() as f32).sqrt());
            }
        }
        if Some(joint) == self.anatomy.head {
            radius = radius.min(0.5 * HEAD_RADIUS * size);
        }
        radius.max(LEAST_RADIUS * size)
    }

    fn ball(&self, joint: usize) -> Ball {
        self.ball_beside(joint, Vec3::ZERO, self.radii[joint])
    }

    /// A ball that rests `away` from a joint, in the model's axes.
    fn ball_beside(&self, joint: usize, away: Vec3, radius: f32) -> Ball {
        let offset = self.rest[joint].inverse().transform_vector3(away);
        let radius = radius / scale(self.rest, joint);
        // A joint that rests at no size cannot be measured against.
        if offset.is_finite() && radius.is_finite() {
            Ball { joint, offset, radius }
        } else {
            Ball { joint, offset: Vec3::ZERO, radius: LEAST_RADIUS * self.anatomy.size }
        }
    }

    /// Fills the trunk out from a shoulder to the spine below it.
    fn flank(&self, joint: usize) -> Option<[Ball; 2]> {
        let spine = self.anatomy.ancestors(joint).filter(|&it| self.anatomy.sides[it].is_none());
        let near =
            spine.take_while(|&it| self.distance(joint, it) < 0.2 * self.anatomy.size).last()?;
        (self.limb_of[joint] == Some(joint)).then(|| [self.ball(joint), self.ball(near)])
    }

    /// Joins a limb's branch to the one before it, which makes a palm or a sole.
    fn web(&self, joint: usize, parent: usize) -> Option<[Ball; 2]> {
        self.limb_of[parent]?;
        let sibling = self.anatomy.children(parent).take_while(|&it| it < joint).last()?;
        let is_near = self.distance(joint, sibling) < 0.12 * self.anatomy.size;
        is_near.then(|| [self.ball(sibling), self.ball(joint)])
    }

    /// Carries a chain on past its last joint, whose turning would not otherwise show.
    fn tip(&self, joint: usize, parent: usize) -> Option<[Ball; 2]> {
        if let Some(&[_, foot]) = self.anatomy.feet.iter().find(|[end, _]| *end == joint) {
            return Some([self.ball(joint), self.ball_beside(foot, Vec3::ZERO, self.radii[joint])]);
        }
        let bone = position(self.rest, joint) - position(self.rest, parent);
        let length = if self.sided { 0.045 * self.anatomy.size } else { bone.length() };
        let is_end = self.anatomy.reach[joint] == 0.0 && Some(joint) != self.anatomy.head;
        (is_end && (!self.sided || bone.length() > 2.0 * length)).then(|| {
            let away = bone.normalize_or_zero() * length;
            [self.ball(joint), self.ball_beside(joint, away, 0.8 * self.radii[joint])]
        })
    }

    fn is_in_head(&self, joint: usize) -> bool {
        self.anatomy.ancestors(joint).any(|above| Some(above) == self.anatomy.head)
    }

    /// The head: an egg, with its narrow end as the chin or, on four legs, as the snout.
    fn head(&self) -> Option<Part> {
        let joint = self.anatomy.head?;
        let ahead = facing(self.anatomy.limbs(self.rest), self.rest)?;
        let (radius, left) = (HEAD_RADIUS * self.anatomy.size, Vec3::Y.cross(ahead));
        let ball = |forward: f32, up: f32, across: f32, size: f32| {
            let away = radius * (forward * ahead + up * Vec3::Y + across * left);
            self.ball_beside(joint, away, size * radius)
        };
        let spine =
            position(self.rest, joint) - position(self.rest, self.anatomy.ancestors(joint).last()?);
        let (skull, chin, [forward, up]) = if spine.y > spine.dot(ahead) {
            (ball(0.1, 0.9, 0.0, 1.0), ball(0.28, 0.25, 0.0, 0.74), [0.86, 0.85])
        } else {
            (ball(0.3, 0.1, 0.0, 1.0), ball(1.9, -0.3, 0.0, 0.4), [1.0, 0.45])
        };
        let face = [-0.4, 0.4].map(|across| ball(forward, up, across, 0.2));
        Some(Part { side: None, capsules: vec![[skull, chin]], face: Some(face) })
    }
}
