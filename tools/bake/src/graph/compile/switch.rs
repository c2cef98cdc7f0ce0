//! The transition node: a machine whose transitions test its request.

use throng_formats::graphs::{Comparison, Condition, Machine, Op, Transition, Wait};
use throng_formats::source::graph::Switch;

use super::states::{self, StateNames};
use super::{Compiler, Ending, Site};
use crate::graph::{describe, given};

impl<'a> Compiler<'a> {
    pub(super) fn switch(&mut self, switch: &'a Switch, site: &Site) -> Option<Op> {
        let (inputs, list) = (&switch.inputs, site.field("inputs"));
        if inputs.is_empty() {
            self.report.problem(&list, "a transition node needs at least one");
        }
        let choices = inputs.iter().map(|input| input.name.as_str());
        let request = self.own_request("transition_request", choices.clone(), site);
        let first = self.graph.states.len();
        let machine = self.add_states(choices, site);

        let mut names = StateNames::new();
        for (index, input) in inputs.iter().enumerate() {
            let (place, state) = (list.index(index), first + index);
            self.report.name(&place.field("name"), &input.name);
            names.add(&input.name, state as u16, &place.field("name"), &mut self.report);
            let site = site.child(place.field("node"), &input.name);
            let ending = if input.auto_advance { Ending::Awaited } else { Ending::Holds };
            self.graph.states[state].node =
                self.with_ending(ending, |this| this.node(&input.node, &site));
        }
        let initial = given(&switch.initial)
            .and_then(|name| names.find(name, &site.field("initial"), &mut self.report));
        Some(Op::Machine(Machine {
            initial: initial.unwrap_or(machine.initial),
            any_exits: self.switch_transitions(switch, first, request?, site),
            self_transitions: switch.allow_self_transitions,
            keeps_state: true,
            request,
            ..machine
        }))
    }

    /// Adds those that follow requests, which it returns, and then those that advance unprompted.
    fn switch_transitions(
        &mut self,
        switch: &Switch,
        first: usize,
        request: u16,
        site: &Site,
    ) -> Vec<u16> {
        let inputs = &switch.inputs;
        let duration = self.report.fade(&site.field("xfade"), switch.xfade);
        let curve = self.report.curve(&site.field("curve"), &switch.curve);
        let into = |to: usize, written_at: usize, from: &str, need: String| Transition {
            to: (first + to) as u16,
            duration,
            curve: curve.clone(),
            inertial: switch.inertial,
            entry: states::entry(None, inputs[to].reset),
            wait: Wait::Nothing,
            conditions: Vec::new(),
            expression: Vec::new(),
            description: describe::transition(
                site.place.item("inputs", written_at),
                from,
                &inputs[to].name,
                &[need],
            ),
        };

        let requested = (0..inputs.len()).map(|index| {
            let value = (index + 1) as f32;
            self.add_transition(Transition {
                conditions: vec![Condition {
                    parameter: request,
                    comparison: Comparison::Equal,
                    value,
                }],
                ..into(index, index, "*", "requested".into())
            })
        });
        let requested = requested.collect();
        for (index, input) in inputs.iter().enumerate().filter(|(_, input)| input.auto_advance) {
            let exit = self.add_transition(Transition {
                wait: Wait::End { break_loop: input.break_loop_at_end },
                ..into(
                    (index + 1) % inputs.len(),
                    index,
                    &input.name,
                    describe::ending(&input.name),
                )
            });
            self.graph.states[first + index].exits.push(exit);
        }
        requested
    }
}
