//! Which slots are taken, and by whom.

use crate::save::{Reader, Writer};
use crate::{Error, Result};

/// A handle to one character of a crowd. After the character is despawned, using it is an error.
///
/// It does not know which crowd it is from. To another crowd it stands for whoever that has in the
/// same slot, so a game that has several must keep their handles apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instance {
    slot: u32,
    generation: u32,
}

impl Instance {
    /// Its index in every column and output. It never changes, and is reused after a despawn.
    pub fn slot(self) -> usize {
        self.slot as usize
    }

    /// As a number, to store beside the crowd's [save](crate::Crowd::save).
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.slot)
    }

    /// The handle that [`to_bits`](Self::to_bits) gave this number for.
    pub fn from_bits(bits: u64) -> Self {
        Self { slot: bits as u32, generation: (bits >> 32) as u32 }
    }
}

#[derive(Default)]
pub(super) struct Slots {
    live: Vec<bool>,
    generations: Vec<u32>,
    /// The most recently freed is last, and is reused first.
    free: Vec<u32>,
    count: usize,
}

impl Slots {
    pub(super) const BYTES_PER_SLOT: usize = size_of::<bool>() + 2 * size_of::<u32>();

    pub(super) fn take(&mut self) -> Instance {
        let slot = self.free.pop().map_or(self.live.len(), |slot| slot as usize);
        if slot == self.live.len() {
            self.live.push(false);
            self.generations.push(0);
            // So that despawning never allocates.
            self.free.reserve(self.live.len());
        }
        self.live[slot] = true;
        self.count += 1;
        self.occupant(slot)
    }

    pub(super) fn release(&mut self, instance: Instance) -> Result<usize> {
        let slot = self.find(instance)?;
        self.live[slot] = false;
        self.count -= 1;
        // A slot that has run out of generations is retired, so no handle ever comes back to life.
        if let Some(next) = instance.generation.checked_add(1) {
            self.generations[slot] = next;
            self.free.push(instance.slot);
        }
        Ok(slot)
    }

    pub(super) fn contains(&self, instance: Instance) -> bool {
        self.live.get(instance.slot()) == Some(&true) && self.occupant(instance.slot()) == instance
    }

    pub(super) fn find(&self, instance: Instance) -> Result<usize> {
        if self.contains(instance) {
            Ok(instance.slot())
        } else {
            Err(Error::StaleInstance(instance))
        }
    }

    /// The handle of a live slot.
    pub(super) fn occupant(&self, slot: usize) -> Instance {
        Instance { slot: slot as u32, generation: self.generations[slot] }
    }

    pub(super) fn live(&self) -> &[bool] {
        &self.live
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn write(&self, out: &mut Writer<'_>) {
        out.put(self.live.len() as u32).numbers(&self.live);
        out.numbers(&self.generations);
        out.put(self.free.len() as u32).numbers(&self.free);
    }

    pub(super) fn read(&mut self, input: &mut Reader<'_>) -> Result<()> {
        let slots = input.count()?;
        self.live.resize(slots, false);
        self.generations.resize(slots, 0);
        input.flags(&mut self.live)?;
        input.numbers(&mut self.generations)?;
        self.count = self.live.iter().filter(|&&live| live).count();

        self.free.clear();
        self.free.reserve(slots);
        self.free.resize(input.count_up_to(slots)?, 0);
        input.numbers(&mut self.free)?;
        // Each is taken for a moment, to show up one that is listed twice.
        for &slot in &self.free {
            let was_live =
                self.live.get_mut(slot as usize).map(|live| std::mem::replace(live, true));
            input.possible(was_live == Some(false), "a free slot")?;
        }
        self.free.iter().for_each(|&slot| self.live[slot as usize] = false);
        Ok(())
    }
}
