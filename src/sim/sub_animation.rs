//! Taking children along with the sub-animation tracks of their parents' clips.
//!
//! A child is stepped after its parent, on the calling thread, once for each key of the parent's
//! track that ruled during the step.

use throng_formats::clips::ChildTrack;

use super::Simulation;
use crate::archive::{Archive, Track};
use crate::drive::{Attachment, Follow, Playback, SoloStep, key_runs};
use crate::error::Result;
use crate::events::Quota;
use crate::plan::{Interval, Motion, SeekMode};
use crate::time::Leg;

/// A child follows at most this many of its parent's loops in a step: the last ones.
const MAX_LEGS: u64 = 64;

fn tracks_of(archive: &Archive, clip: u32) -> &[ChildTrack] {
    archive.stored_clip(clip).links.as_ref().map_or(&[], |links| &links.children)
}

fn track_for(archive: &Archive, clip: u32, target: u32) -> Option<&ChildTrack> {
    tracks_of(archive, clip).iter().find(|track| track.target == target)
}

fn tracks_along<'a>(archive: &'a Archive, interval: &Interval) -> &'a [ChildTrack] {
    if let Track::Clip(clip) = interval.track { tracks_of(archive, clip) } else { &[] }
}

impl Simulation {
    /// Replaces the child's parent, and the target's child.
    pub(crate) fn attach(&mut self, parent: usize, target: u32, child: usize) -> Result<()> {
        self.drivers.links.check(parent, child)?;
        let replaced = self.drivers.links.child(parent, target);
        replaced.into_iter().chain([child]).for_each(|slot| self.detach(slot));
        self.drivers.links.attach(child, Attachment { parent, target });
        self.mark_parent(parent, true);
        Ok(())
    }

    pub(crate) fn detach(&mut self, child: usize) {
        self.time_scales[child].led = false;
        if let Some(parent) = self.drivers.detach(child) {
            self.mark_parent(parent, self.first_child(parent).is_some());
        }
    }

    /// Finds the parents afresh, once the attachments have been read.
    pub(super) fn mark_all_parents(&mut self) {
        self.parents.clear();
        self.parents.resize(if self.drivers.links.is_empty() {
            0
        } else {
            self.slots.slot_count()
        });
        self.drivers
            .links
            .iter()
            .for_each(|(attachment, _)| self.parents.set(attachment.parent, true));
    }

    fn mark_parent(&mut self, slot: usize, has_children: bool) {
        self.parents.resize(self.slots.slot_count());
        self.parents.set(slot, has_children);
    }

    /// Cuts a slot's ties with its parent and its children.
    pub(super) fn detach_all(&mut self, slot: usize) {
        self.detach(slot);
        while let Some(child) = self.first_child(slot) {
            self.detach(child);
        }
    }

    fn first_child(&self, slot: usize) -> Option<usize> {
        self.drivers.links.children_of(slot).next()
    }

    /// Marks the children that a key rules as the step begins, so that their clocks leave them be.
    pub(super) fn mark_led_children(&mut self) {
        let Self { archive, drivers, time_scales, .. } = self;
        drivers.expect_leads(|slot| time_scales[slot].active);
        for (Attachment { parent, target }, child) in drivers.links.iter() {
            let rules = |playback: &Playback| {
                let (track, time) =
                    (track_for(archive, playback.clip, target), playback.time(archive));
                track.and_then(|track| track.keys.iter().rfind(|key| key.0 <= time)?.1).is_some()
            };
            time_scales[child].led = drivers.is_led(child, parent, rules);
        }
    }

    /// Has every child follow the intervals that its parent's step left.
    pub(super) fn lead_children(&mut self) {
        if self.scratch.leading.is_empty() {
            return;
        }
        // The deepest parents are taken first, from the end. An ancestor that leads one of them then
        // overrides it.
        let depth = |slot| self.drivers.links.lineage(slot).count();
        self.scratch.leading.sort_unstable_by_key(|it| (depth(it.slot), it.slot, it.number));
        let (archive, keys) =
            (self.archive.clone(), self.events.settings.keys_per_step(self.slots.slot_count()));
        let mut quota = Quota::new(keys, self.scratch.leading.len());
        while let Some(own) = self.scratch.leading.chunk_by(|a, b| a.slot == b.slot).next_back() {
            let (count, before) = (own.len(), self.scratch.cues.len());
            self.scratch.cue_limit = Some(before.saturating_add(quota.turn(count)));
            self.lead_from(&archive, self.scratch.leading.len() - count);
            quota.spend(self.scratch.cues.len() - before);
        }
        self.scratch.cue_limit = None;
    }

    /// Takes the leading intervals from `start` on, which are all one parent's. Where several have a
    /// track for one target, the last rules: the state that is fading in, or the topmost overlay.
    fn lead_from(&mut self, archive: &Archive, start: usize) {
        let end = self.scratch.leading.len();
        for index in start..end {
            let interval = self.scratch.leading[index];
            for track in tracks_along(archive, &interval) {
                let mut later = self.scratch.leading[index + 1..end]
                    .iter()
                    .flat_map(|it| tracks_along(archive, it));
                // In a solo step, montages stand still and so have no interval here.
                let is_overruled = later.any(|other| other.target == track.target)
                    || self.montage_leads(interval.slot, track.target)
                        && !self.drivers.montage_plays(interval.slot, interval.track);
                if !is_overruled {
                    self.lead_along(archive, &interval, track);
                }
            }
        }
        if let Some(parent) = self.scratch.leading.get(start).map(|interval| interval.slot)
            && self.drivers.clip_underway(parent).is_none()
        {
            self.stop_children(parent);
        }
        self.scratch.leading.truncate(start);
    }

    /// Whether one of a slot's montages has a track for a target.
    fn montage_leads(&self, slot: usize, target: u32) -> bool {
        self.drivers
            .montage_playbacks(slot)
            .any(|it| track_for(&self.archive, it.clip, target).is_some())
    }

    /// Takes a track's child through each leg of an interval.
    fn lead_along(&mut self, archive: &Archive, interval: &Interval, track: &ChildTrack) {
        let child = self.drivers.links.child(interval.slot, track.target);
        let Some(child) = child.filter(|&child| self.time_scales[child].active) else { return };
        let skipped = interval.sweep.wraps.saturating_sub(MAX_LEGS);
        self.scratch.dropped = self.scratch.dropped.saturating_add(skipped);
        for number in skipped..=interval.sweep.wraps {
            let leg = interval.sweep.leg(number);
            let leg = match interval.motion {
                Motion::Played { first } => Leg { lands: leg.lands || first && number == 0, ..leg },
                Motion::Sought(SeekMode::Replay) => leg,
                Motion::Sought(_) => Leg { from: leg.to, backward: false, lands: true, ..leg },
            };
            self.lead_through(archive, track, child, leg, interval.motion);
        }
    }

    /// Takes a child through one leg of its parent's step.
    fn lead_through(
        &mut self,
        archive: &Archive,
        track: &ChildTrack,
        child: usize,
        leg: Leg,
        motion: Motion,
    ) {
        let passes_keys =
            matches!(motion, Motion::Played { .. } | Motion::Sought(SeekMode::Replay));
        let mut was_ruled = false;
        for run in key_runs(track, leg) {
            was_ruled = true;
            match run.clip {
                Some(clip) => {
                    // Spans that began earlier in this step are still cues, so they end after those.
                    if run.entered && passes_keys {
                        self.release_after_cues(child);
                    }
                    self.step_child(archive, child, Follow { clip, run, motion });
                }
                None if run.entered => self.stop_with_children(child),
                None => {}
            }
        }
        // Taken back to before the first key, the child has not been started.
        let is_too_early = track.keys.first().is_some_and(|key| leg.to < key.0.units());
        if is_too_early && (was_ruled || matches!(motion, Motion::Sought(_))) {
            self.stop_if_started_by(track, child);
        }
    }

    /// Steps a child, and then its own children.
    fn step_child(&mut self, archive: &Archive, child: usize, follow: Follow) {
        if let Motion::Sought(mode) = follow.motion {
            self.release_for_seek(child, mode);
        }
        let waiting = self.scratch.leading.len();
        self.step_alone(child, &SoloStep::Follow(follow));
        self.release_if_stopped(child);
        self.lead_from(archive, waiting);
    }

    /// Stops a slot's clip, and the children that it has set going.
    pub(super) fn stop_with_children(&mut self, slot: usize) {
        if self.drivers.current_clip(slot).is_some() {
            self.stop_children(slot);
            self.drivers.stop_clip(slot);
            self.release_after_cues(slot);
        }
    }

    fn stop_children(&mut self, slot: usize) {
        let Some(clip) = self.drivers.current_clip(slot).map(|playback| playback.clip) else {
            return;
        };
        let archive = self.archive.clone();
        for track in tracks_of(&archive, clip) {
            if let Some(child) = self.drivers.links.child(slot, track.target)
                && !self.montage_leads(slot, track.target)
            {
                self.stop_if_started_by(track, child);
            }
        }
    }

    fn stop_if_started_by(&mut self, track: &ChildTrack, child: usize) {
        let clip = self.drivers.clip_underway(child).map(|playback| playback.clip);
        if clip.is_some() && track.keys.iter().any(|key| key.1 == clip) {
            self.stop_with_children(child);
        }
    }
}
