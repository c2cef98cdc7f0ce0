//! Random nodes. A graph has at most one with a real choice, so all the instance's draws are its own.

use serde_json::Value;

use super::reading::{join, list};
use super::{Context, Heading, Node, Played, Reader, Timing, Tree};

#[derive(Clone)]
pub struct Random {
    inputs: Vec<Tree>,
    weights: Vec<f64>,
    avoids_repeats: bool,
    /// How many times it has picked, and what it left out the last time.
    draws: u64,
    avoided: Option<usize>,
    played: Option<usize>,
}

impl Random {
    pub fn read(reader: &mut Reader, node: &Value, path: &str) -> Self {
        let inputs = list(&node["inputs"]);
        let input = |(index, input): (usize, &Value)| {
            reader.node(&input["node"], &join(path, &index.to_string()))
        };
        Self {
            inputs: inputs.iter().enumerate().map(input).collect(),
            weights: inputs.iter().map(|input| input["weight"].as_f64().unwrap_or(1.0)).collect(),
            avoids_repeats: node["avoid_repeats"] == true,
            draws: 0,
            avoided: None,
            played: None,
        }
    }

    fn pick(&self, context: &Context) -> usize {
        let mut weights = self.weights.clone();
        if let Some(avoided) =
            self.avoided.filter(|_| weights.iter().filter(|&&it| it > 0.0).count() > 1)
        {
            weights[avoided] = 0.0;
        }
        let mark = split_mix(context.seed, self.draws) * weights.iter().sum::<f64>();
        let is_picked = |&index: &usize| weights[..=index].iter().sum::<f64>() > mark;
        (0..weights.len()).find(is_picked).filter(|_| self.draws > 0).unwrap_or(0)
    }
}

/// The `nth` number of SplitMix64, as a fraction.
fn split_mix(seed: u64, nth: u64) -> f64 {
    let mut bits = seed.wrapping_add(nth.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    for (shift, factor) in [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)] {
        bits = (bits ^ bits >> shift).wrapping_mul(factor);
    }
    bits as f64 / 2.0_f64.powi(64)
}

impl Node for Random {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        self.draws = self.draws.max(1);
        let pick = self.pick(context);
        context
            .reach("a random node picks another input", self.played.is_some_and(|it| it != pick));
        context.reach("a repeat is avoided", self.avoided.is_some_and(|it| it != pick));
        self.played = Some(pick);
        self.inputs[pick].step(context, dt)
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        self.inputs[self.pick(context)].timing(context, heading)
    }

    fn inputs(&mut self) -> Vec<&mut Tree> {
        self.inputs.iter_mut().collect()
    }

    fn calls(&mut self) -> Vec<String> {
        super::common_calls(self.inputs())
    }

    fn restart(&mut self) {
        (self.draws, self.avoided) = (self.draws + 1, self.played.filter(|_| self.avoids_repeats));
        self.inputs.iter_mut().for_each(|input| input.restart());
    }

    fn has_logic(&mut self) -> bool {
        self.avoids_repeats || self.inputs.iter_mut().any(|input| input.has_logic())
    }
}
