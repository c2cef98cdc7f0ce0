//! Poses, from the source model through the bake to the caller's buffer.

mod adjusting;
mod agreement;
mod awkward;
mod baking;
mod bounds;
mod cache;
mod damage;
mod excerpts;
mod gpu;
mod harness;
mod isolation;
mod legs;
mod limb;
mod memory;
mod output;
mod palettes;
mod playback;
mod precision;
mod random;
mod reference;
mod refusals;
#[path = "../common/scribble.rs"]
mod scribble;
mod selection;
mod timelines;
