//! A palette compiled for a skeleton: its hierarchy programs, and the channels that they read.

use std::borrow::Cow;
use std::collections::BTreeSet;

use glam::{DMat4, Mat4};
use throng_formats::keys::{QUAD, ROTATIONS, SCALARS};
use throng_formats::skeleton::{Joint, Matrix3x4};

use super::adjust::with_all_channels;
use super::program::{HierarchyProgram, lead_in, rows_of};
use crate::archive::Archive;

/// Which matrices there are, and how to work them out.
#[derive(Debug)]
pub(super) struct CompiledPalette {
    pub(super) archive: Archive,
    pub(super) entries: Vec<(usize, Matrix3x4)>,
    pub(super) stand_ins: Vec<u32>,
    pub(super) is_local: bool,
    pub(super) program: HierarchyProgram,
    /// The rotation quads and the scalar quads that the program reads.
    pub(super) quads: [Vec<u16>; 2],
    /// For instances that are mirrored, or have proportions, IK or overrides.
    pub(super) adjusted: HierarchyProgram,
}

impl CompiledPalette {
    pub(super) fn new(archive: &Archive, entries: Vec<(usize, Matrix3x4)>, is_local: bool) -> Self {
        let joints = &hierarchy(archive, is_local);
        Self {
            archive: archive.clone(),
            program: HierarchyProgram::new(joints, &entries),
            quads: quads_read(joints, &entries),
            adjusted: HierarchyProgram::new(&with_all_channels(joints), &entries),
            stand_ins: (0..entries.len() as u32).collect(),
            entries,
            is_local,
        }
    }

    /// The cheapest program that will do, and the quads that it reads unless that is all of them.
    #[inline]
    pub(super) fn program(&self, is_adjusted: bool) -> (&HierarchyProgram, Option<&[Vec<u16>; 2]>) {
        if is_adjusted { (&self.adjusted, None) } else { (&self.program, Some(&self.quads)) }
    }

    pub(super) fn of_all_joints(archive: &Archive, is_local: bool) -> Self {
        let entries = (0..archive.joints().len()).map(|joint| (joint, rows_of(Mat4::IDENTITY)));
        Self::new(archive, entries.collect(), is_local)
    }
}

/// The joints as a palette takes them. In local space, none has a parent.
pub(super) fn hierarchy(archive: &Archive, is_local: bool) -> Cow<'_, [Joint]> {
    let stored = &archive.skeleton().joints;
    let detached = |joint: usize| Joint {
        parent: None,
        offset: Some(rows_of(DMat4::from(lead_in(stored, joint)).as_mat4())),
        ..stored[joint].clone()
    };
    if is_local { (0..stored.len()).map(detached).collect() } else { stored.into() }
}

/// The rotation quads and the scalar quads of some entries' joints and their ancestors.
fn quads_read(joints: &[Joint], entries: &[(usize, Matrix3x4)]) -> [Vec<u16>; 2] {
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
    quads.map(Vec::from_iter)
}
