//! From JSON text to a value, with advice on the mistakes that people make in typing it.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;
use throng_formats::unknown_name;

use super::unique_keys::{StrictValue, UniqueKeys};
use super::version;
use crate::Diagnostic;

/// Parses a whole document. An error gives the path to the field, its line and its column.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Diagnostic> {
    if text.trim().is_empty() {
        return Err(Diagnostic::new("", "the file is empty"));
    }
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut parser).map_err(|error| {
        let at_root = error.path().iter().all(|part| matches!(part, Segment::Unknown));
        let place = if at_root { String::new() } else { error.path().to_string() };
        Diagnostic::new(place, explain(error.inner(), text))
    })?;
    parser.end().map_err(|error| Diagnostic::new("", explain(&error, text)))?;
    Ok(value)
}

/// Parses a graph file or a patch in one pass. Refuses a repeated key and a later version.
pub fn parse_value(text: &str) -> Result<Value, Diagnostic> {
    let StrictValue(document) = parse(text)?;
    version::check(&document)?;
    Ok(document)
}

/// Parses a clip document or a manifest. Refuses a repeated key and a later version.
///
/// These documents go straight from text to their types: a [`Value`] would take many times the
/// memory of a clip's keys, and would lose the line of a mistake.
pub fn parse_strictly<T: DeserializeOwned>(text: &str) -> Result<T, Diagnostic> {
    version::check_text(text)?;
    let value = parse(text)?;
    parse::<UniqueKeys>(text).map(|_| value)
}

fn explain(error: &serde_json::Error, text: &str) -> String {
    let message = error.to_string();
    match advice(error, text) {
        Some(advice) => format!("{message}: {advice}"),
        None => with_closest_word(&message).unwrap_or(message),
    }
}

/// Advice on a syntax error, judging by the text where parsing stopped.
fn advice(error: &serde_json::Error, text: &str) -> Option<&'static str> {
    let line = text.lines().nth(error.line().checked_sub(1)?).filter(|_| error.is_syntax())?;
    // The column counts bytes, up to and including the one that was refused.
    let (before, rest) = line.split_at(line.floor_char_boundary(error.column().checked_sub(1)?));
    let starts = |starts: &[&str]| starts.iter().any(|start| rest.starts_with(start));
    let has_decimal_comma = rest.starts_with(|next: char| next.is_ascii_digit())
        && before.strip_suffix(',').is_some_and(|it| it.ends_with(|it: char| it.is_ascii_digit()));
    [
        (before.ends_with('\\'), r"write a backslash as \\, or in a path as /"),
        (starts(&["//", "/*", "#"]), "JSON has no comments"),
        (starts(&["'", "“", "”", "„"]), "JSON puts text between straight double quotes"),
        (starts(&["NaN", "Infinity"]), "JSON has only finite numbers"),
        (starts(&["\0"]), "save the file as UTF-8"),
        (has_decimal_comma, "JSON has a decimal point, not a comma"),
    ]
    .into_iter()
    .find_map(|(applies, advice)| applies.then_some(advice))
}

/// Adds the closest accepted word to an "unknown field" or "unknown variant" message. Serde lists
/// those words only in the message, between backticks.
fn with_closest_word(message: &str) -> Option<String> {
    let (kind, rest) = message.strip_prefix("unknown ")?.split_once(" `")?;
    let (word, rest) = rest.rsplit_once("`, expected ")?;
    let (accepted, position) = rest.rsplit_once(" at line ")?;
    let kind = if kind == "variant" { "option" } else { kind };
    let unknown = unknown_name(kind, word, accepted.split('`').skip(1).step_by(2));
    Some(format!("{unknown} (expected {accepted}) at line {position}"))
}
