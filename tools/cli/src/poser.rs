//! Single poses, through the same kernels as a crowd's.

use serde_json::{Map, Value};
use throng::{
    Archive, Backend, ClipId, Crowd, Layer, LoopMode, Matrix3x4, Palette, Result, RootPose,
    Selection, Threads, Time,
};

use crate::values;

pub struct Poser {
    crowd: Crowd,
    palette: Palette,
}

pub struct Pose {
    /// Each joint's transform in model space.
    pub joints: Vec<Matrix3x4>,
    pub morph_weights: Vec<f32>,
    pub root: RootPose,
    /// The values of the tracks, by path.
    pub values: Map<String, Value>,
}

impl Poser {
    pub fn new(archive: &Archive, backend: Backend) -> Result<Self> {
        let mut crowd = Crowd::with_layers(archive, 1);
        crowd.set_backend(backend)?;
        crowd.set_threads(Threads::Caller);
        Ok(Self { crowd, palette: Palette::model_space(archive) })
    }

    /// Poses a clip at a time, which is clamped. With no clip, gives the rest pose.
    pub fn pose(&mut self, clip: Option<ClipId>, time: Time) -> Result<Pose> {
        let layer = clip.map(|clip| Layer::new(clip).at(time).with_loop_mode(LoopMode::None));
        let instance = self.crowd.spawn();
        self.crowd.set_layers(instance, layer.as_slice())?;
        self.crowd.advance_with(Time::ZERO, |_, _| {})?;

        let joints = pose_one(&mut self.crowd, &self.palette)?;
        let mut morph_weights = vec![0.0; self.crowd.archive().morph_target_count()];
        self.crowd.morph_weights(Selection::All, &mut morph_weights)?;
        let root = self.crowd.root_pose(instance)?;
        let values = values::by_track(&self.crowd, instance)?;
        self.crowd.despawn(instance)?;
        Ok(Pose { joints, morph_weights, root, values })
    }
}

/// Poses a crowd that has one instance, and returns that instance's matrices.
pub fn pose_one(crowd: &mut Crowd, palette: &Palette) -> Result<Vec<Matrix3x4>> {
    let mut buffer = palette.buffer(1);
    crowd.pose(palette, &mut buffer)?;
    Ok(palette.matrices(&buffer, 0)?.to_vec())
}
