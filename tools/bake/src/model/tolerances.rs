use std::collections::BTreeMap;

/// Where a clip may stray more or less than the bake's tolerance allows. Lengths are in metres.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tolerances {
    /// The tolerance for the whole clip, morph weights included.
    pub clip: Option<f64>,
    /// The tolerances of single joints, by index. They override `clip`.
    pub joints: BTreeMap<usize, f64>,
}

impl Tolerances {
    /// Every tolerance that is set.
    pub(crate) fn lengths(&self) -> impl Iterator<Item = f64> {
        self.joints.values().copied().chain(self.clip)
    }
}
