//! Mirroring, on rigs whose two sides have unrelated local axes.

use glam::{DAffine3, DQuat, DVec3};
use throng_bake::model::{Argument, Joint, Model, MorphSet, Transform};
use throng_bake::{Builder, Call, LoopMode};

use crate::figure::{
    ACTOR, DWARF, Figure, HAND, THIGH, assert_same, at, clip, in_mid_stride, joint, posed, times,
};
use crate::folder::assert_mentions;
use crate::trim::every_curve;

/// Adds the clips `once` and `twice`.
pub fn with_mirrors(model: Model, original: &str) -> Model {
    let mut clips = Builder::from(model);
    clips.copy(original, "once").mirror();
    clips.copy("once", "twice").mirror();
    clips.build().unwrap()
}

/// Asserts that the skin of `once` is the reflection of that of `original`.
#[track_caller]
fn assert_reflected(figure: &Figure, model: &Model, original: &str, across: DVec3) {
    let flip = DAffine3::from_scale(DVec3::ONE - 2.0 * across);
    let mut partners = Vec::from_iter(0..model.joints.len());
    partners[figure.trunk_joints()..].rotate_left(8);
    for time in times(at(2.0)) {
        let skin = |name| {
            let pose = posed(model, name, time).into_iter();
            Vec::from_iter(
                pose.zip(&model.skins[0].inverse_binds).map(|(joint, bind)| joint * *bind),
            )
        };
        let source = skin(original);
        let expected =
            Vec::from_iter(partners.iter().map(|&partner| flip * source[partner] * flip));
        assert_same(&skin("once"), &expected, 1e-9);
    }
}

#[test]
fn the_skin_is_reflected_however_the_rig_is_named_or_placed() {
    let unnamed = Figure { sides: ["one", "two"], ..ACTOR };
    let sideways = DAffine3::from_scale_rotation_translation(
        DVec3::splat(0.01),
        DQuat::from_rotation_y(90_f64.to_radians()),
        DVec3::ZERO,
    );
    let turned = Figure { placement: sideways, ..DWARF };
    for (figure, across) in
        [(ACTOR, DVec3::X), (DWARF, DVec3::X), (unnamed, DVec3::X), (turned, DVec3::Z)]
    {
        assert_reflected(&figure, &with_mirrors(figure.dancing(), "dance"), "dance", across);
    }
}

#[test]
fn every_kind_of_curve_is_reflected() {
    let model = with_mirrors(every_curve([0.4, 0.9, 1.5], LoopMode::Linear), "take");
    assert_reflected(&ACTOR, &model, "take", DVec3::X);
}

#[test]
fn mirroring_twice_gives_the_clip_back_even_on_a_lopsided_rig() {
    let mut lopsided = ACTOR.dancing();
    lopsided.joints[ACTOR.limb(0, HAND)].rest.translation *= 1.2;
    for (model, name) in
        [(lopsided, "dance"), (every_curve([0.0, 0.9, 2.0], LoopMode::None), "take")]
    {
        let model = with_mirrors(model, name);
        for time in times(at(2.0)) {
            assert_same(&posed(&model, "twice", time), &posed(&model, name, time), 1e-12);
        }
    }
}

#[test]
fn a_stretch_crosses_to_the_matching_axis() {
    let wing = |name, x: f64, rotation| {
        Joint::new(name, None, Transform { rotation, ..Transform::from_translation(DVec3::X * x) })
    };
    let joints = vec![
        wing("wing.L", 1.0, DQuat::IDENTITY),
        wing("wing.R", -1.0, DQuat::from_rotation_z(90_f64.to_radians())),
    ];
    let mut clips = Builder::from(Model::new(joints, vec![]));
    clips.clip("spread").scale("wing.L", [(0.0, DVec3::new(3.0, 1.0, 2.0))]);
    let model = with_mirrors(clips.build().unwrap(), "spread");
    let scales =
        model.sample(clip(&model, "once"), at(0.0)).joints.into_iter().map(|joint| joint.scale);
    assert_eq!(Vec::from_iter(scales), [DVec3::ONE, DVec3::new(1.0, 3.0, 2.0)]);
}

#[test]
fn a_joint_that_only_one_side_has_keeps_its_motion() {
    let mut model = ACTOR.dancing();
    model.joints.push(Joint::new("sword", Some(ACTOR.limb(1, HAND)), Transform::IDENTITY));
    let mut clips = Builder::from(model);
    clips.edit("dance").translation("sword", [(0.0, DVec3::ONE)]);
    let model = with_mirrors(clips.build().unwrap(), "dance");
    assert_eq!(
        model.sample(clip(&model, "once"), at(0.0)).joints[joint(&model, "sword")].translation,
        DVec3::ONE
    );
}

#[test]
fn morph_targets_and_events_change_sides() {
    let target_names = ["eyeBlinkLeft", "smile", "eyeBlinkRight"].map(String::from).into();
    let mut face = MorphSet::new("Face", vec![0.0; 3]);
    face.target_names = target_names;
    let mut clips = Builder::from(Model::default().with_morph_sets(vec![face]));
    (clips.clip("wink").morph("Face", "eyeBlinkLeft", [(0.0, 1.0)]).morph(
        "Face",
        "smile",
        [(0.0, 0.5)],
    ))
    .sound(0.1, "step_l")
    .sound(0.2, "step_r")
    .call(0.3, Call::new("left_hook").arg("left").arg("right"));
    let model = with_mirrors(clips.build().unwrap(), "wink");

    let once = clip(&model, "once");
    assert_eq!(model.sample(once, at(0.0)).morph_weights, [0.0, 0.5, 1.0]);
    assert_eq!(
        Vec::from_iter(once.events.iter().map(|event| &event.name)),
        ["step_r", "step_l", "left_hook"]
    );
    assert_eq!(once.events[2].arguments, ["right", "left"].map(Argument::from));
    assert_eq!(clip(&model, "twice").events, clip(&model, "wink").events);
}

#[test]
fn a_rig_that_rests_in_mid_stride_is_mirrored_about_its_bind_pose_or_else_refused() {
    let mut model = in_mid_stride(ACTOR.dancing());
    model.clips[0].tracks.remove(ACTOR.limb(0, THIGH));
    assert_reflected(&ACTOR, &with_mirrors(model.clone(), "dance"), "dance", DVec3::X);

    model.skins.clear();
    let mut clips = Builder::from(model);
    clips.edit("dance").mirror();
    assert_mentions(
        &clips.build().unwrap_err().to_string(),
        &["cannot be mirrored", "\"Left", "symmetrical pose"],
    );
}

#[test]
fn a_joints_own_tolerance_changes_sides() {
    let [left, right] = [0, 1].map(|side| ACTOR.limb(side, HAND));
    let mut model = ACTOR.dancing();
    model.clips[0].tolerances.joints = [(0, 0.01), (left, 1e-5)].into();
    let model = with_mirrors(model, "dance");
    assert_eq!(clip(&model, "once").tolerances.joints, [(0, 0.01), (right, 1e-5)].into());
}
