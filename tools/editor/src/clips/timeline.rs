//! A timeline of the project, open in the bake's `timeline::Editor`.
//!
//! The project's JSON is what is saved and undone. Each edit that the timeline editor makes is
//! written back into that, and any other change to the JSON is given to the timeline editor.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use throng_bake::Error;
use throng_bake::editing::{Sources, written_value};
use throng_bake::timeline::Editor;
use throng_formats::source::clips::Document;
use throng_formats::source::manifest::Manifest;

use crate::bake::Baked;
use crate::json::{self, Pointer};
use crate::project::{Content, Project, Refusal};

/// Where a timeline is written.
#[derive(Clone, Debug, PartialEq)]
pub struct TimelineHome {
    pub file: PathBuf,
    pub index: usize,
}

pub struct OpenTimeline {
    pub home: TimelineHome,
    /// The timeline as it last could be built.
    pub editor: Option<Editor>,
    /// Why the file as it is cannot be built. The timeline editor makes no edits until it can.
    pub fault: Option<String>,
    /// The document that the editor has, as the file gave it.
    document: Document,
    sources: Option<Arc<Sources>>,
    /// The contents of the clip files up to this one, as they were last seen.
    seen: Vec<Content>,
}

/// The project's timelines, with their names.
pub fn timelines(project: &Project) -> Vec<(TimelineHome, String)> {
    let of_file = |file: PathBuf| {
        let listed = json::items(&project.value(&file)["timelines"]).iter().enumerate();
        listed.map(move |(index, it)| {
            (TimelineHome { file: file.clone(), index }, json::text(&it["name"]).to_owned())
        })
    };
    project.clip_files().into_iter().flat_map(of_file).collect()
}

impl TimelineHome {
    pub fn pointer(&self) -> Pointer {
        Pointer::default().to("timelines").to(self.index)
    }

    pub fn name<'a>(&self, project: &'a Project) -> &'a str {
        json::text(&self.pointer().get(project.value(&self.file))["name"])
    }
}

impl OpenTimeline {
    pub(super) fn new(home: TimelineHome) -> Self {
        Self {
            home,
            editor: None,
            fault: None,
            document: Document::default(),
            sources: None,
            seen: Vec::new(),
        }
    }

    /// Has the timeline editor make an edit, and makes the same one in the project.
    pub fn edit<T>(
        &mut self,
        project: &mut Project,
        label: &str,
        change: impl FnOnce(&mut Editor) -> Result<T, Error>,
    ) -> Result<T, Refusal> {
        let Some(editor) = self.editor.as_mut().filter(|_| self.fault.is_none()) else {
            return Err("The timeline has a problem to mend first".into());
        };
        let outcome = change(editor).map_err(|error| error.problems()[0].cause.clone())?;
        let old = std::mem::replace(&mut self.document.timelines, editor.timelines().to_vec());
        let [old, new] = [&old, &self.document.timelines].map(written_value);
        project.edit_file(&self.home.file, label, |document| {
            json::carry(&old, &new, &mut document["timelines"]);
            Ok(())
        })?;
        self.seen = self.files(project).iter().map(|file| project.content(file)).collect();
        Ok(outcome)
    }

    /// Catches up with other changes to the project. Returns whether the timeline is still there.
    pub(super) fn follow(&mut self, project: &Project, baked: &Baked) -> bool {
        let files = self.files(project);
        if files.is_empty() || self.home.pointer().get(project.value(&self.home.file)).is_null() {
            return false;
        }
        let Some(sources) = &baked.sources else { return true };
        let contents = Vec::from_iter(files.iter().map(|file| project.content(file)));
        let address = |content: &Content| content.as_ref().map(Arc::as_ptr);
        let unchanged =
            contents.iter().zip(&self.seen).take_while(|(a, b)| address(a) == address(b)).count();
        let has_same_base = self.sources.as_ref().is_some_and(|it| Arc::ptr_eq(it, sources))
            && contents.len() == self.seen.len()
            && unchanged + 1 >= contents.len();
        if !has_same_base || unchanged < contents.len() {
            let is_base_kept = has_same_base && self.fault.is_none();
            self.fault = self.load(project, &files, sources, is_base_kept).err();
            (self.sources, self.seen) = (Some(sources.clone()), contents);
        }
        true
    }

    /// The clip files that the bake applies up to this timeline's own, which is the last.
    fn files(&self, project: &Project) -> Vec<PathBuf> {
        let mut files = project.clip_files();
        files
            .truncate(files.iter().position(|file| *file == self.home.file).map_or(0, |it| it + 1));
        files
    }

    fn load(
        &mut self,
        project: &Project,
        files: &[PathBuf],
        sources: &Sources,
        is_base_kept: bool,
    ) -> Result<(), String> {
        let cause = |error: Error| error.problems()[0].cause.clone();
        let document = parse(project, &self.home.file)?;
        let others = |it: &Document| Document { timelines: Vec::new(), ..it.clone() };
        let playhead = self.editor.as_ref().map_or(0.0, |it| it.playhead().as_secs_f64());
        let editor = match self
            .editor
            .as_mut()
            .filter(|_| is_base_kept && others(&document) == others(&self.document))
        {
            Some(editor) => {
                editor.pause();
                editor.replace_timelines(document.timelines.clone()).map_err(cause)?;
                editor
            }
            None => {
                let earlier =
                    files[..files.len() - 1].iter().filter(|it| project.content(it).is_some());
                let earlier = earlier.map(|file| Ok((parse(project, file)?, file.clone())));
                let model = sources.model_with(&earlier.collect::<Result<Vec<_>, String>>()?);
                self.editor.insert(
                    model
                        .and_then(|it| Editor::of_document(it, document.clone()))
                        .map_err(cause)?,
                )
            }
        };
        let name = &document.timelines[self.home.index].name;
        editor.open(name).and_then(|()| editor.scrub(playhead)).map_err(cause)?;
        self.document = document;
        Ok(())
    }
}

/// The clip document that a file is, or that the manifest holds.
fn parse(project: &Project, file: &Path) -> Result<Document, String> {
    let value: &Value = project.value(file);
    let parsed = match file == project.manifest_path() {
        true => Manifest::deserialize(value).map(|manifest| manifest.document()),
        false => Document::deserialize(value),
    };
    parsed.map_err(|cause| cause.to_string())
}
