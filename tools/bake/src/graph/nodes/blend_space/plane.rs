//! The 2D blend space: nodes on a plane, joined by triangles.

use std::collections::HashMap;

use throng_formats::graphs::{Layout, Op, Operand, ParameterKind};
use throng_formats::source::graph::{BlendSpace2d, Position, Value};

use super::triangles;
use crate::graph::compile::parameters::{own, pair};
use crate::graph::compile::{Compiler, NodeAddress};
use crate::graph::dot::captions::operand;
use crate::graph::nodes::{Input, Kind};
use crate::json::Place;

impl<'a> Kind<'a> for &'a BlendSpace2d {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compiler.add_node(address, |compiler| compile(compiler, self, address))
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        let label = |[x, y]: [f64; 2]| format!("at {}, {}", x as f32, y as f32);
        self.points.iter().map(|point| Input::new(label(point.at), &point.node)).collect()
    }

    fn caption(&self) -> Vec<String> {
        let position = self.position.as_ref().map(|position| match position {
            Position::Parameter(name) => format!("position: {name}"),
            Position::Axes([x, y]) => format!("position: {}, {}", operand(x), operand(y)),
        });
        super::caption("2D blend space", position.unwrap_or_default(), self.playback)
    }
}

fn compile<'a>(
    compiler: &mut Compiler<'a>,
    space: &'a BlendSpace2d,
    address: &NodeAddress,
) -> Option<Op> {
    let position = position(compiler, space, address);
    let points = super::positions(compiler, &space.points, address, |compiler, place, &at| {
        let at @ [x, y] = compiler.report.point(place, at).map(|number| number as f32);
        (at, format!("[{x}, {y}]"))
    })?;
    let triangles = match space.triangles.is_empty() {
        true => triangles::delaunay(&points),
        false => given_triangles(compiler, &space.triangles, &points, &address.field("triangles")),
    };
    let is_corner = |&point: &usize| triangles.as_flattened().contains(&(point as u16));
    for point in (0..points.len()).filter(|point| !triangles.is_empty() && !is_corner(point)) {
        compiler.report.warning(&address.place.item("points", point), "it is in no triangle");
    }
    let outline = triangles::outline(&triangles, &points);
    let layout = position.map(|position| Layout::Plane { position, points, triangles, outline });
    super::compile(compiler, &space.points, layout, space.playback, address)
}

/// The operands for x and y: those given, or else the parts of the node's own parameter.
fn position(
    compiler: &mut Compiler<'_>,
    space: &BlendSpace2d,
    address: &NodeAddress,
) -> Option<[Operand; 2]> {
    let place = address.field("position");
    compiler.warn_of_default(
        space.position.is_some() && space.default.is_some(),
        "position",
        address,
    );
    let index = match &space.position {
        Some(Position::Axes(axes)) => {
            let [x, y] = [0, 1].map(|axis| compiler.operand(&axes[axis], &place.index(axis)));
            return Some([x?, y?]);
        }
        Some(Position::Parameter(name)) => {
            compiler.report.ok(&place, compiler.parameters.vec2(name))
        }
        None => {
            let default = pair(
                space.default.map(Value::Pair),
                &address.field("default"),
                &mut compiler.report,
            );
            compiler.adopt(own("blend_position", ParameterKind::Vec2, default, address), address)
        }
    }?;
    Some([0, 1].map(|axis| Operand::Parameter(index, axis)))
}

/// Checks the triangles that the source lists, and turns each anticlockwise.
fn given_triangles(
    compiler: &mut Compiler<'_>,
    given: &[[usize; 3]],
    points: &[triangles::Point],
    list: &Place,
) -> Vec<[u16; 3]> {
    // Triangles that all turn one way go along a shared edge in opposite directions.
    let mut owners = HashMap::new();
    let mut check = |index: usize, corners: [usize; 3]| {
        if let Some(corner) = corners.iter().find(|&&corner| corner >= points.len()) {
            return Err(format!("there is no point {corner}: there are {}, from 0", points.len()));
        }
        let triangle = triangles::anticlockwise(corners.map(|corner| corner as u16), points)
            .ok_or("its corners lie on a line")?;
        let earlier = triangles::edges(triangle).map(|edge| owners.insert(edge, index));
        match earlier.into_iter().flatten().next() {
            Some(other) => Err(format!("it overlaps triangle {other}")),
            None => Ok(triangle),
        }
    };
    let given = given.iter().enumerate();
    given
        .filter_map(|(index, &it)| compiler.report.ok(&list.index(index), check(index, it)))
        .collect()
}
