//! Stands in for a game: drives any graph's parameters, each instance out of step with the rest.

use std::ops::RangeInclusive;

use anyhow::Context;
use fastrand::Rng;
use glam::Vec2;
use throng::{
    Crowd, Error, Graph, Instance, Parameter, ParameterInfo, ParameterKind, Result, StateId,
    Variation,
};

use throng_formats::Contents;
use throng_formats::container::Container;
use throng_formats::graphs::{Operand, Token, Transition};

use crate::setting::{Assignment, Setting};

/// Frames from one change of a bool, one firing of a trigger or one turn of a float to the next.
const WAIT: RangeInclusive<u16> = 120..=480;

/// Seeded random parameters and travel requests for a crowd, at 60 frames a second.
#[derive(Clone)]
pub struct RandomInput {
    graph: Graph,
    rng: Rng,
    inputs: Vec<Input>,
    /// The parameters that keep one value.
    held: Vec<(String, Setting)>,
    /// The states of routed machines.
    destinations: Vec<StateId>,
    /// Each instance and the frames until it next travels. Empty if there are no destinations.
    travellers: Vec<(Instance, u16)>,
}

#[derive(Clone)]
struct Input {
    name: String,
    kind: InputKind,
    /// For each slot, the frames until its next change.
    waits: Vec<u16>,
}

#[derive(Clone)]
enum InputKind {
    Float(Parameter<f32>, Drift),
    Vec2(Parameter<Vec2>, [Drift; 2]),
    Bool(Parameter<bool>),
    Trigger(Parameter<bool>),
    /// A request, and its number of choices.
    Request(Parameter<i32>, i32),
    Seek(Parameter<f32>),
}

/// A number that heads steadily for a goal in its range, and then for another.
#[derive(Clone)]
struct Drift {
    range: RangeInclusive<f32>,
    /// The goal of each slot.
    goals: Vec<f32>,
}

impl Drift {
    fn new(range: RangeInclusive<f32>, slots: usize, rng: &mut Rng) -> Self {
        Self { goals: (0..slots).map(|_| anywhere(rng, &range)).collect(), range }
    }

    fn step(&mut self, slot: usize, value: &mut f32, wait: u16, rng: &mut Rng) {
        *value += (self.goals[slot] - *value) / f32::from(wait);
        if wait == 1 {
            self.goals[slot] = anywhere(rng, &self.range);
        }
    }
}

fn anywhere(rng: &mut Rng, range: &RangeInclusive<f32>) -> f32 {
    range.start() + rng.f32() * (range.end() - range.start())
}

impl RandomInput {
    /// The most memory that driving one instance of a graph takes.
    pub fn bytes_per_instance(graph: &Graph) -> usize {
        graph.parameters().len() * (size_of::<u16>() + size_of::<Vec2>())
            + size_of::<(Instance, u16)>()
    }

    /// Gives every instance of `crowd` its own phase, clip set and value of each float.
    ///
    /// # Errors
    /// If the crowd is not driven by `graph`.
    pub fn new(graph: &Graph, crowd: &mut Crowd, seed: u64) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let mut inputs = Vec::new();
        let slots = crowd.slot_count();
        for ParameterInfo { name, kind, range: [x, y], choices, .. } in graph.parameters() {
            let kind = match kind {
                ParameterKind::Float => {
                    let parameter = graph.parameter(name)?;
                    crowd.column_mut(parameter)?.fill_with(|| anywhere(&mut rng, &x));
                    InputKind::Float(parameter, Drift::new(x, slots, &mut rng))
                }
                ParameterKind::Vec2 => {
                    let parameter = graph.parameter(name)?;
                    let point = || Vec2::new(anywhere(&mut rng, &x), anywhere(&mut rng, &y));
                    crowd.column_mut(parameter)?.fill_with(point);
                    InputKind::Vec2(
                        parameter,
                        [x, y].map(|range| Drift::new(range, slots, &mut rng)),
                    )
                }
                ParameterKind::Bool => InputKind::Bool(graph.parameter(name)?),
                ParameterKind::Trigger => InputKind::Trigger(graph.parameter(name)?),
                ParameterKind::Request => {
                    InputKind::Request(graph.parameter(name)?, choices.len() as i32)
                }
                ParameterKind::Seek => InputKind::Seek(graph.parameter(name)?),
                ParameterKind::Choice => {
                    crowd
                        .column_mut(graph.parameter(name)?)?
                        .fill_with(|| rng.i32(0..=choices.len() as i32));
                    continue;
                }
                _ => continue,
            };
            inputs.push(Input { name: name.into(), kind, waits: first_waits(slots, &mut rng) });
        }

        let instances: Vec<_> = crowd.instances().collect();
        for &instance in &instances {
            crowd.set_phase(instance, rng.f64())?;
            crowd.set_seed(instance, rng.u64(..))?;
        }
        let mut destinations = Vec::new();
        for path in graph.states() {
            let state = graph.state(path)?;
            let info = graph.state_info(state)?;
            if info.routed && !["Start", "End"].contains(&info.name) {
                destinations.push(state);
            }
        }
        let travellers = instances.into_iter().filter(|_| !destinations.is_empty());
        let travellers = travellers.map(|instance| (instance, rng.u16(1..=*WAIT.end()))).collect();
        Ok(Self { graph: graph.clone(), rng, inputs, held: Vec::new(), destinations, travellers })
    }

    /// Keeps some parameters at one value. Nobody is sent to a state that only those lead to.
    ///
    /// # Errors
    /// If the graph has no such parameter, or it cannot have the value.
    pub fn holding(mut self, holds: &[Assignment]) -> anyhow::Result<Self> {
        for hold in holds {
            let value =
                hold.setting(&self.graph).with_context(|| format!("--hold {}", hold.name))?;
            self.inputs.retain(|input| input.name != hold.name);
            self.held.push((hold.name.clone(), value));
        }
        if !holds.is_empty() {
            self.drop_guarded_destinations()?;
        }
        Ok(if self.destinations.is_empty() { self.without_travel() } else { self })
    }

    fn drop_guarded_destinations(&mut self) -> anyhow::Result<()> {
        let contents = Contents::read(&Container::read(self.graph.archive().bytes())?)?;
        for stored in contents.graphs.iter().filter(|stored| stored.id == self.graph.id()) {
            let is_held = |parameter: u16| {
                self.held
                    .iter()
                    .any(|held| held.0 == stored.parameters[usize::from(parameter)].name)
            };
            let reads_held = |token: &Token| matches!(*token, Token::Push(Operand::Parameter(it, _)) if is_held(it));
            let is_guarded = |way: &Transition| {
                way.conditions.iter().any(|it| is_held(it.parameter))
                    || way.expression.iter().any(reads_held)
            };
            self.destinations.retain(|state| {
                stored
                    .transitions
                    .iter()
                    .any(|way| usize::from(way.to) == state.index() && !is_guarded(way))
            });
        }
        Ok(())
    }

    /// Leaves out the travel requests, so that only the parameters are driven.
    pub fn without_travel(self) -> Self {
        Self { travellers: Vec::new(), ..self }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let drifts = |input: &Input| match &input.kind {
            InputKind::Float(_, drift) => size_of_val(&*drift.goals),
            InputKind::Vec2(_, [x, y]) => size_of_val(&*x.goals) + size_of_val(&*y.goals),
            _ => 0,
        };
        let inputs = self.inputs.iter().map(|input| size_of_val(&*input.waits) + drifts(input));
        inputs.sum::<usize>() + size_of_val(&*self.travellers)
    }

    /// Sets the parameters for the next frame, and sends some instances to other states.
    ///
    /// # Errors
    /// If `crowd` is not the one that was given to [`Self::new`].
    pub fn drive(&mut self, crowd: &mut Crowd) -> Result<()> {
        self.held.iter().try_for_each(|(name, value)| value.fill(crowd, &self.graph, name))?;
        let rng = &mut self.rng;
        for Input { kind, waits, .. } in &mut self.inputs {
            match kind {
                InputKind::Float(parameter, drift) => {
                    for (slot, (value, wait)) in
                        crowd.column_mut(*parameter)?.iter_mut().zip(waits).enumerate()
                    {
                        drift.step(slot, value, *wait, rng);
                        count_down(wait, rng);
                    }
                }
                InputKind::Vec2(parameter, [x, y]) => {
                    for (slot, (value, wait)) in
                        crowd.column_mut(*parameter)?.iter_mut().zip(waits).enumerate()
                    {
                        x.step(slot, &mut value.x, *wait, rng);
                        y.step(slot, &mut value.y, *wait, rng);
                        count_down(wait, rng);
                    }
                }
                InputKind::Bool(parameter) => {
                    now_and_then(crowd.column_mut(*parameter)?, waits, rng, |was, _| !was)
                }
                InputKind::Trigger(parameter) => {
                    now_and_then(crowd.column_mut(*parameter)?, waits, rng, |_, _| true)
                }
                InputKind::Request(parameter, choices) => {
                    now_and_then(crowd.column_mut(*parameter)?, waits, rng, |_, rng| {
                        rng.i32(1..=(*choices).max(1))
                    });
                }
                InputKind::Seek(parameter) => {
                    now_and_then(crowd.column_mut(*parameter)?, waits, rng, |_, rng| rng.f32())
                }
            }
        }
        for (instance, wait) in &mut self.travellers {
            if count_down(wait, rng) {
                match crowd
                    .travel(*instance, self.destinations[rng.usize(..self.destinations.len())])
                {
                    Err(Error::NoRoute { .. }) => {}
                    result => result?,
                }
            }
        }
        Ok(())
    }
}

/// Gives every instance its own phase and pace, and what the archive offers of handedness and
/// proportions. One in four is mirrored.
///
/// # Errors
/// None that a crowd's own archive can cause.
pub fn vary(crowd: &mut Crowd, seed: u64) -> Result<()> {
    let (rng, archive) = (&mut Rng::with_seed(seed), crowd.archive().clone());
    crowd.variation_mut(Variation::PHASE)?.fill_with(|| rng.f32());
    crowd.variation_mut(Variation::PACE)?.fill_with(|| anywhere(rng, &(0.9..=1.1)));
    if archive.can_mirror() {
        crowd.variation_mut(Variation::MIRRORED)?.fill_with(|| rng.u8(..4) == 0);
    }
    for (name, range) in archive.proportions() {
        crowd.variation_mut(archive.proportion(name)?)?.fill_with(|| anywhere(rng, &range));
    }
    Ok(())
}

fn first_waits(slots: usize, rng: &mut Rng) -> Vec<u16> {
    (0..slots).map(|_| rng.u16(1..=*WAIT.end())).collect()
}

/// Changes each value whose wait is over.
fn now_and_then<T: Copy>(
    values: &mut [T],
    waits: &mut [u16],
    rng: &mut Rng,
    change: impl Fn(T, &mut Rng) -> T,
) {
    for (value, wait) in values.iter_mut().zip(waits) {
        if count_down(wait, rng) {
            *value = change(*value, rng);
        }
    }
}

/// Takes a frame off a wait. Returns whether that ended the wait, in which case another begins.
fn count_down(wait: &mut u16, rng: &mut Rng) -> bool {
    *wait -= 1;
    let over = *wait == 0;
    if over {
        *wait = rng.u16(WAIT);
    }
    over
}
