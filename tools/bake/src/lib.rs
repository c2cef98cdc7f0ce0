//! Turns source animation into Throng archives.
//!
//! [`import`] reads files into a [`model::Model`], which a program may also build or edit itself.
//! A [`Baker`] compresses its clips and compiles its graphs, and [`Accuracy`] measures the result.

mod accuracy;
mod baker;
mod compress;
mod diagnostic;
mod graph;
mod import;
pub mod model;
mod names;
mod promise;
mod root_motion;
mod skeleton;
mod text;

pub use accuracy::{Accuracy, Sampled, Worst};
pub use baker::{Baked, Baker};
pub use diagnostic::{Diagnostic, Error};
pub use graph::GraphSource;
pub use import::{Imported, import};
pub use promise::DEFAULT_TOLERANCE;
pub use throng_formats::Time;
pub use throng_formats::clips::LoopMode;
pub use throng_formats::skeleton::{RootAxes, RootRotation};
