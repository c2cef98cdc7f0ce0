//! Baking the project after each edit, on a thread of its own. The bake is the editor's only
//! validator, and its archive is what the viewport plays.

mod worker;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};

use throng::Archive;
use throng_bake::Imported;
use throng_bake::editing::Sources;

use self::worker::Worker;
use crate::json::Pointer;
use crate::project::{Content, Origin, Project, Stamp, stamp};

/// An error or a warning of the bake.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub is_error: bool,
    pub file: Option<PathBuf>,
    /// The part of the file, if that is one of the project's documents.
    pub pointer: Pointer,
    /// The part of the file, as the bake words it.
    pub place: String,
    pub cause: String,
}

/// The latest of all that the bake has made. What an error stops stays as it last was.
#[derive(Clone, Default)]
pub struct Baked {
    /// The errors, and then the warnings.
    pub problems: Vec<Problem>,
    pub sources: Option<Arc<Sources>>,
    pub imported: Option<Arc<Imported>>,
    /// Has each graph as it last was without errors.
    pub archive: Option<Archive>,
    /// Whether the project is a lone graph that does not fit the built-in character.
    pub lacks_model: bool,
    /// The models and whatever else was read, with their stamps from before.
    read: Vec<(PathBuf, Stamp)>,
}

/// The project, as the worker is given it.
struct Request {
    origin: Origin,
    manifest: PathBuf,
    graphs: Vec<PathBuf>,
    sources: Vec<PathBuf>,
    /// Each document's content, or why it cannot be read.
    contents: BTreeMap<PathBuf, Result<Content, String>>,
    rereads_models: bool,
}

/// The connection to the baking thread.
pub struct LiveBake {
    requests: Sender<Request>,
    results: Receiver<Baked>,
    /// The revision of the project that was last sent.
    revision: Option<u64>,
    is_busy: bool,
    models_changed: bool,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let file = self.file.as_ref().map(|file| file.display().to_string()).unwrap_or_default();
        let parts = [&file, &self.place, &self.cause].into_iter().filter(|part| !part.is_empty());
        f.write_str(&Vec::from_iter(parts.map(String::as_str)).join(": "))
    }
}

impl Baked {
    /// The problems of one file.
    pub fn problems_of(&self, file: Option<&PathBuf>) -> Vec<&Problem> {
        self.problems.iter().filter(|it| file.is_some() && it.file.as_ref() == file).collect()
    }

    /// How many of the problems stop a bake.
    pub fn error_count(&self) -> usize {
        self.problems.iter().filter(|problem| problem.is_error).count()
    }

    /// The names of the clips, sorted.
    pub fn clip_names(&self) -> Vec<&str> {
        let clips = self.imported.iter().flat_map(|imported| &imported.model.clips);
        let mut names = Vec::from_iter(clips.map(|clip| clip.name.as_str()));
        names.sort_unstable();
        names
    }
}

impl LiveBake {
    /// Starts the thread, which calls `wake` whenever it has a result.
    pub fn new(wake: impl Fn() + Send + 'static) -> Self {
        let ((requests, inbox), (outbox, results)) = (channel(), channel());
        std::thread::spawn(move || {
            let mut worker = Worker::default();
            while inbox.recv().is_ok_and(|request| outbox.send(worker.bake(&request)).is_ok()) {
                wake();
            }
        });
        Self { requests, results, revision: None, is_busy: false, models_changed: false }
    }

    /// Whether the latest result is of the project as it is.
    pub fn is_current(&self, project: &Project) -> bool {
        !self.is_busy && !self.is_behind(project)
    }

    /// Has the models read again if any has changed on disk.
    pub fn notice_changes(&mut self, baked: &Baked, project: &Project) {
        let is_document =
            |path: &PathBuf| project.content(path).is_some() && baked.sources.is_some();
        let has_changed =
            |(path, read): &(PathBuf, Stamp)| !is_document(path) && stamp(path) != *read;
        self.models_changed |= !self.is_busy && baked.read.iter().any(has_changed);
    }

    /// Takes a finished bake, and starts another if the project has changed since that one began.
    pub fn update(&mut self, project: &Project) -> Option<Baked> {
        let result = match self.results.try_recv() {
            Err(TryRecvError::Disconnected) if self.is_busy => Some(stopped()),
            received => received.ok(),
        };
        self.is_busy &= result.is_none();
        if !self.is_busy && self.is_behind(project) {
            let contents =
                project.contents().map(|(path, it)| (path.into(), it.map_err(String::from)));
            let request = Request {
                origin: project.origin(),
                manifest: project.manifest_path().to_owned(),
                graphs: project.graph_files(),
                sources: project.source_files(),
                contents: contents.collect(),
                rereads_models: std::mem::take(&mut self.models_changed),
            };
            // A thread that has died is reported above.
            _ = self.requests.send(request);
            (self.revision, self.is_busy) = (Some(project.revision()), true);
        }
        result
    }

    fn is_behind(&self, project: &Project) -> bool {
        self.models_changed || self.revision != Some(project.revision())
    }
}

/// The result of a thread that has panicked. The edits can still be saved.
fn stopped() -> Baked {
    let cause = "the bake has stopped on a fault of its own: apply, and open the file again".into();
    let (pointer, place) = Default::default();
    let problem = Problem { is_error: true, file: None, pointer, place, cause };
    Baked { problems: vec![problem], ..Baked::default() }
}
