//! Reads the filters that a manifest gives its archive, with the syntax and checks of a graph's.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::report::Report;
use super::{Filter, compile, schema_check};
use crate::json::Place;
use crate::model::Model;
use crate::{Diagnostic, Error};

/// Reads a manifest's `filters`, and checks that `model` has all that they name.
pub(crate) fn read_filters(
    written: &BTreeMap<String, Value>,
    model: &Model,
) -> Result<BTreeMap<String, Filter>, Error> {
    let mut filters = BTreeMap::new();
    Error::check_all(written.iter().map(|(name, json)| {
        filters.insert(name.clone(), read(json, &Place::default().field("filters").field(name))?);
        Ok(())
    }))?;
    if !filters.is_empty() {
        compile::check_all(&[], &filters, Some(model))?;
    }
    Ok(filters)
}

fn read(json: &Value, place: &Place) -> Result<Filter, Error> {
    let mut report = Report::default();
    schema_check::check_filter(json, place, &mut report);
    Error::check(report.problems.into_iter().map(Diagnostic::from).collect())?;
    Ok(Filter::deserialize(json).map_err(|cause| Diagnostic::new(place, cause))?)
}
