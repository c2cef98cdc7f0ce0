//! Source curves against numbers worked by hand.

use glam::{DQuat, Vec2};
use throng_bake::EaseFamily::*;
use throng_bake::model::{Clip, Curve, Frame, Interpolation, Tangents, Value};
use throng_bake::{Builder, ClipBuilder, Ease, EaseFamily, Keys, LoopMode, Sprites, Time};

use crate::stored::secs;

pub const FAMILIES: [EaseFamily; 10] =
    [Quad, Cubic, Quart, Quint, Sine, Expo, Circ, Elastic, Back, Bounce];
const PEAK: [(f64, f64); 3] = [(0.0, 0.0), (0.5, 10.0), (1.0, 4.0)];

fn clip(fill: impl FnOnce(ClipBuilder<'_>) -> ClipBuilder<'_>) -> Clip {
    let mut builder = Builder::new();
    fill(builder.clip("clip"));
    builder.build().unwrap().clips.remove(0)
}

fn once(keys: impl Into<Keys>) -> Clip {
    clip(|clip| clip.track(".:value", keys))
}

fn looped(keys: impl Into<Keys>) -> Clip {
    once(keys).with_loop_mode(LoopMode::Linear)
}

fn value(clip: &Clip, seconds: f64) -> Option<Value> {
    clip.values[0].sample(clip, secs(seconds))
}

fn eighths(clip: &Clip) -> [Value; 9] {
    std::array::from_fn(|index| value(clip, index as f64 / 8.0).unwrap())
}

#[track_caller]
fn assert_floats<const N: usize>(clip: &Clip, expected: [(f64, f64); N]) {
    for (seconds, expected) in expected {
        let Some(Value::Float(found)) = value(clip, seconds) else { panic!("not a float") };
        assert!((found - expected).abs() < 5e-6, "{found} at {seconds}, not {expected}");
    }
}

#[track_caller]
fn assert_yaw(clip: &Clip, seconds: f64, degrees: f64) {
    let Some(Value::Rotation(found)) = value(clip, seconds) else { panic!("not a rotation") };
    assert!(found.dot(yaw(degrees)).abs() > 1.0 - 1e-12, "{found} at {seconds}");
}

fn yaw(degrees: f64) -> DQuat {
    DQuat::from_rotation_y(degrees.to_radians())
}

#[test]
fn each_interpolation_of_three_keys() {
    for (keys, expected) in [
        (Keys::nearest(PEAK), [0.0, 0.0, 0.0, 0.0, 10.0, 10.0, 10.0, 10.0, 4.0]),
        (Keys::linear(PEAK), [0.0, 2.5, 5.0, 7.5, 10.0, 8.5, 7.0, 5.5, 4.0]),
        (Keys::cubic(PEAK), [0.0, 1.46875, 4.75, 8.15625, 10.0, 9.34375, 7.25, 5.03125, 4.0]),
    ] {
        assert_eq!(eighths(&once(keys)), expected.map(Value::Float));
    }
}

#[test]
fn cubic_slopes_weigh_uneven_segments() {
    let clip = once(Keys::cubic([(0.0, 0.0), (0.2, 10.0), (1.0, 4.0)]));
    assert_floats(&clip, [(0.1, 4.0375), (0.6, 10.85)]);
}

#[test]
fn rotations_take_the_shorter_arc_whatever_their_signs() {
    assert_yaw(&once([(0.0, yaw(20.0)), (1.0, -yaw(140.0))]), 0.25, 50.0);
    let turn = |sign: f64| {
        once(Keys::cubic([(0.0, yaw(0.0)), (0.4, yaw(70.0) * sign), (1.0, yaw(140.0))]))
    };
    for seconds in [0.1, 0.7] {
        let [Some(Value::Rotation(a)), Some(Value::Rotation(b))] =
            [1.0, -1.0].map(|sign| value(&turn(sign), seconds))
        else {
            panic!("not rotations")
        };
        assert!(a.is_normalized() && a.dot(b).abs() > 1.0 - 1e-12);
    }
}

#[test]
fn a_linear_loop_wraps_across_its_seam() {
    let ramp = [(0.25, 0.0), (0.75, 10.0)];
    assert_floats(&looped(ramp), [(0.0, 5.0), (0.875, 7.5), (1.0, 5.0)]);
    assert_floats(&looped(Keys::nearest(ramp)), [(0.0, 10.0), (0.25, 0.0)]);
    let cubic = looped(Keys::cubic([(0.0, 0.0), (0.25, 10.0), (0.5, 4.0)]));
    assert_floats(&cubic, [(0.125, 5.5), (0.75, -0.66667)]);

    let ping_pong = once(ramp).with_loop_mode(LoopMode::PingPong);
    for clip in [once(ramp), ping_pong, looped(Keys::linear(ramp).unwrapped())] {
        assert_floats(&clip, [(0.0, 0.0), (0.875, 10.0)]);
    }
}

#[test]
fn repeating_the_first_key_at_the_end_changes_no_slope() {
    let closed = looped(Keys::cubic([(0.0, 0.0), (0.25, 10.0), (0.5, 4.0), (1.0, 0.0)]));
    assert_floats(&closed, [(0.125, 5.5), (0.75, -0.66667)]);
    // A ramp that jumps back at the seam is straight, and reaches its last key.
    assert_floats(&looped(Keys::cubic([(0.0, 0.0), (1.0, 8.0)])), [(0.25, 2.0), (1.0, 8.0)]);
}

#[test]
fn whole_values_round_or_hold() {
    let keys = || Keys::linear([(0.0, 0), (0.6, 3)]);
    assert_eq!(eighths(&once(keys().discrete())), [0, 0, 0, 0, 0, 3, 3, 3, 3].map(Value::Int));
    // At 0.5 s the line is at exactly 2.5.
    assert_eq!(eighths(&once(keys())), [0, 1, 1, 2, 3, 3, 3, 3, 3].map(Value::Int));
    assert_eq!(value(&once([(0.0, 0), (1.0, -1)]), 0.5), Some(Value::Int(-1)));
    let switch = once([(0.0, false), (1.0, true)]);
    assert_eq!([0.49, 0.5].map(|at| value(&switch, at).unwrap()), [false, true].map(Value::Bool));
}

#[test]
fn some_tracks_give_nothing() {
    let late = looped(Keys::linear([(0.5, Vec2::ONE), (0.7, Vec2::X)]).discrete());
    assert_eq!([0.49, 0.5].map(|at| value(&late, at)), [None, Some(Vec2::ONE.into())]);
    assert_eq!(value(&once(Keys::linear(PEAK).disabled()), 0.5), None);
    assert_eq!(value(&once(Vec::<(f64, f64)>::new()), 0.5), None);
}

#[test]
fn a_sprite_sequence_gives_its_clip_a_length() {
    let even = || Sprites::even(0..=7, 0.08);
    assert_eq!(clip(|clip| clip.sprites(".:frame", even())).length, secs(0.64));
    assert_eq!(clip(|clip| clip.length(0.5).sprites(".:frame", even())).length, secs(0.5));
    let timed = Sprites::timed([(0, 0.1), (1, 0.08), (2, 0.08), (5, 0.2)]);
    let timed = clip(|clip| clip.sprites(".:frame", timed));
    assert_eq!(timed.length, secs(0.46));
    let shown = [0.179, 0.18, 0.46].map(|at| value(&timed, at).unwrap());
    assert_eq!(shown, [1, 2, 5].map(|index| Frame::Index(index).into()));
    assert_eq!(value(&once([(0.0, "shut"), (1.0, "open")]), 0.9), Some("shut".into()));
}

#[test]
fn a_bezier_is_solved_for_time() {
    let keys = [(1.0, 10.0, (-0.5, 0.0), (0.0, 0.0)), (0.0, 0.0, (0.0, 0.0), (0.5, 0.0))];
    assert_floats(
        &once(Keys::bezier(keys)),
        [(0.25, 1.05893), (0.5, 5.0), (-1.0, 0.0), (2.0, 10.0)],
    );
}

#[test]
fn a_spline_scales_its_tangents_by_the_gap() {
    let tangents =
        [(9.0, 4.0), (0.0, 9.0)].map(|(incoming, outgoing)| Tangents { incoming, outgoing });
    let keys = [(Time::ZERO, 0.0), (secs(2.0), 10.0)];
    assert_eq!(
        Curve::new(keys, Interpolation::Spline(tangents.into())).sample(secs(1.0)),
        Some(6.0)
    );
}

#[test]
fn segments_without_an_ease_are_linear() {
    let keys = || Keys::linear([(0.0, 0.0), (1.0, 10.0), (2.0, 20.0)]);
    assert_floats(&once(keys().eases([Ease::In(Quad)])), [(0.5, 2.5), (1.5, 15.0)]);
    let mixed = once(keys().eases([Ease::Step]).ease(Ease::Out(Quad)));
    assert_floats(&mixed, [(0.99, 0.0), (1.0, 10.0), (1.5, 17.5)]);
}

#[test]
fn every_family_of_eases() {
    let at_a_quarter = [
        0.0625, 0.015625, 0.003906, 0.000977, 0.07612, 0.005524, 0.031754, 0.003906, -0.064137,
        0.027344,
    ];
    for (family, expected) in FAMILIES.into_iter().zip(at_a_quarter) {
        let halved = if family == Back { -0.106011 } else { expected };
        for (found, expected) in [
            (Ease::In(family).apply(0.25), expected),
            (Ease::Out(family).apply(0.75), 1.0 - expected),
            (Ease::InOut(family).apply(0.125), halved / 2.0),
            (Ease::InOut(family).apply(0.875), 1.0 - halved / 2.0),
        ] {
            assert!((found - expected).abs() < 1e-6, "{family:?}: {found}, not {expected}");
        }
        for ease in [Ease::In(family), Ease::Out(family), Ease::InOut(family)] {
            assert_eq!([ease.apply(0.0), ease.apply(1.0)], [0.0, 1.0]);
        }
    }
    for (x, height) in [(1.0, 1.0), (1.5, 0.75), (2.25, 0.9375), (2.625, 0.984375)] {
        assert!((Ease::Out(Bounce).apply(x / 2.75) - height).abs() < 1e-12);
    }
}

#[test]
fn custom_eases() {
    let custom = Ease::Custom(vec![[0.5, 2.0]]);
    assert_eq!([0.25, 0.5, 0.75].map(|u| custom.apply(u)), [1.0, 2.0, 1.5]);
    assert!((Ease::Bezier([0.5, 0.0, 0.5, 1.0]).apply(0.25) - 0.105893).abs() < 1e-6);
}

#[test]
fn editing_keeps_eases_and_tangents_with_their_keys() {
    let tangents = |slope| Tangents { incoming: slope, outgoing: slope };
    let keys = [0.0, 1.0, 2.0].map(|at| (secs(at), at));
    let mut curve = Curve::new(keys, Interpolation::Spline([1.0, 2.0, 3.0].map(tangents).into()));
    curve.set_ease(1, Ease::Step);
    assert_eq!(curve.eases, [Ease::Linear, Ease::Step]);

    assert_eq!(curve.insert(secs(1.0), 7.0), 1);
    assert_eq!(curve.insert(secs(0.5), 5.0), 1);
    assert_eq!(Vec::from_iter(curve.keys.iter().map(|key| key.1)), [0.0, 5.0, 7.0, 2.0]);
    assert_eq!(curve.eases, [Ease::Linear, Ease::Linear, Ease::Step]);

    assert_eq!(curve.remove(0), keys[0]);
    assert_eq!(curve.eases, [Ease::Linear, Ease::Step]);
    assert_eq!(curve.interpolation, Interpolation::Spline([0.0, 2.0, 3.0].map(tangents).into()));
    curve.remove(2);
    assert_eq!(curve.eases, [Ease::Linear]);
}
