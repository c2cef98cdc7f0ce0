//! What the editor shares with the bake, so that it reads, checks and writes files in the same way.
//! It is not a stable interface.

pub use crate::compress::ClipCache;
pub use crate::import::{Format, Sources, beside, parse_clips};
pub use crate::json::{
    Form, Schema, TAG, parse_strictly, parse_value, pointer_to, rewrite, written_value,
};
