//! Tells inertialization, and the staggered poses, of the cuts that instances make.

use throng_formats::Time;

use super::View;
use crate::error::{Error, Result};
use crate::plan::{ChangeCause, SampleSource};
use crate::pose::{Cut, Inertia};
use crate::sim::Simulation;

impl View {
    pub(crate) fn enable_inertia(&mut self, sim: &Simulation) -> &mut Inertia {
        self.inertia.get_or_insert_with(|| Inertia::new(&sim.archive))
    }

    pub(crate) fn has_inertia(&self) -> bool {
        self.inertia.is_some()
    }

    /// Turns inertialization on if any of the crowd's graphs needs it.
    pub(crate) fn enable_inertia_if_needed(&mut self, sim: &Simulation) {
        if sim.drivers.base.all_graphs().iter().any(|it| it.compiled().has_inertial_transitions) {
            self.enable_inertia(sim);
        }
    }

    pub(crate) fn reserve_inertia(&mut self, sim: &Simulation, instances: usize) {
        let (instances, size) = (instances.min(sim.slots.slot_count()), sim.drivers.listing_size());
        if let Some(inertia) = &mut self.inertia {
            inertia.reserve(instances, &sim.archive, size, sim.slots.occupancy());
        }
    }

    /// Hides whatever an instance does from its last frame to the end of the next step.
    pub(crate) fn inertialize(&mut self, sim: &Simulation, slot: usize, over: Time) -> Result<()> {
        let inertia = self.inertia.as_mut().ok_or(Error::Mismatch(
            "the crowd does not remember motion: call enable_inertialization before posing it",
        ))?;
        if inertia.pending_cut(slot) == Some(Cut::Restart) {
            // No pass has seen that restart, so a staggered pose can still go on undisturbed.
            self.restarts.undo(slot);
        }
        inertia.expect_cut(slot, Cut::Inertialized(over));
        inertia.provide_decay(slot, sim.slots.slot_count());
        Ok(())
    }

    /// Whether inertialization is following an instance, and so wants to hear of its cuts.
    pub(crate) fn has_history(&self, slot: usize) -> bool {
        self.inertia.as_ref().is_some_and(|inertia| inertia.has_history(slot))
    }

    /// Notes that the game has made an instance's samples jump, now or in the next step, so that
    /// the jump is not taken for velocity.
    pub(crate) fn expect_hard_cut(&mut self, slot: usize) {
        if let Some(inertia) = &mut self.inertia {
            inertia.expect_cut(slot, Cut::Hard);
        }
    }

    /// Notes that the game has put an instance somewhere else. Unless that is
    /// [inertialized](Self::inertialize), nothing of the old pose shows again.
    pub(crate) fn restart(&mut self, slot: usize) {
        let Some(inertia) = self.inertia.as_mut().filter(|inertia| inertia.has_history(slot))
        else {
            return self.restarts.count(slot);
        };
        let before = inertia.pending_cut(slot);
        inertia.note_cut(slot, Cut::Restart);
        if inertia.pending_cut(slot) != before {
            self.restarts.count(slot);
        }
    }

    /// Notes the cuts that a step made, and the time that passed in it.
    pub(crate) fn follow_step(&mut self, sim: &Simulation) {
        self.adjustments.advance(sim.longest_step());
        let Some(inertia) = &mut self.inertia else { return };
        for change in sim.transitions.iter().filter(|it| it.cause != ChangeCause::Stalled) {
            let transitions = &sim.archive.contents().graphs[change.to.graph()].transitions;
            let (slot, taken) =
                (change.instance.slot(), change.transition.map(|it| &transitions[it]));
            match taken.filter(|taken| taken.duration > Time::ZERO) {
                Some(taken) if taken.inertial => {
                    inertia.note_cut(slot, Cut::Inertialized(taken.duration));
                    inertia.provide_decay(slot, sim.slots.slot_count());
                }
                Some(_) => {}
                None => inertia.note_cut(slot, Cut::Hard),
            }
        }
        inertia.advance(sim.slots.occupancy(), |slot| sim.elapsed(slot));
    }
}
