//! The time scale node: changes the rate at which its input's time passes.

use throng_formats::graphs::Op;
use throng_formats::source::graph::TimeScale;

use super::{Input, Kind};
use crate::graph::compile::{Compiler, NodeAddress, ranges};
use crate::graph::dot::captions;

impl<'a> Kind<'a> for &'a TimeScale {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compiler.add_node(address, |compiler| {
            let own = compiler.own_float("scale", self.default, 1.0, address);
            let scale = compiler.operand_or(&self.scale, own, "scale", address);
            compiler.parameters.widen(scale, ranges::RATES);
            let input = compiler.input(address, "input", &self.input);
            Some(Op::TimeScale { input: input?, scale: scale? })
        })
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        vec![Input::new("", &self.input)]
    }

    fn caption(&self) -> Vec<String> {
        vec!["time scale".into(), captions::operand_field("scale", &self.scale)]
    }
}
