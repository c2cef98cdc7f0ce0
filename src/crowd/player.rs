//! Steering the instances of a crowd of players.

use throng_formats::clips::RESET;

use super::Crowd;
use crate::drive::{Play, PlayerState, Request, check_fade};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::ids::{ClipId, Instance};
use crate::plan::SeekMode;
use crate::time::{IntoTime, checked_time};

/// These are for a crowd made by [`with_player`](Self::with_player). Made from an event
/// handler, a request is checked at once and applies from the next step, or ahead of one that
/// the game makes of the same instance before then.
impl Crowd {
    /// Plays a clip from its start, and clears the queue. If that clip is already playing or
    /// paused, it only takes the new speed and plays on. Playing `RESET` cancels the instance's
    /// calls that are still waiting, and cuts off its montages.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// archive's clip. Also [`Error::BadValue`] for a speed that is not finite, or a negative fade.
    pub fn play(&mut self, instance: Instance, play: impl Into<Play>) -> Result<()> {
        let play = play.into();
        play.check(&self.sim.archive)?;
        play.fade.map_or(Ok(()), check_fade)?;
        // A playhead that starts again would pass for one that had moved on.
        if self.sim.drivers.clip_underway(self.sim.slots.find(instance)?).is_none() {
            return self.request_cut(instance, Request::Play(play));
        }
        self.sim.request(instance, Request::Play(play))
    }

    /// Plays a clip on the step after the current one finishes, or at once if nothing is playing.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// archive's clip. Also [`Error::BadValue`] if eight are waiting already.
    pub fn queue(&mut self, instance: Instance, clip: ClipId) -> Result<()> {
        self.sim.archive.clip_index(clip)?;
        self.sim.drivers.base.players()?.check_queue(self.sim.slots.own(instance)?)?;
        self.sim.request(instance, Request::Queue(clip))
    }

    /// Holds the clip, any fade and the queue where they are.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd.
    pub fn pause(&mut self, instance: Instance) -> Result<()> {
        self.sim.request(instance, Request::Pause)
    }

    /// Plays on after a pause, or after a seek while stopped.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd.
    pub fn resume(&mut self, instance: Instance) -> Result<()> {
        self.sim.request(instance, Request::Resume)
    }

    /// Rewinds, clears the queue, and ends the instance's spans, voices and sub-animations. The
    /// pose and the values stay as they are.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd.
    pub fn stop(&mut self, instance: Instance) -> Result<()> {
        self.sim.request(instance, Request::Stop)
    }

    /// Jumps to a time of the current clip, which is clamped, and applies its pose and values with
    /// no root motion. At the end of a clip that does not loop, it stops without `finished`.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd. Also
    /// [`Error::BadValue`] if it is not finite. An instance that has never played has nothing to
    /// seek, and is left alone.
    pub fn seek(&mut self, instance: Instance, time: impl IntoTime, mode: SeekMode) -> Result<()> {
        self.request_cut(instance, Request::Seek(checked_time(time)?, mode))
    }

    /// Plays the global clip `RESET` with no fade, and applies it at once.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd. Also
    /// [`Error::NotFound`] if there is no such clip.
    pub fn reset(&mut self, instance: Instance) -> Result<()> {
        let reset = self
            .sim
            .drivers
            .base
            .players()?
            .reset_clip
            .map_or_else(|| self.sim.archive.clip(RESET), Ok)?;
        self.request_cut(instance, Request::Reset(reset))
    }

    /// Where an instance's player is.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd.
    pub fn player(&self, instance: Instance) -> Result<PlayerState> {
        Ok(self.sim.drivers.base.players()?.players[self.sim.slots.find(instance)?]
            .describe(&self.sim.archive))
    }

    /// Sets the fade for clips that name none. It starts as zero, or as a baked scene had it.
    ///
    /// # Errors
    /// [`Error::Mismatch`], or [`Error::BadValue`] if it is negative.
    pub fn set_default_fade(&mut self, fade: impl IntoTime) -> Result<()> {
        let fade = checked_time(fade)?;
        check_fade(fade)?;
        self.sim.drivers.base.players_mut()?.default_fade = fade;
        Ok(())
    }

    /// Makes a request that has the pose jump.
    fn request_cut(&mut self, instance: Instance, request: Request) -> Result<()> {
        self.sim.request(instance, request)?;
        self.view.expect_hard_cut(instance.slot());
        Ok(())
    }
}
