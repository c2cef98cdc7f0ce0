//! The fields that point into an archive: by name in a save or a reload, and otherwise by index.
//!
//! Reading one gives `None` if it is gone.

use throng_formats::Time;
use throng_formats::events::{Action, EventKey};
use throng_formats::limits::MAX_CLIP_LENGTH;
use throng_formats::variety::KeyOwner;

use super::{Field, Reader, Writer};
use crate::archive::{Archive, Track};
use crate::error::Result;
use crate::ids::{Name, NodeId, StateId};
use crate::time::refit;

const SPAN_START: u8 = 1;
const SPAN_END: u8 = 2;

// The bits of a track's tag.
const OF_STATE: u8 = 1;
const MIRRORED: u8 = 2;

/// A clip that has been read.
#[derive(Clone, Copy)]
pub(crate) struct SavedClip {
    pub(crate) index: Option<u32>,
    /// The clip's length when it was written, and now.
    pub(crate) lengths: [i64; 2],
}

impl Writer<'_> {
    #[inline]
    pub(crate) fn clip(&mut self, archive: &Archive, clip: u32) -> &mut Self {
        if !self.form.is_by_name() {
            return self.put(clip);
        }
        let stored = archive.stored_clip(clip);
        self.text(&stored.name).put(stored.length)
    }

    pub(crate) fn name(&mut self, archive: &Archive, name: Name) -> &mut Self {
        if !self.form.is_by_name() {
            return self.put(name.index);
        }
        self.text(archive.name_text(name))
    }

    pub(crate) fn graph(&mut self, archive: &Archive, graph: usize) -> &mut Self {
        if !self.form.is_by_name() {
            return self.put(graph as u32);
        }
        self.text(&archive.contents().graphs[graph].id)
    }

    pub(crate) fn state(&mut self, archive: &Archive, state: StateId) -> &mut Self {
        if !self.graph(archive, state.graph()).form.is_by_name() {
            return self.put(state.index() as u16);
        }
        self.text(&archive.contents().graphs[state.graph()].states[state.index()].path)
    }

    /// Writes a filter by the first [`FilterName`] that it has.
    pub(crate) fn filter(&mut self, archive: &Archive, filter: u16) -> &mut Self {
        if !self.form.is_by_name() {
            return self.put(filter);
        }
        let found = filter_names(archive).find(|found| found.1 == filter);
        let (FilterName { graph, is_montage, name }, _) = found.unwrap_or_default();
        self.text(graph).put(is_montage).text(name)
    }

    pub(crate) fn node(&mut self, archive: &Archive, NodeId(node): NodeId) -> &mut Self {
        if !self.graph(archive, node.graph.into()).form.is_by_name() {
            return self.put(node.index);
        }
        self.text(
            &archive.contents().graphs[usize::from(node.graph)].nodes[usize::from(node.index)].path,
        )
    }

    /// Writes an event key, which has no name of its own, as what it does. The end of a span is
    /// written as its start, so that the two are kept or lost together.
    pub(crate) fn key(&mut self, archive: &Archive, track: Track, index: u32) -> &mut Self {
        let mirrored = if matches!(track, Track::Mirrored(_)) { MIRRORED } else { 0 };
        match archive.owner_of(track) {
            KeyOwner::Clip(clip) => self.put(mirrored).clip(archive, clip),
            KeyOwner::State(graph, state) => self
                .put(OF_STATE | mirrored)
                .state(archive, StateId::new(archive.fingerprint(), graph, state)),
        };
        if !self.form.is_by_name() {
            return self.put(index);
        }
        let keys = archive.events(track);
        let (index, is_end) = match keys[index as usize].action {
            Action::SpanEnd(start) => (start as usize, true),
            _ => (index as usize, false),
        };
        let own @ (name, target, action) = key_signature(&keys[index]);
        let earlier = keys[..index].iter().filter(|key| key_signature(key) == own).count();
        let action = if is_end { SPAN_END } else { action };
        let [name, target] = [name, target].map(|index| archive.name_at(index));
        self.name(archive, name).name(archive, target).put(action).put(earlier as u32)
    }
}

impl Reader<'_> {
    #[inline]
    pub(crate) fn clip(&mut self, archive: &Archive) -> Result<SavedClip> {
        if self.form.is_by_name() {
            return self.clip_by_name(archive);
        }
        let index = self.index::<u32>(archive.contents().clips.len())?;
        Ok(SavedClip {
            index: Some(index),
            lengths: [archive.stored_clip(index).length.units(); 2],
        })
    }

    /// Reads a time in a clip, and keeps it at the same fraction of the clip's length.
    #[inline]
    pub(crate) fn time_in(&mut self, SavedClip { lengths, .. }: SavedClip) -> Result<i64> {
        Ok(refit(self.within(0..=lengths[0], "a time in a clip")?, lengths))
    }

    pub(crate) fn name(&mut self, archive: &Archive) -> Result<Option<Name>> {
        if !self.form.is_by_name() {
            return Ok(Some(archive.name_at(self.index(archive.contents().names.len())?)));
        }
        let found = self.find("name", &archive.contents().names, |name| name)?;
        Ok(found.map(|index| archive.name_at(index as u32)))
    }

    /// Reads a graph, and returns its index in the archive.
    pub(crate) fn graph(&mut self, archive: &Archive) -> Result<Option<usize>> {
        let graphs = &archive.contents().graphs;
        if !self.form.is_by_name() {
            return Ok(Some(self.index::<u32>(graphs.len())? as usize));
        }
        self.find("graph", graphs, |graph| &graph.id)
    }

    pub(crate) fn state(&mut self, archive: &Archive) -> Result<Option<StateId>> {
        if !self.form.is_by_name() {
            let graph = self.graph(archive)?.unwrap_or(0);
            let state = self.index(archive.contents().graphs[graph].states.len())?;
            return Ok(Some(StateId::new(archive.fingerprint(), graph as u16, state)));
        }
        let (graph, path) = (self.graph(archive)?, self.text()?);
        let Some(graph) = graph else { return Ok(None) };
        let states = &archive.contents().graphs[graph].states;
        let Some(index) = states.iter().position(|state| state.path == path) else {
            return Ok(self.lose("state", path));
        };
        Ok(Some(StateId::new(archive.fingerprint(), graph as u16, index as u16)))
    }

    pub(crate) fn filter(&mut self, archive: &Archive) -> Result<Option<u16>> {
        if !self.form.is_by_name() {
            return self.index(archive.contents().filters.filters.len()).map(Some);
        }
        let saved = FilterName { graph: self.text()?, is_montage: self.get()?, name: self.text()? };
        if let Some((_, index)) = filter_names(archive).find(|found| found.0 == saved) {
            return Ok(Some(index));
        }
        let graphs = &archive.contents().graphs;
        if !saved.graph.is_empty() && graphs.iter().all(|graph| graph.id != saved.graph) {
            self.losses.add("graph", saved.graph);
        }
        Ok(self.lose("filter", saved.name))
    }

    pub(crate) fn node(&mut self, archive: &Archive) -> Result<Option<NodeId>> {
        if !self.form.is_by_name() {
            let graph = self.graph(archive)?.unwrap_or(0);
            let node = self.index(archive.contents().graphs[graph].nodes.len())?;
            return Ok(Some(NodeId::new(archive.fingerprint(), graph as u16, node)));
        }
        let (graph, path) = (self.graph(archive)?, self.text()?);
        let Some(graph) = graph else { return Ok(None) };
        match archive.contents().graphs[graph].nodes.iter().position(|node| node.path == path) {
            Some(index) => Ok(Some(NodeId::new(archive.fingerprint(), graph as u16, index as u16))),
            None => Ok(self.lose("node", path)),
        }
    }

    pub(crate) fn key(&mut self, archive: &Archive) -> Result<Option<(Track, u32)>> {
        let tag = self.within(0..=OF_STATE | MIRRORED, "a kind of track")?;
        let track = match tag & OF_STATE {
            0 => self.clip(archive)?.index.map(Track::Clip),
            _ => self.state(archive)?.map(Track::State),
        };
        let track =
            track.map(|track| if tag & MIRRORED == 0 { track } else { archive.mirrored(track) });
        if !self.form.is_by_name() {
            return Ok(track.zip(Some(self.index(track.map_or(0, |it| archive.events(it).len()))?)));
        }
        let (name, target, action) = (self.text()?, self.text()?, self.get()?);
        let (earlier, is_end) = (self.get::<u32>()?, action == SPAN_END);
        let Some(track) = track else { return Ok(None) };
        let saved = (name, target, if is_end { SPAN_START } else { action });
        let text = |index: u32| archive.name_text(archive.name_at(index));
        let mut alike = archive.events(track).iter().zip(0..).filter(|(key, _)| {
            let (name, target, action) = key_signature(key);
            (text(name), text(target), action) == saved
        });
        match alike.nth(earlier as usize).map(|(key, index)| (key.action, index)) {
            Some((Action::SpanStart(end), _)) if is_end => Ok(Some((track, end))),
            Some((_, index)) => Ok(Some((track, index))),
            None => Ok(self.lose("key", name)),
        }
    }

    fn clip_by_name(&mut self, archive: &Archive) -> Result<SavedClip> {
        let clips = &archive.contents().clips;
        let index = self.find("clip", clips, |clip| &clip.name)?;
        let was = self.within(Time::ZERO..=MAX_CLIP_LENGTH, "a clip's length")?;
        let is = index.map_or(was, |index| clips[index].length);
        Ok(SavedClip {
            index: index.map(|index| index as u32),
            lengths: [was, is].map(Time::units),
        })
    }

    /// Reads an index into a list of so many items.
    #[inline]
    fn index<T: Field + Copy + Into<u64>>(&mut self, len: usize) -> Result<T> {
        let index: T = self.get()?;
        self.require(index.into() < len as u64, "an index").map(|()| index)
    }

    /// Reads a name, and looks for it among some that are in order.
    pub(crate) fn find<T>(
        &mut self,
        kind: &'static str,
        sorted: &[T],
        name_of: impl Fn(&T) -> &String,
    ) -> Result<Option<usize>> {
        let name = self.text()?;
        match sorted.binary_search_by(|item| name_of(item).as_str().cmp(name)) {
            Ok(index) => Ok(Some(index)),
            Err(_) => Ok(self.lose(kind, name)),
        }
    }
}

/// What a save knows a key by: its name, its target and the tag of its kind.
fn key_signature(key: &EventKey) -> (u32, u32, u8) {
    let action = match key.action {
        Action::Method => 0,
        Action::SpanStart(_) => SPAN_START,
        Action::SpanEnd(_) => SPAN_END,
        Action::Audio(_) => 3,
    };
    (key.name, key.target, action)
}

/// What a save calls a filter.
#[derive(Default, PartialEq)]
struct FilterName<'a> {
    /// The id of the graph that has the filter. Empty for one of the archive's own.
    graph: &'a str,
    /// Whether `name` is the id of a montage that has the filter.
    is_montage: bool,
    name: &'a str,
}

/// Every name by which a game can get a filter, with that filter's index. The archive's own come
/// first.
fn filter_names<'a>(archive: &'a Archive) -> impl Iterator<Item = (FilterName<'a>, u16)> {
    let named = |graph: &'a str, filters: &'a [(String, u16)]| {
        let name = move |name| FilterName { graph, is_montage: false, name };
        filters.iter().map(move |filter| (name(&filter.0), filter.1))
    };
    let of_graphs = archive.contents().graphs.iter().flat_map(move |graph| {
        let of_montages = graph.montages.iter().filter_map(|montage| {
            let name = FilterName { graph: &graph.id, is_montage: true, name: &montage.id };
            Some((name, montage.filter?))
        });
        named(&graph.id, &graph.filters).chain(of_montages)
    });
    named("", &archive.contents().filter_names).chain(of_graphs)
}
