//! Sorting a crowd into tiers, and posing each.

use bevy::camera::primitives::Aabb;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use throng::{
    BoneTexture, Budget, Instance, Matrix3x4, Palette, Posing, Record, Selection, TextureSettings,
    Tier, Tiers,
};

use super::Detail;
use super::frame::Frame;
use crate::error::Errors;
use crate::revision::Revision;
use crate::{Crowd, Member};

/// What the characters of the [`Crowd`] on the same entity were last drawn with.
#[derive(Component, Default)]
pub struct Poses {
    /// The archive revision and detail that were last tried, whether or not they worked.
    tried: Option<(Revision, Detail)>,
    pub(super) rig: Option<Rig>,
}

impl std::fmt::Debug for Poses {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Poses").finish_non_exhaustive()
    }
}

/// What a crowd needs for one archive and [`Detail`].
pub(super) struct Rig {
    pub(super) revision: Revision,
    pub(super) bounds: Aabb,
    /// The variations that the bounds allow for.
    body_variations: u128,
    pub(super) bones: BoneTexture,
    pub(super) frame: Frame,
    /// Each slot's significance: zero until it is seen in this frame.
    pub(super) significance: Vec<f32>,
    near: Palette,
    middle: Palette,
    tiers: Tiers,
}

impl Poses {
    /// A character's tier.
    pub fn tier(&self, member: Member) -> Tier {
        let found = self.rig.as_ref().and_then(|rig| rig.frame.of_slot(member.slot()));
        found.map_or(Tier::Culled, |(tier, _)| tier)
    }

    /// The skinning matrices, in model space, of a character that is near or in the middle.
    pub fn matrices(&self, member: Member) -> Option<&[Matrix3x4]> {
        let rig = self.rig.as_ref()?;
        let (tier, bytes) = rig.frame.of_slot(member.slot())?;
        let matrices = rig.palette(tier)?.len();
        Some(bytemuck::cast_slice(&bytes[..matrices * size_of::<Matrix3x4>()]))
    }

    /// How many characters a tier has. Those that are culled are not counted.
    pub fn count(&self, tier: Tier) -> usize {
        self.rig.as_ref().map_or(0, |rig| rig.tiers.instances(tier).len())
    }
}

impl Rig {
    fn new(runtime: &throng::Crowd, detail: &Detail) -> throng::Result<Self> {
        if !(0.0..f32::INFINITY).contains(&detail.margin) {
            return Err(throng::Error::BadValue(format!("a margin cannot be {}", detail.margin)));
        }
        let near = Palette::skin(runtime.archive(), detail.skin)?;
        let middle = match &detail.subset {
            Some(subset) => near.clone().with_subset(subset)?,
            None => near.clone(),
        };
        let settings = TextureSettings::default().with_rate(detail.frame_rate);
        let bones = BoneTexture::new(runtime.archive(), &middle, settings)?;

        Ok(Self {
            revision: Revision::unique(),
            bounds: bounds_of(runtime, detail),
            body_variations: 0,
            frame: Frame::new(middle.stand_ins(), bones.clips()),
            significance: Vec::new(),
            tiers: Tiers::new(detail.budget),
            bones,
            near,
            middle,
        })
    }

    /// The most bytes that this frame can take, whoever turns out to be seen.
    pub(super) fn largest_frame(&self) -> usize {
        let slots = self.significance.len();
        let (near, middle) = match self.tiers.budget {
            Budget::Counts { near, middle } => {
                (near.min(slots), middle.min(slots - near.min(slots)))
            }
            _ => (slots, 0),
        };
        let palettes = near * self.near.stride() + middle * self.middle.stride();
        self.frame.size_for(slots, palettes + (slots - near - middle) * size_of::<Record>())
    }

    fn palette(&self, tier: Tier) -> Option<&Palette> {
        match tier {
            Tier::Near => Some(&self.near),
            Tier::Middle => Some(&self.middle),
            Tier::Far | Tier::Culled => None,
        }
    }

    fn pose(&mut self, runtime: &mut throng::Crowd) -> throng::Result<()> {
        let Self { frame, tiers, significance, near, middle, .. } = self;
        significance.resize(runtime.slot_count(), 0.0);
        tiers.choose(runtime, significance)?;

        let start = Instant::now();
        frame.begin(runtime.slot_count());
        let far = tiers.instances(Tier::Far);
        let records = frame.add_tier(Tier::Far, slots(far), size_of::<Record>());
        runtime.records(Selection::Compacted(far), bytemuck::cast_slice_mut(records))?;
        for (tier, palette) in [(Tier::Middle, middle), (Tier::Near, near)] {
            let instances = tiers.instances(tier);
            let palettes = frame.add_tier(tier, slots(instances), palette.stride());
            runtime.pose(Posing::new(palette).of(Selection::Compacted(instances)), palettes)?;
        }
        tiers.spent(start.elapsed());
        Ok(())
    }
}

fn bounds_of(runtime: &throng::Crowd, detail: &Detail) -> Aabb {
    let bounds = runtime.bounds().grown(detail.margin);
    Aabb::from_min_max(bounds.min.to_array().into(), bounds.max.to_array().into())
}

fn slots(instances: &[Instance]) -> impl ExactSizeIterator<Item = usize> {
    instances.iter().map(|instance| instance.slot())
}

pub(super) fn prepare(
    mut crowds: Query<(Entity, &Crowd, &Detail, &mut Poses)>,
    mut errors: Errors,
) {
    for (entity, crowd, detail, mut poses) in &mut crowds {
        let Some(loaded) = &crowd.loaded else {
            *poses = Poses::default();
            continue;
        };
        let is_current = |(revision, tried): &(Revision, Detail)| {
            *revision == loaded.revision && tried.needs_same_rig(detail)
        };
        if !poses.tried.as_ref().is_some_and(is_current) {
            let rig = Rig::new(&loaded.runtime, detail);
            poses.rig = rig.map_err(|error| errors.report(entity, crowd.error_text(error))).ok();
            poses.tried = Some((loaded.revision, detail.clone()));
        }
        if let Some(rig) = &mut poses.rig {
            if std::mem::replace(&mut rig.body_variations, loaded.body_variations)
                != loaded.body_variations
            {
                rig.bounds = bounds_of(&loaded.runtime, detail);
            }
            rig.tiers.budget = detail.budget;
            rig.significance.clear();
            rig.significance.resize(loaded.runtime.slot_count(), 0.0);
        }
    }
}

pub(super) fn pose(mut crowds: Query<(Entity, &mut Crowd, &mut Poses)>, mut errors: Errors) {
    for (entity, mut crowd, mut poses) in &mut crowds {
        if let Some((rig, runtime)) = poses.rig.as_mut().zip(crowd.runtime_mut())
            && let Err(error) = rig.pose(runtime)
        {
            errors.report(entity, crowd.error_text(error));
        }
    }
}
