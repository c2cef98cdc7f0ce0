//! Runs a crowd as a game would, and records each instance's path.

use anyhow::{Result, ensure};
use fastrand::Rng;
use glam::{Affine3A, Vec3};
use throng::{
    Archive, Crowd, Instance, Layer, LoopMode, NodeId, Palette, PoseBuffer, RootSpace, Time,
};
use throng_cli::body::{Pose, place};
use throng_cli::random_input::RandomInput;

use crate::commands::preview::Args;
use crate::commands::preview::follow::Placement;
use crate::commands::run::choose_graph;

/// Ticks before the first picture, so that the instances have spread over their states.
const WARM_UP: i64 = 240;
/// The most transforms to keep, which is 400 MB.
const MAX_JOINTS: usize = 6_000_000;

/// One instance at one time, in a world of its own.
pub struct Moment {
    /// The joints in the world. Empty unless the moment was posed.
    pub pose: Pose,
    pub position: Vec3,
    /// An index into [`Recorder::states`], or past them if nothing is playing.
    pub state: usize,
}

pub struct Recorder {
    pub title: String,
    /// What the colours mean: the outermost machine's states, or without one the heaviest clips.
    pub states: Vec<String>,
    /// For each instance, its moments so far.
    pub paths: Vec<Vec<Moment>>,
    crowd: Crowd,
    instances: Vec<Instance>,
    /// The graph's input. Without a graph, each instance loops one clip.
    input: Option<RandomInput>,
    machine: Option<NodeId>,
    placements: Vec<Placement>,
    palette: Palette,
    matrices: PoseBuffer,
    now: Time,
    kept_joints: usize,
}

impl Recorder {
    pub fn new(args: &Args, archive: &Archive, count: usize) -> Result<Self> {
        let has_graph = args.graph.is_some() || (args.clip.is_none() && archive.graphs().len() > 0);
        let graph = has_graph.then(|| choose_graph(archive, args.graph.as_deref())).transpose()?;
        let mut crowd = graph.as_ref().map_or_else(|| Crowd::with_layers(archive, 1), Crowd::new);
        crowd.set_root_space(RootSpace::LocalExact);
        crowd.event_settings_mut().muted = true;
        let instances = crowd.spawn_many(count);
        let (title, input) = match &graph {
            Some(graph) => {
                let input = RandomInput::new(graph, &mut crowd, args.seed)?.holding(&args.holds)?;
                (graph.id().into(), Some(input))
            }
            None => {
                ensure!(args.holds.is_empty(), "it has no graph, and so no parameter to --hold");
                assign_clips(args, &mut crowd, &instances)?;
                (args.clip.clone().unwrap_or("Every clip".into()), None)
            }
        };
        let machine =
            graph.as_ref().and_then(|graph| graph.machines().next()).map(|(_, node)| node);
        let states = match graph.as_ref().filter(|_| machine.is_some()) {
            Some(graph) => graph.states().map(String::from).collect(),
            None => archive.clips().map(|clip| clip.name.into()).collect(),
        };
        let palette = Palette::model_space(archive);
        let mut recorder = Self {
            paths: instances.iter().map(|_| Vec::new()).collect(),
            matrices: palette.buffer(count),
            placements: Vec::new(),
            now: Time::TICK * -WARM_UP,
            kept_joints: 0,
            title,
            states,
            crowd,
            instances,
            input,
            machine,
            palette,
        };
        recorder.advance_to(Time::ZERO)?;
        recorder.placements = vec![Placement::ORIGIN; count];
        Ok(recorder)
    }

    /// Fails early if keeping `poses` more poses would take too much memory.
    pub fn ensure_room(&self, poses: usize) -> Result<()> {
        ensure!(
            self.kept_joints.saturating_add(poses.saturating_mul(self.palette.len())) <= MAX_JOINTS,
            "that is too many poses to keep: lower --instances, --seconds or --fps"
        );
        Ok(())
    }

    /// Advances, and adds a moment to the path of every instance that is `wanted`.
    pub fn record(
        &mut self,
        time: Time,
        posed: bool,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<()> {
        self.advance_to(time)?;
        if posed {
            self.ensure_room(self.instances.len())?;
            self.crowd.pose(&self.palette, &mut self.matrices)?;
        }
        for (index, &instance) in self.instances.iter().enumerate().filter(|it| wanted(it.0)) {
            let placement = self.placements[index];
            let matrices = self.palette.matrices(&self.matrices, instance.slot())?;
            let pose = if posed { place(placement.transform(), matrices) } else { Pose::new() };
            self.kept_joints += pose.len();
            let state = match self.machine {
                Some(machine) => self.crowd.state_in(instance, machine)?.index(),
                None => {
                    let blended =
                        self.crowd.shown_clips(instance)?.into_iter().filter(|it| !it.additive);
                    blended
                        .max_by(|a, b| a.weight.total_cmp(&b.weight))
                        .map_or(usize::MAX, |it| it.clip.index())
                }
            };
            self.paths[index].push(Moment { pose, position: placement.position, state });
        }
        Ok(())
    }

    /// Advances to `time` in ticks, the last of which may be cut short.
    fn advance_to(&mut self, time: Time) -> Result<()> {
        while self.now < time {
            let into_tick = Time::from_units(self.now.units().rem_euclid(Time::TICK.units()));
            if let (Some(input), Time::ZERO) = (&mut self.input, into_tick) {
                input.drive(&mut self.crowd)?;
            }
            let step = (Time::TICK - into_tick).min(time - self.now);
            self.crowd.advance_with(step, |_, _| {})?;
            self.now += step;
            for (placement, motion) in self.placements.iter_mut().zip(self.crowd.root_motion()) {
                placement.follow(motion);
            }
        }
        Ok(())
    }
}

impl Moment {
    pub fn moved(self, by: Affine3A) -> Self {
        let pose = self.pose.into_iter().map(|joint| by * joint).collect();
        Self { pose, position: by.transform_point3(self.position), ..self }
    }
}

/// Gives the instances the chosen clip, or all clips in turn, at seeded times.
fn assign_clips(args: &Args, crowd: &mut Crowd, instances: &[Instance]) -> Result<()> {
    let archive = crowd.archive().clone();
    let chosen = args.clip.as_deref().map(|name| archive.clip(name)).transpose()?;
    let clips: Vec<_> = archive.clips().filter(|it| chosen.is_none_or(|id| id == it.id)).collect();
    ensure!(!clips.is_empty(), "it has no graph and no clip for a crowd to play");
    let mut rng = Rng::with_seed(args.seed);
    for (&instance, clip) in instances.iter().zip(clips.iter().cycle()) {
        let time = Time::from_units(rng.i64(0..=clip.length.units()));
        let mode = if clip.loop_mode == LoopMode::None { LoopMode::Linear } else { clip.loop_mode };
        crowd.set_layers(instance, &[Layer::new(clip.id).at(time).with_loop_mode(mode)])?;
    }
    Ok(())
}
