//! The plugins that a game adds, and the order of their systems.

use bevy::app::{AnimationSystems, PluginGroupBuilder};
use bevy::prelude::*;

use crate::{AnimationArchive, CharacterEvent, CrowdError, CrowdLoaded};
use crate::{asset, character, crowd, sockets, step, variety};

/// [`CrowdPlugin`], and with the `render` feature all that draws crowds in a `StandardMaterial`.
/// Add them after Bevy's own.
#[derive(Debug)]
pub struct ThrongPlugins;

impl PluginGroup for ThrongPlugins {
    fn build(self) -> PluginGroupBuilder {
        let plugins = PluginGroupBuilder::start::<Self>().add(CrowdPlugin::default());
        #[cfg(feature = "render")]
        let plugins = plugins
            .add(crate::PosePlugin::default())
            .add(crate::CrowdMaterialPlugin::<StandardMaterial>::default());
        plugins
    }
}

/// Loads archives and steps crowds, with their events, root motion and sockets. A server needs no
/// more.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_throng::CrowdPlugin;
/// App::new().add_plugins((MinimalPlugins, AssetPlugin::default(), CrowdPlugin::default())).update();
/// ```
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CrowdPlugin {}

/// The stages of a frame, in their order. All are in [`PostUpdate`], and all but the last come
/// before transforms are propagated.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ThrongSystems {
    /// Crowds load or reload, and new characters become [`Member`](crate::Member)s.
    Join,
    /// Each [`Parameter`](crate::Parameter) and [`Variety`](crate::Variety) that has changed is set.
    Steer,
    /// Crowds step, events are written, and root motion is applied.
    Advance,
    /// Each [`Socket`](crate::Socket) moves to its joint.
    Attach,
    /// The characters that a camera or a light sees get tiers and poses.
    Pose,
}

impl Plugin for CrowdPlugin {
    fn build(&self, app: &mut App) {
        use ThrongSystems::{Advance, Attach, Join, Steer};

        app.init_asset::<AnimationArchive>()
            .register_asset_loader(asset::ArchiveLoader)
            .add_message::<CharacterEvent>()
            .add_message::<CrowdError>()
            .add_message::<CrowdLoaded>()
            .add_observer(character::dismiss)
            .add_observer(character::set_active::<Add, false>)
            .add_observer(character::set_active::<Remove, true>)
            .add_observer(character::leave)
            .add_observer(character::shut_down_crowd)
            .configure_sets(
                PostUpdate,
                (Join, Steer, Advance, Attach)
                    .chain()
                    .in_set(AnimationSystems)
                    .before(TransformSystems::Propagate),
            )
            .add_systems(
                PostUpdate,
                (
                    (crowd::report_failed_loads, crowd::load, character::join).chain().in_set(Join),
                    variety::apply.in_set(Steer),
                    (step::advance, step::apply_root_motion).chain().in_set(Advance),
                    (sockets::gather, sockets::pose, sockets::place).chain().in_set(Attach),
                ),
            );
    }
}
