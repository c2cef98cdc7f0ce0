//! Orders the work of a palette: which joints to place, and when each matrix can be written.
//!
//! Only the palette's joints and their ancestors are placed, each as late as possible, so that
//! writing overlaps with arithmetic. A joint's matrix lives in a *register* that is reused once
//! its children are placed; a humanoid needs about five, which keeps them in the nearest cache.

use glam::{DMat4, DQuat, Mat4};
use throng_formats::skeleton::{Joint, JointChannels, Matrix3x4, Skeleton};

/// The register that holds the identity, as the parent of the roots.
pub(super) const ORIGIN: usize = 0;

#[derive(Clone, Debug)]
pub(super) struct Program {
    pub(super) steps: Vec<Step>,
    pub(super) registers: usize,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    /// Sets register `into` to register `parent` times a local transform.
    Place { parent: u32, into: u32, local: Local },
    /// Writes the palette's next matrix: register `from` times an inverse bind.
    Write { from: u32, inverse_bind: Matrix3x4 },
}

#[derive(Clone, Debug)]
pub(super) enum Local {
    /// The same in every clip.
    Still(Matrix3x4),
    /// Blended where it has channels, and at rest elsewhere.
    Moving(Moving),
}

#[derive(Clone, Debug)]
pub(super) struct Moving {
    pub(super) channels: JointChannels,
    pub(super) translation: [f32; 3],
    /// Of length √2, as blended rotations are.
    pub(super) rotation: [f32; 4],
    /// `None` if it is one, and no clip changes it.
    pub(super) scale: Option<[f32; 3]>,
}

pub(super) fn rows_of(matrix: Mat4) -> Matrix3x4 {
    let rows = matrix.transpose().to_cols_array();
    std::array::from_fn(|index| rows[index])
}

impl Program {
    /// Every joint of `entries` is in the skeleton.
    pub(super) fn new(skeleton: &Skeleton, entries: &[(usize, Matrix3x4)]) -> Self {
        let mut builder = Builder::new(&skeleton.joints, entries);
        for &(joint, inverse_bind) in entries {
            let from = builder.place_with_ancestors(joint);
            builder.program.steps.push(Step::Write { from, inverse_bind });
            builder.release(joint);
        }
        builder.program
    }
}

struct Builder<'a> {
    joints: &'a [Joint],
    program: Program,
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
        let program = Program { steps: Vec::new(), registers: ORIGIN + 1 };
        Self { joints, program, readers, registers: vec![None; joints.len()], free: Vec::new() }
    }

    fn parent(&self, joint: usize) -> Option<usize> {
        self.joints[joint].parent.map(|parent| parent as usize)
    }

    fn register(&self, joint: Option<usize>) -> u32 {
        joint.and_then(|joint| self.registers[joint]).unwrap_or(ORIGIN as u32)
    }

    /// Returns the joint's register.
    fn place_with_ancestors(&mut self, joint: usize) -> u32 {
        let lineage = std::iter::successors(Some(joint), |&joint| self.parent(joint));
        let unplaced: Vec<_> =
            lineage.take_while(|&joint| self.registers[joint].is_none()).collect();
        unplaced.into_iter().rev().for_each(|joint| self.place(joint));
        self.register(Some(joint))
    }

    fn place(&mut self, index: usize) {
        let mut parent = self.register(self.parent(index));
        if let Some(parent) = self.parent(index) {
            self.release(parent);
        }
        let into = self.free.pop().unwrap_or_else(|| {
            self.program.registers += 1;
            self.program.registers as u32 - 1
        });
        self.registers[index] = Some(into);

        let joint = &self.joints[index];
        for local in joint.offset.map(Local::Still).into_iter().chain([local_of(joint)]) {
            self.program.steps.push(Step::Place { parent, into, local });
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

fn local_of(joint: &Joint) -> Local {
    let Joint { channels, translation, rotation, scale, .. } = *joint;
    if channels == JointChannels::default() {
        // In f64, which glam works out alike on every processor.
        let rest = DMat4::from_scale_rotation_translation(
            scale.map(f64::from).into(),
            DQuat::from_array(rotation.map(f64::from)).normalize(),
            translation.map(f64::from).into(),
        );
        return Local::Still(rows_of(rest.as_mat4()));
    }
    let scale = (channels.scale.is_some() || scale != [1.0; 3]).then_some(scale);
    let rotation = rotation.map(|component| component * std::f32::consts::SQRT_2);
    Local::Moving(Moving { channels, translation, rotation, scale })
}
