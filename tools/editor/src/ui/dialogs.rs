//! Questions that the window asks, one at a time.

use std::path::{Path, PathBuf};

use egui::{Align, Context, Id, Key, Layout, Modal, RichText, TextEdit, Ui, vec2};

use super::actions::{Action, SHORTCUTS};
use super::files::Departure;
use super::graphs::Template;
use super::widgets::{self, Icon};
use super::{App, Tab, theme};
use crate::json;
use crate::project::{Project, Recovered, file_name};
use crate::session::GraphHome;

/// What the pointer does, for the help.
const GESTURES: [(&str, &str); 12] = [
    ("Viewport: drag", "Orbit"),
    ("Viewport: click", "Pick a joint, or one of a crowd"),
    ("Middle or right drag", "Pan"),
    ("Wheel", "Zoom"),
    ("Canvas: drag", "Select with a box; Shift adds"),
    ("Canvas: right-click", "Add a state, a node or a point"),
    ("Double-click", "Open a state or a node"),
    ("Drag from a dot", "Make a transition or a wire"),
    ("Drag an arrow's end", "Reconnect the selected transition"),
    ("Blend space: drag", "Move the position, or a point"),
    ("Timeline: drag in", "Add an action or a clip"),
    ("Timeline: right-click", "Key a block, or ease a key"),
];

pub enum Dialog {
    Unsaved(Departure),
    /// The bake has errors. Applying may be followed by a departure.
    ApplyErrors(Option<Departure>),
    Recover(Recovered),
    Failure {
        title: &'static str,
        cause: String,
        offers_folder: bool,
    },
    Path {
        purpose: PathUse,
        text: String,
    },
    NewGraph {
        id: String,
        template: Template,
    },
    RenameGraph {
        file: PathBuf,
        id: String,
    },
    Help,
}

/// What a path is asked for.
pub enum PathUse {
    Open,
    Model,
    /// To save in, and then perhaps to leave.
    Folder(Option<Departure>),
}

impl Dialog {
    pub fn path(purpose: PathUse, project: &Project) -> Self {
        let manifest = std::path::absolute(project.manifest_path()).unwrap_or_default();
        Self::Path { purpose, text: manifest.with_file_name("").display().to_string() }
    }

    pub fn new_graph(project: &Project) -> Self {
        let id = json::unique_name("graph", |id| project.check_graph_id(id).is_err());
        Self::NewGraph { id, template: Template::Machine }
    }

    pub fn rename_graph(project: &Project, file: PathBuf) -> Self {
        Self::RenameGraph { id: project.graph_id(&file).into(), file }
    }
}

impl App {
    pub(super) fn show_dialog(&mut self, context: &Context) {
        let frame = egui::Frame::popup(&context.global_style())
            .fill(theme::PANEL)
            .corner_radius(10)
            .inner_margin(20);
        let modal = Modal::new(Id::unique("dialog")).frame(frame);
        if let Some(dialog) = self.dialog.take() {
            // Edits that could be recovered are only ever given up by a button.
            let can_dismiss = !matches!(dialog, Dialog::Recover(_));
            let shown = modal.show(context, |ui| self.ask(ui, dialog));
            let is_dismissed = can_dismiss && shown.should_close();
            self.dialog = self.dialog.take().or(shown.inner.filter(|_| !is_dismissed));
        } else if let Some(file) = self.session.project.conflict().map(Path::to_owned) {
            modal.show(context, |ui| {
                let text =
                    "You have edits to it that are not applied. Either choice can be undone.";
                question(ui, &format!("{} has changed on disk", file_name(&file)), text);
                if let Some(answer) = answers(ui, &["Keep my edits", "Load from disk"], true) {
                    self.session.project.resolve_conflict(&file, answer == 0);
                }
            });
        }
    }

    /// Shows a dialog, and returns it unless it has been answered.
    fn ask(&mut self, ui: &mut Ui, mut dialog: Dialog) -> Option<Dialog> {
        let (context, project) = (ui.ctx().clone(), &self.session.project);
        let answer = match &mut dialog {
            Dialog::Unsaved(_) => {
                question(
                    ui,
                    "Apply your edits first?",
                    &format!("{} has edits that are not saved.", project.title()),
                );
                answers(ui, &["Apply edits", "Discard edits", "Cancel"], true)
            }
            Dialog::ApplyErrors(_) => {
                question(
                    ui,
                    "Apply with errors?",
                    "The bake will refuse these files until they are mended.",
                );
                self.session
                    .baked
                    .problems
                    .iter()
                    .filter(|it| it.is_error)
                    .take(4)
                    .for_each(|it| widgets::problem(ui, it));
                answers(ui, &["Apply anyway", "Cancel"], true)
            }
            Dialog::Recover(recovered) => {
                let files = Vec::from_iter(recovered.files().map(file_name)).join(", ");
                question(
                    ui,
                    "Recover unsaved edits?",
                    &format!("The editor stopped before these were saved: {files}."),
                );
                answers(ui, &["Recover", "Discard edits"], true)
            }
            Dialog::Failure { title, cause, offers_folder } => {
                question(ui, title, cause);
                answers(
                    ui,
                    if *offers_folder { &["Close", "Save in another folder"] } else { &["Close"] },
                    true,
                )
            }
            Dialog::Path { purpose, text } => ask_for_path(ui, purpose, text),
            Dialog::NewGraph { id, template } => {
                question(ui, "New graph", "The game asks for a graph by its id.");
                let is_valid = ask_for_id(ui, project, id);
                for option in Template::ALL {
                    ui.radio_value(template, option, option.label());
                    ui.indent(option.label(), |ui| widgets::note(ui, option.description()));
                }
                answers(ui, &["Create", "Cancel"], is_valid)
            }
            Dialog::RenameGraph { id, .. } => {
                question(
                    ui,
                    "Rename graph",
                    "Files beside it that use the id follow. Its own file keeps its name.",
                );
                let is_valid = ask_for_id(ui, project, id);
                answers(ui, &["Rename", "Cancel"], is_valid)
            }
            Dialog::Help => {
                help(ui);
                answers(ui, &["Close"], true)
            }
        };
        let Some(answer) = answer else { return Some(dialog) };
        self.take_answer(&context, dialog, answer);
        None
    }

    fn take_answer(&mut self, context: &Context, dialog: Dialog, answer: usize) {
        let session = &mut self.session;
        match (dialog, answer) {
            (Dialog::Unsaved(departure), 0) => self.ask_to_apply(context, Some(departure)),
            (Dialog::Unsaved(departure), 1) => self.depart(context, departure),
            (Dialog::ApplyErrors(then), 0) => self.apply(context, None, then),
            (Dialog::Recover(recovered), 0) => {
                recovered.restore(&mut session.project);
                if self.back_up() {
                    recovered.discard();
                }
            }
            (Dialog::Recover(recovered), _) => recovered.discard(),
            (Dialog::Failure { .. }, 1) => self.actions.push(Action::SaveIn),
            (Dialog::Path { purpose, text }, 0) => {
                // A path that is copied from a file manager may come in quotes.
                let path = PathBuf::from(text.trim().trim_matches('"'));
                match purpose {
                    PathUse::Open => self.ask_to_depart(context, Departure::Open(path)),
                    PathUse::Model => self.ask_to_depart(context, Departure::UseModel(path)),
                    PathUse::Folder(then) => self.apply(context, Some(&path), then),
                }
            }
            (Dialog::NewGraph { id, template }, 0) => {
                let added = session
                    .project
                    .add_graph(id.trim(), &template.fields(&session.baked.clip_names()));
                if let Some(file) = session.report(added) {
                    session.open_graph(GraphHome::File(file));
                    self.tab = Tab::Graphs;
                }
            }
            (Dialog::RenameGraph { file, id }, 0) => {
                let renamed = session.project.rename_graph(&file, id.trim());
                session.report(renamed);
            }
            _ => {}
        }
    }
}

fn question(ui: &mut Ui, title: &str, text: &str) {
    ui.set_width(440.0);
    ui.heading(title);
    ui.label(RichText::new(text).color(theme::MUTED));
    ui.add_space(6.0);
}

/// A row of buttons, of which Enter presses the first. Returns the one that is pressed.
fn answers(ui: &mut Ui, labels: &[&str], allows_first: bool) -> Option<usize> {
    ui.add_space(10.0);
    let is_on_button =
        ui.memory(|memory| memory.focused().is_some()) && !ui.ctx().text_edit_focused();
    let mut answer =
        (allows_first && !is_on_button && ui.input(|input| input.key_pressed(Key::Enter)))
            .then_some(0);
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), 28.0),
        Layout::right_to_left(Align::Center),
        |ui| {
            for (index, label) in labels.iter().enumerate() {
                let fill =
                    if index == 0 { theme::wash(theme::ACCENT, 0.62) } else { theme::CONTROL };
                let button = egui::Button::new(*label).fill(fill).min_size(vec2(72.0, 28.0));
                if ui.add_enabled(index > 0 || allows_first, button).clicked() {
                    answer = Some(index);
                }
            }
        },
    );
    answer
}

/// A text box that has the keyboard unless something else has been given it.
fn main_box(ui: &mut Ui, name: &str, text: &mut String) {
    let edit =
        TextEdit::singleline(text).margin(vec2(8.0, 5.0)).desired_width(ui.available_width());
    let response = ui.add(edit).accessible_name(name);
    if ui.memory(|memory| memory.focused().is_none()) {
        response.request_focus();
    }
}

/// Returns whether the id is free and valid.
fn ask_for_id(ui: &mut Ui, project: &Project, id: &mut String) -> bool {
    main_box(ui, "Graph id", id);
    let checked = project.check_graph_id(id.trim());
    let cause = checked.as_ref().err().map_or(" ".into(), |cause| widgets::sentence(cause));
    ui.label(RichText::new(cause).small().color(theme::WARNING));
    checked.is_ok()
}

fn ask_for_path(ui: &mut Ui, purpose: &PathUse, text: &mut String) -> Option<usize> {
    let (title, advice, verb) = match purpose {
        PathUse::Open => (
            "Open",
            "A manifest, a model, a graph or a clip document. A file can also be dropped on the window.",
            "Open file",
        ),
        PathUse::Model => {
            ("Choose a model", "A new manifest beside it will list the graph.", "Use model")
        }
        PathUse::Folder(_) => (
            "Save in a folder",
            "The project's JSON files are written there. Models stay where they are.",
            "Save",
        ),
    };
    question(ui, title, advice);
    main_box(ui, "Path", text);
    if widgets::button(ui, Icon::FolderOpen, "Browse…").clicked() {
        let browser = rfd::FileDialog::new().set_title(title).set_directory(&*text);
        let picked = if matches!(purpose, PathUse::Folder(_)) {
            browser.pick_folder()
        } else {
            browser.pick_file()
        };
        if let Some(path) = picked {
            *text = path.display().to_string();
            return Some(0);
        }
    }
    answers(ui, &[verb, "Cancel"], !text.trim().is_empty())
}

fn help(ui: &mut Ui) {
    ui.set_width(900.0);
    ui.heading("Keys and gestures");
    ui.add_space(6.0);
    let keys = SHORTCUTS.iter().filter(|(.., label)| !label.is_empty());
    let keys = Vec::from_iter(
        keys.map(|(shortcut, _, label)| (ui.ctx().format_shortcut(shortcut), *label)),
    );
    let gestures = GESTURES.map(|(gesture, effect)| (gesture.to_owned(), effect));
    ui.horizontal_top(|ui| {
        for (column, rows) in keys.chunks(keys.len().div_ceil(2)).chain([&gestures[..]]).enumerate()
        {
            egui::Grid::new(("help", column)).spacing([12.0, 0.0]).show(ui, |ui| {
                for (key, effect) in rows {
                    ui.label(RichText::new(key).color(theme::ACCENT));
                    ui.label(*effect);
                    ui.end_row();
                }
            });
            ui.add_space(14.0);
        }
    });
}
