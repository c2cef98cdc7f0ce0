//! The model that a timeline editor sits on.
//!
//! An edit is made to a copy of the timelines, which is then built as the bake would build it. Only
//! if that succeeds does the copy replace them. So what is shown is what will play, a document can
//! always be baked, and a refusal needs nothing put back.

mod building;
mod frames;
mod history;
mod keying;
mod keys;
mod playback;
mod pose;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use throng_formats::source::clips::Document;

use self::history::History;
use self::playback::Playback;
pub use self::pose::LivePose;
use super::{Block, Channel, Frame, Timeline};
use crate::import::parse_clips;
use crate::model::{Clip, Model, Value};
use crate::output::{FileKind, write_files};
use crate::{Diagnostic, Error, Time, json, pattern, text};

/// A clip document whose timelines are being edited, one of which is open.
///
/// Frames go by their place in that timeline's list, and keys by their order in time. Times are in
/// the timeline's seconds. Each edit is one step to undo. One that is refused says why and changes
/// nothing: every edit is refused during playback, or if the bake would refuse its result.
///
/// ```
/// use throng_bake::glam::Vec2;
/// use throng_bake::model::{Model, Value};
/// use throng_bake::timeline::Editor;
///
/// let mut editor = Editor::new(Model::default(), "open")?;
/// for (seconds, x) in [(1.0, 0.0), (3.0, 10.0)] {
///     editor.scrub(seconds)?;
///     editor.set("Door:position", Vec2::new(x, 0.0))?;
///     editor.key(&["Door:position".into()])?;
/// }
/// editor.scrub(2.0)?;
/// assert_eq!(editor.pose().value("Door:position:x"), Some(Value::Float(5.0)));
///
/// editor.undo()?;
/// assert_eq!(editor.pose().value("Door:position:x"), Some(Value::Float(0.0)));
/// # Ok::<(), throng_bake::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Editor {
    /// The document, which has at least one timeline.
    document: Document,
    open: usize,
    /// The model with the document applied, except for its removals. The timelines are its last
    /// clips.
    model: Model,
    /// The timelines as they are in the file.
    saved: Option<Vec<Timeline>>,
    history: History,
    playback: Playback,
    /// Values that were set by hand and have not been keyed.
    posed: BTreeMap<Channel, Value>,
    grid: Option<Time>,
}

/// The state that an edit can change.
#[derive(Clone, Debug)]
struct Draft {
    timelines: Vec<Timeline>,
    open: usize,
}

impl Editor {
    /// A new document with one empty timeline. `model` has the rig and the clips that it can play.
    ///
    /// # Errors
    /// Any problem in the model, or if the name is taken.
    pub fn new(model: Model, timeline: &str) -> Result<Self, Error> {
        let document = Document { timelines: vec![Timeline::new(timeline)], ..Document::default() };
        Self::with_document(model, document, None)
    }

    /// Reads a clip document, and opens its first timeline, or else a new one called `untitled`.
    /// `model` is what the bake would apply it to, and so was imported without it.
    ///
    /// # Errors
    /// If the file cannot be read, or the bake would refuse it.
    pub fn load(model: Model, path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let document = parse_clips(&text::read(path)?);
        let mut document = document.map_err(|problem| problem.in_file(path))?;
        let saved = document.timelines.clone();
        if saved.is_empty() {
            document.timelines.push(Timeline::new("untitled"));
        }
        Self::with_document(model, document, Some(saved)).map_err(|error| error.in_file(path))
    }

    /// Opens the first timeline of a document that is in memory.
    #[doc(hidden)] // For the editor, which keeps the files itself.
    pub fn of_document(model: Model, document: Document) -> Result<Self, Error> {
        require_timeline(&document.timelines)?;
        Self::with_document(model, document, None)
    }

    fn with_document(
        base: Model,
        document: Document,
        saved: Option<Vec<Timeline>>,
    ) -> Result<Self, Error> {
        Ok(Self {
            model: building::apply(base, &document)?,
            document,
            open: 0,
            saved,
            history: History::default(),
            playback: Playback::default(),
            posed: BTreeMap::new(),
            grid: None,
        })
    }

    /// Writes the document beside `path` and renames it into place. Equal documents give equal
    /// text, with a line for each key.
    ///
    /// # Errors
    /// If a file that is not a clip document is there, or the file system refuses. A file that was
    /// there is then as it was.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let is_one = |text: &str| parse_clips(text).is_ok();
        let kind = FileKind::Text { name: "a clip document", is_one: &is_one };
        write_files(kind, &[(path, json::print(&self.document))])?;
        self.saved = Some(self.document.timelines.clone());
        Ok(())
    }

    /// Whether the document differs from what was last loaded or saved.
    pub fn is_modified(&self) -> bool {
        self.saved.as_ref() != Some(&self.document.timelines)
    }

    /// All of the document's timelines, as they are written.
    pub fn timelines(&self) -> &[Timeline] {
        &self.document.timelines
    }

    /// The rig, with every clip and timeline, even any that the document goes on to remove.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The open timeline, as it is written.
    pub fn timeline(&self) -> &Timeline {
        &self.document.timelines[self.open]
    }

    /// A block for each frame of the open timeline.
    pub fn blocks(&self) -> &[Block] {
        self.clip().timeline.as_deref().unwrap_or_default()
    }

    /// The open timeline's length.
    pub fn length(&self) -> Time {
        self.clip().length
    }

    /// Opens another of the document's timelines, paused at its start. This is not an edit.
    ///
    /// # Errors
    /// If there is none with this name.
    pub fn open(&mut self, name: &str) -> Result<(), Error> {
        let index = self.find_timeline(name)?;
        self.end_drag();
        (self.open, self.playback) = (index, Playback::default());
        self.posed.clear();
        Ok(())
    }

    /// Adds a timeline, and opens it.
    ///
    /// # Errors
    /// If the edit is refused.
    pub fn add_timeline(&mut self, timeline: Timeline) -> Result<(), Error> {
        self.edit("add timeline", |_, draft| {
            draft.open = draft.timelines.len();
            draft.timelines.push(timeline);
            Ok(())
        })
    }

    /// Takes out a timeline.
    ///
    /// # Errors
    /// If the edit is refused, as it is if another plays this one, or this is the only one.
    pub fn remove_timeline(&mut self, name: &str) -> Result<(), Error> {
        self.edit("remove timeline", |editor, draft| {
            let index = editor.find_timeline(name)?;
            draft.timelines.remove(index);
            draft.open = draft.open.saturating_sub(usize::from(index <= draft.open));
            match draft.timelines.is_empty() {
                true => Err(refusal(format_args!("{name:?} is the only timeline"))),
                false => Ok(()),
            }
        })
    }

    /// Makes any other change to the open timeline, such as to its length or to an action's ease.
    ///
    /// # Errors
    /// If the edit is refused.
    pub fn change(&mut self, change: impl FnOnce(&mut Timeline)) -> Result<(), Error> {
        self.edit("change timeline", |_, draft| {
            change(draft.timeline());
            Ok(())
        })
    }

    /// Replaces all the timelines, as when another tool has changed them. The open one stays open if
    /// its name is still there.
    ///
    /// # Errors
    /// If the edit is refused, as it is for an empty list.
    pub fn replace_timelines(&mut self, timelines: Vec<Timeline>) -> Result<(), Error> {
        self.edit("replace timelines", |editor, draft| {
            require_timeline(&timelines)?;
            let open = timelines.iter().position(|it| it.name == editor.timeline().name);
            *draft = Draft { open: open.unwrap_or(draft.open.min(timelines.len() - 1)), timelines };
            Ok(())
        })
    }

    /// The frame at a place in the document, if there is one.
    fn frame_at(&self, timeline: usize, frame: usize) -> Option<&Frame> {
        self.document.timelines.get(timeline)?.frames.get(frame)
    }

    /// The open timeline's clip.
    fn clip(&self) -> &Clip {
        &self.model.clips[self.first_timeline() + self.open]
    }

    /// Where the timelines start among the model's clips.
    fn first_timeline(&self) -> usize {
        self.model.clips.len() - self.document.timelines.len()
    }

    fn find_timeline(&self, name: &str) -> Result<usize, Error> {
        let names = self.document.timelines.iter().map(|timeline| timeline.name.as_str());
        pattern::find("timeline", name, names).map_err(refusal)
    }

    /// Makes a change as one step to undo.
    fn edit(
        &mut self,
        label: &'static str,
        change: impl FnOnce(&Self, &mut Draft) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (draft, clips) = self.propose(change)?;
        self.end_drag();
        let before = self.adopt(draft, clips);
        self.record(label, before);
        Ok(())
    }

    /// Installs a proposal's timelines and clips, and returns the old timelines. Values set by hand
    /// are dropped.
    fn adopt(&mut self, draft: Draft, clips: Vec<Clip>) -> Draft {
        self.model.clips.truncate(self.first_timeline());
        self.model.clips.extend(clips);
        self.posed.clear();
        self.playback.cancel_fade();
        Draft {
            timelines: std::mem::replace(&mut self.document.timelines, draft.timelines),
            open: std::mem::replace(&mut self.open, draft.open),
        }
    }
}

impl Draft {
    fn timeline(&mut self) -> &mut Timeline {
        &mut self.timelines[self.open]
    }
}

fn require_timeline(timelines: &[Timeline]) -> Result<(), Error> {
    if timelines.is_empty() { Err(refusal("there is no timeline")) } else { Ok(()) }
}

fn refusal(cause: impl Display) -> Error {
    Diagnostic::new("", cause).into()
}
