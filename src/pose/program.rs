//! Orders the work of a palette: which joints to evaluate, and when each matrix can be written.
//!
//! Only the palette's joints and their ancestors are evaluated, each as late as possible, so that
//! writing overlaps with arithmetic. A joint's matrix lives in a *register* that is reused once
//! its children are done; a humanoid needs about five, which keeps them in the nearest cache.

use glam::{DAffine3, DMat3, DMat4, DQuat, Mat4};
use throng_formats::skeleton::{Joint, JointChannels, Matrix3x4};

use super::rigid::Rigid;

/// The register that holds the identity, as the parent of the roots.
pub(super) const ORIGIN: usize = 0;

/// The instructions that turn blended channels into one palette.
#[derive(Clone, Debug)]
pub(super) struct HierarchyProgram {
    pub(super) instructions: Instructions,
    pub(super) registers: usize,
}

/// Instructions, in the cheapest kind of transform that holds every joint and inverse bind.
#[derive(Clone, Debug)]
pub(super) enum Instructions {
    Rigid(Vec<Instruction<Rigid>>),
    Affine(Vec<Instruction<Matrix3x4>>),
}

#[derive(Clone, Debug)]
pub(super) struct Instruction<T> {
    pub(super) parent: u32,
    pub(super) into: u32,
    /// If there is one, register `into` is set to register `parent` times this.
    pub(super) local: Option<LocalTransform<T>>,
    /// If there is one, the palette's next matrix is then register `into` times this.
    pub(super) inverse_bind: Option<InverseBind<T>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum InverseBind<T> {
    /// The usual kind: the skin was bound in the rest pose, where the joint has the model's axes.
    Translation([f32; 3]),
    Any(T),
}

impl InverseBind<Matrix3x4> {
    /// Exporters leave this much between an inverse bind and the rest pose that it was taken from.
    const ROUNDING: f64 = 1e-5;

    /// Converts an inverse bind matrix from the source's axes to the joint's stored ones.
    fn new(joint: &Joint, matrix: &Matrix3x4) -> Self {
        let stored =
            DAffine3::from_quat(DQuat::from_array(joint.turn).conjugate()) * affine_of(matrix);
        if stored.matrix3.abs_diff_eq(DMat3::IDENTITY, Self::ROUNDING) {
            // This keeps the joint's own position exact.
            Self::Translation((stored.matrix3.inverse() * stored.translation).as_vec3().into())
        } else {
            Self::Any(rows_of(DMat4::from(stored).as_mat4()))
        }
    }
}

/// An inverse bind matrix as a program applies it, in the joint's stored axes.
pub(crate) fn stored_inverse_bind(joint: &Joint, matrix: &Matrix3x4) -> Matrix3x4 {
    match InverseBind::new(joint, matrix) {
        InverseBind::Translation(by) => rows_of(Mat4::from_translation(by.into())),
        InverseBind::Any(stored) => stored,
    }
}

/// A transform relative to the parent.
#[derive(Clone, Debug)]
pub(super) enum LocalTransform<T> {
    /// The same in every clip.
    Fixed(T),
    /// Blended where it has channels, and at rest elsewhere.
    Animated(AnimatedJoint),
}

/// A joint's channels, and its rest transform.
#[derive(Clone, Debug)]
pub(super) struct AnimatedJoint {
    pub(super) channels: JointChannels,
    pub(super) translation: [f32; 3],
    pub(super) rotation: [f32; 4],
    /// `None` if it is one, and no clip changes it.
    pub(super) scale: Option<[f32; 3]>,
}

pub(crate) fn rows_of(matrix: Mat4) -> Matrix3x4 {
    let rows = matrix.transpose().to_cols_array();
    std::array::from_fn(|index| rows[index])
}

/// What lies between a joint's parent, in the source's axes, and the joint's stored local transform.
pub(super) fn lead_in(joints: &[Joint], joint: usize) -> DAffine3 {
    let Joint { parent, offset, .. } = &joints[joint];
    let turn =
        parent.map_or(DQuat::IDENTITY, |parent| DQuat::from_array(joints[parent as usize].turn));
    DAffine3::from_quat(turn) * offset.as_ref().map_or(DAffine3::IDENTITY, affine_of)
}

/// A joint, then its parent, and so on.
pub(crate) fn lineage(joints: &[Joint], joint: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(joint), |&joint| Some(joints[joint].parent? as usize))
}

pub(super) fn affine_of(matrix: &Matrix3x4) -> DAffine3 {
    let rows = std::array::from_fn(|index| {
        matrix.get(index).map_or(f64::from(index == 15), |&number| number.into())
    });
    DAffine3::from_mat4(DMat4::from_cols_array(&rows).transpose())
}

impl HierarchyProgram {
    /// Compiles a palette whose `entries` are each an index into `joints` and an inverse bind.
    pub(super) fn new(joints: &[Joint], entries: &[(usize, Matrix3x4)]) -> Self {
        let mut builder = Builder::new(joints, entries);
        for &(joint, inverse_bind) in entries {
            let from = builder.evaluate_with_ancestors(joint);
            let inverse_bind = Some(InverseBind::new(&joints[joint], &inverse_bind));
            match builder
                .instructions
                .last_mut()
                .filter(|last| last.into == from && last.inverse_bind.is_none())
            {
                Some(last) => last.inverse_bind = inverse_bind,
                None => builder.instructions.push(Instruction {
                    parent: from,
                    into: from,
                    local: None,
                    inverse_bind,
                }),
            }
            builder.release(joint);
        }
        let rigid = builder
            .instructions
            .iter()
            .map(Instruction::as_rigid)
            .collect::<Option<_>>()
            .filter(|_| is_rigid(joints));
        Self {
            instructions: rigid
                .map_or(Instructions::Affine(builder.instructions), Instructions::Rigid),
            registers: builder.register_count,
        }
    }
}

impl Instruction<Matrix3x4> {
    fn as_rigid(&self) -> Option<Instruction<Rigid>> {
        let local = match &self.local {
            None => None,
            Some(local) => Some(local.as_rigid()?),
        };
        let inverse_bind = match &self.inverse_bind {
            None => None,
            Some(InverseBind::Translation(by)) => Some(InverseBind::Translation(*by)),
            Some(InverseBind::Any(matrix)) => {
                Some(InverseBind::Any(Rigid::of_inverse_bind(matrix)?))
            }
        };
        Some(Instruction { parent: self.parent, into: self.into, local, inverse_bind })
    }
}

impl LocalTransform<Matrix3x4> {
    fn as_rigid(&self) -> Option<LocalTransform<Rigid>> {
        match self {
            Self::Fixed(matrix) => Rigid::of_local(matrix).map(LocalTransform::Fixed),
            Self::Animated(joint) => {
                joint.scale.is_none().then(|| LocalTransform::Animated(joint.clone()))
            }
        }
    }
}

/// Whether rotations and translations can hold every joint. It looks at the whole skeleton, so that
/// a joint has the same bits in any palette.
fn is_rigid(joints: &[Joint]) -> bool {
    let mut depths: Vec<usize> = Vec::with_capacity(joints.len());
    joints.iter().all(|joint| {
        let depth = 1 + joint.parent.map_or(0, |parent| depths[parent as usize]);
        depths.push(depth);
        depth <= Rigid::MAX_DEPTH && locals_of(joint).all(|local| local.as_rigid().is_some())
    })
}

struct Builder<'a> {
    joints: &'a [Joint],
    instructions: Vec<Instruction<Matrix3x4>>,
    register_count: usize,
    /// For each joint, how many children and palette entries have yet to read it.
    readers: Vec<u32>,
    registers: Vec<Option<u32>>,
    free: Vec<u32>,
}

impl<'a> Builder<'a> {
    fn new(joints: &'a [Joint], entries: &[(usize, Matrix3x4)]) -> Self {
        let mut readers = vec![0; joints.len()];
        entries.iter().for_each(|&(joint, _)| readers[joint] += 1);
        for (index, joint) in joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                readers[parent as usize] += u32::from(readers[index] > 0);
            }
        }

        Self {
            joints,
            instructions: Vec::new(),
            register_count: ORIGIN + 1,
            readers,
            registers: vec![None; joints.len()],
            free: Vec::new(),
        }
    }

    fn parent(&self, joint: usize) -> Option<usize> {
        self.joints[joint].parent.map(|parent| parent as usize)
    }

    fn register(&self, joint: Option<usize>) -> u32 {
        joint.and_then(|joint| self.registers[joint]).unwrap_or(ORIGIN as u32)
    }

    /// Evaluates a joint and any ancestors that have not been. Returns the joint's register.
    fn evaluate_with_ancestors(&mut self, joint: usize) -> u32 {
        let missing: Vec<_> = lineage(self.joints, joint)
            .take_while(|&joint| self.registers[joint].is_none())
            .collect();
        missing.into_iter().rev().for_each(|joint| self.evaluate(joint));
        self.register(Some(joint))
    }

    fn evaluate(&mut self, index: usize) {
        let mut parent = self.register(self.parent(index));
        if let Some(parent) = self.parent(index) {
            self.release(parent);
        }
        let into = self.free.pop().unwrap_or_else(|| {
            self.register_count += 1;
            self.register_count as u32 - 1
        });
        self.registers[index] = Some(into);

        let joint = &self.joints[index];
        for local in locals_of(joint) {
            self.instructions.push(Instruction {
                parent,
                into,
                local: Some(local),
                inverse_bind: None,
            });
            parent = into;
        }
    }

    fn release(&mut self, joint: usize) {
        self.readers[joint] -= 1;
        if self.readers[joint] == 0 {
            self.free.extend(self.registers[joint]);
        }
    }
}

/// The transforms from a joint's parent to the joint: any fixed offset, and then its own.
fn locals_of(joint: &Joint) -> impl Iterator<Item = LocalTransform<Matrix3x4>> {
    joint.offset.map(LocalTransform::Fixed).into_iter().chain([local_of(joint)])
}

fn local_of(joint: &Joint) -> LocalTransform<Matrix3x4> {
    let Joint { channels, translation, rotation, scale, .. } = *joint;
    if channels == JointChannels::default() {
        // In f64, which glam works out alike on every processor.
        let rest = DMat4::from_scale_rotation_translation(
            scale.map(f64::from).into(),
            DQuat::from_array(rotation.map(f64::from)).normalize(),
            translation.map(f64::from).into(),
        );
        return LocalTransform::Fixed(rows_of(rest.as_mat4()));
    }
    let scale = (channels.scale.is_some() || scale != [1.0; 3]).then_some(scale);

    LocalTransform::Animated(AnimatedJoint { channels, translation, rotation, scale })
}
