//! The flags that say how sources are imported.

use std::path::PathBuf;

use throng_bake::{Error, ImportOptions, Imported};

use super::positive;

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Keep the axes and units of FBX and BVH files
    #[arg(long)]
    keep_space: bool,
    /// The length of one unit of the models, such as 0.01 for centimetres. Beside FBX or BVH, glTF
    /// stays in metres [default: what an FBX file states; otherwise 1]
    #[arg(long, value_name = "METRES", value_parser = positive)]
    scale: Option<f64>,
    /// Stand up BVH files that have Z up
    #[arg(long)]
    z_up: bool,
    /// Have this Godot 4 editor resolve Godot's files: their imports, binary resources and inheritance.
    /// It runs on a copy of the project
    #[arg(long, value_name = "EXE")]
    godot: Option<PathBuf>,
}

impl ImportArgs {
    /// Changes what the flags set, and leaves the rest.
    pub fn over(&self, mut options: ImportOptions) -> ImportOptions {
        options.keep_space |= self.keep_space;
        options.scale = self.scale.or(options.scale);
        options.z_up |= self.z_up;
        options
    }

    pub fn import(&self, paths: &[PathBuf], options: ImportOptions) -> Result<Imported, Error> {
        match &self.godot {
            Some(godot) => throng_bake::import_with_godot(paths, options, godot),
            None => throng_bake::import_with(paths, options),
        }
    }
}
