//! What a step decided. Drivers write the plan; all else reads it, and knows nothing of drivers.
//!
//! - **Samples** say what shows: a clip, a time and a [`Contribution`]. Poses, sockets, records and
//!   values read them from a [`Listing`].
//! - **Intervals** say what ground a playhead covered. Events and root motion read them.
//! - **Notes** are what the step leaves for the calling thread, such as changes of state.
//!
//! # The blend rule
//!
//! On each track, a sample's weight is its own times its mask's factor for that track. The samples
//! that blend are summed by those weights, and what the weights leave short of one goes to the rest
//! pose. Each additive sample then adds so much of its difference from its reference, in order.

mod contribution;
mod intervals;
mod listing;
mod masks;
mod muted;
mod notes;
mod writer;

pub(crate) use self::contribution::{Contribution, Layering, MAX_WEIGHT, Origin, Uncovered};
pub use self::intervals::SeekMode;
pub(crate) use self::intervals::{Interval, Motion, Slide};
pub(crate) use self::listing::{Appender, Listing, ListingSize, Sample, SampleList, SampleSource};
pub(crate) use self::masks::{Mask, Masks};
pub(crate) use self::muted::Muted;
pub use self::notes::{ChangeCause, StateChange};
pub(crate) use self::notes::{Ending, Notes, TransitionRecord};
pub(crate) use self::writer::{BatchWriter, Outcome, PlanWriter, Steps};
