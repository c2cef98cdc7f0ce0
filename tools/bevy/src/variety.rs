//! The component that makes one character unlike the next.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use throng::{Graph, Instance, Value, Variation};

use crate::crowd::Loaded;
use crate::error::Errors;
use crate::{Crowd, Member};

/// How a character differs from the rest of its crowd. It is applied whenever it is inserted or
/// changed, and removing it makes the character plain again.
///
/// ```
/// # use bevy_throng::Variety;
/// let spearman = Variety::default().with_clip_set("spear").mirrored().with_proportion("legs", 1.1);
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variety {
    /// One of the graph's clip sets, or `None` for its own clips.
    pub clip_set: Option<String>,
    /// See [`Variation::MIRRORED`].
    pub mirrored: bool,
    /// See [`Variation::PHASE`].
    pub phase: f32,
    /// See [`Variation::PACE`].
    pub pace: f32,
    /// Factors for some of the archive's proportions, by their names. The rest are 1.
    pub proportions: Vec<(String, f32)>,
}

impl Default for Variety {
    fn default() -> Self {
        Self { clip_set: None, mirrored: false, phase: 0.0, pace: 1.0, proportions: Vec::new() }
    }
}

impl Variety {
    /// Sets `clip_set`.
    pub fn with_clip_set(self, name: impl Into<String>) -> Self {
        Self { clip_set: Some(name.into()), ..self }
    }

    /// Swaps left and right.
    pub fn mirrored(self) -> Self {
        Self { mirrored: true, ..self }
    }

    /// Sets `phase` and `pace`.
    pub fn with_offset(self, phase: f32, pace: f32) -> Self {
        Self { phase, pace, ..self }
    }

    /// Adds to `proportions`.
    pub fn with_proportion(mut self, name: impl Into<String>, factor: f32) -> Self {
        self.proportions.push((name.into(), factor));
        self
    }

    fn apply(&self, loaded: &mut Loaded, instance: Instance) -> throng::Result<()> {
        let runtime = &mut loaded.runtime;
        change(runtime, instance, Variation::PHASE, self.phase)?;
        change(runtime, instance, Variation::PACE, self.pace)?;
        change(runtime, instance, Variation::MIRRORED, self.mirrored)?;

        let archive = runtime.archive().clone();
        self.proportions.iter().try_for_each(|(name, _)| archive.proportion(name).map(drop))?;
        for (name, _) in archive.proportions() {
            let factor = self.proportions.iter().rfind(|it| it.0 == name).map_or(1.0, |it| it.1);
            change(runtime, instance, archive.proportion(name)?, factor)?;
        }

        let graph = runtime.graph(instance).ok().flatten();
        match (graph.and_then(|it| Some((it.parameter(Graph::CLIP_SET).ok()?, it))), &self.clip_set)
        {
            (Some((parameter, _)), None) => runtime.set(instance, parameter, 0),
            (Some((parameter, graph)), Some(name)) => {
                runtime.set(instance, parameter, graph.choice(Graph::CLIP_SET, name)?)
            }
            (None, None) => Ok(()),
            (None, Some(_)) => {
                Err(throng::Error::Mismatch("the character has no graph with clip sets"))
            }
        }
    }
}

/// Sets a variation only if it differs, so that a crowd pays for none that it does not use.
fn change<T: Value + PartialEq>(
    runtime: &mut throng::Crowd,
    instance: Instance,
    variation: Variation<T>,
    value: T,
) -> throng::Result<()> {
    if runtime.variation(instance, variation)? == value {
        return Ok(());
    }
    runtime.set_variation(instance, variation, value)
}

type Changes = (Or<(Changed<Variety>, Changed<Member>)>, Allow<Disabled>);

pub(crate) fn apply(
    changed: Query<(Entity, &Member, &Variety), Changes>,
    plain: Query<(Entity, &Member), (Without<Variety>, Allow<Disabled>)>,
    mut removed: RemovedComponents<Variety>,
    mut crowds: Query<&mut Crowd, Allow<Disabled>>,
    mut errors: Errors,
) {
    let usual = Variety::default();
    let removed = removed.read().filter_map(|entity| plain.get(entity).ok());
    for (entity, member, variety) in
        removed.map(|(entity, member)| (entity, member, &usual)).chain(&changed)
    {
        if let Ok(mut crowd) = crowds.get_mut(member.crowd())
            && let Some(loaded) = &mut crowd.loaded
            && let Err(error) = variety.apply(loaded, member.instance())
        {
            errors.report(entity, crowd.error_text(error));
        }
    }
}
