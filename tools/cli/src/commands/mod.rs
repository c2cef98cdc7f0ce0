//! One module for each command, and the few things that they share.

pub mod bake;
pub mod bench;
pub mod completions;
pub mod graph;
pub mod inspect;
pub mod preview;
pub mod profiler;
pub mod run;
pub mod sample;
pub mod terminal;
pub mod texture;
pub mod trace;
pub mod verify;

mod files;
mod joints;
mod machine;
mod memory;
mod poser;
mod space;
mod values;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use self::terminal::one_line;

/// Prints an error, which may be several problems.
pub fn report(error: &anyhow::Error) {
    for line in format!("{error:#}").lines() {
        let _ = writeln!(io::stderr(), "error: {}", one_line(line));
    }
}

fn warn(warnings: impl IntoIterator<Item: Display>) {
    for warning in warnings {
        let _ = writeln!(io::stderr(), "warning: {}", one_line(&warning.to_string()));
    }
}

/// Names the archive in an error that arose from looking something up in it.
fn in_file<T, E>(path: &Path, result: Result<T, E>) -> Result<T>
where
    Result<T, E>: Context<T, E>,
{
    result.with_context(|| path.display().to_string())
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("it must be a number above zero")
}

/// The number that an `f32` prints as, so that JSON shows 0.1 and not 0.10000000149011612.
fn shortest(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

fn numbers(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(shortest).collect()
}
