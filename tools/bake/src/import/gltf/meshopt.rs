//! Buffer views that are compressed with `EXT_meshopt_compression` or `KHR_meshopt_compression`.
//! The second only adds a version of the attribute codec and a filter, so one decoder serves both.

use meshoptimizer_rs::{Error, Workspace, codec};
use serde::Deserialize;

use super::schema::{Slice, Whole};

/// Where a view's compressed bytes are, and how to expand them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compressed {
    #[serde(flatten)]
    pub slice: Slice,
    byte_stride: Whole,
    count: Whole,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Compressed {
    pub(super) fn expanded_size(&self) -> usize {
        self.count.0.saturating_mul(self.byte_stride.0)
    }

    pub(super) fn expand(&self, source: &[u8]) -> Result<Vec<u8>, Error> {
        let (count, stride) = (self.count.0, self.byte_stride.0);
        let workspace = &mut Workspace::default();
        let decode = match self.mode {
            Mode::Attributes => codec::decode_vertex_buffer,
            Mode::Triangles => codec::decode_index_buffer,
            Mode::Indices => codec::decode_index_sequence,
        };
        let mut bytes = decode(count, stride, source, workspace)?;
        let filter = match self.filter {
            Filter::None => return Ok(bytes),
            Filter::Octahedral => codec::decode_filter_oct,
            Filter::Quaternion => codec::decode_filter_quat,
            Filter::Exponential => codec::decode_filter_exp,
            Filter::Color => codec::decode_filter_color,
        };
        filter(&mut bytes, count, stride, workspace)?;
        Ok(bytes)
    }
}
