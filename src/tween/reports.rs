//! What one instance's actions did in a step, put in order of time before it becomes events.

use throng_formats::Time;
use throng_formats::clips::LoopMode;

use super::running::{Completions, Running};
use crate::events::{ActionChange, EventStage, MAX_PER_STEP};
use crate::ids::ActionId;

#[derive(Default)]
pub(super) struct Reports {
    found: Vec<Report>,
    /// How many completions were too many to report.
    pub(super) dropped: u64,
}

struct Report {
    /// The time in the step, and then the order of finding.
    order: (Time, usize),
    id: ActionId,
    change: ActionChange,
    /// Whether this is the completion of an action that does not loop.
    is_last: bool,
}

impl Reports {
    /// Makes room for any ordinary step of an instance.
    pub(super) fn reserve(&mut self) {
        self.found.reserve(MAX_PER_STEP);
    }

    pub(super) fn add(&mut self, at: Time, id: ActionId, change: ActionChange) {
        self.found.push(Report { order: (at, self.found.len()), id, change, is_last: false });
    }

    /// Adds the completions of an action that was advanced from the time `start` of the step.
    pub(super) fn add_completions(
        &mut self,
        start: Time,
        action: &Running,
        completions: Completions,
    ) {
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

    /// Queues the reports as events, and forgets them.
    pub(super) fn send(&mut self, events: &mut EventStage) {
        self.found.sort_unstable_by_key(|report| report.order);
        for Report { id, change, is_last, .. } in self.found.drain(..) {
            if is_last { events.report_completion(id) } else { events.report_action(id, change) }
        }
    }
}
