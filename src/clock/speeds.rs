//! A clock's stack of speeds, and the exact arithmetic that applies it to a step.

use throng_formats::Time;

use super::pacing::PerPacing;
use crate::error::{Error, Result};
use crate::save::{Field, Reader, Writer};
use crate::time::Rate;

/// A [`Clock`](crate::Clock)'s settings, each rounded to the millionth that the clock keeps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Speeds {
    /// The factor on every pacing.
    pub engine_scale: f64,
    /// The factor on game pacing.
    pub host_multiplier: f64,
    /// The factor on game and scaled pacing.
    pub clock_speed: f64,
    /// Whether the world is paused, by request or by a host multiplier or clock speed of zero.
    pub paused: bool,
}

/// The speeds of two consecutive steps, where they differ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpeedChange {
    /// The speeds of the earlier step.
    pub from: Speeds,
    /// The speeds of the later step.
    pub to: Speeds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rates {
    pub(super) engine_scale: Rate,
    pub(super) host_multiplier: Rate,
    pub(super) clock_speed: Rate,
    pub(super) paused: bool,
}

/// The fractions of a unit that each pacing is owed. Their divisors never change, so they stay
/// valid when a speed does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Remainders {
    game: i64,
    scaled: i64,
    engine: i64,
}

impl Default for Rates {
    fn default() -> Self {
        let one = Rate(Rate::ONE);
        Self { engine_scale: one, host_multiplier: one, clock_speed: one, paused: false }
    }
}

impl Rates {
    pub(super) fn speeds(&self) -> Speeds {
        let factor = |rate: Rate| rate.0 as f64 / Rate::ONE as f64;
        Speeds {
            engine_scale: factor(self.engine_scale),
            host_multiplier: factor(self.host_multiplier),
            clock_speed: factor(self.clock_speed),
            paused: self.world_is_paused(),
        }
    }

    fn world_is_paused(&self) -> bool {
        self.paused || self.host_multiplier.0 == 0 || self.clock_speed.0 == 0
    }

    /// The amount of each pacing in `real_dt` and what is then left over, or `None` on overflow.
    pub(super) fn pace(
        &self,
        real_dt: Time,
        mut left: Remainders,
    ) -> Option<(PerPacing, Remainders)> {
        let engine = scale(real_dt, self.engine_scale.0.into(), Rate::ONE, &mut left.engine)?;
        let steady = if self.world_is_paused() { Time::ZERO } else { engine };
        let scaled = scale(steady, self.clock_speed.0.into(), Rate::ONE, &mut left.scaled)?;
        // Not from `scaled`, whose rounding a large host multiplier would magnify.
        let game_rate = i128::from(self.host_multiplier.0) * i128::from(self.clock_speed.0);
        let game = scale(steady, game_rate, Rate::ONE * Rate::ONE, &mut left.game)?;
        Some((PerPacing { game, scaled, steady, engine }, left))
    }
}

impl Field for Rates {
    fn write(self, out: &mut Writer<'_>) {
        out.put([self.engine_scale, self.host_multiplier, self.clock_speed]).put(self.paused);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let all @ [engine_scale, host_multiplier, clock_speed]: [Rate; 3] = input.get()?;
        input.require(all.iter().all(|rate| rate.0 >= 0), "a speed")?;
        Ok(Self { engine_scale, host_multiplier, clock_speed, paused: input.get()? })
    }
}

impl Field for Remainders {
    fn write(self, out: &mut Writer<'_>) {
        out.put([self.game, self.scaled, self.engine]);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        let mut below = |divisor| input.within(0..divisor, "a remainder");
        let game = below(Rate::ONE * Rate::ONE)?;
        Ok(Self { game, scaled: below(Rate::ONE)?, engine: below(Rate::ONE)? })
    }
}

/// `dt × numerator / divisor`, carrying what is left over as a playhead does.
fn scale(dt: Time, numerator: i128, divisor: i64, carry: &mut i64) -> Option<Time> {
    let total = numerator.checked_mul(dt.units().into())?.checked_add((*carry).into())?;
    *carry = (total % i128::from(divisor)) as i64;
    i64::try_from(total / i128::from(divisor)).ok().map(Time::from_units)
}

pub(super) fn checked_rate(what: &str, speed: f64) -> Result<Rate> {
    // A rate would clamp anything faster, and a clock must not run at a speed nobody asked for.
    if !(0.0..=1e6).contains(&speed) {
        return Err(Error::BadValue(format!("{what} must be from zero to a million, not {speed}")));
    }
    Ok(Rate::new(speed))
}
