//! The player, and the values that clips drive: tracks, binding, blending and time.

mod actions;
mod binding;
mod blending;
mod easing;
mod fades;
mod handlers;
mod pace;
mod queue;
mod random;
mod reset;
mod sprites;
mod support;
mod timelines;
mod tracks;
mod transport;
