//! All that a wgpu renderer needs to pose a crowd with Throng's compute shader, or into mapped memory.

use anyhow::Result;
use throng::{Chunk, GpuLimits, GpuRig, POSING_WGSL, Palette, Samples, WriteOnlyBytes};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages, CommandEncoder, ComputePipeline};

/// A device and its queue.
pub struct Gpu {
    /// What it is.
    pub info: wgpu::AdapterInfo,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the fastest adapter, with the largest buffers that it allows.
    pub fn open() -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let required_limits = wgpu::Limits {
            max_buffer_size: adapter.limits().max_buffer_size,
            ..Default::default()
        };
        let wanted = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        Ok(Self { info: adapter.get_info(), device, queue })
    }

    /// Its limits, as Throng takes them.
    pub fn limits(&self) -> GpuLimits {
        let limits = self.device.limits();
        GpuLimits::new(
            limits.max_storage_buffer_binding_size,
            limits.max_compute_workgroups_per_dimension,
        )
    }

    /// A buffer that holds some bytes.
    pub fn upload(&self, contents: &[u8], usage: BufferUsages) -> Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    /// A buffer of zeros.
    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Compiles some WGSL.
    pub fn module(&self, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// A pipeline for one entry point of a compute shader.
    pub fn compute_pipeline(&self, source: &str, entry_point: &str) -> ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.module(source),
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }

    /// Binds some resources, in order from binding 0.
    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[BindingResource<'_>],
    ) -> BindGroup {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let entries = Vec::from_iter(resources.iter().cloned().zip(0..).map(entry));
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    /// Submits some commands, and waits for them.
    pub fn run(&self, record: impl FnOnce(&mut CommandEncoder)) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    /// Reads a buffer back.
    pub fn download(&self, buffer: &Buffer) -> Result<Vec<u32>> {
        let copy = self.buffer(buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        self.run(|encoder| {
            encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None);
            encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
        })?;
        Ok(bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..)?))
    }
}

/// The posing shader, with one palette's rig.
pub struct Poser {
    /// The shader's pipeline, which any number of rigs can share.
    pub pipeline: ComputePipeline,
    /// The archive's keys.
    pub keys: Buffer,
    rig: GpuRig,
    tables: Buffer,
}

/// A frame's dispatches, ready to be recorded.
pub struct Work(ComputePipeline, Vec<(BindGroup, [u32; 3])>);

impl Poser {
    /// Compiles the shader.
    pub fn pipeline(gpu: &Gpu) -> ComputePipeline {
        gpu.compute_pipeline(POSING_WGSL, "pose")
    }

    /// Uploads a palette's rig.
    pub fn new(
        gpu: &Gpu,
        pipeline: ComputePipeline,
        palette: &Palette,
        limits: GpuLimits,
    ) -> Result<Self> {
        let rig = GpuRig::new(palette, limits)?;
        let [tables, keys] =
            [rig.tables(), rig.keys()].map(|it| gpu.upload(it, BufferUsages::STORAGE));
        Ok(Self { pipeline, keys, rig, tables })
    }

    /// Uploads some samples, to be posed into a buffer of `palettes`. A game would keep the buffers.
    pub fn prepare(&self, gpu: &Gpu, samples: &Samples, palettes: &Buffer) -> Result<Work> {
        let (chunks, layout) = (self.rig.chunks(samples)?, self.pipeline.get_bind_group_layout(0));
        let samples = gpu.upload(samples.bytes(), BufferUsages::STORAGE);
        let dispatch = |chunk: Chunk| {
            let uniform = gpu.upload(bytemuck::bytes_of(&chunk.uniform()), BufferUsages::UNIFORM);
            let [tables, keys, samples, uniform] =
                [&self.tables, &self.keys, &samples, &uniform].map(Buffer::as_entire_binding);
            (
                gpu.bind(&layout, &[tables, keys, samples, part(palettes, chunk.bytes), uniform]),
                chunk.workgroups,
            )
        };
        Ok(Work(self.pipeline.clone(), chunks.map(dispatch).collect()))
    }
}

impl Work {
    /// Records the dispatches.
    pub fn record(&self, encoder: &mut CommandEncoder) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.0);
        for (bindings, [x, y, z]) in &self.1 {
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(*x, *y, *z);
        }
    }
}

/// Some bytes of a buffer, to be bound.
pub fn part(buffer: &Buffer, bytes: std::ops::Range<u64>) -> BindingResource<'_> {
    let size = wgpu::BufferSize::new(bytes.end - bytes.start);
    BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: bytes.start, size })
}

/// Mapped memory, for [`throng::Crowd::pose_write_only`].
#[derive(Default)]
pub struct Mapped<'a>(pub wgpu::WriteOnly<'a, [u8]>);

impl WriteOnlyBytes for Mapped<'_> {
    fn size(&self) -> usize {
        self.0.len()
    }

    fn split_off_front(&mut self, bytes: usize) -> Self {
        Self(self.0.split_off(..bytes).unwrap_or_default())
    }

    fn write_at(&mut self, start: usize, bytes: &[u8]) {
        self.0.slice(start..start + bytes.len()).copy_from_slice(bytes);
    }
}
