//! A column of sine waves.

use std::f64::consts::TAU;

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::save::Subject;

use super::check_index;
use super::pacing::{ClockStep, Pacing};
use crate::error::{Error, Result};
use crate::save::{Reader, Writer};
use crate::time::{Course, IntoTime, Playhead};

/// A phase is a playhead on this loop, so it neither drifts nor coarsens with age.
const CYCLE: Course = Course { length: 1 << 32, mode: LoopMode::Linear };

/// Waves of `baseline + amplitude × sin(2π × phase)`. The default pacing is [`Pacing::Steady`].
///
/// The phase accumulates, so a change of speed or period never makes a value jump.
///
/// ```
/// use throng::{Clock, Oscillators};
///
/// let mut clock = Clock::new();
/// let mut heights = Oscillators::default();
/// let buoy = heights.push(-13.0, 5.0, 1.0)?;
/// heights.advance(&clock.advance(0.25)?);
/// assert_eq!(heights.values()[buoy], -8.0);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Oscillators {
    pacing: Pacing,
    waves: Vec<Wave>,
    values: Vec<f32>,
}

impl Oscillators {
    /// An empty column that follows `pacing`.
    pub fn new(pacing: Pacing) -> Self {
        Self { pacing, ..Self::default() }
    }

    /// Adds an oscillator at its baseline, and returns its index. A period of zero or less
    /// freezes it.
    ///
    /// # Errors
    /// [`Error::BadValue`] if the period, or the baseline plus or minus the amplitude, is not
    /// finite.
    pub fn push(&mut self, baseline: f32, amplitude: f32, period: impl IntoTime) -> Result<usize> {
        check_swing(baseline, amplitude)?;
        let period = checked_period(period)?;
        self.waves.push(Wave { baseline, amplitude, period, phase: Playhead::default() });
        self.values.push(baseline);
        Ok(self.waves.len() - 1)
    }

    /// Sets an oscillator's period, keeping its phase.
    ///
    /// # Errors
    /// [`Error::NotFound`] for an unknown index, and [`Error::BadValue`] if the period is not finite.
    pub fn set_period(&mut self, index: usize, period: impl IntoTime) -> Result<()> {
        let period = checked_period(period)?;
        self.edit(index, |wave| wave.period = period)
    }

    /// Sets an oscillator's baseline and amplitude, keeping its phase.
    ///
    /// # Errors
    /// [`Error::NotFound`] for an unknown index, and [`Error::BadValue`] if the baseline plus or
    /// minus the amplitude is not finite.
    pub fn set_swing(&mut self, index: usize, baseline: f32, amplitude: f32) -> Result<()> {
        check_swing(baseline, amplitude)?;
        self.edit(index, |wave| (wave.baseline, wave.amplitude) = (baseline, amplitude))
    }

    /// Sets an oscillator's phase in cycles, to restart it or to stagger a crowd.
    ///
    /// # Errors
    /// [`Error::NotFound`] for an unknown index, and [`Error::BadValue`] if `cycles` is not finite.
    pub fn set_phase(&mut self, index: usize, cycles: f64) -> Result<()> {
        if !cycles.is_finite() {
            return Err(Error::BadValue(format!("a phase must be finite, not {cycles}")));
        }
        let position = (cycles.fract() * CYCLE.length as f64) as i64;
        self.edit(index, |wave| wave.phase = Playhead::at(position, CYCLE))
    }

    /// Moves every oscillator on by the step, and replaces the [`values`](Self::values).
    pub fn advance(&mut self, step: &ClockStep) {
        let dt = step.amount(self.pacing);
        for (wave, value) in self.waves.iter_mut().zip(&mut self.values) {
            wave.advance(dt);
            *value = wave.value();
        }
    }

    /// The present value of each oscillator.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Replaces `bytes` with the oscillators, in a form that any later release can load.
    pub fn save(&self, bytes: &mut Vec<u8>) {
        Writer::save(bytes, Subject::OSCILLATORS, |out| {
            out.put(self.pacing).list(&self.waves, |out, wave| {
                out.put([wave.baseline, wave.amplitude]).put(wave.period).put(wave.phase);
            });
        });
    }

    /// Loads oscillators that were [saved](Self::save).
    ///
    /// # Errors
    /// [`Error::BadSave`].
    pub fn load(bytes: &[u8]) -> Result<Self> {
        Reader::open(bytes, Subject::OSCILLATORS)?.read_to_end(|input| {
            let mut oscillators = Self::new(input.get()?);
            for _ in 0..input.count()? {
                let [baseline, amplitude] = input.get()?;
                let wave = Wave { baseline, amplitude, period: input.get()?, phase: input.get()? };
                let is_finite = check_swing(baseline, amplitude).is_ok();
                input.require(is_finite && wave.phase.is_on(CYCLE, i64::MAX), "an oscillator")?;
                oscillators.waves.push(wave);
                oscillators.values.push(wave.value());
            }
            Ok(oscillators)
        })
    }

    fn edit(&mut self, index: usize, change: impl FnOnce(&mut Wave)) -> Result<()> {
        check_index("oscillator", index, self.waves.len())?;
        change(&mut self.waves[index]);
        self.values[index] = self.waves[index].value();
        Ok(())
    }
}

/// `clone_from` takes a snapshot, or restores one, without allocating.
impl Clone for Oscillators {
    fn clone(&self) -> Self {
        Self { pacing: self.pacing, waves: self.waves.clone(), values: self.values.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.pacing = source.pacing;
        self.waves.clone_from(&source.waves);
        self.values.clone_from(&source.values);
    }
}

#[derive(Clone, Copy, Debug)]
struct Wave {
    baseline: f32,
    amplitude: f32,
    period: Time,
    phase: Playhead,
}

impl Wave {
    fn advance(&mut self, dt: Time) {
        let period = self.period.units();
        if period > 0 {
            // Whole cycles change nothing, and enough of them would outrun a playhead.
            let part_of_cycle = i128::from(dt.units() % period);
            self.phase.advance(part_of_cycle * i128::from(CYCLE.length), period, CYCLE);
        }
    }

    fn value(&self) -> f32 {
        let angle = self.phase.position(CYCLE) as f64 * (TAU / CYCLE.length as f64);
        // The standard library's sine differs from one platform to the next.
        self.baseline + self.amplitude * libm::sin(angle) as f32
    }
}

fn check_swing(baseline: f32, amplitude: f32) -> Result<()> {
    if !(baseline.abs() + amplitude.abs()).is_finite() {
        let text = format!("an oscillator must stay finite, and {baseline} ± {amplitude} does not");
        return Err(Error::BadValue(text));
    }
    Ok(())
}

fn checked_period(period: impl IntoTime) -> Result<Time> {
    period.into_time().ok_or_else(|| {
        Error::BadValue(format!("an oscillator's period must be a finite time, not {period:?}"))
    })
}
