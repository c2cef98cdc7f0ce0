//! Each crowd's buffers and any bone texture, on the GPU.

use bevy::asset::{AssetEventSystems, RenderAssetUsages};
use bevy::core_pipeline::prepass::MotionVectorPrepass;
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Buffer, ComputePipeline, Extent3d, TextureDimension, TextureFormat,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{Extract, RenderApp};
use throng::BoneTexture;

use super::compute::{self, Poser};
use super::far::{Far, Renderer};
use super::frame::{ALIGNMENT, buffer_size};
use super::{Poses, poses};
use crate::error::Errors;
use crate::revision::Revision;
use crate::{Crowd, ThrongSystems};

/// What a material binds for a crowd. A base material has the lower numbers.
#[derive(AsBindGroup, Clone, Debug)]
pub struct Bindings {
    #[storage(100, read_only, buffer, visibility(vertex))]
    frame: Buffer,
    #[texture(101, sample_type = "float", filterable = false, visibility(vertex))]
    bones: Option<Handle<Image>>,
}

impl PartialEq for Bindings {
    fn eq(&self, other: &Self) -> bool {
        self.frame.id() == other.frame.id() && self.bones == other.bones
    }
}

#[derive(Component, Default)]
pub(super) struct GpuPoses {
    pub(super) bindings: Option<Bindings>,
    /// The revision of the rig that the bone texture or the poser is from.
    revision: Option<Revision>,
    poser: Option<Poser>,
    /// The bytes of each frame in the buffer.
    frame_size: u64,
    /// Where the present frame starts, and the one before. They are the same without motion vectors.
    starts: [u64; 2],
}

pub(super) struct GpuPlugin;

impl Plugin for GpuPlugin {
    fn build(&self, app: &mut App) {
        app.register_required_components::<Poses, GpuPoses>().init_resource::<Renderer>();
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        render_app.add_systems(ExtractSchedule, upload);
        app.add_systems(
            PostUpdate,
            (
                describe_renderer.before(poses::prepare),
                allocate.after(poses::prepare).before(AssetEventSystems),
                make_room.after(ThrongSystems::Pose),
            ),
        );
    }
}

fn describe_renderer(
    device: Res<RenderDevice>,
    motion: Query<(), With<MotionVectorPrepass>>,
    mut renderer: ResMut<Renderer>,
) {
    *renderer = Renderer {
        limits: compute::limits(&device),
        frames: if motion.is_empty() { 1 } else { 2 },
    };
}

/// Allocates each crowd's buffer, with room for the worst case: materials must have it before their
/// changes are collected, which is before culling.
pub(super) fn allocate(
    mut crowds: Query<(&Poses, &mut GpuPoses)>,
    device: Res<RenderDevice>,
    renderer: Res<Renderer>,
    mut images: ResMut<Assets<Image>>,
    mut pipeline: Local<Option<ComputePipeline>>,
) {
    // The device changes when Bevy recovers from losing it.
    pipeline.take_if(|_| device.is_changed());
    let frames = renderer.frames;
    let limit = (compute::largest_binding(&device) - ALIGNMENT) / frames / ALIGNMENT * ALIGNMENT;
    for (poses, mut gpu) in &mut crowds {
        let Some(rig) = &poses.rig else { continue };
        let needed = (rig.largest_frame() as u64).min(limit);
        let is_current =
            gpu.revision.replace(rig.revision) == Some(rig.revision) && !device.is_changed();
        gpu.starts.reverse();
        let kept = gpu.bindings.as_ref().filter(|_| is_current);
        if kept.is_some_and(|kept| {
            gpu.frame_size >= needed && kept.frame.size() == buffer_size(gpu.frame_size, frames)
        }) {
            continue;
        }
        let bones = kept.map_or_else(
            || rig.far.bones().map(|bones| images.add(image(bones))),
            |kept| kept.bones.clone(),
        );
        if !is_current {
            gpu.poser = match &rig.far {
                Far::Exact(rig, _) => Some(Poser::new(
                    &device,
                    pipeline.get_or_insert_with(|| compute::pipeline(&device)).clone(),
                    rig,
                )),
                Far::Records(_) => None,
            };
        }
        // With some to spare, for a crowd that grows by a few in each frame.
        gpu.frame_size = (needed + needed / 4).next_multiple_of(ALIGNMENT).min(limit);
        gpu.starts = [ALIGNMENT, ALIGNMENT + (frames - 1) * gpu.frame_size];
        let frame = compute::storage(&device, "throng_frames", buffer_size(gpu.frame_size, frames));
        gpu.bindings = Some(Bindings { frame, bones });
    }
}

fn image(bones: &BoneTexture) -> Image {
    let [width, height] = bones.size();
    Image::new(
        Extent3d { width, height, depth_or_array_layers: 1 },
        TextureDimension::D2,
        bones.texels().to_vec(),
        TextureFormat::Rgba32Float,
        RenderAssetUsages::RENDER_WORLD,
    )
}

/// Makes room for each crowd's samples, and reports what the GPU has no room for.
fn make_room(
    mut crowds: Query<(Entity, &Crowd, &Poses, &mut GpuPoses)>,
    device: Res<RenderDevice>,
    mut errors: Errors,
) {
    for (entity, crowd, poses, mut gpu) in &mut crowds {
        let Some(rig) = poses.rig.as_ref().filter(|_| gpu.bindings.is_some()) else { continue };
        if rig.frame.size() > gpu.frame_size {
            let cause =
                format!("its poses outgrow the {} bytes that the GPU binds", gpu.frame_size);
            errors.report(entity, crowd.error_text(cause + ": lower its budget"));
        }
        if let (Far::Exact(rig, samples), Some(poser)) = (&rig.far, &mut gpu.poser) {
            match rig.chunks(samples) {
                Ok(_) => poser.reserve(&device, samples),
                Err(error) => errors.report(entity, crowd.error_text(error)),
            }
        }
    }
}

/// Copies each crowd's frame to the GPU, and poses its far tier there. The renderer is idle during
/// extraction, so this cannot touch the frame before.
fn upload(
    crowds: Extract<Query<(&Poses, &GpuPoses)>>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    /// A header with no slots, which draws nobody.
    const EMPTY: &[u8] = &[0; 16];

    for (poses, gpu) in &crowds {
        let Some(Bindings { frame, .. }) = &gpu.bindings else { continue };
        let rig =
            poses.rig.as_ref().filter(|rig| rig.frame.size() <= gpu.frame_size && rig.far.fits());
        queue.write_buffer(
            frame,
            0,
            bytemuck::bytes_of(&gpu.starts.map(|start| (start / 16) as u32)),
        );
        queue.write_buffer(frame, gpu.starts[0], rig.map_or(EMPTY, |rig| rig.frame.bytes()));
        if let Some((rig, poser)) = rig.zip(gpu.poser.as_ref())
            && let Far::Exact(exact, samples) = &rig.far
        {
            poser.pose(
                (&device, &queue),
                exact,
                samples,
                frame,
                gpu.starts[0] + rig.frame.room.start,
            );
        }
    }
}
