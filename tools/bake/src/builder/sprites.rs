use super::{Keys, time};
use crate::Time;
use crate::model::Frame;

/// Frames of a sprite that show one after another, each given by its index or its name.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sprites(Vec<(Frame, f64)>);

impl Sprites {
    /// Frames that all show for the same number of seconds.
    pub fn even(frames: impl IntoIterator<Item = impl Into<Frame>>, interval: f64) -> Self {
        Self::timed(frames.into_iter().map(|frame| (frame, interval)))
    }

    /// Frames that each show for their own number of seconds.
    pub fn timed(frames: impl IntoIterator<Item = (impl Into<Frame>, f64)>) -> Self {
        Self(frames.into_iter().map(|(frame, seconds)| (frame.into(), seconds)).collect())
    }

    /// A key for each frame, and the time at which the last is over.
    pub(super) fn into_keys(self) -> Result<(Keys, Time), String> {
        if self.0.is_empty() {
            return Err("a sprite sequence needs a frame".into());
        }
        let mut end = Time::ZERO;
        let mut keys = Vec::new();
        for (frame, seconds) in self.0 {
            let interval = time(seconds)?;
            if interval <= Time::ZERO {
                return Err(format!("a frame cannot show for {seconds:?} seconds"));
            }
            keys.push((end.as_secs_f64(), frame));
            end += interval;
        }
        Ok((Keys::frames(keys), end))
    }
}
