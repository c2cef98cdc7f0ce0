//! A machine on the canvas: its states, and arrows for its transitions.

use std::collections::HashMap;

use egui::{Align2, Color32, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, Vec2, vec2};
use throng_bake::graph::START;

use super::Board;
use super::canvas::{Canvas, CanvasView, distance_to_line};
use super::cards::{self, Card};
use crate::graph::{Machine, layout};
use crate::json::{self, Pointer};
use crate::stage::Command;
use crate::ui::actions::Action;
use crate::ui::widgets::{self, Icon};
use crate::ui::{menu_bar, picker, theme};

/// The cards for `Start`, and for `End` or any state, come before those of the states.
const BUILT_IN: usize = 2;
/// The distance between arrows that join the same two states.
const SPREAD: f32 = 13.0;
/// With more transitions than this, only those at the selection are labelled.
const MAX_LABELLED: usize = 8;

struct Arrow {
    /// The index of the transition. The arrow to the initial state has none.
    transition: Option<usize>,
    /// The cards that it joins.
    ends: [usize; 2],
    /// Its path in the window.
    line: Vec<Pos2>,
}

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
    let mut arrows = arrows(board, &machine, &cards);
    cards::place(ui, canvas, board, &mut cards, |cards| arrange(board, &machine, cards, &arrows));
    route(canvas, &cards, &mut arrows);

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
        let (colour, is_labelled) = show_arrow(ui, canvas, board, &machine, &cards, arrow, hovered);
        labels.extend(is_labelled.then_some((arrow, colour)));
    }
    for index in 0..cards.len() {
        if let Some(response) = cards::show(ui, canvas, board, &cards, index, "State") {
            response.context_menu(|ui| state_menu(ui, board, &machine, &cards[index]));
            connector(ui, canvas, board, &machine, &cards, index, &response);
        }
    }
    draw_labels(canvas, board, &machine, &cards, labels);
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
    let (outline, [start, other]) = (&board.graph.outline, machine.built_in_states());
    let (title, look) = if machine.is_ordered {
        ("Any", (Icon::Asterisk, theme::TEAL))
    } else {
        (other, (Icon::Square, theme::PINK))
    };
    let built_in = [
        Card::built_in(&machine.pointer, start, start, (Icon::Play, theme::GOOD)),
        Card::built_in(&machine.pointer, other, title, look),
    ];
    let is_playing = board.readout.of(board.node).is_some();
    let states = machine.state_names(board.document()).enumerate().map(|(index, name)| {
        let pointer = machine.state(index);
        let node = outline.at(&pointer).or_else(|| outline.at(&pointer.to("node")));
        let is_current =
            is_playing && node.is_some_and(|it| board.readout.is_current(&outline.nodes[it].path));
        Card { is_current, ..Card::of_node(board, name, pointer, node) }
    });
    built_in.into_iter().chain(states).collect()
}

/// The arrows, not yet routed. A transition that names no state has none.
fn arrows(board: &Board<'_>, machine: &Machine, cards: &[Card]) -> Vec<Arrow> {
    let by_name = HashMap::<_, _>::from_iter(
        cards.iter().enumerate().rev().map(|(index, card)| (card.key.as_str(), index)),
    );
    let initial = machine.initial(board.document()).map(|state| (None, [START, state]));
    let transitions = machine
        .transitions(board.document())
        .iter()
        .enumerate()
        .map(|(index, it)| (Some(index), machine.ends(it)));
    let arrow = |(transition, [from, to]): (Option<usize>, [&str; 2])| {
        Some(Arrow { transition, ends: [*by_name.get(from)?, *by_name.get(to)?], line: Vec::new() })
    };
    initial.into_iter().chain(transitions).filter_map(arrow).collect()
}

/// The routed states' own positions if all have one, as those from Godot do, or else by the arrows.
fn arrange(board: &Board<'_>, machine: &Machine, cards: &[Card], arrows: &[Arrow]) -> Vec<Pos2> {
    let value = machine.pointer.get(board.document());
    let given = [&value["start_position"], &value["end_position"]]
        .into_iter()
        .chain(machine.states(board.document()).iter().map(|it| &it["position"]));
    let given = given.map(|at| {
        json::pair(at).map(|[x, y]| Pos2::new(1.4 * x, y)).filter(|at| at.to_vec2().length() < 1e6)
    });
    given.collect::<Option<_>>().unwrap_or_else(|| {
        layout::arrange_states(cards.len(), &Vec::from_iter(arrows.iter().map(|it| it.ends)))
    })
}

/// Gives each arrow its line. Arrows keep to their own side, so those that go back do not overlap.
fn route(canvas: &Canvas<'_>, cards: &[Card], arrows: &mut [Arrow]) {
    let mut counts = HashMap::<[usize; 2], (usize, usize)>::new();
    arrows.iter().for_each(|arrow| counts.entry(arrow.ends).or_default().0 += 1);
    for arrow in arrows {
        let [from, to] = arrow.ends;
        let has_return = counts.contains_key(&[to, from]);
        let (total, earlier) = counts.entry(arrow.ends).or_default();
        let lane = *earlier as f32 + if has_return { 0.5 } else { (1.0 - *total as f32) / 2.0 };
        *earlier += 1;
        let [source, target] = arrow.ends.map(|end| canvas.to_window(cards[end].rect));
        arrow.line = if from == to {
            let (radius, centre) = (
                (14.0 + 8.0 * lane) * canvas.zoom(),
                source.center_top() - vec2(0.0, 5.0 * canvas.zoom()),
            );
            (0..=16)
                .map(|step| centre + radius * Vec2::angled(2.8 + 3.82 * step as f32 / 16.0))
                .collect()
        } else {
            let along = (target.center() - source.center()).normalized();
            let aside = -along.rot90() * lane * SPREAD * canvas.zoom();
            vec![leave(source, aside, along), leave(target, aside, -along)]
        };
    }
}

/// Where a ray from near the middle of a rectangle leaves it.
fn leave(rect: Rect, aside: Vec2, direction: Vec2) -> Pos2 {
    let (start, rect) = (rect.clamp(rect.center() + aside), rect.expand(3.0));
    let to_edge = |axis: usize| {
        (if direction[axis] > 0.0 { rect.max[axis] } else { rect.min[axis] } - start[axis])
            / direction[axis]
    };
    let distance =
        [0, 1].map(to_edge).into_iter().filter(|it| it.is_finite() && *it >= 0.0).reduce(f32::min);
    start + direction * distance.unwrap_or(0.0)
}

fn middle(line: &[Pos2]) -> Pos2 {
    line[(line.len() - 1) / 2].lerp(line[line.len() / 2], 0.5)
}

/// Draws an arrow. Returns its colour, and whether it is to have a label.
fn show_arrow(
    ui: &Ui,
    canvas: &Canvas<'_>,
    board: &mut Board<'_>,
    machine: &Machine,
    cards: &[Card],
    arrow: &Arrow,
    hovered: Option<usize>,
) -> (Color32, bool) {
    let [from, to] = arrow.ends.map(|end| &cards[end]);
    let Some(index) = arrow.transition else {
        draw_arrow(canvas, &arrow.line, theme::GOOD.gamma_multiply(0.7), 1.5);
        return (theme::GOOD, false);
    };
    let (pointer, grip) =
        (machine.transition(index), Rect::from_center_size(middle(&arrow.line), Vec2::splat(10.0)));
    let name = || format!("Transition {} to {}", from.title, to.title);
    let response =
        widgets::hotspot(ui, grip, ui.scope_id().with(("arrow", index)), Sense::click(), name);
    if response.clicked() {
        board.select(ui, &pointer);
    }
    response.context_menu(|ui| board.part_menu(ui, &pointer));

    let weight =
        |card: &Card| card.node.and_then(|node| board.readout.of(node)).map_or(0.0, |it| it.weight);
    let is_fading = to.is_current && !from.is_current && weight(from) > 0.0;
    let is_hovered = hovered == Some(index) || response.hovered();
    let is_near = [from, to].iter().any(|card| board.selected.contains(&card.pointer));
    let is_manual =
        !machine.is_ordered && machine.transitions(board.document())[index]["advance"] != "auto";
    let (colour, is_marked) = match board.severity(&pointer) {
        _ if board.selected.contains(&pointer) => (theme::ACCENT, true),
        Some(is_error) => (widgets::severity(is_error).1, true),
        None if is_fading => (theme::LIVE, true),
        None if is_hovered || is_near => (theme::TEXT, false),
        None if is_manual || cards.len() > 40 => (theme::FAINT.gamma_multiply(0.7), false),
        None => (theme::FAINT, false),
    };
    draw_arrow(canvas, &arrow.line, colour, if is_marked { 2.4 } else { 1.5 });
    if is_fading {
        let done = weight(to) / (weight(to) + weight(from));
        canvas.painter.circle_filled(
            arrow.line[0].lerp(arrow.line[arrow.line.len() - 1], done),
            5.0,
            theme::LIVE,
        );
    }
    let is_few = machine.transitions(board.document()).len() <= MAX_LABELLED;
    let colour =
        if colour == theme::FAINT || is_manual && !is_marked { theme::MUTED } else { colour };
    (
        colour,
        is_marked || is_hovered || ((is_near || is_few || from.is_current) && canvas.zoom() > 0.55),
    )
}

fn draw_arrow(canvas: &Canvas<'_>, line: &[Pos2], colour: Color32, width: f32) {
    let [.., before, tip] = *line else { return };
    let along = (tip - before).normalized() * 9.0 * canvas.zoom().clamp(0.45, 1.2);
    let shaft = [&line[..line.len() - 1], &[tip - 0.6 * along]].concat();
    canvas.painter.line(shaft, Stroke::new(width * canvas.zoom().clamp(0.6, 1.0), colour));
    let head = vec![tip, tip - along + 0.5 * along.rot90(), tip - along - 0.5 * along.rot90()];
    canvas.painter.add(Shape::convex_polygon(head, colour, Stroke::NONE));
}

/// Writes what each transition waits for beside its arrow, where there is room.
fn draw_labels(
    canvas: &Canvas<'_>,
    board: &Board<'_>,
    machine: &Machine,
    cards: &[Card],
    mut labels: Vec<(&Arrow, Color32)>,
) {
    const MAX_LETTERS: usize = 36;
    labels.sort_by_key(|(_, colour)| *colour == theme::MUTED);
    let mut taken = Vec::from_iter(cards.iter().map(|card| canvas.to_window(card.rect)));
    for (arrow, colour) in labels.into_iter().take(40) {
        let Some(index) = arrow.transition else { continue };
        let mut text = machine.summary(&machine.transitions(board.document())[index]);
        if let Some((end, _)) = text.char_indices().nth(MAX_LETTERS) {
            text.replace_range(end.., "…");
        }
        let size = canvas.painter.layout_no_wrap(text.clone(), theme::regular(11.0), colour).size()
            + vec2(10.0, 3.0);
        let aside = -(arrow.line[arrow.line.len() - 1] - arrow.line[0]).normalized().rot90();
        let clearance = (aside.abs() * size).length() / 2.0 + 3.0;
        let rect = Rect::from_center_size(
            middle(&arrow.line) + aside * clearance * if arrow.line.len() > 2 { -1.0 } else { 1.0 },
            size,
        );
        if !text.is_empty()
            && (colour != theme::MUTED || taken.iter().all(|it| !it.intersects(rect)))
        {
            taken.push(widgets::tag(
                &canvas.painter,
                rect.center(),
                Align2::CENTER_CENTER,
                &text,
                colour,
            ));
        }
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
        draw_arrow(canvas, &line(pointer), theme::ACCENT, 2.0);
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
    let is_end = index == BUILT_IN - 1 && !machine.is_ordered;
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
