//! The 1D blend space: nodes along a line.

use throng_formats::graphs::{Layout, Op, Operand};
use throng_formats::source::graph::BlendSpace1d;

use crate::graph::compile::{Compiler, NodeAddress};
use crate::graph::dot::captions;
use crate::graph::nodes::{Input, Kind};

impl<'a> Kind<'a> for &'a BlendSpace1d {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compiler.add_node(address, |compiler| compile(compiler, self, address))
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        let points = self.points.iter();
        points.map(|point| Input::new(format!("at {}", point.at as f32), &point.node)).collect()
    }

    fn caption(&self) -> Vec<String> {
        let position = captions::operand_field("position", &self.position);
        super::caption("1D blend space", position, self.playback)
    }
}

fn compile<'a>(
    compiler: &mut Compiler<'a>,
    space: &'a BlendSpace1d,
    address: &NodeAddress,
) -> Option<Op> {
    let own = compiler.own_float("blend_position", space.default, 0.0, address);
    let position = compiler.operand_or(&space.position, own, "position", address);
    let positions = super::positions(compiler, &space.points, address, |compiler, place, &at| {
        let at = compiler.report.number(place, at);
        (at, at.to_string())
    })?;
    super::compile(
        compiler,
        &space.points,
        position.map(|it| line(it, positions)),
        space.playback,
        address,
    )
}

/// Lays inputs out along a line. `positions` are in the order of the inputs.
pub(in crate::graph::nodes) fn line(
    position: Operand,
    positions: impl IntoIterator<Item = f32>,
) -> Layout {
    let mut points: Vec<(f32, u16)> = positions.into_iter().zip(0..=u16::MAX).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    Layout::Line { position, points }
}
