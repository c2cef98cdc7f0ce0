//! The match speed node: plays its input at the rate that covers the ground at a speed.

use throng_formats::graphs::Op;
use throng_formats::source::graph::MatchSpeed;

use super::{Input, Kind};
use crate::graph::compile::{Compiler, NodeAddress, SPEEDS, ranges};
use crate::graph::dot::captions;

impl<'a> Kind<'a> for &'a MatchSpeed {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compiler.add_node(address, |compiler| {
            let own = compiler.own_float("speed", self.default, 1.0, address);
            let speed = compiler.operand_or(&self.speed, own, "speed", address);
            compiler.parameters.widen(speed, ranges::RATES);
            let input = compiler.input(address, "input", &self.input);

            let (low, high) =
                (self.min_rate.unwrap_or(*SPEEDS.start()), self.max_rate.unwrap_or(*SPEEDS.end()));
            let are_possible = SPEEDS.contains(&low) && (low..=*SPEEDS.end()).contains(&high);
            let refusal =
                || format!("its rates must rise within 0 to 10, and are {low} and {high}");
            let field = if SPEEDS.contains(&low) && self.max_rate.is_some() {
                "max_rate"
            } else {
                "min_rate"
            };
            let rates = are_possible.then_some([low as f32, high as f32]).ok_or_else(refusal);
            let rates = compiler.report.ok(&address.field(field), rates);
            Some(Op::MatchSpeed { input: input?, speed: speed?, rates: rates? })
        })
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        vec![Input::new("", &self.input)]
    }

    fn caption(&self) -> Vec<String> {
        vec!["match speed".into(), captions::operand_field("speed", &self.speed)]
    }
}
