//! Swapping a crowd's archive for another bake of it.

use super::Crowd;
use crate::archive::Archive;
use crate::error::{BindProblem, Error, Result};
use crate::events::Event;
use crate::save::{Losses, ReloadLoss};

/// What a [reload](Crowd::reload) could not keep.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use = "its events end spans and voices"]
pub struct ReloadReport {
    /// By kind, and then by name. Whatever was using one of them starts afresh.
    pub lost: Vec<ReloadLoss>,
    /// For the game to handle at once: the ends of open spans and voices whose keys are gone, after
    /// any corrections that were waiting. Their ids and arguments are the *old* archive's.
    pub events: Vec<Event>,
    /// As from [`bind`](Crowd::bind), if the crowd's targets are lenient.
    pub problems: Vec<BindProblem>,
}

impl Crowd {
    /// Goes on with another bake of its archive, in which anything may have been added, removed,
    /// reordered or retimed. Handles stay valid, and all else is kept by name. A playhead stays at
    /// the same fraction of its clip, and a fade of its duration. A clip takes its new loop mode,
    /// unless the game chose one.
    ///
    /// Ids, palettes and snapshots from the old archive are refused from now on, unless the two are
    /// identical. A [`Name`](crate::Name) keeps its meaning.
    ///
    /// # Errors
    /// [`Error::NotFound`] if the graph that the crowd was made with is gone, [`Error::Bind`] if
    /// the archive does not fit its targets, or [`Error::Mismatch`] while it is resimulating.
    pub fn reload(&mut self, archive: &Archive) -> Result<ReloadReport> {
        if self.sim.events.is_resimulating() {
            return Err(Error::Mismatch("a crowd cannot be reloaded while it is resimulating"));
        }
        let mut losses = Losses::default();
        let (sim, problems) = self.sim.migrated(archive, &mut losses)?;
        let old = std::mem::replace(&mut self.sim, sim);
        self.view.move_to(&old.archive, &self.sim, &mut losses);
        self.trial = None;
        let events = self.sim.events.take_over_from(old.events);
        Ok(ReloadReport { lost: losses.into_list(), events, problems })
    }
}
