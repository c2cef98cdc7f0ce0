//! All of a crowd's actions, and the stage that steps them on the calling thread.

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::ease::Ease;

use super::running::{Completions, Phase, Running};
use super::{Action, ActionState};
use crate::error::Result;
use crate::events::{ActionChange, EventStage, MAX_PER_STEP, Quota};
use crate::ids::{ActionId, Instance};
use crate::slots::Slots;
use crate::values::Values;

/// The room kept for each action's events in one step: its start, its end, and a request.
const EVENTS_PER_ACTION: usize = 3;

/// It has nothing for each slot, so instances without actions cost nothing.
#[derive(Default)]
pub(crate) struct Schedule {
    /// By slot, then in the order they were given.
    pub(super) running: Vec<Running>,
    /// Those given since the last step, in that order.
    pub(super) fresh: Vec<Running>,
    /// How many have ever been given.
    pub(super) given: u64,
    /// The rest is only kept so that steps need not allocate.
    merged: Vec<Running>,
    /// From the custom eases of actions that are over.
    pub(super) spare_points: Vec<Vec<[f64; 2]>>,
    reports: Reports,
}

/// What one instance's actions have done in the step in hand.
#[derive(Default)]
struct Reports {
    found: Vec<Report>,
    dropped: u64,
}

struct Report {
    /// Its time in the step, and its place in the order they were found.
    order: (Time, usize),
    id: ActionId,
    change: ActionChange,
    /// Whether it is the completion of an action that does not loop.
    is_last: bool,
}

impl Schedule {
    pub(crate) fn start<T>(
        &mut self,
        instance: Instance,
        action: &Action<T>,
        values: &Values,
    ) -> Result<ActionId> {
        let id = ActionId { instance, number: self.given };
        self.fresh.push(Running::new(id, action, values, &mut self.spare_points)?);
        self.given += 1;
        self.make_room();
        Ok(id)
    }

    pub(crate) fn describe(&self, id: ActionId) -> Option<ActionState> {
        let (is_fresh, index) = self.find(id)?;
        Some(if is_fresh { &self.fresh } else { &self.running }[index].describe())
    }

    /// Pauses, resumes or stops an action, and reports it unless that changes nothing.
    pub(crate) fn request(&mut self, id: ActionId, change: ActionChange, events: &mut EventStage) {
        let Some((is_fresh, index)) = self.find(id) else { return };
        let action = &mut if is_fresh { &mut self.fresh } else { &mut self.running }[index];
        match (change, action.paused) {
            (ActionChange::Paused, false) | (ActionChange::Resumed, true) => action.paused ^= true,
            (ActionChange::Stopped, _) => action.phase = Phase::Over,
            _ => return,
        }
        events.report_action(id, change);
    }

    /// Stops every action that has a property, and leaves the timers.
    pub(crate) fn stop_tweens(&mut self, events: &mut EventStage) {
        for action in self.running.iter_mut().chain(&mut self.fresh) {
            if action.tween.take().is_some() && action.phase != Phase::Over {
                action.phase = Phase::Over;
                events.report_action(action.id, ActionChange::Stopped);
            }
        }
    }

    /// Writes an instance's actions again, over what a clip has written between steps.
    pub(crate) fn rewrite(&self, instance: Instance, values: &mut Values) {
        let first = self.running.partition_point(|action| action.id.instance < instance);
        let own = self.running[first..].iter().take_while(|action| action.id.instance == instance);
        own.for_each(|action| action.write(values));
    }

    /// How many actions the next step has, at most.
    pub(crate) fn len(&self) -> usize {
        self.running.len() + self.fresh.len()
    }

    /// How many events the next step is likely to report, at most.
    pub(crate) fn event_room(&self) -> usize {
        self.running.capacity() * EVENTS_PER_ACTION
    }

    /// Steps the actions of each instance that `elapsed` gives a time for. It is handed the
    /// instance's slot and carry. Returns how many completions were too many to report.
    pub(crate) fn step(
        &mut self,
        slots: &Slots,
        elapsed: impl Fn(usize, &mut u32) -> Option<Time>,
        values: &mut Values,
        events: &mut EventStage,
    ) -> u64 {
        if self.given == 0 {
            return 0;
        }
        self.tidy(|instance| slots.contains(instance));
        values.clear_unkeyed_written(slots.occupancy());
        let mut quota = Quota::new(events.room_left(), self.running.len());
        for own in self.running.chunk_by_mut(|a, b| a.id.instance == b.id.instance) {
            let mut carry = own[0].carry;
            if let Some(dt) = elapsed(own[0].id.instance.slot(), &mut carry) {
                own.iter_mut().for_each(|action| action.carry = carry);
                step_instance(own, dt, values, &mut self.reports);
            }
            events.in_turn(&mut quota, own.len(), |events| self.reports.send(events));
        }
        std::mem::take(&mut self.reports.dropped)
    }

    /// Whether an action that is not over is among the fresh ones, and its index.
    fn find(&self, id: ActionId) -> Option<(bool, usize)> {
        let is_fresh = self.fresh.first().is_some_and(|first| first.id.number <= id.number);
        let (list, found) = if is_fresh {
            (&self.fresh, self.fresh.binary_search_by_key(&id.number, |action| action.id.number))
        } else {
            (&self.running, self.running.binary_search_by_key(&id, |action| action.id))
        };
        let is_it = |&index: &usize| list[index].id == id && list[index].phase != Phase::Over;
        found.ok().filter(is_it).map(|index| (is_fresh, index))
    }

    /// Drops the actions that are over or whose instance is gone, and sorts the fresh ones in.
    pub(super) fn tidy(&mut self, is_live: impl Fn(Instance) -> bool) {
        let Self { running, fresh, merged, spare_points, .. } = self;
        let is_gone =
            |action: &mut Running| action.phase == Phase::Over || !is_live(action.id.instance);
        for list in [&mut *running, &mut *fresh] {
            for action in list.extract_if(.., &is_gone) {
                if let Ease::Custom(points) = action.ease {
                    spare_points.push(points);
                }
            }
        }
        if fresh.is_empty() {
            return;
        }

        fresh.sort_unstable_by_key(|action| action.id);
        let mut newer = fresh.drain(..).peekable();
        for older in running.drain(..) {
            merged.extend(std::iter::from_fn(|| newer.next_if(|action| action.id < older.id)));
            merged.push(older);
        }
        merged.extend(newer);
        std::mem::swap(running, merged);
    }

    /// Any list may have to hold all the actions, so they grow together.
    pub(super) fn make_room(&mut self) {
        let Self { running, fresh, merged, spare_points, reports, .. } = self;
        let room = (running.len() + fresh.len()).next_power_of_two().max(running.capacity());
        for list in [running, fresh, merged] {
            list.reserve_exact(room - list.len());
        }
        spare_points.reserve_exact(room.saturating_sub(spare_points.len()));
        reports.found.reserve(MAX_PER_STEP);
    }
}

/// The step is cut wherever an action starts, so that it takes over from the value of that moment
/// however long the step is.
fn step_instance(actions: &mut [Running], dt: Time, values: &mut Values, reports: &mut Reports) {
    let mut now = Time::ZERO;
    loop {
        let soonest = actions.iter().filter_map(Running::wait).min();
        let cut = soonest.filter(|&wait| wait <= dt - now);
        let stretch = cut.unwrap_or(dt - now);
        for action in &mut *actions {
            if let Some(completions) = action.advance(stretch, values) {
                reports.add_completions(now, action, completions);
            }
        }
        if cut.is_none() {
            return;
        }
        now += stretch;
        for index in 0..actions.len() {
            if actions[index].wait() == Some(Time::ZERO) {
                start(actions, index, now, values, reports);
            }
        }
    }
}

fn start(actions: &mut [Running], index: usize, now: Time, values: &Values, reports: &mut Reports) {
    if let Some(tween) = actions[index].tween {
        for earlier in &mut *actions {
            if earlier.give_way(&tween) {
                reports.add(now, earlier.id, ActionChange::Stopped);
            }
        }
    }
    actions[index].start(values);
    reports.add(now, actions[index].id, ActionChange::Started);
}

impl Reports {
    fn add(&mut self, at: Time, id: ActionId, change: ActionChange) {
        self.found.push(Report { order: (at, self.found.len()), id, change, is_last: false });
    }

    /// Those of a stretch that began at `start`.
    fn add_completions(&mut self, start: Time, action: &Running, completions: Completions) {
        let Completions { first, count } = completions;
        let kept = count.min(MAX_PER_STEP.saturating_sub(self.found.len()).max(1) as u64);
        for lap in 0..kept as i64 {
            self.found.push(Report {
                order: (start + first + action.duration * lap, self.found.len()),
                id: action.id,
                change: ActionChange::Completed,
                is_last: action.loop_mode == LoopMode::None,
            });
        }
        self.dropped = self.dropped.saturating_add(count - kept);
    }

    fn send(&mut self, events: &mut EventStage) {
        self.found.sort_unstable_by_key(|report| report.order);
        for Report { id, change, is_last, .. } in self.found.drain(..) {
            if is_last { events.report_completion(id) } else { events.report_action(id, change) }
        }
    }
}
