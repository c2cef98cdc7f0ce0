//! Instances that other instances drive, through sub-animation tracks.
//!
//! A child is stepped after its parent, on the calling thread, once for each key of the parent's
//! track that ruled during the step.

use std::collections::BTreeMap;

use throng_formats::clips::ChildTrack;

use super::{Control, Crowd};
use crate::archive::{Archive, Track};
use crate::drive::{Follow, stretches};
use crate::error::{Error, Result};
use crate::ids::{Instance, Name};
use crate::plan::{Interval, Motion, SeekMode};
use crate::save::{Reader, Scope, Writer};
use crate::time::Leg;

/// The most generations from a parent down to its furthest descendant.
const MAX_DEPTH: usize = 16;
/// A child follows at most this many of its parent's loops in a step: the last ones.
const MAX_LEGS: u64 = 64;

const NO_TARGET: Error = Error::Mismatch("the target is a name that the crowd's archive lacks");

/// Who is attached to whom, by slot.
#[derive(Default)]
pub(super) struct Children {
    by_target: BTreeMap<(usize, u32), usize>,
    parents: BTreeMap<usize, (usize, u32)>,
    /// The entries of `parents` that were last read.
    saved: Vec<(usize, (usize, u32))>,
}

impl Children {
    pub(super) fn is_empty(&self) -> bool {
        self.parents.is_empty()
    }

    fn of(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.by_target.range((parent, 0)..=(parent, u32::MAX)).map(|(_, &child)| child)
    }

    fn lineage(&self, slot: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(slot), |slot| Some(self.parents.get(slot)?.0))
    }

    /// One for an instance with no parent.
    pub(super) fn depth(&self, slot: usize) -> usize {
        self.lineage(slot).count()
    }

    fn generations_below(&self, slot: usize) -> usize {
        self.of(slot).map(|child| 1 + self.generations_below(child)).max().unwrap_or(0)
    }

    fn detach(&mut self, child: usize) {
        if let Some(place) = self.parents.remove(&child) {
            self.by_target.remove(&place);
        }
    }

    /// The child and the place must both be free.
    fn attach(&mut self, child: usize, place: (usize, u32)) {
        self.by_target.insert(place, child);
        self.parents.insert(child, place);
    }

    fn check(&self, parent: usize, child: usize) -> Result<()> {
        if self.lineage(parent).any(|ancestor| ancestor == child) {
            return Err(Error::BadValue("an instance cannot be attached beneath itself".into()));
        }
        if self.depth(parent) + self.generations_below(child) > MAX_DEPTH {
            return Err(Error::BadValue(format!(
                "instances are attached at most {MAX_DEPTH} deep"
            )));
        }
        Ok(())
    }

    pub(super) fn write(&self, out: &mut Writer<'_>, archive: &Archive) {
        out.list(&self.parents, |out, (&child, &(parent, target))| {
            out.put([child as u32, parent as u32]).name(archive, archive.name_at(target));
        });
    }

    pub(super) fn read(
        &mut self,
        input: &mut Reader<'_>,
        archive: &Archive,
        scope: Scope<'_>,
    ) -> Result<()> {
        self.saved.clear();
        for _ in 0..input.count()? {
            let (child, parent) = (input.slot(scope)?, input.slot(scope)?);
            self.saved.extend(input.name(archive)?.map(|target| (child, (parent, target.index))));
        }
        // Building the maps allocates, and in most rollbacks they are right already.
        if self.parents.iter().eq(self.saved.iter().map(|(child, place)| (child, place))) {
            return Ok(());
        }
        self.by_target.clear();
        self.parents.clear();
        for index in 0..self.saved.len() {
            let (child, place) = self.saved[index];
            let are_free =
                !(self.parents.contains_key(&child) || self.by_target.contains_key(&place));
            input.possible(are_free && self.check(place.0, child).is_ok(), "an attachment")?;
            self.attach(child, place);
        }
        Ok(())
    }
}

fn tracks_of(archive: &Archive, clip: u32) -> &[ChildTrack] {
    archive.stored_clip(clip).links.as_ref().map_or(&[], |links| &links.children)
}

impl Crowd {
    /// Makes `child` the instance that `parent`'s sub-animation tracks for `target` play clips on.
    /// Both are players of this crowd. It replaces the child's parent, and the target's child.
    ///
    /// While a key rules, the child is at the parent's time less the key's. Otherwise it plays by
    /// itself.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], [`Error::Mismatch`], or [`Error::BadValue`] if it would make a
    /// cycle or a chain of over 16 generations.
    pub fn attach(&mut self, parent: Instance, target: Name, child: Instance) -> Result<()> {
        let (parent, child) = (self.slots.find(parent)?, self.slots.find(child)?);
        let target = self.archive.own_name(target).ok_or(NO_TARGET)?.index;
        let children = &self.playing()?.children;
        children.check(parent, child)?;
        let replaced = children.by_target.get(&(parent, target)).copied();
        replaced.into_iter().chain([child]).for_each(|slot| self.detach_slot(slot));
        self.playing_mut()?.children.attach(child, (parent, target));
        Ok(())
    }

    /// Frees an instance from its parent, if it has one. It plays on by itself.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn detach(&mut self, child: Instance) -> Result<()> {
        self.detach_slot(self.slots.find(child)?);
        Ok(())
    }

    fn detach_slot(&mut self, child: usize) {
        self.paces[child].led = false;
        if let Ok(playing) = self.playing_mut() {
            playing.children.detach(child);
        }
    }

    /// Cuts a slot's ties with its parent and its children.
    pub(super) fn orphan(&mut self, slot: usize) {
        self.detach_slot(slot);
        while let Some(child) =
            self.playing().ok().and_then(|playing| playing.children.of(slot).next())
        {
            self.detach_slot(child);
        }
    }

    /// Marks the children that a key rules as the step begins, so that their clocks leave them be.
    pub(super) fn mark_led_children(&mut self) {
        let Control::Player(playing) = &self.control else { return };
        for (&(parent, target), &child) in &playing.children.by_target {
            self.paces[child].led = playing.players[parent].underway().is_some_and(|current| {
                let track = tracks_of(&self.archive, current.clip)
                    .iter()
                    .find(|track| track.target == target);
                let time = current.time(&self.archive);
                track.and_then(|track| track.keys.iter().rfind(|key| key.0 <= time)?.1).is_some()
            });
        }
    }

    /// Takes the children of a span's instance along with it. Returns how many loops were skipped.
    pub(super) fn lead_children(&mut self, archive: &Archive, span: &Interval) -> u64 {
        let Track::Clip(clip) = span.track else { return 0 };
        let mut skipped = 0;
        for track in tracks_of(archive, clip) {
            let child = self
                .playing()
                .ok()
                .and_then(|playing| playing.children.by_target.get(&(span.slot, track.target)));
            let Some(&child) = child.filter(|&&child| self.paces[child].active) else { continue };
            let first = span.travel.wraps.saturating_sub(MAX_LEGS);
            skipped += first;
            for number in first..=span.travel.wraps {
                let leg = span.travel.leg(number);
                let leg = match span.motion {
                    Motion::Played { first } => {
                        Leg { lands: leg.lands || first && number == 0, ..leg }
                    }
                    Motion::Sought(SeekMode::Replay) => leg,
                    Motion::Sought(_) => Leg { from: leg.to, backward: false, lands: true, ..leg },
                };
                skipped += self.lead_child(archive, track, child, leg, span.motion);
            }
        }
        if !self.is_underway(span.slot) {
            self.stop_children(span.slot);
        }
        skipped
    }

    /// Takes a child through one leg of its parent's step. Returns how many loops were skipped.
    fn lead_child(
        &mut self,
        archive: &Archive,
        track: &ChildTrack,
        child: usize,
        leg: Leg,
        motion: Motion,
    ) -> u64 {
        let passes_keys =
            matches!(motion, Motion::Played { .. } | Motion::Sought(SeekMode::Replay));
        let (mut skipped, mut ruled) = (0, false);
        for stretch in stretches(track, leg) {
            ruled = true;
            match stretch.clip {
                Some(clip) => {
                    // What an earlier stretch of this step began is not yet held, to be reviewed.
                    if stretch.entered && passes_keys {
                        self.release_after_cues(child);
                    }
                    skipped += self.step_child(archive, child, &Follow { clip, stretch, motion });
                }
                None if stretch.entered => self.stop_with_children(child),
                None => {}
            }
        }
        // Taken back to before the first key, the child has not been started.
        let too_early = track.keys.first().is_some_and(|key| leg.to < key.0.units());
        if too_early && (ruled || matches!(motion, Motion::Sought(_))) {
            self.stop_if_started_by(track, child);
        }
        skipped
    }

    pub(super) fn stop_with_children(&mut self, slot: usize) {
        self.stop_children(slot);
        if let Ok(playing) = self.playing_mut() {
            playing.players[slot].stop();
        }
        self.release_after_cues(slot);
    }

    /// Stops the children that the slot's clip has set going.
    fn stop_children(&mut self, slot: usize) {
        let archive = self.archive.clone();
        let Some(&current) =
            self.playing().ok().and_then(|playing| playing.players[slot].current())
        else {
            return;
        };
        for track in tracks_of(&archive, current.clip) {
            let Ok(playing) = self.playing() else { return };
            let Some(&child) = playing.children.by_target.get(&(slot, track.target)) else {
                continue;
            };
            self.stop_if_started_by(track, child);
        }
    }

    fn stop_if_started_by(&mut self, track: &ChildTrack, child: usize) {
        let Ok(playing) = self.playing() else { return };
        let clip = playing.players[child].underway().map(|playback| playback.clip);
        if clip.is_some() && track.keys.iter().any(|key| key.1 == clip) {
            self.stop_with_children(child);
        }
    }
}
