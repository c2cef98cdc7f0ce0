use std::io::Write;

use anyhow::Result;
use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load it
    shell: Shell,
}

pub fn execute(args: Args, mut throng: clap::Command, out: &mut impl Write) -> Result<()> {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut throng, "throng", &mut script);
    Ok(out.write_all(&script)?)
}
