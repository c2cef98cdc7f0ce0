//! Colours, fonts and spacing.

use std::sync::Arc;

use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Frame, Margin,
    Stroke, TextStyle, vec2,
};

/// Backgrounds, from the deepest to the most raised.
pub const WELL: Color32 = Color32::from_rgb(17, 19, 24);
pub const CANVAS: Color32 = Color32::from_rgb(21, 24, 30);
pub const PANEL: Color32 = Color32::from_rgb(29, 32, 40);
pub const CARD: Color32 = Color32::from_rgb(37, 41, 51);
pub const CONTROL: Color32 = Color32::from_rgb(47, 52, 64);
pub const LINE: Color32 = Color32::from_rgb(52, 58, 71);

pub const TEXT: Color32 = Color32::from_rgb(222, 226, 234);
pub const MUTED: Color32 = Color32::from_rgb(150, 158, 175);
pub const FAINT: Color32 = Color32::from_rgb(112, 120, 138);

/// What is selected.
pub const ACCENT: Color32 = Color32::from_rgb(98, 160, 255);
/// What is playing.
pub const LIVE: Color32 = Color32::from_rgb(255, 184, 77);
pub const GOOD: Color32 = Color32::from_rgb(96, 208, 150);
pub const WARNING: Color32 = Color32::from_rgb(236, 204, 96);
pub const ERROR: Color32 = Color32::from_rgb(255, 112, 112);

/// Colours that tell kinds of thing apart.
pub const BLUE: Color32 = Color32::from_rgb(104, 150, 226);
pub const TEAL: Color32 = Color32::from_rgb(72, 190, 184);
pub const GREEN: Color32 = Color32::from_rgb(128, 190, 110);
pub const VIOLET: Color32 = Color32::from_rgb(168, 134, 238);
pub const PINK: Color32 = Color32::from_rgb(226, 122, 176);
pub const ORANGE: Color32 = Color32::from_rgb(230, 144, 92);
pub const HUES: [Color32; 6] = [BLUE, TEAL, VIOLET, GREEN, PINK, ORANGE];

/// The height of a control.
pub const ROW: f32 = 24.0;

pub fn regular(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

/// A colour laid thinly over the canvas.
pub fn wash(colour: Color32, share: f32) -> Color32 {
    CANVAS.lerp_to_gamma(colour, share)
}

/// The frame of a side panel.
pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(12, 8))
}

/// The frame of a row of tools.
pub fn bar() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(10, 5))
}

/// The frame of one item of a list.
pub fn card() -> Frame {
    Frame::new().fill(CARD).corner_radius(6).inner_margin(Margin::symmetric(8, 5))
}

/// Gives a context the editor's look, from its next frame.
pub fn install(context: &Context) {
    context.set_fonts(fonts());
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        let sizes = [(TextStyle::Body, 13.0), (TextStyle::Button, 13.0), (TextStyle::Small, 11.5)];
        style.text_styles.extend(sizes.map(|(text, size)| (text, regular(size))));
        style.text_styles.insert(TextStyle::Heading, bold(15.0));
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;

        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 5.0), vec2(8.0, 3.0));
        (spacing.interact_size, spacing.tooltip_width) = (vec2(ROW, ROW), 340.0);
        (spacing.slider_rail_height, spacing.icon_width, spacing.icon_width_inner) =
            (4.0, 17.0, 9.0);

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, CARD, WELL);
        (visuals.window_stroke, visuals.weak_text_color) = (Stroke::new(1.0, LINE), Some(FAINT));
        (visuals.error_fg_color, visuals.warn_fg_color) = (ERROR, WARNING);
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (wash(ACCENT, 0.36), Stroke::new(1.0, Color32::WHITE));
        (visuals.slider_trailing_fill, visuals.handle_shape) =
            (true, egui::style::HandleShape::Circle);

        let widgets = &mut visuals.widgets;
        let (hovered, pressed) =
            (CONTROL.lerp_to_gamma(TEXT, 0.1), CONTROL.lerp_to_gamma(TEXT, 0.18));
        for (widget, fill) in [
            (&mut widgets.noninteractive, PANEL),
            (&mut widgets.inactive, CONTROL),
            (&mut widgets.hovered, hovered),
            (&mut widgets.active, pressed),
            (&mut widgets.open, hovered),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.expansion) = (fill, fill, 0.0);
            (widget.bg_stroke, widget.fg_stroke) = (Stroke::NONE, Stroke::new(1.2, TEXT));
            widget.corner_radius = CornerRadius::same(5);
        }
        // Checkboxes and sliders have no text to show where they are.
        widgets.inactive.bg_fill = hovered;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
    });
}

/// Noto Sans, then the icons, and then egui's own fonts for whatever those lack.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let own = [("regular", ttf_noto_sans::REGULAR), ("bold", ttf_noto_sans::BOLD)];
    fonts
        .font_data
        .extend(own.map(|(name, bytes)| (name.into(), Arc::new(FontData::from_static(bytes)))));
    // The icons are drawn to stand on the baseline, which leaves them high beside text.
    let lowered = egui::FontTweak { y_offset_factor: 0.12, ..Default::default() };
    fonts.font_data.insert(
        "icons".into(),
        Arc::new(FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES).tweak(lowered)),
    );
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (family, first) in [(regular(0.0).family, "regular"), (bold(0.0).family, "bold")] {
        fonts
            .families
            .insert(family, [vec![first.into(), "icons".into()], fallbacks.clone()].concat());
    }
    fonts
}
