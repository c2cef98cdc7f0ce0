//! The files that are being edited: a manifest, its graphs and its clip documents.
//!
//! Each is held as JSON beside the text that it was read from. Every edit of any of them goes through
//! [`Project::edit`], so there is one history to undo.

mod document;
mod graphs;
mod history;
mod opening;
mod recovery;
mod saving;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use throng_bake::editing::beside;

use self::document::Document;
pub use self::document::{Stamp, stamp};
use self::history::{FileChange, History};
pub use self::recovery::{Recovered, Recovery};
use crate::json;

/// Why an edit was not made, for the user to read.
pub type Refusal = String;

/// A file's content, or `None` if there is no such file.
pub type Content = Option<Arc<Value>>;

/// Where a project's rig and clips come from.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub enum Origin {
    /// The sources of its manifest.
    Manifest,
    /// The built-in character. The project has no folder until it is saved.
    BuiltIn,
    /// A graph that no manifest lists, which plays on the built-in character if it can.
    LoneGraph,
    /// A clip document that no manifest lists.
    LoneClips,
}

/// The open files, and the edits that have been made to them.
pub struct Project {
    /// Without [`Origin::Manifest`], the manifest only lists the other files, and is never saved.
    manifest: PathBuf,
    origin: Origin,
    documents: BTreeMap<PathBuf, Document>,
    history: History,
    /// Goes up whenever any content changes.
    revision: u64,
}

/// The changes of one edit, which are made together or not at all.
pub struct Draft<'a> {
    project: &'a Project,
    changed: BTreeMap<PathBuf, Option<Value>>,
}

impl Project {
    /// The path of the manifest.
    pub fn manifest_path(&self) -> &Path {
        &self.manifest
    }

    /// Where the rig and the clips come from.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// A number that changes with every edit.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What the project is called in the window.
    pub fn title(&self) -> String {
        let first_of =
            |paths: Vec<PathBuf>| paths.first().map_or(String::new(), |it| file_name(it));
        match self.origin {
            Origin::Manifest => file_name(&self.manifest),
            Origin::BuiltIn => "Built-in character".into(),
            Origin::LoneGraph => first_of(self.graph_files()),
            Origin::LoneClips => first_of(self.source_files()),
        }
    }

    /// A file's content as edited.
    pub fn content(&self, path: &Path) -> Content {
        self.documents.get(path)?.content.clone()
    }

    /// A file's content as edited, or null.
    pub fn value(&self, path: &Path) -> &Value {
        self.documents.get(path).and_then(|it| it.content.as_deref()).unwrap_or(&Value::Null)
    }

    /// Every file that has been read or edited, with its content or why it cannot be read.
    pub fn contents(&self) -> impl Iterator<Item = (&Path, Result<Content, &str>)> {
        self.documents.iter().map(|(path, document)| {
            let fault = document.disk.fault.as_deref().filter(|_| document.content.is_none());
            (path.as_path(), fault.map_or(Ok(document.content.clone()), Err))
        })
    }

    /// The graph files that the manifest lists.
    pub fn graph_files(&self) -> Vec<PathBuf> {
        let listed = json::items(&self.value(&self.manifest)["graphs"]).iter();
        listed.filter_map(|file| Some(beside(&self.manifest, file.as_str()?))).collect()
    }

    /// The sources that the manifest lists.
    pub fn source_files(&self) -> Vec<PathBuf> {
        let listed = json::items(&self.value(&self.manifest)["sources"]).iter();
        listed.filter_map(|it| Some(beside(&self.manifest, it["file"].as_str()?))).collect()
    }

    /// The files that can hold clips and timelines, in the order that the bake applies them. New
    /// ones go into the last.
    pub fn clip_files(&self) -> Vec<PathBuf> {
        let mut files = self.source_files();
        files.retain(|file| self.documents.contains_key(file));
        files.extend((self.origin == Origin::Manifest).then(|| self.manifest.clone()));
        files
    }

    /// Whether a file has edits that are not saved.
    pub fn is_file_modified(&self, path: &Path) -> bool {
        self.documents.get(path).is_some_and(|it| it.is_modified) && self.is_saved(path)
    }

    /// Whether any file has edits that are not saved.
    pub fn is_modified(&self) -> bool {
        self.documents.keys().any(|path| self.is_file_modified(path))
    }

    /// Makes one step to undo. If `change` refuses, nothing changes.
    pub fn edit<T>(
        &mut self,
        label: &str,
        change: impl FnOnce(&mut Draft<'_>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let mut draft = Draft { project: self, changed: BTreeMap::new() };
        let outcome = change(&mut draft)?;
        let mut unread = self.contents().filter_map(|(path, content)| Some((path, content.err()?)));
        if let Some((path, fault)) =
            unread.find(|it| matches!(draft.changed.get(it.0), Some(Some(_))))
        {
            return Err(format!("{} must be mended first: {fault}", file_name(path)));
        }
        drop(unread);
        let changed = draft.changed.into_iter().map(|(path, value)| (path, value.map(Arc::new)));
        self.commit(label, changed.collect());
        Ok(outcome)
    }

    /// As [`edit`](Self::edit), for one file.
    pub fn edit_file<T>(
        &mut self,
        path: &Path,
        label: &str,
        change: impl FnOnce(&mut Value) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        self.edit(label, |draft| change(draft.document(path)))
    }

    /// Says which drag or text field is under way, if any. Like edits in one gesture are undone
    /// together.
    pub fn set_gesture(&mut self, gesture: Option<u64>) {
        self.history.set_gesture(gesture);
    }

    /// The name of the edit that [`undo`](Self::undo) would take back.
    pub fn undo_label(&self) -> Option<&str> {
        self.history.undo_label()
    }

    /// The name of the edit that [`redo`](Self::redo) would repeat.
    pub fn redo_label(&self) -> Option<&str> {
        self.history.redo_label()
    }

    /// Takes back the latest edit.
    pub fn undo(&mut self) {
        let contents = self.history.undo();
        self.install(contents);
    }

    /// Repeats the edit that was last undone.
    pub fn redo(&mut self) {
        let contents = self.history.redo();
        self.install(contents);
    }

    /// Opens a file that the bake has found among the sources to be a clip document.
    pub fn include(&mut self, path: &Path) {
        self.documents.entry(path.to_owned()).or_insert_with(|| Document::read(path));
    }

    /// Whether Apply writes a file.
    fn is_saved(&self, path: &Path) -> bool {
        path != self.manifest || self.origin == Origin::Manifest
    }

    fn commit(&mut self, label: &str, mut contents: Vec<(PathBuf, Content)>) {
        contents.retain(|(path, content)| self.content(path) != *content);
        let changes = contents.iter().map(|(path, after)| FileChange {
            path: path.clone(),
            before: self.content(path),
            after: after.clone(),
        });
        self.history.record(label, changes.collect());
        self.install(contents);
    }

    fn install(&mut self, contents: Vec<(PathBuf, Content)>) {
        self.revision += u64::from(!contents.is_empty());
        for (path, content) in contents {
            self.documents.entry(path).or_default().set_content(content);
        }
        self.graph_files().iter().for_each(|file| self.include(file));
    }
}

impl Draft<'_> {
    /// A file's content, to change. A file that is not there starts as an empty object.
    pub fn document(&mut self, path: &Path) -> &mut Value {
        let current = || self.project.content(path).as_deref().cloned();
        self.changed.entry(path.to_owned()).or_insert_with(current).get_or_insert(json!({}))
    }

    /// Has a file deleted.
    pub fn delete(&mut self, path: &Path) {
        self.changed.insert(path.to_owned(), None);
    }
}

/// The last part of a path, for the user to read.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
