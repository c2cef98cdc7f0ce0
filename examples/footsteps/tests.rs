//! Records a few walkers, and listens to the file.

use throng::glam::Vec2;
use throng::{Crowd, Instance, Play, SeekMode, Time};

use crate::offline::SAMPLE_RATE;
use crate::square::Square;
use crate::{Result, record};

/// A stretch of sound between silences, in milliseconds.
#[derive(Debug)]
struct Burst {
    start: f32,
    end: f32,
    peak: f32,
    /// The sum of the magnitudes of its samples.
    area: f32,
}

/// Longer than any pause within a footstep.
const SILENCE_MILLIS: f32 = 5.0;

/// Every sample that is not zero belongs to a burst, so nothing goes unheard.
fn listen(
    mut square: Square,
    ticks: usize,
    direct: impl FnMut(&mut Square, usize) -> Result<()>,
) -> Vec<Burst> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("footsteps.wav");
    record(&mut square, ticks, &path, direct).unwrap();

    let mut bursts: Vec<Burst> = Vec::new();
    let samples =
        hound::WavReader::open(path).unwrap().into_samples::<i16>().map(|sample| sample.unwrap());
    for (index, sample) in samples.enumerate().filter(|&(_, sample)| sample != 0) {
        let (time, level) = (index as f32 * 1000.0 / SAMPLE_RATE as f32, f32::from(sample).abs());
        match bursts.last_mut().filter(|burst| time - burst.end < SILENCE_MILLIS) {
            Some(burst) => {
                burst.end = time;
                burst.peak = burst.peak.max(level);
                burst.area += level;
            }
            None => bursts.push(Burst { start: time, end: time, peak: level, area: level }),
        }
    }
    bursts
}

/// Someone who walks on the spot, and so stays equally loud.
fn add_walker(square: &mut Square, metres: f32, pace: f32) -> Instance {
    square.add_walker(Vec2::X * metres, Vec2::ZERO, pace, Time::ZERO).unwrap()
}

/// Half a second of one walker, whose foot lands on tick 15, with something done before `tick`.
fn one_footstep(tick: usize, act: impl Fn(&mut Crowd, Instance) -> throng::Result<()>) -> Burst {
    let mut square = Square::new(8).unwrap();
    let walker = add_walker(&mut square, 1.0, 1.0);
    let bursts = listen(square, 30, |square, now| {
        if now == tick {
            act(&mut square.crowd, walker)?;
        }
        Ok(())
    });
    let [burst] = bursts.try_into().unwrap();
    burst
}

#[track_caller]
fn assert_near(found: impl IntoIterator<Item = f32>, expected: &[f32], tolerance: f32) {
    let found = Vec::from_iter(found);
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[test]
fn footsteps_are_heard_at_their_keys_and_nowhere_else() {
    let mut square = Square::new(8).unwrap();
    add_walker(&mut square, 1.0, 1.0);
    // At half the pace and four times as far, landing at 0.5 s and 1.5 s.
    add_walker(&mut square, 4.0, 0.5);
    let bursts = listen(square, 120, |_, _| Ok(()));

    let starts = [250.0, 500.0, 750.0, 1250.0, 1500.0, 1750.0];
    assert_near(bursts.iter().map(|burst| burst.start), &starts, 0.5);
    assert_near(bursts.iter().map(|burst| burst.end - burst.start), &[150.0; 6], 5.0);
    let levels = bursts.iter().map(|burst| burst.peak / bursts[0].peak);
    assert_near(levels, &[1.0, 0.25, 0.8, 1.0, 0.2, 0.8], 0.005);
}

#[test]
fn the_budget_keeps_the_loudest() {
    let peak = |budget, distances: &[f32]| {
        let mut square = Square::new(budget).unwrap();
        for &metres in distances {
            add_walker(&mut square, metres, 1.0);
        }
        listen(square, 30, |_, _| Ok(()))[0].peak
    };
    // In step, their sounds add up: the level tells exactly who was heard.
    let levels = [1, 2, 3, 4].map(|budget| peak(budget, &[8.0, 2.0, 16.0, 4.0]) / peak(1, &[1.0]));
    assert_near(levels, &[0.5, 0.75, 0.875, 0.9375], 0.005);
}

#[test]
fn a_stop_cuts_a_footstep_short() {
    let burst = one_footstep(18, |crowd, walker| crowd.despawn(walker));
    // Tick 18 ends at 300 ms, and the mixer's ramp takes 10 more.
    assert_near([burst.start, burst.end], &[250.0, 310.0], 3.0);
}

#[test]
fn a_seek_plays_only_the_rest_of_a_footstep() {
    let whole = one_footstep(1, |_, _| Ok(()));
    let rest = one_footstep(6, |crowd, walker| {
        crowd.seek(walker, Time::from_millis(300), SeekMode::LastKey)
    });
    assert_near([rest.start], &[100.0], 0.5);
    assert!(rest.peak < 0.4 * whole.peak, "{rest:?} has the attack of {whole:?}");
}

#[test]
fn a_fade_turns_a_playing_footstep_down() {
    let whole = one_footstep(1, |_, _| Ok(()));
    let faded = one_footstep(16, |crowd, walker| {
        let stand = crowd.archive().clip("stand")?;
        crowd.play(walker, Play::new(stand).with_fade(Time::from_millis(200)))
    });
    assert_eq!(faded.peak, whole.peak);
    assert!(faded.area < 0.95 * whole.area, "{faded:?} is as loud as {whole:?}");
}
