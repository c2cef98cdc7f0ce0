//! Reading files, and the JSON in them.

use std::borrow::Cow;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use crate::Diagnostic;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    std::fs::read(path)
        .map_err(|cause| Diagnostic::new("", format!("cannot be read: {cause}")).in_file(path))
}

/// UTF-8, or whatever a byte-order mark says.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Parses a whole JSON document. An error gives the path to the field, its line and its column.
pub(crate) fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T, Diagnostic> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut parser).map_err(|error| {
        let at_root = error.path().iter().all(|part| matches!(part, Segment::Unknown));
        let place = if at_root { String::new() } else { error.path().to_string() };
        Diagnostic::new(place, error.into_inner())
    })?;
    parser.end().map_err(|cause| Diagnostic::new("", cause))?;
    Ok(value)
}
