//! The joints of one pose, as JSON and as a table.

use std::io::{self, Write};

use serde_json::Value;
use throng::{Archive, Matrix3x4};

use super::numbers;
use super::terminal::one_line;

/// Each joint's model-space matrix, by the joint's name.
pub fn as_json(archive: &Archive, matrices: &[Matrix3x4]) -> Value {
    archive.joints().zip(matrices).map(|(joint, matrix)| (joint.name, numbers(matrix))).collect()
}

/// Prints each joint's model-space position under a heading. Every line starts with `indent`.
pub fn print(
    archive: &Archive,
    matrices: &[Matrix3x4],
    indent: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "{indent}{:>10} {:>10} {:>10}  joint, in model space", "x", "y", "z")?;
    for (joint, matrix) in archive.joints().zip(matrices) {
        let [x, y, z] = [matrix[3], matrix[7], matrix[11]];
        writeln!(out, "{indent}{x:>10.5} {y:>10.5} {z:>10.5}  {}", one_line(joint.name))?;
    }
    Ok(())
}
