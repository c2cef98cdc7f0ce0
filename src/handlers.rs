//! Dispatching events to handlers by name.

use std::fmt;

use crate::archive::Archive;
use crate::crowd::Crowd;
use crate::error::Result;
use crate::events::Event;

type Handler<'a, C> = Box<dyn FnMut(&mut C, &mut Crowd, Event) + 'a>;

/// A table of handlers by event name, which share a context `C` of the game's.
///
/// ```no_run
/// # fn frame(crowd: &mut throng::Crowd) -> throng::Result<()> {
/// let mut handlers = throng::Handlers::new(crowd.archive());
/// handlers.on("footstep", |steps: &mut u32, _crowd, _event| *steps += 1)?;
///
/// let mut steps = 0;
/// crowd.flush_events(|crowd, event| handlers.dispatch(&mut steps, crowd, event));
/// # Ok(()) }
/// ```
pub struct Handlers<'a, C> {
    archive: Archive,
    by_name: Vec<Vec<Handler<'a, C>>>,
}

impl<'a, C> Handlers<'a, C> {
    /// An empty table, for crowds that play this archive.
    pub fn new(archive: &Archive) -> Self {
        Self {
            archive: archive.clone(),
            by_name: archive.contents().names.iter().map(|_| Vec::new()).collect(),
        }
    }

    /// Adds a handler for a method, a span, a sound or `finished`. The name is looked up now, once.
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound) if no key has that name, with the closest.
    pub fn on(
        &mut self,
        name: &str,
        handler: impl FnMut(&mut C, &mut Crowd, Event) + 'a,
    ) -> Result<&mut Self> {
        self.by_name[self.archive.name(name)?.index()].push(Box::new(handler));
        Ok(self)
    }

    /// Calls the handlers for the event's name, if there are any, in the order they were added.
    /// Handlers are still found after the crowd is [reloaded](Crowd::reload).
    pub fn dispatch(&mut self, context: &mut C, crowd: &mut Crowd, event: Event) {
        let Some(name) = self.archive.own_name(event.name) else { return };
        for handler in &mut self.by_name[name.index()] {
            handler(context, crowd, event);
        }
    }
}

impl<C> fmt::Debug for Handlers<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let handled = self
            .archive
            .contents()
            .names
            .iter()
            .zip(&self.by_name)
            .filter(|(_, handlers)| !handlers.is_empty());
        f.debug_set().entries(handled.map(|(name, _)| name)).finish()
    }
}
