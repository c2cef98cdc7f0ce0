//! Refusing a document from a later release, before its new fields are reported as mistakes.

use serde::Deserialize;
use serde_json::Value;
use throng_formats::source::{VERSION, as_whole};

use crate::Diagnostic;

/// Checks the version of a parsed document, or of the graph that it wraps.
pub(super) fn check(document: &Value) -> Result<(), Diagnostic> {
    let version = |object: &Value| as_whole(&object["throng_version"]);
    check_number(version(document).max(version(&document["value"])))
}

/// Checks the version of a document without keeping the rest. Text that is not a JSON object
/// passes, and is left for its own parser to refuse.
pub(super) fn check_text(text: &str) -> Result<(), Diagnostic> {
    #[derive(Deserialize)]
    struct Header {
        throng_version: Value,
    }

    let header = serde_json::from_str::<Header>(text).ok();
    check_number(header.and_then(|header| as_whole(&header.throng_version)))
}

fn check_number(version: Option<u64>) -> Result<(), Diagnostic> {
    let cause = match version {
        None | Some(1..=VERSION) => return Ok(()),
        Some(0) => "there is no version 0".into(),
        Some(newer) => {
            format!("it has version {newer}, from a newer Throng; this one reads up to {VERSION}")
        }
    };
    Err(Diagnostic::new("throng_version", cause))
}
