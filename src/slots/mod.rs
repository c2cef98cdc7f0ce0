//! Which slots are taken, and by whom.

mod ancestry;

pub(crate) use self::ancestry::Ancestry;
use crate::error::{Error, Result};
use crate::ids::{CrowdId, Instance};
use crate::reserve::{Reserved, reserve};
use crate::save::{Reader, Scope, Writer};

pub(crate) struct Slots {
    /// What its handles are marked with.
    pub(crate) id: CrowdId,
    pub(crate) ancestry: Ancestry,
    live: Vec<bool>,
    generations: Vec<u32>,
    /// The most recently freed is last, and is reused first.
    free: Vec<u32>,
    count: usize,
}

impl Slots {
    pub(crate) const BYTES_PER_SLOT: usize = size_of::<bool>() + 2 * size_of::<u32>();

    pub(crate) fn new() -> Self {
        let (ancestry, live, generations, free) = Default::default();
        Self { id: CrowdId::new(), ancestry, live, generations, free, count: 0 }
    }

    /// How many new slots so many more instances need.
    pub(crate) fn lacking(&self, instances: usize) -> usize {
        instances.saturating_sub(self.free.len())
    }

    pub(crate) fn reserve(&mut self, slots: usize) -> Reserved {
        reserve(&mut self.live, slots)?;
        reserve(&mut self.generations, slots)?;
        reserve(&mut self.free, slots)
    }

    pub(crate) fn take(&mut self) -> Instance {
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

    pub(crate) fn release(&mut self, instance: Instance) -> Result<usize> {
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

    pub(crate) fn contains(&self, instance: Instance) -> bool {
        self.live.get(instance.slot()) == Some(&true)
            && self.generations[instance.slot()] == instance.generation
            && (instance.crowd == self.id || self.ancestry.accepts(instance))
    }

    pub(crate) fn find(&self, instance: Instance) -> Result<usize> {
        if self.contains(instance) {
            Ok(instance.slot())
        } else {
            Err(Error::StaleInstance(instance))
        }
    }

    /// The handle of a live slot.
    pub(crate) fn occupant(&self, slot: usize) -> Instance {
        Instance { slot: slot as u32, generation: self.generations[slot], crowd: self.id }
    }

    /// The crowd's own handle for an instance, to keep or to give out again.
    pub(crate) fn own(&self, instance: Instance) -> Result<Instance> {
        self.find(instance).map(|slot| self.occupant(slot))
    }

    /// For each slot, the generation of its instance, if it has one.
    pub(crate) fn generations(&self) -> impl ExactSizeIterator<Item = Option<u32>> {
        self.live.iter().zip(&self.generations).map(|(live, &it)| live.then_some(it))
    }

    /// Accepts, for the instances that were just loaded, the handles of the crowd that saved them.
    pub(crate) fn adopt_loaded(&mut self) {
        let mut ancestry = std::mem::take(&mut self.ancestry);
        ancestry.note_load(self.generations());
        self.ancestry = ancestry;
    }

    /// All the slots, or only one instance's, to write or read.
    pub(crate) fn scope(&self, only: Option<Instance>) -> Scope<'_> {
        Scope { live: &self.live, only, crowd: self.id }
    }

    pub(crate) fn live(&self) -> &[bool] {
        &self.live
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        out.put(self.live.len() as u32).numbers(&self.live);
        out.numbers(&self.generations);
        out.put(self.free.len() as u32).numbers(&self.free);
    }

    pub(crate) fn read(&mut self, input: &mut Reader<'_>) -> Result<()> {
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
