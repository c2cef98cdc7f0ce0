//! Meshes, for tools that draw a model. The bake itself needs only a [`Body`](super::Body).

use std::sync::Arc;

use glam::{DAffine3, Vec2, Vec3};

/// Triangles of one material, and the joints that move them.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    /// The name of the mesh's node. A node with several materials has several meshes.
    pub name: String,
    /// What the vertices can be bound to.
    pub bindings: Vec<Binding>,
    /// The rest, which no edit of a rig changes.
    pub surface: Arc<Surface>,
}

/// A joint, and the transform from a mesh's space into its own. With no joint, that is model space.
pub type Binding = (Option<usize>, DAffine3);

/// The shape and the look of a mesh.
#[derive(Debug, Default, PartialEq)]
pub struct Surface {
    /// The vertices.
    pub vertices: Vec<Vertex>,
    /// Three vertices for each triangle.
    pub indices: Vec<u32>,
    /// The morph targets that move the vertices.
    pub morphs: Vec<Morph>,
    /// The base colour, in linear RGBA.
    pub colour: [f32; 4],
    /// The bytes of an image file that multiplies the colour.
    pub image: Option<Arc<[u8]>>,
}

/// A vertex of a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vertex {
    /// The position.
    pub position: Vec3,
    /// The normal, or zero if the file has none.
    pub normal: Vec3,
    /// The place on the image, from its top left.
    pub uv: Vec2,
    /// The four heaviest influences: an index into the mesh's bindings, and a weight.
    pub influences: [(u32, f32); 4],
}

/// How one morph target moves a mesh.
#[derive(Debug, PartialEq)]
pub struct Morph {
    /// The morph set, and the target within it.
    pub target: (usize, usize),
    /// The vertices that move, and how far at a weight of one.
    pub offsets: Vec<(u32, Vec3)>,
}

/// The four heaviest of some influences, with weights that sum to one.
pub(crate) fn heaviest(mut influences: Vec<(u32, f32)>) -> [(u32, f32); 4] {
    influences.sort_by(|a, b| b.1.total_cmp(&a.1));
    influences.resize(4, (0, 0.0));
    let sum: f32 = influences.iter().map(|it| it.1).sum();
    std::array::from_fn(|index| (influences[index].0, influences[index].1 / sum))
}
