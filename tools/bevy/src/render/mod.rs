//! Drawing crowds.
//!
//! Bevy culls and batches characters as it does any mesh. The `culling` module weighs those that
//! are seen, and their `poses` go, by tier, into one `frame` for each crowd. That is sent to the
//! `gpu`, where the vertex shader of a `material` skins each `mesh`.

mod culling;
mod detail;
mod frame;
mod gpu;
mod material;
mod mesh;
mod poses;

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

pub use self::culling::CharacterMesh;
pub use self::detail::Detail;
pub use self::material::{CrowdMaterial, CrowdMaterialPlugin, Skinning};
pub use self::mesh::crowd_mesh;
pub use self::poses::Poses;
use crate::{Character, ThrongSystems};

/// Gives characters tiers by their size on screen, and poses those that are seen. It needs no GPU.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PosePlugin {}

impl Plugin for PosePlugin {
    fn build(&self, app: &mut App) {
        app.register_required_components::<Character, Visibility>()
            .configure_sets(
                PostUpdate,
                ThrongSystems::Pose
                    .after(ThrongSystems::Attach)
                    .after(TransformSystems::Propagate)
                    .after(VisibilitySystems::MarkNewlyHiddenEntitiesInvisible),
            )
            .add_systems(
                PostUpdate,
                (
                    (poses::prepare, culling::tag_meshes)
                        .chain()
                        .after(ThrongSystems::Attach)
                        .before(AssetEventSystems)
                        .before(VisibilitySystems::CalculateBounds)
                        .before(ThrongSystems::Pose),
                    (culling::measure_significance, poses::pose)
                        .chain()
                        .in_set(ThrongSystems::Pose),
                ),
            );
    }
}
