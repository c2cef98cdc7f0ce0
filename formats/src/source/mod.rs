//! The JSON documents that people write and the bake tool reads.

pub mod ease;
pub mod ordered;
