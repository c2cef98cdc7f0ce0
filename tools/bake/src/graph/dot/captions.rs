//! Lines that the captions of several kinds of node share. A setting that is absent gives "".

use serde::Serialize;
use serde_json::json;
use throng_formats::source::graph::{FilterRef, Operand, SyncBy};

pub(in crate::graph) fn fade(seconds: f64, inertial: bool, sync: Option<SyncBy>) -> String {
    let length = (seconds != 0.0).then(|| format!("{} s", seconds as f32));
    let parts =
        [length, inertial.then(|| "inertial".into()), sync.map(|by| format!("by {}", word(by)))];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

pub(in crate::graph) fn operand_field(field: &str, by: &Option<Operand>) -> String {
    by.as_ref().map(|by| format!("{field}: {}", operand(by))).unwrap_or_default()
}

pub(in crate::graph) fn operand(operand: &Operand) -> String {
    match operand {
        Operand::Constant(number) => number.to_string(),
        Operand::Parameter(name) => name.clone(),
    }
}

pub(in crate::graph) fn filter(filter: &Option<FilterRef>) -> String {
    match filter {
        Some(FilterRef::Name(name)) => format!("filter: {name}"),
        Some(FilterRef::Inline(_)) => "filtered".into(),
        None => String::new(),
    }
}

pub(in crate::graph) fn flag(is_set: bool, text: &str) -> String {
    if is_set { text.into() } else { String::new() }
}

/// An option, as JSON spells it.
pub(in crate::graph) fn word(option: impl Serialize) -> String {
    json!(option).as_str().unwrap_or_default().into()
}

/// Whether a transition interrupts a fade, silences its source and stops montages.
pub(in crate::graph) fn effects(flags: [bool; 3]) -> String {
    let all = std::iter::zip(flags, ["interrupts", "silences", "stops montages"]);
    Vec::from_iter(all.filter_map(|(is_set, word)| is_set.then_some(word))).join(", ")
}
