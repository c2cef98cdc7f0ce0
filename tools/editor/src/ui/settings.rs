//! The Project tab: the files, and the rest of the manifest.

use egui::{ScrollArea, Sense, Ui};

use super::actions::Action;
use super::form::{Field, Fields, Names};
use super::theme;
use super::widgets::{self, Icon, ListRow};
use crate::json::Pointer;
use crate::json::schema::Schema;
use crate::project::{Origin, file_name};
use crate::session::Session;

pub fn files(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    let project = &session.project;
    widgets::heading(ui, "Files", |ui| {
        if widgets::tool(ui, Icon::FolderOpen, "Open another file", false).clicked() {
            actions.push(Action::Open);
        }
    });
    let manifest = (project.origin() == Origin::Manifest)
        .then(|| (project.manifest_path().to_owned(), Icon::Settings));
    let sources = project
        .source_files()
        .into_iter()
        .filter(|it| manifest.is_some() || project.content(it).is_some());
    let sources = sources.map(|file| {
        let icon = if project.content(&file).is_some() { Icon::Film } else { Icon::Box };
        (file, icon)
    });
    let graphs = project.graph_files().into_iter().map(|file| (file, Icon::Workflow));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (file, icon) in manifest.clone().into_iter().chain(sources).chain(graphs) {
            let (name, note) =
                (file_name(&file), if project.is_file_modified(&file) { "edited" } else { "" });
            let row = ListRow {
                note: (note, theme::LIVE),
                ..ListRow::new((icon, theme::MUTED), &name, false)
            };
            row.show(ui, &format!("File {name}"), Sense::hover())
                .on_hover_text(file.display().to_string());
        }
    });
}

pub fn form(ui: &mut Ui, session: &mut Session, revealed: Option<&Pointer>) {
    if session.project.origin() != Origin::Manifest {
        let advice =
            "A manifest lists a model's sources, graphs and settings. Open a model to start one.";
        return widgets::empty_state(ui, Icon::Settings, "No manifest", advice, |_| {});
    }
    let file = session.project.manifest_path().to_owned();
    widgets::title(ui, (Icon::Settings, theme::BLUE), &file_name(&file), "Manifest");
    let names = Names { baked: &session.baked, graph: None };
    let mut fields = Fields::new(names, session.baked.problems_of(Some(&file)), revealed);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let manifest = Field::new(
            "",
            Schema::of_manifests(),
            Pointer::default(),
            session.project.value(&file),
        );
        fields.problems_at(ui, &manifest.pointer, false);
        fields.object(ui, &manifest, |field| field != "timelines");
    });
    for change in fields.changes {
        let outcome =
            session.project.edit_file(&file, &change.label(), |document| change.apply(document));
        session.report(outcome);
    }
}
