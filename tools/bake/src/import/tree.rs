//! Picking joints out of a scene's nodes, and folding the nodes between them into offsets.

use glam::DAffine3;

use crate::Diagnostic;
use crate::model::Joint;

/// Things that only some nodes give rise to, such as joints.
pub(super) struct FromNodes<T> {
    pub items: Vec<T>,
    /// For each node, the index of its item.
    pub of_node: Vec<Option<usize>>,
}

impl<T> FromNodes<T> {
    pub(super) fn new(nodes: usize) -> Self {
        Self { items: Vec::new(), of_node: vec![None; nodes] }
    }

    pub(super) fn push(&mut self, node: usize, item: T) {
        self.of_node[node] = Some(self.items.len());
        self.items.push(item);
    }
}

/// The space of a node's children: the nearest joint at or above it, and the transform from there.
#[derive(Clone, Copy, Default)]
pub(super) struct Anchor {
    pub joint: Option<usize>,
    pub offset: DAffine3,
}

/// What a node becomes.
pub(super) enum Placed {
    /// A fixed local transform, which the joints below it take into their offsets.
    Scenery(DAffine3),
    Joint(Joint),
}

/// Calls `place` once for each `wanted` node and each of their ancestors, with its parent's anchor.
/// The joints keep the order wanted, except that an ancestor is pulled ahead of its descendants.
pub(super) fn fold(
    parents: &[Option<usize>],
    wanted: impl IntoIterator<Item = usize>,
    mut place: impl FnMut(usize, Anchor) -> Result<Placed, Diagnostic>,
) -> Result<FromNodes<Joint>, Diagnostic> {
    let mut joints = FromNodes::new(parents.len());
    let mut anchors: Vec<Option<Anchor>> = vec![None; parents.len()];
    for wanted in wanted {
        let lineage = std::iter::successors(Some(wanted), |&node| parents[node]);
        let unplaced: Vec<usize> = lineage.take_while(|&node| anchors[node].is_none()).collect();
        for node in unplaced.into_iter().rev() {
            let above = parents[node].and_then(|parent| anchors[parent]).unwrap_or_default();
            anchors[node] = Some(match place(node, above)? {
                Placed::Scenery(local) => Anchor { offset: above.offset * local, ..above },
                Placed::Joint(joint) => {
                    joints.push(node, joint);
                    Anchor { joint: joints.of_node[node], offset: DAffine3::IDENTITY }
                }
            });
        }
    }
    Ok(joints)
}

/// A node that is its own ancestor, which [`fold`] must not be given.
pub(super) fn find_cycle(parents: &[Option<usize>]) -> Option<usize> {
    // Each climb stops at a root or at an earlier one's trail. Its own trail means a cycle.
    let mut visited_from = vec![None; parents.len()];
    for start in 0..parents.len() {
        for node in std::iter::successors(Some(start), |&node| parents[node]) {
            match visited_from[node] {
                Some(climb) if climb == start => return Some(node),
                Some(_) => break,
                None => visited_from[node] = Some(start),
            }
        }
    }
    None
}
