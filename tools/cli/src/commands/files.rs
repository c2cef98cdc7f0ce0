//! The files that a command reads and writes for itself, rather than through the libraries.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use throng_bake::FileKind;

/// Decodes a text file as the bake does.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    throng_bake::decode_text(bytes).map_err(|problem| anyhow!(problem.cause))
}

/// Replaces a file of the same kind in one step, or not at all.
pub fn write(kind: FileKind<'_>, path: &Path, bytes: &[u8]) -> Result<()> {
    Ok(throng_bake::write_files(kind, &[(path, bytes)]).map_err(throng_bake::Error::from)?)
}

/// Fails if writing `output` would destroy one of the inputs, or a file of another kind.
pub fn check_output<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    kind: FileKind<'_>,
    output: &Path,
) -> Result<()> {
    let overwrites = inputs.into_iter().any(|input| are_same(input, output));
    ensure!(!overwrites, "{}: the output is also an input", output.display());
    Ok(kind.check_replaceable(output).map_err(throng_bake::Error::from)?)
}

pub fn are_same(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
