//! Named subsets of the joints, for posing distant instances more cheaply.

use std::collections::BTreeMap;

use throng_formats::skeleton::JointSubset;
use throng_formats::source::manifest::Subset;

use crate::model::Model;
use crate::{Diagnostic, Error, pattern};

/// The subsets as they are stored, sorted by name.
pub(crate) fn resolve(
    subsets: &BTreeMap<String, Subset>,
    model: &Model,
) -> Result<Vec<JointSubset>, Error> {
    let mut resolved = Vec::new();
    Error::check_all(subsets.iter().map(|(name, subset)| {
        resolved.push(JointSubset { name: name.clone(), joints: joints_of(name, subset, model)? });
        Ok(())
    }))?;
    Ok(resolved)
}

fn joints_of(name: &str, subset: &Subset, model: &Model) -> Result<Vec<u32>, Error> {
    let place = format!("subsets.{name}");
    let refuse = |cause: &str| Err(Diagnostic::new(&place, cause).into());
    if name.is_empty() {
        return refuse("a subset needs a name");
    }
    if subset.keep.is_empty() && subset.remove.is_empty() {
        return refuse("it names no joints to keep or to remove");
    }
    let mut wanted = pattern::joints(&subset.keep, &format!("{place}.keep"), model)?;
    if !subset.remove.is_empty() {
        let removed = pattern::branches(&subset.remove, &format!("{place}.remove"), model)?;
        wanted.iter_mut().zip(removed).for_each(|(wanted, removed)| *wanted |= !removed);
    }
    model.add_ancestors(&mut wanted);
    model.check_stand_ins(&wanted).map_err(|cause| Diagnostic::new(&place, cause))?;
    if !wanted.contains(&true) {
        return refuse("it leaves no joints");
    }
    Ok((0..).zip(wanted).filter_map(|(joint, wanted)| wanted.then_some(joint)).collect())
}
