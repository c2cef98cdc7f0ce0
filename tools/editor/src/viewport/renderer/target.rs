//! The textures that the viewport is drawn into.

use eframe::egui_wgpu::{RenderState, wgpu};
use egui::{Color32, TextureId};

pub(super) const COLOUR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
pub(super) const SAMPLES: u32 = 4;

pub(super) struct Target {
    /// What egui knows the finished picture by.
    pub id: TextureId,
    size: [u32; 2],
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
    picture: wgpu::TextureView,
}

impl Target {
    /// The target in `slot`, made anew unless it has this size.
    pub fn fit<'a>(slot: &'a mut Option<Self>, state: &RenderState, size: [u32; 2]) -> &'a Self {
        let size = size.map(|side| side.clamp(1, state.device.limits().max_texture_dimension_2d));
        if let Some(old) = slot.take_if(|target| target.size != size) {
            state.renderer.write().free_texture(&old.id);
        }
        slot.get_or_insert_with(|| {
            let texture = |format, sample_count, usage| {
                let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | usage;
                let descriptor =
                    wgpu::TextureDescriptor { sample_count, ..describe(size, format, usage) };
                state.device.create_texture(&descriptor).create_view(&Default::default())
            };
            let picture = texture(COLOUR_FORMAT, 1, wgpu::TextureUsages::TEXTURE_BINDING);
            Self {
                id: state.renderer.write().register_native_texture(
                    &state.device,
                    &picture,
                    wgpu::FilterMode::Linear,
                ),
                size,
                samples: texture(COLOUR_FORMAT, SAMPLES, wgpu::TextureUsages::empty()),
                depth: texture(DEPTH_FORMAT, SAMPLES, wgpu::TextureUsages::empty()),
                picture,
            }
        })
    }

    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        background: Color32,
    ) -> wgpu::RenderPass<'a> {
        let [r, g, b, a] = background.to_normalized_gamma_f32().map(f64::from);
        let store = wgpu::StoreOp::Discard;
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.samples,
                resolve_target: Some(&self.picture),
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                    store,
                },
                depth_slice: None,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}

/// A flat texture with one level and one sample.
pub(super) fn describe(
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}
