//! The table of ids: a number for everything in an archive that has a name.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::CheckedBitPattern;
use throng::{Archive, ClipId, Graph, StateId};

use crate::ThrongStatus;
use crate::status::{Failure, Result};
use crate::values::{AnyParameter, AnyProperty};

/// The id of something in an archive that has a name. Ids are equal if their things are the same,
/// and are good only for the handle that they came from, and for its crowds. Store names instead.
pub type ThrongId = u64;

/// The id of nothing. As the `within` of a look-up, it is the whole archive.
pub const THRONG_NONE: ThrongId = 0;

/// The kind of thing that an id stands for.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, CheckedBitPattern)]
pub enum ThrongKind {
    /// A graph.
    Graph = 1,
    /// A clip.
    Clip = 2,
    /// A joint. They are listed parents first, or within a skin in the order of its palette.
    Joint = 3,
    /// A skin.
    Skin = 4,
    /// A mesh that has morph targets.
    MorphSet = 5,
    /// The name of an event, a sound, a target or a sprite frame.
    Name = 6,
    /// Something that value tracks drive, such as "Sword:angle".
    Property = 7,
    /// A parameter, within a graph.
    Parameter = 8,
    /// A state, within a graph. Groups are listed after the states, and no instance is ever in one.
    State = 9,
    /// What a request can ask for, within that parameter. The value to set is its index plus one.
    Choice = 10,
}

/// An archive, and what its ids stand for.
pub(crate) struct IdTable {
    pub(crate) archive: Archive,
    /// The id of the first entry. Its upper half tells this table's ids from another's.
    first_id: ThrongId,
    entries: Vec<Entry>,
    /// The ids of each kind within each thing.
    sections: BTreeMap<(ThrongKind, ThrongId), Range<ThrongId>>,
}

pub(crate) struct Entry {
    /// The name, with a zero byte after it.
    pub(crate) c_name: String,
    pub(crate) kind: ThrongKind,
    pub(crate) within: ThrongId,
    /// The entry's index in its section.
    pub(crate) index: usize,
    pub(crate) item: Item,
}

/// What the runtime knows a thing by, where its index is not enough.
pub(crate) enum Item {
    Graph(Graph),
    Clip(ClipId),
    Property(AnyProperty),
    Parameter(AnyParameter),
    State(StateId),
    Indexed,
}

/// The ids of one kind within one thing.
pub(crate) struct Section(pub(crate) Range<ThrongId>);

impl Section {
    pub(crate) fn id(&self, index: usize) -> ThrongId {
        self.0.clone().nth(index).unwrap_or(THRONG_NONE)
    }
}

impl Entry {
    pub(crate) fn name(&self) -> &str {
        &self.c_name[..self.c_name.len() - 1]
    }

    pub(crate) fn is_not(&self, wanted: &str) -> Failure {
        let cause =
            format!("the id is of the {} {:?}, not {wanted}", self.kind.noun(), self.name());
        ThrongStatus::Mismatch.because(cause)
    }
}

impl ThrongKind {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Graph => "graph",
            Self::Clip => "clip",
            Self::Joint => "joint",
            Self::Skin => "skin",
            Self::MorphSet => "morph set",
            Self::Name => "event, sound or target",
            Self::Property => "property",
            Self::Parameter => "parameter",
            Self::State => "state",
            Self::Choice => "choice",
        }
    }
}

impl IdTable {
    pub(crate) fn new(archive: Archive) -> Self {
        use ThrongKind::{Clip, Joint, MorphSet, Name, Property, Skin};
        static OPENED: AtomicU32 = AtomicU32::new(1);

        let mut all = Self {
            archive: archive.clone(),
            first_id: ThrongId::from(OPENED.fetch_add(1, Ordering::Relaxed)) << 32 | 1,
            entries: Vec::new(),
            sections: BTreeMap::new(),
        };
        all.add(Clip, THRONG_NONE, archive.clips().map(|clip| (clip.name, Item::Clip(clip.id))));
        all.add(Joint, THRONG_NONE, indexed(archive.joints().map(|joint| joint.name)));
        all.add(Skin, THRONG_NONE, indexed(archive.skins().map(|skin| skin.name)));
        all.add(MorphSet, THRONG_NONE, indexed(archive.morph_sets().map(|set| set.name)));
        all.add(Name, THRONG_NONE, indexed(archive.names()));

        // All crowds of an archive have the same properties, until one is bound.
        let crowd = throng::Crowd::with_layers(&archive, 1);
        let properties = crowd.properties().filter_map(|info| {
            Some((info.path, Item::Property(AnyProperty::find(&crowd, info).ok()?)))
        });
        all.add(Property, THRONG_NONE, properties);

        let graphs = Vec::from_iter(archive.graphs());
        let items = graphs.iter().map(|graph| (graph.id(), Item::Graph(graph.clone())));
        for (id, graph) in all.add(ThrongKind::Graph, THRONG_NONE, items).zip(&graphs) {
            all.add_contents(id, graph);
        }
        all
    }

    fn add_contents(&mut self, id: ThrongId, graph: &Graph) {
        let paths = graph.states().chain(graph.groups());
        let states = paths.filter_map(|path| Some((path, Item::State(graph.state(path).ok()?))));
        self.add(ThrongKind::State, id, states);

        let found = |info| Some((AnyParameter::find(graph, &info).ok()?, info));
        let parameters = Vec::from_iter(graph.parameters().filter_map(found));
        let items = parameters.iter().map(|(found, info)| (info.name, Item::Parameter(*found)));
        for (id, (_, info)) in self.add(ThrongKind::Parameter, id, items).zip(&parameters) {
            self.add(ThrongKind::Choice, id, indexed(info.choices.iter().map(String::as_str)));
        }
    }

    fn add<'a>(
        &mut self,
        kind: ThrongKind,
        within: ThrongId,
        items: impl Iterator<Item = (&'a str, Item)>,
    ) -> Range<ThrongId> {
        let start = self.first_id + self.entries.len() as ThrongId;
        self.entries.extend(items.enumerate().map(|(index, (name, item))| Entry {
            c_name: format!("{name}\0"),
            kind,
            within,
            index,
            item,
        }));
        let ids = start..self.first_id + self.entries.len() as ThrongId;
        self.sections.insert((kind, within), ids.clone());
        ids
    }

    /// The ids of one kind within one thing. Fails if that kind is not found there.
    pub(crate) fn section(&self, kind: ThrongKind, within: ThrongId) -> Result<Section> {
        if let Some(ids) = self.sections.get(&(kind, within)) {
            return Ok(Section(ids.clone()));
        }
        let place = match within {
            THRONG_NONE => "the whole archive".into(),
            id => self.entry(id).map(|it| format!("the {} {:?}", it.kind.noun(), it.name()))?,
        };
        let cause = format!("no {} is looked up within {place}", kind.noun());
        Err(ThrongStatus::Mismatch.because(cause))
    }

    pub(crate) fn entry(&self, id: ThrongId) -> Result<&Entry> {
        let index = usize::try_from(id.wrapping_sub(self.first_id)).ok();
        index.and_then(|index| self.entries.get(index)).ok_or_else(|| {
            ThrongStatus::Mismatch.because(format!("the id {id:#x} is not one of this archive's"))
        })
    }

    /// The runtime's index for an id of this kind.
    pub(crate) fn index(&self, id: ThrongId, kind: ThrongKind) -> Result<usize> {
        match self.entry(id)? {
            entry if entry.kind == kind => Ok(entry.index),
            entry => Err(entry.is_not(&format!("a {}", kind.noun()))),
        }
    }

    pub(crate) fn graph(&self, id: ThrongId) -> Result<&Graph> {
        match self.entry(id)? {
            Entry { item: Item::Graph(graph), .. } => Ok(graph),
            entry => Err(entry.is_not("a graph")),
        }
    }

    pub(crate) fn clip(&self, id: ThrongId) -> Result<ClipId> {
        match self.entry(id)? {
            &Entry { item: Item::Clip(clip), .. } => Ok(clip),
            entry => Err(entry.is_not("a clip")),
        }
    }

    pub(crate) fn state(&self, id: ThrongId) -> Result<StateId> {
        match self.entry(id)? {
            &Entry { item: Item::State(state), .. } => Ok(state),
            entry => Err(entry.is_not("a state")),
        }
    }

    /// A state's id, or `THRONG_NONE` if it is not among `states`: a save from Rust can bring
    /// another graph with it.
    pub(crate) fn state_id(&self, states: &Section, state: StateId) -> ThrongId {
        let id = states.id(state.index());
        if id != THRONG_NONE && self.state(id).is_ok_and(|it| it == state) {
            id
        } else {
            THRONG_NONE
        }
    }
}

fn indexed<'a>(names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (&'a str, Item)> {
    names.map(|name| (name, Item::Indexed))
}
