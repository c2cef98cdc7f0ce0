//! A character's visible meshes, as the surfaces of one mesh whose bones are entries of one palette.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::{ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Material, Mesh, MeshInstance3D};
use godot::prelude::*;
use throng::{Archive, Matrix3x4, Palette, SkinInfo, to_affine};

use super::material::Materials;
use crate::character::Character;

/// The most surfaces that a mesh can have.
const MAX_SURFACES: usize = 256;
/// The bones that move a vertex. Godot gives a MultiMesh's shader wrong ones from a mesh with eight.
const INFLUENCES: usize = 4;

pub struct Surface {
    arrays: VarArray,
    primitive: PrimitiveType,
    /// The formats of its custom arrays.
    flags: ArrayFormat,
    /// The indices of its levels of detail, finest first.
    levels: Vec<PackedInt32Array>,
    /// The passes that it is drawn with.
    pub materials: [Option<Gd<Material>>; 2],
    /// Where its node is in the scene, for vertices that no joint moves.
    pub placement: Transform3D,
}

#[derive(Default)]
pub struct Surfaces {
    pub all: Vec<Surface>,
    /// The joints and inverse binds that some vertex has weight in.
    entries: Vec<(usize, Matrix3x4)>,
    places: HashMap<(u32, [u32; 12]), i32>,
}

impl Surfaces {
    pub fn of(character: &Character, warnings: &mut Vec<String>) -> Result<Self> {
        let (top, archive, mut surfaces) =
            (&character.nodes.0, &character.archive, Self::default());
        let below = top.find_children_ex("*").type_("MeshInstance3D").owned(false).done();
        for node in [top.clone()].into_iter().chain(below.iter_shared()) {
            let Ok(mut node) = node.try_cast::<MeshInstance3D>() else { continue };
            let (Some(placement), Some(mesh)) = (placement(&node, top), node.get_mesh()) else {
                continue;
            };
            if node.get_cast_shadows_setting() != ShadowCastingSetting::SHADOWS_ONLY {
                let path = top.get_path_to(&node).to_string();
                let skin = archive.skins().find(|skin| skin.name == path);
                surfaces.add_mesh(&node.clone(), &shaped(&mut node, mesh), skin, placement);
            }
        }
        let count = surfaces.all.len();
        ensure!(
            count <= MAX_SURFACES,
            "the character has {count} surfaces, and the limit is {MAX_SURFACES}"
        );
        if count == 0 {
            warnings
                .push("the character has no visible MeshInstance3D, so nothing is drawn".into());
        }
        if archive.morph_target_count() > 0 {
            warnings
                .push("blend shapes are drawn as the scene has them, and are not animated".into());
        }
        Ok(surfaces)
    }

    fn add_mesh(
        &mut self,
        node: &Gd<MeshInstance3D>,
        mesh: &Gd<Mesh>,
        skin: Option<SkinInfo<'_>>,
        placement: Transform3D,
    ) {
        let of_arrays = mesh.clone().try_cast::<ArrayMesh>().ok();
        let stored = mesh.get("_surfaces").try_to::<VarArray>().unwrap_or_default();
        for index in 0..mesh.get_surface_count() {
            let mut arrays = mesh.surface_get_arrays(index).duplicate_shallow();
            let vertices = array::<PackedVector3Array>(&arrays, ArrayType::VERTEX).len();
            if vertices == 0 {
                continue;
            }
            let (bones, weights) = self.influences(&arrays, vertices, skin);
            arrays.set(ArrayType::BONES.ord() as usize, &bones.to_variant());
            arrays.set(ArrayType::WEIGHTS.ord() as usize, &weights.to_variant());
            let format = of_arrays.as_ref().map_or(0, |mesh| mesh.surface_get_format(index).ord());
            let custom = ArrayFormat::CUSTOM0_SHIFT.ord()
                ..ArrayFormat::CUSTOM3_SHIFT.ord() + ArrayFormat::CUSTOM_BITS.ord();
            self.all.push(Surface {
                arrays,
                primitive: of_arrays
                    .as_ref()
                    .map_or(PrimitiveType::TRIANGLES, |it| it.surface_get_primitive_type(index)),
                flags: ArrayFormat::from_ord(format & ((1 << custom.end) - (1 << custom.start))),
                levels: stored
                    .get(index as usize)
                    .and_then(|it| levels(&it, vertices))
                    .unwrap_or_default(),
                materials: [node.get_active_material(index), node.get_material_overlay()],
                placement,
            });
        }
    }

    /// Each vertex's heaviest entries of the palette, and their weights. A mesh with no weights follows
    /// a skin's only joint, and otherwise none.
    fn influences(
        &mut self,
        arrays: &VarArray,
        vertices: usize,
        skin: Option<SkinInfo<'_>>,
    ) -> (PackedInt32Array, PackedFloat32Array) {
        let (mut bones, mut weights) =
            (vec![0; INFLUENCES * vertices], vec![0.0; INFLUENCES * vertices]);
        let own_bones = array::<PackedInt32Array>(arrays, ArrayType::BONES);
        let own_weights = array::<PackedFloat32Array>(arrays, ArrayType::WEIGHTS);
        let (width, mut pairs) = (own_bones.len().min(own_weights.len()) / vertices, Vec::new());
        for (vertex, skin) in (0..vertices).filter_map(|vertex| Some((vertex, skin?))) {
            let own = (vertex * width..(vertex + 1) * width)
                .map(|at| (own_bones[at] as usize, own_weights[at]));
            pairs.clear();
            match skin.joints.len() {
                1 => pairs.push((0, 1.0)),
                count => pairs.extend(own.filter(|&(bone, weight)| bone < count && weight > 0.0)),
            }
            pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
            pairs.truncate(INFLUENCES);
            let total: f32 = pairs.iter().map(|pair| pair.1).sum();
            for (at, &(bone, weight)) in (INFLUENCES * vertex..).zip(&pairs) {
                (bones[at], weights[at]) =
                    (self.entry(skin.joints[bone], skin.inverse_binds[bone]), weight / total);
            }
        }
        (bones.into(), weights.into())
    }

    fn entry(&mut self, joint: u32, inverse_bind: Matrix3x4) -> i32 {
        *self.places.entry((joint, inverse_bind.map(f32::to_bits))).or_insert_with(|| {
            self.entries.push((joint as usize, inverse_bind));
            self.entries.len() as i32 - 1
        })
    }

    pub fn palette(&self, archive: &Archive) -> throng::Result<Palette> {
        Palette::new(
            archive,
            self.entries.iter().map(|(joint, bind)| (*joint, to_affine(bind).into())),
        )
    }

    /// A mesh of the coarsest levels of detail that have a `share` of the triangles.
    pub fn mesh(&self, share: f32, materials: &Materials) -> Gd<ArrayMesh> {
        let mut mesh = ArrayMesh::new_gd();
        for (index, surface) in self.all.iter().enumerate() {
            let mut arrays = surface.arrays.duplicate_shallow();
            let least = array::<PackedInt32Array>(&arrays, ArrayType::INDEX).len() as f32 * share;
            if let Some(level) = surface.levels.iter().rfind(|level| level.len() as f32 >= least) {
                arrays.set(ArrayType::INDEX.ord() as usize, &level.to_variant());
            }
            mesh.add_surface_from_arrays_ex(surface.primitive, &arrays).flags(surface.flags).done();
            mesh.surface_set_material(index as i32, materials.of_surface(index));
        }
        mesh
    }
}

fn array<T: FromGodot + Default>(arrays: &VarArray, kind: ArrayType) -> T {
    arrays.get(kind.ord() as usize).and_then(|array| array.try_to().ok()).unwrap_or_default()
}

/// The mesh, with its blend shapes as its node has them.
fn shaped(node: &mut Gd<MeshInstance3D>, mesh: Gd<Mesh>) -> Gd<Mesh> {
    let is_shaped =
        (0..node.get_blend_shape_count()).any(|shape| node.get_blend_shape_value(shape) != 0.0);
    is_shaped
        .then(|| node.bake_mesh_from_current_blend_shape_mix())
        .flatten()
        .map_or(mesh, Gd::upcast)
}

/// Where a node is in the scene whose root is `top`, less where that stands. `None` if it is hidden.
fn placement(node: &Gd<MeshInstance3D>, top: &Gd<Node>) -> Option<Transform3D> {
    let lineage = std::iter::successors(Some(node.clone().upcast::<Node>()), |it| it.get_parent());
    lineage.filter_map(|it| it.try_cast::<Node3D>().ok()).try_fold(
        Transform3D::IDENTITY,
        |below, it| {
            let own = it.get_transform();
            let origin =
                if it.instance_id() == top.instance_id() { Vector3::ZERO } else { own.origin };
            it.is_visible().then_some(Transform3D::new(own.basis, origin) * below)
        },
    )
}

/// The levels of detail of a surface as an ArrayMesh stores it: a distance and then indices, for each.
fn levels(stored: &Variant, vertices: usize) -> Option<Vec<PackedInt32Array>> {
    let levels: VarArray = stored.try_to::<VarDictionary>().ok()?.get("lods")?.try_to().ok()?;
    let width = if vertices <= 1 << 16 { 2 } else { 4 };
    let index = |bytes: &[u8]| bytes.iter().rev().fold(0, |all, &byte| all << 8 | i32::from(byte));
    let all = levels.iter_shared().filter_map(|level| level.try_to::<PackedByteArray>().ok());
    Some(all.map(|bytes| bytes.as_slice().chunks(width).map(index).collect()).collect())
}
