//! Telling the game what went wrong, without stopping it.

use std::fmt::Display;

use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;

/// The most error texts that are remembered as logged.
const REMEMBERED: usize = 256;

/// Reports something that could not be done, while all else goes on. Each distinct text is also
/// logged once.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CrowdError {
    /// The crowd, character, mesh or socket at fault.
    pub entity: Entity,
    /// The cause, with the archive's path if it has one.
    pub text: String,
}

#[derive(SystemParam)]
pub(crate) struct Errors<'w, 's> {
    messages: MessageWriter<'w, CrowdError>,
    /// The texts logged so far, since a whole crowd tends to make the same mistake.
    logged: Local<'s, HashSet<String>>,
}

impl Errors<'_, '_> {
    #[cold]
    pub(crate) fn report(&mut self, entity: Entity, text: impl Display) {
        let text = text.to_string();
        if self.logged.len() == REMEMBERED {
            self.logged.clear();
        }
        if self.logged.insert(text.clone()) {
            error!("{entity}: {text}");
        }
        self.messages.write(CrowdError { entity, text });
    }
}
