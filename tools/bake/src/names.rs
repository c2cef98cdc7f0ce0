//! The table of event and sound names, which events refer to by index.

use std::collections::BTreeSet;

use throng_formats::events::{Action, EventKey};

/// Sorted, and each name once.
pub(crate) struct Names(pub(crate) Vec<String>);

impl Names {
    pub(crate) fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Self(names.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect())
    }

    /// Stored keys for events whose names are in the table. Those at one time keep their order.
    pub(crate) fn keys<'a>(
        &self,
        events: impl Iterator<Item = (i64, &'a str, Action)>,
    ) -> Vec<EventKey> {
        let index = |name: &str| self.0.partition_point(|other| other.as_str() < name) as u32;
        let mut keys: Vec<_> =
            events.map(|(at, name, action)| EventKey { at, name: index(name), action }).collect();
        keys.sort_by_key(|key| key.at);
        keys
    }
}
