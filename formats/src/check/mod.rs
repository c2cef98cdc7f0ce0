//! The checks that an archive's contents pass on opening, so that the runtime can trust every
//! index, order and limit in them. The work is in proportion to the size of the contents.

mod clips;
mod events;
mod gaits;
mod graphs;
mod machines;
mod nodes;
mod skeleton;
mod tables;
mod variety;

use std::collections::HashSet;
use std::fmt::Display;

use crate::container::SectionKind;
use crate::{Contents, FormatError};

/// The outcome of a check. An error's place starts empty, and each caller puts its own part in
/// front.
type Check = Result<(), FormatError>;

/// Checks contents whose key section has `key_bytes`. Each part is checked before those that index
/// it.
pub(crate) fn contents(contents: &Contents, key_bytes: usize) -> Check {
    within("skeleton", skeleton::check(&contents.skeleton))?;
    within(SectionKind::NAMES, tables::names(&contents.names))?;
    tables::properties(contents)?;
    within(SectionKind::FILTERS, tables::filters(contents))?;
    within(SectionKind::FILTER_NAMES, tables::filter_names(contents))?;
    within(SectionKind::SETUP, tables::setup(&contents.setup))?;
    clips::check(contents, key_bytes)?;
    graphs::check(contents)?;
    within(SectionKind::GAITS, gaits::check(contents))?;
    within(SectionKind::VARIETY, variety::check(contents))
}

fn require(holds: bool, cause: impl Display) -> Check {
    if holds { Ok(()) } else { Err(FormatError::new("", cause)) }
}

/// Requires that there are at most `limit` of `what`.
fn at_most(count: usize, limit: usize, what: &str) -> Check {
    require(count <= limit, format_args!("it has {count} {what}, and the limit is {limit}"))
}

/// Requires that `index` is one of a list of `len` items, each a `what`.
fn exists(index: impl Into<u64>, len: usize, what: &str) -> Check {
    let index = index.into();
    require(index < len as u64, format_args!("{what} {index} does not exist"))
}

/// Requires that keys rise, and so that none is repeated.
fn rising<K: PartialOrd>(keys: impl IntoIterator<Item = K>, what: &str) -> Check {
    let rise = keys.into_iter().is_sorted_by(|a, b| a < b);
    require(rise, format_args!("its {what} are repeated or out of order"))
}

/// Requires that no two of `what` have the same name.
fn unique<'a>(names: impl ExactSizeIterator<Item = &'a String>, what: &str) -> Check {
    let mut seen = HashSet::with_capacity(names.len());
    names.into_iter().try_for_each(|name| {
        require(seen.insert(name), format_args!("two {what} are called {name:?}"))
    })
}

/// Puts `place` in front of the place of an error.
fn within<T>(place: impl Display, outcome: Result<T, FormatError>) -> Result<T, FormatError> {
    outcome.map_err(|error| match error.place.as_str() {
        "" => FormatError::new(place, error.cause),
        inner => FormatError::new(format_args!("{place}, {inner}"), &error.cause),
    })
}

/// Places an error in the `kind` of thing that has this name.
fn named(kind: &str, name: &str, outcome: Check) -> Check {
    within(format_args!("{kind} {name:?}"), outcome)
}

/// Checks each item of a list, and places an error by the item's index.
fn numbered<T>(kind: &str, items: &[T], mut check: impl FnMut(usize, &T) -> Check) -> Check {
    let mut items = items.iter().enumerate();
    items.try_for_each(|(index, item)| within(format_args!("{kind} {index}"), check(index, item)))
}
