//! Sliders and buttons that drive the graph's parameters and montages, as a game would.

use egui::{
    Align, Button, Checkbox, DragValue, Layout, ScrollArea, Sense, Slider, SliderClamping, Ui, vec2,
};
use throng::{ParameterInfo, ParameterKind, Variation};

use super::theme::{self, ROW};
use super::widgets::{self, Icon};
use crate::json::schema;
use crate::session::Session;
use crate::stage::{Command, Setting, Stage};

pub fn show(ui: &mut Ui, session: &mut Session) {
    ui.add_space(6.0);
    widgets::heading(ui, "Controls", |_| {});
    let Some(stage) = &session.stage else {
        return widgets::note(ui, "A graph's parameters can be driven from here once it plays.");
    };
    let (graph, mut commands) = (&stage.shown().graph, Vec::new());
    if stage.shown().options.count > 1 {
        widgets::note(ui, "The crowd is driven at random. Moving a control holds it for everyone.");
    } else if graph.parameters().len() == 0 {
        widgets::note(ui, "This graph has no parameters. Add them under Graph, in the inspector.");
    }
    ScrollArea::vertical().id_salt("controls").auto_shrink(false).show(ui, |ui| {
        for parameter in graph.parameters() {
            ui.push_id(parameter.name, |ui| parameter_rows(ui, stage, &parameter, &mut commands));
        }
        if graph.montages().len() > 0 {
            ui.add_space(6.0);
            widgets::heading(ui, "Montages", |_| {});
            ui.horizontal_wrapped(|ui| {
                for (id, _) in graph.montages() {
                    if ui
                        .button(widgets::captioned(Icon::Play, id))
                        .accessible_name(format!("Play montage {id}"))
                        .clicked()
                    {
                        commands.push(Command::Montage(id.into()));
                    }
                }
            });
        }
        ui.add_space(6.0);
        widgets::heading(ui, "Variety", |_| {});
        variety_rows(ui, stage, &mut commands);
    });
    commands.into_iter().for_each(|command| session.command(command));
}

/// The watched instance's handedness and proportions. A change is made to everyone.
fn variety_rows(ui: &mut Ui, stage: &Stage, commands: &mut Vec<Command>) {
    let (crowd, watched) = (&stage.shown().crowd, stage.watched());
    let archive = crowd.archive();
    ui.horizontal_wrapped(|ui| {
        let mut is_mirrored = crowd.variation(watched, Variation::MIRRORED).unwrap_or(false);
        let mirror =
            ui.add_enabled(archive.can_mirror(), Checkbox::new(&mut is_mirrored, "Mirrored"));
        if mirror
            .on_disabled_hover_text("The rig has no left and right that rest opposite each other")
            .changed()
        {
            commands.push(Command::Mirror(is_mirrored));
        }
        let hint = "Gives each instance its own handedness, proportions, phase and pace";
        if ui
            .button(widgets::captioned(Icon::Dices, "Vary"))
            .accessible_name("Vary")
            .on_hover_text(hint)
            .clicked()
        {
            commands.push(Command::Vary);
        }
    });
    for (name, range) in archive.proportions() {
        let mut factor =
            archive.proportion(name).and_then(|it| crowd.variation(watched, it)).unwrap_or(1.0);
        row(ui, name, name, |ui| {
            if slider(ui, &format!("Proportion {name}"), &mut factor, &range) {
                commands.push(Command::Proportion(name.into(), factor));
            }
        });
    }
}

/// The command that sets a value which lasts. In a crowd, that has to hold it.
pub fn lasting(stage: &Stage, name: &str, value: Setting) -> Command {
    let command = if stage.shown().options.count > 1 { Command::Hold } else { Command::Set };
    command(name.into(), value)
}

fn parameter_rows(
    ui: &mut Ui,
    stage: &Stage,
    info: &ParameterInfo<'_>,
    commands: &mut Vec<Command>,
) {
    let (moment, name) = (stage.shown(), info.name);
    let Ok(value) = Setting::read(&moment.crowd, &moment.graph, stage.watched(), name) else {
        return;
    };
    let (label, control_name) = (short_name(name), format!("Control {name}"));
    let once = |value| Command::Set(name.into(), value);
    let pin = |ui: &mut Ui, commands: &mut Vec<Command>| {
        let is_held = moment.held.contains_key(name);
        let (icon, hint) =
            if is_held { (Icon::Pin, "Held: let go") } else { (Icon::Dices, "Random: hold") };
        if moment.options.count > 1
            && widgets::tool(ui, icon, &format!("{hint} {name}"), is_held).clicked()
        {
            let resting = match info.kind {
                ParameterKind::Trigger => Setting::Bool(false),
                ParameterKind::Request => Setting::Int(0),
                ParameterKind::Seek => Setting::Float(-1.0),
                _ => value,
            };
            commands.push(if is_held {
                Command::Release(name.into())
            } else {
                Command::Hold(name.into(), resting)
            });
        }
    };

    match (info.kind, value) {
        (ParameterKind::Trigger, Setting::Bool(is_set)) => row(ui, &label, name, |ui| {
            pin(ui, commands);
            let button = Button::new(widgets::captioned(Icon::Zap, "Fire"))
                .selected(is_set)
                .min_size(ui.available_size());
            if ui.add(button).accessible_name(&control_name).clicked() {
                commands.push(once(Setting::Bool(!is_set)));
            }
        }),
        (ParameterKind::Seek, _) => row(ui, &label, name, |ui| {
            pin(ui, commands);
            let id = ui.scope_id();
            let mut seconds: f32 = ui.data(|data| data.get_temp(id)).unwrap_or(0.0);
            let drag = DragValue::new(&mut seconds).speed(0.01).range(0.0..=3600.0).suffix(" s");
            if ui.button("Seek").clicked() | ui.add(drag).accessible_name(&control_name).changed() {
                ui.data_mut(|data| data.insert_temp(id, seconds));
                commands.push(once(Setting::Float(seconds)));
            }
        }),
        (ParameterKind::Choice, Setting::Int(chosen)) => row(ui, &label, name, |ui| {
            pin(ui, commands);
            let names = || ["Default"].into_iter().chain(info.choices.iter().map(String::as_str));
            let shown = Button::new(names().nth(chosen as usize).unwrap_or("Default")).truncate();
            let button = ui.add(shown.min_size(ui.available_size())).accessible_name(&control_name);
            widgets::menu(&button, |ui| {
                for (choice, number) in names().zip(0..) {
                    if ui.selectable_label(number == chosen, choice).clicked() {
                        commands.push(lasting(stage, name, Setting::Int(number)));
                    }
                }
            });
        }),
        (_, Setting::Int(_)) => row(ui, &label, name, |ui| {
            pin(ui, commands);
            let arrow = Icon::ChevronDown.unicode().to_string();
            let mut ask = |choice: usize| commands.push(once(Setting::Int(choice as i32 + 1)));
            widgets::menu(
                &ui.button(arrow).accessible_name(format!("{control_name}: choices")),
                |ui| {
                    let picked = ScrollArea::vertical().show(ui, |ui| {
                        let clicks = Vec::from_iter(
                            info.choices
                                .iter()
                                .map(|choice| ui.button(schema::label(choice)).clicked()),
                        );
                        clicks.iter().position(|&is_clicked| is_clicked)
                    });
                    picked.inner.into_iter().for_each(&mut ask);
                },
            );
            let first = widgets::captioned(
                Icon::Zap,
                &schema::label(info.choices.first().map_or("", String::as_str)),
            );
            if ui
                .add(Button::new(first).truncate().min_size(ui.available_size()))
                .accessible_name(&control_name)
                .clicked()
            {
                ask(0);
            }
        }),
        (_, Setting::Bool(mut flag)) => row(ui, &label, name, |ui| {
            pin(ui, commands);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                if ui.checkbox(&mut flag, "").accessible_name(&control_name).changed() {
                    commands.push(lasting(stage, name, Setting::Bool(flag)));
                }
            });
        }),
        (_, Setting::Float(mut number)) => row(ui, &label, name, |ui| {
            pin(ui, commands);
            if slider(ui, &control_name, &mut number, &info.range[0]) {
                commands.push(lasting(stage, name, Setting::Float(number)));
            }
        }),
        (_, Setting::Vec2(mut vector)) => {
            for (axis, part) in ["x", "y"].into_iter().enumerate() {
                row(ui, &format!("{label}.{part}"), name, |ui| {
                    pin(ui, commands);
                    if slider(
                        ui,
                        &format!("{control_name}.{part}"),
                        &mut vector[axis],
                        &info.range[axis],
                    ) {
                        commands.push(lasting(stage, name, Setting::Vec2(vector)));
                    }
                });
            }
        }
    }
}

/// A label, and then controls from the right.
fn row(ui: &mut Ui, label: &str, full_name: &str, controls: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let (rect, response) =
            ui.allocate_exact_size(vec2(0.35 * ui.available_width(), ROW), Sense::hover());
        widgets::clipped_text(ui.painter(), rect, label, theme::regular(12.5), theme::TEXT);
        response.on_hover_text(full_name);
        ui.with_layout(Layout::right_to_left(Align::Center), controls);
    });
}

/// Returns whether the number was changed. It can be typed past the range.
fn slider(
    ui: &mut Ui,
    name: &str,
    number: &mut f32,
    range: &std::ops::RangeInclusive<f32>,
) -> bool {
    let drag =
        DragValue::new(number).speed(0.01).custom_formatter(|number, _| format!("{number:.2}"));
    let is_typed = ui.add_sized([46.0, ROW], drag).accessible_name(name).changed();
    ui.spacing_mut().slider_width = ui.available_width();
    ui.spacing_mut().interact_size.y = 15.0;
    let slider =
        Slider::new(number, range.clone()).clamping(SliderClamping::Never).show_value(false);
    (is_typed | ui.add(slider).accessible_name(format!("{name}: slider")).changed())
        && number.is_finite()
}

/// A node's own parameter goes by that node's name.
fn short_name(name: &str) -> String {
    match name.rsplit('/').collect::<Vec<_>>()[..] {
        [own, "conditions", ..] => own.into(),
        [_, node, _, ..] => node.into(),
        [own, _] => own.into(),
        _ => name.into(),
    }
}
