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
pub mod shader;
pub mod texture;
pub mod trace;
pub mod verify;

mod files;
mod gait;
mod importing;
mod joints;
mod machine;
mod memory;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use throng_cli::terminal::{self, one_line, report};
use throng_cli::values::{self, numbers, shortest};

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
