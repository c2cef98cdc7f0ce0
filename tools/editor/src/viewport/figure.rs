//! What a character looks like: its model's meshes, or else solid bones.

use std::sync::Arc;

use anyhow::Result;
use throng::glam::{Affine3A, Mat4, Vec3};
use throng::{Archive, Palette};
use throng_bake::model::mesh::{Binding, Mesh};
use throng_bake::model::{Joint, Model};
use throng_cli::body::Body;

use super::solids;

/// The meshes of one rig, ready to draw.
pub struct Figure {
    pub parts: Vec<Part>,
    /// The joint and the inverse bind matrix of each entry of a palette.
    bindings: Vec<(usize, Mat4)>,
    /// Each joint at rest, in model space.
    pub rest: Vec<Affine3A>,
    /// The middle and the greatest extent at rest.
    pub centre: Vec3,
    pub size: f32,
    /// The height of the ground.
    pub ground: f32,
    /// What the figure was made from.
    joints: Vec<Joint>,
    meshes: Vec<Mesh>,
}

/// Triangles that are drawn in one call.
#[derive(Default)]
pub struct Part {
    pub name: String,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// The bytes of an image file.
    pub image: Option<Arc<[u8]>>,
    /// For each morph target, its place among an instance's weights and the vertices that it moves.
    pub morphs: Vec<(usize, Vec<(u32, Vec3)>)>,
    /// Whether no joint moves it, so that it is drawn once and not for each instance.
    pub is_scenery: bool,
}

/// A vertex as the shader reads it. One with no weights is in model space.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub colour: [f32; 4],
    /// Entries of the palette.
    pub bindings: [u32; 4],
    pub weights: [f32; 4],
}

impl Figure {
    pub fn new(archive: &Archive, model: &Model) -> Result<Self> {
        let rest = model.model_space(&model.rest_pose().joints);
        let mut figure = Self {
            parts: Vec::new(),
            bindings: Vec::new(),
            rest: rest.iter().map(|joint| joint.as_affine3a()).collect(),
            centre: Vec3::ZERO,
            size: 1.0,
            ground: 0.0,
            joints: model.joints.clone(),
            meshes: model.body.meshes.clone(),
        };
        for mesh in model.body.meshes.iter().filter(|mesh| !mesh.surface.indices.is_empty()) {
            figure.add_mesh(mesh, model);
        }
        if figure.is_empty() && !model.joints.is_empty() {
            let body = Body::new(archive)?;
            let first = figure.bindings.len() as u32;
            let inverses = body.rest.iter().map(|joint| Mat4::from(joint.inverse()));
            figure.bindings.extend(inverses.enumerate());
            figure
                .parts
                .extend(Some(solids::bones(&body, first)).filter(|it| !it.indices.is_empty()));
        }
        figure.measure();
        Ok(figure)
    }

    /// Whether the figure is still that of a model.
    pub fn is_of(&self, model: &Model) -> bool {
        let is_same = |(a, b): (&Mesh, &Mesh)| {
            Arc::ptr_eq(&a.surface, &b.surface) && a.bindings == b.bindings
        };
        self.joints == model.joints
            && self.meshes.len() == model.body.meshes.len()
            && self.meshes.iter().zip(&model.body.meshes).all(is_same)
    }

    /// Whether there is no character to draw.
    pub fn is_empty(&self) -> bool {
        self.parts.iter().all(|part| part.is_scenery)
    }

    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// The palette that the runtime poses the figure with.
    pub fn palette(&self, archive: &Archive) -> throng::Result<Palette> {
        Palette::new(archive, self.bindings.iter().copied())
    }

    /// The same matrices for one pose, given its joints in model space.
    pub fn skin(&self, joints: &[Affine3A]) -> impl Iterator<Item = Mat4> {
        self.bindings.iter().map(|(joint, bind)| Mat4::from(joints[*joint]) * *bind)
    }

    fn add_mesh(&mut self, mesh: &Mesh, model: &Model) {
        let mut entries = vec![None; mesh.bindings.len()];
        let mut vertices = Vec::new();
        for source in &mesh.surface.vertices {
            let (mut position, mut normal) = (source.position, source.normal);
            let mut vertex =
                Vertex { uv: source.uv.into(), colour: mesh.surface.colour, ..Vertex::default() };
            for (lane, &(slot, weight)) in
                source.influences.iter().enumerate().filter(|it| it.1.1 > 0.0)
            {
                match mesh.bindings[slot as usize] {
                    (None, place) => {
                        let place = place.as_affine3a();
                        (position, normal) =
                            (place.transform_point3(position), place.transform_vector3(normal));
                    }
                    binding => {
                        let entry =
                            entries[slot as usize].get_or_insert_with(|| self.entry(binding));
                        (vertex.bindings[lane], vertex.weights[lane]) = (*entry, weight);
                    }
                }
            }
            vertices.push(Vertex { position: position.into(), normal: normal.into(), ..vertex });
        }
        let morphs = mesh.surface.morphs.iter().filter_map(|morph| {
            let (set, target) = morph.target;
            let earlier: usize = model.morph_sets.get(..set)?.iter().map(|it| it.rest.len()).sum();
            Some((earlier + target, morph.offsets.clone()))
        });
        let morphs = Vec::from_iter(morphs);
        self.parts.push(Part {
            name: mesh.name.clone(),
            is_scenery: entries.iter().all(Option::is_none) && morphs.is_empty(),
            vertices,
            indices: mesh.surface.indices.clone(),
            image: mesh.surface.image.clone(),
            morphs,
        });
    }

    /// A binding's entry in the palette. Meshes with one skin share theirs.
    fn entry(&mut self, (joint, bind): Binding) -> u32 {
        let binding = (joint.unwrap_or_default(), Mat4::from(bind.as_affine3a()));
        let known = self.bindings.iter().position(|it| *it == binding);
        self.bindings.extend(known.is_none().then_some(binding));
        known.unwrap_or(self.bindings.len() - 1) as u32
    }

    fn measure(&mut self) {
        let skin = Vec::from_iter(self.skin(&self.rest));
        let parts = self.parts.iter().filter(|part| !part.is_scenery || self.is_empty());
        let points =
            parts.flat_map(|part| &part.vertices).map(|vertex| match vertex.weights[0] > 0.0 {
                true => skin[vertex.bindings[0] as usize].transform_point3(vertex.position.into()),
                false => vertex.position.into(),
            });
        let corners = points.filter(|it| it.is_finite()).map(|it| (it, it));
        let (low, high) =
            corners.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((Vec3::ZERO, Vec3::Y));
        self.size = Some((high - low).max_element()).filter(|it| it.is_normal()).unwrap_or(1.0);
        self.centre = low.midpoint(high);
        // A capture rests with its hips at the origin, but its clips stand on the ground.
        let hangs_below = !self.meshes.is_empty() && low.y < -0.1 * self.size;
        self.ground = if hangs_below { low.y } else { 0.0 };
    }
}
