//! Blend spaces.

use glam::{DMat2, DVec2};
use serde_json::Value;

use super::clip_sets::Versions;
use super::clips::Playhead;
use super::cycle::Cycle;
use super::reading::{Operand, join, list, text, units};
use super::strides::Strides;
use super::{
    Context, Heading, Knob, Node, Place, Played, Reader, Timing, Tree, heaviest, step_input,
};

/// Points, and a position among them. A line has y = 0 and no triangles.
#[derive(Clone)]
pub struct Layout {
    points: Vec<DVec2>,
    triangles: Vec<[usize; 3]>,
    position: [Operand; 2],
    is_discrete: bool,
    pub last_weights: Option<Vec<f64>>,
}

impl Layout {
    pub fn line(points: &[Value], position: Operand) -> Self {
        Self {
            points: points.iter().map(|point| DVec2::X * point["at"].as_f64().unwrap()).collect(),
            triangles: Vec::new(),
            position: [position, Operand::Constant(0.0)],
            is_discrete: false,
            last_weights: None,
        }
    }

    fn read(reader: &mut Reader, node: &Value, path: &str) -> Self {
        let (points, is_discrete) = (list(&node["points"]), text(&node["mode"]).starts_with('d'));
        let own = |reader: &mut Reader, knob| reader.own(path, "blend_position", knob, 0.0);
        if node["type"] == "blend_space_1d" {
            let position = reader.operand(&node["position"], |reader| own(reader, Knob::Signed));
            return Self { is_discrete, ..Self::line(points, position) };
        }
        let position = match &node["position"] {
            Value::Array(parts) => [0, 1].map(|at| reader.operand(&parts[at], |_| unreachable!())),
            named => {
                let name = named.as_str().map_or_else(|| own(reader, Knob::Point), String::from);
                ["x", "y"].map(|part| Operand::Parameter(format!("{name}.{part}")))
            }
        };
        let at = |point: &Value| DVec2::from([0, 1].map(|i| point["at"][i].as_f64().unwrap()));
        let triangles = serde_json::from_value(node["triangles"].clone());
        let triangles = triangles.unwrap_or(vec![[0, 1, 2]]);
        Self {
            points: points.iter().map(at).collect(),
            triangles,
            position,
            is_discrete,
            last_weights: None,
        }
    }

    pub fn weights(&self, context: &Context) -> Vec<f64> {
        let at = DVec2::from(self.position.each_ref().map(|part| part.get(context)));
        let mut weights = vec![0.0; self.points.len()];
        let shares = if self.is_discrete || self.points.len() == 1 {
            let nearness = self.points.iter().map(|point| -point.distance_squared(at));
            vec![(heaviest(&Vec::from_iter(nearness)), 1.0)]
        } else {
            self.inside(at).unwrap_or_else(|| self.on_an_edge(at))
        };
        shares.into_iter().for_each(|(point, share)| weights[point] = share);
        weights
    }

    pub fn latched(&mut self, context: &Context) -> Vec<f64> {
        let now = self.weights(context);
        context.latch(&mut self.last_weights, now)
    }

    fn inside(&self, at: DVec2) -> Option<Vec<(usize, f64)>> {
        self.triangles.iter().find_map(|&[a, b, c]| {
            let origin = self.points[a];
            let sides = DMat2::from_cols(self.points[b] - origin, self.points[c] - origin);
            let DVec2 { x, y } = sides.inverse() * (at - origin);
            (x >= 0.0 && y >= 0.0 && x + y <= 1.0).then(|| vec![(a, 1.0 - x - y), (b, x), (c, y)])
        })
    }

    fn on_an_edge(&self, at: DVec2) -> Vec<(usize, f64)> {
        let mut edges =
            Vec::from_iter(self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]));
        if edges.is_empty() {
            let mut order = Vec::from_iter(0..self.points.len());
            order.sort_by(|&a, &b| self.points[a].x.total_cmp(&self.points[b].x));
            edges.extend(order.windows(2).map(|pair| [pair[0], pair[1]]));
        }
        let nearest = edges.into_iter().map(|[a, b]| {
            let (from, along) = (self.points[a], self.points[b] - self.points[a]);
            let share = ((at - from).dot(along) / along.length_squared()).clamp(0.0, 1.0);
            (at.distance(from + along * share), vec![(a, 1.0 - share), (b, share)])
        });
        nearest.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
    }
}

#[derive(Clone)]
pub struct Space {
    layout: Layout,
    inputs: Vec<Tree>,
    sync: bool,
    carries: bool,
    last_nearest: Option<usize>,
}

impl Space {
    pub fn read(reader: &mut Reader, node: &Value, path: &str) -> Tree {
        let (layout, points) = (Layout::read(reader, node, path), list(&node["points"]).iter());
        if node["sync"] == "markers" {
            let playheads = points.map(|point| Playhead::read(&point["node"]));
            return Box::new(Strides::new(layout, playheads.collect()));
        }
        if text(&node["sync"]).starts_with("cyclic") {
            let length = node.get("cycle_length").map(|seconds| units(seconds, 0.0) as f64);
            return Versions::read(&reader.clip_sets, &node["points"], |points| {
                let cycle =
                    Cycle::new(list(points).iter().map(|it| Playhead::read(&it["node"])).collect());
                Box::new(CyclicSpace { layout: layout.clone(), cycle, length })
            });
        }
        let input = |(index, point): (usize, &Value)| {
            reader.node(&point["node"], &join(path, &index.to_string()))
        };
        Box::new(Self {
            layout,
            inputs: points.enumerate().map(input).collect(),
            sync: node["sync"] == "independent",
            carries: node["mode"] == "discrete_carry",
            last_nearest: None,
        })
    }
}

impl Node for Space {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        let weights = self.layout.latched(context);
        let nearest = heaviest(&weights);
        context.reach("three points blend", weights.iter().filter(|&&w| w > 0.0).count() == 3);
        context.reach("a discrete space", self.layout.is_discrete);
        let last = if context.is_held { None } else { self.last_nearest.replace(nearest) };
        if let Some(last) = last.filter(|&last| self.carries && last != nearest) {
            context.reach("time is carried to another point", true);
            let time = self.inputs[last].timing(context, context.heading(false)).time;
            self.inputs[nearest].put(context, Place::Time(time));
        }
        let each = self.inputs.iter_mut().zip(weights);
        each.flat_map(|(input, w)| step_input(input, [w; 7], self.sync, context, dt)).collect()
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        self.inputs[heaviest(&self.layout.weights(context))].timing(context, heading)
    }

    fn inputs(&mut self) -> Vec<&mut Tree> {
        self.inputs.iter_mut().collect()
    }

    fn restart(&mut self) {
        (self.last_nearest, self.layout.last_weights) = (None, None);
        self.inputs.iter_mut().for_each(|input| input.restart());
    }
}

#[derive(Clone)]
struct CyclicSpace {
    layout: Layout,
    cycle: Cycle,
    length: Option<f64>,
}

impl CyclicSpace {
    fn length(&self, context: &Context) -> f64 {
        self.length.unwrap_or_else(|| self.cycle.mean_length(&self.layout.weights(context)))
    }
}

impl Node for CyclicSpace {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        context.reach(
            if self.length.is_some() { "a constant cycle" } else { "a mutable cycle" },
            true,
        );
        let weights = self.layout.latched(context);
        let period = self.length(context);
        context.reach(
            "a cycle has a backward clip",
            self.cycle.playheads.iter().any(|it| it.backward),
        );
        self.cycle.advance(context, dt, period, &weights)
    }

    fn calls(&mut self) -> Vec<String> {
        self.cycle.calls()
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        let leader = heaviest(&self.layout.weights(context));
        self.cycle.timing(leader, self.length(context), context, heading)
    }

    fn inputs(&mut self) -> Vec<&mut Tree> {
        Vec::new()
    }

    fn restart(&mut self) {
        self.layout.last_weights = None;
        self.cycle.restart();
    }

    fn put(&mut self, context: &Context, place: Place) {
        self.cycle.put(heaviest(&self.layout.weights(context)), place);
    }
}
