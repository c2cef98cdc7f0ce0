//! Each crowd's buffer and bone texture on the GPU.

use bevy::asset::{AssetEventSystems, RenderAssetUsages};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Buffer, BufferDescriptor, BufferUsages, Extent3d, TextureDimension, TextureFormat,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{Extract, RenderApp};
use throng::BoneTexture;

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
    bones: Handle<Image>,
}

impl PartialEq for Bindings {
    fn eq(&self, other: &Self) -> bool {
        self.frame.id() == other.frame.id() && self.bones == other.bones
    }
}

#[derive(Component, Default)]
pub(super) struct GpuPoses {
    pub(super) bindings: Option<Bindings>,
    /// The revision of the rig that the bone texture is from.
    revision: Option<Revision>,
}

pub(super) struct GpuPlugin;

impl Plugin for GpuPlugin {
    fn build(&self, app: &mut App) {
        app.register_required_components::<Poses, GpuPoses>();
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        render_app.add_systems(ExtractSchedule, upload);
        app.add_systems(
            PostUpdate,
            (
                allocate.after(poses::prepare).before(AssetEventSystems),
                report_overflow.after(ThrongSystems::Pose),
            ),
        );
    }
}

/// Allocates each crowd's buffer, with room for the worst case: materials must have it before their
/// changes are collected, which is before culling.
pub(super) fn allocate(
    mut crowds: Query<(&Poses, &mut GpuPoses)>,
    device: Res<RenderDevice>,
    mut images: ResMut<Assets<Image>>,
) {
    for (poses, mut gpu) in &mut crowds {
        let Some(rig) = &poses.rig else { continue };
        let limits = device.limits();
        let limit = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) & !15;
        let needed = (rig.largest_frame() as u64).min(limit);
        // The device changes when Bevy recovers from losing it.
        let is_current = gpu.revision == Some(rig.revision) && !device.is_changed();
        let kept = gpu.bindings.as_ref().filter(|_| is_current);
        if kept.is_some_and(|kept| kept.frame.size() >= needed) {
            continue;
        }
        let bones = kept.map_or_else(|| images.add(image(&rig.bones)), |kept| kept.bones.clone());
        let frame = device.create_buffer(&BufferDescriptor {
            label: Some("throng_frame"),
            // With some to spare, for a crowd that grows by a few in each frame.
            size: (needed + needed / 4).next_multiple_of(16).min(limit),
            usage: BufferUsages::STORAGE | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        *gpu = GpuPoses { bindings: Some(Bindings { frame, bones }), revision: Some(rig.revision) };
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

fn report_overflow(crowds: Query<(Entity, &Crowd, &Poses, &GpuPoses)>, mut errors: Errors) {
    for (entity, crowd, poses, gpu) in &crowds {
        if let Some((rig, Bindings { frame, .. })) = poses.rig.as_ref().zip(gpu.bindings.as_ref())
            && rig.frame.bytes().len() as u64 > frame.size()
        {
            let cause = format!("its poses outgrow the {} bytes that the GPU binds", frame.size());
            errors.report(entity, crowd.error_text(cause + ": lower its budget"));
        }
    }
}

/// Copies each crowd's frame to the GPU. The renderer is idle during extraction, so this cannot
/// touch the frame before.
fn upload(crowds: Extract<Query<(&Poses, &GpuPoses)>>, queue: Res<RenderQueue>) {
    /// A header with no slots, which draws nobody.
    const EMPTY: &[u8] = &[0; 16];

    for (poses, gpu) in &crowds {
        let Some(Bindings { frame, .. }) = &gpu.bindings else { continue };
        let bytes = poses.rig.as_ref().map(|rig| rig.frame.bytes());
        let bytes = bytes.filter(|bytes| bytes.len() as u64 <= frame.size());
        queue.write_buffer(frame, 0, bytes.unwrap_or(EMPTY));
    }
}
