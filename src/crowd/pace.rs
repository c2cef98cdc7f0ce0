//! How much of a step each instance gets: its group's clock, times its own scale.

use throng_formats::Time;

use super::Crowd;
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::save::{Reader, Writer};
use crate::time::{IntoTime, Rate, checked_step};

/// How far a step goes: one length of time for everyone, or a list with one for each
/// [group](Crowd::set_time_group). A group that is past the end of the list stands still.
pub trait StepTime {
    #[doc(hidden)]
    fn into_times(self, times: &mut GroupTimes) -> Result<()>;
}

/// The length of the step in hand for each group.
#[derive(Clone, Default)]
pub struct GroupTimes {
    listed: Vec<Time>,
    others: Time,
}

impl GroupTimes {
    #[inline]
    pub(super) fn of(&self, pace: &Pace) -> Time {
        self.listed.get(usize::from(pace.group)).copied().unwrap_or(self.others)
    }
}

impl<T: IntoTime> StepTime for T {
    fn into_times(self, times: &mut GroupTimes) -> Result<()> {
        times.listed.clear();
        times.others = checked_step(self)?;
        Ok(())
    }
}

impl<T: IntoTime> StepTime for &[T] {
    fn into_times(self, times: &mut GroupTimes) -> Result<()> {
        Time::ZERO.into_times(times)?;
        self.iter().try_for_each(|&dt| checked_step(dt).map(|dt| times.listed.push(dt)))
    }
}

impl<T: IntoTime, const N: usize> StepTime for [T; N] {
    fn into_times(self, times: &mut GroupTimes) -> Result<()> {
        self.as_slice().into_times(times)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub(super) scale: Rate,
    /// In millionths of a time unit.
    carry: u32,
    group: u16,
    pub(super) active: bool,
    /// Whether a parent moves it in this step, rather than its clock.
    pub(super) led: bool,
}

impl Pace {
    pub(super) fn new(scale: f32) -> Self {
        Self { scale: Rate::new(scale.into()), carry: 0, group: 0, active: true, led: false }
    }

    pub(super) fn write_all(out: &mut Writer<'_>, paces: &[Self]) {
        out.column(paces, |pace| pace.scale.0.to_le_bytes());
        out.column(paces, |pace| pace.carry.to_le_bytes());
        out.column(paces, |pace| pace.group.to_le_bytes());
        out.column(paces, |pace| [pace.active.into()]);
    }

    pub(super) fn read_all(input: &mut Reader<'_>, paces: &mut [Self]) -> Result<()> {
        let (scales, carries) = (input.column(paces.len())?, input.column(paces.len())?);
        let (groups, actives) = (input.column(paces.len())?, input.bytes(paces.len())?);
        let mut are_possible = true;
        for (slot, pace) in paces.iter_mut().enumerate() {
            *pace = Self {
                scale: Rate(i64::from_le_bytes(scales[slot])),
                carry: u32::from_le_bytes(carries[slot]),
                group: u16::from_le_bytes(groups[slot]),
                active: actives[slot] != 0,
                led: false,
            };
            are_possible &=
                Rate::RANGE.contains(&pace.scale.0) & (i64::from(pace.carry) < Rate::ONE);
        }
        input.possible(are_possible, "a time scale")
    }

    pub(super) fn is_reversed(&self) -> bool {
        self.scale.0 < 0
    }

    /// How much of its own time passes in this step, whichever way, to within a unit.
    pub(super) fn elapsed(&self, times: &GroupTimes) -> Time {
        self.forwards(times, &mut 0).unwrap_or_default()
    }

    /// The same exactly, for a caller that keeps its own `carry`. `None` if it is inactive.
    pub(super) fn forwards(&self, times: &GroupTimes, carry: &mut u32) -> Option<Time> {
        self.active.then(|| scaled(times.of(self), Rate(self.scale.0.abs()), carry))
    }

    /// The instance's own time for this step, which may be negative.
    #[inline]
    pub(super) fn step(&mut self, times: &GroupTimes) -> Time {
        scaled(times.of(self), self.scale, &mut self.carry)
    }
}

#[inline]
fn scaled(dt: Time, scale: Rate, carry: &mut u32) -> Time {
    if scale.0 == Rate::ONE {
        return dt;
    }
    let mut wide_carry = (*carry).into();
    let scaled = scale.scale(dt, &mut wide_carry);
    *carry = wide_carry as u32;
    scaled
}

impl Crowd {
    /// Puts an instance in a group, whose entry in the list given to [`advance`](Self::advance) it
    /// then follows. Instances start in group 0.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn set_time_group(&mut self, instance: Instance, group: u16) -> Result<()> {
        self.paces[self.slots.find(instance)?].group = group;
        Ok(())
    }

    /// Sets how fast an instance's own time runs, to six decimal places. It scales fades as well as
    /// clips, and a negative scale runs its clips backwards.
    ///
    /// # Errors
    /// [`Error::StaleInstance`], or [`Error::BadValue`] if it is not finite.
    pub fn set_time_scale(&mut self, instance: Instance, scale: f32) -> Result<()> {
        let slot = self.slots.find(instance)?;
        if !scale.is_finite() {
            return Err(Error::BadValue(format!("a time scale cannot be {scale}")));
        }
        self.paces[slot].scale = Rate::new(scale.into());
        Ok(())
    }

    /// Has steps skip an instance, or take it up again. While skipped it keeps its pose and values.
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn set_active(&mut self, instance: Instance, active: bool) -> Result<()> {
        self.paces[self.slots.find(instance)?].active = active;
        Ok(())
    }

    /// An instance's [time group](Self::set_time_group).
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn time_group(&self, instance: Instance) -> Result<u16> {
        Ok(self.paces[self.slots.find(instance)?].group)
    }

    /// An instance's [time scale](Self::set_time_scale).
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn time_scale(&self, instance: Instance) -> Result<f32> {
        Ok((self.paces[self.slots.find(instance)?].scale.0 as f64 / Rate::ONE as f64) as f32)
    }

    /// Whether an instance is [active](Self::set_active).
    ///
    /// # Errors
    /// [`Error::StaleInstance`].
    pub fn is_active(&self, instance: Instance) -> Result<bool> {
        Ok(self.paces[self.slots.find(instance)?].active)
    }
}
