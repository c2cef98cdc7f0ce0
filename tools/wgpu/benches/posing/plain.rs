//! A plain three-pass shader on uncompressed keys, to measure against.

use anyhow::Result;
use throng::{Archive, BoneTexture, Crowd, Matrix3x4, Palette, TextureSettings, to_affine};
use throng_wgpu::{Gpu, part};
use wgpu::{BindGroup, Buffer, BufferUsages, CommandEncoder, ComputePipeline};

const MATRIX: u64 = size_of::<Matrix3x4>() as u64;
/// The instances of one dispatch. A multiple of 32 keeps every binding aligned.
const CHUNK: usize = 32_768;
const PLAYING: u64 = 24;

/// Each pass of each chunk, with its workgroups.
pub struct Plain(Vec<(ComputePipeline, BindGroup, u32)>);

impl Plain {
    /// Poses every joint of a crowd in which each instance blends two clips, times its inverse bind.
    pub fn new(gpu: &Gpu, crowd: &Crowd, binds: &[Matrix3x4], palettes: &Buffer) -> Result<Self> {
        let archive: &Archive = crowd.archive();
        let frames =
            BoneTexture::new(archive, &Palette::local_space(archive), TextureSettings::default())?;
        let key = |matrix: &[u8]| {
            let (scale, rotation, translation) =
                to_affine(&bytemuck::pod_read_unaligned(matrix)).to_scale_rotation_translation();
            [rotation.to_array(), translation.extend(0.0).to_array(), scale.extend(0.0).to_array()]
        };
        let keys = Vec::from_iter(frames.texels().chunks(MATRIX as usize).map(key));
        let joint = |((joint, bind), index): ((throng::JointInfo<'_>, &Matrix3x4), u32)| {
            [&bind.map(f32::to_bits)[..], &[joint.parent.map_or(index, |it| it as u32), 0, 0, 0]]
                .concat()
        };
        let joints = Vec::from_iter(archive.joints().zip(binds).zip(0..).flat_map(joint));
        let mut playing = Vec::new();
        for instance in crowd.instances() {
            let shown = crowd.shown_clips(instance)?;
            let [a, b] = [0, 1].map(|it| {
                let clip = frames.clips()[shown[it].clip.index()];
                let position = shown[it].time.as_secs_f64() * f64::from(clip.rate);
                (clip.first_frame + position as u32, (position.fract() as f32).to_bits())
            });
            playing.push([a.0, b.0, a.1, b.1, shown[1].weight.to_bits(), 0]);
        }

        let stride = binds.len() as u64 * MATRIX;
        let [keys, joints, instances] = [
            bytemuck::cast_slice(&keys),
            bytemuck::cast_slice(&joints),
            bytemuck::cast_slice(&playing),
        ]
        .map(|bytes: &[u8]| gpu.upload(bytes, BufferUsages::STORAGE));
        let [locals, models] =
            [(); 2].map(|()| gpu.buffer(CHUNK as u64 * stride, BufferUsages::STORAGE));
        let passes =
            [("blend", &[0, 1, 2, 3, 5][..]), ("hierarchy", &[1, 3, 4, 5]), ("bind", &[1, 4, 5])]
                .map(|(name, used)| (gpu.compute_pipeline(include_str!("plain.wgsl"), name), used));
        let mut dispatches = Vec::new();
        for start in (0..playing.len()).step_by(CHUNK) {
            let [start, end] = [start, playing.len().min(start + CHUNK)].map(|it| it as u64);
            let [keys, joints, locals, models] =
                [&keys, &joints, &locals, &models].map(Buffer::as_entire_binding);
            let all = [
                keys,
                joints,
                part(&instances, start * PLAYING..end * PLAYING),
                locals,
                models,
                part(palettes, start * stride..end * stride),
            ];
            for (pipeline, used) in &passes {
                let entries = Vec::from_iter(used.iter().map(|&binding| wgpu::BindGroupEntry {
                    binding,
                    resource: all[binding as usize].clone(),
                }));
                let layout = &pipeline.get_bind_group_layout(0);
                let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout,
                    entries: &entries,
                });
                dispatches.push((
                    pipeline.clone(),
                    bindings,
                    ((end - start) * binds.len() as u64).div_ceil(64) as u32,
                ));
            }
        }
        Ok(Self(dispatches))
    }

    pub fn record(&self, encoder: &mut CommandEncoder) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (pipeline, bindings, workgroups) in &self.0 {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(*workgroups, 1, 1);
        }
    }
}
