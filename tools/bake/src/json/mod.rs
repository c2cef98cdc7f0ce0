//! Saying where in a JSON document something is.

mod place;
mod positions;

pub(crate) use place::Place;
pub(crate) use positions::Positions;
