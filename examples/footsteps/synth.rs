//! A footstep made from arithmetic, so that the example needs no sound file.

use std::f32::consts::TAU;

use kira::Frame;
use kira::sound::static_sound::{StaticSoundData, StaticSoundSettings};
use throng::Time;

pub const FOOTSTEP_LENGTH: Time = Time::from_millis(150);
/// Leaves headroom: footsteps that start on one tick add up in phase.
const LEVEL: f32 = 0.2;

/// The thud of a heel under a shorter crunch of gravel.
pub fn footstep(sample_rate: u32) -> StaticSoundData {
    let (rate, length) = (sample_rate as f32, FOOTSTEP_LENGTH.as_secs_f32());
    let mut rng = fastrand::Rng::with_seed(7);
    let mut gravel = 0.0;
    let frames = (0..(length * rate) as usize).map(|index| {
        let time = index as f32 / rate;
        // A low-pass filter takes the hiss out of the noise.
        gravel += 0.2 * (rng.f32() * 2.0 - 1.0 - gravel);
        let thud = (TAU * 90.0 * time).sin() * (-time / 0.05).exp();
        let crunch = gravel * (-time / 0.03).exp();
        Frame::from_mono(LEVEL * (thud + crunch) * (1.0 - time / length))
    });
    StaticSoundData {
        sample_rate,
        frames: frames.collect(),
        settings: StaticSoundSettings::default(),
        slice: None,
    }
}
