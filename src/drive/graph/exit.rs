//! What a game, a tool or a person is told about why a transition does not fire.

use std::fmt;

use throng_formats::Time;

use crate::ids::StateId;

/// A way out of the state that a machine is in. See [`Crowd::exits`](crate::Crowd::exits).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exit {
    /// The transition's index, for [`Graph::describe_transition`](crate::Graph::describe_transition).
    pub transition: usize,
    /// The state that it leaves.
    pub from: StateId,
    /// The state that it leads to.
    pub to: StateId,
    /// All that holds it back. With none, it fires in the next step.
    pub obstacles: Vec<Obstacle>,
}

/// One reason why an [`Exit`] does not fire. It displays as a short phrase.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Obstacle {
    /// A condition is false, or one of the parts that `and` joins in an expression.
    Condition {
        /// What must hold, such as `speed > 0.1`.
        test: String,
        /// The name and the value of each parameter in the test, as text.
        values: Vec<(String, String)>,
    },
    /// The state has yet to reach the exit time.
    ExitTime {
        /// The exit time, from 0 to 1.
        needed: f64,
        /// The state's phase.
        phase: f64,
    },
    /// The state has yet to end.
    End {
        /// The time until it does, at its clip's own speed. A loop never ends.
        remaining: Option<Time>,
    },
    /// A routed machine is in a fade, which this transition does not interrupt.
    Fading {
        /// The time until the fade is over.
        remaining: Time,
    },
    /// The game has halted the machine.
    Halted,
    /// The machine is following a route that goes another way.
    Travelling,
    /// Only a travel takes the transition.
    NeedsTravel,
    /// The transition qualifies, but so does one that is tried first.
    Outranked {
        /// The index of that transition.
        by: usize,
    },
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Condition { test, values } => {
                write!(f, "needs {test}")?;
                for (index, (name, value)) in values.iter().enumerate() {
                    write!(f, "{} {name} is {value}", if index == 0 { ", but" } else { " and" })?;
                }
                Ok(())
            }
            Self::ExitTime { needed, phase } => {
                write!(f, "needs the phase {needed}, but is at {phase:.3}")
            }
            Self::End { remaining: Some(time) } => {
                write!(f, "waits for the end, which is {:.3} s away", time.as_secs_f64())
            }
            Self::End { remaining: None } => {
                f.write_str("waits for the end of a state that never ends")
            }
            Self::Fading { remaining } => {
                write!(f, "waits for a fade, which has {:.3} s left", remaining.as_secs_f64())
            }
            Self::Halted => f.write_str("the machine is halted"),
            Self::Travelling => f.write_str("the machine is travelling another way"),
            Self::NeedsTravel => f.write_str("only a travel takes it"),
            Self::Outranked { .. } => f.write_str("another exit qualifies, and is tried first"),
        }
    }
}
