//! The controls for lists, maps and objects within a form.

use egui::{Align, Layout, RichText, Sense, Ui, vec2};
use serde_json::{Value, json};

use super::inputs::name_box;
use super::{Change, Field, Fields, Tool};
use crate::json;
use crate::json::schema::{self, Form, Schema};
use crate::ui::picker;
use crate::ui::theme::{self, ROW};
use crate::ui::widgets::{self, Icon};

/// A longer list starts with its items folded.
const MAX_UNFOLDED: usize = 4;
/// The items that a list shows until it is asked for more.
const PAGE: usize = 40;

impl<'a> Fields<'a> {
    pub(super) fn list(&mut self, ui: &mut Ui, list: &Field<'_>, form: &Form, tool: Tool<'a>) {
        let items = json::items(list.value);
        let add = |fields: &mut Self, ui: &mut Ui| {
            let button = add_button(ui, list, items.len());
            let item = match (list.name_kind(form), form.item(0)) {
                (Some(kind), _) => {
                    picker::from_button(&button, "", || fields.names.of(kind, &list.pointer))
                        .map(Value::from)
                }
                (None, schema) => {
                    schema.filter(|_| button.clicked()).map(|schema| next_item(schema, items))
                }
            };
            fields.changes.extend(item.map(|item| Change::Push(list.pointer.clone(), item)));
        };
        self.labelled(ui, list, add, tool);
        self.problems_at(ui, &list.pointer, false);

        let id = ui.scope_id().with(&list.pointer);
        let limit = ui.data(|data| data.get_temp(id)).unwrap_or(PAGE);
        for item in
            (0..items.len().min(limit)).filter_map(|index| list.part(form, &index.to_string()))
        {
            let index = item.pointer.index().unwrap_or(0);
            if item.value.is_object()
                && item.form().is_some_and(|form| schema::variant_field(&form).is_none())
            {
                // A point's index is part of its triangles, and its order means nothing.
                let can_move = list.pointer.last() != "points";
                let is_unfolded = items.len() <= MAX_UNFOLDED;
                let moves = [index > 0, index + 1 < items.len()].map(|it| it && can_move);
                self.card(ui, &item, &title_of(&item), is_unfolded, moves, |it, ui| {
                    it.object(ui, &item, |_| true)
                });
            } else {
                self.field_with(ui, &item, Self::remove_button);
            }
        }
        if items.len() > limit && ui.button(format!("Show more of the {}", items.len())).clicked() {
            ui.data_mut(|data| data.insert_temp(id, 2 * limit));
        }
    }

    pub(super) fn map(&mut self, ui: &mut Ui, map: &Field<'_>, form: &Form, tool: Tool<'a>) {
        let keys =
            Vec::from_iter(map.value.as_object().into_iter().flatten().map(|it| it.0.as_str()));
        let kind = map.name_kind(form);
        let add = |fields: &mut Self, ui: &mut Ui| {
            let button = add_button(ui, map, keys.len());
            let key = match kind {
                Some(kind) => {
                    picker::from_button(&button, "", || fields.names.of(kind, &map.pointer))
                }
                None => button.clicked().then(|| {
                    json::unique_name(map.pointer.last().trim_end_matches('s'), |it| {
                        keys.contains(&it)
                    })
                }),
            };
            if let Some((key, schema)) =
                key.filter(|it| !keys.contains(&it.as_str())).zip(form.field(""))
            {
                // A weight of zero would say nothing.
                let value =
                    Some(schema::blank_of(schema)).filter(|it| !it.is_number()).unwrap_or(json!(1));
                fields.changes.push(Change::Set(map.pointer.to(key), value));
            }
        };
        self.labelled(ui, map, add, tool);
        self.problems_at(ui, &map.pointer, false);

        for (key, entry) in keys.iter().filter_map(|key| Some((*key, map.part(form, key)?))) {
            let entry = Field {
                label: "Value".into(),
                name: format!("{} {key}", map.name),
                inherited: None,
                ..entry
            };
            let key_field = Field {
                label: "Name".into(),
                name: format!("{} name", entry.name),
                ..entry.clone()
            };
            let edit_key = |fields: &mut Self, ui: &mut Ui| {
                let new = match kind {
                    Some(kind) => picker::field(ui, &key_field.name, key, "", || {
                        fields.names.of(kind, &map.pointer)
                    }),
                    None => name_box(ui, &key_field.name, key),
                };
                let change =
                    if schema::declares(form).is_some() { Change::Rename } else { Change::SetKey };
                fields.changes.extend(new.map(|new| change(entry.pointer.clone(), new)));
            };
            self.card(ui, &entry, key, keys.len() <= MAX_UNFOLDED, [false; 2], |fields, ui| {
                fields.labelled(ui, &key_field, edit_key, Self::no_tool);
                if entry.value.is_object() {
                    fields.object(ui, &entry, |_| true)
                } else {
                    fields.field(ui, &entry)
                }
            });
        }
    }

    /// An object that is a field of another.
    pub(super) fn group(&mut self, ui: &mut Ui, group: &Field<'_>, form: &Form, tool: Tool<'a>) {
        let add = |fields: &mut Self, ui: &mut Ui| {
            if group.value.is_null() && add_button(ui, group, 0).clicked() {
                fields.set(group, schema::blank(form));
            }
        };
        self.labelled(ui, group, add, tool);
        self.problems_at(ui, &group.pointer, false);
        if !group.value.is_null() {
            theme::card().fill(fill_at(ui)).show(ui, |ui| self.object(ui, group, |_| true));
        }
    }

    /// An item that folds, with tools to move it up and down if it `can_move`, and to remove it.
    fn card(
        &mut self,
        ui: &mut Ui,
        item: &Field<'_>,
        title: &str,
        starts_unfolded: bool,
        can_move: [bool; 2],
        body: impl FnOnce(&mut Self, &mut Ui),
    ) {
        let id = ui.scope_id().with((&item.pointer, "unfolded"));
        let has_problem = self
            .problems
            .iter()
            .any(|it| it.is_error && it.pointer.within(&item.pointer).is_some());
        let is_revealed = self.revealed.is_some_and(|it| it.within(&item.pointer).is_some());
        let mut is_unfolded =
            ui.data(|data| data.get_temp(id)).unwrap_or(starts_unfolded || has_problem)
                || is_revealed;
        theme::card().fill(fill_at(ui)).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    self.remove_button(ui, item);
                    let above = item.pointer.parent().to(item
                        .pointer
                        .index()
                        .unwrap_or(0)
                        .saturating_sub(1));
                    let moves = [
                        (can_move[1], Icon::ArrowDown, "down", &item.pointer),
                        (can_move[0], Icon::ArrowUp, "up", &above),
                    ];
                    for (_, icon, way, moved) in moves.into_iter().filter(|it| it.0 && is_unfolded)
                    {
                        if widgets::tool(ui, icon, &format!("{}: move {way}", item.name), false)
                            .clicked()
                        {
                            self.changes.push(Change::MoveDown(moved.clone()));
                        }
                    }
                    let (rect, _) =
                        ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
                    let text = widgets::captioned(
                        if is_unfolded { Icon::ChevronDown } else { Icon::ChevronRight },
                        title,
                    );
                    widgets::clipped_text(
                        ui.painter(),
                        rect,
                        &text,
                        theme::regular(12.5),
                        if has_problem { theme::ERROR } else { theme::TEXT },
                    );
                    is_unfolded ^= widgets::hotspot(ui, rect, id, Sense::click(), || {
                        format!("{}: fold", item.name)
                    })
                    .clicked();
                });
            });
            if is_unfolded {
                self.problems_at(ui, &item.pointer, false);
                body(self, ui);
            }
        });
        ui.data_mut(|data| data.insert_temp(id, is_unfolded));
        // An item that has just been added is there to be filled in.
        for change in &self.changes {
            if let Change::Push(list, _) = change
                && *list == item.pointer.parent()
            {
                let next = list.to(item.pointer.index().unwrap_or(0) + 1);
                let id = ui.scope_id().with((&next, "unfolded"));
                if ui.data(|data| data.get_temp::<bool>(id)).is_none() {
                    ui.data_mut(|data| data.insert_temp(id, true));
                }
            }
        }
    }

    fn remove_button(&mut self, ui: &mut Ui, item: &Field<'_>) {
        if widgets::tool(ui, Icon::Trash2, &format!("{}: remove", item.name), false).clicked() {
            self.changes.push(Change::Remove(item.pointer.clone()));
        }
    }
}

/// Cards within cards take turns in colour.
fn fill_at(ui: &Ui) -> egui::Color32 {
    let around = ui.stack().iter().map(|it| it.frame().fill).find(|fill| fill.is_opaque());
    if around == Some(theme::CARD) { theme::PANEL } else { theme::CARD }
}

fn add_button(ui: &mut Ui, field: &Field<'_>, count: usize) -> egui::Response {
    let text = RichText::new(widgets::captioned(Icon::Plus, "Add")).color(theme::MUTED);
    let button = ui
        .add(egui::Button::new(text).frame_when_inactive(false))
        .accessible_name(format!("{}: add", field.name));
    if count > MAX_UNFOLDED {
        ui.label(RichText::new(count.to_string()).small().color(theme::FAINT));
    }
    button
}

/// What an item is called: by its name, or whatever else tells it from the rest.
fn title_of(item: &Field<'_>) -> String {
    let names = ["name", "id", "param", "clip", "node", "file", "path", "from"]
        .map(|it| json::text(&item.value[it]));
    names.into_iter().find(|name| !name.is_empty()).map_or_else(|| item.name.clone(), String::from)
}

/// A new item for a list, with a name and a position that no other has.
fn next_item(schema: Schema, items: &[Value]) -> Value {
    let mut item = schema::blank_of(schema);
    let noun =
        schema::label(schema.definition().unwrap_or("item")).to_lowercase().replace(' ', "_");
    for (field, value) in item.as_object_mut().into_iter().flatten() {
        let others = items.iter().map(|other| &other[field]);
        match field.as_str() {
            "name" | "id" => {
                *value = json::unique_name(&noun, |name| others.clone().any(|it| it == name)).into()
            }
            "at" => {
                let furthest =
                    others.filter_map(|at| at.get(0).unwrap_or(at).as_f64()).reduce(f64::max);
                let x = json::number(furthest.map_or(0.0, |x| x + 1.0));
                *value = if value.is_array() { json!([x, 0]) } else { x };
            }
            _ => {}
        }
    }
    item
}
