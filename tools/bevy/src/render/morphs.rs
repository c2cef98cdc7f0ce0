//! Morph targets. Bevy keeps a mesh's offsets, and the crowd gives their weights.
//!
//! A mesh has twice as many weights as targets: the present ones, and then those of the frame before.

use std::ops::Range;

use bevy::asset::prelude::AssetChanged;
use bevy::mesh::MeshTag;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::prelude::*;
use throng::{Archive, Selection, Tier};

use super::poses::Rig;
use super::{CharacterMesh, Poses};
use crate::Crowd;
use crate::error::Errors;
use crate::revision::Revision;

/// Names the archive's [morph set](throng::Archive::morph_sets) that a character's mesh takes its weights
/// from: that is the name of the mesh's node. It is needed only if several sets have the same targets.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct MorphSet(String);

impl MorphSet {
    /// The set of this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}

/// A mesh's targets, and where their weights are among its character's.
#[derive(Component)]
pub(super) struct Morphs {
    count: usize,
    names: Vec<String>,
    set: Option<MorphSet>,
    /// Empty if they were not found in that revision of the crowd's rig.
    found: Option<(Revision, Range<usize>)>,
}

impl Morphs {
    fn find(&self, archive: &Archive) -> Result<Range<usize>, String> {
        let is_named = |name: &str| self.set.as_ref().is_none_or(|set| set.0 == name);
        let mut sets = Vec::from_iter(
            archive.morph_sets().filter(|it| it.targets.len() == self.count && is_named(it.name)),
        );
        if sets.iter().any(|set| set.target_names == self.names) {
            sets.retain(|set| set.target_names == self.names);
        }
        match &sets[..] {
            [only] => Ok(only.targets.clone()),
            [] if self.set.is_none() && archive.morph_target_count() == 0 => Ok(0..0),
            _ => Err(format!(
                "{} morph sets fit its {} targets: give it a `MorphSet`, out of {:?}",
                sets.len(),
                self.count,
                Vec::from_iter(archive.morph_sets().map(|set| set.name))
            )),
        }
    }
}

/// Gives weights to the meshes that have morph targets. An app that does not draw may have no meshes.
pub(super) fn attach(
    mut commands: Commands,
    changed: Query<
        (Entity, &Mesh3d, Option<&MorphSet>, Has<Morphs>),
        (
            With<CharacterMesh>,
            Or<(Changed<Mesh3d>, AssetChanged<Mesh3d>, Changed<MorphSet>, Added<CharacterMesh>)>,
        ),
    >,
    meshes: If<Res<Assets<Mesh>>>,
) {
    let morphs = |mesh: &Mesh, set: Option<&MorphSet>| {
        let count = mesh.try_morph_targets().ok()?.len().checked_div(mesh.count_vertices())?;
        let names = mesh.try_morph_target_names().ok()?.unwrap_or_default().to_vec();
        Some(Morphs { count, names, set: set.cloned(), found: None })
    };
    for (entity, mesh, set, had_morphs) in &changed {
        if let Some(morphs) = meshes.get(mesh).and_then(|mesh| morphs(mesh, set)) {
            commands.entity(entity).try_insert((
                MeshMorphWeights::Value { weights: vec![0.0; 2 * morphs.count] },
                morphs,
            ));
        } else if had_morphs {
            commands.entity(entity).try_remove::<(MeshMorphWeights, Morphs)>();
        }
    }
}

/// Sets the weights of the meshes that are seen, in every tier.
pub(super) fn weigh(
    mut meshes: Query<(
        Entity,
        &CharacterMesh,
        &ViewVisibility,
        &mut Morphs,
        &mut MeshMorphWeights,
        &mut MeshTag,
    )>,
    mut crowds: Query<(&mut Crowd, &mut Poses)>,
    mut errors: Errors,
) {
    for (entity, mesh, visibility, mut morphs, mut weights, mut tag) in &mut meshes {
        let Some(owner) = mesh.owner.filter(|_| visibility.get()) else { continue };
        let Ok((mut crowd, mut poses)) = crowds.get_mut(owner.crowd()) else { continue };
        let Some((rig, runtime)) = poses.rig.as_mut().zip(crowd.runtime_mut()) else { continue };
        if rig.morph_weights.is_empty()
            && let Err(error) = weigh_crowd(rig, runtime)
        {
            errors.report(owner.crowd(), crowd.error_text(error));
        }
        let Some(archive) = crowd.loaded.as_ref().map(|it| it.runtime.archive()) else { continue };
        if morphs.found.as_ref().is_none_or(|found| found.0 != rig.revision) {
            let found = morphs
                .find(archive)
                .map_err(|cause| errors.report(entity, crowd.error_text(cause)));
            morphs.found = Some((rig.revision, found.unwrap_or_default()));
        }
        if let (Some((_, targets)), MeshMorphWeights::Value { weights }) =
            (&morphs.found, &mut *weights)
        {
            let own = rig
                .morph_weights
                .iter()
                .skip(owner.slot() * archive.morph_target_count() + targets.start);
            let own = own.take(targets.len()).copied().chain(std::iter::repeat(0.0));
            let count = weights.len() / 2;
            let (present, previous) = weights.split_at_mut(count);
            for ((present, previous), own) in std::iter::zip(present, previous).zip(own) {
                *previous = std::mem::replace(present, own);
            }
        }
        // Bevy finds a mesh's weights only when it has changed since it was first drawn.
        tag.set_changed();
    }
}

fn weigh_crowd(rig: &mut Rig, runtime: &mut throng::Crowd) -> throng::Result<()> {
    rig.morph_weights.resize(runtime.slot_count() * runtime.archive().morph_target_count(), 0.0);
    let has_any = !rig.morph_weights.is_empty();
    let weigh = |tier| {
        runtime.morph_weights(Selection::AtSlots(rig.tiers.instances(tier)), &mut rig.morph_weights)
    };
    [Tier::Near, Tier::Middle, Tier::Far].into_iter().filter(|_| has_any).try_for_each(weigh)
}
