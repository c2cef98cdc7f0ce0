//! Importing a manifest again and again as it is edited, without reading its models again.

use std::path::{Path, PathBuf};

use throng_formats::source::clips::Document;
use throng_formats::source::manifest::Manifest;

use super::{add_sources, settings};
use crate::import::assembly::{Assembly, with_documents};
use crate::model::Model;
use crate::{Error, ImportOptions, Imported};

/// What a manifest's `sources` hold, before any clip document is applied.
pub struct Sources {
    /// The models, with the rig's meshes.
    pub imported: Imported,
    /// The clip documents, in order, and the file that each was read from.
    pub documents: Vec<(Document, PathBuf)>,
}

impl Sources {
    /// Reads the sources of the manifest at `path`. They depend on its `sources` and `joints.keep`.
    pub fn read(manifest: &Manifest, path: &Path) -> Result<Self, Error> {
        let options = ImportOptions { reads_meshes: true, ..ImportOptions::new() };
        let mut assembly = Assembly::default();
        match add_sources(manifest, path, options, &mut assembly)
            .and_then(|()| assembly.take_model())
        {
            Ok(model) => Ok(Self {
                imported: Imported { model, ..assembly.imported },
                documents: assembly.documents,
            }),
            Err(error) => Err(error.in_file(path).after_reading(assembly.imported.files)),
        }
    }

    /// Sources that are a model in memory.
    pub fn of_model(model: Model) -> Self {
        Self { imported: Imported { model, ..Imported::default() }, documents: Vec::new() }
    }

    /// The model with some clip documents applied.
    pub fn model_with(&self, documents: &[(Document, PathBuf)]) -> Result<Model, Error> {
        with_documents(self.imported.model.clone(), documents)
    }

    /// Finishes the import with these clip documents, and then the clips and the settings of the
    /// manifest at `path`. The graphs that it lists are left to the caller.
    pub fn import(
        &self,
        mut documents: Vec<(Document, PathBuf)>,
        manifest: &Manifest,
        path: &Path,
    ) -> Result<Imported, Error> {
        documents.push((manifest.document(), path.to_owned()));
        let mut imported = self.imported.clone();
        imported.model =
            with_documents(imported.model, &documents).map_err(|it| it.in_file(path))?;
        settings::apply(manifest, &mut imported).map_err(|error| error.in_file(path))?;
        Ok(imported)
    }
}
