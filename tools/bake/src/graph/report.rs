//! Collects everything that is wrong with a graph, so that its author hears it all at once.

use std::fmt::Display;
use std::ops::RangeInclusive;

use throng_formats::source::ordered::Unknown;

use crate::Diagnostic;
use throng_formats::unknown_name;

/// The most characters in an id or an event's name.
pub(super) const MAX_NAME: usize = 64;

#[derive(Default)]
pub(super) struct Report {
    pub(super) problems: Vec<Diagnostic>,
    pub(super) warnings: Vec<Diagnostic>,
}

impl Report {
    pub(super) fn problem(&mut self, place: impl Display, cause: impl Display) {
        self.problems.push(Diagnostic::new(place, cause));
    }

    pub(super) fn warning(&mut self, place: impl Display, cause: impl Display) {
        self.warnings.push(Diagnostic::new(place, cause));
    }

    pub(super) fn unknown_fields(&mut self, place: &str, unknown: &Unknown) {
        for field in unknown.keys() {
            self.warning(place, format!("the field {field:?} has no effect"));
        }
    }

    pub(super) fn id(&mut self, place: impl Display, id: &str) {
        let allowed = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
        if !(1..=MAX_NAME).contains(&id.chars().count()) || !id.chars().all(allowed) {
            self.problem(place, format!("{id:?} is not 1 to {MAX_NAME} letters, digits, - or _"));
        }
    }

    pub(super) fn at_most(&mut self, place: impl Display, count: usize, limit: usize) {
        if count > limit {
            self.problem(place, format!("there are {count}, and the limit is {limit}"));
        }
    }

    /// `value`, or if it is outside `range` a stand-in that lets checking go on.
    pub(super) fn within(
        &mut self,
        place: impl Display,
        value: f64,
        range: RangeInclusive<f64>,
    ) -> f64 {
        if !range.contains(&value) {
            self.problem(
                place,
                format!("{value:?} is outside {:?} to {:?}", range.start(), range.end()),
            );
        }
        value.clamp(*range.start(), *range.end())
    }

    /// A number for the runtime to compare with its parameters.
    pub(super) fn number(&mut self, place: impl Display, value: f64) -> f32 {
        self.within(place, value, -1e30..=1e30) as f32
    }

    /// The index of `name` among `known`.
    pub(super) fn find<'a>(
        &mut self,
        place: impl Display,
        kind: &str,
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<usize> {
        let found = known.clone().position(|other| other == name);
        if found.is_none() {
            self.problem(place, unknown_name(kind, name, known));
        }
        found
    }
}
