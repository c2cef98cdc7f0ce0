//! Drawing a scene with wgpu, into a texture that egui then shows.

mod meshes;
mod pipelines;
mod target;

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui_wgpu::wgpu::util::{BufferInitDescriptor, DeviceExt};
use eframe::egui_wgpu::{RenderState, wgpu};
use egui::{Color32, TextureId};
use throng::glam::{Affine3A, Mat4, Vec3, Vec4};

use self::meshes::{GpuMesh, upload};
use self::pipelines::Pipelines;
use self::target::Target;
use super::{Figure, Lens, Scene, solids};

/// A prop's box, as a share of the figure's size.
const PROP_SIZE: f32 = 0.3;

/// The viewport's pipelines, and whatever it keeps on the GPU.
pub struct Renderer {
    state: RenderState,
    pipelines: Pipelines,
    target: Option<Target>,
    /// The figure whose parts are uploaded.
    figure: Option<(Arc<Figure>, Vec<GpuMesh>)>,
    unit_box: Vec<GpuMesh>,
}

/// The shader's `View`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct View {
    clip_from_world: [f32; 16],
    eye: [f32; 3],
    ground: f32,
    focus: [f32; 3],
    horizon: f32,
    background: [f32; 3],
    grid: f32,
    palette_stride: u32,
    padding: [u32; 3],
}

/// The shader's `Placed`: three rows of a transform, and a tint.
type Placed = [[f32; 4]; 4];

impl Renderer {
    /// The colour that the ground fades into.
    pub const BACKGROUND: Color32 = Color32::from_rgb(27, 31, 39);

    /// A renderer on egui's device, unless that cannot read palettes in a vertex shader.
    pub fn new(state: &RenderState) -> Option<Self> {
        let flags = state.adapter.get_downlevel_capabilities().flags;
        let has_storage = state.device.limits().max_storage_buffers_per_shader_stage > 0;
        (has_storage && flags.contains(wgpu::DownlevelFlags::VERTEX_STORAGE)).then(|| {
            let pipelines = Pipelines::new(&state.device);
            let unit_box = upload(state, &pipelines, &[solids::unit_box()]);
            Self { state: state.clone(), pipelines, target: None, figure: None, unit_box }
        })
    }

    /// Draws a scene at a size in pixels, without the parts whose names are `hidden`.
    pub fn draw(
        &mut self,
        figure: &Arc<Figure>,
        scene: &Scene,
        lens: &Lens,
        hidden: &BTreeSet<String>,
        size: [u32; 2],
    ) -> TextureId {
        let (state, pipelines) = (&self.state, &self.pipelines);
        self.figure.take_if(|(uploaded, _)| !Arc::ptr_eq(uploaded, figure));
        let (_, meshes) = self
            .figure
            .get_or_insert_with(|| (figure.clone(), upload(state, pipelines, &figure.parts)));
        for (mesh, part) in meshes.iter_mut().zip(&figure.parts) {
            mesh.morph(&state.queue, part, &scene.morph_weights);
        }
        let target = Target::fit(&mut self.target, state, size);

        let buffer = |usage, contents: &[u8]| {
            // A binding cannot be empty.
            let contents = if contents.is_empty() { &[0; 48] } else { contents };
            state.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let view =
            buffer(wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(&view_of(figure, scene, lens)));
        let view = pipelines.bind_view(
            &state.device,
            &view,
            &buffer(wgpu::BufferUsages::STORAGE, &scene.palettes),
        );
        let placed = placements(figure, scene);
        let placed_buffer = buffer(wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(&placed));

        let mut encoder = state.device.create_command_encoder(&Default::default());
        let mut pass = target.begin_pass(&mut encoder, Self::BACKGROUND);
        pass.set_bind_group(0, &view, &[]);
        pass.set_bind_group(1, &self.unit_box[0].image, &[]);
        pass.set_vertex_buffer(1, placed_buffer.slice(..));
        pass.set_pipeline(&pipelines.ground);
        pass.draw(0..3, 0..1);
        let characters = scene.characters.len() as u32;
        for pipeline in [&pipelines.shadow, &pipelines.solid] {
            pass.set_pipeline(pipeline);
            for (mesh, part) in
                meshes.iter().zip(&figure.parts).filter(|it| !hidden.contains(&it.1.name))
            {
                mesh.draw(
                    &mut pass,
                    if part.is_scenery { characters..characters + 1 } else { 0..characters },
                );
            }
            self.unit_box[0].draw(&mut pass, characters + 1..placed.len() as u32);
        }
        drop(pass);
        state.queue.submit([encoder.finish()]);
        target.id
    }
}

fn view_of(figure: &Figure, scene: &Scene, lens: &Lens) -> View {
    let [red, green, blue, _] = Renderer::BACKGROUND.to_normalized_gamma_f32();
    View {
        clip_from_world: lens.matrix.to_cols_array(),
        eye: lens.eye.into(),
        ground: figure.ground,
        focus: lens.target.into(),
        horizon: 2.5 * lens.eye.distance(lens.target) + 2.0 * figure.size,
        background: [red, green, blue],
        grid: 10_f32.powf((figure.size / 2.0).log10().round()),
        palette_stride: scene.stride as u32,
        padding: [0; 3],
    }
}

/// The characters, then the scenery, and then the props.
fn placements(figure: &Figure, scene: &Scene) -> Vec<Placed> {
    let placed = |transform: Affine3A, tint: Vec4| {
        let matrix = Mat4::from(transform);
        [matrix.row(0), matrix.row(1), matrix.row(2), tint].map(Vec4::into)
    };
    let characters = scene.characters.iter().map(|it| placed(it.placement, Vec4::ONE));
    let size = Affine3A::from_scale(Vec3::splat(
        if figure.is_empty() { 0.6 } else { PROP_SIZE } * figure.size,
    ));
    let plain = Vec4::new(0.55, 0.58, 0.64, 1.0);
    let props =
        scene.boxes().map(|it| placed(scene.placement * it.transform * size, it.colour * plain));
    characters.chain([placed(Affine3A::IDENTITY, Vec4::ONE)]).chain(props).collect()
}
