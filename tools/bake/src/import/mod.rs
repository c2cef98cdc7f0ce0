//! Reading source files into a [`Model`].

mod format;
mod gltf;
mod merge;
mod names;

use std::path::Path;

use self::format::Format;
use crate::model::Model;
use crate::{Diagnostic, Error, text};

/// What [`import`] read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Imported {
    /// The rig of the first file, with the clips of all of them.
    pub model: Model,
    /// Whatever was skipped, renamed or looks wrong.
    pub warnings: Vec<Diagnostic>,
}

/// Reads glTF 2 files, as JSON or GLB, into one model. A file's content decides its format.
///
/// The first file gives the rig: its joints are every skin joint and every node with a
/// translation, rotation or scale channel. Later files add their clips, matched to that rig by
/// the names of joints and morph sets.
///
/// A node with no name, or one that another node shares, is called `#` and its index, and so is
/// an unnamed clip or skin. If names still clash, the first keeps it and the others get `_2`,
/// `_3` and so on, with a warning.
///
/// # Errors
///
/// Fails, naming the file, the place and the cause, if there is no file or one is unreadable,
/// malformed or over a limit. Beside those in [`throng_formats::limits`], a file may decode to
/// 2²⁵ numbers plus four for each byte of the buffers that its skins and animations use.
pub fn import(paths: &[impl AsRef<Path>]) -> Result<Imported, Error> {
    let mut rig: Option<Model> = None;
    let mut warnings = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let mut found = Vec::new();
        let model = read_model(path, &mut found).map_err(|problem| problem.in_file(path))?;
        match &mut rig {
            Some(rig) => merge::add_clips(rig, model, &mut found),
            None => rig = Some(model),
        }
        warnings.extend(found.into_iter().map(|warning| warning.in_file(path)));
    }
    let model = rig.ok_or_else(|| Diagnostic::new("", "there are no files to import"))?;
    Ok(Imported { model, warnings })
}

fn read_model(path: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Model, Diagnostic> {
    let bytes = text::read_file(path)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    match Format::recognise(&bytes)? {
        Format::Gltf => gltf::read_json(&bytes, folder, warnings),
        Format::Glb => gltf::read_glb(&bytes, folder, warnings),
    }
}
