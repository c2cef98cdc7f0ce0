//! The skeleton and its skin. At rest the character stands straight with its arms hanging and no
//! joint rotated, so every joint's axes are the model's: X to its left, Y up and Z ahead.

use glam::{DAffine3, DQuat, DVec3, dvec3};
use throng_bake::model::{Joint, Model, Skin, Transform};

use super::ROOT_JOINT;

/// The hips, from the root.
pub const HIPS: DVec3 = dvec3(0.0, 0.98, 0.0);
/// The left hip's socket, from the hips.
pub const HIP_SOCKET: DVec3 = dvec3(0.09, -0.06, 0.0);
/// The length of the thigh, and of the shin.
pub const LEG_BONE: f64 = 0.42;
/// The back of the sole, from the ankle.
pub const HEEL: DVec3 = dvec3(0.0, -0.08, -0.05);
/// The ball of the foot, where the toes hinge, from the ankle.
pub const BALL: DVec3 = dvec3(0.0, -0.08, 0.14);
/// From the ball of the foot to its tip.
pub const TOE_LENGTH: f64 = 0.07;

/// The joints that share a bend of the back, from the hips up.
pub const SPINE: [&str; 3] = ["spine", "chest", "upper_chest"];

/// A joint's name, and where it is from its parent.
type Bone = (&'static str, DVec3);

const TRUNK: [Bone; 7] = [
    ("hips", HIPS),
    (SPINE[0], dvec3(0.0, 0.10, -0.01)),
    (SPINE[1], dvec3(0.0, 0.13, 0.01)),
    (SPINE[2], dvec3(0.0, 0.13, 0.0)),
    ("neck", dvec3(0.0, 0.15, -0.015)),
    ("head", dvec3(0.0, 0.08, 0.02)),
    ("head_top", dvec3(0.0, 0.18, 0.01)),
];

const ARM: [Bone; 4] = [
    ("clavicle", dvec3(0.02, 0.11, 0.01)),
    ("upper_arm", dvec3(0.17, -0.02, -0.02)),
    ("forearm", dvec3(0.0, -0.29, 0.0)),
    ("hand", dvec3(0.0, -0.26, 0.0)),
];

const LEG: [Bone; 5] = [
    ("thigh", HIP_SOCKET),
    ("shin", dvec3(0.0, -LEG_BONE, 0.0)),
    ("foot", dvec3(0.0, -LEG_BONE, 0.0)),
    ("toe", BALL),
    ("toe_tip", dvec3(0.0, 0.0, TOE_LENGTH)),
];

/// The first joint of each finger, from the wrist. The palms face the thighs.
pub const FINGERS: [Bone; 5] = [
    ("thumb", dvec3(-0.012, -0.030, 0.035)),
    ("index", dvec3(0.0, -0.092, 0.030)),
    ("middle", dvec3(0.0, -0.095, 0.010)),
    ("ring", dvec3(0.0, -0.090, -0.010)),
    ("little", dvec3(0.0, -0.082, -0.030)),
];

/// A half of the body. Limbs are described for the left and mirrored for the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The name of a limb's joint on this side.
    pub fn name(self, joint: &str) -> String {
        match self {
            Self::Left => format!("{joint}.L"),
            Self::Right => format!("{joint}.R"),
        }
    }

    /// This side's counterpart of a point on the left.
    pub fn point(self, left: DVec3) -> DVec3 {
        match self {
            Self::Left => left,
            Self::Right => left.with_x(-left.x),
        }
    }

    /// This side's counterpart of a rotation on the left.
    pub fn rotation(self, left: DQuat) -> DQuat {
        match self {
            Self::Left => left,
            Self::Right => DQuat::from_xyzw(left.x, -left.y, -left.z, left.w),
        }
    }
}

/// The skeleton, with one skin bound in the rest pose and no clips.
pub fn humanoid() -> Model {
    let root = Joint::new(ROOT_JOINT, None, Transform::IDENTITY);
    let mut rig = Model::new(vec![root], vec![]);
    add_chain(&mut rig, ROOT_JOINT, TRUNK.map(|(name, at)| (name.to_owned(), at)));
    for side in Side::BOTH {
        let mirror = |(name, at): (&str, DVec3)| (side.name(name), side.point(at));
        add_chain(&mut rig, "upper_chest", ARM.map(mirror));
        for (finger, knuckle) in FINGERS {
            let bones = [(1, knuckle), (2, DVec3::NEG_Y * 0.04), (3, DVec3::NEG_Y * 0.028)];
            let chain = bones.map(|(number, at)| mirror((&format!("{finger}_{number}"), at)));
            add_chain(&mut rig, &side.name("hand"), chain);
        }
        add_chain(&mut rig, "hips", LEG.map(mirror));
        add_chain(&mut rig, &side.name("foot"), [mirror(("heel", HEEL))]);
    }

    let binds = rig.model_space(&rig.rest_pose().joints);
    rig.skins.push(Skin::new(
        "body",
        (0..binds.len()).collect(),
        binds.iter().map(DAffine3::inverse).collect(),
    ));
    rig
}

/// The index of one of the humanoid's joints.
pub fn joint_index(rig: &Model, name: &str) -> usize {
    let found = rig.joints.iter().position(|joint| joint.name == name);
    found.unwrap_or_else(|| panic!("the humanoid has no joint named {name}"))
}

fn add_chain(rig: &mut Model, parent: &str, chain: impl IntoIterator<Item = (String, DVec3)>) {
    let mut parent = joint_index(rig, parent);
    for (name, at) in chain {
        rig.joints.push(Joint::new(name, Some(parent), Transform::from_translation(at)));
        parent = rig.joints.len() - 1;
    }
}
