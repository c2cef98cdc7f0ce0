//! The graph panel: which node is open on the canvas, and what is selected in it.

mod arrows;
mod canvas;
mod cards;
mod inspector;
mod list;
mod look;
mod machine;
mod readout;
mod space;
mod wires;

use std::collections::HashMap;
use std::path::Path;

use egui::{Align, Layout, RichText, Ui};
use serde_json::Value;

pub use self::canvas::distance_to_line;
use self::canvas::{Canvas, CanvasView};
pub use self::list::{Template, list};
pub use self::look::{kind_menu, look_of};
use self::readout::Readout;
use super::actions::{Action, Selection};
use super::widgets::{self, Icon};
use super::{menu_bar, theme};
use crate::graph::{self, Outline, Shape, clipboard};
use crate::json::Pointer;
use crate::session::{GraphHome, OpenGraph, Session};

#[derive(Default)]
pub struct GraphPanel {
    /// The graph that the rest is about.
    home: Option<GraphHome>,
    /// The node that the canvas shows.
    open: Pointer,
    selected: Vec<Pointer>,
    /// Whether the inspector shows the graph's own fields, and not the selection.
    inspects_graph: bool,
    /// The view of each node that has been open, by its path and how it is shown.
    views: HashMap<(String, Shape), CanvasView>,
    /// The view of the open node.
    view: Option<(String, Shape)>,
}

/// What a canvas works with for one frame.
struct Board<'a> {
    session: &'a mut Session,
    graph: &'a OpenGraph,
    /// The node that is open.
    node: usize,
    readout: Readout,
    selected: &'a mut Vec<Pointer>,
    actions: &'a mut Vec<Action>,
    /// A node that the user has asked to open.
    opened: Option<usize>,
}

impl GraphPanel {
    /// Shows the open node, under a bar that leads back to those around it.
    pub fn canvas(&mut self, ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
        ui.take_available_space();
        let Some((graph, node)) =
            session.graph.clone().and_then(|it| self.settle(&it).map(|node| (it, node)))
        else {
            return without_graph(ui, session, actions);
        };
        let info = &graph.outline.nodes[node];
        let readout = session
            .stage
            .as_ref()
            .map(|stage| Readout::new(stage, &graph.outline))
            .unwrap_or_default();
        let key = self.view.insert((info.path.clone(), info.shape));
        let (view, was_selected) =
            (self.views.entry(key.clone()).or_default(), self.selected.clone());
        let mut board = Board {
            session,
            graph: &graph,
            node,
            readout,
            selected: &mut self.selected,
            actions,
            opened: None,
        };

        theme::bar().show(ui, |ui| ui.horizontal(|ui| board.bar(ui, view)));
        let mut canvas = Canvas::new(ui, view);
        match info.shape {
            Shape::Machine => machine::show(ui, &mut canvas, &mut board),
            Shape::Space => space::show(ui, &mut canvas, &mut board),
            Shape::Tree | Shape::Operator => wires::show(ui, &mut canvas, &mut board),
        }
        let opened = board.opened;
        self.inspects_graph &= self.selected == was_selected;
        if let Some(node) = opened {
            self.open_node(&graph.outline, node);
        }
    }

    /// Opens a graph file at the canvas that has a part, and selects that.
    pub fn reveal(&mut self, session: &mut Session, file: &Path, pointer: &Pointer) {
        session.open_graph(GraphHome::File(file.to_owned()));
        let Some(graph) = session.graph.clone().filter(|graph| self.settle(graph).is_some()) else {
            return;
        };
        let (outline, top) = (&graph.outline, graph::top_of(&graph.document));
        let field = pointer.within(&top).and_then(|steps| steps.first());
        self.inspects_graph = field.is_none_or(|field| {
            !["root", "states", "transitions", "initial"].contains(&field.as_str())
        });
        let Some(node) = outline.around(pointer).filter(|_| !self.inspects_graph) else { return };

        // A state, a transition or a point is selected on the canvas of its machine or its space.
        let item_of = |owner: usize| {
            let (owner, steps) =
                (&outline.nodes[owner], pointer.within(&outline.nodes[owner].pointer)?);
            let is_item = matches!(owner.shape, Shape::Machine | Shape::Space)
                && !["triangles", "events", "position", "default"]
                    .contains(&steps.first()?.as_str());
            steps.get(1).filter(|_| is_item).map(|index| owner.pointer.to(&steps[0]).to(index))
        };
        let owner = outline.lineage(node).take(2).find_map(|owner| Some((owner, item_of(owner)?)));
        let (open, selected) = owner.unwrap_or_else(|| {
            // A name in an input is a field of the node that has the input.
            let is_input = outline.nodes[node].pointer.get(&graph.document).is_string()
                && !outline.is_named(node);
            let node = outline.nodes[node].parent.filter(|_| is_input).unwrap_or(node);
            (
                outline.lineage(node).skip(1).find(|&it| has_canvas(outline, it)).unwrap_or(node),
                outline.nodes[node].pointer.clone(),
            )
        });
        self.open_node(outline, open);
        self.selected = Vec::from_iter(Some(selected).filter(|it| *it != self.open));
    }

    /// Has the next frame bring all of the canvas into view.
    pub fn frame(&mut self) {
        self.open_view().into_iter().for_each(CanvasView::frame);
    }

    pub fn select_all(&mut self) {
        self.selected = self.open_view().map(|view| view.parts.clone()).unwrap_or_default();
    }

    /// Selects nothing, or if nothing is selected opens the node around the open one.
    pub fn go_up(&mut self, session: &Session) {
        let Some(OpenGraph { outline, .. }) = session.graph.as_deref() else { return };
        let outer = outline
            .at(&self.open)
            .and_then(|node| outline.lineage(node).skip(1).find(|&it| has_canvas(outline, it)));
        match outer.filter(|_| self.selected.is_empty()) {
            Some(outer) => self.open_node(outline, outer),
            None => self.selected.clear(),
        }
    }

    fn open_view(&mut self) -> Option<&mut CanvasView> {
        self.views.get_mut(self.view.as_ref()?)
    }

    /// Opens a node, or the one that it names.
    fn open_node(&mut self, outline: &Outline, node: usize) {
        let node = outline.nodes[node].target.unwrap_or(node);
        self.inspects_graph = false;
        if has_canvas(outline, node) {
            (self.open, self.selected) = (outline.nodes[node].pointer.clone(), Vec::new());
        } else {
            let around = outline.lineage(node).find(|&it| has_canvas(outline, it)).unwrap_or(0);
            (self.open, self.selected) =
                (outline.nodes[around].pointer.clone(), vec![outline.nodes[node].pointer.clone()]);
        }
    }

    /// Drops whatever an edit or an undo has taken away, and returns the open node.
    fn settle(&mut self, graph: &OpenGraph) -> Option<usize> {
        if self.home.as_ref() != Some(&graph.home) {
            *self = Self { home: Some(graph.home.clone()), ..Self::default() };
        }
        let outline = &graph.outline;
        let inner = outline.around(&self.open).or((!outline.nodes.is_empty()).then_some(0))?;
        let node = outline.lineage(inner).find(|&it| has_canvas(outline, it))?;
        self.open = outline.nodes[node].pointer.clone();
        self.selected.retain(|it| {
            it.within(&self.open).is_some()
                && (!it.get(&graph.document).is_null() || cards::is_built_in(it))
        });
        Some(node)
    }
}

impl Selection for GraphPanel {
    fn copy(&self, session: &Session) -> Option<Value> {
        let view = self.views.get(self.view.as_ref()?)?;
        clipboard::copy(&session.graph.as_ref()?.document, &self.open, &self.selected, |name| {
            view.position(name)
        })
    }

    fn paste(&mut self, session: &mut Session, fragment: &Value) {
        if let Some(pasted) =
            session.edit_graph("Paste", |document| clipboard::paste(document, &self.open, fragment))
        {
            self.selected = pasted;
        }
    }

    fn delete(&mut self, session: &mut Session) {
        let mut doomed = std::mem::take(&mut self.selected);
        doomed.retain(|pointer| !cards::is_built_in(pointer));
        session.edit_graph("Delete", |document| {
            graph::delete(document, &doomed);
            Ok(())
        });
    }
}

impl Board<'_> {
    fn document(&self) -> &Value {
        &self.graph.document
    }

    /// The path to the open node, and the tools of its canvas.
    fn bar(&mut self, ui: &mut Ui, view: &mut CanvasView) {
        let outline = &self.graph.outline;
        let lineage =
            Vec::from_iter(outline.lineage(self.node).filter(|&it| has_canvas(outline, it)));
        ui.spacing_mut().item_spacing.x = 2.0;
        for &node in lineage.iter().rev() {
            let name = if node == 0 { self.graph.id() } else { &outline.nodes[node].name };
            let colour = if node == self.node { theme::TEXT } else { theme::MUTED };
            let text = RichText::new(widgets::captioned(look_of(outline.nodes[node].kind).0, name))
                .color(colour);
            if ui
                .add(egui::Button::new(text).frame_when_inactive(false))
                .accessible_name(format!("Go to {name}"))
                .clicked()
            {
                self.opened = Some(node);
            }
            if node != self.node {
                ui.label(RichText::new(Icon::ChevronRight.unicode()).color(theme::FAINT));
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 6.0;
            if widgets::tool(ui, Icon::Maximize, "Frame the canvas", false).clicked() {
                view.frame();
            }
            match outline.nodes[self.node].shape {
                Shape::Machine => machine::add_button(ui, view, self),
                Shape::Space => space::add_button(ui, self),
                Shape::Tree | Shape::Operator => wires::add_button(ui, view, self),
            }
        });
    }

    /// Whether a part, or anything in it, has an error or else a warning.
    fn severity(&self, pointer: &Pointer) -> Option<bool> {
        let problems =
            self.session.baked.problems.iter().filter(|it| it.file.as_ref() == self.graph.file());
        problems.filter(|it| it.pointer.within(pointer).is_some()).map(|it| it.is_error).next()
    }

    /// Selects a part alone, or with Shift adds it to the selection or takes it out.
    fn select(&mut self, ui: &Ui, pointer: &Pointer) {
        let adds = ui.input(|input| input.modifiers.shift || input.modifiers.command);
        match self.selected.iter().position(|it| it == pointer) {
            Some(index) if adds => _ = self.selected.remove(index),
            None if adds => self.selected.push(pointer.clone()),
            _ => *self.selected = vec![pointer.clone()],
        }
    }

    /// The items that end the menu of any part, which is selected unless it is already.
    fn part_menu(&mut self, ui: &mut Ui, pointer: &Pointer) {
        if !self.selected.contains(pointer) {
            *self.selected = vec![pointer.clone()];
        }
        menu_bar::selection_items(ui, self.actions);
    }

    fn clip_names(&self) -> Vec<String> {
        self.session.baked.clip_names().into_iter().map(String::from).collect()
    }
}

/// Whether a node is shown on a canvas of its own, rather than only on that of the node around it.
fn has_canvas(outline: &Outline, node: usize) -> bool {
    let info = &outline.nodes[node];
    let is_item =
        |parent: usize| matches!(outline.nodes[parent].shape, Shape::Machine | Shape::Space);
    info.shape != Shape::Operator
        || info.parent.is_none_or(|parent| is_item(parent) && info.kind != "clip")
}

fn without_graph(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    let Some(graph) = &session.graph else {
        let advice = "A graph decides which clips play, from the parameters that the game sets.";
        return widgets::empty_state(ui, Icon::Workflow, "No graphs yet", advice, |ui| {
            if widgets::primary_button(ui, Icon::Plus, "Make a graph").clicked() {
                actions.push(Action::NewGraph);
            }
        });
    };
    let problems = session.baked.problems_of(graph.file());
    let advice = problems.first().map_or(String::new(), |problem| problem.to_string());
    widgets::empty_state(ui, Icon::CircleAlert, "This file has no graph to show", &advice, |_| {});
}
