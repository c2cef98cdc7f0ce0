//! The transition node: a machine whose transitions test its request.

use throng_formats::graphs::{Comparison, Condition, Machine, Op, Transition, Wait};
use throng_formats::source::graph::Switch;

use super::{Input, Kind};
use crate::graph::compile::states::{self, StateNames};
use crate::graph::compile::{ClipEnd, Compiler, NodeAddress};
use crate::graph::dot::captions;
use crate::graph::{describe, given};

impl<'a> Kind<'a> for &'a Switch {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compiler.add_node(address, |compiler| compile(compiler, self, address))
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        self.inputs.iter().map(|input| Input::new(&input.name, &input.node)).collect()
    }

    fn caption(&self) -> Vec<String> {
        let fade = captions::fade(self.xfade, self.inertial, None);
        vec!["transition".into(), fade, captions::flag(self.sync, "sync")]
    }
}

fn compile<'a>(
    compiler: &mut Compiler<'a>,
    switch: &'a Switch,
    address: &NodeAddress,
) -> Option<Op> {
    let (inputs, list) = (&switch.inputs, address.field("inputs"));
    if inputs.is_empty() {
        compiler.report.problem(&list, "a transition node needs at least one");
    }
    let choices = inputs.iter().map(|input| input.name.as_str());
    let request = compiler.own_request("transition_request", choices.clone(), address);
    let first = compiler.graph.states.len();
    let machine = compiler.add_states(choices, address);

    let mut names = StateNames::new();
    for (index, input) in inputs.iter().enumerate() {
        let (place, state) = (list.index(index), first + index);
        compiler.report.name(&place.field("name"), &input.name);
        names.add(&input.name, state as u16, &place.field("name"), &mut compiler.report);
        let address = address.child(place.field("node"), &input.name);
        let clip_end = if input.auto_advance { ClipEnd::Awaited } else { ClipEnd::Holds };
        compiler.graph.states[state].node =
            compiler.with_clip_end(clip_end, |compiler| compiler.node(&input.node, &address));
    }
    let initial = given(&switch.initial)
        .and_then(|name| names.find(name, &address.field("initial"), &mut compiler.report));
    Some(Op::Machine(Machine {
        initial: initial.unwrap_or(machine.initial),
        any_exits: add_transitions(compiler, switch, first, request?, address),
        self_transitions: switch.allow_self_transitions,
        keeps_state: true,
        sync: switch.sync,
        request,
        ..machine
    }))
}

/// Adds a transition for each input that can be requested, and returns those. Then adds one for
/// each input that advances by itself.
fn add_transitions(
    compiler: &mut Compiler<'_>,
    switch: &Switch,
    first: usize,
    request: u16,
    address: &NodeAddress,
) -> Vec<u16> {
    let inputs = &switch.inputs;
    let duration = compiler.report.fade(&address.field("xfade"), switch.xfade);
    let curve = compiler.report.curve(&address.field("curve"), &switch.curve);
    let into = |to: usize, written_at: usize, from: &str, need: String| Transition {
        to: (first + to) as u16,
        duration,
        curve: curve.clone(),
        inertial: switch.inertial,
        entry: states::entry(None, inputs[to].reset),

        description: describe::transition(
            address.place.item("inputs", written_at),
            from,
            &inputs[to].name,
            &[need],
        ),
        ..Transition::default()
    };

    let requested = (0..inputs.len()).map(|index| {
        let value = (index + 1) as f32;
        compiler.add_transition(Transition {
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
        let exit = compiler.add_transition(Transition {
            wait: Wait::End { break_loop: input.break_loop_at_end },
            ..into((index + 1) % inputs.len(), index, &input.name, describe::end_of(&input.name))
        });
        compiler.graph.states[first + index].exits.push(exit);
    }
    requested
}
