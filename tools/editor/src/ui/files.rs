//! Opening, applying and leaving a project, with the questions that keep work from being lost.

use std::path::{Path, PathBuf};

use egui::{Context, ViewportCommand};

use super::dialogs::{Dialog, PathUse};
use super::{App, Panels, Tab, start_session};
use crate::project::{Origin, Project};

/// A way of leaving the open project.
#[derive(Clone, Debug)]
pub enum Departure {
    Open(PathBuf),
    /// To the same graphs over a model.
    UseModel(PathBuf),
    Quit,
}

impl App {
    /// Starts on a project that has just been opened, and offers any edits that were left of it.
    pub(super) fn greet(&mut self) {
        let project = &self.session.project;
        let has_only_clips =
            project.graph_files().is_empty() && !crate::clips::timelines(project).is_empty();
        self.tab = if has_only_clips || project.origin() == Origin::LoneClips {
            Tab::Clips
        } else {
            Tab::Graphs
        };
        self.dialog = self.recovery.as_ref().and_then(|it| it.find(project)).map(Dialog::Recover);
    }

    /// Takes up changes on disk, and backs up unsaved edits.
    pub(super) fn poll_files(&mut self) {
        self.session.notice_changes();
        self.back_up();
    }

    /// Leaves the project, after asking if that would lose edits.
    pub(super) fn ask_to_depart(&mut self, context: &Context, departure: Departure) {
        match self.session.project.is_modified() {
            true => self.dialog = Some(Dialog::Unsaved(departure)),
            false => self.depart(context, departure),
        }
    }

    pub(super) fn depart(&mut self, context: &Context, departure: Departure) {
        let opened = match departure {
            Departure::Open(file) => Project::open(&file),
            Departure::UseModel(model) => self.session.project.with_model(&model),
            Departure::Quit => {
                self.may_close = true;
                return context.send_viewport_cmd(ViewportCommand::Close);
            }
        };
        match opened {
            Ok(project) => {
                (self.session, self.panels) = (start_session(context, project), Panels::default());
                self.view.forget();
                self.back_up();
                self.greet();
            }
            Err(cause) => {
                self.dialog = Some(Dialog::Failure {
                    title: "The file cannot be opened",
                    cause,
                    offers_folder: false,
                })
            }
        }
    }

    /// Applies, after asking for whatever that needs, and `then` leaves.
    pub(super) fn ask_to_apply(&mut self, context: &Context, then: Option<Departure>) {
        // Models that are still loading could take long, and have no edits to judge yet.
        if self.session.baked.archive.is_some() {
            self.session.wait_for_bake();
        }
        if self.session.project.origin() == Origin::BuiltIn {
            self.dialog = Some(Dialog::path(PathUse::Folder(then), &self.session.project));
        } else if self.session.baked.error_count() > 0 && self.session.project.needs_saving() {
            self.dialog = Some(Dialog::ApplyErrors(then));
        } else {
            self.apply(context, None, then);
        }
    }

    /// Saves the files where they are, or else in a new `folder`.
    pub(super) fn apply(
        &mut self,
        context: &Context,
        folder: Option<&Path>,
        then: Option<Departure>,
    ) {
        let project = &mut self.session.project;
        match folder.map_or(Ok(()), |folder| project.save_in(folder)).and_then(|()| project.apply())
        {
            Ok(()) => {
                self.session.tell("Applied: the files are saved");
                self.back_up();
                if let Some(departure) = then {
                    self.depart(context, departure);
                }
            }
            // The conflict has a dialog of its own.
            Err(_) if project.conflict().is_some() => {}
            Err(cause) => {
                self.dialog = Some(Dialog::Failure {
                    title: "The files cannot be saved",
                    cause,
                    offers_folder: true,
                })
            }
        }
    }

    /// Returns whether the edits are safe.
    pub(super) fn back_up(&mut self) -> bool {
        let outcome = self.recovery.as_mut().map(|recovery| recovery.keep(&self.session.project));
        outcome.and_then(|outcome| self.session.report(outcome)).is_some()
    }
}
