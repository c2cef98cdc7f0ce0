//! Moving a node other than by playing it: back to its beginning, or to a given place.

use throng_formats::clips::LoopMode;
use throng_formats::graphs::{Cycle, Op, PHASE_UNITS, Strides};

use super::leaves::Head;
use super::machines::Header;
use super::memory::{ActorMut, Site};
use super::spaces::weights;
use super::strides::{position_at, time_at};
use crate::time::{Course, Playhead};

/// Where to put the clips beneath a node.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Time(i64),
    /// From 0 to 1.
    Phase(f64),
    /// At a position along a pattern of markers, or if a clip does not have it at a phase.
    Marker {
        pattern: u16,
        position: i64,
        phase: f64,
    },
    /// Where they are, but with no last step to speak of.
    AsItWas,
}

impl Target {
    /// Its position along these markers, if it has one.
    fn among(self, strides: Option<&Strides>) -> Option<i64> {
        let Self::Marker { pattern, position, .. } = self else { return None };
        (strides?.pattern == pattern).then_some(position)
    }

    fn along(self, course: Course) -> Option<i64> {
        match self {
            Self::Time(time) => Some(time),
            Self::Phase(phase) | Self::Marker { phase, .. } => {
                Some((phase * course.length as f64).round() as i64)
            }
            Self::AsItWas => None,
        }
    }
}

impl ActorMut<'_> {
    /// Sends playheads to their starts, one-shots off, and machines to their first states.
    pub(super) fn restart(&mut self, site: Site) {
        if let Op::Machine(machine) = self.op(site.node) {
            let current = self.load::<Header>(site.at).state(machine);
            let keeps = machine.keeps_state && self.state(current).node.is_some();
            self.drop_route(machine, site);
            if keeps {
                return self.cut_to(machine, site, current);
            }
            let place = self.place(site.node);
            self.store(site.at, Header::new(machine, machine.initial, None));
            self.zero(site.at + place.own_words, place.visit_words);
            for state in machine.states().filter_map(|state| self.graph.states[state].node) {
                if self.place(state).offset.is_some() {
                    self.restart(self.input(site, state));
                }
            }
            return;
        }
        self.zero(site.at, self.place(site.node).own_words);
        self.graph.inputs(site.node.into()).for_each(|input| self.restart(self.input(site, input)));
    }

    /// Moves every clip that a node is playing or has frozen, with no events or root motion. Fades
    /// and shots carry on where they are.
    pub(crate) fn put(&mut self, site: Site, target: Target) {
        match self.op(site.node) {
            Op::Clip(node) => {
                let (course, strides) = (self.clip_course(node), node.strides.as_ref());
                let marked = strides
                    .zip(target.among(strides))
                    .map(|(strides, at)| time_at(&strides.times[0], at));
                self.put_head(site.at, marked.or(target.along(course)), course);
            }
            Op::Cycle(cycle) if self.place(site.node).mixed => {
                LoopMode::ALL
                    .into_iter()
                    .for_each(|mode| self.put_cycle(cycle, site, mode, target));
            }
            Op::Cycle(cycle) => self.put_cycle(cycle, site, cycle.clips[0].1, target),
            Op::OneShot(node) => self.put(self.input(site, node.base), target),
            Op::Machine(machine) => {
                let at_start = self.load::<Header>(site.at).state(machine) == machine.initial;
                let entrance = machine.routing.and_then(|routing| routing.entrance);
                if let Some(entrance) =
                    entrance.filter(|_| at_start && !matches!(target, Target::AsItWas))
                {
                    self.cut_to(machine, site, entrance);
                }
                self.shown(machine, site).into_iter().for_each(|shown| self.put(shown, target));
            }
            _ => self
                .graph
                .inputs(site.node.into())
                .for_each(|input| self.put(self.input(site, input), target)),
        }
    }

    /// Puts the instance in a state at once, and so in the states around it.
    pub(crate) fn put_in_state(&mut self, state: u16, target: Target) {
        let node = self.program.machines[usize::from(state)];
        self.enter_state(state, node);
        self.put(self.site_of(node), target);
    }

    /// Works inwards, since entering a state restarts the machines in it.
    fn enter_state(&mut self, state: u16, node: u16) {
        if let Some((outer_state, outer)) = self.program.states_above(node).next() {
            let mut above = self.program.states_above(node);
            if above.any(|(state, machine)| self.current_state(machine) != Some(state)) {
                self.enter_state(outer_state, outer);
            }
        }
        if let Some(machine) = self.machine(node) {
            self.drop_route(machine, self.site_of(node));
            self.cut_to(machine, self.site_of(node), state);
            self.withdraw_inner_orders(node);
        }
    }

    fn put_cycle(&mut self, cycle: &Cycle, site: Site, mode: LoopMode, target: Target) {
        let (at, course) = self.cycle_head(cycle, site, mode);
        let position = if let Target::Time(time) = target {
            let heaviest =
                weights(&cycle.layout, self.position(&cycle.layout), cycle.discrete).heaviest();
            let length = self.length(cycle.clips[heaviest].0).max(1);
            // Two lengths are a whole number of cycles in every loop mode.
            let time = if time > 2 * length { 2 * length + time % (2 * length) } else { time };
            Some(match &cycle.strides {
                Some(strides) => position_at(&strides.times[heaviest], time),
                // Rounded up, so that playing the rest of the clip reaches its end.
                None => (time as u128 * PHASE_UNITS as u128).div_ceil(length as u128) as i64,
            })
        } else {
            target.among(cycle.strides.as_ref()).or(target.along(course))
        };
        self.put_head(at, position, course);
    }

    fn put_head(&mut self, at: u32, position: Option<i64>, course: Course) {
        let mut head =
            Head { backward: false, wraps: 0, met_seam: false, horizon: 0, ..self.head(at) };
        if let Some(position) = position {
            (head.playhead, head.begun) = (Playhead::at(position, course), position != 0);
        }
        self.store_head(at, head);
    }
}
