//! What the pose pass writes for each instance, and where.

use glam::Mat4;
use throng_formats::skeleton::Matrix3x4;

use super::program::{Program, rows_of};
use crate::simd::Line;
use crate::{Archive, Error, PoseBuffer, Result};

const MATRIX_FLOATS: usize = size_of::<Matrix3x4>() / size_of::<f32>();

/// The list of matrices that [`Crowd::pose`](crate::Crowd::pose) writes for each instance.
///
/// Each is a joint's model-space transform times an inverse bind matrix, as a [`Matrix3x4`]. The
/// palette of the instance in slot `n` starts at float `n * stride`.
#[derive(Clone, Debug)]
pub struct Palette {
    archive: u32,
    program: Program,
    matrices: usize,
    /// The caller's own, whose gaps are left alone.
    stride: Option<usize>,
}

impl Palette {
    /// The skinning matrices of one of the archive's [skins](Archive::skins), in its joint order.
    ///
    /// # Errors
    /// [`Error::NotFound`] if there are not that many skins.
    pub fn skin(archive: &Archive, index: usize) -> Result<Self> {
        let skins = &archive.skeleton().skins;
        let missing = || format!("there is no skin {index}: the archive has {}", skins.len());
        let skin = skins.get(index).ok_or_else(|| Error::NotFound(missing()))?;
        let joints = skin.joints.iter().map(|&joint| joint as usize);
        Ok(Self::of_entries(archive, joints.zip(skin.inverse_binds.iter().copied()).collect()))
    }

    /// The model-space transform of each of the archive's [joints](Archive::joints).
    pub fn model_space(archive: &Archive) -> Self {
        let joints = 0..archive.joints().len();
        Self::of_entries(archive, joints.map(|joint| (joint, rows_of(Mat4::IDENTITY))).collect())
    }

    /// Any joints, by index and in any order, each with its inverse bind matrix. Only they and
    /// their ancestors are placed.
    ///
    /// # Errors
    /// [`Error::NotFound`] if there is no such joint.
    pub fn new(
        archive: &Archive,
        entries: impl IntoIterator<Item = (usize, Mat4)>,
    ) -> Result<Self> {
        let joints = archive.joints().len();
        let entries = entries.into_iter().map(|(joint, inverse_bind)| {
            let missing = || format!("there is no joint {joint}: the archive has {joints}");
            if joint < joints {
                Ok((joint, rows_of(inverse_bind)))
            } else {
                Err(Error::NotFound(missing()))
            }
        });
        Ok(Self::of_entries(archive, entries.collect::<Result<_>>()?))
    }

    /// Spaces instances so many floats apart, and leaves the floats between palettes as they are.
    /// Whole cache lines (multiples of 16) are the fastest to write.
    ///
    /// # Errors
    /// [`Error::BadValue`] if the matrices do not fit.
    pub fn with_stride(self, floats: usize) -> Result<Self> {
        if floats < self.matrix_floats() {
            let cause =
                format!("a stride of {floats} floats cannot hold {} matrices", self.matrices);
            return Err(Error::BadValue(cause));
        }
        Ok(Self { stride: Some(floats), ..self })
    }

    /// The floats from one instance to the next. By default it is the matrices rounded up to whole
    /// cache lines, and the padding is written as zeros.
    pub fn stride(&self) -> usize {
        self.stride.unwrap_or(self.matrix_floats().next_multiple_of(Line::FLOATS))
    }

    /// How many matrices an instance gets.
    pub fn len(&self) -> usize {
        self.matrices
    }

    /// Whether an instance gets no matrices.
    pub fn is_empty(&self) -> bool {
        self.matrices == 0
    }

    /// A zeroed buffer for so many slots, aligned for the fastest writing.
    pub fn buffer(&self, slots: usize) -> PoseBuffer {
        PoseBuffer::zeroed(slots.saturating_mul(self.stride()))
    }

    /// The matrices of one slot, in a buffer that was posed with this palette.
    ///
    /// # Panics
    /// If the buffer ends before they do.
    pub fn matrices<'a>(&self, buffer: &'a [f32], slot: usize) -> &'a [Matrix3x4] {
        buffer[slot * self.stride()..][..self.matrix_floats()].as_chunks().0
    }

    fn of_entries(archive: &Archive, entries: Vec<(usize, Matrix3x4)>) -> Self {
        let program = Program::new(archive.skeleton(), &entries);
        Self { archive: archive.fingerprint(), program, matrices: entries.len(), stride: None }
    }

    fn matrix_floats(&self) -> usize {
        self.matrices * MATRIX_FLOATS
    }

    pub(super) fn program(&self) -> &Program {
        &self.program
    }

    /// The floats of an instance that a pose overwrites.
    pub(crate) fn written_floats(&self) -> usize {
        if self.stride.is_some() { self.matrix_floats() } else { self.stride() }
    }

    pub(crate) fn is_for(&self, archive: &Archive) -> bool {
        self.archive == archive.fingerprint()
    }
}
