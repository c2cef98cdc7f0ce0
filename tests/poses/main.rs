//! Poses, from the source model through the bake to the caller's buffer.

mod agreement;
mod harness;
mod random;
mod reference;
