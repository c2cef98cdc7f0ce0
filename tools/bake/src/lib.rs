//! Turns source animation into Throng archives.

mod diagnostic;
mod import;
pub mod model;
mod text;

pub use diagnostic::{Diagnostic, Error};
pub use import::{Imported, import};
pub use throng_formats::Time;
pub use throng_formats::clips::LoopMode;
pub use throng_formats::skeleton::{RootAxes, RootRotation};
