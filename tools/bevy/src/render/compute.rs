//! Running the posing shader for a far tier.

use bevy::prelude::*;
use bevy::render::render_resource::{
    BindGroupEntries, Buffer, BufferBinding, BufferDescriptor, BufferInitDescriptor, BufferSize,
    BufferUsages, ComputePipeline, PipelineCompilationOptions, RawComputePipelineDescriptor,
    ShaderModuleDescriptor, ShaderSource,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use throng::{GpuLimits, GpuRig, POSING_WGSL, Samples};

/// A device's limits, if it can run the shader.
pub(super) fn limits(device: &RenderDevice) -> Option<GpuLimits> {
    let all = device.limits();
    let can_run = all.max_compute_invocations_per_workgroup.min(all.max_compute_workgroup_size_x)
        >= 256
        && all.max_compute_workgroup_storage_size >= 12 << 10
        && all.max_storage_buffers_per_shader_stage >= 4;
    can_run
        .then(|| GpuLimits::new(largest_binding(device), all.max_compute_workgroups_per_dimension))
}

pub(super) fn largest_binding(device: &RenderDevice) -> u64 {
    device.limits().max_storage_buffer_binding_size.min(device.limits().max_buffer_size)
}

pub(super) fn pipeline(device: &RenderDevice) -> ComputePipeline {
    let (label, source) = (Some("throng_posing"), ShaderSource::Wgsl(POSING_WGSL.into()));
    device.create_compute_pipeline(&RawComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_and_validate_shader_module(ShaderModuleDescriptor { label, source }),
        entry_point: Some("pose"),
        compilation_options: PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..default()
        },
        cache: None,
    })
}

/// One crowd's rig and samples on the GPU.
pub(super) struct Poser {
    pipeline: ComputePipeline,
    tables: Buffer,
    keys: Buffer,
    samples: Buffer,
}

fn upload(device: &RenderDevice, contents: &[u8], usage: BufferUsages) -> Buffer {
    device.create_buffer_with_data(&BufferInitDescriptor {
        label: Some("throng_posing"),
        contents,
        usage,
    })
}

/// A storage buffer that is written in every frame.
pub(super) fn storage(device: &RenderDevice, label: &str, size: u64) -> Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
    device.create_buffer(&BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}

impl Poser {
    pub(super) fn new(device: &RenderDevice, pipeline: ComputePipeline, rig: &GpuRig) -> Self {
        let [tables, keys] =
            [rig.tables(), rig.keys()].map(|it| upload(device, it, BufferUsages::STORAGE));
        Self { pipeline, tables, keys, samples: storage(device, "throng_samples", 0) }
    }

    /// Makes room for samples that the device can bind.
    pub(super) fn reserve(&mut self, device: &RenderDevice, samples: &Samples) {
        let needed = samples.bytes().len() as u64;
        if self.samples.size() < needed {
            self.samples =
                storage(device, "throng_samples", (2 * needed).min(largest_binding(device) & !3));
        }
    }

    /// Poses some samples into a buffer, from a byte on.
    pub(super) fn pose(
        &self,
        (device, queue): (&RenderDevice, &RenderQueue),
        rig: &GpuRig,
        samples: &Samples,
        buffer: &Buffer,
        start: u64,
    ) {
        let Some(chunks) = rig.chunks(samples).ok().filter(|chunks| chunks.len() > 0) else {
            return;
        };
        queue.write_buffer(&self.samples, 0, samples.bytes());
        let (layout, mut encoder) = (
            self.pipeline.get_bind_group_layout(0).into(),
            device.create_command_encoder(&default()),
        );
        let mut pass = encoder.begin_compute_pass(&default());
        pass.set_pipeline(&self.pipeline);
        for chunk in chunks {
            let uniform =
                upload(device, bytemuck::bytes_of(&chunk.uniform()), BufferUsages::UNIFORM);
            let [tables, keys, samples, uniform] =
                [&self.tables, &self.keys, &self.samples, &uniform]
                    .map(|it| it.as_entire_binding());
            let palettes = BufferBinding {
                buffer,
                offset: start + chunk.bytes.start,
                size: BufferSize::new(chunk.bytes.end - chunk.bytes.start),
            };
            let entries = BindGroupEntries::sequential((tables, keys, samples, palettes, uniform));
            pass.set_bind_group(
                0,
                &device.create_bind_group("throng_posing", &layout, &entries),
                &[],
            );
            let [x, y, z] = chunk.workgroups;
            pass.dispatch_workgroups(x, y, z);
        }
        drop(pass);
        queue.submit([encoder.finish()]);
    }
}
