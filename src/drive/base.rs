//! The three kinds of base driver, and the only `match` on them. Code that needs one kind, such as
//! a request to a player, asks for it here.

use throng_formats::setup::Preset;

use super::graph::{Graph, GraphInstances, GraphJob};
use super::layers::{LayerJob, Layers};
use super::player::{PlayerJob, Players};
use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::jobs::Threads;
use crate::occupancy::Occupancy;
use crate::plan::{BatchWriter, Listing, ListingSize};
use crate::reserve::Reserved;
use crate::save::{Reader, Scope, Writer};

/// What every base driver does for the whole crowd.
pub(crate) trait BaseDriver {
    /// The most that it lists for one instance.
    fn listing_size(&self) -> ListingSize;

    fn bytes_per_slot(&self) -> usize;

    /// The most additive layers that an instance has had, which bounds must allow for.
    fn most_additives(&self) -> usize {
        0
    }

    /// Whether it has events of its own, besides the keys of clips.
    fn has_own_events(&self) -> bool {
        false
    }

    /// Checks what the game has written, and makes room for a step.
    fn begin_step(&mut self, _occupancy: &Occupancy, _threads: &Threads) -> Result<()> {
        Ok(())
    }

    /// Gives back what a despawned instance had from a pool.
    fn vacate(&mut self, _slot: usize) {}

    /// Makes room for so many slots.
    fn reserve_slots(&mut self, slots: usize) -> Reserved;

    fn resize(&mut self, slots: usize);

    /// Makes a slot as it is for a new instance.
    fn reset(&mut self, instance: Instance);

    /// Lists the samples that the last step gave some `lanes` of a batch.
    fn list(&self, archive: &Archive, first_slot: usize, lanes: u64, listing: &mut Listing);

    /// Starts to fetch what listing such a batch will read.
    fn prefetch(&self, _first_slot: usize, _lanes: u64) {}

    fn write(&self, out: &mut Writer<'_>, archive: &Archive, scope: Scope<'_>);

    /// The columns have been resized already.
    fn read(&mut self, input: &mut Reader<'_>, archive: &Archive, scope: Scope<'_>) -> Result<()>;
}

/// What drives all of a crowd's instances, beneath any overlays.
pub(crate) enum Base {
    Graphs(GraphInstances),
    Layers(Layers),
    Players(Players),
}

/// How a crowd was made. Its state only fits another that was made in the same way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BaseKind {
    /// Its position among the [`NAMES`](Self::NAMES).
    pub(crate) tag: u8,
    /// How many layers an instance has room for, or zero.
    pub(crate) layers: u8,
}

impl BaseKind {
    pub(crate) const NAMES: [&str; 3] = ["graphs", "layers", "players"];
}

const NO_GRAPHS: Error = Error::Mismatch("the crowd has no graph");
const NO_LAYERS: Error = Error::Mismatch("the crowd has no layers");
const NO_PLAYERS: Error = Error::Mismatch("the crowd's instances are not players");

impl Base {
    #[inline]
    pub(crate) fn driver(&self) -> &dyn BaseDriver {
        match self {
            Self::Graphs(graphs) => graphs,
            Self::Layers(layers) => layers,
            Self::Players(players) => players,
        }
    }

    pub(crate) fn driver_mut(&mut self) -> &mut dyn BaseDriver {
        match self {
            Self::Graphs(graphs) => graphs,
            Self::Layers(layers) => layers,
            Self::Players(players) => players,
        }
    }

    pub(crate) fn kind(&self) -> BaseKind {
        match self {
            Self::Graphs(_) => BaseKind { tag: 0, layers: 0 },
            Self::Layers(layers) => BaseKind { tag: 1, layers: layers.capacity() },
            Self::Players(_) => BaseKind { tag: 2, layers: 0 },
        }
    }

    /// The settings of the Godot scene that it was imported from, if it was, and else its defaults.
    pub(crate) fn presets(&self, archive: &Archive) -> (Option<Preset>, Preset) {
        let setup = &archive.contents().setup;
        match self {
            Self::Graphs(all) => (setup.graphs.get(all.graphs()[0].id()).copied(), Preset::GRAPH),
            Self::Layers(_) => (None, Preset::GRAPH),
            Self::Players(_) => (setup.player, Preset::PLAYER),
        }
    }

    /// An empty one of the same kind for an archive, with those of its graphs that the archive has.
    pub(crate) fn empty_like(&self, archive: &Archive) -> Result<Self> {
        Ok(match self {
            Self::Graphs(old) => {
                let mut new = GraphInstances::new(&archive.graph(old.graphs()[0].id())?);
                for graph in old.graphs().iter().flat_map(|graph| archive.graph(graph.id())) {
                    new.add(&graph);
                }
                Self::Graphs(new)
            }
            Self::Layers(layers) => Self::Layers(Layers::new(layers.capacity())),
            Self::Players(_) => Self::Players(Players::new(archive)),
        })
    }

    /// All the slots, to be split among so many jobs.
    pub(super) fn job(&mut self, jobs: usize) -> BaseJob<'_> {
        match self {
            Self::Graphs(graphs) => BaseJob::Graphs(graphs.job(jobs)),
            Self::Layers(layers) => BaseJob::Layers(layers.job()),
            Self::Players(players) => BaseJob::Players(players.job()),
        }
    }

    /// The crowd's graphs, of which another kind of crowd has none.
    pub(crate) fn all_graphs(&self) -> &[Graph] {
        self.graphs().map_or(&[], GraphInstances::graphs)
    }

    #[inline]
    pub(crate) fn graphs(&self) -> Result<&GraphInstances> {
        if let Self::Graphs(graphs) = self { Ok(graphs) } else { Err(NO_GRAPHS) }
    }

    #[inline]
    pub(crate) fn graphs_mut(&mut self) -> Result<&mut GraphInstances> {
        if let Self::Graphs(graphs) = self { Ok(graphs) } else { Err(NO_GRAPHS) }
    }

    pub(crate) fn layers(&self) -> Result<&Layers> {
        if let Self::Layers(layers) = self { Ok(layers) } else { Err(NO_LAYERS) }
    }

    pub(crate) fn layers_mut(&mut self) -> Result<&mut Layers> {
        if let Self::Layers(layers) = self { Ok(layers) } else { Err(NO_LAYERS) }
    }

    pub(crate) fn players(&self) -> Result<&Players> {
        if let Self::Players(players) = self { Ok(players) } else { Err(NO_PLAYERS) }
    }

    pub(crate) fn players_mut(&mut self) -> Result<&mut Players> {
        if let Self::Players(players) = self { Ok(players) } else { Err(NO_PLAYERS) }
    }
}

/// One job's share of a [`Base`].
pub(crate) enum BaseJob<'a> {
    Graphs(GraphJob<'a>),
    Layers(LayerJob<'a>),
    Players(PlayerJob<'a>),
}

impl BaseJob<'_> {
    pub(super) fn split_before(&mut self, slot: usize) -> Self {
        match self {
            Self::Graphs(job) => Self::Graphs(job.split_before(slot)),
            Self::Layers(job) => Self::Layers(job.split_before(slot)),
            Self::Players(job) => Self::Players(job.split_before(slot)),
        }
    }

    /// A bit for each slot of a batch that has nothing to do. Only players are ever idle.
    #[inline]
    pub(super) fn idle(&self, first_slot: usize) -> u64 {
        if let Self::Players(job) = self { job.idle(first_slot) } else { 0 }
    }

    /// Steps some `lanes` of a batch, and lists the `held` ones where they stand. Graphs and layers
    /// are only held by a parent, whose sub-animation is listed in their place.
    #[inline]
    pub(super) fn step(&mut self, lanes: u64, held: u64, batch: &mut BatchWriter<'_>) {
        match self {
            Self::Graphs(job) => job.step(lanes, batch),
            Self::Layers(job) => job.step(lanes, batch),
            Self::Players(job) => job.step(lanes, held, batch),
        }
    }
}
