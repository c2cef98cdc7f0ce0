//! Which instances a call is for, and where in its array each one is.

use std::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use throng::{Crowd, Instance, Selection, Tier, Tiers};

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
    /// The near tier of the last throng_crowd_choose_tiers(), compacted. For this and those below,
    /// the list must be empty.
    Near = 3,
    /// The middle tier, compacted.
    Middle = 4,
    /// The far tier, compacted.
    Far = 5,
    /// The leaders of the last throng_crowd_share(), compacted.
    Leaders = 6,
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

impl ThrongSelection {
    pub(crate) const EVERYONE: Self =
        Self { places: MaybeUninit::new(ThrongPlaces::All), instances: std::ptr::null(), count: 0 };
}

/// A selection whose instances are all in the crowd, and the lists that one can name.
#[derive(Default)]
pub(crate) struct CheckedSelection {
    /// The crowd's numbering, which listed instances are checked against.
    pub(crate) numbering: Numbering,
    pub(crate) tiers: Option<Tiers>,
    /// Whether nobody has come or gone since the tiers were chosen.
    pub(crate) tiers_are_current: bool,
    pub(crate) leaders: Vec<Instance>,
    pub(crate) leaders_are_current: bool,
    everyone: Vec<Instance>,
    everyone_is_current: bool,
    places: ThrongPlaces,
    listed: Vec<Instance>,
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
        self.places = places;
        match places {
            ThrongPlaces::AtSlots | ThrongPlaces::Compacted => self.fill(crowd, LISTED, &list)?,
            _ if count != 0 => {
                let cause = "a selection of everyone, a tier or the leaders cannot have a list";
                return Err(ThrongStatus::BadValue.because(cause));
            }
            ThrongPlaces::All if self.everyone_is_current => {}
            ThrongPlaces::All => {
                self.everyone.clear();
                self.everyone.extend(crowd.instances());
                self.everyone_is_current = true;
            }
            ThrongPlaces::Near | ThrongPlaces::Middle | ThrongPlaces::Far
                if self.tiers_are_current => {}
            ThrongPlaces::Leaders if self.leaders_are_current => {}
            _ => {
                if let Some(gone) = self.instances().iter().find(|&&it| !crowd.contains(it)) {
                    let cause = format!(
                        "the instance in slot {} has gone since it was chosen",
                        gone.slot()
                    );
                    return Err(ThrongStatus::StaleInstance.because(cause));
                }
            }
        }
        Ok(self)
    }

    /// To be called whenever instances may have come or gone.
    pub(crate) fn note_new_members(&mut self) {
        self.everyone_is_current = false;
        self.tiers_are_current = false;
        self.leaders_are_current = false;
    }

    /// Fails unless each listed instance is in the crowd, and listed once.
    pub(crate) fn check_distinct(&mut self, crowd: &Crowd, list: &Input<ThrongInstance>) -> Result {
        self.fill(crowd, "instances", list)?;
        self.listed.sort_unstable();
        match self.listed.array_windows().find(|[a, b]| a == b) {
            Some([twice, _]) => Err(ThrongStatus::BadValue
                .because(format!("`instances` has the one in slot {} twice", twice.slot()))),
            None => Ok(()),
        }
    }

    fn fill(&mut self, crowd: &Crowd, name: &str, list: &Input<ThrongInstance>) -> Result {
        self.listed.clear();
        // So that a visible list can grow from frame to frame without allocating.
        self.listed.reserve(crowd.slot_count());
        for (index, instance) in list.iter().enumerate() {
            let member = self.numbering.member(crowd, instance);
            self.listed.push(member.map_err(|error| error.at(name, index))?);
        }
        Ok(())
    }

    pub(crate) fn instances(&self) -> &[Instance] {
        let tier = |tier| self.tiers.as_ref().map_or(&[][..], |tiers| tiers.instances(tier));
        match self.places {
            ThrongPlaces::All => &self.everyone,
            ThrongPlaces::AtSlots | ThrongPlaces::Compacted => &self.listed,
            ThrongPlaces::Near => tier(Tier::Near),
            ThrongPlaces::Middle => tier(Tier::Middle),
            ThrongPlaces::Far => tier(Tier::Far),
            ThrongPlaces::Leaders => &self.leaders,
        }
    }

    /// Each selected instance, with its index in the call's array.
    pub(crate) fn places(&self) -> impl ExactSizeIterator<Item = (Instance, usize)> {
        let at_slots = matches!(self.places, ThrongPlaces::All | ThrongPlaces::AtSlots);
        let all = self.instances().iter().enumerate();
        all.map(move |(index, &it)| (it, if at_slots { it.slot() } else { index }))
    }

    /// How long an array must be to have a place for every selected instance.
    pub(crate) fn room(&self) -> usize {
        match self.places {
            ThrongPlaces::All => self.everyone.last().map_or(0, |last| last.slot() + 1),
            ThrongPlaces::AtSlots => self.listed.iter().map(|it| it.slot() + 1).max().unwrap_or(0),
            _ => self.instances().len(),
        }
    }

    /// Has `apply` take each selected instance and its place, until that fails for the item there.
    pub(crate) fn each(
        &self,
        array: &str,
        mut apply: impl FnMut(Instance, usize) -> Result,
    ) -> Result {
        self.places()
            .try_for_each(|(it, place)| apply(it, place).map_err(|error| error.at(array, place)))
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
            ThrongPlaces::AtSlots => Selection::AtSlots(&self.listed),
            _ => Selection::Compacted(self.instances()),
        }
    }
}

const LISTED: &str = "selection.instances";
