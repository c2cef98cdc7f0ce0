//! The passes that a frame makes over its action, and the events that they meet.

use super::Block;
use crate::model::{Event, EventKind, Lap};
use crate::{LoopMode, Time};

/// How a block plays its action, in a timeline that may end before it does.
#[derive(Clone, Copy)]
pub(super) struct Run {
    start: Time,
    /// How long the run lasts. Negative if the timeline is over before it starts.
    duration: Time,
    period: Time,
    mode: LoopMode,
}

impl Run {
    pub(super) fn new(block: &Block, timeline_length: Time) -> Self {
        let (start, period) = (block.start, block.action_length);
        let duration = block.end().min(timeline_length) - start;
        let mode = if period > Time::ZERO { block.loop_mode } else { LoopMode::None };
        Self { start, duration, period, mode }
    }

    /// The number of laps. A run that stops on a seam does not begin another.
    pub(super) fn count(self) -> u64 {
        match (u64::try_from(self.duration.units()), self.mode) {
            (Err(_), _) => 0,
            (Ok(_), LoopMode::None) => 1,
            (Ok(units), _) => units.div_ceil(self.period.units() as u64).max(1),
        }
    }

    pub(super) fn laps(self) -> Vec<Lap> {
        let lap = |index: i64| {
            let (at, period) = (self.start + self.period * index, self.period);
            let covered = period.min(self.duration - period * index);
            match self.mode == LoopMode::PingPong && index % 2 == 1 {
                true => Lap { at, from: period, to: period - covered },
                false => Lap { at, from: Time::ZERO, to: covered },
            }
        };
        (0..self.count() as i64).map(lap).collect()
    }

    /// When a lap fires a key, if it does. A key on a turn fires once, as the lap before arrives.
    pub(super) fn fires(self, lap: Lap, time: Time) -> Option<Time> {
        let (low, high) = lap.bounds();
        let has_fired = self.mode == LoopMode::PingPong && lap.at > self.start && time == lap.from;
        ((low..=high).contains(&time) && !has_fired).then(|| lap.when(time))
    }

    /// An event as a lap meets it. A span covers the same part of the action either way, and is
    /// closed if the lap is cut short.
    pub(super) fn meets(self, lap: Lap, event: &Event) -> Option<Event> {
        let EventKind::Span { end } = event.kind else {
            return Some(Event { time: self.fires(lap, event.time)?, ..event.clone() });
        };
        let (low, high) = lap.bounds();
        let (from, to) = (event.time.max(low), end.min(high));
        (from < to).then(|| {
            let (time, end) = (lap.when(from).min(lap.when(to)), lap.when(from).max(lap.when(to)));
            Event { time, kind: EventKind::Span { end }, ..event.clone() }
        })
    }
}
