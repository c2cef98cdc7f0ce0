//! The four kinds of time that a clock keeps, and how much of each a step brought.

use std::ops::Add;

use throng_formats::Time;

use super::speeds::SpeedChange;
use crate::save::tags;

/// Which of a [`Clock`](crate::Clock)'s speeds something follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pacing {
    /// Engine time × host multiplier × clock speed: the time of the simulation.
    Game,
    /// Engine time × clock speed: hurries with fast-forward, however long a game day is.
    Scaled,
    /// Engine time, except in a pause.
    #[default]
    Steady,
    /// Real time × engine scale, even in a pause: for interfaces and audio.
    Engine,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct PerPacing {
    pub(super) game: Time,
    pub(super) scaled: Time,
    pub(super) steady: Time,
    pub(super) engine: Time,
}

impl PerPacing {
    pub(super) fn get(&self, pacing: Pacing) -> Time {
        match pacing {
            Pacing::Game => self.game,
            Pacing::Scaled => self.scaled,
            Pacing::Steady => self.steady,
            Pacing::Engine => self.engine,
        }
    }
}

impl Add for PerPacing {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            game: self.game + other.game,
            scaled: self.scaled + other.scaled,
            steady: self.steady + other.steady,
            engine: self.engine + other.engine,
        }
    }
}

/// What one [`Clock::advance`](crate::Clock::advance) did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClockStep {
    pub(super) amounts: PerPacing,
    pub(super) totals: PerPacing,
    pub(super) speed_change: Option<SpeedChange>,
}

impl ClockStep {
    /// The time that passed in this step. It is never negative.
    pub fn amount(&self, pacing: Pacing) -> Time {
        self.amounts.get(pacing)
    }

    /// All the time that had passed by the end of this step.
    pub fn total(&self, pacing: Pacing) -> Time {
        self.totals.get(pacing)
    }

    /// How this step's speeds differ from those of the step before, or else of a new clock.
    pub fn speed_change(&self) -> Option<SpeedChange> {
        self.speed_change
    }
}

tags! {
    Pacing: Self::Game, Self::Scaled, Self::Steady, Self::Engine;
}
