//! Where a node is in time. That is where its heaviest input is, and so on down to a leaf.

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::graphs::{Choice, Entry, MixKind, Op, PHASE_UNITS};

use super::blends::overlays;
use super::machines::Header;
use super::memory::{Actor, Batch, Site};
use super::placing::Target;
use super::spaces::weights;
use super::strides::{Gait, position_at};
use crate::time::Rate;

/// A node's place in time, before the step in hand moves it.
#[derive(Clone, Copy)]
pub(super) struct Timing<'a> {
    pub(super) time: i64,
    length: i64,
    /// From 0 to 1.
    pub(super) phase: f64,
    /// How fast `time` runs, against the node's own.
    pub(super) rate: f64,
    mode: LoopMode,
    /// Whether a ping-pong is on its way back.
    returning: bool,
    /// Whether its last step came to a seam.
    wrapped: bool,
    ending: Ending,
    /// Its markers, its position among them, and the rate at which they are played.
    gait: Option<(Gait<'a>, i64, f64)>,
}

#[derive(Clone, Copy)]
enum Ending {
    WithItsClip,
    Never,
    After(i64),
}

impl Timing<'_> {
    const NOWHERE: Self = Self {
        time: 0,
        length: 0,
        phase: 0.0,
        rate: 1.0,
        mode: LoopMode::None,
        returning: false,
        wrapped: false,
        ending: Ending::Never,
        gait: None,
    };

    /// The time to the end that it is heading for, unless it never ends.
    pub(super) fn remaining(&self, reversed: bool, break_loop: bool) -> Option<i64> {
        let loops = self.mode != LoopMode::None;
        match self.ending {
            Ending::Never => None,
            Ending::After(time) => Some(time),
            _ if loops && !break_loop => None,
            _ if loops && self.wrapped => Some(0),
            _ if reversed ^ (self.rate < 0.0) ^ self.returning => {
                // Backwards from the very start of a loop, its whole cycle lies ahead.
                Some(if loops && self.time == 0 { self.length } else { self.time })
            }
            // And so it does for a ping-pong that sets off either way from its turn.
            _ if self.mode == LoopMode::PingPong && self.time == self.length => Some(self.length),
            _ => Some(self.length - self.time),
        }
    }

    fn scaled(self, factor: f64) -> Self {
        let gait = self.gait.map(|(gait, position, rate)| (gait, position, rate * factor));
        Self { rate: self.rate * factor, gait, ..self }
    }

    /// The node's own time for going so many cycles, or strides, in the direction `sign`.
    fn time_for(&self, amount: f64, by_markers: bool, sign: f64) -> f64 {
        match self.gait.filter(|_| by_markers) {
            Some((gait, position, rate)) => {
                gait.time_for(position, amount.copysign(sign * rate)) / rate.abs()
            }
            None => amount * self.length as f64 / self.rate.abs(),
        }
    }

    /// The node's own time for a cycle, or for the stride that it is in.
    fn pace(&self, by_markers: bool) -> f64 {
        match self.gait.filter(|_| by_markers) {
            Some((gait, position, rate)) => {
                gait.duration(position / PHASE_UNITS) as f64 / rate.abs()
            }
            None => self.time_for(1.0, false, 1.0),
        }
    }
}

impl<'a, W: Batch> Actor<'a, W> {
    pub(super) fn timing(&self, site: Site) -> Timing<'a> {
        let of_input = |input: u16| self.timing(self.input(site, input));
        match self.op(site.node) {
            Op::Clip(node) => {
                let (head, course) = (self.head(site.at), self.clip_course(node));
                let time = head.playhead.position(course);
                Timing {
                    time,
                    length: course.length,
                    phase: time as f64 / course.length.max(1) as f64,
                    rate: 1.0,
                    mode: course.mode,
                    returning: head.playhead.is_returning(course),
                    wrapped: head.met_seam,
                    ending: Ending::WithItsClip,
                    gait: node.strides.as_ref().map(|strides| {
                        (Gait::alone(strides, 0), position_at(&strides.times[0], time), 1.0)
                    }),
                }
            }
            Op::Cycle(cycle) => {
                let weights = weights(&cycle.layout, self.position(&cycle.layout), cycle.discrete);
                let (clip, mode) = cycle.clips[weights.heaviest()];
                let (at, course) = self.cycle_head(cycle, site, mode);
                let (head, length) = (self.head(at), self.length(clip));
                let position = head.playhead.position(course);
                let gait = cycle.strides.as_ref().map(|strides| Gait { strides, weights });
                let pace = match gait {
                    Some(gait) => {
                        let alone = Gait::alone(gait.strides, weights.heaviest());
                        alone.duration(position / PHASE_UNITS) as f64
                            / gait.duration(position / PHASE_UNITS) as f64
                    }
                    None => length.max(1) as f64 / self.period(cycle, weights).max(1) as f64,
                };
                let timing = Timing {
                    time: self.member_time(cycle, weights.heaviest(), position),
                    length,
                    phase: position as f64 / course.length as f64,
                    rate: pace,
                    mode,
                    returning: head.playhead.is_returning(course),
                    wrapped: head.met_seam,
                    ending: Ending::WithItsClip,
                    gait: gait.map(|gait| (gait, position, 1.0)),
                };
                timing.scaled(self.cycle_rate(cycle).factor())
            }
            Op::Space(space) => {
                let discrete = space.choice != Choice::Interpolated;
                of_input(
                    space.inputs
                        [weights(&space.layout, self.position(&space.layout), discrete).heaviest()],
                )
            }
            Op::Mix(mix) => {
                let (mut weights, mut heaviest) = overlays(mix, self.number(mix.amount));
                if mix.kind == MixKind::Blend {
                    weights[heaviest] = 1.0 - weights.iter().sum::<f32>();
                    let heavier = |best: usize, next: usize| {
                        if weights[next] > weights[best] { next } else { best }
                    };
                    heaviest = (0..mix.inputs.len()).fold(0, heavier);
                }
                of_input(mix.inputs[heaviest])
            }
            Op::OneShot(node) => of_input(if !node.additive && self.shot_weight(site) >= 0.5 {
                node.shot
            } else {
                node.base
            }),
            Op::TimeScale { input, scale } => {
                of_input(*input).scaled(Rate::new(self.number(*scale).into()).factor())
            }
            Op::TimeSeek { input, .. } => of_input(*input),
            Op::Machine(machine) => {
                let timing =
                    self.shown(machine, site).map_or(Timing::NOWHERE, |shown| self.timing(shown));
                let Some(routing) = machine.routing else { return timing };
                let header: Header = self.load(site.at);
                let state = self.state(header.state(machine));
                if header.state(machine) == routing.end {
                    Timing { ending: Ending::After(self.fade_left(header)), rate: 1.0, ..timing }
                } else if routing.nested && state.node.is_some() && state.ways.is_empty() {
                    timing
                } else {
                    Timing { ending: Ending::Never, ..timing }
                }
            }
        }
    }

    /// How far the root is through its cycle, from 0 to 1.
    pub(crate) fn phase(&self) -> f64 {
        self.timing(self.site_of(self.program.first_machine.unwrap_or(0))).phase
    }

    /// Whether a one-shot is playing, or a machine has yet to end.
    pub(crate) fn is_active(&self, node: u16) -> bool {
        match self.op(node) {
            Op::OneShot(shot) => self.shot_is_active(shot, self.site_of(node)),
            Op::Machine(machine) => machine.routing.is_none_or(|routing| {
                self.current_state(node) != Some(routing.end) && !self.is_halted(self.site_of(node))
            }),
            _ => false,
        }
    }

    /// Where a destination that is entered like this is put, if not at its beginning.
    pub(super) fn target_of(&self, entry: Entry, source: Site) -> Option<Target> {
        if matches!(entry, Entry::Restart | Entry::Resume) {
            return None;
        }
        let Timing { time, phase, gait, .. } = self.timing(source);
        Some(match (entry, gait) {
            (Entry::Time, _) => Target::Time(time),
            (Entry::Marker, Some((Gait { strides, .. }, position, _))) => Target::Marker {
                pattern: strides.pattern,
                position: position % (PHASE_UNITS * i64::from(strides.beats)),
                phase,
            },
            _ => Target::Phase(phase),
        })
    }

    /// Changes the `steps` of the weighted `visits` of a fade, so that all cover the same part of
    /// a cycle, or of a pattern of markers if they have one in common. The pace is their mean.
    pub(super) fn keep_in_step(
        &self,
        visits: &[(Site, f32)],
        by_markers: bool,
        steps: &mut [Time],
    ) {
        let timings = visits.iter().map(|&(site, weight)| (self.timing(site), f64::from(weight)));
        let mut patterns = timings.clone().map(|(timing, _)| Some(timing.gait?.0.strides.pattern));
        let first = patterns.next().flatten();
        let by_markers = by_markers && first.is_some() && patterns.all(|pattern| pattern == first);

        let moves = |timing: &Timing<'_>| timing.pace(by_markers).is_normal();
        let moving = timings.clone().filter(|(timing, _)| moves(timing));
        let (paces, weights) = moving.fold((0.0, 0.0), |(paces, weights), (timing, weight)| {
            (paces + weight * timing.pace(by_markers), weights + weight)
        });
        for ((timing, _), step) in
            timings.zip(steps).filter(|((timing, _), _)| weights > 0.0 && moves(timing))
        {
            let dt = step.units() as f64;
            let time = timing.time_for(dt.abs() * weights / paces, by_markers, dt);
            *step = Time::from_units((time.min(Rate::LONGEST as f64) + 0.5).copysign(dt) as i64);
        }
    }
}
