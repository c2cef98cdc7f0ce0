//! The icon and the colour of each kind of node, and the menu of those kinds.

use egui::{Color32, RichText, Ui};

use crate::graph::nodes;
use crate::json::schema::{self, Form};
use crate::ui::theme;
use crate::ui::widgets::Icon;

/// A kind that is not listed here gets a plain look.
pub fn look_of(kind: &str) -> (Icon, Color32) {
    match kind {
        "clip" => (Icon::Film, theme::BLUE),
        "machine" | "ordered" => (Icon::Workflow, theme::VIOLET),
        "transition" => (Icon::Shuffle, theme::VIOLET),
        "random" => (Icon::Dices, theme::VIOLET),
        "tree" => (Icon::Network, theme::GREEN),
        "blend" | "blend_space_1d" => (Icon::SlidersHorizontal, theme::TEAL),
        "blend_space_2d" => (Icon::Triangle, theme::TEAL),
        "blend2" | "blend3" => (Icon::Blend, theme::PINK),
        "add2" | "add3" => (Icon::Plus, theme::PINK),
        "sub2" => (Icon::Minus, theme::PINK),
        "one_shot" => (Icon::Zap, theme::ORANGE),
        "time_scale" => (Icon::Gauge, theme::GREEN),
        "match_speed" => (Icon::Footprints, theme::GREEN),
        "time_seek" => (Icon::Timer, theme::GREEN),
        _ => (Icon::Box, theme::MUTED),
    }
}

/// Lists every kind of node, and returns the one that is clicked.
pub fn kind_menu(ui: &mut Ui) -> Option<Form> {
    let mut picked = None;
    for kind in nodes::kinds() {
        let ((icon, colour), label) =
            (look_of(kind.tag().unwrap_or_default()), schema::label_of(&kind));
        let item = ui
            .button((RichText::new(icon.unicode()).color(colour), label.as_str()))
            .accessible_name(&label);
        if item
            .on_hover_text(kind.keywords("description").nth(2).map(schema::hint).unwrap_or(label))
            .clicked()
        {
            picked = Some(kind);
        }
    }
    picked
}
