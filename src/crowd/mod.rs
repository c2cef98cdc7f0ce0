//! A crowd: the instances, their columns, and the calls that a game makes each frame.

mod acting;
mod adjusting;
mod batch;
mod bounding;
mod casting;
mod children;
mod counting;
mod delivery;
mod detail;
mod layered;
mod pace;
mod playing;
mod posing;
mod properties;
mod reloading;
mod restoring;
mod saving;
mod showing;
mod spawning;
mod steering;
mod step;

use std::fmt;

use throng_formats::setup::Preset;

use self::pace::Pace;
pub use self::pace::StepTime;
use self::playing::Playing;
pub use self::reloading::ReloadReport;
pub use self::restoring::Snapshot;
use self::showing::ShowMemory;
use self::step::StepMemory;
pub use self::step::StepReport;
use crate::archive::Archive;
use crate::binding::Targets;
use crate::drive::{Cast, Graph, LayerState, Player};
use crate::error::{Error, Result};
use crate::events::{Event, EventStage};
use crate::ids::Instance;
use crate::jobs::Threads;
use crate::plan::{Samples, StateChange};
use crate::pose::{Adjustments, Inertia};
use crate::profile::Profiler;
use crate::root_motion::{RootMotion, RootSpace};
use crate::simd::Backend;
use crate::slots::Slots;
use crate::tween::Schedule;
use crate::values::Values;

/// Any number of characters that share an archive and a way of being driven. Each has its own
/// state, time and parameters, and behaves exactly as it would alone.
///
/// An instance keeps one *slot* for life, which is its index in every column and output. Once the
/// crowd has reached its size and run a frame, a frame allocates nothing.
///
/// ```
/// use throng::{Crowd, Time};
///
/// # let archive = throng::Archive::open("tests/released/1/archive.throng")?;
/// # let graph = archive.graph("ordered")?;
/// let (speed, jump) = (graph.parameter::<f32>("speed")?, graph.parameter::<bool>("jump")?);
/// let mut crowd = Crowd::new(&graph);
/// let (walker, jumper) = (crowd.spawn(), crowd.spawn());
///
/// crowd.column_mut(speed)?.fill(1.0);
/// crowd.set(jumper, jump, true)?;
/// crowd.advance(Time::TICK)?;
///
/// assert_eq!(crowd.get(walker, speed)?, 1.0);
/// assert_eq!(crowd.state(jumper)?, graph.state("jump")?);
/// assert!(crowd.root_motion()[walker.slot()].translation.z > 0.0);
/// # Ok::<(), throng::Error>(())
/// ```
pub struct Crowd {
    archive: Archive,
    slots: Slots,
    control: Control,
    paces: Vec<Pace>,
    /// Of a new instance.
    first_pace: Pace,
    values: Values,
    /// What it was last bound to.
    targets: Option<Targets>,
    actions: Schedule,
    root_motion: Vec<RootMotion>,
    events: EventStage,
    /// Whether it can have any events at all.
    can_fire: bool,
    /// Whether a handler is running.
    delivering: bool,
    /// The events last handed out as a slice.
    taken: Vec<Event>,
    /// In the last step.
    fired: Vec<StateChange>,
    inertia: Inertia,
    root_space: RootSpace,
    backend: Backend,
    threads: Threads,
    profiler: Profiler,
    memory: StepMemory,
    adjustments: Adjustments,
    showing: ShowMemory,
    /// A crowd of one, which the save of an instance is tried on first.
    understudy: Option<Box<Self>>,
}

/// What drives the instances, and its state for each slot.
enum Control {
    Graphs(Cast),
    Layers { capacity: usize, layers: Vec<Option<LayerState>>, samples: Samples },
    Player(Playing),
}

impl Control {
    /// The most clips that an instance can blend.
    fn max_samples(&self) -> usize {
        match self {
            Self::Graphs(cast) => cast.max_clips(),
            Self::Layers { samples, .. } | Self::Player(Playing { samples, .. }) => {
                samples.capacity()
            }
        }
    }
}

impl Crowd {
    /// An empty crowd whose instances are driven by a graph.
    pub fn new(graph: &Graph) -> Self {
        let presets = &graph.archive().contents().setup.graphs;
        let preset = presets.get(graph.id()).copied();
        let mut crowd = Self::empty(graph.archive(), Control::Graphs(Cast::new(graph)), preset);
        crowd.provide_for(graph);
        crowd
    }

    /// An empty crowd whose instances each blend up to `max_layers` clips of the game's choosing.
    /// See [`set_layers`](Self::set_layers).
    pub fn with_layers(archive: &Archive, max_layers: u8) -> Self {
        let capacity = usize::from(max_layers.max(1));
        Self::empty(
            archive,
            Control::Layers {
                capacity,
                layers: Vec::new(),
                samples: Samples::new(capacity, false),
            },
            None,
        )
    }

    /// An empty crowd whose instances each [`play`](Self::play) one clip at a time, with fades and
    /// a queue.
    pub fn with_player(archive: &Archive) -> Self {
        let preset = archive.contents().setup.player;
        let fade = preset.unwrap_or(Preset::PLAYER).fade;
        Self::empty(archive, Control::Player(Playing::new(archive, fade)), preset)
    }

    /// `scene` has the settings of the Godot scene that the graph or the player was imported from.
    fn empty(archive: &Archive, control: Control, scene: Option<Preset>) -> Self {
        let is_player = matches!(control, Control::Player(_));
        let preset = scene.unwrap_or(if is_player { Preset::PLAYER } else { Preset::GRAPH });
        let root_space = match scene {
            None => RootSpace::default(),
            Some(scene) if scene.local_root_motion => RootSpace::Local,
            Some(_) => RootSpace::Clip,
        };
        let clips_fire = archive.contents().clips.iter().any(|clip| !clip.events.is_empty());
        let can_fire = clips_fire || is_player;
        Self {
            archive: archive.clone(),
            slots: Slots::new(),
            control,
            root_motion: Vec::new(),
            paces: Vec::new(),
            first_pace: Pace::new(preset.time_scale),
            values: Values::of_archive(archive, preset.blending),
            actions: Schedule::default(),
            targets: None,
            events: EventStage::new(archive),
            can_fire,
            delivering: false,
            taken: Vec::new(),
            fired: Vec::new(),
            inertia: Inertia::default(),
            root_space,
            backend: Backend::fastest(),
            threads: Threads::default(),
            profiler: Profiler::default(),
            memory: StepMemory::default(),
            adjustments: Adjustments::default(),
            showing: ShowMemory::default(),
            understudy: None,
        }
    }

    /// The archive that it plays.
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// Whether the instance is this crowd's, and is still here.
    pub fn contains(&self, instance: Instance) -> bool {
        self.slots.contains(instance)
    }

    /// The instances, in the order of their slots.
    pub fn instances(&self) -> impl Iterator<Item = Instance> + Clone {
        (0..self.slot_count())
            .filter(|&slot| self.slots.live()[slot])
            .map(|slot| self.slots.occupant(slot))
    }

    /// Whether each slot has an instance.
    pub(crate) fn live(&self) -> &[bool] {
        self.slots.live()
    }

    /// The instance in a slot that has one.
    #[inline]
    pub(crate) fn occupant(&self, slot: usize) -> Instance {
        self.slots.occupant(slot)
    }

    /// How many instances there are.
    pub fn len(&self) -> usize {
        self.slots.count()
    }

    /// Whether there are no instances.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length of every column: the most instances there have been at once.
    pub fn slot_count(&self) -> usize {
        self.slots.live().len()
    }

    /// How each slot moved in the last step. Nothing moves unless the bake took root motion.
    pub fn root_motion(&self) -> &[RootMotion] {
        &self.root_motion
    }

    /// The axes that root motion is given in: at first [`RootSpace::LocalExact`], or those of an
    /// imported Godot scene.
    pub fn root_space(&self) -> RootSpace {
        self.root_space
    }

    /// Chooses the axes of root motion, from the next step.
    pub fn set_root_space(&mut self, space: RootSpace) {
        self.root_space = space;
    }

    /// The instruction set that poses are computed with.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// Chooses an instruction set other than the [fastest](Backend::fastest).
    ///
    /// # Errors
    /// [`Error::Unsupported`] if this processor lacks it.
    pub fn set_backend(&mut self, backend: Backend) -> Result<()> {
        if !backend.is_supported() {
            return Err(Error::Unsupported(backend));
        }
        if std::mem::replace(&mut self.backend, backend) != backend {
            self.start_poses_afresh(0..self.slot_count());
        }
        Ok(())
    }

    /// Chooses where the work is done.
    pub fn set_threads(&mut self, threads: Threads) {
        self.threads = threads;
    }

    /// All that one instance keeps between steps, in bytes: its handle, state, parameters, samples,
    /// values and root motion. The poses that inertialized transitions remember are not counted.
    pub fn bytes_per_instance(&self) -> usize {
        let control = match &self.control {
            Control::Graphs(cast) => cast.bytes_per_slot(),
            Control::Layers { capacity, samples, .. } => {
                capacity * size_of::<Option<LayerState>>() + samples.bytes_per_slot()
            }
            Control::Player(playing) => Player::BYTES + playing.samples.bytes_per_slot(),
        };
        let outputs = self.values.bytes_per_slot() + size_of::<RootMotion>();
        Slots::BYTES_PER_SLOT + size_of::<Pace>() + EventStage::BYTES_PER_SLOT + control + outputs
    }
}

impl fmt::Debug for Crowd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd")
            .field("len", &self.len())
            .field("backend", &self.backend)
            .finish_non_exhaustive()
    }
}
