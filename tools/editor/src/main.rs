//! The `throng-editor` command. It exits with 1 for bad input, and 2 for wrong usage.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Parser;
use throng_editor::{App, Project, WINDOW_SIZE, screenshot};

/// Edits Throng's graphs and timelines on a live character, and rewinds its crowd.
#[derive(Parser)]
#[command(version)]
struct Flags {
    /// A manifest, a model, a graph or a clip document [default: the built-in character]
    file: Option<PathBuf>,
    /// Draws the window to a PNG file and exits, which needs no display
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    /// Starts with a crowd of so many, and not with one character
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    crowd: Option<u32>,
}

fn main() -> ExitCode {
    match run(Flags::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            throng_cli::terminal::report(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(flags: Flags) -> Result<()> {
    let project = open(flags.file.as_deref())?;
    let count = flags.crowd.unwrap_or(1) as usize;
    if let Some(out) = &flags.screenshot {
        return screenshot(project, count, out);
    }
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("throng-editor")
        .with_inner_size(WINDOW_SIZE)
        .with_min_inner_size([960.0, 600.0]);
    let recovery =
        dirs::state_dir().or_else(dirs::data_local_dir).map(|it| it.join("throng-editor"));
    let create: eframe::AppCreator<'_> =
        Box::new(|context| Ok(Box::new(App::new(context, project, recovery).with_crowd(count))));
    eframe::run_native("Throng", eframe::NativeOptions { viewport, ..Default::default() }, create)
        .map_err(|cause| anyhow!("the window cannot be opened: {cause}"))
}

fn open(file: Option<&Path>) -> Result<Project> {
    file.map_or(Ok(Project::built_in()), Project::open).map_err(anyhow::Error::msg)
}
