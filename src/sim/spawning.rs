//! Adding and removing instances.

use super::Simulation;
use super::time_scale::TimeScale;
use crate::batch::BATCH;
use crate::drive::Base;
use crate::error::Result;
use crate::events::EventStage;
use crate::ids::Instance;
use crate::reserve::{Reserved, reserve};
use crate::root_motion::RootMotion;
use crate::slots::Slots;

impl Simulation {
    pub(crate) fn spawn(&mut self) -> Instance {
        let (before, instance) = (self.slots.slot_count(), self.slots.take());
        let (slot, occupancy) = (instance.slot(), self.slots.occupancy());
        // Snapshots leave out vacant batches, so the first instance in one resets the whole of it.
        let is_first = occupancy.lanes(slot).count_ones() == 1;
        let slots = if is_first { occupancy.batch(slot / BATCH * BATCH) } else { slot..slot + 1 };
        if self.slots.slot_count() > before {
            self.resize_columns();
            self.values.resize(self.slots.slot_count());
            self.events.resize(self.slots.slot_count());
            self.drivers.resize(self.slots.slot_count());
        }
        self.time_scales[slots.clone()].fill(self.first_time_scale);
        self.events.audibility[slots.clone()].fill(1.0);
        self.values.reset(slots.clone());
        self.variety.reset(slots.clone(), self.slots.slot_count());
        slots.for_each(|slot| self.drivers.reset(self.slots.occupant(slot)));
        if let Base::Players(players) = &mut self.drivers.base
            && let Some(clip) = players.autoplay
        {
            players.play(&self.archive, slot, &clip.into(), self.first_time_scale.is_reversed());
        }
        instance
    }

    /// Returns the slot that the instance had.
    pub(crate) fn despawn(&mut self, instance: Instance) -> Result<usize> {
        let slot = self.slots.release(instance)?;
        self.root_motion[slot] = RootMotion::NONE;
        self.values.clear_written(slot..slot + 1);
        self.events.release_unless(slot, |_| false);
        self.drivers.vacate(slot);
        self.warps.remove(slot);
        self.followers.remove(slot);
        self.detach_all(slot);
        Ok(slot)
    }

    /// Makes room for so many slots in each column that `spawn` grows.
    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        self.slots.reserve(slots)?;
        reserve(&mut self.root_motion, slots)?;
        reserve(&mut self.moved, slots.div_ceil(BATCH))?;
        reserve(&mut self.time_scales, slots)?;
        self.values.reserve_slots(slots)?;
        self.variety.reserve_slots(slots)?;
        self.events.reserve_slots(slots)?;
        self.drivers.reserve_slots(slots)
    }

    pub(crate) fn bytes_per_slot(&self) -> usize {
        let fixed = Slots::BYTES_PER_SLOT
            + size_of::<TimeScale>()
            + size_of::<RootMotion>()
            + EventStage::BYTES_PER_SLOT;
        fixed
            + self.drivers.bytes_per_slot()
            + self.values.bytes_per_slot()
            + self.variety.bytes_per_slot()
            + (self.warps.bytes() + self.followers.bytes()).div_ceil(self.slots.slot_count().max(1))
    }

    /// Fits the columns that the simulation keeps itself to the slots.
    pub(super) fn resize_columns(&mut self) {
        self.root_motion.resize(self.slots.slot_count(), RootMotion::NONE);
        self.moved.resize(self.slots.slot_count().div_ceil(BATCH), 0);
        self.time_scales.resize(self.slots.slot_count(), self.first_time_scale);
    }
}
