//! Saving clocks, intervals and oscillators.

use fastrand::Rng;
use throng::{Clock, Error, Intervals, Oscillators, Pacing, Result, Time};
use throng_formats::save::Subject;

use crate::damage::mutated;

const SUBJECTS: [Subject; 3] = [Subject::CLOCK, Subject::INTERVALS, Subject::OSCILLATORS];

#[derive(Default)]
struct Timers(Clock, Intervals, Oscillators);

impl Timers {
    /// Part-way through everything, with remainders and a change of speed to report.
    fn running() -> Self {
        let mut timers =
            Self(Clock::new(), Intervals::new(Pacing::Game), Oscillators::new(Pacing::Scaled));
        timers.0.set_engine_scale(0.333_333).unwrap();
        timers.0.set_host_multiplier(7.000_001).unwrap();
        for period in [0.07, 0.31] {
            timers.1.push(period).unwrap();
            timers.2.push(1.0, 2.0, period).unwrap();
        }
        timers.run();
        timers.0.set_clock_speed(1.1).unwrap();
        timers
    }

    fn run(&mut self) -> Vec<String> {
        let step = |_| {
            let seen =
                format!("{:?} {:?} {:?}", self.1.firings(), self.1.elapsed(), self.2.values());
            let step = self.0.advance(Time::from_micros(16_667));
            step.iter().for_each(|step| self.1.advance(step));
            step.iter().for_each(|step| self.2.advance(step));
            format!("{seen} {step:?}")
        };
        (0..20).map(step).collect()
    }

    fn save(&self) -> [Vec<u8>; 3] {
        let mut saves: [Vec<u8>; 3] = Default::default();
        self.0.save(&mut saves[0]);
        self.1.save(&mut saves[1]);
        self.2.save(&mut saves[2]);
        saves
    }

    fn load([clock, intervals, waves]: &[Vec<u8>; 3]) -> Result<Self> {
        Ok(Self(Clock::load(clock)?, Intervals::load(intervals)?, Oscillators::load(waves)?))
    }
}

#[test]
fn they_go_on_the_same_from_a_save_or_a_clone() {
    let (mut timers, mut copy) = (Timers::running(), Timers::default());
    let mut loaded = Timers::load(&timers.save()).unwrap();
    copy.0.clone_from(&timers.0);
    copy.1.clone_from(&timers.1);
    copy.2.clone_from(&timers.2);
    let expected = timers.run();
    assert_eq!((loaded.run(), copy.run()), (expected.clone(), expected));

    let refusal = Clock::load(&timers.save()[1]).unwrap_err().to_string();
    assert_eq!(refusal, "the save cannot be loaded: it is of intervals, not of a clock");
}

#[test]
fn nonsense_in_their_saves_is_refused_or_harmless() {
    let (saves, mut rng, mut refused) = (Timers::running().save(), Rng::with_seed(1), 0);
    for which in (0..3).cycle().take(3000) {
        let mut saves = saves.clone();
        saves[which] = mutated(&saves[which], SUBJECTS[which], &mut rng);
        match Timers::load(&saves) {
            Ok(mut timers) => _ = timers.run(),
            Err(error) => refused += usize::from(matches!(error, Error::BadSave(_))),
        }
    }
    assert!((500..2500).contains(&refused), "{refused}");
}
