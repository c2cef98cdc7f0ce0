//! All of a crowd's actions, and the stage that steps them on the calling thread.

use throng_formats::Time;

use super::list::ActionList;
use super::running::{Running, SparePoints, Status};
use super::stepper::Stepper;
use super::{Action, ActionState};
use crate::error::Result;
use crate::events::{ActionChange, EventStage, Quota};
use crate::ids::{ActionId, Instance};
use crate::slots::Slots;
use crate::values::Values;

/// The room kept for each action's events in one step: its start, its end, and a request.
const EVENTS_PER_ACTION: usize = 3;

/// Starts, steers and steps a crowd's actions. Instances without actions cost nothing.
#[derive(Default)]
pub(crate) struct Schedule {
    pub(super) actions: ActionList,
    /// The number that the next action will have.
    pub(super) next_number: u64,
    /// How many actions loads have replaced, and have yet to be dropped.
    pub(super) replaced: usize,
    pub(super) spare_points: SparePoints,
    stepper: Stepper,
}

impl Schedule {
    pub(crate) fn start<T>(
        &mut self,
        instance: Instance,
        action: &Action<T>,
        values: &Values,
    ) -> Result<ActionId> {
        let id = ActionId { instance, number: self.next_number };
        self.actions.push(Running::new(id, action, values, &mut self.spare_points)?);
        self.next_number += 1;
        self.reserve(values);
        Ok(id)
    }

    pub(crate) fn describe(&self, id: ActionId) -> Option<ActionState> {
        Some(self.actions[self.actions.find(id)?].describe())
    }

    /// Pauses, resumes or stops an action, and reports it unless that changes nothing.
    pub(crate) fn request(&mut self, id: ActionId, change: ActionChange, events: &mut EventStage) {
        let Some(position) = self.actions.find(id) else { return };
        let action = &mut self.actions[position];
        match (change, action.paused) {
            (ActionChange::Paused, false) | (ActionChange::Resumed, true) => action.paused ^= true,
            (ActionChange::Stopped, _) => action.status = Status::Over,
            _ => return,
        }
        events.report_action(id, change);
    }

    /// Stops every action that has a property, and leaves the timers.
    pub(crate) fn stop_tweens(&mut self, events: &mut EventStage) {
        for action in self.actions.iter_mut() {
            if action.tween.take().is_some() && action.status != Status::Over {
                action.status = Status::Over;
                events.report_action(action.id, ActionChange::Stopped);
            }
        }
    }

    /// Writes an instance's actions again, over what a clip has written between steps.
    pub(crate) fn rewrite(&self, instance: Instance, values: &mut Values) {
        self.actions.started_of(instance).for_each(|action| action.write(values));
    }

    /// How many actions the next step has, at most.
    pub(crate) fn len(&self) -> usize {
        self.actions.len() - self.replaced
    }

    /// How many actions the next step has, exactly. It visits them all.
    pub(crate) fn count_live(&self, slots: &Slots) -> usize {
        let all = self.actions.parts().into_iter().flatten();
        all.filter(|it| it.status != Status::Over && slots.contains(it.id.instance)).count()
    }

    /// How many events the next step is likely to report, at most.
    pub(crate) fn event_room(&self) -> usize {
        self.actions.capacity() * EVENTS_PER_ACTION
    }

    /// Steps the actions of each instance that `elapsed` gives a time for, from the instance's slot
    /// and carry. Returns how many completions were too many to report.
    pub(crate) fn step(
        &mut self,
        slots: &Slots,
        elapsed: impl Fn(usize, &mut u32) -> Option<Time>,
        values: &mut Values,
        events: &mut EventStage,
    ) -> u64 {
        if self.next_number == 0 {
            return 0;
        }
        self.drop_ended(|instance| slots.contains(instance));
        values.clear_unkeyed_written(slots.occupancy());
        let actions = self.actions.sort();
        let mut quota = Quota::new(events.room_left(), actions.len());
        for own in actions.chunk_by_mut(|a, b| a.id.instance == b.id.instance) {
            let mut carry = own[0].carry;
            if let Some(dt) = elapsed(own[0].id.instance.slot(), &mut carry) {
                own.iter_mut().for_each(|action| action.carry = carry);
                self.stepper.step(own, dt, values);
            }
            events.in_turn(&mut quota, own.len(), |events| self.stepper.reports.send(events));
        }
        std::mem::take(&mut self.stepper.reports.dropped)
    }

    /// Drops the actions that are over, or whose instance is gone.
    pub(super) fn drop_ended(&mut self, is_live: impl Fn(Instance) -> bool) {
        self.actions.retain(|action| {
            let goes_on = action.status != Status::Over && is_live(action.id.instance);
            if !goes_on {
                action.discard(&mut self.spare_points);
            }
            goes_on
        });
        self.replaced = 0;
    }

    /// Makes room to step the actions that there are, so that a step need not allocate.
    pub(super) fn reserve(&mut self, values: &Values) {
        self.actions.reserve();
        let capacity = self.actions.capacity();
        self.spare_points.reserve_exact(capacity.saturating_sub(self.spare_points.len()));
        self.stepper.reserve(capacity, values);
    }
}
