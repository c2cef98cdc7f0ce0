//! A machine's cross-fade: the visits that are fading out, and each one's weight and time.

use bytemuck::{Pod, Zeroable};
use throng_formats::Time;
use throng_formats::graphs::{Entry, Transition};
use throng_formats::limits::MAX_FADING;

use super::{CURRENT, Current, MAX_VISITS, MachineNode};
use crate::batch::{BATCH, PerLane, each, has};
use crate::drive::graph::instance_view::{InstanceMut, InstanceView};
use crate::drive::graph::memory::{Address, Words};
use crate::drive::graph::tasks::{Muting, Tasks};
use crate::drive::graph::timing::{Timing, keep_in_step};
use crate::drive::graph::walk::Walk;
use crate::ids::OptionalIndex;
use crate::plan::Contribution;
use crate::time::{Ramp, interrupt};

/// The visits that are fading out, oldest first. It means nothing unless a fade is running.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Outgoing {
    /// Of the weight that the current visit leaves. The list ends at the first zero.
    pub(super) shares: [f32; MAX_FADING],
    pub(super) states: [u16; MAX_FADING],
}

/// The visits that make one instance's pose, oldest first. The current one is the last.
struct Blend {
    states: [u16; MAX_VISITS],
    weights: [f32; MAX_VISITS],
    count: usize,
}

impl Blend {
    /// The number of the visit at a place in the blend.
    #[inline(always)]
    fn visit(&self, index: usize) -> usize {
        if index + 1 == self.count { 0 } else { index + 1 }
    }
}

/// The tasks of a batch for one visit of a machine, whichever state each lane has there.
#[derive(Clone, Copy)]
struct VisitTasks {
    lanes: u64,
    /// The lanes that are at the end of the fade where this visit has no weight.
    faded: u64,
    states: PerLane<u16>,
    weights: PerLane<f32>,
}

impl Current {
    #[inline(always)]
    fn fade<'a>(self, instance: &InstanceView<'a, impl Words>) -> Option<&'a Transition> {
        self.fade.get().map(|fade| instance.transition(fade))
    }

    /// The time that is left of the fade.
    #[inline(always)]
    pub(super) fn fade_left(self, instance: &InstanceView<'_, impl Words>) -> i64 {
        self.fade(instance).map_or(0, |fade| fade.fade().units() - i64::from(self.elapsed))
    }

    /// The weight of the current visit.
    #[inline(always)]
    fn incoming(self, instance: &InstanceView<'_, impl Words>) -> f32 {
        self.fade(instance).map_or(1.0, |fade| {
            let overshoots = instance.graph.fades_overshoot;
            Ramp { curve: &fade.curve, duration: fade.fade(), overshoots }.at(self.elapsed.into())
        })
    }
}

impl MachineNode {
    /// A bit for each state that is fading out in silence.
    #[inline(always)]
    pub(super) fn silent(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> u64 {
        self.silent.map_or(0, |var| instance.get(at, var))
    }

    /// The states that are fading out, and their shares.
    #[inline(always)]
    pub(super) fn outgoing<W: Words>(
        &self,
        instance: &InstanceView<'_, W>,
        at: Address,
    ) -> impl Iterator<Item = (u16, f32)> + Clone + use<W> {
        let is_fading = instance.get(at, CURRENT).fade != OptionalIndex::NONE
            && (instance.state(self.state(instance, at)).node.is_some() || self.resets_ends());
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

    /// The lanes of some tasks that are in a fade.
    #[inline(always)]
    pub(super) fn fading(&self, instance: &InstanceView<'_, impl Words>, tasks: &Tasks<'_>) -> u64 {
        instance
            .lanes(tasks.at, CURRENT)
            .filter(tasks.lanes, |current| current.fade != OptionalIndex::NONE)
    }

    /// Lets go of the outgoing visits where the last step ended the fade.
    #[inline(always)]
    pub(super) fn drop_finished_fades(&self, instance: &mut InstanceMut<'_>, tasks: &Tasks<'_>) {
        for lane in each(self.fading(instance, tasks)) {
            instance.select(lane);
            let current = instance.get(tasks.at, CURRENT);
            let fade =
                if current.fade_left(instance) == 0 { OptionalIndex::NONE } else { current.fade };
            instance.set(tasks.at, CURRENT, Current { fade, ..current });
        }
    }

    #[inline(always)]
    pub(super) fn advance_fades(&self, instance: &mut InstanceMut<'_>, tasks: &Tasks<'_>) {
        for lane in each(self.fading(instance, tasks)) {
            instance.select(lane);
            let mut current = instance.get(tasks.at, CURRENT);
            current.elapsed += tasks.dt[lane].units().abs().min(current.fade_left(instance)) as u32;
            instance.set(tasks.at, CURRENT, current);
        }
    }

    /// Makes outgoing visits of all that have weight, the current one too. A visit that was silent stays so.
    pub(super) fn fade_out_all(&self, instance: &mut InstanceMut<'_>, at: Address, silences: bool) {
        let Some(var) = self.outgoing else { return };
        let old = instance.get(at, var);
        let (kept, shares) = interrupt(old.shares, instance.get(at, CURRENT).incoming(instance));
        let mut new = Outgoing { shares, states: [0; MAX_FADING] };
        let block = |visit: usize| at.word + self.visits.offset(visit as u32);
        let (was_silent, mut silent) =
            (if silences { u64::MAX } else { self.silent(instance, at) }, 0);
        for (index, source) in kept.enumerate() {
            silent |= (was_silent >> source & 1) << index;
            let (state, visit) = match old.states.get(source) {
                Some(&state) => (state, source + 1),
                None => (self.state(instance, at), 0),
            };
            new.states[index] = state;
            instance.copy_words(block(visit), block(index + 1), self.visits.words);
        }
        instance.set(at, var, new);
        if let Some(var) = self.silent {
            instance.set(at, var, silent);
        }
    }

    /// Puts the machine part-way through a transition.
    pub(super) fn set_fade(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        transition: u16,
        elapsed: u32,
        outgoing: Outgoing,
        silent: u64,
    ) {
        self.set_state(instance, at, instance.transition(transition).to, Some(transition));
        instance.set(at, CURRENT, Current { elapsed, ..instance.get(at, CURRENT) });
        if let Some(var) = self.outgoing {
            instance.set(at, var, outgoing);
        }
        if let Some(var) = self.silent {
            instance.set(at, var, silent);
        }
    }

    /// Shares out tasks among the visits, when some lanes are `fading` into their current `states`.
    #[inline(always)]
    pub(super) fn share_fades<'a, W: Walk<'a>>(
        &self,
        walk: &mut W,
        tasks: &Tasks<'_>,
        states: &PerLane<u16>,
        fading: u64,
    ) {
        let mut visits =
            [VisitTasks { lanes: 0, faded: 0, states: [0; BATCH], weights: [0.0; BATCH] };
                MAX_VISITS];
        visits[0] =
            VisitTasks { lanes: tasks.lanes, faded: 0, states: *states, weights: *tasks.weights };
        // Each visit's time, if any fade keeps its states in step or holds a loop.
        let mut steps = None;
        let whole_steps = || [*tasks.dt; MAX_VISITS];
        // Each visit's mutings, if any fade adds one.
        let mut mutings = None;
        let inherited = || [*tasks.mutings.unwrap_or(&[Muting::Nothing; BATCH]); MAX_VISITS];

        let instance = walk.instance();
        for lane in each(fading) {
            instance.select(lane);
            let current = instance.get(tasks.at, CURRENT);
            let Some(fade) = current.fade(instance) else { continue };
            // If `End` has no pose to fade to, the state before it keeps all the weight.
            if instance.state(states[lane]).node.is_none() && !self.resets_ends() {
                if W::STEPS && fade.silences {
                    mutings.get_or_insert_with(inherited)[0][lane] = Muting::Everything;
                }
                if W::STEPS && fade.breaks_loop() {
                    let step = &mut steps.get_or_insert_with(whole_steps)[0][lane];
                    hold(instance, self.shown(instance, tasks.at), step, has(tasks.reversed, lane));
                }
                continue;
            }
            let mut blend =
                self.blend(instance, tasks.at, states[lane], current.incoming(instance));
            if W::STEPS && matches!(fade.entry, Entry::Phase | Entry::Marker) {
                let steps = steps.get_or_insert_with(whole_steps);
                let own =
                    self.steps_in_sync(instance, tasks.at, &blend, fade.entry, tasks.dt[lane]);
                (0..blend.count).for_each(|index| steps[blend.visit(index)][lane] = own[index]);
            }
            if W::STEPS && fade.breaks_loop() && blend.count > 1 {
                let (state, visit) = (blend.states[blend.count - 2], blend.count - 1);
                let source = self.visit(instance, tasks.at, state, visit as u32);
                let step = &mut steps.get_or_insert_with(whole_steps)[visit][lane];
                hold(instance, source, step, has(tasks.reversed, lane));
            }
            if W::STEPS {
                let silent = self.silent(instance, tasks.at);
                let is_synced = matches!(fade.entry, Entry::Phase | Entry::Marker);
                if is_synced || silent != 0 {
                    let all = mutings.get_or_insert_with(inherited);
                    self.mute_visits(instance, &blend, silent, is_synced, |visit, muting| {
                        if all[visit][lane] != Muting::Everything {
                            all[visit][lane] = muting;
                        }
                    });
                }
            }
            let is_over = current.fade_left(instance) == 0;
            for index in 0..blend.count {
                if self.may_merge && self.merge_into_later(instance, &mut blend, index) {
                    continue;
                }
                let (number, weight) = (blend.visit(index), blend.weights[index]);
                let is_faded =
                    (weight == 0.0) & if number == 0 { current.elapsed == 0 } else { is_over };
                let part = Contribution::plain(tasks.weights[lane]).times(if is_faded {
                    1.0
                } else {
                    weight
                });
                let visit = &mut visits[number];
                (visit.states[lane], visit.weights[lane]) = (blend.states[index], part.weight);
                visit.lanes |= 1 << lane;
                visit.faded |= u64::from(is_faded) << lane;
            }
        }

        for number in (1..MAX_VISITS).chain([0]).filter(|&number| visits[number].lanes != 0) {
            let VisitTasks { lanes, faded, ref states, ref weights } = visits[number];
            let (faded, sought) = (tasks.faded | faded, if number == 0 { tasks.sought } else { 0 });
            let dt = steps.as_ref().map_or(tasks.dt, |steps| &steps[number]);
            let mutings = mutings.as_ref().map(|mutings| &mutings[number]).or(tasks.mutings);
            self.enter_states(
                walk,
                &Tasks { lanes, weights, dt, faded, sought, mutings, ..*tasks },
                states,
                number as u16,
            );
        }
    }

    /// The visits of an instance that is fading into a `state`, whose weight has reached `incoming`.
    #[inline(always)]
    fn blend(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
        state: u16,
        incoming: f32,
    ) -> Blend {
        let mut blend = Blend { states: [state; _], weights: [incoming; _], count: 1 };
        let outgoing = self.outgoing.map_or(Outgoing::zeroed(), |var| instance.get(at, var));
        for index in (0..MAX_FADING).take_while(|&index| outgoing.shares[index] > 0.0) {
            blend.states[index] = outgoing.states[index];
            blend.weights[index] = outgoing.shares[index] * (1.0 - incoming);
            blend.count += 1;
        }
        blend
    }

    /// Gives the visits of a blend what they must not fire: all events if they are `silent`, and in a
    /// fade that keeps in step the calls that the heaviest makes too.
    #[inline(never)]
    fn mute_visits(
        &self,
        instance: &InstanceView<'_, impl Words>,
        blend: &Blend,
        silent: u64,
        is_synced: bool,
        mut set: impl FnMut(usize, Muting),
    ) {
        let is_silent = |index: usize| index < blend.count - 1 && has(silent, index);
        let heard = (0..blend.count).filter(|&index| !is_silent(index));
        let heaviest = heard
            .reduce(|best, it| if blend.weights[it] > blend.weights[best] { it } else { best });
        let speaker = heaviest.map(|index| blend.states[index]);
        let speaker =
            speaker.filter(|&it| is_synced && !instance.compiled.calls[usize::from(it)].is_empty());
        for index in 0..blend.count {
            if is_silent(index) {
                set(blend.visit(index), Muting::Everything);
            } else if let Some(speaker) = speaker.filter(|&it| it != blend.states[index]) {
                set(blend.visit(index), Muting::CallsOf(speaker));
            }
        }
    }

    /// A state with a block of its own plays once, with the weight of all the visits to it. Returns
    /// whether a later visit has taken the weight of the `index`th.
    #[inline]
    fn merge_into_later(
        &self,
        instance: &InstanceView<'_, impl Words>,
        blend: &mut Blend,
        index: usize,
    ) -> bool {
        let state = blend.states[index];
        let has_own_block =
            || instance.state(state).node.is_some_and(|it| instance.layout(it).offset.is_some());
        let later = (index + 1..blend.count).find(|&later| blend.states[later] == state);
        let Some(later) = later.filter(|_| has_own_block()) else { return false };
        blend.weights[later] += blend.weights[index];
        true
    }

    /// The time that each visit of a blend gets of a step, for them to stay in step as `entry` says.
    #[inline(never)]
    fn steps_in_sync(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
        blend: &Blend,
        entry: Entry,
        dt: Time,
    ) -> [Time; MAX_VISITS] {
        let mut timings = [(Timing::NOWHERE, 0.0); MAX_VISITS];
        for index in 0..blend.count {
            if let Some(visit) =
                self.visit(instance, at, blend.states[index], blend.visit(index) as u32)
            {
                timings[index] = (instance.timing(visit), blend.weights[index].into());
            }
        }
        let mut steps = [dt; MAX_VISITS];
        keep_in_step(&timings[..blend.count], entry == Entry::Marker, &mut steps);
        steps
    }
}

/// Shortens the step of a `source` that is a broken loop, so that it holds its end.
#[inline(never)]
fn hold(
    instance: &InstanceView<'_, impl Words>,
    source: Option<Address>,
    step: &mut Time,
    reversed: bool,
) {
    *step = source.map_or(*step, |source| instance.timing(source).short_of_seam(*step, reversed));
}
