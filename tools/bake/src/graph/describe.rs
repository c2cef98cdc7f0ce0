//! The descriptions of transitions, which archives store for traces.

use std::fmt::Display;

/// Describes a transition, such as `transitions[1]: jump -> move, when grounded and phase >= 0.9`.
pub(super) fn transition(place: impl Display, from: &str, to: &str, needs: &[String]) -> String {
    match needs {
        [] => format!("{place}: {from} -> {to}"),
        _ => format!("{place}: {from} -> {to}, when {}", needs.join(" and ")),
    }
}

pub(super) fn end_of(state: &str) -> String {
    format!("{state} ends")
}
