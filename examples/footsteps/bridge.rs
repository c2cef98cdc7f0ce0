//! Turns a crowd's audio commands into calls to kira, on any of its backends.

use std::collections::HashMap;

use kira::backend::Backend;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::{AudioManager, Decibels, Tween};
use throng::{Event, EventKind, Name, Voice};

/// For a crowd that has declared its sounds, so that every voice gets its stop.
pub struct Bridge {
    sounds: HashMap<Name, StaticSoundData>,
    playing: HashMap<Voice, StaticSoundHandle>,
}

impl Bridge {
    pub fn new(sounds: impl Into<HashMap<Name, StaticSoundData>>) -> Self {
        Self { sounds: sounds.into(), playing: HashMap::new() }
    }

    /// The crowd only ranks voices by `audibility`: making far ones quieter is left to the game.
    pub fn handle(
        &mut self,
        mixer: &mut AudioManager<impl Backend>,
        event: &Event,
        audibility: f32,
    ) {
        let volume =
            |gain: f32| Decibels((20.0 * (gain * audibility).log10()).max(Decibels::SILENCE.0));
        // Kira's default, 10 ms, is just enough to avoid a click.
        let ramp = Tween::default();
        match event.kind {
            EventKind::AudioStart { voice, gain, offset, .. } => {
                let Some(sound) = self.sounds.get(&event.name) else { return };
                let sound = sound.start_position(offset.as_secs_f64()).volume(volume(gain));
                // A full mixer costs one sound, which is no reason to stop the game.
                if let Ok(handle) = mixer.play(sound) {
                    self.playing.insert(voice, handle);
                }
            }
            EventKind::AudioGain { voice, gain, .. } => {
                if let Some(handle) = self.playing.get_mut(&voice) {
                    handle.set_volume(volume(gain), ramp);
                }
            }
            EventKind::AudioStop { voice, .. } => {
                if let Some(mut handle) = self.playing.remove(&voice) {
                    handle.stop(ramp);
                }
            }
            _ => {}
        }
    }
}
