//! Migrating a machine in a reload. States go by their paths.

use bytemuck::Zeroable;
use throng_formats::Time;
use throng_formats::graphs::Transition;

use super::fade::Outgoing;
use super::route::Route;
use super::{CURRENT, MAX_VISITS, MachineNode};
use crate::drive::graph::memory::{Address, InstanceMut};
use crate::drive::graph::saving::Migration;
use crate::drive::graph::seek::SeekTarget;
use crate::ids::OptionalIndex;
use crate::time::{refit, share_out};

/// For each visit of the new machine, the visit of the old one that it goes on from.
type VisitMap = [u32; MAX_VISITS];

/// The same machine in two versions of a graph.
pub(crate) struct MachineMigration<'a> {
    pub(super) new: &'a MachineNode,
    pub(super) at: Address,
    pub(super) old: &'a MachineNode,
    pub(super) old_at: Address,
}

impl MachineMigration<'_> {
    pub(super) fn run(&self, migration: &mut Migration<'_>) {
        let old_state = self.old.state(&migration.old, self.old_at);
        let (state, mut visits) = (self.state_or_loss(migration, old_state, "state"), [0; _]);
        if let Some(state) = state {
            self.new.set_state(&mut migration.new, self.at, state, None);
            visits = self.migrate_fade(migration, state);
        }
        self.migrate_route(migration, state);
        for (input, visit) in migration.new.live_inputs(self.at) {
            if state.is_some() && migration.old_node(input.node).is_none() {
                self.keep_phase(migration, input, visits[visit as usize]);
            }
            migration.migrate(input, visits[visit as usize]);
        }
        if state.is_none() {
            self.new.cut_to(&mut migration.new, self.at, self.new.machine.initial);
        }
    }

    /// A state that now plays another kind of node goes on from the phase that it had.
    fn keep_phase(&self, migration: &mut Migration<'_>, input: Address, visit: u32) {
        let (state, old) = (migration.new.layout(input.node).state, &migration.old);
        let visits = self.old.visited_states(old, self.old_at);
        let found =
            visits.filter(|it| migration.new_state(it.0) == state).min_by_key(|it| it.1 != visit);
        if let Some(at) =
            found.and_then(|(state, visit)| self.old.visit(old, self.old_at, state, visit))
        {
            migration.new.seek(input, SeekTarget::Phase(old.timing(at).phase));
        }
    }

    fn migrate_fade(&self, migration: &mut Migration<'_>, state: u16) -> VisitMap {
        let (current, mut visits) = (migration.old.get(self.old_at, CURRENT), [0; _]);
        let Some(taken) = current.fade.get().map(|fade| migration.old.transition(fade)) else {
            return visits;
        };
        let (sources, mut outgoing, mut count) =
            (self.old.outgoing(&migration.old, self.old_at), Outgoing::zeroed(), 0);
        for ((source, share), visit) in sources.clone().zip(1..) {
            let source = self.state_or_loss(migration, source, "state");
            if let Some(source) = source.filter(|_| count < self.new.max_outgoing()) {
                (outgoing.states[count], outgoing.shares[count]) = (source, share);
                count += 1;
                visits[count] = visit;
            }
        }
        if count < sources.count() {
            share_out(&mut outgoing.shares);
        }

        let new = &mut migration.new;
        let Some(fade) = closest_fade(new, taken, state, outgoing.states[..count].last()) else {
            migration.losses.add("transition to", &new.state(state).path);
            return visits;
        };
        if count > 0 || new.state(state).node.is_none() {
            let lengths = [taken.duration.units(), new.transition(fade).duration.units()];
            self.new.set_fade(
                new,
                self.at,
                fade,
                refit(current.elapsed.into(), lengths) as u32,
                outgoing,
            );
        }
        visits
    }

    fn migrate_route(&self, migration: &mut Migration<'_>, state: Option<u16>) {
        let (Some(router), Some(before)) = (&self.new.router, &self.old.router) else { return };
        let old = &migration.old;
        let (mut route, mut pending) =
            (old.get(self.old_at, before.route), old.get(self.old_at, before.pending));
        let from = self.old.state(old, self.old_at);
        let was_on_cheapest = route.hop.get()
            == route.goal.get().and_then(|goal| self.old.cheapest_hop(old, from, goal));
        for goal in [&mut route.goal, &mut pending.start, &mut pending.travel] {
            *goal = OptionalIndex::new(
                goal.get().and_then(|it| self.state_or_loss(migration, it, "route to")),
            );
        }
        migration.new.set(self.at, router.pending, pending);

        let Some(state) = state else { return };
        let mut hop = None;
        if let Some(goal) = route.goal.get() {
            let cheapest =
                self.new.cheapest_hop(&migration.new, state, goal).filter(|_| was_on_cheapest);
            hop = cheapest.or(self.new.first_hop(&migration.new, state, goal));
            if hop.is_none() {
                migration.losses.add("route to", &migration.new.state(goal).path);
            }
        }
        let last = route.last.get().and_then(|last| self.state(migration, last));
        let [goal, hop, last] = [hop.and(route.goal.get()), hop, last].map(OptionalIndex::new);
        migration.new.set(self.at, router.route, Route { goal, hop, last, ..route });
    }

    /// The new machine's state that stands for an old one, if there is one.
    fn state(&self, migration: &Migration<'_>, old: u16) -> Option<u16> {
        let had_pose = migration.old.state(old).node.is_some();
        migration.new_state(old).filter(|&new| {
            self.new.owns(new) && migration.new.state(new).node.is_some() == had_pose
        })
    }

    /// As [`state`](Self::state), but one that is gone is noted as a loss of this `kind`.
    fn state_or_loss(
        &self,
        migration: &mut Migration<'_>,
        old: u16,
        kind: &'static str,
    ) -> Option<u16> {
        let found = self.state(migration, old);
        if found.is_none() {
            migration.losses.add(kind, &migration.old.state(old).path);
        }
        found
    }
}

/// Transitions have no names. Of those that fade to a state, this finds the most like an old one.
fn closest_fade(
    instance: &InstanceMut<'_>,
    old: &Transition,
    to: u16,
    from: Option<&u16>,
) -> Option<u16> {
    let all = instance.graph.transitions.iter().zip(0..=u16::MAX);
    let fades = all.filter(|(new, _)| new.to == to && new.fade() > Time::ZERO);
    let differences = |&(new, index): &(&Transition, u16)| {
        let source = from.map(|&from| instance.state(from));
        let leaves =
            source.is_some_and(|it| it.exits.contains(&index) || it.edges.contains(&index));
        let is_same =
            (new.duration, &new.curve, new.entry) == (old.duration, &old.curve, old.entry);
        (!is_same, new.description != old.description, !leaves)
    };
    fades.min_by_key(differences).map(|(_, index)| index)
}
