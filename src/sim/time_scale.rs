//! How much of a step each instance gets: its group's clock, times its own scale.

use bytemuck::NoUninit;
use throng_formats::Time;

use crate::batch::bits;
use crate::error::Result;
use crate::save::{Reader, Scope, Writer};
use crate::time::{IntoTime, Rate, checked_step};

/// How far a step goes: one length of time for everyone, or a list with one for each
/// [group](crate::Crowd::set_time_group). A group that is past the end of the list stands still.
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
    pub(super) fn of(&self, scale: &TimeScale) -> Time {
        self.of_group(scale.group)
    }

    pub(super) fn longest(&self) -> Time {
        self.listed.iter().copied().fold(self.others, Time::max)
    }

    #[inline]
    pub(super) fn of_group(&self, group: u16) -> Time {
        self.listed.get(usize::from(group)).copied().unwrap_or(self.others)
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

/// How time passes for one instance.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub(crate) struct TimeScale {
    pub(crate) rate: Rate,
    /// In millionths of a time unit.
    carry: u32,
    pub(crate) group: u16,
    pub(crate) active: bool,
    /// Whether a parent moves it in this step, rather than its clock.
    pub(super) led: bool,
}

impl TimeScale {
    /// At the first group's pace, as most instances are.
    pub(super) const PLAIN: Self =
        Self { rate: Rate(Rate::ONE), carry: 0, group: 0, active: true, led: false };

    pub(super) fn new(scale: f32) -> Self {
        Self { rate: Rate::new(scale.into()), ..Self::PLAIN }
    }

    /// A bit for each of a batch's scales that is not [plain](Self::PLAIN).
    #[inline]
    pub(super) fn unusual(scales: &[Self]) -> u64 {
        let words = |scale: &Self| bytemuck::cast::<_, u128>(*scale);
        let differences =
            scales.iter().fold(0, |any, scale| any | words(scale) ^ words(&Self::PLAIN));
        if differences == 0 { 0 } else { bits(scales, |scale| words(scale) != words(&Self::PLAIN)) }
    }

    pub(super) fn write_all(out: &mut Writer<'_>, scope: Scope<'_>, all: &[Self]) {
        out.column_of(scope, all, |it| it.rate.0.to_le_bytes());
        out.column_of(scope, all, |it| it.carry.to_le_bytes());
        out.column_of(scope, all, |it| it.group.to_le_bytes());
        out.column_of(scope, all, |it| [it.active.into()]);
    }

    pub(super) fn read_all(
        input: &mut Reader<'_>,
        scope: Scope<'_>,
        all: &mut [Self],
    ) -> Result<()> {
        let mut are_possible = true;
        input.column_of(scope, all, |it, bytes| it.rate = Rate(i64::from_le_bytes(bytes)))?;
        input.column_of(scope, all, |it, bytes| it.carry = u32::from_le_bytes(bytes))?;
        input.column_of(scope, all, |it, bytes| it.group = u16::from_le_bytes(bytes))?;
        input.column_of(scope, all, |it, [active]| {
            (it.active, it.led) = (active != 0, false);
            are_possible &= Rate::RANGE.contains(&it.rate.0) & (i64::from(it.carry) < Rate::ONE);
        })?;
        input.require(are_possible, "a time scale")
    }

    pub(crate) fn is_reversed(&self) -> bool {
        self.rate.0 < 0
    }

    /// How much of its own time passes in this step, whichever way, for a caller that keeps its own
    /// `carry`. `None` if it is inactive.
    pub(super) fn forwards(&self, times: &GroupTimes, carry: &mut u32) -> Option<Time> {
        self.active.then(|| scaled(times.of(self), Rate(self.rate.0.abs()), carry))
    }

    /// The instance's own time for a step that is yet to be taken.
    pub(crate) fn rehearse(mut self, dt: impl StepTime, pace: f32) -> Result<Time> {
        let mut times = GroupTimes::default();
        dt.into_times(&mut times)?;
        Ok(self.step(&times, pace))
    }

    /// The instance's own time for this step, which may be negative.
    #[inline]
    pub(super) fn step(&mut self, times: &GroupTimes, pace: f32) -> Time {
        let rate = match self.rate {
            rate if pace == 1.0 => rate,
            Rate(Rate::ONE) => Rate::new(pace.into()),
            rate => Rate::new(rate.factor() * f64::from(pace)),
        };
        scaled(times.of(self), rate, &mut self.carry)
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
