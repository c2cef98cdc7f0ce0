//! Steering the instances of graphs: parameters, states and routes.

use super::{Control, Crowd};
use crate::drive::{Cast, Graph, Order, Parameter, ParameterType, Target};
use crate::error::{Error, Result};
use crate::ids::{Instance, NodeId, StateId};
use crate::plan::StateChange;

const NO_GRAPHS: Error = Error::Mismatch("the crowd has no graph");
const NO_GRAPH: Error = Error::Mismatch("the instance has no graph");
const NO_MACHINE: Error = Error::Mismatch("there is no state machine there");

/// Each of these is for a crowd made by [`new`](Self::new). They all fail with
/// [`Error::StaleInstance`], or with [`Error::Mismatch`] for an id that is another graph's.
impl Crowd {
    /// A parameter's value in every slot. A trigger reads true until a transition spends it, and
    /// a request stays until its node reads it.
    ///
    /// # Errors
    /// As above.
    pub fn column<T: ParameterType>(&self, parameter: Parameter<T>) -> Result<&[T]> {
        self.cast()?.parameters.get(parameter)
    }

    /// A parameter's value in every slot, to write. What is written to a vacant slot is ignored.
    ///
    /// # Errors
    /// As above.
    pub fn column_mut<T: ParameterType>(&mut self, parameter: Parameter<T>) -> Result<&mut [T]> {
        self.cast_mut()?.parameters.get_mut(parameter)
    }

    /// One instance's parameter.
    ///
    /// # Errors
    /// As above.
    pub fn get<T: ParameterType>(&self, instance: Instance, parameter: Parameter<T>) -> Result<T> {
        Ok(self.column(parameter)?[self.slots.find(instance)?])
    }

    /// Sets one instance's parameter, for the next step. Setting a trigger to true fires it.
    ///
    /// # Errors
    /// Also [`Error::BadValue`] if it is not finite, or not one of a request's choices.
    pub fn set<T: ParameterType>(
        &mut self,
        instance: Instance,
        parameter: Parameter<T>,
        value: T,
    ) -> Result<()> {
        let slot = self.slots.find(instance)?;
        self.cast_mut()?.parameters.set(parameter, slot, value)
    }

    /// The state that an instance's outermost machine is in, or is fading into.
    ///
    /// # Errors
    /// Also [`Error::Mismatch`] if its graph has no machine.
    pub fn state(&self, instance: Instance) -> Result<StateId> {
        let machine = self.graph_of(instance)?.program().first_machine;
        self.state_at(instance, machine.ok_or(NO_MACHINE)?)
    }

    /// The state that a machine is in, or is fading into. One that is not running is where it was
    /// left.
    ///
    /// # Errors
    /// Also [`Error::Mismatch`] if the node is a one-shot.
    pub fn state_in(&self, instance: Instance, machine: NodeId) -> Result<StateId> {
        self.state_at(instance, self.graph_of(instance)?.node_index(machine)?)
    }

    /// How far an instance is through the cycle of its [`state`](Self::state), or without a
    /// machine of its heaviest clip, from 0 to 1.
    ///
    /// # Errors
    /// As above.
    pub fn phase(&self, instance: Instance) -> Result<f64> {
        Ok(self.cast()?.actor(self.slots.find(instance)?).ok_or(NO_GRAPH)?.phase())
    }

    /// Whether a one-shot has more to play, or a machine has neither ended nor been halted.
    ///
    /// # Errors
    /// As above.
    pub fn is_running(&self, instance: Instance, node: NodeId) -> Result<bool> {
        let node = self.graph_of(instance)?.node_index(node)?;
        Ok(self.cast()?.actor(instance.slot()).is_some_and(|actor| actor.is_active(node)))
    }

    /// Every change of state in the last step, by slot, and each instance's in the order made.
    pub fn transitions(&self) -> &[StateChange] {
        &self.fired
    }

    /// Puts an instance in a state at once, at a phase from 0 to 1, with no fade, events or root
    /// motion.
    ///
    /// # Errors
    /// Also [`Error::BadValue`] for another phase.
    pub fn place(&mut self, instance: Instance, state: StateId, phase: f64) -> Result<()> {
        let (state, target) = (self.graph_of(instance)?.state_index(state)?, at_phase(phase)?);
        self.cast_mut()?.actor_mut(instance.slot()).ok_or(NO_GRAPH)?.put_in_state(state, target);
        self.start_poses_afresh(instance.slot()..instance.slot() + 1);
        Ok(())
    }

    /// Puts every clip that an instance is playing at a phase from 0 to 1, at once, with no events
    /// or root motion. Use it to start a crowd out of step.
    ///
    /// # Errors
    /// Also [`Error::BadValue`] for another phase.
    pub fn set_phase(&mut self, instance: Instance, phase: f64) -> Result<()> {
        let (slot, target) = (self.slots.find(instance)?, at_phase(phase)?);
        let mut actor = self.cast_mut()?.actor_mut(slot).ok_or(NO_GRAPH)?;
        actor.put(actor.site_of(0), target);
        self.start_poses_afresh(slot..slot + 1);
        Ok(())
    }

    /// Seeds the random delays of an instance's one-shots. Until then, and after a change of graph,
    /// its handle is the seed.
    ///
    /// # Errors
    /// As above.
    pub fn set_seed(&mut self, instance: Instance, seed: u64) -> Result<()> {
        let slot = self.slots.find(instance)?;
        self.cast_mut()?.actor_mut(slot).ok_or(NO_GRAPH)?.seed(seed);
        Ok(())
    }
}

/// Orders for routed machines, which are read when the machine next runs. One for a state of an
/// inner machine is also one for the machines around it.
///
/// They all fail with [`Error::StaleInstance`], or with [`Error::Mismatch`] for an id that is
/// another graph's or not a routed machine's.
impl Crowd {
    /// Goes to a state: by a direct transition if there is one, or else by the cheapest route.
    /// Conditions are ignored on the way, but fades and ends are waited for.
    ///
    /// # Errors
    /// Also [`Error::NoRoute`].
    pub fn travel(&mut self, instance: Instance, state: StateId) -> Result<()> {
        let to = self.destination(instance, state)?;
        self.order(instance, Order::Travel { to, may_teleport: false })
    }

    /// As [`travel`](Self::travel), but with no route it jumps there, which
    /// [`transitions`](Self::transitions) reports.
    ///
    /// # Errors
    /// As above.
    pub fn travel_or_teleport(&mut self, instance: Instance, state: StateId) -> Result<()> {
        let to = self.destination(instance, state)?;
        self.order(instance, Order::Travel { to, may_teleport: true })
    }

    /// Jumps to the beginning of a state, with no fade.
    ///
    /// # Errors
    /// As above.
    pub fn start_state(&mut self, instance: Instance, state: StateId) -> Result<()> {
        self.order(instance, Order::Start(self.graph_of(instance)?.state_index(state)?))
    }

    /// Makes the coming hop without waiting for the end of the state, once no fade is running.
    ///
    /// # Errors
    /// As above.
    pub fn skip_wait(&mut self, instance: Instance, machine: NodeId) -> Result<()> {
        self.order(instance, Order::Next { machine: self.graph_of(instance)?.node_index(machine)? })
    }

    /// Stops a machine and drops its route. It holds its pose until a start or a travel.
    ///
    /// # Errors
    /// As above.
    pub fn halt_machine(&mut self, instance: Instance, machine: NodeId) -> Result<()> {
        self.order(instance, Order::Halt { machine: self.graph_of(instance)?.node_index(machine)? })
    }
}

impl Crowd {
    pub(super) fn cast(&self) -> Result<&Cast> {
        if let Control::Graphs(cast) = &self.control { Ok(cast) } else { Err(NO_GRAPHS) }
    }

    pub(super) fn cast_mut(&mut self) -> Result<&mut Cast> {
        if let Control::Graphs(cast) = &mut self.control { Ok(cast) } else { Err(NO_GRAPHS) }
    }

    /// None, in another kind of crowd.
    pub(super) fn graphs(&self) -> &[Graph] {
        self.cast().map_or(&[], Cast::graphs)
    }

    fn graph_of(&self, instance: Instance) -> Result<&Graph> {
        self.cast()?.graph_of(self.slots.find(instance)?).ok_or(NO_GRAPH)
    }

    fn state_at(&self, instance: Instance, machine: u16) -> Result<StateId> {
        let state =
            self.cast()?.actor(instance.slot()).and_then(|actor| actor.current_state(machine));
        Ok(self.graph_of(instance)?.state_id(state.ok_or(NO_MACHINE)?))
    }

    fn destination(&self, instance: Instance, state: StateId) -> Result<u16> {
        let to = self.graph_of(instance)?.state_index(state)?;
        let within = |group| self.cast().ok()?.actor(instance.slot())?.state_within(group, to);
        Ok(state.group().and_then(within).unwrap_or(to))
    }

    fn order(&mut self, instance: Instance, order: Order) -> Result<()> {
        self.cast_mut()?.actor_mut(instance.slot()).ok_or(NO_GRAPH)?.order(order)
    }
}

fn at_phase(phase: f64) -> Result<Target> {
    if (0.0..=1.0).contains(&phase) {
        Ok(Target::Phase(phase))
    } else {
        Err(Error::BadValue(format!("a phase is from 0 to 1, not {phase}")))
    }
}
