//! Stands in for a game: drives any graph's parameters, each instance out of step with the rest.

use std::ops::RangeInclusive;

use fastrand::Rng;
use throng::{Crowd, Graph, Parameter, ParameterKind, Result};

/// Frames from one change of a bool, one firing of a trigger or one turn of a float to the next.
const WAIT: RangeInclusive<u16> = 120..=480;

/// Seeded inputs for a crowd, at 60 frames a second.
pub struct Wander {
    rng: Rng,
    inputs: Vec<Input>,
}

struct Input {
    kind: InputKind,
    /// For each slot, the frames until its next change.
    waits: Vec<u16>,
}

enum InputKind {
    /// Heads steadily for a goal in the range, and then for another.
    Float {
        parameter: Parameter<f32>,
        range: RangeInclusive<f32>,
        goals: Vec<f32>,
    },
    Bool(Parameter<bool>),
    Trigger(Parameter<bool>),
}

fn anywhere(rng: &mut Rng, range: &RangeInclusive<f32>) -> f32 {
    range.start() + rng.f32() * (range.end() - range.start())
}

impl Wander {
    /// Gives every instance of `crowd` its own phase and its own value of each float.
    ///
    /// # Errors
    /// If the crowd is not driven by `graph`.
    pub fn new(graph: &Graph, crowd: &mut Crowd, seed: u64) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let mut inputs = Vec::new();
        for info in graph.parameters() {
            let kind = match info.kind {
                ParameterKind::Float => {
                    let (parameter, range) = (graph.parameter(info.name)?, info.range);
                    crowd.column_mut(parameter)?.fill_with(|| anywhere(&mut rng, &range));
                    let goals = (0..crowd.slots()).map(|_| anywhere(&mut rng, &range)).collect();
                    InputKind::Float { parameter, range, goals }
                }
                ParameterKind::Bool => InputKind::Bool(graph.parameter(info.name)?),
                ParameterKind::Trigger => InputKind::Trigger(graph.parameter(info.name)?),
            };
            let waits = (0..crowd.slots()).map(|_| rng.u16(1..=*WAIT.end())).collect();
            inputs.push(Input { kind, waits });
        }
        for instance in crowd.instances().collect::<Vec<_>>() {
            crowd.start(instance, crowd.state(instance)?, rng.f64())?;
        }
        Ok(Self { rng, inputs })
    }

    /// Sets the parameters for the next frame.
    ///
    /// # Errors
    /// If it is not the crowd that this was made for.
    pub fn drive(&mut self, crowd: &mut Crowd) -> Result<()> {
        let rng = &mut self.rng;
        for Input { kind, waits } in &mut self.inputs {
            match kind {
                InputKind::Float { parameter, range, goals } => {
                    for ((value, goal), wait) in
                        crowd.column_mut(*parameter)?.iter_mut().zip(goals).zip(waits)
                    {
                        *value += (*goal - *value) / f32::from(*wait);
                        if count_down(wait, rng) {
                            *goal = anywhere(rng, range);
                        }
                    }
                }
                InputKind::Bool(parameter) => {
                    for (value, wait) in crowd.column_mut(*parameter)?.iter_mut().zip(waits) {
                        *value ^= count_down(wait, rng);
                    }
                }
                InputKind::Trigger(parameter) => {
                    for (value, wait) in crowd.column_mut(*parameter)?.iter_mut().zip(waits) {
                        *value |= count_down(wait, rng);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Whether the wait is over, in which case another begins.
fn count_down(wait: &mut u16, rng: &mut Rng) -> bool {
    *wait -= 1;
    let over = *wait == 0;
    if over {
        *wait = rng.u16(WAIT);
    }
    over
}
