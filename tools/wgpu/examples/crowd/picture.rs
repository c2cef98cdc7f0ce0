//! Drawing the palettes to a PNG.

use anyhow::Result;
use glam::{Mat4, Vec3};
use throng::{Archive, Crowd, Palette, SKINNING_WGSL, to_affine};
use throng_wgpu::Gpu;
use wgpu::{Buffer, BufferUsages, LoadOp, Operations, StoreOp, TextureFormat, TextureUsages};

use crate::{COLUMNS, INSTANCES};

const WIDTH: u32 = 1280;
const HEIGHT: u32 = 720;
const COLOUR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// A box from each joint of the skin to each of its children, as the shader's `Bone`.
fn bones(archive: &Archive) -> Result<Vec<[f32; 16]>> {
    let (mut resting, palette) = (Crowd::with_layers(archive, 1), Palette::model_space(archive));
    let (slot, mut rest) = (resting.spawn().slot(), palette.buffer(1));
    resting.pose(&palette, &mut rest)?;
    let at = Vec::from_iter(
        palette.matrices(&rest, slot)?.iter().map(|it| Vec3::from(to_affine(it).translation)),
    );
    let skin = archive.skins().next().expect("the built-in soldier has a skin");
    let bone = |(index, joint): (usize, throng::JointInfo<'_>)| {
        let parent = joint.parent.filter(|&parent| at[parent].y > 0.0)?;
        let matrix = skin.joints.iter().position(|&it| it as usize == parent)?;
        let along = (at[index] - at[parent]) / 2.0;
        let (wide, deep) = along.try_normalize()?.any_orthonormal_pair();
        let girth = (0.8 * along.length()).min(0.055);
        let centre = (at[parent] + along).extend(f32::from_bits(matrix as u32));
        let [x, y, z] = [along, wide * girth, deep * girth].map(|axis| axis.extend(0.0));
        Some(Mat4::from_cols(centre, x, y, z).to_cols_array())
    };
    Ok(archive.joints().enumerate().filter_map(bone).collect())
}

fn pipeline(gpu: &Gpu) -> wgpu::RenderPipeline {
    let module = &gpu.module(&[include_str!("draw.wgsl"), SKINNING_WGSL].concat());
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(COLOUR.into())],
        }),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

pub fn draw(
    gpu: &Gpu,
    archive: &Archive,
    stride: usize,
    palettes: &Buffer,
    path: &str,
) -> Result<()> {
    let eye = Vec3::new(0.7 * COLUMNS as f32, 3.5, 6.0);
    let view =
        glam::camera::rh::view::look_to_mat4(eye, Vec3::new(0.0, -0.33, -1.0).normalize(), Vec3::Y);
    let camera =
        glam::camera::rh::proj::directx::perspective(0.7, WIDTH as f32 / HEIGHT as f32, 0.5, 100.0)
            * view;
    let scene =
        [&camera.to_cols_array().map(f32::to_bits)[..], &[stride as u32, COLUMNS, 0, 0]].concat();
    let (pipeline, bones) = (pipeline(gpu), bones(archive)?);
    let scene = gpu.upload(bytemuck::cast_slice(&scene), BufferUsages::UNIFORM);
    let boxes = gpu.upload(bytemuck::cast_slice(&bones), BufferUsages::STORAGE);
    let bindings = gpu.bind(
        &pipeline.get_bind_group_layout(0),
        &[&scene, &boxes, palettes].map(Buffer::as_entire_binding),
    );

    let size = wgpu::Extent3d { width: WIDTH, height: HEIGHT, depth_or_array_layers: 1 };
    let [colour, depth] = [COLOUR, DEPTH].map(|format| {
        gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    });
    let pixels =
        gpu.buffer((4 * WIDTH * HEIGHT).into(), BufferUsages::COPY_DST | BufferUsages::COPY_SRC);
    gpu.run(|encoder| {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &colour.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Operations { load: LoadOp::Clear(wgpu::Color::WHITE), store: StoreOp::Store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth.create_view(&Default::default()),
                depth_ops: Some(Operations { load: LoadOp::Clear(1.0), store: StoreOp::Discard }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..36 * bones.len() as u32, 0..INSTANCES);
        drop(pass);
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * WIDTH), ..Default::default() };
        encoder.copy_texture_to_buffer(
            colour.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &pixels, layout },
            size,
        );
    })?;

    let mut png = png::Encoder::new(std::fs::File::create(path)?, WIDTH, HEIGHT);
    png.set_color(png::ColorType::Rgba);
    Ok(png.write_header()?.write_image_data(bytemuck::cast_slice(&gpu.download(&pixels)?))?)
}
