//! Steps the actions of one instance.
//!
//! A step is cut wherever an action starts, so that the action takes over from the value of that
//! moment however long the step is. Only the actions that a cut concerns are advanced to it: those
//! that start, those that have completed since the last cut, and those that are taken over from.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use throng_formats::Time;

use super::reports::Reports;
use super::running::{Running, Tween};
use crate::events::{ActionChange, MAX_PER_STEP};
use crate::values::Values;

/// The working memory of a step. Actions go by their index among the instance's, and times count
/// from the start of the step.
#[derive(Default)]
pub(super) struct Stepper {
    pub(super) reports: Reports,
    /// The actions that start in this step, in order.
    starts: Vec<(Time, usize)>,
    /// The next completion of each action that is moving, soonest first.
    completions: BinaryHeap<Reverse<(Time, usize)>>,
    /// The actions that complete by the current cut.
    completing: Vec<usize>,
    /// For each action, the time that it has been advanced to.
    reached: Vec<Time>,
    /// For each property, the last action to have taken each component.
    writers: Vec<[Option<usize>; 4]>,
}

impl Stepper {
    /// Makes room for any ordinary step of an instance, in a crowd that has so many actions.
    pub(super) fn reserve(&mut self, actions: usize, values: &Values) {
        let actions = actions.min(MAX_PER_STEP);
        self.reports.reserve();
        self.starts.reserve(actions);
        self.completions.reserve(actions);
        self.completing.reserve(actions);
        self.reached.reserve(actions);
        self.writers.resize(values.property_count(), [None; 4]);
    }

    /// Advances an instance's actions by `dt`, and adds what they did to the `reports`.
    #[inline]
    pub(super) fn step(&mut self, actions: &mut [Running], dt: Time, values: &mut Values) {
        let start = |(action, index): (&Running, usize)| {
            action.until_start().filter(|&wait| wait <= dt).map(|wait| (wait, index))
        };
        self.starts.extend(actions.iter().zip(0..).filter_map(start));
        self.starts.sort_unstable();

        let first_cut = self.starts.first().map_or(dt, |&(at, _)| at);
        for action in &mut *actions {
            if let Some(completions) = action.advance(first_cut, values) {
                self.reports.add_completions(Time::ZERO, action, completions);
            }
        }
        if !self.starts.is_empty() {
            self.step_through_starts(actions, first_cut, values);
            (0..actions.len()).for_each(|index| self.advance(actions, index, dt, values));
            self.reached.clear();
        }
    }

    /// Goes from the first cut, which every action has reached, to the last.
    fn step_through_starts(&mut self, actions: &mut [Running], first: Time, values: &mut Values) {
        self.reached.resize(actions.len(), first);
        for tween in actions.iter().filter_map(|action| action.tween.as_ref()) {
            self.writers[tween.property as usize] = [None; 4];
        }
        (0..actions.len()).for_each(|index| self.watch(&actions[index], index));

        let mut starts = std::mem::take(&mut self.starts);
        for together in starts.chunk_by(|a, b| a.0 == b.0) {
            self.complete_by(actions, together[0].0, values);
            together.iter().for_each(|&(now, index)| self.start(actions, index, now, values));
        }
        starts.clear();
        self.starts = starts;
        self.completions.clear();
    }

    /// Advances to `now` the actions that complete by then, in the order they were given.
    fn complete_by(&mut self, actions: &mut [Running], now: Time, values: &mut Values) {
        let mut completing = std::mem::take(&mut self.completing);
        while let Some(&Reverse((at, index))) = self.completions.peek()
            && at <= now
        {
            self.completions.pop();
            completing.push(index);
        }
        completing.sort_unstable();
        for index in completing.drain(..) {
            self.advance(actions, index, now, values);
            self.watch(&actions[index], index);
        }
        self.completing = completing;
    }

    fn start(&mut self, actions: &mut [Running], index: usize, now: Time, values: &mut Values) {
        self.advance(actions, index, now, values);
        if let Some(tween) = actions[index].tween {
            self.take_over(actions, &tween, now, values);
        }
        actions[index].start(values);
        self.watch(&actions[index], index);
        self.reports.add(now, actions[index].id, ActionChange::Started);
    }

    /// Has the writers of a property write their values of `now`, and then give way to `tween`.
    fn take_over(
        &mut self,
        actions: &mut [Running],
        tween: &Tween,
        now: Time,
        values: &mut Values,
    ) {
        let mut writers = self.writers[tween.property as usize];
        writers.sort_unstable();
        for index in writers.into_iter().flatten() {
            // An action that started at this very moment has nothing to write yet.
            if self.reached[index] < now {
                self.advance(actions, index, now, values);
            }
            if actions[index].give_way(tween) {
                self.reports.add(now, actions[index].id, ActionChange::Stopped);
            }
        }
    }

    /// Notes the components that an action writes, and when it next completes.
    fn watch(&mut self, action: &Running, index: usize) {
        if let Some(tween) = action.writing() {
            for (component, writer) in self.writers[tween.property as usize].iter_mut().enumerate()
            {
                if tween.has_component(component) {
                    *writer = Some(index);
                }
            }
        }
        if let Some(left) = action.until_completion() {
            self.completions.push(Reverse((self.reached[index] + left, index)));
        }
    }

    fn advance(&mut self, actions: &mut [Running], index: usize, to: Time, values: &mut Values) {
        let from = std::mem::replace(&mut self.reached[index], to);
        if let Some(completions) = actions[index].advance(to - from, values) {
            self.reports.add_completions(from, &actions[index], completions);
        }
    }
}
