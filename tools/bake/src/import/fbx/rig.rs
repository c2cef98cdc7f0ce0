//! The joints, and where each one's local transform comes from.

use super::inherit::{self, Resolved};
use super::name_of;
use super::selection::Selection;
use super::series::Series;
use super::space::Space;
use super::takes::Take;
use crate::Diagnostic;
use crate::import::names;
use crate::import::tree::{self, FromNodes, Placed};
use crate::model::{Joint, Transform};

/// A scale that changes by no more than this is only being rounded.
const STILL: f64 = 1e-6;

pub(super) struct Rig<'a> {
    selection: &'a Selection<'a>,
    space: Space,
    /// A link for each member, and then the links that undo a scale.
    links: Vec<Link>,
    joints: FromNodes<Joint>,
}

/// A plain transform in the hierarchy: a member's, or half of one that would shear.
#[derive(Clone, Copy)]
struct Link {
    member: usize,
    step: Step,
    parent: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Whole,
    ToUnscaled,
    FromUnscaled,
}

impl<'a> Rig<'a> {
    pub(super) fn new(
        selection: &'a Selection<'a>,
        takes: &[Take],
        space: Space,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let members = &selection.members;
        let rest = inherit::rest_pose(selection);
        let poses = |member: usize| {
            takes.iter().flat_map(move |take| take.motion(member).values()).chain([&rest[member]])
        };
        let links = links(selection, |member| poses(member).any(Resolved::shears));

        let parents: Vec<_> = links.iter().map(|link| link.parent).collect();
        let mut joints = tree::fold(&parents, selection.wanted.iter().copied(), |index, above| {
            let link = links[index];
            let (member, local) = (&members[link.member], link.local(&rest[link.member], space));
            let is_still = |pose| link.local(pose, space).scale.abs_diff_eq(local.scale, STILL);
            let name = match link.parent {
                Some(parent) if link.step == Step::ToUnscaled => (!poses(link.member)
                    .all(is_still))
                .then(|| format!("{} (unscaled)", name_of(&members[parent].node.element))),
                _ => member.is_joint.then(|| name_of(&member.node.element)),
            };
            Ok(match name {
                Some(name) => Placed::Joint(Joint {
                    name,
                    alias: None,
                    parent: above.joint,
                    offset: above.offset,
                    rest: local,
                }),
                None => Placed::Scenery(local.to_affine()),
            })
        })?;
        // Meshes come last, so that a bone keeps a name that it shares with one.
        let mut is_mesh = vec![false; joints.items.len()];
        for (member, joint) in members.iter().zip(&joints.of_node) {
            if let Some(joint) = *joint {
                is_mesh[joint] = member.node.mesh.is_some();
            }
        }
        let mut named = Vec::from_iter(joints.items.iter_mut().map(|it| &mut it.name).enumerate());
        named.sort_by_key(|&(joint, _)| is_mesh[joint]);
        let (order, joint_names): (Vec<_>, Vec<_>) = named.into_iter().unzip();
        names::make_unique("joint", joint_names, |at| format!("joint {}", order[at]), warnings);
        Ok(Self { selection, space, links, joints })
    }

    pub(super) fn joint_of(&self, node: &ufbx::Node) -> Option<usize> {
        self.joints.of_node[self.selection.member_of(node)?]
    }

    /// Each joint's index, and its local transform through a take.
    pub(super) fn motions(&self, take: &Take) -> impl Iterator<Item = (usize, Series<Transform>)> {
        self.links.iter().zip(&self.joints.of_node).filter_map(|(link, &joint)| {
            let poses = take.motion(link.member).values();
            Some((joint?, Series::new(poses.len(), |at| link.local(&poses[at], self.space))))
        })
    }

    pub(super) fn into_joints(self) -> Vec<Joint> {
        self.joints.items
    }
}

fn links(selection: &Selection, shears: impl Fn(usize) -> bool) -> Vec<Link> {
    let members = selection.members.iter().enumerate();
    let mut links: Vec<Link> =
        members.map(|(member, it)| Link { member, step: Step::Whole, parent: it.parent }).collect();
    // Siblings undo the same scale, so they share the link that does it.
    let mut unscaled = vec![None; links.len()];
    for member in (0..links.len()).filter(|&member| shears(member)) {
        let Some(parent) = links[member].parent else { continue };
        let shared = *unscaled[parent].get_or_insert_with(|| {
            links.push(Link { member, step: Step::ToUnscaled, parent: Some(parent) });
            links.len() - 1
        });
        links[member] = Link { member, step: Step::FromUnscaled, parent: Some(shared) };
    }
    links
}

impl Link {
    fn local(self, pose: &Resolved, space: Space) -> Transform {
        let local = match self.step {
            Step::Whole => pose.in_one_step(),
            Step::ToUnscaled => pose.in_two_steps()[0],
            Step::FromUnscaled => pose.in_two_steps()[1],
        };
        if self.parent.is_some() { space.inner(local) } else { space.outermost(local) }
    }
}
