//! Firing once an event that several clips of a cycle have, such as a footstep.
//!
//! The clips' keys for it seldom fall at just the same phase, so following the heaviest clip would
//! repeat or skip one whenever the weights cross between them. Instead one clip is the event's *speaker*,
//! and fires it with the weight of them all. The heaviest takes over only where the two clips are between
//! the same two passes of the event.

use std::cell::Cell;
use std::collections::BTreeMap;

use throng_formats::clips::LoopMode;
use throng_formats::events::{Action, EventKey};
use throng_formats::graphs::Cycle;

use super::CycleNode;
use crate::archive::Track;
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Var, Words};
use crate::drive::graph::tasks::Task;
use crate::drive::graph::weights::Weights;
use crate::error::Result;
use crate::plan::{Motion, Muted, PlanWriter};
use crate::save::{Reader, Writer};
use crate::time::Sweep;

/// How many speakers one variable holds.
const PER_VAR: usize = 8;

/// A cycle's shared events.
pub(crate) struct Speakers {
    events: Vec<SharedEvent>,
    /// For each clip, its events that are shared. If it has no others, this is [`Muted::ALL`].
    shared: Vec<Muted>,
    /// For each event, its speaker's index among the clips plus one, or zero while it has none.
    vars: Vec<Var<[u8; PER_VAR]>>,
}

struct SharedEvent {
    /// The clips that have it, in order. They are all in one loop mode.
    members: Vec<Member>,
    /// Whether it is a span or a sound, which stays open.
    opens: bool,
}

/// One clip's keys for a shared event.
struct Member {
    /// The clip's index in the cycle.
    index: usize,
    event: Muted,
    /// Each key's time, and whether a span is open just after it.
    keys: Vec<(i64, bool)>,
}

/// Where a playhead is between two of a member's keys.
struct Gap {
    /// How many of the keys lie before it.
    number: usize,
    /// How far ahead its middle is, and how long it is, as shares of the cycle.
    middle: f64,
    length: f64,
    is_in_span: bool,
}

impl Speakers {
    pub(crate) const NONE: Self = Self { events: Vec::new(), shared: Vec::new(), vars: Vec::new() };

    pub(super) fn new(cycle: &Cycle, builder: &mut NodeBuilder<'_>) -> Self {
        let mut found = BTreeMap::<_, SharedEvent>::new();
        let clips = cycle.clips.iter().enumerate().filter(|_| !builder.graph.events_from_each_clip);
        for (index, &(clip, mode)) in clips {
            let keys = &builder.contents.clips[clip as usize].events;
            for (event, first) in Muted::each(keys) {
                let opens = first.action != Action::Method;
                let shared = found.entry((first.identity(), mode as u8));
                let shared = shared.or_insert(SharedEvent { members: Vec::new(), opens });
                shared.members.push(Member { index, event, keys: keys_like(keys, first) });
            }
        }
        let events = Vec::from_iter(found.into_values().filter(|event| event.members.len() > 1));
        let mut shared = vec![Muted::NONE; cycle.clips.len()];
        for member in events.iter().flat_map(|event| &event.members) {
            shared[member.index] = shared[member.index].with(member.event);
        }
        for (shared, &(clip, _)) in shared.iter_mut().zip(&cycle.clips) {
            let keys = &builder.contents.clips[clip as usize].events;
            if keys.iter().all(|key| shared.has(keys, key)) {
                *shared = Muted::ALL;
            }
        }
        Self { vars: builder.vars(events.len().div_ceil(PER_VAR)), events, shared }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// The events that the `index`th clip leaves to their speakers.
    #[inline(always)]
    pub(super) fn shared_by(&self, index: usize) -> Muted {
        self.shared[index]
    }

    /// Leaves every event without a speaker, after a jump.
    pub(super) fn forget(&self, instance: &mut InstanceMut<'_>, at: Address) {
        self.vars.iter().for_each(|&var| instance.set(at, var, [0; PER_VAR]));
    }

    pub(crate) fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        out.put(self.events.len() as u16);
        (0..self.events.len()).for_each(|event| _ = out.put(self.stored(instance, at, event)));
    }

    /// A save that has another number of shared events leaves them without speakers.
    pub(crate) fn read(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let count = input.get::<u16>()?.into();
        let saved = Some(input.bytes(count)?).filter(|_| count == self.events.len());
        for (event, &speaker) in saved.into_iter().flatten().enumerate() {
            self.store(instance, at, event, speaker);
        }
        Ok(())
    }

    fn stored(&self, instance: &InstanceView<'_, impl Words>, at: Address, event: usize) -> u8 {
        instance.get(at, self.vars[event / PER_VAR])[event % PER_VAR]
    }

    fn store(&self, instance: &mut InstanceMut<'_>, at: Address, event: usize, speaker: u8) {
        let mut speakers = instance.get(at, self.vars[event / PER_VAR]);
        speakers[event % PER_VAR] = speaker;
        instance.set(at, self.vars[event / PER_VAR], speakers);
    }
}

fn keys_like(keys: &[EventKey], first: &EventKey) -> Vec<(i64, bool)> {
    let mut open = 0;
    let timed = keys.iter().filter(|key| key.identity() == first.identity()).map(|key| {
        match key.action {
            Action::SpanStart(_) => open += 1,
            Action::SpanEnd(_) => open -= 1,
            Action::Method | Action::Audio(_) => {}
        }
        (key.at, open > 0)
    });
    timed.collect()
}

impl Member {
    /// Whether a step of its clip fires one of the keys, given the weight.
    #[inline(always)]
    fn is_reached(&self, sweep: &Sweep, motion: Motion) -> bool {
        let lands = !matches!(motion, Motion::Played { first: false });
        lands || self.keys.iter().any(|key| sweep.reaches(key.0))
    }

    /// The gap that a step of its clip starts in. One loop of the clip is this `share` of the cycle.
    fn gap(&self, sweep: &Sweep, share: f64) -> Gap {
        // A key that the step starts on has been passed, whichever way it goes.
        let number =
            self.keys.partition_point(|key| key.0 <= sweep.from - i64::from(sweep.backward));
        let (length, last) = (sweep.course.length, self.keys[self.keys.len() - 1]);
        let (before, is_in_span) =
            number.checked_sub(1).map_or((last.0 - length, false), |it| self.keys[it]);
        let after = self.keys.get(number).map_or(self.keys[0].0 + length, |key| key.0);
        let scale = share / length as f64;
        let middle = ((before + after) as f64 / 2.0 - sweep.from as f64) * scale;
        Gap { number, middle, length: (after - before) as f64 * scale, is_in_span }
    }
}

impl CycleNode {
    /// Adds an interval for each shared event that may fire or is open.
    #[inline(never)]
    pub(super) fn add_shared_events<'s>(
        &self,
        instance: &mut InstanceMut<'_>,
        task: &Task,
        weights: Weights,
        plan: &mut PlanWriter<'_>,
        step_of: impl Fn(usize) -> &'s (Sweep, Motion),
    ) {
        // Most events have the same speaker, so the last clip's sweep is kept.
        let last = Cell::new(None);
        let sweep = |&Member { index, .. }: &Member| {
            let known = last.get().filter(|&(other, _)| other == index);
            let found = known.unwrap_or_else(|| (index, self.sweep_of(index, &step_of(index).0)));
            last.set(Some(found));
            found.1
        };
        for (number, SharedEvent { members, opens }) in self.speakers.events.iter().enumerate() {
            let motion = step_of(members[0].index).1;
            let is_reached = |member: &Member| member.is_reached(&sweep(member), motion);
            let stored = usize::from(self.speakers.stored(instance, task.at, number));
            let mut speaker = members.iter().find(|member| member.index + 1 == stored);

            let weighted = weights.iter().enumerate().filter_map(|(rank, (index, weight))| {
                Some((members.iter().find(|member| member.index == index)?, rank as u16, weight))
            });
            let heaviest =
                weighted.clone().reduce(|best, next| if next.2 > best.2 { next } else { best });
            // A change is only made in a step that could fire, since others may take the fast path.
            if let Some((new, ..)) = heaviest.filter(|it| it.0.index + 1 != stored)
                && (is_reached(new) || speaker.is_some_and(is_reached))
                && speaker.is_none_or(|old| self.are_level([old, new].map(|it| (it, sweep(it)))))
            {
                speaker = Some(new);
                self.speakers.store(instance, task.at, number, new.index as u8 + 1);
            }

            let Some(speaker) =
                speaker.filter(|it| *opens && plan.has_open_events || is_reached(it))
            else {
                continue;
            };
            let Some((_, rank, _)) = heaviest else { continue };
            let track = Track::Clip(self.cycle.clips[speaker.index].0);
            if !task.muted(instance, track).meets(speaker.event) {
                let (part, event_weight) = task.share(weighted.map(|it| it.2).sum());
                let sample = plan.samples.len() + rank;
                let samples = [sample, sample + u16::from(part.weight != 0.0)];
                plan.muted = speaker.event.inverted();
                plan.add_keys(track, sweep(speaker), motion, part, event_weight, samples);
            }
        }
    }

    /// Whether two clips start their steps between the same two passes of an event, and outside its spans.
    fn are_level(&self, both: [(&Member, Sweep); 2]) -> bool {
        let strides = self.cycle.sync_track.as_ref().map_or(1, |track| track.total);
        let [old, new] = both.each_ref().map(|(member, sweep)| {
            let share =
                f64::from(self.inputs.clips[member.index].stride_count) / f64::from(strides);
            let gap = member.gap(sweep, share);
            // A backward clip meets its keys from the last.
            let backward = self.inputs.clips[member.index].backward;
            if backward {
                Gap { number: member.keys.len() - gap.number, middle: -gap.middle, ..gap }
            } else {
                gap
            }
        });
        let is_same_gap = match both[0].1.course.mode {
            // Clips that are half a gap apart are level throughout, in spite of rounding.
            LoopMode::Linear => {
                (old.middle - new.middle).abs() <= 0.500_1 * old.length.max(new.length)
            }
            _ => old.number == new.number,
        };
        is_same_gap && !old.is_in_span && !new.is_in_span
    }
}
