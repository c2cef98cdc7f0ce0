//! Animation graphs: reading them, writing them in code, and compiling them for the runtime.

mod compile;
mod place;
mod positions;
mod report;
mod shape;
mod source;

pub use throng_formats::source::clips::LoopMode;
pub use throng_formats::source::graph::*;

pub(crate) use self::compile::{Assets, compile_all};
pub use self::source::GraphSource;
