//! The bar at the top: the menus, the tabs, and Apply and Revert.

use egui::{Align, Button, Layout, RichText, Ui, vec2};

use super::actions::{Action, SHORTCUTS};
use super::widgets::{self, Icon};
use super::{Tab, theme};
use crate::project::Origin;
use crate::session::Session;

const TABS: [(Tab, Icon, &str); 4] = [
    (Tab::Graphs, Icon::Workflow, "Graphs"),
    (Tab::Clips, Icon::Film, "Clips"),
    (Tab::Debugger, Icon::Bug, "Debugger"),
    (Tab::Project, Icon::Settings, "Project"),
];

pub fn show(ui: &mut Ui, session: &Session, tab: Tab, actions: &mut Vec<Action>) {
    let project = &session.project;
    ui.horizontal(|ui| {
        ui.set_height(28.0);
        ui.label(
            RichText::new(widgets::captioned(Icon::Users, "Throng"))
                .font(theme::bold(14.0))
                .color(theme::LIVE),
        );
        ui.add_space(8.0);
        menus(ui, session, actions);
        ui.add_space(18.0);
        for (this, icon, label) in TABS {
            let button = Button::selectable(tab == this, widgets::captioned(icon, label))
                .min_size(vec2(0.0, 28.0));
            if ui.add(button).accessible_name(format!("{label} tab")).clicked() {
                actions.push(Action::Show(this));
            }
        }

        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let possible =
                |is_possible: bool, reason| if is_possible { Ok(()) } else { Err(reason) };
            let apply = widgets::if_allowed(
                ui,
                possible(project.needs_saving(), "everything is saved"),
                |ui| {
                    widgets::primary_button(ui, Icon::Check, "Apply")
                        .on_hover_text("Save the edits to their files")
                },
            );
            let revert = widgets::if_allowed(
                ui,
                possible(project.is_modified(), "there are no edits"),
                |ui| {
                    widgets::button(ui, Icon::RotateCcw, "Revert")
                        .on_hover_text("Go back to the saved files. This can be undone.")
                },
            );
            ui.add_space(6.0);
            let redo = widgets::if_allowed(
                ui,
                possible(project.redo_label().is_some(), "nothing to redo"),
                |ui| widgets::tool(ui, Icon::Redo2, "Redo", false),
            );
            let undo = widgets::if_allowed(
                ui,
                possible(project.undo_label().is_some(), "nothing to undo"),
                |ui| widgets::tool(ui, Icon::Undo2, "Undo", false),
            );
            let buttons = [
                (apply, Action::Apply),
                (revert, Action::Revert),
                (redo, Action::Redo),
                (undo, Action::Undo),
            ];
            actions
                .extend(buttons.into_iter().filter(|(button, _)| button.clicked()).map(|it| it.1));

            ui.add_space(10.0);
            if project.is_modified() {
                ui.label(RichText::new("Edited").small().color(theme::LIVE));
            }
            ui.add(egui::Label::new(RichText::new(project.title()).color(theme::MUTED)).truncate());
        });
    });
}

/// An item of a menu, with its shortcut.
pub fn item(ui: &mut Ui, label: &str, action: Action, actions: &mut Vec<Action>) {
    let shortcut =
        SHORTCUTS.iter().find(|it| it.1 == action).map(|it| ui.ctx().format_shortcut(&it.0));
    if ui
        .add(Button::new(label).shortcut_text(shortcut.unwrap_or_default()))
        .accessible_name(label)
        .clicked()
    {
        actions.push(action);
    }
}

/// The items that act on a selection.
pub fn selection_items(ui: &mut Ui, actions: &mut Vec<Action>) {
    item(ui, "Cut", Action::Cut, actions);
    item(ui, "Copy", Action::Copy, actions);
    item(ui, "Paste", Action::Paste(None), actions);
    item(ui, "Duplicate", Action::Duplicate, actions);
    item(ui, "Delete", Action::Delete, actions);
}

fn menus(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    let project = &session.project;
    let mut title = |text: &str| ui.add(Button::new(text).frame_when_inactive(false));
    let [file, edit, help] = ["File", "Edit", "Help"].map(&mut title);
    widgets::menu(&file, |ui| {
        item(ui, "Open…", Action::Open, actions);
        item(ui, "New graph…", Action::NewGraph, actions);
        if project.origin() == Origin::LoneGraph {
            item(ui, "Choose a model…", Action::ChooseModel, actions);
        }
        ui.separator();
        item(ui, "Apply edits", Action::Apply, actions);
        item(ui, "Revert edits", Action::Revert, actions);
        item(ui, "Save in another folder…", Action::SaveIn, actions);
        ui.separator();
        item(ui, "Quit", Action::Quit, actions);
    });
    widgets::menu(&edit, |ui| {
        for (verb, step, action) in [
            ("Undo", project.undo_label(), Action::Undo),
            ("Redo", project.redo_label(), Action::Redo),
        ] {
            let label = format!("{verb} {}", step.unwrap_or_default().to_lowercase());
            ui.add_enabled_ui(step.is_some(), |ui| item(ui, &label, action, actions));
        }
        ui.separator();
        selection_items(ui, actions);
        item(ui, "Select all", Action::SelectAll, actions);
    });
    widgets::menu(&help, |ui| item(ui, "Keys and gestures", Action::Help, actions));
}
