//! Montages: clips that a game plays over whatever else an instance is doing.

mod saving;
mod stack;

use throng_formats::limits::MAX_FADE;
use throng_formats::{Time, graphs};

pub(crate) use self::stack::{MAX_MONTAGES, MontageStack};
use super::graph::Graph;
use crate::archive::Archive;
use crate::error::{Error, Result, find};
use crate::ids::{ClipId, FilterId};

/// A request to [play a clip](crate::Crowd::play_montage) over whatever drives an instance,
/// which runs on beneath it.
/// A plain [`ClipId`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Montage {
    /// The clip.
    pub clip: ClipId,
    /// The time that it takes to come in, and that an earlier montage takes to go.
    pub blend_in: Time,
    /// The time that it takes to go, which is over when the clip is.
    pub blend_out: Time,
    /// Its rate, to six decimal places. A negative one plays it backwards from its end.
    pub speed: f32,
    /// Whether it repeats until it is stopped.
    pub looping: bool,
    /// Whether it adds to the pose, rather than replacing it.
    pub additive: bool,
    /// What it is confined to.
    pub filter: Option<FilterId>,
}

impl Montage {
    /// A clip played once over everything, at normal speed, blending in and out over 0.2 s.
    pub fn new(clip: ClipId) -> Self {
        let blend = Time::from_millis(200);
        Self {
            clip,
            blend_in: blend,
            blend_out: blend,
            speed: 1.0,
            looping: false,
            additive: false,
            filter: None,
        }
    }

    /// Sets [`blend_in`](Self::blend_in).
    pub fn with_blend_in(self, blend_in: Time) -> Self {
        Self { blend_in, ..self }
    }

    /// Sets [`blend_out`](Self::blend_out).
    pub fn with_blend_out(self, blend_out: Time) -> Self {
        Self { blend_out, ..self }
    }

    /// Sets [`speed`](Self::speed).
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets [`looping`](Self::looping).
    pub fn looping(self) -> Self {
        Self { looping: true, ..self }
    }

    /// Sets [`additive`](Self::additive).
    pub fn additive(self) -> Self {
        Self { additive: true, ..self }
    }

    /// Sets [`filter`](Self::filter).
    pub fn with_filter(self, filter: FilterId) -> Self {
        Self { filter: Some(filter), ..self }
    }

    pub(crate) fn check(&self, archive: &Archive) -> Result<()> {
        archive.clip_index(self.clip)?;
        self.filter.map(|filter| archive.filter_index(filter)).transpose()?;
        if !self.speed.is_finite() {
            return Err(Error::BadValue(format!("a montage's speed cannot be {}", self.speed)));
        }
        [self.blend_in, self.blend_out].into_iter().try_for_each(Self::check_blend)
    }

    pub(crate) fn check_blend(time: Time) -> Result<()> {
        if (Time::ZERO..=MAX_FADE).contains(&time) {
            return Ok(());
        }
        Err(Error::BadValue(format!("a montage blends over 0s to {MAX_FADE:?}, not {time:?}")))
    }
}

impl From<ClipId> for Montage {
    fn from(clip: ClipId) -> Self {
        Self::new(clip)
    }
}

impl Graph {
    /// The montages that it declares, with their ids.
    pub fn montages(&self) -> impl ExactSizeIterator<Item = (&str, Montage)> + Clone {
        self.stored().montages.iter().map(|stored| (stored.id.as_str(), self.describe(stored)))
    }

    /// Finds a montage that it declares.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest id.
    pub fn montage(&self, id: &str) -> Result<Montage> {
        let found = find("montage", id, self.montages().map(|(id, _)| id))?;
        Ok(self.describe(&self.stored().montages[found]))
    }

    fn describe(&self, stored: &graphs::Montage) -> Montage {
        let graphs::Montage { clip, blend_in, blend_out, speed, looping, additive, filter, .. } =
            *stored;
        let filter = filter.map(|index| FilterId { archive: self.archive().fingerprint(), index });
        Montage {
            clip: self.archive().clip_id(clip),
            blend_in,
            blend_out,
            speed,
            looping,
            additive,
            filter,
        }
    }
}
