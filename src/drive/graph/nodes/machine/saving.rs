//! Writing and reading a machine's variables.

use bytemuck::Zeroable;
use throng_formats::Time;

use super::fade::Outgoing;
use super::route::{PendingCommands, Route, Router};
use super::{CURRENT, MachineNode};
use crate::drive::graph::memory::{Address, InstanceMut, InstanceRef};
use crate::error::Result;
use crate::ids::OptionalIndex;
use crate::save::{Reader, Writer};

impl MachineNode {
    pub(super) fn write_variables(
        &self,
        instance: &InstanceRef<'_>,
        at: Address,
        out: &mut Writer<'_>,
    ) {
        let current = instance.get(at, CURRENT);
        out.put(self.state(instance, at)).put(current.fade.get());
        if current.fade != OptionalIndex::NONE {
            out.put(current.elapsed).list(self.outgoing(instance, at), |out, (state, share)| {
                out.put(state).put(share);
            });
        }
        if let Some(router) = &self.router {
            let Route { goal, hop, last, halted, forced } = instance.get(at, router.route);
            out.put([goal, hop, last].map(OptionalIndex::get)).put([halted, forced]);
            let PendingCommands { start, travel, may_teleport, skip_wait, halt, in_passing } =
                instance.get(at, router.pending);
            out.put([start, travel].map(OptionalIndex::get)).put([
                may_teleport,
                skip_wait,
                halt,
                in_passing,
            ]);
        }
    }

    pub(super) fn read_variables(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let (state, fade): (u16, Option<u16>) = (input.get()?, input.get()?);
        input.require(self.owns(state), "a state")?;
        self.set_state(instance, at, state, None);
        if let Some(fade) = fade {
            self.read_fade(instance, at, fade, input)?;
        }
        self.router.as_ref().map_or(Ok(()), |router| self.read_route(router, instance, at, input))
    }

    pub(super) fn owns(&self, state: u16) -> bool {
        self.states().contains(&state.into())
    }

    fn read_fade(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        fade: u16,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let (elapsed, mut outgoing) = (input.get::<u32>()?, Outgoing::zeroed());
        let is_possible = instance.graph.transitions.get(usize::from(fade)).is_some_and(|taken| {
            taken.to == self.state(instance, at)
                && taken.fade() > Time::ZERO
                && taken.duration.units() >= elapsed.into()
        });
        input.require(is_possible, "a fade")?;
        for index in 0..input.count_up_to(self.max_outgoing())? {
            let (state, share): (u16, f32) = (input.get()?, input.get()?);
            let has_pose = self.owns(state) && instance.state(state).node.is_some();
            input.require(has_pose && share > 0.0 && share <= 1.0, "a state's share")?;
            (outgoing.states[index], outgoing.shares[index]) = (state, share);
        }
        self.set_fade(instance, at, fade, elapsed, outgoing);
        Ok(())
    }

    fn read_route(
        &self,
        router: &Router,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let [goal, hop, last]: [Option<u16>; 3] = input.get()?;
        let [halted, forced] = input.get::<[bool; 2]>()?.map(u8::from);
        let [start, travel] = input.get()?;
        let [may_teleport, skip_wait, halt, in_passing] = input.get::<[bool; 4]>()?.map(u8::from);

        let transitions = &instance.graph.transitions;
        let leads_on =
            |hop: u16| transitions.get(usize::from(hop)).is_some_and(|it| self.owns(it.to));
        let are_ours = [goal, last, start, travel].into_iter().flatten().all(|it| self.owns(it));
        input.require(are_ours && hop.is_none_or(leads_on), "a route")?;

        let [goal, hop, last, start, travel] =
            [goal, hop, last, start, travel].map(OptionalIndex::new);
        instance.set(at, router.route, Route { goal, hop, last, halted, forced });
        instance.set(
            at,
            router.pending,
            PendingCommands { start, travel, may_teleport, skip_wait, halt, in_passing },
        );
        Ok(())
    }
}
