//! The crowd that plays the graph, and its recording.
//!
//! The runtime is deterministic. So the recording holds only a save now and then and the user's
//! commands, and any tick is brought back by stepping on from the save before it.

mod command;
mod log;
mod moment;
mod recording;
mod search;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use throng::glam::Vec3;
use throng::{Graph, Instance, Result, Time};

pub use throng_cli::setting::Setting;

pub use self::command::Command;
pub use self::log::Log;
pub use self::moment::{Moment, Options};
use self::recording::Recording;
pub use self::search::{Found, Query};

/// Steps in a second.
pub const TICK_RATE: u32 = (Time::UNITS_PER_SECOND / Time::TICK.units()) as u32;

/// The most steps that one frame takes. A slow machine then plays slowly, and does not stall.
const MAX_STEPS: u32 = 4;
/// How many ticks of the watched instance's path are kept.
const TRAIL: u32 = 4 * TICK_RATE;

/// One character or a crowd, running one graph.
pub struct Stage {
    present: Moment,
    /// An earlier moment, which is shown while `is_rewound`. It is kept for its memory.
    past: Option<Moment>,
    is_rewound: bool,
    recording: Recording,
    log: Log,
    /// The slot of the instance that the panels show.
    watched: usize,
    /// Where the watched instance was, at the ticks that have been shown.
    trail: BTreeMap<u32, Vec3>,
    /// The part of a step that is left over from the last frame.
    owed: f32,
}

impl Stage {
    /// Starts a graph afresh, with some parameters held.
    pub fn new(graph: &Graph, options: Options, held: BTreeMap<String, Setting>) -> Result<Self> {
        Self::starting_at(Moment::new(graph, options, held)?, options.central_slot())
    }

    fn starting_at(present: Moment, watched: usize) -> Result<Self> {
        let (recording, log) = (Recording::new(&present), Log::new(&present)?);
        let (past, trail) = (None, BTreeMap::new());
        Ok(Self { present, past, is_rewound: false, recording, log, watched, trail, owed: 0.0 })
    }

    /// Goes on from the moment that is shown with another bake of the graph. What was recorded
    /// belongs to the old bake, so the recording begins again.
    pub fn reload(mut self, graph: &Graph) -> Result<Self> {
        self.resume_here();
        self.present.reload(graph)?;
        Ok(Self { trail: self.trail, ..Self::starting_at(self.present, self.watched)? })
    }

    /// The moment that is shown. Its parameters are set for its next step.
    pub fn shown(&self) -> &Moment {
        self.past.as_ref().filter(|_| self.is_rewound).unwrap_or(&self.present)
    }

    /// The moment that is shown, to pose.
    pub fn shown_mut(&mut self) -> &mut Moment {
        self.past.as_mut().filter(|_| self.is_rewound).unwrap_or(&mut self.present)
    }

    /// Whether the moment that is shown is not the latest.
    pub fn is_rewound(&self) -> bool {
        self.is_rewound
    }

    /// The ticks that can be shown.
    pub fn recorded(&self) -> RangeInclusive<u32> {
        self.recording.first_tick()..=self.present.tick
    }

    /// Every instance's states and events over the recorded ticks.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// The memory that the recording takes.
    pub fn recorded_bytes(&self) -> usize {
        self.recording.bytes() + self.log.bytes()
    }

    /// The instance that the panels show.
    pub fn watched(&self) -> Instance {
        self.shown().instances[self.watched]
    }

    /// Watches the instance in a slot.
    pub fn watch(&mut self, slot: usize) {
        if slot != self.watched && slot < self.present.instances.len() {
            self.watched = slot;
            self.trail.clear();
        }
    }

    /// Where the watched instance has lately been, by tick.
    pub fn trail(&self) -> impl Iterator<Item = (u32, Vec3)> {
        let tick = self.shown().tick;
        self.trail.range(tick.saturating_sub(TRAIL)..=tick).map(|(&tick, &at)| (tick, at))
    }

    /// Gives the crowd a command. If it is rewound, what came later is dropped.
    pub fn command(&mut self, command: Command) -> Result<()> {
        self.resume_here();
        self.present.obey(&command)?;
        self.recording.note(self.present.tick, command);
        Ok(())
    }

    /// Plays for some seconds: through the recording, and then on.
    pub fn play(&mut self, seconds: f32) -> Result<()> {
        self.owed += seconds * TICK_RATE as f32;
        let steps = (self.owed as u32).min(MAX_STEPS);
        self.owed = self.owed.fract();
        (0..steps).try_for_each(|_| self.step())
    }

    /// Shows the next tick.
    pub fn step(&mut self) -> Result<()> {
        if self.is_rewound {
            return self.seek(self.shown().tick + 1);
        }
        let (log, tick) = (&mut self.log, self.present.tick + 1);
        self.present.step(|event| log.note_event(tick, event))?;
        self.log.note_states(&self.present)?;
        if self.recording.keep(&self.present, self.log.bytes()) {
            self.log.forget_before(self.recording.first_tick());
        }
        self.extend_trail();
        Ok(())
    }

    /// Shows a recorded tick, or the nearest one.
    pub fn seek(&mut self, tick: u32) -> Result<()> {
        let tick = tick.clamp(self.recording.first_tick(), self.present.tick);
        let was_rewound = std::mem::replace(&mut self.is_rewound, false);
        if tick < self.present.tick {
            let past = match &mut self.past {
                Some(past) => past,
                none => none.insert(self.present.spare()),
            };
            self.recording.replay(past, was_rewound, tick)?;
            self.is_rewound = true;
        }
        self.extend_trail();
        Ok(())
    }

    /// The stays in a state that fit a query, the longest first.
    pub fn search(&self, query: &Query) -> std::result::Result<Vec<Found>, String> {
        search::run(query, &self.present.graph, &self.log, self.recorded())
    }

    /// Makes the moment that is shown the latest.
    fn resume_here(&mut self) {
        if let Some(past) = self.past.as_mut().filter(|_| self.is_rewound) {
            std::mem::swap(past, &mut self.present);
            self.recording.forget_after(self.present.tick);
            self.log.forget_after(self.present.tick);
            self.trail.split_off(&(self.present.tick + 1));
            self.is_rewound = false;
        }
    }

    fn extend_trail(&mut self) {
        let shown = self.shown();
        self.trail.insert(shown.tick, shown.placements[self.watched].position);
        let first = self.recording.first_tick().saturating_sub(TRAIL);
        while self.trail.first_key_value().is_some_and(|(&tick, _)| tick < first) {
            self.trail.pop_first();
        }
    }
}
