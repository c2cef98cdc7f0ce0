//! A material that reads back what is drawn with it.

use bevy::asset::uuid_handle;
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, Buffer, BufferDescriptor, BufferUsages, MapMode, PollType,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::shader::ShaderRef;

const SHADER: Handle<Shader> = uuid_handle!("b1d7e0a4-3c55-4f0b-8a61-52c9f4de7a13");

/// A position, a normal and a tangent in world space, and in the prepass the position a frame before. All
/// zero, if the point was not drawn.
pub type Point = [[f32; 4]; 4];

#[derive(Asset, TypePath, AsBindGroup, Clone)]
pub struct Probe {
    #[storage(0, buffer, visibility(fragment))]
    points: Buffer,
    #[uniform(1)]
    points_in_a_mesh: u32,
}

impl Material for Probe {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

impl Probe {
    pub fn new(world: &mut World, slots: usize, points_in_a_mesh: usize) -> Self {
        let shader = Shader::from_wgsl(include_str!("probe.wgsl"), "probe.wgsl");
        world.resource_mut::<Assets<Shader>>().insert(&SHADER, shader).unwrap();
        let size = (slots * points_in_a_mesh * size_of::<[Point; 2]>()) as u64;
        let points = buffer(world, size, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        Self { points, points_in_a_mesh: points_in_a_mesh as u32 }
    }

    /// Each slot's points since the last call, from the main pass and from the prepass.
    pub fn take(&self, world: &World) -> Vec<[Point; 2]> {
        let (device, size) = (world.resource::<RenderDevice>(), self.points.size());
        let copy = buffer(world, size, BufferUsages::MAP_READ);
        let mut encoder = device.create_command_encoder(&default());
        encoder.copy_buffer_to_buffer(&self.points, 0, &copy, 0, size);
        encoder.clear_buffer(&self.points, 0, None);
        world.resource::<RenderQueue>().submit([encoder.finish()]);
        copy.slice(..).map_async(MapMode::Read, Result::unwrap);
        device.poll(PollType::wait_indefinitely()).unwrap();
        bytemuck::cast_slice(&copy.slice(..).get_mapped_range()).to_vec()
    }
}

fn buffer(world: &World, size: u64, usage: BufferUsages) -> Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    let descriptor = BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    world.resource::<RenderDevice>().create_buffer(&descriptor)
}
