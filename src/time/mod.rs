//! Exact arithmetic on time: rates, playheads and fades.

mod conversion;
mod fade;
mod playhead;

pub use self::conversion::IntoTime;
pub(crate) use self::conversion::{checked_step, checked_time};
pub(crate) use self::fade::{LEAST_WEIGHT, event_weight, interrupt, progress, share_out};
pub(crate) use self::playhead::{Course, FARTHEST, Leg, Playhead, Rate, Travel, refit, stretch};
