//! Where a model's meshes lie round its joints, which is all that bounds need of them.

use std::collections::BTreeMap;

use glam::{BVec3, DAffine3, DVec3};

use super::mesh::Mesh;

/// How far the vertices reach from the joints that move them. Importers measure it.
///
/// ```
/// use throng_bake::glam::DVec3;
/// use throng_bake::model::{Joint, Model, Transform};
///
/// let mut door = Model::default();
/// door.joints.push(Joint::new("hinge", None, Transform::IDENTITY));
/// for corner in [DVec3::ZERO, DVec3::new(0.9, 2.0, 0.05)] {
///     door.body.add_vertex(Some(0), corner);
/// }
/// assert!(door.body.is_measured());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    /// The bounds of each joint's vertices. `None` is for those that no joint moves.
    pub(crate) joints: BTreeMap<Option<usize>, JointBounds>,
    /// Whether some mesh could not be read.
    pub(crate) is_partial: bool,
    /// The meshes themselves, which only the editor's imports keep.
    #[doc(hidden)]
    pub meshes: Vec<Mesh>,
}

/// The bounds of the vertices that one joint has weight in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct JointBounds {
    pub(crate) extent: Extent,
    /// How far morph targets move those vertices, by morph set and target.
    pub(crate) morphs: BTreeMap<(usize, usize), Extent>,
}

/// A box, and a sphere about the origin, that both hold some points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub(crate) low: DVec3,
    pub(crate) high: DVec3,
    pub(crate) radius: f64,
}

impl Body {
    /// Notes a vertex that a joint has any weight in, by its place in that joint's space: for a
    /// skin, after the inverse bind matrix. With no joint, it is in model space.
    pub fn add_vertex(&mut self, joint: Option<usize>, position: DVec3) {
        self.bounds_at(joint, position).extent.include(position);
    }

    /// Notes how far a morph set's target, at a weight of one, moves a vertex that has been added.
    pub fn add_morph(&mut self, joint: Option<usize>, target: (usize, usize), offset: DVec3) {
        let morphs = &mut self.bounds_at(joint, DVec3::ZERO).morphs;
        morphs.entry(target).or_insert(Extent::of(DVec3::ZERO)).include(offset);
    }

    /// Whether there are meshes, and all of them were read.
    pub fn is_measured(&self) -> bool {
        !self.is_partial && !self.joints.is_empty()
    }

    /// Hands each joint's vertices to another joint, with the transform into that one's space.
    pub(crate) fn rebind(&mut self, heir: impl Fn(usize) -> (Option<usize>, DAffine3)) {
        for (joint, transform) in self.meshes.iter_mut().flat_map(|mesh| &mut mesh.bindings) {
            let (heir, to_heir) = joint.map_or((None, DAffine3::IDENTITY), &heir);
            (*joint, *transform) = (heir, to_heir * *transform);
        }
        for (joint, bounds) in std::mem::take(&mut self.joints) {
            let (heir, transform) = joint.map_or((None, DAffine3::IDENTITY), &heir);
            let extent = bounds.extent.transformed(transform);
            let inherited = self.bounds_at(heir, extent.low);
            inherited.extent.merge(extent);
            for (target, offsets) in bounds.morphs {
                let offsets = offsets.transformed(DAffine3::from_mat3(transform.matrix3));
                inherited.morphs.entry(target).or_insert(offsets).merge(offsets);
            }
        }
    }

    /// Multiplies every length by a positive factor.
    pub(crate) fn scale(&mut self, factor: f64) {
        for (_, transform) in self.meshes.iter_mut().flat_map(|mesh| &mut mesh.bindings) {
            *transform = DAffine3::from_scale(DVec3::splat(factor)) * *transform;
        }
        for bounds in self.joints.values_mut() {
            for Extent { low, high, radius } in
                bounds.morphs.values_mut().chain([&mut bounds.extent])
            {
                (*low, *high, *radius) = (*low * factor, *high * factor, *radius * factor);
            }
        }
    }

    /// A copy without morph targets, for a model that has other morph sets.
    pub(crate) fn without_morphs(&self) -> Self {
        let mut body = self.clone();
        for bounds in body.joints.values_mut() {
            body.is_partial |= !std::mem::take(&mut bounds.morphs).is_empty();
        }
        body
    }

    /// A joint's bounds. New ones start as a box at `seed`, with no radius.
    fn bounds_at(&mut self, joint: Option<usize>, seed: DVec3) -> &mut JointBounds {
        let extent = Extent { low: seed, high: seed, radius: 0.0 };
        self.joints.entry(joint).or_insert(JointBounds { extent, morphs: BTreeMap::new() })
    }
}

impl Extent {
    fn of(point: DVec3) -> Self {
        let radius = if point.is_finite() { point.length() } else { f64::INFINITY };
        Self { low: point, high: point, radius }
    }

    fn include(&mut self, point: DVec3) {
        self.merge(Self::of(point));
    }

    fn merge(&mut self, other: Self) {
        self.low = self.low.min(other.low);
        self.high = self.high.max(other.high);
        self.radius = self.radius.max(other.radius);
    }

    fn transformed(self, transform: DAffine3) -> Self {
        if transform == DAffine3::IDENTITY {
            return self;
        }
        let corner = |index: usize| {
            let is_high = BVec3::from([1, 2, 4].map(|bit| index & bit != 0));
            transform.transform_point3(DVec3::select(is_high, self.high, self.low))
        };
        let mut moved = Self::of(corner(0));
        (1..8).for_each(|index| moved.include(corner(index)));
        moved
    }
}
