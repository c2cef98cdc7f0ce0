//! One-shots: a shot that plays over a base when it is fired.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use throng_formats::Time;
use throng_formats::graphs::{AutoRestart, OneShot};

use super::{Branch, Node};
use crate::batch::{self, PerLane, each, has};
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Var, Words};
use crate::drive::graph::overlay::Overlay;
use crate::drive::graph::seek::SeekTarget;
use crate::drive::graph::tasks::{Task, Tasks};
use crate::drive::graph::walk::{Stepper, Walk, Work};
use crate::error::Result;
use crate::ids::NodeId;
use crate::plan::{Ending, MAX_WEIGHT};
use crate::save::{Reader, Writer, tags};
use crate::time::{Envelope, Ramp, Stop};

/// The values of the request parameter.
const FIRE: f32 = 1.0;
const ABORT: f32 = 2.0;
const FADE_OUT: f32 = 3.0;

pub(crate) struct OneShotNode {
    settings: OneShot,
    shot: Var<Shot>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shot {
    status: Status,
    /// Whether the last step ran backwards, and so which end the shot was heading for.
    reversed: u16,
    /// As the last step left it.
    weight: f32,
    /// The time since it was fired, or while it waits the time until it is.
    clock: i64,
    /// While it is stopping: the weight that it had, and the time since.
    stopped_from: f32,
    stopped_for: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
struct Status(u16);

impl Status {
    const OFF: Self = Self(0);
    /// Waiting to restart by itself.
    const WAITING: Self = Self(1);
    const RUNNING: Self = Self(2);
    /// Fading out on request.
    const STOPPING: Self = Self(3);
}

tags! {
    Status: Self::OFF, Self::WAITING, Self::RUNNING, Self::STOPPING;
}

impl Shot {
    #[inline(always)]
    fn is_playing(&self) -> bool {
        (self.status == Status::RUNNING) | (self.status == Status::STOPPING)
    }
}

impl OneShotNode {
    pub(super) fn new(settings: &OneShot, builder: &mut NodeBuilder<'_>) -> Self {
        builder.needs.filters += usize::from(settings.filter.is_some());
        builder.needs.seed |= settings.auto_restart.is_some_and(|wait| wait.extra > Time::ZERO);
        Self { settings: settings.clone(), shot: builder.var() }
    }

    fn is_over(&self, instance: &InstanceView<'_, impl Words>, at: Address, shot: &Shot) -> bool {
        let has_faded = i64::from(shot.stopped_for) >= self.settings.fade_out.duration.units();
        let timing = instance.timing(instance.input(at, self.settings.shot));
        shot.status == Status::STOPPING && has_faded
            || timing.remaining(shot.reversed != 0, self.settings.break_loop) == Some(0)
    }

    /// Ends a shot that has played out, and obeys the request.
    fn decide(
        &self,
        instance: &mut InstanceMut<'_>,
        task: &Task,
        shot: &mut Shot,
        request: f32,
        work: &mut Work<'_>,
    ) {
        let OneShot { auto_restart, ref fade_out, .. } = self.settings;
        if request != 0.0 {
            work.answer(instance, self.settings.request);
        }
        if shot.is_playing() {
            let is_over = self.is_over(instance, task.at, shot);
            let ends = is_over || request == FADE_OUT && fade_out.duration == Time::ZERO;
            if (ends || request == ABORT || request == FIRE) && work.reports_ends {
                let interrupted = !is_over || shot.status == Status::STOPPING;
                let node =
                    NodeId::new(instance.archive.fingerprint(), instance.graph_index, task.at.node);
                work.notes.end(instance.slot, Ending::OneShot { node, interrupted });
            }
            if ends {
                shot.status = if auto_restart.is_some() { Status::WAITING } else { Status::OFF };
                shot.clock = auto_restart.map_or(0, |restart| draw_wait(instance, restart));
            }
        }
        if request == ABORT {
            shot.status = Status::OFF;
        } else if request == FIRE || shot.status == Status::WAITING && shot.clock <= 0 {
            shot.clock = if shot.is_playing() { shot.clock } else { 0 };
            shot.status = Status::RUNNING;
            instance.restart(instance.input(task.at, self.settings.shot));
        } else if request == FADE_OUT && shot.status == Status::RUNNING {
            (shot.status, shot.stopped_from, shot.stopped_for) = (Status::STOPPING, shot.weight, 0);
        } else if shot.status == Status::WAITING {
            shot.clock -= task.dt.units().abs();
        }
    }

    /// Moves the shot's clocks on. Returns the weight that it has once it has taken this step.
    fn advance(&self, instance: &InstanceMut<'_>, task: &Task, shot: &mut Shot) -> f32 {
        let OneShot { ref fade_in, ref fade_out, break_loop, .. } = self.settings;
        let (dt, is_reversed) = (task.dt.units().abs(), task.reversed);
        (shot.clock, shot.reversed) = (shot.clock.saturating_add(dt), is_reversed.into());

        let timing = instance.timing(instance.input(task.at, self.settings.shot));
        // The fade counts the one-shot's own time, however fast the shot plays.
        let left_after_step = |time: i64| match timing.rate.abs() {
            0.0 => time,
            rate => (time as f64 / rate + 0.5) as i64 - dt,
        };
        let remaining = timing.remaining(is_reversed, break_loop).map(left_after_step);
        let mut stop = None;
        if shot.status == Status::STOPPING {
            let elapsed = (i64::from(shot.stopped_for) + dt).min(fade_out.duration.units());
            shot.stopped_for = elapsed as u32;
            stop = Some(Stop { from: shot.stopped_from, elapsed, duration: fade_out.duration });
        }
        let overshoots = instance.graph.fades_overshoot;
        let [fade_in, fade_out] = [fade_in, fade_out].map(|it| Ramp {
            curve: &it.curve,
            duration: it.duration,
            overshoots,
        });
        Envelope { fade_in, fade_out }.weight(shot.clock, remaining, stop)
    }
}

/// The steps of a looping shot that ends with its cycle.
#[inline(never)]
fn steps_short_of_seam(
    instance: &mut InstanceView<'_, impl Words>,
    shot: &Tasks<'_>,
) -> PerLane<Time> {
    let mut steps = *shot.dt;
    for lane in each(shot.lanes) {
        instance.select(lane);
        steps[lane] = instance.timing(shot.at).short_of_seam(steps[lane], has(shot.reversed, lane));
    }
    steps
}

fn draw_wait(instance: &mut InstanceMut<'_>, AutoRestart { delay, extra }: AutoRestart) -> i64 {
    match extra.units() as u64 {
        0 => delay.units(),
        extra => delay.units() + (instance.random() % (extra + 1)) as i64,
    }
}

impl Branch for OneShotNode {
    #[inline(always)]
    fn step(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
        let (at, request) = (tasks.at, self.settings.request);
        let busy = stepper
            .instance
            .lanes(at, self.shot)
            .filter(tasks.lanes, |shot| shot.status != Status::OFF)
            | stepper.instance.filter_parameter(request, tasks.lanes, |request| request != 0.0);
        for lane in each(busy) {
            let ((instance, mut work), task) = (stepper.select(lane), tasks.of(lane));
            let mut shot = instance.get(at, self.shot);
            self.decide(instance, &task, &mut shot, instance.parameter(request), &mut work);
            shot.weight =
                if shot.is_playing() { self.advance(instance, &task, &mut shot) } else { 0.0 };
            instance.set(at, self.shot, shot);
        }
        self.share(stepper, tasks);
    }

    #[inline(always)]
    fn share<'a, W: Walk<'a>>(&self, walk: &mut W, tasks: &Tasks<'_>) {
        let (OneShot { base, shot, filter, additive, sync, .. }, at) = (&self.settings, tasks.at);
        let (instance, overlay) = (walk.instance(), Overlay { filter: *filter, sync: *sync });
        let [base_input, shot_input] = [base, shot].map(|&node| tasks.to(instance.input(at, node)));
        let playing = instance.lanes(at, self.shot).filter(tasks.lanes, |shot| shot.is_playing());
        if playing == 0 {
            return walk.enter(&base_input);
        }
        let weight = |shot: Shot| if shot.is_playing() { shot.weight } else { 0.0 };
        let weights = instance.lanes(at, self.shot).map(playing, weight);
        let weighty = batch::filter(playing, |lane| weights[lane] != 0.0);
        overlay.enter_base(walk, &base_input, &weights, if *additive { 0 } else { weighty });

        let input = Tasks { sought: 0, faded: tasks.faded | !weighty, ..shot_input.among(playing) };
        let weights =
            input.weights_times(|lane| if weights[lane] == 0.0 { 1.0 } else { weights[lane] });
        let steps = (W::STEPS && self.settings.break_loop)
            .then(|| steps_short_of_seam(walk.instance(), &input));
        overlay.enter_overlay(
            walk,
            &Tasks { weights: &weights, dt: steps.as_ref().unwrap_or(input.dt), ..input },
            additive.then_some(*shot),
        );
    }
}

impl Node for OneShotNode {
    fn leading_input(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> Option<Address> {
        let OneShot { base, shot, additive, .. } = self.settings;
        let shot_leads = !additive && instance.get(at, self.shot).weight >= 0.5;
        Some(instance.input(at, if shot_leads { shot } else { base }))
    }

    /// The base's velocity. Speed matching ignores the shot.
    fn velocity(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> Vec2 {
        instance.velocity(instance.input(at, self.settings.base))
    }

    fn is_running(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> bool {
        let shot = instance.get(at, self.shot);
        shot.is_playing() && !self.is_over(instance, at, &shot)
    }

    /// A shot carries on where it is.
    fn seek(&self, instance: &mut InstanceMut<'_>, at: Address, target: SeekTarget) {
        instance.seek(instance.input(at, self.settings.base), target);
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        let Shot { status, reversed, weight, clock, stopped_from, stopped_for } =
            instance.get(at, self.shot);
        out.put(status).put(reversed != 0).put(weight).put(clock);
        out.put(stopped_from).put(stopped_for);
    }

    fn read_variables(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let shot = Shot {
            status: input.get()?,
            reversed: input.get::<bool>()?.into(),
            weight: input.within(-MAX_WEIGHT..=MAX_WEIGHT, "a one-shot's weight")?,
            clock: input.get()?,
            stopped_from: input.within(-MAX_WEIGHT..=MAX_WEIGHT, "a one-shot's weight")?,
            stopped_for: input.get()?,
        };
        if shot.status != Status::WAITING || self.settings.auto_restart.is_some() {
            instance.set(at, self.shot, shot);
        }
        Ok(())
    }
}
