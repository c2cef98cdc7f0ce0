//! The motion that a step reports.

use glam::{Affine3A, DQuat, DVec3, Quat, Vec3};
use serde_json::json;
use throng::{Crowd, LoopMode, Play, RootMotion, RootSpace, Time};
use throng_bake::model::{Clip, Curve, Track};

use crate::support::{Actor, ROOT, TOLERANCE, assert_at, clip, secs, switchboard};

fn yaw(degrees: f64) -> DQuat {
    DQuat::from_rotation_y(degrees.to_radians())
}

#[track_caller]
fn assert_turn(found: Quat, expected: DQuat) {
    let near = |found: DQuat| found.abs_diff_eq(expected, TOLERANCE);
    assert!(near(found.as_dquat()) || near(-found.as_dquat()), "{found} is not {expected}");
}

/// Moves so far along x in one second.
fn slide(name: &str, distance: f64) -> Clip {
    let curve = Curve::linear([(Time::ZERO, DVec3::ZERO), (secs(1.0), DVec3::X * distance)]);
    clip(name, 1.0).with_tracks(vec![Track::Translation(ROOT, curve)])
}

/// Turns so far in one second.
fn turn(name: &str, to: DQuat) -> Clip {
    let curve = Curve::linear([(Time::ZERO, DQuat::IDENTITY), (secs(1.0), to)]);
    clip(name, 1.0).with_tracks(vec![Track::Rotation(ROOT, curve)])
}

/// Loops a clip that moves 2 along x, turns 90° and doubles in size.
fn swerving(space: RootSpace, from: f64, speed: f32) -> Actor {
    let mut clip = slide("a", 2.0);
    let growth = Curve::linear([(Time::ZERO, DVec3::ONE), (secs(1.0), DVec3::splat(2.0))]);
    clip.tracks.extend(turn("a", yaw(90.0)).tracks);
    clip.tracks.push(Track::Scale(ROOT, growth));
    let mut actor = Actor::playing(clip, LoopMode::Linear, from, speed);
    actor.crowd.set_root_space(space);
    actor
}

fn over(actor: &mut Actor, dt: f64) -> RootMotion {
    actor.advance(dt);
    actor.motion()
}

#[test]
fn every_tick_reports_its_own_displacement_and_the_pose_stays_put() {
    let graph = switchboard(json!([{"id": "a", "clip": "a"}]), 0.0);
    for mut actor in [
        Actor::playing(slide("a", 2.0), LoopMode::Linear, 0.0, 1.0),
        Actor::in_graph([slide("a", 2.0)], &graph),
    ] {
        for _ in 0..130 {
            assert_at(over(&mut actor, 1.0 / 60.0).translation, [1.0 / 30.0, 0.0, 0.0]);
            assert_at(actor.joint("root").translation.as_vec3(), [0.0; 3]);
        }
        assert_eq!(over(&mut actor, 0.0), RootMotion::NONE);
    }
}

#[test]
fn a_step_over_the_seam_adds_its_pieces_and_reverse_negates() {
    for (from, sign) in [(0.9, 1.0), (0.1, -1.0)] {
        let motion = over(&mut swerving(RootSpace::Clip, from, sign as f32), 0.2);
        assert_at(motion.translation, [0.4 * sign, 0.0, 0.0]);
        assert_turn(motion.rotation, yaw(18.0 * sign));
        assert_at(motion.scale, [0.2 * sign; 3]);
    }
}

#[test]
fn a_long_step_counts_every_loop() {
    for dt in [2.5, 3.5, 4.0, 3600.0, 3601.25] {
        let motion = over(&mut swerving(RootSpace::Clip, 0.0, 1.0), dt);
        assert_at(motion.translation, [2.0 * dt, 0.0, 0.0]);
        assert_turn(motion.rotation, yaw(90.0 * dt));
    }
}

#[test]
fn local_motion_is_along_the_axes_that_each_piece_ends_with() {
    let half = 0.5_f64.sqrt();
    let local = |from, dt| over(&mut swerving(RootSpace::Local, from, 1.0), dt).translation;
    assert_at(local(0.0, 0.5), [half, 0.0, half]);
    assert_at(local(0.9, 0.2), [0.197_538, 0.0, 0.231_287]);
}

#[test]
fn by_default_a_path_is_the_same_at_any_step_size() {
    let mut arc = slide("a", 2.0);
    arc.tracks.extend(turn("a", yaw(90.0)).tracks);
    let graph = switchboard(json!([{"id": "a", "clip": "a"}]), 0.0);
    for steps in [1, 4, 7, 210] {
        let layered = Actor::playing(arc.clone(), LoopMode::Linear, 0.0, 1.0);
        let mut player = Actor::new(Crowd::with_player(layered.crowd.archive()));
        let play = Play::new(player.clip("a")).with_loop_mode(LoopMode::Linear);
        player.crowd.play(player.instance, play).unwrap();
        for mut actor in [layered, player, Actor::in_graph([arc.clone()], &graph)] {
            assert_eq!(actor.crowd.root_space(), RootSpace::default());
            let step = |_| over(&mut actor, 3.5 / f64::from(steps)).to_affine();
            let body: Affine3A = (0..steps).map(step).fold(Affine3A::IDENTITY, |a, b| a * b);
            // Three and a half sides of a square.
            assert_at(body.translation.into(), [0.0, 0.0, -1.0]);
        }
    }
}

#[test]
fn the_root_pose_goes_back_when_the_clip_loops() {
    let mut actor = swerving(RootSpace::Local, 0.0, 1.0);
    for (dt, time) in [(0.9, 0.9), (0.2, 0.1)] {
        actor.advance(dt);
        let pose = actor.crowd.root_pose(actor.instance).unwrap();
        assert_at(pose.translation, [2.0 * time, 0.0, 0.0]);
        assert_turn(pose.rotation, yaw(90.0 * time));
        assert_at(pose.scale, [1.0 + time; 3]);
    }
}

#[test]
fn displacements_blend_by_weight() {
    let clips = [slide("slow", 2.0), slide("fast", 6.0)];
    let mut actor = Actor::layered(clips, |layers| layers.map(|layer| layer.with_weight(0.5)));
    assert_at(over(&mut actor, 0.1).translation, [0.4, 0.0, 0.0]);
}

#[test]
fn turns_blend_as_a_normalised_sum_with_the_rest_standing_still() {
    let about_x = DQuat::from_rotation_x(90_f64.to_radians());
    let cases = [
        (about_x, yaw(90.0), DQuat::from_xyzw(0.408_248, 0.408_248, 0.0, 0.816_497)),
        (yaw(170.0), yaw(-170.0), yaw(180.0)),
        (yaw(170.0), -yaw(-170.0), yaw(180.0)),
        (DQuat::IDENTITY, yaw(90.0), yaw(45.0)),
    ];
    for (a, b, expected) in cases {
        let clips = [turn("a", a), turn("b", b)];
        let mut actor = Actor::layered(clips, |layers| layers.map(|layer| layer.with_weight(0.5)));
        assert_turn(over(&mut actor, 1.0).rotation, expected);
    }
}

#[test]
fn jumps_and_restarts_add_no_motion() {
    let mut layered = Actor::playing(slide("a", 2.0), LoopMode::None, 0.0, 1.0);
    layered.play(&[layered.layer().at(secs(0.7))]);
    assert_at(over(&mut layered, 0.1).translation, [0.2, 0.0, 0.0]);

    let states = json!([{"id": "a", "clip": "a"}, {"id": "again", "clip": "a"}]);
    let mut actor = Actor::in_graph([slide("a", 2.0)], &switchboard(states, 0.0));
    actor.crowd.place(actor.instance, actor.graph().state("a").unwrap(), 0.5).unwrap();
    assert_at(over(&mut actor, 0.1).translation, [0.2, 0.0, 0.0]);
    actor.set("again", true);
    assert_at(over(&mut actor, 0.1).translation, [0.2, 0.0, 0.0]);
}

#[test]
fn turns_compose_to_the_whole_when_the_step_does_not_divide_the_clip() {
    let mut actor = Actor::playing(turn("a", yaw(90.0)), LoopMode::None, 0.0, 1.0);
    assert_turn((0..20).map(|_| over(&mut actor, 0.07).rotation).product(), yaw(90.0));
}

#[test]
fn ping_pong_goes_out_and_comes_back() {
    let actor = || Actor::playing(slide("a", 1.0), LoopMode::PingPong, 0.0, 1.0);
    let mut ticking = actor();
    for expected in [1.0, -1.0] {
        let moved: Vec3 = (0..60).map(|_| over(&mut ticking, 1.0 / 60.0).translation).sum();
        assert_at(moved, [expected, 0.0, 0.0]);
    }
    for (dt, expected) in [(2.0, 0.0), (3.25, 0.75), (3600.25, 0.25)] {
        assert_at(over(&mut actor(), dt).translation, [expected, 0.0, 0.0]);
    }
}

#[test]
fn a_fade_between_clips_that_face_different_ways_walks_straight_on() {
    // Ahead is x, which a quarter turn takes to -z.
    let mut corner = turn("corner", yaw(90.0));
    corner.length = secs(3.0);
    let onwards = Curve::linear([(secs(1.0), DVec3::ZERO), (secs(3.0), DVec3::NEG_Z * 2.0)]);
    corner.tracks.push(Track::Translation(ROOT, onwards));
    let states = json!([{"id": "corner", "clip": "corner"}, {"id": "walk", "clip": "walk"}]);
    let mut actor = Actor::in_graph([corner, slide("walk", 1.0)], &switchboard(states, 0.5));

    actor.advance(1.2);
    actor.set("walk", true);
    for _ in 0..12 {
        let motion = over(&mut actor, 0.1);
        assert_at(motion.translation, [0.1, 0.0, 0.0]);
        assert_turn(motion.rotation, DQuat::IDENTITY);
    }
}
