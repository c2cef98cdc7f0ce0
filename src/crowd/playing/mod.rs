//! Steering the instances of a crowd of players.

mod backlog;
mod saving;

use throng_formats::Time;
use throng_formats::clips::RESET;

use self::backlog::Backlog;
use super::children::Children;
use super::{Control, Crowd};
use crate::drive::{MAX_QUEUED, MAX_SAMPLES, Play, Player, PlayerState, Players, Seek};
use crate::error::{Error, Result};
use crate::ids::{ClipId, Instance};
use crate::plan::{Samples, SeekMode};
use crate::time::{IntoTime, checked_time};

const NO_PLAYER: Error = Error::Mismatch("the crowd's instances are not players");

/// What a crowd of players keeps.
pub(super) struct Playing {
    pub(super) players: Vec<Player>,
    pub(super) samples: Samples,
    pub(super) default_fade: Time,
    pub(super) children: Children,
    /// The global clip `RESET`.
    reset: Option<ClipId>,
    /// Those made by event handlers, which wait for the next step.
    deferred: Backlog<(Instance, Request)>,
}

impl Playing {
    pub(super) fn new(archive: &crate::archive::Archive, default_fade: Time) -> Self {
        Self {
            players: Vec::new(),
            samples: Samples::new(MAX_SAMPLES, false),
            default_fade,
            children: Children::default(),
            reset: archive.clip(RESET).ok(),
            deferred: Backlog::new(),
        }
    }
}

#[derive(Clone, Copy)]
enum Request {
    Play(Play),
    Queue(ClipId),
    Pause,
    Resume,
    Stop,
    Seek(Time, SeekMode),
    Reset(ClipId),
}

/// Each of these is for a crowd made by [`with_player`](Self::with_player). Made from an event
/// handler, a request is checked at once and applies from the next step, or ahead of one that
/// the game makes of the same instance before then.
///
/// They all fail with [`Error::StaleInstance`], or with [`Error::Mismatch`] for another kind of
/// crowd or another archive's clip.
impl Crowd {
    /// Plays a clip from its start, and clears the queue. If that clip is already playing or
    /// paused, it only takes the new speed and plays on. Playing `RESET` cancels the instance's
    /// calls that are still waiting.
    ///
    /// # Errors
    /// Also [`Error::BadValue`] for a speed that is not finite, or a negative fade.
    pub fn play(&mut self, instance: Instance, play: impl Into<Play>) -> Result<()> {
        let play = play.into();
        play.check(&self.archive)?;
        play.fade.map_or(Ok(()), check_fade)?;
        self.request(instance, Request::Play(play))
    }

    /// Plays a clip on the step after the current one finishes, or at once if nothing is playing.
    ///
    /// # Errors
    /// Also [`Error::BadValue`] if eight are waiting already.
    pub fn queue(&mut self, instance: Instance, clip: ClipId) -> Result<()> {
        self.archive.clip_index(clip)?;
        let mut waiting = self.player(instance)?.queued;
        let deferred = self.playing()?.deferred.of(instance.slot());
        for (_, request) in deferred.filter(|(other, _)| *other == instance) {
            match request {
                Request::Queue(_) => waiting += 1,
                Request::Stop | Request::Reset(_) => waiting = 0,
                _ => {}
            }
        }
        if waiting >= MAX_QUEUED {
            return Err(Error::BadValue(format!("a player's queue holds {MAX_QUEUED} clips")));
        }
        self.request(instance, Request::Queue(clip))
    }

    /// Holds the clip, any fade and the queue where they are.
    ///
    /// # Errors
    /// As above.
    pub fn pause(&mut self, instance: Instance) -> Result<()> {
        self.request(instance, Request::Pause)
    }

    /// Plays on after a pause, or after a seek while stopped.
    ///
    /// # Errors
    /// As above.
    pub fn resume(&mut self, instance: Instance) -> Result<()> {
        self.request(instance, Request::Resume)
    }

    /// Rewinds, clears the queue, and ends the instance's spans, voices and sub-animations. The
    /// pose and the values stay as they are.
    ///
    /// # Errors
    /// As above.
    pub fn stop(&mut self, instance: Instance) -> Result<()> {
        self.request(instance, Request::Stop)
    }

    /// Jumps to a time of the current clip, which is clamped, and applies its pose and values with
    /// no root motion. At the end of a clip that does not loop, it stops without `finished`.
    ///
    /// # Errors
    /// Also [`Error::BadValue`] if it is not finite. An instance that has never played has nothing
    /// to seek, and is left alone.
    pub fn seek(&mut self, instance: Instance, time: impl IntoTime, mode: SeekMode) -> Result<()> {
        self.request(instance, Request::Seek(checked_time(time)?, mode))
    }

    /// Plays the global clip `RESET` with no fade, and applies it at once.
    ///
    /// # Errors
    /// Also [`Error::NotFound`] if there is no such clip.
    pub fn reset(&mut self, instance: Instance) -> Result<()> {
        let reset = self.playing()?.reset.map_or_else(|| self.archive.clip(RESET), Ok)?;
        self.request(instance, Request::Reset(reset))
    }

    /// Where an instance's player is.
    ///
    /// # Errors
    /// As above.
    pub fn player(&self, instance: Instance) -> Result<PlayerState> {
        Ok(self.playing()?.players[self.slots.find(instance)?].describe(&self.archive))
    }

    /// Sets the fade for clips that name none. It starts as zero, or as a baked scene had it.
    ///
    /// # Errors
    /// [`Error::Mismatch`], or [`Error::BadValue`] if it is negative.
    pub fn set_default_fade(&mut self, fade: impl IntoTime) -> Result<()> {
        let fade = checked_time(fade)?;
        check_fade(fade)?;
        self.playing_mut()?.default_fade = fade;
        Ok(())
    }
}

impl Crowd {
    pub(super) fn playing(&self) -> Result<&Playing> {
        if let Control::Player(playing) = &self.control { Ok(playing) } else { Err(NO_PLAYER) }
    }

    pub(super) fn playing_mut(&mut self) -> Result<&mut Playing> {
        if let Control::Player(playing) = &mut self.control { Ok(playing) } else { Err(NO_PLAYER) }
    }

    /// Whether a slot's player is part-way through a clip.
    pub(super) fn is_underway(&self, slot: usize) -> bool {
        self.playing().is_ok_and(|playing| playing.players[slot].underway().is_some())
    }

    fn request(&mut self, instance: Instance, request: Request) -> Result<()> {
        let slot = self.slots.find(instance)?;
        self.playing_mut()?.deferred.push(slot, (instance, request));
        if !self.delivering {
            self.apply_each(|deferred| deferred.pop(slot));
        }
        Ok(())
    }

    pub(super) fn reserve_requests(&mut self) {
        let slots = self.slot_count();
        if let Ok(playing) = self.playing_mut() {
            playing.deferred.reserve(slots);
        }
    }

    /// Applies the requests that are waiting, in the order they were made.
    pub(super) fn apply_requests(&mut self) {
        self.apply_each(Backlog::pop_oldest);
    }

    fn apply_each(
        &mut self,
        next: impl Fn(&mut Backlog<(Instance, Request)>) -> Option<(Instance, Request)>,
    ) {
        while let Ok(playing) = self.playing_mut()
            && let Some((instance, request)) = next(&mut playing.deferred)
        {
            if self.contains(instance) {
                self.apply(instance.slot(), request);
            }
        }
    }

    fn apply(&mut self, slot: usize, request: Request) {
        let (archive, Control::Player(playing)) = (&self.archive, &mut self.control) else {
            return;
        };
        let (players, player) =
            (Players { archive, default_fade: playing.default_fade }, &mut playing.players[slot]);
        let reversed = self.paces[slot].is_reversed();
        match request {
            Request::Play(play) => {
                players.play(player, &play, reversed);
                if Some(play.clip) == playing.reset {
                    self.events.cancel_calls(slot);
                }
            }
            Request::Queue(clip) => players.queue(player, clip.index() as u32, reversed),
            Request::Pause => player.pause(),
            Request::Resume => player.resume(),
            Request::Stop => self.stop_with_children(slot),
            Request::Seek(..) if player.current().is_none() => {}
            Request::Seek(time, mode) => {
                self.events.release_for_seek(slot, mode);
                self.step_alone(slot, &Seek { time, mode });
                self.release_if_stopped(slot);
            }
            Request::Reset(reset) => {
                player.stop();
                self.apply(slot, Request::Play(Play::new(reset).with_fade(Time::ZERO)));
                let archive = self.archive.clone();
                self.step_alone(slot, &Players { archive: &archive, default_fade: Time::ZERO });
            }
        }
    }
}

fn check_fade(fade: Time) -> Result<()> {
    if fade < Time::ZERO {
        Err(Error::BadValue(format!("a fade cannot last {fade:?}")))
    } else {
        Ok(())
    }
}
