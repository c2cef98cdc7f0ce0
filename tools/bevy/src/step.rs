//! Stepping crowds, and moving their characters.

use bevy::prelude::*;
use throng::RootMotion;

use crate::error::Errors;
use crate::{CharacterEvent, Crowd, Member};

/// Keeps root motion from a character's [`Transform`], as when physics moves it. The game can still
/// [read](throng::Crowd::root_motion) it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct InPlace;

pub(crate) fn advance(
    time: Res<Time>,
    mut crowds: Query<(Entity, &mut Crowd)>,
    mut events: MessageWriter<CharacterEvent>,
    mut errors: Errors,
) {
    for (entity, mut crowd) in &mut crowds {
        let Some(loaded) = &mut crowd.loaded else { continue };
        match loaded.runtime.advance(time.delta()) {
            Ok(_) => loaded.deliver(&mut events),
            Err(error) => errors.report(entity, crowd.error_text(error)),
        }
    }
}

pub(crate) fn apply_root_motion(
    crowds: Query<&Crowd>,
    mut characters: Query<(&Member, &mut Transform), Without<InPlace>>,
) {
    // Neighbours are mostly of one crowd.
    let (mut last, mut motions) = (Entity::PLACEHOLDER, None);
    for (member, mut transform) in &mut characters {
        if last != member.crowd() {
            last = member.crowd();
            motions = crowds.get(last).ok().and_then(|crowd| Some(crowd.runtime()?.root_motion()));
        }
        let motion = motions.and_then(|motions| motions.get(member.slot()));
        // Bevy skips much work for a transform that has not been touched.
        if let Some(motion) = motion.filter(|&motion| *motion != RootMotion::NONE) {
            follow(&mut transform, motion);
        }
    }
}

fn follow(transform: &mut Transform, motion: &RootMotion) {
    let turn = Quat::from_array(motion.rotation.to_array());
    let stride = Vec3::from_array(motion.translation.to_array()) * transform.scale;
    transform.rotation = (transform.rotation * turn).normalize();
    transform.translation += transform.rotation * stride;
    transform.scale += Vec3::from_array(motion.scale.to_array());
}
