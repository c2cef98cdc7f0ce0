//! The nodes that play clips. They advance their playheads and write the plan.

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::graphs::{ClipNode, Cycle, Layout, Op, PHASE_UNITS};

use super::memory::{Actor, ActorMut, Batch, Site};
use super::spaces::{Weights, weights};
use super::strides::Gait;
use super::tasks::{Flags, Task};
use crate::ids::StateId;
use crate::plan::{Motion, Plan, SampleList, SeekMode};
use crate::time::{Course, Playhead, Rate, Travel, stretch};

pub(super) const HEAD_WORDS: u32 = 2;
/// These share a word with the playhead's carry, which is less than the longest clip.
pub(super) const HORIZON_BITS: u32 = 20;
const NOTE_BITS: u32 = 5;

/// A playhead, and what its last step was like.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub(super) playhead: Playhead,
    /// Whether it has left its start. The step that leaves it fires the keys there.
    pub(super) begun: bool,
    pub(super) backward: bool,
    /// Up to two, which is enough to have passed everything.
    pub(super) wraps: u8,
    /// Whether it came to the end of a loop, or to a turn.
    pub(super) met_seam: bool,
    /// It can [glide](super::glides) while the upper bits of its position are less than this.
    pub(super) horizon: u32,
}

impl Head {
    /// Notes a step, and returns how it came about.
    #[inline(always)]
    fn went(&mut self, travel: &mut Travel, task: &Task, rate_is_negative: bool) -> Motion {
        // Even a step too short to move has a direction, which says whether it enters a span.
        travel.backward |= travel.distance == 0.0 && task.is(Flags::REVERSED) != rate_is_negative;
        let first = !self.begun;
        (self.begun, self.backward, self.wraps) =
            (true, travel.backward, travel.wraps.min(2) as u8);
        self.met_seam = travel.meets_seam();
        if task.is(Flags::SOUGHT) {
            Motion::Sought(SeekMode::LastKey)
        } else {
            Motion::Played { first }
        }
    }
}

impl<'a, W: Batch> Actor<'a, W> {
    #[inline(always)]
    pub(super) fn head(&self, at: u32) -> Head {
        let [unfolded, packed]: [i64; 2] = self.load(at);
        Head {
            playhead: Playhead { unfolded, carry: packed >> (HORIZON_BITS + NOTE_BITS) },
            horizon: (packed >> NOTE_BITS) as u32 & ((1 << HORIZON_BITS) - 1),
            met_seam: packed & 16 != 0,
            begun: packed & 8 != 0,
            backward: packed & 4 != 0,
            wraps: packed as u8 & 3,
        }
    }

    #[inline(always)]
    pub(super) fn clip_course(&self, node: &ClipNode) -> Course {
        Course { length: self.length(node.clip), mode: node.loop_mode }
    }

    /// Where a cycle keeps the playhead for its clips of one loop mode, and what that runs along.
    #[inline(always)]
    pub(super) fn cycle_head(&self, cycle: &Cycle, site: Site, mode: LoopMode) -> (u32, Course) {
        let at = site.at + if self.place(site.node).mixed { HEAD_WORDS * mode as u32 } else { 0 };
        let laps = cycle.strides.as_ref().map_or(1, |strides| strides.total);
        (at, Course { length: PHASE_UNITS * i64::from(laps), mode })
    }

    #[inline(always)]
    pub(super) fn cycle_rate(&self, cycle: &Cycle) -> Rate {
        rate_of(cycle, self.number(cycle.speed_factor))
    }

    /// How long a cycle without markers takes, at a rate of one.
    #[inline(always)]
    pub(super) fn period(&self, cycle: &Cycle, weights: Weights) -> i64 {
        match (cycle.period, cycle.clips.as_slice()) {
            (Some(period), _) => period.units(),
            (None, [(clip, _)]) => self.length(*clip),
            (None, clips) => weights.mean(|input| self.length(clips[input].0)),
        }
    }

    /// Whether a cycle is at or past a phase, or passed it in its last step.
    #[inline(always)]
    pub(super) fn has_reached(&self, site: Site, phase: i64) -> bool {
        let Op::Cycle(cycle) = self.op(site.node) else { return false };
        let (at, course) = self.cycle_head(cycle, site, cycle.clips[0].1);
        let (head, phase) = (self.head(at), phase * (course.length / PHASE_UNITS));
        let to = head.playhead.position(course);
        to >= phase
            || (head.backward || head.wraps > 0) && {
                let from = self.load(site.at + self.place(site.node).own_words - 1);
                let (wraps, backward) = (head.wraps.into(), head.backward);
                Travel { wraps, backward, ..Travel::jump(course, from, to) }.reaches(phase)
            }
    }
}

impl ActorMut<'_> {
    #[inline(always)]
    pub(super) fn store_head(&mut self, at: u32, head: Head) {
        let Head {
            playhead: Playhead { unfolded, carry },
            begun,
            backward,
            wraps,
            met_seam,
            horizon,
        } = head;
        let notes = i64::from(met_seam) << 4
            | i64::from(begun) << 3
            | i64::from(backward) << 2
            | i64::from(wraps);
        self.store(
            at,
            [unfolded, (carry << HORIZON_BITS | i64::from(horizon)) << NOTE_BITS | notes],
        );
    }

    #[inline(always)]
    pub(super) fn play(&mut self, task: &Task, plan: &mut Plan<'_>) {
        match self.op(task.site.node) {
            _ if task.is(Flags::HELD) => self.show(task, &mut plan.samples),
            Op::Clip(node) => self.play_clip(node, task, plan),
            Op::Cycle(cycle) => self.play_cycle(cycle, task, plan),
            _ => {}
        }
    }

    #[inline(always)]
    fn play_clip(&mut self, node: &ClipNode, task: &Task, plan: &mut Plan<'_>) {
        let (mut head, course) = (self.head(task.site.at), self.clip_course(node));
        let [weight, event_weight] = task.weights(1.0);
        let mut travel = head.playhead.advance(task.dt.units().into(), 1, course);
        let motion = head.went(&mut travel, task, false);
        head.horizon = self.place(task.site.node).glide.horizon(self.clip_horizon(node, travel.to));
        self.store_head(task.site.at, head);
        let travel = if node.backward { travel.mirrored() } else { travel };
        plan.add_clip(node.clip, travel, motion, weight, event_weight);
    }

    #[inline(always)]
    pub(super) fn weigh_cycle(&mut self, cycle: &Cycle, task: &Task) -> Weights {
        if matches!(cycle.layout, Layout::Single) {
            return Weights::only(0);
        }
        let at = task.site.at + self.place(task.site.node).heads_words();
        let position = self.latch(at, self.position(&cycle.layout), false);
        weights(&cycle.layout, position, cycle.discrete)
    }

    #[inline(always)]
    fn play_cycle(&mut self, cycle: &Cycle, task: &Task, plan: &mut Plan<'_>) {
        let (place, weights) = (self.place(task.site.node), self.weigh_cycle(cycle, task));
        if place.mixed {
            return self.play_mixed_cycle(cycle, task, weights, plan);
        }

        let (travel, motion) = self.advance_cycle(cycle, task, weights, cycle.clips[0].1);
        if let (true, Some(state)) = (place.eventful, place.state) {
            let state = StateId::new(self.archive.fingerprint(), self.graph_index, state);
            let own = if cycle.strides.is_some() { travel.stretched(PHASE_UNITS) } else { travel };
            plan.add_state(state, own, motion, task.weights(1.0), || weights.iter().count());
        }
        for (input, share) in weights.iter() {
            self.add_member(cycle, input, (&travel, motion), task.weights(share), plan);
        }
    }

    #[cold]
    fn play_mixed_cycle(
        &mut self,
        cycle: &Cycle,
        task: &Task,
        weights: Weights,
        plan: &mut Plan<'_>,
    ) {
        let steps = LoopMode::ALL.map(|mode| self.advance_cycle(cycle, task, weights, mode));
        for (input, share) in weights.iter() {
            let (travel, motion) = &steps[cycle.clips[input].1 as usize];
            self.add_member(cycle, input, (travel, *motion), task.weights(share), plan);
        }
    }

    #[inline(always)]
    fn advance_cycle(
        &mut self,
        cycle: &Cycle,
        task: &Task,
        weights: Weights,
        mode: LoopMode,
    ) -> (Travel, Motion) {
        let ((at, course), rate) =
            (self.cycle_head(cycle, task.site, mode), self.cycle_rate(cycle));
        let mut head = self.head(at);
        let amount = i128::from(task.dt.units()) * i128::from(rate.0 * (PHASE_UNITS / Rate::ONE));
        let mut travel = match (&cycle.strides, self.period(cycle, weights)) {
            (Some(strides), _) => {
                Gait { strides, weights }.advance(&mut head.playhead, amount, course)
            }
            // A single pose is over as soon as it starts, and has nothing to repeat.
            (None, 0) => head.playhead.advance(
                PHASE_UNITS.into(),
                1,
                Course { mode: LoopMode::None, ..course },
            ),
            (None, period) => head.playhead.advance(amount, period, course),
        };
        let motion = head.went(&mut travel, task, rate.0 < 0);
        let place = self.place(task.site.node);
        head.horizon = place.glide.horizon(self.cycle_horizon(cycle, task.site, travel.to));
        self.store_head(at, head);
        if place.watched {
            self.store(task.site.at + place.own_words - 1, travel.from);
        }
        (travel, motion)
    }

    /// Adds one of a cycle's clips, given the step that the cycle took.
    #[inline(always)]
    fn add_member(
        &self,
        cycle: &Cycle,
        input: usize,
        (travel, motion): (&Travel, Motion),
        [weight, event_weight]: [f32; 2],
        plan: &mut Plan<'_>,
    ) {
        let clip = cycle.clips[input].0;
        if !self.archive.stored_clip(clip).has_consequences() {
            return plan.samples.push(clip, self.member_time(cycle, input, travel.to), weight);
        }
        let own = match &cycle.strides {
            Some(strides) => super::strides::travel_of(&strides.times[input], travel),
            None => travel.stretched(self.length(clip)),
        };
        plan.add_clip(clip, own, motion, weight, event_weight);
    }
}

impl<W: Batch> Actor<'_, W> {
    /// Lists the samples of a leaf where it stands.
    #[inline(always)]
    pub(super) fn show(&self, task: &Task, samples: &mut SampleList<'_>) {
        let (site, place) = (task.site, self.place(task.site.node));
        samples.layering = task.layering;
        let position = |at: u32, length: i64| {
            self.head(at).playhead.position(Course { length, mode: LoopMode::None })
        };
        if let Some(lone) = &place.glide.lone {
            let time = lone.time(position(site.at, place.glide.length));
            return samples.push(lone.clip, time, task.weights(1.0)[0]);
        }
        match self.op(site.node) {
            // One that is not lone plays backwards.
            Op::Clip(node) => {
                let time = place.glide.length - position(site.at, place.glide.length);
                samples.push(node.clip, time, task.weights(1.0)[0]);
            }
            Op::Cycle(cycle) => {
                let point = match cycle.layout {
                    Layout::Single => None,
                    _ => self.latched_at(site.at + place.heads_words()),
                };
                let point = point.unwrap_or_else(|| self.position(&cycle.layout));
                let shared = position(site.at, place.glide.length);
                for (input, share) in weights(&cycle.layout, point, cycle.discrete).iter() {
                    let (clip, mode) = cycle.clips[input];
                    let own = match place.mixed {
                        true => position(self.cycle_head(cycle, site, mode).0, place.glide.length),
                        false => shared,
                    };
                    samples.push(clip, self.member_time(cycle, input, own), task.weights(share)[0]);
                }
            }
            _ => {}
        }
    }

    /// Where one of a cycle's clips is, when the cycle is at `position`.
    #[inline(always)]
    pub(super) fn member_time(&self, cycle: &Cycle, input: usize, position: i64) -> i64 {
        match &cycle.strides {
            Some(strides) => super::strides::time_at(&strides.times[input], position),
            None => stretch(position, PHASE_UNITS, self.length(cycle.clips[input].0)),
        }
    }
}

/// A cycle's rate, when its speed factor is this.
#[inline(always)]
pub(super) fn rate_of(cycle: &Cycle, factor: f32) -> Rate {
    Rate::new(f64::from(cycle.speed) * f64::from(factor))
}

/// A leaf that takes no time is not at the end of a fade, however little weight it has.
#[inline(always)]
pub(super) fn duration_of(task: &Task, step: Time) -> Time {
    if task.dt == Time::ZERO { Time::ZERO } else { step }
}
