//! One-shots: an input that plays over another when it is fired.

use bytemuck::{Pod, Zeroable};
use throng_formats::Time;
use throng_formats::graphs::{AutoRestart, Envelope, OneShot, Op, Operand};

use super::memory::{Actor, ActorMut, Batch, Site, words_of};
use super::tasks::{Flags, Task};
use super::waves::Work;
use crate::time::progress;

pub(super) const WORDS: u32 = words_of::<Shot>();

const FIRE: f32 = 1.0;
const ABORT: f32 = 2.0;
const FADE_OUT: f32 = 3.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Shot {
    pub(super) stage: Stage,
    /// Whether its last step ran backwards, and so which end it was heading for.
    pub(super) reversed: u16,
    /// As the last step left it.
    pub(super) weight: f32,
    /// The time since it was fired, or while it waits the time until it is.
    pub(super) clock: i64,
    /// While it is leaving: the weight that it had, and the time since.
    pub(super) from: f32,
    pub(super) left_for: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Stage(u16);

impl Stage {
    pub(super) const OFF: Self = Self(0);
    /// To restart by itself.
    pub(super) const WAITING: Self = Self(1);
    pub(super) const RUNNING: Self = Self(2);
    /// Fading out on request.
    pub(super) const LEAVING: Self = Self(3);
}

impl Shot {
    fn is_playing(&self) -> bool {
        self.stage == Stage::RUNNING || self.stage == Stage::LEAVING
    }
}

impl<W: Batch> Actor<'_, W> {
    /// Whether its shot has more to play.
    pub(super) fn shot_is_active(&self, node: &OneShot, site: Site) -> bool {
        let shot: Shot = self.load(site.at);
        shot.is_playing() && !self.is_over(node, site, &shot)
    }

    /// Its base, if a one-shot is off and has nothing to do but hand its task on.
    #[inline(always)]
    pub(super) fn idle_shot(&self, site: Site) -> Option<Site> {
        let Op::OneShot(node) = self.op(site.node) else { return None };
        let is_idle = self.load::<Shot>(site.at).stage == Stage::OFF && !self.is_set(node.request);
        is_idle.then(|| self.input(site, node.base))
    }

    pub(super) fn shot_weight(&self, site: Site) -> f32 {
        self.load::<Shot>(site.at).weight
    }

    fn is_over(&self, node: &OneShot, site: Site, shot: &Shot) -> bool {
        let has_left = i64::from(shot.left_for) >= node.fade_out.duration.units();
        let timing = self.timing(self.input(site, node.shot));
        shot.stage == Stage::LEAVING && has_left
            || timing.remaining(shot.reversed != 0, node.break_loop) == Some(0)
    }
}

impl ActorMut<'_> {
    #[inline]
    pub(super) fn run_one_shot(&mut self, node: &OneShot, task: Task, work: &mut Work<'_>) {
        let mut shot: Shot = self.load(task.site.at);
        let request = self.number(Operand::Parameter(node.request, 0));
        if !task.is(Flags::HELD) && (shot.stage != Stage::OFF || request != 0.0) {
            self.decide_shot(node, task, &mut shot, request, work);
            shot.weight =
                if shot.is_playing() { self.advance_shot(node, task, &mut shot) } else { 0.0 };
            self.store(task.site.at, shot);
        }

        let base = task.at(self.input(task.site, node.base));
        let taken = if node.additive { 0.0 } else { shot.weight };
        let weighted = base.beneath(taken, self.archive.filter(node.filter), work.masks);
        if let Some(base) = weighted.or(node.sync.then(|| base.times(0.0))) {
            work.tasks.push(self, base);
        }
        if shot.is_playing() {
            let overlay = task.at(self.input(task.site, node.shot)).flagged(Flags::SOUGHT, false);
            let overlay = overlay.fading(shot.weight, shot.weight == 0.0);
            work.tasks.push(self, overlay.overlaid(node.filter, node.additive, work.masks));
        }
    }

    fn decide_shot(
        &mut self,
        node: &OneShot,
        task: Task,
        shot: &mut Shot,
        request: f32,
        work: &mut Work<'_>,
    ) {
        if request != 0.0 {
            self.spend(node.request, work);
        }
        let cut_short = request == FADE_OUT && node.fade_out.duration == Time::ZERO;
        if shot.is_playing() && (cut_short || self.is_over(node, task.site, shot)) {
            shot.stage = if node.auto_restart.is_some() { Stage::WAITING } else { Stage::OFF };
            shot.clock = node.auto_restart.map_or(0, |restart| self.draw_wait(restart));
        }

        if request == ABORT {
            shot.stage = Stage::OFF;
        } else if request == FIRE || shot.stage == Stage::WAITING && shot.clock <= 0 {
            shot.clock = if shot.is_playing() { shot.clock } else { 0 };
            shot.stage = Stage::RUNNING;
            self.restart(self.input(task.site, node.shot));
        } else if request == FADE_OUT && shot.stage == Stage::RUNNING {
            (shot.stage, shot.from, shot.left_for) = (Stage::LEAVING, shot.weight, 0);
        } else if shot.stage == Stage::WAITING {
            shot.clock -= task.dt.units().abs();
        }
    }

    /// Returns the weight that the shot will have once it has taken this step.
    fn advance_shot(&self, node: &OneShot, task: Task, shot: &mut Shot) -> f32 {
        let (dt, Envelope { duration, curve }) = (task.dt.units().abs(), &node.fade_out);
        shot.clock = shot.clock.saturating_add(dt);
        shot.reversed = task.is(Flags::REVERSED).into();
        let mut weight = progress(&node.fade_in.curve, shot.clock, node.fade_in.duration);

        let timing = self.timing(self.input(task.site, node.shot));
        let remaining = timing.remaining(task.is(Flags::REVERSED), node.break_loop);
        if let Some(remaining) = remaining.filter(|_| *duration > Time::ZERO) {
            let covered = (dt as f64 * timing.rate.abs() + 0.5) as i64;
            let elapsed = duration.units() - (remaining - covered).max(0);
            weight = weight.min(1.0 - progress(curve, elapsed, *duration));
        }
        if shot.stage == Stage::LEAVING {
            shot.left_for = (i64::from(shot.left_for) + dt).min(duration.units()) as u32;
            weight =
                weight.min(shot.from * (1.0 - progress(curve, shot.left_for.into(), *duration)));
        }
        weight
    }

    fn draw_wait(&mut self, AutoRestart { delay, extra }: AutoRestart) -> i64 {
        if extra == Time::ZERO {
            return delay.units();
        }
        // SplitMix64, written out because stored games depend on its exact numbers.
        let seed = self.load::<u64>(0).wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.store(0, seed);
        let mixed = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        delay.units() + ((mixed ^ mixed >> 31) % (extra.units() as u64 + 1)) as i64
    }

    /// Seeds the instance's random numbers, if its graph draws any.
    pub(crate) fn seed(&mut self, seed: u64) {
        if self.program.random {
            self.store(0, seed);
        }
    }
}
