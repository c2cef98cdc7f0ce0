//! Ten thousand walkers cross a square, and the nearest footsteps are mixed into a WAV file.
//!
//! ```sh
//! cargo run --example footsteps -- footsteps.wav
//! ```
//!
//! [`bridge`] is the part to copy into a game.

mod bridge;
mod offline;
mod square;
mod synth;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use throng::Time;
use throng::glam::Vec2;

use crate::bridge::Bridge;
use crate::offline::{Offline, SAMPLE_RATE, write_wav};
use crate::square::Square;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const WALKERS: usize = 10_000;
/// Well within kira's default of 128 sounds, where a stopped one counts until it has faded.
const VOICE_BUDGET: usize = 32;
const SQUARE_METRES: f32 = 200.0;
const TICKS: usize = 600;

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).map_or_else(|| "footsteps.wav".into(), PathBuf::from);
    let mut square = Square::new(VOICE_BUDGET)?;
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..WALKERS {
        let position = (Vec2::new(rng.f32(), rng.f32()) - 0.5) * SQUARE_METRES;
        let heading = Vec2::from_angle(rng.f32() * std::f32::consts::TAU);
        let pace = 0.8 + 0.4 * rng.f32();
        square.add_walker(position, heading, pace, Time::from_millis(rng.i64(0..1000)))?;
    }

    let refused = record(&mut square, TICKS, &path, |_, _| Ok(()))?;
    println!("wrote {}, without {refused} footsteps too quiet for the budget", path.display());
    Ok(())
}

/// The game loop, with `direct` called before each step. Returns how many sounds were refused.
fn record(
    square: &mut Square,
    ticks: usize,
    path: &Path,
    mut direct: impl FnMut(&mut Square, usize) -> Result<()>,
) -> Result<usize> {
    let footstep = square.crowd.archive().name(square::FOOTSTEP)?;
    let mut bridge = Bridge::new([(footstep, synth::footstep(SAMPLE_RATE))]);
    let mut mixer = Offline::mixer()?;
    let mut refused = 0;
    for tick in 1..=ticks {
        // A tick's commands come at its end, so its own audio is mixed first.
        mixer.backend_mut().mix(Time::TICK);
        direct(square, tick)?;
        refused += square.step(Time::TICK)?.refused_voices;
        square.crowd.flush_events(|crowd, event| {
            bridge.handle(&mut mixer, &event, crowd.audibility_mut()[event.instance.slot()]);
        });
    }
    write_wav(path, mixer.backend_mut().samples())?;
    Ok(refused)
}
