//! Setting how time passes for each instance.

use super::Crowd;
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::time::Rate;

impl Crowd {
    /// Puts an instance in a group, whose entry in the list given to [`advance`](Self::advance) it
    /// then follows. Instances start in group 0.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn set_time_group(&mut self, instance: Instance, group: u16) -> Result<()> {
        self.sim.time_scales[self.sim.slots.find(instance)?].group = group;
        Ok(())
    }

    /// Sets how fast an instance's own time runs, to six decimal places. It scales fades as well as
    /// clips, and a negative scale runs its clips backwards.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::BadValue`] if it is not finite.
    pub fn set_time_scale(&mut self, instance: Instance, scale: f32) -> Result<()> {
        let slot = self.sim.slots.find(instance)?;
        if !scale.is_finite() {
            return Err(Error::BadValue(format!("a time scale cannot be {scale}")));
        }
        self.sim.time_scales[slot].rate = Rate::new(scale.into());
        Ok(())
    }

    /// Has steps skip an instance, or take it up again. While skipped it keeps its pose and values.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn set_active(&mut self, instance: Instance, active: bool) -> Result<()> {
        self.sim.time_scales[self.sim.slots.find(instance)?].active = active;
        Ok(())
    }

    /// An instance's [time group](Self::set_time_group).
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn time_group(&self, instance: Instance) -> Result<u16> {
        Ok(self.sim.time_scales[self.sim.slots.find(instance)?].group)
    }

    /// An instance's [time scale](Self::set_time_scale).
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn time_scale(&self, instance: Instance) -> Result<f32> {
        Ok((self.sim.time_scales[self.sim.slots.find(instance)?].rate.0 as f64 / Rate::ONE as f64)
            as f32)
    }

    /// Whether an instance is [active](Self::set_active).
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn is_active(&self, instance: Instance) -> Result<bool> {
        Ok(self.sim.time_scales[self.sim.slots.find(instance)?].active)
    }
}
