//! The tools that float over the viewport.

use std::collections::BTreeSet;

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, Frame, Layout, PopupCloseBehavior, Ui};

use super::{Tool, View};
use crate::session::Session;
use crate::ui::actions::{Action, CROWD};
use crate::ui::widgets::{self, Icon};
use crate::ui::{Tab, theme};
use crate::viewport::Figure;

const CROWD_SIZES: [usize; 3] = [100, CROWD, 10_000];
const SPEEDS: [f32; 5] = [0.1, 0.25, 0.5, 1.0, 2.0];

impl View {
    pub(super) fn toolbar(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        figure: &Figure,
        tab: Tab,
        actions: &mut Vec<Action>,
    ) {
        let mut tool = |ui: &mut Ui, icon, label: &str, is_on, action| {
            if widgets::tool(ui, icon, label, is_on).clicked() {
                actions.push(action);
            }
        };
        ui.horizontal(|ui| {
            if tab != Tab::Clips && session.stage.is_some() {
                island(ui, |ui| {
                    let (icon, label) = if session.is_playing {
                        (Icon::Pause, "Pause")
                    } else {
                        (Icon::Play, "Play")
                    };
                    tool(ui, icon, label, false, Action::PlayOrPause);
                    tool(ui, Icon::StepForward, "One tick on", false, Action::Step(1));
                    tool(ui, Icon::RotateCcw, "Restart", false, Action::Restart);
                    self.speed_menu(ui);
                });
                island(ui, |ui| crowd_switch(ui, session));
            } else if tab == Tab::Clips {
                island(ui, |ui| self.speed_menu(ui));
            }
            if super::is_posable(session, tab) {
                island(ui, |ui| {
                    for (this, icon, label) in [
                        (Tool::Move, Icon::Move, "Move"),
                        (Tool::Rotate, Icon::Rotate3d, "Rotate"),
                        (Tool::Scale, Icon::Scale3d, "Scale"),
                    ] {
                        tool(
                            ui,
                            icon,
                            &format!("{label} tool"),
                            self.tool == this,
                            Action::UseTool(this),
                        );
                    }
                });
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                island(ui, |ui| {
                    if widgets::tool(ui, Icon::Focus, "Frame the character", false).clicked() {
                        self.frame();
                    }
                    self.mesh_menu(ui, figure);
                    self.shows_path ^=
                        widgets::tool(ui, Icon::Route, "Root path and events", self.shows_path)
                            .clicked();
                    self.shows_bones ^=
                        widgets::tool(ui, Icon::Bone, "Bones", self.shows_bones).clicked();
                });
            });
        });
    }

    fn speed_menu(&mut self, ui: &mut Ui) {
        let button = ui.add(Button::new(format!("{}×", self.speed)).frame_when_inactive(false));
        widgets::menu(
            &button.accessible_name("Playback speed").on_hover_text("Playback speed"),
            |ui| {
                for speed in SPEEDS {
                    ui.selectable_value(&mut self.speed, speed, format!("{speed}×"));
                }
            },
        );
    }

    fn mesh_menu(&mut self, ui: &mut Ui, figure: &Figure) {
        let button = Button::new(Icon::Layers.unicode().to_string()).frame_when_inactive(false);
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let (button, _) = MenuButton::from_button(button).config(config).ui(ui, |ui| {
            egui::ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
                for name in BTreeSet::from_iter(figure.parts.iter().map(|part| &part.name)) {
                    if ui.checkbox(&mut !self.hidden.contains(name), name).changed()
                        && !self.hidden.remove(name)
                    {
                        self.hidden.insert(name.clone());
                    }
                }
            });
        });
        button.accessible_name("Meshes").on_hover_text("Meshes to show");
    }
}

fn crowd_switch(ui: &mut Ui, session: &mut Session) {
    let is_crowd = session.count > 1;
    let text = if is_crowd { format!("Crowd of {}", session.count) } else { "Crowd".into() };
    if ui
        .add(Button::selectable(is_crowd, widgets::captioned(Icon::Users, &text)))
        .accessible_name("Crowd")
        .clicked()
    {
        session.count = if is_crowd { 1 } else { CROWD };
    }
    widgets::menu(&widgets::tool(ui, Icon::ChevronDown, "Crowd options", false), |ui| {
        for count in CROWD_SIZES {
            ui.selectable_value(&mut session.count, count, format!("{count} instances"));
        }
        ui.separator();
        ui.checkbox(&mut session.travels, "Travel at random")
            .on_hover_text("Also sends instances to states of routed machines");
    });
}

/// A group of tools on a dark plate.
fn island(ui: &mut Ui, tools: impl FnOnce(&mut Ui)) {
    Frame::new().fill(theme::WELL.gamma_multiply(0.85)).corner_radius(8).inner_margin(3).show(
        ui,
        |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            tools(ui);
        },
    );
}
