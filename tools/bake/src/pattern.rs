//! Picking things by name, with `*` for any text and `?` for any one character.

use throng_formats::unknown_name;
use wildmatch::WildMatch;

/// Whether a name fits any of the patterns.
pub(crate) fn fits_any(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| WildMatch::new(pattern).matches(name))
}

/// The indices of the names that fit. A pattern that fits none is taken for a mistake.
pub(crate) fn select<'a>(
    kind: &str,
    pattern: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<Vec<usize>, String> {
    let wildcard = WildMatch::new(pattern);
    let fitting = names.clone().enumerate().filter(|(_, name)| wildcard.matches(name));
    let indices: Vec<usize> = fitting.map(|(index, _)| index).collect();
    if indices.is_empty() { Err(unknown_name(kind, pattern, names)) } else { Ok(indices) }
}
