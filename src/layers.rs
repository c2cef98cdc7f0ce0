//! Direct layers: the game says which clips play, where, and how heavily.

use crate::plan::{Driver, Plan, SampleList, Span, Track, needs_span};
use crate::playhead::{Course, Playhead, Rate};
use crate::{Archive, ClipId, Error, LoopMode, Result, Time};

/// Far beyond any use, and small enough that the square of a sum of weights is finite.
const MAX_WEIGHT: f32 = 1e6;

/// One clip's part in the pose of an instance of a [layered crowd](crate::Crowd::with_layers).
///
/// Weights are not normalised. What they leave short of one goes to the rest pose.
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
pub(crate) struct Playing {
    playhead: Playhead,
    rate: Rate,
    clip: u32,
    weight: f32,
    mode: LoopMode,
    /// Whether it has yet to take its first step from the start of its clip.
    starting: bool,
}

/// Drives instances that have up to `capacity` layers, each of which is one state.
pub(crate) struct Layers<'a> {
    pub(crate) archive: &'a Archive,
    pub(crate) capacity: usize,
}

impl Layers<'_> {
    /// Replaces an instance's layers. One that keeps its clip, time and loop mode plays on
    /// undisturbed, so that weights can be changed at every step.
    pub(crate) fn set(&self, states: &mut [Option<Playing>], layers: &[Layer]) -> Result<()> {
        if layers.len() > self.capacity {
            let cause = format!("{} layers, in a crowd made for {}", layers.len(), self.capacity);
            return Err(Error::BadValue(cause));
        }
        layers.iter().try_for_each(|layer| self.check(layer))?;

        states[layers.len()..].fill(None);
        for (state, layer) in states.iter_mut().zip(layers) {
            let clip = layer.clip.index() as u32;
            let mode = layer.loop_mode.unwrap_or(self.archive.stored_clip(clip).loop_mode);
            let (course, time) = (self.course(clip, mode), layer.time.units());
            let (playhead, starting) = match *state {
                Some(old)
                    if (old.clip, old.mode) == (clip, mode)
                        && old.playhead.position(course) == time =>
                {
                    (old.playhead, old.starting)
                }
                _ => (
                    Playhead::at(time, course),
                    time == if layer.speed < 0.0 { course.length } else { 0 },
                ),
            };
            let rate = Rate::new(layer.speed.into());
            *state = Some(Playing { playhead, rate, clip, weight: layer.weight, mode, starting });
        }
        Ok(())
    }

    pub(crate) fn get(&self, layer: &Playing) -> Layer {
        Layer {
            clip: self.archive.clip_id(layer.clip),
            time: Time::from_units(layer.playhead.position(self.course(layer.clip, layer.mode))),
            weight: layer.weight,
            speed: (layer.rate.0 as f64 / Rate::ONE as f64) as f32,
            loop_mode: Some(layer.mode),
        }
    }

    pub(crate) fn write_samples(&self, states: &[Option<Playing>], mut samples: SampleList<'_>) {
        for layer in states.iter().flatten() {
            let time = layer.playhead.position(self.course(layer.clip, layer.mode));
            samples.push(layer.clip, time, layer.weight);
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

    #[inline]
    fn course(&self, clip: u32, mode: LoopMode) -> Course {
        Course { length: self.archive.stored_clip(clip).length.units(), mode }
    }
}

impl Driver for Layers<'_> {
    type State = Option<Playing>;

    fn states_per_slot(&self) -> usize {
        self.capacity
    }

    #[inline]
    fn step(&self, slot: usize, states: &mut [Self::State], dt: Time, mut plan: Plan<'_>) {
        for layer in states.iter_mut().map_while(Option::as_mut) {
            let Playing { clip, weight, rate, mode, .. } = *layer;
            let amount = i128::from(dt.units()) * i128::from(rate.0);
            let travel = layer.playhead.advance(amount, Rate::ONE, self.course(clip, mode));
            let first = std::mem::take(&mut layer.starting);
            plan.samples.push(clip, travel.to, weight);
            if needs_span(self.archive, clip) {
                let track = Track::Clip(clip);
                plan.spans.push(Span { slot, track, travel, weight, event_weight: weight, first });
            }
        }
    }
}
