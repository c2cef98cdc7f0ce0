//! Noticing, in the editor, that a character's scene or anything in it has been saved.

use std::collections::BTreeSet;

use godot::classes::{FileAccess, ResourceLoader, ResourceUid};
use godot::prelude::*;

/// The seconds between looks.
const INTERVAL: f64 = 0.5;

/// Files, each with its time and its size when it was first seen.
pub struct Watch {
    files: Vec<(GString, (u64, i64))>,
    waited: f64,
}

fn stamp(file: &GString) -> (u64, i64) {
    if !FileAccess::file_exists(file) {
        return Default::default();
    }
    (FileAccess::get_modified_time(file), FileAccess::get_size(file))
}

impl Watch {
    /// Watches a scene, all that it names, and so on.
    pub fn new(scene: GString) -> Self {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![scene]);
        while let Some(file) = waiting.pop() {
            if FileAccess::file_exists(&file) && found.insert(file.clone()) {
                let entries = ResourceLoader::singleton().get_dependencies(&file);
                waiting.extend(entries.as_slice().iter().map(path_of));
            }
        }
        // A model has changed only once the editor has imported it, and so rewritten its settings.
        let watched = found.into_iter().map(|file| {
            let settings = GString::from(&format!("{file}.import"));
            if FileAccess::file_exists(&settings) { settings } else { file }
        });
        Self { files: watched.map(|file| (file.clone(), stamp(&file))).collect(), waited: 0.0 }
    }

    /// Whether any file has changed, which is looked into only now and then.
    pub fn has_changed(&mut self, seconds: f64) -> bool {
        self.waited += seconds;
        if self.waited < INTERVAL {
            return false;
        }
        self.waited = 0.0;
        self.files.iter().any(|(file, first)| stamp(file) != *first)
    }
}

/// The file of a dependency, which is a path, or else a uid, a type and a path.
fn path_of(entry: &GString) -> GString {
    let (entry, uids) = (entry.to_string(), ResourceUid::singleton());
    let id = uids.text_to_id(entry.split("::").next().unwrap_or_default());
    if uids.has_id(id) {
        return uids.get_id_path(id);
    }
    entry.split("::").find(|part| part.starts_with("res://")).unwrap_or_default().into()
}
