//! Telling players what to play, and machines where to go.

use std::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use throng::{ClipId, LoopMode, Play, SeekMode, Time};

use crate::crowd::CrowdState;
use crate::memory::{Growing, Input, Output, Plain, variant};
use crate::status::{Result, guard};
use crate::{ThrongCrowd, ThrongId, ThrongInstance, ThrongStatus};

/// What a request asks of an instance.
#[repr(u32)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum ThrongVerb {
    /// For a player: plays the clip `target` with `speed`, `fade` and `loop_mode`, and clears
    /// the queue.
    Play = 1,
    /// Plays the clip `target` after the current one. Up to eight can wait.
    Queue = 2,
    /// Holds the clip, any fade and the queue.
    Pause = 3,
    /// Plays on.
    Resume = 4,
    /// Rewinds, clears the queue and ends the spans. The pose and the values stay.
    Stop = 5,
    /// Jumps to the time `value`, and fires each track's last key up to there.
    Seek = 6,
    /// Jumps to the time `value`, and fires no key.
    SeekSilently = 7,
    /// Jumps to the time `value`, and fires every call and span on the way.
    SeekReplaying = 8,
    /// Applies the clip RESET at once.
    Reset = 9,
    /// For a graph: goes to the state `target` of a routed machine, by the cheapest route.
    Travel = 10,
    /// Goes to the state `target` by the cheapest route, or jumps there if there is none.
    TravelOrTeleport = 11,
    /// Jumps to the beginning of the state `target`, with no fade.
    StartState = 12,
    /// Puts the instance's clips at the phase `value`, from 0 to 1, as when starting a crowd out of
    /// step.
    SetPhase = 13,
    /// For a player or a graph: makes the instance's own time run `value` times as fast.
    SetTimeScale = 14,
}

/// What a clip does at its ends.
#[repr(u32)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum ThrongLoopMode {
    /// The clip keeps the loop mode that it was baked with.
    AsBaked = 0,
    /// The clip stops.
    None = 1,
    /// The clip carries on from the other end.
    Linear = 2,
    /// The clip turns round.
    PingPong = 3,
}

/// A request. Zero it first. Fields that its verb does not name are ignored.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ThrongRequest {
    /// The instance that the request is for.
    pub instance: ThrongInstance,
    /// What to do.
    pub verb: MaybeUninit<ThrongVerb>,
    /// What the clip does at its ends.
    pub loop_mode: MaybeUninit<ThrongLoopMode>,
    /// A clip or a state.
    pub target: ThrongId,
    /// A time, a phase or a scale.
    pub value: f64,
    /// The clip's rate, which is 1 if left as zero. A negative one plays it backwards from its end.
    pub speed: f64,
    /// The length of the cross-fade, which is as baked if left as zero. A negative one cuts.
    pub fade: f64,
}

// SAFETY: it is numbers, and enums that are not yet taken to be valid.
unsafe impl Plain for ThrongRequest {}

impl Growing for ThrongRequest {
    const FIRST_SIZE: usize = 48;
}

/// Makes requests in order, until one fails. `done` is set to how many were made, and those stand.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_request(
    crowd: ThrongCrowd,
    requests: *const ThrongRequest,
    request_size: usize,
    count: usize,
    done: *mut usize,
) -> ThrongStatus {
    guard(|| {
        // SAFETY: the contract.
        let done = unsafe { Output::one("done", done)? };
        done.set(0);
        // SAFETY: the contract.
        let requests = unsafe { Input::growing("requests", requests, request_size, count)? };
        crowd.with(|inner| {
            requests.iter().enumerate().try_for_each(|(index, request)| {
                // SAFETY: the contract.
                unsafe { request.make(inner) }.map_err(|error| error.at("requests", index))?;
                done.set(index + 1);
                Ok(())
            })
        })
    })
}

impl ThrongRequest {
    /// # Safety
    /// The request's enums must be initialised.
    unsafe fn make(&self, CrowdState { crowd, id_table, selected, .. }: &mut CrowdState) -> Result {
        let Self { target, value, .. } = *self;
        // SAFETY: the caller says so.
        let verb = unsafe { variant("verb", self.verb)? };
        let instance = selected.numbering.member(crowd, self.instance)?;
        let mut seek = |mode| Ok(crowd.seek(instance, time("value", value)?, mode)?);
        Ok(match verb {
            ThrongVerb::Seek => return seek(SeekMode::LastKey),
            ThrongVerb::SeekSilently => return seek(SeekMode::Silent),
            ThrongVerb::SeekReplaying => return seek(SeekMode::Replay),
            ThrongVerb::Play => {
                // SAFETY: the caller says so.
                let loop_mode = unsafe { variant("loop_mode", self.loop_mode)? };
                crowd.play(instance, self.play(id_table.clip(target)?, loop_mode)?)
            }
            ThrongVerb::Queue => crowd.queue(instance, id_table.clip(target)?),
            ThrongVerb::Pause => crowd.pause(instance),
            ThrongVerb::Resume => crowd.resume(instance),
            ThrongVerb::Stop => crowd.stop(instance),
            ThrongVerb::Reset => crowd.reset(instance),
            ThrongVerb::Travel => crowd.travel(instance, id_table.state(target)?),
            ThrongVerb::TravelOrTeleport => {
                crowd.travel_or_teleport(instance, id_table.state(target)?)
            }
            ThrongVerb::StartState => crowd.start_state(instance, id_table.state(target)?),
            ThrongVerb::SetPhase => crowd.set_phase(instance, value),
            ThrongVerb::SetTimeScale => crowd.set_time_scale(instance, value as f32),
        }?)
    }

    fn play(&self, clip: ClipId, loop_mode: ThrongLoopMode) -> Result<Play> {
        let mut play = Play::new(clip);
        if self.speed != 0.0 {
            play.speed = self.speed as f32;
        }
        play.fade = match self.fade {
            0.0 => None,
            seconds => Some(time("fade", seconds)?.max(Time::ZERO)),
        };
        play.loop_mode = match loop_mode {
            ThrongLoopMode::AsBaked => None,
            ThrongLoopMode::None => Some(LoopMode::None),
            ThrongLoopMode::Linear => Some(LoopMode::Linear),
            ThrongLoopMode::PingPong => Some(LoopMode::PingPong),
        };
        Ok(play)
    }
}

fn time(field: &str, seconds: f64) -> Result<Time> {
    Time::from_secs_f64(seconds)
        .ok_or_else(|| ThrongStatus::BadValue.because(format!("`{field}` cannot be {seconds:e} s")))
}
