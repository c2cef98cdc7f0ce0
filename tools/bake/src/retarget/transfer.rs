//! Turning poses of the source into poses of the rig.
//!
//! Each joint turns in model space as its leader has turned from rest, so neither the joints'
//! local axes nor any extra joints between them matter.

use glam::{DAffine3, DQuat, DVec3};

use super::alignment;
use super::humanoid::Part;
use super::model_pose::ModelPose;
use super::pairing::Pairing;
use super::space::Space;
use crate::model::{Keyable, Model, Transform, orientation_of};

pub(super) struct Transfer<'a> {
    rig: &'a Model,
    pub(super) space: Space,
    /// The rest poses of the source and of the rig.
    rests: [ModelPose; 2],
    /// How each joint of the rig follows its leader, if it has one.
    links: Vec<Option<Link>>,
}

/// How a joint follows its leader.
struct Link {
    leader: usize,
    /// The joint's orientation in its leader's axes.
    relative: DQuat,
    travel: Travel,
}

/// Where a joint's translation comes from.
#[derive(Clone, Copy, PartialEq)]
enum Travel {
    /// The joint keeps its rest translation, as a bone of the body does.
    None,
    /// The joint copies its leader's slide within its parent, as a prop or a lip does.
    Slide,
    /// The joint follows its leader's movement through model space, from this point.
    From(DVec3),
    /// The joint moves so as to put the legs where the source's are.
    Hips,
}

impl<'a> Transfer<'a> {
    pub(super) fn new(
        source: &Model,
        neutral: Vec<Transform>,
        rig: &'a Model,
        pairing: &Pairing,
    ) -> Self {
        let rests = [ModelPose::new(source, neutral), ModelPose::new(rig, rig.rest_pose().joints)];
        let space = Space::new(source, rig, pairing, &rests);
        let swings = alignment::swings(source, rig, pairing, &space, &rests);
        let [theirs, ours] = &rests;
        let hips = pairing.pair_of(Part::Hips).map(|(hips, _)| hips);

        let link = |joint: usize, leader: usize| {
            let on_body = hips.is_some_and(|hips| rig.is_below(joint, hips));
            let travel = match pairing.parts[joint] {
                Some(Part::Hips) if hips == Some(joint) && space.legs.is_some() => Travel::Hips,
                Some(Part::Root) => Travel::From(theirs.position(leader)),
                Some(_) if on_body => Travel::None,
                // Such as a foot that hangs from the root, for an IK solver to reach.
                Some(_) => Travel::From(theirs.position(leader) + space.stance.lift),
                None if pairing.led_ancestor(rig, joint).is_some() => Travel::Slide,
                None => Travel::From(theirs.position(leader)),
            };
            let their_rest = space.turn * theirs.orientation(leader);
            let relative = their_rest.conjugate() * swings[joint] * ours.orientation(joint);
            Link { leader, relative, travel }
        };
        let leaders = pairing.leaders.iter().enumerate();
        let links = leaders.map(|(joint, leader)| Some(link(joint, (*leader)?))).collect();
        Self { rig, space, rests, links }
    }

    /// Whether a joint of the rig can leave its rest translation.
    pub(super) fn translates(&self, joint: usize) -> bool {
        self.links[joint].as_ref().is_some_and(|link| link.travel != Travel::None)
    }

    /// The rig's local transforms for a pose of the source.
    pub(super) fn pose(&self, source: &ModelPose) -> Vec<Transform> {
        let mut locals = self.rests[1].locals.clone();
        let mut placed: Vec<DAffine3> = Vec::with_capacity(locals.len());
        for (index, (joint, local)) in self.rig.joints.iter().zip(&mut locals).enumerate() {
            let base = joint.base(joint.parent.map(|parent| &placed[parent]));
            if let Some(link) = &self.links[index] {
                let orientation = self.space.turn * source.orientation(link.leader) * link.relative;
                local.rotation =
                    (orientation_of(base.matrix3).conjugate() * orientation).normalized();
                let position = self.position(index, link, source, &base, orientation);
                if let Some((position, to_local)) = position.zip(base.matrix3.try_inverse()) {
                    local.translation = to_local * (position - base.translation);
                }
            }
            placed.push(base * local.to_affine());
        }
        locals
    }

    /// Where a joint goes in model space, unless its parent decides that.
    fn position(
        &self,
        joint: usize,
        link: &Link,
        source: &ModelPose,
        base: &DAffine3,
        orientation: DQuat,
    ) -> Option<DVec3> {
        let ([theirs, ours], space, leader) = (&self.rests, &self.space, link.leader);
        Some(match link.travel {
            Travel::None => return None,
            Travel::Slide => {
                let slide = source.locals[leader].translation - theirs.locals[leader].translation;
                base.transform_point3(ours.locals[joint].translation)
                    + space.carry(source.bases[leader].transform_vector3(slide))
            }
            Travel::From(start) => {
                ours.position(joint) + space.carry(source.position(leader) - start)
            }
            Travel::Hips => {
                let [their_legs, our_legs] = space.legs.as_ref()?;
                let stride =
                    their_legs.pivot(source) - (their_legs.footing(theirs) + space.stance.lift);
                let turned = orientation * ours.orientation(joint).conjugate();
                let from_pivot = turned * (ours.position(joint) - our_legs.pivot(ours));
                our_legs.footing(ours) + space.carry(stride) + from_pivot
            }
        })
    }
}
