//! What retargeting keeps: the directions of limbs, the travel in proportion, and the floor.

use glam::{DAffine3, DQuat, DVec3};
use throng_bake::model::{Clip, Curve, Event, Joint, Model, Track, Transform};
use throng_bake::{Builder, Retarget, Time};

use crate::figure::{
    ACTOR, ANKLE_HEIGHT, DWARF, FOOT, Figure, HAND, LONG_BONES, SHIN, THIGH, assert_near,
    assert_same, at, direction, in_mid_stride, joint, posed, times,
};
use crate::folder::assert_mentions;

#[track_caller]
fn retargeted(settings: Retarget, source: &Model, rig: &Model) -> Model {
    let retargeted = settings.apply(source, rig).unwrap();
    assert_eq!(retargeted.warnings, []);
    retargeted.model
}

/// Asserts that the dwarf's limbs point as the actor's do, and that he goes half as far.
#[track_caller]
fn assert_dwarf_dances(model: &Model) {
    let actor = ACTOR.dancing();
    for time in times(at(2.0)) {
        let (theirs, ours) = (posed(&actor, "dance", time), posed(model, "dance", time));
        for (side, bone) in LONG_BONES.into_iter().flat_map(|bone| [(0, bone), (1, bone)]) {
            let (their_bone, our_bone) = (ACTOR.limb(side, bone), DWARF.limb(side, bone));
            let expected = direction(&theirs, their_bone, their_bone + 1);
            assert_near(direction(&ours, our_bone, our_bone + 1), expected, 1e-9);
        }
        let above_ankles = |figure: Figure, pose: &[DAffine3]| {
            let [left, right] = [0, 1].map(|side| pose[figure.limb(side, THIGH)].translation);
            left.midpoint(right) - DVec3::Y * ANKLE_HEIGHT
        };
        assert_near(above_ankles(DWARF, &ours), above_ankles(ACTOR, &theirs) / 2.0, 1e-9);
    }
}

#[test]
fn limbs_point_the_same_way_and_travel_scales_with_the_legs() {
    let retargeted = Retarget::new().apply(&ACTOR.dancing(), &DWARF.model()).unwrap();
    assert!((retargeted.scale - 0.5).abs() < 1e-12);
    assert_dwarf_dances(&retargeted.model);
}

#[test]
fn the_axes_and_units_of_the_source_do_not_matter() {
    let z_up_facing_x =
        DQuat::from_rotation_x(90_f64.to_radians()) * DQuat::from_rotation_y(90_f64.to_radians());
    for turn in [z_up_facing_x, DQuat::from_rotation_y(180_f64.to_radians())] {
        let placement =
            DAffine3::from_scale_rotation_translation(DVec3::splat(100.0), turn, DVec3::ZERO);
        assert_dwarf_dances(&retargeted(
            Retarget::new(),
            &Figure { placement, ..ACTOR }.dancing(),
            &DWARF.model(),
        ));
    }
}

#[test]
fn a_clip_comes_back_unchanged_from_its_own_rig() {
    let actor = ACTOR.dancing();
    let again = retargeted(Retarget::new(), &actor, &actor);
    for time in times(at(2.0)) {
        assert_same(&posed(&again, "dance", time), &posed(&actor, "dance", time), 1e-9);
    }
}

#[test]
fn a_capture_that_rests_with_its_hips_at_the_origin_stands_flat_on_the_floor() {
    let mut capture = ACTOR.model();
    let standing = std::mem::take(&mut capture.joints[0].rest.translation);
    // Its left foot is flat when it points further down than at rest.
    let foot = ACTOR.limb(0, FOOT);
    let sideways = capture.model_space(&capture.rest_pose().joints)[foot]
        .inverse()
        .transform_vector3(DVec3::X);
    let flat = capture.joints[foot].rest.rotation * DQuat::from_axis_angle(sideways, 0.4);
    let mut clips = Builder::from(capture);
    clips.clip("stand").translation("Hips", [(0.0, standing)]).rotation("LeftFoot", [(0.0, flat)]);

    let model = retargeted(Retarget::new(), &clips.build().unwrap(), &DWARF.model());
    let legs = DWARF.limb(0, THIGH)..DWARF.limb(1, 0);
    let rest = model.model_space(&model.rest_pose().joints);
    assert_same(&posed(&model, "stand", Time::ZERO)[legs.clone()], &rest[legs], 1e-9);
}

#[test]
fn a_moment_of_the_clip_can_stand_in_for_a_crumpled_rest_pose() {
    let mut source = ACTOR.dancing();
    let mut neutral = Clip::new("neutral", Time::ZERO);
    for (index, joint) in source.joints.iter_mut().enumerate() {
        let upright = std::mem::replace(&mut joint.rest.rotation, DQuat::IDENTITY);
        neutral.tracks.push(Track::Rotation(index, Curve::linear([(Time::ZERO, upright)])));
    }
    source.clips.insert(0, neutral);
    assert_dwarf_dances(&retargeted(
        Retarget::new().neutral_at(Time::ZERO),
        &source,
        &DWARF.model(),
    ));
}

#[test]
fn rigs_that_rest_in_mid_stride_are_compared_as_their_skins_were_bound() {
    let (mut source, mut rig) = (in_mid_stride(ACTOR.dancing()), in_mid_stride(DWARF.dancing()));
    let mesh_axes =
        DAffine3::from_rotation_x(90_f64.to_radians()) * DAffine3::from_scale(DVec3::splat(0.01));
    rig.skins[0].inverse_binds.iter_mut().for_each(|bind| *bind *= mesh_axes);
    let expected =
        posed(&retargeted(Retarget::new(), &ACTOR.dancing(), &DWARF.model()), "dance", at(0.3));
    assert_same(
        &posed(&retargeted(Retarget::new(), &source, &rig), "dance", at(0.3)),
        &expected,
        1e-9,
    );

    source.skins.clear();
    assert_mentions(
        &Retarget::new().apply(&source, &rig).unwrap().warnings[0].cause,
        &["give a neutral pose"],
    );
    let with_t_pose = retargeted(Retarget::new().neutral_from(ACTOR.model()), &source, &rig);
    assert_same(&posed(&with_t_pose, "dance", at(0.3)), &expected, 1e-9);
}

#[test]
fn a_limb_that_the_rig_seems_to_lack_is_warned_of() {
    let mut rig = DWARF.model();
    // Its shape does not tell either, since the legs are not alike.
    rig.joints[DWARF.limb(1, FOOT)].name = "peg".into();
    rig.joints[DWARF.limb(1, FOOT)].rest.translation *= 2.0;
    rig.skins.clear();
    let warnings = Retarget::new().apply(&ACTOR.dancing(), &rig).unwrap().warnings;
    assert_eq!(warnings[0].cause, r#"nothing in the rig was found to follow ["RightFoot"]"#);
}

#[test]
fn a_forearm_without_a_hand_is_still_aimed() {
    let mut rig = Figure {
        limbs: "clavicle_% upperarm_% lowerarm_% claw_% thigh_% calf_% foot_% ball_%",
        ..DWARF
    }
    .model();
    rig.joints[DWARF.limb(0, HAND)].rest.translation = DVec3::new(0.1, 0.1, 0.1);
    rig.skins.clear();
    assert_dwarf_dances(&retargeted(Retarget::new(), &ACTOR.dancing(), &rig));
}

#[test]
fn a_map_stands_in_where_neither_names_nor_shape_tell() {
    let mut foreign = Figure {
        trunk: "a b c d e f",
        limbs: "g% h% i% j% k% m% n% o%",
        sides: ["1", "2"],
        ..ACTOR
    }
    .dancing();
    // With its toes straight down, nothing says which way it faces.
    for toes in [0, 1].map(|side| ACTOR.limb(side, FOOT + 1)) {
        let foot = foreign.model_space(&foreign.rest_pose().joints)[toes - 1];
        foreign.joints[toes].rest.translation =
            foot.inverse().transform_vector3(DVec3::NEG_Y * 0.05);
    }
    let dance = foreign.clips.remove(0);
    let (dwarf, mut settings) =
        (DWARF.model(), Retarget::new().follow("pelvis", "a").follow("head", "f"));
    assert_mentions(
        &Retarget::new().apply(&foreign, &dwarf).unwrap_err().to_string(),
        &["no joint matches"],
    );
    assert_mentions(
        &settings.apply(&foreign, &dwarf).unwrap().warnings[0].cause,
        &["\"calf_r\"", "stay at rest"],
    );

    for (ours, theirs) in
        dwarf.joints[DWARF.trunk_joints()..].iter().zip(&foreign.joints[ACTOR.trunk_joints()..])
    {
        settings = settings.follow(&ours.name, &theirs.name);
    }
    assert_dwarf_dances(&retargeted(settings, &foreign.with_clips(vec![dance]), &dwarf));
}

#[test]
fn a_limb_that_pairs_only_at_its_top_is_refused_until_the_map_says_more() {
    let mut source = ACTOR.dancing();
    // Neither its name nor its length is that of a shin.
    source.joints[ACTOR.limb(0, SHIN)].name = "stilt".into();
    source.joints[ACTOR.limb(0, FOOT)].rest.translation *= 2.0;
    source.skins.clear();
    let refusal = Retarget::new().apply(&source, &DWARF.model()).unwrap_err().to_string();
    assert_mentions(&refusal, &["\"thigh_l\"", "in `joints`"]);
    assert!(Retarget::new().follow("calf_l", "stilt").apply(&source, &DWARF.model()).is_ok());
    assert!(Retarget::new().ignore("calf_l").apply(&source, &DWARF.model()).is_ok());
}

#[test]
fn creatures_are_paired_by_name_and_scaled_by_their_bones() {
    let creature = |size: f64, tail: DVec3| {
        let bone = |name, parent, offset: DVec3| {
            Joint::new(name, parent, Transform::from_translation(offset * size))
        };
        let joints = vec![
            bone("body", None, DVec3::Y),
            bone("snout", Some(0), DVec3::Z),
            bone("tail", Some(0), -DVec3::Z),
            bone("tip", Some(2), tail),
        ];
        Model::new(joints, vec![])
    };
    let mut clips = Builder::from(creature(1.0, -DVec3::Z));
    (clips.clip("wag").translation("body", [(0.0, DVec3::new(0.0, 1.0, 2.0))]))
        .translation("snout", [(0.0, DVec3::Z * 1.5)])
        .rotation("tail", [(0.0, DQuat::from_rotation_y(90_f64.to_radians()))]);
    let model = retargeted(Retarget::new(), &clips.build().unwrap(), &creature(3.0, DVec3::Y));
    let pose = posed(&model, "wag", Time::ZERO);
    assert_near(pose[0].translation, DVec3::new(0.0, 3.0, 6.0), 1e-9);
    assert_near(pose[1].translation - pose[0].translation, DVec3::Z * 4.5, 1e-9);
    assert_near(direction(&pose, 2, 3), -DVec3::X, 1e-9);
}

#[test]
fn a_jump_stays_a_jump_events_are_kept_and_scale_is_warned_of() {
    let mut source = ACTOR.model();
    let (hand, rest) = (ACTOR.limb(0, HAND), source.joints[0].rest.translation);
    let mut blink = Clip::new("blink", at(1.0));
    blink
        .tracks
        .push(Track::Translation(0, Curve::step([(at(0.0), rest), (at(0.5), rest + DVec3::Z)])));
    blink.tracks.push(Track::Scale(hand, Curve::linear([(at(0.0), DVec3::splat(2.0))])));
    blink.events.push(Event::method(at(0.5), "puff"));
    source.clips.push(blink);

    let moved = Retarget::new().apply(&source, &DWARF.model()).unwrap();
    let z =
        |time| posed(&moved.model, "blink", at(time))[joint(&moved.model, "pelvis")].translation.z;
    assert_near(DVec3::new(z(0.499), z(0.5), 0.0), DVec3::Y * 0.5, 1e-9);
    assert_eq!(moved.model.clips[0].events, source.clips[0].events);
    assert_mentions(
        &moved.warnings[0].to_string(),
        &["\"blink\"", "\"LeftHand\"", "scale is not retargeted"],
    );
}

#[test]
fn a_joint_takes_the_tolerance_of_its_leader() {
    let [theirs, ours] = [ACTOR, DWARF].map(|figure| figure.limb(0, HAND));
    assert_ne!(theirs, ours);
    let mut actor = ACTOR.dancing();
    actor.clips[0].tolerances.joints.insert(theirs, 1e-5);
    let dwarf = retargeted(Retarget::new(), &actor, &DWARF.model());
    assert_eq!(dwarf.clips[0].tolerances.joints, [(ours, 1e-5)].into());
}
