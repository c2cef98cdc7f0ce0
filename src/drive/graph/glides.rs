//! The usual step of a leaf, in which it passes no key and no seam.
//!
//! Whenever a leaf takes a step the long way, it notes its *horizon*: how far it can go before it
//! meets either. Until then it *glides*, which is a division and no more. It ends where the long
//! way would.
//!
//! A horizon is the same from anywhere on the way to it, so a save need only say that there is one.

use throng_formats::Contents;
use throng_formats::clips::{Clip, LoopMode};
use throng_formats::events::EventKey;
use throng_formats::graphs::{ClipNode, Cycle, Layout, Op, Operand, PHASE_UNITS};

use super::leaves::{HORIZON_BITS, Head, rate_of};
use super::memory::{Actor, ActorMut, Batch, Site};
use super::strides::Gait;
use super::tasks::{Flags, Task};
use crate::plan::Slide;
use crate::time::{Rate, stretch};

/// How a leaf glides.
#[derive(Clone, Copy, Default)]
pub(super) struct Glide {
    /// Where it stops, if it does not loop.
    limit: i64,
    /// Takes a position down to the bits that a horizon has.
    shift: u32,
    /// If nothing changes its pace, it moves by a time × the first of these ÷ the second.
    pub(super) pace: Option<[u64; 2]>,
    /// Of a cycle, if no parameter changes it.
    rate: Option<Rate>,
    /// Of its course.
    pub(super) length: i64,
    /// If it has one clip, whose time is in proportion to its position.
    pub(super) lone: Option<LoneClip>,
    /// The same, if its pace is steady and the clip slides the root.
    pub(super) slide: Option<LoneClip>,
}

#[derive(Clone, Copy)]
pub(super) struct LoneClip {
    pub(super) clip: u32,
    /// Its time for each unit of position.
    scale: f64,
}

impl LoneClip {
    #[inline(always)]
    pub(super) fn time(&self, position: i64) -> i64 {
        (position as f64 * self.scale + 0.5) as i64
    }
}

impl Glide {
    pub(super) fn new(op: &Op, contents: &Contents) -> Self {
        let stored = |clip: u32| &contents.clips[clip as usize];
        let (clip, mode, length, pace) = match op {
            Op::Clip(node) => {
                (node.clip, node.loop_mode, stored(node.clip).length.units(), Some([1, 1]))
            }
            Op::Cycle(cycle) => {
                let ((clip, mode), laps) =
                    (cycle.clips[0], cycle.strides.as_ref().map_or(1, |strides| strides.total));
                (clip, mode, PHASE_UNITS * i64::from(laps), steady_pace(cycle, stored(clip)))
            }
            _ => return Self::default(),
        };
        let lone =
            LoneClip { clip, scale: stored(clip).length.units() as f64 / length.max(1) as f64 };
        let is_lone = matches!(
            op,
            Op::Clip(ClipNode { backward: false, .. })
                | Op::Cycle(Cycle { layout: Layout::Single, strides: None, .. })
        );
        Self {
            limit: if mode == LoopMode::None { length } else { i64::MAX },
            shift: (length.max(1).ilog2() + 2).saturating_sub(HORIZON_BITS),
            pace,
            rate: if let Op::Cycle(cycle) = op { steady_rate(cycle) } else { None },
            length,
            lone: is_lone.then_some(lone),
            slide: (pace.is_some() && stored(clip).only_slides()).then_some(lone),
        }
    }

    /// A position as a horizon, rounded down.
    pub(super) fn horizon(&self, position: i64) -> u32 {
        (position.max(0) >> self.shift).min((1 << HORIZON_BITS) - 1) as u32
    }
}

fn steady_rate(cycle: &Cycle) -> Option<Rate> {
    let Operand::Constant(factor) = cycle.speed_factor else { return None };
    Some(rate_of(cycle, factor))
}

fn steady_pace(cycle: &Cycle, clip: &Clip) -> Option<[u64; 2]> {
    let (Layout::Single, None) = (&cycle.layout, &cycle.strides) else { return None };
    pace(steady_rate(cycle)?, cycle.period.unwrap_or(clip.length).units())
}

#[inline(always)]
fn pace(rate: Rate, period: i64) -> Option<[u64; 2]> {
    (rate.0 >= 0 && period > 0)
        .then_some([(rate.0 * (PHASE_UNITS / Rate::ONE)) as u64, period as u64])
}

impl ActorMut<'_> {
    /// Takes the step of a leaf whose pace is steady, if it can. Returns whether it did.
    #[inline(always)]
    pub(super) fn glide_steadily(&mut self, task: &Task, slides: &mut Vec<Slide>) -> bool {
        let glide = &self.place(task.site.node).glide;
        let Some(positions) =
            glide.pace.and_then(|pace| self.glide(task, glide, self.head(task.site.at), pace))
        else {
            return false;
        };
        if let Some(lone) = &glide.slide {
            slides.push(self.slide(
                task,
                lone.clip,
                positions.map(|position| lone.time(position)),
                1.0,
            ));
        }
        true
    }

    /// Likewise for any other cycle.
    #[inline(always)]
    pub(super) fn glide_cycle(
        &mut self,
        cycle: &Cycle,
        task: &Task,
        slides: &mut Vec<Slide>,
    ) -> bool {
        let (place, head) = (self.place(task.site.node), self.head(task.site.at));
        if head.horizon == 0 || task.is(Flags::HELD) {
            return false;
        }
        let weights = self.weigh_cycle(cycle, task);
        let period = match &cycle.strides {
            Some(strides) => {
                Gait { strides, weights }.duration(head.playhead.unfolded / PHASE_UNITS)
            }
            None => self.period(cycle, weights),
        };
        let pace = pace(place.glide.rate.unwrap_or_else(|| self.cycle_rate(cycle)), period);
        let Some(positions) = pace.and_then(|pace| self.glide(task, &place.glide, head, pace))
        else {
            return false;
        };
        if place.moves_root {
            for (input, share) in weights.iter() {
                let clip = cycle.clips[input].0;
                if self.archive.stored_clip(clip).only_slides() {
                    let times = positions.map(|position| self.member_time(cycle, input, position));
                    slides.push(self.slide(task, clip, times, share));
                }
            }
        }
        true
    }

    /// Returns the positions before and after.
    #[inline(always)]
    fn glide(
        &mut self,
        task: &Task,
        glide: &Glide,
        mut head: Head,
        [factor, divisor]: [u64; 2],
    ) -> Option<[i64; 2]> {
        let (from, carry) = (head.playhead.unfolded, (head.playhead.carry as u64).min(divisor - 1));
        // A step that is negative, or too long to be worth gliding, stops at the highest number.
        let total = (task.dt.units() as u64).saturating_mul(factor).saturating_add(carry);
        let to = from.saturating_add_unsigned(total / divisor).min(glide.limit);
        let is_clear = (to >> glide.shift < head.horizon.into())
            & (total < 1 << 62)
            & !task.is(Flags::NO_GLIDE);
        is_clear.then(|| {
            (head.playhead.unfolded, head.playhead.carry) = (to, (total % divisor) as i64);
            self.store_head(
                task.site.at,
                Head { backward: false, wraps: 0, met_seam: false, ..head },
            );
            [from, to]
        })
    }

    #[inline(always)]
    fn slide(&self, task: &Task, clip: u32, times: [i64; 2], share: f32) -> Slide {
        Slide {
            slot: self.slot as u32,
            clip,
            times,
            weight: task.weights(share)[0],
            mask: task.layering.mask,
        }
    }
}

impl<W: Batch> Actor<'_, W> {
    /// How far a clip node can glide from a time.
    pub(super) fn clip_horizon(&self, node: &ClipNode, time: i64) -> i64 {
        let clip = self.archive.stored_clip(node.clip);
        if turns_root(clip) || node.backward && clip.has_consequences() {
            return 0;
        }
        let seam = if node.loop_mode == LoopMode::None { i64::MAX } else { clip.length.units() };
        next_key(&clip.events, time).unwrap_or(seam)
    }

    /// How far a cycle can glide from a position, whatever its weights become.
    pub(super) fn cycle_horizon(&self, cycle: &Cycle, site: Site, position: i64) -> i64 {
        let (place, stride) = (self.place(site.node), position / PHASE_UNITS);
        if place.mixed {
            return 0;
        }
        let mut horizon = match (&cycle.strides, cycle.clips[0].1) {
            (Some(strides), _) => (stride + 1).min(strides.total.into()) * PHASE_UNITS,
            (None, LoopMode::None) => i64::MAX,
            (None, _) => PHASE_UNITS,
        };
        if let (true, Some(state)) = (place.eventful, place.state) {
            let laps = cycle.strides.as_ref().map_or(1, |strides| i64::from(strides.total));
            // With several laps, a phase is a position that has been rounded.
            let key = next_key(&self.state(state).events, position / laps);
            horizon = horizon.min(key.map_or(i64::MAX, |at| (at - 1) * laps));
        }
        for (input, &(clip, _)) in cycle.clips.iter().enumerate() {
            let clip = self.archive.stored_clip(clip);
            if turns_root(clip) {
                return 0;
            }
            if !clip.has_consequences() {
                continue;
            }
            let (time, length) = (self.member_time(cycle, input, position), clip.length.units());
            let (seam, start, duration) = match &cycle.strides {
                Some(strides) => (
                    Some(length),
                    stride * PHASE_UNITS,
                    Gait::alone(strides, input).duration(stride),
                ),
                None => (None, 0, length.max(1)),
            };
            if let Some(at) = next_key(&clip.events, time).or(seam) {
                let from_start = at - time + stretch(position - start, PHASE_UNITS, duration);
                // Times are rounded, so it stops a unit short.
                let ahead = (from_start - 1) as f64 * PHASE_UNITS as f64 / duration as f64;
                horizon = horizon.min(start.saturating_add(ahead as i64 - 1));
            }
        }
        horizon
    }
}

fn turns_root(clip: &Clip) -> bool {
    clip.has_root_motion() && !clip.only_slides()
}

fn next_key(keys: &[EventKey], after: i64) -> Option<i64> {
    Some(keys.get(keys.partition_point(|key| key.at <= after))?.at)
}
