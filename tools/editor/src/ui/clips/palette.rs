//! The actions that can be added to a timeline, from a menu or by dragging.

use std::f64::consts::FRAC_1_SQRT_2;

use egui::{Align, Color32, Layout, RichText, Sense, Ui};
use serde_json::{Value, json};
use throng_bake::timeline::{Editor, Frame};

use super::{ClipPanel, Picked, edit_timeline, editor, snapshot};
use crate::clips::{Target, as_json};
use crate::json::schema;
use crate::session::Session;
use crate::ui::widgets::{self, Icon};
use crate::ui::{picker, theme};

/// The kinds of action that need no clip, as a document calls them.
const KINDS: [&str; 9] =
    ["position", "rotation", "scale", "color", "alpha", "track", "sprites", "timer", "particles"];

/// What is being dragged towards a timeline.
#[derive(Clone)]
pub enum Dragged {
    Action(&'static str),
    Clip(String),
}

/// The icon and the colour of a kind of block.
pub fn look_of(kind: &str) -> (Icon, Color32) {
    match kind {
        "position" => (Icon::Move, theme::ORANGE),
        "rotation" => (Icon::Rotate3d, theme::ORANGE),
        "scale" => (Icon::Scale3d, theme::ORANGE),
        "color" => (Icon::Palette, theme::PINK),
        "alpha" => (Icon::Contrast, theme::PINK),
        "track" => (Icon::Diamond, theme::TEAL),
        "sprites" => (Icon::Image, theme::GREEN),
        "timer" => (Icon::Timer, theme::WARNING),
        "particles" => (Icon::Sparkles, theme::WARNING),
        "timeline" => (Icon::ChartGantt, theme::VIOLET),
        _ => (Icon::Film, theme::BLUE),
    }
}

impl Dragged {
    /// The frame that it would add. An action acts on the picked node, from where that is now.
    pub fn frame(&self, editor: &Editor, target: Option<&Target>, start: f64, lane: u32) -> Frame {
        let own_node = Target::Node(editor.timeline().target.clone().unwrap_or(".".into()));
        let node = target.filter(|target| matches!(target, Target::Node(_))).unwrap_or(&own_node);
        let [position, rotation, scale] = node.values(editor).map(|value| as_json(&value));
        let timed = |from: &Value, to: Value| json!({"from": from, "to": to, "duration": 1});
        let changed = |value: &Value, by: f64| match value {
            Value::Array(parts) => parts
                .iter()
                .enumerate()
                .map(|(axis, it)| it.as_f64().map(|it| it + by * f64::from(axis == 0)))
                .collect(),
            _ => json!(value.as_f64().unwrap_or(0.0) + by),
        };
        let action = match self {
            Self::Clip(name) => json!({"play": name}),
            Self::Action(kind @ "position") => {
                json!({*kind: timed(&position, changed(&position, 1.0))})
            }
            Self::Action(kind @ "rotation") if rotation.is_number() => {
                json!({*kind: timed(&rotation, changed(&rotation, 90.0))})
            }
            Self::Action(kind @ "rotation") => {
                json!({*kind: timed(&rotation, json!([0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2]))})
            }
            Self::Action(kind @ "scale") => json!({*kind: timed(&scale, changed(&scale, 1.0))}),
            Self::Action(kind @ "color") => {
                json!({*kind: timed(&json!([1, 1, 1, 1]), json!([1, 0.3, 0.2, 1]))})
            }
            Self::Action(kind @ "alpha") => json!({*kind: timed(&json!(1.0), json!(0.0))}),
            Self::Action(kind @ "track") => {
                json!({*kind: {"path": ".:value", "keys": [[0, 0.0], [1, 1.0]]}})
            }
            Self::Action(kind @ "sprites") => {
                json!({*kind: {"path": ".:frame", "range": [0, 7], "interval": 0.1}})
            }
            Self::Action(kind @ "timer") => json!({*kind: {"name": "timeout", "duration": 1}}),
            Self::Action(kind) => json!({*kind: "start"}),
        };
        let action =
            serde_json::from_value(action).unwrap_or(throng_bake::timeline::Action::play(""));
        let frame = Frame::at(start, action).in_lane(lane);
        if *node == own_node { frame } else { frame.on(node.name()) }
    }
}

impl ClipPanel {
    /// The row of actions, and the button for a snapshot.
    pub(super) fn palette(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some((playhead, can_snapshot)) =
            editor(session).map(|it| (it.playhead().as_secs_f64(), it.can_snapshot()))
        else {
            return;
        };
        let mut added = None;
        theme::bar().show(ui, |ui| {
            ui.horizontal(|ui| {
                widgets::menu(&widgets::button(ui, Icon::Plus, "Add action"), |ui| {
                    added = action_menu(ui, session)
                });
                ui.spacing_mut().item_spacing.x = 2.0;
                for kind in KINDS {
                    let (icon, colour) = look_of(kind);
                    let chip = egui::Button::new(RichText::new(icon.unicode()).color(colour))
                        .frame_when_inactive(false);
                    let label = schema::label(kind);
                    let chip = ui
                        .add(chip.sense(Sense::click_and_drag()))
                        .accessible_name(format!("{label} action"));
                    chip.dnd_set_drag_payload(Dragged::Action(kind));
                    if chip
                        .on_hover_text(format!(
                            "{label}: drag it in, or click to add it at the playhead"
                        ))
                        .clicked()
                    {
                        added = Some(Dragged::Action(kind));
                    }
                }
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let button = widgets::if_allowed(ui, can_snapshot, |ui| {
                        widgets::button(ui, Icon::Camera, "Snapshot").on_hover_text(
                            "Keys the pose into every transform track that has started",
                        )
                    });
                    if button.clicked() {
                        snapshot(session);
                    }
                });
            });
        });
        if let Some(action) = added {
            self.add_frame(session, &action, self.snap(playhead), 0);
        }
    }

    pub(super) fn add_frame(
        &mut self,
        session: &mut Session,
        action: &Dragged,
        start: f64,
        lane: u32,
    ) {
        let target = session.target.clone();
        let added = edit_timeline(session, "Add action", |editor| {
            editor.add_frame(action.frame(editor, target.as_ref(), start, lane))
        });
        self.picked = added.map(Picked::Frame).or(self.picked);
    }
}

/// Lists the actions and the clips, and returns the one that is picked.
pub fn action_menu(ui: &mut Ui, session: &Session) -> Option<Dragged> {
    let mut picked = None;
    for kind in KINDS {
        let ((icon, colour), label) = (look_of(kind), schema::label(kind));
        if ui
            .button((RichText::new(icon.unicode()).color(colour), label.as_str()))
            .accessible_name(format!("Add {kind}"))
            .clicked()
        {
            picked = Some(Dragged::Action(kind));
        }
    }
    let clips = |ui: &mut Ui| {
        picker::list(
            ui,
            "",
            &Vec::from_iter(session.baked.clip_names().into_iter().map(String::from)),
        )
    };
    picked.or(widgets::submenu(ui, "Play a clip", clips).map(Dragged::Clip))
}
