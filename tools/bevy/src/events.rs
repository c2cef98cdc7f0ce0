//! A crowd's events as messages.

use bevy::prelude::*;
use throng::{Archive, Argument, Event};

/// A call, either end of a span, an audio command or the end of a clip.
///
/// Every span and voice that begins also ends, even if its character or its crowd is despawned.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_throng::CharacterEvent;
/// fn hear(mut events: MessageReader<CharacterEvent>) {
///     for step in events.read().filter(|event| event.name() == "footstep") {
///         info!("{} trod with {:?}", step.character, step.arguments());
///     }
/// }
/// # bevy::ecs::system::assert_is_system(hear);
/// ```
#[derive(Message, Clone, Debug)]
pub struct CharacterEvent {
    /// The character that the event happened to. For the end of a span or voice, the entity may be
    /// gone.
    pub character: Entity,
    /// The event's kind, weight and ids.
    pub event: Event,
    /// The archive that the ids belong to, which after a reload may not be the crowd's.
    archive: Archive,
}

impl CharacterEvent {
    /// The name of the method, the span or the sound.
    pub fn name(&self) -> &str {
        self.archive.name_text(self.event.name)
    }

    /// The path of the node that the event is sent to, such as `.` or `Feet/Left`.
    pub fn target(&self) -> &str {
        self.archive.name_text(self.event.target)
    }

    /// The arguments of a call or a span.
    pub fn arguments(&self) -> &[Argument] {
        self.event.arguments(&self.archive)
    }

    pub(crate) fn all(
        events: &[Event],
        characters: &[Entity],
        archive: &Archive,
    ) -> impl Iterator<Item = Self> {
        events.iter().filter_map(|&event| {
            let character = *characters.get(event.instance.slot())?;
            Some(Self { character, event, archive: archive.clone() })
        })
    }
}
