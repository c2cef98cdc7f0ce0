//! The list of a project's graphs, and what a new one starts as.

use egui::{ScrollArea, Sense, Ui};
use serde_json::{Value, json};

use crate::graph::nodes;
use crate::project::file_name;
use crate::session::{GraphHome, Session};
use crate::ui::actions::Action;
use crate::ui::theme;
use crate::ui::widgets::{self, Icon, ListRow};

/// The root of a new graph.
#[derive(Clone, Copy, PartialEq)]
pub enum Template {
    Machine,
    Ordered,
    Tree,
}

impl Template {
    pub const ALL: [Self; 3] = [Self::Machine, Self::Ordered, Self::Tree];

    pub fn label(self) -> &'static str {
        ["State machine", "Ordered machine", "Blend tree"][self as usize]
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Machine => "States that play any node, and that the game can travel between.",
            Self::Ordered => {
                "States that play clips or blends. Fades can be interrupted, also from any state."
            }
            Self::Tree => "Nodes wired together, for layers, additives and one-shots.",
        }
    }

    /// The fields of a graph that plays one clip: an idle if there is one.
    pub fn fields(self, clips: &[&str]) -> Value {
        let idles = clips.iter().filter(|clip| clip.to_lowercase().contains("idle"));
        let clip = json!(idles.min_by_key(|clip| clip.len()).or(clips.first()).unwrap_or(&""));
        let tag = ["machine", "ordered", "tree"][self as usize];
        let kind = nodes::kinds().into_iter().find(|kind| kind.tag() == Some(tag));
        let mut root = kind.map_or(clip.clone(), |kind| nodes::convert(&clip, &kind));
        if self == Self::Ordered {
            json!({"states": root["states"].take()})
        } else {
            json!({"root": root})
        }
    }
}

pub fn list(ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
    widgets::heading(ui, "Graphs", |ui| {
        if widgets::tool(ui, Icon::Plus, "New graph", false).clicked() {
            actions.push(Action::NewGraph);
        }
    });
    let graphs = session.graphs();
    if graphs.is_empty() {
        widgets::note(ui, "There are none yet.");
    }
    ScrollArea::vertical().id_salt("graphs").max_height(220.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for home in graphs {
            ui.push_id(&home, |ui| row(ui, session, &home, actions));
        }
    });
}

fn row(ui: &mut Ui, session: &mut Session, home: &GraphHome, actions: &mut Vec<Action>) {
    let (project, is_open) =
        (&session.project, session.graph.as_ref().is_some_and(|it| it.home == *home));
    let (id, icon, note) = match home {
        GraphHome::Scene(id) => (id.clone(), (Icon::Lock, theme::MUTED), ("Godot", theme::FAINT)),
        GraphHome::File(file) => {
            let id = Some(project.graph_id(file))
                .filter(|id| !id.is_empty())
                .map_or_else(|| file_name(file), String::from);
            let has_error = session.baked.problems_of(Some(file)).iter().any(|it| it.is_error);
            let icon =
                if has_error { widgets::severity(true) } else { (Icon::Workflow, theme::VIOLET) };
            (id, icon, (if project.is_file_modified(file) { "edited" } else { "" }, theme::LIVE))
        }
    };
    let response = ListRow { note, ..ListRow::new(icon, &id, is_open) }.show(
        ui,
        &format!("Graph {id}"),
        Sense::click(),
    );
    if response.clicked() {
        session.open_graph(home.clone());
    }
    let GraphHome::File(file) = home else { return };
    if response.double_clicked() {
        actions.push(Action::RenameGraph(file.clone()));
    }
    response.on_hover_text(file.display().to_string()).context_menu(|ui| {
        if widgets::button(ui, Icon::Pencil, "Rename graph…").clicked() {
            actions.push(Action::RenameGraph(file.clone()));
        }
        if widgets::button(ui, Icon::Trash2, "Delete graph").clicked() {
            let outcome = session.project.delete_graph(file);
            session.report(outcome);
        }
    });
}
