//! A searchable list of names.

use egui::{
    Button, Key, Popup, PopupCloseBehavior, Response, RichText, ScrollArea, Sense, Ui, vec2,
};

use super::theme::{self, ROW};
use super::widgets::{self, Icon, ListRow};

const WIDTH: f32 = 260.0;

/// A field that shows a name, or else a `hint`, and opens the list. Returns the name that is picked.
pub fn field(
    ui: &mut Ui,
    label: &str,
    current: &str,
    hint: &str,
    names: impl FnOnce() -> Vec<String>,
) -> Option<String> {
    let text = if current.is_empty() {
        RichText::new(hint).color(theme::FAINT)
    } else {
        RichText::new(current)
    };
    let arrow = RichText::new(Icon::ChevronDown.unicode()).color(theme::MUTED);
    let button =
        Button::new(text).right_text(arrow).truncate().min_size(vec2(ui.available_width(), ROW));
    from_button(&ui.add(button).accessible_name(label), current, names)
}

/// Opens the list from any button.
pub fn from_button(
    button: &Response,
    current: &str,
    names: impl FnOnce() -> Vec<String>,
) -> Option<String> {
    let popup = Popup::from_toggle_button_response(button)
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    popup.width(WIDTH).show(|ui| list(ui, current, &names()))?.inner
}

/// The list itself, inside a popup or a menu. Enter picks the best match, and a name that is not
/// listed can be typed.
pub fn list(ui: &mut Ui, current: &str, names: &[String]) -> Option<String> {
    ui.set_width(WIDTH);
    let (id, pass) = (ui.scope_id().with("search"), ui.ctx().cumulative_pass_nr());
    // A search is forgotten once its list has been closed.
    let kept =
        ui.data(|data| data.get_temp::<(String, u64)>(id)).filter(|(_, seen)| seen + 1 >= pass);
    let mut search = kept.map(|(search, _)| search).unwrap_or_default();
    let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
    widgets::search_box(ui, &mut search, "Search").request_focus();
    ui.data_mut(|data| data.insert_temp(id, (search.clone(), pass)));

    let typed = search.trim();
    let mut shown = Vec::from_iter(
        names.iter().map(String::as_str).filter(|name| widgets::matches(name, typed)),
    );
    if !typed.is_empty() {
        shown.sort_by_key(|name| {
            (*name != typed, !name.to_lowercase().starts_with(&typed.to_lowercase()))
        });
    }
    let known = shown.len();
    shown.extend(Some(typed).filter(|typed| !typed.is_empty() && !shown.contains(typed)));
    if shown.is_empty() {
        widgets::note(ui, "There are none yet. Type a name.");
    }

    let mut picked = shown.first().copied().filter(|_| is_entered && !typed.is_empty());
    ui.spacing_mut().item_spacing.y = 0.0;
    let height = (shown.len() as f32 * ROW).min(300.0);
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show_rows(
        ui,
        ROW,
        shown.len(),
        |ui, rows| {
            for index in rows {
                let name = shown[index];
                let icon = match (index < known, name == current) {
                    (false, _) => (Icon::Plus, theme::MUTED),
                    (true, true) => (Icon::Check, theme::ACCENT),
                    (true, false) => (Icon::Check, egui::Color32::TRANSPARENT),
                };
                let is_best = index == 0 && !typed.is_empty();
                if ListRow::new(icon, name, is_best)
                    .show(ui, &format!("Pick {name}"), Sense::click())
                    .clicked()
                {
                    picked = Some(name);
                }
            }
        },
    );
    if picked.is_some() {
        ui.close();
    }
    picked.map(String::from)
}
