//! The standard crowd on ozz-animation-rs.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use glam::Mat4;
use ozz_animation_rs::{
    Animation, BlendingContext, BlendingJob, BlendingLayer, LocalToModelJobRef, SamplingContext,
    SamplingJobRef, Skeleton, SoaTransform,
};
use throng_cli::standard_crowd::Draw;

const FRAME_SECONDS: f32 = 1.0 / 60.0;
const SHORTEST_CLIP_SECONDS: f32 = 0.3;

/// A skeleton and the clips that the standard crowd plays on it.
pub struct Rig {
    skeleton: Rc<Skeleton>,
    inverse_binds: Vec<Mat4>,
    names: Vec<String>,
    clips: Vec<Animation>,
}

impl Rig {
    /// Reads `skeleton.ozz` and `clips/*.ozz`, leaving out poses and very short clips.
    pub fn load(dir: &Path) -> Result<Self> {
        let path = dir.join("skeleton.ozz");
        let skeleton =
            Skeleton::from_path(&path).with_context(|| format!("reading {}", path.display()))?;

        let dir = dir.join("clips");
        let mut clips = Vec::new();
        for entry in dir.read_dir().with_context(|| format!("listing {}", dir.display()))? {
            let path = entry?.path();
            let file_name = path.file_name().and_then(|name| name.to_str());
            let Some(name) = file_name.and_then(|name| name.strip_suffix(".ozz")) else { continue };
            let clip = Animation::from_path(&path)
                .with_context(|| format!("reading {}", path.display()))?;
            ensure!(
                clip.num_tracks() == skeleton.num_joints(),
                "{} was made for another skeleton",
                path.display()
            );
            if !name.contains("Pose") && clip.duration() >= SHORTEST_CLIP_SECONDS {
                clips.push((name.to_owned(), clip));
            }
        }
        ensure!(!clips.is_empty(), "no usable clips in {}", dir.display());
        clips.sort_by(|a, b| a.0.cmp(&b.0));
        let (names, clips) = clips.into_iter().unzip();

        // An ozz skeleton carries no bind pose, so the rest pose stands in for it.
        let mut rest = vec![Mat4::IDENTITY; skeleton.num_joints()];
        local_to_model(&skeleton, skeleton.joint_rest_poses(), &mut rest);
        let inverse_binds = rest.iter().map(Mat4::inverse).collect();

        Ok(Self { skeleton: Rc::new(skeleton), inverse_binds, names, clips })
    }

    /// The usable clips, sorted bytewise. A layer's clip is an index into this list.
    pub fn clip_names(&self) -> &[String] {
        &self.names
    }
}

struct Layer {
    clip: usize,
    phase: f32,
    step: f32,
    weight: f32,
    /// Caches the keys around `phase`. Sharing it would make every sample a seek.
    context: SamplingContext,
}

struct Instance {
    /// Position in the output, which keeps the caller's order.
    slot: usize,
    layers: Vec<Layer>,
}

/// The blending job owns its layer list. Lending it plain slices would mean a new list, and so an
/// allocation, for every instance.
type Pose = Rc<RefCell<Vec<SoaTransform>>>;

/// A crowd whose instances each blend their own clips at their own phases.
pub struct OzzCrowd {
    rig: Rig,
    instances: Vec<Instance>,
    // The job's layers, `blended` and `models` serve every instance, so they stay in cache.
    blend: BlendingJob<Rc<Skeleton>, Pose, Pose>,
    blended: Pose,
    models: Vec<Mat4>,
    /// Row-major 3x4 skinning matrices, instance after instance.
    matrices: Vec<[f32; 12]>,
}

impl OzzCrowd {
    /// Spawns an instance for each list of layers.
    ///
    /// # Panics
    /// If a clip is not an index into [`Rig::clip_names`].
    pub fn new(rig: Rig, layers: &[Vec<Draw>]) -> Self {
        let joints = rig.skeleton.num_joints();

        // Neighbours that play the same clips find the keys in cache. Sorting before the contexts
        // are allocated also lays them out in the order they are visited.
        let mut order: Vec<usize> = (0..layers.len()).collect();
        order.sort_by_cached_key(|&i| layers[i].iter().map(|draw| draw.clip).collect::<Vec<_>>());
        let new_layer = |&Draw { clip, phase, weight }: &Draw| Layer {
            clip,
            phase,
            step: FRAME_SECONDS / rig.clips[clip].duration(),
            weight,
            context: SamplingContext::new(joints),
        };
        let instances = order
            .into_iter()
            .map(|slot| Instance { slot, layers: layers[slot].iter().map(new_layer).collect() })
            .collect();

        let new_pose = || Rc::new(RefCell::new(rig.skeleton.joint_rest_poses().to_vec()));
        let blended = new_pose();
        let most_layers = layers.iter().map(Vec::len).max().unwrap_or(0);
        let mut blend = BlendingJob::default();
        blend.set_skeleton(rig.skeleton.clone());
        blend.set_output(blended.clone());
        blend.layers_mut().resize_with(most_layers, || BlendingLayer::new(new_pose()));
        blend.set_context(BlendingContext::new(rig.skeleton.num_soa_joints()));

        Self {
            rig,
            instances,
            blend,
            blended,
            models: vec![Mat4::IDENTITY; joints],
            matrices: vec![[0.0; 12]; layers.len() * joints],
        }
    }

    /// Advances every layer by 1/60 s, then writes every instance's skinning matrices.
    pub fn frame(&mut self) {
        let joints = self.models.len();
        for instance in &mut self.instances {
            let (used, unused) = self.blend.layers_mut().split_at_mut(instance.layers.len());
            for (layer, input) in instance.layers.iter_mut().zip(used) {
                layer.phase = (layer.phase + layer.step).fract();
                input.weight = layer.weight;

                let mut locals = input.transform.borrow_mut();
                let mut job = SamplingJobRef::default();
                job.set_animation(&self.rig.clips[layer.clip]);
                job.set_context(&mut layer.context);
                job.set_ratio(layer.phase);
                job.set_output(&mut locals);
                job.run().expect("buffers are sized for the skeleton");
            }
            for input in unused {
                input.weight = 0.0;
            }
            self.blend.run().expect("buffers are sized for the skeleton");
            local_to_model(&self.rig.skeleton, &self.blended.borrow(), &mut self.models);

            // Plain stores: streaming ones are out of reach of safe code.
            let out = &mut self.matrices[instance.slot * joints..][..joints];
            for ((out, model), bind) in
                out.iter_mut().zip(&self.models).zip(&self.rig.inverse_binds)
            {
                let rows = (*model * *bind).transpose().to_cols_array();
                out.copy_from_slice(&rows[..12]);
            }
        }
    }

    /// The mean, over all joints of all instances, of the summed magnitudes of a matrix's numbers.
    pub fn check(&self) -> f64 {
        let sum: f64 = self.matrices.as_flattened().iter().map(|&x| f64::from(x.abs())).sum();
        sum / self.matrices.len() as f64
    }
}

fn local_to_model(skeleton: &Skeleton, locals: &[SoaTransform], models: &mut [Mat4]) {
    let mut job = LocalToModelJobRef::default();
    job.set_skeleton(skeleton);
    job.set_input(locals);
    job.set_output(models);
    job.run().expect("buffers are sized for the skeleton");
}
