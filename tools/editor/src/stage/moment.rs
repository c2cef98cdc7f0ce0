//! A crowd at one tick, with all that a game would keep beside it.

use std::collections::BTreeMap;
use std::sync::Arc;

use throng::glam::{Affine3A, Quat, Vec3, vec3};
use throng::{Crowd, Event, Graph, Instance, Result, Time, Variation};
use throng_cli::random_input::{self, RandomInput};

use super::{Command, Setting};

/// The seed of a crowd's random input.
const SEED: u64 = 1;

/// How many instances there are, and how they are driven.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// One instance is driven by the user alone, and more at random.
    pub count: usize,
    /// The distance between neighbours at the start.
    pub spacing: f32,
    /// Whether a crowd is also sent to random states of its routed machines.
    pub travels: bool,
}

/// Where an instance stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub position: Vec3,
    pub rotation: Quat,
}

/// A crowd, and all that decides its next step.
pub struct Moment {
    /// The graph that every instance runs.
    pub graph: Graph,
    /// How many steps the crowd has taken.
    pub tick: u32,
    /// The instances themselves.
    pub crowd: Crowd,
    /// The handle of each slot.
    pub instances: Arc<[Instance]>,
    /// Where root motion has taken each slot.
    pub placements: Vec<Placement>,
    /// The parameters that are kept from the random input.
    pub held: BTreeMap<String, Setting>,
    /// What the crowd was made with.
    pub options: Options,
    pub(super) input: Option<RandomInput>,
}

impl Options {
    fn columns(&self) -> usize {
        (self.count as f64).sqrt().ceil() as usize
    }

    /// The slot that starts nearest the middle of the field.
    pub(super) fn central_slot(&self) -> usize {
        (self.columns() / 2 * (self.columns() + 1)).min(self.count - 1)
    }
}

impl Placement {
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }
}

impl Moment {
    pub(super) fn new(
        graph: &Graph,
        options: Options,
        held: BTreeMap<String, Setting>,
    ) -> Result<Self> {
        let mut crowd = Crowd::new(graph);
        crowd.enable_inertialization();
        // Handles from bits suit every crowd that a recording is loaded into.
        let instances = crowd.try_spawn_many(options.count)?.into_iter();
        let instances = instances.map(|it| Instance::from_bits(it.to_bits())).collect();
        let columns = options.columns();
        let from_middle = |place: usize| (place as f32 - (columns / 2) as f32) * options.spacing;
        let placements = (0..options.count).map(|slot| Placement {
            position: vec3(from_middle(slot % columns), 0.0, from_middle(slot / columns)),
            rotation: Quat::IDENTITY,
        });
        let (graph, placements) = (graph.clone(), placements.collect());
        let mut moment =
            Self { graph, tick: 0, crowd, instances, placements, held, options, input: None };
        moment.start_input()?;
        // A step of no time enters the first states, so that there is a pose to show.
        moment.crowd.advance_with(Time::ZERO, |_, _| {})?;
        Ok(moment)
    }

    /// An empty moment of the same kind, to load a recording into.
    pub(super) fn spare(&self) -> Self {
        let mut crowd = Crowd::new(&self.graph);
        crowd.enable_inertialization();
        Self {
            graph: self.graph.clone(),
            tick: 0,
            crowd,
            instances: self.instances.clone(),
            placements: Vec::new(),
            held: BTreeMap::new(),
            options: self.options,
            input: None,
        }
    }

    /// Goes on with another bake of the graph. A parameter whose default was edited takes it.
    pub(super) fn reload(&mut self, graph: &Graph) -> Result<()> {
        // Whatever is lost was edited away by the user, and starts afresh.
        _ = self.crowd.reload(graph.archive())?;
        self.crowd.take_events();
        let old = std::mem::replace(&mut self.graph, graph.clone());
        let mut fresh = Crowd::new(graph);
        let instance = fresh.spawn();
        for new in graph.parameters() {
            if old.parameter_info(new.name).is_ok_and(|old| old.default != new.default) {
                Setting::read(&fresh, graph, instance, new.name)?.fill(
                    &mut self.crowd,
                    graph,
                    new.name,
                )?;
            }
        }
        self.start_input()
    }

    /// Takes one step, and sets the parameters for the next.
    pub(super) fn step(&mut self, on_event: impl FnMut(&Event)) -> Result<()> {
        self.crowd.advance(Time::TICK)?;
        self.crowd.take_events().iter().for_each(on_event);
        self.follow_root_motion();
        self.tick += 1;
        if let Some(input) = &mut self.input {
            input.drive(&mut self.crowd)?;
        }
        self.held
            .iter()
            .try_for_each(|(name, value)| value.fill(&mut self.crowd, &self.graph, name))
    }

    pub(super) fn obey(&mut self, command: &Command) -> Result<()> {
        let Self { crowd, graph, instances, held, .. } = self;
        match command {
            Command::Set(name, value) => value.fill(crowd, graph, name)?,
            Command::Hold(name, value) => {
                value.fill(crowd, graph, name)?;
                held.insert(name.clone(), *value);
            }
            Command::Mirror(is_on) => crowd.variation_mut(Variation::MIRRORED)?.fill(*is_on),
            Command::Proportion(name, factor) => {
                crowd.variation_mut(graph.archive().proportion(name)?)?.fill(*factor)
            }
            Command::Vary => random_input::vary(crowd, SEED + u64::from(self.tick))?,
            Command::Release(name) => _ = held.remove(name),
            Command::Travel(path) => {
                let state = graph.state(path)?;
                let is_routed = graph.state_info(state)?.routed;
                instances.iter().try_for_each(|&instance| match is_routed {
                    true => crowd.travel_or_teleport(instance, state),
                    false => crowd.place(instance, state, 0.0),
                })?;
            }
            Command::Montage(id) => {
                let montage = graph.montage(id)?;
                instances.iter().try_for_each(|&instance| crowd.play_montage(instance, montage))?;
            }
        }
        Ok(())
    }

    fn start_input(&mut self) -> Result<()> {
        if self.options.count > 1 {
            let input = RandomInput::new(&self.graph, &mut self.crowd, SEED)?;
            self.input = Some(if self.options.travels { input } else { input.without_travel() });
        }
        self.held.retain(|name, value| value.fill(&mut self.crowd, &self.graph, name).is_ok());
        Ok(())
    }

    /// Moves each instance. One that leaves a crowd's field comes back at the far side.
    fn follow_root_motion(&mut self) {
        let side = self.options.columns() as f32 * self.options.spacing;
        let wrap = |at: f32| {
            if self.options.count > 1 && at.abs() > side / 2.0 + 1e-3 {
                at - side * (at / side).round()
            } else {
                at
            }
        };
        for (placement, motion) in self.placements.iter_mut().zip(self.crowd.root_motion()) {
            let rotation = (placement.rotation * motion.rotation).normalize();
            let Vec3 { x, y, z } = placement.position + rotation * motion.translation;
            *placement = Placement { position: vec3(wrap(x), y, wrap(z)), rotation };
        }
    }
}
