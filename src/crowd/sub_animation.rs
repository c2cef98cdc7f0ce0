//! Attaching the instances that sub-animation tracks play on.

use super::Crowd;
use crate::error::{Error, Result};
use crate::ids::{Instance, Name};

impl Crowd {
    /// Makes `child` the instance that `parent`'s sub-animation tracks for `target` play clips on.
    /// Both are of this crowd. It replaces the child's parent, and the target's child.
    ///
    /// While a key rules, the child is at the parent's time less the key's. Otherwise it plays by
    /// itself. A child that a graph or layers drive keeps those waiting while a key rules. Of a
    /// parent's clips that have a track for the target, the last in its blend rules: the state
    /// that is fading in, the last layer, or a montage.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], [`Error::Mismatch`], or [`Error::BadValue`] if it would make a
    /// cycle or a chain of over 16 generations.
    pub fn attach(&mut self, parent: Instance, target: Name, child: Instance) -> Result<()> {
        let (parent, child) = (self.sim.slots.find(parent)?, self.sim.slots.find(child)?);
        let target = self
            .sim
            .archive
            .own_name(target)
            .ok_or(Error::Mismatch("the target is a name that the crowd's archive lacks"))?;
        self.sim.attach(parent, target.index, child)
    }

    /// Frees an instance from its parent, if it has one. A player plays on, and a graph or layers
    /// resume where they waited.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn detach(&mut self, child: Instance) -> Result<()> {
        self.sim.detach(self.sim.slots.find(child)?);
        Ok(())
    }
}
