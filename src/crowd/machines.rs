//! Asking where graphs' instances are, and sending them elsewhere.

use super::Crowd;
use crate::drive::{Command, Exit, Graph, InstanceRef};
use crate::error::{Error, Result};
use crate::ids::{Instance, NodeId, StateId};
use crate::plan::{SampleSource, StateChange};
use crate::sim::StepTime;

const NO_GRAPH: Error = Error::Mismatch("the instance has no graph");

const NO_MACHINE: Error = Error::Mismatch("there is no state machine there");

/// These are for a crowd made by [`new`](Self::new).
impl Crowd {
    /// The state that an instance's outermost machine is in, or is fading into.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// graph's id. Also [`Error::Mismatch`] if its graph has no machine.
    pub fn state(&self, instance: Instance) -> Result<StateId> {
        let (graph, view) = self.in_graph(instance)?;
        state_at(graph, &view, graph.compiled().first_machine)
    }

    /// The state that a machine is in, or is fading into. One that is not running is where it was
    /// left.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// graph's id. Also [`Error::Mismatch`] if the node is a one-shot.
    pub fn state_in(&self, instance: Instance, machine: NodeId) -> Result<StateId> {
        let (graph, view) = self.in_graph(instance)?;
        state_at(graph, &view, Some(graph.node_index(machine)?))
    }

    /// How far an instance is through the cycle of its [`state`](Self::state), or without a
    /// machine of its heaviest clip, from 0 to 1.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// graph's id.
    pub fn phase(&self, instance: Instance) -> Result<f64> {
        Ok(self.in_graph(instance)?.1.phase())
    }

    /// Whether a one-shot has more to play, or a machine has neither ended nor been halted.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// graph's id.
    pub fn is_running(&self, instance: Instance, node: NodeId) -> Result<bool> {
        let (graph, view) = self.in_graph(instance)?;
        Ok(view.is_running(graph.node_index(node)?))
    }

    /// Answers "why does this transition not fire?". For each machine that a step of `dt` would
    /// run, outer ones first, it gives every way out of its state and all that holds that back.
    ///
    /// Call it after setting parameters and giving orders. It rehearses the step on a copy, so it
    /// changes nothing, but it allocates. Of several hops in one step, it explains the first.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd. Also
    /// [`Error::BadValue`] for a `dt` that [`advance`](Self::advance) refuses.
    pub fn exits(&self, instance: Instance, dt: impl StepTime) -> Result<Vec<Exit>> {
        let (view, scale) = (self.in_graph(instance)?.1, &self.sim.time_scales[instance.slot()]);
        let (dt, size) = (
            scale.rehearse(dt, self.sim.variety.pace(instance.slot()))?,
            self.sim.drivers.listing_size(),
        );
        Ok(if scale.active {
            view.exits(dt, scale.is_reversed(), size, &self.sim.variety)
        } else {
            Vec::new()
        })
    }

    /// Every change of state in the last step, by slot, and each instance's in the order made.
    pub fn transitions(&self) -> &[StateChange] {
        &self.sim.transitions
    }

    /// Puts an instance in a state at once, at a phase from 0 to 1, with no fade, events or root
    /// motion.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// graph's id. Also [`Error::BadValue`] for another phase.
    pub fn place(&mut self, instance: Instance, state: StateId, phase: f64) -> Result<()> {
        let state = self.graph_of(instance)?.state_index(state)?;
        self.seek_phase(instance, Some(state), phase)
    }

    /// Puts every clip that an instance is playing at a phase from 0 to 1, at once, with no events
    /// or root motion. Use it to start a crowd out of step.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// graph's id. Also [`Error::BadValue`] for another phase.
    pub fn set_phase(&mut self, instance: Instance, phase: f64) -> Result<()> {
        self.seek_phase(instance, None, phase)
    }

    /// Seeds an instance's random nodes, and the random delays of its one-shots. Until then, and after a
    /// change of graph, its handle is the seed.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for another kind of crowd or another
    /// graph's id.
    pub fn set_seed(&mut self, instance: Instance, seed: u64) -> Result<()> {
        let slot = self.sim.slots.find(instance)?;
        self.sim.drivers.base.graphs_mut()?.instance_mut(slot).ok_or(NO_GRAPH)?.set_seed(seed);
        Ok(())
    }
}

/// Commands for routed machines, which are read when the machine next runs. One for a state of an
/// inner machine is also one for the machines around it.
impl Crowd {
    /// Goes to a state: by a direct transition if there is one, or else by the cheapest route.
    /// Conditions are ignored on the way, but fades and ends are waited for.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for an id that is not of a routed machine
    /// of the instance's graph. Also [`Error::NoRoute`].
    pub fn travel(&mut self, instance: Instance, state: StateId) -> Result<()> {
        let to = self.destination(instance, state)?;
        self.command(instance, Command::Travel { to, may_teleport: false })
    }

    /// As [`travel`](Self::travel), but with no route it jumps there, which
    /// [`transitions`](Self::transitions) reports.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for an id that is not of a routed machine
    /// of the instance's graph.
    pub fn travel_or_teleport(&mut self, instance: Instance, state: StateId) -> Result<()> {
        let to = self.destination(instance, state)?;
        self.command(instance, Command::Travel { to, may_teleport: true })
    }

    /// Jumps to the beginning of a state, with no fade.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for an id that is not of a routed machine
    /// of the instance's graph.
    pub fn start_state(&mut self, instance: Instance, state: StateId) -> Result<()> {
        self.command(instance, Command::Start(self.graph_of(instance)?.state_index(state)?))
    }

    /// Makes the coming hop without waiting for the end of the state, once no fade is running.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for an id that is not of a routed machine
    /// of the instance's graph.
    pub fn skip_wait(&mut self, instance: Instance, machine: NodeId) -> Result<()> {
        self.command(
            instance,
            Command::Next { machine: self.graph_of(instance)?.node_index(machine)? },
        )
    }

    /// Stops a machine and drops its route. It holds its pose until a start or a travel.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::Mismatch`] for an id that is not of a routed machine
    /// of the instance's graph.
    pub fn halt_machine(&mut self, instance: Instance, machine: NodeId) -> Result<()> {
        self.command(
            instance,
            Command::Halt { machine: self.graph_of(instance)?.node_index(machine)? },
        )
    }
}

impl Crowd {
    /// An instance's graph, and a view of it there.
    #[inline]
    fn in_graph(&self, instance: Instance) -> Result<(&Graph, InstanceRef<'_>)> {
        let (graphs, slot) = (self.sim.drivers.base.graphs()?, self.sim.slots.find(instance)?);
        let Some(both) = graphs.graph_of(slot).zip(graphs.instance(slot)) else {
            return Err(NO_GRAPH);
        };
        Ok(both)
    }

    fn graph_of(&self, instance: Instance) -> Result<&Graph> {
        Ok(self.in_graph(instance)?.0)
    }

    fn destination(&self, instance: Instance, state: StateId) -> Result<u16> {
        let (graph, view) = self.in_graph(instance)?;
        let to = graph.state_index(state)?;
        Ok(state.group().and_then(|group| view.state_within(group, to)).unwrap_or(to))
    }

    fn seek_phase(&mut self, instance: Instance, state: Option<u16>, phase: f64) -> Result<()> {
        let slot = self.sim.slots.find(instance)?;
        if !(0.0..=1.0).contains(&phase) {
            return Err(Error::BadValue(format!("a phase is from 0 to 1, not {phase}")));
        }
        self.sim
            .drivers
            .base
            .graphs_mut()?
            .instance_mut(slot)
            .ok_or(NO_GRAPH)?
            .seek_phase(state, phase);
        self.view.restart(slot);
        Ok(())
    }

    fn command(&mut self, instance: Instance, command: Command) -> Result<()> {
        self.sim
            .drivers
            .base
            .graphs_mut()?
            .instance_mut(instance.slot())
            .ok_or(NO_GRAPH)?
            .command(command)
    }
}

#[inline]
fn state_at(graph: &Graph, view: &InstanceRef<'_>, machine: Option<u16>) -> Result<StateId> {
    let Some(state) = machine.and_then(|node| view.current_state(node)) else {
        return Err(NO_MACHINE);
    };
    Ok(graph.state_id(state))
}
