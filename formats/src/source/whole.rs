//! Counts and indices, which programs that keep every number as a float write as `2.0`.

use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use serde_json::Value;

/// The largest whole number up to which an `f64` holds them all.
const MAX_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// The number, if it is a whole one from zero up, however it is written.
pub fn as_whole(value: &Value) -> Option<u64> {
    let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..=MAX_EXACT).contains(number);
    value.as_u64().or_else(|| Some(value.as_f64().filter(is_whole)? as u64))
}

/// Reads a field that holds whole numbers, alone or in lists.
pub(super) fn whole<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    json: D,
) -> Result<T, D::Error> {
    let mut value = Value::deserialize(json)?;
    drop_points(&mut value);
    T::deserialize(value).map_err(D::Error::custom)
}

fn drop_points(value: &mut Value) {
    if let Some(whole) = as_whole(value) {
        *value = whole.into();
    }
    value.as_array_mut().into_iter().flatten().for_each(drop_points);
}
