//! Cycles: a blend of clips that share one phase, which is how a walk and a run keep in step.
//!
//! The playhead counts [`PHASE_UNITS`] to the cycle, or with [markers](crate::drive::graph::sync)
//! to each stride.

mod blend;
mod key_positions;
mod speakers;
mod strides;

use glam::Vec2;
use throng_formats::clips::LoopMode;
use throng_formats::graphs::{Cycle, Layout, Operand, PHASE_UNITS, Transition, Wait};

use self::key_positions::KeyPositions;
pub(super) use self::speakers::Speakers;
use self::strides::CycleClips;
use super::fast_path::{FastPath, Speed};
use super::latch::Latch;
use super::leaf::{LeafState, PlayheadVar, needs_full_steps};
use super::{Leaf, Node};
use crate::archive::Track;
use crate::drive::graph::blend_space::BlendSpace;
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Var, Words};
use crate::drive::graph::seek::SeekTarget;
use crate::drive::graph::survey::opens_events;
use crate::drive::graph::sync::{SyncGroup, position_at, sweep_of};
use crate::drive::graph::tasks::{Task, Tasks};
use crate::drive::graph::timing::{End, MarkerTiming, Timing};
use crate::drive::graph::walk::{Lister, Stepper};
use crate::drive::graph::weights::Weights;
use crate::error::Result;
use crate::ids::StateId;
use crate::plan::{Motion, Muted, PlanWriter};
use crate::save::{Reader, Writer};
use crate::time::{Course, Rate, Sweep, next_key};

pub(crate) struct CycleNode {
    pub(super) leaf: LeafState,
    /// The playhead for the clips of each loop mode. They are the same unless the modes are mixed.
    by_mode: [PlayheadVar; 3],
    has_mixed_modes: bool,
    /// Whether it has one clip and no markers.
    is_lone: bool,
    space: BlendSpace,
    inputs: CycleClips,
    /// `None` if it never takes the fast path.
    keys: Option<KeyPositions>,
    speakers: Speakers,
    /// Whether any of its clips slides the root.
    slides: bool,
    /// `None` if a parameter changes it.
    steady_rate: Option<Rate>,
    /// The state that plays this cycle, if it has event keys.
    eventful_state: Option<u16>,
    cycle: Cycle,
}

/// A cycle's rate, when its speed factor is this.
#[inline(always)]
fn rate_of(cycle: &Cycle, factor: f32) -> Rate {
    Rate::new(f64::from(cycle.speed) * f64::from(factor))
}

/// `None` if the fast path cannot go at this rate.
#[inline(always)]
fn speed(rate: Rate, period: i64) -> Option<Speed> {
    let factor = (rate.0 * (PHASE_UNITS / Rate::ONE)) as u64;
    (rate.0 >= 0 && period > 0).then_some(Speed { factor, divisor: period as u64 })
}

impl CycleNode {
    pub(super) fn new(cycle: &Cycle, builder: &mut NodeBuilder<'_>) -> Self {
        let (contents, (first, mode)) = (builder.contents, cycle.clips[0]);
        let length =
            PHASE_UNITS * i64::from(cycle.sync_track.as_ref().map_or(1, |track| track.total));
        let has_mixed_modes = cycle.clips.iter().any(|clip| clip.1 != mode);
        let mut playhead =
            |mode| PlayheadVar { var: builder.var(), course: Course { length, mode } };
        let by_mode =
            if has_mixed_modes { LoopMode::ALL.map(playhead) } else { [playhead(mode); 3] };

        let steady_rate = match cycle.speed_factor {
            Operand::Constant(factor) => Some(rate_of(cycle, factor)),
            Operand::Parameter(..) => None,
        };
        let inputs = CycleClips::new(cycle, contents);
        let state = builder.state();
        let leaf = LeafState {
            fast_path: FastPath::new(contents, first, Course { length, mode }),
            playheads: by_mode[..if has_mixed_modes { 3 } else { 1 }].to_vec(),
            opens_events: inputs
                .clips
                .iter()
                .any(|it| builder.clip_keys.opens_events[it.clip as usize])
                || state.is_some_and(|it| {
                    opens_events(&builder.graph.states[usize::from(it.index)].events)
                }),
            blend: Latch::new(cycle.layout != Layout::Single, builder),
            previous_position: state.filter(|state| state.has_phase_wait).map(|_| builder.var()),
        };
        let has_fast_path = builder.clip_keys.fit_in_tables
            && !has_mixed_modes
            && !inputs.clips.iter().any(|it| needs_full_steps(&contents.clips[it.clip as usize]));
        let speakers = Speakers::new(cycle, builder);
        let has_events = |&state: &u16| !builder.graph.states[usize::from(state)].events.is_empty();
        Self {
            leaf,
            by_mode,
            has_mixed_modes,
            is_lone: cycle.layout == Layout::Single && cycle.sync_track.is_none(),
            space: BlendSpace::new(&cycle.layout, cycle.discrete),
            slides: inputs.clips.iter().any(|input| input.slides),
            keys: has_fast_path.then(|| KeyPositions::new(&inputs, contents)),
            inputs,
            speakers,
            steady_rate,
            eventful_state: state.map(|state| state.index).filter(has_events),
            cycle: cycle.clone(),
        }
    }

    /// The playhead of the `index`th clip.
    #[inline(always)]
    fn playhead(&self, index: usize) -> &PlayheadVar {
        &self.by_mode[self.cycle.clips[index].1 as usize]
    }

    #[inline(always)]
    fn rate(&self, instance: &InstanceView<'_, impl Words>) -> Rate {
        self.steady_rate
            .unwrap_or_else(|| rate_of(&self.cycle, instance.number(self.cycle.speed_factor)))
    }

    /// The weights that the parameters give now.
    #[inline(always)]
    fn current_weights(&self, instance: &InstanceView<'_, impl Words>) -> Weights {
        self.space.weights(self.space.position(instance))
    }

    #[inline(always)]
    fn sync_group(&self, weights: Weights) -> Option<SyncGroup<'_>> {
        self.cycle.sync_track.as_ref().map(|track| SyncGroup { track, weights })
    }

    /// How long a cycle without markers takes, at a rate of one.
    #[inline(always)]
    fn period(&self, weights: Weights) -> i64 {
        match (self.cycle.period, self.inputs.clips.as_slice()) {
            (Some(period), _) => period.units(),
            (None, [only]) => only.length,
            (None, inputs) => weights.mean(|index| inputs[index].length),
        }
    }

    /// How fast a blend covers the ground at a rate of one: its mean stride over the time that takes.
    #[inline(always)]
    fn blended_velocity(&self, Weights(parts): Weights) -> Vec2 {
        let (mut reach, mut time) = (Vec2::ZERO, 0.0);
        for (input, weight) in parts {
            let clip = &self.inputs.clips[usize::from(input)];
            (reach, time) = (reach + clip.reach * weight, time + clip.mean_stride * weight);
        }
        let period = self.cycle.period.filter(|_| self.cycle.sync_track.is_none());
        reach / period.map_or(time, |period| period.units() as f32).max(1.0)
    }

    /// Moves one playhead by the task's time.
    #[inline(always)]
    fn advance(
        &self,
        instance: &mut InstanceMut<'_>,
        task: &Task,
        weights: Weights,
        var: &PlayheadVar,
    ) -> (Sweep, Motion) {
        let (mut head, rate, course) =
            (var.get(instance, task.at), self.rate(instance), var.course);
        let amount = i128::from(task.dt.units()) * i128::from(rate.0 * (PHASE_UNITS / Rate::ONE));
        let mut sweep = match (self.sync_group(weights), self.period(weights)) {
            (Some(group), _) => group.advance(&mut head.playhead, amount, course),
            // A single pose is over as soon as it starts, and has nothing to repeat.
            (None, 0) => head.playhead.advance(
                PHASE_UNITS.into(),
                1,
                Course { mode: LoopMode::None, ..course },
            ),
            (None, period) => head.playhead.advance(amount, period, course),
        };
        let motion = head.note_step(&mut sweep, task, rate.0 < 0);
        self.leaf.store(self, instance, task.at, var, head);
        if let Some(previous) = self.leaf.previous_position {
            instance.set(task.at, previous, sweep.from);
        }
        (sweep, motion)
    }

    /// The ground that the `index`th clip covers, while its playhead covers `shared`.
    #[inline(always)]
    fn sweep_of(&self, index: usize, shared: &Sweep) -> Sweep {
        let played = match &self.cycle.sync_track {
            Some(track) => sweep_of(&track.times[index], shared),
            None => shared.rescaled(self.inputs.clips[index].length),
        };
        if self.inputs.clips[index].backward { played.mirrored() } else { played }
    }

    /// Adds each clip that has weight to the plan. `step_of` gives the step of a clip's playhead.
    #[inline(always)]
    fn add_clips<'s>(
        &self,
        instance: &mut InstanceMut<'_>,
        task: &Task,
        weights: Weights,
        plan: &mut PlanWriter<'_>,
        step_of: impl Fn(usize) -> &'s (Sweep, Motion),
    ) {
        if !self.speakers.is_empty() {
            self.add_shared_events(instance, task, weights, plan, &step_of);
        }
        for (index, share) in weights.iter() {
            let (clip, (sweep, motion)) = (self.cycle.clips[index].0, step_of(index));
            let (part, event_weight) = task.share(share);
            let (input, shared) = (&self.inputs.clips[index], self.speakers.shared_by(index));
            // A clip that leaves all its events to speakers needs a sweep only to end those that are
            // open, or for a warp. `has_open_events` covers both.
            if input.has_root_motion_or_children
                || input.has_events && (shared != Muted::ALL || plan.has_open_events)
            {
                plan.muted = task.muted(instance, Track::Clip(clip)).with(shared);
                plan.add_clip(clip, self.sweep_of(index, sweep), *motion, part, event_weight);
            } else {
                plan.samples.push(clip, self.inputs.time(index, self.inputs.point(sweep.to)), part);
            }
            let leads = || event_weight > 0.0 && index == weights.heaviest();
            // A single pose is over at once, but one that loops has no end to report.
            if plan.reports_ends && leads() && self.cycle.clips[index].1 == LoopMode::None {
                let sweep =
                    if self.inputs.clips[index].backward { sweep.mirrored() } else { *sweep };
                plan.note_clip_end(clip, &sweep, *motion);
            }
        }
    }

    #[cold]
    fn play_mixed_modes(
        &self,
        instance: &mut InstanceMut<'_>,
        task: &Task,
        weights: Weights,
        plan: &mut PlanWriter<'_>,
    ) {
        let steps = self.by_mode.each_ref().map(|var| self.advance(instance, task, weights, var));
        self.add_clips(instance, task, weights, plan, |index| {
            &steps[self.cycle.clips[index].1 as usize]
        });
    }

    /// The position at which the heaviest clip is at a time.
    fn position_at_time(&self, instance: &InstanceMut<'_>, time: i64) -> i64 {
        let heaviest = self.current_weights(instance).heaviest();
        let length = self.inputs.clips[heaviest].length.max(1);
        // Two lengths are a whole number of cycles in every loop mode.
        let time = if time > 2 * length { 2 * length + time % (2 * length) } else { time };
        match &self.cycle.sync_track {
            Some(track) => position_at(&track.times[heaviest], time),
            // Rounded up, so that playing the rest of the clip reaches its end.
            None => (time as u128 * PHASE_UNITS as u128).div_ceil(length as u128) as i64,
        }
    }
}

impl Leaf for CycleNode {
    #[inline(always)]
    fn list(&self, lister: &mut Lister<'_, '_>, tasks: &Tasks<'_>) {
        if self.is_lone {
            self.leaf.fast_path.list_lone(lister, tasks);
        } else {
            self.list_blend(lister, tasks);
        }
    }

    #[inline(always)]
    fn take_fast_path(
        &self,
        stepper: &mut Stepper<'_, '_, '_>,
        tasks: &Tasks<'_>,
        usual: u64,
    ) -> u64 {
        let Some(rate) = self.steady_rate.filter(|_| self.is_lone) else {
            return self.step_blend(stepper, tasks, usual);
        };
        // In a closure, the step would not be inlined, and so would not use wide vectors.
        let Some(speed) = speed(rate, self.period(Weights::only(0))) else { return 0 };
        self.leaf.fast_path.step_lone(stepper, tasks, usual, speed)
    }

    #[inline(always)]
    fn play(&self, instance: &mut InstanceMut<'_>, task: &Task, plan: &mut PlanWriter<'_>) {
        let weights = self.current_weights(instance);
        if self.has_mixed_modes {
            return self.play_mixed_modes(instance, task, weights, plan);
        }
        let step @ (sweep, motion) = self.advance(instance, task, weights, &self.by_mode[0]);
        if let Some(state) = self.eventful_state {
            let state = StateId::new(instance.archive.fingerprint(), instance.graph_index, state);
            let own =
                if self.cycle.sync_track.is_some() { sweep.rescaled(PHASE_UNITS) } else { sweep };
            let (part, event_weight) = task.share(1.0);
            let (first, clips) =
                (plan.samples.len(), if part.weight == 0.0 { 0 } else { weights.iter().count() });
            plan.muted = task.muted(instance, Track::State(state));
            plan.add_keys(
                Track::State(state),
                own,
                motion,
                part,
                event_weight,
                [first, first + clips as u16],
            );
        }
        self.add_clips(instance, task, weights, plan, |_| &step);
    }

    /// The bound holds whatever the weights become.
    fn next_event(&self, instance: &InstanceView<'_, impl Words>, position: i64) -> i64 {
        let Some(keys) = &self.keys else { return 0 };
        let Course { length, mode } = self.by_mode[0].course;
        let seam = match (&self.cycle.sync_track, mode) {
            (None, LoopMode::None) => i64::MAX,
            (None, _) => length,
            (Some(_), _) => length.min((position / PHASE_UNITS + 1) * PHASE_UNITS),
        };
        let of_state = self.eventful_state.and_then(|state| {
            // With several strides, a phase is a position that has been rounded.
            let strides = length / PHASE_UNITS;
            Some((next_key(&instance.state(state).events, position / strides)? - 1) * strides)
        });
        keys.next(position).min(of_state.map_or(seam, |key| key.min(seam)))
    }

    fn earliest_exit_position(&self, transition: &Transition) -> i64 {
        match transition.wait {
            Wait::Phase(phase) if !self.has_mixed_modes => phase,
            _ => i64::MIN,
        }
    }

    #[inline(always)]
    fn has_reached(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
        phase: i64,
    ) -> bool {
        let (head, course) = (self.playhead(0).get(instance, at), self.playhead(0).course);
        let (to, phase) = (head.playhead.position(course), phase * (course.length / PHASE_UNITS));
        let passed_it = |previous: Var<i64>| {
            let straight = Sweep::jump(course, instance.get(at, previous), to);
            Sweep { wraps: head.wraps.into(), backward: head.backward, ..straight }.reaches(phase)
        };
        to >= phase
            || (head.backward || head.wraps > 0)
                && self.leaf.previous_position.is_some_and(passed_it)
    }
}

impl Node for CycleNode {
    fn timing<'a>(&'a self, instance: &InstanceView<'a, impl Words>, at: Address) -> Timing<'a> {
        let weights = self.current_weights(instance);
        let (heaviest, group) = (weights.heaviest(), self.sync_group(weights));
        let (head, course) =
            (self.playhead(heaviest).get(instance, at), self.playhead(heaviest).course);
        let (position, length) =
            (head.playhead.position(course), self.inputs.clips[heaviest].length);
        let rate = match group {
            Some(group) => {
                let (alone, stride) =
                    (SyncGroup::alone(group.track, heaviest), position / PHASE_UNITS);
                alone.duration(stride) as f64 / group.duration(stride) as f64
            }
            None => length.max(1) as f64 / self.period(weights).max(1) as f64,
        };
        let stride = group
            .map_or_else(|| self.period(weights), |group| group.duration(position / PHASE_UNITS));
        let timing = Timing {
            phase_rate: PHASE_UNITS as f64 / (course.length as f64 * stride.max(1) as f64),
            time: self.inputs.played(heaviest, self.inputs.point(position)),
            length,
            phase: position as f64 / course.length as f64,
            rate,
            mode: course.mode,
            returning: head.playhead.is_returning(course),
            wrapped: head.met_seam,
            end: End::WithItsClip,
            markers: group.map(|group| MarkerTiming { group, position, rate: 1.0 }),
        };
        timing.scaled(self.rate(instance).factor())
    }

    fn phase(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> f64 {
        let leader =
            if self.has_mixed_modes { self.current_weights(instance).heaviest() } else { 0 };
        self.playhead(leader).position(instance, at) as f64 / self.by_mode[0].course.length as f64
    }

    fn velocity(&self, instance: &InstanceView<'_, impl Words>, _at: Address) -> Vec2 {
        self.blended_velocity(self.current_weights(instance)) * self.rate(instance).factor() as f32
    }

    fn seek(&self, instance: &mut InstanceMut<'_>, at: Address, target: SeekTarget) {
        for var in &self.leaf.playheads {
            let position = match target {
                SeekTarget::Time(time) => Some(self.position_at_time(instance, time)),
                _ => target
                    .among_markers(self.cycle.sync_track.as_ref())
                    .or(target.along(var.course)),
            };
            var.seek(instance, at, position);
        }
        if !matches!(target, SeekTarget::Unchanged) {
            self.speakers.forget(instance, at);
        }
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        self.leaf.write(instance, at, self.space.position(instance), out);
        self.speakers.write(instance, at, out);
    }

    fn read_variables(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        self.leaf.read(self, instance, at, self.space.position(instance), input)?;
        self.speakers.read(instance, at, input)
    }
}
