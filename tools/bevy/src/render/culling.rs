//! Culling: which characters are seen, and how large they are on screen.

use bevy::camera::primitives::{Aabb, Frustum, Sphere};
use bevy::camera::visibility::{NoAutoAabb, RenderLayers};
use bevy::mesh::MeshTag;
use bevy::prelude::*;

use super::{Detail, Poses};
use crate::{Character, Member};

/// The tag of a mesh that has no character, which the shader takes as culled.
const NO_SLOT: u32 = u32::MAX;
/// The factor on the significance of a character that is out of view, but casts a shadow into it.
const SHADOW_ONLY: f32 = 0.01;

/// Marks a mesh that a character's pose moves: the character itself, or a child with no transform
/// of its own. Its [`MeshTag`] and [`Aabb`] are overwritten. A character is posed while any of its
/// meshes is visible.
///
/// A [`CrowdMaterial`](super::CrowdMaterial) brings this with it.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform, Visibility, MeshTag(NO_SLOT), Aabb, NoAutoAabb)]
pub struct CharacterMesh {
    pub(super) owner: Option<Member>,
}

/// Gives each mesh its character's slot, and bounds that Bevy can cull it by.
pub(super) fn tag_meshes(
    mut commands: Commands,
    mut meshes: Query<(
        (Has<Character>, Option<&Member>, Option<&ChildOf>),
        (&mut CharacterMesh, &mut MeshTag, &mut Aabb),
    )>,
    members: Query<&Member, With<Character>>,
    crowds: Query<&Poses, With<Detail>>,
) {
    // Neighbours are mostly of one crowd.
    let (mut last, mut rig) = (Entity::PLACEHOLDER, None);
    for ((is_character, member, parent), (mut mesh, mut tag, mut bounds)) in &mut meshes {
        // A rider who is yet to join its own crowd is not a mesh of its mount.
        let owner = match parent {
            _ if is_character => member.copied(),
            Some(parent) => members.get(parent.parent()).ok().copied(),
            None => None,
        };
        if mesh.owner != owner {
            mesh.owner = owner;
        }
        tag.set_if_neq(MeshTag(owner.map_or(NO_SLOT, |owner| owner.slot() as u32)));
        let Some(owner) = owner else { continue };
        if last != owner.crowd() {
            last = owner.crowd();
            let poses = crowds.get(last).ok();
            if poses.is_none() {
                commands.entity(last).try_insert_if_new(Detail::default());
            }
            rig = poses.and_then(|poses| poses.rig.as_ref());
        }
        if let Some(rig) = rig {
            bounds.set_if_neq(rig.bounds);
        }
    }
}

pub(super) struct CameraView {
    position: Vec3A,
    frustum: Frustum,
    layers: Option<RenderLayers>,
    /// How many pixels high two units are: at a distance of one, if there is perspective.
    zoom: f32,
    has_perspective: bool,
}

impl CameraView {
    fn draws(&self, layers: Option<&RenderLayers>) -> bool {
        match (self.layers.as_ref(), layers) {
            (None, None) => true,
            (own, other) => own.unwrap_or_default().intersects(other.unwrap_or_default()),
        }
    }

    fn significance(&self, body: &Sphere) -> f32 {
        let distance = if self.has_perspective { self.position.distance(body.center) } else { 1.0 };
        let size = body.radius * self.zoom / distance.max(f32::EPSILON);
        if self.frustum.intersects_sphere(body, false) { size } else { size * SHADOW_ONLY }
    }
}

/// Gives each character that is seen its largest size in any camera that draws it.
pub(super) fn measure_significance(
    cameras: Query<
        (&Camera, &Projection, &Frustum, &GlobalTransform, Option<&RenderLayers>),
        Without<Camera2d>,
    >,
    meshes: Query<(
        &CharacterMesh,
        &ViewVisibility,
        &Aabb,
        &GlobalTransform,
        Option<&RenderLayers>,
    )>,
    mut crowds: Query<&mut Poses>,
    mut views: Local<Vec<CameraView>>,
) {
    views.clear();
    let active = cameras.iter().filter(|(camera, ..)| camera.is_active);
    for (camera, projection, &frustum, transform, layers) in active {
        let height = camera.physical_viewport_size().map_or(1.0, |size| size.y as f32);
        let clip_from_view = projection.get_clip_from_view();
        views.push(CameraView {
            position: transform.translation_vec3a(),
            frustum,
            layers: layers.cloned(),
            zoom: clip_from_view.y_axis.y.abs() * height,
            has_perspective: clip_from_view.w_axis.w == 0.0,
        });
    }

    let (mut last, mut rig) = (Entity::PLACEHOLDER, None);
    for (mesh, visibility, bounds, transform, layers) in &meshes {
        let Some(owner) = mesh.owner.filter(|_| visibility.get()) else { continue };
        if last != owner.crowd() {
            last = owner.crowd();
            rig = crowds.get_mut(last).ok().and_then(|poses| poses.into_inner().rig.as_mut());
        }
        if let Some(rig) = &mut rig
            && let Some(significance) = rig.significance.get_mut(owner.slot())
        {
            let center = transform.affine().transform_point3a(bounds.center);
            let body = Sphere { center, radius: transform.radius_vec3a(bounds.half_extents) };
            let sizes =
                views.iter().filter(|view| view.draws(layers)).map(|view| view.significance(&body));
            // Whatever Bevy draws must have a pose.
            *significance = sizes.fold(significance.max(f32::MIN_POSITIVE), f32::max);
        }
    }
}
