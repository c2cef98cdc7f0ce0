//! Reading a JSON document, saying where in it something is, and writing one.

mod parse;
mod place;
mod positions;
mod print;
mod rewrite;
mod schema;
mod unique_keys;
mod version;

pub(crate) use parse::parse;
pub use parse::{parse_strictly, parse_value};
pub(crate) use place::Place;
pub use place::pointer_to;
pub(crate) use positions::Positions;
pub(crate) use print::print;
pub use print::written_value;
pub use rewrite::rewrite;
pub use schema::{Form, Schema, TAG};
