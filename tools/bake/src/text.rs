//! Reading files, and turning their bytes into text.

use std::borrow::Cow;
use std::path::Path;

use crate::Diagnostic;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    std::fs::read(path)
        .map_err(|cause| Diagnostic::new("", format!("cannot be read: {cause}")).in_file(path))
}

pub(crate) fn read_exactly(path: &Path) -> Result<String, Diagnostic> {
    decode_exactly(&read_file(path)?).map(Cow::into_owned).map_err(|problem| problem.in_file(path))
}

/// UTF-8, or whatever a byte-order mark says. What is not that becomes U+FFFD, which suits a
/// model: most of its text is never used.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// As [`decode`], for a file that must lose nothing.
pub(crate) fn decode_exactly(bytes: &[u8]) -> Result<Cow<'_, str>, Diagnostic> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }
    let sound = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER));
    let place = format!("line {}", sound.count() + 1);
    Err(Diagnostic::new(place, "this is not UTF-8: save the file as that"))
}
