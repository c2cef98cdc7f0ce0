//! The error of opening or writing an archive.

use std::fmt;

/// Why some bytes are not a usable archive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError {
    /// The part of the archive at fault, such as `header` or `clip "Walk"`.
    pub place: String,
    /// What is wrong there.
    pub cause: String,
}

impl FormatError {
    pub(crate) fn new(place: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { place: place.to_string(), cause: cause.to_string() }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.cause)
    }
}

impl std::error::Error for FormatError {}
