//! What Godot gave for a scene, to hold an archive against.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::harness::{Scratch, items};

const TOLERANCE: f64 = 0.001;

#[derive(Deserialize)]
pub struct Case {
    pub input: String,
    args: Vec<String>,
    expect: Vec<Value>,
    #[serde(default)]
    clips: Map<String, Value>,
    pub needs_godot_for: Option<String>,
}

/// Whether `found` has all that `expected` has.
fn agrees(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Number(_), Value::Number(_)) => {
            found.as_f64().zip(expected.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= TOLERANCE)
        }
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| agrees(a, b))
        }
        (_, Value::Object(fields)) => fields.iter().all(|(name, it)| agrees(&found[name], it)),
        _ => found == expected,
    }
}

impl Case {
    /// Compares the archive `case.throng`.
    pub fn first_disagreement(&self, scratch: &Scratch) -> Option<String> {
        let args = Vec::from_iter(self.args.iter().map(String::as_str));
        let ticks = scratch.throng_with("trace case.throng --json --joints", &args).json_lines();
        let of_ticks = self.expect.iter().map(|expected| {
            (as_recorded(&ticks[expected["tick"].as_u64().unwrap() as usize - 1]), expected)
        });
        let contents = scratch.throng("inspect case.throng --json").json();
        let of_clips = self.clips.iter().map(|(name, expected)| {
            let found = items(&contents["clips"]).iter().find(|clip| clip["name"] == **name);
            (found.cloned().unwrap_or_default(), expected)
        });
        let (found, expected) = of_ticks.chain(of_clips).find(|(found, it)| !agrees(found, it))?;
        Some(format!("{}:\n{found}\nis not\n{expected}", self.input))
    }
}

fn as_recorded(tick: &Value) -> Value {
    let mut found = tick.clone();
    let calls = items(&tick["events"]).iter().filter(|event| event["kind"] == "method");
    found["events"] = calls.map(|call| call["name"].clone()).collect();
    let (whole, alone) = (&tick["values"]["Box:position"], &tick["values"]["Box:position:x"]);
    found["x"] = whole.get(0).unwrap_or(alone).clone();
    let joints = tick["joints"].as_object().into_iter().flatten();
    found["at"] = joints.map(|(name, it)| (name.clone(), json!([it[3], it[7], it[11]]))).collect();
    found
}
