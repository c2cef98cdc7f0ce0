//! One instance at the tick that is shown: its states and why it stays in them, its clips, its
//! parameters and its events.

use egui::{DragValue, RichText, ScrollArea, Sense, Ui, vec2};
use throng::{Exit, Result, Time};

use super::{Debugger, seconds};
use crate::bake::Problem;
use crate::json::Pointer;
use crate::session::{OpenGraph, Session};
use crate::stage::{Setting, Stage};
use crate::ui::actions::Action;
use crate::ui::theme::{self, ROW};
use crate::ui::widgets::{self, Icon, ListRow};

/// The most events that are listed.
const MAX_EVENTS: usize = 8;

impl Debugger {
    pub fn report(&mut self, ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
        let (Some(stage), Some(graph)) = (&mut session.stage, &session.graph) else {
            return widgets::empty_state(
                ui,
                Icon::Bug,
                "Nothing is playing",
                "A graph is recorded whenever it plays.",
                |_| {},
            );
        };
        let (mut slot, tick) = (stage.watched().slot(), stage.shown().tick);
        widgets::title(
            ui,
            (Icon::User, theme::LIVE),
            &format!("Instance #{slot}"),
            &format!("Tick {tick} · {}", seconds(tick)),
        );
        if stage.shown().options.count > 1 {
            ui.horizontal(|ui| {
                ui.add(
                    DragValue::new(&mut slot)
                        .range(0..=stage.shown().options.count - 1)
                        .prefix("#"),
                )
                .accessible_name("Instance");
                widgets::note(ui, "Type a number, or click one in the viewport.");
            });
            stage.watch(slot);
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let shown = states(ui, stage, graph, actions)
                .and_then(|()| clips(ui, stage))
                .and_then(|()| parameters(ui, stage));
            if let Err(error) = shown {
                widgets::note(ui, &error.to_string());
            }
            events(ui, stage);
        });
    }
}

/// Each machine's state, and under it every way out with what holds that back.
fn states(ui: &mut Ui, stage: &Stage, open: &OpenGraph, actions: &mut Vec<Action>) -> Result<()> {
    let (crowd, graph) = (&stage.shown().crowd, &stage.shown().graph);
    let exits = crowd.exits(stage.watched(), Time::TICK)?;
    widgets::heading(ui, "States, and why they stay", |_| {});
    if graph.machines().next().is_none() {
        widgets::note(ui, "This graph has no state machine.");
    }
    for (machine, (path, node)) in graph.machines().enumerate() {
        let tick = stage.shown().tick;
        let mut stays = stage.log().stays(machine, stage.watched().slot(), stage.recorded());
        let Some(stay) = stays.find(|stay| stay.ticks.contains(&tick)) else { continue };
        let state = crowd.state_in(stage.watched(), node)?;
        let (name, note) = (
            graph.state_info(state)?.name,
            format!("{path}   for {}", seconds(tick - stay.ticks.start)),
        );
        let row = ListRow {
            note: (&note, theme::MUTED),
            ..ListRow::new((Icon::CirclePlay, theme::LIVE), name, false)
        };
        row.show(ui, &format!("In {name}"), Sense::hover());
        let own = Vec::from_iter(exits.iter().filter(|exit| exit.from.index() == state.index()));
        if own.is_empty() {
            widgets::note(ui, "      No transition leaves it.");
        }
        for exit in own {
            ui.push_id((machine, exit.transition), |ui| way_out(ui, stage, open, exit, actions))
                .inner?;
        }
    }
    Ok(())
}

fn way_out(
    ui: &mut Ui,
    stage: &Stage,
    open: &OpenGraph,
    exit: &Exit,
    actions: &mut Vec<Action>,
) -> Result<()> {
    let graph = &stage.shown().graph;
    let (to, description) = (
        graph.state_info(exit.to)?.name,
        graph.describe_transition(exit.transition).unwrap_or_default(),
    );
    let card = theme::card().show(ui, |ui| {
        ui.take_available_width();
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.label(widgets::captioned(Icon::ArrowRight, to));
        if exit.obstacles.is_empty() {
            ui.label(RichText::new("Fires in the next tick").small().color(theme::GOOD));
        }
        for obstacle in &exit.obstacles {
            ui.label(RichText::new(obstacle.to_string()).small().color(theme::ORANGE));
        }
    });
    let response = widgets::hotspot(
        ui,
        card.response.rect,
        ui.scope_id().with("exit"),
        Sense::click(),
        || format!("Way out to {to}"),
    );
    if response.on_hover_text(format!("{description}\nClick to edit it")).clicked() {
        // The description starts with the transition's place in the graph.
        let (top, place) = (
            crate::graph::top_of(&open.document),
            description.split(": ").next().unwrap_or_default(),
        );
        let inner = Pointer::of_place(place, top.get(&open.document));
        let pointer = inner
            .within(&Pointer::default())
            .into_iter()
            .flatten()
            .fold(top, |pointer, step| pointer.to(step));
        actions.push(Action::Reveal(Problem {
            is_error: false,
            file: open.file().cloned(),
            pointer,
            place: place.into(),
            cause: String::new(),
        }));
    }
    Ok(())
}

fn clips(ui: &mut Ui, stage: &Stage) -> Result<()> {
    let crowd = &stage.shown().crowd;
    ui.add_space(6.0);
    widgets::heading(ui, "Clips", |_| {});
    for shown in crowd.shown_clips(stage.watched())? {
        let name = crowd.archive().clip_info(shown.clip)?.name;
        let note = format!(
            "{:.2} s    {}{:.0}%",
            shown.time.as_secs_f64(),
            if shown.additive { "+" } else { "" },
            100.0 * shown.weight
        );
        let bar = egui::Rect::from_min_size(
            ui.next_widget_position(),
            vec2(ui.available_width() * shown.weight.abs().min(1.0), ROW),
        );
        ui.painter().rect_filled(bar, 5, theme::LIVE.gamma_multiply(0.14));
        let row = ListRow {
            note: (&note, theme::TEXT),
            ..ListRow::new((Icon::Film, theme::BLUE), name, false)
        };
        row.show(ui, &format!("Showing {name}, {note}"), Sense::hover());
    }
    Ok(())
}

fn parameters(ui: &mut Ui, stage: &Stage) -> Result<()> {
    let (crowd, graph) = (&stage.shown().crowd, &stage.shown().graph);
    ui.add_space(6.0);
    widgets::heading(ui, "Parameters", |_| {});
    ui.spacing_mut().item_spacing.y = 0.0;
    for parameter in graph.parameters() {
        let value = Setting::read(crowd, graph, stage.watched(), parameter.name)?.to_string();
        let name = parameter.name.trim_start_matches("parameters/");
        let row = ListRow {
            note: (&value, theme::TEXT),
            ..ListRow::new((Icon::SlidersHorizontal, theme::FAINT), name, false)
        };
        row.show(ui, &format!("{name} is {value}"), Sense::hover());
    }
    Ok(())
}

fn events(ui: &mut Ui, stage: &Stage) {
    let (tick, graph) = (stage.shown().tick, &stage.shown().graph);
    let all = stage.log().events(stage.watched().slot());
    let so_far = &all[..all.partition_point(|event| event.tick <= tick)];
    ui.add_space(10.0);
    widgets::heading(ui, "Latest events", |_| {});
    if so_far.is_empty() {
        widgets::note(ui, "None have fired.");
    }
    for event in so_far.iter().rev().take(MAX_EVENTS) {
        let when = if event.tick == tick {
            "now".into()
        } else {
            format!("{} ago", seconds(tick - event.tick))
        };
        let (name, note) = (event.name(graph), format!("{} · {when}", event.kind()));
        let row = ListRow {
            note: (&note, theme::MUTED),
            ..ListRow::new((Icon::Diamond, theme::PINK), name, false)
        };
        row.show(ui, &format!("Fired {name}, {note}"), Sense::hover());
    }
}
