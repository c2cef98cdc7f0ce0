//! Finding and reading the other files that a scene names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::text::{self, Document, External, Object, Value, Variant};
use crate::Diagnostic;

/// The files that have been looked for.
#[derive(Default)]
pub(super) struct Project {
    pub files: Vec<PathBuf>,
    documents: HashMap<PathBuf, Rc<Document>>,
}

impl Project {
    /// Where a file is, if it is there.
    pub fn find(&mut self, external: &External) -> Option<PathBuf> {
        let path = locate(external);
        self.files.push(path.clone());
        path.is_file().then_some(path)
    }

    /// Reads another scene or resource. `None` if it is absent, or not one of Godot's text files.
    pub fn document(&mut self, external: &External) -> Result<Option<Rc<Document>>, Diagnostic> {
        if !external.has_extension(&["tscn", "tres", "escn"]) {
            return Ok(None);
        }
        let Some(path) = self.find(external) else { return Ok(None) };
        if !self.documents.contains_key(&path) {
            let document = text::parse(&crate::text::read_file(&path)?, &path)?;
            self.documents.insert(path.clone(), Rc::new(document));
        }
        Ok(self.documents.get(&path).cloned())
    }

    /// The resource that a property holds, or else the file that it is in, which cannot be read.
    pub fn resource(
        &mut self,
        value: Value<'_>,
    ) -> Result<Result<Rc<Object>, Rc<External>>, Diagnostic> {
        match value.variant {
            Variant::Resource(resource) => Ok(Ok(resource.clone())),
            Variant::External(external) => match self.document(external)?.as_deref() {
                Some(Document::Resource(resource)) => Ok(Ok(resource.clone())),
                Some(Document::Scene(_)) => Err(value.fault("expected a resource, found a scene")),
                None => Ok(Err(external.clone())),
            },
            _ => Err(value.mismatch("a resource")),
        }
    }
}

impl External {
    pub fn is_model(&self) -> bool {
        self.has_extension(&["glb", "gltf", "vrm", "fbx"])
    }

    /// The file's path, and advice on how to make it readable.
    pub fn with_remedy(&self) -> String {
        let remedy = if self.is_model() {
            "bake it alongside".into()
        } else if self.has_extension(&["res", "scn", "anim"]) {
            "it is binary: save it from Godot as .tres or .tscn".into()
        } else if self.has_extension(&["tscn", "tres", "escn"]) {
            format!("it is not at {}", locate(self).display())
        } else {
            "export it as glTF, and bake that alongside".into()
        };
        format!("{} ({remedy})", self.path)
    }

    fn has_extension(&self, any: &[&str]) -> bool {
        let extension = Path::new(&self.path).extension().unwrap_or_default();
        any.iter().any(|other| extension.eq_ignore_ascii_case(other))
    }
}

/// Resolves a resource's path. `res://` is the folder that has `project.godot`. A file that was
/// taken out of its project finds the others beside it.
fn locate(External { path, from }: &External) -> PathBuf {
    let folder = from.parent().unwrap_or(Path::new(""));
    let Some(within) = path.strip_prefix("res://") else { return folder.join(path) };
    let whole = Path::new(".").join(folder).canonicalize().unwrap_or_default();
    match whole.ancestors().find(|root| root.join("project.godot").is_file()) {
        Some(root) => root.join(within.trim_start_matches('/')),
        None => folder.join(Path::new(within).file_name().unwrap_or_default()),
    }
}
