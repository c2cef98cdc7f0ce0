//! Knowing a document of a later release before anything else in it is found fault with.

use serde::Deserialize;
use serde_json::Value;
use throng_formats::source::VERSION;

use crate::Diagnostic;

#[derive(Deserialize)]
struct Heading {
    throng_version: Option<u64>,
    /// What a graph may be wrapped in.
    #[serde(default)]
    value: Value,
}

/// Text with no such heading passes, for its own parser to judge.
pub(super) fn check_version(text: &str) -> Result<(), Diagnostic> {
    let Ok(Heading { throng_version, value }) = serde_json::from_str(text) else { return Ok(()) };
    let cause = match throng_version.max(value["throng_version"].as_u64()) {
        None | Some(1..=VERSION) => return Ok(()),
        Some(0) => "there is no version 0".into(),
        Some(newer) => {
            format!("it has version {newer}, from a newer Throng; this one reads up to {VERSION}")
        }
    };
    Err(Diagnostic::new("throng_version", cause))
}
