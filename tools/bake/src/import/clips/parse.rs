//! From bytes to a clip document, with a suggestion for any misspelt word.

use throng_formats::source::clips::Document;
use throng_formats::unknown_name;

use crate::{Diagnostic, text};

pub(crate) fn parse(bytes: &[u8]) -> Result<Document, Diagnostic> {
    let document: Document = text::parse_json(&text::decode(bytes)).map_err(with_suggestion)?;
    if document == (Document { schema: document.schema.clone(), ..Document::default() }) {
        return Err(Diagnostic::new("", "this is not glTF, and as a clip document it is empty"));
    }
    Ok(document)
}

pub(in crate::import) fn with_suggestion(problem: Diagnostic) -> Diagnostic {
    Diagnostic { cause: suggest(&problem.cause).unwrap_or(problem.cause), ..problem }
}

/// Serde gives the words that it would have accepted only in its message, between backticks.
fn suggest(message: &str) -> Option<String> {
    let (kind, rest) = message.strip_prefix("unknown ")?.split_once(" `")?;
    let (word, rest) = rest.rsplit_once("`, expected ")?;
    let (accepted, position) = rest.rsplit_once(" at line ")?;
    let kind = if kind == "variant" { "option" } else { kind };
    let unknown = unknown_name(kind, word, accepted.split('`').skip(1).step_by(2));
    Some(format!("{unknown} (expected {accepted}) at line {position}"))
}
