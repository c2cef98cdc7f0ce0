//! A node's local transform, which glTF gives either in parts or as a matrix.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::schema::Node;
use crate::Diagnostic;
use crate::model::Transform;

/// The relative error put down to rounding. Exporters print as few as five digits.
const ROUNDING: f64 = 1e-4;

pub(super) enum Local {
    Parts(Transform),
    Matrix(DAffine3),
}

impl Local {
    pub(super) fn of_node(node: &Node, index: usize) -> Result<Self, Diagnostic> {
        let fault = |key, cause| Diagnostic::new(format_args!("nodes[{index}].{key}"), cause);
        // Exporters that write every default put an identity matrix beside the real parts.
        if let Some(matrix) = node.matrix.filter(|&m| m != DMat4::IDENTITY.to_cols_array()) {
            return affine(&matrix).map(Self::Matrix).ok_or_else(|| fault("matrix", NOT_AFFINE));
        }
        let rotation = node.rotation.map_or(Some(DQuat::IDENTITY), unit_quaternion);
        Ok(Self::Parts(Transform {
            translation: node.translation.map_or(DVec3::ZERO, DVec3::from),
            rotation: rotation.ok_or_else(|| fault("rotation", NO_ROTATION))?,
            scale: node.scale.map_or(DVec3::ONE, DVec3::from),
        }))
    }

    pub(super) fn to_affine(&self) -> DAffine3 {
        match *self {
            Self::Parts(parts) => parts.to_affine(),
            Self::Matrix(matrix) => matrix,
        }
    }

    /// The transform in parts, unless it shears or flattens. A mirror is a negative scale.
    pub(super) fn to_parts(&self) -> Option<Transform> {
        let matrix = match *self {
            Self::Parts(parts) => return Some(parts),
            Self::Matrix(matrix) => matrix,
        };
        let axes = matrix.matrix3;
        let mut scale = DVec3::from([0, 1, 2].map(|axis| axes.col(axis).length()));
        scale.x = scale.x.copysign(axes.determinant());
        let [x, y, z] = [0, 1, 2].map(|axis| axes.col(axis) / scale[axis]);
        let square = [x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() <= ROUNDING);
        (square && scale.is_finite()).then(|| Transform {
            translation: matrix.translation,
            rotation: DQuat::from_rotation_axes(x, y, z).normalize(),
            scale,
        })
    }
}

pub(super) const NOT_AFFINE: &str = "is not affine: its last row must be 0, 0, 0, 1";
pub(super) const NO_ROTATION: &str = "is a quaternion that cannot be normalised";

/// A matrix given column by column, unless it projects.
pub(super) fn affine(columns: &[f64; 16]) -> Option<DAffine3> {
    let matrix = DMat4::from_cols_array(columns);
    matrix.row(3).abs_diff_eq(DVec4::W, ROUNDING).then(|| DAffine3::from_mat4(matrix))
}

pub(super) fn unit_quaternion(xyzw: [f64; 4]) -> Option<DQuat> {
    DVec4::from(xyzw).try_normalize().map(DQuat::from_vec4)
}
