//! The component that holds a runtime crowd, and keeps it up with its asset.

use std::fmt::Display;

use bevy::asset::{AssetLoadFailedEvent, LoadState};
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use throng::{Archive, ReloadLoss, RootSpace};

use crate::error::Errors;
use crate::revision::Revision;
use crate::sockets::Sockets;
use crate::{AnimationArchive, CharacterEvent, Characters, Member, jobs};

/// Animates every [`Character`](crate::Character) that names this entity, once its archive has
/// loaded. Despawning it despawns them.
///
/// If another crowd takes its place, the characters start afresh in that. Insert the other rather
/// than assigning it, which leaves no chance to end their spans and voices.
#[derive(Component, Debug)]
#[require(Sockets)]
pub struct Crowd {
    archive: Handle<AnimationArchive>,
    /// The graph's id. `None` for a crowd of players.
    graph: Option<String>,
    /// The revision of the asset that was last tried, whether or not it loaded.
    tried: Option<Revision>,
    /// Why the archive's file has since failed to load.
    failure: Option<String>,
    pub(crate) loaded: Option<Loaded>,
}

#[derive(Debug)]
pub(crate) struct Loaded {
    pub(crate) runtime: throng::Crowd,
    /// Changes whenever ids must be looked up again.
    pub(crate) revision: Revision,
    /// The last character to have each slot.
    pub(crate) characters: Vec<Entity>,
}

/// Says that a crowd has loaded or reloaded its archive. Look up states, clips and names now.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct CrowdLoaded {
    /// The entity with the [`Crowd`].
    pub crowd: Entity,
    /// What was in use, and is not in the new archive.
    pub lost: Vec<ReloadLoss>,
}

impl Crowd {
    /// A crowd that is driven by the archive's graph of this id.
    pub fn new(archive: Handle<AnimationArchive>, graph: impl Into<String>) -> Self {
        Self { graph: Some(graph.into()), ..Self::with_player(archive) }
    }

    /// A crowd whose characters each [play](throng::Crowd::play) the clips that they are told to.
    pub fn with_player(archive: Handle<AnimationArchive>) -> Self {
        Self { archive, graph: None, tried: None, failure: None, loaded: None }
    }

    /// The runtime's crowd, once the archive has loaded.
    pub fn runtime(&self) -> Option<&throng::Crowd> {
        self.loaded.as_ref().map(|loaded| &loaded.runtime)
    }

    /// The runtime's crowd, to change: for travel, montages, IK and all else that has no component.
    /// Leave spawning, despawning, advancing and reloading to the plugin, and restore or load only
    /// a moment that had the same characters.
    pub fn runtime_mut(&mut self) -> Option<&mut throng::Crowd> {
        self.loaded.as_mut().map(|loaded| &mut loaded.runtime)
    }

    pub(crate) fn graph(&self) -> throng::Result<throng::Graph> {
        match self.runtime().zip(self.graph.as_ref()) {
            Some((runtime, id)) => runtime.archive().graph(id),
            None => Err(throng::Error::Mismatch("the crowd has no graph")),
        }
    }

    /// An error's text, after the name of the file that it is about.
    pub(crate) fn error_text(&self, cause: impl Display) -> String {
        self.archive.path().map_or_else(|| cause.to_string(), |path| format!("{path}: {cause}"))
    }

    pub(crate) fn unload(&mut self) -> Option<Loaded> {
        self.tried = None;
        self.loaded.take()
    }

    /// Creates or reloads the runtime crowd from an archive. Returns what a reload lost.
    fn load_archive(
        &mut self,
        archive: &Archive,
        events: &mut MessageWriter<CharacterEvent>,
    ) -> throng::Result<Vec<ReloadLoss>> {
        if let Some(loaded) = &mut self.loaded {
            return loaded.reload(archive, events);
        }
        let mut runtime = match &self.graph {
            Some(id) => throng::Crowd::new(&archive.graph(id)?),
            None => throng::Crowd::with_player(archive),
        };
        runtime.set_threads(jobs::compute_threads());
        // A scene from Godot starts in another space, and a `Transform` can only follow this one.
        runtime.set_root_space(RootSpace::LocalExact);
        self.loaded = Some(Loaded { runtime, revision: Revision::unique(), characters: vec![] });
        Ok(Vec::new())
    }
}

impl Loaded {
    fn reload(
        &mut self,
        archive: &Archive,
        events: &mut MessageWriter<CharacterEvent>,
    ) -> throng::Result<Vec<ReloadLoss>> {
        let old = self.runtime.archive().clone();
        let report = self.runtime.reload(archive)?;
        self.revision = Revision::unique();
        events.write_batch(CharacterEvent::all(&report.events, &self.characters, &old));
        Ok(report.lost)
    }

    /// Writes the events that are waiting.
    pub(crate) fn deliver(&mut self, events: &mut MessageWriter<CharacterEvent>) {
        let archive = self.runtime.archive().clone();
        let waiting = self.runtime.take_events();
        events.write_batch(CharacterEvent::all(waiting, &self.characters, &archive));
    }
}

pub(crate) fn load(
    mut commands: Commands,
    mut crowds: Query<(Entity, &mut Crowd, Option<&Characters>)>,
    members: Query<(), (With<Member>, Allow<Disabled>)>,
    archives: Res<Assets<AnimationArchive>>,
    mut events: MessageWriter<CharacterEvent>,
    mut loads: MessageWriter<CrowdLoaded>,
    mut errors: Errors,
) {
    for (entity, mut crowd, characters) in &mut crowds {
        // No observer hears of an assignment, which leaves the characters with handles of the old
        // runtime.
        if let Some(characters) = characters.filter(|_| crowd.loaded.is_none()) {
            for character in characters.iter().filter(|&it| members.contains(it)) {
                commands.entity(character).try_remove::<Member>();
            }
        }
        let archive = archives.get(&crowd.archive);
        let Some(archive) = archive.filter(|archive| crowd.tried != Some(archive.revision)) else {
            continue;
        };
        (crowd.tried, crowd.failure) = (Some(archive.revision), None);
        match crowd.load_archive(archive, &mut events) {
            Ok(lost) => {
                lost.iter().for_each(|loss| warn!("{}", crowd.error_text(loss)));
                loads.write(CrowdLoaded { crowd: entity, lost });
            }
            Err(error) => errors.report(entity, crowd.error_text(error)),
        }
    }
}

pub(crate) fn report_failed_loads(
    mut crowds: Query<(Entity, &mut Crowd)>,
    server: Res<AssetServer>,
    mut failures: MessageReader<AssetLoadFailedEvent<AnimationArchive>>,
    mut errors: Errors,
) {
    let failures: Vec<_> = failures.read().collect();
    for (entity, mut crowd) in &mut crowds {
        let text = match failures.iter().find(|failure| failure.id == crowd.archive.id()) {
            Some(failure) => failure.error.to_string(),
            // The asset may have failed to load before this crowd existed.
            None if crowd.tried.is_none() && crowd.failure.is_none() => {
                match server.load_state(&crowd.archive) {
                    LoadState::Failed(error) => error.to_string(),
                    _ => continue,
                }
            }
            None => continue,
        };
        // Bevy tries a reload twice.
        if crowd.failure.as_ref() != Some(&text) {
            errors.report(entity, &text);
            crowd.failure = Some(text);
        }
    }
}
