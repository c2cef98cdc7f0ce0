//! Entities joining and leaving crowds.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::lifecycle::Discard;
use bevy::prelude::*;
use throng::Instance;

use crate::error::Errors;
use crate::{CharacterEvent, Crowd};

/// Makes an entity a character of the [`Crowd`] on another. Inserting it again starts the
/// character afresh. While it is [`Disabled`], its animation stands still.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[relationship(relationship_target = Characters)]
#[require(Transform)]
pub struct Character(pub Entity);

/// The characters of the crowd on this entity. [`RelationshipTarget::iter`] gives them, in no order.
#[derive(Component, Debug)]
#[relationship_target(relationship = Character, linked_spawn)]
pub struct Characters(EntityHashSet);

/// Where in its cycle a character of a graph starts, from 0 to 1, to be out of step with the rest.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct StartPhase(pub f64);

/// A [`Character`]'s handle in its crowd's runtime, inserted once the character is being animated.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_throng::{Crowd, Member};
/// fn start_walking(
///     joined: On<Insert, Member>,
///     members: Query<&Member>,
///     mut crowds: Query<&mut Crowd>,
/// ) -> Result {
///     let member = members.get(joined.entity)?;
///     if let Some(runtime) = crowds.get_mut(member.crowd())?.runtime_mut() {
///         runtime.play(member.instance(), runtime.archive().clip("walk")?)?;
///     }
///     Ok(())
/// }
///
/// App::new().add_observer(start_walking);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable, clone_behavior = Ignore)]
pub struct Member {
    crowd: Entity,
    instance: Instance,
}

impl Member {
    /// The entity with the character's [`Crowd`].
    pub fn crowd(self) -> Entity {
        self.crowd
    }

    /// The character's handle in that crowd's [runtime](Crowd::runtime_mut).
    pub fn instance(self) -> Instance {
        self.instance
    }

    pub(crate) fn slot(self) -> usize {
        self.instance.slot()
    }
}

pub(crate) fn join(
    mut commands: Commands,
    waiting: Query<(Entity, Ref<Character>, Option<&StartPhase>), Without<Member>>,
    mut crowds: Query<&mut Crowd>,
    mut errors: Errors,
) {
    for (entity, character, phase) in &waiting {
        let Ok(mut crowd) = crowds.get_mut(character.0) else {
            if character.is_changed() {
                errors.report(entity, format!("its crowd, {}, has no Crowd", character.0));
            }
            continue;
        };
        let Some(loaded) = &mut crowd.loaded else { continue };
        let instance = match loaded.runtime.try_spawn() {
            Ok(instance) => instance,
            Err(error) => {
                errors.report(entity, error);
                continue;
            }
        };
        loaded.characters.resize(loaded.runtime.slot_count(), Entity::PLACEHOLDER);
        loaded.characters[instance.slot()] = entity;
        if let Some(&StartPhase(phase)) = phase
            && let Err(error) = loaded.runtime.set_phase(instance, phase)
        {
            errors.report(entity, crowd.error_text(error));
        }

        let member = Member { crowd: character.0, instance };
        commands.queue(move |world: &mut World| insert_member(world, entity, member));
    }
}

/// Makes a character a member, unless another system's commands have despawned or moved it first.
fn insert_member(world: &mut World, entity: Entity, member: Member) {
    if world.get(entity) == Some(&Character(member.crowd)) {
        world.entity_mut(entity).insert(member);
    } else if let Some(mut crowd) = world.get_mut::<Crowd>(member.crowd)
        && let Some(runtime) = crowd.runtime_mut()
    {
        runtime.despawn(member.instance).ok();
    }
}

pub(crate) fn dismiss(character: On<Discard, Character>, mut commands: Commands) {
    commands.entity(character.entity).try_remove::<Member>();
}

/// Pauses or resumes a character as it is disabled or enabled, so that it does not walk on unseen.
pub(crate) fn set_active<E: EntityEvent, const ACTIVE: bool>(
    change: On<E, Disabled>,
    members: Query<&Member, Allow<Disabled>>,
    mut crowds: Query<&mut Crowd, Allow<Disabled>>,
) {
    if let Ok(member) = members.get(change.event().event_target())
        && let Ok(mut crowd) = crowds.get_mut(member.crowd)
        && let Some(runtime) = crowd.runtime_mut()
    {
        // The instance is gone already if this is part of a despawn.
        runtime.set_active(member.instance, ACTIVE).ok();
    }
}

pub(crate) fn leave(
    leaver: On<Discard, Member>,
    members: Query<&Member, Allow<Disabled>>,
    mut crowds: Query<&mut Crowd, Allow<Disabled>>,
    mut events: MessageWriter<CharacterEvent>,
) {
    if let Ok(member) = members.get(leaver.entity)
        && let Ok(mut crowd) = crowds.get_mut(member.crowd)
        && let Some(loaded) = &mut crowd.loaded
        && loaded.runtime.despawn(member.instance).is_ok()
    {
        // Deliver the ends of its spans and voices before its slot can be reused.
        loaded.deliver(&mut events);
    }
}

/// Ends the open spans and voices of a crowd that is being removed. If it is only being replaced,
/// its characters then join the new one.
pub(crate) fn shut_down_crowd(
    crowd: On<Discard, Crowd>,
    mut commands: Commands,
    mut crowds: Query<&mut Crowd, Allow<Disabled>>,
    mut events: MessageWriter<CharacterEvent>,
) {
    let Ok(mut crowd) = crowds.get_mut(crowd.entity) else { return };
    let Some(mut loaded) = crowd.unload() else { return };
    for instance in Vec::from_iter(loaded.runtime.instances()) {
        loaded.runtime.despawn(instance).ok();
        if let Some(&character) = loaded.characters.get(instance.slot()) {
            commands.entity(character).try_remove::<Member>();
        }
    }
    loaded.deliver(&mut events);
}
