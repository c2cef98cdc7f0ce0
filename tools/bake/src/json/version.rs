//! Knowing a document of a later release before anything else in it is found fault with.

use serde::Deserialize;
use serde_json::Value;
use throng_formats::source::{VERSION, as_whole};

use crate::Diagnostic;

#[derive(Deserialize)]
struct Heading {
    #[serde(default)]
    throng_version: Value,
    /// What a graph may be wrapped in.
    #[serde(default)]
    value: Value,
}

/// Text with no such heading passes, for its own parser to judge.
pub(super) fn check_version(text: &str) -> Result<(), Diagnostic> {
    let Ok(Heading { throng_version, value }) = serde_json::from_str(text) else { return Ok(()) };
    let cause = match as_whole(&throng_version).max(as_whole(&value["throng_version"])) {
        None | Some(1..=VERSION) => return Ok(()),
        Some(0) => "there is no version 0".into(),
        Some(newer) => {
            format!("it has version {newer}, from a newer Throng; this one reads up to {VERSION}")
        }
    };
    Err(Diagnostic::new("throng_version", cause))
}
