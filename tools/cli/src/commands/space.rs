//! The flags that choose the axes and units of imported files.

use throng_bake::ImportOptions;

use super::positive;

#[derive(Clone, Copy, clap::Args)]
pub struct SpaceArgs {
    /// Keep the axes and units of FBX and BVH files. glTF is in metres with Y up, and is never
    /// changed
    #[arg(long)]
    keep_space: bool,
    /// The length of one unit of an FBX or BVH file, such as 0.01 for centimetres [default: what an
    /// FBX file states; 1 for BVH]
    #[arg(long, value_name = "METRES", value_parser = positive)]
    scale: Option<f64>,
}

impl From<SpaceArgs> for ImportOptions {
    fn from(SpaceArgs { keep_space, scale }: SpaceArgs) -> Self {
        let mut options = Self::new();
        (options.keep_space, options.scale) = (keep_space, scale);
        options
    }
}
