//! The `throng` command. It exits with 1 for bad input or a failed check, and 2 for wrong usage.

mod commands;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::commands::{
    bake, bench, completions, graph, inspect, preview, run, sample, shader, texture, trace, verify,
};
use throng_cli::terminal::{Terminal, report};

/// Bakes animation into archives, and runs crowds from them.
#[derive(Parser)]
#[command(name = "throng", version, args_override_self = true)]
enum Command {
    /// Compress models and compile graphs into an archive
    Bake(bake::Args),
    /// List, edit and draw the source files of graphs
    #[command(subcommand)]
    Graph(graph::Command),
    /// List what an archive holds
    Inspect(inspect::Args),
    /// Check an archive's checksums and, given its sources, that it is true to them
    Verify(verify::Args),
    /// Print one pose, computed by the crowd kernels
    Sample(sample::Args),
    /// Write the compute shader that poses on the GPU
    Shader(shader::Args),
    /// Write clips as a bone texture, for a GPU that has no compute shaders
    Texture(texture::Args),
    /// Step one instance, and print what happens on each tick
    Trace(trace::Args),
    /// Draw a clip, a cross-fade, a crowd, a trace or a timeline as a PNG
    Preview(Box<preview::Args>),
    /// Run a whole crowd at 60 Hz; with no archive, of the built-in character
    Run(run::Args),
    /// Time the standard crowd
    Bench(bench::Args),
    /// Print a script that completes this command in a shell
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let command = Command::parse();
    commands::profiler::start();

    let out = &mut Terminal(io::stdout().lock());
    let outcome = match command {
        Command::Bake(args) => bake::execute(args, out),
        Command::Graph(command) => graph::execute(command, out),
        Command::Inspect(args) => inspect::execute(args, out),
        Command::Verify(args) => verify::execute(args, out),
        Command::Sample(args) => sample::execute(args, out),
        Command::Shader(args) => shader::execute(args, out),
        Command::Texture(args) => texture::execute(args, out),
        Command::Trace(args) => trace::execute(args, out),
        Command::Preview(args) => preview::execute(&args, out),
        Command::Run(args) => run::execute(args, out),
        Command::Bench(args) => bench::execute(args, out),
        Command::Completions(args) => completions::execute(args, Command::command(), out),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // A reader that has seen enough, such as `head`, is no failure.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    report(&error);
    ExitCode::FAILURE
}
