//! glTF 2.0, as JSON or GLB. Vertices are only measured, and only if they can be, so no
//! fault or extension in a material, texture or vertex stream can stop an import.

mod accessors;
mod body;
mod buffers;
mod clips;
mod glb;
mod humanoid;
mod joints;
mod meshes;
mod meshopt;
mod morphs;
mod nodes;
mod properties;
mod sampler;
mod schema;
mod skins;
mod target;
mod transform;

use std::path::{Path, PathBuf};

use self::accessors::Accessors;
use self::buffers::Buffers;
use self::schema::Document;
use super::{Format, ImportOptions, ModelFile};
use crate::model::Model;
use crate::{Diagnostic, text};

/// Reads a `.gltf` file, whose relative URIs start from `folder`.
pub(super) fn read_json(
    bytes: &[u8],
    folder: &Path,
    options: ImportOptions,
    kept: &[String],
    files: &mut Vec<PathBuf>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<ModelFile, Diagnostic> {
    let document = Document::parse(&text::decode_lossy(bytes))?;
    build_model(&document, Buffers::new(&document, folder, None), options, kept, files, warnings)
}

/// Reads a `.glb` file, whose relative URIs start from `folder`.
pub(super) fn read_glb(
    bytes: &[u8],
    folder: &Path,
    options: ImportOptions,
    kept: &[String],
    files: &mut Vec<PathBuf>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<ModelFile, Diagnostic> {
    let chunks = glb::split(bytes)?;
    // The padding should be spaces, but some exporters pad both chunks with zeros.
    let document = Document::parse(text::decode_lossy(chunks.json).trim_end_matches('\0'))?;
    build_model(
        &document,
        Buffers::new(&document, folder, chunks.binary),
        options,
        kept,
        files,
        warnings,
    )
}

fn build_model(
    document: &Document,
    buffers: Buffers,
    options: ImportOptions,
    kept: &[String],
    files: &mut Vec<PathBuf>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<ModelFile, Diagnostic> {
    files.extend(buffers.files());
    let mut accessors = Accessors::new(document, buffers);
    let node_names = nodes::names(document, warnings);
    let joints = joints::read(document, &node_names, kept)?;
    let morph_sets = morphs::read(document, &node_names, warnings)?;
    let skins = skins::read(document, &joints, &mut accessors, warnings)?;
    let clips = clips::read(document, &joints, &morph_sets, &mut accessors, warnings)?;
    let humanoid = humanoid::read(document, &joints);
    // Last, so that vertices take only what is left of the budget.
    let rig = body::Rig { joints: &joints, skins: &skins, morph_sets: &morph_sets };
    let mut body = body::measure(document, &rig, &mut accessors);
    if options.reads_meshes {
        body.meshes = meshes::read(document, &rig, &node_names, &mut accessors);
    }
    let model = Model { joints: joints.items, skins, morph_sets: morph_sets.items, body, clips };
    Ok(ModelFile { humanoid, ..ModelFile::new(model, Format::Gltf) })
}
