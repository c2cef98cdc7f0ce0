//! Undo, redo and drags.

use super::{Draft, Editor};
use crate::Error;
use crate::timeline::{Frame, Timeline};

#[derive(Clone, Debug, Default)]
pub(super) struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
    is_dragging: bool,
    /// The open drag's label and the timelines before it, once it has moved anything.
    dragged: Option<(&'static str, Draft)>,
}

/// One step of undo or redo: what to restore.
#[derive(Clone, Debug)]
struct Step {
    label: &'static str,
    /// The timelines to restore, each beside its frames. An unchanged frame is `None`, so that a
    /// long history does not hold every key many times.
    timelines: Vec<(Timeline, Vec<Option<Box<Frame>>>)>,
    open_there: usize,
    open_here: usize,
}

impl Editor {
    /// Takes back the latest edit, and opens the timeline that it was made in. Returns what the
    /// edit is called, unless there was none.
    ///
    /// # Errors
    /// During playback.
    pub fn undo(&mut self) -> Result<Option<&'static str>, Error> {
        self.require_paused()?;
        self.end_drag();
        let Some(step) = self.history.done.pop() else { return Ok(None) };
        let (label, back) = (step.label, self.cross(step));
        self.history.undone.push(back);
        Ok(Some(label))
    }

    /// Repeats the edit that was last undone, unless another has been made since.
    ///
    /// # Errors
    /// During playback.
    pub fn redo(&mut self) -> Result<Option<&'static str>, Error> {
        self.require_paused()?;
        self.end_drag();
        let Some(step) = self.history.undone.pop() else { return Ok(None) };
        let (label, back) = (step.label, self.cross(step));
        self.history.done.push(back);
        Ok(Some(label))
    }

    /// How many edits can be undone. An open drag is not yet among them.
    pub fn undo_count(&self) -> usize {
        self.history.done.len()
    }

    /// How many edits can be redone.
    pub fn redo_count(&self) -> usize {
        self.history.undone.len()
    }

    /// Starts a drag: the moves and resizes that follow show at once, and are undone together.
    ///
    /// # Errors
    /// During playback.
    pub fn begin_drag(&mut self) -> Result<(), Error> {
        self.require_paused()?;
        self.end_drag();
        self.history.is_dragging = true;
        Ok(())
    }

    /// Ends any open drag as one step to undo. Other edits, undo, redo and playback also end it.
    pub fn end_drag(&mut self) {
        self.history.is_dragging = false;
        if let Some((label, before)) = self.history.dragged.take() {
            self.record(label, before);
        }
    }

    /// Puts back whatever an open drag has moved, and leaves no step.
    pub fn cancel_drag(&mut self) {
        self.history.is_dragging = false;
        if let Some((_, before)) = self.history.dragged.take() {
            self.restore(before);
        }
    }

    /// Makes a change as a part of the open drag, or else as a step of its own.
    pub(super) fn drag(
        &mut self,
        label: &'static str,
        change: impl FnOnce(&Self, &mut Draft) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !self.history.is_dragging {
            return self.edit(label, change);
        }
        let (draft, clips) = self.propose(change)?;
        let before = self.adopt(draft, clips);
        self.history.dragged.get_or_insert((label, before));
        Ok(())
    }

    /// Notes an edit that has just been made.
    pub(super) fn record(&mut self, label: &'static str, before: Draft) {
        let step = self.step_to(label, before);
        self.history.done.push(step);
        self.history.undone.clear();
    }

    fn step_to(&self, label: &'static str, there: Draft) -> Step {
        let timelines = there.timelines.into_iter().enumerate().map(|(number, mut timeline)| {
            let frames = std::mem::take(&mut timeline.frames).into_iter().enumerate();
            let frames = frames.map(|(index, frame)| {
                (self.frame_at(number, index) != Some(&frame)).then(|| Box::new(frame))
            });
            (timeline, frames.collect())
        });
        let timelines = timelines.collect();
        Step { label, timelines, open_there: there.open, open_here: self.open }
    }

    /// Applies a step of undo or redo, and returns the step that reverses it.
    fn cross(&mut self, step: Step) -> Step {
        let timelines =
            step.timelines.into_iter().enumerate().map(|(number, (mut timeline, frames))| {
                let here = |index: usize| self.document.timelines[number].frames[index].clone();
                let frames = frames.into_iter().enumerate();
                let frames =
                    frames.map(|(index, frame)| frame.map_or_else(|| here(index), |it| *it));
                timeline.frames = frames.collect();
                timeline
            });
        let there = Draft { timelines: timelines.collect(), open: step.open_there };
        let left = self.restore(there);
        self.step_to(step.label, Draft { open: step.open_here, ..left })
    }

    fn restore(&mut self, draft: Draft) -> Draft {
        let clips = self.flatten(&draft.timelines).expect("it was built before");
        self.adopt(draft, clips)
    }
}
