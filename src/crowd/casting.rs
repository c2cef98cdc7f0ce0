//! Changing what drives an instance of a crowd of graphs, and playing montages over it.

use throng_formats::Time;
use throng_formats::clips::LoopMode;

use super::Crowd;
use crate::drive::{Graph, Montage, Play, Playback, Role};
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::time::Rate;

/// Each of these is for a crowd made by [`new`](Self::new). They all fail with
/// [`Error::StaleInstance`], or with [`Error::Mismatch`] for another kind of crowd or for what is
/// another archive's.
///
/// A crowd pays nothing for these until it uses them, so the first change of graph, the first use
/// of each graph and the first montage allocate.
impl Crowd {
    /// Makes room for another of the archive's graphs, so that its parameters can be set and
    /// [`bind`](Self::bind) checks its events. [`set_graph`](Self::set_graph) does so if need be.
    ///
    /// # Errors
    /// As above.
    pub fn add_graph(&mut self, graph: &Graph) -> Result<()> {
        self.admit(graph).map(drop)
    }

    /// Starts an instance afresh in a graph. It keeps its montages, and the parameters that its
    /// old graph had too.
    ///
    /// # Errors
    /// As above.
    pub fn set_graph(&mut self, instance: Instance, graph: &Graph) -> Result<()> {
        self.slots.find(instance)?;
        let graph = self.admit(graph)?;
        self.recast(instance, Role::Graph(graph))
    }

    /// Takes an instance out of its graph, to play one clip. The clip loops unless the request
    /// names another loop mode, and there is no fade.
    ///
    /// # Errors
    /// Also [`Error::BadValue`] for a speed that is not finite.
    pub fn drop_graph(&mut self, instance: Instance, play: impl Into<Play>) -> Result<()> {
        let (play, slot) = (play.into(), self.slots.find(instance)?);
        let (clip, mode) = (play.check(&self.archive)?, play.loop_mode.or(Some(LoopMode::Linear)));
        let (rate, reversed) = (Rate::new(play.speed.into()), self.paces[slot].is_reversed());
        self.recast(
            instance,
            Role::Clip(Playback::starting(&self.archive, clip, mode, rate, reversed)),
        )
    }

    /// The graph that drives an instance, unless it has been dropped.
    ///
    /// # Errors
    /// As above.
    pub fn graph(&self, instance: Instance) -> Result<Option<&Graph>> {
        Ok(self.cast()?.graph_of(self.slots.find(instance)?))
    }

    /// Plays a clip over an instance's graph, from the next step. Any earlier montage fades out as
    /// it fades in. Up to five overlap, and a sixth pushes out the lightest.
    ///
    /// # Errors
    /// Also [`Error::BadValue`] for a speed that is not finite, or an impossible blend time.
    pub fn play_montage(&mut self, instance: Instance, montage: impl Into<Montage>) -> Result<()> {
        let (montage, slot, archive) =
            (montage.into(), self.slots.find(instance)?, self.archive.clone());
        montage.check(&archive)?;
        let reversed = self.paces[slot].is_reversed();
        self.cast_mut()?.montages_mut(slot).play(&archive, montage, reversed);
        Ok(())
    }

    /// Fades out an instance's montage, over `blend` or else over its own `blend_out`.
    ///
    /// # Errors
    /// Also [`Error::BadValue`] for an impossible blend time.
    pub fn stop_montage(&mut self, instance: Instance, blend: Option<Time>) -> Result<()> {
        let slot = self.slots.find(instance)?;
        blend.map_or(Ok(()), Montage::check_blend)?;
        let cast = self.cast_mut()?;
        if cast.montages(slot).is_some() {
            cast.montages_mut(slot).stop(blend);
        }
        Ok(())
    }

    /// The montage that an instance is playing, unless it has ended or been stopped.
    ///
    /// # Errors
    /// As above.
    pub fn montage(&self, instance: Instance) -> Result<Option<Montage>> {
        Ok(self.cast()?.montages(self.slots.find(instance)?).and_then(|stack| stack.current()))
    }

    /// Returns the graph's place among the crowd's.
    fn admit(&mut self, graph: &Graph) -> Result<usize> {
        if graph.archive().fingerprint() != self.archive.fingerprint() {
            return Err(Error::Mismatch("the graph is another archive's, or from before a reload"));
        }
        let place = self.cast_mut()?.add(graph);
        self.provide_for(graph);
        Ok(place)
    }

    /// Switches on the stages that a graph needs.
    pub(super) fn provide_for(&mut self, graph: &Graph) {
        self.can_fire |= graph.program().eventful;
        if graph.program().inertial {
            self.inertia.enable(self.archive.skeleton(), self.slots.live().len());
        }
    }

    fn recast(&mut self, instance: Instance, role: Role) -> Result<()> {
        self.cast_mut()?.recast(instance, role);
        self.start_poses_afresh(instance.slot()..instance.slot() + 1);
        Ok(())
    }
}
