//! The flags that choose the axes and units of imported files.

use throng_bake::ImportOptions;

use super::positive;

#[derive(Clone, Copy, clap::Args)]
pub struct SpaceArgs {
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
}

impl SpaceArgs {
    /// Changes what the flags set, and leaves the rest.
    pub fn over(self, mut options: ImportOptions) -> ImportOptions {
        options.keep_space |= self.keep_space;
        options.scale = self.scale.or(options.scale);
        options.z_up |= self.z_up;
        options
    }
}
