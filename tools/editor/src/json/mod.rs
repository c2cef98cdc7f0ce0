//! The JSON values that the editor changes. Documents stay untyped, so a half-made one can be held,
//! and fields that the editor does not know are kept.

mod carry;
mod pointer;
pub mod schema;

use serde_json::Value;

pub use self::carry::carry;
pub use self::pointer::Pointer;

/// A number as a person would write it: to six decimal places, and with no point if it is whole.
pub fn number(value: f64) -> Value {
    let rounded = (value * 1e6).round() / 1e6;
    if rounded.fract() == 0.0 && rounded.abs() < 1e15 {
        (rounded as i64).into()
    } else if rounded.is_finite() {
        rounded.into()
    } else {
        0.into()
    }
}

/// The items of a list. Anything else has none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a string. Anything else is empty.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The two numbers of a list that has them.
pub fn pair(value: &Value) -> Option<[f32; 2]> {
    Some([value[0].as_f64()? as f32, value[1].as_f64()? as f32])
}

/// `wanted`, or if that is taken, the first free one of `wanted2`, `wanted3` and so on.
pub fn unique_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = wanted.trim_end_matches(|it: char| it.is_ascii_digit());
    let mut names =
        [wanted.to_owned()].into_iter().chain((2_u64..).map(|it| format!("{stem}{it}")));
    names.find(|name| !is_taken(name)).expect("there is no end of numbers")
}

/// Gives a field another name, in the same place among the rest.
pub fn rename_field(object: &mut Value, from: &str, to: &str) {
    let Some(fields) = object.as_object_mut() else { return };
    let place = fields.keys().position(|name| name == from);
    if let Some((place, value)) = place.zip(fields.shift_remove(from)) {
        fields.shift_remove(to);
        fields.shift_insert(place.min(fields.len()), to.to_owned(), value);
    }
}
