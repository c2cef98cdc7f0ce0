//! How finely a crowd is posed.

use bevy::prelude::*;
use throng::{Budget, TextureSettings};

use super::Poses;

/// Makes the [`Crowd`](crate::Crowd) on the same entity be posed, and sets its levels of detail.
/// Changing anything but the budget takes some milliseconds.
///
/// A crowd gets the default one with its first [`CharacterMesh`](super::CharacterMesh).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_throng::{Crowd, Detail, throng::Budget};
/// # fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
/// let detail = Detail::default().with_budget(Budget::Counts { near: 200, middle: 800 });
/// commands.spawn((Crowd::new(assets.load("hero.throng"), "hero"), detail.with_subset("body")));
/// # }
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Poses)]
#[non_exhaustive]
pub struct Detail {
    /// How many characters are near, and how many in the middle: 1,000 and 4,000 by default. All
    /// others that are seen are far.
    pub budget: Budget,
    /// Which of the archive's skins the meshes are bound to. The first by default.
    pub skin: usize,
    /// The archive's subset that the middle and far tiers show. All joints by default.
    pub subset: Option<String>,
    /// Whether the far tier uses records and a bone texture, even where a compute shader could pose it
    /// exactly. Those take no GPU memory for each character, but are rougher. Off by default.
    pub records: bool,
    /// The least frames a second of that bone texture: 30 by default.
    pub frame_rate: f32,
    /// The margin added to the crowd's bounds, for IK and meshes that the bake did not see: 0.25 by
    /// default.
    pub margin: f32,
}

impl Default for Detail {
    fn default() -> Self {
        Self {
            budget: Budget::Counts { near: 1000, middle: 4000 },
            skin: 0,
            subset: None,
            records: false,
            frame_rate: TextureSettings::default().rate,
            margin: 0.25,
        }
    }
}

impl Detail {
    /// Sets [`budget`](Self::budget).
    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Sets [`skin`](Self::skin).
    #[must_use]
    pub fn with_skin(self, skin: usize) -> Self {
        Self { skin, ..self }
    }

    /// Sets [`subset`](Self::subset).
    #[must_use]
    pub fn with_subset(self, subset: impl Into<String>) -> Self {
        Self { subset: Some(subset.into()), ..self }
    }

    /// Sets [`records`](Self::records).
    #[must_use]
    pub fn with_records(self, records: bool) -> Self {
        Self { records, ..self }
    }

    /// Sets [`frame_rate`](Self::frame_rate).
    #[must_use]
    pub fn with_frame_rate(self, frame_rate: f32) -> Self {
        Self { frame_rate, ..self }
    }

    /// Sets [`margin`](Self::margin).
    #[must_use]
    pub fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    pub(super) fn needs_same_rig(&self, other: &Self) -> bool {
        // Compare the bits, or a NaN would be tried again in every frame.
        let numbers = |detail: &Self| [detail.frame_rate, detail.margin].map(f32::to_bits);
        (self.skin, self.records) == (other.skin, other.records)
            && self.subset == other.subset
            && numbers(self) == numbers(other)
    }
}
