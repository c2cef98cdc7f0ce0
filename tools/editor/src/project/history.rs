//! Undo and redo.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::Content;

/// The most steps that are kept. Each holds a copy of the files that it changed.
const MAX_STEPS: usize = 1000;

#[derive(Default)]
pub(super) struct History {
    done: VecDeque<Step>,
    undone: Vec<Step>,
    gesture: Option<u64>,
    /// Whether the latest step was made in the gesture that is under way.
    is_open: bool,
}

struct Step {
    label: String,
    changes: Vec<FileChange>,
}

pub(super) struct FileChange {
    pub path: PathBuf,
    pub before: Content,
    pub after: Content,
}

impl History {
    pub fn set_gesture(&mut self, gesture: Option<u64>) {
        self.is_open &= gesture == self.gesture;
        self.gesture = gesture;
    }

    pub fn record(&mut self, label: &str, mut changes: Vec<FileChange>) {
        if changes.is_empty() {
            return;
        }
        let earlier = self.done.pop_back_if(|step| self.is_open && step.label == label);
        for first in earlier.into_iter().flat_map(|step| step.changes) {
            match changes.iter_mut().find(|change| change.path == first.path) {
                Some(change) => change.before = first.before,
                None => changes.push(first),
            }
        }
        if self.done.len() == MAX_STEPS {
            self.done.pop_front();
        }
        self.done.push_back(Step { label: label.to_owned(), changes });
        self.undone.clear();
        self.is_open = self.gesture.is_some();
    }

    /// Drops the steps that would overwrite a file, and those that can only be reached through them.
    pub fn forget(&mut self, path: &Path) {
        let touches = |step: &Step| step.changes.iter().any(|change| change.path == path);
        self.done.drain(..self.done.iter().rposition(touches).map_or(0, |last| last + 1));
        self.undone.drain(..self.undone.iter().rposition(touches).map_or(0, |last| last + 1));
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.done.back().map(|step| step.label.as_str())
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.undone.last().map(|step| step.label.as_str())
    }

    /// Steps back, and returns the contents to restore.
    pub fn undo(&mut self) -> Vec<(PathBuf, Content)> {
        self.is_open = false;
        let Some(step) = self.done.pop_back() else { return Vec::new() };
        let contents = step.changes.iter().map(|it| (it.path.clone(), it.before.clone())).collect();
        self.undone.push(step);
        contents
    }

    /// Steps forward, and returns the contents to restore.
    pub fn redo(&mut self) -> Vec<(PathBuf, Content)> {
        self.is_open = false;
        let Some(step) = self.undone.pop() else { return Vec::new() };
        let contents = step.changes.iter().map(|it| (it.path.clone(), it.after.clone())).collect();
        self.done.push_back(step);
        contents
    }
}
