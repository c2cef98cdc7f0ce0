//! Carrying out a manifest: its sources, then its clips, then its settings.

mod reimport;
mod settings;
mod sources;

use std::path::{Path, PathBuf};

use throng_formats::source::manifest::Manifest;
use throng_formats::unknown_name;

pub use self::reimport::Sources;
use super::assembly::Assembly;
use super::{ImportOptions, space};
use crate::json::{self, Positions};
use crate::{Diagnostic, Error, GraphSource};

pub(super) fn apply(
    text: &str,
    path: &Path,
    options: ImportOptions,
    assembly: &mut Assembly,
) -> Result<(), Error> {
    let manifest = json::parse_strictly(text).map_err(|problem| problem.in_file(path))?;
    fill(&manifest, path, options, assembly).map_err(|error| {
        let positions = Positions::new(text);
        error.in_file(path).map(|mut problem| {
            if problem.file.as_deref() == Some(path) {
                problem.position = positions.of(&problem.place.clone().into());
            }
            problem
        })
    })
}

fn fill(
    manifest: &Manifest,
    path: &Path,
    options: ImportOptions,
    assembly: &mut Assembly,
) -> Result<(), Error> {
    if manifest.sources.is_empty() && manifest.clips.is_empty() && manifest.timelines.is_empty() {
        return Err(Diagnostic::new("sources", "it is empty, so there is nothing to bake").into());
    }
    add_sources(manifest, path, options, assembly)?;
    assembly.add_document(manifest.document(), path);
    assembly.build()?;

    let imported = &mut assembly.imported;
    settings::apply(manifest, imported)?;
    Error::check_all(manifest.graphs.iter().enumerate().map(|(index, file)| {
        let file = beside(path, file);
        imported.files.push(file.clone());
        require_file(&file, &format!("graphs[{index}]"))?;
        imported.graphs.push(GraphSource::read(file)?);
        Ok(())
    }))
}

fn add_sources(
    manifest: &Manifest,
    path: &Path,
    options: ImportOptions,
    assembly: &mut Assembly,
) -> Result<(), Error> {
    assembly.kept.clone_from(&manifest.joints.keep);
    let files = Vec::from_iter(manifest.sources.iter().map(|source| beside(path, &source.file)));
    let gltf_scale = space::gltf_scale(options.scale, &files);
    let added = manifest.sources.iter().enumerate().map(|(index, source)| {
        let place = format!("sources[{index}]");
        let added = sources::add(source, &place, path, options, gltf_scale, assembly);
        assembly.has_lost_rig |= added.is_err() && assembly.rig.is_none();
        added
    });
    Error::check_all(added)
}

/// Resolves a path from a manifest, which may have been written on Windows.
pub fn beside(manifest: &Path, file: &str) -> PathBuf {
    manifest.parent().unwrap_or(Path::new("")).join(file.replace('\\', "/"))
}

/// Reports a missing file at its place in the manifest, with the closest name that exists.
fn require_file(path: &Path, place: &str) -> Result<(), Diagnostic> {
    if !matches!(path.try_exists(), Ok(false)) {
        return Ok(());
    }
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut neighbours: Vec<String> =
        entries.map(|entry| path.with_file_name(entry.file_name()).display().to_string()).collect();
    neighbours.sort();
    let name = path.display().to_string();
    Err(Diagnostic::new(place, unknown_name("file", &name, neighbours.iter().map(String::as_str))))
}
