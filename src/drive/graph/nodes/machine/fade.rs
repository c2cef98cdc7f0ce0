//! A machine's cross-fade: the visits that are fading out, and each one's weight and time.

use bytemuck::{Pod, Zeroable};
use throng_formats::graphs::{Entry, Transition};
use throng_formats::limits::MAX_FADING;

use super::{CURRENT, Current, MAX_VISITS, MachineNode};
use crate::drive::graph::memory::{Address, InstanceMut, InstanceView, Words};
use crate::drive::graph::scheduler::Work;
use crate::drive::graph::tasks::{Flags, Task};
use crate::drive::graph::timing::keep_in_step;
use crate::ids::OptionalIndex;
use crate::time::{Ramp, interrupt};

/// The visits that are fading out, oldest first. It means nothing unless a fade is running.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Outgoing {
    /// Of the weight that the current visit leaves. The list ends at the first zero.
    pub(super) shares: [f32; MAX_FADING],
    pub(super) states: [u16; MAX_FADING],
}

/// A visit's part in a machine's pose and in its step.
#[derive(Clone, Copy)]
pub(crate) struct WeightedVisit {
    pub(super) at: Address,
    pub(super) weight: f32,
    /// Its place in the [`WeightedVisits`].
    index: usize,
}

/// The visits that make a machine's pose, the current one last.
pub(crate) struct WeightedVisits {
    visits: [(Address, f32); MAX_VISITS],
    count: usize,
}

impl WeightedVisits {
    /// A state with a block of its own plays once, with the weight of all the visits to it.
    #[inline(always)]
    pub(super) fn merged(mut self) -> impl Iterator<Item = WeightedVisit> {
        (0..self.count).filter_map(move |index| {
            let (at, weight) = self.visits[index];
            let mut later = self.visits[index + 1..self.count].iter_mut();
            match later.find(|later| later.0.word == at.word) {
                Some(later) => later.1 += weight,
                None => return Some(WeightedVisit { at, weight, index }),
            }
            None
        })
    }
}

impl Current {
    #[inline(always)]
    fn fade<'a>(self, instance: &InstanceView<'a, impl Words>) -> Option<&'a Transition> {
        self.fade.get().map(|fade| instance.transition(fade))
    }

    /// The time that is left of the fade.
    #[inline(always)]
    pub(super) fn fade_left(self, instance: &InstanceView<'_, impl Words>) -> i64 {
        self.fade(instance).map_or(0, |fade| fade.duration.units() - i64::from(self.elapsed))
    }

    /// The weight of the current visit.
    #[inline(always)]
    fn incoming(self, instance: &InstanceView<'_, impl Words>) -> f32 {
        self.fade(instance).map_or(1.0, |fade| {
            Ramp { curve: &fade.curve, duration: fade.duration }.at(self.elapsed.into())
        })
    }
}

impl MachineNode {
    /// The most states that can be fading out.
    pub(super) fn max_outgoing(&self) -> usize {
        if self.is_routed() { 1 } else { MAX_FADING }
    }

    /// The states that are fading out, and their shares.
    #[inline(always)]
    pub(super) fn outgoing<W: Words>(
        &self,
        instance: &InstanceView<'_, W>,
        at: Address,
    ) -> impl Iterator<Item = (u16, f32)> + Clone + use<W> {
        let is_fading = instance.get(at, CURRENT).fade != OptionalIndex::NONE
            && instance.state(self.state(instance, at)).node.is_some();
        let Outgoing { shares, states } = match self.outgoing {
            Some(var) if is_fading => instance.get(at, var),
            _ => Outgoing::zeroed(),
        };
        (0..MAX_FADING).map(move |index| (states[index], shares[index])).take_while(|it| it.1 > 0.0)
    }

    /// The state that shows and those that are fading out, each with its visit.
    pub(crate) fn visited_states<W: Words>(
        &self,
        instance: &InstanceView<'_, W>,
        at: Address,
    ) -> impl Iterator<Item = (u16, u32)> + Clone + use<W> {
        let outgoing = self.outgoing(instance, at).map(|(state, _)| state).zip(1..);
        self.shown_state(instance, at).map(|state| (state, 0)).into_iter().chain(outgoing)
    }

    /// `End` has no pose to fade to, so the state before it keeps all the weight.
    #[inline(always)]
    pub(super) fn weighted_visits(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> WeightedVisits {
        let Some(current) = self.visit(instance, at, self.state(instance, at), 0) else {
            let shown = self.shown(instance, at);
            return WeightedVisits {
                visits: [(shown.unwrap_or(at), 1.0); _],
                count: shown.iter().len(),
            };
        };
        let incoming = instance.get(at, CURRENT).incoming(instance);
        let (mut visits, mut count) = ([(current, incoming); _], 1);
        for (state, share) in self.outgoing(instance, at) {
            let visit = self.visit(instance, at, state, count as u32).unwrap_or(current);
            visits[count - 1] = (visit, share * (1.0 - incoming));
            count += 1;
        }
        WeightedVisits { visits, count }
    }

    /// Lets go of the outgoing visits if the last step ended the fade.
    #[inline(always)]
    pub(super) fn drop_finished_fade(&self, instance: &mut InstanceMut<'_>, at: Address) {
        let current = instance.get(at, CURRENT);
        if current.fade != OptionalIndex::NONE && current.fade_left(instance) == 0 {
            instance.set(at, CURRENT, Current { fade: OptionalIndex::NONE, ..current });
        }
    }

    /// Makes outgoing visits of all that have weight, the current one too.
    pub(super) fn fade_out_all(&self, instance: &mut InstanceMut<'_>, at: Address) {
        let Some(var) = self.outgoing else { return };
        let old = instance.get(at, var);
        let (kept, shares) = interrupt(old.shares, instance.get(at, CURRENT).incoming(instance));
        let mut new = Outgoing { shares, states: [0; MAX_FADING] };
        let block = |visit: usize| at.word + self.visits.offset(visit as u32);
        for (index, source) in kept.enumerate() {
            let (state, visit) = match old.states.get(source) {
                Some(&state) => (state, source + 1),
                None => (self.state(instance, at), 0),
            };
            new.states[index] = state;
            instance.copy_words(block(visit), block(index + 1), self.visits.words);
        }
        instance.set(at, var, new);
    }

    /// Puts the machine part-way through a transition.
    pub(super) fn set_fade(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        transition: u16,
        elapsed: u32,
        outgoing: Outgoing,
    ) {
        self.set_state(instance, at, instance.transition(transition).to, Some(transition));
        instance.set(at, CURRENT, Current { elapsed, ..instance.get(at, CURRENT) });
        if let Some(var) = self.outgoing {
            instance.set(at, var, outgoing);
        }
    }

    /// Moves the fade on, and gives each visit its task.
    #[inline(never)]
    pub(super) fn step_fade(
        &self,
        instance: &mut InstanceMut<'_>,
        task: Task,
        work: &mut Work<'_>,
    ) {
        let mut current = instance.get(task.at, CURRENT);
        current.elapsed += task.dt.units().abs().min(current.fade_left(instance)) as u32;
        instance.set(task.at, CURRENT, current);

        let (weighted, mut steps) =
            (self.weighted_visits(instance, task.at), [task.dt; MAX_VISITS]);
        if let Some(&Transition { entry: entry @ (Entry::Phase | Entry::Marker), to, .. }) =
            current.fade(instance)
            && instance.state(to).node.is_some()
        {
            let visits = weighted.visits[..weighted.count].iter();
            let timings =
                visits.map(|&(visit, weight)| (instance.timing(visit), f64::from(weight)));
            keep_in_step(timings, entry == Entry::Marker, &mut steps);
        }
        let (count, is_over) = (weighted.count, current.fade_left(instance) == 0);
        for WeightedVisit { at, weight, index } in weighted.merged() {
            let is_current = index + 1 == count;
            let is_at_fade_edge =
                weight == 0.0 && if is_current { current.elapsed == 0 } else { is_over };
            let mut input = task.to(at, task.part).fading(weight, is_at_fade_edge);
            input.dt = steps[index];
            work.tasks
                .push(instance, input.flagged(Flags::SOUGHT, is_current && task.is(Flags::SOUGHT)));
        }
    }
}
