//! Levels of detail. All of this is downstream of the plan, so none of it can change a state, an
//! event or root motion.

mod overlay;
mod record;
mod sharing;

pub(crate) use self::overlay::OverlayMasks;
pub(crate) use self::record::shown_weight;
pub use self::record::{Record, RecordedClip, ShownClip};
pub use self::sharing::Sharing;
pub(crate) use self::sharing::Signature;
