//! Drawing crowds.
//!
//! Bevy culls and batches characters as it does any mesh. The `culling` module weighs those that
//! are seen, and their `poses` go, by tier, into one `frame` for each crowd. That is sent to the
//! `gpu`, where a `compute` shader poses the `far` tier, and the vertex shader of a `material` applies
//! `morphs` and skins each `mesh`.

mod compute;
mod culling;
mod detail;
mod far;
mod frame;
mod gpu;
mod material;
mod mesh;
mod morphs;
mod poses;

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

pub use self::culling::CharacterMesh;
pub use self::detail::Detail;
pub use self::material::{CrowdMaterial, CrowdMaterialPlugin, Skinning};
pub use self::mesh::crowd_mesh;
pub use self::morphs::MorphSet;
pub use self::poses::Poses;
use crate::{Character, ThrongSystems};

/// Gives characters tiers by their size on screen, and poses those that are seen. It needs no GPU.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_throng::{CrowdPlugin, PosePlugin};
/// let plugins = (CrowdPlugin::default(), PosePlugin::default());
/// App::new().add_plugins((MinimalPlugins, AssetPlugin::default(), plugins)).update();
/// ```
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PosePlugin {}

impl Plugin for PosePlugin {
    fn build(&self, app: &mut App) {
        app.register_required_components::<Character, Visibility>()
            .init_resource::<far::Renderer>()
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
                    morphs::attach.after(AssetEventSystems).before(ThrongSystems::Pose),
                    (culling::measure_significance, poses::pose, morphs::weigh)
                        .chain()
                        .in_set(ThrongSystems::Pose),
                ),
            );
    }
}
