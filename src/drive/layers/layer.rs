//! What a game says of one layer.

use throng_formats::Time;
use throng_formats::clips::LoopMode;

use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::ids::{ClipId, FilterId};
use crate::plan::MAX_WEIGHT;

/// One clip's part in the pose of an instance of a [layered crowd](crate::Crowd::with_layers).
///
/// Weights are not normalised. What they leave short of one goes to the rest pose. A layer can be
/// [confined](Self::filter) to some joints, or [added](Self::additive) to the others.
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
    /// The tracks that it is confined to. On those, unless it adds, it takes its weight from the
    /// layers before it: at a weight of one it replaces them.
    pub filter: Option<FilterId>,
    /// Whether it adds its difference from its reference pose to the blend of the other layers.
    pub additive: bool,
}

impl Layer {
    /// A clip from its start, at full weight and normal speed.
    pub fn new(clip: ClipId) -> Self {
        Self {
            clip,
            time: Time::ZERO,
            weight: 1.0,
            speed: 1.0,
            loop_mode: None,
            filter: None,
            additive: false,
        }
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

    /// Sets [`filter`](Self::filter).
    pub fn with_filter(self, filter: FilterId) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// Sets [`additive`](Self::additive).
    pub fn additive(self) -> Self {
        Self { additive: true, ..self }
    }

    pub(super) fn check(&self, archive: &Archive) -> Result<()> {
        archive.clip_index(self.clip)?;
        self.filter.map(|filter| archive.filter_index(filter)).transpose()?;
        if !(0.0..=MAX_WEIGHT).contains(&self.weight) {
            return Err(Error::BadValue(format!("a layer's weight cannot be {}", self.weight)));
        }
        if !self.speed.is_finite() {
            return Err(Error::BadValue(format!("a layer's speed cannot be {}", self.speed)));
        }
        Ok(())
    }
}
