//! Direct layers: the game says which clips play, where, and how heavily.

use throng_formats::Time;
use throng_formats::clips::LoopMode;

use super::playback::Playback;
use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::ids::ClipId;
use crate::plan::{Driver, MAX_WEIGHT, Outcome, Plan, SampleList};
use crate::save::{Reader, Writer};
use crate::time::Rate;

/// One clip's part in the pose of an instance of a [layered crowd](crate::Crowd::with_layers).
///
/// Weights are not normalised. What they leave short of one goes to the rest pose.
///
/// ```
/// use throng::{Crowd, Layer, Time};
///
/// # let archive = throng::Archive::open("tests/released/1/archive.throng")?;
/// let mut crowd = Crowd::with_layers(&archive, 2);
/// let hero = crowd.spawn();
///
/// let [walk, run] = [archive.clip("walk")?, archive.clip("run")?].map(Layer::new);
/// crowd.set_layers(hero, &[walk.with_weight(0.75), run.with_weight(0.25)])?;
/// crowd.advance(Time::TICK)?;
/// assert!(crowd.layers(hero)?.all(|layer| layer.time == Time::TICK));
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// The clip.
    pub clip: ClipId,
    /// Where it is. Outside the clip it is clamped, or on a loop wrapped.
    pub time: Time,
    /// From zero up. A layer of no weight still advances.
    pub weight: f32,
    /// How fast [`advance`](crate::Crowd::advance) moves it, to six decimal places. Zero leaves
    /// the time to the game, and a negative speed plays backwards.
    pub speed: f32,
    /// What it does at the ends, if not what the clip says.
    pub loop_mode: Option<LoopMode>,
}

impl Layer {
    /// A clip from its start, at full weight and normal speed.
    pub fn new(clip: ClipId) -> Self {
        Self { clip, time: Time::ZERO, weight: 1.0, speed: 1.0, loop_mode: None }
    }

    /// Sets [`time`](Self::time).
    pub fn at(self, time: Time) -> Self {
        Self { time, ..self }
    }

    /// Sets [`weight`](Self::weight).
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Sets [`speed`](Self::speed).
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets [`loop_mode`](Self::loop_mode).
    pub fn with_loop_mode(self, loop_mode: LoopMode) -> Self {
        Self { loop_mode: Some(loop_mode), ..self }
    }
}

/// A layer at play.
#[derive(Clone, Copy)]
pub(crate) struct LayerState {
    playback: Playback,
    weight: f32,
}

impl LayerState {
    pub(crate) fn write_all(out: &mut Writer<'_>, archive: &Archive, states: &[Option<Self>]) {
        out.list(states.iter().flatten(), |out, Self { playback, weight }| {
            playback.write(out, archive);
            out.put(*weight);
        });
    }

    /// Leaves out those whose clips are gone.
    pub(crate) fn read_all(
        input: &mut Reader<'_>,
        archive: &Archive,
        states: &mut [Option<Self>],
    ) -> Result<()> {
        let mut kept = 0;
        for _ in 0..input.count_up_to(states.len())? {
            let playback = Playback::read(input, archive)?;
            let weight = input.within(0.0..=MAX_WEIGHT, "a layer's weight")?;
            states[kept] = playback.map(|playback| Self { playback, weight });
            kept += usize::from(playback.is_some());
        }
        states[kept..].fill(None);
        Ok(())
    }
}

/// Drives instances that have up to `capacity` layers, each of which is one state.
pub(crate) struct Layers<'a> {
    pub(crate) archive: &'a Archive,
    pub(crate) capacity: usize,
}

impl Layers<'_> {
    /// Replaces an instance's layers. One that keeps its clip, time and loop mode plays on
    /// undisturbed, so that weights can be changed at every step.
    pub(crate) fn set(&self, states: &mut [Option<LayerState>], layers: &[Layer]) -> Result<()> {
        if layers.len() > self.capacity {
            let cause = format!("{} layers, in a crowd made for {}", layers.len(), self.capacity);
            return Err(Error::BadValue(cause));
        }
        layers.iter().try_for_each(|layer| self.check(layer))?;

        states[layers.len()..].fill(None);
        for (state, layer) in states.iter_mut().zip(layers) {
            let rate = Rate::new(layer.speed.into());
            let mut playback = Playback::new(
                self.archive,
                layer.clip.index() as u32,
                layer.loop_mode,
                layer.time,
                rate,
            );
            if let Some(LayerState { playback: old, .. }) = *state
                && (old.clip, old.mode, old.time(self.archive))
                    == (playback.clip, playback.mode, layer.time)
            {
                playback = old;
                playback.rate = rate;
                // A layer that was read back names its loop mode, which is no choice of the game's.
                playback.follows_clip |= layer.loop_mode.is_none();
            }
            *state = Some(LayerState { playback, weight: layer.weight });
        }
        Ok(())
    }

    pub(crate) fn get(&self, &LayerState { playback, weight }: &LayerState) -> Layer {
        Layer {
            clip: self.archive.clip_id(playback.clip),
            time: playback.time(self.archive),
            weight,
            speed: playback.rate.factor() as f32,
            loop_mode: Some(playback.mode),
        }
    }

    pub(crate) fn write_samples(&self, states: &[Option<LayerState>], mut samples: SampleList<'_>) {
        for LayerState { playback, weight } in states.iter().flatten() {
            playback.show(self.archive, *weight, &mut samples);
        }
    }

    fn check(&self, layer: &Layer) -> Result<()> {
        self.archive.clip_index(layer.clip)?;
        if !(0.0..=MAX_WEIGHT).contains(&layer.weight) {
            return Err(Error::BadValue(format!("a layer's weight cannot be {}", layer.weight)));
        }
        if !layer.speed.is_finite() {
            return Err(Error::BadValue(format!("a layer's speed cannot be {}", layer.speed)));
        }
        Ok(())
    }
}

impl Driver for Layers<'_> {
    type State = Option<LayerState>;

    fn states_per_slot(&self) -> usize {
        self.capacity
    }

    #[inline]
    fn step(&self, states: &mut [Self::State], plan: &mut Plan<'_>) -> Outcome {
        for LayerState { playback, weight } in states.iter_mut().map_while(Option::as_mut) {
            playback.step(*weight, *weight, plan);
        }
        Outcome::Stepped
    }
}
