//! Nodes that weigh their inputs by an amount, and those that bend time.

use serde_json::Value;

use super::reading::{Filter, Operand, text};
use super::{
    Context, Heading, Knob, Node, Place, Played, Reader, SECOND, Timing, Tree, heaviest, step_input,
};

#[derive(Clone)]
pub struct Blend {
    kind: String,
    inputs: Vec<Tree>,
    amount: Operand,
    last_amount: Option<f64>,
    filter: Filter,
    sync: bool,
}

impl Blend {
    pub fn read(reader: &mut Reader, node: &Value, path: &str) -> Self {
        let kind = text(&node["type"]);
        let (fields, knob): (&[_], _) = match kind.ends_with('3') {
            true => (&["negative", "base", "positive"], Knob::Signed),
            false => (&["base", "input"], Knob::Unit),
        };
        let name = format!("{}_amount", &kind[..kind.len() - 1]);
        let default = node["default"].as_f64().unwrap_or(0.0);
        Self {
            kind: kind.into(),
            inputs: fields.iter().map(|field| reader.input(node, field, path)).collect(),
            amount: reader.operand(&node["amount"], |own| own.own(path, &name, knob, default)),
            last_amount: None,
            filter: reader.filter(&node["filter"]),
            sync: node["sync"] == true,
        }
    }

    /// For a class of which the overlays get so much, and the base gives up so much.
    fn weights(&self, amount: f64, overlay: f64, taken: f64) -> Vec<f64> {
        let (given, left) = (amount * overlay, 1.0 - amount.abs() * taken);
        match self.kind.as_str() {
            "blend2" => vec![left, given],
            "blend3" => vec![(-given).max(0.0), left, given.max(0.0)],
            "add2" => vec![1.0, given],
            "add3" => vec![(-given).max(0.0), 1.0, given.max(0.0)],
            _ => vec![1.0, -given],
        }
    }
}

impl Node for Blend {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        for kind in ["blend2", "blend3", "add2", "add3", "sub2"] {
            context.reach(kind, self.kind == kind);
        }
        let amount = context.latch(&mut self.last_amount, self.amount.get(context));
        let Filter { overlay, taken } = self.filter;
        let by_class: [_; 7] = std::array::from_fn(|c| self.weights(amount, overlay[c], taken[c]));
        let mut played = Vec::new();
        for (index, input) in self.inputs.iter_mut().enumerate() {
            let weights = by_class.each_ref().map(|weights| weights[index]);
            let beneath = step_input(input, weights, self.sync, context, dt);
            let is_uneven = |weights: &[f64]| weights.iter().any(|weight| *weight != weights[0]);
            let is_stacked = beneath.iter().any(|each| {
                let own = (0..7).filter(|&c| weights[c] != 0.0);
                is_uneven(&Vec::from_iter(
                    own.map(|c| (each.weights[c] / weights[c] * 1e6).round()),
                ))
            });
            context.reach("filters are stacked", is_uneven(&weights) && is_stacked);
            played.extend(beneath);
        }
        played
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        let leader = match self.kind.starts_with("blend") {
            true => heaviest(&self.weights(self.amount.get(context), 1.0, 1.0)),
            false => self.inputs.len() - 2,
        };
        self.inputs[leader].timing(context, heading)
    }

    fn inputs(&mut self) -> Vec<&mut Tree> {
        self.inputs.iter_mut().collect()
    }

    fn restart(&mut self) {
        self.last_amount = None;
        self.inputs.iter_mut().for_each(|input| input.restart());
    }
}

#[derive(Clone)]
pub struct TimeScale {
    input: Tree,
    scale: Operand,
    /// The part of a unit that it owes its input.
    carry: f64,
}

impl TimeScale {
    pub fn read(reader: &mut Reader, node: &Value, path: &str) -> Self {
        let scale = reader.operand(&node["scale"], |own| own.own(path, "scale", Knob::Rate, 1.0));
        Self { input: reader.input(node, "input", path), scale, carry: 0.0 }
    }
}

impl Node for TimeScale {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        let scale = self.scale.get(context);
        context.reach("time runs backwards", scale < 0.0);
        let scaled = dt as f64 * scale + self.carry;
        self.carry = scaled - scaled.floor();
        context.is_reversed ^= scale < 0.0;
        let played = self.input.step(context, scaled.floor() as i64);
        context.is_reversed ^= scale < 0.0;
        played
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        let reversed = heading.reversed != (self.scale.get(context) < 0.0);
        let timing = self.input.timing(context, Heading { reversed, ..heading });
        Timing { rate: timing.rate * self.scale.get(context), ..timing }
    }

    fn restart(&mut self) {
        self.carry = 0.0;
        self.input.restart();
    }

    fn inputs(&mut self) -> Vec<&mut Tree> {
        vec![&mut self.input]
    }
}

#[derive(Clone)]
pub struct TimeSeek {
    input: Tree,
    request: String,
}

impl TimeSeek {
    pub fn read(reader: &mut Reader, node: &Value, path: &str) -> Self {
        let request = reader.own(path, "seek_request", Knob::Seek, -1.0);
        Self { input: reader.input(node, "input", path), request }
    }
}

impl Node for TimeSeek {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        let seconds = context.take(&self.request, -1.0);
        if seconds < 0.0 {
            return self.input.step(context, dt);
        }
        context.reach("a seek", true);
        self.input.put(context, Place::Time((seconds * SECOND).round() as i64));
        context.sought(true, |context| self.input.step(context, 0))
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        self.input.timing(context, heading)
    }

    fn inputs(&mut self) -> Vec<&mut Tree> {
        vec![&mut self.input]
    }
}
