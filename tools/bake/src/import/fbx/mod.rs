//! FBX, binary or ASCII. `ufbx` parses it and evaluates its curves, layers and pivots. The takes
//! are sampled here, since what FBX interpolates is Euler angles and not the transforms themselves.

mod body;
mod inherit;
mod layers;
mod load;
mod meshes;
mod morphs;
mod rig;
mod selection;
mod series;
mod skins;
mod space;
mod takes;
mod timeline;
mod truncation;

use std::path::Path;

use glam::{DQuat, DVec3};

pub(super) use self::load::{is_ascii, is_binary};
use self::morphs::Morphs;
use self::rig::Rig;
use self::selection::Selection;
use self::space::Space;
use super::{ImportOptions, names};
use crate::Diagnostic;
use crate::model::{Body, Model, Transform};

pub(super) fn read(
    bytes: &[u8],
    folder: &Path,
    options: ImportOptions,
    kept: &[String],
    warnings: &mut Vec<Diagnostic>,
) -> Result<Model, Diagnostic> {
    let scene = load::scene(bytes, warnings)?;
    let space = Space::new(&scene.settings, options, warnings)?;
    let selection = Selection::new(&scene, kept, warnings)?;
    let morphs = Morphs::new(&scene, warnings)?;
    let takes = takes::sample(&scene, &selection, &morphs, bytes.len())?;
    let rig = Rig::new(&selection, &takes, space, warnings)?;
    let skins = skins::read(&scene, |node| rig.joint_of(node), space, warnings);

    let mut clips: Vec<_> = takes.iter().map(|take| take.to_clip(&rig, &morphs)).collect();
    let clip_names = clips.iter_mut().map(|clip| &mut clip.name);
    names::make_unique("clip", clip_names, |index| format!("take {index}"), warnings);

    // Vertices are parsed apart, so that a fault in them only leaves the body partial.
    let has_meshes = !scene.meshes.is_empty();
    let solid = has_meshes.then(|| load::geometry(bytes, options.reads_meshes)).flatten();
    let body = match solid.filter(|solid| solid.nodes.len() == scene.nodes.len()) {
        Some(solid) if options.reads_meshes => {
            let meshes = meshes::read(&solid, &rig, space, folder);
            Body { meshes, ..body::measure(&solid, &rig, space) }
        }
        Some(solid) => body::measure(&solid, &rig, space),
        None => Body { is_partial: has_meshes, ..Body::default() },
    };
    Ok(Model { joints: rig.into_joints(), skins, morph_sets: morphs.sets, body, clips })
}

/// A node's index in its scene.
fn index_of(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

fn name_of(element: &ufbx::Element) -> String {
    names::or_index(Some(&element.name), element.typed_id as usize)
}

fn to_vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn to_transform(transform: ufbx::Transform) -> Transform {
    let ufbx::Quat { x, y, z, w } = transform.rotation;
    Transform {
        translation: to_vector(transform.translation),
        rotation: DQuat::from_xyzw(x, y, z, w),
        scale: to_vector(transform.scale),
    }
}
