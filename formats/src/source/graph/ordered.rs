//! Ordered state machines.

use super::{SyncBy, Value};
use crate::ease::Ease;

document! {
    /// A state machine in which, each step, the first transition in the list that qualifies fires.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct OrderedMachine {
        /// The states. There must be at least one.
        pub states: Vec<OrderedState>,
        /// The transitions, in the order they are tried.
        #[serde(default)]
        pub transitions: Vec<OrderedTransition>,
        /// The id of the state to start in. Empty means the first.
        #[serde(default)]
        #[cfg_attr(test, schemars(extend("x-refers-to" = "state")))]
        pub initial: String,
    }

    /// One clip, or a line of clips blended in cyclic sync.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct OrderedState {
        /// The state's id, unique in the machine.
        #[cfg_attr(test, schemars(extend("x-declares" = "state")))]
        pub id: String,
        /// The clip, unless the state is a blend.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
        pub clip: Option<String>,
        /// The points of the blend, in any order.
        #[serde(default)]
        pub blend: Vec<BlendPoint>,
        /// The parameter that gives the position among the points.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "parameter")))]
        pub blend_param: Option<String>,
        /// What the clips of the blend have in common. Defaults to `phase`.
        pub sync: Option<SyncBy>,
        /// Whether the state starts again at its end. Defaults to true.
        pub looping: Option<bool>,
        /// The rate of play, from 0 to 10. Defaults to 1.
        pub speed: Option<f64>,
        /// A parameter that multiplies the rate.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "parameter")))]
        pub speed_param: Option<String>,
        /// Events that fire once for the state, however many clips it blends.
        #[serde(default)]
        pub events: Vec<StateEvent>,
    }

    /// A clip's place in a blend.
    pub struct BlendPoint {
        /// The clip's name.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "clip")))]
        pub clip: String,
        /// The position at which the clip plays alone.
        pub at: f64,
    }

    /// A method call at a phase of a state, with a sound if it names one.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct StateEvent {
        /// The method.
        pub name: String,
        /// The phase, from 0 to 1.
        pub time: f64,
        /// The sound.
        pub sound: Option<String>,
        /// The sound's volume. Defaults to 1.
        pub volume: Option<f64>,
    }

    /// A cross-fade between states, which another can interrupt.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct OrderedTransition {
        /// A state's id, or `*` (the default) for every state but `to`.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "state")))]
        pub from: Option<String>,
        /// A state's id.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "state")))]
        pub to: String,
        /// The conditions, which must all hold.
        #[serde(default)]
        pub conditions: Vec<Condition>,
        /// How long the fade takes, from 0 to 10. Defaults to 0.2.
        pub duration: Option<f64>,
        /// The phase, from 0 to 1, that the source must have reached.
        pub exit_time: Option<f64>,
        /// The weight of the destination through the fade.
        #[serde(default)]
        pub curve: Ease,
        /// Starts the destination in step with the source, and keeps it so through the fade.
        pub sync: Option<SyncBy>,
        /// Whether to inertialize: play only the destination, and ease the jump in the pose away.
        #[serde(default)]
        pub inertial: bool,
        /// Whether what fades out fires no more events, and has its spans ended.
        #[serde(default)]
        pub silence: bool,
        /// Whether the instance's montages fade out too.
        #[serde(default)]
        pub stop_montages: bool,
    }

    /// A test of one parameter.
    pub struct Condition {
        /// The parameter's name.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "parameter")))]
        pub param: String,
        /// The test.
        pub op: Op,
        /// What the parameter is compared with. Defaults to 0.
        pub value: Option<Value>,
    }

    /// How a condition tests its parameter.
    #[derive(Copy, Eq)]
    #[non_exhaustive]
    pub enum Op {
        /// The parameter is above the value.
        Greater,
        /// The parameter is below the value.
        Less,
        /// The parameter is at least the value.
        GreaterOrEqual,
        /// The parameter is at most the value.
        LessOrEqual,
        /// The parameter equals the value.
        Equal,
        /// The parameter differs from the value.
        NotEqual,
        /// The parameter is not zero.
        True,
        /// The parameter is zero.
        False,
    }
}
