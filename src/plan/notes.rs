//! What drivers leave for later stages to act on.

use throng_formats::Time;

use super::intervals::Interval;
use crate::ids::{Instance, NodeId, StateId};
use crate::save::tags;

/// A change of state in the last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateChange {
    /// Whose it was.
    pub instance: Instance,
    /// The state that it left.
    pub from: StateId,
    /// The state that it entered, or if it [stalled](ChangeCause::Stalled) would have.
    pub to: StateId,
    /// The [transition](crate::Graph::describe_transition) that it took, unless it jumped.
    pub transition: Option<usize>,
    /// Why.
    pub cause: ChangeCause,
}

/// Why a machine changed state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeCause {
    /// The transition's conditions held, and anything that it waits for had come.
    Auto,
    /// It is on the route of a [`travel`](crate::Crowd::travel).
    Travel,
    /// [`skip_wait`](crate::Crowd::skip_wait) forced it, whether or not it had anything to wait for.
    Next,
    /// The game asked to [start](crate::Crowd::start_state) there.
    Start,
    /// There was no route, and the game had [allowed](crate::Crowd::travel_or_teleport) a jump.
    Teleport,
    /// It did not: transitions with no fade led back to a state that this step had been in. Or,
    /// if there is no transition, a travel found no route by the time its machine read it.
    Stalled,
}

/// A [`StateChange`], as a job notes it.
#[derive(Clone, Copy)]
pub(crate) struct TransitionRecord {
    pub(crate) slot: u32,
    pub(crate) graph: u16,
    pub(crate) from: u16,
    pub(crate) to: u16,
    pub(crate) transition: Option<u16>,
    pub(crate) cause: ChangeCause,
    /// Its position among its job's records.
    pub(crate) number: u32,
}

tags! {
    ChangeCause: Self::Auto, Self::Travel, Self::Next, Self::Start, Self::Teleport, Self::Stalled;
}

/// Something that came to its end in a step.
#[derive(Clone, Copy)]
pub(crate) enum Ending {
    /// A player's clip, which also ends the spans and voices that it began.
    Player {
        clip: u32,
        at: Time,
    },
    /// The clip of a layer or of a graph.
    Clip {
        clip: u32,
        at: Time,
    },
    Montage {
        clip: u32,
        at: Time,
        interrupted: bool,
    },
    OneShot {
        node: NodeId,
        interrupted: bool,
    },
}

/// One job's notes.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) transitions: Vec<TransitionRecord>,
    /// The slot and the column of each trigger or request that has been used.
    pub(crate) consumed: Vec<(u32, u32)>,
    /// The intervals that sub-animations follow.
    pub(crate) leading: Vec<Interval>,
    /// Those of the batch in hand, each with its slot.
    pub(crate) endings: Vec<(usize, Ending)>,
}

impl Notes {
    pub(crate) fn end(&mut self, slot: usize, ending: Ending) {
        self.endings.push((slot, ending));
    }

    pub(crate) fn clear(&mut self) {
        self.transitions.clear();
        self.consumed.clear();
        self.leading.clear();
        self.endings.clear();
    }
}
