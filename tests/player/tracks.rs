//! What each kind of track gives between its keys.

use glam::{Quat, Vec2, Vec3, Vec4};
use throng::{Archive, Error, LoopMode, Time};
use throng_bake::model::{Interpolation, Tangents, ValueCurve};
use throng_bake::{Builder, Keys};

use crate::support::*;

const PEAK: [(f64, f64); 3] = [(0.0, 0.0), (0.5, 10.0), (1.0, 4.0)];
const COUNT: [(f64, i32); 2] = [(0.0, 0), (0.6, 3)];

#[test]
fn a_clip_lasts_a_second_and_plays_once_by_default() {
    let archive = bake(|clips| _ = clips.clip("clip"));
    assert_eq!(Actor::playing(&archive, "clip").log(130, Time::TICK), ["60:finished"]);
}

#[test]
fn keys_are_sorted_and_a_later_one_replaces_one_at_its_time() {
    let track = Track::new([(1.0, 10.0), (0.0, 7.0), (0.0, 2.0)]);
    assert_all_near([track.at(0.0), track.at(0.5)], [2.0, 6.0]);
}

#[test]
fn empty_and_disabled_tracks_do_nothing() {
    let archive = bake(|clips| {
        clips.clip("set").set(X, 3.0);
        clips.clip("empty").track(X, Vec::<(f64, f64)>::new());
        clips.clip("disabled").track(X, Keys::linear(PEAK).disabled());
    });
    let mut actor = Actor::playing(&archive, "set");
    actor.step(0.1);
    for clip in ["empty", "disabled"] {
        actor.play(clip);
        assert_eq!(actor.trace(0.5), [3.0]);
        assert!(!actor.written::<f32>(X));
    }
}

#[test]
fn nearest_holds_the_last_key() {
    let found = Track::new(Keys::nearest(PEAK)).at_eighths::<f32>();
    assert_eq!(found, [0.0, 0.0, 0.0, 0.0, 10.0, 10.0, 10.0, 10.0, 4.0]);
}

#[test]
fn linear_goes_straight_from_key_to_key() {
    let found = Track::new(PEAK).at_eighths::<f32>();
    assert_all_near(found, [0.0, 2.5, 5.0, 7.5, 10.0, 8.5, 7.0, 5.5, 4.0]);
}

#[test]
fn cubic_is_level_at_the_ends_and_weighs_the_slopes_between() {
    let found = Track::new(Keys::cubic(PEAK)).at_eighths::<f32>();
    assert_all_near(found, [0.0, 1.46875, 4.75, 8.15625, 10.0, 9.34375, 7.25, 5.03125, 4.0]);
    let uneven = Track::new(Keys::cubic([(0.0, 0.0), (0.2, 10.0), (1.0, 4.0)]));
    assert_all_near([uneven.at(0.1), uneven.at(0.6)], [4.0375, 10.85]);
}

#[test]
fn the_end_values_hold_outside_the_keys() {
    let track = Track::new([(0.25, 2.0), (0.75, 10.0)]);
    assert_eq!([0.0, 0.2, 0.8, 1.0, 5.0].map(|at| track.at::<f32>(at)), [2., 2., 10., 10., 10.]);
}

#[test]
fn a_single_key_applies_at_every_time() {
    assert_eq!(Track::new([(0.5, 7.0)]).at_eighths::<f32>(), [7.0; 9]);
}

#[test]
fn vectors_and_colours_interpolate_by_component() {
    let end = Vec4::new(4.0, -8.0, 12.0, 1.0);
    let flat = Track::new([(0.0, Vec2::ZERO), (1.0, Vec2::new(4.0, -8.0))]);
    assert_all_near(flat.at::<Vec2>(0.25), [1.0, -2.0]);
    let solid = Track::new([(0.0, Vec3::ZERO), (1.0, end.truncate())]);
    assert_all_near(solid.at::<Vec3>(0.25), [1.0, -2.0, 3.0]);
    let colour = Track::new([(0.0, Vec4::ZERO), (1.0, end)]);
    assert_all_near(colour.at::<Vec4>(0.25), [1.0, -2.0, 3.0, 0.25]);
}

#[test]
fn rotations_take_the_shorter_arc_at_a_steady_rate() {
    for end in [yaw(160.0), -yaw(160.0)] {
        assert_turned(Track::new([(0.0, yaw(0.0)), (1.0, end)]).at(0.25), yaw(40.0));
        let cubic = Track::new(Keys::cubic([(0.0, yaw(0.0)), (1.0, end)]));
        assert_turned(cubic.at(0.25), (yaw(0.0) * 0.84375 + yaw(160.0) * 0.15625).normalize());
    }
    assert_turned(Track::new([(0.0, yaw(170.0)), (1.0, yaw(-170.0))]).at(0.5), yaw(180.0));
}

#[test]
fn a_linear_loop_interpolates_across_its_seam() {
    let linear = Track::in_clip(1.0, LoopMode::Linear, [(0.25, 0.0), (0.75, 10.0)]);
    assert_all_near([linear.at(0.0), linear.at(0.875)], [5.0, 7.5]);
    let keys = Keys::cubic([(0.0, 0.0), (0.25, 10.0), (0.5, 4.0)]);
    let cubic = Track::in_clip(1.0, LoopMode::Linear, keys);
    assert_all_near([cubic.at(0.125), cubic.at(0.75)], [5.5, -0.66667]);
}

#[test]
fn ping_pong_and_tracks_that_opt_out_hold_their_ends() {
    let keys = Keys::linear([(0.25, 0.0), (0.75, 10.0)]);
    for (mode, keys) in [(LoopMode::PingPong, keys.clone()), (LoopMode::Linear, keys.unwrapped())] {
        let track = Track::in_clip(1.0, mode, keys);
        assert_all_near([track.at(0.0), track.at(0.875)], [0.0, 10.0]);
    }
}

#[test]
fn a_looping_spin_turns_steadily_across_its_seam() {
    let keys = (0..=60).map(|key| (f64::from(key) / 60.0, yaw(key as f32 * 6.0)));
    let archive = bake(|clips| {
        clips.clip("spin").loop_mode(LoopMode::Linear).track(X, Keys::linear(keys));
    });
    let mut actor = Actor::playing(&archive, "spin");
    for tick in 1..=130 {
        actor.step(1.0 / 60.0);
        assert_turned(actor.get::<Quat>(X), yaw(tick as f32 * 6.0));
    }
}

#[test]
fn continuous_ints_round_half_away_from_zero() {
    // Key times are exact, so at 0.5 s the line is at 2.5 and not a hair below.
    assert_eq!(Track::new(COUNT).at_eighths::<i32>(), [0, 1, 1, 2, 3, 3, 3, 3, 3]);
    assert_eq!(Track::new(COUNT).at::<i32>(0.499_999), 2);
    assert_eq!(Track::new([(0.0, 0), (1.0, 1)]).at::<i32>(0.5), 1);
    assert_eq!(Track::new([(0.0, 0), (1.0, -1)]).at::<i32>(0.5), -1);
}

#[test]
fn continuous_bools_are_true_from_a_half() {
    let rising = Track::new([(0.0, false), (1.0, true)]);
    assert_eq!([0.499, 0.5].map(|at| rising.at::<bool>(at)), [false, true]);
    let falling = Track::new([(0.0, true), (1.0, false)]);
    assert_eq!([0.5, 0.501].map(|at| falling.at::<bool>(at)), [true, false]);
}

#[test]
fn a_discrete_track_gives_its_last_key_in_either_direction() {
    let keys = Keys::linear(COUNT).discrete();
    assert_eq!(Track::new(keys.clone()).at_eighths::<i32>(), [0, 0, 0, 0, 0, 3, 3, 3, 3]);

    let mut actor = Actor::idle(&bake(|clips| _ = clips.clip("clip").track(X, keys)));
    actor.play_as("clip", |play| play.with_speed(-1.0));
    for expected in [3, 3, 3, 0, 0] {
        actor.step(0.125);
        assert_eq!(actor.get::<i32>(X), expected);
    }
}

#[test]
fn a_discrete_track_gives_nothing_before_its_first_key() {
    let archive =
        bake(|clips| _ = clips.clip("clip").track(X, Keys::linear([(0.5, 3.0)]).discrete()));
    let mut actor = Actor::playing(&archive, "clip");
    actor.put(X, -1.0);
    assert_eq!(actor.trace(0.25), [-1.0, 3.0]);
    assert_eq!(archive.sample::<f32>(actor.clip("clip"), X, secs(0.25)).unwrap(), None);
}

#[test]
fn a_bezier_is_solved_for_time_and_holds_its_ends() {
    let keys = [(0.0, 0.0, (0.0, 0.0), (0.5, 0.0)), (1.0, 10.0, (-0.5, 0.0), (0.0, 0.0))];
    let track = Track::in_clip(2.0, LoopMode::None, Keys::bezier(keys));
    assert_all_near([0.25, 0.5, 1.5].map(|at| track.at::<f32>(at)), [1.05893, 5.0, 10.0]);
}

#[test]
fn a_spline_scales_its_tangents_by_the_gap_between_keys() {
    for (outgoing, end, expected) in [(4.0, 10.0, 6.0), (3.0, 2.0, 1.75)] {
        let mut clips = Builder::new();
        clips.clip("clip").length(2.0).track(X, [(0.0, 0.0), (2.0, end)]);
        let mut model = clips.build().unwrap();
        let ValueCurve::Float(curve) = &mut model.clips[0].values[0].curve else { unreachable!() };
        let tangents = [outgoing, 0.0].map(|outgoing| Tangents { incoming: 0.0, outgoing });
        curve.interpolation = Interpolation::Spline(tangents.into());

        let mut clips = Builder::from(model);
        clips.rename("clip", "renamed");
        let archive = Archive::from_bytes(&clips.bake().unwrap().bytes).unwrap();
        assert_all_near(Actor::playing(&archive, "renamed").trace(1.0), [expected]);
    }
}

#[test]
fn sampling_takes_a_component_as_a_float_and_names_what_is_wrong() {
    let archive = bake(|clips| _ = clips.clip("clip").track(".:position:y", PEAK));
    let clip = archive.clip("clip").unwrap();
    assert_near(archive.sample(clip, ".:position:y", secs(0.25)).unwrap().unwrap(), 5.0);
    let misspelt = archive.sample::<f32>(clip, ".:positon:y", secs(0.0)).unwrap_err();
    assert!(misspelt.to_string().contains(r#"".:position:y""#), "{misspelt}");
    let mistyped = archive.sample::<Vec3>(clip, ".:position:y", secs(0.0));
    assert!(matches!(mistyped, Err(Error::NotFound(_))));
}
