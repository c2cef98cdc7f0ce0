//! The Clips tab: timelines to author, and the marks and trim of imported clips.

mod blocks;
pub mod contacts;
mod inspector;
mod lanes;
mod lists;
mod marks;
mod palette;
mod pose_form;
mod transport;

use std::path::Path;

use egui::Ui;
use serde_json::{Value, json};
use throng_bake::Error;
use throng_bake::timeline::Editor;

use super::actions::Selection;
use super::time_axis::TimeView;
use super::widgets::{self, Icon};
use crate::bake::Problem;
use crate::clips::entry::{Entry, MarkKind};
use crate::clips::{OpenClip, OpenTimeline, Target, Transport};
use crate::json::{self, Pointer};
use crate::session::Session;

pub struct ClipPanel {
    clip_search: String,
    joint_search: String,
    picked: Option<Picked>,
    time: TimeView,
    /// What drags snap to, in seconds.
    grid: Option<f64>,
    /// How long a previewed cross-fade takes, if not as long as its clip says.
    fade: Option<f64>,
    /// The times and the lane of what is being dragged, as they were when the drag began.
    dragged: Option<Grab>,
    /// Whether a clip has been opened for the user, as is done once.
    has_begun: bool,
}

/// What is selected in the open clip.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Picked {
    Frame(usize),
    /// A frame, and one of its keys in order of time.
    Key(usize, usize),
    Mark(MarkKind, usize),
}

#[derive(Clone, Copy)]
struct Grab {
    start: f64,
    end: f64,
    lane: u32,
}

impl Default for ClipPanel {
    fn default() -> Self {
        Self {
            clip_search: String::new(),
            joint_search: String::new(),
            picked: None,
            time: TimeView::default(),
            grid: Some(0.05),
            fade: None,
            dragged: None,
            has_begun: false,
        }
    }
}

impl ClipPanel {
    /// The transport, and under it the open clip laid out in time.
    pub fn editor(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.take_available_space();
        if !self.has_begun && session.baked.archive.is_some() {
            self.has_begun = true;
            let first = crate::clips::timelines(&session.project).into_iter().next();
            if let Some((_, name)) = first.filter(|_| session.clip.is_none()) {
                self.open(session, &name);
            }
        }
        if session.clip.is_none() {
            let advice = "Pick a clip on the left to give it events, markers and a trim, or lay out a new one from actions and keys.";
            return widgets::empty_state(ui, Icon::Film, "No clip is open", advice, |ui| {
                if widgets::primary_button(ui, Icon::Plus, "Make a timeline").clicked() {
                    self.add_timeline(session, None);
                }
            });
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        self.transport_bar(ui, session);
        if timeline(session).is_some() {
            self.palette(ui, session);
            self.lanes(ui, session);
        } else {
            self.marks(ui, session);
        }
    }

    /// Opens the clip that a problem is in, and selects its part. Returns whether it is in one.
    pub fn reveal(&mut self, session: &mut Session, file: &Path, problem: &Problem) -> bool {
        let top = Pointer::default();
        let steps =
            Vec::from_iter(problem.pointer.within(&top).into_iter().flatten().map(String::as_str));
        let name = match steps[..] {
            [list @ ("timelines" | "clips" | "edit"), index, ..] => {
                session.project.value(file)[list][index.parse().unwrap_or(0)]["name"].clone()
            }
            // The bake words the place of a whole clip as `clip "Walk"`.
            _ => problem
                .place
                .strip_prefix("clip ")
                .and_then(|name| serde_json::from_str(name).ok())
                .unwrap_or_default(),
        };
        self.open(session, json::text(&name));
        if let [_, _, list, index, ..] = steps[..]
            && let Ok(index) = index.parse()
        {
            let kind = MarkKind::ALL.into_iter().find(|kind| kind.list() == list);
            self.picked = kind
                .map(|kind| Picked::Mark(kind, index))
                .or((list == "frames").then_some(Picked::Frame(index)));
        }
        session.clip.is_some()
    }

    pub fn select_nothing(&mut self) {
        self.picked = None;
    }

    pub fn frame(&mut self) {
        self.time.reset();
    }

    fn open(&mut self, session: &mut Session, name: &str) {
        session.clip = OpenClip::new(name, &session.project, &session.baked);
        (self.picked, self.has_begun) = (None, true);
        self.frame();
    }

    /// Adds and opens a timeline, which may start by playing a clip.
    fn add_timeline(&mut self, session: &mut Session, clip: Option<&str>) {
        let (clips, timelines) =
            (session.baked.clip_names(), crate::clips::timelines(&session.project));
        let wanted = clip.map_or("timeline".into(), |clip| format!("{clip}_posed"));
        let name = json::unique_name(&wanted, |name| {
            clips.contains(&name) || timelines.iter().any(|it| it.1 == name)
        });
        let frames = Vec::from_iter(clip.map(|clip| json!({"action": {"play": clip}})));
        let Some(file) = session.project.clip_files().pop() else { return };
        let added = session.project.edit_file(&file, "Add timeline", |document| {
            Ok(Pointer::default()
                .to("timelines")
                .push(document, json!({"name": name, "frames": frames})))
        });
        session.report(added);
        self.open(session, &name);
    }

    fn snap(&self, seconds: f64) -> f64 {
        let step = self.grid.unwrap_or(1e-3);
        json::number((seconds / step).round() * step).as_f64().unwrap_or(0.0).max(0.0)
    }
}

impl Selection for ClipPanel {
    fn copy(&self, session: &Session) -> Option<Value> {
        let (list, part) = match (self.picked?, session.clip.as_ref()?) {
            (Picked::Frame(frame), OpenClip::Timeline(timeline)) => (
                "frames",
                timeline.home.pointer().get(session.project.value(&timeline.home.file))["frames"]
                    .get(frame)?
                    .clone(),
            ),
            (Picked::Mark(kind, index), OpenClip::Imported(player)) => (
                kind.list(),
                Entry::of(&player.name, &session.project).value[kind.list()].get(index)?.clone(),
            ),
            _ => return None,
        };
        Some(json!({list: [part]}))
    }

    /// What is pasted starts at the playhead.
    fn paste(&mut self, session: &mut Session, fragment: &Value) {
        let Some(clip) = &session.clip else { return };
        let (playhead, length) = (self.snap(clip.playhead()), clip.length());
        let kind = MarkKind::ALL.into_iter().find(|kind| fragment[kind.list()][0].is_object());
        match (
            timeline(session).is_some(),
            serde_json::from_value::<throng_bake::timeline::Frame>(fragment["frames"][0].clone()),
            kind,
        ) {
            (true, Ok(mut frame), _) => {
                frame.start = playhead;
                self.picked = edit_timeline(session, "Paste", |editor| editor.add_frame(frame))
                    .map(Picked::Frame);
            }
            (false, _, Some(kind)) => self.add_mark(
                session,
                kind,
                kind.moved(&fragment[kind.list()][0], playhead, length),
            ),
            _ => _ = session.report(Err::<(), _>("The clipboard has nothing that belongs here")),
        }
    }

    fn delete(&mut self, session: &mut Session) {
        match self.picked.take() {
            Some(Picked::Frame(frame)) => {
                _ = edit_timeline(session, "Delete block", |editor| editor.remove_frame(frame))
            }
            Some(Picked::Key(frame, key)) => {
                _ = edit_timeline(session, "Delete key", |editor| editor.delete_key(frame, key))
            }
            Some(Picked::Mark(kind, index)) => {
                edit_entry(session, &format!("Delete {}", kind.noun()), |entry, document| {
                    entry.pointer.to(kind.list()).to(index).remove(document);
                });
            }
            None => {}
        }
    }
}

/// Works the open clip's transport.
pub fn transport(session: &mut Session, order: Transport<'_>) {
    if let Some(outcome) = session.clip.as_mut().map(|clip| clip.transport(order)) {
        session.report(outcome);
    }
}

/// Poses the picked joint or node of the open timeline, which is not an edit.
pub fn pose(session: &mut Session, act: impl FnOnce(&Target, &mut Editor) -> Result<(), Error>) {
    if let (Some(target), Some(OpenClip::Timeline(timeline))) = (&session.target, &mut session.clip)
        && let Some(outcome) = timeline.editor.as_mut().map(|editor| act(target, editor))
    {
        session.report(outcome);
    }
}

/// Keys some of the position (0), rotation (1) and scale (2) of the picked joint or node.
pub fn key_pose(session: &mut Session, parts: &[usize]) {
    match session.target.clone() {
        Some(target) => _ = edit_timeline(session, "Key", |editor| target.key(editor, parts)),
        None => _ = session.report(Err::<(), _>("Pick a joint or a node to key")),
    }
}

pub fn snapshot(session: &mut Session) {
    edit_timeline(session, "Snapshot", Editor::snapshot);
}

fn timeline(session: &Session) -> Option<&OpenTimeline> {
    if let OpenClip::Timeline(timeline) = session.clip.as_ref()? { Some(timeline) } else { None }
}

fn editor(session: &Session) -> Option<&Editor> {
    timeline(session)?.editor.as_ref()
}

/// Edits the open timeline. A refusal is shown to the user.
fn edit_timeline<T>(
    session: &mut Session,
    label: &str,
    change: impl FnOnce(&mut Editor) -> Result<T, Error>,
) -> Option<T> {
    let Some(OpenClip::Timeline(timeline)) = &mut session.clip else { return None };
    let outcome = timeline.edit(&mut session.project, label, change);
    session.report(outcome)
}

/// Edits the file that has the open clip's entry.
fn edit_entry<T>(
    session: &mut Session,
    label: &str,
    change: impl FnOnce(&Entry, &mut Value) -> T,
) -> Option<T> {
    let entry = Entry::of(session.clip.as_ref()?.name(&session.project), &session.project);
    let outcome = entry.edit(&mut session.project, label, |document| Ok(change(&entry, document)));
    session.report(outcome)
}
