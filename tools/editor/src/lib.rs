//! Throng's editor. The library is there for the command, its tests and its benchmark, and is not a
//! stable interface.
//!
//! The editor holds no evaluator and no validator of its own. A [`Project`] keeps the JSON files,
//! `bake` checks and compresses them after each edit, and a [`Stage`] plays the result on the real
//! runtime. `graph` and `clips` say what each edit does to the JSON, `viewport` draws in 3D, and `ui`
//! has the panels. A [`Session`] ties them together.

mod bake;
mod clips;
mod graph;
mod json;
mod project;
mod screenshot;
mod session;
mod stage;
mod ui;
mod viewport;

pub use self::project::Project;
pub use self::screenshot::screenshot;
pub use self::session::Session;
pub use self::stage::{Command, Moment, Options, Setting, Stage};
pub use self::ui::{App, WINDOW_SIZE};
