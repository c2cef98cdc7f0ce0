//! The controls for values that fit on one line.

use egui::{
    Align, Button, DragValue, Layout, Response, RichText, Sense, Stroke, TextEdit, Ui, vec2,
};
use serde::Deserialize;
use serde_json::Value;
use throng::Ease;

use super::{Change, Field, Fields};
use crate::json;
use crate::json::schema::{self, Form, NameKind, TAG};
use crate::ui::theme::{self, ROW};
use crate::ui::widgets::{self, Icon};
use crate::ui::{graphs, picker};

impl Fields<'_> {
    /// The control for a value of this form.
    pub(super) fn input(&mut self, ui: &mut Ui, field: &Field<'_>, form: &Form) {
        let default = schema::default_of(field.schema).unwrap_or_default();
        let shown = if field.value.is_null() { &default } else { field.value };
        match schema::type_of(form) {
            _ if is_choice(form) => self.choice(ui, field, form),
            "object" => {
                let tag = json::text(&field.value[TAG]);
                let text = widgets::captioned(graphs::look_of(tag).0, &schema::label(tag));
                let button = Button::new(text)
                    .right_text(Icon::ChevronRight.unicode().to_string())
                    .truncate();
                if ui
                    .add(button.min_size(ui.available_size()))
                    .accessible_name(&field.name)
                    .clicked()
                {
                    self.changes.push(Change::Open(field.pointer.clone()));
                }
            }
            "array" => self.tuple(ui, field, form),
            "string" => self.text(ui, field, form),
            "boolean" => {
                let mut flag = *shown == true;
                if ui.checkbox(&mut flag, "").accessible_name(&field.name).changed() {
                    self.set(field, flag.into());
                }
            }
            _ => self.number(ui, field, shown.as_f64()),
        }
    }

    /// A menu of words and variants.
    pub(super) fn choice(&mut self, ui: &mut Ui, field: &Field<'_>, current: &Form) {
        let is_known = !field.value.is_null() || schema::default_of(field.schema).is_some();
        let text = if is_known { schema::label_of(current) } else { "Not set".into() };
        widgets::menu(&dropdown(ui, &field.name, &text, field.value.is_null()), |ui| {
            for form in schema::alternatives(field.schema) {
                let item =
                    ui.selectable_label(is_known && form == *current, schema::label_of(&form));
                let hint =
                    form.keywords("description").last().map(schema::hint).unwrap_or_default();
                if item.on_hover_text(hint).clicked() && (field.value.is_null() || form != *current)
                {
                    self.set(field, with_content_of(field.value, &form));
                }
            }
        });
    }

    fn tuple(&mut self, ui: &mut Ui, field: &Field<'_>, form: &Form) {
        let count = form.count().unwrap_or(1) as usize;
        let whole = if field.value.is_null() { schema::blank(form) } else { field.value.clone() };
        let size = vec2((ui.available_width() + 4.0) / count as f32 - 4.0, ROW);
        let before = self.changes.len();
        for item in (0..count).filter_map(|index| field.part(form, &index.to_string())) {
            ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| match item
                .form()
            {
                Some(form) => self.input(ui, &item, &form),
                None => as_written(ui, item.value),
            });
        }
        if self.changes.len() > before && field.value.is_null() {
            self.changes.insert(before, Change::Set(field.pointer.clone(), whole));
        }
    }

    fn text(&mut self, ui: &mut Ui, field: &Field<'_>, form: &Form) {
        let current = json::text(field.value);
        let typed = match field.name_kind(form) {
            _ if schema::declares(form).is_some() => {
                let renamed = name_box(ui, &field.name, current);
                return self
                    .changes
                    .extend(renamed.map(|name| Change::Rename(field.pointer.clone(), name)));
            }
            Some(kind) if kind != NameKind::Expression => {
                let hint = if field.is_optional { "Not set" } else { "Choose…" };
                let picked = picker::field(ui, &field.name, current, hint, || {
                    self.names.of(kind, &field.pointer)
                });
                // Where a number will do as well as a name, one can be typed.
                let number = picked
                    .as_ref()
                    .and_then(|it| serde_json::from_str(it).ok())
                    .filter(Value::is_number);
                if let Some(number) = number.filter(|number| field.schema.form_of(number).is_some())
                {
                    return self.set(field, number);
                }
                picked
            }
            kind => {
                let mut text = current.to_owned();
                let hint = if kind.is_some() { "speed > 0.1 and grounded" } else { "" };
                let edit = text_box(ui, &mut text).hint_text(hint);
                ui.add(edit).accessible_name(&field.name).changed().then_some(text)
            }
        };
        match typed {
            Some(text) if text.is_empty() && field.is_optional => {
                self.changes.push(Change::Remove(field.pointer.clone()))
            }
            Some(text) => self.set(field, text.into()),
            None => {}
        }
    }

    /// `shown` is the value or else the default.
    fn number(&mut self, ui: &mut Ui, field: &Field<'_>, shown: Option<f64>) {
        let types = Vec::from_iter(schema::alternatives(field.schema).iter().map(schema::type_of));
        let is_whole = !types.contains(&"number");
        let mut number = shown.unwrap_or(0.0);
        let mut drag = DragValue::new(&mut number)
            .clamp_existing_to_range(false)
            .min_size(ui.available_size());
        drag = match is_whole {
            true => drag.speed(0.05).range(0.0..=f64::from(u32::MAX)).max_decimals(0),
            false => {
                drag.speed(0.01).custom_formatter(|number, _| json::number(number).to_string())
            }
        };
        if field.value.is_null() {
            ui.visuals_mut().override_text_color = Some(theme::FAINT);
            if shown.is_none() {
                drag = drag.custom_formatter(|_, _| "Not set".into());
            }
        }
        // A click on a field that has no default gives it a value, to type over.
        let response = ui.add(drag).accessible_name(&field.name);
        if (response.changed() || (shown.is_none() && response.clicked())) && number.is_finite() {
            // Where both are allowed, a whole number and a float are different types.
            let stays_float = types.contains(&"integer") && field.value.is_f64();
            let written = json::number(if is_whole { number.round() } else { number });
            self.set(field, if stays_float { written.as_f64().into() } else { written });
        }
    }
}

/// Whether a form is one of several words or variants.
pub(super) fn is_choice(form: &Form) -> bool {
    form.word().is_some() || schema::variant_field(form).is_some()
}

/// A blank of a variant, which keeps what the old variant held if that fits.
fn with_content_of(old: &Value, form: &Form) -> Value {
    let mut value = schema::blank(form);
    let content = old.as_object().and_then(|fields| fields.values().next());
    if let Some((field, content)) = schema::variant_field(form).zip(content) {
        let fitting = form.field(field).and_then(|schema| schema.form_of(content));
        let has_fields = |it: Form| {
            content.as_object().is_none_or(|fields| {
                fields.keys().all(|name| it.field(name).is_some_and(|it| !it.is_forbidden()))
            })
        };
        if fitting.is_some_and(has_fields) {
            value[field] = content.clone();
        }
    }
    value
}

/// A button that fills its row and opens a menu.
pub(super) fn dropdown(ui: &mut Ui, name: &str, text: &str, is_default: bool) -> Response {
    let text = RichText::new(text).color(if is_default { theme::MUTED } else { theme::TEXT });
    let arrow = RichText::new(Icon::ChevronDown.unicode()).color(theme::MUTED);
    ui.add(Button::new(text).right_text(arrow).truncate().min_size(vec2(ui.available_width(), ROW)))
        .accessible_name(name)
}

fn text_box<'a>(ui: &Ui, text: &'a mut String) -> TextEdit<'a> {
    TextEdit::singleline(text).margin(vec2(6.0, 3.0)).desired_width(ui.available_width())
}

/// A box for a name that others refer to. The new name is returned only when it is finished, since
/// on the way it could be another's.
pub(super) fn name_box(ui: &mut Ui, label: &str, current: &str) -> Option<String> {
    let id = ui.scope_id().with(label);
    let typed =
        ui.data_mut(|data| data.remove_temp::<(String, String)>(id)).filter(|it| it.0 == current);
    let mut text = typed.map_or_else(|| current.to_owned(), |it| it.1);
    let response = ui.add(text_box(ui, &mut text).id(id)).accessible_name(label);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, (current.to_owned(), text)));
        return None;
    }
    let is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
    Some(text).filter(|text| text != current && !is_cancelled)
}

/// Shows a value that no control suits.
pub(super) fn as_written(ui: &mut Ui, value: &Value) {
    ui.add(egui::Label::new(RichText::new(value.to_string()).color(theme::MUTED)).truncate());
}

/// Draws an ease's curve.
pub(super) fn ease_plot(ui: &mut Ui, value: &Value) {
    let Some(ease) = Ease::deserialize(value).ok().filter(|ease| ease.check().is_ok()) else {
        return;
    };
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 56.0), Sense::hover());
    let (painter, plot) = (ui.painter_at(rect), rect.shrink2(vec2(8.0, 12.0)));
    painter.rect_filled(rect, 5, theme::WELL);
    let point = |step: u32| {
        plot.lerp_inside([step as f32 / 60.0, 1.0 - ease.apply(f64::from(step) / 60.0) as f32])
    };
    painter.line((0..=60).map(point).collect(), Stroke::new(1.5, theme::ACCENT));
}
