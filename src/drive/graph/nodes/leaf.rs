//! What clips and cycles have in common: their playheads, and how those are saved.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use throng_formats::Contents;
use throng_formats::clips::{Clip, LoopMode};
use throng_formats::graphs::PHASE_UNITS;
use throng_formats::limits::{MAX_CLIP_LENGTH, MAX_SYNC_MARKERS};

use super::Leaf;
use super::fast_path::FastPath;
use super::latch::Latch;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Var, Words};
use crate::drive::graph::tasks::Task;
use crate::error::Result;
use crate::plan::{Motion, SeekMode};
use crate::save::{Reader, Writer};
use crate::time::{Course, Playhead, Sweep, refit};

/// The bits kept for the next event's position. They share a word with the flags and with the
/// playhead's remainder, which is less than the longest clip.
pub(super) const NEXT_EVENT_BITS: u32 = 20;
const FLAG_BITS: u32 = 6;

/// A leaf's first variable, whatever its kind.
pub(super) const FIRST_PLAYHEAD: Var<PackedPlayhead> = Var::at(0);

/// A playhead, and what its last step was like.
#[derive(Clone, Copy)]
pub(crate) struct LeafPlayhead {
    pub(super) playhead: Playhead,
    /// Whether it has left its start. The step that leaves it fires the keys there.
    pub(super) begun: bool,
    /// Whether a seek has put it somewhere, in which case it takes no phase offset.
    pub(super) placed: bool,
    pub(super) backward: bool,
    /// How many times the last step wrapped or turned, capped at two. Two pass every position.
    pub(super) wraps: u8,
    /// Whether it came to the end of a loop, or to a turn.
    pub(super) met_seam: bool,
    /// The [fast path](super::fast_path) is open while the position's upper bits are below this.
    pub(super) next_event: u32,
}

/// A [`LeafPlayhead`] in two words.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct PackedPlayhead(pub(super) [i64; 2]);

impl PackedPlayhead {
    #[inline(always)]
    pub(super) fn unpack(self) -> LeafPlayhead {
        let Self([unfolded, packed]) = self;
        LeafPlayhead {
            playhead: Playhead {
                unfolded,
                carry: (packed as u64 >> (NEXT_EVENT_BITS + FLAG_BITS)) as i64,
            },
            next_event: (packed >> FLAG_BITS) as u32 & ((1 << NEXT_EVENT_BITS) - 1),
            placed: packed & 32 != 0,
            met_seam: packed & 16 != 0,
            begun: packed & 8 != 0,
            backward: packed & 4 != 0,
            wraps: packed as u8 & 3,
        }
    }
}

impl LeafPlayhead {
    #[inline(always)]
    pub(super) fn pack(self) -> PackedPlayhead {
        let Self { playhead, begun, placed, backward, wraps, met_seam, next_event } = self;
        let flags = i64::from(placed) << 5
            | i64::from(met_seam) << 4
            | i64::from(begun) << 3
            | i64::from(backward) << 2
            | i64::from(wraps);
        let upper = playhead.carry << NEXT_EVENT_BITS | i64::from(next_event);
        PackedPlayhead([playhead.unfolded, upper << FLAG_BITS | flags])
    }

    /// Notes the step that it has just taken, and returns how that came about.
    #[inline(always)]
    pub(super) fn note_step(
        &mut self,
        sweep: &mut Sweep,
        task: &Task,
        rate_is_negative: bool,
    ) -> Motion {
        // Even a step too short to move has a direction, which says whether it enters a span.
        sweep.backward |= sweep.distance == 0.0 && task.reversed != rate_is_negative;
        let first = !self.begun;
        (self.begun, self.backward, self.wraps) = (true, sweep.backward, sweep.wraps.min(2) as u8);
        self.met_seam = sweep.meets_seam();
        if task.sought { Motion::Sought(SeekMode::LastKey) } else { Motion::Played { first } }
    }
}

/// One of a leaf's playheads, and what it runs along.
#[derive(Clone, Copy)]
pub(crate) struct PlayheadVar {
    pub(super) var: Var<PackedPlayhead>,
    pub(super) course: Course,
}

impl PlayheadVar {
    #[inline(always)]
    pub(super) fn get(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> LeafPlayhead {
        instance.get(at, self.var).unpack()
    }

    #[inline(always)]
    pub(super) fn position(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> i64 {
        self.get(instance, at).playhead.position(self.course)
    }

    /// Forgets the last step, and jumps to a position if there is one.
    pub(super) fn seek(&self, instance: &mut InstanceMut<'_>, at: Address, position: Option<i64>) {
        let old = self.get(instance, at);
        let mut head =
            LeafPlayhead { backward: false, wraps: 0, met_seam: false, next_event: 0, ..old };
        if let Some(position) = position {
            (head.playhead, head.begun) = (Playhead::at(position, self.course), position != 0);
            head.placed = true;
        }
        instance.set(at, self.var, head.pack());
    }
}

/// The variables of a leaf. A new bake can turn either kind of leaf into the other.
pub(crate) struct LeafState {
    pub(crate) fast_path: FastPath,
    /// One, or for a cycle whose clips differ in their loop modes, one for each mode.
    pub(super) playheads: Vec<PlayheadVar>,
    /// Whether any of its keys begins a span or a voice.
    pub(super) opens_events: bool,
    /// A cycle's place in its blend space.
    pub(super) blend: Latch,
    /// Where the last step started, if a transition waits for the leaf to pass a phase.
    pub(super) previous_position: Option<Var<i64>>,
}

impl LeafState {
    /// Whether it has neither played nor been sought since it restarted.
    pub(crate) fn is_new(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> bool {
        let head = self.playheads[0].get(instance, at);
        !head.begun && !head.placed
    }

    /// Stores a playhead that has moved, with its next event worked out afresh.
    #[inline(always)]
    pub(super) fn store(
        &self,
        node: &impl Leaf,
        instance: &mut InstanceMut<'_>,
        at: Address,
        var: &PlayheadVar,
        head: LeafPlayhead,
    ) {
        let next_event = node.next_event(instance, head.playhead.position(var.course));
        let next_event = self.fast_path.upper_bits(next_event);
        instance.set(at, var.var, LeafPlayhead { next_event, ..head }.pack());
    }

    /// Stores a loaded playhead. A save says only whether it had a next event, so that is found
    /// again.
    fn restore(
        &self,
        node: &impl Leaf,
        instance: &mut InstanceMut<'_>,
        at: Address,
        var: &PlayheadVar,
        head: LeafPlayhead,
    ) {
        match head.next_event {
            0 => instance.set(at, var.var, head.pack()),
            _ => self.store(node, instance, at, var, head),
        }
    }

    /// `position` is where the parameters put the instance in the leaf's blend space.
    pub(super) fn write(
        &self,
        instance: &InstanceRef<'_>,
        at: Address,
        position: [f32; 2],
        out: &mut Writer<'_>,
    ) {
        out.put(self.playheads.len() as u8);
        for var in &self.playheads {
            let LeafPlayhead { playhead, begun, placed, backward, wraps, met_seam, next_event } =
                var.get(instance, at);
            out.put(var.course.mode).put(var.course.length).put(playhead);
            out.put([begun, backward, met_seam, next_event != 0]).put(wraps).put(placed);
        }
        self.blend.write(instance, at, position, out);
        out.put(self.previous_position.map(|var| instance.get(at, var)));
    }

    /// Each playhead keeps its fraction of the way, from the saved one of its loop mode or the first.
    pub(super) fn read(
        &self,
        node: &impl Leaf,
        instance: &mut InstanceMut<'_>,
        at: Address,
        position: [f32; 2],
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let count =
            usize::from(input.within(1..=LoopMode::ALL.len() as u8, "a count of playheads")?);
        let mut saved = [read_playhead(input)?; LoopMode::ALL.len()];
        for later in &mut saved[1..count] {
            *later = read_playhead(input)?;
        }
        self.blend.read(instance, at, position, input)?;
        let previous: Option<i64> = input.get()?;
        input.require(
            previous.is_none_or(|it| (0..=saved[0].0.length).contains(&it)),
            "a position",
        )?;

        for var in &self.playheads {
            let (course, head) =
                *saved.iter().find(|it| it.0.mode == var.course.mode).unwrap_or(&saved[0]);
            if let Some(own) = self.previous_position {
                let position = previous.unwrap_or(head.playhead.position(course));
                instance.set(at, own, refit(position, [course.length, var.course.length]));
            }
            let playhead = head.playhead.moved(course, var.course);
            self.restore(node, instance, at, var, LeafPlayhead { playhead, ..head });
        }
        Ok(())
    }
}

fn read_playhead(input: &mut Reader<'_>) -> Result<(Course, LeafPlayhead)> {
    const LONGEST: i64 = PHASE_UNITS * MAX_SYNC_MARKERS as i64;
    let course = Course { mode: input.get()?, length: input.within(0..=LONGEST, "a length")? };
    let playhead: Playhead = input.get()?;
    input.require(playhead.is_on(course, MAX_CLIP_LENGTH.units()), "a playhead")?;
    let [begun, backward, met_seam, is_fast]: [bool; 4] = input.get()?;
    let (wraps, next_event) = (input.within(0..=2, "a count of loops")?, is_fast.into());
    let placed = input.get()?;
    Ok((course, LeafPlayhead { playhead, begun, placed, backward, wraps, met_seam, next_event }))
}

/// Whether every step of a clip needs an interval: it turns the root, or drives sub-animations.
pub(super) fn needs_full_steps(clip: &Clip) -> bool {
    clip.has_root_motion() && !clip.only_slides() || clip.has_children()
}

/// How fast a clip covers the ground along X and Z, when it is played one way or the other.
pub(super) fn velocity_of(contents: &Contents, clip: u32, backward: bool) -> Vec2 {
    let velocity =
        contents.gaits.as_ref().map_or(Vec2::ZERO, |all| all.clips[clip as usize].velocity.into());
    if backward { -velocity } else { velocity }
}
