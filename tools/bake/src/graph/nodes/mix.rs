//! The mixes of two or three inputs by an amount: `blend2`, `add2`, `sub2`, `blend3` and `add3`.

use throng_formats::graphs::{Mix, MixKind, Op};
use throng_formats::source::graph::{FilterRef, Mix2, Mix3, Operand};

use super::{Input, Kind};
use crate::graph::compile::{Compiler, NodeAddress};
use crate::graph::dot::captions;

/// Any of the five mixes.
pub(super) struct MixNode<'a> {
    kind: MixKind,
    /// Each is labelled with the name of its field.
    inputs: Vec<Input<'a>>,
    amount: &'a Option<Operand>,
    default: Option<f64>,
    filter: &'a Option<FilterRef>,
    sync: bool,
}

impl<'a> MixNode<'a> {
    pub(super) fn of_two(kind: MixKind, node: &'a Mix2) -> Self {
        let Mix2 { base, input, amount, default, filter, sync, .. } = node;
        let inputs = vec![Input::new("base", base), Input::new("input", input)];
        Self { kind, inputs, amount, default: *default, filter, sync: *sync }
    }

    pub(super) fn of_three(kind: MixKind, node: &'a Mix3) -> Self {
        let Mix3 { negative, base, positive, amount, default, filter, sync, .. } = node;
        let inputs = vec![
            Input::new("negative", negative),
            Input::new("base", base),
            Input::new("positive", positive),
        ];
        Self { kind, inputs, amount, default: *default, filter, sync: *sync }
    }

    /// The word that starts the names of the node's type and of its own parameter.
    fn verb(&self) -> &'static str {
        match self.kind {
            MixKind::Blend => "blend",
            MixKind::Add => "add",
            MixKind::Subtract => "sub",
        }
    }
}

impl<'a> Kind<'a> for MixNode<'a> {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compiler.add_node(address, |compiler| {
            let own =
                compiler.own_float(&format!("{}_amount", self.verb()), self.default, 0.0, address);
            let amount = compiler.operand_or(self.amount, own, "amount", address);
            let lowest = if self.inputs.len() == 3 { -1.0 } else { 0.0 };
            compiler.parameters.widen(amount, [lowest, 1.0]);
            let filter = compiler.filter(self.filter, &address.field("filter"));
            // Every input is compiled before one can fail the node, so that all problems are found.
            let inputs: Vec<_> = self
                .inputs
                .iter()
                .map(|input| compiler.input(address, &input.label, input.node))
                .collect();
            let inputs = inputs.into_iter().collect::<Option<_>>()?;
            Some(Op::Mix(Mix { kind: self.kind, inputs, amount: amount?, filter, sync: self.sync }))
        })
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        self.inputs.clone()
    }

    fn caption(&self) -> Vec<String> {
        vec![
            format!("{}{}", self.verb(), self.inputs.len()),
            captions::operand_field("amount", self.amount),
            captions::filter(self.filter),
        ]
    }
}
