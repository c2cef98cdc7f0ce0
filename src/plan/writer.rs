//! What drivers write a step's plan through.

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::events::EventKey;

use super::contribution::{Contribution, Uncovered};
use super::intervals::{Interval, Motion, Slide};
use super::listing::{Listing, Sample, SampleList};
use super::muted::Muted;
use super::notes::{Ending, Notes};
use crate::archive::{Archive, Track};
use crate::batch::{BATCH, PerLane, each, has};

use crate::time::{Course, Sweep, next_key};
use crate::variety::Variety;

/// How an instance's step went.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// The instance did not take one.
    Idle,
    Stepped,
    /// A player reached an end of its clip.
    Finished,
}

/// What the steps of a batch start from.
pub(crate) struct Steps {
    /// In each instance's own time, which may run backwards.
    pub(crate) dt: PerLane<Time>,
    /// The lanes whose time runs backwards, even if this step takes none.
    pub(crate) reversed: u64,
    /// The lanes that have a span open, a voice playing or a warp. These are checked against their intervals.
    pub(crate) has_open_events: u64,
    /// The lanes that have a warp, which may be in a clip without keys.
    pub(crate) warped: u64,
}

/// A batch's plan, being written.
pub(crate) struct BatchWriter<'a> {
    pub(crate) archive: &'a Archive,
    pub(crate) first_slot: usize,
    pub(crate) steps: &'a Steps,
    /// The lanes whose samples will be read.
    pub(crate) wanted: u64,
    /// Whether those of the lanes that have intervals will be too.
    pub(crate) wants_eventful: bool,
    /// Whether the game wants to hear of clips, one-shots and montages that end.
    pub(crate) reports_ends: bool,
    /// The lanes that have children for their sub-animations.
    pub(crate) parents: u64,
    /// How far into its cycle each lane starts a loop. Empty if none has an offset.
    pub(crate) phase_offsets: &'a [f32],
    pub(crate) variety: &'a Variety,
    pub(crate) listing: &'a mut Listing,
    pub(crate) slides: &'a mut Vec<Slide>,
    pub(crate) intervals: &'a mut Vec<Interval>,
    pub(crate) notes: &'a mut Notes,
}

/// One instance's plan, being written. [`Steps`] and [`BatchWriter`] describe the fields.
pub(crate) struct PlanWriter<'a> {
    pub(crate) archive: &'a Archive,
    pub(crate) slot: usize,
    pub(crate) dt: Time,
    pub(crate) reversed: bool,
    pub(crate) has_open_events: bool,
    is_warped: bool,
    pub(crate) reports_ends: bool,
    /// Whether the clips that are added drive their sub-animations.
    pub(crate) leads: bool,
    /// The events that the tracks which are added do not fire.
    pub(crate) muted: Muted,
    pub(crate) samples: SampleList<'a>,
    slides: &'a mut Vec<Slide>,
    intervals: &'a mut Vec<Interval>,
    notes: &'a mut Notes,
}

impl BatchWriter<'_> {
    /// How far into its cycle a lane starts a loop, from 0 to under 1.
    #[inline(always)]
    pub(crate) fn phase_offset(&self, lane: usize) -> f64 {
        // The game writes these, so they can be anything.
        let offset = self.phase_offsets.get(lane).map_or(0.0, |&it| f64::from(it).rem_euclid(1.0));
        if offset < 1.0 { offset } else { 0.0 }
    }

    /// Starts a lane's plan.
    #[inline(always)]
    pub(crate) fn plan(&mut self, lane: usize) -> PlanWriter<'_> {
        self.listing.rewrite(lane);
        self.append(lane)
    }

    /// A lane's plan, to add to.
    #[inline(always)]
    pub(crate) fn append(&mut self, lane: usize) -> PlanWriter<'_> {
        let Steps { ref dt, reversed, has_open_events, warped } = *self.steps;
        PlanWriter {
            archive: self.archive,
            slot: self.first_slot + lane,
            dt: dt[lane],
            reversed: has(reversed, lane),
            has_open_events: has(has_open_events, lane),
            is_warped: has(warped, lane),
            reports_ends: self.reports_ends,
            leads: self.parents >> lane & 1 != 0,
            muted: Muted::NONE,
            samples: self.listing.append(lane),
            slides: self.slides,
            intervals: self.intervals,
            notes: self.notes,
        }
    }

    /// Points the intervals from `first` on at their samples, once some `lanes` have been listed anew.
    /// Until then they count from their own node's first sample.
    pub(crate) fn link_intervals(&mut self, first: usize, lanes: u64) {
        for interval in &mut self.intervals[first..] {
            let lane = interval.slot - self.first_slot;
            if !has(lanes, lane) {
                continue;
            }
            let samples = self.listing.of(lane);
            let found = samples.iter().position(|sample| sample.origin == interval.origin);
            interval.samples =
                found.map_or([0; 2], |it| interval.samples.map(|own| own + it as u16));
            interval.layering = found.map_or(interval.layering, |it| samples[it].layering);
        }
    }

    /// Scales some lanes' samples, slides and intervals by what their montages leave uncovered.
    pub(crate) fn cover(&mut self, lanes: u64, left: &[Uncovered; BATCH]) {
        each(lanes).for_each(|lane| self.listing.cover(lane, left[lane]));
        for slide in self.slides.iter_mut() {
            let left = left[slide.slot as usize - self.first_slot];
            slide.weight *= left.weight;
            slide.mask = left.of_mask(slide.mask, &mut self.listing.masks);
        }
        for interval in self.intervals.iter_mut() {
            let lane = interval.slot - self.first_slot;
            if !has(lanes, lane) {
                continue;
            }
            let left = left[lane];
            // At an end of a fade, the weight for events only has to stay above zero.
            interval.event_weight = match interval.weight {
                0.0 => interval.event_weight.min(left.weight),
                _ => interval.event_weight * left.weight,
            };
            interval.weight *= left.weight;
            if left.weight == 0.0 {
                interval.samples = [0; 2];
            }
            let sample = interval.samples().next().and_then(|it| self.listing.of(lane).get(it));
            interval.layering.mask = match sample {
                Some(sample) => sample.layering.mask,
                None => left.of_mask(interval.layering.mask, &mut self.listing.masks),
            };
        }
    }
}

impl PlanWriter<'_> {
    /// Adds a clip's sample, and its interval if that can cause anything but a new pose.
    #[inline(always)]
    pub(crate) fn add_clip(
        &mut self,
        clip: u32,
        sweep: Sweep,
        motion: Motion,
        part: Contribution,
        event_weight: f32,
    ) {
        let first_sample = self.samples.len();
        self.samples.push(clip, sweep.to, part);
        let stored = self.archive.stored_clip(clip);
        let moves_root = stored.has_root_motion() && matches!(motion, Motion::Played { .. });
        let slides = moves_root && sweep.is_slide_of(stored);
        if slides {
            self.slides.push(Slide::new(self.slot, clip, [sweep.from, sweep.to], part));
        }
        // A clip that rests at its end has let its children go.
        let rests = || matches!(motion, Motion::Played { first: false }) && sweep.rests_at_end();
        let leads = self.leads && stored.has_children() && event_weight > 0.0 && !rests();
        if moves_root != slides
            || leads
            || self.is_warped
            || sweep.to < stored.capture().units()
            || self.may_fire(&stored.events, &sweep, motion)
        {
            let samples = [first_sample, self.samples.len()];
            self.add_interval(Track::Clip(clip), sweep, motion, part, event_weight, samples);
            if leads {
                self.notes.leading.extend(self.intervals.last());
            }
        }
    }

    /// Adds an interval for a track's event keys alone, if one may fire. It goes with some `samples`.
    #[inline(always)]
    pub(crate) fn add_keys(
        &mut self,
        track: Track,
        sweep: Sweep,
        motion: Motion,
        part: Contribution,
        event_weight: f32,
        samples: [u16; 2],
    ) {
        if self.may_fire(self.archive.events(track), &sweep, motion) {
            self.add_interval(track, sweep, motion, part, event_weight, samples).is_for_events =
                true;
        }
    }

    /// Has the samples that were listed from `first` on stand still for this step. Intervals of no
    /// length keep their spans and voices open.
    pub(crate) fn hold_listed(&mut self, first: u16) {
        self.dt = Time::ZERO;
        for index in
            (first..self.samples.len()).take(if self.has_open_events { usize::MAX } else { 0 })
        {
            let Sample { time, clip, weight, layering, .. } = self.samples.get(index);
            let course = Course {
                length: self.archive.stored_clip(clip).length.units(),
                mode: LoopMode::None,
            };
            let (sweep, motion) =
                (Sweep::jump(course, time.units(), time.units()), Motion::Played { first: false });
            let part = Contribution { layering, ..Contribution::plain(weight) };
            self.add_interval(
                Track::Clip(clip),
                sweep,
                motion,
                part,
                weight.abs(),
                [index, index + 1],
            );
        }
    }

    pub(crate) fn end(&mut self, ending: Ending) {
        self.notes.end(self.slot, ending);
    }

    /// Notes the end of a clip, if this is the step that played up to it.
    #[cold]
    pub(crate) fn note_clip_end(&mut self, clip: u32, sweep: &Sweep, motion: Motion) {
        let Motion::Played { first } = motion else { return };
        if sweep.is_over() && (first || sweep.from != sweep.to) {
            let at = if sweep.to == 0 { Time::ZERO } else { self.archive.stored_clip(clip).length };
            self.end(Ending::Clip { clip, at });
        }
    }

    /// Nearly every step stays between two keys, and so has nothing to say to the event stage.
    #[inline(always)]
    fn may_fire(&self, keys: &[EventKey], sweep: &Sweep, motion: Motion) -> bool {
        let is_plain =
            !self.has_open_events && sweep.wraps == 0 && matches!(motion, Motion::Played { .. });
        let (low, high) = (sweep.from.min(sweep.to), sweep.from.max(sweep.to));
        let is_heard = self.muted != Muted::ALL || self.has_open_events;
        !keys.is_empty()
            && is_heard
            && (!is_plain || next_key(keys, low - 1).is_some_and(|at| at <= high))
    }

    #[inline(always)]
    fn add_interval(
        &mut self,
        track: Track,
        sweep: Sweep,
        motion: Motion,
        part: Contribution,
        event_weight: f32,
        samples: [u16; 2],
    ) -> &mut Interval {
        let number = self.intervals.len();
        self.intervals.push(Interval {
            slot: self.slot,
            number: number as u32,
            track,
            sweep,
            weight: part.weight,
            event_weight,
            layering: part.layering,
            origin: part.origin,
            motion,
            duration: self.dt.units().abs() as f64,
            samples,
            muted: self.muted,
            is_for_events: false,
        });
        &mut self.intervals[number]
    }
}
