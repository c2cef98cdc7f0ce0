//! Drivers: what decides which clips an instance plays.
//!
//! An instance is a [base] driver with overlays. The base is a [graph], direct [layers] or a
//! [player], and knows nothing of what lies over it. A parent's sub-animation can stand in for it
//! ([children]), and [montage]s then cover what either wrote.

mod base;
mod children;
mod follow;
mod graph;
mod job;
mod layers;
mod links;
mod montage;
mod playback;
mod player;

use throng_formats::variety::KeyOwner;

pub(crate) use self::base::{Base, BaseKind};
use self::children::LedChild;
use self::follow::ChildPlayback;
pub(crate) use self::follow::{Follow, key_runs};
pub(crate) use self::graph::{Command, GraphInstances, InstanceRef};
pub use self::graph::{Exit, Graph, Obstacle, Parameter, ParameterInfo, ParameterType, StateInfo};
pub(crate) use self::job::{DriverJob, SoloStep};
pub use self::layers::Layer;
pub(crate) use self::layers::Layers;
pub(crate) use self::links::Attachment;
use self::links::Links;
use self::montage::MAX_MONTAGES;
pub use self::montage::Montage;
pub(crate) use self::montage::MontageStack;
pub(crate) use self::playback::Playback;
pub(crate) use self::player::{Backlog, Players, Request, check_fade};
pub use self::player::{Play, PlayerState};
use crate::archive::{Archive, Track};
use crate::error::Result;
use crate::ids::{ClipId, Instance};
use crate::plan::{Contribution, Ending, Listing, ListingSize, SampleSource};
use crate::pool::Pool;
use crate::reserve::Reserved;
use crate::save::{Reader, Scope, Writer};
use crate::time::Progress;

/// All that decides what a crowd's instances play.
pub(crate) struct Drivers {
    archive: Archive,
    pub(crate) base: Base,
    pub(crate) links: Links,
    /// The children whose base waits while a parent's sub-animation plays on them. A player needs
    /// no entry, since it plays that clip itself.
    led_children: Pool<LedChild>,
    montages: Pool<MontageStack>,
    /// Whether bounds allow for an additive montage: from the start with graphs, which can declare
    /// them, and otherwise once there has been one.
    has_additive_montages: bool,
    slots: usize,
}

impl Drivers {
    pub(crate) fn new(archive: &Archive, base: Base) -> Self {
        Self {
            archive: archive.clone(),
            has_additive_montages: !base.all_graphs().is_empty(),
            base,
            links: Links::default(),
            led_children: Pool::default(),
            montages: Pool::default(),
            slots: 0,
        }
    }

    /// What each slot takes, with its share of the pools.
    pub(crate) fn bytes_per_slot(&self) -> usize {
        let pooled = self.montages.bytes() + self.led_children.bytes();
        self.base.driver().bytes_per_slot() + pooled.div_ceil(self.slots.max(1))
    }

    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        self.base.driver_mut().reserve_slots(slots)
    }

    pub(crate) fn resize(&mut self, slots: usize) {
        self.slots = slots;
        self.base.driver_mut().resize(slots);
    }

    /// Makes a slot as it is for a new instance.
    pub(crate) fn reset(&mut self, instance: Instance) {
        self.base.driver_mut().reset(instance);
    }

    /// Gives back what a despawned instance had from the pools.
    pub(crate) fn vacate(&mut self, slot: usize) {
        self.base.driver_mut().vacate(slot);
        self.montages.remove(slot);
        self.led_children.remove(slot);
    }

    /// The most additive clips that bounds must allow for, besides those of graphs' nodes.
    pub(crate) fn most_additives(&self) -> usize {
        usize::from(self.has_additive_montages) + self.base.driver().most_additives()
    }

    pub(crate) fn montages(&self, slot: usize) -> Option<&MontageStack> {
        self.montages.get(slot)
    }

    /// Every instance's montages, with those that are fading out.
    pub(crate) fn all_montages(&self) -> impl Iterator<Item = Montage> {
        self.montages.iter().flat_map(|stack| stack.montages())
    }

    pub(crate) fn montages_mut(&mut self, slot: usize) -> Option<&mut MontageStack> {
        self.montages.get_mut(slot)
    }

    pub(crate) fn reserve_montages(&mut self, instances: usize) {
        self.montages.reserve(instances.min(self.slots), self.slots);
    }

    /// Makes as much room for montages as the drivers from before a reload had.
    pub(crate) fn reserve_like(&mut self, old: &Self) {
        if old.montages.capacity() > 0 {
            self.reserve_montages(old.montages.capacity());
        }
    }

    /// Returns the ending of any montage that had to make room.
    pub(crate) fn play_montage(
        &mut self,
        slot: usize,
        montage: Montage,
        reversed: bool,
    ) -> Option<Ending> {
        self.has_additive_montages |= montage.additive;
        let montage = Montage { clip: self.clip_in_set(slot, montage.clip), ..montage };
        self.montages.entry(slot, self.slots).play(&self.archive, montage, reversed)
    }

    /// The clip that a slot's clip set plays in place of one.
    pub(crate) fn clip_in_set(&self, slot: usize, clip: ClipId) -> ClipId {
        let instance = self.base.graphs().ok().and_then(|graphs| graphs.instance(slot));
        instance.map_or(clip, |it| self.archive.clip_id(it.clip_in_set(clip.index() as u32)))
    }

    /// Where a slot's base is in its cycle. Layers have none in common.
    pub(crate) fn progress(&self, slot: usize) -> Option<Progress> {
        let of_graph =
            self.base.graphs().ok().and_then(|graphs| graphs.progress(&self.archive, slot));
        let is_paused = self.base.players().is_ok_and(|all| !all.players[slot].is_playing());
        let progress = self
            .clip_underway(slot)
            .map(|playback| playback.progress(&self.archive))
            .or(of_graph)?;
        Some(Progress { rate: if is_paused { 0.0 } else { progress.rate }, ..progress })
    }

    /// Whether a slot's montages play a track, whose spans and voices then outlast the base's.
    pub(crate) fn montage_plays(&self, slot: usize, track: Track) -> bool {
        self.montage_playbacks(slot)
            .any(|it| self.archive.owner_of(track) == KeyOwner::Clip(it.clip))
    }

    pub(crate) fn montage_playbacks(&self, slot: usize) -> impl Iterator<Item = &Playback> {
        self.montages.get(slot).into_iter().flat_map(MontageStack::playbacks)
    }

    /// Ends a step. A child that was not led goes back to its base, and `release` is called with
    /// its slot.
    pub(crate) fn finish_step(&mut self, mut release: impl FnMut(usize)) {
        self.montages.retain(|_, stack| !stack.is_empty());
        self.led_children.retain(|slot, led| {
            if led.awaits_lead {
                release(slot);
            }
            !led.awaits_lead
        });
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>, scope: Scope<'_>) {
        let archive = &self.archive;
        if scope.is_whole() {
            self.links.write(out, archive);
            out.list(self.led_children.in_scope(scope), |out, (slot, LedChild { child, .. })| {
                child.playback.write(out.slot(scope, slot).put(child.has_ended), archive);
            });
        }
        self.base.driver().write(out, archive, scope);
        out.list(self.montages.in_scope(scope), |out, (slot, stack)| {
            stack.write(out.slot(scope, slot), archive)
        });
    }

    pub(crate) fn read(&mut self, input: &mut Reader<'_>, scope: Scope<'_>) -> Result<()> {
        self.led_children.clear_scope(scope);
        self.montages.clear_scope(scope);
        self.resize(scope.slot_count());
        let archive = &self.archive;
        if scope.is_whole() {
            self.links.read(input, archive, scope)?;
            for _ in 0..input.count()? {
                let (slot, has_ended) = (input.slot(scope)?, input.get()?);
                input.require(self.base.players().is_err(), "a sub-animation")?;
                let is_attached = self.links.lineage(slot).nth(1).is_some();
                if let Some(playback) = Playback::read(input, archive)?.filter(|_| is_attached) {
                    self.led_children.entry(slot, self.slots).child =
                        ChildPlayback { playback, has_ended };
                }
            }
        }
        self.base.driver_mut().read(input, archive, scope)?;
        for _ in 0..input.count()? {
            let (slot, stack) = (input.slot(scope)?, MontageStack::read(input, archive)?);
            self.has_additive_montages |= stack.has_additive();
            if !stack.is_empty() {
                *self.montages.entry(slot, self.slots) = stack;
            }
        }
        Ok(())
    }
}

impl SampleSource for Drivers {
    fn listing_size(&self) -> ListingSize {
        let base @ ListingSize { samples, masks } = self.base.driver().listing_size();
        if self.montages.capacity() == 0 {
            return base;
        }
        // A masked montage makes a mask of its own, and one for each sample and slide that it covers.
        ListingSize { samples: samples + MAX_MONTAGES, masks: masks + 1 + 2 * samples }
    }

    fn list(&self, first_slot: usize, lanes: u64, listing: &mut Listing) {
        let archive = &self.archive;
        listing.masks.clear();
        self.base.driver().list(
            archive,
            first_slot,
            lanes & !self.led_children.lanes(first_slot),
            listing,
        );
        for (lane, LedChild { child, .. }) in self.led_children.batch(first_slot, lanes) {
            child.playback.list(archive, Contribution::FULL, &mut listing.rewrite(lane));
        }
        for (lane, stack) in self.montages.batch(first_slot, lanes) {
            let left = stack.uncovered(archive, &mut listing.masks);
            listing.cover(lane, left);
            stack.list(archive, &mut listing.append(lane));
        }
    }

    fn prefetch(&self, first_slot: usize, lanes: u64) {
        self.base.driver().prefetch(first_slot, lanes);
    }
}
