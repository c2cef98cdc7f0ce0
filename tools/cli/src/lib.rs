//! What the `throng` command shares with the project's benchmarks, tests and examples.
//! It is not a stable interface.

#![doc(hidden)]

pub mod demo;
pub mod library;
pub mod random_input;
pub mod standard_crowd;
pub mod timing;
