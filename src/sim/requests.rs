//! Applying what the game asks of players.

use throng_formats::Time;

use super::Simulation;
use crate::drive::{Backlog, Play, Request, SoloStep};
use crate::error::Result;
use crate::ids::Instance;
use crate::plan::SeekMode;

impl Simulation {
    /// Applies a request after any that wait for the same instance. One that an event handler makes
    /// waits for the next step.
    pub(crate) fn request(&mut self, instance: Instance, request: Request) -> Result<()> {
        let slot = self.slots.find(instance)?;
        self.drivers.base.players_mut()?.deferred.push(slot, (instance, request));
        if !self.is_delivering {
            self.apply_each(|deferred| deferred.pop(slot));
        }
        Ok(())
    }

    /// Applies the requests that are waiting, in the order they were made.
    pub(super) fn apply_deferred_requests(&mut self) {
        self.apply_each(Backlog::pop_oldest);
    }

    fn apply_each(
        &mut self,
        next: impl Fn(&mut Backlog<(Instance, Request)>) -> Option<(Instance, Request)>,
    ) {
        while let Ok(players) = self.drivers.base.players_mut()
            && let Some((instance, request)) = next(&mut players.deferred)
        {
            if self.slots.contains(instance) {
                self.apply(instance.slot(), request);
            }
        }
    }

    fn apply(&mut self, slot: usize, request: Request) {
        let Ok(all) = self.drivers.base.players_mut() else { return };
        let reversed = self.time_scales[slot].is_reversed();
        match request {
            Request::Play(play) => {
                all.play(&self.archive, slot, &play, reversed);
                if Some(play.clip) == all.reset_clip {
                    self.events.cancel_calls(slot);
                    if let Some(montages) = self.drivers.montages_mut(slot) {
                        montages.stop(Some(Time::ZERO));
                    }
                }
            }
            Request::Queue(clip) => all.queue(&self.archive, slot, clip, reversed),
            Request::Pause => all.players[slot].pause(),
            Request::Resume => all.players[slot].resume(),
            Request::Stop => self.stop_with_children(slot),
            Request::Seek(..) if all.players[slot].current().is_none() => {}
            Request::Seek(time, mode) => {
                self.release_for_seek(slot, mode);
                self.step_now(slot, &SoloStep::Seek(time, mode));
                self.release_if_stopped(slot);
            }
            Request::Reset(clip) => {
                all.players[slot].stop();
                self.apply(slot, Request::Play(Play::new(clip).with_fade(Time::ZERO)));
                self.step_now(slot, &SoloStep::Apply);
            }
        }
    }

    /// Steps one player between the crowd's steps, with its children and its events.
    fn step_now(&mut self, slot: usize, step: &SoloStep) {
        self.step_alone(slot, step);
        self.lead_children();
        self.gather_events();
    }

    /// Ends the spans and voices that a seek is about to begin again.
    pub(super) fn release_for_seek(&mut self, slot: usize, mode: SeekMode) {
        self.events.release_for_seek(slot, mode, |track| self.drivers.montage_plays(slot, track));
    }

    /// A seek to the end of a clip stops it without the event that would end its spans and voices.
    pub(super) fn release_if_stopped(&mut self, slot: usize) {
        if self.drivers.clip_underway(slot).is_none() {
            self.release_after_cues(slot);
        }
    }
}
