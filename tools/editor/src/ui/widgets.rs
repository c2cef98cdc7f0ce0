//! Small controls that every panel uses. Each has a name for screen readers, which tests go by too.

use egui::PopupCloseBehavior;
use egui::containers::menu::{MenuConfig, SubMenuButton};
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Align2, Button, Color32, FontId, Id, Layout, Painter, Popup, Pos2, Rect, Response,
    RichText, Sense, TextEdit, Ui, WidgetInfo, vec2,
};
pub use lucide_icons::Icon;

use super::theme::{self, ROW};
use crate::bake::Problem;

/// An icon and some words.
pub fn captioned(icon: Icon, text: &str) -> String {
    format!("{}  {text}", icon.unicode())
}

/// A button with an icon and a label.
pub fn button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    ui.button(captioned(icon, label)).accessible_name(label)
}

/// The button that a panel or a dialog is for.
pub fn primary_button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    let text = RichText::new(captioned(icon, label)).color(Color32::WHITE);
    ui.add(Button::new(text).fill(theme::wash(theme::ACCENT, 0.62))).accessible_name(label)
}

/// A button that is only an icon, and is lit while `is_on`.
pub fn tool(ui: &mut Ui, icon: Icon, label: &str, is_on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ROW, ROW), Sense::click());
    response.widget_info(|| {
        WidgetInfo::selected(egui::accesskit::Role::Button, ui.is_enabled(), is_on, label)
    });
    let fill = if is_on { theme::wash(theme::ACCENT, 0.36) } else { theme::CONTROL };
    let is_lit = is_on || response.hovered() || response.has_focus();
    if is_lit {
        ui.painter().rect_filled(rect, 5, fill);
    }
    let colour = if is_lit { theme::TEXT } else { theme::MUTED };
    ui.painter().text(
        rect.center(),
        Align2::CENTER_CENTER,
        icon.unicode(),
        theme::regular(14.5),
        colour,
    );
    response.on_hover_text(label)
}

/// Shows a control that works only if `check` passes, and otherwise says why not.
pub fn if_allowed(
    ui: &mut Ui,
    check: Result<(), impl ToString>,
    control: impl FnOnce(&mut Ui) -> Response,
) -> Response {
    let response = ui.add_enabled_ui(check.is_ok(), control).inner;
    match check {
        Ok(()) => response,
        Err(reason) => response.on_disabled_hover_text(sentence(&reason.to_string())),
    }
}

/// A message of the bake's, begun with a capital. Backticks become quotes, as the font sets them
/// like accents.
pub fn sentence(text: &str) -> String {
    let mut letters = text.chars().map(|it| if it == '`' { '"' } else { it });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A menu that opens from a button.
pub fn menu(button: &Response, contents: impl FnOnce(&mut Ui)) {
    Popup::menu(button).show(contents);
}

/// An item of a menu that opens a list beside it. Returns what the list has picked.
pub fn submenu<T>(ui: &mut Ui, label: &str, list: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (button, shown) = SubMenuButton::new(label).config(config).ui(ui, list);
    button.accessible_name(label);
    let picked = shown?.inner?;
    Popup::close_all(ui.ctx());
    Some(picked)
}

/// The title of a part of a panel, with tools at its right.
pub fn heading(ui: &mut Ui, title: &str, tools: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.label(
            RichText::new(title.to_uppercase())
                .font(theme::bold(10.5))
                .color(theme::MUTED)
                .extra_letter_spacing(0.7),
        );
        ui.with_layout(Layout::right_to_left(Align::Center), tools);
    });
}

/// The title of an inspector: what is selected, and what kind of thing that is.
pub fn title(ui: &mut Ui, (icon, colour): (Icon, Color32), name: &str, kind: &str) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 42.0), Sense::hover());
    let (badge, painter) = (
        Rect::from_center_size(rect.left_center() + vec2(16.0, 0.0), vec2(32.0, 32.0)),
        ui.painter(),
    );
    painter.rect_filled(badge, 7, theme::wash(colour, 0.22));
    painter.text(
        badge.center(),
        Align2::CENTER_CENTER,
        icon.unicode(),
        theme::regular(17.0),
        colour,
    );
    let line = |y: f32| {
        Rect::from_x_y_ranges(badge.right() + 10.0..=rect.right(), rect.top() + y..=rect.top() + y)
    };
    clipped_text(painter, line(13.0), name, theme::bold(14.0), theme::TEXT);
    clipped_text(painter, line(31.0), kind, theme::regular(11.5), theme::MUTED);
}

/// One line of a list.
pub struct ListRow<'a> {
    pub icon: (Icon, Color32),
    pub text: &'a str,
    /// Shown at the right.
    pub note: (&'a str, Color32),
    pub indent: f32,
    pub is_selected: bool,
}

impl<'a> ListRow<'a> {
    pub fn new(icon: (Icon, Color32), text: &'a str, is_selected: bool) -> Self {
        Self { icon, text, note: ("", theme::FAINT), indent: 0.0, is_selected }
    }

    pub fn show(self, ui: &mut Ui, name: &str, sense: Sense) -> Response {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), sense);
        response.widget_info(|| {
            WidgetInfo::selected(egui::accesskit::Role::Button, true, self.is_selected, name)
        });
        let painter = ui.painter();
        if !ui.is_rect_visible(rect) {
            return response;
        }
        if self.is_selected || response.hovered() {
            painter.rect_filled(
                rect,
                5,
                if self.is_selected { theme::wash(theme::ACCENT, 0.3) } else { theme::CARD },
            );
        }
        let icon_at = rect.left_center() + vec2(13.0 + self.indent, 0.0);
        painter.text(
            icon_at,
            Align2::CENTER_CENTER,
            self.icon.0.unicode(),
            theme::regular(13.0),
            self.icon.1,
        );
        let note = painter.text(
            rect.right_center() - vec2(6.0, 0.0),
            Align2::RIGHT_CENTER,
            self.note.0,
            theme::regular(11.5),
            self.note.1,
        );
        let room = rect.with_min_x(icon_at.x + 14.0).with_max_x(note.left() - 4.0);
        clipped_text(painter, room, self.text, theme::regular(13.0), theme::TEXT);
        response
    }
}

/// Paints one line at the left of a rectangle, cut short to fit.
pub fn clipped_text(painter: &Painter, room: Rect, text: &str, font: FontId, colour: Color32) {
    if room.width() > font.size && !text.is_empty() {
        let mut job = LayoutJob::simple_singleline(text.to_owned(), font, colour);
        job.wrap = TextWrapping::truncate_at_width(room.width().floor());
        let galley = painter.layout_job(job);
        painter.galley(room.left_center() - vec2(0.0, galley.size().y / 2.0), galley, colour);
    }
}

/// Paints words on a dark pill, so that they can be read over anything.
pub fn tag(painter: &Painter, at: Pos2, anchor: Align2, text: &str, colour: Color32) -> Rect {
    let galley = painter.layout_no_wrap(text.to_owned(), theme::regular(11.0), colour);
    let rect = anchor.anchor_size(at, galley.size() + vec2(10.0, 3.0));
    painter.rect_filled(rect, 4, theme::WELL.gamma_multiply(0.88));
    painter.galley(rect.min + vec2(5.0, 1.5), galley, colour);
    rect
}

/// Makes a painted thing respond to the pointer, under a name.
pub fn hotspot(ui: &Ui, rect: Rect, id: Id, sense: Sense, name: impl Fn() -> String) -> Response {
    let response = ui.interact(rect, id, sense - Sense::FOCUSABLE);
    response.widget_info(|| WidgetInfo::labeled(egui::accesskit::Role::Button, true, name()));
    response
}

/// A box to type a search in.
pub fn search_box(ui: &mut Ui, text: &mut String, hint: &str) -> Response {
    let icon = RichText::new(Icon::Search.unicode()).color(theme::FAINT);
    let edit = TextEdit::singleline(text).prefix(icon).hint_text(hint.to_owned());
    ui.add(edit.margin(vec2(6.0, 3.0)).desired_width(ui.available_width())).accessible_name(hint)
}

/// Whether a name has every word of a search.
pub fn matches(name: &str, search: &str) -> bool {
    let name = name.to_lowercase();
    search.to_lowercase().split_whitespace().all(|word| name.contains(word))
}

/// Fills a panel that has nothing to show, and says what to do about that.
pub fn empty_state(
    ui: &mut Ui,
    icon: Icon,
    title: &str,
    advice: &str,
    actions: impl FnOnce(&mut Ui),
) {
    ui.vertical_centered(|ui| {
        ui.add_space((ui.available_height() / 2.0 - 80.0).clamp(8.0, 220.0));
        ui.set_max_width(ui.available_width().min(380.0));
        ui.label(RichText::new(icon.unicode()).size(30.0).color(theme::FAINT));
        ui.label(RichText::new(title).font(theme::bold(14.0)));
        ui.label(RichText::new(advice).color(theme::MUTED));
        ui.add_space(6.0);
        actions(ui);
    });
}

/// Small words that explain something.
pub fn note(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).small().color(theme::MUTED)).wrap());
}

/// The icon and the colour of an error or a warning.
pub fn severity(is_error: bool) -> (Icon, Color32) {
    if is_error { (Icon::CircleX, theme::ERROR) } else { (Icon::TriangleAlert, theme::WARNING) }
}

/// Shows a problem beside what it is about.
pub fn problem(ui: &mut Ui, problem: &Problem) {
    let (icon, colour) = severity(problem.is_error);
    let text = RichText::new(captioned(icon, &sentence(&problem.cause))).small().color(colour);
    ui.add(egui::Label::new(text).wrap());
}
