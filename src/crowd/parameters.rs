//! Reading and setting graphs' parameters.

use super::Crowd;
use crate::drive::{Parameter, ParameterType};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::ids::Instance;

/// These are for a crowd made by [`new`](Self::new).
impl Crowd {
    /// A parameter's value in every slot. A trigger reads true until a transition spends it, and
    /// a request lasts for one step.
    ///
    /// # Errors
    /// [`Error::Mismatch`] for a parameter that is another graph's.
    pub fn column<T: ParameterType>(&self, parameter: Parameter<T>) -> Result<&[T]> {
        self.sim.drivers.base.graphs()?.parameters.get(parameter)
    }

    /// A parameter's value in every slot, to write. What is written to a vacant slot is ignored.
    ///
    /// # Errors
    /// [`Error::Mismatch`] for a parameter that is another graph's.
    pub fn column_mut<T: ParameterType>(&mut self, parameter: Parameter<T>) -> Result<&mut [T]> {
        self.sim.drivers.base.graphs_mut()?.parameters.get_mut(parameter)
    }

    /// One instance's parameter.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for a parameter that is another graph's.
    pub fn get<T: ParameterType>(&self, instance: Instance, parameter: Parameter<T>) -> Result<T> {
        Ok(self.column(parameter)?[self.sim.slots.find(instance)?])
    }

    /// Sets one instance's parameter, for the next step. Setting a trigger to true fires it.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for a parameter that is another graph's.
    /// Also [`Error::BadValue`] if it is not finite, or not one of a request's choices.
    pub fn set<T: ParameterType>(
        &mut self,
        instance: Instance,
        parameter: Parameter<T>,
        value: T,
    ) -> Result<()> {
        let slot = self.sim.slots.find(instance)?;
        self.sim.drivers.base.graphs_mut()?.parameters.set(parameter, slot, value)
    }
}
