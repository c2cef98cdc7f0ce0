//! The id of a running action.

use super::instance::Instance;

/// One run of an [`Action`](crate::Action). A crowd never uses the same one twice, unless it is restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionId {
    pub(crate) instance: Instance,
    /// How many the crowd had been given before it.
    pub(crate) number: u64,
}

impl ActionId {
    /// As a number, to store beside the crowd's [save](crate::Crowd::save).
    pub fn to_bits(self) -> u128 {
        u128::from(self.number) << 64 | u128::from(self.instance.to_bits())
    }

    /// The id that [`to_bits`](Self::to_bits) gave this number for.
    pub fn from_bits(bits: u128) -> Self {
        Self { instance: Instance::from_bits(bits as u64), number: (bits >> 64) as u64 }
    }
}
