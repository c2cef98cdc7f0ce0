//! Listing a machine's exits with what holds each back, at the moment when a step would choose one.

use throng_formats::Time;
use throng_formats::graphs::{PHASE_UNITS, Transition, Wait};
use throng_formats::limits::MAX_EXPRESSION_DEPTH;

use super::route::Route;
use super::spelling::conjuncts;
use super::{CURRENT, MachineNode, wait_is_over};
use crate::batch::{BATCH, each};
use crate::drive::graph::exit::{Exit, Obstacle};
use crate::drive::graph::instance_view::InstanceMut;
use crate::drive::graph::tasks::{Task, Tasks};
use crate::drive::graph::walk::Stepper;
use crate::ids::{OptionalIndex, StateId};

impl MachineNode {
    /// Adds each lane's exits to the stepper's list. Pending commands are carried out first.
    #[cold]
    pub(super) fn explain(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
        for lane in each(tasks.lanes) {
            let (instance, mut work) = stepper.select(lane);
            let route = self.router.as_ref().map(|router| {
                let route = self.read_commands(router, instance, tasks.at, &mut work);
                instance.set(tasks.at, router.route, route);
                route
            });
            let exits = self.exits(instance, &tasks.of(lane), route);
            stepper.exits.iter_mut().for_each(|all| all.extend_from_slice(&exits));
        }
    }

    fn exits(&self, instance: &InstanceMut<'_>, task: &Task, route: Option<Route>) -> Vec<Exit> {
        let (state, mut winner) = (self.state(instance, task.at), None);
        let id = |state| StateId::new(instance.archive.fingerprint(), instance.graph_index, state);
        let exit = |index: u16| {
            let mut obstacles = self.obstacles(instance, task, route, index);
            if obstacles.is_empty() {
                let by = usize::from(*winner.get_or_insert(index));
                obstacles.extend((by != usize::from(index)).then_some(Obstacle::Outranked { by }));
            }
            let (from, to) = (id(state), id(instance.transition(index).to));
            Exit { transition: index.into(), from, to, obstacles }
        };
        let mut ways = self.ways_out(instance, state);
        // The hop of a route comes after the exits from any state, which can override it.
        if let Some(hop) = route.and_then(|route| route.hop.get()).filter(|_| self.has_any_state) {
            ways.sort_by_key(|&way| way == hop);
        }
        ways.into_iter().map(exit).collect()
    }

    /// The transitions out of a state, in the order in which they are tried.
    fn ways_out(&self, instance: &InstanceMut<'_>, state: u16) -> Vec<u16> {
        let stored = instance.state(state);
        let mut all = stored.exits.clone();
        if self.is_routed() {
            all.extend(stored.edges.iter().filter(|edge| !stored.exits.contains(edge)));
        } else {
            let leaves = |exit: &&u16| {
                self.machine.self_transitions || instance.transition(**exit).to != state
            };
            all.extend(self.machine.any_exits.iter().filter(leaves));
            all.sort_unstable();
        }
        all
    }

    fn obstacles(
        &self,
        instance: &InstanceMut<'_>,
        task: &Task,
        route: Option<Route>,
        index: u16,
    ) -> Vec<Obstacle> {
        let (state, transition) = (self.state(instance, task.at), instance.transition(index));
        let (hop, mut all) = (route.and_then(|route| route.hop.get()), Vec::new());
        if let Some(route) = route {
            let current = instance.get(task.at, CURRENT);
            let remaining = Time::from_units(current.fade_left(instance));
            all.extend((route.halted != 0).then_some(Obstacle::Halted));
            let must_wait = current.fade != OptionalIndex::NONE && !transition.interrupts;
            all.extend(must_wait.then_some(Obstacle::Fading { remaining }));
        }
        let is_exit = route.is_none() || instance.state(state).exits.contains(&index);
        match hop {
            Some(hop) if hop == index => {}
            Some(_) if !(is_exit && transition.from_any) => all.push(Obstacle::Travelling),
            _ if !is_exit => all.push(Obstacle::NeedsTravel),
            _ => all.extend(unmet_conditions(instance, transition)),
        }
        let is_fading = instance.get(task.at, CURRENT).fade != OptionalIndex::NONE;
        let is_forced = route.is_some_and(|route| route.forced != 0)
            && hop.is_none_or(|hop| hop == index || !transition.from_any)
            && !(is_fading && transition.interrupts);
        if let Some(source) = self.visit(instance, task.at, state, 0)
            && !(is_forced || wait_is_over(instance, task, transition, Some(source)))
        {
            let timing = instance.timing(source);
            all.extend(match transition.wait {
                Wait::Nothing => None,
                Wait::Phase(phase) => Some(Obstacle::ExitTime {
                    needed: phase as f64 / PHASE_UNITS as f64,
                    phase: timing.phase,
                }),
                Wait::End { break_loop } => Some(Obstacle::End {
                    remaining: timing.remaining(task.reversed, break_loop).map(Time::from_units),
                }),
            });
        }
        all
    }
}

fn unmet_conditions(instance: &InstanceMut<'_>, transition: &Transition) -> Vec<Obstacle> {
    let (lane, mut stack) =
        (1 << (instance.slot % BATCH), vec![[0.0; BATCH]; MAX_EXPRESSION_DEPTH + 1]);
    let conditions = transition
        .conditions
        .iter()
        .filter(|it| !it.comparison.holds(instance.parameter(it.parameter), it.value));
    let parts = conjuncts(&transition.expression)
        .into_iter()
        .filter(|part| instance.evaluate(part, lane, &mut stack) == 0);
    conditions
        .map(|&it| instance.unmet_condition(it))
        .chain(parts.map(|part| instance.unmet_expression(part)))
        .collect()
}
