//! Direct layers: the game says which clips play, where, and how heavily.

mod job;
mod layer;
mod stacking;

pub(crate) use self::job::LayerJob;
pub use self::layer::Layer;
use self::stacking::Stacking;
use super::base::BaseDriver;
use super::playback::Playback;
use crate::archive::Archive;
use crate::batch::{BATCH, each};
use crate::error::{Error, Result};
use crate::ids::{Instance, OptionalIndex};
use crate::jobs::Share;
use crate::plan::{Contribution, Listing, ListingSize, MAX_WEIGHT, SampleList};
use crate::reserve::{Reserved, reserve};
use crate::save::{Reader, Scope, Writer};
use crate::simd::prefetch;
use crate::time::Rate;

/// A layer at play.
#[derive(Clone, Copy)]
struct LayerState {
    playback: Playback,
    weight: f32,
    filter: OptionalIndex,
    additive: bool,
}

/// The driver of a crowd of direct layers.
pub(crate) struct Layers {
    /// How many each slot has room for.
    capacity: usize,
    /// Each slot's layers, and then `None`s.
    states: Vec<Option<LayerState>>,
    /// Whether any layer has ever had a filter or been additive.
    has_masks_or_additives: bool,
    /// The most additive layers that an instance has ever had.
    most_additives: usize,
}

impl Layers {
    pub(crate) fn new(capacity: u8) -> Self {
        Self {
            capacity: capacity.max(1).into(),
            states: Vec::new(),
            has_masks_or_additives: false,
            most_additives: 0,
        }
    }

    pub(super) fn capacity(&self) -> u8 {
        self.capacity as u8
    }

    /// Replaces a slot's layers. One that keeps its clip, time and loop mode plays on undisturbed,
    /// so that weights can be changed at every step.
    pub(crate) fn set(&mut self, archive: &Archive, slot: usize, layers: &[Layer]) -> Result<()> {
        if layers.len() > self.capacity {
            let cause = format!("{} layers, in a crowd made for {}", layers.len(), self.capacity);
            return Err(Error::BadValue(cause));
        }
        layers.iter().try_for_each(|layer| layer.check(archive))?;
        let states = self.of_mut(slot);
        states[layers.len()..].fill(None);
        for (state, layer) in states.iter_mut().zip(layers) {
            let Layer { clip, time, weight, speed, loop_mode, filter, additive } = *layer;
            let rate = Rate::new(speed.into());
            let mut playback = Playback::new(archive, clip.index() as u32, loop_mode, time, rate);
            if let Some(LayerState { playback: old, .. }) = *state
                && (old.clip, old.mode, old.time(archive)) == (playback.clip, playback.mode, time)
            {
                playback = old;
                playback.rate = rate;
                // A layer that was read back names its loop mode, which is no choice of the game's.
                playback.follows_clip |= loop_mode.is_none();
            }
            let filter = OptionalIndex::new(filter.map(|filter| filter.index));
            *state = Some(LayerState { playback, weight, filter, additive });
        }
        self.note_layering(slot);
        Ok(())
    }

    pub(crate) fn get(&self, archive: &Archive, slot: usize) -> impl Iterator<Item = Layer> {
        self.of(slot).map(|&LayerState { playback, weight, filter, additive }| Layer {
            clip: archive.clip_id(playback.clip),
            time: playback.time(archive),
            weight,
            speed: playback.rate.factor() as f32,
            loop_mode: Some(playback.mode),
            filter: filter.get().map(|index| archive.filter_id(index)),
            additive,
        })
    }

    /// All the slots, to be split among jobs.
    pub(super) fn job(&mut self) -> LayerJob<'_> {
        LayerJob {
            capacity: self.capacity,
            has_masks_or_additives: self.has_masks_or_additives,
            states: Share::new(&mut self.states),
        }
    }

    #[inline]
    fn of(&self, slot: usize) -> impl Iterator<Item = &LayerState> {
        self.states[slot * self.capacity..][..self.capacity].iter().map_while(Option::as_ref)
    }

    fn of_mut(&mut self, slot: usize) -> &mut [Option<LayerState>] {
        &mut self.states[slot * self.capacity..][..self.capacity]
    }

    fn note_layering(&mut self, slot: usize) {
        let additives = self.of(slot).filter(|layer| layer.additive).count();
        let is_stacked = self.of(slot).any(LayerState::is_stacked);
        self.most_additives = self.most_additives.max(additives);
        self.has_masks_or_additives |= is_stacked;
    }
}

/// Lists an instance's layers, of which some may be masked or additive.
#[inline(never)]
fn list_stacked(archive: &Archive, states: &[Option<LayerState>], mut samples: SampleList<'_>) {
    let mut stacking = Stacking::default();
    for (index, layer) in states.iter().map_while(Option::as_ref).enumerate() {
        layer.playback.list(
            archive,
            stacking.next(archive, states, index, samples.masks),
            &mut samples,
        );
    }
}

impl BaseDriver for Layers {
    fn listing_size(&self) -> ListingSize {
        ListingSize { samples: self.capacity, masks: 2 * self.capacity }
    }

    fn bytes_per_slot(&self) -> usize {
        self.capacity * size_of::<Option<LayerState>>()
    }

    fn most_additives(&self) -> usize {
        self.most_additives
    }

    fn reserve_slots(&mut self, slots: usize) -> Reserved {
        reserve(&mut self.states, slots * self.capacity)
    }

    fn resize(&mut self, slots: usize) {
        self.states.resize(slots * self.capacity, None);
    }

    fn reset(&mut self, instance: Instance) {
        self.of_mut(instance.slot()).fill(None);
    }

    fn list(&self, archive: &Archive, first_slot: usize, lanes: u64, listing: &mut Listing) {
        let all = &self.states[first_slot * self.capacity..];
        for lane in each(lanes) {
            let (states, mut samples) =
                (&all[lane * self.capacity..][..self.capacity], listing.rewrite(lane));
            if self.has_masks_or_additives {
                list_stacked(archive, states, samples);
                continue;
            }
            for layer in states.iter().map_while(Option::as_ref) {
                layer.playback.list(archive, Contribution::plain(layer.weight), &mut samples);
            }
        }
    }

    fn prefetch(&self, first_slot: usize, lanes: u64) {
        if lanes == u64::MAX {
            prefetch(&self.states[first_slot * self.capacity..][..BATCH * self.capacity]);
        }
    }

    fn write(&self, out: &mut Writer<'_>, archive: &Archive, scope: Scope<'_>) {
        for slot in scope.occupied() {
            out.list(self.of(slot), |out, &LayerState { playback, weight, filter, additive }| {
                playback.write(out, archive);
                out.put(weight).put([additive, filter.get().is_some()]);
                if let Some(filter) = filter.get() {
                    out.filter(archive, filter);
                }
            });
        }
    }

    /// Leaves out the layers whose clips or filters are gone.
    fn read(&mut self, input: &mut Reader<'_>, archive: &Archive, scope: Scope<'_>) -> Result<()> {
        for slot in scope.occupied() {
            let (states, mut kept) = (self.of_mut(slot), 0);
            for _ in 0..input.count_up_to(states.len())? {
                let playback = Playback::read(input, archive)?;
                let weight = input.within(0.0..=MAX_WEIGHT, "a layer's weight")?;
                let [additive, is_filtered]: [bool; 2] = input.get()?;
                let filter = if is_filtered { input.filter(archive)? } else { None };
                if let Some(playback) = playback.filter(|_| is_filtered == filter.is_some()) {
                    states[kept] = Some(LayerState {
                        playback,
                        weight,
                        filter: OptionalIndex::new(filter),
                        additive,
                    });
                    kept += 1;
                }
            }
            states[kept..].fill(None);
            self.note_layering(slot);
        }
        Ok(())
    }
}
