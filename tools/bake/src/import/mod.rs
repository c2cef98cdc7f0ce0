//! Reading source files into a [`Model`].

mod clips;
mod format;
mod gltf;
mod merge;
mod names;
mod options;

use std::path::{Path, PathBuf};

use throng_formats::source::clips::Document;

use self::format::Format;
pub use self::options::ImportOptions;
use crate::model::Model;
use crate::{Builder, Diagnostic, Error, text};

/// What [`import`] read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Imported {
    /// The rig of the first model, with the clips of all of them.
    pub model: Model,
    /// The files given, and the buffer files that they name.
    pub files: Vec<PathBuf>,
    /// Whatever was skipped, renamed or looks wrong.
    pub warnings: Vec<Diagnostic>,
}

/// Reads glTF 2 files, as JSON or GLB, and [clip documents](throng_formats::source::clips) into one
/// model. A file's content decides its format.
///
/// The first glTF file gives the rig: its joints are every skin joint and every node with a
/// translation, rotation or scale channel. Later ones add their clips, matched to that rig by
/// the names of joints and morph sets. Then the clip documents are applied, in order. They need
/// no rig unless they key its joints.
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
    import_with(paths, ImportOptions::default())
}

/// [`import`], into a space of the caller's choice.
///
/// # Errors
///
/// As for [`import`], and if the scale is not a number above zero.
pub fn import_with(paths: &[impl AsRef<Path>], options: ImportOptions) -> Result<Imported, Error> {
    if let Some(scale) = options.scale.filter(|scale| !(scale.is_finite() && *scale > 0.0)) {
        let cause = format!("the scale is {scale}, but it must be a number above zero");
        return Err(Diagnostic::new("", cause).into());
    }
    let first = paths.first().ok_or_else(|| Diagnostic::new("", "there are no files to import"))?;
    let mut rig: Option<Model> = None;
    let (mut documents, mut files, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths.iter().map(AsRef::as_ref) {
        let mut found = Vec::new();
        match (
            read(path, &mut files, &mut found).map_err(|problem| problem.in_file(path))?,
            &mut rig,
        ) {
            (Source::Model(model), Some(rig)) => merge::add_clips(rig, model, &mut found),
            (Source::Model(model), None) => rig = Some(model),
            (Source::Clips(document), _) => documents.push((document, path)),
        }
        warnings.extend(found.into_iter().map(|warning| warning.in_file(path)));
    }

    let mut model = rig.unwrap_or_default();
    if !documents.is_empty() {
        let mut builder = Builder::from(model);
        documents.iter().for_each(|(document, path)| clips::apply(document, path, &mut builder));
        model = builder.build().map_err(|error| error.in_file(first.as_ref()))?;
    }
    Ok(Imported { model, files, warnings })
}

/// What one file holds.
enum Source {
    Model(Model),
    Clips(Document),
}

fn read(
    path: &Path,
    files: &mut Vec<PathBuf>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Source, Diagnostic> {
    let bytes = text::read_file(path)?;
    files.push(path.to_owned());
    let folder = path.parent().unwrap_or(Path::new(""));
    match Format::recognise(&bytes)? {
        Format::Gltf => gltf::read_json(&bytes, folder, files, warnings).map(Source::Model),
        Format::Glb => gltf::read_glb(&bytes, folder, files, warnings).map(Source::Model),
        Format::Clips => clips::parse(&bytes).map(Source::Clips),
    }
}
