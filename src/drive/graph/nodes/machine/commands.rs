//! Accepting the game's commands to routed machines. They wait until the machine next runs.

use bytemuck::Zeroable;

use super::route::{PendingCommands, Router};
use crate::drive::graph::instance_view::{InstanceMut, InstanceView};
use crate::drive::graph::memory::{Address, Words};
use crate::error::{Error, Result};
use crate::ids::OptionalIndex;

/// Something that a game asks of a routed machine.
#[derive(Clone, Copy)]
pub(crate) enum Command {
    Start(u16),
    Travel { to: u16, may_teleport: bool },
    Next { machine: u16 },
    Halt { machine: u16 },
}

impl<'a, W: Words> InstanceView<'a, W> {
    /// A routed machine's router and address, if the node is one.
    fn router(&self, node: u16) -> Option<(&'a Router, Address)> {
        self.machine(node).and_then(|(machine, at)| Some((machine.router.as_ref()?, at)))
    }

    /// Whether every machine around a node is in the state that leads to it.
    pub(super) fn is_in_states_above(&self, node: u16) -> bool {
        self.compiled
            .states_above(node)
            .all(|(state, outer)| self.current_state(outer) == Some(state))
    }

    /// The state of a `group`, which is entered at `entrance`, that a travel to it can stay in.
    pub(crate) fn state_within(&self, group: usize, entrance: u16) -> Option<u16> {
        let (machine, at) = self.machine(self.compiled.machine_of[usize::from(entrance)])?;
        let from = machine.departure(self, at).filter(|_| !machine.machine.self_transitions)?;
        let (path, _) = self.graph.groups.get(group)?;
        self.state(from).path.strip_prefix(path.as_str())?.starts_with('/').then_some(from)
    }

    fn check_route(&self, node: u16, to: u16) -> Result<()> {
        let Some((machine, at)) = self.machine(node) else { return Ok(()) };
        let Some(from) = machine.departure(self, at) else { return Ok(()) };
        if from == to
            || machine.state(self, at) == to
            || machine.first_hop(self, from, to).is_some()
        {
            return Ok(());
        }
        let [from, to] = [from, to].map(|state| self.state(state).path.clone());
        Err(Error::NoRoute { from, to })
    }
}

impl InstanceMut<'_> {
    /// Leaves a command for a machine. One for a state of an inner machine is also one for the
    /// machines around it.
    pub(crate) fn command(&mut self, command: Command) -> Result<()> {
        let (node, state) = match command {
            Command::Start(state) | Command::Travel { to: state, .. } => {
                (self.compiled.machine_of[usize::from(state)], Some(state))
            }
            Command::Next { machine } | Command::Halt { machine } => (machine, None),
        };
        if self.router(node).is_none() {
            return Err(Error::Mismatch(
                "only a routed machine takes commands; others follow their parameters",
            ));
        }
        let outer = self.compiled.states_above(node).filter(|_| state.is_some());
        let all = [(state.unwrap_or(0), node)].into_iter().chain(outer);
        if let Command::Travel { may_teleport: false, .. } = command {
            all.clone().try_for_each(|(state, machine)| self.check_route(machine, state))?;
        }
        for (state, machine) in all {
            let Some((router, at)) = self.router(machine) else { continue };
            let (old, none, in_passing) =
                (self.get(at, router.pending), PendingCommands::zeroed(), machine != node);
            let is_there = in_passing && self.current_state(machine) == Some(state);
            let state = OptionalIndex::new(Some(state));
            let travel = |may_teleport: bool| PendingCommands {
                travel: state,
                may_teleport: may_teleport.into(),
                in_passing: in_passing.into(),
                ..none
            };
            let new = match command {
                Command::Start(_) if is_there => travel(true),
                Command::Start(_) => PendingCommands { start: state, ..none },
                Command::Travel { may_teleport, .. } => {
                    PendingCommands { start: old.start, ..travel(may_teleport) }
                }
                Command::Next { .. } => PendingCommands { skip_wait: 1, ..old },
                Command::Halt { .. } => PendingCommands { halt: 1, start: old.start, ..none },
            };
            self.set(at, router.pending, new);
            if !matches!(command, Command::Next { .. }) {
                self.withdraw_inner_commands(machine);
            }
        }
        Ok(())
    }

    /// Takes back the starts and travels that wait in states which a machine is neither in nor
    /// sent to. They would otherwise be carried out whenever it next happened to go there.
    pub(super) fn withdraw_inner_commands(&mut self, outer: u16) {
        let Some((router, at)) = self.router(outer) else { return };
        let PendingCommands { start, travel, .. } = self.get(at, router.pending);
        let (compiled, kept) =
            (self.compiled, [start.get().or(self.current_state(outer)), travel.get()]);
        let is_left = |(state, machine)| machine == outer && !kept.contains(&Some(state));
        for &inner in &compiled.inner_routed {
            if let Some((router, at)) = self.router(inner)
                && compiled.states_above(inner).any(is_left)
            {
                let PendingCommands { skip_wait, halt, .. } = self.get(at, router.pending);
                self.set(
                    at,
                    router.pending,
                    PendingCommands { skip_wait, halt, ..PendingCommands::zeroed() },
                );
            }
        }
    }
}
