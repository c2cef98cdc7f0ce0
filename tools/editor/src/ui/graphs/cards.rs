//! The boxes that stand for states and nodes: placing, drawing, selecting and moving them.

use egui::{
    Align2, Color32, PointerButton, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, vec2,
};

use super::canvas::Canvas;
use super::{Board, look_of};
use crate::graph::layout;
use crate::json::Pointer;
use crate::json::schema;
use crate::ui::theme;
use crate::ui::widgets::{self, Icon};

/// The size of a card that has no inputs, and of one that only has a word.
pub const CARD: Vec2 = vec2(176.0, 52.0);
pub const PILL: Vec2 = vec2(96.0, 32.0);
/// Cards are moved in steps of this.
const SNAP: f32 = 8.0;

pub struct Card {
    /// What its position is stored under.
    pub key: String,
    /// What selecting it selects.
    pub pointer: Pointer,
    /// The node that it plays, if it is a state or a node.
    pub node: Option<usize>,
    pub title: String,
    pub detail: String,
    pub look: (Icon, Color32),
    /// Where it is, in the canvas's units. Until it is placed, only the size counts.
    pub rect: Rect,
    /// Whether it is the state that its machine is in.
    pub is_current: bool,
}

impl Card {
    /// A card for a state or a node.
    pub fn of_node(board: &Board<'_>, key: &str, pointer: Pointer, node: Option<usize>) -> Self {
        let nodes = &board.graph.outline.nodes;
        let played = node.map(|node| &nodes[nodes[node].target.unwrap_or(node)]);
        let detail = played.map_or("Plays nothing".into(), |it| match it.clip.as_deref() {
            Some("") => "No clip".into(),
            Some(clip) => clip.to_owned(),
            None => schema::label(it.kind),
        });
        let (look, rect) =
            (look_of(played.map_or("", |it| it.kind)), Rect::from_min_size(Pos2::ZERO, CARD));
        Self {
            key: key.into(),
            pointer,
            node,
            title: key.into(),
            detail,
            look,
            rect,
            is_current: false,
        }
    }

    /// A card for something that is not written in the file, such as `Start`.
    pub fn built_in(container: &Pointer, key: &str, title: &str, look: (Icon, Color32)) -> Self {
        let (pointer, rect) =
            (container.to(layout::FIELD).to(key), Rect::from_min_size(Pos2::ZERO, PILL));
        Self {
            key: key.into(),
            pointer,
            node: None,
            title: title.into(),
            detail: String::new(),
            look,
            rect,
            is_current: false,
        }
    }

    /// The point that its position refers to: the middle of its header.
    fn anchor(&self) -> Pos2 {
        self.rect.center_top() + vec2(0.0, self.rect.height().min(CARD.y) / 2.0)
    }
}

/// Whether a selected part is a [built-in](Card::built_in) card.
pub fn is_built_in(pointer: &Pointer) -> bool {
    pointer.parent().last() == layout::FIELD
}

/// Puts each card where the file has it, or else where `arrange` says, and sets up the view.
pub fn place(
    ui: &Ui,
    canvas: &mut Canvas<'_>,
    board: &Board<'_>,
    cards: &mut [Card],
    arrange: impl FnOnce(&[Card]) -> Vec<Pos2>,
) {
    let (container, view) =
        (board.graph.outline.nodes[board.node].pointer.get(board.document()), &mut *canvas.view);
    let known = |card: &Card| {
        layout::stored(container, &card.key).or(view.automatic.get(&card.key).copied())
    };
    let mut positions = Vec::from_iter(cards.iter().map(known));
    if positions.contains(&None) {
        let (arranged, is_renamed) = (arrange(cards), view.positions.len() == cards.len());
        let is_all_new = positions.iter().flatten().count() <= 1;
        for index in 0..cards.len() {
            if positions[index].is_none() {
                // A card that is added later keeps clear of those that are placed.
                let is_clear = |at: &Pos2| {
                    positions.iter().flatten().all(|it| {
                        (it.x - at.x).abs() > CARD.x || (it.y - at.y).abs() > 1.5 * CARD.y
                    })
                };
                let mut lower =
                    (0..500).map(|step| arranged[index] + vec2(0.0, CARD.y * step as f32));
                let at = match is_renamed {
                    true => view.positions[index].1,
                    false => lower.find(|at| is_all_new || is_clear(at)).unwrap_or(arranged[index]),
                };
                positions[index] = Some(at);
                view.automatic.insert(cards[index].key.clone(), at);
            }
        }
    }
    if ui.ctx().dragged_id().or(ui.ctx().drag_stopped_id()).is_none() {
        view.moved_by = Vec2::ZERO;
    }
    for (card, at) in cards.iter_mut().zip(positions.into_iter().flatten()) {
        let is_moving = view.moved_by != Vec2::ZERO && board.selected.contains(&card.pointer);
        card.rect = card
            .rect
            .translate(at - card.anchor() + if is_moving { view.moved_by } else { Vec2::ZERO });
    }
    view.positions = cards.iter().map(|card| (card.key.clone(), card.anchor())).collect();
    view.parts = cards.iter().map(|card| card.pointer.clone()).collect();
    let bounds = cards.iter().map(|card| card.rect).reduce(Rect::union).unwrap_or(Rect::ZERO);
    canvas.navigate(ui, bounds);
}

/// Draws a card that is in view, and follows clicks and drags on it.
pub fn show(
    ui: &Ui,
    canvas: &mut Canvas<'_>,
    board: &mut Board<'_>,
    cards: &[Card],
    index: usize,
    noun: &str,
) -> Option<Response> {
    let (card, id) = (&cards[index], ui.scope_id().with(("card", index)));
    let rect = canvas.to_window(card.rect);
    if !canvas.rect.intersects(rect)
        && ui.ctx().dragged_id().or(ui.ctx().drag_stopped_id()) != Some(id)
    {
        return None;
    }
    let response = widgets::hotspot(ui, rect, id, Sense::click_and_drag(), || {
        format!("{noun} {}", card.title)
    });
    if response.double_clicked() {
        board.opened = card.node.filter(|&node| {
            super::has_canvas(
                &board.graph.outline,
                board.graph.outline.nodes[node].target.unwrap_or(node),
            )
        });
    } else if response.clicked()
        || (response.drag_started() && !board.selected.contains(&card.pointer))
    {
        board.select(ui, &card.pointer);
    }
    if let Some(drag) =
        response.total_drag_delta().filter(|_| response.dragged_by(PointerButton::Primary))
    {
        canvas.view.moved_by = (drag / canvas.zoom() / SNAP).round() * SNAP;
    } else if response.drag_stopped() && canvas.view.moved_by != Vec2::ZERO {
        store_positions(board, cards);
    }
    draw(canvas, board, card, response.hovered());
    Some(response)
}

/// Selects with a box that is dragged over the background.
pub fn select_by_box(ui: &Ui, canvas: &Canvas<'_>, board: &mut Board<'_>, cards: &[Card]) {
    let corners = ui.input(|input| input.pointer.press_origin().zip(input.pointer.latest_pos()));
    let Some(area) =
        corners.filter(|_| canvas.is_selecting(ui)).map(|(from, to)| Rect::from_two_pos(from, to))
    else {
        return;
    };
    canvas.painter.rect(
        area,
        2,
        theme::ACCENT.gamma_multiply(0.08),
        Stroke::new(1.0, theme::ACCENT),
        StrokeKind::Inside,
    );
    if !ui.input(|input| input.modifiers.shift) {
        board.selected.clear();
    }
    for card in cards.iter().filter(|card| canvas.to_window(card.rect).intersects(area)) {
        if !board.selected.contains(&card.pointer) {
            board.selected.push(card.pointer.clone());
        }
    }
}

/// A dot that a wire or a transition is dragged from.
pub fn dot(
    ui: &Ui,
    canvas: &Canvas<'_>,
    at: Pos2,
    id: egui::Id,
    colour: Color32,
    name: impl Fn() -> String,
) -> Response {
    let response = widgets::hotspot(
        ui,
        Rect::from_center_size(at, Vec2::splat(16.0 * canvas.zoom().min(1.0))),
        id,
        Sense::click_and_drag(),
        name,
    );
    let is_lit = response.hovered() || response.dragged();
    let (radius, colour) = if is_lit { (6.0, theme::ACCENT) } else { (4.5, colour) };
    canvas.painter.circle(
        at,
        radius * canvas.zoom().min(1.2),
        colour,
        Stroke::new(1.5, theme::CANVAS),
    );
    response.on_hover_cursor(egui::CursorIcon::Crosshair)
}

/// Every card's position is stored, so that those not moved stay where they are seen.
fn store_positions(board: &mut Board<'_>, cards: &[Card]) {
    let container = &board.graph.outline.nodes[board.node].pointer;
    // A plain name has nowhere to keep a layout.
    if container.get(board.document()).is_object() {
        board.session.edit_graph("Move", |document| {
            cards
                .iter()
                .for_each(|card| layout::store(document, container, &card.key, card.anchor()));
            Ok(())
        });
    }
}

fn draw(canvas: &Canvas<'_>, board: &Board<'_>, card: &Card, is_hovered: bool) {
    let (rect, zoom, painter) = (canvas.to_window(card.rect), canvas.zoom(), &canvas.painter);
    let (playing, (icon, colour)) = (card.node.and_then(|node| board.readout.of(node)), card.look);
    let is_pill = card.detail.is_empty();
    let radius = if is_pill { rect.height() / 2.0 } else { 8.0 * zoom };
    let base = if is_pill { theme::wash(colour, 0.2) } else { theme::CARD };
    let fill = base.lerp_to_gamma(theme::LIVE, 0.08 * playing.map_or(0.0, |it| it.weight));
    let edge = if card.is_current {
        Stroke::new(1.5, theme::LIVE)
    } else {
        Stroke::new(1.0, if is_hovered { theme::FAINT } else { theme::LINE })
    };
    painter.rect(rect, radius, fill, edge, StrokeKind::Inside);
    if board.selected.contains(&card.pointer) {
        painter.rect_stroke(
            rect.expand(2.0),
            radius + 2.0,
            Stroke::new(2.0, theme::ACCENT),
            StrokeKind::Outside,
        );
    }
    if let Some(playing) = playing {
        let bar = Rect::from_min_size(
            rect.min + zoom * vec2(10.0, CARD.y - 7.0),
            zoom * vec2((card.rect.width() - 20.0) * playing.progress.clamp(0.0, 1.0), 2.5),
        );
        painter.rect_filled(bar, 1, theme::LIVE.gamma_multiply(0.35 + 0.65 * playing.weight));
    }
    if let Some((icon, colour)) = board.severity(&card.pointer).map(widgets::severity) {
        painter.circle_filled(rect.right_top(), 9.0, theme::CANVAS);
        painter.text(
            rect.right_top(),
            Align2::CENTER_CENTER,
            icon.unicode(),
            theme::regular(14.0),
            colour,
        );
    }

    let Some(bold) = canvas.font(theme::bold(13.0)) else {
        painter.rect_filled(
            rect.shrink2(rect.size() * vec2(0.12, 0.4)),
            1,
            colour.gamma_multiply(0.6),
        );
        return;
    };
    if is_pill {
        painter.text(
            rect.center(),
            Align2::CENTER_CENTER,
            widgets::captioned(icon, &card.title),
            bold,
            colour,
        );
        return;
    }
    let line = |y: f32, right: f32| {
        Rect::from_x_y_ranges(
            rect.left() + 38.0 * zoom..=right,
            rect.top() + y * zoom..=rect.top() + y * zoom,
        )
    };
    painter.text(
        rect.min + zoom * vec2(20.0, 24.0),
        Align2::CENTER_CENTER,
        icon.unicode(),
        theme::regular(bold.size * 1.3),
        colour,
    );
    widgets::clipped_text(
        painter,
        line(16.0, rect.right() - 8.0 * zoom),
        &card.title,
        bold,
        theme::TEXT,
    );
    if let Some(small) = canvas.font(theme::regular(11.0)) {
        let weight = playing.map_or(String::new(), |it| format!("{:.0}%", 100.0 * it.weight));
        let weight = painter.text(
            rect.right_top() + zoom * vec2(-10.0, 33.0),
            Align2::RIGHT_CENTER,
            weight,
            small.clone(),
            theme::LIVE,
        );
        widgets::clipped_text(
            painter,
            line(33.0, weight.left() - 2.0),
            &card.detail,
            small,
            theme::MUTED,
        );
    }
}
