//! Runs an ordered state machine.

use throng_formats::graphs::{self, PHASE_UNITS, State, Transition};

use super::blend_space::neighbours;
use super::{Columns, Graph};
use crate::fade::{CrossFade, MAX_FADING, event_weight};
use crate::plan::{Driver, Fired, Motion, Outcome, Plan, SampleList};
use crate::playhead::{Course, Playhead, Rate, Travel, stretch};
use crate::{Archive, LoopMode, Time};

/// One instance's place in its graph.
#[derive(Clone, Copy)]
pub(crate) struct Machine {
    states: CrossFade<Visit>,
    /// The current state's last step, in which it may have passed an exit time and wrapped.
    last_step: Option<Travel>,
}

/// One stay in a state.
#[derive(Clone, Copy)]
struct Visit {
    /// In phase units. All the state's clips share it.
    playhead: Playhead,
    state: u16,
    /// Whether it has yet to take its first step from phase zero.
    starting: bool,
}

impl Machine {
    pub(crate) fn state(&self) -> u16 {
        self.states.current.state
    }
}

/// Drives the instances of one graph.
pub(crate) struct Machines<'a> {
    graph: &'a Graph,
    stored: &'a graphs::Graph,
    archive: &'a Archive,
    parameters: &'a Columns,
}

impl<'a> Machines<'a> {
    pub(crate) fn new(parameters: &'a Columns) -> Self {
        let graph = parameters.graph();
        Self { graph, stored: graph.stored(), archive: graph.archive(), parameters }
    }

    /// The most clips that an instance can blend.
    pub(crate) fn max_samples(&self) -> usize {
        let per_state = self.stored.states.iter().map(|state| state.points.len().min(2)).max();
        let fades =
            self.stored.transitions.iter().any(|transition| transition.duration > Time::ZERO);
        per_state.unwrap_or(1) * if fades { MAX_FADING + 1 } else { 1 }
    }

    /// A machine that is in a state, at a phase from 0 to 1, with nothing fading.
    pub(crate) fn start(&self, state: u16, phase: f64) -> Machine {
        let phase = (phase * PHASE_UNITS as f64).round() as i64;
        Machine { states: CrossFade::new(self.visit(state, phase)), last_step: None }
    }

    /// How far the current state is through its cycle, from 0 to 1.
    pub(crate) fn phase(&self, machine: &Machine) -> f64 {
        self.position(&machine.states.current) as f64 / PHASE_UNITS as f64
    }

    pub(crate) fn write_samples(
        &self,
        slot: usize,
        machine: &mut Machine,
        mut samples: SampleList<'_>,
    ) {
        for (visit, weight) in machine.states.weighted() {
            for (clip, share) in self.clips(self.state(visit), slot) {
                let time = stretch(self.position(visit), PHASE_UNITS, self.length(clip));
                samples.push(clip, time, weight * share);
            }
        }
    }

    fn visit(&self, state: u16, phase: i64) -> Visit {
        let course = cycle(&self.stored.states[usize::from(state)]);
        Visit { playhead: Playhead::at(phase, course), state, starting: phase == 0 }
    }

    fn state(&self, visit: &Visit) -> &'a State {
        &self.stored.states[usize::from(visit.state)]
    }

    fn position(&self, visit: &Visit) -> i64 {
        visit.playhead.position(cycle(self.state(visit)))
    }

    fn length(&self, clip: u32) -> i64 {
        self.archive.stored_clip(clip).length.units()
    }

    #[inline]
    fn clips(&self, state: &State, slot: usize) -> [(u32, f32); 2] {
        let position =
            state.blend_parameter.map_or(0.0, |position| self.parameters.number(position, slot));
        neighbours(&state.points, position)
    }

    #[inline]
    fn qualifies(&self, transition: &Transition, slot: usize, machine: &Machine) -> bool {
        let reached = |exit| {
            self.position(&machine.states.current) >= exit
                || machine.last_step.is_some_and(|step| step.reaches(exit))
        };
        transition.exit_phase.is_none_or(reached)
            && transition.conditions.iter().all(|condition| self.parameters.holds(condition, slot))
    }

    /// Moves a state's phase on by `dt` over the weighted mean of its clips' lengths.
    #[inline]
    fn advance(&self, visit: &mut Visit, clips: [(u32, f32); 2], slot: usize, dt: Time) -> Travel {
        let state = self.state(visit);
        let [(low, _), (high, share)] = clips;
        let (low, high) = (self.length(low), self.length(high));
        let length = low + ((high - low) as f64 * f64::from(share)) as i64;
        if length == 0 {
            // A single pose is over as soon as it starts, and has nothing to repeat.
            let once = Course { length: PHASE_UNITS, mode: LoopMode::None };
            return visit.playhead.advance(PHASE_UNITS.into(), 1, once);
        }
        let factor =
            state.speed_parameter.map_or(1.0, |factor| self.parameters.number(factor, slot));
        let rate = Rate::new(f64::from(state.speed) * f64::from(factor));
        let amount = i128::from(dt.units()) * i128::from(rate.0 * (PHASE_UNITS / Rate::ONE));
        visit.playhead.advance(amount, length, cycle(state))
    }
}

fn cycle(state: &State) -> Course {
    Course {
        length: PHASE_UNITS,
        mode: if state.looping { LoopMode::Linear } else { LoopMode::None },
    }
}

impl Driver for Machines<'_> {
    type State = Machine;

    #[inline]
    fn step(&self, states: &mut [Machine], plan: &mut Plan<'_>) -> Outcome {
        let (machine, slot, dt) = (&mut states[0], plan.slot, plan.dt);
        for &exit in &self.state(&machine.states.current).exits {
            let transition = &self.stored.transitions[usize::from(exit)];
            if self.qualifies(transition, slot, machine) {
                machine.states.fade_to(self.visit(transition.to, 0), transition.duration);
                plan.notes.transitions.push(Fired { slot: slot as u32, transition: exit });
                break;
            }
        }

        machine.states.advance(dt);
        for (visit, weight) in machine.states.weighted() {
            let state = self.state(visit);
            let clips = self.clips(state, slot);
            let travel = self.advance(visit, clips, slot, dt);
            let motion = Motion::Played { first: std::mem::take(&mut visit.starting) };
            // The current state comes last, so its step is the one that is kept.
            machine.last_step = Some(travel);

            let clips = clips.into_iter().filter(|&(_, share)| share > 0.0);
            if !state.events.is_empty() {
                let (state, weights) =
                    (self.graph.state_id(visit.state), [weight, event_weight(weight, 1.0)]);
                let samples = if weight > 0.0 { clips.clone().count() as u16 } else { 0 };
                plan.add_state(state, travel, motion, weights, samples);
            }
            for (clip, share) in clips {
                let travel = travel.stretched(self.length(clip));
                plan.add_clip(clip, travel, motion, weight * share, event_weight(weight, share));
            }
        }
        machine.states.settle();
        Outcome::Stepped
    }
}
