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
//!
//! The default feature `render` culls, poses and draws them. A server turns it off.

mod asset;
mod character;
mod crowd;
mod error;
mod events;
mod jobs;
mod parameters;
mod plugin;
#[cfg(feature = "render")]
mod render;
mod revision;
mod sockets;
mod step;
mod variety;

pub use asset::AnimationArchive;
pub use character::{Character, Characters, Member, StartPhase};
pub use crowd::{Crowd, CrowdLoaded};
pub use error::CrowdError;
pub use events::CharacterEvent;
pub use parameters::{Parameter, ParameterPlugin, ParameterValue};
pub use plugin::{CrowdPlugin, ThrongPlugins, ThrongSystems};
#[cfg(feature = "render")]
pub use render::{
    CharacterMesh, CrowdMaterial, CrowdMaterialPlugin, Detail, MorphSet, PosePlugin, Poses,
    Skinning, crowd_mesh,
};
pub use sockets::Socket;
pub use step::InPlace;
pub use throng;
pub use variety::Variety;
