//! Adding and removing instances.

use super::{Control, Crowd};
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::reserve::{Reserved, probe, reserve};
use crate::root_motion::RootMotion;

impl Crowd {
    /// Adds an instance: at the start of the graph with default parameters, or playing nothing. It
    /// can be posed at once. A routed machine's [state](Self::state) is `Start` until it has stepped.
    pub fn spawn(&mut self) -> Instance {
        let instance = self.slots.take();
        let (slot, slots) = (instance.slot(), self.slot_count());
        self.root_motion.resize(slots, RootMotion::NONE);
        self.paces.resize(slots, self.first_pace);
        self.paces[slot] = self.first_pace;
        self.values.reset(slot);
        self.events.spawn(slot, slots);
        self.inertia.resize(slots);
        self.adjustments.spawn(slot, slots);
        self.start_poses_afresh(slot..slot + 1);
        let samples = match &mut self.control {
            Control::Graphs(cast) => {
                cast.spawn(instance);
                return instance;
            }
            Control::Layers { capacity, layers, samples } => {
                layers.resize(slots * *capacity, None);
                layers[slot * *capacity..][..*capacity].fill(None);
                samples
            }
            Control::Player(playing) => {
                playing.resize(slots);
                playing.players[slot].clear();
                &mut playing.samples
            }
        };
        samples.resize(slots);
        samples.rewrite(slot);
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
        let slots = self.slot_count().saturating_add(self.slots.lacking(count));
        let fits = u32::try_from(slots).is_ok()
            && probe(self.bytes_to_spawn(count)).and_then(|()| self.reserve_slots(slots)).is_ok();
        if fits { Ok(()) } else { Err(self.out_of_memory(count)) }
    }

    /// How much memory spawning so many more instances takes. Unlike
    /// [`bytes_per_instance`](Self::bytes_per_instance), it counts inertialization and IK.
    pub fn bytes_to_spawn(&self, count: usize) -> usize {
        let visual = self.inertia.bytes_per_slot() + self.adjustments.bytes_per_slot();
        self.slots.lacking(count).saturating_mul(self.bytes_per_instance() + visual)
    }

    /// Removes an instance. Its actions and undelivered events are dropped, but every span and voice
    /// whose beginning was delivered still gets its end.
    ///
    /// # Errors
    /// [`Error::StaleInstance`] if it is gone already, or is another crowd's.
    pub fn despawn(&mut self, instance: Instance) -> Result<()> {
        let slot = self.slots.release(instance)?;
        self.root_motion[slot] = RootMotion::NONE;
        self.events.release_all(slot);
        self.adjustments.clear(slot);
        self.orphan(slot);
        Ok(())
    }

    /// Makes room for so many slots in each column that `spawn` grows.
    fn reserve_slots(&mut self, slots: usize) -> Reserved {
        self.slots.reserve(slots)?;
        reserve(&mut self.root_motion, slots)?;
        reserve(&mut self.paces, slots)?;
        self.values.reserve_slots(slots)?;
        self.events.reserve_slots(slots)?;
        self.inertia.reserve_slots(slots)?;
        self.adjustments.reserve_slots(slots)?;
        match &mut self.control {
            Control::Graphs(cast) => cast.reserve_slots(slots),
            Control::Layers { capacity, layers, samples } => {
                reserve(layers, slots * *capacity)?;
                samples.reserve_slots(slots)
            }
            Control::Player(playing) => {
                reserve(&mut playing.players, slots)?;
                playing.samples.reserve_slots(slots)
            }
        }
    }

    fn out_of_memory(&self, instances: usize) -> Error {
        Error::OutOfMemory { instances, bytes: self.bytes_to_spawn(instances) }
    }
}
