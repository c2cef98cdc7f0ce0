//! The arrows of a machine: their paths, their colours and their labels.

use std::collections::HashMap;

use egui::{Align2, Color32, Pos2, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};
use throng_bake::graph::START;

use super::Board;
use super::canvas::Canvas;
use super::cards::Card;
use crate::graph::Machine;
use crate::ui::{theme, widgets};

/// The distance between arrows that join the same two states.
const SPREAD: f32 = 13.0;
/// With more transitions than this, only those at the selection are labelled.
const MAX_LABELLED: usize = 8;
/// With more states than this, arrows are drawn faintly, and straight whatever is in their way.
const MAX_ROUTED: usize = 40;

pub struct Arrow {
    /// The index of the transition. The arrow to the initial state has none.
    pub transition: Option<usize>,
    /// The cards that it joins.
    pub ends: [usize; 2],
    /// Its path in the window.
    pub line: Vec<Pos2>,
}

/// The arrows, not yet routed. A transition that names no state has none.
pub fn of(board: &Board<'_>, machine: &Machine, cards: &[Card]) -> Vec<Arrow> {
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

/// Gives each arrow its line. Arrows keep to their own side, so those that go back do not overlap.
pub fn route(canvas: &Canvas<'_>, cards: &[Card], arrows: &mut [Arrow]) {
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
            let others =
                (0..cards.len()).filter(|it| !arrow.ends.contains(it) && cards.len() <= MAX_ROUTED);
            let others =
                Vec::from_iter(others.map(|it| canvas.to_window(cards[it].rect.expand(6.0))));
            let straight = vec![leave(source, aside, along), leave(target, aside, -along)];
            let bulges = [120.0, 200.0, -120.0, 300.0, -200.0, -300.0]
                .map(|it| -along.rot90() * it * canvas.zoom());
            let curves = bulges.into_iter().map(|bulge| curve([source, target], aside, bulge));
            let mut lines = [straight.clone()].into_iter().chain(curves);
            lines.find(|line| others.iter().all(|&other| !crosses(line, other))).unwrap_or(straight)
        };
    }
}

/// A line between two cards that is pulled to one side.
fn curve([source, target]: [Rect; 2], aside: Vec2, bulge: Vec2) -> Vec<Pos2> {
    let control = source.center().lerp(target.center(), 0.5) + bulge + 2.0 * aside;
    let [from, to] =
        [source, target].map(|end| leave(end, aside, (control - end.center()).normalized()));
    (0..=24)
        .map(|step| step as f32 / 24.0)
        .map(|share| from.lerp(control, share).lerp(control.lerp(to, share), share))
        .collect()
}

fn crosses(line: &[Pos2], rect: Rect) -> bool {
    let is_across = |ends: &[Pos2]| {
        Rect::from_points(ends).intersects(rect)
            && rect.intersects_ray(ends[0], (ends[1] - ends[0]).normalized())
    };
    line.windows(2).any(is_across)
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

/// The point that is a share of the way along a line of even steps.
fn point_along(line: &[Pos2], share: f32) -> Pos2 {
    let steps = share * (line.len() - 1) as f32;
    line[steps.floor() as usize].lerp(line[steps.ceil() as usize], steps.fract())
}

/// Draws an arrow. Returns its colour, and whether it is to have a label.
pub fn show(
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
        draw(canvas, &arrow.line, theme::GOOD.gamma_multiply(0.7), 1.5);
        return (theme::GOOD, false);
    };
    let (pointer, grip) = (
        machine.transition(index),
        Rect::from_center_size(point_along(&arrow.line, 0.5), Vec2::splat(10.0)),
    );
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
        None if is_manual || cards.len() > MAX_ROUTED => (theme::FAINT.gamma_multiply(0.7), false),
        None => (theme::FAINT, false),
    };
    draw(canvas, &arrow.line, colour, if is_marked { 2.4 } else { 1.5 });
    if is_fading {
        let done = weight(to) / (weight(to) + weight(from));
        canvas.painter.circle_filled(point_along(&arrow.line, done), 5.0, theme::LIVE);
    }
    let is_few = machine.transitions(board.document()).len() <= MAX_LABELLED;
    let colour =
        if colour == theme::FAINT || is_manual && !is_marked { theme::MUTED } else { colour };
    (
        colour,
        is_marked || is_hovered || ((is_near || is_few || from.is_current) && canvas.zoom() > 0.55),
    )
}

pub fn draw(canvas: &Canvas<'_>, line: &[Pos2], colour: Color32, width: f32) {
    let [.., before, tip] = *line else { return };
    let along = (tip - before).normalized() * 9.0 * canvas.zoom().clamp(0.45, 1.2);
    let shaft = [&line[..line.len() - 1], &[tip - 0.6 * along]].concat();
    canvas.painter.line(shaft, Stroke::new(width * canvas.zoom().clamp(0.6, 1.0), colour));
    let head = vec![tip, tip - along + 0.5 * along.rot90(), tip - along - 0.5 * along.rot90()];
    canvas.painter.add(Shape::convex_polygon(head, colour, Stroke::NONE));
}

/// Writes what each transition waits for beside its arrow, where there is room.
pub fn draw_labels(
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
            point_along(&arrow.line, 0.5)
                + aside * clearance * if arrow.ends[0] == arrow.ends[1] { -1.0 } else { 1.0 },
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
