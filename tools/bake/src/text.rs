//! Reading files, and the one place where the bake and the command turn bytes into text.
//!
//! Text is UTF-8, unless a byte-order mark says UTF-16.

use std::borrow::Cow;
use std::path::Path;

use crate::Diagnostic;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    std::fs::read(path)
        .map_err(|cause| Diagnostic::new("", format!("cannot be read: {cause}")).in_file(path))
}

/// Reads and decodes a text file.
pub(crate) fn read(path: &Path) -> Result<String, Diagnostic> {
    decode(&read_file(path)?).map(Cow::into_owned).map_err(|problem| problem.in_file(path))
}

/// Decodes a document, in which every character matters.
///
/// # Errors
/// If any bytes are malformed. The error names their line.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Diagnostic> {
    let Decoded { text, is_malformed } = Decoded::new(bytes);
    if !is_malformed {
        return Ok(text);
    }
    let valid = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER));
    let place = format!("line {}", valid.count() + 1);
    Err(Diagnostic::new(place, "this is not UTF-8: save the file as that"))
}

/// Decodes a model, most of whose text is never used. Malformed bytes become U+FFFD.
pub(crate) fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    Decoded::new(bytes).text
}

struct Decoded<'a> {
    text: Cow<'a, str>,
    is_malformed: bool,
}

impl<'a> Decoded<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        Self { text, is_malformed }
    }
}
