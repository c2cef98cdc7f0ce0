//! Splitting a joint's movement into root motion and what stays in the pose.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use throng::{Crowd, Layer, RootAxes, RootRotation, Time};
use throng_bake::model::{Curve, Joint, Model, Track, Transform};
use throng_bake::{Baker, import};

use crate::support::{Actor, TOLERANCE, assert_at, assert_near, baker, clip, open, secs, shared};

const HIP: usize = 1;
const KEYS: i64 = 10;

fn z_up() -> DQuat {
    DQuat::from_rotation_x(-90_f64.to_radians())
}

/// What exporters put above a skeleton: nothing, centimetres with z up, a mirror, and a move.
fn armatures() -> [Transform; 4] {
    let tilted = DQuat::from_scaled_axis(DVec3::new(0.3, 1.0, -0.5));
    [
        Transform::IDENTITY,
        Transform { rotation: z_up(), scale: DVec3::splat(0.01), ..Transform::IDENTITY },
        Transform { scale: DVec3::new(-1.0, 1.0, 1.0), ..Transform::IDENTITY },
        Transform { translation: DVec3::X, rotation: tilted, scale: DVec3::new(2.0, -2.0, 2.0) },
    ]
}

/// A hip that rests at `position` in model space, turned, and a clip in which it travels, bobs,
/// turns, leans and grows by `growth`.
fn dancer(armature: Transform, position: DVec3, growth: f64) -> Model {
    let to_local = armature.to_affine().inverse();
    let place = |position| to_local.transform_point3(position);
    let rest = Transform { translation: place(position), rotation: z_up(), scale: DVec3::ONE };
    let keys = || (0..=KEYS).map(|key| key as f64 / KEYS as f64).map(|t| (secs(t), t));
    let travel = |t: f64| DVec3::new(t * t, 0.1 * (7.0 * t).sin(), 2.0 * t);
    let turn = |t: f64| DQuat::from_scaled_axis(DVec3::new(0.3, 2.0, 0.2) * t) * z_up();
    let tracks = vec![
        Track::Translation(
            HIP,
            Curve::linear(keys().map(|(at, t)| (at, place(position + travel(t))))),
        ),
        Track::Rotation(HIP, Curve::linear(keys().map(|(at, t)| (at, turn(t))))),
        Track::Scale(
            HIP,
            Curve::linear(keys().map(|(at, t)| (at, DVec3::splat(1.0 + growth * t)))),
        ),
    ];
    let head = Transform::from_translation(DVec3::Z * 0.5 / armature.scale.abs());
    Model::new(
        vec![
            Joint::new("armature", None, armature),
            Joint::new("hip", Some(0), rest),
            Joint::new("head", Some(HIP), head),
        ],
        vec![clip("dance", 1.0).with_tracks(tracks)],
    )
}

fn playing(baker: Baker<'_>, clip: &str) -> Actor {
    let mut actor = Actor::new(Crowd::with_layers(&open(baker), 1));
    actor.play(&[Layer::new(actor.clip(clip))]);
    actor
}

#[track_caller]
fn assert_same(found: DAffine3, expected: DAffine3) {
    assert!(found.abs_diff_eq(expected, TOLERANCE), "{found} is not {expected}");
}

/// Follows the root motion as a game would, and compares the world with the source at each key.
#[track_caller]
fn assert_gives_the_source_back(model: &Model, axes: RootAxes) {
    let mut actor = playing(baker(model).root_motion("hip", axes), "dance");
    let mut character = Transform::IDENTITY;
    let dt = secs(1.0 / KEYS as f64);
    for key in 1..=KEYS {
        actor.advance(dt);
        let motion = actor.motion();
        character.rotation *= motion.rotation.as_dquat();
        character.translation += character.rotation * motion.translation.as_dvec3();
        character.scale += motion.scale.as_dvec3();

        let source = model.model_space(&model.sample(&model.clips[0], dt * key).joints);
        assert_same(character.to_affine() * actor.joint("hip"), source[HIP]);
        assert_same(character.to_affine() * actor.joint("head"), source[HIP + 1]);
    }
}

#[test]
fn motion_is_in_metres_and_the_characters_frame_under_any_ancestors() {
    let travel = RootAxes { rotation: RootRotation::None, ..RootAxes::ALL };
    for armature in armatures() {
        let model = dancer(armature, DVec3::Y, 0.0);
        let mut actor = playing(baker(&model).root_motion("hip", travel), "dance");
        actor.advance(1.0);
        assert_at(actor.motion().translation, [1.0, 0.1 * 7_f64.sin(), 2.0]);
    }
}

#[test]
fn a_joint_whose_every_axis_is_taken_stays_at_rest() {
    for armature in armatures() {
        let model = dancer(armature, DVec3::new(0.3, 1.0, -0.2), 0.5);
        let mut actor = playing(baker(&model).root_motion("hip", RootAxes::ALL), "dance");
        actor.advance(0.6);
        assert_same(actor.joint("hip"), model.model_space(&model.rest_pose().joints)[HIP]);
    }
}

#[test]
fn a_hip_gives_up_ground_travel_and_yaw_and_keeps_its_bob() {
    for armature in armatures() {
        let model = dancer(armature, DVec3::new(0.3, 1.0, -0.2), 0.0);
        let mut actor = playing(baker(&model).root_motion("hip", RootAxes::GROUND), "dance");
        actor.advance(0.2);
        assert_at(actor.joint("hip").translation.as_vec3(), [0.3, 1.0 + 0.1 * 1.4_f64.sin(), -0.2]);
        assert_near(actor.motion().translation.y, 0.0);
        assert_at(actor.motion().rotation * Vec3::Y, [0.0, 1.0, 0.0]);
    }
}

#[test]
fn motion_times_pose_gives_the_source_back() {
    let forwards = RootAxes { translation: [false, false, true], ..RootAxes::GROUND };
    let in_place = RootAxes { translation: [false; 3], ..RootAxes::ALL };
    for axes in [RootAxes::GROUND, RootAxes::ALL, forwards, in_place] {
        for armature in armatures() {
            assert_gives_the_source_back(&dancer(armature, DVec3::ZERO, 0.5), axes);
        }
    }
}

#[test]
fn motion_times_pose_gives_the_source_back_for_a_joint_that_rests_off_the_origin() {
    let in_place = RootAxes { translation: [false; 3], ..RootAxes::ALL };
    for axes in [RootAxes::GROUND, RootAxes::ALL, in_place] {
        for armature in armatures() {
            assert_gives_the_source_back(&dancer(armature, DVec3::new(0.3, 1.0, -0.2), 0.5), axes);
        }
    }
}

#[test]
fn a_root_that_shrinks_to_nothing_leaves_a_finite_pose() {
    let model = dancer(Transform::IDENTITY, DVec3::Y, -1.0);
    let mut actor = playing(baker(&model).root_motion("hip", RootAxes::ALL), "dance");
    actor.advance(1.0);
    assert_at(actor.joint("hip").translation.as_vec3(), [0.0, 1.0, 0.0]);
    assert_at(actor.motion().scale, [-1.0; 3]);
}

#[test]
#[ignore = "reads the corpus"]
fn a_real_roll_travels_ahead_although_its_root_rests_turned() {
    let file = shared("corpus/gltf/AnimationLibrary_Godot_Standard.gltf");
    let mut model = import(&[file]).unwrap().model;
    model.clips.retain(|clip| clip.name == "Roll_RM");
    let mut actor = playing(Baker::new(&model).root_motion("root", RootAxes::ALL), "Roll_RM");
    let ticks = (0..120).map(|_| {
        actor.advance(Time::TICK);
        actor.motion().translation
    });
    assert_at(ticks.sum(), [0.0, 0.0, 4.991_43]);
}

#[test]
fn a_misspelt_root_is_refused_with_the_closest_joint() {
    let model = dancer(Transform::IDENTITY, DVec3::Y, 0.0);
    let error = baker(&model).root_motion("Hips", RootAxes::ALL).bake().unwrap_err();
    let expected = "root motion: there is no joint named \"Hips\"; the closest is \"hip\"";
    assert_eq!(error.to_string(), expected);
}
