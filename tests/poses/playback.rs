//! Small cases with known answers, of kinds that animation systems often get wrong.

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Mat4};
use throng::{Archive, Backend, Crowd, Layer, LoopMode, Palette, Selection, Time};
use throng_bake::DEFAULT_TOLERANCE;
use throng_bake::model::{Clip, Model, Track};

use crate::harness::{bake, crowd_of, matrices, morph_weights, sampled};
use crate::limb::{BONE, CLIP, FOOT, HIP, KNEE, bend, limb, linear, step, yaw};
use crate::random::{self, Shape};

/// The turn that moves skin 3 cm from a joint by the tolerance.
const ANGLE_TOLERANCE: f64 = DEFAULT_TOLERANCE / 0.03;

/// One instance that plays the limb's clip, on each backend.
fn players(archive: &Archive, loop_mode: LoopMode) -> impl Iterator<Item = Crowd> {
    let layer = Layer::new(archive.clip(CLIP).unwrap()).with_loop_mode(loop_mode);
    Backend::supported().map(move |backend| crowd_of(archive, backend, &[vec![layer]]))
}

fn joint(crowd: &mut Crowd, joint: usize) -> DAffine3 {
    sampled(crowd).joints[joint]
}

#[track_caller]
fn assert_at(placed: DAffine3, position: DVec3) {
    assert!(placed.translation.distance(position) <= DEFAULT_TOLERANCE, "{placed} at {position}");
}

#[track_caller]
fn assert_turned(placed: DAffine3, rotation: DQuat) {
    let off = DQuat::from_mat3(&placed.matrix3).normalize().angle_between(rotation);
    assert!(off <= ANGLE_TOLERANCE, "{placed} is {off} radians from {rotation}");
}

#[test]
fn a_single_key_applies_at_every_time_even_in_a_loop_of_no_length() {
    for length in [0, 40] {
        let tracks = [
            Track::Translation(HIP, linear([(20, DVec3::X)])),
            Track::Rotation(HIP, linear([(20, yaw(30.0))])),
        ];
        for mut crowd in players(&bake(&limb(length, tracks)), LoopMode::Linear) {
            for _ in 0..4 {
                assert_at(joint(&mut crowd, HIP), DVec3::X);
                assert_turned(joint(&mut crowd, HIP), yaw(30.0));
                crowd.advance(Time::TICK).unwrap();
            }
            let instance = crowd.instances().next().unwrap();
            let time = crowd.layers(instance).unwrap().next().unwrap().time;
            assert_eq!(time == Time::ZERO, length == 0);
        }
    }
}

#[test]
fn a_clip_played_once_ends_exactly_on_its_last_key_and_stays() {
    let slide = Track::Translation(HIP, linear([(0, DVec3::ZERO), (1000, DVec3::X)]));
    for mut crowd in players(&bake(&limb(1000, [slide])), LoopMode::None) {
        for steps in 1..=7 {
            crowd.advance(0.3).unwrap();
            assert_eq!(joint(&mut crowd, HIP).translation.x == 1.0, steps >= 4, "step {steps}");
        }
    }
}

#[test]
fn a_step_shows_on_the_very_tick_of_its_key() {
    let hop = Track::Translation(HIP, step([(0, DVec3::ZERO), (100, DVec3::X)]));
    for mut crowd in players(&bake(&limb(1000, [hop])), LoopMode::None) {
        for ticks in 1..=7 {
            crowd.advance(1.0_f32 / 60.0).unwrap();
            assert_at(joint(&mut crowd, HIP), if ticks < 6 { DVec3::ZERO } else { DVec3::X });
        }
    }
}

#[test]
fn joints_without_tracks_keep_their_rest_offsets() {
    let wave = Track::Rotation(FOOT, linear([(0, bend(20.0)), (1000, bend(90.0))]));
    for mut crowd in players(&bake(&limb(1000, [wave])), LoopMode::None) {
        assert_at(joint(&mut crowd, KNEE), DVec3::Y * BONE);
        assert_at(joint(&mut crowd, FOOT), DVec3::Y * 2.0 * BONE);
    }
}

#[test]
fn opposite_yaws_blend_the_short_way_whatever_their_signs() {
    for signs in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0]] {
        let facing = |name, rotation| {
            Clip::new(name, Time::ZERO)
                .with_tracks(vec![Track::Rotation(HIP, linear([(0, rotation)]))])
        };
        let clips =
            vec![facing("left", yaw(170.0) * signs[0]), facing("right", yaw(-170.0) * signs[1])];
        let archive = bake(&limb(0, []).with_clips(clips));
        let layers = [archive.clips().map(|clip| Layer::new(clip.id).with_weight(0.5)).collect()];
        for backend in Backend::supported() {
            assert_turned(joint(&mut crowd_of(&archive, backend, &layers), HIP), yaw(180.0));
        }
    }
}

#[test]
fn a_looping_spin_turns_steadily_across_its_seam() {
    let mut spin = linear([]);
    // The last key is the very quaternion of the first, not its negation.
    spin.keys.extend((0..=60).map(|key| (Time::TICK * key, yaw((key % 60 * 6) as f64))));
    for mut crowd in players(&bake(&limb(1000, [Track::Rotation(HIP, spin)])), LoopMode::Linear) {
        for ticks in 1..=130 {
            crowd.advance(Time::TICK).unwrap();
            assert_turned(joint(&mut crowd, HIP), yaw(6.0 * f64::from(ticks)));
        }
    }
}

#[test]
fn one_joint_alone_is_that_joint_of_the_whole_pose() {
    let mut rng = Rng::with_seed(1);
    let archive = bake(&random::model(&mut rng, Shape::Forest, 40));
    let layers = random::crowd(&mut rng, &archive, 5, 3);
    for backend in Backend::supported() {
        let mut crowd = crowd_of(&archive, backend, &layers);
        let whole = matrices(&mut crowd, &Palette::model_space(&archive));
        for joint in 0..archive.joints().len() {
            let alone = Palette::new(&archive, [(joint, Mat4::IDENTITY)]).unwrap();
            let wanted: Vec<_> = whole.iter().map(|pose| vec![pose[joint]]).collect();
            assert_eq!(matrices(&mut crowd, &alone), wanted, "joint {joint} on {backend}");
        }
    }
}

#[test]
fn a_palette_may_list_a_joint_twice() {
    let archive = bake(&limb(0, [Track::Rotation(HIP, linear([(0, bend(90.0))]))]));
    let lower = Mat4::from_translation(-glam::Vec3::Y);
    let entries = [(FOOT, Mat4::IDENTITY), (HIP, Mat4::IDENTITY), (FOOT, lower)];
    let palette = Palette::new(&archive, entries).unwrap();
    for mut crowd in players(&archive, LoopMode::None) {
        let posed = matrices(&mut crowd, &palette).remove(0);
        assert_at(posed[0], -DVec3::X * 2.0 * BONE);
        assert_at(posed[2], DVec3::X * (1.0 - 2.0 * BONE));
    }
}

#[test]
fn a_model_without_clips_poses_at_rest() {
    let archive = bake(&limb(0, []).with_clips(Vec::new()));
    for backend in Backend::supported() {
        let mut crowd = crowd_of(&archive, backend, &[Vec::new()]);
        crowd.advance(Time::TICK).unwrap();
        assert_at(joint(&mut crowd, FOOT), DVec3::Y * 2.0 * BONE);
        assert_eq!(morph_weights(&mut crowd), [[0.0, 0.25]]);
    }
}

#[test]
fn a_model_with_nothing_to_move_plays_and_writes_nothing() {
    let archive = bake(&Model::new(vec![], limb(1000, []).clips));
    for mut crowd in players(&archive, LoopMode::Linear) {
        crowd.advance(Time::TICK).unwrap();
        let mut out = [7.0; 32];
        crowd.pose(&Palette::model_space(&archive), &mut out).unwrap();
        crowd.morph_weights(Selection::All, &mut out).unwrap();
        assert_eq!(out, [7.0; 32]);
    }
}
