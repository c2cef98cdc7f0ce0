//! Which instances a call is for, and where in its array each one is.

use std::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use throng::{Crowd, Instance, Selection};

use crate::instances::Numbering;
use crate::memory::{Input, Output, variant};
use crate::status::Result;
use crate::{ThrongInstance, ThrongStatus};

/// Where in a call's array each instance is. Other places are neither read nor written.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, CheckedBitPattern)]
pub enum ThrongPlaces {
    /// Everyone, each at its slot. The list must be empty.
    #[default]
    All = 0,
    /// Those listed, each at its slot.
    AtSlots = 1,
    /// Those listed, each at its place in the list.
    Compacted = 2,
}

/// The instances that a call is for. Zeroed, it is everyone.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ThrongSelection {
    /// Whether the list is used, and how.
    pub places: MaybeUninit<ThrongPlaces>,
    /// The listed instances, in any order.
    pub instances: *const ThrongInstance,
    /// How many are listed.
    pub count: usize,
}

/// A selection whose instances are all in the crowd.
#[derive(Default)]
pub(crate) struct CheckedSelection {
    /// The crowd's numbering, which listed instances are checked against.
    pub(crate) numbering: Numbering,
    places: ThrongPlaces,
    instances: Vec<Instance>,
}

impl CheckedSelection {
    /// # Safety
    /// The contract must hold.
    pub(crate) unsafe fn choose(
        &mut self,
        crowd: &Crowd,
        ThrongSelection { places, instances, count }: ThrongSelection,
    ) -> Result<&Self> {
        // SAFETY: the contract.
        let (places, list) = unsafe {
            (variant("selection.places", places)?, Input::new(LISTED, instances, count)?)
        };
        match places {
            ThrongPlaces::All if count == 0 => Ok(self.everyone(crowd)),
            ThrongPlaces::All => {
                Err(ThrongStatus::BadValue.because("a selection of everyone cannot have a list"))
            }
            _ => {
                self.places = places;
                self.fill(crowd, LISTED, &list).map(|()| &*self)
            }
        }
    }

    pub(crate) fn everyone(&mut self, crowd: &Crowd) -> &Self {
        self.places = ThrongPlaces::All;
        self.instances.clear();
        self.instances.extend(crowd.instances());
        self
    }

    /// Fails unless each listed instance is in the crowd, and listed once.
    pub(crate) fn check_distinct(&mut self, crowd: &Crowd, list: &Input<ThrongInstance>) -> Result {
        self.fill(crowd, "instances", list)?;
        self.instances.sort_unstable();
        match self.instances.array_windows().find(|[a, b]| a == b) {
            Some([twice, _]) => Err(ThrongStatus::BadValue
                .because(format!("`instances` has the one in slot {} twice", twice.slot()))),
            None => Ok(()),
        }
    }

    fn fill(&mut self, crowd: &Crowd, name: &str, list: &Input<ThrongInstance>) -> Result {
        self.instances.clear();
        // So that a visible list can grow from frame to frame without allocating.
        self.instances.reserve(crowd.slot_count());
        for (index, instance) in list.iter().enumerate() {
            let member = self.numbering.member(crowd, instance);
            self.instances.push(member.map_err(|error| error.at(name, index))?);
        }
        Ok(())
    }

    /// Each selected instance, with its index in the call's array.
    pub(crate) fn places(&self) -> impl ExactSizeIterator<Item = (Instance, usize)> {
        let compacted = self.places == ThrongPlaces::Compacted;
        let all = self.instances.iter().enumerate();
        all.map(move |(index, &it)| (it, if compacted { index } else { it.slot() }))
    }

    /// How long an array must be to have a place for every selected instance.
    pub(crate) fn room(&self) -> usize {
        self.places().map(|(_, place)| place + 1).max().unwrap_or(0)
    }

    /// Writes what `read` gives for each selected instance at its place.
    pub(crate) fn write<T: Copy>(
        &self,
        out: Output<T>,
        read: impl Fn(Instance) -> Result<T>,
    ) -> Result {
        let out = out.require(self.room())?;
        self.places().try_for_each(|(instance, place)| read(instance).map(|it| out.put(place, it)))
    }

    pub(crate) fn selection(&self) -> Selection<'_> {
        match self.places {
            ThrongPlaces::All => Selection::All,
            ThrongPlaces::AtSlots => Selection::AtSlots(&self.instances),
            ThrongPlaces::Compacted => Selection::Compacted(&self.instances),
        }
    }
}

const LISTED: &str = "selection.instances";
