//! Where a node is in time, and keeping the states of a fade in step.

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::graphs::PHASE_UNITS;

use super::instance_view::InstanceRef;
use super::sync::SyncGroup;
use crate::time::{Progress, Rate};

/// How many time units short of its seam a broken loop stops, so that no rounding takes it over.
const SEAM_GAP: i64 = 64;

/// A node's place in time, before the step in hand moves it.
#[derive(Clone, Copy)]
pub(crate) struct Timing<'a> {
    /// The time and the length of its heaviest clip.
    pub(super) time: i64,
    pub(super) length: i64,
    /// From 0 to 1.
    pub(super) phase: f64,
    /// How fast `phase` runs, for each unit of the node's own time.
    pub(super) phase_rate: f64,
    /// How fast `time` runs, against the node's own.
    pub(super) rate: f64,
    pub(super) mode: LoopMode,
    /// Whether a ping-pong is on its way back.
    pub(super) returning: bool,
    /// Whether the last step came to a seam.
    pub(super) wrapped: bool,
    pub(super) end: End,
    pub(super) markers: Option<MarkerTiming<'a>>,
}

/// A node's place among its sync markers.
#[derive(Clone, Copy)]
pub(crate) struct MarkerTiming<'a> {
    pub(super) group: SyncGroup<'a>,
    pub(super) position: i64,
    /// How fast the group is played, against the node's own time.
    pub(super) rate: f64,
}

/// When a node ends.
#[derive(Clone, Copy)]
pub(crate) enum End {
    WithItsClip,
    Never,
    After(i64),
}

impl Timing<'_> {
    /// The timing of a machine that shows nothing.
    pub(super) const NOWHERE: Self = Self {
        time: 0,
        length: 0,
        phase: 0.0,
        phase_rate: 0.0,
        rate: 1.0,
        mode: LoopMode::None,
        returning: false,
        wrapped: false,
        end: End::Never,
        markers: None,
    };

    /// The time to the end that it is heading for, unless it never ends.
    pub(super) fn remaining(&self, reversed: bool, break_loop: bool) -> Option<i64> {
        let loops = self.mode != LoopMode::None;
        match self.end {
            End::Never => None,
            End::After(time) => Some(time),
            _ if loops && !break_loop => None,
            _ if loops && self.wrapped => Some(0),
            _ => {
                // A step that stops short of the seam is rounded down, which can lose one unit of it.
                let (ahead, held) = (self.ahead(reversed), SEAM_GAP as f64 + 1.0 + self.rate.abs());
                Some(if self.mode == LoopMode::Linear && ahead as f64 <= held { 0 } else { ahead })
            }
        }
    }

    /// The time to the end of the clip or of its cycle.
    fn ahead(&self, reversed: bool) -> i64 {
        if reversed ^ (self.rate < 0.0) ^ self.returning {
            // Backwards from the very start of a loop, its whole cycle lies ahead.
            if self.mode != LoopMode::None && self.time == 0 { self.length } else { self.time }
        } else if self.mode == LoopMode::PingPong && self.time == self.length {
            // And so it does for a ping-pong that sets off either way from its turn.
            self.length
        } else {
            self.length - self.time
        }
    }

    /// Whether it is a loop that jumps back to its start, and has not just done so.
    pub(super) fn has_seam(&self) -> bool {
        self.mode == LoopMode::Linear && matches!(self.end, End::WithItsClip) && !self.wrapped
    }

    /// As much of a step as leaves a loop just short of its seam. Any other node gets all of it.
    pub(super) fn short_of_seam(&self, dt: Time, reversed: bool) -> Time {
        if !self.has_seam() || self.rate == 0.0 {
            return dt;
        }
        let room = ((self.ahead(reversed) - SEAM_GAP).max(0) as f64 / self.rate.abs()) as i64;
        Time::from_units(dt.units().clamp(-room, room))
    }

    /// Whether a step would take a loop that has left its start round to it again.
    pub(super) fn would_wrap(&self, dt: Time, reversed: bool) -> bool {
        self.time != 0 && self.short_of_seam(dt, reversed) != dt
    }

    /// The timing as seen through a time scale.
    pub(super) fn scaled(self, factor: f64) -> Self {
        let markers = self.markers.map(|it| MarkerTiming { rate: it.rate * factor, ..it });
        Self { rate: self.rate * factor, phase_rate: self.phase_rate * factor, markers, ..self }
    }

    /// The node's own time for going so many cycles, or strides, in the direction `sign`.
    fn time_for(&self, amount: f64, by_markers: bool, sign: f64) -> f64 {
        match self.markers.filter(|_| by_markers) {
            Some(MarkerTiming { group, position, rate }) => {
                group.time_for(position, amount.copysign(sign * rate)) / rate.abs()
            }
            None => amount * self.length as f64 / self.rate.abs(),
        }
    }

    /// The node's own time for a cycle, or for the stride that it is in.
    fn period(&self, by_markers: bool) -> f64 {
        match self.markers.filter(|_| by_markers) {
            Some(MarkerTiming { group, position, rate }) => {
                group.duration(position / PHASE_UNITS) as f64 / rate.abs()
            }
            None => self.time_for(1.0, false, 1.0),
        }
    }
}

/// Changes the `steps` of a fade's states, given each one's timing and weight, so that all cover
/// the same part of a cycle, or of a pattern of markers if they have one in common. The period is
/// their weighted mean.
pub(super) fn keep_in_step(timings: &[(Timing<'_>, f64)], by_markers: bool, steps: &mut [Time]) {
    let mut patterns = timings.iter().map(|(timing, _)| Some(timing.markers?.group.track.pattern));
    let first = patterns.next().flatten();
    let by_markers = by_markers && first.is_some() && patterns.all(|pattern| pattern == first);

    let moves = |timing: &Timing<'_>| timing.period(by_markers).is_normal();
    let moving = timings.iter().filter(|(timing, _)| moves(timing));
    let (periods, weights) = moving.fold((0.0, 0.0), |(periods, weights), (timing, weight)| {
        (periods + weight * timing.period(by_markers), weights + weight)
    });
    for ((timing, _), step) in
        timings.iter().zip(steps).filter(|((it, _), _)| weights > 0.0 && moves(it))
    {
        let dt = step.units() as f64;
        let time = timing.time_for(dt.abs() * weights / periods, by_markers, dt);
        *step = Time::from_units((time.min(Rate::LONGEST as f64) + 0.5).copysign(dt) as i64);
    }
}

impl InstanceRef<'_> {
    /// How far the outermost machine, or else the root, is through its cycle: from 0 to 1.
    pub(crate) fn phase(&self) -> f64 {
        self.phase_of(self.address(self.compiled.first_machine.unwrap_or(0)))
    }

    /// Where the whole graph is in its cycle.
    pub(crate) fn progress(&self) -> Progress {
        let Timing { phase, phase_rate, mode, .. } = self.timing(self.address(0));
        Progress { phase, rate: phase_rate, loops: mode == LoopMode::Linear }
    }
}
