//! A timeline's lanes: the ruler, and moving, resizing, keying and dropping in blocks.

use egui::{
    Align2, CursorIcon, PointerButton, Pos2, Rect, Response, Sense, Tooltip, Ui, Vec2, vec2,
};
use throng_bake::timeline::{Block, Editor};
use throng_bake::{Ease, EaseFamily, Error};

use super::blocks::{self, LANE, Lanes};
use super::palette::{Dragged, action_menu};
use super::{ClipPanel, Grab, Picked, edit_timeline, editor, transport};
use crate::clips::{OpenClip, Transport};
use crate::session::Session;
use crate::ui::actions::Selection;
use crate::ui::widgets::{self, Icon};
use crate::ui::{theme, time_axis};

/// The least time that a timeline is first shown with, in seconds.
const LEAST_SPAN: f64 = 3.0;
/// The eases that a key's menu offers. The inspector has the rest.
const EASES: [(&str, Ease); 6] = [
    ("Linear", Ease::Linear),
    ("Step", Ease::Step),
    ("Ease in", Ease::In(EaseFamily::Cubic)),
    ("Ease out", Ease::Out(EaseFamily::Cubic)),
    ("Ease in and out", Ease::InOut(EaseFamily::Cubic)),
    ("Bounce", Ease::Out(EaseFamily::Bounce)),
];

impl ClipPanel {
    pub(super) fn lanes(&mut self, ui: &mut Ui, session: &mut Session) {
        let rect = ui.available_rect_before_wrap();
        let Some(OpenClip::Timeline(timeline)) = &mut session.clip else { return };
        let Some(editor) = &mut timeline.editor else { return };
        _ = editor.set_grid(self.grid.or(Some(1e-3)));
        let (blocks, length) = (editor.blocks().to_vec(), editor.length().as_secs_f64());
        self.picked = self.picked.filter(|picked| match *picked {
            Picked::Frame(frame) => frame < blocks.len() || timeline.fault.is_some(),
            Picked::Key(frame, key) => {
                blocks.get(frame).is_some_and(|block| key < block.keys.len())
            }
            Picked::Mark(..) => false,
        });

        let axis = self.time.axis(ui, rect, length.max(LEAST_SPAN));
        if let Some(seconds) = axis.ruler(ui, "Ruler") {
            transport(session, Transport::Scrub(self.snap(seconds)));
        }
        let count = blocks.iter().map(|block| block.lane + 2).max().unwrap_or(0);
        let mut area = ui.new_child(egui::UiBuilder::new().max_rect(axis.lanes()));
        egui::ScrollArea::vertical().auto_shrink(false).show(&mut area, |ui| {
            let size = vec2(rect.width(), (LANE * count as f32).max(axis.lanes().height()));
            let (body, _) = ui.allocate_exact_size(size, Sense::hover());
            let lanes = Lanes { axis, top: body.top(), painter: ui.painter().clone() };
            let background =
                widgets::hotspot(ui, body, ui.scope_id().with("lanes"), Sense::click(), || {
                    "Lanes".into()
                });
            lanes.draw_background(length);
            for (frame, block) in blocks.iter().enumerate() {
                self.block(ui, session, &lanes, frame, block);
            }
            self.background(ui, session, &lanes, &background);
        });
        if blocks.is_empty() {
            let advice =
                "Drag an action or a clip in here, or pick a joint or a node and press K to key it";
            ui.painter().text(
                axis.lanes().center(),
                Align2::CENTER_CENTER,
                advice,
                theme::regular(13.0),
                theme::FAINT,
            );
        }
        let playhead = session.clip.as_ref().map_or(0.0, OpenClip::playhead);
        axis.playhead(&ui.painter_at(rect), playhead, theme::LIVE);
    }

    fn block(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        lanes: &Lanes,
        frame: usize,
        block: &Block,
    ) {
        let (rect, id) = (lanes.rect_of(block), ui.scope_id().with(("block", frame)));
        if !ui.is_rect_visible(rect.expand(8.0)) && self.dragged.is_none() {
            return;
        }
        let (label, grab) = (
            blocks::label_of(block),
            Grab {
                start: block.start.as_secs_f64(),
                end: block.end().as_secs_f64(),
                lane: block.lane,
            },
        );
        let response =
            widgets::hotspot(ui, rect, id, Sense::click_and_drag(), || format!("Block {label}"));
        if response.clicked() || response.secondary_clicked() || response.drag_started() {
            self.picked = Some(Picked::Frame(frame));
        }
        self.drag(session, &response, grab, "Move block", |editor, from, by| {
            let lane = (from.lane as f32 + by.y / LANE).round().clamp(0.0, 4095.0);
            editor.move_frame(frame, from.start + lanes.axis.duration(by.x), lane as u32)
        });
        response.context_menu(|ui| self.block_menu(ui, session, frame, block));

        let is_picked =
            matches!(self.picked, Some(Picked::Frame(it) | Picked::Key(it, _)) if it == frame);
        let action = editor(session)
            .and_then(|editor| editor.timeline().frames.get(frame))
            .map(|it| &it.action);
        lanes.draw_block(block, action, is_picked);

        let edge = Rect::from_x_y_ranges(
            rect.right() - 4.0..=rect.right() + 4.0,
            rect.top()..=rect.center().y,
        );
        let edge =
            widgets::hotspot(ui, edge, id.with("end"), Sense::drag(), || format!("End of {label}"));
        let least = self.grid.unwrap_or(1e-3);
        self.drag(
            session,
            &edge.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal),
            grab,
            "Resize block",
            |editor, from, by| {
                editor.resize_frame(
                    frame,
                    (from.end - from.start + lanes.axis.duration(by.x)).max(least),
                )
            },
        );
        for key in (0..block.keys.len()).filter(|_| block.kind == "track") {
            self.key(ui, session, lanes, [frame, key], block);
        }
    }

    fn key(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        lanes: &Lanes,
        [frame, key]: [usize; 2],
        block: &Block,
    ) {
        let (seconds, id) =
            (block.keys[key].as_secs_f64(), ui.scope_id().with(("key", frame, key)));
        let at = lanes.key_at(block, seconds);
        if !ui.is_rect_visible(Rect::from_pos(at).expand(8.0)) && !ui.ctx().is_being_dragged(id) {
            return;
        }
        let name = || format!("Key {} of {}", key + 1, blocks::label_of(block));
        let response = widgets::hotspot(
            ui,
            Rect::from_center_size(at, Vec2::splat(14.0)),
            id,
            Sense::click_and_drag(),
            name,
        );
        if response.clicked() || response.secondary_clicked() || response.drag_started() {
            self.picked = Some(Picked::Key(frame, key));
        }
        if response.double_clicked() {
            transport(session, Transport::Scrub(seconds));
        }
        self.drag(
            session,
            &response,
            Grab { start: seconds, end: seconds, lane: 0 },
            "Move key",
            |editor, from, by| {
                editor.move_key(frame, key, from.start + lanes.axis.duration(by.x)).map(drop)
            },
        );
        response.context_menu(|ui| {
            for (label, ease) in EASES {
                let check = if key + 1 < block.keys.len() {
                    Ok(())
                } else {
                    Err("no segment starts at the last key")
                };
                if widgets::if_allowed(ui, check, |ui| ui.button(label)).clicked() {
                    edit_timeline(session, "Set ease", |editor| editor.set_ease(frame, key, ease));
                }
            }
            ui.separator();
            if widgets::button(ui, Icon::Trash2, "Delete key").clicked() {
                self.delete(session);
            }
        });
        let colour = match self.picked == Some(Picked::Key(frame, key)) {
            true => theme::ACCENT,
            false if block.keys[key] > block.end() => theme::FAINT,
            false => theme::TEXT,
        };
        time_axis::diamond(&lanes.painter, at, if response.hovered() { 7.5 } else { 6.0 }, colour);
    }

    /// Makes an edit on each frame of a drag. `change` is given what was grabbed, and how far the
    /// pointer has gone since.
    fn drag(
        &mut self,
        session: &mut Session,
        response: &Response,
        grab: Grab,
        label: &str,
        change: impl FnOnce(&mut Editor, Grab, Vec2) -> Result<(), Error>,
    ) {
        if response.drag_started_by(PointerButton::Primary) {
            self.dragged = edit_timeline(session, label, Editor::begin_drag).map(|()| grab);
        }
        let Some(from) = self.dragged else { return };
        if response.drag_stopped() {
            self.dragged = None;
            edit_timeline(session, label, |editor| {
                editor.end_drag();
                Ok(())
            });
        } else if let Some(by) = response
            .total_drag_delta()
            .filter(|_| response.drag_started() || response.drag_delta() != Vec2::ZERO)
        {
            edit_timeline(session, label, |editor| change(editor, from, by));
        }
    }

    fn block_menu(&mut self, ui: &mut Ui, session: &mut Session, frame: usize, block: &Block) {
        let Some(can_key) = editor(session).map(|editor| editor.can_key_frame(frame)) else {
            return;
        };
        if widgets::if_allowed(ui, can_key, |ui| {
            widgets::button(ui, Icon::DiamondPlus, "Key at the playhead")
        })
        .clicked()
        {
            edit_timeline(session, "Key", |editor| editor.key_frame(frame));
        }
        self.auto_checkbox(ui, session, frame, block.is_auto);
        ui.separator();
        if widgets::button(ui, Icon::Trash2, "Delete block").clicked() {
            self.delete(session);
        }
    }

    pub(super) fn auto_checkbox(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        frame: usize,
        mut is_auto: bool,
    ) {
        if ui
            .checkbox(&mut is_auto, "Automatic duration")
            .on_hover_text("The block follows its action's length")
            .changed()
        {
            edit_timeline(session, "Set duration", |editor| editor.set_auto(frame, is_auto));
        }
    }

    /// Clicks, the menu and drops on the space between blocks.
    fn background(&mut self, ui: &Ui, session: &mut Session, lanes: &Lanes, background: &Response) {
        let place = |pointer: Pos2| {
            (self.snap(lanes.axis.seconds(pointer.x)), ((pointer.y - lanes.top) / LANE) as u32)
        };
        if let Some(pointer) =
            background.interact_pointer_pos().filter(|_| background.secondary_clicked())
        {
            ui.data_mut(|data| data.insert_temp(background.id, place(pointer)));
        }
        let pointer = ui
            .input(|input| input.pointer.latest_pos())
            .filter(|_| ui.rect_contains_pointer(background.rect));
        let dropped_at = pointer.map(place);
        if background.clicked() {
            self.picked = None;
        }
        background.context_menu(|ui| {
            if let Some((action, (start, lane))) =
                action_menu(ui, session).zip(ui.data(|data| data.get_temp(background.id)))
            {
                self.add_frame(session, &action, start, lane);
            }
        });

        let Some(((start, lane), action)) =
            dropped_at.zip(egui::DragAndDrop::payload::<Dragged>(ui.ctx()))
        else {
            return;
        };
        if ui.input(|input| input.pointer.any_released()) {
            egui::DragAndDrop::clear_payload(ui.ctx());
            return self.add_frame(session, &action, start, lane);
        }
        let Some(editor) = editor(session) else { return };
        let ghost =
            editor.preview_frame(action.frame(editor, session.target.as_ref(), start, lane));
        lanes.draw_ghost(ghost.as_ref().ok(), start, lane);
        let tooltip = Tooltip::always_open(
            ui.ctx().clone(),
            ui.layer_id(),
            background.id,
            egui::PopupAnchor::Pointer,
        );
        tooltip.gap(16.0).show(|ui| match &ghost {
            Ok(block) => ui.label(format!("{} at {start} s", blocks::label_of(block))),
            Err(error) => {
                ui.colored_label(theme::ERROR, widgets::sentence(&error.problems()[0].cause))
            }
        });
    }
}
