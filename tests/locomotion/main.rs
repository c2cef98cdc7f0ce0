//! Feet on the ground: from a raw take to locomotion that does not slide.

mod captures;
mod cases;
mod footprints;
mod gaits;
mod ground;
mod hook;
mod pairs;
mod speed;
#[path = "../common/support.rs"]
mod support;
mod takes;
mod walker;
mod warps;
