//! A folder of graph files, and edits to it that are made whole or not at all.

mod edit;
mod lock;
mod patch;

use std::fs;
use std::path::{Path, PathBuf};
use throng_formats::limits::MAX_GRAPHS;

use serde_json::Value;
use throng_formats::unknown_name;

pub use self::edit::rename_mentions;
use self::lock::lock;
use self::patch::Patch;
use super::GraphSource;
use super::source::{WRAPPER, is_wrapped};
use crate::model::Model;
use crate::output::{FileKind, write_files};
use crate::{Diagnostic, Error, json, text};

/// The graphs in a folder's JSON files, or in one file.
///
/// A graph's *users* are the folder's other JSON files that have its id, or its file's name, in a
/// field called `graph` or `graphs`, at any depth.
///
/// Edits wait for one another, across threads and processes, and each starts by reading the store
/// again. So none is lost.
///
/// ```
/// use throng_bake::graph::GraphStore;
///
/// # let folder = tempfile::tempdir().unwrap();
/// let mut store = GraphStore::open(&folder)?;
/// store.upsert(r#"{"id": "door", "root": "Swing"}"#, None)?;
/// store.upsert(r#"{"id": "gate", "rename_from": "door", "name": "Gate"}"#, None)?;
/// assert_eq!(store.get("gate")?.name.as_deref(), Some("Gate"));
/// # Ok::<(), throng_bake::Error>(())
/// ```
#[derive(Debug)]
pub struct GraphStore {
    path: PathBuf,
    /// The graphs, sorted by id.
    graphs: Vec<StoredGraph>,
    /// The JSON files that are not graphs, and their text.
    others: Vec<(PathBuf, String)>,
}

/// One graph of a [`GraphStore`]. It may have mistakes, so that an edit can mend them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredGraph {
    /// The graph's id, which is unique in the store.
    pub id: String,
    /// The graph's display name.
    pub name: Option<String>,
    /// The file that holds the graph.
    pub file: PathBuf,
    /// The whole text of that file.
    pub text: String,
    /// The files that refer to the graph.
    pub users: Vec<PathBuf>,
    is_wrapped: bool,
}

/// What [`GraphStore::upsert`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Upserted {
    /// The graph's id after the edit.
    pub id: String,
    /// Whether the store had no such graph.
    pub created: bool,
    /// The graph's file, and then those of the users that followed a rename.
    pub files: Vec<PathBuf>,
    /// What the bake would warn of.
    pub warnings: Vec<Diagnostic>,
}

impl GraphStore {
    /// Reads a folder or a file. A `.json` file that is not there yet is an empty store.
    ///
    /// # Errors
    /// If a file cannot be read or is not JSON, or two graphs have one id. Such a file might be
    /// the graph or the user that an edit is about.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut store = Self { path: path.to_owned(), graphs: Vec::new(), others: Vec::new() };
        let read = |file: PathBuf| {
            let problem = store.read(&file).err()?;
            // An edit may have removed it since the folder was listed.
            (file == path || file.exists()).then(|| problem.in_file(&file))
        };
        Error::check(json_files(path)?.into_iter().filter_map(read).collect())?;
        if !path.is_dir() && !store.others.is_empty() {
            return Err(store
                .refusal("this is not a graph, which has an \"id\" and a \"root\" or \"states\""));
        }
        store.graphs.sort_by(|a, b| a.id.cmp(&b.id));
        for (user, text) in &store.others {
            let mut document = json::parse(text).map_err(|problem| problem.in_file(user))?;
            let names = edit::mentions(&mut document);
            let used =
                store.graphs.iter_mut().filter(|graph| names.iter().any(|it| graph.answers_to(it)));
            used.for_each(|graph| graph.users.push(user.clone()));
        }
        Ok(store)
    }

    /// The store's graphs, sorted by id.
    pub fn graphs(&self) -> &[StoredGraph] {
        &self.graphs
    }

    /// The graph with this id.
    ///
    /// # Errors
    /// If there is none.
    pub fn get(&self, id: &str) -> Result<&StoredGraph, Error> {
        let known = self.graphs.iter().map(|graph| graph.id.as_str());
        self.find(id).ok_or_else(|| self.refusal(unknown_name("graph", id, known)))
    }

    /// Merges a JSON object into the graph that has its `id`, or else adds it as a new graph.
    ///
    /// Objects merge field by field, null takes a field out, and a list replaces the one that was
    /// there. The rest of the file stays as it was written. With `rename_from`, it is that graph
    /// which changes and takes the new id, in its users too; its file keeps its name.
    ///
    /// # Errors
    /// Whatever the bake would refuse in the result; no file is then changed. Clips, joints and
    /// tracks are only checked against a `model`.
    pub fn upsert(&mut self, patch: &str, model: Option<&Model>) -> Result<Upserted, Error> {
        let patch = Patch::parse(patch)?;
        let _lock = self.begin_edit()?;
        let old = self.target(&patch)?;
        let (file, before, is_wrapped) = match old {
            Some(old) => (old.file.clone(), old.text.as_str(), old.is_wrapped),
            None => (self.new_file(&patch.id)?, "{}\n", patch.is_wrapped),
        };
        let mut document = json::parse_value(before).map_err(|problem| problem.in_file(&file))?;
        edit::merge(if is_wrapped { &mut document[WRAPPER] } else { &mut document }, &patch.fields);
        let after = json::rewrite(before, &document);
        let checked = GraphSource::parse(&after).and_then(|it| it.in_file(&file).check(model));
        // A refused text is never written, so its lines would mean nothing to the author.
        let warnings = checked.map_err(|error| error.without_positions().in_file(&file))?;

        let mut writes = vec![(file, after)];
        if let Some(old) = old.filter(|old| old.id != patch.id) {
            for (user, text) in self.others.iter().filter(|(file, _)| old.users.contains(file)) {
                let mut document = json::parse_value(text).map_err(|it| it.in_file(user))?;
                rename_mentions(&mut document, &old.id, &patch.id);
                let renamed = json::rewrite(text, &document);
                writes.extend((renamed != *text).then(|| (user.clone(), renamed)));
            }
        }
        let created = old.is_none();
        let is_json = |text: &str| json::parse::<Value>(text).is_ok();
        write_files(FileKind::Text { name: "JSON", is_one: &is_json }, &writes)?;
        *self = Self::open(&self.path)?;
        let files = writes.into_iter().map(|(file, _)| file).collect();
        Ok(Upserted { id: patch.id, created, files, warnings })
    }

    /// Deletes a graph's file.
    ///
    /// # Errors
    /// If there is no such graph, or it has users.
    pub fn remove(&mut self, id: &str) -> Result<(), Error> {
        let _lock = self.begin_edit()?;
        let StoredGraph { file, users, .. } = self.get(id)?;
        let in_use = |user: &PathBuf| {
            Diagnostic::new("", format!("it uses the graph {id:?}, which cannot be removed"))
                .in_file(user)
        };
        Error::check(users.iter().map(in_use).collect())?;
        fs::remove_file(file).map_err(|cause| {
            Diagnostic::new("", format!("cannot be removed: {cause}")).in_file(file)
        })?;
        self.graphs.retain(|graph| graph.id != id);
        Ok(())
    }

    /// Locks the store, and catches up with the edits of others.
    fn begin_edit(&mut self) -> Result<fs::File, Error> {
        let lock = lock(&self.path)?;
        *self = Self::open(&self.path)?;
        Ok(lock)
    }

    fn read(&mut self, file: &Path) -> Result<(), Diagnostic> {
        let text = text::read(file)?;
        let document: Value = json::parse(&text)?;
        let is_wrapped = is_wrapped(&document);
        let graph = if is_wrapped { &document[WRAPPER] } else { &document };
        let plays = graph.get("root").or(graph.get("states")).is_some();
        let Some(id) = graph["id"].as_str().filter(|_| plays) else {
            self.others.push((file.to_owned(), text));
            return Ok(());
        };
        if let Some(other) = self.find(id) {
            return Err(Diagnostic::new(
                "id",
                format!("{} is called {id:?} too", other.file.display()),
            ));
        }
        let (id, name) = (id.to_owned(), graph["name"].as_str().map(str::to_owned));
        self.graphs.push(StoredGraph {
            id,
            name,
            file: file.to_owned(),
            text,
            users: Vec::new(),
            is_wrapped,
        });
        Ok(())
    }

    fn find(&self, id: &str) -> Option<&StoredGraph> {
        self.graphs.iter().find(|graph| graph.id == id)
    }

    /// The graph that a patch changes, unless it adds one.
    fn target(&self, Patch { id, rename_from, .. }: &Patch) -> Result<Option<&StoredGraph>, Error> {
        match (rename_from, self.find(id)) {
            (Some(old), Some(_)) if old != id => {
                Err(self.refusal(format!("another graph is called {id:?} too")))
            }
            (Some(old), _) => self.get(old).map(Some),
            (None, found) => Ok(found),
        }
    }

    /// Chooses the file for a new graph. Nothing is written there until the id has been checked,
    /// and so is fit for a file's name.
    fn new_file(&self, id: &str) -> Result<PathBuf, Error> {
        match (self.path.is_dir(), &self.graphs[..]) {
            (false, []) => return Ok(self.path.clone()),
            (false, [only, ..]) => {
                let cause = format!(
                    "its one graph is {:?}; to call that {id:?}, give \"rename_from\"",
                    only.id
                );
                return Err(self.refusal(cause));
            }
            (true, all) if all.len() >= MAX_GRAPHS => {
                return Err(self.refusal(format!("a store holds at most {MAX_GRAPHS} graphs")));
            }
            (true, _) => {}
        }
        let (mut file, mut copies) = (self.path.join(format!("{id}.json")), 1);
        while file.symlink_metadata().is_ok() {
            copies += 1;
            file = self.path.join(format!("{id}-{copies}.json"));
        }
        Ok(file)
    }

    fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Diagnostic::new("", cause).in_file(&self.path).into()
    }
}

impl StoredGraph {
    /// Parses the graph's text.
    ///
    /// # Errors
    /// If the text is not a graph: with every field that is missing or has the wrong type.
    pub fn source(&self) -> Result<GraphSource, Error> {
        let source = GraphSource::parse(&self.text).map_err(|error| error.in_file(&self.file))?;
        Ok(source.in_file(&self.file))
    }

    fn answers_to(&self, name: &str) -> bool {
        name == self.id
            || self.file.ends_with(name.trim_start_matches("./")) && is_json(name.as_ref())
    }
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// Lists a store's JSON files by name. Hidden files are left out, since editors and systems keep
/// their own there.
fn json_files(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    if !path.is_dir() {
        return Ok(Vec::from_iter((path.exists() || !is_json(path)).then(|| path.to_owned())));
    }
    let listed = fs::read_dir(path).and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    let mut files: Vec<PathBuf> = listed
        .map_err(|cause| Diagnostic::new("", format!("cannot be read: {cause}")).in_file(path))?;
    let is_hidden =
        |file: &Path| file.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
    files.retain(|file| is_json(file) && file.is_file() && !is_hidden(file));
    files.sort();
    Ok(files)
}
