//! Clocks, intervals and oscillators, through the public API.

use std::f64::consts::TAU;

use fastrand::Rng;
use throng::Pacing::{Engine, Game, Scaled, Steady};
use throng::{Clock, ClockStep, Error, Intervals, Oscillators, Pacing, Result, Speeds, Time};

const PACINGS: [Pacing; 4] = [Game, Scaled, Steady, Engine];

fn clock_at(host_multiplier: f64, clock_speed: f64) -> Result<Clock> {
    let mut clock = Clock::new();
    clock.set_host_multiplier(host_multiplier)?;
    clock.set_clock_speed(clock_speed)?;
    Ok(clock)
}

fn step_of(seconds: f64) -> Result<ClockStep> {
    Clock::new().advance(seconds)
}

fn seconds(step: ClockStep) -> [f64; 4] {
    PACINGS.map(|pacing| step.amount(pacing).as_secs_f64())
}

fn is_bad_value<T>(result: Result<T>) -> bool {
    matches!(result, Err(Error::BadValue(_)))
}

mod clock {
    use super::*;

    #[test]
    fn each_pacing_takes_its_own_speeds() -> Result<()> {
        assert_eq!(seconds(step_of(1.0)?), [1.0; 4]);
        let mut clock = clock_at(1000.0, 3.0)?;
        assert_eq!(seconds(clock.advance(1.0)?), [3000.0, 3.0, 1.0, 1.0]);
        clock.set_engine_scale(0.5)?;
        let step = clock.advance(1.0)?;
        assert_eq!(seconds(step), [1500.0, 1.5, 0.5, 0.5]);
        assert_eq!(PACINGS.map(|pacing| step.total(pacing).as_secs_f64()), [4500.0, 4.5, 1.5, 1.5]);
        Ok(())
    }

    #[test]
    fn only_engine_time_runs_in_a_pause() -> Result<()> {
        let mut paused = clock_at(1000.0, 3.0)?;
        paused.set_paused(true);
        for mut clock in [paused.clone(), clock_at(0.0, 3.0)?, clock_at(1000.0, 0.0)?] {
            assert!(clock.speeds().paused);
            assert_eq!(seconds(clock.advance(1.0)?), [0.0, 0.0, 0.0, 1.0]);
        }
        paused.advance(1.0)?;
        paused.set_paused(false);
        assert_eq!(seconds(paused.advance(1.0)?), [3000.0, 3.0, 1.0, 1.0]);
        Ok(())
    }

    #[test]
    fn a_change_of_speed_is_reported_once_and_only_if_it_lasts() -> Result<()> {
        let mut clock = Clock::new();
        let normal = clock.speeds();
        clock.set_clock_speed(2.0)?;
        clock.set_clock_speed(1.0)?;
        assert_eq!(clock.advance(1.0)?.speed_change(), None);

        clock.set_clock_speed(0.1)?;
        clock.set_paused(true);
        let change = clock.advance(0.0)?.speed_change().unwrap();
        assert_eq!(change.from, normal);
        let Speeds { engine_scale, host_multiplier, clock_speed, paused, .. } = change.to;
        assert_eq!((engine_scale, host_multiplier, clock_speed, paused), (1.0, 1.0, 0.1, true));
        assert_eq!(clock.advance(1.0)?.speed_change(), None);
        Ok(())
    }

    #[test]
    fn microseconds_add_up_exactly() -> Result<()> {
        let mut clock = clock_at(1000.0, 3.0)?;
        for _ in 0..60 {
            clock.advance(Time::from_micros(16_667))?;
        }
        assert_eq!(clock.total(Game), Time::from_micros(3_000_060_000));
        Ok(())
    }

    #[test]
    fn a_remainder_outlasts_a_pause_and_a_change_of_speed() -> Result<()> {
        let unit = Time::from_units(1);
        let mut clock = clock_at(1.0, 0.75)?;
        assert_eq!(clock.advance(unit)?.amount(Game), Time::ZERO);
        clock.set_clock_speed(0.0)?;
        clock.advance(1.0)?;
        clock.set_clock_speed(0.25)?;
        assert_eq!(clock.advance(unit)?.amount(Game), unit);
        Ok(())
    }

    #[test]
    fn bad_speeds_and_steps_change_nothing() -> Result<()> {
        let mut clock = clock_at(1e6, 1e6)?;
        clock.set_engine_scale(999_999.999_999)?;
        let before = clock.clone();
        for bad in [-1e-3, 1.1e6, f64::NAN, f64::INFINITY] {
            assert!(is_bad_value(clock.set_engine_scale(bad)));
            assert!(is_bad_value(clock.set_host_multiplier(bad)));
            assert!(is_bad_value(clock.set_clock_speed(bad)));
            assert!(is_bad_value(clock.advance(bad)));
        }
        // The first overflows a time, and the second the 128 bits on the way to it.
        assert!(is_bad_value(clock.advance(Time::from_units(11))));
        assert!(is_bad_value(clock.advance(86_400.0)));
        assert_eq!(clock, before);
        Ok(())
    }

    #[test]
    fn a_full_total_does_not_stop_the_clock() -> Result<()> {
        let mut clock = clock_at(1e6, 1e6)?;
        clock.advance(1.0)?;
        let step = clock.advance(1.0)?;
        assert_eq!(step.amount(Game), Time::from_secs(1_000_000_000_000));
        assert_eq!(step.total(Game), Time::from_units(i64::MAX));
        Ok(())
    }
}

mod intervals {
    use super::*;

    /// The real and game seconds at which an interval of 10 first fires, in steps of a tick.
    fn first_firing(mut intervals: Intervals, clock_speed: f64) -> Result<(f64, f64)> {
        let mut clock = clock_at(1000.0, clock_speed)?;
        intervals.push(10.0)?;
        while intervals.firings() == [0] && clock.total(Engine) < Time::from_secs(60) {
            intervals.advance(&clock.advance(Time::TICK)?);
        }
        Ok((clock.total(Engine).as_secs_f64(), clock.total(Game).as_secs_f64()))
    }

    #[test]
    fn steady_ignores_the_clock_speed_and_scaled_follows_it() -> Result<()> {
        assert_eq!(first_firing(Intervals::default(), 1.0)?, (10.0, 10_000.0));
        assert_eq!(first_firing(Intervals::default(), 3.0)?, (10.0, 30_000.0));
        assert_eq!(first_firing(Intervals::new(Scaled), 3.0)?, (10.0 / 3.0, 10_000.0));
        Ok(())
    }

    #[test]
    fn a_long_step_fires_for_each_period_and_keeps_the_rest() -> Result<()> {
        let mut intervals = Intervals::default();
        assert_eq!([intervals.push(10.0)?, intervals.push(0.001_f32)?], [0, 1]);
        intervals.advance(&step_of(25.0)?);
        assert_eq!(intervals.firings(), [2, 25_000]);
        assert_eq!(intervals.elapsed(), [Time::from_secs(5), Time::ZERO]);
        intervals.advance(&step_of(0.0)?);
        assert_eq!(intervals.firings(), [0, 0]);
        Ok(())
    }

    #[test]
    fn only_a_new_period_restarts_the_count() -> Result<()> {
        let mut clock = Clock::new();
        let mut intervals = Intervals::default();
        let (changed, same) = (intervals.push(10.0)?, intervals.push(10.0)?);
        intervals.advance(&clock.advance(7.0)?);
        intervals.set_period(changed, 5.0)?;
        intervals.set_period(same, 10.0)?;
        clock.set_clock_speed(3.0)?;
        clock.set_paused(true);
        intervals.advance(&clock.advance(100.0)?);
        clock.set_paused(false);

        for expected in [[0, 0], [0, 0], [0, 1], [0, 0], [1, 0]] {
            intervals.advance(&clock.advance(1.0)?);
            assert_eq!(intervals.firings(), expected);
        }
        Ok(())
    }

    #[test]
    fn bad_arguments_change_nothing() -> Result<()> {
        let mut intervals = Intervals::default();
        intervals.push(10.0)?;
        intervals.set_elapsed(0, 7.0)?;
        for bad in [0.0009, 0.0, -1.0, f64::NAN, f64::INFINITY] {
            assert!(is_bad_value(intervals.push(bad)));
            assert!(is_bad_value(intervals.set_period(0, bad)));
        }
        for bad in [-1.0, 10.0, f64::NAN] {
            assert!(is_bad_value(intervals.set_elapsed(0, bad)));
        }
        assert!(matches!(intervals.set_period(1, 1.0), Err(Error::NotFound(_))));
        assert!(matches!(intervals.set_elapsed(1, 1.0), Err(Error::NotFound(_))));
        intervals.advance(&step_of(3.0)?);
        assert_eq!((intervals.firings(), intervals.elapsed()), (&[1][..], &[Time::ZERO][..]));
        Ok(())
    }

    #[test]
    fn the_longest_steps_and_periods_do_not_overflow() -> Result<()> {
        let step = clock_at(1e6, 1e6)?.advance(1.0)?;
        let mut intervals = Intervals::new(Game);
        intervals.push(0.001)?;
        intervals.push(Time::from_units(i64::MAX))?;
        for expected in [[u32::MAX, 0], [u32::MAX, 1]] {
            intervals.advance(&step);
            assert_eq!(intervals.firings(), expected);
        }
        Ok(())
    }
}

mod oscillators {
    use super::*;

    #[test]
    fn a_wave_swings_about_its_baseline_once_a_real_second() -> Result<()> {
        let mut clock = clock_at(1000.0, 3.0)?;
        let mut oscillators = Oscillators::default();
        oscillators.push(-13.0, 5.0, 1.0)?;
        assert_eq!(oscillators.values(), [-13.0]);
        for expected in [-8.0, -13.0, -18.0, -13.0, -8.0] {
            oscillators.advance(&clock.advance(0.25)?);
            assert_eq!(oscillators.values(), [expected]);
        }
        Ok(())
    }

    #[test]
    fn a_game_second_is_a_small_angle_at_steady_pacing() -> Result<()> {
        let step = clock_at(1000.0, 3.0)?.advance(1.0 / 3000.0)?;
        assert_eq!(step.amount(Game), Time::from_secs(1));
        let mut oscillators = Oscillators::default();
        oscillators.push(0.0, 1.0, 1.0)?;
        oscillators.advance(&step);
        assert!((oscillators.values()[0].asin() - 0.00209).abs() < 5e-6);
        Ok(())
    }

    #[test]
    fn the_phase_outlasts_every_change() -> Result<()> {
        let mut clock = Clock::new();
        let mut oscillators = Oscillators::new(Scaled);
        oscillators.push(0.0, 1.0, 1.0)?;
        oscillators.advance(&clock.advance(0.25)?);
        for frozen in [0.0, -1.0] {
            oscillators.set_period(0, frozen)?;
            oscillators.advance(&clock.advance(0.3)?);
            assert_eq!(oscillators.values(), [1.0]);
        }
        oscillators.set_swing(0, 10.0, 2.0)?;
        oscillators.set_period(0, 8.0)?;
        assert_eq!(oscillators.values(), [12.0]);
        clock.set_clock_speed(4.0)?;
        oscillators.advance(&clock.advance(1.0)?);
        assert_eq!(oscillators.values(), [8.0]);
        Ok(())
    }

    #[test]
    fn a_phase_is_set_in_cycles_of_either_sign() -> Result<()> {
        let mut oscillators = Oscillators::default();
        oscillators.push(0.0, 1.0, 1.0)?;
        for (cycles, expected) in [(0.25, 1.0), (-0.25, -1.0), (1e12 + 0.25, 1.0), (1e300, 0.0)] {
            oscillators.set_phase(0, cycles)?;
            assert_eq!(oscillators.values(), [expected]);
        }
        Ok(())
    }

    #[test]
    fn a_wave_is_still_exact_after_ages() -> Result<()> {
        let step = clock_at(1e6, 1e6)?.advance(1.0)?;
        let mut oscillators = Oscillators::new(Game);
        let periods = [7, 1_234_567, i64::MAX];
        for period in periods {
            oscillators.push(0.0, 1.0, Time::from_units(period))?;
        }
        (0..3).for_each(|_| oscillators.advance(&step));
        let total = 3 * i128::from(step.amount(Game).units());
        for (period, &value) in periods.into_iter().zip(oscillators.values()) {
            let phase = (total % i128::from(period)) as f64 / period as f64;
            assert!((f64::from(value) - (TAU * phase).sin()).abs() < 1e-7, "period {period}");
        }
        Ok(())
    }

    #[test]
    fn bad_arguments_change_nothing() -> Result<()> {
        let mut oscillators = Oscillators::default();
        oscillators.push(-13.0, 5.0, 1.0)?;
        for (baseline, amplitude) in [(f32::NAN, 1.0), (0.0, f32::INFINITY), (3e38, -3e38)] {
            assert!(is_bad_value(oscillators.push(baseline, amplitude, 1.0)));
            assert!(is_bad_value(oscillators.set_swing(0, baseline, amplitude)));
        }
        for bad in [f64::NAN, f64::NEG_INFINITY] {
            assert!(is_bad_value(oscillators.push(0.0, 1.0, bad)));
            assert!(is_bad_value(oscillators.set_period(0, bad)));
            assert!(is_bad_value(oscillators.set_phase(0, bad)));
        }
        assert!(matches!(oscillators.set_period(1, 1.0), Err(Error::NotFound(_))));
        oscillators.advance(&step_of(0.25)?);
        assert_eq!(oscillators.values(), [-8.0]);
        Ok(())
    }
}

mod properties {
    use super::*;

    /// A clock with an interval and an oscillator at each pacing.
    #[derive(Clone)]
    struct World {
        clock: Clock,
        timers: Vec<(Intervals, Oscillators)>,
        fired: [u64; 4],
    }

    impl World {
        fn random(rng: &mut Rng) -> Result<Self> {
            let mut world = Self { clock: Clock::new(), timers: Vec::new(), fired: [0; 4] };
            world.change_speeds(rng)?;
            for pacing in PACINGS {
                let mut period = || Time::from_units(rng.i64(9_000..20_000_000));
                let mut timers = (Intervals::new(pacing), Oscillators::new(pacing));
                timers.0.push(period())?;
                timers.1.push(0.0, 1.0, period())?;
                world.timers.push(timers);
            }
            Ok(world)
        }

        fn change_speeds(&mut self, rng: &mut Rng) -> Result<()> {
            let mut up_to = |most: u32| f64::from(rng.u32(1..most * 1_000_000)) / 1e6;
            self.clock.set_engine_scale(up_to(2))?;
            self.clock.set_host_multiplier(up_to(1000))?;
            self.clock.set_clock_speed(up_to(5))
        }

        fn advance(&mut self, dt: Time) -> Result<()> {
            let step = self.clock.advance(dt)?;
            for ((intervals, oscillators), fired) in self.timers.iter_mut().zip(&mut self.fired) {
                intervals.advance(&step);
                oscillators.advance(&step);
                *fired += u64::from(intervals.firings()[0]);
            }
            Ok(())
        }

        /// Plays uneven frames of whole microseconds, with pauses and changes of speed.
        fn play(&mut self, rng: &mut Rng, frames: usize) -> Result<()> {
            for _ in 0..frames {
                if rng.u8(..8) == 0 {
                    self.change_speeds(rng)?;
                    self.clock.set_paused(rng.u8(..4) == 0);
                }
                self.advance(Time::from_micros(rng.i64(0..40_000)))?;
            }
            Ok(())
        }

        /// For each pacing: its total, the firings, the time since one, and the wave's bits.
        fn state(&self) -> [(i64, u64, i64, u32); 4] {
            std::array::from_fn(|index| {
                let (intervals, oscillators) = &self.timers[index];
                let total = self.clock.total(PACINGS[index]).units();
                let elapsed = intervals.elapsed()[0].units();
                (total, self.fired[index], elapsed, oscillators.values()[0].to_bits())
            })
        }
    }

    #[test]
    fn many_steps_end_where_one_long_step_does() -> Result<()> {
        for seed in 0..300 {
            let mut rng = Rng::with_seed(seed);
            let mut stepped = World::random(&mut rng)?;
            let mut leapt = stepped.clone();
            let longest = 10_i64.pow(rng.u32(1..8));
            let mut span = Time::ZERO;
            for _ in 0..rng.usize(2..200) {
                let dt = Time::from_units(rng.i64(0..longest));
                stepped.advance(dt)?;
                span += dt;
            }
            leapt.advance(span)?;
            assert_eq!(stepped.state(), leapt.state(), "seed {seed}");
        }
        Ok(())
    }

    #[test]
    fn a_save_replays_bit_for_bit() -> Result<()> {
        for seed in 0..100 {
            let mut rng = Rng::with_seed(seed);
            let mut world = World::random(&mut rng)?;
            world.play(&mut rng, 50)?;
            let (mut restored, mut inputs) = (world.clone(), rng.clone());
            world.play(&mut rng, 200)?;
            assert_ne!(restored.state(), world.state(), "seed {seed}");
            restored.play(&mut inputs, 200)?;
            assert_eq!(restored.state(), world.state(), "seed {seed}");
        }
        Ok(())
    }

    /// The expected figures come from the formulas, in arithmetic of unlimited precision.
    #[test]
    fn every_machine_reaches_the_same_bits() -> Result<()> {
        let mut clock = clock_at(777.777_777, 2.345_678)?;
        clock.set_engine_scale(0.987_654)?;
        let mut oscillators = Oscillators::new(Game);
        oscillators.push(0.0, 1.0, 1.7)?;
        for frame in 0..1000 {
            oscillators.advance(&clock.advance(Time::from_micros(16_000 + frame))?);
        }
        assert_eq!(clock.total(Game).units(), 267_572_849_164);
        assert_eq!(oscillators.values()[0].to_bits(), 0x3ef2_60f6);
        Ok(())
    }
}
