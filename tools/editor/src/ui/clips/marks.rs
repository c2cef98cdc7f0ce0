//! An imported clip in time: its trim, its feet, and a lane for each kind of mark.
//!
//! The ruler shows the time of the untrimmed clip, so that nothing shifts while the trim is dragged.

use egui::{
    Align2, Color32, CursorIcon, PointerButton, Rangef, Rect, Response, Sense, Stroke, StrokeKind,
    Ui, Vec2, pos2, vec2,
};
use serde_json::Value;
use throng_bake::model::{Clip, EventKind};

use super::{ClipPanel, Grab, Picked, contacts, edit_entry, transport};
use crate::clips::entry::{Entry, MarkKind};
use crate::clips::{OpenClip, Transport};
use crate::json::{self, schema};
use crate::session::Session;
use crate::ui::actions::Selection;
use crate::ui::theme;
use crate::ui::time_axis::{TimeAxis, diamond};
use crate::ui::widgets::{self, Icon};

const LANE: f32 = 40.0;
/// The width of the lanes' names.
const HEADERS: f32 = 132.0;
/// The least that a trim or a span can be left with, in seconds.
const SHORTEST: f64 = 0.01;

/// The open clip during one frame. Times are in seconds.
struct Strip {
    axis: TimeAxis,
    entry: Entry,
    /// Where the kept part starts and ends in the untrimmed clip, and how long that is.
    start: f64,
    end: f64,
    whole: f64,
}

pub fn look_of(kind: MarkKind) -> (Icon, Color32) {
    match kind {
        MarkKind::Call => (Icon::Diamond, theme::PINK),
        MarkKind::Span => (Icon::Brackets, theme::ORANGE),
        MarkKind::Sound => (Icon::Volume2, theme::GREEN),
        MarkKind::Marker => (Icon::Flag, theme::TEAL),
    }
}

impl ClipPanel {
    pub(super) fn marks(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(OpenClip::Imported(player)) = &session.clip else { return };
        let (rect, entry, playhead) = (
            ui.available_rect_before_wrap(),
            Entry::of(&player.name, &session.project),
            player.playhead,
        );
        self.picked = self.picked.filter(|it| matches!(*it, Picked::Mark(kind, index) if entry.value[kind.list()].get(index).is_some()));
        let ((start, end), length) = (entry.trim(), player.length);
        let whole = untrimmed_length(session, &entry).unwrap_or(0.0).max(end.unwrap_or(0.0));
        let whole = if entry.value["trim"].is_null() || whole <= start {
            start + player.length
        } else {
            whole
        };
        let axis = self.time.axis(ui, rect.with_min_x(rect.left() + HEADERS), whole.max(0.1));
        let strip = Strip { axis, start, end: end.unwrap_or(whole), whole, entry };

        if let Some(seconds) = axis.ruler(ui, "Ruler") {
            transport(session, Transport::Pause);
            transport(session, Transport::Scrub(seconds - start));
        }
        let painter = ui.painter_at(axis.rect);
        axis.shade(&painter, Rangef::new(axis.rect.left(), axis.x(strip.start)));
        axis.shade(&painter, Rangef::new(axis.x(strip.end), axis.rect.right()));
        ui.painter().rect_filled(rect.with_max_x(axis.rect.left()), 0, theme::PANEL);

        let lane = |index: usize| {
            Rect::from_min_size(
                axis.lanes().min + vec2(0.0, LANE * index as f32),
                vec2(axis.rect.width(), LANE),
            )
        };
        header(ui, lane(0), (Icon::Scissors, theme::BLUE), "Trim");
        self.trim(ui, session, &strip, lane(0));
        let mut first = 1;
        if let Some(OpenClip::Imported(player)) = &session.clip
            && let Some(gait) = player.gait().filter(|gait| gait.contacts().len() > 0)
        {
            header(ui, lane(first), (Icon::Footprints, contacts::colour_of(gait.slide())), "Feet");
            contacts::show(ui, &axis, lane(first), &gait, [start, start + length]);
            first += 1;
        }
        for (index, kind) in MarkKind::ALL.into_iter().enumerate() {
            let lane = lane(first + index);
            header(ui, lane, look_of(kind), &format!("{}s", schema::label(kind.noun())));
            let add = Rect::from_center_size(
                lane.left_center() - vec2(18.0, 0.0),
                Vec2::splat(theme::ROW),
            );
            let is_added = ui.scope_builder(egui::UiBuilder::new().max_rect(add), |ui| {
                widgets::tool(
                    ui,
                    Icon::Plus,
                    &format!("Add {} at the playhead", kind.noun()),
                    false,
                )
                .clicked()
            });
            let background =
                widgets::hotspot(ui, lane, ui.scope_id().with(kind.list()), Sense::click(), || {
                    format!("Lane of {}s", kind.noun())
                });
            let clicked = background.interact_pointer_pos().filter(|_| background.double_clicked());
            if let Some(time) =
                clicked.map(|it| axis.seconds(it.x) - start).or(is_added.inner.then_some(playhead))
            {
                self.add_mark(
                    session,
                    kind,
                    kind.new_mark((time * 1e3).round() / 1e3, length.min(strip.end - start)),
                );
            } else if background.clicked() {
                self.picked = None;
            }
            inherited_marks(ui, session, &strip, lane, kind);
            for (index, mark) in json::items(&strip.entry.value[kind.list()]).iter().enumerate() {
                self.mark(ui, session, &strip, lane, (kind, index), mark);
            }
        }
        axis.playhead(&painter, start + playhead, theme::LIVE);
    }

    pub(super) fn add_mark(&mut self, session: &mut Session, kind: MarkKind, mark: Value) {
        let added = edit_entry(session, &format!("Add {}", kind.noun()), |entry, document| {
            entry.pointer.to(kind.list()).push(document, mark)
        });
        self.picked =
            added.and_then(|pointer| pointer.index()).map(|index| Picked::Mark(kind, index));
    }

    fn trim(&mut self, ui: &Ui, session: &mut Session, strip: &Strip, lane: Rect) {
        let (axis, painter) = (&strip.axis, ui.painter_at(strip.axis.rect));
        let span = |from: f64, to: f64| {
            Rect::from_x_y_ranges(axis.x(from)..=axis.x(to), lane.y_range().shrink(6.0))
        };
        let kept = span(strip.start, strip.end);
        painter.rect_stroke(
            span(0.0, strip.whole),
            5,
            Stroke::new(1.0, theme::LINE),
            StrokeKind::Inside,
        );
        painter.rect(
            kept,
            5,
            theme::wash(theme::BLUE, 0.3),
            Stroke::new(1.0, theme::wash(theme::BLUE, 0.65)),
            StrokeKind::Inside,
        );
        widgets::clipped_text(
            &painter,
            kept.shrink2(vec2(16.0, 0.0)),
            json::text(&strip.entry.value["name"]),
            theme::regular(12.5),
            theme::TEXT,
        );
        for (field, x, limits) in [
            ("start", kept.left() + 4.0, [0.0, strip.end - SHORTEST]),
            ("end", kept.right() - 4.0, [strip.start + SHORTEST, strip.whole]),
        ] {
            let grip = Rect::from_center_size(pos2(x, kept.center().y), vec2(12.0, kept.height()));
            let response =
                widgets::hotspot(ui, grip, ui.scope_id().with(field), Sense::drag(), || {
                    format!("Drag the trim's {field}")
                });
            painter.rect_filled(
                grip.shrink2(vec2(4.0, 6.0)),
                2,
                if response.hovered() || response.dragged() { theme::TEXT } else { theme::BLUE },
            );
            if let Some(from) =
                self.grab(&response, Grab { start: strip.start, end: strip.end, lane: 0 })
            {
                let moved = axis.duration(response.total_drag_delta().unwrap_or_default().x);
                let latest = (limits[1] * 1e6).floor() / 1e6;
                let seconds = self
                    .snap(if field == "start" { from.start } else { from.end } + moved)
                    .min(latest)
                    .max(limits[0]);
                edit_entry(session, "Trim", |entry, document| {
                    entry.set_trim(document, field, seconds)
                });
            }
            response
                .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal)
                .on_hover_text("Drag to trim. It stops at the clip's own marks.");
        }
    }

    fn mark(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        strip: &Strip,
        lane: Rect,
        (kind, index): (MarkKind, usize),
        mark: &Value,
    ) {
        let mut times = kind.time_fields().iter().map(|field| mark[field].as_f64().unwrap_or(0.0));
        let grab = Grab {
            start: times.clone().next().unwrap_or(0.0),
            end: times.next_back().unwrap_or(0.0),
            lane: 0,
        };
        let (name, is_picked) =
            (json::text(&mark["name"]), self.picked == Some(Picked::Mark(kind, index)));
        let rect = draw_mark(
            ui,
            strip,
            lane,
            grab,
            name,
            if is_picked { theme::ACCENT } else { look_of(kind).1 },
        );
        let (id, label) = (
            ui.scope_id().with((kind.list(), index)),
            format!("{} {name}", schema::label(kind.noun())),
        );
        let response = widgets::hotspot(
            ui,
            rect.intersect(strip.axis.rect),
            id,
            Sense::click_and_drag(),
            || label.clone(),
        );
        if response.clicked() || response.secondary_clicked() || response.drag_started() {
            self.picked = Some(Picked::Mark(kind, index));
        }
        let (pointer, length) =
            (strip.entry.pointer.to(kind.list()).to(index), strip.end - strip.start);
        let moved = |response: &Response| {
            strip.axis.duration(response.total_drag_delta().unwrap_or_default().x)
        };
        if let Some(from) = self.grab(&response, grab) {
            let placed = kind.moved(mark, self.snap(from.start + moved(&response)), length);
            // The pose follows, to show what the mark is being put on.
            transport(session, Transport::Pause);
            transport(
                session,
                Transport::Scrub(placed[kind.time_fields()[0]].as_f64().unwrap_or(0.0)),
            );
            edit_entry(session, &format!("Move {}", kind.noun()), |_, document| {
                pointer.set(document, placed)
            });
        }
        response.context_menu(|ui| {
            if widgets::button(ui, Icon::Trash2, &format!("Delete {}", kind.noun())).clicked() {
                self.delete(session);
            }
        });
        if kind == MarkKind::Span {
            let edge = widgets::hotspot(
                ui,
                rect.with_min_x(rect.right() - 7.0),
                id.with("end"),
                Sense::drag(),
                || format!("End of {label}"),
            );
            if let Some(from) = self.grab(&edge, grab) {
                let end = self
                    .snap(from.end + moved(&edge))
                    .min(kind.latest(length))
                    .max(from.start + SHORTEST);
                edit_entry(session, "Resize span", |_, document| {
                    pointer.to("end").set(document, json::number(end))
                });
            }
            edge.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        }
    }

    /// While something is dragged, what it was when the drag began.
    fn grab(&mut self, response: &Response, now: Grab) -> Option<Grab> {
        if response.drag_started() {
            self.dragged = Some(now);
        }
        self.dragged.filter(|_| response.dragged_by(PointerButton::Primary))
    }
}

/// The length of the clip that an entry trims or copies.
fn untrimmed_length(session: &Session, entry: &Entry) -> Option<f64> {
    let length_in = |clips: &[Clip], name: &Value| {
        clips.iter().find(|clip| name == &clip.name).map(|it| it.length.as_secs_f64())
    };
    let renames = json::items(&session.project.value(&entry.file)["rename"]).iter().rev();
    let original = renames
        .fold(&entry.value["name"], |name, it| if it["to"] == *name { &it["from"] } else { name });
    let (sources, edited) = (
        &session.baked.sources.as_ref()?.imported.model.clips,
        &session.baked.imported.as_ref()?.model.clips,
    );
    length_in(edited, &entry.value["from"])
        .or(length_in(sources, &entry.value["from"]))
        .or(length_in(sources, original))
}

fn header(ui: &Ui, lane: Rect, (icon, colour): (Icon, Color32), name: &str) {
    let (left, painter) = (lane.left() - HEADERS, ui.painter());
    painter.hline(
        left..=lane.right(),
        lane.bottom(),
        Stroke::new(1.0, theme::LINE.gamma_multiply(0.45)),
    );
    painter.text(
        pos2(left + 20.0, lane.center().y),
        Align2::CENTER_CENTER,
        icon.unicode(),
        theme::regular(13.0),
        colour,
    );
    painter.text(
        pos2(left + 36.0, lane.center().y),
        Align2::LEFT_CENTER,
        name,
        theme::regular(12.5),
        theme::TEXT,
    );
}

/// Draws a mark, and returns the area that it can be grabbed by.
fn draw_mark(
    ui: &Ui,
    strip: &Strip,
    lane: Rect,
    Grab { start, end, .. }: Grab,
    name: &str,
    colour: Color32,
) -> Rect {
    let (painter, [left, right]) =
        (ui.painter_at(strip.axis.rect), [start, end].map(|it| strip.axis.x(strip.start + it)));
    if end > start {
        let rect = Rect::from_x_y_ranges(left..=right.max(left + 10.0), lane.y_range().shrink(8.0));
        painter.rect(
            rect,
            4,
            theme::wash(colour, 0.3),
            Stroke::new(1.0, colour),
            StrokeKind::Inside,
        );
        widgets::clipped_text(
            &painter,
            rect.shrink2(vec2(7.0, 0.0)),
            name,
            theme::regular(12.0),
            theme::TEXT,
        );
        return rect;
    }
    let at = pos2(left, lane.center().y);
    diamond(&painter, at, 7.0, colour);
    painter.text(at + vec2(12.0, 0.0), Align2::LEFT_CENTER, name, theme::regular(12.0), colour);
    Rect::from_center_size(at, Vec2::splat(18.0))
}

/// Draws faintly the marks that the clip has from elsewhere, as from the clip that it copies.
fn inherited_marks(ui: &Ui, session: &Session, strip: &Strip, lane: Rect, kind: MarkKind) {
    let clips =
        session.baked.imported.iter().filter(|_| session.is_baked()).flat_map(|it| &it.model.clips);
    let Some(clip) = clips.into_iter().find(|clip| strip.entry.value["name"] == clip.name) else {
        return;
    };
    let events = clip.events.iter().map(|event| match event.kind {
        EventKind::Span { end } => (MarkKind::Span, event.time, end, &event.name),
        EventKind::Audio(_) => (MarkKind::Sound, event.time, event.time, &event.name),
        _ => (MarkKind::Call, event.time, event.time, &event.name),
    });
    let markers = clip.markers.iter().map(|it| (MarkKind::Marker, it.time, it.time, &it.name));
    for (_, start, end, name) in events.chain(markers).filter(|it| it.0 == kind) {
        let [start, end] = [start, end].map(|time| time.as_secs_f64());
        let is_this = |own: &Value| {
            own["name"] == *name
                && own[kind.time_fields()[0]].as_f64().is_some_and(|it| (it - start).abs() < 1e-4)
        };
        if !json::items(&strip.entry.value[kind.list()]).iter().any(is_this) {
            draw_mark(ui, strip, lane, Grab { start, end, lane: 0 }, name, theme::FAINT);
        }
    }
}
