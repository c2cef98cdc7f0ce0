//! The event stage.
//!
//! Jobs find the [`cues`] in each instance's intervals: the [`keys`] that it passed, and a [`review`]
//! of what it has [`open`]. The calling thread then takes the cues in slot order through the
//! [`stage`], which opens and closes spans and [`voices`], and fills the [`queue`].
//! Most cues are [`plain`], and for those it only leaves room, which the jobs then fill.
//! After a restore, the [`reconciliation`] tells the game how that differs from what it knew.

mod cues;
mod describing;
mod fifo;
mod keys;
mod limits;
mod log;
mod open;
mod plain;
mod queue;
mod reconciliation;
mod review;
mod saving;
mod spans;
mod stage;
mod voices;

use throng_formats::Time;
use throng_formats::events::Argument;

pub(crate) use self::cues::{Cue, CueFinder};
use self::limits::DEFAULT_LIMIT;
pub(crate) use self::limits::{Capacity, MAX_PER_STEP, Quota};
pub(crate) use self::stage::{Declaration, EventStage, Tally};
use crate::archive::{Archive, Track};
use crate::ids::{ActionId, ClipId, Instance, Name, NodeId, StateId};
use crate::time::LEAST_WEIGHT;

/// Something that the game should do for an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The instance that it happened to. The end of a span or a voice may come after the instance is despawned.
    pub instance: Instance,
    /// What to do.
    pub kind: EventKind,
    /// The method, the span or the sound; `finished` for the end of a clip, a montage or a one-shot,
    /// and `.` for an action.
    pub name: Name,
    /// The path of the node that it is for, such as `.` or `Feet/Left`.
    pub target: Name,
    /// Where the key that fired it is.
    pub origin: EventOrigin,
    /// The blend weight of its clip or state.
    pub weight: f32,
    /// Whether it makes up for a [restore](crate::Crowd::restore), and no key fired it: it ends a span
    /// or a voice that the game knew of, or begins one part-way. A game that rolls back its own
    /// hitboxes has no need of those for spans.
    pub correction: bool,
    /// The key that fired it, which has its arguments.
    key: Option<(Track, u32)>,
}

/// What an event asks of the game.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// Call a method.
    Method,
    /// A span, such as a hitbox's window, has begun. Once this is delivered, so is its end.
    #[doc(alias = "notify state", alias = "NotifyBegin")]
    SpanBegin,
    /// A span is over: it was played through or interrupted, or its instance was despawned.
    #[doc(alias = "notify state", alias = "NotifyEnd")]
    SpanEnd,
    /// Start a sound.
    #[non_exhaustive]
    AudioStart {
        /// The id that later commands for this sound will have.
        voice: Voice,
        /// The key's volume times the blend weight.
        gain: f32,
        /// How far into the sound to start.
        offset: Time,
        /// How long to play, if the game [declared](crate::Targets::sound) the sound's length.
        /// Without one, no other command for this voice follows unless there is a
        /// [budget](EventSettings::voice_budget).
        duration: Option<Time>,
    },
    /// Change a voice's gain.
    #[non_exhaustive]
    AudioGain {
        /// The id from the voice's [start](Self::AudioStart).
        voice: Voice,
        /// The key's volume times the blend weight.
        gain: f32,
    },
    /// End a voice: it has run its length, or was cut off.
    #[non_exhaustive]
    AudioStop {
        /// The id from the voice's [start](Self::AudioStart).
        voice: Voice,
    },
    /// A clip that does not loop has reached its end. A player always says so, and layers and graphs
    /// do if [`report_ends`](EventSettings::report_ends) is on.
    Finished,
    /// A montage is over, and [`report_ends`](EventSettings::report_ends) is on. Every montage of
    /// an instance that is still here ends exactly once.
    #[non_exhaustive]
    MontageEnded {
        /// Whether it had been stopped, or another had been played over it.
        interrupted: bool,
    },
    /// A one-shot's shot is over, and [`report_ends`](EventSettings::report_ends) is on.
    #[non_exhaustive]
    OneShotEnded {
        /// Whether it was aborted, faded out or fired again on request.
        interrupted: bool,
    },
    /// Something has happened to an [action](crate::Action).
    #[non_exhaustive]
    Action {
        /// The id from [`start_action`](crate::Crowd::start_action).
        id: ActionId,
        /// What has happened.
        change: ActionChange,
    },
}

impl EventKind {
    /// Whether this begins a span or a voice.
    #[inline]
    fn is_beginning(self) -> bool {
        matches!(self, Self::SpanBegin | Self::AudioStart { .. })
    }
}

/// The id of one playing of a sound. A crowd uses an id twice only after it has been
/// [restored](crate::Crowd::restore), and then never for two at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Voice(u64);

impl Voice {
    /// The id as a number, for an audio mixer that takes one.
    pub fn id(self) -> u64 {
        self.0
    }
}

/// Where an event's key is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventOrigin {
    /// At a time of a clip.
    Clip(ClipId, Time),
    /// At a phase, from 0 to 1, of a state.
    State(StateId, f32),
    /// There is no key: the event reports on an action.
    Action,
    /// At a node of a graph: the one-shot that ended.
    Node(NodeId),
}

impl Event {
    /// The arguments of a call or a span, which are kept in the crowd's archive. Any other archive
    /// has none for it.
    pub fn arguments<'a>(&self, archive: &'a Archive) -> &'a [Argument] {
        let key = self
            .key
            .filter(|_| self.has_origin_in(archive))
            .and_then(|(track, key)| archive.events(track).get(key as usize));
        key.map_or(&[], |key| &archive.contents().arguments[key.arguments as usize])
    }

    /// Whether its clip or its state is one of this archive's.
    fn has_origin_in(&self, archive: &Archive) -> bool {
        match self.origin {
            EventOrigin::Clip(clip, _) => clip == archive.clip_id(clip.index() as u32),
            EventOrigin::State(state, _) => {
                state
                    == StateId::new(
                        archive.fingerprint(),
                        state.graph() as u16,
                        state.index() as u16,
                    )
            }
            EventOrigin::Action | EventOrigin::Node(_) => false,
        }
    }
}

/// Which keys fire, and how many events and voices a crowd may have.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EventSettings {
    /// Keys that are passed at a lower weight are lost. Either end of a fade counts as 0.00001,
    /// which is the default.
    pub threshold: f32,
    /// Whether only the heaviest clip of a blend fires (the first, on a tie), so that a walk and a
    /// run blended together give one set of footsteps. Off by default.
    pub dominant: bool,
    /// Whether no key fires at all, as in a preview. Off by default.
    pub muted: bool,
    /// Whether there is an event when a montage or a one-shot ends, or a clip of a layer or a graph
    /// that does not loop. Off by default.
    pub report_ends: bool,
    /// The most events that may wait to be delivered. Further ones are dropped and counted, except
    /// for the ends of spans, voices, clips and actions. While it is left at 1,048,576, the default,
    /// it grows with the crowd to 16 for each slot.
    pub queue_limit: usize,
    /// The most voices that one target of one instance plays at once: 32 by default.
    pub polyphony: usize,
    /// The most voices in the whole crowd. It keeps those whose gain times their instance's
    /// [audibility](crate::Crowd::audibility_mut) is highest. A sound of unknown length counts until
    /// it is stopped, and after a second is the first to go. No limit by default.
    pub voice_budget: Option<usize>,
}

impl Default for EventSettings {
    fn default() -> Self {
        Self {
            threshold: LEAST_WEIGHT,
            dominant: false,
            muted: false,
            report_ends: false,
            queue_limit: DEFAULT_LIMIT,
            polyphony: 32,
            voice_budget: None,
        }
    }
}

/// What an [event](crate::EventKind::Action) reports of an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ActionChange {
    /// The action's delay, if it had one, is over.
    Started,
    /// The game paused the action.
    Paused,
    /// The game resumed the action.
    Resumed,
    /// The action reached its end. A loop does so on each lap, and at each turn of a ping-pong.
    Completed,
    /// The action was cut off: by the game, by a later action on its property, or by a bind.
    Stopped,
}
