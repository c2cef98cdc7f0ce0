//! Clocks, which turn real time into game time, and the timers that follow them.

mod intervals;
mod oscillators;
mod pacing;
mod speeds;

use throng_formats::Time;
use throng_formats::save::Subject;

pub use self::intervals::Intervals;
pub use self::oscillators::Oscillators;
use self::pacing::PerPacing;
pub use self::pacing::{ClockStep, Pacing};
use self::speeds::{Rates, Remainders, checked_rate};
pub use self::speeds::{SpeedChange, Speeds};
use crate::error::{Error, Result};
use crate::save::{Reader, Writer};
use crate::time::{IntoTime, checked_step};

/// Turns steps of real time into steps of each [`Pacing`].
///
/// The arithmetic is in integers and carries its remainders, so many short steps end exactly where
/// one long step does, on any machine. A clone is a complete snapshot.
///
/// ```
/// use throng::{Clock, Pacing, Time};
///
/// let mut clock = Clock::new();
/// clock.set_clock_speed(3.0)?;
/// let step = clock.advance(1.0 / 60.0)?;
/// assert_eq!(step.amount(Pacing::Game), Time::TICK * 3);
/// assert_eq!(step.amount(Pacing::Steady), Time::TICK);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clock {
    rates: Rates,
    last_step_rates: Rates,
    remainders: Remainders,
    totals: PerPacing,
}

impl Clock {
    /// A running clock at time zero, with every speed at 1.
    pub fn new() -> Self {
        Self::default()
    }

    /// The speeds that the next step will run at.
    pub fn speeds(&self) -> Speeds {
        self.rates.speeds()
    }

    /// Sets the factor on every pacing, as for slow motion.
    ///
    /// # Errors
    /// [`Error::BadValue`] unless it is from zero to a million.
    pub fn set_engine_scale(&mut self, scale: f64) -> Result<()> {
        self.rates.engine_scale = checked_rate("the engine scale", scale)?;
        Ok(())
    }

    /// Sets the game seconds in an engine second at normal speed. Zero pauses the world.
    ///
    /// # Errors
    /// [`Error::BadValue`] unless it is from zero to a million.
    pub fn set_host_multiplier(&mut self, multiplier: f64) -> Result<()> {
        self.rates.host_multiplier = checked_rate("the host multiplier", multiplier)?;
        Ok(())
    }

    /// Sets the factor on game and scaled pacing, as for fast-forward. Zero pauses the world.
    ///
    /// # Errors
    /// [`Error::BadValue`] unless it is from zero to a million.
    pub fn set_clock_speed(&mut self, speed: f64) -> Result<()> {
        self.rates.clock_speed = checked_rate("the clock speed", speed)?;
        Ok(())
    }

    /// Pauses or resumes the world, keeping its speeds. Only [`Pacing::Engine`] runs in a pause.
    pub fn set_paused(&mut self, paused: bool) {
        self.rates.paused = paused;
    }

    /// All the time that has passed at a pacing. It stops growing after 32,000 years.
    pub fn total(&self, pacing: Pacing) -> Time {
        self.totals.get(pacing)
    }

    /// Lets `real_dt` of real time pass.
    ///
    /// # Errors
    /// [`Error::BadValue`] if `real_dt` is negative, not finite or over a day, or if the speeds
    /// make it longer than a [`Time`] can hold.
    pub fn advance(&mut self, real_dt: impl IntoTime) -> Result<ClockStep> {
        let real_dt = checked_step(real_dt)?;
        let (amounts, remainders) = self.rates.pace(real_dt, self.remainders).ok_or_else(|| {
            Error::BadValue(format!("a step of {real_dt:?} is over 32,000 years at these speeds"))
        })?;
        let (from, to) = (self.last_step_rates.speeds(), self.speeds());
        let speed_change = (from != to).then_some(SpeedChange { from, to });

        self.last_step_rates = self.rates;
        self.remainders = remainders;
        self.totals = self.totals + amounts;
        Ok(ClockStep { amounts, totals: self.totals, speed_change })
    }

    /// Replaces `bytes` with the clock, in a form that any later release can load.
    pub fn save(&self, bytes: &mut Vec<u8>) {
        Writer::save(bytes, Subject::CLOCK, |out| {
            let PerPacing { game, scaled, steady, engine } = self.totals;
            out.put([self.rates, self.last_step_rates]).put(self.remainders);
            out.put([game, scaled, steady, engine]);
        });
    }

    /// Loads a clock that was [saved](Self::save).
    ///
    /// # Errors
    /// [`Error::BadSave`].
    pub fn load(bytes: &[u8]) -> Result<Self> {
        Reader::open(bytes, Subject::CLOCK)?.read_to_end(|input| {
            let ([rates, last_step_rates], remainders) = (input.get()?, input.get()?);
            let all @ [game, scaled, steady, engine]: [Time; 4] = input.get()?;
            input.require(all.iter().all(|&total| total >= Time::ZERO), "a total")?;
            let totals = PerPacing { game, scaled, steady, engine };
            Ok(Self { rates, last_step_rates, remainders, totals })
        })
    }
}

fn check_index(kind: &str, index: usize, count: usize) -> Result<()> {
    if index >= count {
        return Err(Error::NotFound(format!("there is no {kind} {index}, among {count}")));
    }
    Ok(())
}
