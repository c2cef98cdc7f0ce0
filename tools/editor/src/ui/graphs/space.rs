//! A blend space on the canvas: its points and triangles, and the position among them.

use egui::emath::RectTransform;
use egui::{Align2, PointerButton, Pos2, Rect, Sense, Shape, Stroke, Ui, Vec2, pos2, vec2};

use super::Board;
use super::canvas::Canvas;
use crate::graph::space::{Coordinate, Space};
use crate::json::{self, Pointer, schema};
use crate::stage::Setting;
use crate::ui::actions::Action;
use crate::ui::widgets::{self, Icon};
use crate::ui::{controls, menu_bar, picker, theme};

/// From a space's own coordinates to the window's, and the steps of its grid.
struct Plot {
    to_window: RectTransform,
    step: Vec2,
    is_plane: bool,
}

pub fn add_button(ui: &mut Ui, board: &mut Board<'_>) {
    let button =
        widgets::button(ui, Icon::Plus, "Add point").on_hover_text("Pick the clip that it plays");
    if let Some(clip) = picker::from_button(&button, "", || board.clip_names()) {
        let positions = space_of(board).positions();
        let furthest = positions.iter().map(|at| at[0]).reduce(f32::max);
        add_point(board, [furthest.map_or(0.0, |x| f64::from(x.floor()) + 1.0), 0.0], &clip);
    }
}

pub fn show(ui: &mut Ui, canvas: &mut Canvas<'_>, board: &mut Board<'_>) {
    let space = space_of(board);
    let positions = Vec::from_iter(space.positions().into_iter().map(Pos2::from));
    if ui.ctx().dragged_id().is_none() {
        canvas.view.plot = None;
    }
    let plot = Plot::new(
        *canvas.view.plot.get_or_insert_with(|| range_of(&positions)),
        canvas.rect,
        space.is_plane,
    );
    let coordinates = space.coordinates();
    plot.draw_axes(canvas, &coordinates);

    let places = Vec::from_iter(positions.iter().map(|&at| plot.to_window * at));
    let weights = Vec::from_iter((0..places.len()).map(|point| weight_of(board, &space, point)));
    for corners in space.triangles() {
        let is_lit =
            (0..weights.len()).filter(|&it| weights[it] > 0.0).all(|it| corners.contains(&it))
                && corners.iter().all(|&it| weights[it] > 0.0);
        let fill = if is_lit {
            theme::LIVE.gamma_multiply(0.14)
        } else {
            theme::TEAL.gamma_multiply(0.06)
        };
        canvas.painter.add(Shape::convex_polygon(
            corners.map(|it| places[it]).into(),
            fill,
            Stroke::NONE,
        ));
        for side in 0..3 {
            canvas.painter.line_segment(
                [side, (side + 1) % 3].map(|it| places[corners[it]]),
                Stroke::new(1.0, theme::wash(theme::TEAL, 0.45)),
            );
        }
    }
    if !space.is_plane && !places.is_empty() {
        canvas.painter.hline(
            Rect::from_points(&places).x_range(),
            places[0].y,
            Stroke::new(3.0, theme::wash(theme::TEAL, 0.55)),
        );
    }
    canvas.view.parts = (0..places.len()).map(|point| space.list().to(point)).collect();
    for (point, (&at, &weight)) in places.iter().zip(&weights).enumerate() {
        // On a line, neighbours' names take turns above and below.
        let is_above = space.is_plane
            || positions.iter().filter(|it| it.x < positions[point].x).count() % 2 == 0;
        show_point(ui, canvas, board, &plot, point, (at, weight, is_above));
    }
    show_position(canvas, board, &plot, &coordinates);

    canvas.hint("Drag anywhere to move the blend position  ·  Drag a point to place it  ·  Right-click to add");
    if let Some(pointer) =
        canvas.background.interact_pointer_pos().filter(|_| canvas.background.secondary_clicked())
    {
        canvas.view.menu_at = pointer;
    }
    canvas.background.context_menu(|ui| {
        if let Some(clip) = widgets::submenu(ui, "Add a point that plays", |ui| {
            picker::list(ui, "", &board.clip_names())
        }) {
            add_point(board, plot.snapped(canvas.view.menu_at), &clip);
        }
        menu_bar::item(ui, "Paste", Action::Paste(None), board.actions);
    });
}

fn space_of<'a>(board: &Board<'a>) -> Space<'a> {
    Space::new(&board.graph.outline.nodes[board.node], &board.graph.document)
}

fn add_point(board: &mut Board<'_>, at: [f64; 2], clip: &str) {
    let space = space_of(board);
    let added = board
        .session
        .edit_graph("Add point", |document| Ok(space.list().push(document, space.point(at, clip))));
    *board.selected = Vec::from_iter(added);
}

/// The node of a point, unless the space is an ordered state's, whose points are only clips.
fn node_of(board: &Board<'_>, point: &Pointer) -> Option<usize> {
    board.graph.outline.at(&point.to("node"))
}

fn weight_of(board: &Board<'_>, space: &Space<'_>, point: usize) -> f32 {
    match node_of(board, &space.list().to(point)) {
        Some(node) => board.readout.of(node).map_or(0.0, |playing| playing.weight),
        None => board.readout.clip_weight(board.node, json::text(&space.points()[point]["clip"])),
    }
}

/// A range that holds the points with a margin.
fn range_of(positions: &[Pos2]) -> Rect {
    let bounds = if positions.is_empty() { Rect::ZERO } else { Rect::from_points(positions) };
    let usual = Some(bounds.size().max_elem()).filter(|size| *size > 1e-6).unwrap_or(2.0);
    let side = |side: f32| if side > 1e-3 * usual { side } else { usual };
    Rect::from_center_size(
        bounds.center(),
        1.24 * vec2(side(bounds.width()), side(bounds.height())),
    )
}

impl Plot {
    fn new(range: Rect, canvas: Rect, is_plane: bool) -> Self {
        let room = Rect::from_min_max(canvas.min + vec2(56.0, 18.0), canvas.max - vec2(30.0, 52.0));
        let room = Rect::from_center_size(room.center(), room.size().max(Vec2::splat(10.0)));
        // The window's y runs down.
        let flipped = Rect::from_x_y_ranges(room.x_range(), room.bottom()..=room.top());
        let step = |range: f32, points: f32| {
            let least = range * 56.0 / points;
            let decade = 10_f32.powf(least.log10().floor());
            [1.0, 2.0, 5.0]
                .map(|it| it * decade)
                .into_iter()
                .find(|it| *it >= least)
                .unwrap_or(10.0 * decade)
        };
        let step = vec2(step(range.width(), room.width()), step(range.height(), room.height()));
        Self { to_window: RectTransform::from_to(range, flipped), step, is_plane }
    }

    /// The coordinates at a place in the window, to a tenth of the grid.
    fn snapped(&self, pointer: Pos2) -> [f64; 2] {
        let at = self.to_window.from().clamp(self.to_window.inverse() * pointer);
        [0, 1].map(|axis| {
            let unit = json::number(f64::from(self.step[axis]) / 10.0)
                .as_f64()
                .filter(|it| *it > 0.0)
                .unwrap_or(1e-6);
            (f64::from(at[axis]) / unit).round() * unit
        })
    }

    fn draw_axes(&self, canvas: &Canvas<'_>, coordinates: &[Coordinate; 2]) {
        let (range, painter) = (self.to_window.from(), &canvas.painter);
        let room = Rect::from_two_pos(self.to_window.to().min, self.to_window.to().max);
        let room = if self.is_plane {
            room
        } else {
            Rect::from_center_size(room.center(), vec2(room.width(), 150.0_f32.min(room.height())))
        };
        painter.rect_filled(room, 6, theme::WELL);
        for axis in 0..=usize::from(self.is_plane) {
            let first = (range.min[axis] / self.step[axis]).ceil();
            let marks = (0..60)
                .map(|it| (first + it as f32) * self.step[axis])
                .take_while(|it| *it <= range.max[axis]);
            for value in marks {
                let (at, text) =
                    (self.to_window * pos2(value, value), json::number(value.into()).to_string());
                let stroke = Stroke::new(
                    1.0,
                    theme::LINE.gamma_multiply(if value == 0.0 { 1.0 } else { 0.45 }),
                );
                let (line, label, anchor) = match axis {
                    0 => (
                        [pos2(at.x, room.top()), pos2(at.x, room.bottom())],
                        pos2(at.x, room.bottom() + 4.0),
                        Align2::CENTER_TOP,
                    ),
                    _ => (
                        [pos2(room.left(), at.y), pos2(room.right(), at.y)],
                        pos2(room.left() - 6.0, at.y),
                        Align2::RIGHT_CENTER,
                    ),
                };
                painter.line_segment(line, stroke);
                painter.text(label, anchor, text, theme::regular(10.5), theme::FAINT);
            }
            if let Coordinate::Parameter(name, part) = &coordinates[axis] {
                let name = name.rsplit('/').next().unwrap_or(name);
                let text = if coordinates[0].parameter() == coordinates[1].parameter() {
                    format!("{name}.{}", ["x", "y"][*part])
                } else {
                    name.into()
                };
                let (at, anchor) = [
                    (room.right_bottom() - vec2(8.0, 6.0), Align2::RIGHT_BOTTOM),
                    (room.left_top() + vec2(8.0, 6.0), Align2::LEFT_TOP),
                ][axis];
                painter.text(at, anchor, text, theme::regular(12.0), theme::MUTED);
            }
        }
    }
}

/// `look` is where the point is drawn, its weight, and whether its name goes above it.
fn show_point(
    ui: &Ui,
    canvas: &Canvas<'_>,
    board: &mut Board<'_>,
    plot: &Plot,
    point: usize,
    look: (Pos2, f32, bool),
) {
    let (space, (at, weight, is_above)) = (space_of(board), look);
    let (pointer, value) = (space.list().to(point), &space.points()[point]);
    let names = ["name", "clip", "node"]
        .map(|field| json::text(&value[field]))
        .into_iter()
        .chain([json::text(&value["node"]["clip"])]);
    let name = names.into_iter().find(|it| !it.is_empty()).map_or_else(
        || schema::label(value["node"]["type"].as_str().unwrap_or("no clip")),
        String::from,
    );
    let grip = Rect::from_center_size(at, Vec2::splat(20.0));
    let response = widgets::hotspot(
        ui,
        grip,
        ui.scope_id().with(("point", point)),
        Sense::click_and_drag(),
        || format!("Point {name}"),
    );
    if response.double_clicked() {
        board.opened =
            node_of(board, &pointer).filter(|&node| board.graph.outline.nodes[node].clip.is_none());
    } else if response.clicked() || response.drag_started() {
        board.select(ui, &pointer);
    }
    if let Some(to) =
        response.interact_pointer_pos().filter(|_| response.dragged_by(PointerButton::Primary))
    {
        board.session.edit_graph("Move point", |document| {
            pointer.to("at").set(document, space.at(plot.snapped(to)));
            Ok(())
        });
    }
    response.context_menu(|ui| board.part_menu(ui, &pointer));

    let painter = &canvas.painter;
    if weight > 0.0 {
        painter.circle_filled(at, 8.0 + 14.0 * weight.sqrt(), theme::LIVE.gamma_multiply(0.22));
    }
    let colour =
        board.severity(&pointer).map_or(theme::TEAL, |is_error| widgets::severity(is_error).1);
    painter.circle(
        at,
        if response.hovered() { 7.5 } else { 6.0 },
        colour,
        Stroke::new(1.5, theme::WELL),
    );
    if board.selected.contains(&pointer) {
        painter.circle_stroke(at, 10.0, Stroke::new(2.0, theme::ACCENT));
    }
    let (text, colour) = if weight > 0.0 {
        (format!("{name}  {:.0}%", 100.0 * weight), theme::LIVE)
    } else {
        (name, theme::TEXT)
    };
    let (offset, anchor) =
        if is_above { (-13.0, Align2::CENTER_BOTTOM) } else { (13.0, Align2::CENTER_TOP) };
    widgets::tag(painter, at + vec2(0.0, offset), anchor, &text, colour);
}

/// Draws the blend's position, and sets its parameters from a press on the background.
fn show_position(
    canvas: &Canvas<'_>,
    board: &mut Board<'_>,
    plot: &Plot,
    coordinates: &[Coordinate; 2],
) {
    let background = &canvas.background;
    let is_pressed = background.dragged_by(PointerButton::Primary) || background.clicked();
    let wanted = background
        .interact_pointer_pos()
        .filter(|_| is_pressed)
        .map(|pointer| plot.to_window.inverse() * pointer);
    if background.clicked() {
        board.selected.clear();
    }
    let mut position = Pos2::ZERO;
    for (axis, coordinate) in coordinates.iter().enumerate() {
        let (name, part, stage) = match (coordinate, &board.session.stage) {
            (Coordinate::Constant(value), _) => {
                position[axis] = *value;
                continue;
            }
            (Coordinate::Parameter(name, part), Some(stage)) => (name, *part, stage),
            _ => return,
        };
        let Ok(mut setting) =
            Setting::read(&stage.shown().crowd, &stage.shown().graph, stage.watched(), name)
        else {
            return;
        };
        let number = match &mut setting {
            Setting::Float(number) => number,
            Setting::Vec2(vector) => &mut vector[part],
            _ => return,
        };
        *number = wanted.map_or(*number, |at| plot.to_window.from().clamp(at)[axis]);
        position[axis] = *number;
        if wanted.is_some() {
            let command = controls::lasting(stage, name, setting);
            board.session.command(command);
        }
    }
    let at = plot.to_window * plot.to_window.from().clamp(position);
    canvas.painter.circle_stroke(at, 7.0, Stroke::new(2.0, theme::LIVE));
    for way in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
        canvas
            .painter
            .line_segment([at + 7.0 * way, at + 13.0 * way], Stroke::new(2.0, theme::LIVE));
    }
}
