//! Sorting a crowd into tiers, and posing each.

use bevy::camera::primitives::Aabb;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use throng::{
    Budget, GpuLimits, Matrix3x4, Palette, PlayedBounds, Posing, Record, Selection, Tier, Tiers,
};

use super::Detail;
use super::far::{Far, Renderer};
use super::frame::{Frame, buffer_size};
use crate::crowd::Loaded;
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
    played: PlayedBounds,
    pub(super) far: Far,
    pub(super) frame: Frame,
    /// Each slot's significance: zero until it is seen in this frame.
    pub(super) significance: Vec<f32>,
    near: Palette,
    middle: Palette,
    pub(super) tiers: Tiers,
    /// Each slot's morph weights. Empty until a mesh needs them in this frame.
    pub(super) morph_weights: Vec<f32>,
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

    /// Whether the far tier is drawn from [records](Detail::records): by choice, or because the GPU has no
    /// compute shaders or too little room.
    pub fn uses_records(&self) -> bool {
        self.rig.as_ref().is_some_and(|rig| rig.far.bones().is_some())
    }

    /// How many characters a tier has. Those that are culled are not counted.
    pub fn count(&self, tier: Tier) -> usize {
        self.rig.as_ref().map_or(0, |rig| rig.tiers.instances(tier).len())
    }
}

impl Rig {
    fn new(
        runtime: &throng::Crowd,
        detail: &Detail,
        limits: Option<GpuLimits>,
    ) -> throng::Result<Self> {
        if !(detail.frame_rate > 0.0 && detail.frame_rate.is_finite()) {
            return Err(throng::Error::BadValue(format!(
                "a frame rate cannot be {}",
                detail.frame_rate
            )));
        }
        if !(0.0..f32::INFINITY).contains(&detail.margin) {
            return Err(throng::Error::BadValue(format!("a margin cannot be {}", detail.margin)));
        }
        let near = Palette::skin(runtime.archive(), detail.skin)?;
        let middle = match &detail.subset {
            Some(subset) => near.clone().with_subset(subset)?,
            None => near.clone(),
        };
        let far = Far::new(runtime.archive(), &middle, detail, limits)?;

        Ok(Self {
            revision: Revision::unique(),
            bounds: Aabb::default(),
            played: PlayedBounds::new(),
            frame: Frame::new(middle.stand_ins(), far.bones().map(|bones| bones.clips())),
            significance: Vec::new(),
            tiers: Tiers::new(detail.budget),
            morph_weights: Vec::new(),
            far,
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
        let far =
            if self.far.bones().is_some() { size_of::<Record>() } else { self.middle.stride() };
        self.frame.size_for(slots, palettes + (slots - near - middle) * far)
    }

    fn follow(&mut self, loaded: &Loaded, detail: &Detail) {
        let bounds = loaded.runtime.played_bounds(&mut self.played).grown(detail.margin);
        self.bounds =
            Aabb::from_min_max(bounds.min.to_array().into(), bounds.max.to_array().into());
        self.tiers.budget = detail.budget;
        self.morph_weights.clear();
        self.significance.clear();
        self.significance.resize(loaded.runtime.slot_count(), 0.0);
    }

    /// Whether its far tier has palettes, which could be more than the device binds.
    fn outgrows(&self, Renderer { limits, frames }: Renderer) -> bool {
        self.far.bones().is_none()
            && limits.is_none_or(|it| {
                buffer_size(self.largest_frame() as u64, frames) > it.binding_bytes
            })
    }

    fn palette(&self, tier: Tier) -> Option<&Palette> {
        match tier {
            Tier::Near => Some(&self.near),
            Tier::Middle => Some(&self.middle),
            Tier::Far | Tier::Culled => None,
        }
    }

    fn pose(&mut self, runtime: &mut throng::Crowd) -> throng::Result<()> {
        let Self { frame, tiers, significance, near, middle, far, .. } = self;
        significance.resize(runtime.slot_count(), 0.0);
        tiers.choose(runtime, significance)?;

        let start = Instant::now();
        frame.begin(runtime.slot_count());
        for (tier, palette) in [(Tier::Middle, &*middle), (Tier::Near, near)] {
            let instances = tiers.instances(tier);
            let palettes = frame.add_tier(tier, instances, palette.stride());
            runtime.pose(Posing::new(palette).of(Selection::Compacted(instances)), palettes)?;
        }
        let instances = tiers.instances(Tier::Far);
        match far {
            Far::Exact(_, samples) => {
                frame.leave_room(instances, middle.stride());
                runtime.samples(Selection::Compacted(instances), samples)?;
            }
            Far::Records(_) => {
                let records = frame.add_tier(Tier::Far, instances, size_of::<Record>());
                runtime
                    .records(Selection::Compacted(instances), bytemuck::cast_slice_mut(records))?;
            }
        }
        tiers.spent(start.elapsed());
        Ok(())
    }
}

pub(super) fn prepare(
    mut crowds: Query<(Entity, &Crowd, &Detail, &mut Poses)>,
    renderer: Res<Renderer>,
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
        let mut new_rig = |limits| {
            let rig = Rig::new(&loaded.runtime, detail, limits);
            rig.map_err(|error| errors.report(entity, crowd.error_text(error))).ok()
        };
        if !poses.tried.as_ref().is_some_and(is_current) {
            poses.rig = new_rig(renderer.limits);
            poses.tried = Some((loaded.revision, detail.clone()));
        }
        poses.rig.iter_mut().for_each(|rig| rig.follow(loaded, detail));
        if poses.rig.as_ref().is_some_and(|rig| rig.outgrows(*renderer)) {
            warn!(
                "{entity}: its far tier will use records, since the GPU cannot bind palettes for everyone"
            );
            poses.rig = new_rig(None);
            poses.rig.iter_mut().for_each(|rig| rig.follow(loaded, detail));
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
