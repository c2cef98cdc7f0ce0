//! Deciding which joint of the source each joint of the rig follows.

use std::collections::HashMap;

use crate::humanoid::Part;
use crate::left_right::without_namespace;
use crate::model::Model;

pub(super) struct Pairing {
    /// For each joint of the rig, the source's joint that it follows.
    pub(super) leaders: Vec<Option<usize>>,
    /// For each joint of the rig, the part of the body that it, or else its leader, is.
    pub(super) parts: Vec<Option<Part>>,
    /// For each joint of the source, the part of the body that it is.
    pub(super) source_parts: Vec<Option<Part>>,
}

/// The author's choice of a leader for one joint of the rig. `None` leaves the joint at rest.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Override {
    pub(super) joint: usize,
    pub(super) leader: Option<usize>,
}

impl Pairing {
    /// Pairs joints as `overrides` says, else by their part of the body, else by name.
    pub(super) fn new(
        source: &Model,
        rig: &Model,
        [source_parts, mut parts]: [Vec<Option<Part>>; 2],
        overrides: &[Override],
    ) -> Self {
        let names = source.joint_names().map(without_namespace);
        let by_name: HashMap<&str, usize> = names.zip(0..).collect();

        let leader = |joint: usize| {
            let namesake = by_name.get(without_namespace(&rig.joints[joint].name)).copied();
            let by_part = parts[joint].and_then(|part| {
                counterpart(part, joint, &joints_of(&parts, part), &joints_of(&source_parts, part))
            });
            by_part.or(namesake.filter(|&namesake| source_parts[namesake].is_none()))
        };
        let mut leaders: Vec<_> = (0..rig.joints.len()).map(leader).collect();
        for &Override { joint, leader } in overrides {
            leaders[joint] = leader;
        }
        for (part, leader) in parts.iter_mut().zip(&leaders) {
            *part = part.or(leader.and_then(|leader| source_parts[leader]));
        }
        Self { leaders, parts, source_parts }
    }

    /// Each joint of the rig that has a leader, paired with that leader.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.leaders.iter().enumerate().filter_map(|(joint, leader)| Some((joint, (*leader)?)))
    }

    /// The first joint and leader that are this part.
    pub(super) fn pair_of(&self, part: Part) -> Option<(usize, usize)> {
        self.pairs().find(|&(joint, _)| self.parts[joint] == Some(part))
    }

    /// The nearest ancestor of a joint of the rig that has a leader.
    pub(super) fn led_ancestor(&self, rig: &Model, joint: usize) -> Option<usize> {
        rig.ancestors(joint).find(|&ancestor| self.leaders[ancestor].is_some())
    }
}

fn joints_of(parts: &[Option<Part>], part: Part) -> Vec<usize> {
    (0..parts.len()).filter(|&joint| parts[joint] == Some(part)).collect()
}

/// Which of `theirs` leads `joint`, which is one of `ours`. Both make up one part.
fn counterpart(part: Part, joint: usize, ours: &[usize], theirs: &[usize]) -> Option<usize> {
    let position = ours.iter().position(|&other| other == joint)?;
    let index = match part {
        // Motion capture has one such joint for all the fingers, which must not bend just one.
        Part::Finger(..) if theirs.len() == 1 && ours.len() > 1 => return None,
        Part::Finger(..) => position,
        // Chains of different lengths end together, since the arms and the head hang from the end.
        _ => ((position + 1) * theirs.len()).div_ceil(ours.len()).checked_sub(1)?,
    };
    theirs.get(index).copied()
}
