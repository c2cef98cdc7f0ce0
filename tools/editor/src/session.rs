//! One open project, kept in step with its bake and with the crowd that plays it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use throng::{Graph, ParameterKind};

use crate::bake::{Baked, LiveBake};
use crate::clips::{OpenClip, Target};
use crate::graph::{self, Outline};
use crate::json;
use crate::project::{Project, Refusal, file_name};
use crate::stage::{Command, Options, Setting, Stage};
use crate::viewport::Figure;

/// The distance between a crowd's instances, in figure sizes.
const SPACING: f32 = 1.35;

/// All that the panels show and change.
pub struct Session {
    /// The files.
    pub project: Project,
    /// What the bake has made of them.
    pub baked: Baked,
    /// The crowd, if the open graph has ever been baked.
    pub stage: Option<Stage>,
    pub(crate) graph: Option<Arc<OpenGraph>>,
    pub(crate) clip: Option<OpenClip>,
    /// The joint or the node that is picked.
    pub(crate) target: Option<Target>,
    pub(crate) figure: Option<Arc<Figure>>,
    /// How many instances the stage is to have.
    pub(crate) count: usize,
    pub(crate) travels: bool,
    pub(crate) is_playing: bool,
    /// The latest message for the user, until the window takes it.
    pub(crate) notice: Option<Notice>,
    bake: LiveBake,
}

/// Where a graph is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum GraphHome {
    File(PathBuf),
    /// A Godot scene has the graph with this id, which cannot be edited here.
    Scene(String),
}

/// One version of the graph that the canvas shows.
pub(crate) struct OpenGraph {
    pub home: GraphHome,
    pub document: Arc<Value>,
    pub outline: Outline,
}

/// A passing message.
pub(crate) struct Notice {
    pub text: String,
    pub is_refusal: bool,
}

impl OpenGraph {
    pub fn id(&self) -> &str {
        json::text(&graph::top_of(&self.document).get(&self.document)["id"])
    }

    pub fn file(&self) -> Option<&PathBuf> {
        if let GraphHome::File(file) = &self.home { Some(file) } else { None }
    }
}

impl Session {
    /// Starts baking a project. `wake` is called from another thread when a bake is done.
    pub fn new(project: Project, wake: impl Fn() + Send + 'static) -> Self {
        let mut session = Self {
            project,
            baked: Baked::default(),
            stage: None,
            graph: None,
            clip: None,
            target: None,
            figure: None,
            count: 1,
            travels: false,
            is_playing: true,
            notice: None,
            bake: LiveBake::new(wake),
        };
        session.update();
        session
    }

    /// Catches up with the edits so far, and with any bake that has finished.
    pub fn update(&mut self) {
        if let Some(baked) = self.bake.update(&self.project) {
            self.take_bake(baked);
        }
        self.follow_graph();
        self.follow_archive();
        self.clip.take_if(|clip| !clip.follow(&self.project, &self.baked));
    }

    /// Whether the problems and the archive are those of the files as they are edited.
    pub fn is_baked(&self) -> bool {
        self.bake.is_current(&self.project)
    }

    /// Waits until [`is_baked`](Self::is_baked).
    pub fn wait_for_bake(&mut self) {
        self.update();
        while !self.is_baked() {
            std::thread::sleep(Duration::from_millis(1));
            self.update();
        }
    }

    /// Takes up the changes that have been made on disk.
    pub(crate) fn notice_changes(&mut self) {
        self.bake.notice_changes(&self.baked, &self.project);
        if let Some(file) = self.project.notice_changes().first() {
            self.tell(format!("{} changed on disk, and was loaded again", file_name(file)));
        }
    }

    /// The graphs of the files, and then those of any Godot scenes.
    pub(crate) fn graphs(&self) -> Vec<GraphHome> {
        let scenes = self.baked.sources.iter().flat_map(|sources| &sources.imported.graphs);
        let files = self.project.graph_files().into_iter().map(GraphHome::File);
        files.chain(scenes.map(|source| GraphHome::Scene(source.graph().id.clone()))).collect()
    }

    /// Shows a graph, and starts it afresh.
    pub(crate) fn open_graph(&mut self, home: GraphHome) {
        if self.graph.as_ref().is_none_or(|graph| graph.home != home) {
            (self.graph, self.stage) = (self.read_graph(home), None);
            self.follow_archive();
        }
    }

    /// Edits the open graph. A refusal is shown to the user.
    pub(crate) fn edit_graph<T>(
        &mut self,
        label: &str,
        change: impl FnOnce(&mut Value) -> Result<T, Refusal>,
    ) -> Option<T> {
        let outcome = match &self.graph.as_ref()?.home {
            GraphHome::File(file) => self.project.edit_file(file, label, change),
            GraphHome::Scene(_) => Err("This graph belongs to a Godot scene: edit it there".into()),
        };
        self.follow_graph();
        self.report(outcome)
    }

    /// Gives the crowd a command.
    pub(crate) fn command(&mut self, command: Command) {
        self.with_stage(|stage| stage.command(command));
    }

    /// Does something to the stage, if there is one. An error is shown to the user.
    pub(crate) fn with_stage(&mut self, act: impl FnOnce(&mut Stage) -> throng::Result<()>) {
        if let Some(outcome) = self.stage.as_mut().map(act) {
            self.report(outcome);
        }
    }

    /// Shows the user a message.
    pub(crate) fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_refusal: false });
    }

    /// Shows the user why something failed, if it did.
    pub(crate) fn report<T>(&mut self, outcome: Result<T, impl Display>) -> Option<T> {
        let notice =
            |cause| self.notice = Some(Notice { text: format!("{cause}"), is_refusal: true });
        outcome.map_err(notice).ok()
    }

    fn take_bake(&mut self, baked: Baked) {
        for (_, file) in baked.sources.iter().flat_map(|sources| &sources.documents) {
            self.project.include(file);
        }
        if let Some((archive, imported)) = baked.archive.as_ref().zip(baked.imported.as_ref())
            && self.figure.as_ref().is_none_or(|figure| !figure.is_of(&imported.model))
        {
            self.figure = self.report(Figure::new(archive, &imported.model)).map(Arc::new);
        }
        self.baked = baked;
    }

    fn read_graph(&self, home: GraphHome) -> Option<Arc<OpenGraph>> {
        let document = match &home {
            GraphHome::File(file) => self.project.content(file).unwrap_or_default(),
            GraphHome::Scene(id) => {
                let scenes = &self.baked.sources.as_ref()?.imported.graphs;
                let source = scenes.iter().find(|source| source.graph().id == *id)?;
                Arc::new(serde_json::from_str(&source.to_json()).ok()?)
            }
        };
        Some(Arc::new(OpenGraph { home, outline: Outline::new(&document), document }))
    }

    /// Indexes the open graph again if it was edited, or opens the first if it is gone.
    fn follow_graph(&mut self) {
        let graphs = self.graphs();
        let Some(open) = self.graph.as_ref().filter(|open| graphs.contains(&open.home)) else {
            self.graph = graphs.into_iter().next().and_then(|home| self.read_graph(home));
            self.stage = None;
            return;
        };
        let is_edited = |file: &PathBuf| match self.project.content(file) {
            Some(content) => !Arc::ptr_eq(&content, &open.document),
            None => !open.document.is_null(),
        };
        if open.file().is_some_and(is_edited) {
            self.graph = self.read_graph(open.home.clone());
        }
    }

    /// Has the stage play the latest bake of the open graph, on as many instances as are wanted.
    fn follow_archive(&mut self) {
        let Some((open, archive)) = self.graph.clone().zip(self.baked.archive.as_ref()) else {
            return;
        };
        let Ok(graph) = archive.graph(open.id()) else { return };
        let spacing = SPACING * self.figure.as_ref().map_or(1.0, |figure| figure.size);
        let options = Options { count: self.count, spacing, travels: self.travels };
        let fits = |stage: &Stage| {
            stage.shown().options == options && stage.shown().graph.id() == graph.id()
        };
        let stage = match self.stage.take().filter(fits) {
            Some(stage) if std::ptr::eq(stage.shown().graph.archive().bytes(), archive.bytes()) => {
                Ok(stage)
            }
            Some(stage) => stage.reload(&graph),
            None if self.count == 1 => Stage::new(&graph, options, BTreeMap::new()),
            None => Stage::new(&graph, options, held_at_first(&open, &graph)),
        };
        self.stage = self.report(stage);
    }
}

/// The parameters that a new crowd keeps from its random input.
fn held_at_first(open: &OpenGraph, graph: &Graph) -> BTreeMap<String, Setting> {
    let names = graph::parameters_into_dead_ends(&open.document, &open.outline);
    let infos = names.iter().filter_map(|name| graph.parameter_info(name).ok());
    let flags =
        infos.filter(|info| matches!(info.kind, ParameterKind::Bool | ParameterKind::Trigger));
    flags.map(|info| (info.name.to_owned(), Setting::Bool(info.default[0] != 0.0))).collect()
}
