//! A machine on the canvas: its states, and arrows for its transitions.

use egui::{Pos2, Rect, Response, Stroke, Ui};
use throng_bake::graph::{ANY, END, START};

use super::Board;
use super::arrows::{self, Arrow};
use super::canvas::{Canvas, CanvasView, distance_to_line};
use super::cards::{self, Card};
use crate::graph::{Machine, layout};
use crate::json::{self, Pointer};
use crate::stage::Command;
use crate::ui::actions::Action;
use crate::ui::widgets::{self, Icon};
use crate::ui::{menu_bar, picker, theme};

pub fn add_button(ui: &mut Ui, view: &CanvasView, board: &mut Board<'_>) {
    let button =
        widgets::button(ui, Icon::Plus, "Add state").on_hover_text("Pick the clip that it plays");
    if let Some(clip) = picker::from_button(&button, "", || board.clip_names()) {
        add_state(board, &clip, view.free_place());
    }
}

pub fn show(ui: &mut Ui, canvas: &mut Canvas<'_>, board: &mut Board<'_>) {
    let machine = machine_of(board);
    let mut cards = state_cards(board, &machine);
    let mut arrows = arrows::of(board, &machine, &cards);
    cards::place(ui, canvas, board, &mut cards, |cards| arrange(board, &machine, cards, &arrows));
    arrows::route(canvas, &cards, &mut arrows);

    let pointer = canvas.background.hover_pos();
    let distances = arrows
        .iter()
        .filter_map(|arrow| Some((arrow.transition?, distance_to_line(&arrow.line, pointer?))));
    let hovered =
        distances.filter(|it| it.1 < 6.0).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0);
    if canvas.background.clicked() {
        match hovered {
            Some(index) => board.select(ui, &machine.transition(index)),
            None => board.selected.clear(),
        }
    }
    let mut labels = Vec::new();
    for arrow in
        arrows.iter().filter(|it| Rect::from_points(&it.line).expand(8.0).intersects(canvas.rect))
    {
        let (colour, is_labelled) =
            arrows::show(ui, canvas, board, &machine, &cards, arrow, hovered);
        labels.extend(is_labelled.then_some((arrow, colour)));
    }
    for index in 0..cards.len() {
        if let Some(response) = cards::show(ui, canvas, board, &cards, index, "State") {
            response.context_menu(|ui| state_menu(ui, board, &machine, &cards[index]));
            connector(ui, canvas, board, &machine, &cards, index, &response);
        }
    }
    arrows::draw_labels(canvas, board, &machine, &cards, labels);
    let is_alone = |arrow: &&Arrow| {
        arrow.transition.is_some_and(|it| *board.selected == [machine.transition(it)])
    };
    if let Some(arrow) = arrows.iter().find(is_alone) {
        end_handles(ui, canvas, board, &machine, &cards, arrow);
    }

    cards::select_by_box(ui, canvas, board, &cards);
    canvas.hint("Drag from a state's dot to make a transition  ·  Double-click a state to open it  ·  Right-click to add");
    canvas.background.context_menu(|ui| {
        if let Some(clip) = widgets::submenu(ui, "Add a state that plays", |ui| {
            picker::list(ui, "", &board.clip_names())
        }) {
            add_state(board, &clip, canvas.view.menu_at);
        }
        menu_bar::item(ui, "Paste", Action::Paste(None), board.actions);
        menu_bar::item(ui, "Select all", Action::SelectAll, board.actions);
    });
}

fn machine_of(board: &Board<'_>) -> Machine {
    Machine::new(&board.graph.outline.nodes[board.node].pointer, board.document())
}

fn add_state(board: &mut Board<'_>, clip: &str, at: Pos2) {
    let machine = machine_of(board);
    let added =
        board.session.edit_graph("Add state", |document| Ok(machine.add_state(document, clip, at)));
    *board.selected = Vec::from_iter(added);
}

fn connect(board: &mut Board<'_>, machine: &Machine, from: &str, to: &str) {
    let added =
        board.session.edit_graph("Add transition", |document| machine.connect(document, from, to));
    *board.selected = Vec::from_iter(added.flatten());
}

fn state_cards(board: &Board<'_>, machine: &Machine) -> Vec<Card> {
    let outline = &board.graph.outline;
    let built_in = machine.built_in_states().iter().map(|&name| {
        let (title, look) = match name {
            START => (name, (Icon::Play, theme::GOOD)),
            ANY => ("Any", (Icon::Asterisk, theme::TEAL)),
            _ => (name, (Icon::Square, theme::PINK)),
        };
        Card::built_in(&machine.pointer, name, title, look)
    });
    let is_playing = board.readout.of(board.node).is_some();
    let states = machine.state_names(board.document()).enumerate().map(|(index, name)| {
        let pointer = machine.state(index);
        let node = outline.at(&pointer).or_else(|| outline.at(&pointer.to("node")));
        let is_current =
            is_playing && node.is_some_and(|it| board.readout.is_current(&outline.nodes[it].path));
        Card { is_current, ..Card::of_node(board, name, pointer, node) }
    });
    built_in.chain(states).collect()
}

/// The routed states' own positions if all have one, as those from Godot do, or else by the arrows.
fn arrange(board: &Board<'_>, machine: &Machine, cards: &[Card], arrows: &[Arrow]) -> Vec<Pos2> {
    let value = machine.pointer.get(board.document());
    let given = [&value["start_position"], &value["start_position"], &value["end_position"]]
        .into_iter()
        .chain(machine.states(board.document()).iter().map(|it| &it["position"]));
    let given = given.map(|at| {
        json::pair(at).map(|[x, y]| Pos2::new(1.4 * x, y)).filter(|at| at.to_vec2().length() < 1e6)
    });
    match given.collect::<Option<Vec<_>>>().filter(|_| !machine.is_ordered) {
        Some(mut given) => {
            // Any state has no position, and goes above `Start`.
            given[1].y -= layout::STATE_CELL.y;
            given
        }
        None => layout::arrange_states(
            cards.len(),
            machine.built_in_states().len(),
            &Vec::from_iter(arrows.iter().map(|it| it.ends)),
        ),
    }
}

/// The card under the pointer.
fn card_under<'a>(ui: &Ui, canvas: &Canvas<'_>, cards: &'a [Card]) -> Option<&'a Card> {
    let pointer = canvas.to_canvas(ui.input(|input| input.pointer.latest_pos())?);
    cards.iter().rfind(|card| card.rect.contains(pointer))
}

/// Draws the arrow that a dot is dragging out. Returns the card that it has been dropped on.
fn follow_drag<'a>(
    ui: &Ui,
    canvas: &Canvas<'_>,
    cards: &'a [Card],
    dot: &Response,
    line: impl FnOnce(Pos2) -> [Pos2; 2],
) -> Option<&'a Card> {
    let under =
        (dot.dragged() || dot.drag_stopped()).then(|| card_under(ui, canvas, cards)).flatten();
    if let Some(pointer) = dot.interact_pointer_pos().filter(|_| dot.dragged()) {
        arrows::draw(canvas, &line(pointer), theme::ACCENT, 2.0);
        if let Some(card) = under {
            canvas.painter.rect_stroke(
                canvas.to_window(card.rect),
                8,
                Stroke::new(1.5, theme::ACCENT),
                egui::StrokeKind::Outside,
            );
        }
    }
    under.filter(|_| dot.drag_stopped())
}

/// The dot at a state's side, which a new transition is dragged from.
fn connector(
    ui: &Ui,
    canvas: &Canvas<'_>,
    board: &mut Board<'_>,
    machine: &Machine,
    cards: &[Card],
    index: usize,
    card_response: &Response,
) {
    let (card, id) = (&cards[index], card_response.id.with("dot"));
    let is_end = card.key == END && !machine.is_ordered;
    let is_near =
        ui.rect_contains_pointer(card_response.rect.expand(12.0)) || ui.ctx().is_being_dragged(id);
    if is_end || (canvas.zoom() < 0.5 && !is_near && ui.ctx().drag_stopped_id() != Some(id)) {
        return;
    }
    let at = card_response.rect.right_center();
    let dot =
        cards::dot(ui, canvas, at, id, if is_near { theme::TEXT } else { theme::FAINT }, || {
            format!("Connect from {}", card.title)
        });
    if let Some(target) = follow_drag(ui, canvas, cards, &dot, |pointer| [at, pointer])
        .filter(|it| it.key != card.key)
    {
        connect(board, machine, &card.key, &target.key);
    }
}

/// The dots at the ends of the selected transition, which drag it to other states.
fn end_handles(
    ui: &Ui,
    canvas: &Canvas<'_>,
    board: &mut Board<'_>,
    machine: &Machine,
    cards: &[Card],
    arrow: &Arrow,
) {
    let (ends, transition): (_, Pointer) =
        ([arrow.line[0], arrow.line[arrow.line.len() - 1]], board.selected[0].clone());
    for (end, name) in ["Transition source", "Transition destination"].into_iter().enumerate() {
        let dot =
            cards::dot(ui, canvas, ends[end], ui.scope_id().with(name), theme::ACCENT, || {
                name.into()
            });
        let line = |pointer| if end == 0 { [pointer, ends[1]] } else { [ends[0], pointer] };
        if let Some(card) = follow_drag(ui, canvas, cards, &dot, line) {
            board.session.edit_graph("Reconnect", |document| {
                machine.reconnect(document, &transition, end, &card.key)
            });
        }
    }
}

fn state_menu(ui: &mut Ui, board: &mut Board<'_>, machine: &Machine, card: &Card) {
    let names = Vec::from_iter(machine.state_names(board.document()).map(String::from));
    if let Some(to) = widgets::submenu(ui, "Add a transition to", |ui| picker::list(ui, "", &names))
    {
        connect(board, machine, &card.key, &to);
    }
    let Some(node) = card.node else { return };
    if ui.button("Start in this state").clicked() {
        board.session.edit_graph("Set initial state", |document| {
            machine.pointer.to("initial").set(document, card.key.as_str().into());
            Ok(())
        });
    }
    if ui
        .button("Go to this state now")
        .on_hover_text("By a route if there is one, or else at once")
        .clicked()
    {
        board.session.command(Command::Travel(board.graph.outline.nodes[node].path.clone()));
    }
    ui.separator();
    board.part_menu(ui, &card.pointer);
}
