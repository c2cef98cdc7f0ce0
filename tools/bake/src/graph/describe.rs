//! Transitions, as people are told of them.

use std::fmt::Display;

use throng_formats::source::graph::{
    Condition, Op, OrderedTransition, SwitchMode, Transition, Value,
};

use super::given;

/// Such as `transitions[1]: jump -> move, when grounded and phase >= 0.9`.
pub(super) fn transition(place: impl Display, from: &str, to: &str, needs: &[String]) -> String {
    match needs {
        [] => format!("{place}: {from} -> {to}"),
        _ => format!("{place}: {from} -> {to}, when {}", needs.join(" and ")),
    }
}

pub(super) fn ending(state: &str) -> String {
    format!("{state} ends")
}

/// All that an ordered machine's transition waits for.
pub(super) fn needs_of_ordered(transition: &OrderedTransition) -> Vec<String> {
    let phase = transition.exit_time.map(|phase| format!("phase >= {}", phase as f32));
    transition.conditions.iter().map(condition).chain(phase).collect()
}

/// All that a routed machine's transition waits for, when it is not travelled.
pub(super) fn needs_of_routed(transition: &Transition) -> Vec<String> {
    let condition = given(&transition.condition).map(str::to_owned);
    let expression = given(&transition.expression).map(|text| format!("({})", text.trim()));
    let end = (transition.switch == SwitchMode::AtEnd).then(|| ending(&transition.from));
    [condition, expression, end].into_iter().flatten().collect()
}

#[deny(clippy::wildcard_enum_match_arm)]
fn condition(Condition { param, op, value }: &Condition) -> String {
    let symbol = match op {
        Op::True => return param.clone(),
        Op::False => return format!("not {param}"),
        Op::Greater => ">",
        Op::Less => "<",
        Op::GreaterOrEqual => ">=",
        Op::LessOrEqual => "<=",
        Op::Equal => "==",
        Op::NotEqual => "!=",
        _ => throng_formats::unlisted_variant(),
    };
    match value {
        Some(Value::Number(number)) => format!("{param} {symbol} {}", *number as f32),
        Some(Value::Bool(flag)) => format!("{param} {symbol} {flag}"),
        Some(Value::Pair(_)) | None => format!("{param} {symbol} 0"),
    }
}
