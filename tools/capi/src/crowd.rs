//! Making crowds, and the instances in them.

use std::sync::Arc;

use throng::glam::Affine3A;
use throng::{Crowd, Event, Threads};

use crate::handles::{Exclusive, Handle, handle};
use crate::id_table::{IdTable, Section};
use crate::memory::{Input, Output};
use crate::selection::CheckedSelection;
use crate::status::{Result, guard};
use crate::{ThrongArchive, ThrongId, ThrongInstance, ThrongKind, ThrongStatus};

/// Any number of characters that share an archive and a way of being driven.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ThrongCrowd {
    /// The handle's number. Zero means none.
    pub bits: u64,
}

handle!(ThrongCrowd => Exclusive<CrowdState>, "crowd");

/// A crowd, with the memory that spares its calls from allocating.
pub(crate) struct CrowdState {
    pub(crate) crowd: Crowd,
    pub(crate) id_table: Arc<IdTable>,
    /// The ids of the graph's states.
    pub(crate) states: Section,
    pub(crate) selected: CheckedSelection,
    pub(crate) world: Vec<Affine3A>,
    /// The events that were last taken.
    pub(crate) taken: Vec<Event>,
    pub(crate) save: Vec<u8>,
}

impl ThrongCrowd {
    pub(crate) fn new(mut crowd: Crowd, id_table: Arc<IdTable>, states: Section) -> Self {
        // A library that may be unloaded must not start threads unasked.
        crowd.set_threads(Threads::Caller);
        let (selected, world, taken, save) = Default::default();
        Self::register(Exclusive::new(CrowdState {
            crowd,
            id_table,
            states,
            selected,
            world,
            taken,
            save,
        }))
    }

    pub(crate) fn with(self, work: impl FnOnce(&mut CrowdState) -> Result) -> Result {
        work(&mut *self.get()?.claim(Self::NOUN)?)
    }

    /// Runs the body of an exported function that works on the crowd.
    pub(crate) fn call(self, body: impl FnOnce(&mut CrowdState) -> Result) -> ThrongStatus {
        guard(|| self.with(body))
    }
}

/// Makes an empty crowd whose instances are driven by a graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_create_with_graph(
    archive: ThrongArchive,
    graph: ThrongId,
    crowd: *mut ThrongCrowd,
) -> ThrongStatus {
    guard(|| {
        // SAFETY: the contract.
        let (out, id_table) = (unsafe { Output::one("crowd", crowd)? }, archive.get()?);
        let crowd = Crowd::new(id_table.graph(graph)?);
        let states = id_table.section(ThrongKind::State, graph)?;
        out.set(ThrongCrowd::new(crowd, id_table, states));
        Ok(())
    })
}

/// Makes an empty crowd whose instances each play one clip at a time, with fades and a queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_create_with_player(
    archive: ThrongArchive,
    crowd: *mut ThrongCrowd,
) -> ThrongStatus {
    guard(|| {
        // SAFETY: the contract.
        let (out, id_table) = (unsafe { Output::one("crowd", crowd)? }, archive.get()?);
        out.set(ThrongCrowd::new(Crowd::with_player(&id_table.archive), id_table, Section(0..0)));
        Ok(())
    })
}

/// Destroys a crowd, with its instances and its waiting events.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_destroy(crowd: ThrongCrowd) -> ThrongStatus {
    guard(|| crowd.destroy())
}

/// Adds instances, in the graph's first state or playing nothing. They can be posed at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_spawn(
    crowd: ThrongCrowd,
    instances: *mut ThrongInstance,
    count: usize,
) -> ThrongStatus {
    crowd.call(|inner| {
        // SAFETY: the contract.
        let out = unsafe { Output::new("instances", instances, count)? };
        inner.crowd.try_reserve(count)?;
        (0..count)
            .for_each(|index| out.put(index, inner.selected.numbering.to_c(inner.crowd.spawn())));
        Ok(())
    })
}

/// Removes instances. Their waiting events are dropped, but every span that has begun still ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_despawn(
    crowd: ThrongCrowd,
    instances: *const ThrongInstance,
    count: usize,
) -> ThrongStatus {
    crowd.call(|CrowdState { crowd, selected, .. }| {
        // SAFETY: the contract.
        let instances = unsafe { Input::new("instances", instances, count)? };
        selected.check_distinct(crowd, &instances)?;
        instances
            .iter()
            .try_for_each(|it| Ok(crowd.despawn(selected.numbering.member(crowd, it)?)?))
    })
}

/// Lists the instances, in the order of their slots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_instances(
    crowd: ThrongCrowd,
    instances: *mut ThrongInstance,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    crowd.call(|CrowdState { crowd, selected, .. }| {
        // SAFETY: the contract.
        let (out, count) = unsafe {
            (Output::new("instances", instances, capacity)?, Output::one("count", count)?)
        };
        let everyone = selected.everyone(crowd);
        out.list(&count, everyone.places().map(|(instance, _)| everyone.numbering.to_c(instance)))
    })
}

/// Gives the number of slots: the most instances that there have been at once. Every slot is below
/// it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_slot_count(
    crowd: ThrongCrowd,
    count: *mut usize,
) -> ThrongStatus {
    crowd.call(|inner| {
        // SAFETY: the contract.
        unsafe { Output::one("count", count)? }.set(inner.crowd.slot_count());
        Ok(())
    })
}
