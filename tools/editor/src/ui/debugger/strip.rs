//! The recording as a strip to scrub along, with the watched instance's states and events.

use egui::{Align, Layout, Panel, Rect, RichText, Sense, Ui, pos2, vec2};

use super::{Debugger, seconds};
use crate::session::Session;
use crate::stage::{Stage, TICK_RATE};
use crate::ui::actions::Action;
use crate::ui::theme;
use crate::ui::time_axis::{RULER_HEIGHT, TimeAxis, diamond};
use crate::ui::widgets::{self, Icon};

const LANE: f32 = 22.0;
const LABELS: f32 = 96.0;
/// The most machines that get a lane.
const MAX_LANES: usize = 4;
/// The least time that the strip spans, in seconds.
const LEAST_SPAN: f64 = 10.0;

impl Debugger {
    pub fn strip(&mut self, ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
        let Some(stage) = &session.stage else { return };
        let lanes = stage.log().machines().len().min(MAX_LANES) + 1;
        let mut wanted = None;
        Panel::bottom("strip").frame(egui::Frame::new().fill(theme::CANVAS)).resizable(false).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                theme::bar().show(ui, |ui| {
                    ui.horizontal(|ui| wanted = transport(ui, stage, session.is_playing, actions))
                });
                let (rect, _) = ui.allocate_exact_size(
                    vec2(ui.available_width(), RULER_HEIGHT + LANE * lanes as f32 + 6.0),
                    Sense::hover(),
                );
                let [first, last] =
                    [stage.recorded().start(), stage.recorded().end()].map(|&tick| time_of(tick));
                let axis = TimeAxis::new(
                    rect.with_min_x(rect.left() + LABELS),
                    first,
                    last.max(first + LEAST_SPAN) + 0.005 * (last - first),
                );
                let on_ruler = axis.ruler(ui, "Recording ruler");
                let body = widgets::hotspot(
                    ui,
                    axis.lanes(),
                    ui.scope_id().with("lanes"),
                    Sense::click_and_drag(),
                    || "Recording".into(),
                );
                let pressed = on_ruler.or(body
                    .interact_pointer_pos()
                    .map(|pointer| axis.seconds(pointer.x).max(0.0)));
                wanted = wanted
                    .or(pressed.map(|seconds| (seconds * f64::from(TICK_RATE)).round() as u32));
                draw_lanes(ui, stage, &axis, rect.left(), lanes);
            },
        );
        if let Some(tick) = wanted {
            session.is_playing &= tick == u32::MAX;
            session.with_stage(|stage| stage.seek(tick));
        }
    }
}

fn time_of(tick: u32) -> f64 {
    f64::from(tick) / f64::from(TICK_RATE)
}

/// Returns a tick that the user has asked for.
fn transport(
    ui: &mut Ui,
    stage: &Stage,
    is_playing: bool,
    actions: &mut Vec<Action>,
) -> Option<u32> {
    let mut wanted = widgets::tool(ui, Icon::SkipBack, "To the start of the recording", false)
        .clicked()
        .then_some(0);
    let (icon, label) = if is_playing {
        (Icon::Pause, "Pause the recording")
    } else {
        (Icon::Play, "Play the recording")
    };
    let tools = [
        (Icon::StepBack, "Step back", Action::Step(-1)),
        (icon, label, Action::PlayOrPause),
        (Icon::StepForward, "Step on", Action::Step(1)),
    ];
    for (icon, label, action) in tools {
        if widgets::tool(ui, icon, label, false).clicked() {
            actions.push(action);
        }
    }
    if widgets::tool(ui, Icon::SkipForward, "To the present", false).clicked() {
        wanted = Some(u32::MAX);
    }
    let mut tick = stage.shown().tick;
    let field = ui
        .add(egui::DragValue::new(&mut tick).prefix("tick ").update_while_editing(false))
        .accessible_name("Tick");
    // The recording pauses for a number to be typed.
    if field.changed() || (field.has_focus() && is_playing) {
        wanted = Some(tick);
    }
    let (state, colour) =
        if stage.is_rewound() { ("Rewound", theme::ACCENT) } else { ("Live", theme::LIVE) };
    ui.label(RichText::new(widgets::captioned(Icon::Radio, state)).color(colour));
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let (length, megabytes) = (
            seconds(stage.recorded().end() - stage.recorded().start()),
            stage.recorded_bytes() as f64 / 1e6,
        );
        ui.label(
            RichText::new(format!("{length} recorded in {megabytes:.1} MB"))
                .small()
                .color(theme::FAINT),
        );
    });
    wanted
}

fn draw_lanes(ui: &Ui, stage: &Stage, axis: &TimeAxis, left: f32, lanes: usize) {
    let (painter, log, graph, slot) =
        (ui.painter_at(axis.rect), stage.log(), &stage.shown().graph, stage.watched().slot());
    let lane = |index: usize, label: &str| {
        let rect = Rect::from_min_size(
            axis.lanes().min + vec2(0.0, 3.0 + LANE * index as f32),
            vec2(axis.rect.width(), LANE),
        );
        widgets::clipped_text(
            ui.painter(),
            rect.with_min_x(left + 12.0).with_max_x(rect.left() - 4.0),
            label,
            theme::regular(12.0),
            theme::MUTED,
        );
        rect.shrink2(vec2(0.0, 1.5))
    };
    let names = Vec::from_iter(graph.states().map(|path| path.rsplit('/').next().unwrap_or(path)));
    for (machine, path) in log.machines().enumerate().take(lanes - 1) {
        let rect = lane(
            machine,
            path.rsplit('/').next().filter(|it| !it.is_empty()).unwrap_or(graph.id()),
        );
        for stay in log.stays(machine, slot, stage.recorded()) {
            let block = rect
                .with_min_x(axis.x(time_of(stay.ticks.start)))
                .with_max_x(axis.x(time_of(stay.ticks.end)));
            let hue = theme::HUES[stay.state % theme::HUES.len()];
            painter.rect_filled(
                block.with_max_x((block.right() - 1.0).max(block.left() + 1.0)),
                3,
                theme::wash(hue, 0.45),
            );
            widgets::clipped_text(
                &painter,
                block.shrink2(vec2(5.0, 0.0)),
                names[stay.state],
                theme::regular(11.0),
                theme::TEXT,
            );
        }
    }
    let (rect, pointer) = (lane(lanes - 1, "Events"), ui.input(|input| input.pointer.hover_pos()));
    let mut pointed = None;
    for event in log.events(slot) {
        let at = pos2(axis.x(time_of(event.tick)), rect.center().y);
        diamond(&painter, at, 4.5, theme::PINK);
        pointed = pointer.filter(|it| it.distance(at) < 6.0).map(|_| (at, event)).or(pointed);
    }
    axis.playhead(
        &painter,
        time_of(stage.shown().tick),
        if stage.is_rewound() { theme::ACCENT } else { theme::LIVE },
    );
    if let Some((at, event)) = pointed {
        let text = format!("{}: {}", event.name(graph), event.kind());
        widgets::tag(
            ui.painter(),
            at - vec2(0.0, 8.0),
            egui::Align2::CENTER_BOTTOM,
            &text,
            theme::PINK,
        );
    }
}
