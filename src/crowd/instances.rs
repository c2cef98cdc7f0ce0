//! Adding and removing instances.

use super::Crowd;
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::reserve::{probe, reserve};

impl Crowd {
    /// Adds an instance: at the start of the graph with default parameters, or playing nothing. It
    /// can be posed at once. A routed machine's [state](Self::state) is `Start` until it has stepped.
    pub fn spawn(&mut self) -> Instance {
        let instance = self.sim.spawn();
        self.view.spawn(&self.sim, instance.slot());
        instance
    }

    /// Adds so many instances. As with a `Vec`, running out of memory ends the process, which
    /// [`try_spawn_many`](Self::try_spawn_many) does not.
    pub fn spawn_many(&mut self, count: usize) -> Vec<Instance> {
        (0..count).map(|_| self.spawn()).collect()
    }

    /// As [`spawn`](Self::spawn), but running out of memory is an error.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn try_spawn(&mut self) -> Result<Instance> {
        self.try_reserve(1).map(|()| self.spawn())
    }

    /// Adds so many instances, or none if they do not fit.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn try_spawn_many(&mut self, count: usize) -> Result<Vec<Instance>> {
        let mut instances = Vec::new();
        self.try_reserve(count)?;
        reserve(&mut instances, count).map_err(|_| self.out_of_memory(count))?;
        instances.extend((0..count).map(|_| self.spawn()));
        Ok(instances)
    }

    /// Makes room to spawn so many more instances.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn try_reserve(&mut self, count: usize) -> Result<()> {
        let slots = self.slot_count().saturating_add(self.sim.slots.lacking(count));
        let fits = u32::try_from(slots).is_ok()
            && probe(self.bytes_to_spawn(count))
                .and_then(|()| self.sim.reserve_slots(slots))
                .and_then(|()| self.view.reserve_slots(slots))
                .is_ok();
        if fits { Ok(()) } else { Err(self.out_of_memory(count)) }
    }

    /// How much memory spawning so many more instances takes.
    pub fn bytes_to_spawn(&self, count: usize) -> usize {
        self.sim.slots.lacking(count).saturating_mul(self.bytes_per_instance())
    }

    /// Removes an instance. Its actions and undelivered events are dropped, but every span and voice
    /// whose beginning was delivered still gets its end.
    ///
    /// # Errors
    /// [`Error::StaleInstance`] if it is gone already, or is another crowd's.
    pub fn despawn(&mut self, instance: Instance) -> Result<()> {
        let slot = self.sim.despawn(instance)?;
        self.view.vacate(slot);
        Ok(())
    }

    fn out_of_memory(&self, instances: usize) -> Error {
        Error::OutOfMemory { instances, bytes: self.bytes_to_spawn(instances) }
    }
}
