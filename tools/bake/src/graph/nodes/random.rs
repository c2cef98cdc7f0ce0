//! The random node: plays one of its inputs, which it picks whenever it starts.

use throng_formats::graphs::{self, Op};
use throng_formats::limits::MAX_POINTS;
use throng_formats::source::graph::{Random, RandomInput};

use super::{Input, Kind};
use crate::graph::compile::{Compiler, NodeAddress};
use crate::graph::dot::captions;

const MAX_WEIGHT: f64 = 1e6;

impl<'a> Kind<'a> for &'a Random {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compiler.add_node(address, |compiler| compile(compiler, self, address))
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        let input =
            |it: &'a RandomInput| Input::new(format!("weight {}", weight(it) as f32), &it.node);
        self.inputs.iter().map(input).collect()
    }

    fn caption(&self) -> Vec<String> {
        vec!["random".into(), captions::flag(self.avoid_repeats, "avoids repeats")]
    }
}

fn weight(input: &RandomInput) -> f64 {
    input.weight.unwrap_or(1.0)
}

fn compile<'a>(compiler: &mut Compiler<'a>, node: &'a Random, address: &NodeAddress) -> Option<Op> {
    let (list, mut weights) = (address.field("inputs"), Vec::new());
    compiler.report.at_most(&list, node.inputs.len(), MAX_POINTS).then_some(())?;
    let inputs = Vec::from_iter(node.inputs.iter().enumerate().map(|(index, input)| {
        let place = list.index(index);
        weights
            .push(compiler.report.within(&place.field("weight"), weight(input), 0.0..=MAX_WEIGHT)
                as f32);
        compiler.listed_input(
            address,
            place,
            input.name.as_ref().unwrap_or(&index.to_string()),
            &input.node,
        )
    }));
    if weights.iter().all(|&weight| weight == 0.0) {
        compiler.report.problem(&list, "a random node needs one with a weight above 0");
    }
    let inputs = inputs.into_iter().collect::<Option<_>>()?;
    Some(Op::Random(graphs::Random { inputs, weights, avoids_repeats: node.avoid_repeats }))
}
