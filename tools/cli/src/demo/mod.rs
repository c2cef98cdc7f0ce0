//! The built-in character: a humanoid and its clips, made without any files.
//!
//! The character is animated on a control rig. Each action gives the `Controls` for a frame,
//! `posing` turns those into joint transforms, and `recording` keys the result.

mod attack;
mod controls;
mod gait;
mod idle;
mod jump;
mod posing;
mod recording;
mod rig;
mod shapes;
mod soldier;
#[cfg(test)]
mod tests;

use throng::Archive;
use throng_bake::model::Model;
use throng_bake::{Baker, GraphSource, RootAxes};

/// The joint that carries the character's travel, to be baked as root motion.
pub const ROOT_JOINT: &str = "root";

/// The state machine `demo`, which takes a `speed` in m/s and the triggers `jump` and `attack`.
pub const GRAPH: &str = include_str!("graph.json");

/// A humanoid 1.75 m tall, with Y up and facing +Z, and its clips `Idle`, `Walk`, `Run`, `Jump`
/// and `Attack`.
pub fn model() -> Model {
    let rig = rig::humanoid();
    let clips = vec![
        idle::clip(&rig),
        gait::WALK.clip(&rig),
        gait::RUN.clip(&rig),
        jump::clip(&rig),
        attack::clip(&rig),
    ];
    rig.with_clips(clips)
}

/// The character and its graph, baked like any other.
///
/// # Errors
/// None, unless the character itself is at fault.
pub fn archive() -> anyhow::Result<Archive> {
    bake(&model(), [GraphSource::parse(GRAPH)?])
}

/// The character with more clips, and the graph `soldier`: locomotion in two dimensions synced by
/// markers, a masked upper body, an additive aim and two one-shots.
///
/// # Errors
/// None, unless the character itself is at fault.
pub fn soldier() -> anyhow::Result<Archive> {
    bake(&soldier::equipped(), [GraphSource::parse(include_str!("soldier.json"))?])
}

/// Bakes graphs over a model whose [`ROOT_JOINT`] carries its travel.
///
/// # Errors
/// If the graphs do not fit the model, or it has no such joint.
pub fn bake(
    model: &Model,
    graphs: impl IntoIterator<Item = GraphSource>,
) -> anyhow::Result<Archive> {
    let baker = graphs.into_iter().fold(Baker::new(model), Baker::graph);
    Ok(Archive::from_bytes(&baker.root_motion(ROOT_JOINT, RootAxes::ALL).bake()?.bytes)?)
}
