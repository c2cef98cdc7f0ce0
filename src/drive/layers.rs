//! Direct layers: the game says which clips play, where, and how heavily.

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::filters::Filter;

use super::base::BaseDriver;
use super::playback::Playback;
use crate::archive::Archive;
use crate::batch::{BATCH, each};
use crate::error::{Error, Result};
use crate::ids::{ClipId, FilterId, Instance, OptionalIndex};
use crate::jobs::Share;
use crate::plan::{BatchWriter, Contribution, Listing, ListingSize, MAX_WEIGHT, Mask, Masks};
use crate::reserve::{Reserved, reserve};
use crate::save::{Reader, Scope, Writer};
use crate::simd::prefetch;
use crate::time::Rate;

/// One clip's part in the pose of an instance of a [layered crowd](crate::Crowd::with_layers).
///
/// Weights are not normalised. What they leave short of one goes to the rest pose. A layer can be
/// [confined](Self::filter) to some joints, or [added](Self::additive) to the others.
///
/// ```
/// use throng::{Crowd, Layer, Time};
///
/// # let archive = throng::Archive::open("tests/released/1/archive.throng")?;
/// let mut crowd = Crowd::with_layers(&archive, 2);
/// let hero = crowd.spawn();
///
/// let [walk, run] = [archive.clip("walk")?, archive.clip("run")?].map(Layer::new);
/// crowd.set_layers(hero, &[walk.with_weight(0.75), run.with_weight(0.25)])?;
/// crowd.advance(Time::TICK)?;
/// assert!(crowd.layers(hero)?.all(|layer| layer.time == Time::TICK));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// The clip.
    pub clip: ClipId,
    /// Where it is. Outside the clip it is clamped, or on a loop wrapped.
    pub time: Time,
    /// From zero up. A layer of no weight still advances.
    pub weight: f32,
    /// How fast [`advance`](crate::Crowd::advance) moves it, to six decimal places. Zero leaves
    /// the time to the game, and a negative speed plays backwards.
    pub speed: f32,
    /// What it does at the ends, if not what the clip says.
    pub loop_mode: Option<LoopMode>,
    /// The tracks that it is confined to. On those, unless it adds, it takes its weight from the
    /// layers before it: at a weight of one it replaces them.
    pub filter: Option<FilterId>,
    /// Whether it adds its difference from its reference pose to the blend of the other layers.
    pub additive: bool,
}

impl Layer {
    /// A clip from its start, at full weight and normal speed.
    pub fn new(clip: ClipId) -> Self {
        Self {
            clip,
            time: Time::ZERO,
            weight: 1.0,
            speed: 1.0,
            loop_mode: None,
            filter: None,
            additive: false,
        }
    }

    /// Sets [`time`](Self::time).
    pub fn at(self, time: Time) -> Self {
        Self { time, ..self }
    }

    /// Sets [`weight`](Self::weight).
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Sets [`speed`](Self::speed).
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets [`loop_mode`](Self::loop_mode).
    pub fn with_loop_mode(self, loop_mode: LoopMode) -> Self {
        Self { loop_mode: Some(loop_mode), ..self }
    }

    /// Sets [`filter`](Self::filter).
    pub fn with_filter(self, filter: FilterId) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// Sets [`additive`](Self::additive).
    pub fn additive(self) -> Self {
        Self { additive: true, ..self }
    }

    fn check(&self, archive: &Archive) -> Result<()> {
        archive.clip_index(self.clip)?;
        self.filter.map(|filter| archive.filter_index(filter)).transpose()?;
        if !(0.0..=MAX_WEIGHT).contains(&self.weight) {
            return Err(Error::BadValue(format!("a layer's weight cannot be {}", self.weight)));
        }
        if !self.speed.is_finite() {
            return Err(Error::BadValue(format!("a layer's speed cannot be {}", self.speed)));
        }
        Ok(())
    }
}

/// A layer at play.
#[derive(Clone, Copy)]
struct LayerState {
    playback: Playback,
    weight: f32,
    filter: OptionalIndex,
    additive: bool,
}

impl LayerState {
    /// How heavily it covers the layers before it, and where, if it does.
    fn cover<'a>(&self, archive: &'a Archive) -> Option<(f32, &'a Filter)> {
        let filter = archive.stored_filter(self.filter.get())?;
        (!self.additive && self.weight > 0.0).then_some((self.weight.min(1.0), filter))
    }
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
        let has_filter = self.of(slot).any(|layer| layer.filter.get().is_some());
        self.most_additives = self.most_additives.max(additives);
        self.has_masks_or_additives |= additives > 0 || has_filter;
    }
}

/// Works out what each of an instance's layers gives the pose, in order.
#[derive(Default)]
struct Stacking {
    /// What the filtered layers to come leave of the one in hand. Layers that share it are one blend.
    uncovered: Option<Mask>,
}

impl Stacking {
    /// The contribution of `layers[index]`.
    #[inline(never)]
    fn next(
        &mut self,
        archive: &Archive,
        layers: &[Option<LayerState>],
        index: usize,
        masks: &mut Masks,
    ) -> Contribution {
        let mut rest = layers[index..].iter().map_while(Option::as_ref);
        let Some(layer) = rest.next() else { return Contribution::plain(0.0) };
        let mut part = Contribution::plain(layer.weight);
        if !layer.additive {
            let covers = rest.filter_map(|later| later.cover(archive));
            let left = |class: usize| {
                covers.clone().map(|(weight, filter)| 1.0 - weight * filter.base[class]).product()
            };
            let classes = 0..archive.contents().filters.classes();
            let mask = match self.uncovered.filter(|_| layer.cover(archive).is_none()) {
                Some(mask) => mask,
                None if covers.clone().next().is_none() => Mask::NONE,
                None => masks.product(Mask::NONE, classes.map(left)),
            };
            (self.uncovered, part.layering.mask) = (Some(mask), mask);
        }
        part.overlaid(layer.filter.get(), layer.additive.then_some(index as u16 + 1), masks)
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
        for lane in each(lanes) {
            let states = &self.states[(first_slot + lane) * self.capacity..][..self.capacity];
            let (mut samples, mut stacking) = (listing.rewrite(lane), Stacking::default());
            for (index, layer) in states.iter().map_while(Option::as_ref).enumerate() {
                let part = match self.has_masks_or_additives {
                    true => stacking.next(archive, states, index, samples.masks),
                    false => Contribution::plain(layer.weight),
                };
                layer.playback.list(archive, part, &mut samples);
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

/// One job's share of a crowd of direct layers.
pub(crate) struct LayerJob<'a> {
    capacity: usize,
    has_masks_or_additives: bool,
    states: Share<'a, Option<LayerState>>,
}

impl LayerJob<'_> {
    pub(super) fn split_before(&mut self, slot: usize) -> Self {
        Self { states: self.states.split_before(slot * self.capacity), ..*self }
    }

    #[inline(never)]
    pub(super) fn step(&mut self, lanes: u64, batch: &mut BatchWriter<'_>) {
        let all = self.states.tail_mut(batch.first_slot * self.capacity);
        for lane in each(lanes) {
            let (states, mut plan) =
                (&mut all[lane * self.capacity..][..self.capacity], batch.plan(lane));
            let mut stacking = Stacking::default();
            for index in 0..states.len() {
                let part = self
                    .has_masks_or_additives
                    .then(|| stacking.next(plan.archive, states, index, plan.samples.masks));
                let Some(layer) = &mut states[index] else { break };
                layer.playback.step_and_note_end(
                    part.unwrap_or(Contribution::plain(layer.weight)),
                    &mut plan,
                );
            }
        }
    }
}
