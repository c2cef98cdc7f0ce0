//! Hiding a change of pose by inertialization, in any kind of crowd.

use throng_formats::Time;

use super::Crowd;
use crate::error::{Error, Result};
use crate::ids::Instance;
use crate::time::{IntoTime, checked_time};

const LONGEST: Time = Time::from_secs(24 * 60 * 60);

/// Only the instances that are being posed pay for inertialization, from pools that allocate when
/// more is needed at once than ever before.
impl Crowd {
    /// Has the crowd remember how the instances that it poses are moving, which
    /// [`inertialize`](Self::inertialize) needs. Its [`bounds`](Self::bounds) grow to allow for
    /// that. A graph with an inertial transition turns it on too.
    pub fn enable_inertialization(&mut self) {
        self.view.enable_inertia(&self.sim);
    }

    /// Hides any jump in an instance's pose, from when it was last posed to the end of the next
    /// step. The pose carries on as it was moving, and settles into the new one over `duration` of
    /// the instance's own time, counted from that last pose. Call it
    /// just before or just after making the change.
    ///
    /// States, values, events and root motion are those of the cut. An instance that has not been
    /// posed in the last half second has nothing to carry on from, and is left alone.
    ///
    /// ```
    /// use throng::{Crowd, Palette, Time};
    ///
    /// # let archive = throng::Archive::open("tests/released/1/archive.throng")?;
    /// let mut crowd = Crowd::with_player(&archive);
    /// crowd.enable_inertialization();
    /// let (hero, palette) = (crowd.spawn(), Palette::model_space(&archive));
    /// crowd.play(hero, archive.clip("walk")?)?;
    /// crowd.advance(Time::TICK)?;
    /// crowd.pose(&palette, &mut palette.buffer(1))?;
    ///
    /// crowd.play(hero, archive.clip("roll")?)?;
    /// crowd.inertialize(hero, 0.2)?;
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::StaleInstance`], [`Error::BadValue`] if `duration` is negative, not finite or over a
    /// day, or [`Error::Mismatch`] unless inertialization is
    /// [enabled](Self::enable_inertialization).
    #[doc(alias = "inertial_blend")]
    pub fn inertialize(&mut self, instance: Instance, duration: impl IntoTime) -> Result<()> {
        let (slot, duration) = (self.sim.slots.find(instance)?, checked_time(duration)?);
        if !(Time::ZERO..=LONGEST).contains(&duration) {
            return Err(Error::BadValue(format!("inertialization cannot last {duration:?}")));
        }
        self.view.inertialize(&self.sim, slot, duration)
    }

    /// Makes room for so many of the instances that there now are to be posed and to settle at once,
    /// so that inertialization never allocates. That is a few kilobytes for each. It does nothing
    /// unless inertialization is [enabled](Self::enable_inertialization), and a
    /// [`reload`](Self::reload) gives the room back.
    pub fn reserve_inertialization(&mut self, instances: usize) {
        self.view.reserve_inertia(&self.sim, instances);
    }
}
