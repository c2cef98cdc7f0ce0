//! Starting and steering actions, in any kind of crowd.

use super::Crowd;
use crate::error::Result;
use crate::events::ActionChange;
use crate::ids::{ActionId, Instance};
use crate::tween::{Action, ActionState};

impl Crowd {
    /// Runs an action on an instance from the next step, in the instance's own time. As it starts,
    /// it takes the components that it writes away from the instance's earlier actions.
    ///
    /// # Errors
    /// [`Error::StaleInstance`](crate::Error::StaleInstance),
    /// [`Error::Mismatch`](crate::Error::Mismatch) if the property is not one of this crowd's, or
    /// [`Error::BadValue`](crate::Error::BadValue) for an impossible time, value, component or
    /// ease.
    pub fn start_action<T>(&mut self, instance: Instance, action: &Action<T>) -> Result<ActionId> {
        self.sim.actions.start(self.sim.slots.own(instance)?, action, &self.sim.values)
    }

    /// Where an action is, or `None` once it is over.
    pub fn action(&self, id: ActionId) -> Option<ActionState> {
        self.sim.actions.describe(id).filter(|_| self.contains(id.instance))
    }

    /// Holds an action's time, or its delay. It goes on writing the value that it has reached.
    ///
    /// # Errors
    /// [`Error::StaleInstance`](crate::Error::StaleInstance). An action that is over is left alone.
    pub fn pause_action(&mut self, id: ActionId) -> Result<()> {
        self.steer_action(id, ActionChange::Paused)
    }

    /// Lets a paused action go on.
    ///
    /// # Errors
    /// As [`pause_action`](Self::pause_action).
    pub fn resume_action(&mut self, id: ActionId) -> Result<()> {
        self.steer_action(id, ActionChange::Resumed)
    }

    /// Ends an action, and leaves its property as it is.
    ///
    /// # Errors
    /// As [`pause_action`](Self::pause_action).
    pub fn stop_action(&mut self, id: ActionId) -> Result<()> {
        self.steer_action(id, ActionChange::Stopped)
    }

    fn steer_action(&mut self, id: ActionId, change: ActionChange) -> Result<()> {
        let id = ActionId { instance: self.sim.slots.own(id.instance)?, ..id };
        self.sim.actions.request(id, change, &mut self.sim.events);
        Ok(())
    }
}
