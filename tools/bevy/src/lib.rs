//! [Throng](throng)'s crowds in Bevy: one entity for each character, and none for its joints.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_throng::{Character, Crowd, Parameter, ParameterPlugin, ThrongPlugins};
//!
//! #[derive(Component)]
//! struct Speed(f32);
//!
//! impl Parameter for Speed {
//!     const NAME: &str = "speed";
//!     type Value = f32;
//!
//!     fn value(&self) -> f32 {
//!         self.0
//!     }
//! }
//!
//! fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
//!     let crowd = commands.spawn(Crowd::new(assets.load("hero.throng"), "hero")).id();
//!     commands.spawn_batch((0..10_000).map(move |_| (Character(crowd), Speed(1.3))));
//! }
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, ThrongPlugins, ParameterPlugin::<Speed>::default()))
//!     .add_systems(Startup, spawn)
//!     .run();
//! ```

mod asset;
mod character;
mod crowd;
mod error;
mod events;
mod jobs;
mod parameters;
#[cfg(feature = "render")]
mod render;
mod revision;
mod sockets;
mod step;

use bevy::app::{AnimationSystems, PluginGroupBuilder};
use bevy::prelude::*;

pub use asset::AnimationArchive;
pub use character::{Character, Characters, Member, StartPhase};
pub use crowd::{Crowd, CrowdLoaded};
pub use error::CrowdError;
pub use events::CharacterEvent;
pub use parameters::{Parameter, ParameterPlugin, ParameterValue};
#[cfg(feature = "render")]
pub use render::{
    CharacterMesh, CrowdMaterial, CrowdMaterialPlugin, Detail, PosePlugin, Poses, Skinning,
    crowd_mesh,
};
pub use sockets::Socket;
pub use step::InPlace;
pub use throng;

/// [`CrowdPlugin`], and with the `render` feature all that draws crowds in a `StandardMaterial`.
/// Add them after Bevy's own.
pub struct ThrongPlugins;

impl PluginGroup for ThrongPlugins {
    fn build(self) -> PluginGroupBuilder {
        let plugins = PluginGroupBuilder::start::<Self>().add(CrowdPlugin);
        #[cfg(feature = "render")]
        let plugins =
            plugins.add(PosePlugin).add(CrowdMaterialPlugin::<StandardMaterial>::default());
        plugins
    }
}

/// Loads archives and steps crowds, with their events, root motion and sockets. A server needs no
/// more.
pub struct CrowdPlugin;

/// The stages of a frame, in their order. All are in [`PostUpdate`], and all but the last come
/// before transforms are propagated.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ThrongSystems {
    /// Crowds load or reload, and new characters become [`Member`]s.
    Join,
    /// Each [`Parameter`] that has changed is set.
    Steer,
    /// Crowds step, events are written, and root motion is applied.
    Advance,
    /// Each [`Socket`] moves to its joint.
    Attach,
    /// Those whom a camera or a light sees get tiers and poses.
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
            .add_observer(character::disband)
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
                    (step::advance, step::apply_root_motion).chain().in_set(Advance),
                    (sockets::gather, sockets::pose, sockets::place).chain().in_set(Attach),
                ),
            );
    }
}
