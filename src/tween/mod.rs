//! Actions: tweens and timers that the game starts at run time, with nothing baked.
//!
//! An [`Action`] is a description. Starting it makes a [`running`] copy, which the crowd's
//! [`schedule`] steps after the clips have written their values.

mod running;
mod saving;
mod schedule;

use std::marker::PhantomData;

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::ease::Ease;
use throng_formats::keys::Row;
use throng_formats::values::ValueKind;

pub(crate) use self::schedule::Schedule;
use crate::column::Value;
use crate::values::Property;

/// A timed change to a property, or a timer, for [`start_action`](crate::Crowd::start_action).
/// One can be started any number of times.
///
/// ```no_run
/// # use throng::{Action, Crowd, Ease, EaseFamily, Instance, Time, glam::Vec4};
/// # fn vanish(crowd: &mut Crowd, ghost: Instance) -> throng::Result<()> {
/// let colour = crowd.property::<Vec4>(".:modulate")?;
/// let fade = Action::component(colour, 3, 0.0, Time::from_millis(400));
/// crowd.start_action(ghost, &fade.with_ease(Ease::Out(EaseFamily::Quad)))?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Action<T> {
    /// `None` for a timer.
    goal: Option<Goal>,
    duration: Time,
    delay: Time,
    loop_mode: LoopMode,
    ease: Ease,
    held: bool,
    value: PhantomData<T>,
}

/// What an action is to do to a property, which has yet to be checked against a crowd.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Goal {
    index: u32,
    tag: u32,
    kind: ValueKind,
    component: Option<u8>,
    from: Option<Row>,
    to: Row,
}

impl Goal {
    fn new<T: Value>(Property { index, tag, .. }: Property<T>, to: Row) -> Self {
        Self { index, tag, kind: T::KIND, component: None, from: None, to }
    }
}

impl<T: Value> Action<T> {
    /// Takes a property from its current value to `to`, once and at a steady pace. A rotation
    /// turns the shorter way.
    pub fn new(property: Property<T>, to: T, duration: Time) -> Self {
        Self::with_goal(Some(Goal::new(property, to.to_row())), duration)
    }

    /// Starts from this value rather than the current one.
    pub fn starting_from(self, from: T) -> Self {
        Self { goal: self.goal.map(|goal| Goal { from: Some(from.to_row()), ..goal }), ..self }
    }

    /// Paces it.
    pub fn with_ease(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }

    /// Has it go on writing its end value, over any clip's, until it is stopped or replaced.
    pub fn held(self) -> Self {
        Self { held: true, ..self }
    }
}

impl Action<f32> {
    /// As [`new`](Self::new), for one component of a vector: from 0 for x or red, to 3 for w or
    /// alpha. The others are left alone.
    pub fn component<V: Value>(
        property: Property<V>,
        component: u8,
        to: f32,
        duration: Time,
    ) -> Self {
        let whole = Goal::new(property, [to, 0.0, 0.0, 0.0]);
        Self::with_goal(Some(Goal { component: Some(component), ..whole }), duration)
    }
}

impl Action<()> {
    /// Writes nothing, and only reports that it is [complete](ActionChange::Completed).
    pub fn timer(duration: Time) -> Self {
        Self::with_goal(None, duration)
    }
}

impl<T> Action<T> {
    /// Has it wait before it starts. Until then it writes nothing.
    pub fn with_delay(self, delay: Time) -> Self {
        Self { delay, ..self }
    }

    /// Has it repeat, or go back and forth, until it is stopped.
    pub fn with_loop_mode(self, loop_mode: LoopMode) -> Self {
        Self { loop_mode, ..self }
    }

    fn with_goal(goal: Option<Goal>, duration: Time) -> Self {
        Self {
            goal,
            duration,
            delay: Time::ZERO,
            loop_mode: LoopMode::None,
            ease: Ease::Linear,
            held: false,
            value: PhantomData,
        }
    }
}

/// Where an action is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActionState {
    /// From zero to its duration, and back again in ping-pong. Negative during its delay.
    pub time: Time,
    /// Its time as a share of its duration, from 0 to 1, before any ease.
    pub progress: f32,
    /// Whether it is paused.
    pub paused: bool,
}
