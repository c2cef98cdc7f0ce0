//! Drivers: what decides which clips an instance plays.

mod graph;
mod layers;
mod playback;
mod player;

pub(crate) use self::graph::{Cast, Order, Role, Target, Troupe};
pub use self::graph::{Graph, Montage, Parameter, ParameterInfo, ParameterType, StateInfo};
pub use self::layers::Layer;
pub(crate) use self::layers::{LayerState, Layers};
pub(crate) use self::playback::Playback;
pub(crate) use self::player::{Follow, MAX_QUEUED, MAX_SAMPLES, Player, Players, Seek, stretches};
pub use self::player::{Play, PlayerState};
