//! The shader, and the three ways of drawing with it.

use eframe::egui_wgpu::wgpu;

use super::Placed;
use super::target::{COLOUR_FORMAT, DEPTH_FORMAT, SAMPLES};
use crate::viewport::figure::Vertex;

const BUFFERS: [Option<wgpu::VertexBufferLayout<'_>>; 2] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![
            0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4, 4 => Uint32x4, 5 => Float32x4
        ],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Placed>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4],
    }),
];

pub(super) struct Pipelines {
    /// The ground and the shadows ignore depth, and so are drawn first.
    pub ground: wgpu::RenderPipeline,
    pub shadow: wgpu::RenderPipeline,
    pub solid: wgpu::RenderPipeline,
    view_layout: wgpu::BindGroupLayout,
    image_layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let source = [throng::SKINNING_WGSL, include_str!("../shader.wgsl")].concat();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = &device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("viewport"), source });

        let buffer = |ty| wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let view_layout = group_layout(
            device,
            [
                buffer(wgpu::BufferBindingType::Uniform),
                buffer(wgpu::BufferBindingType::Storage { read_only: true }),
            ],
        );
        let image_layout = group_layout(
            device,
            [
                wgpu::BindingType::Texture {
                    sample_type: wgpu::TextureSampleType::Float { filterable: true },
                    view_dimension: wgpu::TextureViewDimension::D2,
                    multisampled: false,
                },
                wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            ],
        );
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&view_layout), Some(&image_layout)],
            ..Default::default()
        });

        let pipeline = |name: &str, buffers: &[_], is_solid: bool| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(&format!("{name}_vertex")),
                    buffers,
                    compilation_options: Default::default(),
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(&format!("{name}_fragment")),
                    targets: &[Some(COLOUR_FORMAT.into())],
                    compilation_options: Default::default(),
                }),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(is_solid),
                    depth_compare: Some(if is_solid {
                        wgpu::CompareFunction::Greater
                    } else {
                        wgpu::CompareFunction::Always
                    }),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                primitive: Default::default(),
                multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            ground: pipeline("ground", &[], false),
            shadow: pipeline("shadow", &BUFFERS, false),
            solid: pipeline("solid", &BUFFERS, true),
            view_layout,
            image_layout,
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wgpu::AddressMode::Repeat,
                address_mode_v: wgpu::AddressMode::Repeat,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
        }
    }

    pub fn bind_view(
        &self,
        device: &wgpu::Device,
        view: &wgpu::Buffer,
        palettes: &wgpu::Buffer,
    ) -> wgpu::BindGroup {
        group(device, &self.view_layout, [view.as_entire_binding(), palettes.as_entire_binding()])
    }

    pub fn bind_image(&self, device: &wgpu::Device, image: &wgpu::TextureView) -> wgpu::BindGroup {
        let resources = [
            wgpu::BindingResource::TextureView(image),
            wgpu::BindingResource::Sampler(&self.sampler),
        ];
        group(device, &self.image_layout, resources)
    }
}

fn group_layout(device: &wgpu::Device, types: [wgpu::BindingType; 2]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries = (0..).zip(types).map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &Vec::from_iter(entries),
    })
}

fn group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: [wgpu::BindingResource<'_>; 2],
) -> wgpu::BindGroup {
    let entries =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &Vec::from_iter(entries),
    })
}
