//! What the user can ask of the window, from a menu, a button or the keyboard.

use std::path::PathBuf;

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

use super::dialogs::{Dialog, PathUse};
use super::files::Departure;
use super::view::Tool;
use super::{App, Tab, clips};
use crate::bake::Problem;
use crate::clips::Transport;

/// The size of a crowd that the switch turns on.
pub const CROWD: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Open,
    OpenFile(PathBuf),
    ChooseModel,
    SaveIn,
    Apply,
    Revert,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    /// Pastes this text, or else what was last copied here.
    Paste(Option<String>),
    Duplicate,
    Delete,
    SelectAll,
    GoUp,
    Show(Tab),
    Reveal(Problem),
    NewGraph,
    RenameGraph(PathBuf),
    PlayOrPause,
    Step(i32),
    Restart,
    /// As `Restart`, but the debugger keeps its recording.
    Rewind,
    Frame,
    ToggleCrowd,
    ToggleBones,
    UseTool(Tool),
    KeyPose,
    Snapshot,
    Help,
}

const fn command(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

/// Each shortcut, its action and what the help calls that. Of two with one key, that with Shift is
/// first, since the other matches it too.
pub const SHORTCUTS: [(KeyboardShortcut, Action, &str); 32] = [
    (command(Key::O), Action::Open, "Open"),
    (command(Key::S), Action::Apply, "Apply"),
    (command(Key::Q), Action::Quit, "Quit"),
    (
        KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z),
        Action::Redo,
        "Redo",
    ),
    (command(Key::Y), Action::Redo, ""),
    (command(Key::Z), Action::Undo, "Undo"),
    (command(Key::X), Action::Cut, "Cut"),
    (command(Key::C), Action::Copy, "Copy"),
    (command(Key::V), Action::Paste(None), "Paste"),
    (command(Key::D), Action::Duplicate, "Duplicate"),
    (command(Key::A), Action::SelectAll, "Select all"),
    (plain(Key::Delete), Action::Delete, "Delete"),
    (plain(Key::Backspace), Action::Delete, ""),
    (plain(Key::Escape), Action::GoUp, "Select nothing, then go up a level"),
    (plain(Key::Num1), Action::Show(Tab::Graphs), "Graphs"),
    (plain(Key::Num2), Action::Show(Tab::Clips), "Clips"),
    (plain(Key::Num3), Action::Show(Tab::Debugger), "Debugger"),
    (plain(Key::Num4), Action::Show(Tab::Project), "Project"),
    (plain(Key::Space), Action::PlayOrPause, "Play or pause"),
    (plain(Key::ArrowLeft), Action::Step(-1), "One tick back"),
    (plain(Key::ArrowRight), Action::Step(1), "One tick on"),
    (plain(Key::Home), Action::Rewind, "Back to the start"),
    (plain(Key::F), Action::Frame, "Frame everything"),
    (plain(Key::C), Action::ToggleCrowd, "Crowd"),
    (plain(Key::B), Action::ToggleBones, "Bones"),
    (plain(Key::W), Action::UseTool(Tool::Move), "Move"),
    (plain(Key::E), Action::UseTool(Tool::Rotate), "Rotate"),
    (plain(Key::R), Action::UseTool(Tool::Scale), "Scale"),
    (plain(Key::K), Action::KeyPose, "Key the picked joint or node"),
    (plain(Key::S), Action::Snapshot, "Snapshot"),
    (plain(Key::F1), Action::Help, "Keys and gestures"),
    (command(Key::N), Action::NewGraph, "New graph"),
];

/// The actions of this frame's keys and dropped files. A text field or an open menu keeps its keys.
pub fn from_input(context: &Context) -> Vec<Action> {
    let focused = context.memory(|memory| memory.focused());
    let is_busy =
        focused.is_some() || egui::Popup::is_any_open(context) || context.dragged_id().is_some();
    let is_typing = context.text_edit_focused();
    let actions = context.input_mut(|input| {
        let mut actions = Vec::from_iter(
            input.raw.dropped_files.first().map(|it| Action::OpenFile(it.path().into())),
        );
        for (shortcut, action, _) in &SHORTCUTS {
            let is_free = match action {
                Action::Open | Action::Apply | Action::Quit => true,
                _ if shortcut.modifiers.command => !is_typing,
                _ => !is_busy,
            };
            if is_free && input.consume_shortcut(shortcut) {
                actions.push(action.clone());
            }
        }
        actions.extend(input.events.iter().filter(|_| !is_typing).filter_map(
            |event| match event {
                Event::Cut => Some(Action::Cut),
                Event::Copy => Some(Action::Copy),
                Event::Paste(text) => Some(Action::Paste(Some(text.clone()))),
                _ => None,
            },
        ));
        actions
    });
    // A name that is being typed is taken as its field loses focus.
    if let Some(id) = focused.filter(|_| is_typing && !actions.is_empty()) {
        context.memory_mut(|memory| memory.surrender_focus(id));
    }
    actions
}

impl App {
    pub(super) fn perform(&mut self, context: &Context, action: Action) {
        let shows_canvas = matches!(self.tab, Tab::Graphs | Tab::Debugger);
        let (session, panels, in_clips) =
            (&mut self.session, &mut self.panels, self.tab == Tab::Clips);
        match action {
            Action::Open => self.dialog = Some(Dialog::path(PathUse::Open, &session.project)),
            Action::ChooseModel => {
                self.dialog = Some(Dialog::path(PathUse::Model, &session.project))
            }
            Action::SaveIn => {
                self.dialog = Some(Dialog::path(PathUse::Folder(None), &session.project))
            }
            Action::OpenFile(file) => self.ask_to_depart(context, Departure::Open(file)),
            Action::Quit => self.ask_to_depart(context, Departure::Quit),
            Action::Apply => self.ask_to_apply(context, None),
            Action::Revert => session.project.revert(),
            Action::Undo => session.project.undo(),
            Action::Redo => session.project.redo(),
            Action::Cut | Action::Copy | Action::Paste(_) | Action::Duplicate | Action::Delete => {
                self.edit_selection(context, action)
            }
            Action::SelectAll if shows_canvas => self.panels.graphs.select_all(),
            Action::GoUp if shows_canvas => self.panels.graphs.go_up(&self.session),
            Action::SelectAll | Action::GoUp => self.panels.clips.select_nothing(),
            Action::Show(tab) => self.tab = tab,
            Action::Reveal(problem) => self.reveal(&problem),
            Action::NewGraph => self.dialog = Some(Dialog::new_graph(&session.project)),
            Action::RenameGraph(file) => {
                self.dialog = Some(Dialog::rename_graph(&session.project, file))
            }
            Action::PlayOrPause if in_clips => {
                let is_playing = session.clip.as_ref().is_some_and(|clip| clip.is_playing());
                clips::transport(
                    session,
                    if is_playing { Transport::Pause } else { Transport::Play },
                );
            }
            Action::PlayOrPause => session.is_playing ^= true,
            Action::Step(ticks) => self.step(ticks),
            Action::Rewind if self.tab == Tab::Debugger => self.step(i32::MIN),
            Action::Restart | Action::Rewind if in_clips => {
                clips::transport(session, Transport::Scrub(0.0))
            }
            Action::Restart | Action::Rewind => session.stage = None,
            Action::Frame => {
                self.view.frame();
                panels.graphs.frame();
                panels.clips.frame();
            }
            Action::ToggleCrowd => session.count = if session.count == 1 { CROWD } else { 1 },
            Action::ToggleBones => self.view.shows_bones ^= true,
            Action::UseTool(tool) => self.view.tool = tool,
            Action::KeyPose if in_clips => clips::key_pose(session, &[0, 1, 2]),
            Action::Snapshot if in_clips => clips::snapshot(session),
            Action::KeyPose | Action::Snapshot => {}
            Action::Help => self.dialog = Some(Dialog::Help),
        }
    }

    /// Cuts, copies, pastes, duplicates or deletes in the panel that is showing.
    fn edit_selection(&mut self, context: &Context, action: Action) {
        let (session, panels) = (&mut self.session, &mut self.panels);
        let panel: &mut dyn Selection = match self.tab {
            Tab::Graphs | Tab::Debugger => &mut panels.graphs,
            Tab::Clips => &mut panels.clips,
            Tab::Project => return,
        };
        let fragment = match &action {
            Action::Paste(text) => {
                let text = text.as_ref().or(self.clipboard.as_ref());
                Some(text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default())
            }
            Action::Delete => None,
            _ => panel.copy(session),
        };
        match (&action, fragment) {
            (Action::Cut | Action::Copy, Some(fragment)) => {
                context.copy_text(self.clipboard.insert(format!("{fragment:#}")).clone())
            }
            (_, Some(fragment)) => panel.paste(session, &fragment),
            (Action::Delete, None) => {}
            (_, None) => {
                let refusal =
                    "That cannot be copied. A transition goes with the two states that it joins";
                let refusal =
                    if self.tab == Tab::Clips { "Select blocks or keys to copy" } else { refusal };
                session.report::<()>(Err(refusal));
                return;
            }
        }
        if matches!(action, Action::Cut | Action::Delete) {
            panel.delete(session);
        }
    }
}

/// A panel in which parts of a document can be selected.
pub trait Selection {
    /// The selected parts, as JSON for the clipboard.
    fn copy(&self, session: &crate::session::Session) -> Option<serde_json::Value>;
    /// Adds parts that were copied, and selects them.
    fn paste(&mut self, session: &mut crate::session::Session, fragment: &serde_json::Value);
    fn delete(&mut self, session: &mut crate::session::Session);
}
