//! A surface that pans and zooms. Shapes are placed by hand, and not scaled by a layer's transform, so
//! that text stays sharp and what is out of view costs nothing.

use std::collections::HashMap;

use egui::emath::TSTransform;
use egui::{
    Align2, FontId, Painter, PointerButton, Pos2, Rect, Response, Sense, Ui, Vec2, pos2, vec2,
};

use crate::json::Pointer;
use crate::ui::{theme, widgets};

const ZOOM: std::ops::RangeInclusive<f32> = 0.08..=2.0;
/// The distance between the dots of the background.
const GRID: f32 = 32.0;

/// What a canvas keeps from frame to frame.
#[derive(Default)]
pub struct CanvasView {
    /// From the canvas's units to points from its middle. `None` until the content is framed.
    transform: Option<TSTransform>,
    /// The positions that were made up for cards that the file does not place.
    pub automatic: HashMap<String, Pos2>,
    /// The key and the position of each card, as last drawn.
    pub positions: Vec<(String, Pos2)>,
    /// How far the selected cards have been dragged. The file is changed when they are let go.
    pub moved_by: Vec2,
    /// All that can be selected, as last drawn.
    pub parts: Vec<Pointer>,
    /// The range of a blend space's plot. It does not follow the points while one is dragged.
    pub plot: Option<Rect>,
    /// Where the pointer was when the background's menu was opened.
    pub menu_at: Pos2,
}

/// A canvas during one frame.
pub struct Canvas<'a> {
    pub view: &'a mut CanvasView,
    pub rect: Rect,
    pub painter: Painter,
    pub background: Response,
    /// From the canvas's units to the window's.
    to_window: TSTransform,
}

impl CanvasView {
    pub fn frame(&mut self) {
        (self.transform, self.plot) = (None, None);
    }

    /// Where a card was last drawn.
    pub fn position(&self, key: &str) -> Option<Pos2> {
        self.positions.iter().find(|(it, _)| it == key).map(|(_, at)| *at)
    }

    /// A place near the middle of the view that no card is at.
    pub fn free_place(&self) -> Pos2 {
        let middle = self.transform.map_or(Pos2::ZERO, |it| it.inverse() * Pos2::ZERO);
        let is_free = |at: &Pos2| {
            self.positions
                .iter()
                .all(|(_, it)| (it.x - at.x).abs() > 220.0 || (it.y - at.y).abs() > 96.0)
        };
        let offsets = (0..64).flat_map(|ring| {
            [vec2(1.0, 0.0), vec2(0.0, 0.5), vec2(0.0, -0.5)].map(|way| way * 64.0 * ring as f32)
        });
        offsets.map(|offset| middle + offset).find(is_free).unwrap_or(middle)
    }
}

impl<'a> Canvas<'a> {
    /// Takes the rest of a panel.
    pub fn new(ui: &mut Ui, view: &'a mut CanvasView) -> Self {
        let rect = ui.available_rect_before_wrap();
        ui.advance_cursor_after_rect(rect);
        ui.shrink_clip_rect(rect);
        let background = widgets::hotspot(
            ui,
            rect,
            ui.scope_id().with("canvas"),
            Sense::click_and_drag(),
            || "Canvas".into(),
        );
        Self {
            view,
            rect,
            painter: ui.painter_at(rect),
            background,
            to_window: TSTransform::IDENTITY,
        }
    }

    /// Follows the pointer's panning and zooming, and draws the background. At first, and when asked,
    /// it shows all of `bounds`.
    pub fn navigate(&mut self, ui: &Ui, bounds: Rect) {
        let fitted = (self.rect.size() / (bounds.size() + vec2(90.0, 80.0)))
            .min_elem()
            .clamp(*ZOOM.start(), 1.0);
        let is_panning = self.background.dragged() && !self.is_selecting(ui);
        let transform = self
            .view
            .transform
            .get_or_insert(TSTransform::new(-fitted * bounds.center().to_vec2(), fitted));
        if is_panning {
            transform.translation += self.background.drag_delta();
        } else if let Some(pointer) = ui
            .input(|input| input.pointer.hover_pos())
            .filter(|_| ui.rect_contains_pointer(self.rect))
        {
            let factor =
                ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 400.0).exp());
            let (zoom, from_middle) = (
                (transform.scaling * factor).clamp(*ZOOM.start(), *ZOOM.end()),
                pointer - self.rect.center(),
            );
            let translation =
                from_middle - (from_middle - transform.translation) * zoom / transform.scaling;
            *transform = TSTransform::new(translation, zoom);
        }
        self.to_window = TSTransform::from_translation(self.rect.center().to_vec2())
            * self.view.transform.unwrap_or_default();
        if let Some(pointer) =
            self.background.interact_pointer_pos().filter(|_| self.background.secondary_clicked())
        {
            self.view.menu_at = self.to_canvas(pointer);
        }
        self.draw_grid();
    }

    /// Whether the drag on the background is one that selects, and does not pan.
    pub fn is_selecting(&self, ui: &Ui) -> bool {
        self.background.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.alt)
    }

    pub fn zoom(&self) -> f32 {
        self.to_window.scaling
    }

    pub fn to_window(&self, rect: Rect) -> Rect {
        self.to_window * rect
    }

    pub fn to_canvas(&self, point: Pos2) -> Pos2 {
        self.to_window.inverse() * point
    }

    /// A font at this zoom, unless it would be too small to read. Sizes go in steps, so that zooming
    /// does not fill the glyph cache.
    pub fn font(&self, font: FontId) -> Option<FontId> {
        let size = (2.0 * font.size * self.zoom()).round() / 2.0;
        (size >= 5.5).then_some(FontId { size, ..font })
    }

    /// Writes a hint along the bottom.
    pub fn hint(&self, text: &str) {
        self.painter.text(
            self.rect.left_bottom() + vec2(12.0, -8.0),
            Align2::LEFT_BOTTOM,
            text,
            theme::regular(11.5),
            theme::FAINT,
        );
    }

    fn draw_grid(&self) {
        let step = GRID * self.zoom() * 2_f32.powf((0.75 / self.zoom()).log2().ceil().max(0.0));
        let offset = self.to_window.translation - self.rect.min.to_vec2();
        let first = self.rect.min + vec2(offset.x.rem_euclid(step), offset.y.rem_euclid(step));
        let (mut dots, counts) = (egui::Mesh::default(), (self.rect.size() / step).ceil());
        for (column, row) in (0..counts.x as u32)
            .flat_map(|column| (0..counts.y as u32).map(move |row| (column, row)))
        {
            let at = pos2(first.x + step * column as f32, first.y + step * row as f32).round();
            dots.add_colored_rect(
                Rect::from_min_size(at, Vec2::splat(1.5)),
                theme::LINE.gamma_multiply(0.8),
            );
        }
        self.painter.add(dots);
    }
}

/// How far a point is from a line through some others.
pub fn distance_to_line(line: &[Pos2], point: Pos2) -> f32 {
    let to_segment = |ends: &[Pos2]| {
        let along = ends[1] - ends[0];
        let share = (point - ends[0]).dot(along) / along.length_sq().max(1e-6);
        point.distance(ends[0] + along * share.clamp(0.0, 1.0))
    };
    line.windows(2).map(to_segment).fold(f32::INFINITY, f32::min)
}
