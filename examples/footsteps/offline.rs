//! Stands in for a sound device: a kira backend that mixes on demand, into memory.

use std::convert::Infallible;
use std::path::Path;

use hound::{SampleFormat, WavSpec, WavWriter};
use kira::backend::{Backend, Renderer};
use kira::{AudioManager, AudioManagerSettings};
use throng::Time;

pub const SAMPLE_RATE: u32 = 48_000;
const CHANNELS: u16 = 1;

#[derive(Default)]
pub struct Offline {
    renderer: Option<Renderer>,
    samples: Vec<f32>,
}

impl Offline {
    pub fn mixer() -> Result<AudioManager<Self>, Infallible> {
        AudioManager::new(AudioManagerSettings::default())
    }

    /// Mixes the next stretch of sound, with every command given so far.
    pub fn mix(&mut self, duration: Time) {
        let renderer = self.renderer.as_mut().expect("a mixer starts its backend");
        let start = self.samples.len();
        let count = (duration.as_secs_f64() * f64::from(SAMPLE_RATE)).round() as usize;
        self.samples.resize(start + count, 0.0);
        renderer.on_start_processing();
        renderer.process(&mut self.samples[start..], CHANNELS);
    }

    pub fn samples(&self) -> &[f32] {
        &self.samples
    }
}

impl Backend for Offline {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _buffer_size: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self::default(), SAMPLE_RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.renderer = Some(renderer);
        Ok(())
    }
}

pub fn write_wav(path: &Path, samples: &[f32]) -> hound::Result<()> {
    let spec = WavSpec {
        channels: CHANNELS,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    let mut wav = WavWriter::create(path, spec)?;
    for sample in samples {
        wav.write_sample((sample * f32::from(i16::MAX)).round() as i16)?;
    }
    wav.finalize()
}
