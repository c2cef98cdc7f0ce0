//! Works out an offset at a cut, and its rate a frame later, by blending recorded frames again.
//!
//! It always covers the whole skeleton and the morphs, so the passes of a frame agree whichever
//! comes first. Passes then only read the offset, and may decode as few joints as they like.

use throng_formats::Time;
use throng_formats::keys::{MORPHS, ROTATIONS, SCALARS};

use super::InertiaShare;
use super::decay::{Decay, HermiteBasis, composed, difference, displaced};
use super::history::{Age, Cut, History, is_continuous};
use crate::archive::Archive;
use crate::batch::BATCH;
use crate::plan::{Listing, SampleSource};
use crate::pose::blend::GroupScratch;
use crate::pose::cache::NO_CACHE;
use crate::pose::layers::{LayerScratch, LayeredBlend};
use crate::pose::locate::Locations;
use crate::pose::rows::{are_rotations, resized, scaled};
use crate::pose::scratch::Scratch;
use crate::selection::SelectedBatch;
use crate::simd::{Kernel, Lanes};

/// Brings the decays of one job's instances up to the present, before the job shows them.
pub(crate) struct CaptureJob<'a, 'job> {
    pub(crate) archive: &'a Archive,
    pub(crate) batches: &'a [SelectedBatch],
    pub(crate) source: &'a dyn SampleSource,
    pub(crate) listing: &'a mut Listing,
    pub(crate) inertia: &'a mut InertiaShare<'job>,
    pub(crate) scratch: &'a mut Scratch,
}

/// What to do to each channel of a decay.
#[derive(Clone, Copy)]
struct Capture {
    /// The lanes of the listing that have the present, last and previous frames.
    lanes: [usize; 3],
    /// The seconds since the last frame.
    elapsed: f32,
    kind: CaptureKind,
}

#[derive(Clone, Copy)]
enum CaptureKind {
    /// Start a new offset, from what showed in the last frame.
    Start {
        last_offset: Option<HermiteBasis>,
        velocity: Velocity,
        /// How much of the offset is left by now.
        remaining: f32,
    },
    /// Turn the velocity of what shows into the offset's rate, now that the new pose has moved.
    MeasureRate,
}

/// Where the velocity of the last frame comes from.
#[derive(Clone, Copy)]
enum Velocity {
    Unknown,
    /// The decay has it.
    Stored,
    /// The previous frame, which was so many `seconds` earlier.
    Previous {
        seconds: f32,
        offset: Option<HermiteBasis>,
    },
}

impl Kernel for CaptureJob<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { archive, batches, source, listing, inertia, scratch } = self;
        let InertiaShare { histories, decays, .. } = inertia;
        for &SelectedBatch { first_slot, lanes, .. } in batches {
            let lanes = lanes & decays.lanes(first_slot);
            let both =
                decays.batch_mut(first_slot, lanes).zip(histories.batch_mut(first_slot, lanes));
            for ((lane, decay), (_, history)) in both {
                let mut frames = Frames { archive, source, listing, history, first_slot, lane };
                if let Some(capture) = frames.update(decay) {
                    let Scratch { locations, rotations, scalars, morphs, layers, .. } = scratch;
                    let lanes = capture.lanes.iter().fold(0, |lanes, lane| lanes | 1 << lane);
                    locations.locate(archive, &NO_CACHE, listing, lanes);
                    let mut groups = Groups { archive, listing, locations, decay, capture };
                    V::out_of_line(
                        #[inline(always)]
                        || groups.capture::<V, 4>(ROTATIONS, rotations, &mut layers.rotations),
                    );
                    for (group, channels, layers) in [
                        (SCALARS, scalars, &mut layers.scalars),
                        (MORPHS, morphs, &mut layers.morphs),
                    ] {
                        V::out_of_line(
                            #[inline(always)]
                            || groups.capture::<V, 1>(group, channels, layers),
                        );
                    }
                }
                decay.basis = decay.basis_at(history.now());
            }
        }
    }
}

/// One instance's frames, and the means to list them.
struct Frames<'a> {
    archive: &'a Archive,
    source: &'a dyn SampleSource,
    listing: &'a mut Listing,
    history: &'a History,
    first_slot: usize,
    lane: usize,
}

impl Frames<'_> {
    /// Updates a decay's times. If its channels must change too, lists the frames and says how.
    fn update(&mut self, decay: &mut Decay) -> Option<Capture> {
        let (now, last) = (self.history.now(), self.history.time_of(Age::Last)?);
        let elapsed = now - last;
        let kind = match self.history.pending_cut() {
            Some(Cut::Restart) => None,
            Some(Cut::Inertialized(duration)) => self.start(decay, last, duration),
            _ if !decay.rate_is_velocity || elapsed == Time::ZERO => return None,
            cut => {
                decay.rate_is_velocity = false;
                let [present, last, _] = self.list();
                if cut.is_some() || !self.is_continuous([last, present], elapsed) {
                    decay.clear_rates();
                    return None;
                }
                Some(CaptureKind::MeasureRate)
            }
        };
        if kind.is_none() {
            decay.stop();
        }
        Some(Capture { lanes: self.lanes(), elapsed: elapsed.as_secs_f32(), kind: kind? })
    }

    /// Starts a decay that runs from the `last` frame. `None` if it would be over by now.
    fn start(&mut self, decay: &mut Decay, last: Time, duration: Time) -> Option<CaptureKind> {
        let now = self.history.now();
        let remaining = HermiteBasis::hermite(now - last, duration)?.offset;
        let [_, last_lane, previous_lane] = self.list();
        let velocity = match self.history.time_of(Age::Previous) {
            _ if decay.rate_is_velocity => Velocity::Stored,
            Some(previous)
                if !self.history.was_cut()
                    && self.is_continuous([previous_lane, last_lane], last - previous) =>
            {
                let seconds = (last - previous).as_secs_f32();
                Velocity::Previous { seconds, offset: decay.basis_at(previous) }
            }
            _ => Velocity::Unknown,
        };
        let last_offset = decay.basis_at(last);
        (decay.start, decay.end, decay.rate_is_velocity) = (now, last + duration, true);
        Some(CaptureKind::Start { last_offset, velocity, remaining })
    }

    /// The source lists the present in the instance's own lane, so the others take its neighbours'.
    fn lanes(&self) -> [usize; 3] {
        [0, 1, 2].map(|age| (self.lane + age) % BATCH)
    }

    /// Lists the present, last and previous frames, and returns their lanes.
    fn list(&mut self) -> [usize; 3] {
        let (lanes, classes) = (self.lanes(), self.archive.contents().filters.classes());
        self.source.list(self.first_slot, 1 << self.lane, self.listing);
        self.history.list(Age::Last, self.listing, lanes[1], classes);
        self.history.list(Age::Previous, self.listing, lanes[2], classes);
        lanes
    }

    fn is_continuous(&self, lanes: [usize; 2], elapsed: Time) -> bool {
        is_continuous(self.archive, self.listing, lanes, elapsed)
    }
}

/// A capture being carried out, a group of channels at a time.
struct Groups<'a> {
    archive: &'a Archive,
    listing: &'a Listing,
    locations: &'a Locations,
    decay: &'a mut Decay,
    capture: Capture,
}

impl Groups<'_> {
    #[inline(always)]
    fn capture<V: Lanes, const ROWS: usize>(
        &mut self,
        group: usize,
        channels: &mut GroupScratch<ROWS>,
        layers: &mut LayerScratch,
    ) {
        let Self { archive, listing, locations, decay, capture } = self;
        let frames = match capture.kind {
            CaptureKind::Start { velocity: Velocity::Previous { .. }, .. } => 3,
            _ => 2,
        };
        let mut blender = channels.blender::<V>(archive, &NO_CACHE, None);
        layers.forget_masks();
        for (frame, &lane) in capture.lanes[..frames].iter().enumerate() {
            layers.begin(&mut blender, frame).run(
                listing.of(lane),
                locations.starting_at(lane),
                &listing.masks,
            );
        }

        let [offsets, rates] = decay.group_mut::<V, ROWS>(archive.skeleton(), group);
        for vector in 0..blender.wanted.group_len {
            let mut poses = [[V::zeroed(); ROWS]; 3];
            for frame in 0..frames {
                poses[frame] = normalised(blender.sums(frame)[vector]);
            }
            [offsets[vector], rates[vector]] = capture.apply(poses, offsets[vector], rates[vector]);
        }
    }
}

impl Capture {
    /// The new offset and rate of a vector of channels, from their blends in the three frames.
    #[inline(always)]
    fn apply<V: Lanes, const ROWS: usize>(
        &self,
        [present, last, previous]: [[V; ROWS]; 3],
        offset: [V; ROWS],
        rate: [V; ROWS],
    ) -> [[V; ROWS]; 2] {
        let zero = [V::zeroed(); ROWS];
        let CaptureKind::Start { last_offset, velocity, remaining } = self.kind else {
            // The offset that would have kept what shows moving at its velocity.
            let held = composed(difference(last, present), offset);
            let mut change = composed(held, scaled(rate, V::splat(self.elapsed)));
            for row in 0..ROWS {
                change[row] = change[row] - offset[row];
            }
            return [offset, scaled(change, V::splat(1.0 / self.elapsed))];
        };

        let last_shown = shown(last, last_offset, offset, rate);
        let velocity = match velocity {
            Velocity::Unknown => zero,
            Velocity::Stored => rate,
            Velocity::Previous { seconds, offset: basis } => {
                let previous_shown = shown(previous, basis, offset, rate);
                scaled(difference(last_shown, previous_shown), V::splat(1.0 / seconds))
            }
        };
        if self.elapsed == 0.0 {
            // With no time gone, keeping the offset's bits makes a frame's passes agree exactly.
            let kept = if let Some(basis) = last_offset { basis.mix(offset, rate) } else { zero };
            return [composed(difference(last, present), kept), velocity];
        }
        let carried_on =
            normalised(displaced(last_shown, scaled(velocity, V::splat(self.elapsed))));
        let offset = scaled(difference(carried_on, present), V::splat(remaining));
        let moved = difference(normalised(displaced(present, offset)), last_shown);
        [offset, scaled(moved, V::splat(1.0 / self.elapsed))]
    }
}

/// What a blend looked like, with the offset that it had at the time.
#[inline(always)]
fn shown<V: Lanes, const ROWS: usize>(
    blend: [V; ROWS],
    basis: Option<HermiteBasis>,
    offset: [V; ROWS],
    rate: [V; ROWS],
) -> [V; ROWS] {
    match basis {
        Some(basis) => normalised(displaced(blend, basis.mix(offset, rate))),
        None => blend,
    }
}

#[inline(always)]
fn normalised<V: Lanes, const ROWS: usize>(pose: [V; ROWS]) -> [V; ROWS] {
    if are_rotations(ROWS) { resized(pose, 1.0) } else { pose }
}
