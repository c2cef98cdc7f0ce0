//! Picking things by name, or by a pattern with `*` for any text and `?` for any one character.

use throng_formats::unknown_name;
use wildmatch::WildMatch;

use crate::model::Model;
use crate::{Diagnostic, Error};

/// The index of `name` among `known`.
pub(crate) fn find<'a>(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, String> {
    known.clone().position(|other| other == name).ok_or_else(|| unknown_name(kind, name, known))
}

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

/// Whether each of `names` fits any of the `patterns` listed at `place`.
pub(crate) fn selection<'a>(
    kind: &str,
    patterns: &[String],
    place: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<Vec<bool>, Error> {
    let mut selected = vec![false; names.clone().count()];
    Error::check_all(patterns.iter().enumerate().map(|(index, pattern)| {
        let found = select(kind, pattern, names.clone());
        let found = found.map_err(|cause| Diagnostic::new(format!("{place}[{index}]"), cause))?;
        found.into_iter().for_each(|index| selected[index] = true);
        Ok(())
    }))?;
    Ok(selected)
}

/// Whether each joint fits one of the patterns, by its name or its alias.
pub(crate) fn joints(patterns: &[String], place: &str, model: &Model) -> Result<Vec<bool>, Error> {
    let names = model
        .joints
        .iter()
        .flat_map(|joint| [&*joint.name, joint.alias.as_ref().unwrap_or(&joint.name)]);
    Ok(selection("joint", patterns, place, names)?.chunks(2).map(|it| it.contains(&true)).collect())
}

/// Whether each joint fits one of the patterns, or hangs from one that does.
pub(crate) fn branches(
    patterns: &[String],
    place: &str,
    model: &Model,
) -> Result<Vec<bool>, Error> {
    let mut selected = joints(patterns, place, model)?;
    for (index, joint) in model.joints.iter().enumerate() {
        selected[index] |= joint.parent.is_some_and(|parent| selected[parent]);
    }
    Ok(selected)
}
