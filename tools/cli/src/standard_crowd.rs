//! The workload on which Throng is compared with other libraries.
//!
//! Every instance blends a few looping clips, drawn at random with random phases and weights. A
//! frame advances them by 1/60 s and writes a skinning matrix for every joint of every instance.

use anyhow::{Result, ensure};
use glam::{Mat4, Vec4};
use throng::{Archive, ClipInfo, Crowd, Layer, LoopMode, Matrix3x4, Palette, PoseBuffer, Time};

/// One layer of one instance.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    /// An index into the [`usable_clips`].
    pub clip: usize,
    /// The starting phase, from 0 to 1.
    pub phase: f32,
    /// The blend weight. An instance's weights sum to one.
    pub weight: f32,
}

/// The clips that take part, sorted by name: those that are not poses, nor under 0.3 s.
pub fn usable_clips(archive: &Archive) -> Vec<ClipInfo<'_>> {
    let shortest = Time::from_millis(300);
    archive.clips().filter(|clip| !clip.name.contains("Pose") && clip.length >= shortest).collect()
}

/// The layers of each instance. Any library can repeat the draw: it is xorshift32.
pub fn draw(clips: usize, instances: usize, layers: usize) -> Vec<Vec<Draw>> {
    draws(clips, layers).take(instances).collect()
}

/// The layers of one instance after another.
fn draws(clips: usize, layers: usize) -> impl Iterator<Item = Vec<Draw>> {
    let mut state = 0x9E37_79B9_u32;
    let mut next = move || {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        state
    };
    let unit = |bits: u32| (bits >> 8) as f32 / (1 << 24) as f32;
    std::iter::repeat_with(move || {
        let layer = |_| Draw {
            clip: next() as usize % clips,
            phase: unit(next()),
            weight: 0.1 + unit(next()),
        };
        let draws: Vec<_> = (0..layers).map(layer).collect();
        let total: f32 = draws.iter().map(|draw| draw.weight).sum();
        draws.into_iter().map(|draw| Draw { weight: draw.weight / total, ..draw }).collect()
    })
}

/// The standard crowd on Throng, and the memory it is posed into.
pub struct StandardCrowd {
    /// The crowd, exposed so that its backend and threads can be chosen.
    pub crowd: Crowd,
    /// The skinning matrices, exposed so that writing them alone can be timed.
    pub output: PoseBuffer,
    palette: Palette,
}

impl StandardCrowd {
    /// The memory that the instances and their poses take.
    pub fn bytes(archive: &Archive, instances: usize, layers: u8) -> usize {
        let poses = Palette::model_space(archive).stride().saturating_mul(instances);
        Crowd::with_layers(archive, layers).bytes_to_spawn(instances).saturating_add(poses)
    }

    /// Spawns the crowd.
    ///
    /// # Errors
    /// If the archive has no joints or no usable clip, or memory runs out.
    pub fn new(archive: &Archive, instances: usize, layers: u8) -> Result<Self> {
        let clips = usable_clips(archive);
        ensure!(!clips.is_empty(), "no clip lasts 0.3 s or more without \"Pose\" in its name");
        ensure!(archive.joints().len() > 0, "there are no joints to pose");

        let mut crowd = Crowd::with_layers(archive, layers);
        crowd.try_reserve(instances)?;
        for draws in draws(clips.len(), layers.into()).take(instances) {
            let layer = |draw: &Draw| {
                let clip = &clips[draw.clip];
                let time =
                    Time::from_units((f64::from(draw.phase) * clip.length.units() as f64) as i64);
                Layer::new(clip.id)
                    .at(time)
                    .with_weight(draw.weight)
                    .with_loop_mode(LoopMode::Linear)
            };
            let instance = crowd.spawn();
            crowd.set_layers(instance, &draws.iter().map(layer).collect::<Vec<_>>())?;
        }
        let palette = bound_at_rest(archive)?;
        Ok(Self { output: palette.try_buffer(instances)?, crowd, palette })
    }

    /// Runs one frame.
    ///
    /// # Errors
    /// If `output` was replaced by a smaller buffer.
    pub fn frame(&mut self) -> throng::Result<()> {
        self.crowd.advance_with(Time::TICK, |_, _| {})?;
        self.crowd.pose(&self.palette, &mut self.output)
    }

    /// The mean, over all matrices, of the summed magnitudes of their twelve numbers.
    pub fn check(&self) -> f64 {
        // The padding is zeros.
        let numbers = self.output.iter();
        let matrices = self.crowd.slot_count() * self.palette.len();
        numbers.map(|number| f64::from(number.abs())).sum::<f64>() / matrices.max(1) as f64
    }
}

/// A stored matrix as glam's.
pub fn to_mat4(matrix: &Matrix3x4) -> Mat4 {
    let row = |index: usize| Vec4::from_slice(&matrix[4 * index..]);
    Mat4::from_cols(row(0), row(1), row(2), Vec4::W).transpose()
}

/// Every joint, with the inverse of its rest pose as its inverse bind.
fn bound_at_rest(archive: &Archive) -> throng::Result<Palette> {
    let model_space = Palette::model_space(archive);
    let (mut crowd, mut rest) = (Crowd::with_layers(archive, 1), model_space.buffer(1));
    crowd.spawn();
    crowd.pose(&model_space, &mut rest)?;
    let inverse = |matrix| to_mat4(matrix).try_inverse().unwrap_or(Mat4::IDENTITY);
    Palette::new(archive, model_space.matrices(&rest, 0)?.iter().map(inverse).enumerate())
}
