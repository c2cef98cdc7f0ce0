//! One action under way: its time, and what it writes.

use glam::{DQuat, DVec4};
use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::ease::Ease;
use throng_formats::keys::{Row, exact_slerp};
use throng_formats::values::ValueKind;

use super::{Action, ActionState, Goal};
use crate::binding::value_fault;
use crate::error::{Error, Result};
use crate::ids::ActionId;
use crate::values::Values;

/// The longest duration or delay: a thousand years, which leaves room to add any step.
pub(super) const LONGEST: Time = Time::from_secs(1000 * 365 * 24 * 3600);

/// The buffers of custom eases whose actions are over, kept for later actions.
pub(super) type SparePoints = Vec<Vec<[f64; 2]>>;

/// An action that has been given to an instance.
#[derive(Clone)]
pub(super) struct Running {
    pub(super) id: ActionId,
    /// `None` for a timer.
    pub(super) tween: Option<Tween>,
    /// Negative during the delay. In a ping-pong it runs on to twice the duration.
    pub(super) time: Time,
    pub(super) duration: Time,
    pub(super) ease: Ease,
    /// What scaling its instance's steps has left over, in millionths of a time unit.
    pub(super) carry: u32,
    pub(super) loop_mode: LoopMode,
    pub(super) status: Status,
    pub(super) paused: bool,
    pub(super) held: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Waiting,
    Moving,
    /// Complete, and still writing its end value.
    Holding,
    /// To be dropped by the next step.
    Over,
}

/// The part of an action that writes a property.
#[derive(Clone, Copy)]
pub(super) struct Tween {
    pub(super) from: Row,
    pub(super) to: Row,
    pub(super) property: u32,
    /// A bit for each component that it writes. Later actions take them away.
    pub(super) components: u8,
    /// Whether `from` is to be read when the delay is over.
    pub(super) from_current: bool,
}

/// The ends that an action reached in a stretch of time, a duration apart.
pub(super) struct Completions {
    /// How far into the stretch the first was.
    pub(super) first: Time,
    pub(super) count: u64,
}

impl Running {
    /// Checks an action, and sets it waiting. A custom ease is copied into one of `spare_points`.
    pub(super) fn new<T>(
        id: ActionId,
        action: &Action<T>,
        values: &Values,
        spare_points: &mut SparePoints,
    ) -> Result<Self> {
        let &Action { goal, duration, delay, loop_mode, ref ease, held, .. } = action;
        for (name, time) in [("duration", duration), ("delay", delay)] {
            if !(Time::ZERO..=LONGEST).contains(&time) {
                return Err(refusal(format!("has a {name} of {time:?}, outside 0 to 1,000 years")));
            }
        }
        if duration == Time::ZERO && loop_mode != LoopMode::None {
            return Err(refusal("loops, and has no duration"));
        }
        ease.check().map_err(refusal)?;
        let mut tween = goal.map(|goal| Tween::new(goal, values)).transpose()?;
        // By the next step, a clip may have written over the value that the game sees now.
        if let Some(tween) = tween.as_mut().filter(|_| delay == Time::ZERO) {
            tween.capture_start_value(id.instance.slot(), values);
        }
        let ease = match ease {
            Ease::Custom(points) => {
                let mut copy = spare_points.pop().unwrap_or_default();
                copy.clone_from(points);
                Ease::Custom(copy)
            }
            plain => plain.clone(),
        };
        let (time, status) = (Time::ZERO - delay, Status::Waiting);
        Ok(Self {
            id,
            tween,
            time,
            duration,
            ease,
            carry: 0,
            loop_mode,
            status,
            paused: false,
            held,
        })
    }

    /// The time until the action starts, if it is counting down.
    pub(super) fn until_start(&self) -> Option<Time> {
        (self.status == Status::Waiting && !self.paused).then(|| Time::ZERO - self.time)
    }

    /// The time until the action next completes, if it is moving.
    pub(super) fn until_completion(&self) -> Option<Time> {
        (self.status == Status::Moving && !self.paused).then(|| self.rest_of_lap())
    }

    /// The tween, if the action has one and is writing it.
    pub(super) fn writing(&self) -> Option<&Tween> {
        self.tween.as_ref().filter(|_| self.is_writing())
    }

    /// Ends the action with no report, and keeps the buffer of a custom ease for another.
    pub(super) fn discard(&mut self, spare_points: &mut SparePoints) {
        self.status = Status::Over;
        if let Ease::Custom(points) = std::mem::replace(&mut self.ease, Ease::Linear) {
            spare_points.push(points);
        }
    }

    pub(super) fn start(&mut self, values: &Values) {
        self.status = Status::Moving;
        if let Some(tween) = &mut self.tween {
            tween.capture_start_value(self.id.instance.slot(), values);
        }
    }

    /// Gives up the components that a later action writes. Returns whether that ended it.
    pub(super) fn give_way(&mut self, later: &Tween) -> bool {
        let is_writing = self.is_writing();
        let shared = |tween: &&mut Tween| is_writing && tween.property == later.property;
        let Some(tween) = self.tween.as_mut().filter(shared) else { return false };
        tween.components &= !later.components;
        if tween.components == 0 {
            self.status = Status::Over;
        }
        tween.components == 0
    }

    /// Moves on by `dt`, which must not pass the action's start, and writes the value.
    pub(super) fn advance(&mut self, dt: Time, values: &mut Values) -> Option<Completions> {
        let completions = match self.status {
            Status::Waiting if !self.paused => {
                self.time += dt;
                None
            }
            Status::Moving if !self.paused => self.travel(dt),
            _ => None,
        };
        self.write(values);
        if completions.is_some() && self.loop_mode == LoopMode::None {
            self.status = if self.held { Status::Holding } else { Status::Over };
        }
        completions
    }

    pub(super) fn write(&self, values: &mut Values) {
        if let Some(tween) = self.writing() {
            tween.write(self.id.instance.slot(), self.ease.apply(self.progress()), values);
        }
    }

    pub(super) fn describe(&self) -> ActionState {
        ActionState { time: self.position(), progress: self.progress() as f32, paused: self.paused }
    }

    fn is_writing(&self) -> bool {
        matches!(self.status, Status::Moving | Status::Holding)
    }

    fn rest_of_lap(&self) -> Time {
        let is_returning = self.loop_mode == LoopMode::PingPong && self.time >= self.duration;
        self.duration * (1 + i64::from(is_returning)) - self.time
    }

    fn travel(&mut self, dt: Time) -> Option<Completions> {
        let first = self.rest_of_lap();
        self.time += dt;
        if dt < first {
            return None;
        }
        let (time, duration) = (self.time.units(), self.duration.units());
        let later_laps = || (dt - first).units() / duration;
        let (time, later_laps) = match self.loop_mode {
            LoopMode::None => (duration, 0),
            LoopMode::Linear => (time % duration, later_laps()),
            LoopMode::PingPong => (time % (2 * duration), later_laps()),
        };
        self.time = Time::from_units(time);
        Some(Completions { first, count: 1 + later_laps as u64 })
    }

    fn position(&self) -> Time {
        self.time.min(self.duration * 2 - self.time)
    }

    fn progress(&self) -> f64 {
        match self.status {
            Status::Waiting => 0.0,
            _ if self.duration == Time::ZERO => 1.0,
            _ => self.position().units() as f64 / self.duration.units() as f64,
        }
    }
}

impl Tween {
    fn new(Goal { index, tag, kind, component, from, to }: Goal, values: &Values) -> Result<Self> {
        values.checked_index(index, tag, kind)?;
        if kind == ValueKind::SpriteFrame {
            return Err(refusal("is on a sprite frame, and those do not blend"));
        }
        if let Some(component) = component.filter(|&component| !kind.has_component(component)) {
            return Err(refusal(format!(
                "is on component {component}, and a {kind:?} has none such"
            )));
        }
        for (end, value) in [("start", from), ("end", Some(to))] {
            if let Some(fault) = value.and_then(|value| value_fault(kind, value)) {
                return Err(Error::BadValue(format!("the action's {end} value {fault}")));
            }
        }
        let spread = |row: Row| if component.is_some() { [row[0]; 4] } else { row };
        Ok(Self {
            from: spread(from.unwrap_or(to)),
            to: spread(to),
            property: index,
            components: component.map_or((1 << kind.components()) - 1, |component| 1 << component),
            from_current: from.is_none(),
        })
    }

    pub(super) fn has_component(&self, component: usize) -> bool {
        self.components >> component & 1 == 1
    }

    /// Reads the start value from the property, if that has yet to be done.
    fn capture_start_value(&mut self, slot: usize, values: &Values) {
        if std::mem::take(&mut self.from_current) {
            self.from = values.get(self.property as usize, slot);
        }
    }

    fn write(&self, slot: usize, share: f64, values: &mut Values) {
        let property = self.property as usize;
        let [from, to] = [self.from, self.to].map(|row| DVec4::from(row.map(f64::from)));
        let value = if share == 1.0 {
            to
        } else if values.kind(property) == ValueKind::Rotation {
            exact_slerp(DQuat::from_vec4(from), DQuat::from_vec4(to), share).into()
        } else {
            from + (to - from) * share
        };
        let (value, old) = (value.as_vec4(), values.get(property, slot));
        let pick = |index: usize| if self.has_component(index) { value[index] } else { old[index] };
        values.set(property, slot, std::array::from_fn(pick));
    }
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::BadValue(format!("the action {cause}"))
}
