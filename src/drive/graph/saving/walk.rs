//! The parts of an instance's memory that mean something. The rest is left over from visits and
//! fades that have ended, and is written before it is next read.

use bytemuck::Zeroable;
use throng_formats::clips::LoopMode;
use throng_formats::graphs::{Cycle, Layout, Machine, Mix, Op, Operand};
use throng_formats::limits::MAX_FADING;

use crate::drive::graph::fades::Outgoing;
use crate::drive::graph::leaves::Head;
use crate::drive::graph::machines::Header;
use crate::drive::graph::memory::{Actor, ActorMut, Batch, Maybe, Site};
use crate::time::Course;

/// The most states that can be fading out of a machine, if it has any fades.
pub(super) fn room_to_fade(machine: &Machine) -> usize {
    if machine.routing.is_some() { 1 } else { MAX_FADING }
}

impl<'a, W: Batch> Actor<'a, W> {
    /// A node's inputs that have memory, each with its visit if the node is a machine.
    pub(super) fn parts(&self, site: Site) -> impl Iterator<Item = (Site, u32)> + use<'a, W> {
        let (graph, places) = (self.graph, &self.program.places);
        let mut visits = [None; MAX_FADING + 1];
        if let Some(machine) = self.machine(site.node) {
            for (state, visit) in self.visits(machine, site) {
                let is_shared = |found: &Site| self.place(found.node).offset.is_none();
                visits[visit as usize] = self.visit(site, state, visit).filter(is_shared);
            }
        }
        let visits = visits.into_iter().zip(0..).filter_map(|(site, visit)| Some((site?, visit)));
        visits.chain(graph.inputs(site.node.into()).filter_map(move |node| {
            Some((Site { node, at: site.at + places[usize::from(node)].offset? }, 0))
        }))
    }

    /// The state that a machine shows and those that are fading out, each with its visit.
    pub(super) fn visits(
        &self,
        machine: &Machine,
        site: Site,
    ) -> impl Iterator<Item = (u16, u32)> + Clone + use<W> {
        let state = self.load::<Header>(site.at).state(machine);
        let shown = match self.state(state).node {
            Some(_) => Some(state),
            None => self.stand_in(machine, site, state),
        };
        let fading = self.fading(machine, site).map(|(state, _)| state).zip(1..);
        shown.map(|state| (state, 0)).into_iter().chain(fading)
    }

    /// The states that are fading out of a machine, and their shares.
    pub(super) fn fading(
        &self,
        machine: &Machine,
        site: Site,
    ) -> impl Iterator<Item = (u16, f32)> + Clone + use<W> {
        let header: Header = self.load(site.at);
        let fades = header.fade != Maybe::NONE && self.state(header.state(machine)).node.is_some();
        let Outgoing { shares, states } =
            if fades { self.load(self.outgoing_at(site)) } else { Outgoing::zeroed() };
        states.into_iter().zip(shares).take_while(|&(_, share)| share > 0.0)
    }

    /// Where a leaf has its playheads, and what they run along. Other nodes have none.
    pub(super) fn heads(&self, site: Site) -> impl Iterator<Item = (u32, Course)> + use<W> {
        let heads = match self.op(site.node) {
            Op::Clip(node) => [Some((site.at, self.clip_course(node))), None, None],
            Op::Cycle(cycle) => LoopMode::ALL.map(|mode| {
                let is_used = self.place(site.node).mixed || mode == cycle.clips[0].1;
                is_used.then(|| self.cycle_head(cycle, site, mode))
            }),
            _ => [None; 3],
        };
        heads.into_iter().flatten()
    }

    /// Where a node remembers what it weighed its inputs by, if it does.
    pub(super) fn latch_at(&self, site: Site) -> Option<u32> {
        match self.op(site.node) {
            Op::Cycle(Cycle { layout: Layout::Single, .. }) => None,
            Op::Cycle(_) => Some(site.at + self.place(site.node).heads_words()),
            Op::Space(_) | Op::Mix(Mix { amount: Operand::Parameter(..), .. }) => Some(site.at),
            _ => None,
        }
    }

    pub(super) fn latched(&self, site: Site) -> Option<[f32; 2]> {
        self.latched_at(self.latch_at(site)?)
    }

    /// Where a cycle remembers the start of its last step, if it does.
    pub(super) fn outset_at(&self, site: Site) -> Option<u32> {
        let (place, is_cycle) = (self.place(site.node), matches!(self.op(site.node), Op::Cycle(_)));
        (is_cycle && place.watched).then(|| site.at + place.own_words - 1)
    }
}

impl ActorMut<'_> {
    pub(super) fn set_latched(&mut self, site: Site, numbers: Option<[f32; 2]>) {
        if let Some((at, numbers)) = self.latch_at(site).zip(numbers) {
            self.latch(at, numbers, false);
        }
    }

    /// Stores a head. If it has a horizon at all, that is worked out afresh.
    pub(super) fn set_head(&mut self, site: Site, (at, course): (u32, Course), mut head: Head) {
        let position = head.playhead.position(course);
        head.horizon = self.place(site.node).glide.horizon(match self.op(site.node) {
            Op::Clip(node) if head.horizon != 0 => self.clip_horizon(node, position),
            Op::Cycle(cycle) if head.horizon != 0 => self.cycle_horizon(cycle, site, position),
            _ => 0,
        });
        self.store_head(at, head);
    }

    /// Puts a machine part-way through a transition.
    pub(super) fn set_fade(
        &mut self,
        machine: &Machine,
        site: Site,
        (transition, elapsed): (u16, u32),
        outgoing: Outgoing,
    ) {
        let mut header = Header::new(machine, self.transition(transition).to, Some(transition));
        header.elapsed = elapsed;
        self.store(site.at, header);
        self.store(self.outgoing_at(site), outgoing);
    }
}
