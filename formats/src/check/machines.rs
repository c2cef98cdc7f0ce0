//! Checks state machines, their states and their transitions.

use std::collections::HashSet;

use super::graphs::{Checker, Source, check_curve, check_fade};
use super::{Check, at_most, events, exists, named, require, rising, unique};
use crate::graphs::{
    Machine, Op, PHASE_UNITS, ParameterKind, Routing, State, Token, Transition, Variants, Wait,
};
use crate::limits::{MAX_EXPRESSION_DEPTH, MAX_ROUTED_STATES};

impl Checker<'_> {
    pub(super) fn machine(&mut self, machine: &Machine) -> Check {
        let states = &self.graph.states[machine.states()];
        require(owns(machine, machine.initial), "its initial state is not one of its own")?;
        unique(states.iter().map(|state| &state.name), "states")?;
        if let Some(request) = machine.request {
            self.parameter_of_kind(request, ParameterKind::Request)?;
        }
        if let Some(routing) = machine.routing {
            self.routing(routing, machine)?;
        }
        rising(&machine.any_exits, "transitions from any state")?;
        self.claim(&machine.any_exits, Source::AnyState, machine)?;
        machine.states().zip(states).try_for_each(|(index, state)| {
            named("state", &state.name, self.state(index, state, machine))
        })
    }

    fn routing(&self, Routing { end, entrance, .. }: Routing, machine: &Machine) -> Check {
        at_most(machine.state_count.into(), MAX_ROUTED_STATES, "states")?;
        require(machine.any_exits.is_empty(), "it is routed, but has transitions from any state")?;
        require(owns(machine, end) && end != machine.initial, "it has no End of its own")?;
        let plays = |state| owns(machine, state) && state != machine.initial && state != end;
        require(entrance.is_none_or(plays), "its entrance is not a state that it can play")
    }

    fn state(&mut self, index: usize, state: &State, machine: &Machine) -> Check {
        let is_start_or_end = machine.routing.is_some_and(|routing| {
            [machine.initial, routing.end].map(usize::from).contains(&index)
        });
        let op = state.node.map(|node| match &self.graph.nodes[usize::from(node)].op {
            Op::Variants(Variants { inputs, .. }) if !inputs.is_empty() => {
                &self.graph.nodes[usize::from(inputs[0])].op
            }
            op => op,
        });
        require(op.is_some() || is_start_or_end, "it has nothing to play")?;
        require(op.is_none() || !is_start_or_end, "Start and End cannot play anything")?;
        let is_cycle = matches!(op, Some(Op::Cycle(_)));
        require(is_cycle || state.events.is_empty(), "it has events, but no cycle")?;
        events::check(&state.events, PHASE_UNITS, self.contents)?;

        if machine.routing.is_some() {
            return self.routed_exits(Source::State(index), state, machine);
        }
        let has_routes = !state.edges.is_empty() || !state.routes.is_empty();
        require(!has_routes, "it has routes, but its machine is not routed")?;
        rising(&state.exits, "exits")?;
        self.claim(&state.exits, Source::State(index), machine)
    }

    /// Checks that a routed state's exits and routes are among its ways.
    fn routed_exits(&mut self, source: Source, state: &State, machine: &Machine) -> Check {
        self.claim(&state.edges, source, machine)?;
        let has_every_route = state.routes.len() == machine.states().len();
        require(has_every_route, "it needs an entry in its routes for each state")?;
        for &index in state.exits.iter().chain(state.routes.iter().flatten()) {
            let leaves_it = self.sources.get(usize::from(index)) == Some(&Some(source));
            require(leaves_it, format_args!("transition {index} does not leave it"))?;
        }
        let distinct: HashSet<_> = state.exits.iter().collect();
        require(distinct.len() == state.exits.len(), "an exit is repeated")
    }

    /// Records the source of some transitions. Each stays in its machine, and has only one unless it
    /// is a routed one from any state.
    fn claim(&mut self, transitions: &[u16], source: Source, machine: &Machine) -> Check {
        transitions.iter().try_for_each(|&index| {
            exists(index, self.sources.len(), "transition")?;
            let earlier = self.sources[usize::from(index)].replace(source);
            let transition = &self.graph.transitions[usize::from(index)];
            let is_shared = transition.from_any && machine.routing.is_some();
            let is_new = earlier.is_none_or(|earlier| is_shared && earlier != source);
            require(is_new, format_args!("transition {index} is listed twice"))?;
            let stays = owns(machine, transition.to);
            require(stays, format_args!("transition {index} leads out of the machine"))
        })
    }

    pub(super) fn transition(&self, transition: &Transition) -> Check {
        check_fade(transition.duration)?;
        check_curve(&transition.curve)?;
        if let Wait::Phase(phase) = transition.wait {
            require((0..=PHASE_UNITS).contains(&phase), "its exit time is outside the cycle")?;
        }
        for condition in &transition.conditions {
            let is_vec2 = self.parameter(condition.parameter)?.kind == ParameterKind::Vec2;
            require(!is_vec2, "a condition tests a Vec2")?;
            require(condition.value.is_finite(), "a number is not finite")?;
        }
        self.expression(&transition.expression)
    }

    fn expression(&self, tokens: &[Token]) -> Check {
        let mut depth = 0;
        for token in tokens {
            if let Token::Push(operand) = token {
                self.operand(*operand)?;
            }
            require(token.operands() <= depth, "its expression lacks an operand")?;
            depth = depth - token.operands() + 1;
            at_most(depth, MAX_EXPRESSION_DEPTH, "numbers on its expression's stack")?;
        }
        require(depth <= 1, "its expression lacks an operator")
    }
}

fn owns(machine: &Machine, state: u16) -> bool {
    machine.states().contains(&state.into())
}
