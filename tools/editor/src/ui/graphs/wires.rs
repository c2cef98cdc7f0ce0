//! A tree on the canvas: its nodes, and the wires from each to the input that it feeds.

use egui::epaint::CubicBezierShape;
use egui::{Align2, Color32, Pos2, Rect, Stroke, Ui, pos2, vec2};
use serde_json::json;

use super::canvas::{Canvas, CanvasView};
use super::cards::{self, CARD, Card};
use super::{Board, kind_menu};
use crate::graph::{Outline, Shape, nodes, wiring};
use crate::json::Pointer;
use crate::json::schema::{self, Form};
use crate::ui::actions::Action;
use crate::ui::widgets::{self, Icon};
use crate::ui::{menu_bar, picker, theme};

const WIDTH: f32 = 208.0;
/// The height of each input's line on a card.
const INPUT: f32 = 21.0;
/// The gaps that an automatic layout leaves.
const GAP: egui::Vec2 = vec2(64.0, 22.0);

/// A place on a card that a wire can lead to.
struct Input {
    card: usize,
    /// Its place among the card's inputs.
    line: usize,
    pointer: Pointer,
    /// The node or the name that is written there. The output of a tree has none.
    slot: Option<usize>,
    /// The card that feeds it.
    source: Option<usize>,
}

/// The cards and their inputs. The first card is the output.
struct Diagram {
    cards: Vec<Card>,
    inputs: Vec<Input>,
}

pub fn add_button(ui: &mut Ui, view: &CanvasView, board: &mut Board<'_>) {
    widgets::menu(&widgets::button(ui, Icon::Plus, "Add node"), |ui| {
        if let Some(kind) = kind_menu(ui) {
            add_node(board, &kind, view.free_place());
        }
    });
}

pub fn show(ui: &mut Ui, canvas: &mut Canvas<'_>, board: &mut Board<'_>) {
    let mut diagram = Diagram::new(board);
    cards::place(ui, canvas, board, &mut diagram.cards, |cards| arrange(cards, &diagram.inputs));
    if canvas.background.clicked() {
        board.selected.clear();
    }
    for input in &diagram.inputs {
        let Some(source) = input.source else { continue };
        let weight = diagram.cards[source]
            .node
            .and_then(|node| board.readout.of(node))
            .map_or(0.0, |it| it.weight);
        let colour = theme::FAINT.lerp_to_gamma(theme::LIVE, weight.sqrt());
        draw_wire(
            canvas,
            [diagram.outlet(canvas, source), diagram.inlet(canvas, input)],
            Stroke::new(1.6 + weight, colour),
        );
    }
    for (index, card) in diagram.cards.iter().enumerate() {
        let Some(response) = cards::show(ui, canvas, board, &diagram.cards, index, "Node") else {
            continue;
        };
        for input in diagram.inputs.iter().filter(|input| input.card == index) {
            show_input(ui, canvas, board, &diagram, input);
        }
        if index > 0 {
            response.context_menu(|ui| board.part_menu(ui, &card.pointer));
            show_outlet(ui, canvas, board, &diagram, index);
        }
    }

    cards::select_by_box(ui, canvas, board, &diagram.cards);
    canvas.hint("Drag from a node's dot to an input  ·  Drag a wire off its input to unplug it  ·  Right-click to add");
    canvas.background.context_menu(|ui| {
        let at = canvas.view.menu_at;
        if let Some(clip) =
            widgets::submenu(ui, "Add a clip", |ui| picker::list(ui, "", &board.clip_names()))
        {
            add(board, &clip, json!(clip), at);
        }
        if let Some(kind) = widgets::submenu(ui, "Add a node", kind_menu) {
            add_node(board, &kind, at);
        }
        menu_bar::item(ui, "Paste", Action::Paste(None), board.actions);
    });
}

fn add_node(board: &mut Board<'_>, kind: &Form, at: Pos2) {
    add(board, &schema::label_of(kind), nodes::blank(kind), at);
}

fn add(board: &mut Board<'_>, name: &str, node: serde_json::Value, at: Pos2) {
    let container = &board.graph.outline.nodes[board.node].pointer;
    let added = board.session.edit_graph("Add node", |document| {
        Ok(wiring::add_node(document, container, name, node, at))
    });
    *board.selected = Vec::from_iter(added);
}

impl Diagram {
    fn new(board: &Board<'_>) -> Self {
        let (outline, container) = (&board.graph.outline, &board.graph.outline.nodes[board.node]);
        let output =
            Card::built_in(&container.pointer, "/output", "Output", (Icon::Flag, theme::GOOD));
        let is_tree = container.shape == Shape::Tree;
        let mut diagram = Self { cards: vec![output], inputs: Vec::new() };
        let pointer = container.pointer.to("output");
        diagram.inputs.push(Input { card: 0, line: 0, pointer, slot: None, source: None });

        let mut waiting = if is_tree { container.children.clone() } else { vec![board.node] };
        let mut next = 0;
        while let Some(&node) = waiting.get(next) {
            next += 1;
            let (info, slots) = (&outline.nodes[node], slots_of(outline, node));
            let key = info
                .path
                .strip_prefix(&container.path)
                .unwrap_or(&info.path)
                .trim_start_matches('/');
            let mut card = Card::of_node(board, key, info.pointer.clone(), Some(node));
            card.title =
                if info.name.is_empty() { board.graph.id().into() } else { info.name.clone() };
            let lines = if slots.is_empty() { 0.0 } else { slots.len() as f32 * INPUT + 6.0 };
            card.rect = Rect::from_min_size(Pos2::ZERO, vec2(WIDTH, CARD.y + lines));
            for (line, &slot) in slots.iter().enumerate() {
                let pointer = outline.nodes[slot].pointer.clone();
                waiting.extend(pointer.get(board.document()).is_object().then_some(slot));
                diagram.inputs.push(Input {
                    card: diagram.cards.len(),
                    line,
                    pointer,
                    slot: Some(slot),
                    source: None,
                });
            }
            diagram.cards.push(card);
        }

        let output = if is_tree {
            container
                .children
                .iter()
                .copied()
                .find(|&it| outline.nodes[it].feeds == Some(board.node))
        } else {
            Some(board.node)
        };
        for input in &mut diagram.inputs {
            let source =
                input.slot.map(|slot| outline.nodes[slot].target.unwrap_or(slot)).or(output);
            input.source = source
                .and_then(|node| waiting.iter().position(|&it| it == node))
                .map(|index| index + 1);
        }
        diagram
    }

    fn outlet(&self, canvas: &Canvas<'_>, card: usize) -> Pos2 {
        canvas.to_window(self.cards[card].rect).right_top()
            + vec2(0.0, CARD.y / 2.0 * canvas.zoom())
    }

    fn inlet(&self, canvas: &Canvas<'_>, input: &Input) -> Pos2 {
        let rect = canvas.to_window(self.cards[input.card].rect);
        let down = (CARD.y + (input.line as f32 + 0.5) * INPUT) * canvas.zoom();
        if input.card == 0 { rect.left_center() } else { rect.left_top() + vec2(0.0, down) }
    }
}

/// The inputs that a node's card shows. A machine or a tree shows only those that are wired, since
/// the rest are on its own canvas.
fn slots_of(outline: &Outline, node: usize) -> Vec<usize> {
    let info = &outline.nodes[node];
    let is_open = matches!(info.shape, Shape::Operator | Shape::Space);
    info.children
        .iter()
        .copied()
        .filter(|&child| is_open || outline.nodes[child].target.is_some())
        .collect()
}

/// Puts each card to the left of the one that it feeds. Cards that feed nothing go below.
fn arrange(cards: &[Card], inputs: &[Input]) -> Vec<Pos2> {
    /// Places a card and all that feeds it from `top` down, and returns where they end.
    fn stack(
        card: usize,
        column: f32,
        top: f32,
        cards: &[Card],
        inputs: &[Input],
        placed: &mut [Option<Pos2>],
    ) -> f32 {
        if placed[card].is_some() {
            return top;
        }
        placed[card] =
            Some(pos2(-column * (WIDTH + GAP.x) - if card == 0 { 56.0 } else { 0.0 }, top));
        let sources =
            inputs.iter().filter(|input| input.card == card).filter_map(|input| input.source);
        let end = sources
            .fold(top, |top, source| stack(source, column + 1.0, top, cards, inputs, placed));
        end.max(top + cards[card].rect.height() + GAP.y)
    }
    let mut placed = vec![None; cards.len()];
    let is_loose = |card: &usize| inputs.iter().all(|input| input.source != Some(*card));
    let order = (0..cards.len()).filter(is_loose).chain(0..cards.len());
    order.fold(0.0, |top, card| stack(card, card.min(1) as f32, top, cards, inputs, &mut placed));
    placed.into_iter().flatten().collect()
}

fn draw_wire(canvas: &Canvas<'_>, [from, to]: [Pos2; 2], stroke: Stroke) {
    let reach = vec2(((to.x - from.x).abs() / 2.0).max(30.0 * canvas.zoom()), 0.0);
    canvas.painter.add(CubicBezierShape::from_points_stroke(
        [from, from + reach, to - reach, to],
        false,
        Color32::TRANSPARENT,
        stroke,
    ));
}

fn show_input(
    ui: &Ui,
    canvas: &Canvas<'_>,
    board: &mut Board<'_>,
    diagram: &Diagram,
    input: &Input,
) {
    let (at, card, nodes) =
        (diagram.inlet(canvas, input), &diagram.cards[input.card], &board.graph.outline.nodes);
    let slot = input.slot.map(|slot| &nodes[slot]);
    let label = match input.pointer.parent().get(board.document()).get("at") {
        Some(position) => format!("At {position}").replace(['[', ']'], "").replace(',', ", "),
        None if input.pointer.last() == "node" => slot.map_or(String::new(), |it| it.name.clone()),
        None => schema::label(input.pointer.last()),
    };
    let clip = slot.filter(|_| input.source.is_none()).and_then(|it| it.clip.as_deref());
    let is_open = input.source.is_none() && clip.is_none_or(str::is_empty);
    let is_playing = input.slot.and_then(|slot| board.readout.of(slot)).is_some();
    if let Some(font) = canvas.font(theme::regular(11.5)).filter(|_| input.card > 0) {
        let name = canvas.painter.text(
            at + vec2(12.0 * canvas.zoom(), 0.0),
            Align2::LEFT_CENTER,
            &label,
            font.clone(),
            theme::TEXT,
        );
        let room = name
            .with_min_x(name.right() + 8.0 * canvas.zoom())
            .with_max_x(canvas.to_window(card.rect).right() - 6.0);
        widgets::clipped_text(
            &canvas.painter,
            room,
            clip.unwrap_or_default(),
            font,
            if is_playing { theme::LIVE } else { theme::BLUE },
        );
    }
    let colour = if is_open {
        theme::ERROR
    } else if input.source.is_some() {
        theme::MUTED
    } else {
        theme::BLUE
    };
    let id = ui.scope_id().with(("input", input.card, input.line));
    let dot = cards::dot(ui, canvas, at, id, colour, || format!("Input {label} of {}", card.title));

    let Some(pointer) = dot.interact_pointer_pos() else { return };
    if dot.dragged() {
        draw_wire(canvas, [pointer, at], Stroke::new(2.0, theme::ACCENT));
    } else if dot.drag_stopped() {
        let place = canvas.to_canvas(pointer);
        match diagram
            .cards
            .iter()
            .skip(1)
            .rposition(|card| card.rect.expand(10.0).contains(place))
            .map(|it| it + 1)
        {
            Some(source) if source != input.card => wire(board, diagram, source, input),
            None if input.source.is_some() && is_in_tree(board) => {
                let tree = &nodes[board.node].pointer;
                board.session.edit_graph("Unplug", |document| {
                    wiring::unplug(document, tree, &input.pointer, place);
                    Ok(())
                });
            }
            _ => {}
        }
    }
}

fn show_outlet(
    ui: &Ui,
    canvas: &Canvas<'_>,
    board: &mut Board<'_>,
    diagram: &Diagram,
    card: usize,
) {
    let (at, id) = (diagram.outlet(canvas, card), ui.scope_id().with(("outlet", card)));
    let dot = cards::dot(ui, canvas, at, id, theme::MUTED, || {
        format!("Pose of {}", diagram.cards[card].title)
    });
    let Some(pointer) = dot.interact_pointer_pos().filter(|_| dot.dragged() || dot.drag_stopped())
    else {
        return;
    };
    // An input's whole line takes a wire.
    let is_under = |input: &&Input| {
        let (inlet, right) = (
            diagram.inlet(canvas, input),
            canvas.to_window(diagram.cards[input.card].rect).right(),
        );
        (inlet.x - 14.0..right).contains(&pointer.x)
            && (inlet.y - pointer.y).abs() <= INPUT * canvas.zoom() / 2.0
    };
    match diagram.inputs.iter().find(is_under) {
        Some(input) if dot.drag_stopped() => wire(board, diagram, card, input),
        input => draw_wire(
            canvas,
            [at, input.map_or(pointer, |it| diagram.inlet(canvas, it))],
            Stroke::new(2.0, theme::ACCENT),
        ),
    }
}

fn is_in_tree(board: &Board<'_>) -> bool {
    board.graph.outline.nodes[board.node].shape == Shape::Tree
}

fn wire(board: &mut Board<'_>, diagram: &Diagram, source: usize, input: &Input) {
    if input.source != Some(source) {
        let spare_place = input.source.map_or(Pos2::ZERO, |old| diagram.cards[old].rect.center());
        let source = &diagram.cards[source].pointer;
        board.session.edit_graph("Connect", |document| {
            wiring::connect(document, source, &input.pointer, spare_place)
        });
    }
}
