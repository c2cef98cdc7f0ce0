//! The JSON documents that people write and the bake tool reads.

pub mod ordered;
