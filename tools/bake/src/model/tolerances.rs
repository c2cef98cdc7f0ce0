use std::collections::BTreeMap;

/// Where a clip may stray more or less than the bake's tolerance allows. Lengths are in metres.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tolerances {
    /// For the whole clip, morph weights included.
    pub clip: Option<f64>,
    /// For the joints with these indices, whatever `clip` is.
    pub joints: BTreeMap<usize, f64>,
}

impl Tolerances {
    /// Every length given.
    pub(crate) fn lengths(&self) -> impl Iterator<Item = f64> {
        self.joints.values().copied().chain(self.clip)
    }
}
