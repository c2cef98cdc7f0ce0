//! The humanoid namings that need no joint map.

use glam::{DAffine3, DVec3};
use throng_bake::Retarget;
use throng_bake::model::{Joint, Model, Transform};

use crate::figure::{ACTOR, Figure, HAND};
use crate::folder::assert_mentions;

/// A rig's trunk, its limbs, its sides, and then the joints of its left thumb and index finger.
/// Those in brackets are in the palm.
type Naming = (&'static str, &'static str, [&'static str; 2], [&'static str; 2]);

const MIXAMO: Naming = (
    ACTOR.trunk,
    ACTOR.limbs,
    ACTOR.sides,
    [
        "LeftHandThumb1 LeftHandThumb2 LeftHandThumb3",
        "LeftHandIndex1 LeftHandIndex2 LeftHandIndex3",
    ],
);
const UNREAL: Naming = (
    "pelvis spine_01 spine_02 spine_03 neck_01 head",
    "clavicle_% upperarm_% lowerarm_% hand_% thigh_% calf_% foot_% ball_%",
    ["l", "r"],
    ["thumb_01_l thumb_02_l thumb_03_l", "(index_metacarpal_l) index_01_l index_02_l index_03_l"],
);
const RIGIFY: Naming = (
    "DEF-spine DEF-spine.001 DEF-spine.002 DEF-spine.003 DEF-spine.004 DEF-spine.006",
    "DEF-shoulder.% DEF-upper_arm.% DEF-forearm.% DEF-hand.% DEF-thigh.% DEF-shin.% DEF-foot.% DEF-toe.%",
    ["L", "R"],
    [
        "DEF-thumb.01.L DEF-thumb.02.L DEF-thumb.03.L",
        "(DEF-palm.01.L) DEF-f_index.01.L DEF-f_index.02.L DEF-f_index.03.L",
    ],
);
const VRM: Naming = (
    "hips spine chest upperChest neck head",
    "%Shoulder %UpperArm %LowerArm %Hand %UpperLeg %LowerLeg %Foot %Toes",
    ["left", "right"],
    [
        "leftThumbMetacarpal leftThumbProximal leftThumbDistal",
        "leftIndexProximal leftIndexIntermediate leftIndexDistal",
    ],
);
const VROID: Naming = (
    "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Chest J_Bip_C_UpperChest J_Bip_C_Neck J_Bip_C_Head",
    "%Shoulder %UpperArm %LowerArm %Hand %UpperLeg %LowerLeg %Foot %ToeBase",
    ["J_Bip_L_", "J_Bip_R_"],
    [
        "J_Bip_L_Thumb1 J_Bip_L_Thumb2 J_Bip_L_Thumb3",
        "J_Bip_L_Index1 J_Bip_L_Index2 J_Bip_L_Index3",
    ],
);
const UNITY_AND_GODOT: Naming = (
    "Hips Spine Chest UpperChest Neck Head",
    VRM.1,
    ["Left", "Right"],
    [
        "LeftThumbProximal LeftThumbIntermediate LeftThumbDistal",
        "LeftIndexProximal LeftIndexIntermediate LeftIndexDistal",
    ],
);
/// `~` stands for a space.
const BIPED: Naming = (
    "Bip01~Pelvis Bip01~Spine Bip01~Spine1 Bip01~Spine2 Bip01~Neck Bip01~Head",
    "%Clavicle %UpperArm %Forearm %Hand %Thigh %Calf %Foot %Toe0",
    ["Bip01~L~", "Bip01~R~"],
    [
        "Bip01~L~Finger0 Bip01~L~Finger01 Bip01~L~Finger02",
        "Bip01~L~Finger1 Bip01~L~Finger11 Bip01~L~Finger12",
    ],
);
const CMU: Naming = (
    "Hips LowerBack Spine Spine1 Neck Head",
    ACTOR.limbs,
    ACTOR.sides,
    ["(LThumb)", "(LeftFingerBase) (LeftHandIndex1)"],
);
const BIOVISION: Naming = (
    "Hips lowerback Chest Chest2 Neck Head",
    "%Collar %Shoulder %Elbow %Wrist %Hip %Knee %Ankle %Toe",
    ["Left", "Right"],
    ["", ""],
);
const DAZ: Naming = (
    "hip abdomen abdomen2 chest neck head",
    "%Collar %Shldr %ForeArm %Hand %Thigh %Shin %Foot %Toe",
    ["l", "r"],
    ["lThumb1 lThumb2 lThumb3", "lIndex1 lIndex2"],
);

/// The rig, and each finger's joints outside the palm.
fn rig((trunk, limbs, sides, fingers): Naming, prefix: &str) -> (Model, [Vec<usize>; 2]) {
    let mut model = Figure { trunk, limbs, sides, ..ACTOR }.model();
    let fingers = fingers.map(|names| {
        let (mut parent, mut joints) = (ACTOR.limb(0, HAND), Vec::new());
        for name in names.split_whitespace() {
            model.joints.push(Joint::new(
                name.trim_matches(['(', ')']),
                Some(parent),
                Transform::IDENTITY,
            ));
            parent = model.joints.len() - 1;
            joints.extend((!name.starts_with('(')).then_some(parent));
        }
        joints
    });
    for joint in &mut model.joints {
        joint.name = format!("{prefix}{}", joint.name.replace('~', " "));
    }
    (model, fingers)
}

#[test]
fn every_common_naming_pairs_joint_for_joint() {
    let (target, our_fingers) = rig(MIXAMO, "rig:");
    let plain = [UNREAL, RIGIFY, VRM, VROID, UNITY_AND_GODOT, BIPED, CMU, BIOVISION, DAZ]
        .map(|naming| (naming, ""));
    let prefixed = ["mixamorig:", "mixamorig1_", "Character1_", "Armature|SirRobin_"]
        .map(|prefix| (MIXAMO, prefix));
    for (naming, prefix) in plain.into_iter().chain(prefixed) {
        let (source, their_fingers) = rig(naming, prefix);
        let body = (0..ACTOR.model().joints.len()).map(Some);
        let fingers = our_fingers
            .iter()
            .zip(&their_fingers)
            .flat_map(|(ours, theirs)| (0..ours.len()).map(|index| theirs.get(index).copied()));
        let leaders = Retarget::new().apply(&source, &target).unwrap().leaders;
        assert_eq!(leaders, Vec::from_iter(body.chain(fingers)), "{prefix}{}", naming.0);
    }
}

#[test]
fn spines_of_different_lengths_end_together() {
    let short = Figure { trunk: "Hips Spine Chest Neck Head", ..ACTOR }.model();
    let long = Figure { trunk: "Hips Spine Spine1 Spine2 Spine3 Neck Head", ..ACTOR }.model();
    assert_eq!(
        Retarget::new().apply(&long, &short).unwrap().leaders[..5],
        [0, 2, 4, 5, 6].map(Some)
    );
    assert_eq!(
        Retarget::new().apply(&short, &long).unwrap().leaders[..7],
        [0, 1, 1, 2, 2, 3, 4].map(Some)
    );
}

/// Hangs a chain of bones from a joint, each a step in model space from the last.
fn hang(model: &mut Model, mut parent: usize, step: DVec3, bones: usize) {
    for _ in 0..bones {
        let axes = model.model_space(&model.rest_pose().joints)[parent];
        let rest = Transform::from_translation(axes.inverse().transform_vector3(step));
        model.joints.push(Joint::new(format!("extra{}", model.joints.len()), Some(parent), rest));
        parent = model.joints.len() - 1;
    }
}

#[test]
fn a_humanoid_is_known_by_its_shape_whatever_its_names_axes_and_trimmings() {
    let turned = DAffine3::from_rotation_x(90_f64.to_radians()) * DAffine3::from_rotation_y(2.0);
    for (figure, placement) in [
        (ACTOR, DAffine3::IDENTITY),
        (ACTOR, turned),
        (Figure { arm_droop: 80.0, leg_length: 0.5, ..ACTOR }, turned),
    ] {
        // The right side comes first by name, so that only its shape can tell.
        let mut source = Figure {
            trunk: "a b c d e f",
            limbs: "g% h% i% j% k% m% n% o%",
            sides: ["2", "1"],
            placement,
            ..figure
        }
        .model();
        let body = Vec::from_iter((0..source.joints.len()).map(Some));
        for side in [1.0, -1.0] {
            let along =
                |x: f64, y: f64, z: f64| placement.transform_vector3(DVec3::new(side * x, y, z));
            // A coat's tails, and long plaits.
            hang(&mut source, 0, along(0.03, -0.15, -0.05), 3);
            hang(&mut source, 5, along(0.05, -0.3, -0.02), 4);
        }
        assert_eq!(Retarget::new().apply(&source, &ACTOR.model()).unwrap().leaders, body);

        // With wings as long as its arms, there is no telling which are which.
        [1.0, -1.0].into_iter().for_each(|side| {
            hang(&mut source, 3, placement.transform_vector3(DVec3::new(side * 0.2, 0.15, -0.1)), 3)
        });
        assert_mentions(
            &Retarget::new().apply(&source, &ACTOR.model()).unwrap_err().to_string(),
            &["say which follows which"],
        );
    }
}
