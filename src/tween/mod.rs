//! Actions: tweens and timers that the game starts at run time, with nothing baked.
//!
//! An [`Action`] is a description. Starting it makes a [`running`] copy, which the crowd's
//! [`schedule`] keeps in a [`list`]. After the clips have written their values, the [`stepper`]
//! advances each instance's actions, and their [`reports`] become events.

mod list;
mod reports;
mod running;
mod saving;
mod schedule;
mod stepper;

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
/// An action can be started any number of times.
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
#[doc(alias = "tween", alias = "timer")]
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

/// The change that an action is to make to a property, before it is checked against a crowd.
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

    /// Sets the easing curve, which is linear by default.
    pub fn with_ease(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }

    /// Keeps writing the end value, over any clip's, until the action is stopped or replaced.
    pub fn held(self) -> Self {
        Self { held: true, ..self }
    }
}

impl Action<f32> {
    /// Takes one component of a vector from its current value to `to`, and leaves the others alone.
    /// Components count from 0 for x or red, to 3 for w or alpha.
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
    /// A timer, which writes nothing and only reports [completion](crate::ActionChange::Completed).
    pub fn timer(duration: Time) -> Self {
        Self::with_goal(None, duration)
    }
}

impl<T> Action<T> {
    /// Delays the start. Until then the action writes nothing.
    pub fn with_delay(self, delay: Time) -> Self {
        Self { delay, ..self }
    }

    /// Makes the action repeat, or go back and forth, until it is stopped.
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

/// How far an action has got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActionState {
    /// The time from zero to the duration, and back again in ping-pong. Negative during the delay.
    pub time: Time,
    /// The time as a share of the duration, from 0 to 1, before any ease.
    pub progress: f32,
    /// Whether the action is paused.
    pub paused: bool,
}
