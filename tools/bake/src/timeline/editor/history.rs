//! Undo, redo and drags.

use super::{Draft, Editor, build};
use crate::Error;
use crate::timeline::{Document, Timeline};

/// All that an edit can change.
#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) timelines: Vec<Timeline>,
    pub(super) open: usize,
}

/// What an edit is called, and the state on the other side of it.
type Step = (&'static str, State);

#[derive(Clone, Debug, Default)]
pub(super) struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
    is_dragging: bool,
    /// The step that the drag will be, once it has moved anything.
    dragged: Option<Step>,
}

impl History {
    pub(super) fn record(&mut self, label: &'static str, before: State) {
        self.done.push((label, before));
        self.undone.clear();
    }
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
        let Some((label, state)) = self.history.done.pop() else { return Ok(None) };
        let after = self.restore(state);
        self.history.undone.push((label, after));
        Ok(Some(label))
    }

    /// Makes again the edit that was last taken back, unless another has been made since.
    ///
    /// # Errors
    /// During playback.
    pub fn redo(&mut self) -> Result<Option<&'static str>, Error> {
        self.require_paused()?;
        self.end_drag();
        let Some((label, state)) = self.history.undone.pop() else { return Ok(None) };
        let before = self.restore(state);
        self.history.done.push((label, before));
        Ok(Some(label))
    }

    /// How many edits can be undone, and how many redone. An open drag is not yet among them.
    pub fn history(&self) -> (usize, usize) {
        (self.history.done.len(), self.history.undone.len())
    }

    /// Has the moves and resizes that follow show at once, and be undone together.
    ///
    /// # Errors
    /// During playback.
    pub fn begin_drag(&mut self) -> Result<(), Error> {
        self.require_paused()?;
        self.end_drag();
        self.history.is_dragging = true;
        Ok(())
    }

    /// Makes any open drag one step to undo. So do other edits, undo, redo and playback.
    pub fn end_drag(&mut self) {
        self.history.is_dragging = false;
        if let Some((label, before)) = self.history.dragged.take() {
            self.history.record(label, before);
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
        let before = self.adopt(self.propose(change)?);
        self.history.dragged.get_or_insert((label, before));
        Ok(())
    }

    fn restore(&mut self, state: State) -> State {
        let document = Document { timelines: state.timelines.clone(), ..self.document.clone() };
        let model = build(&self.base, &document).expect("it was built before");
        self.adopt((state, model))
    }
}
