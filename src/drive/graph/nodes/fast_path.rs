//! The usual step of a leaf, in which it passes no key and no seam.
//!
//! Whenever a leaf takes a full step, it notes the position of its next event. Until it gets there,
//! a step is one division, and ends where the full step would.
//!
//! The next event is the same from anywhere on the way to it, so a save need only say that there is
//! one.

use throng_formats::Contents;
use throng_formats::clips::LoopMode;

use super::Queue;
use super::leaf::{FIRST_PLAYHEAD, LeafPlayhead, NEXT_EVENT_BITS};
use crate::drive::graph::memory::{Address, InstanceMut, InstanceView, Words};
use crate::drive::graph::tasks::{Flags, Task};
use crate::plan::Slide;
use crate::time::{Course, Playhead};

/// A speed along a course: a step moves by its time × `factor` ÷ `divisor`.
#[derive(Clone, Copy)]
pub(crate) struct Speed {
    pub(super) factor: u64,
    pub(super) divisor: u64,
}

/// What the fast path needs to know of a leaf.
#[derive(Clone, Copy)]
pub(crate) struct FastPath {
    /// Where the playhead stops, if it does not loop.
    limit: i64,
    /// Takes a position down to the bits that are kept of the next event's.
    shift: u32,
    /// `None` if parameters or markers change it.
    speed: Option<Speed>,
    length: i64,
    /// Whether the leaf has only its first clip, at a time in proportion to its position.
    is_lone: bool,
    /// Whether its speed is steady, and its clip slides the root.
    slides: bool,
    /// The first clip, and its time for each unit of position.
    clip: u32,
    time_per_unit: f64,
}

impl FastPath {
    pub(super) fn new(
        contents: &Contents,
        clip: u32,
        course: Course,
        speed: Option<Speed>,
        is_lone: bool,
    ) -> Self {
        let (stored, length) = (&contents.clips[clip as usize], course.length);
        Self {
            limit: if course.mode == LoopMode::None { length } else { i64::MAX },
            shift: (length.max(1).ilog2() + 2).saturating_sub(NEXT_EVENT_BITS),
            speed,
            length,
            is_lone,
            slides: speed.is_some() && stored.only_slides(),
            clip,
            time_per_unit: stored.length.units() as f64 / length.max(1) as f64,
        }
    }

    pub(super) fn queue(&self) -> Queue {
        match self.speed {
            Some(_) if self.slides => Queue::Sliding,
            Some(_) => Queue::Steady,
            None => Queue::Varying,
        }
    }

    /// What is kept of the next event's position. It is rounded down.
    pub(super) fn upper_bits(&self, position: i64) -> u32 {
        (position.max(0) >> self.shift).min((1 << NEXT_EVENT_BITS) - 1) as u32
    }

    #[inline(always)]
    pub(crate) fn is_lone(&self) -> bool {
        self.is_lone
    }

    /// The clip and its time, if the leaf has only one and plays it forwards.
    #[inline(always)]
    pub(super) fn lone_clip_time(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> Option<(u32, i64)> {
        self.is_lone.then(|| {
            let playhead = instance.get(at, FIRST_PLAYHEAD).unpack().playhead;
            let position = playhead.position(Course { length: self.length, mode: LoopMode::None });
            (self.clip, self.clip_time(position))
        })
    }

    /// Takes the step of a leaf whose speed is steady. Returns whether it could.
    #[inline(always)]
    pub(crate) fn try_steady_step(
        &self,
        instance: &mut InstanceMut<'_>,
        task: &Task,
        slides: &mut Vec<Slide>,
    ) -> bool {
        let head = instance.get(task.at, FIRST_PLAYHEAD).unpack();
        let Some(positions) =
            self.speed.and_then(|speed| self.try_step(instance, task, head, speed))
        else {
            return false;
        };
        if self.slides {
            let times = positions.map(|position| self.clip_time(position));
            slides.push(Slide::new(instance.slot, self.clip, times, task.share(1.0).0));
        }
        true
    }

    /// Moves the playhead if that stops short of its next event. Returns its old and new positions.
    #[inline(always)]
    pub(super) fn try_step(
        &self,
        instance: &mut InstanceMut<'_>,
        task: &Task,
        mut head: LeafPlayhead,
        Speed { factor, divisor }: Speed,
    ) -> Option<[i64; 2]> {
        let (from, carry) = (head.playhead.unfolded, (head.playhead.carry as u64).min(divisor - 1));
        // A step that is negative or enormous saturates, and so fails the test below.
        let total = (task.dt.units() as u64).saturating_mul(factor).saturating_add(carry);
        let to = from.saturating_add_unsigned(total / divisor).min(self.limit);
        let needs_full_step =
            if to == self.limit { Flags::FULL_STEP_AT_END } else { Flags::FULL_STEP };
        let is_clear = (to >> self.shift < head.next_event.into())
            & (total < 1 << 62)
            & !task.is(needs_full_step);
        if !is_clear {
            return None;
        }
        head.playhead = Playhead { unfolded: to, carry: (total % divisor) as i64 };
        let head = LeafPlayhead { backward: false, wraps: 0, met_seam: false, ..head };
        instance.set(task.at, FIRST_PLAYHEAD, head.pack());
        Some([from, to])
    }

    #[inline(always)]
    fn clip_time(&self, position: i64) -> i64 {
        (position as f64 * self.time_per_unit + 0.5) as i64
    }
}
