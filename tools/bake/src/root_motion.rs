//! Moves a joint's travel out of the pose, so that the game can move the character instead.

use glam::{BVec3, DAffine3, DMat3, DQuat, DVec3};
use throng_formats::skeleton::RootMotion;

use crate::model::{Clip, Keyable, Model, Pose, Side, Track, Transform, orientation_of};
use crate::{Diagnostic, RootAxes, RootRotation, Time};

/// Looks up the joint that root motion is to come from.
pub(crate) fn find_root(
    model: &Model,
    name: &str,
    axes: RootAxes,
) -> Result<RootMotion, Diagnostic> {
    let joint = model.find_joint(name).map_err(|cause| Diagnostic::new("root motion", cause))?;
    Ok(RootMotion { joint: joint as u32, axes })
}

/// Splits poses into root motion and what is left.
#[derive(Clone)]
pub(crate) struct RootExtractor<'a> {
    model: &'a Model,
    pub(crate) joint: usize,
    axes: RootAxes,
    /// In model space, at rest.
    position: DVec3,
    orientation: DQuat,
}

impl<'a> RootExtractor<'a> {
    pub(crate) fn new(model: &'a Model, root: RootMotion) -> Self {
        let joint = root.joint as usize;
        let rest = model.joints[joint].rest;
        let base = base_of(model, joint, &model.rest_pose());
        Self {
            model,
            joint,
            axes: root.axes,
            position: base.transform_point3(rest.translation),
            orientation: orientation_of(base.matrix3) * rest.rotation,
        }
    }

    /// Puts the joint back at rest on the extracted axes, and returns what that took away: the
    /// transform of the whole character that carries what is left back to where it was.
    pub(crate) fn extract(&self, pose: &mut Pose) -> Transform {
        let base = base_of(self.model, self.joint, pose);
        let frame = orientation_of(base.matrix3);
        let rest = self.model.joints[self.joint].rest;
        let local = &mut pose.joints[self.joint];

        let turned = frame * local.rotation * self.orientation.conjugate();
        let rotation = match self.axes.rotation {
            RootRotation::None => DQuat::IDENTITY,
            RootRotation::Yaw => DQuat::from_xyzw(0.0, turned.y, 0.0, turned.w).normalized(),
            RootRotation::All => turned.normalized(),
        };
        local.rotation =
            (frame.conjugate() * rotation.conjugate() * frame * local.rotation).normalized();

        let mut scale = DVec3::ONE;
        if self.axes.scale && rest.scale.cmpne(DVec3::ZERO).all() {
            scale += along_character_axes(self.orientation, local.scale / rest.scale - 1.0);
            local.scale = rest.scale;
        }

        // The character turns and grows about its origin, which alone moves a joint resting off it.
        let carried = rotation * (scale * self.position);
        let moved = base.transform_point3(local.translation) - carried;
        let translation = DVec3::select(BVec3::from(self.axes.translation), moved, DVec3::ZERO);
        let left = rotation.conjugate() * (moved - translation) / scale;
        let kept = self.position + DVec3::select(left.is_finite_mask(), left, DVec3::ZERO);
        // Under a parent scaled to nothing, every local translation is as good as any other.
        let to_local = base.matrix3.try_inverse();
        local.translation =
            to_local.map_or(rest.translation, |to_local| to_local * (kept - base.translation));
        Transform { translation, rotation, scale }
    }

    /// What it takes for root motion to go on from where it was, wherever a timeline starts or
    /// loops an action that moves the joint.
    pub(crate) fn carries(&self, clip: &Clip) -> Carries {
        let moves = |&joint: &usize| joint == self.joint || self.model.is_below(self.joint, joint);
        let cuts = clip.tracks.iter().flat_map(|track| match track {
            Track::Translation(joint, it) | Track::Scale(joint, it) if moves(joint) => it.cuts(),
            Track::Rotation(joint, it) if moves(joint) => it.cuts(),
            _ => Vec::new(),
        });
        let mut cuts = Vec::from_iter(cuts.filter(|&time| time > Time::ZERO));
        cuts.sort();
        cuts.dedup();

        let mut carries = Carries::default();
        for time in cuts {
            let [outgoing, incoming] = [Side::Outgoing, Side::After]
                .map(|side| self.extract(&mut self.model.sample_side(clip, time, side)));
            let reached = carries.apply(outgoing, time, Side::Outgoing);
            let rotation = (reached.rotation * incoming.rotation.conjugate()).normalized();
            let translation = reached.translation - rotation * incoming.translation;
            let scale = reached.scale - incoming.scale;
            carries.0.push((time, Transform { translation, rotation, scale }));
        }
        carries
    }
}

/// From each time on: a turn and a move of the root, and a growth that is added to its scale.
#[derive(Clone, Default)]
pub(crate) struct Carries(Vec<(Time, Transform)>);

impl Carries {
    pub(crate) fn apply(&self, root: Transform, time: Time, side: Side) -> Transform {
        let begun =
            self.0.partition_point(|it| it.0 < time || (it.0 == time && side == Side::After));
        self.0[..begun].last().map_or(root, |(_, carry)| Transform {
            translation: carry.translation + carry.rotation * root.translation,
            rotation: carry.rotation * root.rotation,
            scale: carry.scale + root.scale,
        })
    }
}

/// The space that a joint's local transform is in.
fn base_of(model: &Model, joint: usize, pose: &Pose) -> DAffine3 {
    let ancestors = model.model_space(&pose.joints[..joint]);
    let joint = &model.joints[joint];
    joint.base(joint.parent.map(|parent| &ancestors[parent]))
}

/// Growth along a joint's own axes, shared out over the character's axes that they lie along.
fn along_character_axes(orientation: DQuat, growth: DVec3) -> DVec3 {
    let axes = DMat3::from_quat(orientation);
    (0..3).map(|axis| axes.col(axis) * axes.col(axis) * growth[axis]).sum()
}
