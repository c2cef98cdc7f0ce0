//! Changing what drives an instance of a crowd of graphs.

use throng_formats::clips::LoopMode;

use super::Crowd;
use crate::drive::{Graph, Play, Playback};
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::time::Rate;

/// These are for a crowd made by [`new`](Self::new). A crowd pays nothing for them until it uses
/// them, so the first change of graph and the first use of each graph allocate.
impl Crowd {
    /// Makes room for another of the archive's graphs, so that its parameters can be set and
    /// [`bind`](Self::bind) checks its events. [`set_graph`](Self::set_graph) does so if need be.
    ///
    /// # Errors
    /// [`Error::Mismatch`] for another kind of crowd or another archive's id.
    pub fn add_graph(&mut self, graph: &Graph) -> Result<()> {
        if graph.archive().fingerprint() != self.sim.archive.fingerprint() {
            return Err(Error::Mismatch("the graph is another archive's, or from before a reload"));
        }
        self.sim.drivers.base.graphs_mut()?.add(graph);
        self.view.enable_inertia_if_needed(&self.sim);
        Ok(())
    }

    /// Starts an instance afresh in a graph. It keeps its montages, and the parameters that its
    /// old graph had too.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// archive's id.
    pub fn set_graph(&mut self, instance: Instance, graph: &Graph) -> Result<()> {
        let instance = self.sim.slots.own(instance)?;
        self.add_graph(graph)?;
        self.sim.drivers.base.graphs_mut()?.set_graph(instance, graph);
        self.view.restart(instance.slot());
        Ok(())
    }

    /// Takes an instance out of its graph, to play one clip. The clip loops unless the request
    /// names another loop mode, and there is no fade.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// archive's id. Also [`Error::BadValue`] for a speed that is not finite.
    pub fn drop_graph(&mut self, instance: Instance, play: impl Into<Play>) -> Result<()> {
        let (play, slot) = (play.into(), self.sim.slots.find(instance)?);
        let (clip, mode) =
            (play.check(&self.sim.archive)?, play.loop_mode.or(Some(LoopMode::Linear)));
        let (rate, reversed) =
            (Rate::new(play.speed.into()), self.sim.time_scales[slot].is_reversed());
        let playback = Playback::starting(&self.sim.archive, clip, mode, rate, reversed);
        self.sim.drivers.base.graphs_mut()?.set_clip(slot, playback);
        self.view.restart(slot);
        Ok(())
    }

    /// The graph that drives an instance, unless it has been dropped.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// archive's id.
    pub fn graph(&self, instance: Instance) -> Result<Option<&Graph>> {
        Ok(self.sim.drivers.base.graphs()?.graph_of(self.sim.slots.find(instance)?))
    }
}
