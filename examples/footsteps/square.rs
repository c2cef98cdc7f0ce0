//! The game: walkers in a square, with the listener at its centre.

use throng::glam::Vec2;
use throng::{Archive, ClipId, Crowd, Instance, LoopMode, SeekMode, StepReport, Targets, Time};
use throng_bake::{Builder, Sound};

use crate::Result;
use crate::synth::FOOTSTEP_LENGTH;

pub const FOOTSTEP: &str = "footstep";
const METRES_PER_SECOND: f32 = 1.3;
/// Nearer than this, a sound gets no louder.
const FULL_VOLUME_METRES: f32 = 1.0;

pub struct Square {
    pub crowd: Crowd,
    walk: ClipId,
    walkers: Vec<Walker>,
}

struct Walker {
    instance: Instance,
    position: Vec2,
    velocity: Vec2,
}

impl Square {
    pub fn new(voice_budget: usize) -> Result<Self> {
        let mut clips = Builder::new();
        clips
            .clip("walk")
            .length(1.0)
            .loop_mode(LoopMode::Linear)
            .sound(0.25, Sound::new(FOOTSTEP).on("Feet/Left"))
            .sound(0.75, Sound::new(FOOTSTEP).on("Feet/Right").volume(0.8));
        clips.clip("stand").loop_mode(LoopMode::Linear);
        let archive = Archive::from_bytes(&clips.bake()?.bytes)?;

        let mut crowd = Crowd::with_player(&archive);
        crowd.bind(
            &Targets::new().node("Feet/Left").node("Feet/Right").sound(FOOTSTEP, FOOTSTEP_LENGTH),
        )?;
        crowd.event_settings_mut().voice_budget = Some(voice_budget);
        Ok(Self { crowd, walk: archive.clip("walk")?, walkers: Vec::new() })
    }

    /// Adds someone who is `head_start` into the walk, and takes it at `pace` times its usual rate.
    pub fn add_walker(
        &mut self,
        position: Vec2,
        heading: Vec2,
        pace: f32,
        head_start: Time,
    ) -> Result<Instance> {
        let instance = self.crowd.spawn();
        self.crowd.set_time_scale(instance, pace)?;
        self.crowd.play(instance, self.walk)?;
        self.crowd.seek(instance, head_start, SeekMode::Silent)?;
        self.walkers.push(Walker {
            instance,
            position,
            velocity: heading * pace * METRES_PER_SECOND,
        });
        Ok(instance)
    }

    pub fn step(&mut self, dt: Time) -> Result<StepReport> {
        let audibility = self.crowd.audibility_mut();
        for Walker { instance, position, velocity } in &mut self.walkers {
            *position += *velocity * dt.as_secs_f32();
            audibility[instance.slot()] = (FULL_VOLUME_METRES / position.length()).min(1.0);
        }
        Ok(self.crowd.advance(dt)?)
    }
}
