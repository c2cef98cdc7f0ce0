//! The form for whatever is selected in a graph, or for the graph itself.

use egui::{Button, ScrollArea, Sense, Ui};

use super::{GraphPanel, cards, has_canvas, look_of};
use crate::graph::{self, Machine, Shape, nodes};
use crate::json::schema::{self, Schema};
use crate::json::{self, Pointer};
use crate::session::{OpenGraph, Session};
use crate::ui::form::{Change, Field, Fields, Names};
use crate::ui::theme;
use crate::ui::widgets::{self, Icon, ListRow};

/// A graph's own fields. The rest are its root's.
const OF_GRAPH: [&str; 12] = [
    "name",
    "parameters",
    "filters",
    "montages",
    "clip_sets",
    "events_from_each_clip",
    "requests_wait",
    "fades_overshoot",
    "$schema",
    "throng_version",
    "library_asset_id",
    "id",
];
/// The fields that a canvas shows better than a form would.
const ON_CANVAS: [&str; 3] = ["states", "transitions", "nodes"];

/// One frame of the inspector.
struct Inspector<'a> {
    graph: &'a OpenGraph,
    fields: Fields<'a>,
    /// A part that the user has picked from a list.
    picked: Option<Pointer>,
}

impl GraphPanel {
    pub fn inspector(&mut self, ui: &mut Ui, session: &mut Session, revealed: Option<&Pointer>) {
        let Some((graph, open)) =
            session.graph.clone().and_then(|it| self.settle(&it).map(|node| (it, node)))
        else {
            return widgets::empty_state(
                ui,
                Icon::MousePointerClick,
                "Nothing to inspect",
                "A graph's fields appear here.",
                |_| {},
            );
        };
        ui.columns(2, |halves| {
            for (ui, (label, is_graph)) in
                halves.iter_mut().zip([("Selection", false), ("Graph", true)])
            {
                let tab = Button::selectable(self.inspects_graph == is_graph, label);
                if ui
                    .add_sized([ui.available_width(), 26.0], tab)
                    .accessible_name(format!("Inspect {label}"))
                    .clicked()
                {
                    self.inspects_graph = is_graph;
                }
            }
        });

        let names = Names { baked: &session.baked, graph: Some(&graph) };
        let fields = Fields::new(names, session.baked.problems_of(graph.file()), revealed);
        let mut inspector = Inspector { graph: &graph, fields, picked: None };
        ScrollArea::vertical()
            .id_salt((&self.open, self.selected.first(), self.inspects_graph))
            .auto_shrink(false)
            .show(ui, |ui| match &self.selected[..] {
                _ if self.inspects_graph => inspector.graph(ui),
                [part] if !cards::is_built_in(part) => inspector.part(ui, part, open),
                [] | [_] => inspector.node(ui, open, true),
                parts => {
                    let advice = "They can be moved, copied and deleted together.";
                    widgets::empty_state(
                        ui,
                        Icon::LayoutGrid,
                        &format!("{} selected", parts.len()),
                        advice,
                        |_| {},
                    );
                }
            });
        let Inspector { fields: Fields { changes, .. }, picked, .. } = inspector;
        if let Some(part) = picked {
            self.selected = vec![part];
        }
        changes.into_iter().for_each(|change| self.make(session, &graph, change));
    }

    /// Makes a form's change, with whatever has to follow it in a graph or in the selection.
    fn make(&mut self, session: &mut Session, graph: &OpenGraph, change: Change) {
        if let Change::Open(pointer) = &change {
            return graph
                .outline
                .at(pointer)
                .into_iter()
                .for_each(|node| self.open_node(&graph.outline, node));
        }
        let made = session.edit_graph(&change.label(), |document| match &change {
            Change::Rename(pointer, name) => graph::rename(document, pointer, name),
            Change::Remove(pointer) => {
                graph::delete(document, std::slice::from_ref(pointer));
                Ok(())
            }
            _ => change.clone().apply(document),
        });
        match (made, change) {
            (Some(()), Change::Rename(old, name)) if old.parent().last() == "nodes" => {
                for pointer in
                    self.selected.iter_mut().chain([&mut self.open]).filter(|it| **it == old)
                {
                    *pointer = old.parent().to(&name);
                }
            }
            (Some(()), Change::MoveDown(upper)) => {
                let lower = upper.parent().to(upper.index().unwrap_or(0) + 1);
                for pointer in
                    self.selected.iter_mut().filter(|it| [&upper, &lower].contains(&&**it))
                {
                    *pointer = if *pointer == upper { lower.clone() } else { upper.clone() };
                }
            }
            _ => {}
        }
    }
}

impl<'a> Inspector<'a> {
    fn field(&self, pointer: &Pointer) -> Option<Field<'a>> {
        let document = &*self.graph.document;
        Field::at(Schema::of_graphs("Graph"), document, &graph::top_of(document), pointer)
    }

    fn graph(&mut self, ui: &mut Ui) {
        let Some(graph) = self.field(&graph::top_of(&self.graph.document)) else { return };
        widgets::title(ui, (Icon::Workflow, theme::VIOLET), self.graph.id(), "Graph");
        for pointer in [graph.pointer.clone(), graph.pointer.to("id")] {
            self.fields.problems_at(ui, &pointer, false);
        }
        // The id is changed from the list of graphs, so that the files that use it can follow.
        self.fields.object(ui, &graph, |name| {
            !["id", "root", "states", "transitions", "initial"].contains(&name)
        });
    }

    /// A state, a transition, a point or a node on the canvas of the node `open`.
    fn part(&mut self, ui: &mut Ui, pointer: &Pointer, open: usize) {
        let (outline, document) = (&self.graph.outline, &*self.graph.document);
        let Some(field) = self.field(pointer) else { return };
        let machine = Machine::new(&outline.nodes[open].pointer, document);
        match (outline.nodes[open].shape, pointer.parent().last()) {
            (Shape::Machine, "transitions") => self.transition(ui, &field, &machine),
            (Shape::Machine, _) => {
                let name = json::text(&field.value[machine.name_field()]);
                self.item(ui, &field, name, "State");
                self.transition_list(ui, &machine, |ends| ends.contains(&name));
            }
            (Shape::Space, _) => {
                self.item(ui, &field, &format!("Point {}", field.label), "Blend point")
            }
            _ => outline.at(pointer).into_iter().for_each(|node| self.node(ui, node, false)),
        }
    }

    /// A state or a point, and then the node that it plays.
    fn item(&mut self, ui: &mut Ui, item: &Field<'a>, name: &str, kind: &str) {
        let outline = &self.graph.outline;
        let (own, played) = (outline.at(&item.pointer), outline.at(&item.pointer.to("node")));
        widgets::title(
            ui,
            look_of(own.or(played).map_or("clip", |it| outline.nodes[it].kind)),
            name,
            kind,
        );
        self.fields.problems_at(ui, &item.pointer, false);
        if let Some(state) = own {
            self.ordered_state(ui, item, state);
        } else {
            self.fields.object(ui, item, |name| {
                name != "node" && (name != "position" || !item.value[name].is_null())
            });
        }
        if let Some(node) = self.field(&item.pointer.to("node")) {
            ui.separator();
            self.fields.node(ui, &node, |name| name != "name" && !ON_CANVAS.contains(&name));
        }
        if let Some(node) = own.or(played) {
            self.open_button(ui, node);
        }
    }

    fn ordered_state(&mut self, ui: &mut Ui, state: &Field<'a>, node: usize) {
        let is_blend = self.graph.outline.nodes[node].shape == Shape::Space;
        let unused: &[&str] = if is_blend { &["clip"] } else { &["blend", "blend_param", "sync"] };
        let is_given = |name: &str| {
            !state.value[name].is_null()
                && state.value[name] != ""
                && state.value[name] != serde_json::json!([])
        };
        self.fields.object(ui, state, |name| !unused.contains(&name) || is_given(name));
        let (icon, label) = if is_blend {
            (Icon::Film, "Play one clip")
        } else {
            (Icon::SlidersHorizontal, "Turn into a blend")
        };
        if widgets::button(ui, icon, label).clicked() {
            let mut changed = state.value.clone();
            nodes::toggle_blend(&mut changed);
            self.fields.changes.push(Change::Set(state.pointer.clone(), changed));
        }
    }

    /// A node, which may be the one that `is_open` on the canvas.
    fn node(&mut self, ui: &mut Ui, index: usize, is_open: bool) {
        let (outline, document) = (&self.graph.outline, &*self.graph.document);
        let info = &outline.nodes[index];
        let Some(node) = self.field(&info.pointer) else { return };
        widgets::title(
            ui,
            look_of(info.kind),
            if index == 0 { self.graph.id() } else { &info.name },
            &schema::label(info.kind),
        );
        if outline.is_named(index) {
            self.fields.key(ui, &info.pointer);
        }
        if schema::is_node(node.schema) {
            // Only a node that is written as another's input takes its path from its `name`.
            let has_name =
                info.parent.is_some_and(|it| outline.nodes[it].pointer == info.pointer.parent());
            self.fields
                .node(ui, &node, |name| (name != "name" || has_name) && !ON_CANVAS.contains(&name));
        } else if index == 0 {
            self.fields.object(ui, &node, |name| name == "initial" && !OF_GRAPH.contains(&name));
        } else {
            self.ordered_state(ui, &node, index);
        }
        ON_CANVAS
            .iter()
            .for_each(|list| self.fields.problems_at(ui, &info.pointer.to(list), false));
        if !is_open {
            self.open_button(ui, index);
        } else if info.shape == Shape::Machine {
            self.transition_list(ui, &Machine::new(&info.pointer, document), |_| true);
        }
    }

    fn transition(&mut self, ui: &mut Ui, transition: &Field<'a>, machine: &Machine) {
        let ([from, to], index) =
            (machine.ends(transition.value), transition.pointer.index().unwrap_or(0));
        widgets::title(
            ui,
            (Icon::ArrowRight, theme::ACCENT),
            &format!("{from}  {}  {to}", Icon::ArrowRight.unicode()),
            "Transition",
        );
        self.fields.problems_at(ui, &transition.pointer, false);
        self.fields.object(ui, transition, |_| true);
        ui.separator();
        let count = machine.transitions(&self.graph.document).len();
        ui.horizontal(|ui| {
            let moves = [
                (Icon::ArrowUp, "Earlier", index.checked_sub(1)),
                (Icon::ArrowDown, "Later", Some(index).filter(|it| it + 1 < count)),
            ];
            for (icon, label, upper) in moves {
                let button =
                    ui.add_enabled_ui(upper.is_some(), |ui| widgets::button(ui, icon, label)).inner;
                if let Some(upper) = upper.filter(|_| button.clicked()) {
                    self.fields.changes.push(Change::MoveDown(machine.transition(upper)));
                }
            }
            widgets::note(ui, &format!("{} of {count} in the list", index + 1));
        });
    }

    /// Lists transitions to pick from, among them any that name no state and so have no arrow.
    fn transition_list(
        &mut self,
        ui: &mut Ui,
        machine: &Machine,
        is_listed: impl Fn([&str; 2]) -> bool,
    ) {
        ui.add_space(8.0);
        widgets::heading(ui, "Transitions", |_| {});
        ui.spacing_mut().item_spacing.y = 0.0;
        let transitions = machine.transitions(&self.graph.document).iter().enumerate();
        let listed = Vec::from_iter(
            transitions.filter(|(_, transition)| is_listed(machine.ends(transition))),
        );
        if listed.is_empty() {
            widgets::note(ui, "None yet. Drag from the dot at a state's side to another state.");
        }
        for (index, transition) in listed {
            if !ui.is_rect_visible(egui::Rect::from_min_size(
                ui.next_widget_position(),
                [1.0, theme::ROW].into(),
            )) {
                ui.add_space(theme::ROW);
                ui.skip_ahead_auto_ids(1);
                continue;
            }
            let ([from, to], summary) = (machine.ends(transition), machine.summary(transition));
            let (text, short) = (
                format!("{from}  {}  {to}", Icon::ArrowRight.unicode()),
                String::from_iter(summary.chars().take(24)),
            );
            let row = ListRow {
                note: (&short, theme::FAINT),
                ..ListRow::new((Icon::Spline, theme::FAINT), &text, false)
            };
            if row.show(ui, &format!("Select {from} to {to}"), Sense::click()).clicked() {
                self.picked = Some(machine.transition(index));
            }
        }
    }

    fn open_button(&mut self, ui: &mut Ui, node: usize) {
        let outline = &self.graph.outline;
        let shown = outline.nodes[node].target.unwrap_or(node);
        if has_canvas(outline, shown)
            && widgets::button(ui, Icon::ChevronRight, "Open on the canvas").clicked()
        {
            self.fields.changes.push(Change::Open(outline.nodes[shown].pointer.clone()));
        }
    }
}
