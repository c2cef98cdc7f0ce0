//! Writing and reading a machine's variables. States go by their paths, so the machine that reads them
//! may have other states and transitions.

use bytemuck::Zeroable;
use throng_formats::Time;
use throng_formats::graphs::Transition;
use throng_formats::limits::MAX_FADING;

use super::fade::Outgoing;
use super::route::{PendingCommands, Route, Router};
use super::{CURRENT, MAX_VISITS, MachineNode};
use crate::batch::has;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef};
use crate::drive::graph::memory::Address;
use crate::drive::graph::saving::Loader;
use crate::drive::graph::seek::SeekTarget;
use crate::error::Result;
use crate::ids::OptionalIndex;
use crate::save::{Reader, Writer};
use crate::time::{refit, share_out};

/// The saved visit that one of the machine's goes on from.
#[derive(Clone, Copy, Default)]
struct SavedVisit {
    number: u8,
    /// Where its state was, in case that now plays another kind of node.
    phase: Option<f64>,
}

impl MachineNode {
    pub(super) fn write_variables(
        &self,
        instance: &InstanceRef<'_>,
        at: Address,
        out: &mut Writer<'_>,
    ) {
        let write_phase = |out: &mut Writer<'_>, visit: Option<Address>| {
            out.put(visit.filter(|_| out.form.is_by_name()).map(|visit| instance.phase_of(visit)));
        };
        let (current, state) = (instance.get(at, CURRENT), self.state(instance, at));
        write_phase(out.own_state(instance.graph, state), self.shown(instance, at));
        out.put(current.fade.get());
        if let Some(fade) = current.fade.get() {
            out.put([instance.transition(fade).fade().units() as u32, current.elapsed]);
            out.list(self.outgoing(instance, at).zip(0..), |out, ((state, share), index)| {
                out.own_state(instance.graph, state)
                    .put(share)
                    .put(has(self.silent(instance, at), index));
                write_phase(out, self.visit(instance, at, state, index as u32 + 1));
            });
        }

        out.put(self.is_routed());
        let Some(router) = &self.router else { return };
        let Route { goal, hop, last, halted, forced } = instance.get(at, router.route);
        let PendingCommands { start, travel, may_teleport, skip_wait, halt, in_passing } =
            instance.get(at, router.pending);
        for state in [goal, last, start, travel].map(OptionalIndex::get) {
            out.put(state.is_some());
            state.into_iter().for_each(|state| _ = out.own_state(instance.graph, state));
        }
        let is_on_cheapest =
            hop.get() == goal.get().and_then(|goal| self.cheapest_hop(instance, state, goal));
        out.put([is_on_cheapest.into(), halted, forced, may_teleport, skip_wait, halt, in_passing]);
    }

    /// Reads the machine's variables, and then its states.
    pub(super) fn read_with_states(
        &self,
        loader: &mut Loader<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let (instance, mut visits) = (&mut loader.instance, [SavedVisit::default(); MAX_VISITS]);
        let state = self.read_state(instance, input, Some("state"))?;
        visits[0].phase = read_phase(input)?;
        self.set_state(instance, at, state.unwrap_or(self.machine.initial), None);
        if let Some(fade) = input.get()? {
            self.read_fade(instance, at, fade, state, &mut visits, input)?;
        }
        if input.get()? {
            self.read_route(instance, at, state, input)?;
        }

        for (node, own) in instance.live_inputs(at) {
            let visit = visits[usize::from(own.unwrap_or(0))].number;
            let record = loader.find(node, input, visit)?;
            if record.is_none() && state.is_some() {
                self.keep_phase(&mut loader.instance, at, node, &visits);
            }
            loader.load_from(record, node, input, visit)?;
        }
        if state.is_none() {
            self.cut_to(&mut loader.instance, at, self.machine.initial);
        }
        Ok(())
    }

    /// Has a state that now plays another kind of node go on from the phase that it had.
    fn keep_phase(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        node: Address,
        visits: &[SavedVisit],
    ) {
        let is_there = |&(state, visit): &(u16, u32)| {
            self.visit(instance, at, state, visit)
                .is_some_and(|it| (it.node, it.word) == (node.node, node.word))
        };
        let visit = self.visited_states(instance, at).find(is_there);
        if let Some(phase) = visit.and_then(|(_, visit)| visits[visit as usize].phase) {
            instance.seek(node, SeekTarget::Phase(phase));
        }
    }

    /// Reads one of the machine's states. One that is gone is noted as a `loss` of this kind.
    fn read_state(
        &self,
        instance: &InstanceMut<'_>,
        input: &mut Reader<'_>,
        loss: Option<&'static str>,
    ) -> Result<Option<u16>> {
        let saved = input.own_state()?;
        let found = saved.state_in(instance.graph).filter(|&it| self.states().contains(&it.into()));
        let path = saved.path.filter(|_| found.is_none());
        input.require(found.is_some() || path.is_some(), "a state")?;
        Ok(found.or_else(|| input.lose(loss?, path?)))
    }

    /// Reads a fade into a `state`, by the transition that had the index `saved`.
    fn read_fade(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        saved: u16,
        state: Option<u16>,
        visits: &mut [SavedVisit; MAX_VISITS],
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let [duration, elapsed]: [u32; 2] = input.get()?;
        input.require(elapsed <= duration, "a fade")?;
        let (sources, mut outgoing, mut silent, mut count) =
            (input.count_up_to(MAX_FADING)?, Outgoing::zeroed(), 0, 0);
        for number in 1..=sources as u8 {
            let source = self.read_state(instance, input, Some("state"))?;
            let (share, is_silent, phase): (f32, bool, _) =
                (input.get()?, input.get()?, read_phase(input)?);
            input.require(share > 0.0 && share <= 1.0, "a state's share")?;
            let has_pose =
                |&state: &u16| instance.state(state).node.is_some() || self.resets_ends();
            if let Some(source) = source.filter(has_pose).filter(|_| count < self.max_outgoing) {
                (outgoing.states[count], outgoing.shares[count]) = (source, share);
                silent |= u64::from(is_silent) << count;
                count += 1;
                visits[count] = SavedVisit { number, phase };
            }
        }
        if count < sources {
            share_out(&mut outgoing.shares);
        }

        let (Some(state), duration) = (state, Time::from_units(duration.into())) else {
            return Ok(());
        };
        let Some(fade) =
            self.closest_fade(instance, saved, duration, state, outgoing.states[..count].last())
        else {
            input.losses.add("transition to", &instance.state(state).path);
            return Ok(());
        };
        if count > 0 || instance.state(state).node.is_none() {
            let lengths = [duration, instance.transition(fade).fade()].map(Time::units);
            self.set_fade(
                instance,
                at,
                fade,
                refit(elapsed.into(), lengths) as u32,
                outgoing,
                silent,
            );
        }
        Ok(())
    }

    /// Transitions have no names. Of those that fade to a state, this finds the most like the one that
    /// had the index `saved`.
    fn closest_fade(
        &self,
        instance: &InstanceMut<'_>,
        saved: u16,
        duration: Time,
        to: u16,
        from: Option<&u16>,
    ) -> Option<u16> {
        let (all, fades) =
            (&instance.graph.transitions, |it: &Transition| it.to == to && it.keeps_source());
        if all.get(usize::from(saved)).is_some_and(|it| fades(it) && it.fade() == duration) {
            return Some(saved);
        }
        let differences = |&(new, index): &(&Transition, u16)| {
            let own = from
                .map(|&from| instance.state(from))
                .into_iter()
                .flat_map(|it| it.exits.iter().chain(&it.edges));
            let leaves = own.chain(&self.machine.any_exits).any(|&exit| exit == index);
            (!leaves, new.fade() != duration, index != saved)
        };
        all.iter().zip(0..=u16::MAX).filter(|it| fades(it.0)).min_by_key(differences).map(|it| it.1)
    }

    /// Reads the route and the commands of a machine that was routed, and is now in this `state`.
    fn read_route(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        state: Option<u16>,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let mut read =
            |loss| if input.get()? { self.read_state(instance, input, loss) } else { Ok(None) };
        let aim = Some("route to");
        let [goal, last, start, travel] = [read(aim)?, read(None)?, read(aim)?, read(aim)?];
        let [is_on_cheapest, halted, forced, may_teleport, skip_wait, halt, in_passing] =
            input.get::<[bool; 7]>()?.map(u8::from);
        let Some(Router { route, pending, .. }) = self.router else { return Ok(()) };
        let [start, travel] = [start, travel].map(OptionalIndex::new);
        instance.set(
            at,
            pending,
            PendingCommands { start, travel, may_teleport, skip_wait, halt, in_passing },
        );

        let Some(state) = state else { return Ok(()) };
        let hop = goal.and_then(|goal| {
            let cheapest = self.cheapest_hop(instance, state, goal).filter(|_| is_on_cheapest != 0);
            let hop = cheapest.or(self.first_hop(instance, state, goal));
            hop.or_else(|| input.lose("route to", &instance.state(goal).path))
        });
        let [goal, hop, last] = [hop.and(goal), hop, last].map(OptionalIndex::new);
        instance.set(at, route, Route { goal, hop, last, halted, forced });
        Ok(())
    }
}

fn read_phase(input: &mut Reader<'_>) -> Result<Option<f64>> {
    let phase: Option<f64> = input.get()?;
    input.require(phase.is_none_or(|it| (0.0..=1.0).contains(&it)), "a phase").map(|()| phase)
}
