//! Drawing a population: one MultiMesh for each tier, skinned from one texture of poses.
//!
//! Near instances each have a pose there. Those of the other tiers share poses with their like, so the
//! texture grows far more slowly than the crowd.

mod batch;
mod material;
mod mesh;
mod poses;
mod standard;
mod view;

use anyhow::Result;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::prelude::*;
use throng::{Budget, Instance, PlayedBounds, Sharing, Tier, Tiers};

use self::batch::Batch;
use self::material::Materials;
use self::mesh::Surfaces;
use self::poses::Poses;
use self::view::{Body, View};
use crate::character::Character;
use crate::population::Population;

/// Each tier, and the least share of the mesh's triangles that it keeps.
const TIERS: [(Tier, f32); 3] = [(Tier::Near, 1.0), (Tier::Middle, 0.4), (Tier::Far, 0.1)];
/// For the middle and the far tier, how far a shared pose may be out: in seconds, and in weight.
const ROUNDING: [(f64, f32); 2] = [(1.0 / 60.0, 1.0 / 16.0), (1.0 / 20.0, 1.0 / 6.0)];

#[derive(Clone, Copy)]
pub struct Settings {
    pub near: usize,
    pub middle: usize,
    /// How far outside the view an instance is still drawn.
    pub margin: f32,
    pub shadows: ShadowCastingSetting,
    pub layers: u32,
}

pub struct Drawing {
    batches: [Batch; 3],
    poses: Poses,
    materials: Materials,
    tiers: Tiers,
    sharings: [Sharing; 2],
    bounds: PlayedBounds,
    significance: Vec<f32>,
    /// The instances whose poses are in the texture, in its order.
    posed: Vec<Instance>,
}

impl Drawing {
    /// Adds the MultiMeshes to a node, as children that are neither shown in the editor nor saved.
    pub fn new(
        character: &Character,
        node: &Gd<Node3D>,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let surfaces = Surfaces::of(character, warnings)?;
        let poses = Poses::new(surfaces.palette(&character.archive)?);
        let materials = Materials::new(&surfaces, poses.texture(), warnings);
        let sharing = |(seconds, weight)| Sharing::new(seconds, weight);
        Ok(Self {
            batches: TIERS.map(|(_, share)| Batch::new(&surfaces.mesh(share, &materials), node)),
            poses,
            materials,
            tiers: Tiers::new(Budget::Counts { near: 0, middle: 0 }),
            sharings: [sharing(ROUNDING[0])?, sharing(ROUNDING[1])?],
            bounds: PlayedBounds::new(),
            significance: Vec::new(),
            posed: Vec::new(),
        })
    }

    pub fn tier_counts(&self) -> [usize; 3] {
        TIERS.map(|(tier, _)| self.tiers.instances(tier).len())
    }

    /// Culls, chooses tiers, poses and uploads.
    pub fn update(
        &mut self,
        population: &mut Population,
        node: &Gd<Node3D>,
        settings: Settings,
    ) -> Result<()> {
        let Population { crowd, transforms, active, .. } = population;
        let (bounds, view) =
            (crowd.played_bounds(&mut self.bounds), View::of(node, settings.margin));
        self.significance.clear();
        self.significance.extend(transforms.iter().zip(&*active).map(|(transform, &is_active)| {
            if is_active { view.significance(Body::new(&bounds, transform)) } else { 0.0 }
        }));
        self.significance.resize(crowd.slot_count(), 0.0);
        self.tiers.budget = Budget::Counts { near: settings.near, middle: settings.middle };
        self.tiers.choose(crowd, &self.significance)?;

        self.posed.clear();
        for (index, ((tier, _), batch)) in TIERS.into_iter().zip(&mut self.batches).enumerate() {
            let (instances, first) = (self.tiers.instances(tier), self.posed.len() as u32);
            let placed = instances.iter().map(|instance| &transforms[instance.slot()]);
            if let Some(sharing) = index.checked_sub(1).map(|it| &mut self.sharings[it]) {
                crowd.share(instances, sharing)?;
                self.posed.extend(sharing.leaders());
                batch.fill(placed, sharing.groups().iter().map(|group| first + group), &bounds);
            } else {
                self.posed.extend(instances);
                batch.fill(placed, first.., &bounds);
            }
            batch.apply(settings);
        }
        let layout = self.poses.upload(crowd, &self.posed)?;
        self.materials.set_layout(layout);
        Ok(())
    }
}

/// How much room to have for what is `needed`. It grows by an eighth at least, and shrinks only by
/// much, so that it seldom changes.
fn room_for(needed: usize, room: usize) -> usize {
    if needed <= room && room <= needed + needed / 2 + 1 { room } else { needed + needed / 8 }
}
