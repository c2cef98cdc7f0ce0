//! The JSON documents that people write and the bake tool reads.

pub mod clips;
pub mod ease;
pub mod manifest;
pub mod ordered;
