//! Carrying a change over from one spelling of a value to another.

use serde_json::Value;

/// Makes the change from `old` to `new` in `target`, which means the same as `old` but may be
/// written otherwise, as with a default spelt out. What the change does not touch stays as it is.
pub fn carry(old: &Value, new: &Value, target: &mut Value) {
    match (old, new, target) {
        _ if old == new => {}
        (Value::Object(old), Value::Object(new), Value::Object(target)) => {
            target.retain(|name, _| new.contains_key(name) || !old.contains_key(name));
            for (name, value) in new.iter().filter(|&(name, value)| old.get(name) != Some(value)) {
                let before = old.get(name).unwrap_or(&Value::Null);
                carry(before, value, target.entry(name).or_insert(Value::Null));
            }
        }
        (Value::Array(old), Value::Array(new), Value::Array(target))
            if old.len() == target.len() =>
        {
            // Items were added or taken out just before those that the lists end with.
            let same_end =
                old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
            let (old, new) = (&old[..old.len() - same_end], &new[..new.len() - same_end]);
            let paired = old.len().min(new.len());
            target.splice(paired..old.len(), new[paired..].iter().cloned());
            for ((old, new), target) in old.iter().zip(new).zip(target) {
                carry(old, new, target);
            }
        }
        (_, _, target) => *target = new.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_the_change_does_not_touch_keeps_its_spelling() {
        let old = json!([{"start": 1.0, "keys": [0.0, 2.0]}, {"start": 4.0}, {"start": 5.0}]);
        let new = json!([{"start": 1.0, "keys": [0.0, 1.5, 2.0], "lane": 1}, {"start": 5.0}]);
        let mut written =
            json!([{"keys": [0, 2], "start": 1, "duration": 0}, {"start": 4}, {"start": 5}]);
        carry(&old, &new, &mut written);
        let first = json!({"keys": [0, 1.5, 2], "start": 1, "duration": 0, "lane": 1});
        assert_eq!(written, json!([first, {"start": 5}]));
    }
}
