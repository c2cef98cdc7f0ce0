use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use throng_bake::{Baker, DEFAULT_TOLERANCE, GraphSource, RootAxes, RootRotation};

use super::space::{SpaceArgs, positive};
use super::warn;

/// A bake that is over sooner shows no progress bar.
const QUICK: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Args {
    /// glTF or GLB models, and JSON clip documents. The first model gives the rig; the others add
    /// clips, matched by joint name
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The archive to write. An existing file is replaced only if the bake succeeds
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// A state machine in JSON; may be repeated
    #[arg(long = "graph", value_name = "FILE")]
    graphs: Vec<PathBuf>,
    /// How far skin may stray at source keys, in metres; ten times as far between them
    #[arg(long, value_name = "METRES", default_value_t = DEFAULT_TOLERANCE, value_parser = positive)]
    tolerance: f64,
    /// Take this joint's movement out of the poses, as root motion
    #[arg(long, value_name = "JOINT")]
    root_motion: Option<String>,
    /// Take only these parts of it, such as x,z,yaw for a hip [default: all]
    #[arg(long, value_name = "AXES", value_delimiter = ',', requires = "root_motion")]
    root_axes: Vec<Axis>,
    #[command(flatten)]
    space: SpaceArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Axis {
    X,
    Y,
    Z,
    Yaw,
    Rotation,
    Scale,
}

fn root_axes(axes: &[Axis]) -> RootAxes {
    let has = |axis| axes.is_empty() || axes.contains(&axis);
    let rotation = match (has(Axis::Rotation), has(Axis::Yaw)) {
        (true, _) => RootRotation::All,
        (false, true) => RootRotation::Yaw,
        (false, false) => RootRotation::None,
    };
    RootAxes {
        translation: [Axis::X, Axis::Y, Axis::Z].map(has),
        rotation,
        scale: has(Axis::Scale),
    }
}

pub fn execute(args: Args, out: &mut impl Write) -> Result<()> {
    let started = Instant::now();
    let imported = throng_bake::import_with(&args.inputs, args.space.into())?;
    warn(&imported.warnings);
    if let Ok(output) = args.output.canonicalize() {
        let mut sources =
            imported.files.iter().chain(&args.graphs).flat_map(|source| source.canonicalize());
        ensure!(
            sources.all(|source| source != output),
            "{}: the output is also an input",
            args.output.display()
        );
    }
    let model = &imported.model;

    let style = ProgressStyle::with_template("baking {wide_bar} {pos}/{len} clips, {eta} left")?;
    let bar = ProgressBar::new(model.clips.len() as u64).with_style(style);
    let progress = |done: usize| {
        if started.elapsed() > QUICK {
            bar.set_position(done as u64);
        }
    };
    let mut baker = Baker::new(model).tolerance(args.tolerance).on_progress(&progress);
    for graph in &args.graphs {
        baker = baker.graph(GraphSource::read(graph)?);
    }
    if let Some(joint) = args.root_motion {
        baker = baker.root_motion(joint, root_axes(&args.root_axes));
    }
    let baked = baker.bake();
    bar.finish_and_clear();
    let baked = baked.map_err(|error| error.in_file(&args.inputs[0]))?;
    warn(&baked.warnings);

    baked.write(&args.output)?;
    writeln!(
        out,
        "{}: {} joints, {} clips, {} graphs; {} bytes in {:.2} s",
        args.output.display(),
        model.joints.len(),
        model.clips.len(),
        args.graphs.len(),
        baked.bytes.len(),
        started.elapsed().as_secs_f64(),
    )?;
    Ok(())
}
