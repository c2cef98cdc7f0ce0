//! A palette compiled for a skeleton: its hierarchy programs and its subset table.

use std::collections::BTreeSet;

use glam::{DMat4, Mat4};
use throng_formats::keys::{QUAD, ROTATIONS, SCALARS};
use throng_formats::skeleton::{Joint, JointChannels, Matrix3x4};

use super::adjust::with_all_channels;
use super::program::{HierarchyProgram, lead_in, rows_of};
use crate::archive::{Archive, SubsetTable};

/// Which matrices there are, and how to work them out.
#[derive(Debug)]
pub(super) struct CompiledPalette {
    pub(super) archive: Archive,
    pub(super) entries: Vec<(usize, Matrix3x4)>,
    pub(super) stand_ins: Vec<u32>,
    pub(super) is_local: bool,
    pub(super) program: HierarchyProgram,
    /// For a palette that needs few joints: a program that reads only the quads of its table.
    pub(super) subset: Option<(HierarchyProgram, SubsetTable)>,
    /// For instances that have IK or overrides.
    pub(super) adjusted: HierarchyProgram,
}

impl CompiledPalette {
    pub(super) fn new(archive: &Archive, entries: Vec<(usize, Matrix3x4)>, is_local: bool) -> Self {
        let stored = &archive.skeleton().joints;
        let detached: Vec<_> = (0..if is_local { stored.len() } else { 0 })
            .map(|joint| Joint {
                parent: None,
                offset: Some(rows_of(DMat4::from(lead_in(stored, joint)).as_mat4())),
                ..stored[joint].clone()
            })
            .collect();
        let joints = if is_local { &detached } else { stored };
        Self {
            archive: archive.clone(),
            program: HierarchyProgram::new(joints, &entries),
            subset: compile_subset(archive, joints, &entries),
            adjusted: HierarchyProgram::new(&with_all_channels(joints), &entries),
            stand_ins: (0..entries.len() as u32).collect(),
            entries,
            is_local,
        }
    }

    /// The cheapest program that will do, and the subset table that it reads, if any.
    #[inline]
    pub(super) fn program(&self, is_adjusted: bool) -> (&HierarchyProgram, Option<&SubsetTable>) {
        match &self.subset {
            _ if is_adjusted => (&self.adjusted, None),
            Some((program, subset)) => (program, Some(subset)),
            None => (&self.program, None),
        }
    }

    pub(super) fn of_all_joints(archive: &Archive, is_local: bool) -> Self {
        let entries = (0..archive.joints().len()).map(|joint| (joint, rows_of(Mat4::IDENTITY)));
        Self::new(archive, entries.collect(), is_local)
    }
}

/// A subset table for some entries, and its program. `None` unless it saves a quarter of the
/// decoding.
fn compile_subset(
    archive: &Archive,
    joints: &[Joint],
    entries: &[(usize, Matrix3x4)],
) -> Option<(HierarchyProgram, SubsetTable)> {
    let (mut needed, mut quads) = (vec![false; joints.len()], [BTreeSet::new(), BTreeSet::new()]);
    entries.iter().for_each(|&(joint, _)| needed[joint] = true);
    let quad_of = |channel: u32| (channel as usize / QUAD) as u16;
    for (index, Joint { parent, channels, .. }) in joints.iter().enumerate().rev() {
        if needed[index] {
            parent.iter().for_each(|&parent| needed[parent as usize] = true);
            quads[ROTATIONS].extend(channels.rotation.map(quad_of));
            let vectors = channels.translation.into_iter().chain(channels.scale);
            quads[SCALARS].extend(vectors.flat_map(|first| [first, first + 2]).map(quad_of));
        }
    }
    let rows = |rotations: usize, scalars: usize| 4 * rotations + scalars;
    let [rotations, scalars, _] = archive.skeleton().quads();
    if 4 * rows(quads[ROTATIONS].len(), quads[SCALARS].len()) >= 3 * rows(rotations, scalars) {
        return None;
    }

    let quads = quads.map(Vec::from_iter);
    let renumbered = |group: usize, channel: Option<u32>| {
        let before = quads[group].partition_point(|&quad| Some(quad) < channel.map(quad_of));
        channel.map(|channel| (before * QUAD + channel as usize % QUAD) as u32)
    };
    let joints = joints.iter().map(|joint| {
        let JointChannels { translation, rotation, scale } = joint.channels;
        let [translation, scale] = [translation, scale].map(|first| renumbered(SCALARS, first));
        let channels =
            JointChannels { translation, rotation: renumbered(ROTATIONS, rotation), scale };
        Joint { channels, ..joint.clone() }
    });
    Some((
        HierarchyProgram::new(&Vec::from_iter(joints), entries),
        SubsetTable::new(archive, quads),
    ))
}
