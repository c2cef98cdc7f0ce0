//! The time seek node: makes its input jump to a time on request.

use throng_formats::graphs::Op;
use throng_formats::source::graph::TimeSeek;

use super::{Input, Kind};
use crate::graph::compile::{Compiler, NodeAddress};

impl<'a> Kind<'a> for &'a TimeSeek {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compiler.add_node(address, |compiler| {
            let request = compiler.own_seek("seek_request", address);
            let input = compiler.input(address, "input", &self.input);
            Some(Op::TimeSeek { input: input?, request: request? })
        })
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        vec![Input::new("", &self.input)]
    }

    fn caption(&self) -> Vec<String> {
        vec!["time seek".into()]
    }
}
