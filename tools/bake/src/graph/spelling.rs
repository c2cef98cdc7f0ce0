//! Telling a misspelt field from one that another editor added.

use throng_formats::{close_name, slip_for};

/// Fields that mean much the same in different objects, and so get written for one another.
const COUNTERPARTS: [[&str; 2]; 7] = [
    ["xfade", "duration"],
    ["expression", "conditions"],
    ["switch", "exit_time"],
    ["loop", "looping"],
    ["fade_in", "blend_in"],
    ["fade_out", "blend_out"],
    ["curve", "ease"],
];
/// The fewest letters that are taken for an abbreviation, as `cond` is.
const SHORTEST_ABBREVIATION: usize = 4;

/// Whose format an object is in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// Throng's own format, in which a field that merely resembles one of ours is meant for it.
    Own,
    /// The ordered machine, which other editors write too, adding fields such as `blend_mode`.
    Ordered,
}

/// The one of an object's `fields` that the unknown `name` is meant for, if any.
pub(super) fn meant_field<'a>(name: &str, fields: &[&'a str], dialect: Dialect) -> Option<&'a str> {
    let mut fields = fields.iter().copied();
    let is_counterpart = |field: &&str| {
        COUNTERPARTS.contains(&[name, field]) || COUNTERPARTS.contains(&[field, name])
    };
    let is_abbreviated =
        |field: &&str| name.len() >= SHORTEST_ABBREVIATION && field.starts_with(name);
    // Godot says `advance_condition` and `advance_expression`.
    (fields.clone().find(|&field| name.strip_prefix("advance_") == Some(field)))
        .or_else(|| slip_for(name, fields.clone()))
        .or_else(|| fields.clone().find(is_counterpart))
        .or_else(|| close_name(name, fields.clone()).filter(|_| dialect == Dialect::Own))
        .or_else(|| fields.find(is_abbreviated))
}
