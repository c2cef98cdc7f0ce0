//! Exact arithmetic on time: rates, playheads and fades.

mod conversion;
mod fade;
mod keys;
mod playhead;
mod rounding;

pub use self::conversion::IntoTime;
pub(crate) use self::conversion::{checked_step, checked_time};
pub(crate) use self::fade::{
    Envelope, LEAST_WEIGHT, Ramp, Stop, event_weight, interrupt, share_out,
};
pub(crate) use self::keys::{first_key_from, next_key};
pub(crate) use self::playhead::{
    Course, FARTHEST, Leg, Playhead, Progress, Rate, Sweep, refit, rescale,
};
pub(crate) use self::rounding::{floor, nearest, to_f64};
