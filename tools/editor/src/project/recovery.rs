//! Keeping unsaved edits in a file of their own, so that they outlive a crash or a kill.
//!
//! Each window writes its own file, and holds a lock beside it. The system frees the lock when the
//! process dies, which is how a later window knows that the edits were abandoned.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use throng_bake::{FileKind, write_files};

use super::document::Document;
use super::{Origin, Project};

/// One window's recovery file.
pub struct Recovery {
    folder: PathBuf,
    name: String,
    /// Held from the first write on.
    lock: Option<File>,
    /// The manifest and the revision of the project when it was last kept.
    kept: Option<(PathBuf, u64, bool)>,
}

/// The edits that an earlier window left.
pub struct Recovered {
    file: PathBuf,
    edits: Edits,
    /// Keeps another window from offering the same edits.
    _lock: File,
}

#[derive(Deserialize, Serialize)]
struct Edits {
    manifest: PathBuf,
    files: Vec<EditedFile>,
}

/// Contents are kept as text, so that they are nested no deeper than in their own files.
#[derive(Deserialize, Serialize)]
struct EditedFile {
    path: PathBuf,
    base: Option<String>,
    content: Option<String>,
}

impl Recovery {
    /// Keeps edits in `folder`, which is made when there are some.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, name: format!("{:016x}", fastrand::u64(..)), lock: None, kept: None }
    }

    /// Brings the file up to date, or deletes it if all is saved.
    pub fn keep(&mut self, project: &Project) -> Result<(), String> {
        let state = Some((project.manifest.clone(), project.revision, project.is_modified()));
        if std::mem::replace(&mut self.kept, state) == self.kept {
            return Ok(());
        }
        if !project.is_modified() {
            self.discard();
            return Ok(());
        }
        self.write(project).map_err(|cause| format!("Unsaved edits cannot be backed up: {cause}"))
    }

    /// Deletes the file, as when the user gives the edits up.
    pub fn discard(&mut self) {
        if self.lock.take().is_some() {
            remove(&self.file());
        }
    }

    /// The latest edits of this project that a window has abandoned.
    pub fn find(&self, project: &Project) -> Option<Recovered> {
        let files = self.folder.read_dir().ok()?.flatten().map(|entry| entry.path());
        let files = files.filter(|file| file.extension().is_some_and(|it| it == "json"));
        let found = files.filter_map(|file| {
            let edits: Edits = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
            (edits.manifest == project.manifest).then_some(())?;
            Some(Recovered { _lock: lock(&file).ok()?, file, edits })
        });
        found.max_by_key(|recovered| super::stamp(&recovered.file))
    }

    fn file(&self) -> PathBuf {
        self.folder.join(&self.name).with_extension("json")
    }

    fn write(&mut self, project: &Project) -> io::Result<()> {
        if self.lock.is_none() {
            fs::create_dir_all(&self.folder)?;
            self.lock = Some(lock(&self.file())?);
        }
        let edited = project.documents.iter().filter(|(_, document)| document.is_modified);
        let files = edited.map(|(path, Document { base, content, .. })| EditedFile {
            path: path.clone(),
            base: base.as_deref().map(Value::to_string),
            content: content.as_deref().map(Value::to_string),
        });
        let edits = Edits { manifest: project.manifest.clone(), files: files.collect() };
        let kind = FileKind::Text { name: "JSON", is_one: &|_| true };
        let written = write_files(kind, &[(self.file(), serde_json::to_vec(&edits)?)]);
        written.map_err(|problem| io::Error::other(problem.to_string()))
    }
}

impl Recovered {
    /// The files that have edits.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.edits.files.iter().map(|file| file.path.as_path())
    }

    /// Makes the edits in a project, as one step to undo. A file that has changed on disk since
    /// becomes a conflict.
    pub fn restore(&self, project: &mut Project) {
        let parse = |text: &Option<String>| serde_json::from_str(text.as_ref()?).ok().map(Arc::new);
        let mut contents = Vec::new();
        for EditedFile { path, base, content } in &self.edits.files {
            if project.origin != Origin::BuiltIn {
                project.include(path);
            }
            let (content, is_saved) = (parse(content), project.is_saved(path));
            let document = project.documents.entry(path.clone()).or_default();
            document.is_in_conflict =
                is_saved && ![parse(base), content.clone()].contains(&document.base);
            contents.push((path.clone(), content));
        }
        project.commit("Recover", contents);
    }

    /// Deletes the edits.
    pub fn discard(self) {
        remove(&self.file);
    }
}

fn lock(recovery_file: &Path) -> io::Result<File> {
    let lock = File::create(recovery_file.with_extension("lock"))?;
    lock.try_lock()?;
    Ok(lock)
}

/// A file that stays behind is only offered again, so a failure is not reported.
fn remove(recovery_file: &Path) {
    _ = fs::remove_file(recovery_file);
    _ = fs::remove_file(recovery_file.with_extension("lock"));
}
