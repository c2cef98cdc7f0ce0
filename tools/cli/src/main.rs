//! The `throng` command.

mod demo;

fn main() {}
