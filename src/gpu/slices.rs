//! Cutting a palette into slices that each fit in a workgroup.
//!
//! A slice has some of the palette's matrices in a row, and every ancestor of their joints. Slices that
//! share an ancestor each work it out, so that one dispatch does for a skeleton of any size.

use std::collections::BTreeSet;
use std::ops::Range;

use throng_formats::skeleton::Joint;

use crate::error::{Error, Result};
use crate::pose::lineage;

/// The invocations in a workgroup.
pub(super) const WORKGROUP: usize = 256;

pub(super) struct Slice {
    /// Its matrices, among the palette's.
    pub(super) matrices: Range<usize>,
    /// The joint of each lane: first those of its matrices, and then their other ancestors.
    pub(super) joints: Vec<usize>,
}

/// The slices of a palette whose matrices are of these `wanted` joints.
pub(super) fn cut(joints: &[Joint], wanted: &[usize]) -> Result<Vec<Slice>> {
    let (mut slices, mut start) = (Vec::new(), 0);
    while start < wanted.len() {
        let (mut end, mut ancestors) = (start, BTreeSet::new());
        while let Some(&joint) = wanted.get(end) {
            let (own, mut more) = (&wanted[start..=end], ancestors.clone());
            more.extend(
                lineage(joints, joint)
                    .take(WORKGROUP + 1)
                    .take_while(|it| !wanted[start..end].contains(it)),
            );
            more.remove(&joint);
            if own.len() + more.len() > WORKGROUP {
                break;
            }
            (end, ancestors) = (end + 1, more);
        }
        if end == start {
            return Err(Error::BadValue(format!(
                "the posing shader takes chains of up to {WORKGROUP} joints, and {:?} ends a longer one",
                joints[wanted[start]].name
            )));
        }
        slices.push(Slice {
            matrices: start..end,
            joints: wanted[start..end].iter().copied().chain(ancestors).collect(),
        });
        start = end;
    }
    Ok(slices)
}

impl Slice {
    /// The lanes of a lane's parent, of the joint 2 above it, of that 4 above it, and so on.
    pub(super) fn ancestors(&self, joints: &[Joint], lane: usize) -> impl Iterator<Item = usize> {
        let above =
            lineage(joints, self.joints[lane]).enumerate().filter(|it| it.0.is_power_of_two());
        above.filter_map(|(_, joint)| self.joints.iter().position(|&it| it == joint))
    }
}
