//! Every instance's states and events over time, for drawing and searching without a replay.

use std::ops::{Range, RangeInclusive};

use throng::{Event, EventKind, Graph, NodeId, Result};

use super::Moment;

/// The changes of state and the events of each instance.
pub struct Log {
    machines: Vec<MachineLog>,
    /// The events of each slot, in order.
    events: Vec<Vec<LoggedEvent>>,
    bytes: usize,
}

struct MachineLog {
    path: String,
    node: NodeId,
    /// The outer machine and its state that this one is inside, if any.
    inside: Option<(usize, u16)>,
    /// The state of each slot now, or `None` where the machine is not in play.
    current: Vec<Option<u16>>,
    /// For each slot, each tick at which that changed, and to what.
    changes: Vec<Vec<(u32, Option<u16>)>>,
}

/// An event that an instance fired in the step that led to a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoggedEvent {
    pub tick: u32,
    /// The index of its name among the archive's, shifted left past its kind.
    name_and_kind: u32,
}

/// A time that an instance spent in one state.
pub struct Stay {
    /// The index of the state among the graph's.
    pub state: usize,
    pub ticks: Range<u32>,
}

/// What the kinds of logged event are called, in the order of their numbers.
const KINDS: [&str; 4] = ["call", "span begins", "span ends", "sound"];

impl LoggedEvent {
    /// The event's name.
    pub fn name(self, graph: &Graph) -> &str {
        graph.archive().names().nth(self.name_and_kind as usize / KINDS.len()).unwrap_or_default()
    }

    /// The event's kind, in words.
    pub fn kind(self) -> &'static str {
        KINDS[self.name_and_kind as usize % KINDS.len()]
    }
}

impl Log {
    pub(super) fn new(start: &Moment) -> Result<Self> {
        let (graph, slots) = (&start.graph, start.instances.len());
        let mut machines: Vec<MachineLog> = Vec::new();
        for (path, node) in graph.machines() {
            let holds = |state: &&str| {
                path.strip_prefix(state).is_some_and(|it| it.is_empty() || it.starts_with('/'))
            };
            let holder = graph.states().filter(holds).max_by_key(|state| state.len());
            let holder = holder.map(|state| graph.state(state)).transpose()?;
            let inside = holder.and_then(|state| {
                let outer = graph.state_info(state).ok()?.machine;
                Some((machines.iter().position(|it| it.node == outer)?, state.index() as u16))
            });
            let (current, changes) = (vec![None; slots], vec![Vec::new(); slots]);
            machines.push(MachineLog { path: path.into(), node, inside, current, changes });
        }
        let mut log = Self { machines, events: vec![Vec::new(); slots], bytes: 0 };
        log.note_states(start)?;
        Ok(log)
    }

    /// The paths of the machines, outer ones first.
    pub fn machines(&self) -> impl ExactSizeIterator<Item = &str> {
        self.machines.iter().map(|machine| machine.path.as_str())
    }

    /// How many instances there are.
    pub fn slots(&self) -> usize {
        self.events.len()
    }

    /// A slot's stays in the states of a machine, cut to the `recorded` ticks.
    pub fn stays(
        &self,
        machine: usize,
        slot: usize,
        recorded: RangeInclusive<u32>,
    ) -> impl Iterator<Item = Stay> {
        let (changes, (first, last)) =
            (&self.machines[machine].changes[slot], recorded.into_inner());
        let ends = changes.iter().skip(1).map(|change| change.0).chain([last + 1]);
        let stays = changes.iter().zip(ends).filter_map(move |(&(start, state), end)| {
            Some(Stay { state: state?.into(), ticks: start.max(first)..end })
        });
        stays.filter(|stay| !stay.ticks.is_empty())
    }

    /// A slot's events, in order.
    pub fn events(&self, slot: usize) -> &[LoggedEvent] {
        &self.events[slot]
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn note_event(&mut self, tick: u32, event: &Event) {
        let kind = match event.kind {
            EventKind::Method => 0,
            EventKind::SpanBegin => 1,
            EventKind::SpanEnd => 2,
            EventKind::AudioStart { .. } => 3,
            _ => return,
        };
        let name_and_kind = (event.name.index() * KINDS.len() + kind) as u32;
        self.bytes +=
            push(&mut self.events[event.instance.slot()], LoggedEvent { tick, name_and_kind });
    }

    pub(super) fn note_states(&mut self, moment: &Moment) -> Result<()> {
        for index in 0..self.machines.len() {
            let (outer, [machine, ..]) = self.machines.split_at_mut(index) else { break };
            for (slot, &instance) in moment.instances.iter().enumerate() {
                let state = match machine.inside {
                    Some((around, state)) if outer[around].current[slot] != Some(state) => None,
                    _ => Some(moment.crowd.state_in(instance, machine.node)?.index() as u16),
                };
                if std::mem::replace(&mut machine.current[slot], state) != state {
                    self.bytes += push(&mut machine.changes[slot], (moment.tick, state));
                }
            }
        }
        Ok(())
    }

    pub(super) fn forget_before(&mut self, tick: u32) {
        for changes in self.machines.iter_mut().flat_map(|machine| &mut machine.changes) {
            // The last change before the tick says what state that is in.
            changes.drain(..changes.partition_point(|it| it.0 <= tick).saturating_sub(1));
        }
        for events in &mut self.events {
            events.drain(..events.partition_point(|event| event.tick < tick));
        }
    }

    pub(super) fn forget_after(&mut self, tick: u32) {
        for MachineLog { current, changes, .. } in &mut self.machines {
            for (current, changes) in current.iter_mut().zip(changes) {
                changes.retain(|change| change.0 <= tick);
                *current = changes.last().and_then(|change| change.1);
            }
        }
        self.events.iter_mut().for_each(|events| events.retain(|event| event.tick <= tick));
    }
}

/// Adds an item, and returns how many more bytes the list holds.
fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    let capacity = list.capacity();
    list.push(item);
    (list.capacity() - capacity) * size_of::<T>()
}
