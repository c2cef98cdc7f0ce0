//! Steps one instance, and keeps what the runtime says about it.

use anyhow::Result;
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Map, Value, json};
use throng::{
    Crowd, Event, Graph, Instance, Palette, ParameterKind, PoseBuffer, RootSpace, Selection,
    ShownClip, Threads, Time, ValueKind,
};
use throng_cli::body::{Body, Pose, place, position};

use super::tracks::is_colour;
use crate::commands::preview::follow::Placement;
use crate::commands::preview::lanes::Axis;
use crate::commands::trace::graph_state::GraphState;
use crate::commands::values;

pub struct Recording {
    pub axis: Axis,
    /// The tracks, morph weights and parameters before the first step.
    pub initial: Map<String, Value>,
    /// Every step. Never empty.
    pub steps: Vec<Step>,
    /// The steps whose poses are drawn. Never empty.
    pub shots: Vec<Shot>,
}

/// A pose to draw.
#[derive(Clone)]
pub struct Shot {
    /// The index of its step.
    pub step: usize,
    pub pose: Pose,
}

pub struct Step {
    /// The time on the axis.
    pub time: f32,
    /// The pelvis, or else the first joint, in the world.
    pub root: Vec3,
    /// Parameters, tracks and morph weights, by name.
    pub values: Map<String, Value>,
    /// The path of each machine's state, keyed by the machine's path.
    pub states: Map<String, Value>,
    pub clips: Vec<ShownClip>,
    pub events: Vec<Event>,
}

pub struct Recorder<'a> {
    pub crowd: Crowd,
    pub instance: Instance,
    graph: Option<&'a Graph>,
    palette: Palette,
    matrices: PoseBuffer,
    root_joint: usize,
    placement: Placement,
    now: Time,
    recording: Recording,
}

impl<'a> Recorder<'a> {
    pub fn new(
        mut crowd: Crowd,
        graph: Option<&'a Graph>,
        body: &Body,
        axis: Axis,
    ) -> Result<Self> {
        crowd.set_threads(Threads::Caller);
        crowd.set_root_space(RootSpace::LocalExact);
        let palette = Palette::model_space(crowd.archive());
        let mut recorder = Self {
            instance: crowd.spawn(),
            crowd,
            graph,
            matrices: palette.buffer(1),
            palette,
            root_joint: body.pelvis.unwrap_or(0),
            placement: Placement::ORIGIN,
            now: Time::ZERO,
            recording: Recording {
                axis,
                initial: Map::new(),
                steps: Vec::new(),
                shots: Vec::new(),
            },
        };
        recorder.whiten_colours()?;
        recorder.recording.initial = recorder.parameters()?;
        let outputs = recorder.outputs()?;
        recorder.recording.initial.extend(outputs);
        Ok(recorder)
    }

    /// Advances to `end`, which is `time` on the axis, and keeps the pose for that many `shots`.
    pub fn step(&mut self, end: Time, time: f32, shots: usize) -> Result<()> {
        // Read first, since the step uses up triggers.
        let mut values = self.parameters()?;
        let mut events = Vec::new();
        self.crowd.advance_with(end - self.now, |_, event| events.push(event))?;
        self.now = end;
        values.extend(self.outputs()?);

        let pose = self.pose()?;
        let graph_state =
            self.graph.map(|graph| GraphState::read(graph, &self.crowd, self.instance));
        let states = graph_state.transpose()?.unwrap_or_default().states;
        let root = if pose.is_empty() { Vec3::ZERO } else { position(&pose, self.root_joint) };
        self.recording
            .shots
            .extend(std::iter::repeat_n(Shot { step: self.recording.steps.len(), pose }, shots));
        let clips = self.crowd.shown_clips(self.instance)?;
        self.recording.steps.push(Step { time, root, values, states, clips, events });
        Ok(())
    }

    pub fn finish(self) -> Recording {
        self.recording
    }

    /// Starts colours as white. No game has declared them, so they would be transparent black.
    fn whiten_colours(&mut self) -> Result<()> {
        let colours =
            self.crowd.properties().filter(|it| it.kind == ValueKind::Vec4 && is_colour(it.path));
        let colours: Result<Vec<_>, _> =
            colours.map(|it| self.crowd.property::<Vec4>(it.path)).collect();
        for property in colours? {
            let colour = &mut self.crowd.values_mut(property)?[self.instance.slot()];
            if *colour == Vec4::ZERO {
                *colour = Vec4::ONE;
            }
        }
        Ok(())
    }

    fn pose(&mut self) -> Result<Pose> {
        self.placement.follow(&self.crowd.root_motion()[self.instance.slot()]);
        self.crowd.pose(&self.palette, &mut self.matrices)?;
        Ok(place(
            self.placement.transform(),
            self.palette.matrices(&self.matrices, self.instance.slot())?,
        ))
    }

    fn parameters(&self) -> Result<Map<String, Value>> {
        let (mut values, slot) = (Map::new(), self.instance.slot());
        let Some(graph) = self.graph else { return Ok(values) };
        for info in graph.parameters() {
            let (name, crowd) = (info.name, &self.crowd);
            let value = match info.kind {
                ParameterKind::Float => json!(crowd.column::<f32>(graph.parameter(name)?)?[slot]),
                ParameterKind::Vec2 => {
                    json!(crowd.column::<Vec2>(graph.parameter(name)?)?[slot].to_array())
                }
                ParameterKind::Bool | ParameterKind::Trigger => {
                    json!(crowd.column::<bool>(graph.parameter(name)?)?[slot])
                }
                _ => continue,
            };
            values.insert(name.into(), value);
        }
        Ok(values)
    }

    fn outputs(&mut self) -> Result<Map<String, Value>> {
        let mut values = values::by_track(&self.crowd, self.instance)?;
        let mut weights = vec![0.0; self.crowd.archive().morph_target_count()];
        self.crowd.morph_weights(Selection::All, &mut weights)?;
        for set in self.crowd.archive().morph_sets() {
            for (target, weight) in weights[set.targets].iter().enumerate() {
                values.insert(format!("{} morph {target}", set.name), json!(weight));
            }
        }
        Ok(values)
    }
}
