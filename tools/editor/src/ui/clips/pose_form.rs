//! The position, rotation and scale of the picked joint or node, to type in and to key.

use egui::{DragValue, Sense, Ui, vec2};
use throng_bake::glam::{DQuat, DVec2, DVec3, EulerRot};
use throng_bake::model::Value;

use super::{editor, key_pose, pose};
use crate::clips::Target;
use crate::json;
use crate::session::Session;
use crate::ui::theme::{self, ROW};
use crate::ui::widgets::{self, Icon};

const PARTS: [&str; 3] = ["Position", "Rotation", "Scale"];
/// The order that angles are shown in: about Y first, so that a turn on the spot is one number.
const EULER: EulerRot = EulerRot::YXZ;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some((target, editor)) = session.target.clone().zip(editor(session)) else { return };
    let values = target.values(editor);
    let allowed =
        if editor.is_playing() { Err("nothing can be keyed during playback") } else { Ok(()) };
    let (look, kind) = if let Target::Joint(_) = target {
        ((Icon::Bone, theme::MUTED), "Joint")
    } else {
        ((Icon::Box, theme::ORANGE), "Node")
    };
    widgets::title(ui, look, target.label(), &format!("{kind}, as posed at the playhead"));

    for (part, label) in PARTS.into_iter().enumerate() {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let (rect, _) = ui.allocate_exact_size(vec2(64.0, ROW), Sense::hover());
            widgets::clipped_text(ui.painter(), rect, label, theme::regular(12.5), theme::TEXT);
            widgets::hotspot(ui, rect, ui.scope_id().with(label), Sense::click(), || {
                format!("{label} channel")
            })
            .context_menu(|ui| {
                for (text, parts) in [
                    (format!("Key {} only", label.to_lowercase()), &[part][..]),
                    ("Key all three".into(), &[0, 1, 2]),
                ] {
                    if widgets::if_allowed(ui, allowed, |ui| ui.button(text)).clicked() {
                        key_pose(session, parts);
                    }
                }
            });
            if let Some(value) =
                ui.add_enabled_ui(allowed.is_ok(), |ui| numbers(ui, label, &values[part])).inner
            {
                pose(session, |target, editor| editor.set(target.channels()[part].clone(), value));
            }
            let name = format!("Key {}", label.to_lowercase());
            if widgets::if_allowed(ui, allowed, |ui| {
                widgets::tool(ui, Icon::DiamondPlus, &name, false)
            })
            .clicked()
            {
                key_pose(session, &[part]);
            }
        });
    }
    ui.horizontal(|ui| {
        if widgets::if_allowed(ui, allowed, |ui| widgets::button(ui, Icon::DiamondPlus, "Key pose"))
            .clicked()
        {
            key_pose(session, &[0, 1, 2]);
        }
        widgets::note(ui, "A pose that is not keyed is lost when the playhead moves.");
    });
    ui.separator();
}

/// Shows a value's numbers, a rotation's as degrees. Returns the value if it is changed.
fn numbers(ui: &mut Ui, label: &str, value: &Value) -> Option<Value> {
    let mut numbers = match *value {
        Value::Float(number) => vec![number],
        Value::Vec2(vector) => vector.to_array().into(),
        Value::Vec3(vector) => vector.to_array().into(),
        Value::Rotation(rotation) => {
            let (y, x, z) = rotation.to_euler(EULER);
            [x, y, z].map(f64::to_degrees).into()
        }
        _ => return None,
    };
    let size = vec2((ui.available_width() - ROW) / numbers.len() as f32 - 4.0, ROW);
    let mut is_changed = false;
    for (number, axis) in numbers.iter_mut().zip(["x", "y", "z"]) {
        let text = |number: f64, _| json::number((number * 1e3).round() / 1e3).to_string();
        let drag = DragValue::new(number)
            .speed(if label == PARTS[1] { 0.5 } else { 0.01 })
            .custom_formatter(text);
        is_changed |= ui.add_sized(size, drag).accessible_name(format!("{label} {axis}")).changed();
    }
    is_changed.then(|| match value {
        Value::Float(_) => numbers[0].into(),
        Value::Vec2(_) => DVec2::from_slice(&numbers).into(),
        Value::Vec3(_) => DVec3::from_slice(&numbers).into(),
        _ => DQuat::from_euler(
            EULER,
            numbers[1].to_radians(),
            numbers[0].to_radians(),
            numbers[2].to_radians(),
        )
        .into(),
    })
}
