//! A figure's vertices and images, on the GPU.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use eframe::egui_wgpu::wgpu::util::{BufferInitDescriptor, DeviceExt};
use eframe::egui_wgpu::{RenderState, wgpu};
use image::{Rgba, RgbaImage};
use throng::glam::Vec3;

use super::pipelines::Pipelines;
use super::target::describe;
use crate::viewport::figure::Part;

/// The longest side of an image that is uploaded whole. Every device takes this.
const MAX_IMAGE: u32 = 2048;

pub(super) struct GpuMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_count: u32,
    pub image: wgpu::BindGroup,
    /// The weights of the morph targets that the vertices have.
    morph_weights: Vec<f32>,
}

/// Uploads parts. Those with one image share it.
pub(super) fn upload(state: &RenderState, pipelines: &Pipelines, parts: &[Part]) -> Vec<GpuMesh> {
    let mut images = HashMap::new();
    let buffer = |usage, contents: &[u8]| {
        state.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let meshes = parts.iter().map(|part| {
        let image = images.entry(part.image.as_ref().map(Arc::as_ptr)).or_insert_with(|| {
            pipelines.bind_image(&state.device, &upload_image(state, part.image.as_deref()))
        });
        GpuMesh {
            vertices: buffer(
                wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                bytemuck::cast_slice(&part.vertices),
            ),
            indices: buffer(wgpu::BufferUsages::INDEX, bytemuck::cast_slice(&part.indices)),
            index_count: part.indices.len() as u32,
            image: image.clone(),
            morph_weights: vec![0.0; part.morphs.len()],
        }
    });
    meshes.collect()
}

/// An image that is missing, or is neither PNG nor JPEG, is white.
fn upload_image(state: &RenderState, file: Option<&[u8]>) -> wgpu::TextureView {
    let decoded = file
        .and_then(|bytes| image::load_from_memory(bytes).ok())
        .filter(|it| it.width() * it.height() > 0);
    let pixels = match decoded {
        Some(it) if it.width().max(it.height()) > MAX_IMAGE => {
            it.thumbnail(MAX_IMAGE, MAX_IMAGE).into_rgba8()
        }
        Some(it) => it.into_rgba8(),
        None => RgbaImage::from_pixel(1, 1, Rgba([u8::MAX; 4])),
    };
    let descriptor = describe(
        pixels.dimensions().into(),
        wgpu::TextureFormat::Rgba8UnormSrgb,
        wgpu::TextureUsages::TEXTURE_BINDING,
    );
    let texture = state.device.create_texture_with_data(
        &state.queue,
        &descriptor,
        Default::default(),
        &pixels,
    );
    texture.create_view(&Default::default())
}

impl GpuMesh {
    /// Moves the vertices by an instance's morph weights, if those have changed.
    pub fn morph(&mut self, queue: &wgpu::Queue, part: &Part, weights: &[f32]) {
        let wanted =
            part.morphs.iter().map(|(channel, _)| weights.get(*channel).copied().unwrap_or(0.0));
        if wanted.clone().eq(self.morph_weights.iter().copied()) {
            return;
        }
        self.morph_weights = wanted.collect();
        let mut vertices = part.vertices.clone();
        for ((_, offsets), &weight) in
            part.morphs.iter().zip(&self.morph_weights).filter(|it| *it.1 != 0.0)
        {
            for &(vertex, offset) in offsets {
                let position = &mut vertices[vertex as usize].position;
                *position = (Vec3::from(*position) + offset * weight).into();
            }
        }
        queue.write_buffer(&self.vertices, 0, bytemuck::cast_slice(&vertices));
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, instances: Range<u32>) {
        pass.set_bind_group(1, &self.image, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..self.index_count, 0, instances);
    }
}
