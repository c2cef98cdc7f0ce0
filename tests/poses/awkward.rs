//! Clips that are hard to compress still keep the promise, and draw no warning.

use glam::{DQuat, DVec3, dvec3};
use throng::Time;
use throng_bake::model::{Curve, Model, Track};

use crate::harness::measure;
use crate::limb::{FOOT, HIP, KNEE, bend, cubic, limb, linear, morph, step, yaw};

const TOLERANCES: [f64; 4] = [1e-2, 1e-3, 1e-4, 1e-5];
const NO_TURN: DQuat = DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0);

#[track_caller]
fn assert_keeps_promise(model: &Model) {
    for tolerance in TOLERANCES {
        let (warnings, accuracies) = measure(model, tolerance, None);
        assert_eq!(warnings, [], "at a tolerance of {tolerance}");
        for accuracy in accuracies {
            assert_eq!(accuracy.at_keys.allowed, tolerance);
            assert_eq!(accuracy.misses().next(), None, "at a tolerance of {tolerance}");
        }
    }
}

#[test]
fn steps_never_smear() {
    assert_keeps_promise(&limb(
        1000,
        [
            Track::Translation(HIP, step([(0, DVec3::X), (333, DVec3::Z), (334, -DVec3::X)])),
            Track::Rotation(KNEE, step([(100, bend(0.0)), (500, bend(170.0)), (700, yaw(90.0))])),
            Track::Scale(FOOT, step([(0, DVec3::ONE), (900, DVec3::splat(3.0))])),
            Track::Rotation(HIP, linear([(0, bend(-20.0)), (1000, bend(40.0))])),
            morph(0, step([(0, 0.0), (500, 1.0)])),
        ],
    ));
}

#[test]
fn a_jump_on_the_first_or_last_key_shows() {
    let doubled = [(0, 5.0), (0, 0.0), (500, 1.0), (500, -1.0)];
    assert_keeps_promise(&limb(500, [morph(1, linear(doubled))]));
    let at_end = step([(0, DVec3::ZERO), (500, DVec3::X)]);
    assert_keeps_promise(&limb(500, [Track::Translation(HIP, at_end)]));
}

#[test]
fn keys_one_unit_apart_are_told_apart() {
    let keys = [(0, 0.0), (1, 150.0), (2, -60.0), (4, 90.0), (900_000, 0.0)];
    let curve = Curve::linear(keys.map(|(units, angle)| (Time::from_units(units), bend(angle))));
    assert_keeps_promise(&limb(100, [Track::Rotation(HIP, curve)]));
}

#[test]
fn a_long_spin_of_many_turns_is_followed_throughout() {
    let axis = dvec3(1.0, 0.3, -2.0).normalize();
    for degrees_per_key in [7.0_f64, 59.9, 120.0] {
        let turned =
            |key| DQuat::from_axis_angle(axis, (key as f64 * degrees_per_key).to_radians());
        let keys = (0..=300).map(|key| (key * 20, turned(key)));
        assert_keeps_promise(&limb(6000, [Track::Rotation(HIP, linear(keys))]));
    }
}

#[test]
fn half_a_turn_between_keys_is_followed() {
    let exactly = DQuat::from_xyzw(0.0, 0.0, 1.0, 0.0);
    for half_turn in [bend(179.999), exactly, -exactly, bend(180.001)] {
        let keys = [(0, DQuat::IDENTITY), (500, half_turn), (1000, -DQuat::IDENTITY)];
        assert_keeps_promise(&limb(1000, [Track::Rotation(HIP, linear(keys))]));
    }
}

#[test]
fn a_spline_is_followed_as_it_overshoots() {
    let lunge = DVec3::X * 12.0;
    let whip = DQuat::from_xyzw(3.0, 0.0, 5.0, 0.0);
    // Equal keys with equal slopes meet the straight line half-way, and nowhere else.
    assert_keeps_promise(&limb(
        1000,
        [
            Track::Translation(HIP, cubic([(0, DVec3::ZERO, lunge), (1000, DVec3::ZERO, lunge)])),
            Track::Rotation(KNEE, cubic([(0, bend(10.0), whip), (700, bend(10.0), whip)])),
            morph(0, cubic([(0, 0.0, 9.0), (400, 1.0, 9.0)])),
        ],
    ));
}

#[test]
fn a_spline_between_opposite_quaternions_is_followed() {
    for end in [40.0, 41.0, 70.0] {
        let curve = cubic([(0, bend(40.0), NO_TURN), (1000, -bend(end), NO_TURN)]);
        assert_keeps_promise(&limb(1000, [Track::Rotation(HIP, curve)]));
    }
}

/// The hip's scale, over a knee that bends.
fn scaled(scale: Curve<DVec3>) -> Model {
    let kick = linear([(0, bend(10.0)), (1700, yaw(20.0) * bend(35.0)), (4000, bend(-5.0))]);
    limb(4000, [Track::Scale(HIP, scale), Track::Rotation(KNEE, kick)])
}

#[test]
fn a_scale_may_reach_zero() {
    let vanish = [(0, DVec3::ONE), (2000, DVec3::ZERO), (3000, DVec3::ZERO), (4000, DVec3::ONE)];
    assert_keeps_promise(&scaled(step(vanish)));
    assert_keeps_promise(&scaled(linear(vanish)));
}

#[test]
fn a_scale_may_pass_through_zero() {
    // The skin is measured at a fixed distance, so errors count for most just beside the crossing.
    let start = DVec3::splat(1.1);
    for end in [-DVec3::ONE, dvec3(-0.7, 1.0, 1.0), dvec3(2.0, -0.3, -0.9), DVec3::splat(-0.01)] {
        assert_keeps_promise(&scaled(linear([(0, start), (4000, end)])));
        assert_keeps_promise(&scaled(cubic([(0, start, DVec3::ZERO), (4000, end, end * 0.2)])));
    }
}

#[test]
fn a_jump_made_while_scaled_to_nothing_does_not_smear_into_view() {
    let mut model = scaled(linear([(0, DVec3::ONE), (2000, DVec3::ZERO), (4000, DVec3::ONE)]));
    model.clips[0].tracks.push(Track::Translation(FOOT, step([(0, DVec3::X), (2000, DVec3::Z)])));
    assert_keeps_promise(&model);
}

#[test]
fn single_keys_hold_for_a_clip_of_any_length() {
    for (length, key) in [(0, 0), (0, 300), (1000, 0), (1000, 300), (1000, 5000), (1000, -5000)] {
        assert_keeps_promise(&limb(
            length,
            [
                Track::Translation(KNEE, linear([(key, dvec3(0.1, 0.2, 0.3))])),
                Track::Rotation(KNEE, cubic([(key, bend(100.0), yaw(50.0))])),
                morph(1, step([(key, 0.7)])),
            ],
        ));
    }
}

#[test]
fn curves_without_keys_and_clips_without_curves_hold_the_rest_pose() {
    assert_keeps_promise(&limb(1000, []));
    assert_keeps_promise(&limb(1000, [Track::Rotation(HIP, linear([])), morph(1, cubic([]))]));
}

#[test]
fn a_model_may_be_morph_targets_alone() {
    let tracks = [morph(0, linear([(0, -2.0), (300, 0.123), (1000, 3.0)]))];
    let mut model = limb(1000, tracks);
    model.joints.clear();
    assert_keeps_promise(&model);
}

#[test]
fn a_movement_too_small_to_see_at_the_hip_is_kept_for_the_foot() {
    let mut model =
        limb(1000, [Track::Rotation(HIP, linear([(0, bend(0.0)), (1000, bend(0.005))]))]);
    model.joints[KNEE].rest.translation.y = 2.4;
    assert_keeps_promise(&model);
}
