//! What a reload or a load could not carry over.

use std::collections::BTreeMap;
use std::fmt;

/// Something that instances were using, and that the archive no longer has after a
/// [reload](crate::Crowd::reload) or a [load](crate::Crowd::load_losses), or has as another type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReloadLoss {
    /// `graph`, `node`, `state`, `transition to`, `route to`, `parameter`, `choice`, `clip`,
    /// `filter`, `property`, `proportion`, `mirror`, `key`, `name`, `joint` (of an override) or `IK of` (its last joint).
    pub kind: &'static str,
    /// The name or the path that it had in the old archive.
    pub name: String,
}

impl fmt::Display for ReloadLoss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} {:?} is gone", self.kind, self.name)
    }
}

/// The names of what a reload has lost, by kind and in order.
#[derive(Default)]
pub(crate) struct Losses(BTreeMap<&'static str, Vec<String>>);

impl Losses {
    /// Notes a loss. Allocates only for a new one, since a whole crowd may lose the same thing.
    pub(crate) fn add(&mut self, kind: &'static str, name: &str) {
        let names = self.0.entry(kind).or_default();
        if let Err(at) = names.binary_search_by(|other| other.as_str().cmp(name)) {
            names.insert(at, name.into());
        }
    }

    pub(crate) fn into_list(self) -> Vec<ReloadLoss> {
        let of_kind = |(kind, names): (_, Vec<_>)| {
            names.into_iter().map(move |name| ReloadLoss { kind, name })
        };
        self.0.into_iter().flat_map(of_kind).collect()
    }
}
