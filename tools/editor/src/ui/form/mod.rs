//! Forms that are made from the published schemas, so a new field or kind of node needs no code here.
//!
//! A form only reads its document. It gathers [`Change`]s, which the panel then makes as one edit.

mod change;
mod collections;
mod inputs;
mod names;

use egui::{Align, Layout, RichText, Ui, vec2};
use serde_json::Value;

pub use self::change::Change;
pub use self::names::Names;
use super::theme::{self, ROW};
use super::widgets::{self, Icon};
use crate::bake::Problem;
use crate::graph::nodes;
use crate::json::schema::{self, Form, NameKind, Schema, TAG};
use crate::json::{self, Pointer};

/// The most that a label takes of a row.
const LABEL_WIDTH: f32 = 116.0;
/// Fields that are for other tools, which a form shows only if they are there.
const RARE: [&str; 3] = ["$schema", "throng_version", "library_asset_id"];

/// One frame of a form.
pub struct Fields<'a> {
    names: Names<'a>,
    /// The problems of the document's file.
    problems: Vec<&'a Problem>,
    /// A part to open and scroll to.
    revealed: Option<&'a Pointer>,
    pub changes: Vec<Change>,
}

/// Draws the tool at the end of a field's row.
type Tool<'a> = fn(&mut Fields<'a>, &mut Ui, &Field<'_>);

/// A value, and how it is labelled.
#[derive(Clone)]
pub struct Field<'a> {
    pub label: String,
    /// The label with those of the lists and objects around it, for screen readers.
    pub name: String,
    pub schema: Schema,
    pub pointer: Pointer,
    /// Null if the field is left out.
    pub value: &'a Value,
    pub is_optional: bool,
    /// The kind of name that the list or the map around it holds.
    inherited: Option<NameKind>,
}

impl<'a> Field<'a> {
    /// A value that is there, with the whole form to itself.
    pub fn new(label: &str, schema: Schema, pointer: Pointer, value: &'a Value) -> Self {
        Self {
            label: label.into(),
            name: label.into(),
            schema,
            pointer,
            value,
            is_optional: false,
            inherited: None,
        }
    }

    /// The part of a document at a pointer. `top` is the part that `schema` describes.
    pub fn at(
        schema: Schema,
        document: &'a Value,
        top: &Pointer,
        pointer: &Pointer,
    ) -> Option<Self> {
        Self::new("", schema, top.clone(), top.get(document)).inner(pointer)
    }

    /// A part inside this value, with the whole form to itself.
    pub fn inner(&self, pointer: &Pointer) -> Option<Self> {
        let mut steps = pointer.within(&self.pointer)?.iter();
        let part = steps.try_fold(self.clone(), |field, step| field.part(&field.form()?, step))?;
        Some(Self { name: String::new(), ..part })
    }

    /// One of this value's fields or items, given its form.
    pub fn part(&self, form: &Form, step: &str) -> Option<Self> {
        let (schema, value, label) =
            match step.parse::<usize>().ok().filter(|_| schema::type_of(form) == "array") {
                Some(index) => (form.item(index)?, &self.value[index], (index + 1).to_string()),
                None => (form.field(step)?, &self.value[step], schema::label(step)),
            };
        Some(Self {
            name: format!("{} {label}", self.name).trim().to_owned(),
            label,
            schema,
            pointer: self.pointer.to(step),
            value,
            is_optional: form.field_names().any(|it| it == step)
                && form.required().all(|it| it != step),
            inherited: schema::refers_to(form).or(self.inherited),
        })
    }

    /// The form that the field is shown in: its value's, its default's, or else the handiest.
    fn form(&self) -> Option<Form> {
        if !self.value.is_null() {
            return self.schema.form_of(self.value);
        }
        let forms = schema::alternatives(self.schema);
        let named =
            forms.iter().find(|form| schema::refers_to(form).is_some()).or(forms.first()).cloned();
        schema::default_of(self.schema).and_then(|default| self.schema.form_of(&default)).or(named)
    }

    /// The kind of name that it holds.
    fn name_kind(&self, form: &Form) -> Option<NameKind> {
        schema::refers_to(form).or(self.inherited)
    }
}

impl<'a> Fields<'a> {
    pub fn new(
        names: Names<'a>,
        problems: Vec<&'a Problem>,
        revealed: Option<&'a Pointer>,
    ) -> Self {
        Self { names, problems, revealed, changes: Vec::new() }
    }

    /// Shows the fields of an object that `is_shown` accepts, in the schema's order.
    pub fn object(&mut self, ui: &mut Ui, object: &Field<'_>, is_shown: impl Fn(&str) -> bool) {
        let Some(form) = object.form() else { return self.field(ui, object) };
        let mut shown = Vec::new();
        for name in form
            .field_names()
            .filter(|&name| is_shown(name) && (name != TAG || form.tag().is_none()))
        {
            if !shown.contains(&name) && (!RARE.contains(&name) || !object.value[name].is_null()) {
                shown.push(name);
            }
        }
        for field in shown.into_iter().filter_map(|name| object.part(&form, name)) {
            self.field(ui, &field);
        }
        // The bake refuses most fields that it does not know, so they have to be removable.
        let unknown = object
            .value
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| form.field(name).is_none_or(Schema::is_forbidden));
        for (name, value) in unknown.filter(|(name, _)| !name.starts_with("x-") && is_shown(name)) {
            let field = Field {
                is_optional: true,
                ..Field::new(name, object.schema, object.pointer.to(name), value)
            };
            self.row(ui, &field, |_, ui| inputs::as_written(ui, value), Self::clear_button);
        }
    }

    /// Shows a node's kind, and then its fields.
    pub fn node(&mut self, ui: &mut Ui, node: &Field<'_>, is_shown: impl Fn(&str) -> bool) {
        let kind = Field { label: "Plays".into(), name: "Plays".into(), ..node.clone() };
        let tag = node.value[TAG].as_str().unwrap_or("clip");
        let pick_kind = |form: &mut Self, ui: &mut Ui| {
            let button = inputs::dropdown(ui, &kind.name, &schema::label(tag), false);
            widgets::menu(&button, |ui| form.node_kinds(ui, node));
        };
        self.labelled(ui, &kind, pick_kind, Self::no_tool);
        if node.value.is_object() {
            self.problems_at(ui, &node.pointer, false);
            self.object(ui, node, is_shown);
        } else {
            self.field(ui, &Field { label: "Clip".into(), name: "Clip".into(), ..node.clone() });
        }
    }

    /// Shows the key of a field of a map, as a name that others refer to.
    pub fn key(&mut self, ui: &mut Ui, pointer: &Pointer) {
        let key = Value::from(pointer.last());
        let field = Field::new("Name", Schema::of_graphs("State"), pointer.clone(), &key);
        let edit = |fields: &mut Self, ui: &mut Ui| {
            let renamed = inputs::name_box(ui, "Name", pointer.last());
            fields.changes.extend(renamed.map(|name| Change::Rename(pointer.clone(), name)));
        };
        self.labelled(ui, &field, edit, Self::no_tool);
    }

    /// Shows one field: a row, and under that whatever it holds.
    pub fn field(&mut self, ui: &mut Ui, field: &Field<'_>) {
        self.field_with(ui, field, Self::options_button);
    }

    /// Shows the problems of one part, and with `deep` also those of all that is inside it.
    pub fn problems_at(&self, ui: &mut Ui, pointer: &Pointer, deep: bool) {
        let is_here = |it: &&&Problem| {
            it.pointer.within(pointer).is_some_and(|steps| deep || steps.is_empty())
        };
        self.problems.iter().filter(is_here).for_each(|problem| widgets::problem(ui, problem));
    }

    fn field_with(&mut self, ui: &mut Ui, field: &Field<'_>, tool: Tool<'a>) {
        let Some(form) = field.form() else {
            return self.row(ui, field, |_, ui| inputs::as_written(ui, field.value), tool);
        };
        let is_variant = schema::variant_field(&form);
        match (schema::type_of(&form), is_variant) {
            _ if schema::is_node(field.schema) => {
                self.row(ui, field, |it, ui| it.input(ui, field, &form), tool)
            }
            (_, Some(variant)) => {
                self.labelled(ui, field, |it, ui| it.choice(ui, field, &form), tool);
                self.problems_at(ui, &field.pointer, false);
                match field.part(&form, variant) {
                    Some(inner) if inner.value.is_object() => self.object(ui, &inner, |_| true),
                    Some(inner) => self.field(ui, &Field { label: String::new(), ..inner }),
                    None => {}
                }
            }
            ("array", _) if form.count().is_none() => self.list(ui, field, &form, tool),
            ("object", _) if form.field_names().next().is_none() => {
                self.map(ui, field, &form, tool)
            }
            ("object", _) => self.group(ui, field, &form, tool),
            _ => self.row(ui, field, |it, ui| it.input(ui, field, &form), tool),
        }
        if field.schema.definition() == Some("Ease") && field.value.is_object() {
            self.labelled(
                ui,
                &Field { label: String::new(), ..field.clone() },
                |_, ui| inputs::ease_plot(ui, field.value),
                Self::no_tool,
            );
        }
    }

    /// A [labelled](Self::labelled) line with the problems of its value.
    fn row(
        &mut self,
        ui: &mut Ui,
        field: &Field<'_>,
        input: impl FnOnce(&mut Self, &mut Ui),
        tool: Tool<'a>,
    ) {
        self.labelled(ui, field, input, tool);
        self.problems_at(ui, &field.pointer, true);
    }

    /// A label, an input that takes the width that is left, and a place for one tool.
    fn labelled(
        &mut self,
        ui: &mut Ui,
        field: &Field<'_>,
        input: impl FnOnce(&mut Self, &mut Ui),
        tool: Tool<'a>,
    ) {
        let line = ui.push_id((&field.pointer, &field.label), |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                let is_index = field.label.parse::<usize>().is_ok();
                let width =
                    if is_index { ROW } else { LABEL_WIDTH.min(0.37 * ui.available_width()) };
                let (rect, label) = ui.allocate_exact_size(vec2(width, ROW), egui::Sense::hover());
                let colour = if field.value.is_null() { theme::MUTED } else { theme::TEXT };
                widgets::clipped_text(
                    ui.painter(),
                    rect,
                    &field.label,
                    theme::regular(12.5),
                    colour,
                );
                if field.schema.keyword("description").is_string() {
                    label.on_hover_ui(|ui| {
                        ui.label(RichText::new(&field.label).font(theme::bold(13.0)));
                        ui.label(schema::hint(field.schema.keyword("description")));
                    });
                }
                let size = vec2((ui.available_width() - ROW - 4.0).max(ROW), ROW);
                ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
                    ui.set_width(size.x);
                    input(self, ui);
                });
                tool(self, ui, field);
            })
        });
        if self.revealed == Some(&field.pointer) {
            line.response.scroll_to_me(Some(Align::Center));
        }
    }

    /// The tool that changes a field's type or kind, or else the one that clears it.
    fn options_button(&mut self, ui: &mut Ui, field: &Field<'_>) {
        let mut forms = schema::alternatives(field.schema);
        forms.dedup_by_key(|form| schema::label_of(form));
        let is_choice = forms.iter().all(inputs::is_choice);
        if field.form().is_some() && (forms.len() == 1 || is_choice) {
            return self.clear_button(ui, field);
        }
        let button =
            widgets::tool(ui, Icon::Ellipsis, &format!("{}: change type", field.name), false);
        widgets::menu(&button, |ui| {
            if schema::is_node(field.schema) {
                return self.node_kinds(ui, field);
            }
            for form in &forms {
                if ui
                    .selectable_label(
                        field.schema.form_of(field.value).as_ref() == Some(form),
                        schema::label_of(form),
                    )
                    .clicked()
                {
                    self.set(field, schema::blank(form));
                }
            }
            if field.is_optional && ui.button("Leave out").clicked() {
                self.changes.push(Change::Remove(field.pointer.clone()));
            }
        });
    }

    fn no_tool(&mut self, _: &mut Ui, _: &Field<'_>) {}

    fn clear_button(&mut self, ui: &mut Ui, field: &Field<'_>) {
        if field.is_optional
            && !field.value.is_null()
            && widgets::tool(ui, Icon::X, &format!("{}: leave out", field.name), false).clicked()
        {
            self.changes.push(Change::Remove(field.pointer.clone()));
        }
    }

    /// The items of a menu that turns a node into another kind.
    fn node_kinds(&mut self, ui: &mut Ui, node: &Field<'_>) {
        let tag = node.value[TAG].as_str().unwrap_or("clip");
        if let Some(kind) = super::graphs::kind_menu(ui).filter(|kind| kind.tag() != Some(tag)) {
            // Among a tree's nodes a plain name is a clip, but as an input it could be the node itself.
            let own_clip = node.value.as_str().filter(|_| node.pointer.parent().last() == "nodes");
            self.set(
                node,
                nodes::convert(&own_clip.map_or(node.value.clone(), nodes::clip), &kind),
            );
        }
        if node.value.is_string() {
            ui.separator();
            if ui.button("Clip, with options").clicked() {
                self.set(node, nodes::clip(json::text(node.value)));
            }
        }
    }

    fn set(&mut self, field: &Field<'_>, value: Value) {
        self.changes.push(Change::Set(field.pointer.clone(), value));
    }
}
