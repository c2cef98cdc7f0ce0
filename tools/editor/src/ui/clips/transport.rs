//! The bar over a clip: its playhead, snapping, and the preview of a cross-fade.

use egui::{Align, Button, DragValue, Layout, RichText, Ui};

use super::{ClipPanel, editor, timeline, transport};
use crate::clips::Transport;
use crate::session::Session;
use crate::ui::widgets::{self, Icon};
use crate::ui::{picker, theme};

/// What drags can snap to, in seconds.
const GRIDS: [(&str, Option<f64>); 7] = [
    ("Off", None),
    ("1/60 s", Some(1.0 / 60.0)),
    ("1/30 s", Some(1.0 / 30.0)),
    ("0.05 s", Some(0.05)),
    ("0.1 s", Some(0.1)),
    ("0.25 s", Some(0.25)),
    ("1 s", Some(1.0)),
];

impl ClipPanel {
    pub(super) fn transport_bar(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(clip) = &session.clip else { return };
        let (mut playhead, length, is_playing) =
            (clip.playhead(), clip.length(), clip.is_playing());
        theme::bar().show(ui, |ui| {
            ui.horizontal(|ui| {
                let play = if is_playing {
                    (Icon::Pause, "Pause clip", Transport::Pause)
                } else {
                    (Icon::Play, "Play clip", Transport::Play)
                };
                for (icon, label, order) in [
                    (Icon::SkipBack, "To the start", Transport::Scrub(0.0)),
                    play,
                    (Icon::SkipForward, "To the end", Transport::Scrub(length)),
                ] {
                    if widgets::tool(ui, icon, label, false).clicked() {
                        transport(session, order);
                    }
                }
                let drag = DragValue::new(&mut playhead)
                    .speed(0.01)
                    .range(0.0..=3600.0)
                    .clamp_existing_to_range(false);
                let drag = drag
                    .custom_formatter(|seconds, _| format!("{seconds:.3}"))
                    .update_while_editing(false);
                let field = ui.add_sized([62.0, theme::ROW], drag).accessible_name("Playhead");
                if field.has_focus() {
                    transport(session, Transport::Pause);
                }
                if field.changed() {
                    transport(session, Transport::Scrub(playhead));
                }
                ui.label(RichText::new(format!("of {length:.3} s")).color(theme::MUTED));

                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    if widgets::tool(ui, Icon::Maximize, "Frame the clip", false).clicked() {
                        self.frame();
                    }
                    self.grid_menu(ui);
                    self.fade_preview(ui, session);
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| warning(ui, session));
                });
            });
        });
    }

    fn grid_menu(&mut self, ui: &mut Ui) {
        let current =
            GRIDS.iter().find(|(_, grid)| *grid == self.grid).map_or("", |(label, _)| label);
        let button = ui
            .add(Button::new(widgets::captioned(Icon::Magnet, current)).frame_when_inactive(false));
        widgets::menu(
            &button.accessible_name("Snapping").on_hover_text("What drags snap to"),
            |ui| {
                for (label, grid) in GRIDS {
                    ui.selectable_value(&mut self.grid, grid, label);
                }
            },
        );
    }

    fn fade_preview(&mut self, ui: &mut Ui, session: &mut Session) {
        // Below zero stands for the clip's own fade.
        let mut seconds = self.fade.unwrap_or(-0.01);
        let text = |seconds: f64, _| {
            if seconds < 0.0 { "its own fade".into() } else { format!("{seconds:.2} s") }
        };
        let drag =
            DragValue::new(&mut seconds).speed(0.01).range(-0.01..=10.0).custom_formatter(text);
        ui.add(drag)
            .accessible_name("Fade time")
            .on_hover_text("How long the previewed fade takes");
        self.fade = Some(seconds).filter(|seconds| *seconds >= 0.0);

        let button = widgets::button(ui, Icon::Blend, "Fade into…")
            .on_hover_text("Plays on from the playhead into another clip");
        if let Some(clip) = picker::from_button(&button, "", || {
            session.baked.clip_names().into_iter().map(String::from).collect()
        }) {
            transport(session, Transport::FadeInto(&clip, self.fade));
        }
    }
}

/// Says if the timeline cannot be built, or if the playhead is past its end.
fn warning(ui: &mut Ui, session: &Session) {
    let fault = timeline(session).and_then(|timeline| timeline.fault.clone());
    let is_error = fault.is_some();
    let past_end = editor(session)
        .and_then(|editor| editor.warning())
        .map(|_| "Past the end, where the last pose holds".into());
    if let Some(text) = fault.or(past_end) {
        let (icon, colour) = widgets::severity(is_error);
        ui.add_space(8.0);
        ui.add(
            egui::Label::new(
                RichText::new(widgets::captioned(icon, &widgets::sentence(&text)))
                    .small()
                    .color(colour),
            )
            .truncate(),
        );
    }
}
