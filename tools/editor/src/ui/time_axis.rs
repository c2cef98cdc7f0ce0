//! A ruler, and the zoom and scroll of whatever is laid out in time beneath it.

use egui::{Align2, Color32, Painter, Rangef, Rect, Sense, Shape, Stroke, Ui, pos2};

use super::{theme, widgets};

pub const RULER_HEIGHT: f32 = 24.0;

/// The stretch of time that is in view, in seconds.
#[derive(Default)]
pub struct TimeView(Option<(f64, f64)>);

/// Converts between seconds and x, over one area.
#[derive(Clone, Copy)]
pub struct TimeAxis {
    pub rect: Rect,
    start: f64,
    end: f64,
}

impl TimeView {
    /// Has the next frame show everything.
    pub fn reset(&mut self) {
        self.0 = None;
    }

    /// The axis for this frame, after any zooming or panning over `rect`. At first it shows
    /// `length`, and a little more.
    pub fn axis(&mut self, ui: &Ui, rect: Rect, length: f64) -> TimeAxis {
        let (start, end) = self.0.get_or_insert((-0.02 * length, 1.08 * length));
        if let Some(pointer) =
            ui.input(|input| input.pointer.hover_pos()).filter(|_| ui.rect_contains_pointer(rect))
        {
            let (scroll, pinch, drag) = ui.input(|input| {
                (
                    input.smooth_scroll_delta.x,
                    input.zoom_delta(),
                    if input.pointer.middle_down() { input.pointer.delta().x } else { 0.0 },
                )
            });
            let (span, share) =
                (*end - *start, f64::from((pointer.x - rect.left()) / rect.width()));
            let zoomed = (span / f64::from(pinch)).clamp(0.05, 4000.0);
            let panned =
                *start + (span - zoomed) * share - f64::from((scroll + drag) / rect.width()) * span;
            *start = panned.max(-0.02 * zoomed);
            *end = *start + zoomed;
        }
        TimeAxis::new(rect, *start, *end)
    }
}

impl TimeAxis {
    pub fn new(rect: Rect, start: f64, end: f64) -> Self {
        Self { rect, start, end: end.max(start + 1e-3) }
    }

    pub fn x(&self, seconds: f64) -> f32 {
        // Far outside the view, exact places do not matter, and would be slow to draw.
        let share = ((seconds - self.start) / (self.end - self.start)).clamp(-1.0, 2.0);
        self.rect.left() + share as f32 * self.rect.width()
    }

    pub fn seconds(&self, x: f32) -> f64 {
        self.start + self.duration(x - self.rect.left())
    }

    /// The time that a width stands for.
    pub fn duration(&self, width: f32) -> f64 {
        f64::from(width / self.rect.width().max(1.0)) * (self.end - self.start)
    }

    /// Draws the ruler along the top, and its lines down the whole area. Returns the time that the
    /// pointer is pressed on it at.
    pub fn ruler(&self, ui: &Ui, name: &str) -> Option<f64> {
        let (ruler, painter) =
            (self.rect.with_max_y(self.rect.top() + RULER_HEIGHT), ui.painter_at(self.rect));
        painter.rect_filled(ruler, 0, theme::WELL);
        let least = self.duration(64.0);
        let decade = 10_f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|it| it * decade)
            .into_iter()
            .find(|it| *it >= least)
            .unwrap_or(10.0 * decade);
        for mark in (self.start / step).floor().max(0.0) as u64..=(self.end / step) as u64 {
            let (seconds, x) = (mark as f64 * step, self.x(mark as f64 * step));
            painter.vline(
                x,
                ruler.bottom() - 8.0..=self.rect.bottom(),
                Stroke::new(1.0, theme::LINE.gamma_multiply(0.55)),
            );
            let text = format!("{} s", crate::json::number(seconds));
            painter.text(
                pos2(x + 4.0, ruler.center().y),
                Align2::LEFT_CENTER,
                text,
                theme::regular(10.5),
                theme::MUTED,
            );
        }
        let response =
            widgets::hotspot(ui, ruler, ui.scope_id().with(name), Sense::click_and_drag(), || {
                name.into()
            });
        let pressed =
            response.on_hover_cursor(egui::CursorIcon::ResizeHorizontal).interact_pointer_pos();
        pressed.map(|pointer| self.seconds(pointer.x).max(0.0))
    }

    /// The area under the ruler.
    pub fn lanes(&self) -> Rect {
        self.rect.with_min_y(self.rect.top() + RULER_HEIGHT)
    }

    /// Dims a stretch of the lanes.
    pub fn shade(&self, painter: &Painter, xs: Rangef) {
        painter.rect_filled(
            Rect::from_x_y_ranges(xs, self.lanes().y_range()),
            0,
            Color32::from_black_alpha(70),
        );
    }

    pub fn playhead(&self, painter: &Painter, seconds: f64, colour: Color32) {
        let (x, top) = (self.x(seconds), self.rect.top() + RULER_HEIGHT);
        painter.vline(x, top..=self.rect.bottom(), Stroke::new(1.5, colour));
        let head = [(-5.5, -13.0), (5.5, -13.0), (5.5, -6.0), (0.0, 0.0), (-5.5, -6.0)];
        painter.add(Shape::convex_polygon(
            head.map(|(dx, dy)| pos2(x + dx, top + dy)).into(),
            colour,
            Stroke::NONE,
        ));
    }
}

/// Paints a key.
pub fn diamond(painter: &Painter, centre: egui::Pos2, radius: f32, fill: Color32) {
    let corners = [(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)]
        .map(|it| centre + radius * egui::Vec2::from(it));
    painter.add(Shape::convex_polygon(corners.into(), fill, Stroke::new(1.0, theme::WELL)));
}
