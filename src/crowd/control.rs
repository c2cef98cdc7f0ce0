//! Steering instances: parameters and states under a graph, and layers without one.

use super::{Control, Crowd};
use crate::graph::Machines;
use crate::layers::Layers;
use crate::{Error, Instance, Layer, Parameter, ParameterType, Result, StateId};

const NO_GRAPH: Error = Error::Mismatch("the crowd has no graph");
const NO_LAYERS: Error = Error::Mismatch("the crowd has no layers");

impl Crowd {
    /// A parameter's value in every slot. A trigger reads true until a transition spends it.
    ///
    /// # Errors
    /// [`Error::Mismatch`] if it is not a parameter of this crowd's graph.
    pub fn column<T: ParameterType>(&self, parameter: Parameter<T>) -> Result<&[T]> {
        let Control::Graph { parameters, .. } = &self.control else { return Err(NO_GRAPH) };
        parameters.get(parameter)
    }

    /// A parameter's value in every slot, to write. What is written to a vacant slot is ignored.
    ///
    /// # Errors
    /// [`Error::Mismatch`] if it is not a parameter of this crowd's graph.
    pub fn column_mut<T: ParameterType>(&mut self, parameter: Parameter<T>) -> Result<&mut [T]> {
        let Control::Graph { parameters, .. } = &mut self.control else { return Err(NO_GRAPH) };
        parameters.get_mut(parameter)
    }

    /// Sets one instance's parameter, for the next step. Setting a trigger to true fires it.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], [`Error::Mismatch`], or [`Error::BadValue`] if it is not finite.
    pub fn set<T: ParameterType>(
        &mut self,
        instance: Instance,
        parameter: Parameter<T>,
        value: T,
    ) -> Result<()> {
        let (slot, number): (_, f32) = (self.slots.find(instance)?, value.into());
        if !number.is_finite() {
            return Err(Error::BadValue(format!("a parameter cannot be {number}")));
        }
        self.column_mut(parameter)?[slot] = value;
        Ok(())
    }

    /// The state that an instance is in, or is fading into.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] without a graph.
    pub fn state(&self, instance: Instance) -> Result<StateId> {
        let Control::Graph { parameters, machines } = &self.control else { return Err(NO_GRAPH) };
        Ok(parameters.graph().state_id(machines[self.slots.find(instance)?].state()))
    }

    /// How far an instance is through its state's cycle, from 0 to 1.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] without a graph.
    pub fn phase(&self, instance: Instance) -> Result<f64> {
        let Control::Graph { parameters, machines } = &self.control else { return Err(NO_GRAPH) };
        Ok(Machines::new(parameters).phase(&machines[self.slots.find(instance)?]))
    }

    /// Puts an instance in a state at a phase from 0 to 1, with no fade, events or root motion.
    /// Use it to start a crowd out of step.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], [`Error::Mismatch`], or [`Error::BadValue`] for another phase.
    pub fn start(&mut self, instance: Instance, state: StateId, phase: f64) -> Result<()> {
        let Control::Graph { parameters, machines } = &mut self.control else {
            return Err(NO_GRAPH);
        };
        let (slot, state) = (self.slots.find(instance)?, parameters.graph().state_index(state)?);
        if !(0.0..=1.0).contains(&phase) {
            return Err(Error::BadValue(format!("a phase is from 0 to 1, not {phase}")));
        }
        parameters.check_slot(slot)?;
        let driver = Machines::new(parameters);
        machines[slot] = driver.start(state, phase);
        driver.write_samples(slot, &mut machines[slot], self.samples.rewrite(slot));
        Ok(())
    }

    /// Replaces an instance's layers. The next pose shows them, with or without a step between.
    ///
    /// A layer that keeps its place in the list, its clip, time and loop mode plays on undisturbed,
    /// so weights can be changed every frame. Any other jumps, with no events or root motion.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], [`Error::Mismatch`], or [`Error::BadValue`] for too many layers or
    /// an impossible weight or speed.
    pub fn set_layers(&mut self, instance: Instance, new_layers: &[Layer]) -> Result<()> {
        let Control::Layers { capacity, layers } = &mut self.control else { return Err(NO_LAYERS) };
        let slot = self.slots.find(instance)?;
        let driver = Layers { archive: &self.archive, capacity: *capacity };
        let states = &mut layers[slot * *capacity..][..*capacity];
        driver.set(states, new_layers)?;
        driver.write_samples(states, self.samples.rewrite(slot));
        Ok(())
    }

    /// An instance's layers, where the last step left them.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] without layers.
    pub fn layers(&self, instance: Instance) -> Result<impl Iterator<Item = Layer>> {
        let &Control::Layers { capacity, ref layers } = &self.control else {
            return Err(NO_LAYERS);
        };
        let states = &layers[self.slots.find(instance)? * capacity..][..capacity];
        let driver = Layers { archive: &self.archive, capacity };
        Ok(states.iter().flatten().map(move |layer| driver.get(layer)))
    }
}
