//! Stores a crowd's actions, so that finding one, or one instance's, does not visit the others.

use std::ops::{Index, IndexMut, Range};
use std::sync::OnceLock;

use super::running::{Running, Status};
use crate::ids::{ActionId, Instance};
use crate::save::InstanceIndex;

/// The actions of a crowd. Those that come between steps are appended, and each step sorts them in.
/// A *position* counts through the sorted actions and then the appended ones.
#[derive(Default)]
pub(super) struct ActionList {
    /// By slot, and then by number.
    sorted: Vec<Running>,
    /// The actions that were started or loaded since the last step, in that order.
    appended: Vec<Running>,
    /// The appended actions by instance. While there is no index, they are all waiting to start and
    /// their numbers rise.
    index: OnceLock<InstanceIndex>,
    /// Empty, and kept so that sorting need not allocate.
    merged: Vec<Running>,
}

impl ActionList {
    pub(super) fn len(&self) -> usize {
        self.sorted.len() + self.appended.len()
    }

    pub(super) fn capacity(&self) -> usize {
        self.sorted.capacity()
    }

    /// Gives each list room for all the actions, since any may have to hold them.
    pub(super) fn reserve(&mut self) {
        let capacity = self.len().next_power_of_two().max(self.capacity());
        for list in [&mut self.sorted, &mut self.appended, &mut self.merged] {
            list.reserve_exact(capacity - list.len());
        }
        if let Some(index) = self.index.get_mut() {
            index.reserve(capacity, 0);
        }
    }

    /// The sorted actions, and the appended ones.
    pub(super) fn parts(&self) -> [&[Running]; 2] {
        [&self.sorted, &self.appended]
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Running> {
        self.sorted.iter_mut().chain(&mut self.appended)
    }

    /// Appends an action. Unless it is waiting to start and has the highest number so far, the list
    /// must be [sorted](Self::sort) before it is searched.
    pub(super) fn push(&mut self, action: Running) {
        if let Some(index) = self.index.get_mut() {
            index.push(Some(action.id.instance));
        }
        self.appended.push(action);
    }

    /// Appends an action from a save, in a crowd of so many `slots`. The action may have started
    /// already, and may have any number.
    pub(super) fn push_loaded(&mut self, action: Running, slots: usize) {
        let is_latest = self.appended.last().is_none_or(|last| last.id.number < action.id.number);
        if action.status != Status::Waiting || !is_latest {
            self.ensure_index(slots);
        }
        self.push(action);
    }

    /// Returns the position of an action, unless it is over.
    pub(super) fn find(&self, id: ActionId) -> Option<usize> {
        let is_match = |&at: &usize| self[at].id == id && self[at].status != Status::Over;
        let among_sorted = self.sorted.binary_search_by_key(&id, |action| action.id).ok();
        // This search can miss if there is an index, since the numbers then need not rise.
        let among_appended = || {
            let found = self.appended.binary_search_by_key(&id.number, |action| action.id.number);
            found.ok().map(|at| self.sorted.len() + at).filter(is_match)
        };
        let in_index = || self.indexed_positions(id.instance).find(is_match);
        among_sorted.filter(is_match).or_else(among_appended).or_else(in_index)
    }

    /// An instance's actions, in a crowd of so many `slots`. The first call builds the index.
    pub(super) fn all_of(
        &self,
        instance: Instance,
        slots: usize,
    ) -> impl Iterator<Item = &Running> {
        self.ensure_index(slots);
        self.started_of(instance)
    }

    /// An instance's started actions, and perhaps some that wait. It never builds the index.
    pub(super) fn started_of(&self, instance: Instance) -> impl Iterator<Item = &Running> {
        self.sorted_positions(instance).chain(self.indexed_positions(instance)).map(|at| &self[at])
    }

    /// Has `end` mark each of an instance's actions as over, in a crowd of so many `slots`.
    pub(super) fn end_all(
        &mut self,
        instance: Instance,
        slots: usize,
        mut end: impl FnMut(&mut Running),
    ) {
        let positions = self.sorted_positions(instance);
        self.sorted[positions].iter_mut().for_each(&mut end);
        self.ensure_index(slots);
        if let Some(index) = self.index.get_mut() {
            index.of(instance).for_each(|at| end(&mut self.appended[at as usize]));
            index.unlink(instance);
        }
    }

    /// Drops the actions for which `keep` is false.
    pub(super) fn retain(&mut self, mut keep: impl FnMut(&mut Running) -> bool) {
        self.sorted.retain_mut(&mut keep);
        self.appended.retain_mut(keep);
        self.reindex();
    }

    /// Merges the appended actions into the sorted ones, and returns them all.
    pub(super) fn sort(&mut self) -> &mut [Running] {
        let Self { sorted, appended, merged, .. } = self;
        if !appended.is_empty() {
            appended.sort_unstable_by_key(|action| action.id);
            let mut newer = appended.drain(..).peekable();
            for older in sorted.drain(..) {
                merged.extend(std::iter::from_fn(|| newer.next_if(|action| action.id < older.id)));
                merged.push(older);
            }
            merged.extend(newer);
            std::mem::swap(sorted, merged);
            self.reindex();
        }
        &mut self.sorted
    }

    fn sorted_positions(&self, instance: Instance) -> Range<usize> {
        let first = self.sorted.partition_point(|action| action.id.instance < instance);
        let own = self.sorted[first..].iter().take_while(|action| action.id.instance == instance);
        first..first + own.count()
    }

    /// The positions of an instance's appended actions, or none if there is no index.
    fn indexed_positions(&self, instance: Instance) -> impl Iterator<Item = usize> {
        let appended = self.index.get().into_iter().flat_map(move |index| index.of(instance));
        appended.map(|at| self.sorted.len() + at as usize)
    }

    fn ensure_index(&self, slots: usize) {
        self.index.get_or_init(|| {
            let mut index = InstanceIndex::default();
            index.reserve(self.capacity(), slots);
            self.appended.iter().for_each(|action| index.push(Some(action.id.instance)));
            index
        });
    }

    fn reindex(&mut self) {
        if let Some(index) = self.index.get_mut() {
            index.restart_at(0);
            self.appended.iter().for_each(|action| index.push(Some(action.id.instance)));
        }
    }
}

impl Index<usize> for ActionList {
    type Output = Running;

    fn index(&self, position: usize) -> &Running {
        self.sorted.get(position).unwrap_or_else(|| &self.appended[position - self.sorted.len()])
    }
}

impl IndexMut<usize> for ActionList {
    fn index_mut(&mut self, position: usize) -> &mut Running {
        match position.checked_sub(self.sorted.len()) {
            Some(at) => &mut self.appended[at],
            None => &mut self.sorted[position],
        }
    }
}
