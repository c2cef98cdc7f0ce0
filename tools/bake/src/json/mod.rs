//! Reading a JSON document, saying where in it something is, and writing one.

mod parse;
mod place;
mod positions;
mod print;
mod unique_keys;
mod version;

pub(crate) use parse::{parse, parse_strictly, parse_value};
pub(crate) use place::Place;
pub(crate) use positions::Positions;
pub(crate) use print::print;
