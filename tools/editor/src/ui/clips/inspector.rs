//! The form for the open clip, or for the block, the key or the mark that is selected in it.

use egui::{ScrollArea, Ui};
use serde_json::{Value, json};
use throng_bake::editing::written_value;

use super::blocks::label_of;
use super::{ClipPanel, Picked, edit_timeline, editor, marks, palette, pose_form, timeline};
use crate::clips::entry::{Entry, MarkKind};
use crate::clips::{OpenClip, TimelineHome};
use crate::json::schema::{self, Schema};
use crate::json::{self, Pointer};
use crate::session::Session;
use crate::ui::form::{Change, Field, Fields, Names};
use crate::ui::theme;
use crate::ui::widgets::{self, Icon};

/// The fields of a clip that most users want, which come first.
const USUAL: [&str; 5] = ["loop", "trim", "mirror", "fade", "next"];
/// Those that make locomotion of it.
const FEET: [&str; 6] =
    ["find_loop", "close_loop", "lock_feet", "footfalls", "root_motion", "ground_speed"];

impl ClipPanel {
    pub fn inspector(&mut self, ui: &mut Ui, session: &mut Session, revealed: Option<&Pointer>) {
        if session.clip.is_none() {
            return widgets::empty_state(
                ui,
                Icon::MousePointerClick,
                "Nothing to inspect",
                "A clip's fields appear here.",
                |_| {},
            );
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            match timeline(session).map(|it| it.home.clone()) {
                Some(home) => {
                    pose_form::show(ui, session);
                    self.timeline_form(ui, session, &home, revealed);
                }
                None => self.entry_form(ui, session, revealed),
            }
        });
    }

    fn timeline_form(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        home: &TimelineHome,
        revealed: Option<&Pointer>,
    ) {
        let frame = match self.picked {
            Some(Picked::Key(frame, key)) => return self.key_form(ui, session, home, frame, key),
            Some(Picked::Frame(frame)) => Some(frame),
            _ => None,
        };
        match frame.and_then(|frame| Some((frame, editor(session)?.blocks().get(frame)?.clone()))) {
            Some((frame, block)) => {
                widgets::title(
                    ui,
                    palette::look_of(block.kind),
                    &label_of(&block),
                    &format!("{} block", schema::label(block.kind)),
                );
                self.auto_checkbox(ui, session, frame, block.is_auto);
            }
            None => widgets::title(
                ui,
                palette::look_of("timeline"),
                home.name(&session.project),
                "Timeline",
            ),
        }
        let pointer = frame.map_or(home.pointer(), |frame| home.pointer().to("frames").to(frame));
        let changes = form(session, home, revealed, |fields, document| {
            let Some(field) =
                Field::at(Schema::of_manifests(), document, &Pointer::default(), &pointer)
            else {
                return;
            };
            fields.problems_at(ui, &pointer, false);
            // An automatic duration is the checkbox above.
            fields.object(ui, &field, |name| {
                name != "frames" && (name != "duration" || field.value[name].as_f64() > Some(0.0))
            });
        });
        apply(session, home, changes);
    }

    /// A key's time and value, and the ease of the segment that starts at it.
    fn key_form(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        home: &TimelineHome,
        frame: usize,
        key: usize,
    ) {
        let Some(block) = editor(session)
            .and_then(|it| it.blocks().get(frame))
            .filter(|it| key < it.keys.len())
            .cloned()
        else {
            return;
        };
        widgets::title(
            ui,
            (Icon::Diamond, theme::TEAL),
            &format!("Key {} of {}", key + 1, block.keys.len()),
            &label_of(&block),
        );
        let (track, local) = (
            home.pointer().to("frames").to(frame).to("action").to("track"),
            (block.keys[key] - block.start).as_secs_f64(),
        );
        let time = json::number(block.keys[key].as_secs_f64());
        let changes = form(session, home, None, |fields, document| {
            let at = |pointer: &Pointer| {
                Field::at(Schema::of_manifests(), document, &Pointer::default(), pointer)
            };
            let Some(start) = at(&home.pointer().to("frames").to(frame).to("start")) else {
                return;
            };
            fields
                .field(ui, &Field::new("Time", start.schema, Pointer::default().to("time"), &time));

            // The file may list the keys in any order.
            let is_here =
                |time: &Value| time.as_f64().is_some_and(|time| (time - local).abs() < 1e-6);
            let written = track.get(document);
            let plain = json::items(&written["keys"])
                .iter()
                .rposition(|it| is_here(&it[0]))
                .map(|it| track.to("keys").to(it).to(1));
            if let Some(value) = plain.as_ref().and_then(at) {
                fields.field(ui, &Field::new("Value", value.schema, value.pointer, value.value));
            }
            let bezier = json::items(&written["bezier"])
                .iter()
                .rposition(|it| is_here(&it["time"]))
                .map(|it| track.to("bezier").to(it));
            if let Some(key) = bezier.as_ref().and_then(at) {
                fields.object(ui, &key, |name| name != "time");
            }
            if key + 1 < block.keys.len() && plain.is_some() {
                let linear = json!("linear");
                let ease = written["eases"]
                    .get(key)
                    .or(written.get("ease"))
                    .filter(|it| !it.is_null())
                    .unwrap_or(&linear);
                fields.field(
                    ui,
                    &Field::new(
                        "Ease to next",
                        Schema::of_graphs("OneShot").forms()[0]
                            .field("fade_in_curve")
                            .unwrap_or(start.schema),
                        Pointer::default().to("ease"),
                        ease,
                    ),
                );
            }
        });

        for change in changes {
            let Change::Set(pointer, value) = &change else { continue };
            match pointer
                .within(&Pointer::default())
                .and_then(|steps| steps.first())
                .map(String::as_str)
            {
                Some("time") => {
                    _ = edit_timeline(session, "Move key", |editor| {
                        editor.set_grid(None)?;
                        editor.move_key(frame, key, value.as_f64().unwrap_or(0.0))
                    })
                }
                Some("ease") => self.change_ease(session, [frame, key], change),
                _ => apply(session, home, vec![change]),
            }
        }
    }

    /// Makes a form's change to the ease of one segment.
    fn change_ease(&mut self, session: &mut Session, [frame, segment]: [usize; 2], change: Change) {
        let Some(throng_bake::timeline::Action::Track(track)) =
            editor(session).map(|it| &it.timeline().frames[frame].action)
        else {
            return;
        };
        let mut edited = json!({"ease": written_value(&track.eases.get(segment).or(track.ease.as_ref()).cloned().unwrap_or_default())});
        if let Some(ease) = change
            .apply(&mut edited)
            .ok()
            .and_then(|()| serde_json::from_value(edited["ease"].take()).ok())
        {
            edit_timeline(session, "Set ease", |editor| editor.set_ease(frame, segment, ease));
        }
    }

    fn entry_form(&mut self, ui: &mut Ui, session: &mut Session, revealed: Option<&Pointer>) {
        let Some(OpenClip::Imported(player)) = &session.clip else { return };
        let entry = Entry::of(&player.name, &session.project);
        let Some(schema) =
            Schema::of_manifests().forms()[0].field("edit").and_then(|it| it.forms()[0].item(0))
        else {
            return;
        };
        let (clip, names) = (
            Field::new("", schema, entry.pointer.clone(), &entry.value),
            Names { baked: &session.baked, graph: None },
        );
        let mut fields = Fields::new(names, session.baked.problems_of(Some(&entry.file)), revealed);

        let mark = match self.picked {
            Some(Picked::Mark(kind, index)) => clip
                .inner(&entry.pointer.to(kind.list()).to(index))
                .filter(|it| it.value.is_object())
                .map(|it| (kind, it)),
            _ => None,
        };
        if let Some((kind, mark)) = mark {
            widgets::title(
                ui,
                marks::look_of(kind),
                json::text(&mark.value["name"]),
                &format!("{} of {}", schema::label(kind.noun()), player.name),
            );
            fields.problems_at(ui, &mark.pointer, false);
            fields.object(ui, &mark, |_| true);
        } else {
            widgets::title(
                ui,
                (Icon::Film, theme::BLUE),
                &player.name,
                &format!(
                    "Clip · {:.3} s · {}",
                    player.length,
                    if player.loops { "loops" } else { "plays once" }
                ),
            );
            [entry.pointer.clone(), entry.pointer.to("name")]
                .iter()
                .for_each(|it| fields.problems_at(ui, it, false));
            USUAL.iter().for_each(|usual| fields.object(ui, &clip, |name| name == *usual));
            ui.add_space(6.0);
            widgets::heading(ui, "On the ground", |_| {});
            if let Some(gait) = player.gait() {
                let (speed, turn, slide) =
                    (gait.speed(), gait.turn.to_degrees(), gait.slide() * 100.0);
                ui.colored_label(
                    theme::MUTED,
                    format!("{speed:.2} m/s · turns {turn:.0}° · slides {slide:.1} cm"),
                );
            }
            FEET.iter().for_each(|field| fields.object(ui, &clip, |name| name == *field));
            ui.add_space(6.0);
            widgets::heading(ui, "More", |_| {});
            let is_on_lane = |name: &str| MarkKind::ALL.iter().any(|kind| kind.list() == name);
            let is_copy = entry.pointer.parent().last() == "clips";
            fields.object(ui, &clip, |name| {
                name != "name"
                    && (name != "from" || is_copy)
                    && !USUAL.contains(&name)
                    && !FEET.contains(&name)
                    && !is_on_lane(name)
            });
        }
        for change in fields.changes {
            let outcome = entry.edit(&mut session.project, &change.label(), |document| {
                change.apply(document)?;
                entry.follow_trim(document)
            });
            session.report(outcome);
        }
    }
}

/// Shows a form over a timeline's file, and returns its changes.
fn form(
    session: &Session,
    home: &TimelineHome,
    revealed: Option<&Pointer>,
    show: impl FnOnce(&mut Fields<'_>, &Value),
) -> Vec<Change> {
    let names = Names { baked: &session.baked, graph: None };
    let mut fields = Fields::new(names, session.baked.problems_of(Some(&home.file)), revealed);
    show(&mut fields, session.project.value(&home.file));
    fields.changes
}

/// A form's changes go straight to the file, so that they can pass through states that the timeline
/// editor would refuse.
fn apply(session: &mut Session, home: &TimelineHome, changes: Vec<Change>) {
    for change in changes {
        let outcome = session
            .project
            .edit_file(&home.file, &change.label(), |document| change.apply(document));
        session.report(outcome);
    }
}
