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
pub mod texture;
pub mod trace;
pub mod verify;

mod machine;
mod poser;
mod space;
mod values;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use throng_bake::Diagnostic;

/// Prints an error, which may be several problems.
pub fn report(error: &anyhow::Error) {
    for line in format!("{error:#}").lines() {
        let _ = writeln!(io::stderr(), "error: {line}");
    }
}

fn warn(warnings: &[Diagnostic]) {
    for warning in warnings {
        let _ = writeln!(io::stderr(), "warning: {warning}");
    }
}

/// Names the archive in an error that arose from looking something up in it.
fn in_file<T, E>(path: &Path, result: Result<T, E>) -> Result<T>
where
    Result<T, E>: Context<T, E>,
{
    result.with_context(|| path.display().to_string())
}

fn same_file(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// The number that an `f32` prints as, so that JSON shows 0.1 and not 0.10000000149011612.
fn shortest(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

fn numbers(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(shortest).collect()
}
