//! What the `throng` command shares with the editor, and with the benchmarks, tests and examples.
//! It is not a stable interface.

#![doc(hidden)]

pub mod body;
pub mod demo;
pub mod library;
pub mod poser;
pub mod random_input;
pub mod setting;
pub mod standard_crowd;
pub mod terminal;
pub mod timing;
pub mod values;
