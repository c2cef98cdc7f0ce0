//! From controls to joints: forward kinematics above the hips, inverse kinematics below.

use glam::{DMat3, DQuat, DVec3, dvec3};
use throng_bake::model::{Model, Transform};

use super::ROOT_JOINT;
use super::controls::{Arm, Controls, Facing, Foot};
use super::rig::{
    BALL, FINGERS, HEEL, HIP_SOCKET, HIPS, LEG_BONE, SPINE, Side, TOE_LENGTH, joint_index,
};

/// The local transform of every joint.
pub fn pose(rig: &Model, controls: &Controls) -> Vec<Transform> {
    let mut body = Body { rig, joints: rig.rest_pose().joints };
    let hips = body.pose_trunk(controls);
    for side in Side::BOTH {
        body.pose_arm(side, controls.arms[side as usize]);
        body.pose_leg(side, controls.feet[side as usize], hips);
    }
    body.joints
}

struct Body<'a> {
    rig: &'a Model,
    joints: Vec<Transform>,
}

impl Body<'_> {
    fn joint(&mut self, name: &str) -> &mut Transform {
        &mut self.joints[joint_index(self.rig, name)]
    }

    /// Poses the hips, the spine and the head. Returns the hips in model space.
    fn pose_trunk(&mut self, controls: &Controls) -> Transform {
        let [hips, chest, head] =
            [controls.hips, controls.chest, controls.head].map(Facing::rotation);
        let root = DVec3::Z * controls.travel;
        let local =
            Transform { rotation: hips, ..Transform::from_translation(HIPS + controls.shift) };
        self.joint(ROOT_JOINT).translation = root;
        *self.joint("hips") = local;
        self.share_bend(&SPINE, hips.inverse() * chest);
        self.share_bend(&["neck", "head"], chest.inverse() * head);
        Transform { translation: root + local.translation, ..local }
    }

    fn share_bend(&mut self, chain: &[&str], bend: DQuat) {
        let share = DQuat::from_scaled_axis(bend.to_scaled_axis() / chain.len() as f64);
        for name in chain {
            self.joint(name).rotation = share;
        }
    }

    fn pose_arm(&mut self, side: Side, arm: Arm) {
        let mut turn =
            |name: &str, left| self.joint(&side.name(name)).rotation = side.rotation(left);
        let about = |axis, degrees: f64| DQuat::from_axis_angle(axis, degrees.to_radians());

        // The shoulder follows the arm forward, and shrugs as the arm goes overhead.
        let shrug = 12.0 * (1.0 - arm.swing.to_radians().cos()) / 2.0;
        let clavicle = about(DVec3::NEG_Y, 0.12 * arm.swing) * about(DVec3::Z, shrug);
        let upper_arm = about(DVec3::NEG_X, arm.swing)
            * about(DVec3::Z, arm.spread)
            * about(DVec3::NEG_Y, arm.twist);
        turn("clavicle", clavicle);
        turn("upper_arm", clavicle.inverse() * upper_arm);
        turn("forearm", about(DVec3::NEG_X, arm.elbow));
        turn("hand", about(DVec3::NEG_Z, 12.0 * (1.0 - arm.grip)));

        for (finger, _) in FINGERS {
            // The thumb closes across the fingers rather than into the palm.
            let (axis, fist) = match finger {
                "thumb" => (dvec3(0.6, 0.0, -0.8), [20.0, 35.0, 50.0]),
                _ => (DVec3::NEG_Z, [85.0, 100.0, 65.0]),
            };
            for (number, curl) in (1..).zip(fist) {
                turn(&format!("{finger}_{number}"), about(axis, curl * arm.grip));
            }
        }
    }

    /// Solves either leg as a left leg, by mirroring the hips.
    fn pose_leg(&mut self, side: Side, foot: Foot, hips: Transform) {
        let hips_rotation = side.rotation(hips.rotation);
        let socket = side.point(hips.translation) + hips_rotation * HIP_SOCKET;
        let (ankle, sole) = place_ankle(foot);
        let (thigh, knee) = reach(ankle - socket, sole * DVec3::X);
        // The toes lie flat on the ground, and straighten as they get room to.
        let room = (foot.lift / (1.5 * TOE_LENGTH)).min(1.0);
        let toe_bend = foot.pitch.max(0.0).to_radians() * (1.0 - room * room);

        for (name, left) in [
            ("thigh", hips_rotation.inverse() * thigh),
            ("shin", knee),
            ("foot", (thigh * knee).inverse() * sole),
            ("toe", DQuat::from_rotation_x(-toe_bend)),
        ] {
            self.joint(&side.name(name)).rotation = side.rotation(left);
        }
    }
}

/// The ankle's position and rotation in model space, with the foot rolled about its heel or ball.
fn place_ankle(foot: Foot) -> (DVec3, DQuat) {
    let splay = DQuat::from_rotation_y(foot.splay.to_radians());
    let sole = splay * DQuat::from_rotation_x(foot.pitch.to_radians());
    let pivot = if foot.pitch > 0.0 { BALL } else { HEEL };
    let flat_ankle = dvec3(foot.out, foot.lift - HEEL.y, foot.ahead);
    (flat_ankle + splay * pivot - sole * pivot, sole)
}

/// Two-bone IK: the thigh's rotation in model space and the knee's local one that put the ankle
/// at `target` from the hip, with the knee's hinge as near to `hinge` as it can be.
fn reach(target: DVec3, hinge: DVec3) -> (DQuat, DQuat) {
    let up = -target.normalize();
    let hinge = hinge.reject_from_normalized(up).normalize();
    let straight = DQuat::from_mat3(&DMat3::from_cols(hinge, up, hinge.cross(up)));
    // The bones are equally long, so the triangle has this angle at both the hip and the ankle.
    let fold = (target.length() / (2.0 * LEG_BONE)).min(1.0).acos();
    (straight * DQuat::from_rotation_x(-fold), DQuat::from_rotation_x(2.0 * fold))
}
