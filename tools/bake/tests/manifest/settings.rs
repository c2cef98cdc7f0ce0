//! Choosing joints. The effects of tolerances and root motion are tested with the commands, which
//! can pose an archive.

use glam::{DAffine3, DVec3};
use serde_json::json;
use throng_bake::model::{Joint, Model, Transform};

use crate::figure::{ACTOR, HAND, UPPER_ARM, assert_same, at, joint, posed};
use crate::folder::{Folder, ROUNDING};

fn skin(model: &Model) -> Vec<DAffine3> {
    let (pose, skin) = (posed(model, "dance", at(0.7)), &model.skins[0]);
    skin.joints.iter().zip(&skin.inverse_binds).map(|(&joint, bind)| pose[joint] * *bind).collect()
}

#[test]
fn what_was_bound_to_a_removed_joint_follows_its_parent_and_nothing_else_changes() {
    let model =
        Folder::new().model(json!({"joints": {"remove": ["*ForeArm"], "keep": ["RightHand"]}}));
    assert_eq!(model.joints.len(), ACTOR.model().joints.len() - 2);

    let mut expected = skin(&ACTOR.dancing());
    let (upper_arm, hand) = (ACTOR.limb(0, UPPER_ARM), ACTOR.limb(0, HAND));
    let rigid = expected[upper_arm];
    expected[upper_arm..=hand].fill(rigid);
    assert_same(&skin(&model), &expected, ROUNDING);
}

#[test]
fn a_socket_that_nothing_uses_becomes_a_joint_and_follows_its_hand() {
    let (folder, mut armed, hand) = (Folder::new(), ACTOR.dancing(), ACTOR.limb(1, HAND));
    let grip = Transform::from_translation(DVec3::new(0.1, 0.2, 0.3));
    armed.joints.push(Joint::new("socket_sword", Some(hand), grip));
    folder.export("actor", &armed);
    assert_eq!(folder.model(json!({})).joints.len(), armed.joints.len() - 1);

    let model = folder.model(json!({"joints": {"keep": ["socket_*"]}}));
    let pose = posed(&model, "dance", at(0.7));
    assert_same(&[pose[joint(&model, "socket_sword")]], &[pose[hand] * grip.to_affine()], ROUNDING);
}

#[test]
fn a_later_tolerance_wins_and_a_joint_covers_all_below_it() {
    let model = Folder::new().model(json!({
        "clips": [{"name": "close-up", "from": "dance"}],
        "tolerances": [
            {"joints": ["LeftForeArm"], "tolerance": 0.01},
            {"clips": ["close*"], "tolerance": 0.00002},
            {"clips": ["dance"], "joints": ["*Hand"], "tolerance": 0.001},
        ],
    }));
    let [dance, close_up] = [0, 1].map(|clip| &model.clips[clip].tolerances);
    let expected = [("LeftForeArm", 0.01), ("LeftHand", 0.001), ("RightHand", 0.001)];
    assert_eq!(dance.joints, expected.map(|(name, metres)| (joint(&model, name), metres)).into());
    assert_eq!((dance.clip, close_up.clip, close_up.joints.len()), (None, Some(0.00002), 0));
}

#[test]
fn a_tolerance_for_a_missing_joint_is_refused() {
    let mut model = crate::figure::ACTOR.dancing();
    model.clips[0].tolerances.joints.insert(model.joints.len(), 0.01);
    let refusal = throng_bake::Baker::new(&model).bake().unwrap_err();
    assert_eq!(refusal.to_string(), "clip \"dance\": a tolerance is for a missing joint");
}
