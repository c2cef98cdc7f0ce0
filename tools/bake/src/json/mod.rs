//! Saying where in a JSON document something is, and writing one.

mod place;
mod positions;
mod print;

pub(crate) use place::Place;
pub(crate) use positions::Positions;
pub(crate) use print::print;
