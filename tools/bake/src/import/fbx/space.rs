//! Changing a file's axes and unit to those asked for.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use ufbx::CoordinateAxis;

use crate::Diagnostic;
use crate::import::ImportOptions;
use crate::model::Transform;

/// The conversion of a file's unit and axes. Lengths are converted wherever they occur, so no joint
/// is left scaled by the unit. Axes are converted only at the top of the scene, so the joints below
/// keep their own.
#[derive(Clone, Copy)]
pub(super) struct Space {
    unit: f64,
    turn: DQuat,
    /// The sign of the axes, −1 if left-handed: a mirror is a turn with all three axes negated.
    handedness: f64,
}

impl Space {
    pub(super) fn new(
        settings: &ufbx::SceneSettings,
        options: ImportOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let stated = if options.keep_space { 1.0 } else { settings.unit_meters };
        let unit = options.scale.unwrap_or(stated);
        if !(unit.is_finite() && unit > 0.0) {
            let cause = format!("makes a unit {unit} m long; give a scale");
            return Err(Diagnostic::new("UnitScaleFactor", cause));
        }

        let ufbx::CoordinateAxes { right, up, front } = settings.axes;
        let axes = DMat3::from_cols(direction(right), direction(up), direction(front)).transpose();
        let handedness = axes.determinant();
        let unturned = Self { unit, turn: DQuat::IDENTITY, handedness: 1.0 };
        if options.keep_space {
            return Ok(unturned);
        }
        if up == CoordinateAxis::Unknown {
            let cause = "does not say which way is up, so Y is taken to be";
            warnings.push(Diagnostic::new("GlobalSettings", cause));
            return Ok(unturned);
        }
        if handedness == 0.0 {
            // The other two axes are missing or make no sense, but the figure can still stand up.
            return Ok(Self {
                turn: DQuat::from_rotation_arc(direction(up), DVec3::Y),
                ..unturned
            });
        }
        Ok(Self { unit, turn: DQuat::from_mat3(&(axes * handedness)), handedness })
    }

    /// The transform of a node that has a parent.
    pub(super) fn inner(self, local: Transform) -> Transform {
        Transform { translation: local.translation * self.unit, ..local }
    }

    /// The transform of a node at the top of the scene.
    pub(super) fn outermost(self, local: Transform) -> Transform {
        Transform {
            translation: self.turn * local.translation * (self.unit * self.handedness),
            rotation: self.turn * local.rotation,
            scale: local.scale * self.handedness,
        }
    }

    /// The transform from the file's unit to the new one.
    pub(super) fn lengths(self) -> DAffine3 {
        DAffine3::from_scale(DVec3::splat(self.unit))
    }

    /// An inverse bind matrix, for vertices that are in the new unit and the mesh's own axes.
    pub(super) fn inverse_bind(self, matrix: DAffine3) -> DAffine3 {
        DAffine3 { translation: matrix.translation * self.unit, ..matrix }
    }
}

fn direction(axis: CoordinateAxis) -> DVec3 {
    match axis {
        CoordinateAxis::PositiveX => DVec3::X,
        CoordinateAxis::NegativeX => DVec3::NEG_X,
        CoordinateAxis::PositiveY => DVec3::Y,
        CoordinateAxis::NegativeY => DVec3::NEG_Y,
        CoordinateAxis::PositiveZ => DVec3::Z,
        CoordinateAxis::NegativeZ => DVec3::NEG_Z,
        CoordinateAxis::Unknown => DVec3::ZERO,
    }
}
