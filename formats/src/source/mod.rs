//! The JSON documents that people write and the bake tool reads.

pub mod clips;
pub mod ordered;
